#pragma once

#include "workspace/git/skerry-git-round.h"

/* Changes the project's own repository, whose objects are all there already. It takes git's locks, writes to the
 * reflogs, and journals each file if the repository is in the project. */

typedef struct
{
  const char *name;
  SkerryGitId id;
} SkerryGitMove;

/* Blocks. Moves the refs in @moves, an array of SkerryGitMove, and makes HEAD name @branch unless that is NULL. If HEAD
 * then leads to another commit, the index follows, but for what the user has staged. Commits that a branch or HEAD no
 * longer leads to are kept under another ref. */
gboolean skerry_git_moves_make (SkerryGitRound *round, GArray *moves, const char *branch, GError **error);
