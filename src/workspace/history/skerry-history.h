#pragma once

#include "workspace/checkpoints/skerry-checkpoint.h"
#include "workspace/checkpoints/skerry-diff.h"
#include "workspace/checkpoints/skerry-scope.h"
#include "workspace/git/skerry-git-commits.h"
#include "workspace/history/skerry-journals.h"
#include "workspace/skerry-workspace.h"

/* What one sandbox or command sandbox wrote to its project, turn by turn, and the ways to look at it and take it back.
 * Call it on the main thread; the work is done on a worker, one call after the other, whether or not the sandbox runs
 * or still exists. While the workspace is attached, each call sees all that was written before it, and the copy has
 * what a call wrote by the time that it returns.
 *
 * A checkpoint that does not exist, and SKERRY_LAST_PROMPT before any turn, are SKERRY_ERROR_NOT_FOUND.
 *
 * Property "problem": why the last checkpoint failed, or NULL. Signal "changed": the lists may have changed.
 * Signal "restored" (const SkerryOutcome *, SkerrySpan): a restore has ended, and its caller is about to hear. */
#define SKERRY_TYPE_HISTORY (skerry_history_get_type ())
G_DECLARE_FINAL_TYPE (SkerryHistory, skerry_history, SKERRY, HISTORY, GObject)

/* What only the owner knows. Any of them may be NULL. */
typedef struct
{
  /* On the main thread. Names the sidecars. */
  void (*fill_scope) (GObject *owner, SkerryScope *scope);
  /* On the main thread. Without it, a restore is refused from the beginning of a turn to its end. */
  gboolean (*is_working) (GObject *owner);
  /* Blocks, on a worker. The values to hide in patches. */
  SkerrySecrets *(*lookup_secrets) (GObject *owner, GCancellable *cancellable, GError **error);
} SkerryHistoryHooks;

/* A reference to the one history of @id. It does not touch the disk. If nobody configures its workspace, it uses the
 * project on this computer that its journal names. */
SkerryHistory *skerry_history_obtain (const char *id);
SkerryWorkspace *skerry_history_get_workspace (SkerryHistory *self);
const char *skerry_history_get_problem (SkerryHistory *self);

/* Says whose it is, which the next call stores for skerry_journals_list(). @name is the sandbox's or the profile's.
 * @server is that of a project on another machine, else NULL. */
void skerry_history_set_origin (SkerryHistory *self, SkerryOrigin origin, const char *name, const char *server);
/* @hooks are static. No reference to @owner is kept between calls. */
void skerry_history_set_hooks (SkerryHistory *self, const SkerryHistoryHooks *hooks, GObject *owner);

/* Gives SkerryCheckpoint, oldest first. */
void skerry_history_list_async (SkerryHistory *self, GCancellable *cancellable, GAsyncReadyCallback callback,
                                gpointer user_data);
GPtrArray *skerry_history_list_finish (SkerryHistory *self, GAsyncResult *result, GError **error);

void skerry_history_diff_async (SkerryHistory *self, guint checkpoint, SkerrySpan span, SkerryDiffFlags flags,
                                GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data);
/* The held files and conflicts, each as the change that accepting it would make. It ends like a diff. */
void skerry_history_list_waiting_async (SkerryHistory *self, gboolean with_patches, GCancellable *cancellable,
                                        GAsyncReadyCallback callback, gpointer user_data);
SkerryDiff *skerry_history_diff_finish (SkerryHistory *self, GAsyncResult *result, GError **error);

/* The patch of one change in @diff; "" if it has no lines to show. */
void skerry_history_patch_async (SkerryHistory *self, SkerryDiff *diff, const SkerryChange *change,
                                 GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data);
char *skerry_history_patch_finish (SkerryHistory *self, GAsyncResult *result, GError **error);

/* Takes back what the same diff shows, or only @path (a change's, or a folder) unless that is NULL. To undo the
 * restore, restore SKERRY_SPAN_TURN of the outcome's safety checkpoint. Fails with SKERRY_ERROR_CONFLICT while the
 * agent or a command works. */
void skerry_history_restore_async (SkerryHistory *self, guint checkpoint, SkerrySpan span, const char *path,
                                   SkerryConflictPolicy policy, GAsyncReadyCallback callback, gpointer user_data);
/* Answers for the changes whose member "waiting" is among @ids. With @accept the project gets the sandbox's version,
 * and else both sides keep the user's. It ends like a restore: those that were settled are "restored", and the others
 * "left". An ID that no longer waits, because the sandbox wrote the file again, is SKERRY_ERROR_NOT_FOUND. */
void skerry_history_answer_async (SkerryHistory *self, const gint64 *ids, guint n_ids, gboolean accept,
                                  GAsyncReadyCallback callback, gpointer user_data);
SkerryOutcome *skerry_history_restore_finish (SkerryHistory *self, GAsyncResult *result, GError **error);

/* Gives the SkerryGitCommit that are only in the sandbox. */
void skerry_history_list_commits_async (SkerryHistory *self, GCancellable *cancellable, GAsyncReadyCallback callback,
                                        gpointer user_data);
GPtrArray *skerry_history_list_commits_finish (SkerryHistory *self, GAsyncResult *result, GError **error);

/* The paths of which the copy has a substitute, in order. */
void skerry_history_list_hidden_async (SkerryHistory *self, GCancellable *cancellable, GAsyncReadyCallback callback,
                                       gpointer user_data);
GStrv skerry_history_list_hidden_finish (SkerryHistory *self, GAsyncResult *result, GError **error);

/* The rest end with skerry_history_finish(). */

/* Brings the copy up to date, and takes a checkpoint for a prompt or a command. @label, which may be NULL, is stored
 * and shown, so it must hold no secret. Turns that overlap count as one. End the turn if, and only if, this succeeds,
 * which it may do in spite of being cancelled. */
void skerry_history_begin_turn_async (SkerryHistory *self, const char *label, SkerryProgress *progress,
                                      GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data);
/* The same for a turn that is under way already, so the checkpoint comes first. End it even if this fails. */
void skerry_history_join_turn_async (SkerryHistory *self, const char *label, GAsyncReadyCallback callback,
                                     gpointer user_data);
/* The same for work that went on while Skerry was not running. It continues the turn that was left open. */
void skerry_history_resume_turn_async (SkerryHistory *self, const char *label, GAsyncReadyCallback callback,
                                       gpointer user_data);
/* Brings the changes out, and takes a checkpoint if no other turn is under way. A command that changed nothing leaves
 * none. The turn has ended even if this fails; the changes then wait inside. */
void skerry_history_end_turn_async (SkerryHistory *self, GAsyncReadyCallback callback, gpointer user_data);
/* These two begin and end a turn likewise, for a command that Skerry runs in an agent's sandbox. */
void skerry_history_begin_command_async (SkerryHistory *self, const char *label, GCancellable *cancellable,
                                         GAsyncReadyCallback callback, gpointer user_data);
void skerry_history_end_command_async (SkerryHistory *self, GAsyncReadyCallback callback, gpointer user_data);
/* Gives the turn under way its label, if that was not known when it began. */
void skerry_history_name_turn_async (SkerryHistory *self, const char *label, GAsyncReadyCallback callback,
                                     gpointer user_data);
/* SKERRY_CHECKPOINT_MANUAL, or SKERRY_CHECKPOINT_FIRST, which is taken only if there is no other. */
void skerry_history_take_async (SkerryHistory *self, SkerryCheckpointKind kind, const char *prompt,
                                GAsyncReadyCallback callback, gpointer user_data);
/* Whether checkpoints hold the sidecars' data. The getter is right once any call has finished. */
void skerry_history_set_holds_data_async (SkerryHistory *self, gboolean holds_data, GAsyncReadyCallback callback,
                                          gpointer user_data);
gboolean skerry_history_get_holds_data (SkerryHistory *self);
/* Drops what has expired. If there is no journal, it makes none. */
void skerry_history_prune_async (SkerryHistory *self, GAsyncReadyCallback callback, gpointer user_data);
/* As skerry_journals_retire(), but after the calls that are under way. A journal with nothing in it goes at once. */
void skerry_history_retire_async (SkerryHistory *self, gboolean erase, GAsyncReadyCallback callback,
                                  gpointer user_data);
gboolean skerry_history_finish (SkerryHistory *self, GAsyncResult *result, GError **error);
