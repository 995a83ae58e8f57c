#pragma once

#include "workspace/git/skerry-git-id.h"

/* The content of commits, trees and tags. It only works on memory, and trusts none of it. */

#define SKERRY_GIT_MODE_TREE 0040000
#define SKERRY_GIT_MODE_FILE 0100644
#define SKERRY_GIT_MODE_LINK 0120000
#define SKERRY_GIT_MODE_SUBMODULE 0160000
/* git's own limit is 2048 folders, but no path that deep fits in a workspace. */
#define SKERRY_GIT_MAX_DEPTH 512

/* A place in a tree. It borrows the content. */
typedef struct
{
  const guint8 *at;
  const guint8 *end;
  gsize id_size;

  /* The entry that was read last. */
  const guint8 *start;
  guint32 mode;
  const char *name;
  SkerryGitId id;
} SkerryGitTreeIter;

/* NULL is an empty tree. */
SkerryGitTreeIter skerry_git_tree_iter (GBytes *tree, gsize id_size);
/* FALSE at the end, or at damage, in which case it has not come to the end. */
gboolean skerry_git_tree_iter_next (SkerryGitTreeIter *self);
/* The order of entries in a tree. */
int skerry_git_tree_compare (const char *a, guint32 a_mode, const char *b, guint32 b_mode);
void skerry_git_tree_append (GByteArray *tree, guint32 mode, const char *name, gssize length, const SkerryGitId *id);

/* The value of the first header of a commit or tag that is called @name, or NULL. */
char *skerry_git_dup_header (GBytes *object, const char *name);
/* Appends the parents to @parents, an array of SkerryGitId that may be NULL. Gives the tree, or nothing at damage. */
SkerryGitId skerry_git_commit_parse (GBytes *commit, gsize id_size, GArray *parents);
/* The same commit with another tree and parents, and so without a signature. */
GBytes *skerry_git_commit_rewrite (GBytes *commit, const SkerryGitId *tree, GArray *parents);
char *skerry_git_commit_dup_subject (GBytes *commit);
/* What it names, or nothing at damage. */
SkerryGitId skerry_git_tag_parse (GBytes *tag, SkerryGitType *type);

/* Whether the object is well formed, and checking it out can write only below the folder and not in a .git. */
gboolean skerry_git_object_is_sound (SkerryGitType type, GBytes *content, gsize id_size);
