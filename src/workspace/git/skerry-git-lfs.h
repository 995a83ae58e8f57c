#pragma once

#include "workspace/git/skerry-git-round.h"

/* Git LFS keeps large files in a folder of its own, and commits small files that point to them. */

/* Blocks. If the project uses LFS, adds a filter to @config that works whether or not the sandbox has git-lfs. */
gboolean skerry_git_lfs_configure (SkerryGitRound *round, SkerryGitConfig *config, GError **error);
/* Blocks. Gives the copy the large files that it lacks. */
gboolean skerry_git_lfs_bring_in (SkerryGitRound *round, GError **error);
/* Blocks. Gives the project those that the blobs among @objects point to, each checked against its name. */
gboolean skerry_git_lfs_bring_out (SkerryGitRound *round, SkerryGitIdSet *objects, GError **error);
