#include "config.h"

#include "commands/skerry-run.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"

#define CHUNK_SIZE ((gsize) 64 * 1024)
/* A container that is paused, or a server that is cut off, never confirms a kill. */
#define KILL_PATIENCE_MS 20000

/* Copies one stream. It reads no more until what it read has been written, so the slower end sets the pace. */
typedef struct
{
  GTask *task;
  GInputStream *from;
  GOutputStream *to; /* NULL for the result. */
  SkerryMasker *masker;
  gboolean ended;
  guint8 *chunk;
} Pump;

typedef struct
{
  SkerryExecutor *executor; /* NULL once the task has returned. */
  SkerryProcess *command;
  GCancellable *pumping;
  Pump input, output, errors;
  guint n_awaited; /* Of the exit, the output and the errors. */

  GSource *cancelled_source;
  GSource *stopped_source;
  guint timeout;
  gboolean exited;
  gboolean killed;

  int exit_status;
  gboolean timed_out;
  gsize max_output;
  GByteArray *start;
  guint64 omitted;
  GByteArray *end;
} Run;

static void pump_read (Pump *pump);

void
skerry_run_result_free (SkerryRunResult *self)
{
  g_bytes_unref (self->start);
  g_bytes_unref (self->end);
  skerry_turn_report_clear (&self->report);
  g_free (self);
}

char *
skerry_run_result_dup_text (const SkerryRunResult *self)
{
  g_autoptr (GString) text = g_string_new (NULL);

  g_string_append_len (text, g_bytes_get_data (self->start, NULL) ?: "", (gssize) g_bytes_get_size (self->start));
  /* Models read this more often than people do, so it is not translated. */
  if (self->omitted > 0)
    g_string_append_printf (text, "\n[%" G_GUINT64_FORMAT " bytes omitted]\n", self->omitted);
  g_string_append_len (text, g_bytes_get_data (self->end, NULL) ?: "", (gssize) g_bytes_get_size (self->end));
  return g_utf8_make_valid (text->str, (gssize) text->len);
}

static void
trim_end (Run *run)
{
  gsize room = run->max_output - run->start->len;

  if (run->end->len <= room)
    return;
  run->omitted += run->end->len - room;
  g_byte_array_remove_range (run->end, 0, run->end->len - room);
}

static void
keep (Run *run, const guint8 *data, gsize length)
{
  gsize first = MIN (length, run->max_output / 2 - run->start->len);

  g_byte_array_append (run->start, data, first);
  g_byte_array_append (run->end, data + first, length - first);
  if (run->end->len > run->max_output)
    trim_end (run);
}

static void
clear_source (GSource **source)
{
  if (*source != NULL)
    g_source_destroy (*source);
  g_clear_pointer (source, g_source_unref);
}

static void
pump_clear (Pump *pump)
{
  g_clear_object (&pump->from);
  g_clear_object (&pump->to);
  g_clear_pointer (&pump->masker, skerry_masker_free);
  g_free (pump->chunk);
}

static void
run_free (Run *run)
{
  pump_clear (&run->input);
  pump_clear (&run->output);
  pump_clear (&run->errors);
  g_object_unref (run->command);
  g_object_unref (run->pumping);
  g_byte_array_unref (run->start);
  g_byte_array_unref (run->end);
  g_free (run);
}

/* Takes @error. Only the first call counts. */
static void
conclude (GTask *task, GError *error)
{
  Run *run = g_task_get_task_data (task);
  g_autoptr (SkerryExecutor) executor = g_steal_pointer (&run->executor);

  if (executor == NULL)
    {
      g_clear_error (&error);
      return;
    }

  clear_source (&run->cancelled_source);
  clear_source (&run->stopped_source);
  g_clear_handle_id (&run->timeout, g_source_remove);
  g_cancellable_cancel (run->pumping);
  skerry_process_kill (run->command);
  skerry_executor_release (executor);
  if (error != NULL)
    {
      g_task_return_error (task, error);
      return;
    }

  SkerryRunResult *result = g_new (SkerryRunResult, 1);

  trim_end (run);
  *result = (SkerryRunResult){ run->timed_out ? SKERRY_STATUS_TIMED_OUT : run->exit_status, run->timed_out,
                               g_bytes_new (run->start->data, run->start->len), run->omitted,
                               g_bytes_new (run->end->data, run->end->len) };
  g_task_return_pointer (task, result, (GDestroyNotify) skerry_run_result_free);
}

static void
count_done (GTask *task)
{
  Run *run = g_task_get_task_data (task);

  if (--run->n_awaited == 0)
    conclude (task, NULL);
}

static void
give_up_cb (gpointer task)
{
  Run *run = g_task_get_task_data (task);

  run->timeout = 0;
  conclude (task, run->timed_out
                      ? NULL
                      : g_error_new_literal (SKERRY_ERROR, SKERRY_ERROR_UNAVAILABLE,
                                             _ ("The sandbox does not confirm that the command has ended.")));
}

static void
kill_command (GTask *task)
{
  Run *run = g_task_get_task_data (task);

  if (run->killed || run->exited || run->executor == NULL)
    return;
  run->killed = TRUE;
  g_clear_handle_id (&run->timeout, g_source_remove);
  run->timeout = g_timeout_add_once (KILL_PATIENCE_MS, give_up_cb, task);
  skerry_process_kill (run->command);
  skerry_executor_want_resume (run->executor);
}

static void
pump_end (Pump *pump)
{
  g_autoptr (GTask) task = pump->task;
  Run *run = g_task_get_task_data (task);

  if (pump == &run->input)
    skerry_process_close_stdin (run->command);
  else
    count_done (task);
}

static void
pump_written_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Pump *pump = user_data;
  Run *run = g_task_get_task_data (pump->task);

  if (g_output_stream_write_all_finish (G_OUTPUT_STREAM (source), result, NULL, NULL))
    pump_read (pump);
  else
    {
      /* Nobody reads the output any more, which would end a program in a pipeline too. */
      if (pump != &run->input)
        kill_command (pump->task);
      pump_end (pump);
    }
}

static void
pump_read_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Pump *pump = user_data;
  Run *run = g_task_get_task_data (pump->task);
  gssize count = g_input_stream_read_finish (G_INPUT_STREAM (source), result, NULL);
  const guint8 *data = pump->chunk;
  gsize length = MAX (count, 0);

  pump->ended = count <= 0;
  if (pump->masker != NULL && count >= 0)
    skerry_masker_filter (pump->masker, &data, &length, pump->ended);

  if (length > 0 && pump->to != NULL)
    {
      g_output_stream_write_all_async (pump->to, data, length, G_PRIORITY_DEFAULT, run->pumping, pump_written_cb, pump);
      return;
    }
  if (length > 0)
    keep (run, data, length);
  pump_read (pump);
}

static void
pump_read (Pump *pump)
{
  Run *run = g_task_get_task_data (pump->task);

  if (pump->ended)
    pump_end (pump);
  else
    g_input_stream_read_async (pump->from, pump->chunk, CHUNK_SIZE, G_PRIORITY_DEFAULT, run->pumping, pump_read_cb,
                               pump);
}

static void
pump_start (Pump *pump, GTask *task, GInputStream *from, GOutputStream *to, SkerrySecrets *secrets)
{
  *pump = (Pump){ g_object_ref (task), g_object_ref (from), to != NULL ? g_object_ref (to) : NULL,
                  secrets != NULL ? skerry_masker_new (secrets) : NULL, .chunk = g_malloc (CHUNK_SIZE) };
  pump_read (pump);
}

static void
exited_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  Run *run = g_task_get_task_data (task);
  GError *error = NULL;

  run->exit_status = skerry_process_wait_finish (run->command, result, &error);
  run->exited = TRUE;
  g_clear_handle_id (&run->timeout, g_source_remove);
  if (error != NULL)
    conclude (task, error);
  else
    count_done (task);
}

static void
time_limit_cb (gpointer task)
{
  Run *run = g_task_get_task_data (task);

  run->timeout = 0;
  run->timed_out = TRUE;
  g_debug ("A command of profile %s has reached its time limit", skerry_executor_get_profile (run->executor));
  kill_command (task);
}

static gboolean
stopped_cb (GCancellable *stop, gpointer task)
{
  kill_command (task);
  return G_SOURCE_REMOVE;
}

/* The task waits for the command all the same, so that what it writes as it ends belongs to its turn. */
static gboolean
cancelled_cb (GCancellable *cancellable, gpointer task)
{
  Run *run = g_task_get_task_data (task);

  g_cancellable_cancel (run->pumping);
  kill_command (task);
  return G_SOURCE_REMOVE;
}

static GSource *
watch (GCancellable *cancellable, GCancellableSourceFunc func, GTask *task)
{
  GSource *source = g_cancellable_source_new (cancellable);

  g_source_set_callback (source, G_SOURCE_FUNC (func), task, NULL);
  g_source_attach (source, NULL);
  return source;
}

void
skerry_run_async (SkerryExecutor *executor, const SkerryRunOptions *options, SkerrySecrets *secrets,
                  GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (NULL, cancellable, callback, user_data);
  GError *error = NULL;
  SkerryProcess *command =
      skerry_executor_start (executor, options->exec_op, options->argv,
                             options->errors == NULL ? SKERRY_PROCESS_MERGE_STDERR : SKERRY_PROCESS_NONE, &error);

  g_task_set_source_tag (task, skerry_run_async);
  if (command == NULL)
    {
      g_task_return_error (task, error);
      return;
    }

  Run *run = g_new (Run, 1);

  *run = (Run){
    .executor = g_object_ref (executor),
    .command = command,
    .pumping = g_cancellable_new (),
    .n_awaited = options->errors != NULL ? 3 : 2,
    .cancelled_source = watch (cancellable, cancelled_cb, task),
    .stopped_source = watch (options->stop, stopped_cb, task),
    .max_output = options->max_output,
    .start = g_byte_array_new (),
    .end = g_byte_array_new (),
  };
  g_task_set_task_data (task, run, (GDestroyNotify) run_free);
  skerry_executor_hold (executor);
  if (options->time_limit > 0)
    run->timeout = g_timeout_add_once (MIN ((guint) options->time_limit, G_MAXUINT / 1000) * 1000, time_limit_cb, task);

  skerry_process_wait_async (command, exited_cb, g_object_ref (task));
  pump_start (&run->output, task, skerry_process_get_stdout (command), options->output, secrets);
  if (options->errors != NULL)
    pump_start (&run->errors, task, skerry_process_get_stderr (command), options->errors, secrets);
  if (options->input != NULL)
    pump_start (&run->input, task, options->input, skerry_process_get_stdin (command), NULL);
  else
    skerry_process_close_stdin (command);
}

SkerryRunResult *
skerry_run_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}
