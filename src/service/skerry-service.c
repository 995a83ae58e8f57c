#include "config.h"

#include "service/skerry-service.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-program.h"
#include "base/skerry-thread.h"
#include "gateway/providers/skerry-catalog-updates.h"
#include "sandboxes/changes/skerry-changes.h"
#include "sandboxes/chats/skerry-chats.h"
#include "service/inbox/skerry-inbox.h"
#include "service/night/skerry-awake.h"
#include "service/proxy/skerry-forwarder.h"
#include "service/proxy/skerry-proxy.h"
#include "service/skerry-shared-types.h"
#include "service/socket/skerry-instance.h"
#include "service/socket/skerry-session.h"

/* Enough for a checkpoint or a start to end. A build is given up, and cleared away at the next start. */
#define CLOSE_SECONDS 10

struct _SkerryService
{
  GObject parent_instance;

  SkerryServiceRole role;
  SkerryInstance *instance;
  GSettings *settings;
  SkerryStore *store;
  SkerryLedger *ledger;
  SkerryKeyring *keyring;
  SkerryEngine *engine;
  SkerryServers *servers;
  SkerryProfiles *profiles;
  SkerrySandboxes *sandboxes;
  SkerryChats *chats;
  SkerryCommandRunner *commands;
  SkerryChanges *changes;
  SkerryDiskWatch *disk_watch;
  SkerryInbox *inbox;
  SkerryAwake *awake;
  SkerryProxy *proxy;
  SkerryForwarder *forwarder;
};

static SkerryService *default_service;

G_DEFINE_FINAL_TYPE (SkerryService, skerry_service, G_TYPE_OBJECT)

static void
skerry_service_dispose (GObject *object)
{
  SkerryService *self = SKERRY_SERVICE (object);

  g_clear_object (&self->forwarder);
  g_clear_object (&self->proxy);
  g_clear_object (&self->awake);
  g_clear_object (&self->inbox);
  g_clear_object (&self->disk_watch);
  g_clear_object (&self->changes);
  g_clear_object (&self->commands);
  g_clear_object (&self->chats);
  g_clear_object (&self->sandboxes);
  g_clear_object (&self->profiles);
  g_clear_object (&self->servers);
  g_clear_object (&self->engine);
  g_clear_object (&self->keyring);
  if (self->ledger != NULL)
    skerry_ledger_close (self->ledger);
  g_clear_object (&self->ledger);
  /* Before the instance's lock goes, since the next core then opens the database, and workers may still hold the store.
   */
  if (self->store != NULL)
    skerry_store_close (self->store);
  g_clear_object (&self->store);
  g_clear_object (&self->settings);
  g_clear_object (&self->instance);
  if (default_service == self)
    default_service = NULL;

  G_OBJECT_CLASS (skerry_service_parent_class)->dispose (object);
}

static void
skerry_service_class_init (SkerryServiceClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = skerry_service_dispose;
}

static void
skerry_service_init (SkerryService *self)
{
}

static void
store_opened_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  SkerryService *self = g_task_get_task_data (task);
  GError *error = NULL;

  self->store = g_task_propagate_pointer (G_TASK (result), &error);
  if (self->store != NULL)
    {
      SkerryUsageFile **usage = g_task_get_task_data (G_TASK (result));

      default_service = self;
      self->ledger = skerry_ledger_new (self->store, *usage);
      skerry_catalog_updates_start (self->settings);
      self->keyring = skerry_keyring_new ();
      self->servers = skerry_servers_new (self->engine, self->store);
      self->profiles = skerry_profiles_new (self->store, self->keyring, self->servers);
      self->sandboxes = skerry_sandboxes_new (self->servers, self->profiles, self->store, self->keyring, self->ledger);
      self->chats = skerry_chats_new (self->sandboxes, self->store);
      self->commands = skerry_command_runner_new (self->profiles, self->servers, self->store, self->keyring,
                                                  skerry_sandboxes_get_shared_rules (self->sandboxes));
      skerry_turn_logs_sweep (self->store);
      self->changes = skerry_changes_new (self->sandboxes);
      self->disk_watch =
          skerry_disk_watch_new (self->store, self->servers, self->profiles, self->sandboxes, self->commands);
      self->inbox = skerry_inbox_new (self->store, self->profiles, self->sandboxes, self->commands, self->disk_watch);
      self->awake = skerry_awake_new (self->profiles, self->sandboxes, self->commands);
      self->proxy = skerry_proxy_new (self->sandboxes, skerry_service_get_jobs (self), self->settings);
      self->forwarder = skerry_forwarder_new (self->sandboxes);
      g_debug ("Started %s", self->role == SKERRY_SERVICE_WINDOW ? "with the window" : "without a window");
    }
  skerry_task_return (task, error == NULL ? g_object_ref (self) : NULL, g_object_unref, error);
}

static void
open_store_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  g_autofree char *path = skerry_data_path ("skerry.db", NULL);
  g_autofree char *usage_path = skerry_data_path ("usage.jsonl", NULL);
  SkerryUsageFile **usage = data;
  GError *error = NULL;
  SkerryStore *store = skerry_store_open (path, &error);

  /* This process has the SkerryInstance, so the other core has lost its socket and locks. A conflict would tell the
   * caller that there is a core to connect to. */
  if (g_error_matches (error, SKERRY_ERROR, SKERRY_ERROR_CONFLICT))
    {
      g_clear_error (&error);
      skerry_fail (&error, SKERRY_ERROR_FAILED,
                   _ ("Another Skerry has %s open, and cannot be reached. End its process, then try again."), path);
    }
  if (store != NULL)
    *usage = skerry_usage_file_open (usage_path, &error);
  if (*usage == NULL)
    g_clear_object (&store);
  if (store != NULL)
    skerry_session_save ();
  skerry_task_return (task, store, g_object_unref, error);
}

static void
claimed_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  SkerryService *self = g_task_get_task_data (task);
  GError *error = NULL;

  self->instance = skerry_instance_claim_finish (result, &error);
  if (self->instance == NULL)
    {
      g_task_return_error (task, error);
      return;
    }

  g_autoptr (GTask) opening = g_task_new (NULL, NULL, store_opened_cb, g_steal_pointer (&task));

  g_task_set_task_data (opening, g_new0 (SkerryUsageFile *, 1), g_free);
  skerry_task_run_in_thread (opening, open_store_in_thread);
  self->settings = skerry_settings_new ();
  self->engine = skerry_engine_new (self->settings);
}

void
skerry_service_start_async (SkerryServiceRole role, GAsyncReadyCallback callback, gpointer user_data)
{
  GTask *task = g_task_new (NULL, NULL, callback, user_data);
  SkerryService *self = g_object_new (SKERRY_TYPE_SERVICE, NULL);

  skerry_shared_types_prepare ();
  self->role = role;
  g_task_set_source_tag (task, skerry_service_start_async);
  g_task_set_task_data (task, self, g_object_unref);
  skerry_instance_claim_async (role == SKERRY_SERVICE_WINDOW, claimed_cb, task);
}

SkerryService *
skerry_service_start_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

void
skerry_service_close (SkerryService *self)
{
  g_debug ("Closing");
  skerry_catalog_updates_stop ();
  skerry_proxy_close (self->proxy);
  skerry_forwarder_close (self->forwarder);
  skerry_awake_close (self->awake);
  skerry_disk_watch_close (self->disk_watch);
  skerry_workspaces_close (CLOSE_SECONDS);
  skerry_command_runner_close (self->commands);
  skerry_servers_close (self->servers);
  skerry_threads_wait (CLOSE_SECONDS);
  skerry_ledger_close (self->ledger);
  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (self->sandboxes)); i++)
    {
      g_autoptr (SkerrySandbox) sandbox = g_list_model_get_item (G_LIST_MODEL (self->sandboxes), i);

      skerry_turn_log_flush (skerry_sandbox_get_turn_log (sandbox));
    }
  skerry_store_flush (self->store);
}

SkerryService *
skerry_service_get_default (void)
{
  return default_service;
}

SkerryServiceRole
skerry_service_get_role (SkerryService *self)
{
  return self->role;
}

GSettings *
skerry_service_get_settings (SkerryService *self)
{
  return self->settings;
}

SkerryStore *
skerry_service_get_store (SkerryService *self)
{
  return self->store;
}

SkerryKeyring *
skerry_service_get_keyring (SkerryService *self)
{
  return self->keyring;
}

SkerryLedger *
skerry_service_get_ledger (SkerryService *self)
{
  return self->ledger;
}

SkerryEngine *
skerry_service_get_engine (SkerryService *self)
{
  return self->engine;
}

SkerryServers *
skerry_service_get_servers (SkerryService *self)
{
  return self->servers;
}

SkerryProfiles *
skerry_service_get_profiles (SkerryService *self)
{
  return self->profiles;
}

SkerrySandboxes *
skerry_service_get_sandboxes (SkerryService *self)
{
  return self->sandboxes;
}

SkerryChats *
skerry_service_get_chats (SkerryService *self)
{
  return self->chats;
}

SkerryCommandRunner *
skerry_service_get_commands (SkerryService *self)
{
  return self->commands;
}

SkerryJobList *
skerry_service_get_jobs (SkerryService *self)
{
  return skerry_command_runner_get_jobs (self->commands);
}

SkerryDiskWatch *
skerry_service_get_disk_watch (SkerryService *self)
{
  return self->disk_watch;
}

SkerryInbox *
skerry_service_get_inbox (SkerryService *self)
{
  return self->inbox;
}

SkerryChanges *
skerry_service_get_changes (SkerryService *self)
{
  return self->changes;
}

SkerryProxy *
skerry_service_get_proxy (SkerryService *self)
{
  return self->proxy;
}

SkerryForwarder *
skerry_service_get_forwarder (SkerryService *self)
{
  return self->forwarder;
}
