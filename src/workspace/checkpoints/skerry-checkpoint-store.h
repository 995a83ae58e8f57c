#pragma once

#include "workspace/checkpoints/skerry-checkpoint.h"
#include "workspace/checkpoints/skerry-report.h"

/* One sandbox's checkpoints on the disk. Its SkerryHistory owns it, and uses it on one worker at a time;
 * skerry-history.h says what the calls do. Call skerry_checkpoint_store_prepare() before each, unless it says
 * otherwise. */
typedef struct _SkerryCheckpointStore SkerryCheckpointStore;

/* It does not touch the disk. */
SkerryCheckpointStore *skerry_checkpoint_store_new (const char *folder);
void skerry_checkpoint_store_free (SkerryCheckpointStore *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryCheckpointStore, skerry_checkpoint_store_free)

/* Blocks. @scope must last until the calls that follow are done. Checkpoints of another folder than its project are
 * dropped. */
gboolean skerry_checkpoint_store_prepare (SkerryCheckpointStore *self, const SkerryScope *scope, GError **error);

GPtrArray *skerry_checkpoint_store_list (SkerryCheckpointStore *self);
/* Blocks. */
gboolean skerry_checkpoint_store_take (SkerryCheckpointStore *self, SkerryCheckpointKind kind, const char *prompt,
                                       GError **error);
/* Blocks. Names the last turn, if its prompt was not known when it began. */
gboolean skerry_checkpoint_store_name_turn (SkerryCheckpointStore *self, const char *prompt, GError **error);
/* Blocks. */
SkerryDiff *skerry_checkpoint_store_diff (SkerryCheckpointStore *self, guint checkpoint, SkerrySpan span,
                                          gboolean with_patches, GCancellable *cancellable, GError **error);
/* Blocks. */
char *skerry_checkpoint_store_patch (SkerryCheckpointStore *self, SkerryDiff *diff, const SkerryChange *change,
                                     GError **error);
/* Blocks. */
SkerryOutcome *skerry_checkpoint_store_restore (SkerryCheckpointStore *self, guint checkpoint, SkerrySpan span,
                                                const char *path, SkerryConflictPolicy policy, GError **error);
/* Blocks. */
gboolean skerry_checkpoint_store_accept_ignore_rules (SkerryCheckpointStore *self, GError **error);
gboolean skerry_checkpoint_store_get_holds_data (SkerryCheckpointStore *self);
/* Blocks. */
gboolean skerry_checkpoint_store_set_holds_data (SkerryCheckpointStore *self, gboolean holds_data, GError **error);

/* Needs no preparing, and costs one stat(). */
gboolean skerry_checkpoint_store_exists (const char *folder);
/* Blocks. Needs no preparing. Later calls fail. */
void skerry_checkpoint_store_delete (SkerryCheckpointStore *self);
