#pragma once

#include "workspace/checkpoints/skerry-delta.h"

/* The two versions of a change, which is all that its patch needs. */
typedef struct
{
  git_oid oids[2];
  guint32 modes[2]; /* 0 where there is no content. */
} SkerrySides;

/* Blocks. Returns NULL if it is cancelled. */
SkerryDiff *skerry_report_diff (SkerryObjects *objects, const SkerryScope *scope, SkerryNode *before, SkerryNode *after,
                                gboolean with_patches, GCancellable *cancellable, GError **error);
/* Blocks. */
char *skerry_report_patch (SkerryObjects *objects, const char *label, const SkerrySides *sides, GError **error);
