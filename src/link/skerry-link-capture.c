#include "config.h"

#include "base/skerry-error.h"
#include "link/skerry-link.h"

#include <glib/gi18n.h>

typedef struct
{
  SkerryProcess *command;
  GByteArray *output;
  gsize limit;
  int exit_status;
  guint8 chunk[16 * 1024];
} Capture;

static void read_more (GTask *task);

static void
capture_free (gpointer data)
{
  Capture *capture = data;

  g_clear_object (&capture->command);
  g_clear_pointer (&capture->output, g_byte_array_unref);
  g_free (capture);
}

static void
exited_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  Capture *capture = g_task_get_task_data (task);
  GError *error = NULL;

  capture->exit_status = skerry_process_wait_finish (SKERRY_PROCESS (source), result, &error);
  if (error != NULL)
    g_task_return_error (task, error);
  else
    g_task_return_pointer (task, g_byte_array_free_to_bytes (g_steal_pointer (&capture->output)),
                           (GDestroyNotify) g_bytes_unref);
}

static void
read_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  Capture *capture = g_task_get_task_data (task);
  GError *error = NULL;
  gssize count = g_input_stream_read_finish (G_INPUT_STREAM (source), result, &error);

  if (count > 0 && capture->output->len + (gsize) count > capture->limit)
    {
      g_autofree char *limit = g_format_size_full (capture->limit, G_FORMAT_SIZE_IEC_UNITS);

      skerry_fail (&error, SKERRY_ERROR_TOO_LARGE, _ ("The command printed more than %s."), limit);
    }

  if (error != NULL)
    {
      skerry_process_kill (capture->command);
      g_task_return_error (task, error);
    }
  else if (count == 0)
    skerry_process_wait_async (capture->command, exited_cb, g_steal_pointer (&task));
  else
    {
      g_byte_array_append (capture->output, capture->chunk, count);
      read_more (g_steal_pointer (&task));
    }
}

static void
read_more (GTask *task)
{
  Capture *capture = g_task_get_task_data (task);

  g_input_stream_read_async (skerry_process_get_stdout (capture->command), capture->chunk, sizeof capture->chunk,
                             G_PRIORITY_DEFAULT, g_task_get_cancellable (task), read_cb, task);
}

void
skerry_link_capture_async (SkerryLink *self, const char *const *argv, gsize limit, GCancellable *cancellable,
                           GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (self, cancellable, callback, user_data);
  Capture *capture = g_new0 (Capture, 1);
  GError *error = NULL;

  g_task_set_source_tag (task, skerry_link_capture_async);
  g_task_set_task_data (task, capture, capture_free);
  capture->limit = limit;
  capture->output = g_byte_array_new ();
  capture->command = skerry_link_run (self, argv, SKERRY_PROCESS_MERGE_STDERR, &error);
  if (capture->command == NULL)
    {
      g_task_return_error (task, error);
      return;
    }
  skerry_process_close_stdin (capture->command);
  read_more (g_steal_pointer (&task));
}

GBytes *
skerry_link_capture_finish (SkerryLink *self, GAsyncResult *result, int *exit_status, GError **error)
{
  Capture *capture = g_task_get_task_data (G_TASK (result));

  if (exit_status != NULL)
    *exit_status = capture->exit_status;
  return g_task_propagate_pointer (G_TASK (result), error);
}
