#pragma once

#include "workspace/git/skerry-git-round.h"

/* Blocks. Gives the copy the harmless part of the project's configuration, and its lists of ignored files, attributes
 * and shallow commits. What the sandbox has added to them stays. */
gboolean skerry_git_settings_update (SkerryGitRound *round, GError **error);
