#pragma once

#include <gio/gio.h>

/* The standard output of a command, out of the engine's frames. It is pollable and holds nothing back. Standard error
 * goes to another stream as it passes, and what that does not take is dropped. */
#define SKERRY_TYPE_DEMUX_STREAM (skerry_demux_stream_get_type ())
G_DECLARE_FINAL_TYPE (SkerryDemuxStream, skerry_demux_stream, SKERRY, DEMUX_STREAM, GFilterInputStream)

/* @frames is pollable, and is not closed with the result. @errors may be NULL. */
GInputStream *skerry_demux_stream_new (GInputStream *frames, GOutputStream *errors);
