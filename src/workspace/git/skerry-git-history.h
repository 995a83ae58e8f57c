#pragma once

#include "workspace/git/skerry-git-object.h"
#include "workspace/git/skerry-git-store.h"

/* Questions about the commits and trees in a store. */

typedef gboolean (*SkerryGitKnownFunc) (const SkerryGitId *commit, gpointer user_data);
/* A side that lacks the file has a mode of 0. Returns whether to go on. */
typedef gboolean (*SkerryGitChangeFunc) (const char *path, guint32 old_mode, const SkerryGitId *old_id,
                                         guint32 new_mode, const SkerryGitId *new_id, gpointer user_data);

/* A search for the commits that some tips lead to, which stops at those that are known. */
typedef struct
{
  SkerryGitStore *store;
  SkerryGitKnownFunc is_known;
  gpointer user_data;
  SkerryGitIdSet *shallow; /* Commits whose parents are not in the store. */
  guint limit;             /* After so many commits it looks no deeper. */
  SkerryGitIdSet *met;     /* All that it came to, known or not. */
  GArray *found;           /* SkerryGitId, parents first. */
  gboolean is_cut;
} SkerryGitSearch;

SkerryGitSearch skerry_git_search_init (SkerryGitStore *store, SkerryGitIdSet *shallow, guint limit,
                                        SkerryGitKnownFunc is_known, gpointer user_data);
void skerry_git_search_clear (SkerryGitSearch *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (SkerryGitSearch, skerry_git_search_clear)
/* Blocks. */
gboolean skerry_git_search_add (SkerryGitSearch *self, const SkerryGitId *tip, GError **error);

/* Blocks. Gives its tree, or nothing on failure. @parents is an array of SkerryGitId, or NULL. */
SkerryGitId skerry_git_read_commit (SkerryGitStore *store, const SkerryGitId *commit, GArray *parents, GError **error);
/* Blocks. NULL only on failure. The empty tree need not be stored, and nothing counts as it. */
GBytes *skerry_git_read_tree (SkerryGitStore *store, const SkerryGitId *tree, GError **error);
/* Blocks. Follows tags, and makes @id nothing if they do not end at a commit. */
gboolean skerry_git_peel (SkerryGitStore *store, SkerryGitId *id, GError **error);
/* Blocks. What @tree has at @path, which may be "". @mode becomes 0 if there is nothing. */
gboolean skerry_git_find_path (SkerryGitStore *store, const SkerryGitId *tree, const char *path, guint32 *mode,
                               SkerryGitId *id, GError **error);
/* Blocks. Tells of the files that differ between two trees, with @folder before their paths. */
gboolean skerry_git_compare_trees (SkerryGitStore *store, const SkerryGitId *old_tree, const SkerryGitId *new_tree,
                                   const char *folder, SkerryGitChangeFunc func, gpointer user_data, GError **error);
