#include "service/night/skerry-disk-watch.h"

#include "base/skerry-thread.h"
#include "runtime/disks/skerry-disk-monitor.h"

struct _SkerryDiskWatch
{
  GObject parent_instance;

  SkerryStore *store;
  SkerryServers *servers;
  SkerryProfiles *profiles;
  SkerrySandboxes *sandboxes;
  SkerryExecutorPool *executors;

  GListStore *pauses;
  GHashTable *monitors; /* By runtime. NULL once closed. */
  guint update_source;
};

typedef enum
{
  ACTION_CHECK,
  ACTION_RESUME,
  ACTION_STOP,
} Action;

/* What a worker does to a paused command sandbox. */
typedef struct
{
  Action action;
  SkerryDiskPause *pause;
  SkerryRuntime *runtime;
} Work;

G_DEFINE_FINAL_TYPE (SkerryDiskWatch, skerry_disk_watch, G_TYPE_OBJECT)

static guint paused_signal;

/* NULL past the end. */
static SkerryDiskPause *
pause_at (SkerryDiskWatch *self, guint position)
{
  g_autoptr (SkerryDiskPause) pause = g_list_model_get_item (G_LIST_MODEL (self->pauses), position);

  return pause;
}

SkerryDiskPause *
skerry_disk_watch_find (SkerryDiskWatch *self, const char *id)
{
  SkerryDiskPause *pause;

  for (guint i = 0; (pause = pause_at (self, i)) != NULL; i++)
    if (g_str_equal (skerry_disk_pause_get_key (pause)->id, id))
      break;
  return pause;
}

static gboolean
is_key_of (const SkerryGroupKey *key, SkerryExecutor *executor)
{
  return key->kind == SKERRY_GROUP_COMMANDS &&
         g_str_equal (key->server, skerry_server_get_id (skerry_executor_get_server (executor))) &&
         g_str_equal (key->profile, skerry_executor_get_profile (executor)) &&
         g_str_equal (key->project, skerry_executor_get_project (executor));
}

static SkerryDiskPause *
find_for_executor (SkerryDiskWatch *self, SkerryExecutor *executor)
{
  SkerryDiskPause *pause;

  for (guint i = 0; (pause = pause_at (self, i)) != NULL; i++)
    if (is_key_of (skerry_disk_pause_get_key (pause), executor))
      break;
  return pause;
}

static SkerrySandbox *
find_sandbox (SkerryDiskWatch *self, const SkerryGroupKey *key)
{
  return key->kind == SKERRY_GROUP_AGENT ? skerry_sandboxes_find (self->sandboxes, key->id) : NULL;
}

static char *
dup_message (SkerryDiskPause *pause)
{
  g_autofree char *title = skerry_disk_pause_dup_title (pause);
  g_autofree char *text = skerry_disk_pause_dup_text (pause, TRUE);

  return g_strconcat (title, ". ", text, NULL);
}

/* @pause is NULL once it is over. */
static void
tell_sandbox (SkerryDiskWatch *self, const SkerryGroupKey *key, SkerryDiskPause *pause)
{
  SkerrySandbox *sandbox = find_sandbox (self, key);
  g_autoptr (GPtrArray) executors = skerry_executor_pool_list (self->executors, NULL, NULL);
  g_autofree char *message = pause != NULL ? dup_message (pause) : NULL;

  if (sandbox != NULL)
    skerry_sandbox_set_disk_pause (sandbox, message, pause != NULL && skerry_disk_pause_get_stopped (pause));
  for (guint i = 0; i < executors->len; i++)
    if (is_key_of (key, executors->pdata[i]))
      skerry_executor_set_disk_pause (executors->pdata[i], message);
}

static gboolean
unlist (SkerryDiskWatch *self, SkerryDiskPause *pause)
{
  guint position;

  if (pause == NULL || !g_list_store_find (self->pauses, pause, &position))
    return FALSE;
  g_list_store_remove (self->pauses, position);
  return TRUE;
}

/* @pause may be NULL, or over already. */
static void
drop (SkerryDiskWatch *self, SkerryDiskPause *pause)
{
  g_autoptr (SkerryGroupKey) key = pause != NULL ? skerry_group_key_ref (skerry_disk_pause_get_key (pause)) : NULL;

  if (!unlist (self, pause))
    return;
  skerry_store_put_async (self->store, SKERRY_DISK_PAUSE_KIND, key->id, NULL, NULL, NULL);
  tell_sandbox (self, key, NULL);
}

static void
paused_cb (SkerryDiskWatch *self, SkerryGroupKey *key, const char *folder, guint64 free, gboolean stopped)
{
  SkerrySandbox *sandbox = find_sandbox (self, key);
  SkerryProfile *profile = key->profile != NULL ? skerry_profiles_find (self->profiles, key->profile) : NULL;
  const char *name = sandbox != NULL   ? skerry_sandbox_get_name (sandbox)
                     : profile != NULL ? skerry_profile_get_name (profile)
                                       : key->profile;

  if (name == NULL)
    return;

  g_autoptr (SkerryDiskPause) pause = skerry_disk_pause_new (key, name, folder, free, stopped);
  g_autoptr (JsonObject) record = skerry_disk_pause_to_json (pause);
  g_autofree char *message = dup_message (pause);

  g_message ("%s", message);
  unlist (self, skerry_disk_watch_find (self, key->id));
  g_list_store_append (self->pauses, pause);
  skerry_store_put_async (self->store, SKERRY_DISK_PAUSE_KIND, key->id, record, NULL, NULL);
  tell_sandbox (self, key, pause);
  g_signal_emit (self, paused_signal, 0, pause);
}

static void
trial_cb (SkerryDiskWatch *self, const char *id, gboolean begins)
{
  SkerrySandbox *sandbox = skerry_sandboxes_find (self->sandboxes, id);

  if (sandbox != NULL)
    skerry_sandbox_set_on_trial (sandbox, begins);
}

static void
work_free (Work *work)
{
  g_object_unref (work->pause);
  g_clear_object (&work->runtime);
  g_free (work);
}

/* Returns whether the pause is over. */
static void
work_in_thread (GTask *worker, gpointer source, gpointer data, GCancellable *cancellable)
{
  const Work *work = data;
  GError *error = NULL;
  g_autoptr (SkerryGroup) group =
      skerry_runtime_fetch_group (work->runtime, skerry_disk_pause_get_key (work->pause), &error);
  const SkerryContainer *container = skerry_group_find (group, NULL, NULL);
  gboolean is_paused = container != NULL && container->status == SKERRY_STATUS_PAUSED;

  if (is_paused && work->action == ACTION_RESUME)
    skerry_runtime_pause_group (work->runtime, group, FALSE, &error);
  else if (is_paused && work->action == ACTION_STOP)
    skerry_runtime_stop_group (work->runtime, group, &error);

  if (error != NULL)
    g_task_return_error (worker, error);
  else
    g_task_return_boolean (worker, !is_paused || work->action != ACTION_CHECK);
}

static void
worked_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  const Work *work = g_task_get_task_data (G_TASK (result));
  GError *error = NULL;

  if (g_task_propagate_boolean (G_TASK (result), &error))
    drop (g_task_get_source_object (task), work->pause);
  if (error != NULL)
    g_task_return_error (task, error);
  else
    g_task_return_boolean (task, TRUE);
}

/* Takes @task. */
static void
act_on_commands (SkerryDiskWatch *self, SkerryDiskPause *pause, Action action, GTask *task)
{
  GError *error = NULL;
  SkerryServer *server = skerry_servers_find (self->servers, skerry_disk_pause_get_key (pause)->server, NULL);
  SkerryRuntime *runtime = server != NULL ? skerry_server_require_runtime (server, &error) : NULL;
  g_autoptr (GTask) worker = g_task_new (NULL, NULL, worked_cb, task);
  Work work = { action, g_object_ref (pause), runtime != NULL ? g_object_ref (runtime) : NULL };

  g_task_set_task_data (worker, g_memdup2 (&work, sizeof work), (GDestroyNotify) work_free);
  if (runtime != NULL)
    skerry_task_run_in_thread (worker, work_in_thread);
  else if (error != NULL)
    g_task_return_error (worker, error);
  else
    g_task_return_boolean (worker, TRUE);
}

static void
sandbox_operated_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  GError *error = NULL;

  if (skerry_sandboxes_finish (SKERRY_SANDBOXES (source), result, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static void
log_failure_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;

  if (!g_task_propagate_boolean (G_TASK (result), &error))
    g_message ("Could not end a sandbox’s pause: %s", error->message);
}

void
skerry_disk_watch_end_pause_async (SkerryDiskWatch *self, SkerryDiskPause *pause, gboolean stops,
                                   GAsyncReadyCallback callback, gpointer user_data)
{
  GTask *task = g_task_new (self, NULL, callback ?: log_failure_cb, user_data);
  SkerrySandbox *sandbox = find_sandbox (self, skerry_disk_pause_get_key (pause));

  g_task_set_source_tag (task, skerry_disk_watch_end_pause_async);
  if (skerry_disk_pause_get_key (pause)->kind == SKERRY_GROUP_COMMANDS)
    act_on_commands (self, pause, stops ? ACTION_STOP : ACTION_RESUME, task);
  else if (stops)
    skerry_sandboxes_stop_async (self->sandboxes, sandbox, sandbox_operated_cb, task);
  else
    skerry_sandboxes_start_async (self->sandboxes, sandbox, NULL, sandbox_operated_cb, task);
}

gboolean
skerry_disk_watch_end_pause_finish (SkerryDiskWatch *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_boolean (G_TASK (result), error);
}

/* No events are followed for command sandboxes, so their runtime is asked whenever a pause may have ended. */
static void
check_pauses (SkerryDiskWatch *self)
{
  SkerryDiskPause *pause;

  for (guint i = 0; (pause = pause_at (self, i)) != NULL; i++)
    if (skerry_disk_pause_get_key (pause)->kind == SKERRY_GROUP_COMMANDS && !skerry_disk_pause_get_stopped (pause))
      act_on_commands (self, pause, ACTION_CHECK, g_task_new (self, NULL, NULL, NULL));
}

/* Takes @footprint, which may be NULL. */
static void
add_footprint (GHashTable *by_runtime, SkerryFootprint *footprint)
{
  if (footprint == NULL)
    return;
  if (!g_hash_table_contains (by_runtime, footprint->runtime))
    g_hash_table_insert (by_runtime, footprint->runtime,
                         g_ptr_array_new_with_free_func ((GDestroyNotify) skerry_footprint_unref));
  g_ptr_array_add (g_hash_table_lookup (by_runtime, footprint->runtime), footprint);
}

static void
close_monitor (gpointer monitor)
{
  skerry_disk_monitor_close (monitor);
  g_object_unref (monitor);
}

static gboolean
is_unneeded (gpointer runtime, gpointer monitor, gpointer by_runtime)
{
  return !g_hash_table_contains (by_runtime, runtime);
}

static void
update_monitor (gpointer runtime, gpointer footprints, gpointer user_data)
{
  SkerryDiskWatch *self = user_data;
  SkerryDiskMonitor *monitor = g_hash_table_lookup (self->monitors, runtime);

  if (monitor == NULL)
    {
      monitor = skerry_disk_monitor_new (runtime);
      g_signal_connect_object (monitor, "paused", G_CALLBACK (paused_cb), self, G_CONNECT_SWAPPED);
      g_signal_connect_object (monitor, "trial", G_CALLBACK (trial_cb), self, G_CONNECT_SWAPPED);
      g_hash_table_insert (self->monitors, runtime, monitor);
    }
  skerry_disk_monitor_set_footprints (monitor, footprints);
}

static void
update_cb (gpointer data)
{
  SkerryDiskWatch *self = data;
  g_autoptr (GHashTable) by_runtime = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_ptr_array_unref);
  g_autoptr (GPtrArray) executors = skerry_executor_pool_list (self->executors, NULL, NULL);

  self->update_source = 0;
  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (self->sandboxes)); i++)
    {
      g_autoptr (SkerrySandbox) sandbox = g_list_model_get_item (G_LIST_MODEL (self->sandboxes), i);

      add_footprint (by_runtime, skerry_sandbox_dup_footprint (sandbox));
    }
  for (guint i = 0; i < executors->len; i++)
    add_footprint (by_runtime, skerry_executor_dup_footprint (executors->pdata[i]));
  g_hash_table_foreach_remove (self->monitors, is_unneeded, by_runtime);
  g_hash_table_foreach (by_runtime, update_monitor, self);
}

static void
queue_update (SkerryDiskWatch *self)
{
  if (self->update_source == 0 && self->monitors != NULL)
    self->update_source = skerry_call_soon (update_cb, self);
}

static void
sandbox_gone_on_cb (SkerryDiskWatch *self, SkerrySandbox *sandbox)
{
  drop (self, skerry_disk_watch_find (self, skerry_sandbox_get_id (sandbox)));
}

static void
sandboxes_changed_cb (SkerryDiskWatch *self, guint position, guint n_removed, guint n_added)
{
  for (guint i = position; i < position + n_added; i++)
    {
      g_autoptr (SkerrySandbox) sandbox = g_list_model_get_item (G_LIST_MODEL (self->sandboxes), i);

      g_signal_connect_object (sandbox, "notify", G_CALLBACK (queue_update), self, G_CONNECT_SWAPPED);
      g_signal_connect_object (sandbox, "disk-pause-ended", G_CALLBACK (sandbox_gone_on_cb), self, G_CONNECT_SWAPPED);
    }
  queue_update (self);
}

static void
executor_gone_on_cb (SkerryDiskWatch *self, SkerryExecutor *executor)
{
  drop (self, find_for_executor (self, executor));
}

static void
disk_pause_changed_cb (SkerryDiskWatch *self, SkerryExecutor *executor)
{
  if (skerry_executor_get_disk_pause (executor) == NULL)
    executor_gone_on_cb (self, executor);
}

static void
resume_wanted_cb (SkerryDiskWatch *self, SkerryExecutor *executor)
{
  SkerryDiskPause *pause = find_for_executor (self, executor);

  if (pause != NULL && !skerry_disk_pause_get_stopped (pause))
    skerry_disk_watch_end_pause_async (self, pause, FALSE, NULL, NULL);
}

static void
executor_created_cb (SkerryDiskWatch *self, SkerryExecutor *executor)
{
  SkerryDiskPause *pause = find_for_executor (self, executor);
  g_autofree char *message = pause != NULL ? dup_message (pause) : NULL;

  skerry_executor_set_disk_pause (executor, message);
  g_signal_connect_object (executor, "footprint-changed", G_CALLBACK (queue_update), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (executor, "footprint-changed", G_CALLBACK (check_pauses), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (executor, "disk-pause-changed", G_CALLBACK (disk_pause_changed_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (executor, "resume-wanted", G_CALLBACK (resume_wanted_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (executor, "gone", G_CALLBACK (executor_gone_on_cb), self, G_CONNECT_SWAPPED);
}

static void
load_pause (SkerryDiskWatch *self, const char *id)
{
  g_autoptr (JsonObject) record = skerry_store_dup (self->store, SKERRY_DISK_PAUSE_KIND, id);
  g_autoptr (SkerryDiskPause) pause = skerry_disk_pause_from_json (record);

  if (pause == NULL)
    return;

  SkerryGroupKey *key = skerry_disk_pause_get_key (pause);
  SkerryServer *server = key->server != NULL ? skerry_servers_find (self->servers, key->server, NULL) : NULL;

  if (server != NULL && skerry_server_get_engine (server) != NULL)
    g_signal_connect_object (skerry_server_get_engine (server), "notify::runtime", G_CALLBACK (check_pauses), self,
                             G_CONNECT_SWAPPED);
  g_list_store_append (self->pauses, pause);
  if (server == NULL && find_sandbox (self, key) == NULL)
    drop (self, pause);
  else
    tell_sandbox (self, key, pause);
}

GListModel *
skerry_disk_watch_get_pauses (SkerryDiskWatch *self)
{
  return G_LIST_MODEL (self->pauses);
}

void
skerry_disk_watch_close (SkerryDiskWatch *self)
{
  g_clear_handle_id (&self->update_source, g_source_remove);
  g_clear_pointer (&self->monitors, g_hash_table_unref);
}

static void
skerry_disk_watch_finalize (GObject *object)
{
  SkerryDiskWatch *self = SKERRY_DISK_WATCH (object);

  skerry_disk_watch_close (self);
  g_object_unref (self->pauses);
  g_object_unref (self->executors);
  g_object_unref (self->sandboxes);
  g_object_unref (self->profiles);
  g_object_unref (self->servers);
  g_object_unref (self->store);
  G_OBJECT_CLASS (skerry_disk_watch_parent_class)->finalize (object);
}

static void
skerry_disk_watch_class_init (SkerryDiskWatchClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_disk_watch_finalize;
  paused_signal = g_signal_new ("paused", SKERRY_TYPE_DISK_WATCH, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                                1, SKERRY_TYPE_DISK_PAUSE);
}

static void
skerry_disk_watch_init (SkerryDiskWatch *self)
{
  self->pauses = g_list_store_new (SKERRY_TYPE_DISK_PAUSE);
  self->monitors = g_hash_table_new_full (NULL, NULL, NULL, close_monitor);
}

SkerryDiskWatch *
skerry_disk_watch_new (SkerryStore *store, SkerryServers *servers, SkerryProfiles *profiles, SkerrySandboxes *sandboxes,
                       SkerryCommandRunner *commands)
{
  SkerryDiskWatch *self = g_object_new (SKERRY_TYPE_DISK_WATCH, NULL);
  g_auto (GStrv) ids = skerry_store_dup_ids (store, SKERRY_DISK_PAUSE_KIND);
  g_autoptr (GPtrArray) executors =
      skerry_executor_pool_list (skerry_command_runner_get_executors (commands), NULL, NULL);

  self->store = g_object_ref (store);
  self->servers = g_object_ref (servers);
  self->profiles = g_object_ref (profiles);
  self->sandboxes = g_object_ref (sandboxes);
  self->executors = g_object_ref (skerry_command_runner_get_executors (commands));

  g_signal_connect_object (sandboxes, "items-changed", G_CALLBACK (sandboxes_changed_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (sandboxes, "deleted", G_CALLBACK (sandbox_gone_on_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (self->executors, "created", G_CALLBACK (executor_created_cb), self, G_CONNECT_SWAPPED);
  sandboxes_changed_cb (self, 0, 0, g_list_model_get_n_items (G_LIST_MODEL (sandboxes)));
  for (guint i = 0; i < executors->len; i++)
    executor_created_cb (self, executors->pdata[i]);
  for (char **id = ids; *id != NULL; id++)
    load_pause (self, *id);
  check_pauses (self);
  return self;
}
