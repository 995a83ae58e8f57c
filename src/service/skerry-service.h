#pragma once

#include "commands/skerry-command-runner.h"
#include "profiles/skerry-profiles.h"
#include "sandboxes/skerry-sandboxes.h"
#include "servers/skerry-servers.h"
#include "service/night/skerry-disk-watch.h"

typedef struct _SkerryChanges SkerryChanges;
typedef struct _SkerryChats SkerryChats;
typedef struct _SkerryForwarder SkerryForwarder;
typedef struct _SkerryInbox SkerryInbox;
typedef struct _SkerryProxy SkerryProxy;

/* The core: it opens the database, then makes and owns the objects that do Skerry's work. The window or `skerry serve`
 * owns it, on the main thread. Of a user's processes, only one has one at a time. */
#define SKERRY_TYPE_SERVICE (skerry_service_get_type ())
G_DECLARE_FINAL_TYPE (SkerryService, skerry_service, SKERRY, SERVICE, GObject)

typedef enum
{
  SKERRY_SERVICE_HEADLESS,
  SKERRY_SERVICE_WINDOW, /* Takes over from a headless one. */
} SkerryServiceRole;

/* Fails with SKERRY_ERROR_CONFLICT when another core runs and does not hand over. */
void skerry_service_start_async (SkerryServiceRole role, GAsyncReadyCallback callback, gpointer user_data);
SkerryService *skerry_service_start_finish (GAsyncResult *result, GError **error);
/* Blocks. Closes the proxy, ends commands, and waits for the workers and the store. Sandboxes go on running. */
void skerry_service_close (SkerryService *self);

/* The one that has started, or NULL. */
SkerryService *skerry_service_get_default (void);

SkerryServiceRole skerry_service_get_role (SkerryService *self);
GSettings *skerry_service_get_settings (SkerryService *self);
SkerryStore *skerry_service_get_store (SkerryService *self);
SkerryKeyring *skerry_service_get_keyring (SkerryService *self);
SkerryLedger *skerry_service_get_ledger (SkerryService *self);
SkerryEngine *skerry_service_get_engine (SkerryService *self);
SkerryServers *skerry_service_get_servers (SkerryService *self);
SkerryProfiles *skerry_service_get_profiles (SkerryService *self);
SkerrySandboxes *skerry_service_get_sandboxes (SkerryService *self);
SkerryCommandRunner *skerry_service_get_commands (SkerryService *self);
SkerryJobList *skerry_service_get_jobs (SkerryService *self);
SkerryDiskWatch *skerry_service_get_disk_watch (SkerryService *self);
SkerryInbox *skerry_service_get_inbox (SkerryService *self);
SkerryChanges *skerry_service_get_changes (SkerryService *self);
SkerryChats *skerry_service_get_chats (SkerryService *self);
SkerryProxy *skerry_service_get_proxy (SkerryService *self);
SkerryForwarder *skerry_service_get_forwarder (SkerryService *self);
