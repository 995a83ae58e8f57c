#include "config.h"

#include "sandboxes/skerry-sandbox-controller.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-task-queue.h"
#include "base/skerry-thread.h"
#include "sandboxes/setup/skerry-setup.h"
#include "sandboxes/spec/skerry-inheritance.h"

/* Shorter than the watcher's delay, so that its next list finds the wait over. */
#define RETRY_DELAY ((SKERRY_REFRESH_LATER_SECONDS - 2) * G_TIME_SPAN_SECOND)
/* After a turn or a command, so that a client can fetch its result before the container is replaced. */
#define QUIET_SECONDS 3
/* The pauses between the removals of a half-made sandbox double up to this. */
#define LAST_SWEEP_SECONDS 64

struct _SkerrySandboxController
{
  GObject parent_instance;

  SkerrySandboxContext *context;
  SkerrySandbox *sandbox;
  SkerrySandboxPhase phase;
  SkerryTaskQueue *queue;

  /* On the monotonic clock. A list that was asked for before the last operation ended is older than what that left. */
  gint64 settled_at;
  gint64 retry_at;
  gboolean repair_failed;
  gboolean has_tried_copy; /* Each try restarts the sandbox. */
  guint quiet_id;
  guint sweep_id;
  guint sweep_seconds;
  gboolean refused_delete; /* The last that the user asked for, since changes were inside. */
};

/* One queued operation. The worker thread reads the input and writes the outcome, and touches nothing else. */
typedef struct
{
  gboolean is_repair;   /* Nobody waits for it. */
  SkerryServer *server; /* NULL if the sandbox's is no longer among the servers. */
  SkerryOperationInput input;
  SkerryOperationOutcome outcome;
} Work;

static const struct
{
  const char *name;
  SkerryOperation shown;
  gboolean stops; /* It ends what runs in the sandbox, so a repair ahead of it is of no use. */
  gboolean may_build;
} kinds[] = {
  [SKERRY_RUN_CREATE] = { "create", SKERRY_OPERATION_NONE, .may_build = TRUE },
  [SKERRY_RUN_EDIT] = { "edit", SKERRY_OPERATION_EDIT, .may_build = TRUE },
  [SKERRY_RUN_START] = { "start", SKERRY_OPERATION_START, .may_build = TRUE },
  [SKERRY_RUN_STOP] = { "stop", SKERRY_OPERATION_STOP, .stops = TRUE },
  [SKERRY_RUN_RESTART] = { "restart", SKERRY_OPERATION_RESTART, .stops = TRUE, .may_build = TRUE },
  [SKERRY_RUN_DELETE] = { "delete", SKERRY_OPERATION_DELETE, .stops = TRUE },
  [SKERRY_RUN_FORWARD] = { "forward a port of", SKERRY_OPERATION_NONE },
  [SKERRY_RUN_UNFORWARD] = { "stop forwarding a port of", SKERRY_OPERATION_NONE },
  [SKERRY_RUN_CHANGE_MCP] = { "change an MCP server of", SKERRY_OPERATION_NONE },
  [SKERRY_RUN_RECONCILE] = { "reconcile", SKERRY_OPERATION_NONE, .may_build = TRUE },
  [SKERRY_RUN_DROP_NETWORK] = { "drop the network of", SKERRY_OPERATION_NONE },
  [SKERRY_RUN_MOVE_TO_COPY] = { "give a private copy to", SKERRY_OPERATION_EDIT, .may_build = TRUE },
};

G_DEFINE_FINAL_TYPE (SkerrySandboxController, skerry_sandbox_controller, G_TYPE_OBJECT)

static guint finished_signal;

static void idle_cb (SkerrySandboxController *self, gboolean has_worked);
static void sweep_later (SkerrySandboxController *self);

static void
work_free (Work *work)
{
  SkerryOperationInput *input = &work->input;

  g_clear_object (&work->server);
  g_clear_object (&input->runtime);
  g_clear_pointer (&input->record, skerry_record_free);
  g_clear_pointer (&input->spec, skerry_spec_free);
  g_clear_object (&input->workspace);
  g_strfreev (input->hosts_before);
  g_clear_object (&input->progress);
  g_clear_object (&input->cancellable);
  skerry_operation_outcome_clear (&work->outcome);
  g_free (work);
}

static const SkerryRecord *
get_record (SkerrySandboxController *self)
{
  return self->sandbox != NULL ? skerry_sandbox_get_record (self->sandbox) : NULL;
}

static SkerryHostRules *
get_rules (SkerrySandboxController *self)
{
  return skerry_guard_get_own_rules (skerry_sandbox_get_guard (self->sandbox));
}

/* Takes @record. */
static void
make_sandbox (SkerrySandboxController *self, SkerryRecord *record)
{
  self->phase = record->pending_delete ? SKERRY_PHASE_PENDING_DELETE : SKERRY_PHASE_ACTIVE;
  self->sandbox = skerry_sandbox_new (record, self->context);
  skerry_setup_attach (self->sandbox, self->context->store);
  g_signal_connect_object (self->sandbox, "idle", G_CALLBACK (idle_cb), self, G_CONNECT_SWAPPED);
}

/* A creation that failed for want of the engine could not remove what it had made, and left its record stored. */
static void
settle_failed_creation (SkerrySandboxController *self, const Work *work)
{
  const SkerryRecord *attempt = work->input.record;
  SkerryRecord *left = attempt != NULL ? skerry_record_load (self->context->store, attempt->id, NULL) : NULL;

  if (left != NULL)
    make_sandbox (self, left);
  self->phase = left != NULL ? SKERRY_PHASE_PENDING_DELETE : SKERRY_PHASE_DELETED;
}

static void
show_notice (SkerrySandboxController *self, const Work *work, const GError *error)
{
  gboolean is_told = work->input.kind == SKERRY_RUN_RECONCILE || work->input.kind == SKERRY_RUN_MOVE_TO_COPY;
  gboolean has_failed = is_told && error != NULL && !skerry_is_cancelled (error);
  /* Without a group the engine is away, which the sandbox shows by itself. */
  const char *notice = has_failed && work->outcome.group != NULL ? error->message : NULL;

  /* A routine repair that went well leaves an earlier notice for the user to read. */
  if (!work->is_repair || notice != NULL || (self->repair_failed && !skerry_record_needs_remaking (get_record (self))))
    skerry_sandbox_set_notice (self->sandbox, notice);
}

static void
show_outcome (SkerrySandboxController *self, Work *work, const GError *error)
{
  const SkerryOperationInput *input = &work->input;
  const SkerryRecord *record = work->outcome.record;
  SkerrySandbox *sandbox = self->sandbox;
  gboolean same_runtime =
      input->runtime != NULL && input->runtime == skerry_engine_get_runtime (skerry_server_get_engine (work->server));

  g_object_freeze_notify (G_OBJECT (sandbox));
  if (record != NULL && (record->updated != get_record (self)->updated ||
                         !g_str_equal (record->generation, get_record (self)->generation)))
    skerry_sandbox_take_record (sandbox, skerry_record_copy (record));
  if (input->kind == SKERRY_RUN_EDIT && error == NULL)
    skerry_host_rules_edit (get_rules (self), (const char *const *) input->hosts_before,
                            (const char *const *) input->spec->allowed_hosts);
  show_notice (self, work, error);
  if (!work->is_repair && error == NULL)
    skerry_sandbox_set_out_of_memory (sandbox, FALSE);
  if (same_runtime && work->outcome.group != NULL)
    skerry_sandbox_set_group (sandbox, input->runtime, work->outcome.group);
  if (error == NULL)
    skerry_sandbox_attach (sandbox);
  skerry_sandbox_set_operation (sandbox, SKERRY_OPERATION_NONE);
  g_object_thaw_notify (G_OBJECT (sandbox));
}

/* Takes @error. */
static void
end_work (GTask *task, GError *error)
{
  SkerrySandboxController *self = g_task_get_source_object (task);
  Work *work = g_task_get_task_data (task);
  const SkerryRecord *record = work->outcome.record;
  SkerryOperationKind kind = work->input.kind;

  if (error == NULL)
    g_debug ("Done: %s %s", kinds[kind].name, record->id);
  else if (work->is_repair && !skerry_is_cancelled (error))
    g_message ("Could not %s the sandbox %s: %s", kinds[kind].name, get_record (self)->id, error->message);
  else
    g_debug ("Failed: %s %s: %s", kinds[kind].name, record != NULL ? record->id : "a sandbox", error->message);

  if (work->input.progress != NULL)
    skerry_progress_flush (work->input.progress);
  if (kind == SKERRY_RUN_CREATE && error == NULL)
    make_sandbox (self, skerry_record_copy (record));
  if (self->sandbox != NULL)
    show_outcome (self, work, error);
  else
    settle_failed_creation (self, work);

  if (kind == SKERRY_RUN_DELETE && error == NULL)
    self->phase = SKERRY_PHASE_DELETED;
  else if (kind == SKERRY_RUN_DELETE && record != NULL && record->pending_delete)
    self->phase = SKERRY_PHASE_PENDING_DELETE;
  if (work->is_repair && self->phase == SKERRY_PHASE_DELETED)
    sweep_later (self);

  if (!work->is_repair)
    self->refused_delete = work->outcome.has_changes;
  self->settled_at = g_get_monotonic_time ();
  self->repair_failed = work->is_repair && error != NULL;
  self->retry_at = self->repair_failed ? self->settled_at + RETRY_DELAY : 0;
  g_signal_emit (self, finished_signal, 0, !self->repair_failed);

  if (error != NULL)
    g_task_return_error (task, error);
  else
    g_task_return_boolean (task, TRUE);
}

static void
run_in_thread (GTask *worker, gpointer source, gpointer data, GCancellable *cancellable)
{
  Work *work = data;
  GError *error = NULL;

  if (skerry_sandbox_operation_run (&work->input, &work->outcome, &error))
    g_task_return_boolean (worker, TRUE);
  else
    g_task_return_error (worker, error);
}

static void
ran_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  GError *error = NULL;

  g_task_propagate_boolean (G_TASK (result), &error);
  end_work (task, error);
}

static gboolean
choose_runtime (SkerrySandboxController *self, Work *work, GError **error)
{
  const SkerryRecord *record = get_record (self);
  g_autoptr (GError) cause = NULL;
  SkerryRuntime *runtime = work->server != NULL ? skerry_server_require_runtime (work->server, &cause) : NULL;

  if (runtime != NULL && (record == NULL || g_str_equal (record->engine_id, skerry_runtime_get_info (runtime)->id)))
    {
      work->input.runtime = g_object_ref (runtime);
      return TRUE;
    }
  /* Another engine or machine may be gone for good, so the user can give up a sandbox that is out of reach there. */
  if (work->input.kind == SKERRY_RUN_DELETE && (runtime != NULL || (*record->server != '\0' && !work->is_repair)))
    return TRUE;

  if (cause == NULL)
    return skerry_fail (error, SKERRY_ERROR_UNAVAILABLE, _ ("The sandbox is on another engine, last seen at %s."),
                        record->engine_address);
  g_propagate_error (error, g_steal_pointer (&cause));
  return FALSE;
}

static gboolean
may_move (SkerrySandboxController *self)
{
  return self->phase == SKERRY_PHASE_ACTIVE && !self->has_tried_copy &&
         skerry_record_needs_remaking (get_record (self)) && skerry_sandbox_is_idle (self->sandbox);
}

static gboolean
prepare (SkerrySandboxController *self, Work *work, GError **error)
{
  SkerryOperationInput *input = &work->input;
  gboolean is_gone = self->phase == SKERRY_PHASE_PENDING_DELETE || self->phase == SKERRY_PHASE_DELETED;
  gboolean removes_leftovers = work->is_repair && input->kind == SKERRY_RUN_DELETE;

  if (g_cancellable_set_error_if_cancelled (input->cancellable, error))
    return FALSE;
  if (is_gone && !removes_leftovers)
    return skerry_fail (error, SKERRY_ERROR_NOT_FOUND, _ ("The sandbox has been deleted."));
  if (!choose_runtime (self, work, error))
    return FALSE;
  /* It may have waited in the queue. */
  if (input->kind == SKERRY_RUN_MOVE_TO_COPY && !may_move (self))
    {
      g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_CANCELLED, "It is at work again");
      return FALSE;
    }
  self->has_tried_copy |= input->kind == SKERRY_RUN_MOVE_TO_COPY;

  if (self->sandbox != NULL)
    input->record = skerry_record_copy (get_record (self));
  else
    {
      g_autofree char *id = g_uuid_string_random ();
      const char *server = skerry_server_is_remote (work->server) ? skerry_server_get_id (work->server) : "";

      input->record = skerry_record_new (id, input->spec, server, skerry_runtime_get_info (input->runtime));
    }
  input->workspace = skerry_workspace_obtain (input->record->id);
  input->drops_changes = self->refused_delete;
  return TRUE;
}

static void
show_operation (SkerrySandboxController *self, const Work *work)
{
  if (self->sandbox != NULL && (!work->is_repair || work->input.kind == SKERRY_RUN_MOVE_TO_COPY))
    skerry_sandbox_set_operation (self->sandbox, kinds[work->input.kind].shown);
}

static void
start_worker (GTask *task)
{
  SkerrySandboxController *self = g_task_get_source_object (task);
  Work *work = g_task_get_task_data (task);
  g_autoptr (GTask) worker = g_task_new (NULL, NULL, ran_cb, g_object_ref (task));
  GError *error = NULL;

  if (!prepare (self, work, &error))
    {
      g_task_return_error (worker, error);
      return;
    }

  g_debug ("Begun: %s %s", kinds[work->input.kind].name, work->input.record->id);
  show_operation (self, work);
  if (kinds[work->input.kind].stops)
    skerry_sandbox_detach (self->sandbox);
  g_task_set_task_data (worker, work, NULL);
  if (kinds[work->input.kind].may_build)
    skerry_task_run_long_in_thread (worker, run_in_thread);
  else
    skerry_task_run_in_thread (worker, run_in_thread);
}

/* If the server could not be reached, choose_runtime() says why. */
static void
server_ensured_cb (GObject *server, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;

  start_worker (task);
}

static Work *
peek_work (SkerrySandboxController *self, guint position)
{
  GTask *task = skerry_task_queue_peek_nth (self->queue, position);

  return task != NULL ? g_task_get_task_data (task) : NULL;
}

/* A repair waits for answers from the container, so one that hangs would delay a Stop or Delete behind it. */
static void
cancel_pointless_repair (SkerrySandboxController *self)
{
  const Work *head = peek_work (self, 0);
  const Work *waiting;

  for (guint i = 1; head != NULL && head->is_repair && (waiting = peek_work (self, i)) != NULL; i++)
    if (kinds[waiting->input.kind].stops)
      skerry_task_queue_cancel_head (self->queue);
}

static void
start_work (GTask *task, GCancellable *cancellable)
{
  SkerrySandboxController *self = g_task_get_source_object (task);
  Work *work = g_task_get_task_data (task);

  work->input.cancellable = g_object_ref (cancellable);
  cancel_pointless_repair (self);
  if (work->server == NULL || !skerry_server_is_remote (work->server))
    {
      start_worker (task);
      return;
    }
  show_operation (self, work);
  skerry_server_ensure_async (work->server, NULL, server_ensured_cb, g_object_ref (task));
}

static gboolean
choose_server (SkerrySandboxController *self, Work *work, GError **error)
{
  const SkerryRecord *record = get_record (self);
  const char *profile = work->input.spec != NULL ? work->input.spec->profile : "";
  g_autofree char *id = skerry_inheritance_choose_server (self->context->profiles, profile, record, error);

  if (id == NULL)
    return FALSE;
  /* A sandbox whose server is no longer listed can still be deleted. */
  g_set_object (&work->server, skerry_servers_find (self->context->servers, id, record != NULL ? NULL : error));
  return work->server != NULL || record != NULL;
}

static void
submit (SkerrySandboxController *self, const SkerryOperationRequest *request, gboolean is_repair, GTask *task)
{
  Work *work = g_new0 (Work, 1);
  GError *error = NULL;

  work->is_repair = is_repair;
  work->input = (SkerryOperationInput){
    .kind = request->kind,
    .store = self->context->store,
    .keyring = self->context->keyring,
    .profiles = self->context->profiles,
    .spec = request->spec != NULL ? skerry_spec_copy (request->spec) : NULL,
    .key_storage = request->key_storage,
    .port = request->port,
    .mcp_change = request->mcp_change,
    .progress = request->progress != NULL ? g_object_ref (request->progress) : NULL,
  };
  g_task_set_task_data (task, work, (GDestroyNotify) work_free);
  /* An operation that is cancelled too late to be taken back has succeeded. */
  g_task_set_check_cancellable (task, FALSE);

  if (!choose_server (self, work, &error))
    {
      g_task_return_error (task, error);
      return;
    }
  if (request->kind == SKERRY_RUN_EDIT && skerry_sandbox_get_guard (self->sandbox) != NULL)
    work->input.hosts_before = skerry_host_rules_dup_allowed (get_rules (self));
  if (request->kind == SKERRY_RUN_EDIT)
    work->input.spec->budget = skerry_budget_get_limits (skerry_sandbox_get_budget (self->sandbox));
  skerry_task_queue_push (self->queue, task, start_work);
  cancel_pointless_repair (self);
}

void
skerry_sandbox_controller_run_async (SkerrySandboxController *self, const SkerryOperationRequest *request,
                                     GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail ((request->kind == SKERRY_RUN_CREATE) == (self->sandbox == NULL));

  g_autoptr (GTask) task = g_task_new (self, cancellable, callback, user_data);

  g_task_set_source_tag (task, skerry_sandbox_controller_run_async);
  submit (self, request, FALSE, task);
}

gboolean
skerry_sandbox_controller_run_finish (SkerrySandboxController *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_boolean (G_TASK (result), error);
}

static void
repair (SkerrySandboxController *self, SkerryOperationKind kind)
{
  guint length = skerry_task_queue_get_length (self->queue);

  /* One that has not begun yet will see whatever this one would. */
  if (length > 1 && peek_work (self, length - 1)->input.kind == kind)
    return;

  g_autoptr (GTask) task = g_task_new (self, NULL, NULL, NULL);

  submit (self, &(SkerryOperationRequest){ kind }, TRUE, task);
}

static void
sweep_cb (gpointer user_data)
{
  SkerrySandboxController *self = user_data;

  self->sweep_id = 0;
  repair (self, SKERRY_RUN_DELETE);
}

/* The engine finishes the last request of a Skerry that crashed, so a volume or a network can appear after the removal.
 * No event tells of those. */
static void
sweep_later (SkerrySandboxController *self)
{
  if (self->sweep_id != 0 || self->sweep_seconds == LAST_SWEEP_SECONDS)
    return;
  self->sweep_seconds = MAX (2 * self->sweep_seconds, 1);
  self->sweep_id = g_timeout_add_once (self->sweep_seconds * 1000, sweep_cb, self);
}

static void
reconcile (SkerrySandboxController *self)
{
  if (self->phase == SKERRY_PHASE_ACTIVE && !skerry_record_is_foreign (get_record (self)))
    repair (self, SKERRY_RUN_RECONCILE);
}

static gboolean
quiet_cb (gpointer user_data)
{
  SkerrySandboxController *self = user_data;

  self->quiet_id = 0;
  if (may_move (self))
    repair (self, SKERRY_RUN_MOVE_TO_COPY);
  return G_SOURCE_REMOVE;
}

/* An agent that is found idle is moved at once, before a request that waited for it can start a turn without undo. */
static void
idle_cb (SkerrySandboxController *self, gboolean has_worked)
{
  g_clear_handle_id (&self->quiet_id, g_source_remove);
  if (!has_worked)
    quiet_cb (self);
  else if (may_move (self))
    self->quiet_id = g_timeout_add_seconds (QUIET_SECONDS, quiet_cb, self);
}

/* An engine that was installed again has a new ID. If it has the sandbox's container, the record takes that ID. */
static void
move_to_runtime (SkerrySandboxController *self, const SkerryRuntimeInfo *info)
{
  SkerryRecord *record = skerry_record_copy (get_record (self));

  g_debug ("The sandbox %s is now on the engine %s", record->id, info->id);
  skerry_record_set_engine (record, info);
  skerry_record_save_later (record, self->context->store);
  skerry_sandbox_take_record (self->sandbox, record);
}

static void
follow_group (SkerrySandboxController *self, const SkerryGroupList *list, SkerryGroup *group)
{
  const SkerryRuntimeInfo *info = skerry_runtime_get_info (list->runtime);
  gboolean present = skerry_group_find (group, get_record (self)->generation, NULL) != NULL;

  if (present && !g_str_equal (get_record (self)->engine_id, info->id))
    move_to_runtime (self, info);
  if (!g_str_equal (get_record (self)->engine_id, info->id))
    {
      skerry_sandbox_set_elsewhere (self->sandbox);
      return;
    }
  skerry_sandbox_set_group (self->sandbox, list->runtime, group);

  gboolean unattached =
      skerry_sandbox_get_status (self->sandbox) == SKERRY_STATUS_RUNNING && !skerry_sandbox_is_attached (self->sandbox);

  if (present && list->asked_at > self->retry_at &&
      (unattached || skerry_group_has_leftovers (group, get_record (self)->generation)))
    reconcile (self);
}

static gboolean
may_repair (SkerrySandboxController *self, const SkerryGroupList *list)
{
  return skerry_task_queue_get_length (self->queue) == 0 && list->asked_at >= MAX (self->settled_at, self->retry_at);
}

gboolean
skerry_sandbox_controller_apply_list (SkerrySandboxController *self, const SkerryGroupList *list)
{
  SkerryGroup *group = g_hash_table_lookup (list->groups, get_record (self)->id);

  /* Another list follows each operation, so one that comes during it or was read before its end can be passed over. */
  if (self->phase == SKERRY_PHASE_ACTIVE && skerry_task_queue_get_length (self->queue) == 0 &&
      list->asked_at >= self->settled_at)
    follow_group (self, list, group);

  const SkerryRecord *record = get_record (self);

  if (!g_str_equal (record->engine_id, skerry_runtime_get_info (list->runtime)->id))
    return FALSE;

  if (self->phase != SKERRY_PHASE_ACTIVE)
    {
      /* A container, too, can appear after the removal. */
      if ((self->phase == SKERRY_PHASE_PENDING_DELETE || group != NULL) && may_repair (self, list))
        repair (self, SKERRY_RUN_DELETE);
      return FALSE;
    }

  gboolean has_stray_network = group != NULL && group->has_network && !skerry_record_may_have_network (record);

  if (has_stray_network && may_repair (self, list))
    repair (self, SKERRY_RUN_DROP_NETWORK);
  return has_stray_network;
}

void
skerry_sandbox_controller_handle_event (SkerrySandboxController *self, const SkerryRuntimeEvent *event)
{
  gint64 happened_at = g_get_monotonic_time () - (g_get_real_time () - event->time);

  /* What an operation did itself is known already. */
  if (skerry_sandbox_get_operation (self->sandbox) != SKERRY_OPERATION_NONE || happened_at <= self->settled_at)
    return;

  if (event->kind == SKERRY_EVENT_OUT_OF_MEMORY)
    skerry_sandbox_set_out_of_memory (self->sandbox, TRUE);
  /* A restart can be over before the list shows it. */
  if (event->kind == SKERRY_EVENT_STARTED && skerry_sandbox_is_attached (self->sandbox))
    reconcile (self);
}

void
skerry_sandbox_controller_forget_runtime (SkerrySandboxController *self)
{
  /* A repair that failed on the old connection need not wait for its next try. */
  self->retry_at = 0;
  skerry_sandbox_set_group (self->sandbox, NULL, NULL);
}

void
skerry_sandbox_controller_follow_profiles (SkerrySandboxController *self)
{
  guint length = skerry_task_queue_get_length (self->queue);
  /* An operation under way may have written the old instruction already, and attaches only when it ends. */
  gboolean may_attach = length > 0 && peek_work (self, length - 1)->input.kind != SKERRY_RUN_DELETE;

  skerry_sandbox_refresh (self->sandbox);
  /* A new instruction takes effect at once. All else that is inherited needs new containers. */
  if (*get_record (self)->spec->profile != '\0' && (may_attach || skerry_sandbox_is_attached (self->sandbox)))
    reconcile (self);
}

SkerrySandboxPhase
skerry_sandbox_controller_get_phase (SkerrySandboxController *self)
{
  return self->phase;
}

SkerrySandbox *
skerry_sandbox_controller_get_sandbox (SkerrySandboxController *self)
{
  return self->sandbox;
}

static void
skerry_sandbox_controller_finalize (GObject *object)
{
  SkerrySandboxController *self = SKERRY_SANDBOX_CONTROLLER (object);

  g_clear_handle_id (&self->quiet_id, g_source_remove);
  g_clear_handle_id (&self->sweep_id, g_source_remove);
  g_object_unref (self->queue);
  g_clear_object (&self->sandbox);
  skerry_sandbox_context_unref (self->context);

  G_OBJECT_CLASS (skerry_sandbox_controller_parent_class)->finalize (object);
}

static void
skerry_sandbox_controller_class_init (SkerrySandboxControllerClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_sandbox_controller_finalize;
  finished_signal = g_signal_new ("finished", SKERRY_TYPE_SANDBOX_CONTROLLER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                  G_TYPE_NONE, 1, G_TYPE_BOOLEAN);
}

static void
skerry_sandbox_controller_init (SkerrySandboxController *self)
{
  self->queue = skerry_task_queue_new ();
}

SkerrySandboxController *
skerry_sandbox_controller_new (SkerrySandboxContext *context, SkerryRecord *record)
{
  SkerrySandboxController *self = g_object_new (SKERRY_TYPE_SANDBOX_CONTROLLER, NULL);

  self->context = skerry_sandbox_context_ref (context);
  if (record != NULL)
    make_sandbox (self, record);
  return self;
}
