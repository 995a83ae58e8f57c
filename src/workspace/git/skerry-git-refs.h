#pragma once

#include "workspace/git/skerry-git-folder.h"
#include "workspace/git/skerry-git-id.h"

/* HEAD, the branches, tags, remote-tracking refs and notes of one repository, as they were when it was read. Stashes
 * and all other refs are left alone. A value is an ID in hexadecimal, or "ref: " and a name. Changes take git's locks,
 * and fail with SKERRY_ERROR_CONFLICT if the ref has moved since. */
typedef struct _SkerryGitRefs SkerryGitRefs;

#define SKERRY_GIT_BRANCHES "refs/heads/"
#define SKERRY_GIT_TAGS "refs/tags/"
#define SKERRY_GIT_REMOTES "refs/remotes/"

/* Blocks. The folders are borrowed. They differ for a linked worktree, whose HEAD is in @own. */
SkerryGitRefs *skerry_git_refs_read (const SkerryGitFolder *own, const SkerryGitFolder *common, gsize id_size,
                                     GError **error);
void skerry_git_refs_free (SkerryGitRefs *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryGitRefs, skerry_git_refs_free)

/* Names to values, without those that make no sense. */
GHashTable *skerry_git_refs_get_values (SkerryGitRefs *self);
/* Whether there is a file for @name, but no value. */
gboolean skerry_git_refs_is_broken (SkerryGitRefs *self, const char *name);
/* Whether packed-refs is there and makes sense. */
gboolean skerry_git_refs_has_packed (SkerryGitRefs *self);
/* Whether they are in a reftable, which can only be read. */
gboolean skerry_git_refs_is_table (SkerryGitRefs *self);
/* A ref that is in the way of @name, since one would be the other's folder; or NULL. */
const char *skerry_git_refs_find_clash (SkerryGitRefs *self, const char *name);

/* Blocks. The caller has the lock on HEAD if @name is that. */
gboolean skerry_git_refs_set (SkerryGitRefs *self, const char *name, const char *value, GError **error);
/* Blocks. */
gboolean skerry_git_refs_delete (SkerryGitRefs *self, GPtrArray *names, GError **error);
/* Blocks. Writes packed-refs anew, with those of @values that the repository lacks. */
gboolean skerry_git_refs_fill (SkerryGitRefs *self, GHashTable *values, GError **error);
/* Blocks. Makes a ref below refs/skerry/@group that keeps the commit @id, which @name has had, from being pruned. */
gboolean skerry_git_refs_keep (SkerryGitRefs *self, const char *group, const char *name, const SkerryGitId *id,
                               GError **error);
/* Blocks. The set of branches that the repository's other worktrees have checked out. */
GHashTable *skerry_git_refs_list_in_use (SkerryGitRefs *self);

gboolean skerry_git_is_ref_name (const char *name);
/* The name that @value leads to, or NULL if it is an ID or NULL. */
const char *skerry_git_ref_get_target (const char *value);
/* Follows @name in @values. It names nothing for a branch without commits. */
SkerryGitId skerry_git_ref_resolve (GHashTable *values, const char *name);
