#include "agent/opencode/skerry-event-stream.h"

#include "agent/opencode/skerry-event-parser.h"
#include "base/skerry-json.h"
#include "base/skerry-thread.h"

/* Room for the largest attachment, in base64. */
#define MAX_EVENT (16 * 1024 * 1024)
#define OPEN_SECONDS 10

struct _SkerryEventStream
{
  GObject parent_instance;

  GCancellable *closed;
  GInputStream *body;
  SkerryEventParser *parser;
  SkerryJsonMasker *masker; /* NULL only if the stream cannot be opened. */
  GSource *silence;
  guint silence_seconds;
  gboolean paused;
  gboolean working; /* A read or a signal is under way. */
  const char *unread;
  gsize n_unread;
  char buffer[32 * 1024];
};

G_DEFINE_FINAL_TYPE (SkerryEventStream, skerry_event_stream, G_TYPE_OBJECT)

static guint event_signal;
static guint ended_signal;

static void
skerry_event_stream_finalize (GObject *object)
{
  SkerryEventStream *self = SKERRY_EVENT_STREAM (object);

  g_clear_pointer (&self->body, skerry_opencode_http_abandon);
  g_source_unref (self->silence);
  g_object_unref (self->closed);
  skerry_event_parser_free (self->parser);
  g_clear_pointer (&self->masker, skerry_json_masker_free);
  G_OBJECT_CLASS (skerry_event_stream_parent_class)->finalize (object);
}

static void
skerry_event_stream_class_init (SkerryEventStreamClass *klass)
{
  GType type = G_TYPE_FROM_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = skerry_event_stream_finalize;
  event_signal =
      g_signal_new ("event", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 2, G_TYPE_POINTER, G_TYPE_UINT);
  ended_signal = g_signal_new ("ended", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

void
skerry_event_stream_close (SkerryEventStream *self)
{
  g_source_destroy (self->silence);
  g_cancellable_cancel (self->closed);
}

static gboolean
end (gpointer data)
{
  g_autoptr (SkerryEventStream) self = g_object_ref (data);

  if (!g_cancellable_is_cancelled (self->closed))
    {
      skerry_event_stream_close (self);
      g_signal_emit (self, ended_signal, 0);
    }
  return G_SOURCE_REMOVE;
}

static void
skerry_event_stream_init (SkerryEventStream *self)
{
  self->closed = g_cancellable_new ();
  self->parser = skerry_event_parser_new (MAX_EVENT);
  self->working = TRUE;
  self->silence = g_timeout_source_new_seconds (OPEN_SECONDS);
  g_source_set_callback (self->silence, end, self, NULL);
  g_source_attach (self->silence, NULL);
}

static void work (SkerryEventStream *self);

static void
read_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryEventStream) self = user_data;
  gssize length = g_input_stream_read_finish (G_INPUT_STREAM (source), result, NULL);

  if (length <= 0)
    {
      end (self);
      return;
    }
  self->unread = self->buffer;
  self->n_unread = length;
  work (self);
}

static void
emit_next (SkerryEventStream *self)
{
  g_autoptr (GString) data = skerry_event_parser_read (self->parser, &self->unread, &self->n_unread);

  if (data == NULL)
    return;

  const guint8 *text = (const guint8 *) data->str;
  gsize length = data->len;

  skerry_json_masker_filter (self->masker, &text, &length, TRUE);

  g_autoptr (JsonObject) event = skerry_json_parse_object ((const char *) text, (gssize) length, NULL);

  if (event != NULL)
    g_signal_emit (self, event_signal, 0, event, (guint) length);
}

static void
work (SkerryEventStream *self)
{
  g_autoptr (SkerryEventStream) kept = g_object_ref (self);

  self->working = TRUE;
  while (!self->paused && self->n_unread > 0 && !g_cancellable_is_cancelled (self->closed))
    emit_next (self);
  if (g_cancellable_is_cancelled (self->closed))
    return;

  self->working = !self->paused;
  g_source_set_ready_time (self->silence,
                           self->paused ? -1 : g_get_monotonic_time () + self->silence_seconds * G_TIME_SPAN_SECOND);
  if (!self->paused)
    g_input_stream_read_async (self->body, self->buffer, sizeof self->buffer, SKERRY_PRIORITY_BESIDE_DRAWING,
                               self->closed, read_cb, g_steal_pointer (&kept));
}

static void
opened_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryEventStream) self = user_data;

  self->body = skerry_opencode_http_open_finish (SKERRY_OPENCODE_HTTP (source), result, NULL);
  if (self->body != NULL)
    work (self);
  else
    end (self);
}

SkerryEventStream *
skerry_event_stream_open (SkerryOpencodeHttp *http, const char *path, guint silence_seconds)
{
  SkerryEventStream *self = g_object_new (SKERRY_TYPE_EVENT_STREAM, NULL);

  self->silence_seconds = silence_seconds;
  self->masker = skerry_opencode_http_new_masker (http);
  skerry_opencode_http_open_async (http, path, self->closed, opened_cb, g_object_ref (self));
  return self;
}

void
skerry_event_stream_set_paused (SkerryEventStream *self, gboolean paused)
{
  self->paused = paused;
  if (!paused && !self->working)
    work (self);
}
