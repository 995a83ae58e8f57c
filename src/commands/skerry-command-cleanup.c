#include "commands/skerry-command-cleanup.h"

#include "base/skerry-json.h"
#include "base/skerry-thread.h"

/* A record says that a profile has left a server which may still hold something of it. Its ID is PROFILE@SERVER. */
#define RECORD_KIND "profile-departure"
#define SWEEP_SECONDS (60 * 60)
/* Each may need a helper container and a scan of its project. */
#define MAX_SWEPT_AT_ONCE 3

struct _SkerryCommandCleanup
{
  GObject parent_instance;

  SkerryExecutorPool *executors;
  SkerryProfiles *profiles;
  SkerryServers *servers;
  SkerryStore *store;

  /* A set of record IDs. An ID stays here after its record is deleted, because a command that was on its way when the
   * profile left can still create a container. */
  GHashTable *departures;
  GQueue unswept; /* SkerryExecutor */
  guint n_being_swept;
  guint sweep_timeout;
  gboolean closed;
};

/* Removing everything waits for several operations, and fails with the first of them that does. */
typedef struct
{
  SkerryCommandCleanup *cleanup;
  guint n_awaited;
  GError *error;
} Removal;

/* The worker reads only the runtime, since the server is for the main thread. */
typedef struct
{
  SkerryServer *server;
  SkerryRuntime *runtime;
} Listing;

G_DEFINE_FINAL_TYPE (SkerryCommandCleanup, skerry_command_cleanup, G_TYPE_OBJECT)

static char *
dup_departure_id (const char *profile, const char *server)
{
  return g_strconcat (profile, "@", server, NULL);
}

gboolean
skerry_command_cleanup_has_departed (SkerryCommandCleanup *self, const char *profile, const char *server)
{
  g_autofree char *id = dup_departure_id (profile, server);

  return g_hash_table_contains (self->departures, id);
}

static void
store_departure (SkerryCommandCleanup *self, const char *profile, const char *server)
{
  char *id = dup_departure_id (profile, server);
  g_autoptr (JsonObject) record =
      skerry_json_new ("profile", skerry_json_string (profile), "server", skerry_json_string (server), NULL);

  g_debug ("Profile %s has left server %s", profile, server);
  skerry_store_put_async (self->store, RECORD_KIND, id, record, NULL, NULL);
  g_hash_table_add (self->departures, id);
}

static void
delete_departure_record (SkerryCommandCleanup *self, const char *profile, const char *server)
{
  g_autofree char *id = dup_departure_id (profile, server);

  skerry_store_put_async (self->store, RECORD_KIND, id, NULL, NULL, NULL);
}

/* The IDs of the profiles whose departure from @server is on record. */
static GPtrArray *
list_departed_profiles (SkerryCommandCleanup *self, const char *server)
{
  g_auto (GStrv) ids = skerry_store_dup_ids (self->store, RECORD_KIND);
  GPtrArray *profiles = g_ptr_array_new_with_free_func (g_free);

  for (char **id = ids; *id != NULL; id++)
    {
      g_autoptr (JsonObject) record = skerry_store_dup (self->store, RECORD_KIND, *id);
      const char *profile = skerry_json_get_string (record, "profile");

      if (profile == NULL || g_strcmp0 (skerry_json_get_string (record, "server"), server) != 0)
        continue;
      if (skerry_command_cleanup_has_departed (self, profile, server))
        g_ptr_array_add (profiles, g_strdup (profile));
    }
  return profiles;
}

/* The administrator's file can change while Skerry does not run, so no departure is recorded for its profiles. */
static gboolean
is_administered_elsewhere (SkerryCommandCleanup *self, const char *id, SkerryServer *server)
{
  SkerryProfile *profile = skerry_profiles_find (self->profiles, id);

  if (profile == NULL || !skerry_profile_get_locked (profile))
    return FALSE;

  SkerryServer *chosen = skerry_servers_find (self->servers, skerry_profile_get_snapshot (profile)->server, NULL);

  return chosen != NULL && chosen != server;
}

static gboolean
is_obsolete (SkerryCommandCleanup *self, SkerryExecutor *executor)
{
  SkerryServer *server = skerry_executor_get_server (executor);
  const char *profile = skerry_executor_get_profile (executor);
  gboolean is_temporary = !g_path_is_absolute (skerry_executor_get_project (executor));

  return is_temporary || skerry_command_cleanup_has_departed (self, profile, skerry_server_get_id (server)) ||
         is_administered_elsewhere (self, profile, server);
}

static void
retire (SkerryCommandCleanup *self, SkerryExecutor *executor)
{
  skerry_executor_retire_async (executor, NULL, NULL);
  skerry_executor_pool_drop (self->executors, executor);
}

static gboolean
has_lost_server (SkerryCommandCleanup *self, SkerryExecutor *executor)
{
  SkerryServer *server = skerry_executor_get_server (executor);

  return skerry_servers_find (self->servers, skerry_server_get_id (server), NULL) != server;
}

static void
executor_released_cb (SkerryCommandCleanup *self, SkerryExecutor *executor)
{
  if (self->closed || has_lost_server (self, executor))
    return;
  if (is_obsolete (self, executor))
    retire (self, executor);
  else
    skerry_executor_pool_keep (self->executors, executor);
}

static void
servers_changed_cb (SkerryCommandCleanup *self)
{
  g_autoptr (GPtrArray) executors = skerry_executor_pool_list (self->executors, NULL, NULL);

  for (guint i = 0; i < executors->len; i++)
    if (has_lost_server (self, executors->pdata[i]))
      skerry_executor_pool_drop (self->executors, executors->pdata[i]);
}

void
skerry_command_cleanup_sweep_executor (SkerryCommandCleanup *self, SkerryExecutor *executor)
{
  if (self->closed)
    return;
  if (is_obsolete (self, executor))
    retire (self, executor);
  else
    skerry_executor_clean_up_async (executor, NULL, NULL);
}

static void sweep_next (SkerryCommandCleanup *self);

static void
swept_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryCommandCleanup) self = user_data;
  SkerryExecutor *executor = SKERRY_EXECUTOR (source);
  g_autoptr (GError) error = NULL;

  if (!skerry_executor_finish (executor, result, &error))
    g_message ("Could not clean up after the profile %s: %s", skerry_executor_get_profile (executor), error->message);
  self->n_being_swept--;
  sweep_next (self);
}

static void
sweep_next (SkerryCommandCleanup *self)
{
  while (self->n_being_swept < MAX_SWEPT_AT_ONCE && self->unswept.length > 0)
    {
      g_autoptr (SkerryExecutor) executor = g_queue_pop_head (&self->unswept);

      self->n_being_swept++;
      if (is_obsolete (self, executor))
        {
          skerry_executor_retire_async (executor, swept_cb, g_object_ref (self));
          skerry_executor_pool_drop (self->executors, executor);
        }
      else
        skerry_executor_clean_up_async (executor, swept_cb, g_object_ref (self));
    }
}

static SkerryRuntime *
get_runtime (SkerryServer *server)
{
  return skerry_engine_get_runtime (skerry_server_get_engine (server));
}

static void
listing_free (Listing *listing)
{
  g_object_unref (listing->server);
  g_object_unref (listing->runtime);
  g_free (listing);
}

static void
list_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  const Listing *listing = data;
  GError *error = NULL;
  GHashTable *groups =
      skerry_runtime_list_groups (listing->runtime, SKERRY_GROUP_COMMANDS, SKERRY_LIST_RESOURCES, NULL, &error);

  skerry_task_return (task, groups, (GDestroyNotify) g_hash_table_unref, error);
}

/* Finds an executor for everything that commands have on the connected engine of @server. */
static void
list_executors_async (SkerryCommandCleanup *self, SkerryServer *server, GAsyncReadyCallback callback,
                      gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (self, NULL, callback, user_data);
  Listing *listing = g_new (Listing, 1);

  *listing = (Listing){ g_object_ref (server), g_object_ref (get_runtime (server)) };
  g_task_set_task_data (task, listing, (GDestroyNotify) listing_free);
  skerry_task_run_in_thread (task, list_in_thread);
}

static GPtrArray *
list_executors_finish (SkerryCommandCleanup *self, GAsyncResult *result, GError **error)
{
  const Listing *listing = g_task_get_task_data (G_TASK (result));
  g_autoptr (GHashTable) groups = g_task_propagate_pointer (G_TASK (result), error);

  if (groups == NULL)
    return NULL;

  GPtrArray *executors = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (GList) found = g_hash_table_get_values (groups);

  for (GList *item = found; item != NULL; item = item->next)
    {
      const SkerryGroupKey *key = ((SkerryGroup *) item->data)->key;

      /* Two servers can lead to one engine. */
      if (g_str_equal (key->server, skerry_server_get_id (listing->server)))
        g_ptr_array_add (executors,
                         skerry_executor_pool_obtain (self->executors, listing->server, key->profile, key->project));
    }

  /* The engine may have lost a copy, as to a prune, and then its journal is to be retired. */
  g_autoptr (GPtrArray) copies = skerry_command_copies_list (skerry_executor_pool_get_copies (self->executors),
                                                             skerry_server_get_id (listing->server));

  for (guint i = 0; i < copies->len; i++)
    {
      const SkerryGroupKey *key = skerry_command_copy_get_key (copies->pdata[i]);

      skerry_command_copy_set_runtime (copies->pdata[i], listing->runtime);
      if (skerry_command_copy_get_removed (copies->pdata[i]) == 0 && !g_hash_table_contains (groups, key->id))
        g_ptr_array_add (executors,
                         skerry_executor_pool_obtain (self->executors, listing->server, key->profile, key->project));
    }
  return executors;
}

static void
listed_for_sweep_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SkerryCommandCleanup *self = SKERRY_COMMAND_CLEANUP (source);
  g_autoptr (SkerryServer) server = user_data;
  const char *server_id = skerry_server_get_id (server);
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) found = list_executors_finish (self, result, &error);

  if (self->closed)
    return;
  if (found == NULL)
    {
      g_message ("Could not list the command containers on server %s: %s", server_id, error->message);
      return;
    }

  /* The pool now has an executor for all that was found, so a profile without one has nothing left there. */
  g_autoptr (GPtrArray) departed = list_departed_profiles (self, server_id);

  for (guint i = 0; i < departed->len; i++)
    {
      g_autoptr (GPtrArray) left = skerry_executor_pool_list (self->executors, server, departed->pdata[i]);

      if (left->len == 0)
        delete_departure_record (self, departed->pdata[i], server_id);
    }
  for (guint i = 0; i < found->len; i++)
    if (g_queue_find (&self->unswept, found->pdata[i]) == NULL)
      g_queue_push_tail (&self->unswept, g_object_ref (found->pdata[i]));
  sweep_next (self);
}

static gboolean
is_in_use (SkerryCommandCleanup *self, SkerryServer *server, const char *profile)
{
  g_autoptr (GPtrArray) executors = skerry_executor_pool_list (self->executors, server, profile);

  for (guint i = 0; i < executors->len; i++)
    if (skerry_executor_count_holds (executors->pdata[i]) > 0)
      return TRUE;
  return FALSE;
}

static void
host_cleared_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryCommandCleanup) self = user_data;
  SkerryExecutor *executor = SKERRY_EXECUTOR (source);
  const char *profile = skerry_executor_get_profile (executor);
  const char *server = skerry_server_get_id (skerry_executor_get_server (executor));
  g_autoptr (GError) error = NULL;

  if (!skerry_executor_finish (executor, result, &error))
    g_message ("Could not remove the files of profile %s from server %s: %s", profile, server, error->message);
  else if (!self->closed && skerry_executor_count_holds (executor) == 0)
    delete_departure_record (self, profile, server);
}

/* A plain host cannot list what it has. All of a profile's executors there share its files, so any one will do. */
static void
clear_host (SkerryCommandCleanup *self, SkerryServer *server, const char *profile)
{
  if (is_in_use (self, server, profile))
    return;

  const char *folder = skerry_server_get_path (server) ?: skerry_server_get_folder (server);
  g_autoptr (SkerryExecutor) executor = skerry_executor_pool_obtain (self->executors, server, profile, folder);

  skerry_executor_retire_async (executor, host_cleared_cb, g_object_ref (self));
}

void
skerry_command_cleanup_sweep (SkerryCommandCleanup *self, SkerryServer *server)
{
  if (self->closed)
    return;

  if (skerry_server_has_containers (server))
    {
      if (get_runtime (server) != NULL)
        list_executors_async (self, server, listed_for_sweep_cb, g_object_ref (server));
    }
  else if (skerry_server_get_state (server) == SKERRY_SERVER_ONLINE)
    {
      g_autoptr (GPtrArray) departed = list_departed_profiles (self, skerry_server_get_id (server));

      for (guint i = 0; i < departed->len; i++)
        clear_host (self, server, departed->pdata[i]);
    }
}

static gboolean
sweep_again_cb (gpointer user_data)
{
  SkerryCommandCleanup *self = user_data;

  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (self->servers)); i++)
    {
      g_autoptr (SkerryServer) server = g_list_model_get_item (G_LIST_MODEL (self->servers), i);

      skerry_command_cleanup_sweep (self, server);
    }
  return G_SOURCE_CONTINUE;
}

void
skerry_command_cleanup_profile_moved (SkerryCommandCleanup *self, const char *profile, const char *server_id)
{
  SkerryServer *server = skerry_servers_find (self->servers, server_id, NULL);

  store_departure (self, profile, server_id);
  if (server == NULL || self->closed)
    return;

  g_autoptr (GPtrArray) executors = skerry_executor_pool_list (self->executors, server, profile);

  for (guint i = 0; i < executors->len; i++)
    skerry_executor_pool_drop (self->executors, executors->pdata[i]);
  if (skerry_server_has_containers (server))
    skerry_command_cleanup_sweep (self, server);
  else
    clear_host (self, server, profile);
}

void
skerry_command_cleanup_profile_deleted (SkerryCommandCleanup *self, const char *profile, const char *server)
{
  g_autoptr (GPtrArray) executors = skerry_executor_pool_list (self->executors, NULL, profile);

  for (guint i = 0; i < executors->len; i++)
    {
      skerry_executor_remove_async (executors->pdata[i], NULL, NULL);
      skerry_executor_pool_drop (self->executors, executors->pdata[i]);
    }
  skerry_command_cleanup_profile_moved (self, profile, server);
}

void
skerry_command_cleanup_profile_present (SkerryCommandCleanup *self, const char *profile, const char *server)
{
  g_autofree char *id = dup_departure_id (profile, server);

  if (g_hash_table_remove (self->departures, id))
    delete_departure_record (self, profile, server);
}

static void
removal_free (Removal *removal)
{
  g_object_unref (removal->cleanup);
  g_free (removal);
}

/* Returns a reference for count_done(). */
static GTask *
count_awaited (GTask *task)
{
  Removal *removal = g_task_get_task_data (task);

  removal->n_awaited++;
  return g_object_ref (task);
}

/* Takes @task and @error. */
static void
count_done (GTask *task, GError *error)
{
  Removal *removal = g_task_get_task_data (task);

  if (removal->error == NULL)
    removal->error = g_steal_pointer (&error);
  if (error != NULL)
    g_message ("Could not remove a command container: %s", error->message);
  g_clear_error (&error);

  removal->n_awaited--;
  if (removal->n_awaited == 0 && removal->error != NULL)
    g_task_return_error (task, g_steal_pointer (&removal->error));
  else if (removal->n_awaited == 0)
    g_task_return_boolean (task, TRUE);
  g_object_unref (task);
}

static void
executor_removed_cb (GObject *source, GAsyncResult *result, gpointer task)
{
  GError *error = NULL;

  skerry_executor_finish (SKERRY_EXECUTOR (source), result, &error);
  count_done (task, error);
}

static void
listed_for_removal_cb (GObject *source, GAsyncResult *result, gpointer task)
{
  SkerryCommandCleanup *self = SKERRY_COMMAND_CLEANUP (source);
  GError *error = NULL;
  g_autoptr (GPtrArray) found = list_executors_finish (self, result, &error);

  for (guint i = 0; found != NULL && i < found->len && !self->closed; i++)
    {
      skerry_executor_remove_async (found->pdata[i], executor_removed_cb, count_awaited (task));
      skerry_executor_pool_drop (self->executors, found->pdata[i]);
    }
  count_done (task, error);
}

static void
ensured_for_removal_cb (GObject *source, GAsyncResult *result, gpointer task)
{
  SkerryServer *server = SKERRY_SERVER (source);
  const Removal *removal = g_task_get_task_data (task);
  GError *error = NULL;

  if (skerry_server_check_finish (server, result, &error) && get_runtime (server) != NULL)
    list_executors_async (removal->cleanup, server, listed_for_removal_cb, count_awaited (task));

  /* It is no failure that another machine is off. */
  if (error != NULL && skerry_server_is_remote (server))
    {
      g_debug ("Leaving the command containers on server %s: %s", skerry_server_get_id (server), error->message);
      g_clear_error (&error);
    }
  count_done (task, error);
}

void
skerry_command_cleanup_remove_all (SkerryCommandCleanup *self, GTask *task)
{
  Removal *removal = g_new (Removal, 1);

  *removal = (Removal){ g_object_ref (self), .n_awaited = 1 };
  g_task_set_task_data (task, removal, (GDestroyNotify) removal_free);
  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (self->servers)); i++)
    {
      g_autoptr (SkerryServer) server = g_list_model_get_item (G_LIST_MODEL (self->servers), i);

      if (skerry_server_has_containers (server))
        skerry_server_ensure_async (server, NULL, ensured_for_removal_cb, count_awaited (task));
    }
  count_done (task, NULL);
}

void
skerry_command_cleanup_close (SkerryCommandCleanup *self)
{
  self->closed = TRUE;
  g_clear_handle_id (&self->sweep_timeout, g_source_remove);
  g_queue_clear_full (&self->unswept, g_object_unref);
}

static void
skerry_command_cleanup_finalize (GObject *object)
{
  SkerryCommandCleanup *self = SKERRY_COMMAND_CLEANUP (object);

  skerry_command_cleanup_close (self);
  g_hash_table_unref (self->departures);
  g_object_unref (self->executors);
  g_object_unref (self->store);
  g_object_unref (self->servers);
  g_object_unref (self->profiles);

  G_OBJECT_CLASS (skerry_command_cleanup_parent_class)->finalize (object);
}

static void
skerry_command_cleanup_class_init (SkerryCommandCleanupClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_command_cleanup_finalize;
}

static void
skerry_command_cleanup_init (SkerryCommandCleanup *self)
{
  self->departures = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
}

SkerryCommandCleanup *
skerry_command_cleanup_new (SkerryExecutorPool *executors, SkerryProfiles *profiles, SkerryServers *servers,
                            SkerryStore *store)
{
  SkerryCommandCleanup *self = g_object_new (SKERRY_TYPE_COMMAND_CLEANUP, NULL);
  g_auto (GStrv) ids = skerry_store_dup_ids (store, RECORD_KIND);

  self->executors = g_object_ref (executors);
  self->profiles = g_object_ref (profiles);
  self->servers = g_object_ref (servers);
  self->store = g_object_ref (store);
  for (char **id = ids; *id != NULL; id++)
    g_hash_table_add (self->departures, g_strdup (*id));

  self->sweep_timeout = g_timeout_add_seconds (SWEEP_SECONDS, sweep_again_cb, self);
  g_signal_connect_object (executors, "released", G_CALLBACK (executor_released_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (servers, "items-changed", G_CALLBACK (servers_changed_cb), self, G_CONNECT_SWAPPED);
  return self;
}
