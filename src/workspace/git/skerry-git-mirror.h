#pragma once

#include "workspace/journal/skerry-journal.h"
#include "workspace/rules/skerry-rules.h"
#include "workspace/sync/skerry-project.h"

/* Gives the copy repositories of its own that follow the project's. A SkerrySync owns it for as long as it is
 * connected, and calls it on its thread while no request is under way on either endpoint. */
typedef struct _SkerryGitMirror SkerryGitMirror;

/* Everything is borrowed, and outlives the mirror. */
SkerryGitMirror *skerry_git_mirror_new (const SkerryProject *project, const SkerryRules *rules, SkerryJournal *journal,
                                        SkerryEndpoint *project_end, SkerryEndpoint *copy_end,
                                        GCancellable *cancellable);
void skerry_git_mirror_free (SkerryGitMirror *self);

/* A .git at @path, such as ".git" or "lib/.git", has appeared or gone on one side, or something directly in it has
 * changed. It must not use the endpoints. */
void skerry_git_mirror_note (SkerryGitMirror *self, const char *path, gboolean in_project, gboolean exists);
/* Blocks. Whether one of the project's repositories tracks the file. It is asked only of what looks like a secret. */
gboolean skerry_git_mirror_is_tracked (SkerryGitMirror *self, const char *path);
/* Blocks. Called after each round of files, so it is quick when nothing was noted. At a barrier it also looks at what
 * no watch covers. @hidden is the set of paths of which the copy has a substitute, and the other two have each side's
 * paths that are not carried. A failure is shown to the user, and does not stop the files. */
gboolean skerry_git_mirror_update (SkerryGitMirror *self, gboolean at_barrier, GHashTable *hidden,
                                   GHashTable *project_opaque, GHashTable *copy_opaque, GError **error);
/* The hidden paths that updates have found to be tracked since the last call. They need to be filtered again. */
GStrv skerry_git_mirror_take_tracked (SkerryGitMirror *self);
/* Whether the journal got a write or another list of commits since the last call. */
gboolean skerry_git_mirror_take_changed (SkerryGitMirror *self);
