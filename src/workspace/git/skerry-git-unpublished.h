#pragma once

#include "workspace/git/skerry-git-round.h"

/* Blocks. Stores the list of the copy's commits that neither the project nor a remote has. */
void skerry_git_list_unpublished (SkerryGitRound *round);
