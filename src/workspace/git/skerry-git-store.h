#pragma once

#include "workspace/git/skerry-git-folder.h"
#include "workspace/git/skerry-git-pack.h"

/* The objects of one repository, read through endpoints. It reads no configuration, so it is safe on a repository that
 * a sandbox wrote. A SkerryGitRepository owns one for each side. */
typedef struct _SkerryGitStore SkerryGitStore;

/* The largest object that is read from a sandbox. */
#define SKERRY_GIT_MAX_UNTRUSTED_SIZE ((gsize) 256 * 1024 * 1024)

/* The store owns it, and it lasts until the next refresh. */
typedef struct
{
  const SkerryGitFolder *folder;
  char *name; /* In the folder, without ".pack". */
  SkerryGitPackIndex index;
} SkerryGitPack;

/* Unless it @is_trusted, every object is checked against its ID, and its size and the work to read it are bounded. */
SkerryGitStore *skerry_git_store_new (gsize id_size, gboolean is_trusted, GCancellable *cancellable);
void skerry_git_store_free (SkerryGitStore *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryGitStore, skerry_git_store_free)
gsize skerry_git_store_get_id_size (SkerryGitStore *self);
gboolean skerry_git_store_is_trusted (SkerryGitStore *self);

/* Blocks. Finds out what is in @folders, which are SkerryGitFolder: `objects`, and then its alternates. */
gboolean skerry_git_store_refresh (SkerryGitStore *self, GPtrArray *folders, GError **error);
/* Blocks. The same with the folders of last time. */
gboolean skerry_git_store_refresh_again (SkerryGitStore *self, GError **error);
/* Gives back memory until the next refresh, before which nothing can be read. What was fetched is kept on the disk. */
void skerry_git_store_rest (SkerryGitStore *self);
/* Until it rests, what @trusted has too is read from there. That spares fetching the sandbox's packs. */
void skerry_git_store_prefer (SkerryGitStore *self, SkerryGitStore *trusted);
/* Where new objects go. */
const SkerryGitFolder *skerry_git_store_get_folder (SkerryGitStore *self);
/* It only falls when objects were packed, removed or cut short. */
guint64 skerry_git_store_get_weight (SkerryGitStore *self);

gboolean skerry_git_store_contains (SkerryGitStore *self, const SkerryGitId *id);
/* Blocks. An object of another @type is an error. */
GBytes *skerry_git_store_read (SkerryGitStore *store, const SkerryGitId *id, SkerryGitType type, GError **error);
/* Blocks. */
SkerryGitType skerry_git_store_read_type (SkerryGitStore *store, const SkerryGitId *id, GError **error);
/* Makes an object that can be read until the store rests, and is written nowhere. */
SkerryGitId skerry_git_store_invent (SkerryGitStore *self, SkerryGitType type, GBytes *content);

/* For copying objects as they are stored. */

/* NULL if it is in no pack. It is always the same one. */
SkerryGitPack *skerry_git_store_find_pack (SkerryGitStore *self, const SkerryGitId *id, guint32 *position);
/* Blocks. The store owns the result. */
GBytes *skerry_git_pack_get_data (SkerryGitPack *pack, GError **error);
/* The `objects` that has it in a file of its own, of @size bytes; or NULL. */
const SkerryGitFolder *skerry_git_store_find_loose (SkerryGitStore *self, const SkerryGitId *id, guint64 *size);
char *skerry_git_dup_loose_name (const SkerryGitId *id);
