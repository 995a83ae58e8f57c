#pragma once

#include "workspace/git/skerry-git-round.h"

typedef enum
{
  SKERRY_GIT_STAGING_OWN,      /* The sandbox is on another branch than the user, so its index stays its own. */
  SKERRY_GIT_STAGING_MERGED,   /* It gets what the user has staged or committed since the last time. */
  SKERRY_GIT_STAGING_REPLACED, /* The commit that its index was based on is being set aside. */
} SkerryGitStaging;

/* Blocks. Brings the copy's index up to date. In any case git is told to take no notice of the tracked files that the
 * copy does not have as they are, so that it never commits a substitute or a deletion for them. */
gboolean skerry_git_staging_update (SkerryGitRound *round, SkerryGitStaging how, GError **error);
