#include "config.h"

#include "commands/container/skerry-container-executor.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-task-queue.h"
#include "base/skerry-thread.h"
#include "base/skerry-values.h"
#include "commands/container/skerry-command-container.h"
#include "commands/container/skerry-persistent-folder.h"
#include "commands/skerry-profile-guard.h"
#include "container/skerry-container-link.h"

#define LINK_SECONDS 60
/* From a problem with the sync until the project is looked for. It may be back by then, as after a fresh clone. */
#define PROBLEM_SECONDS 60

/* The variables are in a file, so that they are in no configuration that the engine keeps. */
#define WITH_VARIABLES "sh", "-c", ". " SKERRY_VARIABLES_PATH "; PATH=$HOME/.local/bin:$PATH; exec \"$@\"", "sh"

typedef struct _Operation Operation;

typedef struct
{
  /* Called on a worker thread. */
  gboolean (*run) (Operation *operation, GError **error);
  gboolean only_when_idle; /* It does nothing if the executor is held when its turn comes. */
} OperationKind;

/* One queued operation. While the worker thread has it, the main thread only reports to its progress. */
struct _Operation
{
  const OperationKind *kind;
  SkerryExecutorNeeds needs;
  char *volume;
  gboolean is_last; /* Nothing waited behind it when its turn came. */

  SkerryCommandContainer sandbox; /* Filled in when its turn comes. */
};

struct _SkerryContainerExecutor
{
  SkerryExecutor parent_instance;

  SkerryProfileImage *image;
  SkerryGuard *guard;
  SkerryTokens *tokens;
  guint lifetime;

  SkerryCommandCopies *copies;
  SkerryCommandCopy *copy; /* NULL before the first operation, and without a project. */

  SkerryTaskQueue *queue;
  SkerryContainerLink *container_link;
  char *sandbox_id;           /* What the gateway tells the guard. */
  SkerryCommandPlan *plan;    /* Of the container that was linked last. */
  SkerryFootprint *footprint; /* Set while the link is attached. */
  gint64 told_lifetime;       /* What that container has been told, or -1. */
  guint link_timeout;         /* Set while the head of the queue waits for the link. */
  guint idle_timeout;
  guint problem_timeout;
  SkerryWorkspace *workspace; /* Set while the linked container has a copy. */
};

G_DEFINE_FINAL_TYPE (SkerryContainerExecutor, skerry_container_executor, SKERRY_TYPE_EXECUTOR)

static void begin (GTask *task);

static gboolean
run_open (Operation *operation, GError **error)
{
  return skerry_command_container_open (&operation->sandbox, &operation->needs, error);
}

static gboolean
run_bring_out (Operation *operation, GError **error)
{
  return skerry_command_container_bring_out (&operation->sandbox, error);
}

static gboolean
run_remove (Operation *operation, GError **error)
{
  return skerry_command_container_remove (&operation->sandbox, error);
}

static gboolean
run_stop (Operation *operation, GError **error)
{
  return skerry_command_container_stop (&operation->sandbox, error);
}

static gboolean
run_clean_up (Operation *operation, GError **error)
{
  return skerry_command_container_clean_up (&operation->sandbox, operation->is_last, error);
}

static gboolean
run_empty_volume (Operation *operation, GError **error)
{
  return skerry_persistent_folder_empty (operation->sandbox.runtime, operation->volume, error);
}

static const OperationKind open_kind = { run_open };
static const OperationKind bring_out_kind = { run_bring_out };
static const OperationKind remove_kind = { run_remove };
static const OperationKind retire_kind = { run_remove, .only_when_idle = TRUE };
static const OperationKind stop_kind = { run_stop, .only_when_idle = TRUE };
static const OperationKind clean_up_kind = { run_clean_up, .only_when_idle = TRUE };
static const OperationKind empty_volume_kind = { run_empty_volume };

static void
operation_free (Operation *operation)
{
  g_clear_pointer (&operation->needs.profile, skerry_profile_snapshot_unref);
  g_clear_pointer (&operation->needs.resolved_env, skerry_resolved_env_unref);
  g_clear_pointer (&operation->needs.shared_folders, g_ptr_array_unref);
  g_clear_object (&operation->needs.progress);
  g_free (operation->volume);
  skerry_command_container_clear (&operation->sandbox);
  g_free (operation);
}

static SkerryLink *
get_link (SkerryContainerExecutor *self)
{
  return skerry_container_link_get_link (self->container_link);
}

static gboolean
is_linked (SkerryContainerExecutor *self)
{
  return skerry_link_get_connected (get_link (self));
}

static gboolean
is_held (SkerryContainerExecutor *self)
{
  return skerry_executor_count_holds (SKERRY_EXECUTOR (self)) > 0;
}

/* Takes @error. The task stays the head of the queue while its caller hears of it, so the caller can hold the executor
 * before the next operation starts. */
static void
finish (GTask *task, GError *error)
{
  if (error != NULL)
    g_task_return_error (task, error);
  else
    g_task_return_boolean (task, TRUE);
}

static void
start_cb (GTask *task, GCancellable *cancellable)
{
  Operation *operation = g_task_get_task_data (task);

  operation->sandbox.cancellable = g_object_ref (cancellable);
  begin (task);
}

/* Takes @task. */
static void
push (gpointer executor, Operation operation, GTask *task)
{
  g_task_set_task_data (task, g_memdup2 (&operation, sizeof operation), (GDestroyNotify) operation_free);
  skerry_task_queue_push (SKERRY_CONTAINER_EXECUTOR (executor)->queue, task, start_cb);
  g_object_unref (task);
}

static void
stopped_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;

  if (!g_task_propagate_boolean (G_TASK (result), &error))
    g_message ("Could not stop the idle sandbox of the profile %s: %s",
               skerry_executor_get_profile (SKERRY_EXECUTOR (source)), error->message);
}

static void
idle_cb (gpointer user_data)
{
  SkerryContainerExecutor *self = user_data;

  self->idle_timeout = 0;
  push (self, (Operation){ &stop_kind }, g_task_new (self, NULL, stopped_cb, NULL));
}

static void
start_idle_timeout (SkerryContainerExecutor *self)
{
  gboolean is_idle = !is_held (self) && skerry_task_queue_get_length (self->queue) == 0;

  if (self->idle_timeout == 0 && self->lifetime > 0 && is_idle && is_linked (self))
    self->idle_timeout = g_timeout_add_once (MIN (self->lifetime, G_MAXUINT / 1000) * 1000, idle_cb, self);
}

static void
restart_idle_timeout (SkerryContainerExecutor *self)
{
  g_clear_handle_id (&self->idle_timeout, g_source_remove);
  start_idle_timeout (self);
}

static void
problem_lasted_cb (gpointer user_data)
{
  SkerryContainerExecutor *self = user_data;

  self->problem_timeout = 0;
  skerry_executor_clean_up_async (SKERRY_EXECUTOR (self), NULL, NULL);
}

static void
problem_changed_cb (SkerryContainerExecutor *self)
{
  g_clear_handle_id (&self->problem_timeout, g_source_remove);
  if (skerry_workspace_get_problem (self->workspace) != NULL)
    self->problem_timeout = g_timeout_add_once (PROBLEM_SECONDS * 1000, problem_lasted_cb, self);
}

static void
attach_workspace (SkerryContainerExecutor *self, const SkerryCommandContainer *sandbox)
{
  if (!skerry_command_plan_has_copy (self->plan, sandbox->key))
    return;
  if (self->workspace == NULL)
    {
      self->workspace = g_object_ref (skerry_history_get_workspace (skerry_command_copy_get_history (self->copy)));
      g_signal_connect_swapped (self->workspace, "notify::problem", G_CALLBACK (problem_changed_cb), self);
    }
  skerry_workspace_attach (self->workspace, sandbox->runtime,
                           skerry_container_link_get_container (self->container_link));
}

/* The sync keeps the container from stopping by itself, as the link does, so the two go together. */
static void
detach (SkerryContainerExecutor *self)
{
  g_autoptr (SkerryWorkspace) workspace = g_steal_pointer (&self->workspace);

  g_clear_handle_id (&self->problem_timeout, g_source_remove);
  if (workspace != NULL)
    {
      g_signal_handlers_disconnect_by_data (workspace, self);
      skerry_workspace_detach (workspace);
    }
  g_clear_pointer (&self->footprint, skerry_footprint_unref);
  skerry_container_link_detach (self->container_link);
}

static void
note_footprint (SkerryContainerExecutor *self, const SkerryCommandContainer *sandbox)
{
  g_autoptr (SkerryGroup) group = skerry_group_new (sandbox->key);
  g_autoptr (GPtrArray) mounts = skerry_mounts_new ();

  skerry_group_add (group, &(SkerryContainer){ .id = sandbox->outcome.container, .status = SKERRY_STATUS_RUNNING });
  skerry_shared_folders_add_mounts (self->plan->shared_folders, sandbox->key->project, mounts);
  g_clear_pointer (&self->footprint, skerry_footprint_unref);
  self->footprint = skerry_footprint_new (sandbox->runtime, group, mounts, sandbox->key->project);
}

/* The sync would wait for a paused container until its time limit. */
static void
disk_pause_changed_cb (SkerryContainerExecutor *self)
{
  if (self->workspace == NULL || self->footprint == NULL)
    return;
  if (skerry_executor_get_disk_pause (SKERRY_EXECUTOR (self)) != NULL)
    skerry_workspace_detach (self->workspace);
  else
    skerry_workspace_attach (self->workspace, self->footprint->runtime,
                             skerry_container_link_get_container (self->container_link));
}

static void
link_timeout_cb (gpointer user_data)
{
  SkerryContainerExecutor *self = user_data;

  self->link_timeout = 0;
  detach (self);
  finish (skerry_task_queue_peek_head (self->queue),
          g_error_new_literal (SKERRY_ERROR, SKERRY_ERROR_UNAVAILABLE,
                               _ ("The sandbox’s container started, but does not answer.")));
}

static void
link_changed_cb (SkerryContainerExecutor *self)
{
  g_signal_emit_by_name (self, "footprint-changed");
  /* Left alone, the link would keep trying a container that is gone. */
  if (!is_linked (self))
    detach (self);
  else if (self->link_timeout != 0)
    {
      g_clear_handle_id (&self->link_timeout, g_source_remove);
      finish (skerry_task_queue_peek_head (self->queue), NULL);
    }
}

static gboolean
is_linked_to (SkerryContainerExecutor *self, const SkerryContainerOutcome *outcome)
{
  const char *linked = skerry_container_link_get_container (self->container_link);

  return is_linked (self) && !outcome->started && g_strcmp0 (linked, outcome->container) == 0;
}

static void
link_up (SkerryContainerExecutor *self, GTask *task)
{
  const Operation *operation = g_task_get_task_data (task);
  const SkerryCommandContainer *sandbox = &operation->sandbox;
  const SkerryContainerOutcome *outcome = &sandbox->outcome;

  skerry_executor_set_disk_pause (SKERRY_EXECUTOR (self), NULL);
  self->told_lifetime = operation->needs.profile != NULL ? (gint64) operation->needs.profile->lifetime : -1;
  if (is_linked_to (self, outcome))
    {
      attach_workspace (self, sandbox);
      finish (task, NULL);
      return;
    }

  SkerryContainerAccess access = { .network = outcome->plan->network, .guard = self->guard, .tokens = self->tokens };

  if (access.network == SKERRY_NETWORK_GUARDED && self->guard != NULL)
    skerry_profile_guard_follow_image (self->guard, sandbox->runtime, outcome->image);
  skerry_take_string (&self->sandbox_id, g_strdup (sandbox->key->id));
  g_clear_pointer (&self->plan, skerry_command_plan_unref);
  self->plan = skerry_command_plan_ref (outcome->plan);
  skerry_container_link_attach (self->container_link, sandbox->key->id, sandbox->runtime, outcome->container, &access);
  note_footprint (self, sandbox);
  attach_workspace (self, sandbox);
  self->link_timeout = g_timeout_add_once (LINK_SECONDS * 1000, link_timeout_cb, self);
}

static void
marked_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  const Operation *operation = g_task_get_task_data (task);
  GError *error = NULL;

  /* A job that is only followed was marked when it started. */
  if (skerry_command_copy_mark_finish (SKERRY_COMMAND_COPY (source), result,
                                       operation->needs.profile != NULL ? &error : NULL) ||
      error == NULL)
    link_up (g_task_get_source_object (task), task);
  else
    finish (task, error);
}

static void
mark_and_link_up (SkerryContainerExecutor *self, GTask *task)
{
  const Operation *operation = g_task_get_task_data (task);
  const SkerryContainerOutcome *outcome = &operation->sandbox.outcome;

  if (!is_linked_to (self, outcome))
    detach (self);
  if (self->copy != NULL && outcome->plan->covered_folders == NULL)
    skerry_command_copy_mark_async (self->copy, outcome->plan, outcome->image, outcome->user, outcome->file_system,
                                    marked_cb, g_object_ref (task));
  else
    link_up (self, task);
}

static void
note_outcome (SkerryContainerExecutor *self, const Operation *operation)
{
  const SkerryContainerOutcome *outcome = &operation->sandbox.outcome;

  if (outcome->ended_old || outcome->sent)
    detach (self);
  if (self->copy != NULL && outcome->removed)
    skerry_command_copy_note_removed (self->copy);
  else if (self->copy != NULL && outcome->sent)
    skerry_command_copy_note_sent (self->copy);
  if (outcome->ended_old)
    g_signal_emit_by_name (self, "gone");
}

static void
work_in_thread (GTask *worker, gpointer source, gpointer data, GCancellable *cancellable)
{
  Operation *operation = data;
  GError *error = NULL;

  operation->kind->run (operation, &error);
  finish (worker, error);
}

static void
worked_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SkerryContainerExecutor *self = SKERRY_CONTAINER_EXECUTOR (source);
  g_autoptr (GTask) task = user_data;
  const Operation *operation = g_task_get_task_data (task);
  GError *error = NULL;

  g_task_propagate_boolean (G_TASK (result), &error);
  if (self->copy != NULL && error == NULL && operation->kind == &clean_up_kind && !operation->sandbox.outcome.removed)
    skerry_command_copy_note_found (self->copy);
  note_outcome (self, operation);
  if (error == NULL && operation->kind == &open_kind)
    mark_and_link_up (self, task);
  else
    finish (task, error);
}

static void
work (SkerryContainerExecutor *self, GTask *task)
{
  Operation *operation = g_task_get_task_data (task);
  g_autoptr (GTask) worker = g_task_new (self, NULL, worked_cb, g_object_ref (task));

  operation->needs.replace |= !is_held (self);
  operation->is_last = skerry_task_queue_get_length (self->queue) == 1;
  if (self->copy != NULL)
    skerry_command_copy_get_state (self->copy, &operation->sandbox.copy);
  g_task_set_task_data (worker, operation, NULL);
  skerry_task_run_long_in_thread (worker, work_in_thread);
}

static void
image_prepared_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  GError *error = NULL;

  if (g_task_propagate_boolean (G_TASK (result), &error))
    work (SKERRY_CONTAINER_EXECUTOR (source), task);
  else
    finish (task, error);
}

static void
image_detail_changed_cb (SkerryContainerExecutor *self)
{
  const char *detail = skerry_profile_image_get_detail (self->image);
  GTask *task;

  if (detail == NULL || skerry_profile_image_get_state (self->image) != SKERRY_IMAGE_PREPARING)
    return;
  for (guint i = 0; (task = skerry_task_queue_peek_nth (self->queue, i)) != NULL; i++)
    skerry_progress_report (((Operation *) g_task_get_task_data (task))->needs.progress, detail, -1);
}

/* Whether the linked container can be used without a word to the engine or the disk. */
static gboolean
is_warm (SkerryContainerExecutor *self, const SkerryExecutorNeeds *needs)
{
  return self->told_lifetime == needs->profile->lifetime && skerry_command_plan_has_mounts (self->plan, needs) &&
         (self->copy == NULL || skerry_command_copy_is_marked (self->copy));
}

static void
begin_opening (SkerryContainerExecutor *self, GTask *task)
{
  Operation *operation = g_task_get_task_data (task);
  const SkerryProfileSnapshot *profile = operation->needs.profile;
  g_autofree char *settings = profile != NULL ? skerry_command_plan_digest_settings (&operation->needs) : NULL;
  gboolean has_settings = is_linked (self) && (profile == NULL || g_str_equal (settings, self->plan->settings));

  if (profile != NULL && self->copy != NULL)
    skerry_command_copy_follow_choices (self->copy);

  if (has_settings && operation->sandbox.disk_pause == NULL && (profile == NULL || is_warm (self, &operation->needs)))
    {
      attach_workspace (self, &operation->sandbox);
      finish (task, NULL);
    }
  else if (has_settings || profile == NULL)
    work (self, task);
  else
    skerry_profile_image_prepare (self->image, operation->sandbox.runtime, profile,
                                  g_task_new (self, operation->sandbox.cancellable, image_prepared_cb,
                                              g_object_ref (task)));
}

static void
begin (GTask *task)
{
  SkerryContainerExecutor *self = g_task_get_source_object (task);
  SkerryExecutor *executor = SKERRY_EXECUTOR (self);
  SkerryServer *server = skerry_executor_get_server (executor);
  Operation *operation = g_task_get_task_data (task);
  SkerryCommandContainer *sandbox = &operation->sandbox;
  GError *error = NULL;

  /* A routine clean-up is no use of the sandbox, and must not keep it from stopping. */
  if (operation->kind != &clean_up_kind)
    g_clear_handle_id (&self->idle_timeout, g_source_remove);
  g_set_object (&sandbox->runtime, skerry_engine_get_runtime (skerry_server_get_engine (server)));
  if (sandbox->runtime == NULL)
    skerry_fail (&error, SKERRY_ERROR_UNAVAILABLE, _ ("The container engine does not answer"));
  else
    g_cancellable_set_error_if_cancelled (sandbox->cancellable, &error);
  if (error != NULL || (operation->kind->only_when_idle && is_held (self)))
    {
      finish (task, error);
      return;
    }

  sandbox->key =
      skerry_group_key_new_for_commands (skerry_runtime_get_info (sandbox->runtime)->owner,
                                         skerry_server_get_id (server), skerry_executor_get_profile (executor),
                                         skerry_executor_get_project (executor));
  if (g_path_is_absolute (sandbox->key->project))
    {
      self->copy = skerry_command_copies_obtain (self->copies, sandbox->key);
      skerry_command_copy_set_runtime (self->copy, sandbox->runtime);
    }
  sandbox->disk_pause = g_strdup (skerry_executor_get_disk_pause (executor));
  if (operation->kind == &open_kind)
    begin_opening (self, task);
  else
    work (self, task);
}

static SkerryHistory *
skerry_container_executor_get_history (SkerryExecutor *executor)
{
  SkerryContainerExecutor *self = SKERRY_CONTAINER_EXECUTOR (executor);

  if (self->copy == NULL || self->plan == NULL ||
      !skerry_command_plan_has_copy (self->plan, skerry_command_copy_get_key (self->copy)))
    return NULL;
  return skerry_command_copy_get_history (self->copy);
}

static SkerryLink *
skerry_container_executor_get_link (SkerryExecutor *executor)
{
  return get_link (SKERRY_CONTAINER_EXECUTOR (executor));
}

static SkerryFootprint *
skerry_container_executor_dup_footprint (SkerryExecutor *executor)
{
  SkerryContainerExecutor *self = SKERRY_CONTAINER_EXECUTOR (executor);

  return self->footprint != NULL ? skerry_footprint_ref (self->footprint) : NULL;
}

static void
skerry_container_executor_bring_out (SkerryExecutor *executor, GTask *task)
{
  push (executor, (Operation){ &bring_out_kind }, task);
}

static void
skerry_container_executor_remove (SkerryExecutor *executor, GTask *task)
{
  push (executor, (Operation){ &remove_kind }, task);
}

static void
skerry_container_executor_retire (SkerryExecutor *executor, GTask *task)
{
  push (executor, (Operation){ &retire_kind }, task);
}

static void
skerry_container_executor_clean_up (SkerryExecutor *executor, GTask *task)
{
  push (executor, (Operation){ &clean_up_kind }, task);
}

static void
skerry_container_executor_empty_volume (SkerryExecutor *executor, const char *volume, GTask *task)
{
  push (executor, (Operation){ &empty_volume_kind, .volume = g_strdup (volume) }, task);
}

static void
skerry_container_executor_open (SkerryExecutor *executor, const SkerryExecutorNeeds *needs, GTask *task)
{
  if (needs->profile != NULL)
    {
      skerry_profile_snapshot_ref (needs->profile);
      skerry_resolved_env_ref (needs->resolved_env);
      g_ptr_array_ref (needs->shared_folders);
    }
  if (needs->progress != NULL)
    g_object_ref (needs->progress);
  push (executor, (Operation){ &open_kind, *needs }, task);
}

static SkerryProcess *
skerry_container_executor_start (SkerryExecutor *executor, SkerryExecOp exec_op, const char *const *arguments,
                                 SkerryProcessFlags flags, GError **error)
{
  static const char *const verbs[] = {
    [SKERRY_EXEC_OP_READ_FILE] = "read",    [SKERRY_EXEC_OP_WRITE_FILE] = "write",
    [SKERRY_EXEC_OP_START_JOB] = "start",   [SKERRY_EXEC_OP_FOLLOW_JOB] = "follow",
    [SKERRY_EXEC_OP_CANCEL_JOB] = "cancel", [SKERRY_EXEC_OP_FORGET_JOB] = "forget",
  };
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  if (exec_op != SKERRY_EXEC_OP_RUN)
    g_strv_builder_add_many (builder, SKERRY_RELAY_PATH, verbs[exec_op], NULL);
  if (exec_op == SKERRY_EXEC_OP_START_JOB)
    {
      g_strv_builder_add_many (builder, arguments[0], arguments[1], NULL);
      arguments += 2;
    }
  if (exec_op == SKERRY_EXEC_OP_RUN || exec_op == SKERRY_EXEC_OP_START_JOB)
    g_strv_builder_add_many (builder, WITH_VARIABLES, NULL);
  g_strv_builder_addv (builder, (const char **) arguments);

  g_auto (GStrv) argv = g_strv_builder_end (builder);

  return skerry_link_run (get_link (SKERRY_CONTAINER_EXECUTOR (executor)), (const char *const *) argv, flags, error);
}

/* The guard serves the profile's other projects too. */
static void
judged_cb (SkerryContainerExecutor *self, const char *sandbox_id, SkerryHostVisit *visit, SkerryVerdict verdict)
{
  if (g_strcmp0 (sandbox_id, self->sandbox_id) == 0)
    g_signal_emit_by_name (self, "host-judged", visit, verdict);
}

static void
skerry_container_executor_set_profile (SkerryExecutor *executor, SkerryProfileImage *image, SkerryGuard *guard,
                                       SkerryTokens *tokens, guint lifetime)
{
  SkerryContainerExecutor *self = SKERRY_CONTAINER_EXECUTOR (executor);

  if (self->image != image)
    {
      if (self->image != NULL)
        g_signal_handlers_disconnect_by_data (self->image, self);
      g_signal_connect_object (image, "notify::detail", G_CALLBACK (image_detail_changed_cb), self, G_CONNECT_SWAPPED);
    }
  if (self->guard != guard)
    {
      if (self->guard != NULL)
        g_signal_handlers_disconnect_by_data (self->guard, self);
      g_signal_connect_object (guard, "judged", G_CALLBACK (judged_cb), self, G_CONNECT_SWAPPED);
    }
  g_set_object (&self->image, image);
  g_set_object (&self->guard, guard);
  g_set_object (&self->tokens, tokens);
  if (self->lifetime != lifetime)
    {
      self->lifetime = lifetime;
      restart_idle_timeout (self);
    }
}

static void
skerry_container_executor_finalize (GObject *object)
{
  SkerryContainerExecutor *self = SKERRY_CONTAINER_EXECUTOR (object);

  g_clear_handle_id (&self->idle_timeout, g_source_remove);
  g_signal_handlers_disconnect_by_data (get_link (self), self);
  detach (self);
  skerry_container_link_free (self->container_link);
  g_object_unref (self->copies);
  g_object_unref (self->queue);
  g_clear_object (&self->image);
  g_clear_object (&self->guard);
  g_clear_object (&self->tokens);
  g_free (self->sandbox_id);
  g_clear_pointer (&self->plan, skerry_command_plan_unref);
  G_OBJECT_CLASS (skerry_container_executor_parent_class)->finalize (object);
}

static void
skerry_container_executor_class_init (SkerryContainerExecutorClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_container_executor_finalize;
  SKERRY_EXECUTOR_CLASS (klass)->open = skerry_container_executor_open;
  SKERRY_EXECUTOR_CLASS (klass)->start = skerry_container_executor_start;
  SKERRY_EXECUTOR_CLASS (klass)->remove = skerry_container_executor_remove;
  SKERRY_EXECUTOR_CLASS (klass)->retire = skerry_container_executor_retire;
  SKERRY_EXECUTOR_CLASS (klass)->set_profile = skerry_container_executor_set_profile;
  SKERRY_EXECUTOR_CLASS (klass)->get_history = skerry_container_executor_get_history;
  SKERRY_EXECUTOR_CLASS (klass)->get_link = skerry_container_executor_get_link;
  SKERRY_EXECUTOR_CLASS (klass)->dup_footprint = skerry_container_executor_dup_footprint;
  SKERRY_EXECUTOR_CLASS (klass)->bring_out = skerry_container_executor_bring_out;
  SKERRY_EXECUTOR_CLASS (klass)->clean_up = skerry_container_executor_clean_up;
  SKERRY_EXECUTOR_CLASS (klass)->empty_volume = skerry_container_executor_empty_volume;
}

static void
skerry_container_executor_init (SkerryContainerExecutor *self)
{
  self->queue = skerry_task_queue_new ();
  g_signal_connect_object (self->queue, "drained", G_CALLBACK (start_idle_timeout), self, G_CONNECT_SWAPPED);
  g_signal_connect (self, "disk-pause-changed", G_CALLBACK (disk_pause_changed_cb), NULL);
  g_signal_connect (self, "notify::held", G_CALLBACK (restart_idle_timeout), NULL);
}

SkerryExecutor *
skerry_container_executor_new (SkerryServer *server, const char *profile, const char *project, SkerryKeyring *keyring,
                               SkerryCommandCopies *copies)
{
  SkerryContainerExecutor *self =
      g_object_new (SKERRY_TYPE_CONTAINER_EXECUTOR, "server", server, "profile", profile, "project", project, NULL);

  self->copies = g_object_ref (copies);
  self->container_link = skerry_container_link_new (keyring);
  g_signal_connect_swapped (get_link (self), "notify::connected", G_CALLBACK (link_changed_cb), self);
  return SKERRY_EXECUTOR (self);
}
