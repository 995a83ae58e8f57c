#pragma once

#include "workspace/checkpoints/skerry-checkpoint.h"
#include "workspace/checkpoints/skerry-report.h"

/* One sandbox's checkpoints on the disk. Every call blocks, and only one may run at a time; skerry-history.h says what
 * they do. Each follows a successful skerry_checkpoint_store_prepare(). */
typedef struct _SkerryCheckpointStore SkerryCheckpointStore;

/* Touches nothing. */
SkerryCheckpointStore *skerry_checkpoint_store_new (const char *folder);
void skerry_checkpoint_store_free (SkerryCheckpointStore *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryCheckpointStore, skerry_checkpoint_store_free)

/* @scope must last until the calls that follow are done. Checkpoints of another folder than its project are dropped. */
gboolean skerry_checkpoint_store_prepare (SkerryCheckpointStore *self, const SkerryScope *scope, GError **error);

GPtrArray *skerry_checkpoint_store_list (SkerryCheckpointStore *self);
gboolean skerry_checkpoint_store_take (SkerryCheckpointStore *self, SkerryCheckpointKind kind, const char *prompt,
                                       GError **error);
/* Names the last turn, if its prompt was not known when it began. */
gboolean skerry_checkpoint_store_name_turn (SkerryCheckpointStore *self, const char *prompt, GError **error);
SkerryDiff *skerry_checkpoint_store_diff (SkerryCheckpointStore *self, guint checkpoint, SkerrySpan span,
                                          gboolean with_patches, GCancellable *cancellable, GError **error);
char *skerry_checkpoint_store_patch (SkerryCheckpointStore *self, SkerryDiff *diff, const SkerryChange *change,
                                     GError **error);
SkerryOutcome *skerry_checkpoint_store_restore (SkerryCheckpointStore *self, guint checkpoint, SkerrySpan span,
                                                const char *path, SkerryConflictPolicy policy, GError **error);
gboolean skerry_checkpoint_store_accept_ignore_rules (SkerryCheckpointStore *self, GError **error);
gboolean skerry_checkpoint_store_get_holds_data (SkerryCheckpointStore *self);
gboolean skerry_checkpoint_store_set_holds_data (SkerryCheckpointStore *self, gboolean holds_data, GError **error);

/* These need no preparing. */
gboolean skerry_checkpoint_store_exists (const char *folder);
void skerry_checkpoint_store_delete (SkerryCheckpointStore *self);
