/* The end of a job's masked output: in memory while it grows, and in a file after a line with its offset. */
#include "commands/jobs/skerry-jobs-private.h"

#include "base/skerry-thread.h"

#define SIGNAL_MS 100

typedef struct
{
  char *path;
  guint64 offset;
  gboolean may_grow;
  guint64 start;
  guint64 end;
} Reading;

char *
skerry_job_dup_output_path (const char *id)
{
  return skerry_data_path ("jobs", id, NULL);
}

void
skerry_job_restart_output (SkerryJob *self, guint64 offset)
{
  if (self->output != NULL)
    offset = MAX (offset, self->output_start + self->output->len + 1);
  g_clear_pointer (&self->output, g_byte_array_unref);
  self->output = g_byte_array_new ();
  self->output_start = offset;
}

static void
trim (SkerryJob *self)
{
  if (self->output->len <= SKERRY_JOB_MAX_OUTPUT)
    return;
  self->output_start += self->output->len - SKERRY_JOB_MAX_OUTPUT;
  g_byte_array_remove_range (self->output, 0, self->output->len - SKERRY_JOB_MAX_OUTPUT);
}

static void
tell_of_output_cb (gpointer user_data)
{
  SkerryJob *self = user_data;

  self->output_timeout = 0;
  g_signal_emit_by_name (self, "changed", FALSE);
  g_signal_emit_by_name (self, "output");
}

void
skerry_job_add_output (SkerryJob *self, const guint8 *data, gsize length)
{
  if (length == 0)
    return;

  g_byte_array_append (self->output, data, length);
  if (self->output->len > SKERRY_JOB_MAX_OUTPUT + SKERRY_JOB_MAX_OUTPUT / 2)
    trim (self);
  if (self->output_timeout == 0)
    self->output_timeout = g_timeout_add_once (SIGNAL_MS, tell_of_output_cb, self);
}

GBytes *
skerry_job_pack_output (SkerryJob *self)
{
  if (self->output == NULL)
    return NULL;

  GString *file = g_string_new (NULL);

  trim (self);
  g_string_printf (file, "%" G_GUINT64_FORMAT "\n", self->output_start);
  g_string_append_len (file, (const char *) self->output->data ?: "", self->output->len);
  return g_string_free_to_bytes (file);
}

static gboolean
is_continuation (char byte)
{
  return (byte & 0xc0) == 0x80;
}

/* How many bytes at the end are the start of a character. */
static gsize
count_unfinished (const char *text, gsize length)
{
  for (gsize count = 1; count <= MIN (length, 3); count++)
    if (!is_continuation (text[length - count]))
      return text[length - count] != '\0' &&
                     g_utf8_get_char_validated (text + length - count, (gssize) count) == (gunichar) -2
                 ? count
                 : 0;
  return 0;
}

static char *
cut_text (Reading *reading, const char *data, gsize length, guint64 data_start)
{
  /* A job that was picked up again may not yet be as far as its reader. */
  if (reading->offset >= data_start + length)
    {
      reading->start = reading->end = reading->offset;
      return g_strdup ("");
    }

  gsize first = reading->offset > data_start ? reading->offset - data_start : 0;

  for (guint i = 0; i < 3 && reading->offset < data_start && first < length && is_continuation (data[first]); i++)
    first++;
  if (reading->may_grow)
    length -= count_unfinished (data + first, length - first);
  reading->start = data_start + first;
  reading->end = data_start + length;
  return g_utf8_make_valid (data + first, (gssize) (length - first));
}

static void
read_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Reading *reading = data;
  g_autofree char *file = NULL;
  gsize length = 0;
  GError *error = NULL;

  if (!g_file_get_contents (reading->path, &file, &length, &error) &&
      !g_error_matches (error, G_FILE_ERROR, G_FILE_ERROR_NOENT))
    {
      g_task_return_error (task, error);
      return;
    }
  g_clear_error (&error);

  const char *line_end = file != NULL ? strchr (file, '\n') : NULL;

  if (line_end == NULL)
    g_task_return_pointer (task, cut_text (reading, "", 0, 0), g_free);
  else
    g_task_return_pointer (task,
                           cut_text (reading, line_end + 1, length - (line_end + 1 - file),
                                     g_ascii_strtoull (file, NULL, 10)),
                           g_free);
}

static void
reading_free (Reading *reading)
{
  g_free (reading->path);
  g_free (reading);
}

void
skerry_job_read_async (SkerryJob *self, guint64 offset, GCancellable *cancellable, GAsyncReadyCallback callback,
                       gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (self, cancellable, callback, user_data);
  Reading *reading = g_new (Reading, 1);

  *reading = (Reading){ skerry_job_dup_output_path (self->id), offset, self->status == SKERRY_JOB_RUNNING };
  g_task_set_source_tag (task, skerry_job_read_async);
  g_task_set_task_data (task, reading, (GDestroyNotify) reading_free);
  if (self->output == NULL)
    {
      skerry_task_run_in_thread (task, read_in_thread);
      return;
    }

  trim (self);
  g_task_return_pointer (
      task, cut_text (reading, (const char *) self->output->data ?: "", self->output->len, self->output_start), g_free);
}

char *
skerry_job_read_finish (SkerryJob *self, GAsyncResult *result, guint64 *start, guint64 *end, GError **error)
{
  const Reading *reading = g_task_get_task_data (G_TASK (result));

  if (start != NULL)
    *start = reading->start;
  if (end != NULL)
    *end = reading->end;
  return g_task_propagate_pointer (G_TASK (result), error);
}
