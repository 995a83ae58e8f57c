#pragma once

#include "workspace/git/skerry-git-round.h"

/* Tracked files that the sync does not carry. Paths are relative to the repository. */

/* Whether the copy must not have the file as it is: it is hidden, left out or unreadable. */
gboolean skerry_git_is_withheld (SkerryGitRound *round, const char *path);
/* Blocks. Checks out, in the copy's folders of dependencies and caches, what differs between two of its indexes. Many
 * projects track a few such folders as fixtures for their tests. */
gboolean skerry_git_check_out_uncarried (SkerryGitRound *round, const SkerryGitIndex *before,
                                         const SkerryGitIndex *after, GError **error);
