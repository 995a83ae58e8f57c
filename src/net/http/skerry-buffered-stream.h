#pragma once

#include "net/http/skerry-tls-server.h"
#include "relay/skerry-buffer.h"

#include <gio/gio.h>

/* Neither buffer is filled further once it holds this much, which is what gives back-pressure. */
#define SKERRY_BUFFERED_STREAM_FULL ((gsize) 128 * 1024)

/* A GSocketConnection with a buffer each way. Its owner consumes @input and appends to @output, on the main thread, and
 * only reads the other fields. */
typedef struct
{
  SkerryBuffer input;
  SkerryBuffer output;
  gboolean input_ended;
  gboolean output_ended; /* From then on, output is discarded. */
  gboolean finishing;    /* See skerry_buffered_stream_finish(). */
  guint64 bytes_read;
  guint64 bytes_written;

  /* Private */
  GIOStream *stream;
  SkerryTlsServer *tls; /* May be NULL. */
  gboolean read_waits;
  GSource *read_source;
  GSource *write_source;
  GSourceOnceFunc wake;
  gpointer wake_data;
} SkerryBufferedStream;

/* @wake is called from the main loop when the stream can move again after having had to wait. */
SkerryBufferedStream *skerry_buffered_stream_new (GIOStream *stream, GSourceOnceFunc wake, gpointer wake_data);
/* Another with the same wake function as @sibling. */
SkerryBufferedStream *skerry_buffered_stream_new_beside (GIOStream *stream, SkerryBufferedStream *sibling);
void skerry_buffered_stream_set_wake (SkerryBufferedStream *self, GSourceOnceFunc wake, gpointer wake_data);
/* Serves TLS from here on, with the input that is there as its start. The output must be flushed. */
void skerry_buffered_stream_start_tls (SkerryBufferedStream *self, SkerryTlsIdentity *identity);
/* Calls that function. */
void skerry_buffered_stream_wake (SkerryBufferedStream *self);
/* Ends the output once what is buffered has been written. */
void skerry_buffered_stream_finish (SkerryBufferedStream *self);
/* Closes the stream. */
void skerry_buffered_stream_free (SkerryBufferedStream *self);
GIOStream *skerry_buffered_stream_free_to_stream (SkerryBufferedStream *self);

/* Writes and reads once each, without blocking. Whether anything happened. */
gboolean skerry_buffered_stream_move (SkerryBufferedStream *self);
const guint8 *skerry_buffered_stream_peek (SkerryBufferedStream *self);
gboolean skerry_buffered_stream_has_room (SkerryBufferedStream *self);
gboolean skerry_buffered_stream_is_flushed (SkerryBufferedStream *self);
/* Passes input, and at last its end, on to another stream. Whether anything happened. */
gboolean skerry_buffered_stream_splice (SkerryBufferedStream *self, SkerryBufferedStream *to);
