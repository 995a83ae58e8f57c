#pragma once

#include "workspace/git/skerry-git-folder.h"
#include "workspace/rules/skerry-rules.h"
#include "workspace/sync/skerry-project.h"

/* Finds where the project's repositories are kept, and opens the folders outside the project that this takes. A .git
 * file comes with the project, so what it names is believed only if that names the project in turn, or the user named
 * it. A SkerryGitMirror owns it, and it owns the endpoints of all the folders that it gives. */
typedef struct _SkerryGitFinder SkerryGitFinder;

/* It owns its members. */
typedef struct
{
  SkerryGitFolder *own;    /* It has HEAD and the index. */
  SkerryGitFolder *common; /* It has the rest. They differ for a linked worktree. */
  GPtrArray *objects;      /* SkerryGitFolder: `objects`, and its alternates. */
  gboolean is_in_project;  /* Both folders are. */

  /* If the project is a subfolder of the repository: its path there, and the repository's top. Else "" and NULL. */
  char *prefix;
  SkerryGitFolder *top;
} SkerryGitLocation;

void skerry_git_location_free (SkerryGitLocation *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryGitLocation, skerry_git_location_free)

/* Everything is borrowed, and outlives the finder. */
SkerryGitFinder *skerry_git_finder_new (const SkerryProject *project, const SkerryRules *rules,
                                        SkerryEndpoint *project_end, GCancellable *cancellable);
void skerry_git_finder_free (SkerryGitFinder *self);

/* The folder at @path in the project. */
SkerryGitFolder *skerry_git_finder_new_folder (SkerryGitFinder *self, const char *path);
/* Blocks. The repository of the folder @path in the project, which for "" may be one above it. @location becomes NULL
 * if there is none. */
gboolean skerry_git_finder_locate (SkerryGitFinder *self, const char *path, SkerryGitLocation **location,
                                   GError **error);
