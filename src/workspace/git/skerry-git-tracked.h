#pragma once

#include "workspace/git/skerry-git-finder.h"
#include "workspace/git/skerry-git-index.h"

/* Which files a repository of the project's tracks. A tracked file enters the sandbox although it looks like a secret,
 * since history has it. So a file counts only if it is both in the index and in HEAD's commit, and one that a sandbox
 * added counts only while it is as committed. A SkerryGitRepository owns it, for one round of files. */
typedef struct _SkerryGitTracked SkerryGitTracked;

/* Blocks. @store has been refreshed. Both are borrowed. */
SkerryGitTracked *skerry_git_tracked_read (const SkerryGitLocation *location, SkerryGitStore *store, GError **error);
void skerry_git_tracked_free (SkerryGitTracked *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryGitTracked, skerry_git_tracked_free)

/* Blocks. @path is relative to @files, the project's folder whose repository it is. */
gboolean skerry_git_tracked_contains (SkerryGitTracked *self, const SkerryGitFolder *files, const char *path);
/* Whether the index has any file of a project that is a subfolder. */
gboolean skerry_git_tracked_has_any (SkerryGitTracked *self);

/* Blocks. Notes the paths that the commit @after has and @before, which may be nothing, lacks as added by a sandbox.
 * The note is in the repository, so that every sandbox on it knows. */
gboolean skerry_git_tracked_note_added (const SkerryGitLocation *location, SkerryGitStore *store,
                                        const SkerryGitId *before, const SkerryGitId *after, GError **error);
