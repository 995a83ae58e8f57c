#pragma once

#include "workspace/git/skerry-git-store.h"

/* git's index, as gitformat-index(5) describes it: what is staged, and what each file looked like at the time. */

/* The values are those in the file. */
typedef enum
{
  SKERRY_GIT_ENTRY_ASSUMED_SAME = 1 << 15,
  SKERRY_GIT_ENTRY_STAGE = 3 << 12,   /* Not 0 for the sides of a conflict. */
  SKERRY_GIT_ENTRY_SKIPPED = 1 << 30, /* git takes no notice of the file. */
  SKERRY_GIT_ENTRY_INTENDED = 1 << 29,
} SkerryGitEntryFlags;

typedef struct
{
  const char *path;
  guint32 mode;
  SkerryGitEntryFlags flags;
  SkerryGitId id;
  SkerryFileDetails details; /* All zero makes git read the file. */
} SkerryGitEntry;

/* It owns its members. */
typedef struct
{
  gsize id_size;
  GArray *entries; /* SkerryGitEntry, by path and stage. */
  GStringChunk *paths;
  SkerryFileState state; /* Of the file that it was read from. */
  gsize path_bytes;
} SkerryGitIndex;

SkerryGitIndex *skerry_git_index_new (gsize id_size);
void skerry_git_index_free (SkerryGitIndex *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryGitIndex, skerry_git_index_free)
/* Copies the path. */
void skerry_git_index_append (SkerryGitIndex *self, const SkerryGitEntry *entry);
void skerry_git_index_sort (SkerryGitIndex *self);
/* Its first entry for @path, or NULL. */
SkerryGitEntry *skerry_git_index_find (const SkerryGitIndex *self, const char *path);

/* Blocks. A damaged one is SKERRY_ERROR_INVALID. The rest of a split index is read from @folder, and the folders of a
 * sparse one from @store; without them, those count as damaged. */
SkerryGitIndex *skerry_git_index_parse (GBytes *content, gsize id_size, const SkerryGitFolder *folder,
                                        SkerryGitStore *store, GError **error);
/* Blocks. A missing one is empty. */
SkerryGitIndex *skerry_git_index_read (const SkerryGitFolder *folder, const char *name, SkerryGitStore *store,
                                       GError **error);
/* Blocks. With the files of @commit staged, which may be nothing. */
SkerryGitIndex *skerry_git_index_new_for_commit (SkerryGitStore *store, const SkerryGitId *commit, GError **error);
/* It notes which folders are trees in @store, which may be NULL. That spares git from comparing them with HEAD. */
GBytes *skerry_git_index_print (const SkerryGitIndex *self, SkerryGitStore *store);

/* Whether the same is staged. */
gboolean skerry_git_index_equal (const SkerryGitIndex *a, const SkerryGitIndex *b);
/* @self with the changes from @before to @after. Where it has a change of its own, that stays only with @keeps_own. */
SkerryGitIndex *skerry_git_index_apply (const SkerryGitIndex *self, const SkerryGitIndex *before,
                                        const SkerryGitIndex *after, gboolean keeps_own);
/* Forgets the details of the files that may have changed within the second in which the index was written. git doubts
 * those, but would believe them in a newer file. */
void skerry_git_index_drop_doubtful (SkerryGitIndex *self);
