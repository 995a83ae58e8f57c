#pragma once

#include "sandboxes/skerry-sandbox-operation.h"
#include "sandboxes/skerry-sandbox-private.h"

struct _SkerrySandboxes
{
  GObject parent_instance;

  GHashTable *watchers; /* By the ID of a server that has sandboxes; "" is this computer. */
  SkerrySandboxContext context;
  GPtrArray *list;
  GPtrArray *pending_delete; /* Not in the list: a crash left them half made or half deleted. */
  GPtrArray *claimed_names;  /* Of sandboxes that are being created or renamed. */
  gboolean loaded;
  guint n_running;
  guint n_jobs;      /* Those that the user asked for. */
  gint64 deleted_at; /* When a sandbox was last removed, on the monotonic clock. */
};

/* Takes @record. */
SkerrySandbox *skerry_sandboxes_add (SkerrySandboxes *self, SkerryRecord *record, SkerryDocker *docker,
                                     GPtrArray *group);
void skerry_sandboxes_remove (SkerrySandboxes *self, SkerrySandbox *sandbox);
char *skerry_sandboxes_dup_free_name (SkerrySandboxes *self, const char *wanted);

/* Queues a job that nobody waits for. */
void skerry_sandboxes_queue (SkerrySandboxes *self, SkerrySandbox *sandbox, SkerrySandboxOperationFunc run);
void skerry_sandboxes_reconcile (SkerrySandboxes *self, SkerrySandbox *sandbox);

#define SKERRY_REFRESH_LATER_SECONDS 5

/* Keeps the sandboxes of one server in step with its engine. */
typedef struct _SkerryWatcher SkerryWatcher;

SkerryWatcher *skerry_watcher_new (SkerrySandboxes *sandboxes, SkerryServer *server);
void skerry_watcher_free (SkerryWatcher *self);
void skerry_watcher_refresh (SkerryWatcher *self);
/* After a failure, which no event may follow. */
void skerry_watcher_refresh_later (SkerryWatcher *self);

/* Fails with what is wrong with @server. */
SkerryDocker *skerry_watcher_dup_docker (SkerryServer *server, GError **error);

/* Watches the servers that have sandboxes, and no others. */
void skerry_sandboxes_update_watchers (SkerrySandboxes *self);
