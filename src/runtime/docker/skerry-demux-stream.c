#include "runtime/docker/skerry-demux-stream.h"

#include <errno.h>
#include <string.h>

#include "runtime/docker/skerry-demux.h"

struct _SkerryDemuxStream
{
  GFilterInputStream parent_instance;

  SkerryDemux demux;
  GOutputStream *errors;
};

static void pollable_init (GPollableInputStreamInterface *iface);

G_DEFINE_FINAL_TYPE_WITH_CODE (SkerryDemuxStream, skerry_demux_stream, G_TYPE_FILTER_INPUT_STREAM,
                               G_IMPLEMENT_INTERFACE (G_TYPE_POLLABLE_INPUT_STREAM, pollable_init))

static GPollableInputStream *
get_frames (gpointer self)
{
  return G_POLLABLE_INPUT_STREAM (g_filter_input_stream_get_base_stream (self));
}

/* Moves the standard output among the frames in @buffer to its start, and returns how much that is. */
static gsize
keep_output (SkerryDemuxStream *self, guint8 *buffer, gsize length)
{
  const guint8 *rest = buffer;
  SkerryDemuxPiece piece;
  gsize kept = 0;

  while (skerry_demux_next (&self->demux, &rest, &length, &piece))
    if (!piece.is_stderr)
      {
        memmove (buffer + kept, piece.data, piece.length);
        kept += piece.length;
      }
    else if (self->errors != NULL)
      g_output_stream_write_all (self->errors, piece.data, piece.length, NULL, NULL, NULL);
  return kept;
}

static gssize
skerry_demux_stream_read (GInputStream *stream, void *buffer, gsize count, GCancellable *cancellable, GError **error)
{
  gsize kept = 0;

  while (kept == 0)
    {
      gssize length = g_input_stream_read (G_INPUT_STREAM (get_frames (stream)), buffer, count, cancellable, error);

      if (length <= 0)
        return length;
      kept = keep_output (SKERRY_DEMUX_STREAM (stream), buffer, length);
    }
  return (gssize) kept;
}

/* It reads only once, so that a flood on standard error cannot hold up the caller's main loop. */
static gssize
read_nonblocking (GPollableInputStream *stream, void *buffer, gsize count, GError **error)
{
  gssize length = g_pollable_input_stream_read_nonblocking (get_frames (stream), buffer, count, NULL, error);

  if (length <= 0)
    return length;

  gsize kept = keep_output (SKERRY_DEMUX_STREAM (stream), buffer, length);

  if (kept > 0)
    return (gssize) kept;
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK, g_strerror (EAGAIN));
  return -1;
}

static gboolean
is_readable (GPollableInputStream *stream)
{
  return g_pollable_input_stream_is_readable (get_frames (stream));
}

static GSource *
create_source (GPollableInputStream *stream, GCancellable *cancellable)
{
  g_autoptr (GSource) frames = g_pollable_input_stream_create_source (get_frames (stream), NULL);

  return g_pollable_source_new_full (stream, frames, cancellable);
}

static void
pollable_init (GPollableInputStreamInterface *iface)
{
  iface->is_readable = is_readable;
  iface->create_source = create_source;
  iface->read_nonblocking = read_nonblocking;
}

static void
skerry_demux_stream_finalize (GObject *object)
{
  g_clear_object (&SKERRY_DEMUX_STREAM (object)->errors);

  G_OBJECT_CLASS (skerry_demux_stream_parent_class)->finalize (object);
}

static void
skerry_demux_stream_class_init (SkerryDemuxStreamClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_demux_stream_finalize;
  G_INPUT_STREAM_CLASS (klass)->read_fn = skerry_demux_stream_read;
}

static void
skerry_demux_stream_init (SkerryDemuxStream *self)
{
}

GInputStream *
skerry_demux_stream_new (GInputStream *frames, GOutputStream *errors)
{
  g_return_val_if_fail (G_IS_POLLABLE_INPUT_STREAM (frames), NULL);

  SkerryDemuxStream *self =
      g_object_new (SKERRY_TYPE_DEMUX_STREAM, "base-stream", frames, "close-base-stream", FALSE, NULL);

  g_set_object (&self->errors, errors);
  return G_INPUT_STREAM (self);
}
