/* Keeps the sandboxes in step with the engine. An event only says when to look: the list of containers says what is. */
#include "config.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <unistd.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "base/skerry-thread.h"
#include "runtime/skerry-labels.h"
#include "sandboxes/skerry-containers.h"
#include "sandboxes/skerry-hardening.h"
#include "sandboxes/skerry-parts.h"
#include "sandboxes/skerry-sandboxes-private.h"

struct _SkerryWatcher
{
  SkerrySandboxes *sandboxes;
  SkerryServer *server;
  SkerryEngine *engine;
  const char *id; /* As records have it. */
  GCancellable *refreshing;
  gboolean refresh_again;
  guint refresh_source;
  gboolean networks_are_tidy; /* Only a crash or a lost engine leaves one behind, so they are not listed after that. */
};

/* Made on a thread, and applied on the main one. */
typedef struct
{
  SkerryDocker *docker;
  SkerryStore *store;
  char *server;
  gint64 asked_at;
  GHashTable *groups;
  GPtrArray *strays; /* A SkerryRecord for each group that the store lacks. */
  gboolean lists_networks;
  JsonNode *networks;
} ContainerList;

static void
container_list_free (ContainerList *container_list)
{
  g_object_unref (container_list->docker);
  g_object_unref (container_list->store);
  g_free (container_list->server);
  g_clear_pointer (&container_list->groups, g_hash_table_unref);
  g_ptr_array_unref (container_list->strays);
  g_clear_pointer (&container_list->networks, json_node_unref);
  g_free (container_list);
}

/* Another computer's, another user's, or that of this user's Skerry with other data that still exists. */
static gboolean
belongs_to_another (const SkerryContainer *container, const SkerryDockerInfo *engine)
{
  const char *state = skerry_json_get_string (container->labels, SKERRY_LABEL_STATE);
  g_autofree char *own_state = skerry_hardening_dup_state (engine);

  if (g_strcmp0 (state, own_state) == 0)
    return FALSE;
  return engine->remote || (state != NULL && (*state != '/' || access (state, F_OK) == 0 || errno == EACCES));
}

static SkerryRecord *
recover_record (const char *id, const SkerryContainer *container, const SkerryDockerInfo *engine)
{
  g_autoptr (JsonObject) object =
      skerry_json_parse_object (skerry_json_get_string (container->labels, SKERRY_LABEL_RECORD) ?: "", -1, NULL);
  g_autoptr (SkerryRecord) record = object != NULL ? skerry_record_from_json (object, NULL) : NULL;

  if (record != NULL && g_str_equal (record->id, id) && g_str_equal (record->generation, container->generation) &&
      skerry_spec_check (record->spec, NULL))
    {
      skerry_record_set_engine (record, engine);
      return g_steal_pointer (&record);
    }
  if (*container->generation != '\0')
    return NULL;

  g_autoptr (SkerrySpec) spec = skerry_spec_new ();

  g_free (spec->name);
  g_free (spec->project);
  spec->name = skerry_name_suggest (container->name);
  spec->project = g_strdup (skerry_json_get_string (container->labels, SKERRY_LABEL_PROJECT) ?: "");

  SkerryRecord *minimal = skerry_record_new (id, spec, engine);

  g_free (minimal->image);
  minimal->image = g_strdup (container->image);
  minimal->created = minimal->updated = container->created * G_USEC_PER_SEC;
  return minimal;
}

static void
take_container_list (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  ContainerList *container_list = data;
  g_autofree char *path = skerry_groups_dup_path ();
  g_autoptr (JsonNode) answer = skerry_docker_call (container_list->docker, "GET", path, NULL, cancellable, NULL);
  g_auto (GStrv) known = skerry_store_dup_ids (container_list->store, SKERRY_RECORD_KIND);
  GHashTableIter iter;
  gpointer id, group;

  if (container_list->lists_networks)
    container_list->networks = skerry_part_list (container_list->docker, "networks", "label", SKERRY_LABEL_GROUP, NULL);
  if (answer != NULL)
    {
      container_list->groups = skerry_groups_parse (answer);
      for (g_hash_table_iter_init (&iter, container_list->groups); g_hash_table_iter_next (&iter, &id, &group);)
        {
          const SkerryContainer *container = skerry_group_find (group, NULL, NULL);

          if (container == NULL || container->status == SKERRY_STATUS_REMOVING ||
              g_strv_contains ((const char *const *) known, id) ||
              belongs_to_another (container, skerry_docker_get_info (container_list->docker)))
            continue;

          SkerryRecord *record = recover_record (id, container, skerry_docker_get_info (container_list->docker));

          if (record != NULL)
            g_ptr_array_add (container_list->strays, record);
        }
    }
  g_task_return_boolean (task, TRUE);
}

static void
save_in_background (SkerrySandboxes *self, const SkerryRecord *record)
{
  g_autoptr (JsonObject) object = skerry_record_to_json (record);

  skerry_store_put_async (self->context.store, SKERRY_RECORD_KIND, record->id, object, NULL, NULL);
}

static gboolean
has_id (gconstpointer sandbox, gconstpointer id)
{
  return g_str_equal (((const SkerrySandbox *) sandbox)->record->id, id);
}

static void
adopt_strays (SkerrySandboxes *self, ContainerList *container_list)
{
  for (guint i = 0; i < container_list->strays->len; i++)
    {
      const SkerryRecord *stray = container_list->strays->pdata[i];

      if (g_ptr_array_find_with_equal_func (self->list, stray->id, has_id, NULL) ||
          g_ptr_array_find_with_equal_func (self->pending_delete, stray->id, has_id, NULL))
        continue;

      SkerryRecord *record = skerry_record_copy (stray);

      g_free (record->server);
      record->server = g_strdup (container_list->server);
      g_free (record->spec->name);
      record->spec->name = skerry_sandboxes_dup_free_name (self, stray->spec->name);
      save_in_background (self, record);
      skerry_sandboxes_add (self, record, container_list->docker,
                            g_hash_table_lookup (container_list->groups, record->id));
    }
}

static void
update_sandbox (SkerrySandboxes *self, SkerrySandbox *sandbox, const ContainerList *container_list)
{
  const SkerryDockerInfo *engine = skerry_docker_get_info (container_list->docker);
  GPtrArray *group = g_hash_table_lookup (container_list->groups, sandbox->record->id);
  gboolean present = skerry_group_find (group, sandbox->record->generation, NULL) != NULL;

  /* An engine that was installed again has a new ID, but is plainly the sandbox's. */
  if (present && !g_str_equal (sandbox->record->engine_id, engine->id))
    {
      skerry_record_set_engine (sandbox->record, engine);
      save_in_background (self, sandbox->record);
    }

  sandbox->elsewhere = !g_str_equal (sandbox->record->engine_id, engine->id);
  skerry_sandbox_set_group (sandbox, sandbox->elsewhere ? NULL : container_list->docker,
                            sandbox->elsewhere ? NULL : group);

  gboolean unattached = sandbox->status == SKERRY_STATUS_RUNNING && sandbox->attached_id == NULL;

  if (present && container_list->asked_at > sandbox->reconcile_after &&
      (unattached || skerry_group_has_leftovers (group, sandbox->record->generation)))
    skerry_sandboxes_reconcile (self, sandbox);
}

/* The engine finishes a request of a Skerry that crashed, so a container can still appear after the first clearing. */
static void
clear_away (SkerrySandboxes *self, SkerrySandbox *pending_delete, const ContainerList *container_list)
{
  if (!g_str_equal (pending_delete->record->server, container_list->server) ||
      !g_queue_is_empty (&pending_delete->jobs) ||
      container_list->asked_at < MAX (pending_delete->reconcile_after, pending_delete->settled_at) ||
      !g_str_equal (pending_delete->record->engine_id, skerry_docker_get_info (container_list->docker)->id) ||
      (pending_delete->deleted && !g_hash_table_contains (container_list->groups, pending_delete->record->id)))
    return;
  pending_delete->deleted = FALSE;
  skerry_sandboxes_queue (self, pending_delete, skerry_sandbox_operation_delete);
}

static void
apply_container_list (SkerrySandboxes *self, ContainerList *container_list)
{
  /* What was read before a job ended is older than what the job left, and another reading follows each job. */
  if (container_list->asked_at > self->deleted_at)
    adopt_strays (self, container_list);

  for (guint i = 0; i < self->list->len; i++)
    {
      SkerrySandbox *sandbox = self->list->pdata[i];

      if (g_str_equal (sandbox->record->server, container_list->server) && g_queue_is_empty (&sandbox->jobs) &&
          container_list->asked_at >= sandbox->settled_at)
        update_sandbox (self, sandbox, container_list);
    }

  for (guint i = 0; i < self->pending_delete->len; i++)
    clear_away (self, self->pending_delete->pdata[i], container_list);
}

static gboolean
is_watched (SkerryWatcher *self, SkerrySandbox *sandbox)
{
  return g_str_equal (sandbox->record->server, self->id);
}

static void
drop_stray_networks (SkerryWatcher *self, const ContainerList *container_list)
{
  JsonArray *networks = skerry_json_as_array (container_list->networks);

  self->networks_are_tidy |= container_list->networks != NULL;
  for (guint i = 0; i < skerry_json_length (networks); i++)
    {
      JsonObject *labels = skerry_json_get_object (skerry_json_object_at (networks, i), "Labels");
      SkerrySandbox *sandbox =
          skerry_sandboxes_find (self->sandboxes, skerry_json_get_string (labels, SKERRY_LABEL_GROUP) ?: "");

      if (sandbox == NULL || !is_watched (self, sandbox) || sandbox->elsewhere ||
          skerry_containers_have_network (sandbox->record))
        continue;
      self->networks_are_tidy = FALSE;
      if (g_queue_is_empty (&sandbox->jobs) &&
          container_list->asked_at > MAX (sandbox->reconcile_after, sandbox->settled_at))
        skerry_sandboxes_queue (self->sandboxes, sandbox, skerry_sandbox_operation_drop_network);
    }
}

/* Only this computer's engine holds up the list. Another machine's sandboxes wait each for itself. */
static void
set_answered (SkerryWatcher *self, gboolean answered)
{
  SkerrySandboxes *sandboxes = self->sandboxes;

  for (guint i = 0; *self->id != '\0' && i < sandboxes->list->len; i++)
    {
      SkerrySandbox *sandbox = sandboxes->list->pdata[i];

      if (is_watched (self, sandbox))
        {
          skerry_sandbox_update (sandbox);
          skerry_sandbox_set_connecting (sandbox, !answered && sandbox->docker == NULL);
        }
    }
  if (*self->id != '\0' || !answered || sandboxes->loaded)
    return;
  sandboxes->loaded = TRUE;
  g_object_notify (G_OBJECT (sandboxes), "loaded");
}

static void
container_list_taken_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  ContainerList *container_list = g_task_get_task_data (G_TASK (result));

  if (!g_task_propagate_boolean (G_TASK (result), NULL))
    return;

  SkerryWatcher *self = user_data;

  g_clear_object (&self->refreshing);
  if (container_list->groups != NULL)
    apply_container_list (self->sandboxes, container_list);
  else
    skerry_watcher_refresh_later (self);
  drop_stray_networks (self, container_list);
  set_answered (self, TRUE);
  if (self->refresh_again)
    skerry_watcher_refresh (self);
}

void
skerry_watcher_refresh (SkerryWatcher *self)
{
  SkerryDocker *docker = skerry_engine_get_docker (self->engine);

  self->refresh_again = self->refreshing != NULL;
  if (docker == NULL || self->refreshing != NULL)
    return;
  self->refreshing = g_cancellable_new ();

  g_autoptr (GTask) task = g_task_new (NULL, self->refreshing, container_list_taken_cb, self);
  ContainerList *container_list = g_new (ContainerList, 1);

  *container_list = (ContainerList){ g_object_ref (docker),
                                     g_object_ref (self->sandboxes->context.store),
                                     g_strdup (self->id),
                                     g_get_monotonic_time (),
                                     NULL,
                                     g_ptr_array_new_with_free_func ((GDestroyNotify) skerry_record_free),
                                     .lists_networks = !self->networks_are_tidy };
  g_task_set_task_data (task, container_list, (GDestroyNotify) container_list_free);
  skerry_task_run_in_thread (task, take_container_list);
}

static void
refresh_cb (gpointer user_data)
{
  SkerryWatcher *self = user_data;

  self->refresh_source = 0;
  skerry_watcher_refresh (self);
}

void
skerry_watcher_refresh_later (SkerryWatcher *self)
{
  g_clear_handle_id (&self->refresh_source, g_source_remove);
  self->refresh_source = g_timeout_add_once (SKERRY_REFRESH_LATER_SECONDS * 1000, refresh_cb, self);
}

static void
engine_event_cb (SkerryWatcher *self, JsonObject *event)
{
  const char *action = skerry_json_get_string (event, "Action") ?: "";
  JsonObject *labels = skerry_json_get_object (skerry_json_get_object (event, "Actor"), "Attributes");
  SkerrySandbox *sandbox =
      skerry_sandboxes_find (self->sandboxes, skerry_json_get_string (labels, SKERRY_LABEL_GROUP) ?: "");
  const char *changes[] = { "create",  "start",   "restart", "die", "died", "stop",    "pause",
                            "unpause", "destroy", "remove",  "oom", "kill", "cleanup", NULL };

  if (!g_strv_contains (changes, action))
    return;

  gint64 age = g_get_real_time () - skerry_json_get_int (event, "timeNano", 0) / 1000;

  /* What a job did itself is known already. */
  if (sandbox != NULL && is_watched (self, sandbox) && sandbox->operation == SKERRY_OPERATION_NONE &&
      g_get_monotonic_time () - age > sandbox->settled_at)
    {
      sandbox->out_of_memory |= g_str_equal (action, "oom");
      /* A restart can be over before the list shows it. */
      if (g_str_equal (action, "start") && sandbox->attached_id != NULL)
        skerry_sandboxes_reconcile (self->sandboxes, sandbox);
    }
  skerry_watcher_refresh (self);
}

static void
engine_changed_cb (SkerryWatcher *self)
{
  g_cancellable_cancel (self->refreshing);
  g_clear_object (&self->refreshing);
  self->networks_are_tidy = FALSE;
  for (guint i = 0; i < self->sandboxes->list->len; i++)
    {
      SkerrySandbox *sandbox = self->sandboxes->list->pdata[i];

      if (!is_watched (self, sandbox))
        continue;
      sandbox->elsewhere = FALSE;
      sandbox->reconcile_after = MIN (sandbox->reconcile_after, 1);
      skerry_sandbox_set_group (sandbox, NULL, NULL);
    }
  skerry_watcher_refresh (self);
}

static void
state_changed_cb (SkerryWatcher *self)
{
  if (*self->id == '\0' ? skerry_engine_get_state (self->engine) > SKERRY_ENGINE_READY
                        : skerry_server_is_broken (self->server))
    set_answered (self, TRUE);
}

SkerryWatcher *
skerry_watcher_new (SkerrySandboxes *sandboxes, SkerryServer *server)
{
  SkerryWatcher *self = g_new (SkerryWatcher, 1);
  gboolean local = !skerry_server_is_remote (server);

  *self = (SkerryWatcher){ sandboxes, g_object_ref (server), skerry_server_get_engine (server),
                           local ? "" : skerry_server_get_id (server) };
  g_signal_connect_swapped (self->engine, "event", G_CALLBACK (engine_event_cb), self);
  g_signal_connect_swapped (self->engine, "notify::docker", G_CALLBACK (engine_changed_cb), self);
  g_signal_connect_swapped (self->engine, "notify::state", G_CALLBACK (state_changed_cb), self);
  g_signal_connect_swapped (server, "notify::detail", G_CALLBACK (state_changed_cb), self);
  skerry_server_hold (server);
  set_answered (self, FALSE);
  state_changed_cb (self);
  skerry_watcher_refresh (self);
  return self;
}

void
skerry_watcher_free (SkerryWatcher *self)
{
  g_signal_handlers_disconnect_by_data (self->engine, self);
  g_signal_handlers_disconnect_by_data (self->server, self);
  g_cancellable_cancel (self->refreshing);
  g_clear_object (&self->refreshing);
  g_clear_handle_id (&self->refresh_source, g_source_remove);
  skerry_server_release (self->server);
  g_object_unref (self->server);
  g_free (self);
}

SkerryDocker *
skerry_watcher_dup_docker (SkerryServer *server, GError **error)
{
  SkerryEngine *engine = skerry_server_get_engine (server);

  if (engine != NULL && skerry_engine_get_docker (engine) != NULL)
    return g_object_ref (skerry_engine_get_docker (engine));
  if (skerry_server_is_remote (server) && skerry_server_get_detail (server) != NULL)
    skerry_fail (error, SKERRY_ERROR_UNAVAILABLE, "%s", skerry_server_get_detail (server));
  else
    skerry_fail (error, SKERRY_ERROR_UNAVAILABLE, _ ("The container engine at %s is not available. Start it first."),
                 skerry_server_get_address (server) ?: "");
  return NULL;
}
