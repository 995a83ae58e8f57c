#pragma once

#include "workspace/history/skerry-delta.h"
#include "workspace/skerry-workspace.h"

/* Blocks. Finds the files among @deltas that were deleted under one name and added under another, with at least half of
 * their content, and sets the other_end of both. The same deltas always give the same pairs, so an undo takes back what
 * the diff showed. It locks the journal for one file at a time. */
void skerry_renames_pair (SkerryWorkspace *workspace, GPtrArray *deltas);
