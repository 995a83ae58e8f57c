#include "config.h"

#include "workspace/history/skerry-history.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-task-queue.h"
#include "base/skerry-thread.h"
#include "base/skerry-values.h"
#include "workspace/history/skerry-timeline.h"

struct _SkerryHistory
{
  GObject parent_instance;

  SkerryWorkspace *workspace;
  SkerryTimeline *timeline; /* Only the worker of the queue's head uses it, or the main thread between requests. */
  SkerryTaskQueue *queue;

  SkerryOrigin origin;
  char *name;
  char *server;
  const SkerryHistoryHooks *hooks;
  GObject *owner; /* Weak. */

  guint turns;    /* Under way, as of the requests that have finished. */
  guint commands; /* Those of them that are commands in an agent's sandbox. */
  gboolean holds_data;
  char *problem;
};

G_DEFINE_FINAL_TYPE (SkerryHistory, skerry_history, G_TYPE_OBJECT)

static GParamSpec *problem_property;
static guint changed_signal;
static guint restored_signal;
static GHashTable *histories; /* By ID, without a reference. */

typedef enum
{
  REQUEST_LIST,
  REQUEST_LIST_COMMITS,
  REQUEST_LIST_HIDDEN,
  REQUEST_LIST_WAITING,
  REQUEST_DIFF,
  REQUEST_PATCH,
  REQUEST_PRUNE,
  REQUEST_RETIRE,
  /* The success of these is announced with the signal "changed". */
  REQUEST_RESTORE,
  REQUEST_ANSWER,
  REQUEST_NAME_TURN,
  REQUEST_SET_HOLDS_DATA,
  /* The failure of these is the property "problem". */
  REQUEST_TAKE,
  REQUEST_BEGIN_TURN,
  REQUEST_END_TURN,
} RequestType;

/* The arguments of one call, of which each type uses a few, and then its outcome. */
typedef struct
{
  RequestType type;
  guint checkpoint;
  SkerrySpan span;
  SkerryCheckpointKind kind;
  SkerryConflictPolicy policy;
  SkerryTurnStart start;
  SkerryDiffFlags diff_flags;
  gboolean flag;
  char *text;
  GArray *ids;
  SkerryProgress *progress;
  SkerryDiff *diff;
  const SkerryChange *change;
  gboolean has_callback;

  /* These are captured when its turn comes. */
  SkerryScope *scope;
  gboolean is_attached;
  SkerryOrigin origin;
  char *name;
  char *server;
  const SkerryHistoryHooks *hooks;
  GObject *owner;
  guint turns;

  gpointer result;
  GDestroyNotify free_result;
  GError *error;
} HistoryRequest;

/* Blocks. */
static void
run_request (SkerryTimeline *timeline, HistoryRequest *request)
{
  GError **error = &request->error;

  switch (request->type)
    {
    case REQUEST_LIST:
      request->result = skerry_timeline_list (timeline, error);
      break;
    case REQUEST_LIST_COMMITS:
      request->result = skerry_timeline_list_commits (timeline, error);
      break;
    case REQUEST_LIST_HIDDEN:
      request->result = skerry_timeline_list_hidden (timeline, error);
      break;
    case REQUEST_LIST_WAITING:
      request->result = skerry_timeline_list_waiting (timeline, request->flag, error);
      break;
    case REQUEST_DIFF:
      request->result = skerry_timeline_diff (timeline, request->checkpoint, request->span, request->diff_flags, error);
      break;
    case REQUEST_PATCH:
      request->result = skerry_timeline_patch (timeline, request->diff, request->change, error);
      break;
    case REQUEST_PRUNE:
      skerry_timeline_prune (timeline, error);
      break;
    case REQUEST_RETIRE:
      skerry_timeline_retire (timeline, request->flag);
      break;
    case REQUEST_RESTORE:
      request->result =
          skerry_timeline_restore (timeline, request->checkpoint, request->span, request->text, request->policy, error);
      break;
    case REQUEST_ANSWER:
      request->result = skerry_timeline_answer (timeline, request->ids, request->flag, error);
      break;
    case REQUEST_NAME_TURN:
      skerry_timeline_name_turn (timeline, request->text, error);
      break;
    case REQUEST_SET_HOLDS_DATA:
      skerry_timeline_set_holds_data (timeline, request->flag, error);
      break;
    case REQUEST_TAKE:
      skerry_timeline_take (timeline, request->kind, request->text, error);
      break;
    case REQUEST_BEGIN_TURN:
      skerry_timeline_begin_turn (timeline, request->text, request->start, request->turns == 0, request->progress,
                                  error);
      break;
    case REQUEST_END_TURN:
      skerry_timeline_end_turn (timeline, request->turns <= 1, error);
      break;
    }
}

static gboolean
may_show_secrets (const HistoryRequest *request)
{
  if (request->type == REQUEST_LIST_COMMITS)
    return ((GPtrArray *) request->result)->len > 0;
  return request->type == REQUEST_PATCH || (request->diff_flags & SKERRY_DIFF_PATCHES) ||
         (request->type == REQUEST_LIST_WAITING && request->flag);
}

static void
mask_commits (GPtrArray *commits, SkerrySecrets *secrets)
{
  for (guint i = 0; i < commits->len; i++)
    {
      SkerryGitCommit *commit = commits->pdata[i];
      char **texts[] = { &commit->branch, &commit->subject, &commit->author };

      for (guint j = 0; j < G_N_ELEMENTS (texts); j++)
        skerry_take_string (texts[j], skerry_secrets_mask_text (secrets, *texts[j]));
    }
}

/* Blocks. Hides the sandbox's sensitive values in a result. The journal keeps the real bytes. */
static void
mask_result (HistoryRequest *request, GCancellable *cancellable)
{
  g_autoptr (SkerrySecrets) all = request->hooks->lookup_secrets (request->owner, cancellable, &request->error);

  if (all == NULL)
    {
      g_prefix_error (
          &request->error, "%s ",
          _ ("Skerry cannot show the changed lines, because it cannot read the sensitive values that it must hide."));
      request->free_result (g_steal_pointer (&request->result));
      return;
    }

  g_autoptr (SkerrySecrets) secrets = skerry_secrets_new_for_conversation (all);

  if (request->type == REQUEST_LIST_COMMITS)
    mask_commits (request->result, secrets);
  else if (request->type != REQUEST_PATCH)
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
  SkerryTimeline *timeline = SKERRY_HISTORY (source)->timeline;
  HistoryRequest *request = data;
  SkerryCall call = {
    request->scope, request->is_attached, request->origin, request->name, request->server, cancellable,
  };

  if (request->error == NULL)
    g_cancellable_set_error_if_cancelled (cancellable, &request->error);
  skerry_timeline_prepare (timeline, &call);
  if (request->error == NULL)
    run_request (timeline, request);
  if (request->result != NULL && may_show_secrets (request) && request->hooks->lookup_secrets != NULL)
    mask_result (request, cancellable);
  g_task_return_boolean (work, TRUE);
}

static void
update_problem (SkerryHistory *self, const GError *error)
{
  if (skerry_is_cancelled (error) || (error == NULL && self->problem == NULL))
    return;
  skerry_take_string (&self->problem, error != NULL ? g_strdup (error->message) : NULL);
  g_object_notify_by_pspec (G_OBJECT (self), problem_property);
}

static void
worked_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SkerryHistory *self = SKERRY_HISTORY (source);
  g_autoptr (GTask) task = user_data;
  HistoryRequest *request = g_task_get_task_data (task);
  GError *error = g_steal_pointer (&request->error);
  gboolean changed = error == NULL && request->type >= REQUEST_RESTORE;

  self->holds_data = skerry_timeline_get_holds_data (self->timeline);
  if (request->type == REQUEST_BEGIN_TURN &&
      (error == NULL || request->start == SKERRY_TURN_JOINED || request->start == SKERRY_TURN_RESUMED))
    self->turns++;
  else if (request->type == REQUEST_END_TURN && self->turns > 0)
    self->turns--;
  if (request->start == SKERRY_TURN_COMMAND && request->type == REQUEST_END_TURN)
    self->commands--;
  else if (request->start == SKERRY_TURN_COMMAND && error == NULL)
    self->commands++;

  if (request->type >= REQUEST_TAKE)
    update_problem (self, error);
  else if (error != NULL && !request->has_callback)
    g_message ("Could not update the journal %s: %s", skerry_workspace_get_id (self->workspace), error->message);

  if (request->type == REQUEST_RESTORE && error == NULL)
    g_signal_emit (self, restored_signal, 0, request->result, request->span);
  skerry_task_return (task, g_steal_pointer (&request->result), request->free_result, error);
  if (changed)
    g_signal_emit (self, changed_signal, 0);
}

static void
check_not_working (SkerryHistory *self, HistoryRequest *request)
{
  if (self->commands > 0)
    {
      skerry_fail (&request->error, SKERRY_ERROR_CONFLICT,
                   _ ("Set-up or the check is still running. Stop it, or let it finish."));
      return;
    }
  if (request->hooks->is_working != NULL ? !request->hooks->is_working (request->owner) : self->turns == 0)
    return;
  skerry_fail (&request->error, SKERRY_ERROR_CONFLICT, "%s",
               self->origin == SKERRY_ORIGIN_COMMANDS ? _ ("A command is still running. Stop it, or let it finish.")
                                                      : _ ("The agent is still working. Stop it, or let it finish."));
}

static void
start_request (GTask *task, GCancellable *cancellable)
{
  static const SkerryHistoryHooks no_hooks;
  SkerryHistory *self = g_task_get_source_object (task);
  HistoryRequest *request = g_task_get_task_data (task);
  g_autoptr (GTask) work = g_task_new (self, cancellable, worked_cb, g_object_ref (task));

  request->scope = skerry_scope_new ();
  request->is_attached = skerry_workspace_is_attached (self->workspace);
  request->origin = self->origin;
  request->name = g_strdup (self->name);
  request->server = g_strdup (self->server);
  request->hooks = self->owner != NULL ? self->hooks : &no_hooks;
  request->turns = self->turns;
  g_set_object (&request->owner, self->owner);
  if (request->hooks->fill_scope != NULL)
    request->hooks->fill_scope (request->owner, request->scope);
  if (request->type == REQUEST_RESTORE)
    check_not_working (self, request);

  g_task_set_task_data (work, request, NULL);
  skerry_task_run_long_in_thread (work, work_in_thread);
}

static void
request_free (HistoryRequest *request)
{
  g_free (request->text);
  g_clear_pointer (&request->ids, g_array_unref);
  g_clear_object (&request->progress);
  g_clear_pointer (&request->diff, skerry_diff_unref);
  g_clear_pointer (&request->scope, skerry_scope_free);
  g_free (request->name);
  g_free (request->server);
  g_clear_object (&request->owner);
  g_free (request);
}

/* Takes what @given points to, except for its change. */
static void
queue_request (SkerryHistory *self, const HistoryRequest *given, GCancellable *cancellable,
               GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (SKERRY_IS_HISTORY (self));

  g_autoptr (GTask) task = g_task_new (self, cancellable, callback, user_data);
  HistoryRequest *request = g_memdup2 (given, sizeof *given);

  request->has_callback = callback != NULL;
  /* The caller has to know of a turn that has begun, so as to end it. */
  g_task_set_check_cancellable (task, request->type != REQUEST_BEGIN_TURN);
  g_task_set_task_data (task, request, (GDestroyNotify) request_free);
  skerry_task_queue_push (self->queue, task, start_request);
}

static void
workspace_changed_cb (SkerryHistory *self)
{
  g_signal_emit (self, changed_signal, 0);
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

  g_hash_table_remove (histories, skerry_workspace_get_id (self->workspace));
  g_clear_weak_pointer (&self->owner);
  g_object_unref (self->queue);
  skerry_timeline_free (self->timeline);
  g_object_unref (self->workspace);
  g_free (self->name);
  g_free (self->server);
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
  restored_signal = g_signal_new ("restored", SKERRY_TYPE_HISTORY, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                                  2, G_TYPE_POINTER, G_TYPE_UINT);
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
skerry_history_obtain (const char *id)
{
  if (histories == NULL)
    histories = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  SkerryHistory *self = g_hash_table_lookup (histories, id);

  if (self != NULL)
    return g_object_ref (self);
  self = g_object_new (SKERRY_TYPE_HISTORY, NULL);
  self->workspace = skerry_workspace_obtain (id);
  self->timeline = skerry_timeline_new (self->workspace);
  g_signal_connect_object (self->workspace, "changed", G_CALLBACK (workspace_changed_cb), self, G_CONNECT_SWAPPED);
  g_hash_table_insert (histories, g_strdup (id), self);
  return self;
}

SkerryWorkspace *
skerry_history_get_workspace (SkerryHistory *self)
{
  return self->workspace;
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
skerry_history_set_origin (SkerryHistory *self, SkerryOrigin origin, const char *name, const char *server)
{
  self->origin = origin;
  skerry_take_string (&self->name, g_strdup (name));
  skerry_take_string (&self->server, g_strdup (server));
}

void
skerry_history_set_hooks (SkerryHistory *self, const SkerryHistoryHooks *hooks, GObject *owner)
{
  self->hooks = hooks;
  g_set_weak_pointer (&self->owner, owner);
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
skerry_history_diff_async (SkerryHistory *self, guint checkpoint, SkerrySpan span, SkerryDiffFlags flags,
                           GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  HistoryRequest request = { REQUEST_DIFF, checkpoint, span, .diff_flags = flags,
                             .free_result = (GDestroyNotify) skerry_diff_unref };

  queue_request (self, &request, cancellable, callback, user_data);
}

void
skerry_history_list_waiting_async (SkerryHistory *self, gboolean with_patches, GCancellable *cancellable,
                                   GAsyncReadyCallback callback, gpointer user_data)
{
  HistoryRequest request = { REQUEST_LIST_WAITING, .flag = with_patches,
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

void
skerry_history_answer_async (SkerryHistory *self, const gint64 *ids, guint n_ids, gboolean accept,
                             GAsyncReadyCallback callback, gpointer user_data)
{
  HistoryRequest request = { REQUEST_ANSWER, .flag = accept, .free_result = (GDestroyNotify) skerry_outcome_free };

  request.ids = g_array_append_vals (g_array_new (FALSE, FALSE, sizeof *ids), ids, n_ids);
  queue_request (self, &request, NULL, callback, user_data);
}

SkerryOutcome *
skerry_history_restore_finish (SkerryHistory *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

void
skerry_history_list_commits_async (SkerryHistory *self, GCancellable *cancellable, GAsyncReadyCallback callback,
                                   gpointer user_data)
{
  HistoryRequest request = { REQUEST_LIST_COMMITS, .free_result = (GDestroyNotify) g_ptr_array_unref };

  queue_request (self, &request, cancellable, callback, user_data);
}

GPtrArray *
skerry_history_list_commits_finish (SkerryHistory *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

void
skerry_history_list_hidden_async (SkerryHistory *self, GCancellable *cancellable, GAsyncReadyCallback callback,
                                  gpointer user_data)
{
  HistoryRequest request = { REQUEST_LIST_HIDDEN, .free_result = (GDestroyNotify) g_strfreev };

  queue_request (self, &request, cancellable, callback, user_data);
}

GStrv
skerry_history_list_hidden_finish (SkerryHistory *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

void
skerry_history_begin_turn_async (SkerryHistory *self, const char *label, SkerryProgress *progress,
                                 GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  HistoryRequest request = { REQUEST_BEGIN_TURN, .text = g_strdup (label) };

  g_set_object (&request.progress, progress);
  queue_request (self, &request, cancellable, callback, user_data);
}

void
skerry_history_join_turn_async (SkerryHistory *self, const char *label, GAsyncReadyCallback callback,
                                gpointer user_data)
{
  HistoryRequest request = { REQUEST_BEGIN_TURN, .start = SKERRY_TURN_JOINED, .text = g_strdup (label) };

  queue_request (self, &request, NULL, callback, user_data);
}

void
skerry_history_resume_turn_async (SkerryHistory *self, const char *label, GAsyncReadyCallback callback,
                                  gpointer user_data)
{
  HistoryRequest request = { REQUEST_BEGIN_TURN, .start = SKERRY_TURN_RESUMED, .text = g_strdup (label) };

  queue_request (self, &request, NULL, callback, user_data);
}

void
skerry_history_end_turn_async (SkerryHistory *self, GAsyncReadyCallback callback, gpointer user_data)
{
  queue_request (self, &(HistoryRequest){ REQUEST_END_TURN }, NULL, callback, user_data);
}

void
skerry_history_begin_command_async (SkerryHistory *self, const char *label, GCancellable *cancellable,
                                    GAsyncReadyCallback callback, gpointer user_data)
{
  HistoryRequest request = { REQUEST_BEGIN_TURN, .start = SKERRY_TURN_COMMAND, .text = g_strdup (label) };

  queue_request (self, &request, cancellable, callback, user_data);
}

void
skerry_history_end_command_async (SkerryHistory *self, GAsyncReadyCallback callback, gpointer user_data)
{
  queue_request (self, &(HistoryRequest){ REQUEST_END_TURN, .start = SKERRY_TURN_COMMAND }, NULL, callback, user_data);
}

void
skerry_history_name_turn_async (SkerryHistory *self, const char *label, GAsyncReadyCallback callback,
                                gpointer user_data)
{
  queue_request (self, &(HistoryRequest){ REQUEST_NAME_TURN, .text = g_strdup (label) }, NULL, callback, user_data);
}

void
skerry_history_take_async (SkerryHistory *self, SkerryCheckpointKind kind, const char *prompt,
                           GAsyncReadyCallback callback, gpointer user_data)
{
  queue_request (self, &(HistoryRequest){ REQUEST_TAKE, .kind = kind, .text = g_strdup (prompt) }, NULL, callback,
                 user_data);
}

void
skerry_history_set_holds_data_async (SkerryHistory *self, gboolean holds_data, GAsyncReadyCallback callback,
                                     gpointer user_data)
{
  queue_request (self, &(HistoryRequest){ REQUEST_SET_HOLDS_DATA, .flag = holds_data }, NULL, callback, user_data);
}

void
skerry_history_prune_async (SkerryHistory *self, GAsyncReadyCallback callback, gpointer user_data)
{
  queue_request (self, &(HistoryRequest){ REQUEST_PRUNE }, NULL, callback, user_data);
}

void
skerry_history_retire_async (SkerryHistory *self, gboolean erase, GAsyncReadyCallback callback, gpointer user_data)
{
  queue_request (self, &(HistoryRequest){ REQUEST_RETIRE, .flag = erase }, NULL, callback, user_data);
}

gboolean
skerry_history_finish (SkerryHistory *self, GAsyncResult *result, GError **error)
{
  gboolean failed = g_task_had_error (G_TASK (result));

  g_task_propagate_pointer (G_TASK (result), error);
  return !failed;
}
