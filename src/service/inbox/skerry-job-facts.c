#include "service/inbox/skerry-job-facts.h"

#include "agent/chat/skerry-chat-text.h"
#include "runtime/logs/skerry-log-line.h"
#include "sandboxes/turns/skerry-turn-files.h"

#define MAX_LINE 300
/* Lines that hold only colour codes are passed over, up to this many. */
#define MAX_LINES_SEARCHED 50

typedef struct
{
  SkerryHistory *history; /* NULL where commands have no copy of the project. */
  SkerryJobFacts *facts;
} Reading;

void
skerry_job_facts_free (SkerryJobFacts *self)
{
  g_free (self->last_line);
  g_free (self);
}

static void
reading_free (gpointer data)
{
  Reading *reading = data;

  g_clear_object (&reading->history);
  g_clear_pointer (&reading->facts, skerry_job_facts_free);
  g_free (reading);
}

static void
finish (GTask *task)
{
  Reading *reading = g_task_get_task_data (task);

  g_task_return_pointer (task, g_steal_pointer (&reading->facts), (GDestroyNotify) skerry_job_facts_free);
}

static void
compared_cb (GObject *history, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  g_autoptr (SkerryDiff) diff = skerry_history_diff_finish (SKERRY_HISTORY (history), result, NULL);
  Reading *reading = g_task_get_task_data (task);

  for (guint i = 0; diff != NULL && i < diff->changes->len; i++)
    reading->facts->n_files += skerry_change_is_file (diff->changes->pdata[i]);
  finish (task);
}

static void
listed_cb (GObject *history, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  g_autoptr (GPtrArray) checkpoints = skerry_history_list_finish (SKERRY_HISTORY (history), result, NULL);
  SkerryJob *job = g_task_get_source_object (task);
  g_autofree char *command = skerry_checkpoint_shorten_prompt (skerry_job_get_command (job));
  const SkerryCheckpoint *checkpoint =
      skerry_checkpoints_find_command (checkpoints, command, skerry_job_get_started (job) / G_USEC_PER_SEC);

  if (checkpoint == NULL || checkpoint->changes == 0)
    finish (task);
  else
    skerry_history_diff_async (SKERRY_HISTORY (history), checkpoint->id, SKERRY_SPAN_TURN, SKERRY_DIFF_PLAIN,
                               g_task_get_cancellable (task), compared_cb, g_object_ref (task));
}

static char *
dup_last_line (const char *output)
{
  gsize end = strlen (output);

  for (guint i = 0; i < MAX_LINES_SEARCHED && end > 0; i++)
    {
      const char *line_break = memrchr (output, '\n', end);
      gsize start = line_break != NULL ? (gsize) (line_break - output) + 1 : 0;
      g_autoptr (SkerryLogLine) line = skerry_log_line_new (0, FALSE, output + start, end - start);
      const char *text = line->message + strspn (line->message, " \t");

      if (*text != '\0')
        return skerry_chat_clip (text, MAX_LINE);
      end = MAX (start, 1) - 1;
    }
  return NULL;
}

static void
output_read_cb (GObject *job, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  g_autofree char *output = skerry_job_read_finish (SKERRY_JOB (job), result, NULL, NULL, NULL);
  Reading *reading = g_task_get_task_data (task);

  reading->facts->last_line = output != NULL ? dup_last_line (output) : NULL;
  if (reading->history == NULL || g_cancellable_is_cancelled (g_task_get_cancellable (task)))
    finish (task);
  else
    skerry_history_list_async (reading->history, g_task_get_cancellable (task), listed_cb, g_object_ref (task));
}

void
skerry_job_facts_read_async (SkerryCommandRunner *commands, SkerryJob *job, GCancellable *cancellable,
                             GAsyncReadyCallback callback, gpointer user_data)
{
  GTask *task = g_task_new (job, cancellable, callback, user_data);
  Reading *reading = g_new (Reading, 1);

  *reading = (Reading){ skerry_command_runner_dup_job_history (commands, job), g_new0 (SkerryJobFacts, 1) };
  g_task_set_task_data (task, reading, reading_free);
  skerry_job_read_async (job, 0, cancellable, output_read_cb, task);
}

SkerryJobFacts *
skerry_job_facts_read_finish (SkerryJob *job, GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}
