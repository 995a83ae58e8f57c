#pragma once

#include "sandboxes/skerry-sandbox.h"
#include "workspace/checkpoints/skerry-checkpoint.h"
#include "workspace/checkpoints/skerry-diff.h"

/* One sandbox's checkpoints. SkerryChanges owns it. Call it on the main thread; the work is done on a worker, one call
 * after the other, whether or not the sandbox runs.
 *
 * A checkpoint that does not exist, and SKERRY_LAST_PROMPT before any prompt, are SKERRY_ERROR_NOT_FOUND.
 *
 * Property "problem": why the last checkpoint failed, or NULL. Signal "changed": a checkpoint or a restore is done. */
#define SKERRY_TYPE_HISTORY (skerry_history_get_type ())
G_DECLARE_FINAL_TYPE (SkerryHistory, skerry_history, SKERRY, HISTORY, GObject)

SkerryHistory *skerry_history_new (SkerrySandbox *sandbox);
/* FALSE until it has a checkpoint. It costs one stat(). */
gboolean skerry_history_exists (SkerrySandbox *sandbox);
/* Blocks, on any thread. Removes the checkpoints of a sandbox that is being deleted. A failure is logged. */
void skerry_history_delete_by_id (const char *sandbox_id);
const char *skerry_history_get_problem (SkerryHistory *self);

/* Gives SkerryCheckpoint, oldest first. */
void skerry_history_list_async (SkerryHistory *self, GCancellable *cancellable, GAsyncReadyCallback callback,
                                gpointer user_data);
GPtrArray *skerry_history_list_finish (SkerryHistory *self, GAsyncResult *result, GError **error);

/* @with_patches fills in each change's patch, up to 32 MiB in all; past that the change has a note. */
void skerry_history_diff_async (SkerryHistory *self, guint checkpoint, SkerrySpan span, gboolean with_patches,
                                GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data);
SkerryDiff *skerry_history_diff_finish (SkerryHistory *self, GAsyncResult *result, GError **error);

/* The patch of one change in @diff; "" if it has no lines to show. */
void skerry_history_patch_async (SkerryHistory *self, SkerryDiff *diff, const SkerryChange *change,
                                 GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data);
char *skerry_history_patch_finish (SkerryHistory *self, GAsyncResult *result, GError **error);

/* Takes back what the same diff shows, or only @path (a change's, or a folder) unless that is NULL. To undo the
 * restore, restore SKERRY_SPAN_TURN of the outcome's safety checkpoint. Fails with SKERRY_ERROR_CONFLICT while the
 * agent works. */
void skerry_history_restore_async (SkerryHistory *self, guint checkpoint, SkerrySpan span, const char *path,
                                   SkerryConflictPolicy policy, GAsyncReadyCallback callback, gpointer user_data);
SkerryOutcome *skerry_history_restore_finish (SkerryHistory *self, GAsyncResult *result, GError **error);

/* The rest end with skerry_history_finish(). */

/* SKERRY_CHECKPOINT_FIRST is taken only if there is no other. @prompt may be NULL. */
void skerry_history_take_async (SkerryHistory *self, SkerryCheckpointKind kind, const char *prompt,
                                GAsyncReadyCallback callback, gpointer user_data);
/* Gives the turn under way its prompt, if that was not known when it began. */
void skerry_history_name_turn_async (SkerryHistory *self, const char *prompt, GAsyncReadyCallback callback,
                                     gpointer user_data);
/* From now on, leaves out what the project's .gitignore files name today. */
void skerry_history_accept_ignore_rules_async (SkerryHistory *self, GAsyncReadyCallback callback, gpointer user_data);
/* Whether checkpoints hold the sidecars' data. The getter is right once any call has finished. */
void skerry_history_set_holds_data_async (SkerryHistory *self, gboolean holds_data, GAsyncReadyCallback callback,
                                          gpointer user_data);
gboolean skerry_history_get_holds_data (SkerryHistory *self);
/* Removes every checkpoint. Later calls fail. */
void skerry_history_delete_async (SkerryHistory *self, GAsyncReadyCallback callback, gpointer user_data);
gboolean skerry_history_finish (SkerryHistory *self, GAsyncResult *result, GError **error);
