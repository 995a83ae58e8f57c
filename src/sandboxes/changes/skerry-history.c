#include "config.h"

#include "sandboxes/changes/skerry-history.h"

#include "base/skerry-error.h"
#include "base/skerry-paths.h"
#include "base/skerry-task-queue.h"
#include "base/skerry-thread.h"
#include "workspace/checkpoints/skerry-checkpoint-store.h"
#include "workspace/sidecars/skerry-sidecar-data.h"

#include <glib/gi18n.h>

struct _SkerryHistory
{
  GObject parent_instance;

  SkerrySandbox *sandbox;
  SkerryCheckpointStore *store; /* Only the worker of the queue's head uses it, or the main thread between requests. */
  SkerryTaskQueue *queue;
  gboolean holds_data;
  gboolean missed_prompt; /* The last prompt has no checkpoint. */
  char *problem;
};

G_DEFINE_FINAL_TYPE (SkerryHistory, skerry_history, G_TYPE_OBJECT)

static GParamSpec *problem_property;
static guint changed_signal;

typedef enum
{
  REQUEST_LIST,
  REQUEST_DIFF,
  REQUEST_PATCH,
  REQUEST_RESTORE,
  REQUEST_TAKE,
  REQUEST_NAME_TURN,
  REQUEST_ACCEPT_RULES,
  REQUEST_SET_HOLDS_DATA,
  REQUEST_DELETE,
} RequestType;

/* The arguments of one call, of which each type uses a few, and then its outcome. */
typedef struct
{
  RequestType type;
  guint checkpoint;
  SkerrySpan span;
  SkerryCheckpointKind kind;
  SkerryConflictPolicy policy;
  gboolean flag;
  char *text;
  SkerryDiff *diff;
  const SkerryChange *change;
  gboolean has_callback;

  SkerryScope *scope; /* Captured when its turn comes. */
  gpointer result;
  GDestroyNotify free_result;
  GError *error;
} HistoryRequest;

static char *
dup_folder (const char *sandbox_id)
{
  g_autofree char *name = g_uri_escape_string (sandbox_id, NULL, FALSE);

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
    g_set_object (&scope->runtime, skerry_sandbox_get_runtime (sandbox));
  for (char **service = spec->technologies; *service != NULL; service++)
    if (skerry_sidecar_data_get_title (*service) != NULL)
      g_hash_table_insert (scope->sidecars, g_strdup (*service),
                           scope->runtime != NULL ? g_strdup (skerry_sandbox_get_sidecar_id (sandbox, *service))
                                                  : NULL);
  return scope;
}

/* Blocks. */
static void
run_request (SkerryCheckpointStore *store, HistoryRequest *request, GCancellable *cancellable)
{
  GError **error = &request->error;

  switch (request->type)
    {
    case REQUEST_LIST:
      request->result = skerry_checkpoint_store_list (store);
      break;
    case REQUEST_DIFF:
      request->result =
          skerry_checkpoint_store_diff (store, request->checkpoint, request->span, request->flag, cancellable, error);
      break;
    case REQUEST_PATCH:
      request->result = skerry_checkpoint_store_patch (store, request->diff, request->change, error);
      break;
    case REQUEST_RESTORE:
      request->result = skerry_checkpoint_store_restore (store, request->checkpoint, request->span, request->text,
                                                         request->policy, error);
      break;
    case REQUEST_TAKE:
      skerry_checkpoint_store_take (store, request->kind, request->text, error);
      break;
    case REQUEST_NAME_TURN:
      skerry_checkpoint_store_name_turn (store, request->text, error);
      break;
    case REQUEST_ACCEPT_RULES:
      skerry_checkpoint_store_accept_ignore_rules (store, error);
      break;
    case REQUEST_SET_HOLDS_DATA:
      skerry_checkpoint_store_set_holds_data (store, request->flag, error);
      break;
    case REQUEST_DELETE:
      skerry_checkpoint_store_delete (store);
      break;
    }
}

/* Blocks. Hides the sandbox's sensitive values in the patches of a result. The checkpoints keep the real bytes. */
static void
mask_patches (SkerrySandbox *sandbox, HistoryRequest *request, GCancellable *cancellable)
{
  g_autoptr (SkerrySecrets) all = skerry_sandbox_lookup_secrets (sandbox, cancellable, &request->error);

  if (all == NULL)
    {
      g_prefix_error (
          &request->error, "%s ",
          _ ("Skerry cannot show the changed lines, because it cannot read the sensitive values that it must hide."));
      request->free_result (g_steal_pointer (&request->result));
      return;
    }

  g_autoptr (SkerrySecrets) secrets = skerry_secrets_new_for_conversation (all);

  if (request->type == REQUEST_DIFF)
    skerry_diff_mask (request->result, secrets);
  else
    {
      g_autofree char *patch = request->result;

      request->result = skerry_secrets_mask_patch (secrets, patch);
    }
}

static void
work_in_thread (GTask *work, gpointer source, gpointer data, GCancellable *cancellable)
{
  SkerryCheckpointStore *store = SKERRY_HISTORY (source)->store;
  HistoryRequest *request = data;

  if (request->error == NULL)
    g_cancellable_set_error_if_cancelled (cancellable, &request->error);
  if (request->error == NULL && request->type != REQUEST_DELETE)
    skerry_checkpoint_store_prepare (store, request->scope, &request->error);
  if (request->error == NULL)
    run_request (store, request, cancellable);
  if (request->result != NULL && (request->type == REQUEST_PATCH || (request->type == REQUEST_DIFF && request->flag)))
    mask_patches (SKERRY_HISTORY (source)->sandbox, request, cancellable);
  g_task_return_boolean (work, TRUE);
}

static void
update_problem (SkerryHistory *self, const GError *error)
{
  /* If the last prompt has no checkpoint, the problem stays after a later success: that turn still cannot be undone. */
  if (error == NULL && (self->problem == NULL || self->missed_prompt))
    return;

  g_free (self->problem);
  self->problem = error != NULL ? g_strdup_printf (_ ("A checkpoint could not be taken. %s"), error->message) : NULL;
  g_object_notify_by_pspec (G_OBJECT (self), problem_property);
}

/* Whether its success is announced with the signal "changed". */
static gboolean
modifies_history (RequestType type)
{
  return type == REQUEST_RESTORE || type == REQUEST_TAKE || type == REQUEST_NAME_TURN || type == REQUEST_ACCEPT_RULES ||
         type == REQUEST_SET_HOLDS_DATA;
}

static void
worked_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SkerryHistory *self = SKERRY_HISTORY (source);
  g_autoptr (GTask) task = user_data;
  HistoryRequest *request = g_task_get_task_data (task);
  GError *error = g_steal_pointer (&request->error);
  gboolean changed = error == NULL && modifies_history (request->type);

  self->holds_data = skerry_checkpoint_store_get_holds_data (self->store);
  if (request->type == REQUEST_TAKE && request->kind == SKERRY_CHECKPOINT_PROMPT)
    self->missed_prompt = error != NULL;

  /* SkerryChanges logs why a checkpoint failed. Nobody else would hear of the rest. */
  if (request->type == REQUEST_TAKE)
    update_problem (self, error);
  else if (error != NULL && !request->has_callback)
    g_message ("Could not update the checkpoints of sandbox %s: %s", skerry_sandbox_get_id (self->sandbox),
               error->message);

  skerry_task_return (task, g_steal_pointer (&request->result), request->free_result, error);
  if (changed)
    g_signal_emit (self, changed_signal, 0);
}

static void
check_request (SkerryHistory *self, HistoryRequest *request)
{
  SkerryAgent *agent = skerry_sandbox_get_agent (self->sandbox);
  gboolean running = skerry_sandbox_get_status (self->sandbox) == SKERRY_STATUS_RUNNING;

  if (request->type != REQUEST_DELETE && skerry_sandbox_get_server (self->sandbox) != NULL)
    skerry_fail (&request->error, SKERRY_ERROR_CONFLICT,
                 _ ("The project is on another machine, where Skerry keeps no checkpoints."));
  else if (request->type == REQUEST_RESTORE && running && agent != NULL && skerry_agent_get_busy (agent))
    skerry_fail (&request->error, SKERRY_ERROR_CONFLICT, _ ("The agent is still working. Stop it, or let it finish."));
  else if ((request->type == REQUEST_RESTORE || request->type == REQUEST_DIFF) &&
           request->checkpoint == SKERRY_LAST_PROMPT && self->missed_prompt)
    skerry_fail (&request->error, SKERRY_ERROR_FAILED,
                 _ ("No checkpoint could be taken before the last prompt. Choose an earlier one."));
}

static void
start_request (GTask *task, GCancellable *cancellable)
{
  SkerryHistory *self = g_task_get_source_object (task);
  HistoryRequest *request = g_task_get_task_data (task);
  g_autoptr (GTask) work = g_task_new (self, cancellable, worked_cb, g_object_ref (task));

  request->scope = capture_scope (self->sandbox);
  check_request (self, request);
  g_task_set_task_data (work, request, NULL);
  skerry_task_run_long_in_thread (work, work_in_thread);
}

static void
request_free (HistoryRequest *request)
{
  g_free (request->text);
  g_clear_pointer (&request->diff, skerry_diff_unref);
  g_clear_pointer (&request->scope, skerry_scope_free);
  g_free (request);
}

/* Takes the text and the diff of @given. */
static void
queue_request (SkerryHistory *self, const HistoryRequest *given, GCancellable *cancellable,
               GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (SKERRY_IS_HISTORY (self));

  g_autoptr (GTask) task = g_task_new (self, cancellable, callback, user_data);
  HistoryRequest *request = g_memdup2 (given, sizeof *given);

  request->has_callback = callback != NULL;
  g_task_set_task_data (task, request, (GDestroyNotify) request_free);
  skerry_task_queue_push (self->queue, task, start_request);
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

  g_object_unref (self->queue);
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
  self->queue = skerry_task_queue_new ();
  self->holds_data = TRUE;
}

SkerryHistory *
skerry_history_new (SkerrySandbox *sandbox)
{
  SkerryHistory *self = g_object_new (SKERRY_TYPE_HISTORY, NULL);
  g_autofree char *folder = dup_folder (skerry_sandbox_get_id (sandbox));

  self->sandbox = g_object_ref (sandbox);
  self->store = skerry_checkpoint_store_new (folder);
  return self;
}

gboolean
skerry_history_exists (SkerrySandbox *sandbox)
{
  g_autofree char *folder = dup_folder (skerry_sandbox_get_id (sandbox));

  return skerry_checkpoint_store_exists (folder);
}

void
skerry_history_delete_by_id (const char *sandbox_id)
{
  g_autofree char *folder = dup_folder (sandbox_id);
  g_autoptr (SkerryCheckpointStore) store = skerry_checkpoint_store_new (folder);

  skerry_checkpoint_store_delete (store);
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
  HistoryRequest request = { REQUEST_LIST, .free_result = (GDestroyNotify) g_ptr_array_unref };

  queue_request (self, &request, cancellable, callback, user_data);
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
  HistoryRequest request = { REQUEST_DIFF, checkpoint, span, .flag = with_patches,
                             .free_result = (GDestroyNotify) skerry_diff_unref };

  queue_request (self, &request, cancellable, callback, user_data);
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
  HistoryRequest request = { REQUEST_PATCH, .diff = skerry_diff_ref (diff), .change = change, .free_result = g_free };

  queue_request (self, &request, cancellable, callback, user_data);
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
  HistoryRequest request = { REQUEST_RESTORE, checkpoint, span, .policy = policy, .text = g_strdup (path) };

  request.free_result = (GDestroyNotify) skerry_outcome_free;
  queue_request (self, &request, NULL, callback, user_data);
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
  queue_request (self, &(HistoryRequest){ REQUEST_TAKE, .kind = kind, .text = g_strdup (prompt) }, NULL, callback,
                 user_data);
}

void
skerry_history_name_turn_async (SkerryHistory *self, const char *prompt, GAsyncReadyCallback callback,
                                gpointer user_data)
{
  queue_request (self, &(HistoryRequest){ REQUEST_NAME_TURN, .text = g_strdup (prompt) }, NULL, callback, user_data);
}

void
skerry_history_accept_ignore_rules_async (SkerryHistory *self, GAsyncReadyCallback callback, gpointer user_data)
{
  queue_request (self, &(HistoryRequest){ REQUEST_ACCEPT_RULES }, NULL, callback, user_data);
}

void
skerry_history_set_holds_data_async (SkerryHistory *self, gboolean holds_data, GAsyncReadyCallback callback,
                                     gpointer user_data)
{
  queue_request (self, &(HistoryRequest){ REQUEST_SET_HOLDS_DATA, .flag = holds_data }, NULL, callback, user_data);
}

void
skerry_history_delete_async (SkerryHistory *self, GAsyncReadyCallback callback, gpointer user_data)
{
  queue_request (self, &(HistoryRequest){ REQUEST_DELETE }, NULL, callback, user_data);
}

gboolean
skerry_history_finish (SkerryHistory *self, GAsyncResult *result, GError **error)
{
  gboolean failed = g_task_had_error (G_TASK (result));

  g_task_propagate_pointer (G_TASK (result), error);
  return !failed;
}
