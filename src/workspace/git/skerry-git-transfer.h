#pragma once

#include "workspace/git/skerry-git-store.h"

/* Blocks. Puts the objects in @wanted, each marked with its type, into @to, and refreshes that.
 *
 * What a trusted store has is sent as it is stored, in whole packs where it can be. From any other, each object is
 * checked and packed anew, in one pack that appears in one step. With @are_promised, git is told that a remote has what
 * the objects name and the store lacks. */
gboolean skerry_git_transfer (SkerryGitStore *from, SkerryGitStore *to, SkerryGitIdSet *wanted, gboolean are_promised,
                              GError **error);
