#include "config.h"

#include "commands/container/skerry-container-executor.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-task-queue.h"
#include "base/skerry-thread.h"
#include "commands/container/skerry-command-container.h"
#include "commands/container/skerry-persistent-folder.h"
#include "container/skerry-container-link.h"

#define LINK_SECONDS 60

/* The variables are in a file, so that they are in no configuration that the engine keeps. */
#define WITH_VARIABLES "sh", "-c", ". " SKERRY_VARIABLES_PATH "; PATH=$HOME/.local/bin:$PATH; exec \"$@\"", "sh"

typedef struct _Operation Operation;

typedef struct
{
  /* Called on a worker thread. */
  gboolean (*run) (Operation *operation, GError **error);
  gboolean is_slow;
  gboolean only_when_idle; /* It does nothing if the executor is held when its turn comes. */
} OperationKind;

/* One queued operation. While the worker thread has it, the main thread only reports to its progress. */
struct _Operation
{
  const OperationKind *kind;
  SkerryExecutorNeeds needs;
  char *volume;

  /* Set when its turn comes. */
  SkerryRuntime *runtime;
  SkerryGroupKey *key;
  GCancellable *cancellable;
  SkerryCommandPlan
      *warm_plan; /* The linked container's, if its settings still match. Then only the disk is checked. */

  SkerryOpenOutcome outcome;
};

struct _SkerryContainerExecutor
{
  SkerryExecutor parent_instance;

  SkerryProfileImage *image;
  SkerryGuard *guard;
  guint lifetime;

  SkerryTaskQueue *queue;
  SkerryContainerLink *container_link;
  SkerryCommandPlan *plan; /* Of the container that was linked last. */
  gint64 told_lifetime;    /* What that container has been told, or -1. */
  guint link_timeout;      /* Set while the head of the queue waits for the link. */
  guint idle_timeout;
};

G_DEFINE_FINAL_TYPE (SkerryContainerExecutor, skerry_container_executor, SKERRY_TYPE_EXECUTOR)

static void begin (GTask *task);

static gboolean
run_open (Operation *operation, GError **error)
{
  if (operation->warm_plan != NULL &&
      skerry_command_plan_still_protects (operation->warm_plan, operation->runtime, operation->key))
    return TRUE;
  return skerry_command_container_open (operation->runtime, operation->key, &operation->needs, &operation->outcome,
                                        operation->cancellable, error);
}

static gboolean
run_remove (Operation *operation, GError **error)
{
  operation->outcome.ended_old = skerry_command_container_remove (operation->runtime, operation->key, error);
  return operation->outcome.ended_old;
}

static gboolean
run_stop (Operation *operation, GError **error)
{
  return skerry_command_container_stop (operation->runtime, operation->key, error);
}

static gboolean
run_clean_up (Operation *operation, GError **error)
{
  return skerry_command_container_clean_up (operation->runtime, operation->key, error);
}

static gboolean
run_empty_volume (Operation *operation, GError **error)
{
  return skerry_persistent_folder_empty (operation->runtime, operation->volume, error);
}

static const OperationKind open_kind = { run_open, .is_slow = TRUE };
static const OperationKind remove_kind = { run_remove };
static const OperationKind retire_kind = { run_remove, .only_when_idle = TRUE };
static const OperationKind stop_kind = { run_stop, .only_when_idle = TRUE };
static const OperationKind clean_up_kind = { run_clean_up, .only_when_idle = TRUE };
static const OperationKind empty_volume_kind = { run_empty_volume, .is_slow = TRUE };

static void
operation_free (Operation *operation)
{
  g_clear_pointer (&operation->needs.profile, skerry_profile_snapshot_unref);
  g_clear_pointer (&operation->needs.resolved_env, skerry_resolved_env_unref);
  g_clear_object (&operation->needs.progress);
  g_free (operation->volume);
  g_clear_object (&operation->runtime);
  g_clear_pointer (&operation->key, skerry_group_key_unref);
  g_clear_object (&operation->cancellable);
  g_clear_pointer (&operation->warm_plan, skerry_command_plan_unref);
  skerry_open_outcome_clear (&operation->outcome);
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

  operation->cancellable = g_object_ref (cancellable);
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
restart_idle_timeout (SkerryContainerExecutor *self)
{
  g_clear_handle_id (&self->idle_timeout, g_source_remove);
  if (self->lifetime > 0 && !is_held (self) && skerry_task_queue_get_length (self->queue) == 0 && is_linked (self))
    self->idle_timeout = g_timeout_add_once (MIN (self->lifetime, G_MAXUINT / 1000) * 1000, idle_cb, self);
}

static void
link_timeout_cb (gpointer user_data)
{
  SkerryContainerExecutor *self = user_data;

  self->link_timeout = 0;
  skerry_container_link_detach (self->container_link);
  finish (skerry_task_queue_peek_head (self->queue),
          g_error_new_literal (SKERRY_ERROR, SKERRY_ERROR_UNAVAILABLE,
                               _ ("The sandbox’s container started, but does not answer.")));
}

static void
link_changed_cb (SkerryContainerExecutor *self)
{
  /* Left alone, the link would keep trying a container that is gone. */
  if (!is_linked (self))
    skerry_container_link_detach (self->container_link);
  else if (self->link_timeout != 0)
    {
      g_clear_handle_id (&self->link_timeout, g_source_remove);
      finish (skerry_task_queue_peek_head (self->queue), NULL);
    }
}

static void
link_up (SkerryContainerExecutor *self, GTask *task)
{
  const Operation *operation = g_task_get_task_data (task);
  const SkerryOpenOutcome *outcome = &operation->outcome;
  const char *linked = skerry_container_link_get_container (self->container_link);

  self->told_lifetime = operation->needs.profile != NULL ? (gint64) operation->needs.profile->lifetime : -1;
  if (is_linked (self) && !outcome->started && g_strcmp0 (linked, outcome->container) == 0)
    {
      finish (task, NULL);
      return;
    }

  GStrv sources = outcome->plan->package_sources;
  /* The guard serves all of the profile's containers, so one without sources leaves those of the others. */
  SkerryContainerAccess access = {
    .network = outcome->plan->network,
    .guard = self->guard,
    .package_sources = sources[0] != NULL ? (const char *const *) sources : NULL,
  };

  g_clear_pointer (&self->plan, skerry_command_plan_unref);
  self->plan = skerry_command_plan_ref (outcome->plan);
  skerry_container_link_attach (self->container_link, operation->key->id, operation->runtime, outcome->container,
                                &access);
  self->link_timeout = g_timeout_add_once (LINK_SECONDS * 1000, link_timeout_cb, self);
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
  if (operation->outcome.ended_old)
    {
      skerry_container_link_detach (self->container_link);
      g_signal_emit_by_name (self, "gone");
    }

  if (error != NULL || operation->kind != &open_kind)
    finish (task, error);
  else if (operation->outcome.container != NULL)
    link_up (self, task);
  else if (is_linked (self))
    finish (task, NULL);
  else
    begin (task); /* The link was lost while the disk was checked, so the engine must be asked after all. */
}

static void
work (SkerryContainerExecutor *self, GTask *task)
{
  Operation *operation = g_task_get_task_data (task);
  g_autoptr (GTask) worker = g_task_new (self, NULL, worked_cb, g_object_ref (task));

  operation->needs.replace |= !is_held (self);
  g_task_set_task_data (worker, operation, NULL);
  if (operation->kind->is_slow)
    skerry_task_run_long_in_thread (worker, work_in_thread);
  else
    skerry_task_run_in_thread (worker, work_in_thread);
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

static void
begin_opening (SkerryContainerExecutor *self, GTask *task)
{
  Operation *operation = g_task_get_task_data (task);
  const SkerryProfileSnapshot *profile = operation->needs.profile;
  g_autofree char *settings = profile != NULL ? skerry_command_plan_digest_settings (&operation->needs) : NULL;

  g_clear_pointer (&operation->warm_plan, skerry_command_plan_unref);
  if (profile == NULL && is_linked (self))
    finish (task, NULL);
  else if (profile == NULL)
    work (self, task);
  else if (is_linked (self) && g_str_equal (settings, self->plan->settings))
    {
      operation->warm_plan = self->told_lifetime == profile->lifetime ? skerry_command_plan_ref (self->plan) : NULL;
      work (self, task);
    }
  else
    skerry_profile_image_prepare (self->image, operation->runtime, profile,
                                  g_task_new (self, operation->cancellable, image_prepared_cb, g_object_ref (task)));
}

static void
begin (GTask *task)
{
  SkerryContainerExecutor *self = g_task_get_source_object (task);
  SkerryExecutor *executor = SKERRY_EXECUTOR (self);
  SkerryServer *server = skerry_executor_get_server (executor);
  Operation *operation = g_task_get_task_data (task);
  GError *error = NULL;

  g_clear_handle_id (&self->idle_timeout, g_source_remove);
  g_set_object (&operation->runtime, skerry_engine_get_runtime (skerry_server_get_engine (server)));
  if (operation->runtime == NULL)
    skerry_fail (&error, SKERRY_ERROR_UNAVAILABLE, _ ("The container engine does not answer"));
  else
    g_cancellable_set_error_if_cancelled (operation->cancellable, &error);
  if (error != NULL || (operation->kind->only_when_idle && is_held (self)))
    {
      finish (task, error);
      return;
    }

  g_clear_pointer (&operation->key, skerry_group_key_unref);
  operation->key =
      skerry_group_key_new_for_commands (skerry_runtime_get_info (operation->runtime)->owner,
                                         skerry_server_get_id (server), skerry_executor_get_profile (executor),
                                         skerry_executor_get_project (executor));
  if (operation->kind == &open_kind)
    begin_opening (self, task);
  else
    work (self, task);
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

static void
skerry_container_executor_set_profile (SkerryExecutor *executor, SkerryProfileImage *image, SkerryGuard *guard,
                                       guint lifetime)
{
  SkerryContainerExecutor *self = SKERRY_CONTAINER_EXECUTOR (executor);

  if (self->image != image)
    {
      if (self->image != NULL)
        g_signal_handlers_disconnect_by_data (self->image, self);
      g_signal_connect_object (image, "notify::detail", G_CALLBACK (image_detail_changed_cb), self, G_CONNECT_SWAPPED);
    }
  g_set_object (&self->image, image);
  g_set_object (&self->guard, guard);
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
  skerry_container_link_free (self->container_link);
  g_object_unref (self->queue);
  g_clear_object (&self->image);
  g_clear_object (&self->guard);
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
  SKERRY_EXECUTOR_CLASS (klass)->clean_up = skerry_container_executor_clean_up;
  SKERRY_EXECUTOR_CLASS (klass)->empty_volume = skerry_container_executor_empty_volume;
}

static void
skerry_container_executor_init (SkerryContainerExecutor *self)
{
  self->queue = skerry_task_queue_new ();
  g_signal_connect_object (self->queue, "drained", G_CALLBACK (restart_idle_timeout), self, G_CONNECT_SWAPPED);
  g_signal_connect (self, "notify::held", G_CALLBACK (restart_idle_timeout), NULL);
}

SkerryExecutor *
skerry_container_executor_new (SkerryServer *server, const char *profile, const char *project, SkerryKeyring *keyring)
{
  SkerryContainerExecutor *self =
      g_object_new (SKERRY_TYPE_CONTAINER_EXECUTOR, "server", server, "profile", profile, "project", project, NULL);

  self->container_link = skerry_container_link_new (keyring);
  g_signal_connect_swapped (get_link (self), "notify::connected", G_CALLBACK (link_changed_cb), self);
  return SKERRY_EXECUTOR (self);
}
