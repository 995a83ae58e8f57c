#include "sandboxes/changes/skerry-changes.h"

#include "environment/services/skerry-sidecars.h"
#include "sandboxes/changes/skerry-turn-watch.h"
#include "workspace/history/skerry-sweep.h"
#include "workspace/sidecars/skerry-sidecar-data.h"

#define SWEEP_INTERVAL_SECONDS (24 * 60 * 60)

struct _SkerryChanges
{
  GObject parent_instance;

  GHashTable *watches; /* SkerrySandbox to SkerryTurnWatch */
  GCancellable *cancellable;
  guint sweep_id;
};

G_DEFINE_FINAL_TYPE (SkerryChanges, skerry_changes, G_TYPE_OBJECT)

static guint failed_signal;

static void
fill_scope (GObject *owner, SkerryScope *scope)
{
  SkerrySandbox *sandbox = SKERRY_SANDBOX (owner);
  g_autoptr (GPtrArray) services = skerry_sidecars_resolve (skerry_sandbox_get_spec (sandbox)->environment);

  scope->is_mounted = !skerry_sandbox_has_copy (sandbox);
  if (skerry_sandbox_get_status (sandbox) == SKERRY_STATUS_RUNNING)
    g_set_object (&scope->runtime, skerry_sandbox_get_runtime (sandbox));
  for (guint i = 0; i < services->len; i++)
    {
      const SkerrySidecar *service = services->pdata[i];
      const SkerryServiceKind *kind = skerry_sidecar_find_kind (service);
      const char *container = scope->runtime != NULL ? skerry_sandbox_get_sidecar_id (sandbox, service->name) : NULL;

      if (kind != NULL)
        g_hash_table_insert (scope->sidecars, skerry_sidecar_data_dup_id (service->name, kind->id),
                             g_strdup (container));
      else
        g_ptr_array_add (scope->uncovered, g_strdup (service->name));
    }
}

static gboolean
is_working (GObject *owner)
{
  SkerrySandbox *sandbox = SKERRY_SANDBOX (owner);
  SkerryAgent *agent = skerry_sandbox_get_agent (sandbox);

  return skerry_sandbox_get_status (sandbox) == SKERRY_STATUS_RUNNING && agent != NULL && skerry_agent_get_busy (agent);
}

/* Blocks. */
static SkerrySecrets *
lookup_secrets (GObject *owner, GCancellable *cancellable, GError **error)
{
  return skerry_sandbox_lookup_secrets (SKERRY_SANDBOX (owner), cancellable, error);
}

static void
update_origin (SkerryHistory *history, GParamSpec *pspec, SkerrySandbox *sandbox)
{
  skerry_history_set_origin (history, SKERRY_ORIGIN_AGENT, skerry_sandbox_get_name (sandbox),
                             skerry_sandbox_get_server (sandbox));
}

static void
problem_changed_cb (SkerryChanges *self, GParamSpec *pspec, SkerryHistory *history)
{
  const char *problem = skerry_history_get_problem (history);
  GHashTableIter iter;
  gpointer sandbox;
  gpointer watch;

  for (g_hash_table_iter_init (&iter, self->watches);
       problem != NULL && g_hash_table_iter_next (&iter, &sandbox, &watch);)
    if (skerry_turn_watch_get_history (watch) == history)
      {
        g_message ("%s: %s", skerry_sandbox_get_name (sandbox), problem);
        g_signal_emit (self, failed_signal, 0, sandbox, problem);
        return;
      }
}

SkerryHistory *
skerry_changes_get_history (SkerryChanges *self, SkerrySandbox *sandbox)
{
  static const SkerryHistoryHooks hooks = { fill_scope, is_working, lookup_secrets };
  SkerryTurnWatch *watch = g_hash_table_lookup (self->watches, sandbox);

  if (watch != NULL)
    return skerry_turn_watch_get_history (watch);

  g_autoptr (SkerryHistory) history = skerry_history_obtain (skerry_sandbox_get_id (sandbox));

  skerry_history_set_hooks (history, &hooks, G_OBJECT (sandbox));
  update_origin (history, NULL, sandbox);
  g_signal_connect_object (sandbox, "notify", G_CALLBACK (update_origin), history, G_CONNECT_SWAPPED);
  g_signal_connect_object (history, "notify::problem", G_CALLBACK (problem_changed_cb), self, G_CONNECT_SWAPPED);
  /* That opens the journal, which imports old checkpoints and counts what waits. */
  skerry_history_prune_async (history, NULL, NULL);
  watch = skerry_turn_watch_new (sandbox, history);
  g_hash_table_insert (self->watches, sandbox, watch);
  return skerry_turn_watch_get_history (watch);
}

static void
items_changed_cb (SkerryChanges *self, guint position, guint removed, guint added, GListModel *sandboxes)
{
  for (guint i = position; i < position + added; i++)
    {
      g_autoptr (SkerrySandbox) sandbox = g_list_model_get_item (sandboxes, i);

      skerry_changes_get_history (self, sandbox);
    }
}

static void
deleted_cb (SkerryChanges *self, SkerrySandbox *sandbox)
{
  skerry_turn_log_erase (skerry_sandbox_get_turn_log (sandbox));
  skerry_history_retire_async (skerry_changes_get_history (self, sandbox), FALSE, NULL, NULL);
  g_hash_table_remove (self->watches, sandbox);
}

static gboolean
sweep_cb (gpointer user_data)
{
  skerry_sweep_journals (SKERRY_CHANGES (user_data)->cancellable);
  return G_SOURCE_CONTINUE;
}

static void
skerry_changes_finalize (GObject *object)
{
  SkerryChanges *self = SKERRY_CHANGES (object);

  g_cancellable_cancel (self->cancellable);
  g_object_unref (self->cancellable);
  g_clear_handle_id (&self->sweep_id, g_source_remove);
  g_hash_table_unref (self->watches);
  G_OBJECT_CLASS (skerry_changes_parent_class)->finalize (object);
}

static void
skerry_changes_class_init (SkerryChangesClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_changes_finalize;
  failed_signal = g_signal_new ("failed", SKERRY_TYPE_CHANGES, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 2,
                                SKERRY_TYPE_SANDBOX, G_TYPE_STRING);
}

static void
skerry_changes_init (SkerryChanges *self)
{
  self->watches = g_hash_table_new_full (NULL, NULL, NULL, g_object_unref);
  self->cancellable = g_cancellable_new ();
}

SkerryChanges *
skerry_changes_new (SkerrySandboxes *sandboxes)
{
  SkerryChanges *self = g_object_new (SKERRY_TYPE_CHANGES, NULL);
  GListModel *list = G_LIST_MODEL (sandboxes);

  g_signal_connect_object (sandboxes, "items-changed", G_CALLBACK (items_changed_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (sandboxes, "deleted", G_CALLBACK (deleted_cb), self, G_CONNECT_SWAPPED);
  items_changed_cb (self, 0, 0, g_list_model_get_n_items (list), list);
  self->sweep_id = g_timeout_add_seconds (SWEEP_INTERVAL_SECONDS, sweep_cb, self);
  sweep_cb (self);
  return self;
}
