#include "config.h"

#include "gateway/budget/skerry-usage-file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <unistd.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "base/skerry-thread.h"

/* When this much has been appended, the file is written afresh without the lines that later ones replace. */
#define COMPACT_AFTER ((gsize) 4 * 1024 * 1024)

struct _SkerryUsageFile
{
  GPtrArray *loaded;
  GThread *thread;
  GAsyncQueue *jobs;

  /* The rest is the thread's. */
  char *path;
  int fd;
  gsize appended;
  GHashTable *lines;     /* The last one for each key. */
  GHashTable *unwritten; /* Those that the file lacks, by key. */
};

typedef struct
{
  SkerryUsageRow *row; /* NULL ends the thread. */
  GTask *task;
} Job;

/* A line begins with its line break, so that one which was cut short does not spoil the next. */
static char *
print_line (const SkerryUsageRow *row)
{
  g_autoptr (JsonObject) object = skerry_usage_row_to_json (row);
  g_autofree char *text = skerry_json_print (object);

  return g_strconcat ("\n", text, NULL);
}

static void
remember (SkerryUsageFile *self, const SkerryUsageRow *row, const char *line)
{
  g_autofree char *key = skerry_usage_row_dup_key (row);

  if (row->usage.requests > 0)
    g_hash_table_replace (self->lines, g_steal_pointer (&key), g_strdup (line));
  else
    g_hash_table_remove (self->lines, key);
}

static gboolean
fail_to_write (SkerryUsageFile *self, GError **error)
{
  int code = errno;

  return skerry_fail (error, SKERRY_ERROR_FAILED, _ ("Could not write %s: %s"), self->path, g_strerror (code));
}

/* Blocks. */
static gboolean
append_unwritten (SkerryUsageFile *self, GError **error)
{
  GHashTableIter iter;
  const char *line;

  if (self->fd < 0)
    self->fd = open (self->path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
  if (self->fd < 0)
    return fail_to_write (self, error);

  g_hash_table_iter_init (&iter, self->unwritten);
  while (g_hash_table_iter_next (&iter, NULL, (gpointer *) &line))
    {
      while (*line != '\0')
        {
          gssize count = write (self->fd, line, strlen (line));

          if (count < 0 && errno != EINTR)
            return fail_to_write (self, error);
          line += MAX (count, 0);
          self->appended += MAX (count, 0);
        }
      g_hash_table_iter_remove (&iter);
    }
  return TRUE;
}

/* Blocks. If it fails, the file is as it was. */
static void
compact (SkerryUsageFile *self)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GError) error = NULL;
  GHashTableIter iter;
  gpointer line;

  for (g_hash_table_iter_init (&iter, self->lines); g_hash_table_iter_next (&iter, NULL, &line);)
    g_string_append (text, line);
  if (!g_file_set_contents_full (self->path, text->str, (gssize) text->len, G_FILE_SET_CONTENTS_CONSISTENT, 0600,
                                 &error))
    g_message ("Could not shorten the record of usage: %s", error->message);
  if (self->fd >= 0)
    close (self->fd);
  self->fd = -1;
  self->appended = 0;
}

/* Blocks. */
static void
run_job (SkerryUsageFile *self, const Job *job)
{
  char *line = print_line (job->row);
  g_autoptr (GError) error = NULL;

  remember (self, job->row, line);
  g_hash_table_replace (self->unwritten, skerry_usage_row_dup_key (job->row), line);
  if (!append_unwritten (self, &error))
    g_debug ("Usage is not recorded yet: %s", error->message);

  if (job->task != NULL)
    {
      if (error != NULL)
        g_task_return_error (job->task, g_steal_pointer (&error));
      else
        g_task_return_boolean (job->task, TRUE);
      skerry_task_unref_in_context (job->task);
    }
  /* Compacting waits for the disk, so do it after a request rather than before one. */
  else if (self->appended > COMPACT_AFTER)
    compact (self);
}

/* Blocks. */
static gpointer
run_jobs (gpointer data)
{
  SkerryUsageFile *self = data;
  g_autoptr (GError) error = NULL;

  while (TRUE)
    {
      g_autofree Job *job = g_async_queue_pop (self->jobs);

      if (job->row == NULL)
        break;
      run_job (self, job);
      skerry_usage_row_free (job->row);
    }

  if (g_hash_table_size (self->unwritten) > 0 && !append_unwritten (self, &error))
    g_message ("Some usage was not recorded: %s", error->message);
  if (self->fd >= 0)
    {
      fdatasync (self->fd);
      close (self->fd);
    }
  return NULL;
}

static void
load (SkerryUsageFile *self, const char *text, gsize length)
{
  g_autoptr (GHashTable) rows =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) skerry_usage_row_free);
  const char *end = text + length;
  GHashTableIter iter;
  SkerryUsageRow *row;

  for (const char *line = text; line < end;)
    {
      const char *next = memchr (line, '\n', end - line) ?: end;
      g_autoptr (JsonObject) object = skerry_json_parse_object (line, next - line, NULL);

      row = skerry_usage_row_from_json (object);
      if (row != NULL)
        g_hash_table_replace (rows, skerry_usage_row_dup_key (row), row);
      line = next + 1;
    }

  self->appended = length;
  for (g_hash_table_iter_init (&iter, rows); g_hash_table_iter_next (&iter, NULL, (gpointer *) &row);)
    if (row->usage.requests > 0)
      {
        g_autofree char *line = print_line (row);

        remember (self, row, line);
        self->appended -= MIN (self->appended, strlen (line));
        g_ptr_array_add (self->loaded, skerry_usage_row_copy (row));
      }
}

SkerryUsageFile *
skerry_usage_file_open (const char *path, GError **error)
{
  g_autofree char *text = NULL;
  g_autoptr (GError) problem = NULL;
  gsize length = 0;

  /* To start without it would forget what was spent today. */
  if (!g_file_get_contents (path, &text, &length, &problem) &&
      !g_error_matches (problem, G_FILE_ERROR, G_FILE_ERROR_NOENT))
    {
      skerry_fail (error, SKERRY_ERROR_FAILED, _ ("Skerry cannot read its record of usage. %s"), problem->message);
      return NULL;
    }

  SkerryUsageFile *self = g_new (SkerryUsageFile, 1);

  *self = (SkerryUsageFile){
    .loaded = g_ptr_array_new_with_free_func ((GDestroyNotify) skerry_usage_row_free),
    .jobs = g_async_queue_new (),
    .path = g_strdup (path),
    .fd = -1,
    .lines = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free),
    .unwritten = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free),
  };
  load (self, text ?: "", length);
  /* Sooner than while it runs, since each start reads all of it. */
  if (self->appended > COMPACT_AFTER / 16)
    compact (self);
  self->thread = g_thread_new ("skerry-usage", run_jobs, self);
  return self;
}

static void
push (SkerryUsageFile *self, SkerryUsageRow *row, GTask *task)
{
  Job *job = g_new (Job, 1);

  *job = (Job){ row, task };
  g_async_queue_push (self->jobs, job);
}

void
skerry_usage_file_free (SkerryUsageFile *self)
{
  push (self, NULL, NULL);
  g_thread_join (self->thread);
  g_clear_pointer (&self->loaded, g_ptr_array_unref);
  g_async_queue_unref (self->jobs);
  g_hash_table_unref (self->lines);
  g_hash_table_unref (self->unwritten);
  g_free (self->path);
  g_free (self);
}

GPtrArray *
skerry_usage_file_steal_rows (SkerryUsageFile *self)
{
  return g_steal_pointer (&self->loaded);
}

void
skerry_usage_file_put (SkerryUsageFile *self, const SkerryUsageRow *row, GTask *task)
{
  push (self, skerry_usage_row_copy (row), task);
}
