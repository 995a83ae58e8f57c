#pragma once

#include "sandboxes/spec/skerry-record.h"
#include "servers/skerry-server.h"

/* Lists the agent sandboxes on one server's engine, whenever an event says that something has changed. An event only
 * says when to look; the list says what is true. It is for the main thread, belongs to SkerrySandboxes, and holds the
 * server while it lives. */
typedef struct _SkerryEngineWatcher SkerryEngineWatcher;

/* After a failure, which no event may follow, it lists again this much later. */
#define SKERRY_REFRESH_LATER_SECONDS 5

/* One answer of the engine. It is made on a worker thread, and only read afterwards. */
typedef struct
{
  SkerryRuntime *runtime;
  gint64 asked_at;    /* On the monotonic clock. */
  GHashTable *groups; /* SkerryGroup by ID */
  GPtrArray *strays;  /* A SkerryRecord for each group that the store lacks. */
} SkerryGroupList;

/* Each gets the server's ID as records have it, which is "" for this computer. */
typedef struct
{
  /* Returns whether a network is left over, so that the next list should have networks again. */
  gboolean (*listed) (const char *server, const SkerryGroupList *list, gpointer user_data);
  void (*event) (const char *server, const SkerryRuntimeEvent *event, gpointer user_data);
  /* The connection was lost or made anew, so earlier lists no longer hold. */
  void (*reconnected) (const char *server, gpointer user_data);
  /* Whether the engine has answered or failed yet. It may be called again with the same value. */
  void (*answered) (const char *server, gboolean answered, gpointer user_data);
} SkerryEngineWatcherFuncs;

SkerryEngineWatcher *skerry_engine_watcher_new (SkerryServer *server, SkerryStore *store,
                                                const SkerryEngineWatcherFuncs *funcs, gpointer user_data);
void skerry_engine_watcher_free (SkerryEngineWatcher *self);
void skerry_engine_watcher_refresh (SkerryEngineWatcher *self);
void skerry_engine_watcher_refresh_later (SkerryEngineWatcher *self);
