#pragma once

#include "workspace/checkpoints/skerry-node.h"
#include "workspace/checkpoints/skerry-scope.h"

/* One scan of the project, which stores whatever is new. It lives on the stack of a SkerryCheckpointStore call.
 *
 * A path is left out only if the rules that the user accepted and today's .gitignore files both ignore it, and it was
 * not covered the last time. So no edit of a .gitignore hides anything. */
typedef struct
{
  SkerryObjects *objects;
  const SkerryScope *scope;
  SkerryNode *accepted_rules; /* NULL to accept today's. */
  guint64 previous_size;

  /* Results. */
  GPtrArray *rules; /* Today's .gitignore files, as nodes named by their folders' paths, are added to this. */
  guint64 size;
  guint64 effort;      /* About the bytes read. */
  gboolean rules_wait; /* Something is covered that today's rules ignore. */
} SkerryScan;

/* Blocks. @previous is what the last scan gave, or NULL. */
SkerryNode *skerry_scan_project (SkerryScan *scan, SkerryNode *previous, GError **error);
/* Blocks. Only the hooks and configuration of the scope's repository. */
SkerryNode *skerry_scan_repository (SkerryScan *scan, SkerryNode *previous, GError **error);
