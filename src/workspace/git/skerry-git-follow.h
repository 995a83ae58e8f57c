#pragma once

#include "workspace/git/skerry-git-round.h"

/* Makes the copy follow the project's history and refs. Each ref is compared three ways: one that only the sandbox
 * moved stays as it is, and where both did the user's wins and the sandbox's commits are kept under another ref. */

/* Blocks. Fills in what the round offers, and sends the objects that this needs. */
gboolean skerry_git_follow_history (SkerryGitRound *round, GError **error);
/* Blocks. Moves the refs and HEAD, and stages what the user has staged. */
gboolean skerry_git_follow_refs (SkerryGitRound *round, GError **error);
