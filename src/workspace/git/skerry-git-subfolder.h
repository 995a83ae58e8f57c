#pragma once

#include "workspace/git/skerry-git-round.h"

/* For a project that is a subfolder of a repository. The repository's own commits would show the sandbox every other
 * folder, so the copy gets a history of the subfolder alone: the commits that changed it, with it as their top. The
 * journal remembers which commit stands for which. New objects are invented in the store that they start from. */

/* Blocks. Makes @id, a commit or tag of the project's, the copy's commit. It becomes nothing before the folder was
 * added. */
gboolean skerry_git_subfolder_narrow (SkerryGitRound *round, SkerryGitId *id, GError **error);
/* Blocks. Gives the project's commit for the copy's @tip, with the other folders as they were. @commits are the IDs of
 * the new commits that lead to it, parents first. @start is the project's commit that the sandbox went on from. */
SkerryGitId skerry_git_subfolder_widen (SkerryGitRound *round, const SkerryGitId *tip, GArray *commits,
                                        const SkerryGitId *start, GHashTable *made, GError **error);
/* Blocks. Call it once the project has the commits in @made, which maps the copy's IDs to the project's as text. */
gboolean skerry_git_subfolder_remember (SkerryGitRound *round, GHashTable *made, GError **error);
/* Blocks. Fails unless the project's two commits are the same outside the subfolder. */
gboolean skerry_git_subfolder_check_move (SkerryGitRound *round, const SkerryGitId *from, const SkerryGitId *to,
                                          GError **error);
