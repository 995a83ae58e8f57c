#include "config.h"

#include "sandboxes/changes/skerry-history.h"

#include "base/skerry-error.h"
#include "base/skerry-paths.h"
#include "base/skerry-thread.h"
#include "workspace/checkpoints/skerry-checkpoint-store.h"
#include "workspace/checkpoints/skerry-sidecar-data.h"

#include <glib/gi18n.h>

struct _SkerryHistory
{
  GObject parent_instance;

  SkerrySandbox *sandbox;
  SkerryCheckpointStore *store; /* Belongs to the thread of the first job. */
  GQueue jobs;
  gboolean holds_data;
  gboolean missed_prompt; /* The last prompt has no checkpoint. */
  char *problem;
};

G_DEFINE_FINAL_TYPE (SkerryHistory, skerry_history, G_TYPE_OBJECT)

static GParamSpec *problem_property;
static guint changed_signal;

typedef enum
{
  JOB_LIST,
  JOB_DIFF,
  JOB_PATCH,
  JOB_RESTORE,
  JOB_TAKE,
  JOB_NAME_TURN,
  JOB_ACCEPT_RULES,
  JOB_SET_HOLDS_DATA,
  JOB_DELETE,
} JobType;

typedef struct
{
  JobType type;
  guint checkpoint;
  SkerrySpan span;
  SkerryCheckpointKind kind;
  SkerryConflictPolicy policy;
  gboolean flag;
  char *text;
  SkerryDiff *diff;
  const SkerryChange *change;

  GTask *task;
  SkerryScope *scope;
  gpointer result;
  GDestroyNotify free_result;
  GError *error;
} Job;

static char *
get_folder (SkerrySandbox *sandbox)
{
  g_autofree char *name = g_uri_escape_string (skerry_sandbox_get_id (sandbox), NULL, FALSE);

  /* An ID can come from a container's label, and deleting must stay inside this folder. */
  return skerry_data_path ("checkpoints", name[0] != '\0' ? g_strdelimit (name, ".", '+') : "+", NULL);
}

static SkerryScope *
capture_scope (SkerrySandbox *sandbox)
{
  const SkerrySpec *spec = skerry_sandbox_get_spec (sandbox);
  SkerryScope *scope = skerry_scope_new (spec->project);
  GHashTableIter iter;
  gpointer path;

  if (spec->repository[0] != '\0')
    scope->repository = g_strdup (spec->repository);
  g_hash_table_iter_init (&iter, spec->hidden);
  while (g_hash_table_iter_next (&iter, &path, NULL))
    g_hash_table_add (scope->hidden, g_strdup (path));

  if (skerry_sandbox_get_status (sandbox) == SKERRY_STATUS_RUNNING)
    g_set_object (&scope->docker, skerry_sandbox_get_docker (sandbox));
  for (char **service = spec->technologies; *service != NULL; service++)
    if (skerry_sidecar_data_get_title (*service) != NULL)
      g_hash_table_insert (scope->sidecars, g_strdup (*service),
                           scope->docker != NULL ? g_strdup (skerry_sandbox_get_sidecar_id (sandbox, *service)) : NULL);
  return scope;
}

static void
do_job (SkerryCheckpointStore *store, Job *job, GCancellable *cancellable)
{
  GError **error = &job->error;

  switch (job->type)
    {
    case JOB_LIST:
      job->result = skerry_checkpoint_store_list (store);
      break;
    case JOB_DIFF:
      job->result = skerry_checkpoint_store_diff (store, job->checkpoint, job->span, job->flag, cancellable, error);
      break;
    case JOB_PATCH:
      job->result = skerry_checkpoint_store_patch (store, job->diff, job->change, error);
      break;
    case JOB_RESTORE:
      job->result = skerry_checkpoint_store_restore (store, job->checkpoint, job->span, job->text, job->policy, error);
      break;
    case JOB_TAKE:
      skerry_checkpoint_store_take (store, job->kind, job->text, error);
      break;
    case JOB_NAME_TURN:
      skerry_checkpoint_store_name_turn (store, job->text, error);
      break;
    case JOB_ACCEPT_RULES:
      skerry_checkpoint_store_accept_ignore_rules (store, error);
      break;
    case JOB_SET_HOLDS_DATA:
      skerry_checkpoint_store_set_holds_data (store, job->flag, error);
      break;
    case JOB_DELETE:
      skerry_checkpoint_store_delete (store);
      break;
    }
}

static void
job_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  SkerryCheckpointStore *store = SKERRY_HISTORY (source)->store;
  Job *job = data;

  if (job->error == NULL && !g_cancellable_set_error_if_cancelled (cancellable, &job->error) &&
      (job->type == JOB_DELETE || skerry_checkpoint_store_prepare (store, job->scope, &job->error)))
    do_job (store, job, cancellable);
  g_task_return_boolean (task, TRUE);
}

static void start_next_job (SkerryHistory *self);

static void
note_checkpoint (SkerryHistory *self, const GError *error)
{
  /* A later success does not make that turn one that can be undone. */
  if (error == NULL && (self->problem == NULL || self->missed_prompt))
    return;

  g_free (self->problem);
  self->problem = error != NULL ? g_strdup_printf (_ ("A checkpoint could not be taken. %s"), error->message) : NULL;
  g_object_notify_by_pspec (G_OBJECT (self), problem_property);
}

static void
job_done_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SkerryHistory *self = SKERRY_HISTORY (source);
  g_autofree Job *job = g_queue_pop_head (&self->jobs);
  g_autoptr (GTask) task = job->task;
  gboolean changed = job->error == NULL && job->type >= JOB_RESTORE && job->type != JOB_DELETE;

  self->holds_data = skerry_checkpoint_store_get_holds_data (self->store);
  if (job->type == JOB_TAKE && job->kind == SKERRY_CHECKPOINT_PROMPT)
    self->missed_prompt = job->error != NULL;
  start_next_job (self);

  if (job->type == JOB_TAKE)
    note_checkpoint (self, job->error);
  skerry_task_return (task, job->result, job->free_result, job->error);
  if (changed)
    g_signal_emit (self, changed_signal, 0);

  g_free (job->text);
  g_clear_pointer (&job->diff, skerry_diff_unref);
  skerry_scope_free (job->scope);
}

static void
check_job (SkerryHistory *self, Job *job)
{
  SkerryAgent *agent = skerry_sandbox_get_agent (self->sandbox);
  gboolean running = skerry_sandbox_get_status (self->sandbox) == SKERRY_STATUS_RUNNING;

  if (job->type != JOB_DELETE && skerry_sandbox_get_server (self->sandbox) != NULL)
    skerry_fail (&job->error, SKERRY_ERROR_CONFLICT,
                 _ ("The project is on another machine, where Skerry keeps no checkpoints."));
  else if (job->type == JOB_RESTORE && running && agent != NULL && skerry_agent_get_busy (agent))
    skerry_fail (&job->error, SKERRY_ERROR_CONFLICT, _ ("The agent is still working. Stop it, or let it finish."));
  else if ((job->type == JOB_RESTORE || job->type == JOB_DIFF) && job->checkpoint == SKERRY_LAST_PROMPT &&
           self->missed_prompt)
    skerry_fail (&job->error, SKERRY_ERROR_FAILED,
                 _ ("No checkpoint could be taken before the last prompt. Choose an earlier one."));
}

static void
start_next_job (SkerryHistory *self)
{
  Job *job = g_queue_peek_head (&self->jobs);

  if (job == NULL)
    return;

  g_autoptr (GTask) work = g_task_new (self, g_task_get_cancellable (job->task), job_done_cb, NULL);

  job->scope = capture_scope (self->sandbox);
  check_job (self, job);
  g_task_set_task_data (work, job, NULL);
  skerry_task_run_in_thread (work, job_thread);
}

static void
queue_job (SkerryHistory *self, const Job *model, GCancellable *cancellable, GAsyncReadyCallback callback,
           gpointer user_data)
{
  Job *job = g_memdup2 (model, sizeof *model);

  job->task = g_task_new (self, cancellable, callback, user_data);
  g_queue_push_tail (&self->jobs, job);
  if (self->jobs.length == 1)
    start_next_job (self);
}

static void
skerry_history_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_string (value, SKERRY_HISTORY (object)->problem);
}

static void
skerry_history_finalize (GObject *object)
{
  SkerryHistory *self = SKERRY_HISTORY (object);

  g_object_unref (self->sandbox);
  skerry_checkpoint_store_free (self->store);
  g_free (self->problem);
  G_OBJECT_CLASS (skerry_history_parent_class)->finalize (object);
}

static void
skerry_history_class_init (SkerryHistoryClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->get_property = skerry_history_get_property;
  object_class->finalize = skerry_history_finalize;
  problem_property = g_param_spec_string ("problem", NULL, NULL, NULL, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  g_object_class_install_property (object_class, 1, problem_property);
  changed_signal =
      g_signal_new ("changed", SKERRY_TYPE_HISTORY, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
skerry_history_init (SkerryHistory *self)
{
  self->holds_data = TRUE;
}

SkerryHistory *
skerry_history_new (SkerrySandbox *sandbox)
{
  SkerryHistory *self = g_object_new (SKERRY_TYPE_HISTORY, NULL);
  g_autofree char *folder = get_folder (sandbox);

  self->sandbox = g_object_ref (sandbox);
  self->store = skerry_checkpoint_store_new (folder);
  return self;
}

gboolean
skerry_history_exists (SkerrySandbox *sandbox)
{
  g_autofree char *folder = get_folder (sandbox);

  return skerry_checkpoint_store_exists (folder);
}

const char *
skerry_history_get_problem (SkerryHistory *self)
{
  return self->problem;
}

gboolean
skerry_history_get_holds_data (SkerryHistory *self)
{
  return self->holds_data;
}

void
skerry_history_list_async (SkerryHistory *self, GCancellable *cancellable, GAsyncReadyCallback callback,
                           gpointer user_data)
{
  Job job = { JOB_LIST, .free_result = (GDestroyNotify) g_ptr_array_unref };

  queue_job (self, &job, cancellable, callback, user_data);
}

GPtrArray *
skerry_history_list_finish (SkerryHistory *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

void
skerry_history_diff_async (SkerryHistory *self, guint checkpoint, SkerrySpan span, gboolean with_patches,
                           GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  Job job = { JOB_DIFF, checkpoint, span, .flag = with_patches, .free_result = (GDestroyNotify) skerry_diff_unref };

  queue_job (self, &job, cancellable, callback, user_data);
}

SkerryDiff *
skerry_history_diff_finish (SkerryHistory *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

void
skerry_history_patch_async (SkerryHistory *self, SkerryDiff *diff, const SkerryChange *change,
                            GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  Job job = { JOB_PATCH, .diff = skerry_diff_ref (diff), .change = change, .free_result = g_free };

  queue_job (self, &job, cancellable, callback, user_data);
}

char *
skerry_history_patch_finish (SkerryHistory *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

void
skerry_history_restore_async (SkerryHistory *self, guint checkpoint, SkerrySpan span, const char *path,
                              SkerryConflictPolicy policy, GAsyncReadyCallback callback, gpointer user_data)
{
  Job job = { JOB_RESTORE, checkpoint, span, .policy = policy, .text = g_strdup (path) };

  job.free_result = (GDestroyNotify) skerry_outcome_free;
  queue_job (self, &job, NULL, callback, user_data);
}

SkerryOutcome *
skerry_history_restore_finish (SkerryHistory *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

void
skerry_history_take_async (SkerryHistory *self, SkerryCheckpointKind kind, const char *prompt,
                           GAsyncReadyCallback callback, gpointer user_data)
{
  queue_job (self, &(Job){ JOB_TAKE, .kind = kind, .text = g_strdup (prompt) }, NULL, callback, user_data);
}

void
skerry_history_name_turn_async (SkerryHistory *self, const char *prompt, GAsyncReadyCallback callback,
                                gpointer user_data)
{
  queue_job (self, &(Job){ JOB_NAME_TURN, .text = g_strdup (prompt) }, NULL, callback, user_data);
}

void
skerry_history_accept_ignore_rules_async (SkerryHistory *self, GAsyncReadyCallback callback, gpointer user_data)
{
  queue_job (self, &(Job){ JOB_ACCEPT_RULES }, NULL, callback, user_data);
}

void
skerry_history_set_holds_data_async (SkerryHistory *self, gboolean holds_data, GAsyncReadyCallback callback,
                                     gpointer user_data)
{
  queue_job (self, &(Job){ JOB_SET_HOLDS_DATA, .flag = holds_data }, NULL, callback, user_data);
}

void
skerry_history_delete_async (SkerryHistory *self, GAsyncReadyCallback callback, gpointer user_data)
{
  queue_job (self, &(Job){ JOB_DELETE }, NULL, callback, user_data);
}

gboolean
skerry_history_finish (SkerryHistory *self, GAsyncResult *result, GError **error)
{
  gboolean failed = g_task_had_error (G_TASK (result));

  g_task_propagate_pointer (G_TASK (result), error);
  return !failed;
}
