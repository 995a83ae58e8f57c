/* Runs a command over a link to its end, and collects its output. */
#include "config.h"

#include "base/skerry-error.h"
#include "link/skerry-link.h"

#include <glib/gi18n.h>

typedef struct
{
  SkerryProcess *process;
  GByteArray *output;
  gsize limit;
  int exit_status;
  guint8 chunk[16 * 1024];

  /* The relay is untrusted and may answer nothing at all, so the task can return without waiting for it. */
  GCancellable *reading;
  GSource *cancellation; /* NULL once the task has returned. */
  guint timeout;
} Capture;

static void read_more (GTask *task);

static void
capture_free (gpointer data)
{
  Capture *capture = data;

  g_clear_object (&capture->process);
  g_clear_pointer (&capture->output, g_byte_array_unref);
  g_object_unref (capture->reading);
  g_free (capture);
}

/* Takes @error. Only the first call counts. */
static void
finish (GTask *task, GError *error)
{
  Capture *capture = g_task_get_task_data (task);

  if (capture->cancellation == NULL)
    {
      g_clear_error (&error);
      return;
    }
  g_source_destroy (capture->cancellation);
  g_clear_pointer (&capture->cancellation, g_source_unref);
  g_clear_handle_id (&capture->timeout, g_source_remove);
  g_cancellable_cancel (capture->reading);
  skerry_process_kill (capture->process);

  if (error != NULL)
    g_task_return_error (task, error);
  else
    g_task_return_pointer (task, g_bytes_new (capture->output->data, capture->output->len),
                           (GDestroyNotify) g_bytes_unref);
}

static void
timed_out_cb (gpointer user_data)
{
  g_autoptr (GTask) task = g_object_ref (user_data);
  Capture *capture = g_task_get_task_data (task);

  capture->timeout = 0;
  finish (task, g_error_new_literal (G_IO_ERROR, G_IO_ERROR_TIMED_OUT, _ ("The sandbox did not answer in time.")));
}

static gboolean
cancelled_cb (GCancellable *cancellable, gpointer user_data)
{
  g_autoptr (GTask) task = g_object_ref (user_data);
  GError *error = NULL;

  g_cancellable_set_error_if_cancelled (cancellable, &error);
  finish (task, error);
  return G_SOURCE_REMOVE;
}

static void
exited_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  Capture *capture = g_task_get_task_data (task);
  GError *error = NULL;

  capture->exit_status = skerry_process_wait_finish (SKERRY_PROCESS (source), result, &error);
  finish (task, error);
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
    finish (task, error);
  else if (count == 0)
    skerry_process_wait_async (capture->process, exited_cb, g_steal_pointer (&task));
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

  g_input_stream_read_async (skerry_process_get_stdout (capture->process), capture->chunk, sizeof capture->chunk,
                             G_PRIORITY_DEFAULT, capture->reading, read_cb, task);
}

void
skerry_link_capture_async (SkerryLink *self, const char *const *argv, gsize limit, guint seconds,
                           GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (self, cancellable, callback, user_data);
  Capture *capture = g_new0 (Capture, 1);
  GError *error = NULL;

  g_task_set_source_tag (task, skerry_link_capture_async);
  g_task_set_task_data (task, capture, capture_free);
  capture->limit = limit;
  capture->output = g_byte_array_new ();
  capture->reading = g_cancellable_new ();
  capture->process = skerry_link_run (self, argv, SKERRY_PROCESS_MERGE_STDERR, &error);
  if (capture->process == NULL)
    {
      g_task_return_error (task, error);
      return;
    }

  capture->timeout = seconds > 0 ? g_timeout_add_once (seconds * 1000, timed_out_cb, task) : 0;
  capture->cancellation = g_cancellable_source_new (cancellable);
  g_source_set_callback (capture->cancellation, G_SOURCE_FUNC (cancelled_cb), task, NULL);
  g_source_attach (capture->cancellation, NULL);
  skerry_process_close_stdin (capture->process);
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
