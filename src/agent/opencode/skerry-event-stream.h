#pragma once

#include "agent/opencode/skerry-opencode-http.h"

/* One connection to OpenCode's server-sent events. The SkerryOpencodeSync owns it, on the main thread.
 *
 * Signals: "event" (JsonObject with its secrets hidden, size in bytes), and once "ended", when it could
 * not be opened, was closed by the other side or fell silent. Close it before releasing it. */
#define SKERRY_TYPE_EVENT_STREAM (skerry_event_stream_get_type ())
G_DECLARE_FINAL_TYPE (SkerryEventStream, skerry_event_stream, SKERRY, EVENT_STREAM, GObject)

SkerryEventStream *skerry_event_stream_open (SkerryOpencodeHttp *http, const char *path, guint silence_seconds);
/* While paused it reads nothing, so events wait in order on the other side. */
void skerry_event_stream_set_paused (SkerryEventStream *self, gboolean paused);
/* No signal follows. */
void skerry_event_stream_close (SkerryEventStream *self);
