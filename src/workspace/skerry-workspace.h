#pragma once

#include "base/skerry-progress.h"
#include "workspace/journal/skerry-waiting.h"
#include "workspace/sync/skerry-sync.h"

/* A project, its private copy in a container, and the journal of what passed between them. While it is attached, a
 * thread of its own carries changes both ways, and connects again whenever an end is lost. It is for the main thread,
 * except for the calls that block.
 *
 * Properties "problem" (why changes do not flow, or NULL), "held" and "conflicts" (how many versions wait for the
 * user). Signal "changed": the journal has more. Signal "dependencies-changed": skerry_dependencies_read() may give
 * another fingerprint. */
#define SKERRY_TYPE_WORKSPACE (skerry_workspace_get_type ())
/* SKERRY_WORKSPACE is the path of the copy. */
G_DECLARE_FINAL_TYPE (SkerryWorkspace, skerry_workspace, SKERRY, WORKSPACE_OBJECT, GObject)

/* A reference to the one workspace of the sandbox or command sandbox @id. It does not touch the disk. */
SkerryWorkspace *skerry_workspace_obtain (const char *id);
/* Where the journal of @id is kept. */
char *skerry_workspace_dup_folder (const char *id);
const char *skerry_workspace_get_id (SkerryWorkspace *self);
const char *skerry_workspace_get_problem (SkerryWorkspace *self);
guint skerry_workspace_get_waiting (SkerryWorkspace *self, SkerryWaitingKind kind);

/* Call it before attaching or restoring, and again whenever they may have changed. It takes effect at once. */
void skerry_workspace_configure (SkerryWorkspace *self, SkerryProject *project, SkerryRules *rules);
/* On any thread. NULL until it is configured. */
SkerryProject *skerry_workspace_dup_project (SkerryWorkspace *self);

/* The copy is SKERRY_WORKSPACE in a running container. Attaching to the same one again does nothing. */
void skerry_workspace_attach (SkerryWorkspace *self, SkerryRuntime *runtime, const char *container);
/* Stops at once. What has not come out waits inside. */
void skerry_workspace_detach (SkerryWorkspace *self);
gboolean skerry_workspace_is_attached (SkerryWorkspace *self);
/* The container that it is attached to, with its @runtime, or NULL. */
const char *skerry_workspace_get_container (SkerryWorkspace *self, SkerryRuntime **runtime);

/* Waits until all that changed before the call has been carried over, in both directions. It fails if nothing can flow,
 * and with SKERRY_ERROR_UNAVAILABLE if the workspace is not attached. A single path that cannot be carried is only a
 * problem. @progress, which may be NULL, hears of a first copy. */
void skerry_workspace_barrier_async (SkerryWorkspace *self, SkerryBarrier barrier, SkerryProgress *progress,
                                     GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data);
gboolean skerry_workspace_barrier_finish (SkerryWorkspace *self, GAsyncResult *result, GError **error);
/* Blocks. The same for a worker thread, which must not have the journal locked. */
gboolean skerry_workspace_barrier (SkerryWorkspace *self, SkerryBarrier barrier, SkerryProgress *progress,
                                   GCancellable *cancellable, GError **error);
/* Whether the copy may have a change that has not come out: the last run failed or left something, or there was none.
 */
gboolean skerry_workspace_has_unsent (SkerryWorkspace *self);

/* Blocks, on any thread. Nothing flows until it is unlocked. The journal is made if there is none. */
SkerryJournal *skerry_workspace_lock_journal (SkerryWorkspace *self, GError **error);
/* Blocks. Commits what was not, and updates the properties. */
void skerry_workspace_unlock_journal (SkerryWorkspace *self);

/* Blocks. For when Skerry quits: brings out the changes of every attached workspace, and detaches them. It gives up on
 * those that take more than @seconds. */
void skerry_workspaces_close (guint seconds);
