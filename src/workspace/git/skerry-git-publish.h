#pragma once

#include "workspace/git/skerry-git-round.h"

/* Brings the sandbox's commits out to the project: new objects once they have all been checked, then the branches that
 * only the sandbox has moved, its new tags, and its choice of branch. Nothing is ever deleted. */

/* Blocks. It sets came_out in the round if the project's refs changed. */
gboolean skerry_git_publish (SkerryGitRound *round, GError **error);
/* Blocks. For a repository that only the sandbox has: makes an empty one in @files, with the objects that its branches
 * need and a configuration of Skerry's own. The branches are left to the above. */
gboolean skerry_git_publish_repository (SkerryGitRound *round, const SkerryGitFolder *files, GError **error);
