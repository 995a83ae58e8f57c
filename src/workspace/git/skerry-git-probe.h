#pragma once

#include "workspace/git/skerry-git-folder.h"

/* Tells whether a repository may have changed. No watch reaches into a .git, so a few of its files and folders are
 * looked at instead. A SkerryGitRepository owns one for each side. */
typedef struct _SkerryGitProbe SkerryGitProbe;

SkerryGitProbe *skerry_git_probe_new (void);
void skerry_git_probe_free (SkerryGitProbe *self);

/* Forgets what to look at. */
void skerry_git_probe_clear (SkerryGitProbe *self);
/* With @is_folder, all that is below it counts. */
void skerry_git_probe_add (SkerryGitProbe *self, const SkerryGitFolder *folder, const char *name, gboolean is_folder);
/* Blocks. Looks at all of @probes in one round trip to each endpoint. */
void skerry_git_probes_look (GPtrArray *probes);
/* Whether the last look found something else than the one before. */
gboolean skerry_git_probe_has_changed (SkerryGitProbe *self);
