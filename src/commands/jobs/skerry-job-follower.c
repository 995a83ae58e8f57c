#include "commands/jobs/skerry-job-follower.h"

#include "base/skerry-error.h"
#include "base/skerry-thread.h"

#define MAX_FIRST_LINE 32
#define EXEC_OP_SECONDS 60
#define PAUSE_MS 1000
#define LONGEST_PAUSE_MS 30000
/* After this much it pauses, so that a flood costs little: the spool drops what would not be stored anyway. */
#define MAX_AT_ONCE ((gsize) 8 * 1024 * 1024)
/* After a gap, the output may start in the middle of a secret, which cannot be masked. So this much is dropped. */
#define UNSAFE_AFTER_GAP ((gsize) 128 * 1024)
/* A container that stops this soon after the job was seen running has taken the job with it. */
#define RECENTLY (10 * G_TIME_SPAN_SECOND)

struct _SkerryJobFollower
{
  SkerryJob *job; /* NULL once stopped. */
  char *id;
  SkerryExecutor *executor;
  SkerryProfiles *profiles;
  SkerrySecrets *secrets;
  GCancellable *cancellable;
  guint pause_timeout;
  guint pause_ms;
  gint64 seen;            /* When the sandbox last answered about the job, in monotonic time. */
  SkerryHistory *history; /* Set until the job's turn is ended. */

  /* How the job ended, while its changes come out. */
  SkerryJobStatus status;
  int exit_status;
  gint64 ended;

  SkerryMasker *masker; /* NULL before the first output. */
  guint64 offset;
  gsize unsafe;      /* Bytes still to drop after a gap. */
  gboolean restarts; /* What comes next does not follow the job's output so far. */

  /* Of one SKERRY_EXEC_OP_FOLLOW_JOB. */
  SkerryProcess *process;
  GString *first_line; /* NULL once it is whole. */
  gsize count;
  char chunk[32 * 1024];
};

/* An operation whose output nobody reads. It outlives the follower, since freeing its process would kill it. */
typedef struct
{
  char *job_id;
  SkerryExecutor *executor;
  SkerryProcess *process;
  guint timeout;
} SentExecOp;

static void attempt (gpointer data);
static void read_more (SkerryJobFollower *self);

static void
clear (gpointer data)
{
  SkerryJobFollower *self = data;

  g_free (self->id);
  g_object_unref (self->executor);
  g_object_unref (self->profiles);
  g_clear_pointer (&self->secrets, skerry_secrets_unref);
  g_object_unref (self->cancellable);
  g_clear_pointer (&self->masker, skerry_masker_free);
}

static void
unref (SkerryJobFollower *self)
{
  g_rc_box_release_full (self, clear);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryJobFollower, unref)

static gboolean
is_over (SkerryJobFollower *self)
{
  return self->job == NULL || self->status != SKERRY_JOB_RUNNING ||
         skerry_job_get_status (self->job) != SKERRY_JOB_RUNNING;
}

static void
drop_process (SkerryJobFollower *self)
{
  if (self->process != NULL)
    skerry_process_kill (self->process);
  g_clear_object (&self->process);
  if (self->first_line != NULL)
    g_string_free (g_steal_pointer (&self->first_line), TRUE);
}

static void
pause_and_retry (SkerryJobFollower *self)
{
  drop_process (self);
  self->pause_timeout = g_timeout_add_once (self->pause_ms, attempt, self);
  self->pause_ms = MIN (self->pause_ms * 2, LONGEST_PAUSE_MS);
}

static void
turn_ended_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryJobFollower) self = user_data;

  if (self->job == NULL)
    return;
  skerry_command_turn_end_finish (result, skerry_job_edit_report (self->job));
  skerry_job_end (self->job, self->status, self->exit_status, self->ended);
}

static void
end (SkerryJobFollower *self, SkerryJobStatus status, int exit_status, gint64 time)
{
  g_autoptr (SkerryHistory) history = g_steal_pointer (&self->history);

  self->status = status;
  self->exit_status = exit_status;
  self->ended = time;
  if (history != NULL)
    skerry_command_turn_end_async (history, self->executor, turn_ended_cb, g_rc_box_acquire (self));
  else
    skerry_job_end (self->job, status, exit_status, time);
}

static void
lose (SkerryJobFollower *self)
{
  end (self, SKERRY_JOB_LOST, -1, g_get_real_time ());
}

/* Whoever removes or replaces the container brings the changes out. */
static void
executor_gone_cb (SkerryJobFollower *self)
{
  if (self->status == SKERRY_JOB_RUNNING)
    skerry_job_lose (self->job);
}

static void
host_judged_cb (SkerryJobFollower *self, SkerryHostVisit *visit, SkerryVerdict verdict)
{
  if (self->secrets != NULL)
    skerry_job_note_host (self->job, visit, verdict, self->secrets);
}

static void
sent_exec_op_timeout_cb (gpointer user_data)
{
  SentExecOp *sent = user_data;

  sent->timeout = 0;
  g_message ("The sandbox of job %s did not answer in %d seconds", sent->job_id, EXEC_OP_SECONDS);
  skerry_process_kill (sent->process);
}

static void
sent_exec_op_ended_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SentExecOp *sent = user_data;
  g_autoptr (GError) error = NULL;

  skerry_process_wait_finish (sent->process, result, &error);
  if (error != NULL)
    g_debug ("A request about job %s was not answered: %s", sent->job_id, error->message);
  g_clear_handle_id (&sent->timeout, g_source_remove);
  g_object_unref (sent->executor);
  g_object_unref (sent->process);
  g_free (sent->job_id);
  g_free (sent);
}

/* A failure is harmless: a cancellation is sent again after reconnecting, and a spool goes with its container. */
static void
send_exec_op (SkerryJobFollower *self, SkerryExecOp exec_op)
{
  g_autoptr (GError) error = NULL;
  SkerryProcess *process =
      skerry_executor_start (self->executor, exec_op, (const char *[]){ self->id, NULL }, SKERRY_PROCESS_NONE, &error);

  if (process == NULL)
    {
      g_debug ("A request about job %s was not sent: %s", self->id, error->message);
      return;
    }

  SentExecOp *sent = g_new (SentExecOp, 1);

  *sent = (SentExecOp){ g_strdup (self->id), g_object_ref (self->executor), process };
  sent->timeout = g_timeout_add_once (EXEC_OP_SECONDS * 1000, sent_exec_op_timeout_cb, sent);
  skerry_process_wait_async (process, sent_exec_op_ended_cb, sent);
}

static void
take_output (SkerryJobFollower *self, const guint8 *data, gsize length, gboolean is_last)
{
  gsize dropped = MIN (length, self->unsafe);

  self->offset += length;
  self->unsafe -= dropped;
  if (dropped > 0)
    skerry_masker_filter (self->masker, &(const guint8 *){ data }, &(gsize){ dropped }, FALSE);

  data += dropped;
  length -= dropped;
  if (self->unsafe > 0)
    return;
  skerry_masker_filter (self->masker, &data, &length, is_last);
  skerry_job_add_output (self->job, data, length);
}

static void
resume_at (SkerryJobFollower *self, guint64 offset)
{
  if (self->masker != NULL && offset == self->offset)
    return;

  g_clear_pointer (&self->masker, skerry_masker_free);
  self->masker = skerry_masker_new (self->secrets);
  self->offset = offset;
  self->unsafe = offset > 0 && !skerry_secrets_is_empty (self->secrets) ? UNSAFE_AFTER_GAP : 0;
}

/* FALSE if it is not what SKERRY_EXEC_OP_FOLLOW_JOB prints. */
static gboolean
take_chunk (SkerryJobFollower *self, const char *data, gsize length)
{
  if (self->first_line != NULL)
    {
      const char *line_end = memchr (data, '\n', length);
      gsize taken = line_end != NULL ? (gsize) (line_end - data) : length;
      guint64 offset;

      g_string_append_len (self->first_line, data, (gssize) taken);
      if (line_end == NULL)
        return self->first_line->len < MAX_FIRST_LINE;
      if (!g_ascii_string_to_unsigned (g_strstrip (self->first_line->str), 10, 0, G_MAXINT64 / 2, &offset, NULL))
        return FALSE;

      self->restarts |= self->masker == NULL || offset != self->offset;
      resume_at (self, offset);
      g_string_free (g_steal_pointer (&self->first_line), TRUE);
      self->pause_ms = PAUSE_MS;
      data += taken + 1;
      length -= taken + 1;
    }

  /* The stored output is dropped only when new output arrives, so a job that turns out to be lost keeps it. */
  if (length > 0 && self->restarts)
    skerry_job_output_restart (skerry_job_get_output (self->job), self->offset);
  self->restarts &= length == 0;
  take_output (self, (const guint8 *) data, length, FALSE);
  return TRUE;
}

/* FALSE if the job is not over. */
static gboolean
take_outcome (SkerryJobFollower *self, char *line)
{
  g_auto (GStrv) words = g_strsplit (g_strstrip (line), " ", -1);
  guint64 code, seconds;
  SkerryJobStatus status;

  if (g_str_equal (line, "lost"))
    {
      lose (self);
      return TRUE;
    }
  if (g_strv_length (words) != 3 || !g_ascii_string_to_unsigned (words[1], 10, 0, G_MAXUINT8, &code, NULL) ||
      !g_ascii_string_to_unsigned (words[2], 10, 0, G_MAXINT64 / G_USEC_PER_SEC, &seconds, NULL))
    return FALSE;

  if (g_str_equal (words[0], "exited"))
    status = code == 0 ? SKERRY_JOB_SUCCEEDED : SKERRY_JOB_FAILED;
  else
    status = g_str_equal (words[0], "timeout") ? SKERRY_JOB_TIMED_OUT : SKERRY_JOB_CANCELLED;

  /* The sandbox reports whole seconds by its own clock, so ours is better for a job that has just ended. */
  gint64 now = g_get_real_time ();
  gint64 time = (gint64) seconds * G_USEC_PER_SEC;

  take_output (self, (const guint8 *) "", 0, TRUE);
  end (self, status, status == SKERRY_JOB_CANCELLED ? -1 : (int) code,
       now - time < 2 * G_TIME_SPAN_SECOND ? now : time);
  return TRUE;
}

static void
outcome_read_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryJobFollower) self = user_data;
  gsize length = 0;

  g_input_stream_read_all_finish (G_INPUT_STREAM (source), result, &length, NULL);
  if (is_over (self))
    return;

  self->chunk[length] = '\0';
  if (self->first_line == NULL)
    self->seen = g_get_monotonic_time ();
  if (self->first_line != NULL || !take_outcome (self, self->chunk))
    pause_and_retry (self);
}

static void
read_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryJobFollower) self = user_data;
  gssize count = g_input_stream_read_finish (G_INPUT_STREAM (source), result, NULL);

  if (is_over (self))
    return;

  self->count += MAX (count, 0);
  if (count == 0)
    g_input_stream_read_all_async (skerry_process_get_stderr (self->process), self->chunk, sizeof self->chunk - 1,
                                   G_PRIORITY_DEFAULT, self->cancellable, outcome_read_cb, g_rc_box_acquire (self));
  else if (count > 0 && take_chunk (self, self->chunk, count) && self->count < MAX_AT_ONCE)
    read_more (self);
  else
    pause_and_retry (self);
}

static void
read_more (SkerryJobFollower *self)
{
  g_input_stream_read_async (skerry_process_get_stdout (self->process), self->chunk, sizeof self->chunk,
                             G_PRIORITY_DEFAULT, self->cancellable, read_cb, g_rc_box_acquire (self));
}

static void
opened_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryJobFollower) self = user_data;
  g_autoptr (GError) error = NULL;
  g_autofree char *offset = g_strdup_printf ("%" G_GUINT64_FORMAT, self->offset);
  gboolean opened = skerry_executor_open_finish (self->executor, result, &error);

  if (is_over (self))
    return;

  if (!opened)
    g_debug ("The sandbox of job %s cannot be opened: %s", self->id, error->message);
  if (opened && skerry_job_get_cancelling (self->job))
    send_exec_op (self, SKERRY_EXEC_OP_CANCEL_JOB);
  if (opened)
    self->process = skerry_executor_start (self->executor, SKERRY_EXEC_OP_FOLLOW_JOB,
                                           (const char *[]){ self->id, offset, NULL }, SKERRY_PROCESS_NONE, NULL);

  if (self->process != NULL)
    {
      self->first_line = g_string_new (NULL);
      self->count = 0;
      read_more (self);
    }
  else if (g_error_matches (error, SKERRY_ERROR, SKERRY_ERROR_NOT_FOUND))
    lose (self);
  else
    pause_and_retry (self);
}

static void
server_ensured_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryJobFollower) self = user_data;
  gboolean online = skerry_server_check_finish (SKERRY_SERVER (source), result, NULL);
  SkerryExecutorNeeds needs = { .only_running = self->seen != 0 && g_get_monotonic_time () - self->seen < RECENTLY };

  if (is_over (self))
    return;
  if (online)
    skerry_executor_open_async (self->executor, &needs, self->cancellable, opened_cb, g_rc_box_acquire (self));
  else
    pause_and_retry (self);
}

static void
look_up_secrets_in_thread (GTask *task, gpointer profiles, gpointer id, GCancellable *cancellable)
{
  GError *error = NULL;
  SkerrySecrets *secrets = skerry_profiles_lookup_secrets (profiles, id, cancellable, &error);

  skerry_task_return (task, secrets, (GDestroyNotify) skerry_secrets_unref, error);
}

static void
secrets_looked_up_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryJobFollower) self = user_data;
  g_autoptr (GError) error = NULL;

  self->secrets = g_task_propagate_pointer (G_TASK (result), &error);
  if (is_over (self))
    return;
  if (self->secrets != NULL)
    attempt (self);
  else
    {
      /* The output waits in the spool until the keyring is unlocked. */
      g_debug ("The secrets of job %s cannot be read yet: %s", self->id, error->message);
      self->pause_ms = LONGEST_PAUSE_MS;
      pause_and_retry (self);
    }
}

static void
attempt (gpointer data)
{
  SkerryJobFollower *self = data;

  self->pause_timeout = 0;
  /* A held server reconnects by itself. Asking again and again with a rejected key could get the user banned. */
  if (skerry_server_is_broken (skerry_executor_get_server (self->executor)))
    {
      pause_and_retry (self);
      return;
    }
  if (self->secrets != NULL)
    {
      skerry_server_ensure_async (skerry_executor_get_server (self->executor), self->cancellable, server_ensured_cb,
                                  g_rc_box_acquire (self));
      return;
    }

  g_autoptr (GTask) task =
      g_task_new (self->profiles, self->cancellable, secrets_looked_up_cb, g_rc_box_acquire (self));

  g_task_set_task_data (task, g_strdup (self->id), g_free);
  skerry_task_run_in_thread (task, look_up_secrets_in_thread);
}

static void
retry_now (SkerryJobFollower *self)
{
  if (self->pause_timeout == 0)
    return;
  g_source_remove (self->pause_timeout);
  attempt (self);
}

static void
server_changed_cb (SkerryJobFollower *self, GParamSpec *pspec, SkerryServer *server)
{
  if (skerry_server_get_state (server) == SKERRY_SERVER_ONLINE)
    retry_now (self);
}

void
skerry_job_follower_send_cancel (SkerryJobFollower *self)
{
  send_exec_op (self, SKERRY_EXEC_OP_CANCEL_JOB);
  skerry_executor_want_resume (self->executor);
  retry_now (self);
}

SkerryJobFollower *
skerry_job_follower_new (SkerryJob *job, SkerryExecutor *executor, SkerryProfiles *profiles, SkerrySecrets *secrets)
{
  SkerryJobFollower *self = g_rc_box_new0 (SkerryJobFollower);

  self->job = job;
  self->id = g_strdup (skerry_job_get_id (job));
  self->executor = g_object_ref (executor);
  self->profiles = g_object_ref (profiles);
  self->secrets = secrets != NULL ? skerry_secrets_ref (secrets) : NULL;
  self->cancellable = g_cancellable_new ();
  self->pause_ms = PAUSE_MS;
  g_signal_connect_swapped (executor, "gone", G_CALLBACK (executor_gone_cb), self);
  g_signal_connect_swapped (executor, "disk-pause-changed", G_CALLBACK (retry_now), self);
  g_signal_connect_swapped (executor, "host-judged", G_CALLBACK (host_judged_cb), self);
  g_signal_connect_swapped (skerry_executor_get_server (executor), "notify::state", G_CALLBACK (server_changed_cb),
                            self);
  if (skerry_job_get_history_id (job) != NULL)
    self->history = skerry_history_obtain (skerry_job_get_history_id (job));
  if (self->history != NULL && secrets == NULL)
    skerry_history_resume_turn_async (self->history, skerry_job_get_command (job), NULL, NULL);
  skerry_executor_hold (executor);
  attempt (self);
  return self;
}

void
skerry_job_follower_stop (SkerryJobFollower *self)
{
  if (self->job == NULL)
    return;

  /* A job that goes on without Skerry keeps its turn open for the next one. */
  if (self->history != NULL && skerry_job_get_status (self->job) != SKERRY_JOB_RUNNING)
    skerry_history_end_turn_async (self->history, NULL, NULL);
  g_clear_object (&self->history);
  self->job = NULL;
  g_cancellable_cancel (self->cancellable);
  g_clear_handle_id (&self->pause_timeout, g_source_remove);
  g_signal_handlers_disconnect_by_data (self->executor, self);
  g_signal_handlers_disconnect_by_data (skerry_executor_get_server (self->executor), self);
  drop_process (self);
  skerry_executor_release (self->executor);
}

void
skerry_job_follower_delete_spool (SkerryJobFollower *self)
{
  send_exec_op (self, SKERRY_EXEC_OP_FORGET_JOB);
}

void
skerry_job_follower_free (SkerryJobFollower *self)
{
  skerry_job_follower_stop (self);
  unref (self);
}

SkerryExecutor *
skerry_job_follower_get_executor (SkerryJobFollower *self)
{
  return self->executor;
}
