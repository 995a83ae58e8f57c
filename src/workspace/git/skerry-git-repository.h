#pragma once

#include "workspace/git/skerry-git-round.h"

/* One folder that has a repository in the project, in the copy or in both. It decides when a round is due, and takes
 * its steps. A SkerryGitMirror owns it. */
typedef struct _SkerryGitRepository SkerryGitRepository;

/* @setup outlives it. */
SkerryGitRepository *skerry_git_repository_new (SkerryGitSetup *setup, const char *path);
void skerry_git_repository_free (SkerryGitRepository *self);

/* Something may have happened to its .git on that side. */
void skerry_git_repository_note (SkerryGitRepository *self, gboolean in_project, gboolean exists);
/* The next update is to take a round in any case. */
void skerry_git_repository_invalidate (SkerryGitRepository *self);
/* Adds what has to be looked at before the next update to @probes, an array of SkerryGitProbe. */
void skerry_git_repository_add_probes (SkerryGitRepository *self, GPtrArray *probes);
/* Blocks. @is_nested says that a folder above it has a repository. Returns whether it took a round. */
gboolean skerry_git_repository_update (SkerryGitRepository *self, gboolean is_nested);
/* Why the last round failed, or NULL. */
const GError *skerry_git_repository_get_error (SkerryGitRepository *self);
/* Whether the project had a repository for the folder at the last round. */
gboolean skerry_git_repository_is_users (SkerryGitRepository *self);
/* Whether either side has one. */
gboolean skerry_git_repository_exists (SkerryGitRepository *self);

/* Blocks. @path is relative to the folder. What it reads is kept until the repository rests. */
gboolean skerry_git_repository_is_tracked (SkerryGitRepository *self, const char *path);
/* Gives back memory. */
void skerry_git_repository_rest (SkerryGitRepository *self);
