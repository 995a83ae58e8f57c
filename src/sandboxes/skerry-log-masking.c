#include "sandboxes/skerry-log-masking.h"

#include "base/skerry-masker.h"

/* One of a log's two streams. Its lines are joined again for the masker, since a secret can span several. */
typedef struct
{
  SkerryMasker *masker;
  GString *unfinished;
  gint64 time;
} Stream;

typedef struct
{
  SkerryLogFilter parent;
  SkerryProfiles *profiles;
  char *id;
  SkerrySecrets *secrets;
  Stream streams[2];
} Filter;

static void
feed (Filter *self, gboolean is_stderr, const char *text, gsize length, gboolean is_last, GPtrArray *lines)
{
  Stream *stream = &self->streams[is_stderr];
  const guint8 *data = (const guint8 *) text;
  const char *end;

  skerry_masker_filter (stream->masker, &data, &length, is_last);
  g_string_append_len (stream->unfinished, (const char *) data, (gssize) length);
  while ((end = strchr (stream->unfinished->str, '\n')) != NULL)
    {
      gsize size = end - stream->unfinished->str;

      g_ptr_array_add (lines, skerry_log_line_new (stream->time, is_stderr, stream->unfinished->str, size));
      g_string_erase (stream->unfinished, 0, (gssize) size + 1);
    }
  /* A secret that ends with a line break takes it along. */
  if (stream->unfinished->len > 0 && (is_last || (*text == '\n' && g_str_has_suffix (stream->unfinished->str, "]"))))
    {
      g_ptr_array_add (lines,
                       skerry_log_line_new (stream->time, is_stderr, stream->unfinished->str, stream->unfinished->len));
      g_string_truncate (stream->unfinished, 0);
    }
}

static gboolean
filter_prepare (SkerryLogFilter *filter, GCancellable *cancellable, GError **error)
{
  Filter *self = (Filter *) filter;

  self->secrets = skerry_profiles_lookup_secrets (self->profiles, self->id, cancellable, error);
  for (gsize i = 0; self->secrets != NULL && i < G_N_ELEMENTS (self->streams); i++)
    self->streams[i] = (Stream){ skerry_masker_new (self->secrets), g_string_new (NULL) };
  return self->secrets != NULL;
}

static void
filter_apply (SkerryLogFilter *filter, GPtrArray *lines, gboolean is_last)
{
  Filter *self = (Filter *) filter;

  if (skerry_secrets_is_empty (self->secrets))
    return;

  gsize count;
  g_autofree SkerryLogLine **raw = (SkerryLogLine **) g_ptr_array_steal (lines, &count);

  for (gsize i = 0; i < count; i++)
    {
      g_autoptr (SkerryLogLine) line = raw[i];

      self->streams[line->is_stderr != FALSE].time = line->time;
      feed (self, line->is_stderr != FALSE, line->message, line->length, FALSE, lines);
      feed (self, line->is_stderr != FALSE, "\n", 1, FALSE, lines);
    }
  for (gsize i = 0; is_last && i < G_N_ELEMENTS (self->streams); i++)
    feed (self, i == 1, "", 0, TRUE, lines);
}

static void
filter_free (SkerryLogFilter *filter)
{
  Filter *self = (Filter *) filter;

  for (gsize i = 0; self->secrets != NULL && i < G_N_ELEMENTS (self->streams); i++)
    {
      skerry_masker_free (self->streams[i].masker);
      g_string_free (self->streams[i].unfinished, TRUE);
    }
  g_clear_pointer (&self->secrets, skerry_secrets_unref);
  g_object_unref (self->profiles);
  g_free (self->id);
  g_free (self);
}

SkerryLogFilter *
skerry_log_masking_new (SkerryProfiles *profiles, const char *id)
{
  Filter *filter = g_new (Filter, 1);

  *filter = (Filter){ { filter_prepare, filter_apply, filter_free }, g_object_ref (profiles), g_strdup (id) };
  return &filter->parent;
}
