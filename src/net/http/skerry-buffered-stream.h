#pragma once

#include "relay/skerry-buffer.h"

#include <gio/gio.h>

/* Neither buffer is filled further once it holds this much, which is what gives back-pressure. */
#define SKERRY_BUFFERED_STREAM_FULL ((gsize) 128 * 1024)

/* A GSocketConnection with a buffer each way. */
typedef struct
{
  SkerryBuffer input;
  SkerryBuffer output;
  gboolean input_ended;
  gboolean output_ended; /* From then on, output is discarded. */
  gboolean finishing;    /* Set it to end the output once that is written. */
  guint64 bytes_read;
  guint64 bytes_written;

  /* Private */
  GIOStream *stream;
  gboolean read_waits;
  GSource *read_source;
  GSource *write_source;
  GSourceOnceFunc wake;
  gpointer wake_data;
} SkerryBufferedStream;

/* @wake is called from the main loop when the wire can move again after having had to wait. */
SkerryBufferedStream *skerry_buffered_stream_new (GIOStream *stream, GSourceOnceFunc wake, gpointer wake_data);
/* Closes the stream. */
void skerry_buffered_stream_free (SkerryBufferedStream *self);
GIOStream *skerry_buffered_stream_free_to_stream (SkerryBufferedStream *self);

/* Writes and reads once each, without blocking. Whether anything happened. */
gboolean skerry_buffered_stream_move (SkerryBufferedStream *self);
const guint8 *skerry_buffered_stream_peek (SkerryBufferedStream *self);
gboolean skerry_buffered_stream_has_room (SkerryBufferedStream *self);
/* Passes input, and at last its end, on to another wire. Whether anything happened. */
gboolean skerry_buffered_stream_splice (SkerryBufferedStream *self, SkerryBufferedStream *to);
