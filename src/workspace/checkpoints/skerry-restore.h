#pragma once

#include "workspace/checkpoints/skerry-delta.h"
#include "workspace/checkpoints/skerry-dumps.h"

/* Takes what differs between @before and @after back to @before. It never touches what @now does not hold.
 * A restore lives for one call of SkerryCheckpointStore, on its worker. */
typedef struct
{
  SkerryObjects *objects;
  SkerryDumps *dumps;
  const SkerryScope *scope;
  SkerryNode *before;
  SkerryNode *after;
  SkerryNode *now;
  gboolean after_is_certain; /* If not, every change counts as a conflict. */
  const char *path;          /* Only this, unless NULL. */
  SkerryConflictPolicy policy;
} SkerryRestoreRequest;

typedef struct _SkerryRestore SkerryRestore;

/* Blocks. Only plans. It fills in @outcome, now and when it is applied. */
SkerryRestore *skerry_restore_new (const SkerryRestoreRequest *request, SkerryOutcome *outcome, GError **error);
gboolean skerry_restore_has_work (SkerryRestore *self);
/* Blocks. */
void skerry_restore_apply (SkerryRestore *self);
void skerry_restore_free (SkerryRestore *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryRestore, skerry_restore_free)

SkerryOutcome *skerry_outcome_new (void);
