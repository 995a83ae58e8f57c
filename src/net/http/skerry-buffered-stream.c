#include "net/http/skerry-buffered-stream.h"

#include <netinet/in.h>
#include <netinet/tcp.h>

/* Most connections stay small, and a buffer never shrinks. */
#define FIRST_READ_SIZE ((gsize) 8 * 1024)

static GSocket *
get_socket (SkerryBufferedStream *self)
{
  return g_socket_connection_get_socket (G_SOCKET_CONNECTION (self->stream));
}

SkerryBufferedStream *
skerry_buffered_stream_new (GIOStream *stream, GSourceOnceFunc wake, gpointer wake_data)
{
  SkerryBufferedStream *self = g_new (SkerryBufferedStream, 1);

  *self = (SkerryBufferedStream){ .stream = g_object_ref (stream), .wake = wake, .wake_data = wake_data };
  if (G_IS_TCP_CONNECTION (stream))
    g_socket_set_option (get_socket (self), IPPROTO_TCP, TCP_NODELAY, TRUE, NULL);
  return self;
}

static void
clear_source (GSource **source)
{
  if (*source != NULL)
    g_source_destroy (*source);
  g_clear_pointer (source, g_source_unref);
}

GIOStream *
skerry_buffered_stream_free_to_stream (SkerryBufferedStream *self)
{
  GIOStream *stream = self->stream;

  clear_source (&self->read_source);
  clear_source (&self->write_source);
  g_clear_pointer (&self->tls, skerry_tls_server_free);
  skerry_buffer_clear (&self->input);
  skerry_buffer_clear (&self->output);
  g_free (self);
  return stream;
}

void
skerry_buffered_stream_free (SkerryBufferedStream *self)
{
  g_autoptr (GIOStream) stream = skerry_buffered_stream_free_to_stream (self);

  /* Close the socket first, since closing a TLS stream would block to send its alert. */
  g_socket_close (g_socket_connection_get_socket (G_SOCKET_CONNECTION (stream)), NULL);
}

static gboolean
readable_cb (GObject *stream, gpointer user_data)
{
  SkerryBufferedStream *self = user_data;

  /* Making a source costs more than a read, so keep it until the input buffer is full. */
  if (!self->read_waits)
    clear_source (&self->read_source);
  self->read_waits = FALSE;
  self->wake (self->wake_data);
  return G_SOURCE_CONTINUE;
}

static gboolean
writable_cb (GObject *stream, gpointer user_data)
{
  SkerryBufferedStream *self = user_data;

  clear_source (&self->write_source);
  self->wake (self->wake_data);
  return G_SOURCE_REMOVE;
}

static GSource *
attach (SkerryBufferedStream *self, GSource *source, GPollableSourceFunc callback)
{
  g_source_set_callback (source, G_SOURCE_FUNC (callback), self, NULL);
  g_source_attach (source, NULL);
  return source;
}

static void
decrypt (SkerryBufferedStream *self)
{
  skerry_tls_server_decrypt (self->tls, &self->input);
  self->input_ended |= self->tls->input_ended;
}

void
skerry_buffered_stream_start_tls (SkerryBufferedStream *self, SkerryTlsIdentity *identity)
{
  g_return_if_fail (self->tls == NULL && self->output.length == 0);

  self->tls = skerry_tls_server_new (identity);
  self->tls->input = self->input;
  self->input = (SkerryBuffer){ 0 };
  decrypt (self);
}

static gboolean
read_once (SkerryBufferedStream *self)
{
  if (self->input_ended || self->read_waits || self->input.length >= SKERRY_BUFFERED_STREAM_FULL)
    return FALSE;
  /* TLS answers some messages by itself, and those must not pile up for a client that does not read. */
  if (self->tls != NULL && self->tls->output.length > 4 * SKERRY_BUFFERED_STREAM_FULL)
    return FALSE;

  GPollableInputStream *input = G_POLLABLE_INPUT_STREAM (g_io_stream_get_input_stream (self->stream));
  gsize size = MIN (FIRST_READ_SIZE + self->bytes_read / 4, SKERRY_BUFFERED_STREAM_FULL - self->input.length);
  SkerryBuffer *wire = self->tls != NULL ? &self->tls->input : &self->input;
  g_autoptr (GError) error = NULL;
  gssize count =
      g_pollable_input_stream_read_nonblocking (input, skerry_buffer_reserve (wire, size), size, NULL, &error);

  self->read_waits = g_error_matches (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK);
  if (self->read_waits)
    {
      if (self->read_source == NULL)
        self->read_source = attach (self, g_pollable_input_stream_create_source (input, NULL), readable_cb);
      return FALSE;
    }
  self->input_ended = count <= 0;
  wire->length += MAX (count, 0);
  self->bytes_read += MAX (count, 0);
  if (self->tls != NULL)
    decrypt (self);
  return TRUE;
}

static gboolean
write_once (SkerryBufferedStream *self)
{
  SkerryBuffer *wire = self->tls != NULL ? &self->tls->output : &self->output;

  if (self->output_ended)
    {
      skerry_buffer_consume (&self->output, self->output.length);
      skerry_buffer_consume (wire, wire->length);
    }
  if (self->output_ended || self->write_source != NULL)
    return FALSE;
  if (self->tls != NULL && wire->length == 0)
    skerry_tls_server_encrypt (self->tls, &self->output, self->finishing);
  if (wire->length == 0)
    {
      if (self->finishing)
        g_socket_shutdown (get_socket (self), FALSE, TRUE, NULL);
      self->output_ended = self->finishing;
      return self->output_ended;
    }

  GPollableOutputStream *output = G_POLLABLE_OUTPUT_STREAM (g_io_stream_get_output_stream (self->stream));
  g_autoptr (GError) error = NULL;
  gssize count =
      g_pollable_output_stream_write_nonblocking (output, wire->data + wire->start, wire->length, NULL, &error);

  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK))
    {
      self->write_source = attach (self, g_pollable_output_stream_create_source (output, NULL), writable_cb);
      return FALSE;
    }
  self->output_ended = count < 0;
  skerry_buffer_consume (wire, MAX (count, 0));
  self->bytes_written += MAX (count, 0);
  return TRUE;
}

gboolean
skerry_buffered_stream_move (SkerryBufferedStream *self)
{
  gboolean wrote = write_once (self);

  return read_once (self) || wrote;
}

const guint8 *
skerry_buffered_stream_peek (SkerryBufferedStream *self)
{
  return self->input.length > 0 ? self->input.data + self->input.start : (const guint8 *) "";
}

gboolean
skerry_buffered_stream_has_room (SkerryBufferedStream *self)
{
  return self->output.length < SKERRY_BUFFERED_STREAM_FULL;
}

gboolean
skerry_buffered_stream_is_flushed (SkerryBufferedStream *self)
{
  return self->output.length == 0 && (self->tls == NULL || self->tls->output.length == 0);
}

gboolean
skerry_buffered_stream_splice (SkerryBufferedStream *self, SkerryBufferedStream *to)
{
  if (self->input.length > 0 && to->output.length == 0)
    {
      SkerryBuffer empty = to->output;

      to->output = self->input;
      self->input = empty;
      return TRUE;
    }
  if (self->input.length > 0 || !self->input_ended || to->finishing)
    return FALSE;
  to->finishing = TRUE;
  return TRUE;
}

SkerryBufferedStream *
skerry_buffered_stream_new_beside (GIOStream *stream, SkerryBufferedStream *sibling)
{
  return skerry_buffered_stream_new (stream, sibling->wake, sibling->wake_data);
}

void
skerry_buffered_stream_set_wake (SkerryBufferedStream *self, GSourceOnceFunc wake, gpointer wake_data)
{
  self->wake = wake;
  self->wake_data = wake_data;
}

void
skerry_buffered_stream_wake (SkerryBufferedStream *self)
{
  self->wake (self->wake_data);
}

void
skerry_buffered_stream_finish (SkerryBufferedStream *self)
{
  self->finishing = TRUE;
}
