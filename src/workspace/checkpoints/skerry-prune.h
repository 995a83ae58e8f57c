#pragma once

#include "workspace/checkpoints/skerry-checkpoint-index.h"
#include "workspace/checkpoints/skerry-node.h"
#include "workspace/checkpoints/skerry-scope.h"

/* Blocks. Once the store is past a limit, drops the oldest checkpoints from @index until it is well within, and returns
 * the objects that are still needed. Else returns NULL. @latest and @rules stay whole, as do the last few checkpoints.
 */
GHashTable *skerry_prune (SkerryObjects *objects, SkerryCheckpointIndex *index, const SkerryCheckpointLimits *limits,
                          SkerryNode *latest, SkerryNode *rules);
