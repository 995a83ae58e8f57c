#include "runtime/logs/skerry-logs.h"

#include "base/skerry-thread.h"

#define BATCH_INTERVAL_MS 200

typedef struct
{
  char *container;
  guint tail;
  SkerryLogFilter *filter;
  SkerryLogLinesFunc lines_func; /* NULL unless following. */
  gpointer user_data;

  GMutex lock;
  GPtrArray *lines;
  gsize untrimmed_bytes;
  gboolean batch_is_due;
} Reader;

static GPtrArray *
new_lines (void)
{
  return g_ptr_array_new_with_free_func (skerry_log_line_unref);
}

static void
reader_free (gpointer data)
{
  Reader *reader = data;

  reader->filter->free (reader->filter);
  g_free (reader->container);
  g_ptr_array_unref (reader->lines);
  g_mutex_clear (&reader->lock);
  g_free (reader);
}

static void
trim (Reader *reader)
{
  g_ptr_array_remove_range (reader->lines, 0, skerry_log_lines_count_excess (reader->lines, SKERRY_LOGS_MAX_LINES));
  reader->untrimmed_bytes = 0;
}

static GPtrArray *
take_lines (Reader *reader)
{
  GPtrArray *lines;

  g_mutex_lock (&reader->lock);
  trim (reader);
  lines = reader->lines;
  reader->lines = new_lines ();
  reader->batch_is_due = FALSE;
  g_mutex_unlock (&reader->lock);
  return lines;
}

static gboolean
deliver_batch (gpointer task)
{
  Reader *reader = g_task_get_task_data (task);
  g_autoptr (GPtrArray) lines = take_lines (reader);

  if (!g_cancellable_is_cancelled (g_task_get_cancellable (task)))
    reader->lines_func (lines, reader->user_data);
  return G_SOURCE_REMOVE;
}

static void
add_lines (GPtrArray *lines, gboolean is_last, gpointer task)
{
  Reader *reader = g_task_get_task_data (task);

  reader->filter->apply (reader->filter, lines, is_last);
  g_mutex_lock (&reader->lock);
  for (guint i = 0; i < lines->len; i++)
    reader->untrimmed_bytes += sizeof (SkerryLogLine) + ((SkerryLogLine *) lines->pdata[i])->length;
  g_ptr_array_extend_and_steal (reader->lines, lines);
  if (reader->untrimmed_bytes > SKERRY_LOGS_MAX_BYTES / 8)
    trim (reader);

  if (reader->lines_func != NULL && !reader->batch_is_due)
    {
      g_autoptr (GSource) source = g_timeout_source_new (BATCH_INTERVAL_MS);

      reader->batch_is_due = TRUE;
      g_source_set_priority (source, SKERRY_PRIORITY_BESIDE_DRAWING);
      g_source_set_callback (source, deliver_batch, g_object_ref (task), g_object_unref);
      g_source_attach (source, g_task_get_context (task));
    }
  g_mutex_unlock (&reader->lock);
}

static void
read_thread (GTask *task, gpointer runtime, gpointer task_data, GCancellable *cancellable)
{
  Reader *reader = task_data;
  GError *error = NULL;

  if (reader->filter->prepare (reader->filter, cancellable, &error))
    skerry_runtime_read_log (runtime, reader->container, reader->tail, reader->lines_func != NULL, add_lines, task,
                             cancellable, &error);
  if (error != NULL)
    g_task_return_error (task, error);
  else
    g_task_return_boolean (task, TRUE);
}

static void
start_reading (GTask *task, const char *container, guint tail, SkerryLogFilter *filter, SkerryLogLinesFunc lines_func,
               gpointer user_data)
{
  Reader *reader = g_new (Reader, 1);

  *reader = (Reader){
    .container = g_strdup (container),
    .tail = MIN (tail, SKERRY_LOGS_MAX_LINES),
    .filter = filter,
    .lines_func = lines_func,
    .user_data = user_data,
    .lines = new_lines (),
  };
  g_mutex_init (&reader->lock);
  g_task_set_task_data (task, reader, reader_free);
  if (lines_func != NULL)
    skerry_task_run_long_in_thread (task, read_thread);
  else
    skerry_task_run_in_thread (task, read_thread);
}

void
skerry_logs_fetch_async (SkerryRuntime *runtime, const char *container, guint tail, SkerryLogFilter *filter,
                         GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (runtime, cancellable, callback, user_data);

  start_reading (task, container, tail, filter, NULL, NULL);
}

GPtrArray *
skerry_logs_fetch_finish (SkerryRuntime *runtime, GAsyncResult *result, GError **error)
{
  GTask *task = G_TASK (result);

  return g_task_propagate_boolean (task, error) ? take_lines (g_task_get_task_data (task)) : NULL;
}

void
skerry_logs_follow_async (SkerryRuntime *runtime, const char *container, guint tail, SkerryLogFilter *filter,
                          SkerryLogLinesFunc lines_func, GCancellable *cancellable, GAsyncReadyCallback callback,
                          gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (runtime, cancellable, callback, user_data);

  start_reading (task, container, tail, filter, lines_func, user_data);
}

gboolean
skerry_logs_follow_finish (SkerryRuntime *runtime, GAsyncResult *result, GError **error)
{
  /* The last lines come before the end. */
  deliver_batch (result);
  return g_task_propagate_boolean (G_TASK (result), error);
}
