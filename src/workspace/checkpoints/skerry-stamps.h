#pragma once

#include "workspace/checkpoints/skerry-node.h"

/* What scans learned, kept across restarts so that unchanged files need not be read again. Losing it only costs time.
 */
void skerry_stamps_save (SkerryNode *tree, const char *file);
void skerry_stamps_load (SkerryNode *tree, const char *file);
