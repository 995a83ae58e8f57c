#pragma once

#include "workspace/checkpoints/skerry-node.h"

/* A tree's stamps are kept across restarts, so that unchanged files need not be read again. Losing them only costs
 * time. */

/* Blocks. */
void skerry_stamps_save (SkerryNode *tree, const char *file);
/* Blocks. */
void skerry_stamps_load (SkerryNode *tree, const char *file);
