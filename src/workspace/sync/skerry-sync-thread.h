#pragma once

#include "base/skerry-progress.h"
#include "workspace/sync/skerry-sync.h"

/* The thread on which a SkerrySync runs for one container. It runs the sync whenever an end wakes or a barrier is asked
 * for, and connects again after a failure. A SkerryWorkspace starts and stops it. Any thread may use it. */
typedef struct _SkerrySyncThread SkerrySyncThread;

typedef struct
{
  const char *problem;
  gboolean has_changed; /* The journal has more. */
  gboolean has_pending; /* Something is left to carry, or nobody knows. */
} SkerrySyncReport;

/* Each is called on the thread. */
typedef struct
{
  /* @number is another one whenever the journal is. */
  SkerryJournal *(*lock_journal) (gpointer owner, guint *number, GError **error);
  void (*unlock_journal) (gpointer owner);
  void (*ran) (gpointer owner, SkerrySyncThread *thread, const SkerrySyncReport *report);
  void (*ended) (gpointer owner);
} SkerrySyncThreadFuncs;

SkerrySyncThread *skerry_sync_thread_new (SkerryProject *project, SkerryRules *rules, SkerryRuntime *runtime,
                                          const char *container, const SkerrySyncThreadFuncs *funcs, gpointer owner);
SkerrySyncThread *skerry_sync_thread_ref (SkerrySyncThread *self);
void skerry_sync_thread_unref (SkerrySyncThread *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerrySyncThread, skerry_sync_thread_unref)

/* Returns a boolean on @task once a run that began after this call has ended, or at once when it is cancelled. Call it
 * in the task's own context. */
void skerry_sync_thread_request (SkerrySyncThread *self, SkerryBarrier barrier, SkerryProgress *progress, GTask *task);
/* It does not wait. The barriers that are unanswered go to @successor, or fail if that is NULL. */
void skerry_sync_thread_stop (SkerrySyncThread *self, SkerrySyncThread *successor);
/* Blocks until every thread that was stopped has ended, or for @seconds. */
void skerry_sync_threads_wait (guint seconds);
