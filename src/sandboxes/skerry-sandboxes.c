#include "config.h"

#include "sandboxes/skerry-sandboxes.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-list-model.h"
#include "base/skerry-thread.h"
#include "sandboxes/skerry-sandbox-controller.h"
#include "sandboxes/spec/skerry-inheritance.h"
#include "store/skerry-stale-keys.h"
#include "workspace/offers/skerry-token-offers.h"

#define SHORTEST_CONTAINER_ID 12

struct _SkerrySandboxes
{
  GObject parent_instance;

  SkerrySandboxContext *context;
  GPtrArray *list;          /* The active SkerrySandbox. */
  GHashTable *controllers;  /* By the sandbox's ID. Those that are not active were left half made or half deleted. */
  GHashTable *watchers;     /* By the ID of a server that has sandboxes; "" is this computer. */
  GPtrArray *claimed_names; /* Of sandboxes that are being created or renamed. */
  gboolean loaded;
  guint n_running;
  guint n_requests;
  gint64 deleted_at; /* When a sandbox was last removed, on the monotonic clock. */
};

typedef struct
{
  char *typed_path;
  char *devcontainer;
  SkerryRules *hiding;
  gboolean surveys;
  gboolean finds_tokens;
  SkerryRuntime *runtime;
} ScanRequest;

enum
{
  PROP_0,
  PROP_LOADED,
  PROP_N_RUNNING,
  PROP_BUSY,
  N_PROPS
};

static GParamSpec *properties[N_PROPS];
static guint deleted_signal;

SKERRY_DEFINE_ARRAY_MODEL (SkerrySandboxes, SKERRY_TYPE_SANDBOX, list)
G_DEFINE_FINAL_TYPE_WITH_CODE (SkerrySandboxes, skerry_sandboxes, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, list_model_init))

static void
count_running (SkerrySandboxes *self)
{
  guint count = 0;

  for (guint i = 0; i < self->list->len; i++)
    count += skerry_sandbox_get_status (self->list->pdata[i]) == SKERRY_STATUS_RUNNING;
  if (count == self->n_running)
    return;
  self->n_running = count;
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_N_RUNNING]);
}

static char *
dup_free_name (SkerrySandboxes *self, const char *wanted)
{
  char *name = g_strdup (wanted);

  for (guint number = 2; !skerry_sandboxes_check_name (self, name, NULL, NULL); number++)
    {
      g_free (name);
      name = g_strdup_printf ("%.*s-%u", SKERRY_MAX_NAME_LENGTH - 8, wanted, number);
    }
  return name;
}

static void update_watchers (SkerrySandboxes *self);

static const SkerryRecord *
get_record (SkerrySandboxController *controller)
{
  return skerry_sandbox_get_record (skerry_sandbox_controller_get_sandbox (controller));
}

static void
add_to_list (SkerrySandboxes *self, SkerrySandbox *sandbox)
{
  gint64 created = skerry_sandbox_get_record (sandbox)->created;
  guint position = self->list->len;

  while (position > 0 && skerry_sandbox_get_record (self->list->pdata[position - 1])->created > created)
    position--;

  g_signal_connect_object (sandbox, "notify::status", G_CALLBACK (count_running), self, G_CONNECT_SWAPPED);
  g_ptr_array_insert (self->list, (int) position, g_object_ref (sandbox));
  g_list_model_items_changed (G_LIST_MODEL (self), position, 0, 1);
  count_running (self);
}

static void
remove_from_list (SkerrySandboxes *self, guint position)
{
  g_ptr_array_remove_index (self->list, position);
  g_list_model_items_changed (G_LIST_MODEL (self), position, 1, 0);
  count_running (self);
}

/* Makes the list and the table of controllers agree with the controller's phase. */
static void
follow_phase (SkerrySandboxes *self, SkerrySandboxController *controller)
{
  SkerrySandboxPhase phase = skerry_sandbox_controller_get_phase (controller);
  SkerrySandbox *sandbox = skerry_sandbox_controller_get_sandbox (controller);
  const char *id = skerry_sandbox_get_id (sandbox);
  gboolean is_known = g_hash_table_contains (self->controllers, id);
  guint position;
  gboolean is_listed = g_ptr_array_find (self->list, sandbox, &position);

  if (!is_known && phase != SKERRY_PHASE_DELETED)
    g_hash_table_insert (self->controllers, g_strdup (id), g_object_ref (controller));
  if (phase == SKERRY_PHASE_ACTIVE)
    {
      if (!is_listed)
        add_to_list (self, sandbox);
      return;
    }

  /* One that was left half made keeps its controller, for containers that the engine makes late. */
  if (is_listed && phase == SKERRY_PHASE_DELETED)
    g_hash_table_remove (self->controllers, id);
  if (is_listed)
    remove_from_list (self, position);
  if (is_listed || (is_known && phase == SKERRY_PHASE_DELETED))
    g_signal_emit (self, deleted_signal, 0, sandbox);
}

static void
operation_finished_cb (SkerrySandboxes *self, gboolean urgent, SkerrySandboxController *controller)
{
  if (skerry_sandbox_controller_get_phase (controller) != SKERRY_PHASE_ACTIVE)
    self->deleted_at = g_get_monotonic_time ();
  if (skerry_sandbox_controller_get_sandbox (controller) == NULL)
    {
      skerry_sandboxes_refresh (self);
      return;
    }

  follow_phase (self, controller);
  update_watchers (self);

  SkerryEngineWatcher *watcher = g_hash_table_lookup (self->watchers, get_record (controller)->server);

  if (watcher != NULL && urgent)
    skerry_engine_watcher_refresh (watcher);
  else if (watcher != NULL)
    skerry_engine_watcher_refresh_later (watcher);
}

/* Takes @record, which may be NULL. */
static SkerrySandboxController *
controller_new (SkerrySandboxes *self, SkerryRecord *record)
{
  SkerrySandboxController *controller = skerry_sandbox_controller_new (self->context, record);

  g_signal_connect_object (controller, "finished", G_CALLBACK (operation_finished_cb), self, G_CONNECT_SWAPPED);
  return controller;
}

/* A copy, since what is done to one can change the table. */
static GPtrArray *
list_controllers (SkerrySandboxes *self, const char *server)
{
  GPtrArray *found = g_ptr_array_new_with_free_func (g_object_unref);
  GHashTableIter iter;
  gpointer controller;

  for (g_hash_table_iter_init (&iter, self->controllers); g_hash_table_iter_next (&iter, NULL, &controller);)
    if (server == NULL || g_str_equal (get_record (controller)->server, server))
      g_ptr_array_add (found, g_object_ref (controller));
  return found;
}

static void
adopt (SkerrySandboxes *self, const char *server, const SkerryRecord *stray, const SkerryGroupList *list)
{
  SkerryRecord *record = skerry_record_copy (stray);
  g_autofree char *name = dup_free_name (self, stray->spec->name);

  g_debug ("Adopting the sandbox %s as %s", record->id, name);
  skerry_record_set_server_and_name (record, server, name);
  skerry_record_save_later (record, self->context->store);

  g_autoptr (SkerrySandboxController) controller = controller_new (self, record);

  skerry_sandbox_controller_apply_list (controller, list);
  follow_phase (self, controller);
}

static gboolean
listed_cb (const char *server, const SkerryGroupList *list, gpointer user_data)
{
  SkerrySandboxes *self = user_data;

  /* A list from before a deletion still has the containers of a sandbox that the store no longer does. */
  for (guint i = 0; i < list->strays->len && list->asked_at > self->deleted_at; i++)
    {
      const SkerryRecord *stray = list->strays->pdata[i];

      if (!g_hash_table_contains (self->controllers, stray->id))
        adopt (self, server, stray, list);
    }

  g_autoptr (GPtrArray) controllers = list_controllers (self, server);
  gboolean has_stray_network = FALSE;

  for (guint i = 0; i < controllers->len; i++)
    has_stray_network |= skerry_sandbox_controller_apply_list (controllers->pdata[i], list);
  return has_stray_network;
}

static void
event_cb (const char *server, const SkerryRuntimeEvent *event, gpointer user_data)
{
  SkerrySandboxes *self = user_data;
  SkerrySandboxController *controller = g_hash_table_lookup (self->controllers, event->group);

  if (controller != NULL && g_str_equal (get_record (controller)->server, server))
    skerry_sandbox_controller_handle_event (controller, event);
}

static void
reconnected_cb (const char *server, gpointer self)
{
  g_autoptr (GPtrArray) controllers = list_controllers (self, server);

  for (guint i = 0; i < controllers->len; i++)
    skerry_sandbox_controller_forget_runtime (controllers->pdata[i]);
}

/* Only this computer's engine holds up the whole list. Each sandbox on another machine waits by itself. */
static void
answered_cb (const char *server, gboolean answered, gpointer user_data)
{
  SkerrySandboxes *self = user_data;

  for (guint i = 0; i < self->list->len; i++)
    {
      SkerrySandbox *sandbox = self->list->pdata[i];

      if (g_strcmp0 (skerry_sandbox_get_server (sandbox), server) != 0)
        continue;
      skerry_sandbox_refresh (sandbox);
      skerry_sandbox_set_connecting (sandbox, !answered && skerry_sandbox_get_runtime (sandbox) == NULL);
    }
  if (*server != '\0' || !answered || self->loaded)
    return;
  self->loaded = TRUE;
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_LOADED]);
}

static gboolean
is_unwanted (gpointer id, gpointer watcher, gpointer wanted)
{
  return !g_hash_table_contains (wanted, id);
}

/* Watches this computer and the servers that have sandboxes, and no others. */
static void
update_watchers (SkerrySandboxes *self)
{
  static const SkerryEngineWatcherFuncs funcs = { listed_cb, event_cb, reconnected_cb, answered_cb };
  g_autoptr (GPtrArray) controllers = list_controllers (self, NULL);
  g_autoptr (GHashTable) wanted = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  GHashTableIter iter;
  gpointer id;

  g_hash_table_add (wanted, g_strdup (""));
  for (guint i = 0; i < controllers->len; i++)
    if (skerry_sandbox_controller_get_phase (controllers->pdata[i]) != SKERRY_PHASE_DELETED)
      g_hash_table_add (wanted, g_strdup (get_record (controllers->pdata[i])->server));

  g_hash_table_foreach_remove (self->watchers, is_unwanted, wanted);
  for (g_hash_table_iter_init (&iter, wanted); g_hash_table_iter_next (&iter, &id, NULL);)
    {
      SkerryServer *server = skerry_servers_find (self->context->servers, id, NULL);

      if (server != NULL && skerry_server_has_containers (server) && !g_hash_table_contains (self->watchers, id))
        g_hash_table_insert (self->watchers, g_strdup (id),
                             skerry_engine_watcher_new (server, self->context->store, &funcs, self));
    }
}

static void
profiles_changed_cb (SkerrySandboxes *self)
{
  g_autoptr (GPtrArray) controllers = list_controllers (self, NULL);

  for (guint i = 0; i < controllers->len; i++)
    skerry_sandbox_controller_follow_profiles (controllers->pdata[i]);
}

static void
skerry_sandboxes_dispose (GObject *object)
{
  SkerrySandboxes *self = SKERRY_SANDBOXES (object);

  g_hash_table_remove_all (self->watchers);

  G_OBJECT_CLASS (skerry_sandboxes_parent_class)->dispose (object);
}

static void
skerry_sandboxes_finalize (GObject *object)
{
  SkerrySandboxes *self = SKERRY_SANDBOXES (object);

  g_ptr_array_unref (self->list);
  g_hash_table_unref (self->controllers);
  g_ptr_array_unref (self->claimed_names);
  g_hash_table_unref (self->watchers);
  skerry_sandbox_context_unref (self->context);

  G_OBJECT_CLASS (skerry_sandboxes_parent_class)->finalize (object);
}

static void
skerry_sandboxes_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  SkerrySandboxes *self = SKERRY_SANDBOXES (object);

  if (id == PROP_N_RUNNING)
    g_value_set_uint (value, self->n_running);
  else
    g_value_set_boolean (value, id == PROP_LOADED ? self->loaded : skerry_sandboxes_get_busy (self));
}

static void
skerry_sandboxes_class_init (SkerrySandboxesClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;

  object_class->dispose = skerry_sandboxes_dispose;
  object_class->finalize = skerry_sandboxes_finalize;
  object_class->get_property = skerry_sandboxes_get_property;

  properties[PROP_LOADED] = g_param_spec_boolean ("loaded", NULL, NULL, FALSE, flags);
  properties[PROP_N_RUNNING] = g_param_spec_uint ("n-running", NULL, NULL, 0, G_MAXUINT, 0, flags);
  properties[PROP_BUSY] = g_param_spec_boolean ("busy", NULL, NULL, FALSE, flags);
  g_object_class_install_properties (object_class, N_PROPS, properties);

  deleted_signal = g_signal_new ("deleted", SKERRY_TYPE_SANDBOXES, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                                 1, SKERRY_TYPE_SANDBOX);
}

static void
skerry_sandboxes_init (SkerrySandboxes *self)
{
  self->watchers = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) skerry_engine_watcher_free);
  self->list = g_ptr_array_new_with_free_func (g_object_unref);
  self->controllers = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_object_unref);
  self->claimed_names = g_ptr_array_new_with_free_func (g_free);
}

void
skerry_sandboxes_refresh (SkerrySandboxes *self)
{
  GHashTableIter iter;
  gpointer watcher;

  for (g_hash_table_iter_init (&iter, self->watchers); g_hash_table_iter_next (&iter, NULL, &watcher);)
    skerry_engine_watcher_refresh (watcher);
}

static char *
find_user_cb (SkerrySandboxes *self, SkerryServer *server)
{
  for (guint i = 0; i < self->list->len; i++)
    if (g_strcmp0 (skerry_sandbox_get_server (self->list->pdata[i]), skerry_server_get_id (server)) == 0)
      return g_strdup_printf (_ ("The sandbox “%s” is on this server. Delete it first."),
                              skerry_sandbox_get_name (self->list->pdata[i]));
  return NULL;
}

SkerrySandboxes *
skerry_sandboxes_new (SkerryServers *servers, SkerryProfiles *profiles, SkerryStore *store, SkerryKeyring *keyring,
                      SkerryLedger *ledger)
{
  SkerrySandboxes *self = g_object_new (SKERRY_TYPE_SANDBOXES, NULL);
  g_auto (GStrv) ids = skerry_store_dup_ids (store, SKERRY_RECORD_KIND);

  self->context = skerry_sandbox_context_new (store, keyring, profiles, servers, ledger);
  skerry_stale_keys_sweep_soon (keyring, store);
  for (char **id = ids; *id != NULL; id++)
    {
      g_autoptr (GError) error = NULL;
      SkerryRecord *record = skerry_record_load (store, *id, &error);
      g_autoptr (SkerrySandboxController) controller = record != NULL ? controller_new (self, record) : NULL;

      if (controller != NULL)
        follow_phase (self, controller);
      else
        g_warning ("The record of sandbox %s is left alone: %s", *id, error->message);
    }

  g_signal_connect_object (servers, "find-user", G_CALLBACK (find_user_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (servers, "items-changed", G_CALLBACK (update_watchers), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (profiles, "changed", G_CALLBACK (profiles_changed_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (profiles, "env-changed", G_CALLBACK (profiles_changed_cb), self, G_CONNECT_SWAPPED);
  update_watchers (self);
  return self;
}

gboolean
skerry_sandboxes_get_loaded (SkerrySandboxes *self)
{
  return self->loaded;
}

gboolean
skerry_sandboxes_get_busy (SkerrySandboxes *self)
{
  return self->n_requests > 0;
}

SkerryLedger *
skerry_sandboxes_get_ledger (SkerrySandboxes *self)
{
  return self->context->ledger;
}

SkerryHostRules *
skerry_sandboxes_get_shared_rules (SkerrySandboxes *self)
{
  return self->context->shared_rules;
}

SkerrySandbox *
skerry_sandboxes_find (SkerrySandboxes *self, const char *reference)
{
  gboolean may_be_container = strlen (reference) >= SHORTEST_CONTAINER_ID;
  SkerrySandbox *found = NULL;

  for (guint i = 0; i < self->list->len; i++)
    {
      SkerrySandbox *sandbox = self->list->pdata[i];

      if (g_str_equal (skerry_sandbox_get_id (sandbox), reference))
        return sandbox;
      if (g_str_equal (skerry_sandbox_get_name (sandbox), reference) ||
          (found == NULL && may_be_container &&
           g_str_has_prefix (skerry_sandbox_get_container_id (sandbox) ?: "", reference)))
        found = sandbox;
    }
  return found;
}

gboolean
skerry_sandboxes_check_name (SkerrySandboxes *self, const char *name, SkerrySandbox *edited, GError **error)
{
  SkerrySandbox *other = skerry_sandboxes_find (self, name);

  if (other != NULL ? other == edited
                    : !g_ptr_array_find_with_equal_func (self->claimed_names, name, g_str_equal, NULL))
    return TRUE;
  return skerry_fail (error, SKERRY_ERROR_CONFLICT, _ ("There is already a sandbox named “%s”."), name);
}

static void
scan_request_free (ScanRequest *request)
{
  g_free (request->typed_path);
  g_free (request->devcontainer);
  g_clear_pointer (&request->hiding, skerry_rules_unref);
  g_clear_object (&request->runtime);
  g_free (request);
}

static void
scan_in_thread (GTask *task, gpointer self, gpointer data, GCancellable *cancellable)
{
  ScanRequest *request = data;
  g_autoptr (SkerryDisk) disk = skerry_disk_new (request->runtime);
  g_auto (GStrv) agent_files = skerry_agent_kinds_dup_project_files ();
  GError *error = NULL;
  SkerryProjectScan *scan = skerry_project_scan_new (request->typed_path, (const char *const *) agent_files,
                                                     request->devcontainer, request->hiding, disk, &error);

  if (scan != NULL && request->finds_tokens)
    scan->token_offers = skerry_token_offers_find (scan, disk, cancellable);
  if (scan != NULL && request->surveys)
    scan->survey = skerry_survey_new (scan->path, disk, cancellable, &error);
  if (error != NULL)
    g_clear_pointer (&scan, skerry_project_scan_free);
  skerry_spec_blame_project (&error);
  skerry_task_return (task, scan, (GDestroyNotify) skerry_project_scan_free, error);
}

static void
scan_on (GTask *task, SkerryServer *server)
{
  ScanRequest *request = g_task_get_task_data (task);
  GError *error = NULL;

  /* This computer's folders can be looked at without an engine. */
  g_set_object (&request->runtime,
                skerry_server_require_runtime (server, skerry_server_is_remote (server) ? &error : NULL));

  if (error != NULL)
    g_task_return_error (task, error);
  else
    skerry_task_run_in_thread (task, scan_in_thread);
}

static void
ensured_for_scan_cb (GObject *server, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;

  scan_on (task, SKERRY_SERVER (server));
}

static void
begin_scan (SkerrySandboxes *self, GTask *task, const char *profile, SkerrySandbox *edited, const char *typed_path,
            const char *devcontainer, SkerryRules *hiding, gboolean surveys, gboolean finds_tokens)
{
  ScanRequest *request = g_new0 (ScanRequest, 1);
  GError *error = NULL;
  g_autofree char *server_id =
      skerry_inheritance_choose_server (self->context->profiles, profile ?: "",
                                        edited ? skerry_sandbox_get_record (edited) : NULL, &error);
  SkerryServer *server = server_id != NULL ? skerry_servers_find (self->context->servers, server_id, &error) : NULL;

  request->typed_path = g_strdup (typed_path);
  request->devcontainer = g_strdup (devcontainer);
  request->hiding = hiding != NULL ? skerry_rules_ref (hiding) : NULL;
  request->surveys = surveys;
  request->finds_tokens = finds_tokens;
  g_task_set_task_data (task, request, (GDestroyNotify) scan_request_free);
  if (server == NULL)
    g_task_return_error (task, error);
  else if (*server_id == '\0')
    scan_on (task, server);
  else
    skerry_server_ensure_async (server, g_task_get_cancellable (task), ensured_for_scan_cb, g_object_ref (task));
}

void
skerry_sandboxes_find_tokens_async (SkerrySandboxes *self, const char *profile, SkerrySandbox *sandbox,
                                    const char *typed_path, GCancellable *cancellable, GAsyncReadyCallback callback,
                                    gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (self, cancellable, callback, user_data);

  g_task_set_source_tag (task, skerry_sandboxes_find_tokens_async);
  begin_scan (self, task, profile, sandbox, typed_path, NULL, NULL, FALSE, TRUE);
}

GPtrArray *
skerry_sandboxes_find_tokens_finish (SkerrySandboxes *self, GAsyncResult *result, GError **error)
{
  g_autoptr (SkerryProjectScan) scan = g_task_propagate_pointer (G_TASK (result), error);

  return scan != NULL ? g_steal_pointer (&scan->token_offers) : NULL;
}

void
skerry_sandboxes_scan_project_async (SkerrySandboxes *self, const char *profile, SkerrySandbox *edited,
                                     const char *typed_path, SkerryRules *hiding, gboolean surveys,
                                     GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (self, cancellable, callback, user_data);

  g_task_set_source_tag (task, skerry_sandboxes_scan_project_async);
  begin_scan (self, task, profile, edited, typed_path, "", hiding, surveys, surveys);
}

void
skerry_sandboxes_survey_project_async (SkerrySandboxes *self, const char *profile, const char *typed_path,
                                       const char *devcontainer, SkerryRules *hiding, GCancellable *cancellable,
                                       GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (self, cancellable, callback, user_data);

  g_task_set_source_tag (task, skerry_sandboxes_survey_project_async);
  begin_scan (self, task, profile, NULL, typed_path, devcontainer, hiding, TRUE, TRUE);
}

SkerryProjectScan *
skerry_sandboxes_scan_project_finish (SkerrySandboxes *self, GAsyncResult *result, GError **error)
{
  SkerryProjectScan *scan = g_task_propagate_pointer (G_TASK (result), error);

  if (scan != NULL)
    skerry_project_scan_take_suggested_name (scan, dup_free_name (self, scan->suggested_name));
  return scan;
}

static void
count_request (SkerrySandboxes *self, int change)
{
  gboolean was_busy = skerry_sandboxes_get_busy (self);

  self->n_requests += change;
  if (skerry_sandboxes_get_busy (self) != was_busy)
    g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_BUSY]);
}

static void
request_finished_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  SkerrySandboxes *self = g_task_get_source_object (task);
  SkerrySandboxController *controller = SKERRY_SANDBOX_CONTROLLER (source);
  char *claimed_name = g_task_get_task_data (task);
  GError *error = NULL;

  if (claimed_name != NULL)
    g_ptr_array_remove (self->claimed_names, claimed_name);
  if (skerry_sandbox_controller_run_finish (controller, result, &error))
    g_task_return_pointer (task, g_object_ref (skerry_sandbox_controller_get_sandbox (controller)), g_object_unref);
  else
    g_task_return_error (task, error);
  count_request (self, -1);
}

/* The controller that is to run a request with @spec (or NULL) for @sandbox (NULL for a new one). */
static SkerrySandboxController *
admit (SkerrySandboxes *self, SkerrySandbox *sandbox, SkerrySpec *spec, GError **error)
{
  if (spec != NULL && !skerry_spec_check (spec, error))
    return NULL;
  if (spec != NULL && !skerry_sandboxes_check_name (self, spec->name, sandbox, error))
    return NULL;
  if (sandbox == NULL)
    return controller_new (self, NULL);

  SkerrySandboxController *controller = g_hash_table_lookup (self->controllers, skerry_sandbox_get_id (sandbox));

  if (controller != NULL)
    return g_object_ref (controller);
  skerry_fail (error, SKERRY_ERROR_NOT_FOUND, _ ("The sandbox has been deleted."));
  return NULL;
}

static void
submit (SkerrySandboxes *self, SkerrySandbox *sandbox, SkerryOperationRequest request, GCancellable *cancellable,
        GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (request.kind == SKERRY_RUN_CREATE || SKERRY_IS_SANDBOX (sandbox));

  g_autoptr (GTask) task = g_task_new (self, NULL, callback, user_data);
  g_autoptr (SkerrySpec) spec = request.spec != NULL ? skerry_spec_copy (request.spec) : NULL;
  GError *error = NULL;
  g_autoptr (SkerrySandboxController) controller = admit (self, sandbox, spec, &error);

  if (controller == NULL)
    {
      g_task_return_error (task, error);
      return;
    }
  if (spec != NULL)
    {
      char *name = g_strdup (spec->name);

      g_ptr_array_add (self->claimed_names, name);
      g_task_set_task_data (task, name, NULL);
    }

  /* Checking has tidied the copy. */
  request.spec = spec;
  count_request (self, 1);
  skerry_sandbox_controller_run_async (controller, &request, cancellable, request_finished_cb, g_steal_pointer (&task));
}

void
skerry_sandboxes_create_async (SkerrySandboxes *self, const SkerrySpec *spec, SkerryKeyStorage key_storage,
                               SkerryProgress *progress, GCancellable *cancellable, GAsyncReadyCallback callback,
                               gpointer user_data)
{
  submit (self, NULL, (SkerryOperationRequest){ SKERRY_RUN_CREATE, spec, key_storage, progress }, cancellable, callback,
          user_data);
}

SkerrySandbox *
skerry_sandboxes_create_finish (SkerrySandboxes *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

void
skerry_sandboxes_edit_async (SkerrySandboxes *self, SkerrySandbox *sandbox, const SkerrySpec *spec,
                             SkerryKeyStorage key_storage, SkerryProgress *progress, GCancellable *cancellable,
                             GAsyncReadyCallback callback, gpointer user_data)
{
  submit (self, sandbox, (SkerryOperationRequest){ SKERRY_RUN_EDIT, spec, key_storage, progress }, cancellable,
          callback, user_data);
}

void
skerry_sandboxes_start_async (SkerrySandboxes *self, SkerrySandbox *sandbox, SkerryProgress *progress,
                              GAsyncReadyCallback callback, gpointer user_data)
{
  submit (self, sandbox, (SkerryOperationRequest){ SKERRY_RUN_START, .progress = progress }, NULL, callback, user_data);
}

void
skerry_sandboxes_stop_async (SkerrySandboxes *self, SkerrySandbox *sandbox, GAsyncReadyCallback callback,
                             gpointer user_data)
{
  submit (self, sandbox, (SkerryOperationRequest){ SKERRY_RUN_STOP }, NULL, callback, user_data);
}

void
skerry_sandboxes_restart_async (SkerrySandboxes *self, SkerrySandbox *sandbox, GAsyncReadyCallback callback,
                                gpointer user_data)
{
  submit (self, sandbox, (SkerryOperationRequest){ SKERRY_RUN_RESTART }, NULL, callback, user_data);
}

void
skerry_sandboxes_delete_async (SkerrySandboxes *self, SkerrySandbox *sandbox, GAsyncReadyCallback callback,
                               gpointer user_data)
{
  submit (self, sandbox, (SkerryOperationRequest){ SKERRY_RUN_DELETE }, NULL, callback, user_data);
}

void
skerry_sandboxes_set_forward_async (SkerrySandboxes *self, SkerrySandbox *sandbox, guint port, gboolean forwarded,
                                    GAsyncReadyCallback callback, gpointer user_data)
{
  SkerryOperationRequest request = { forwarded ? SKERRY_RUN_FORWARD : SKERRY_RUN_UNFORWARD, .port = port };

  submit (self, sandbox, request, NULL, callback, user_data);
}

void
skerry_sandboxes_change_mcp_async (SkerrySandboxes *self, SkerrySandbox *sandbox, const SkerryMcpChange *change,
                                   GAsyncReadyCallback callback, gpointer user_data)
{
  submit (self, sandbox, (SkerryOperationRequest){ SKERRY_RUN_CHANGE_MCP, .mcp_change = change }, NULL, callback,
          user_data);
}

gboolean
skerry_sandboxes_finish (SkerrySandboxes *self, GAsyncResult *result, GError **error)
{
  g_autoptr (SkerrySandbox) sandbox = g_task_propagate_pointer (G_TASK (result), error);

  return sandbox != NULL;
}
