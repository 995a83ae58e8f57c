#include "commands/jobs/skerry-job-output.h"

#include <errno.h>
#include <glib/gstdio.h>

#include "base/skerry-paths.h"
#include "base/skerry-thread.h"

struct _SkerryJobOutput
{
  char *job_id;
  GByteArray *bytes; /* NULL while the file is all there is. */
  guint64 start;     /* The offset of the first of them. */
};

typedef struct
{
  char *path;
  guint64 offset;
  gboolean may_grow;
  guint64 start;
  guint64 end;
} Reading;

static char *
dup_path (const char *job_id)
{
  return skerry_data_path ("jobs", job_id, NULL);
}

SkerryJobOutput *
skerry_job_output_new (const char *job_id)
{
  SkerryJobOutput *self = g_new0 (SkerryJobOutput, 1);

  self->job_id = g_strdup (job_id);
  return self;
}

void
skerry_job_output_free (SkerryJobOutput *self)
{
  skerry_job_output_unload (self);
  g_free (self->job_id);
  g_free (self);
}

void
skerry_job_output_unload (SkerryJobOutput *self)
{
  g_clear_pointer (&self->bytes, g_byte_array_unref);
}

gboolean
skerry_job_output_write_file (const char *job_id, GBytes *packed, GError **error)
{
  g_autofree char *path = dup_path (job_id);
  g_autofree char *folder = g_path_get_dirname (path);

  g_mkdir_with_parents (folder, 0700);
  return g_file_set_contents_full (path, g_bytes_get_data (packed, NULL), (gssize) g_bytes_get_size (packed),
                                   G_FILE_SET_CONTENTS_CONSISTENT, 0600, error);
}

void
skerry_job_output_delete_file (const char *job_id)
{
  g_autofree char *path = dup_path (job_id);

  if (g_unlink (path) != 0 && errno != ENOENT)
    g_message ("Could not delete the output of job %s: %s", job_id, g_strerror (errno));
}

void
skerry_job_output_restart (SkerryJobOutput *self, guint64 offset)
{
  if (self->bytes != NULL)
    offset = MAX (offset, self->start + self->bytes->len + 1);
  g_clear_pointer (&self->bytes, g_byte_array_unref);
  self->bytes = g_byte_array_new ();
  self->start = offset;
}

static void
trim (SkerryJobOutput *self)
{
  if (self->bytes->len <= SKERRY_JOB_MAX_OUTPUT)
    return;
  self->start += self->bytes->len - SKERRY_JOB_MAX_OUTPUT;
  g_byte_array_remove_range (self->bytes, 0, self->bytes->len - SKERRY_JOB_MAX_OUTPUT);
}

void
skerry_job_output_append (SkerryJobOutput *self, const guint8 *data, gsize length)
{
  g_return_if_fail (self->bytes != NULL);

  g_byte_array_append (self->bytes, data, length);
  if (self->bytes->len > SKERRY_JOB_MAX_OUTPUT + SKERRY_JOB_MAX_OUTPUT / 2)
    trim (self);
}

GBytes *
skerry_job_output_pack (SkerryJobOutput *self)
{
  if (self->bytes == NULL)
    return NULL;

  GString *file = g_string_new (NULL);

  trim (self);
  g_string_printf (file, "%" G_GUINT64_FORMAT "\n", self->start);
  g_string_append_len (file, (const char *) self->bytes->data ?: "", self->bytes->len);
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
  /* After a restart the output is fetched again from the spool, so a reader can be ahead of it for a moment. */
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
skerry_job_output_read (SkerryJobOutput *self, guint64 offset, gboolean may_grow, GTask *task)
{
  Reading *reading = g_new (Reading, 1);

  *reading = (Reading){ dup_path (self->job_id), offset, may_grow };
  g_task_set_task_data (task, reading, (GDestroyNotify) reading_free);
  if (self->bytes == NULL)
    {
      skerry_task_run_in_thread (task, read_in_thread);
      return;
    }

  trim (self);
  g_task_return_pointer (task,
                         cut_text (reading, (const char *) self->bytes->data ?: "", self->bytes->len, self->start),
                         g_free);
}

char *
skerry_job_output_read_finish (GTask *task, guint64 *start, guint64 *end, GError **error)
{
  const Reading *reading = g_task_get_task_data (task);

  if (start != NULL)
    *start = reading->start;
  if (end != NULL)
    *end = reading->end;
  return g_task_propagate_pointer (task, error);
}
