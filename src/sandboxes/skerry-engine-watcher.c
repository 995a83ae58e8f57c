#include "sandboxes/skerry-engine-watcher.h"

#include "base/skerry-error.h"
#include "base/skerry-thread.h"
#include "sandboxes/skerry-adoption.h"

struct _SkerryEngineWatcher
{
  SkerryServer *server;
  SkerryEngine *engine;
  const char *id; /* As records have it. */
  SkerryStore *store;
  const SkerryEngineWatcherFuncs *funcs;
  gpointer user_data;

  GCancellable *refreshing;
  gboolean refresh_again;
  guint refresh_source;
  /* Only a crash or a lost engine leaves a network behind, so they are not listed once they were found in order. */
  gboolean networks_are_tidy;
};

typedef struct
{
  SkerryGroupList list;
  SkerryListDepth depth;
  SkerryStore *store;
} Listing;

static void
listing_free (Listing *listing)
{
  g_object_unref (listing->list.runtime);
  g_clear_pointer (&listing->list.groups, g_hash_table_unref);
  g_ptr_array_unref (listing->list.strays);
  g_object_unref (listing->store);
  g_free (listing);
}

static void
list_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Listing *listing = data;
  SkerryGroupList *list = &listing->list;
  GError *error = NULL;

  list->groups = skerry_runtime_list_groups (list->runtime, SKERRY_GROUP_AGENT, listing->depth, cancellable, &error);
  /* An engine that cannot list its networks still has sandboxes to show. */
  if (list->groups == NULL && listing->depth == SKERRY_LIST_RESOURCES && !skerry_is_cancelled (error))
    {
      g_clear_error (&error);
      listing->depth = SKERRY_LIST_CONTAINERS;
      list->groups =
          skerry_runtime_list_groups (list->runtime, SKERRY_GROUP_AGENT, listing->depth, cancellable, &error);
    }
  if (list->groups == NULL)
    {
      g_task_return_error (task, error);
      return;
    }

  /* The store is read second, so it has the record of every container that an operation of ours has made. */
  g_auto (GStrv) known = skerry_store_dup_ids (listing->store, SKERRY_RECORD_KIND);
  GHashTableIter iter;
  gpointer id, group;

  for (g_hash_table_iter_init (&iter, list->groups); g_hash_table_iter_next (&iter, &id, &group);)
    {
      if (g_strv_contains ((const char *const *) known, id))
        continue;

      SkerryRecord *record = skerry_adoption_recover_record (group, skerry_runtime_get_info (list->runtime));

      if (record != NULL)
        g_ptr_array_add (list->strays, record);
    }
  g_task_return_boolean (task, TRUE);
}

static void
listed_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  const Listing *listing = g_task_get_task_data (G_TASK (result));
  g_autoptr (GError) error = NULL;

  g_task_propagate_boolean (G_TASK (result), &error);
  if (skerry_is_cancelled (error))
    return;

  SkerryEngineWatcher *self = user_data;

  g_clear_object (&self->refreshing);
  if (error != NULL)
    {
      g_debug ("Could not list the sandboxes on %s: %s", skerry_server_get_id (self->server), error->message);
      skerry_engine_watcher_refresh_later (self);
    }
  else
    {
      gboolean has_stray_network = self->funcs->listed (self->id, &listing->list, self->user_data);

      if (listing->depth == SKERRY_LIST_RESOURCES)
        self->networks_are_tidy = !has_stray_network;
    }
  self->funcs->answered (self->id, TRUE, self->user_data);
  if (self->refresh_again)
    skerry_engine_watcher_refresh (self);
}

void
skerry_engine_watcher_refresh (SkerryEngineWatcher *self)
{
  SkerryRuntime *runtime = skerry_engine_get_runtime (self->engine);

  self->refresh_again = self->refreshing != NULL;
  if (runtime == NULL || self->refreshing != NULL)
    return;
  self->refreshing = g_cancellable_new ();

  g_autoptr (GTask) task = g_task_new (NULL, self->refreshing, listed_cb, self);
  Listing *listing = g_new (Listing, 1);

  *listing = (Listing){
    .list.runtime = g_object_ref (runtime),
    .list.asked_at = g_get_monotonic_time (),
    .list.strays = g_ptr_array_new_with_free_func ((GDestroyNotify) skerry_record_free),
    .depth = self->networks_are_tidy ? SKERRY_LIST_CONTAINERS : SKERRY_LIST_RESOURCES,
    .store = g_object_ref (self->store),
  };
  g_task_set_task_data (task, listing, (GDestroyNotify) listing_free);
  skerry_task_run_in_thread (task, list_in_thread);
}

static void
refresh_cb (gpointer user_data)
{
  SkerryEngineWatcher *self = user_data;

  self->refresh_source = 0;
  skerry_engine_watcher_refresh (self);
}

void
skerry_engine_watcher_refresh_later (SkerryEngineWatcher *self)
{
  g_clear_handle_id (&self->refresh_source, g_source_remove);
  self->refresh_source = g_timeout_add_once (SKERRY_REFRESH_LATER_SECONDS * 1000, refresh_cb, self);
}

static void
event_cb (SkerryEngineWatcher *self, const SkerryRuntimeEvent *event)
{
  self->funcs->event (self->id, event, self->user_data);
  skerry_engine_watcher_refresh (self);
  /* The list can lag behind the event, and no other event may follow. */
  skerry_engine_watcher_refresh_later (self);
}

static void
runtime_changed_cb (SkerryEngineWatcher *self)
{
  g_cancellable_cancel (self->refreshing);
  g_clear_object (&self->refreshing);
  self->networks_are_tidy = FALSE;
  self->funcs->reconnected (self->id, self->user_data);
  skerry_engine_watcher_refresh (self);
}

static void
state_changed_cb (SkerryEngineWatcher *self)
{
  SkerryEngineState state = skerry_engine_get_state (self->engine);
  gboolean has_failed = skerry_server_is_remote (self->server)
                            ? skerry_server_is_broken (self->server)
                            : state != SKERRY_ENGINE_CONNECTING && state != SKERRY_ENGINE_READY;

  if (has_failed)
    self->funcs->answered (self->id, TRUE, self->user_data);
}

SkerryEngineWatcher *
skerry_engine_watcher_new (SkerryServer *server, SkerryStore *store, const SkerryEngineWatcherFuncs *funcs,
                           gpointer user_data)
{
  SkerryEngineWatcher *self = g_new (SkerryEngineWatcher, 1);

  *self = (SkerryEngineWatcher){
    .server = g_object_ref (server),
    .engine = skerry_server_get_engine (server),
    .id = skerry_server_is_remote (server) ? skerry_server_get_id (server) : "",
    .store = g_object_ref (store),
    .funcs = funcs,
    .user_data = user_data,
  };
  g_signal_connect_swapped (self->engine, "event", G_CALLBACK (event_cb), self);
  g_signal_connect_swapped (self->engine, "notify::runtime", G_CALLBACK (runtime_changed_cb), self);
  g_signal_connect_swapped (self->engine, "notify::state", G_CALLBACK (state_changed_cb), self);
  g_signal_connect_swapped (server, "notify::detail", G_CALLBACK (state_changed_cb), self);
  skerry_server_hold (server);
  funcs->answered (self->id, FALSE, user_data);
  state_changed_cb (self);
  skerry_engine_watcher_refresh (self);
  return self;
}

void
skerry_engine_watcher_free (SkerryEngineWatcher *self)
{
  g_signal_handlers_disconnect_by_data (self->engine, self);
  g_signal_handlers_disconnect_by_data (self->server, self);
  g_cancellable_cancel (self->refreshing);
  g_clear_object (&self->refreshing);
  g_clear_handle_id (&self->refresh_source, g_source_remove);
  skerry_server_release (self->server);
  g_object_unref (self->server);
  g_object_unref (self->store);
  g_free (self);
}
