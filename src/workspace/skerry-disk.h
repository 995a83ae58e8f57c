#pragma once

#include "runtime/skerry-runtime.h"

G_BEGIN_DECLS

/* The files of the machine whose folders a runtime mounts: this computer, or one reached over SSH. A worker thread
 * makes one for its own use.
 *
 * When the other machine cannot be asked, its files seem not to exist. Call skerry_disk_check() before acting on that.
 */
typedef struct _SkerryDisk SkerryDisk;

/* Without a @runtime it is this computer's. */
SkerryDisk *skerry_disk_new (SkerryRuntime *runtime);
void skerry_disk_free (SkerryDisk *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryDisk, skerry_disk_free)

/* Fails if any question since it was made went unanswered. */
gboolean skerry_disk_check (SkerryDisk *self, GError **error);

gboolean skerry_disk_is_remote (SkerryDisk *self);
const char *skerry_disk_get_home (SkerryDisk *self);
/* The path of the engine's socket there, or NULL. */
const char *skerry_disk_get_engine_socket (SkerryDisk *self);
/* Skerry's data folder there, and in it the one for the container or sandbox @id. */
const char *skerry_disk_get_data_folder (SkerryDisk *self);
char *skerry_disk_dup_own_folder (SkerryDisk *self, const char *id);

typedef struct
{
  char *real;     /* With links resolved, as far as the path exists. */
  GFileType type; /* Of what links lead to; unknown if that is nothing, or cannot be reached. */
  gboolean is_link;
  guint permissions;
  int cause;      /* Why the type is unknown, as an errno. */
  gint64 changed; /* In seconds since 1970. */
} SkerryDiskEntry;

/* Blocks. Describes @name in @folder, or @folder itself if @name is NULL. */
SkerryDiskEntry *skerry_disk_stat (SkerryDisk *self, const char *folder, const char *name);
void skerry_disk_entry_free (SkerryDiskEntry *entry);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryDiskEntry, skerry_disk_entry_free)

/* Blocks. The text of a regular file of at most @limit bytes that is not a link, else NULL. */
char *skerry_disk_read (SkerryDisk *self, const char *path, gsize limit);
/* Blocks. The same for any content. */
GBytes *skerry_disk_read_bytes (SkerryDisk *self, const char *path, gsize limit);

typedef void (*SkerryDiskListFunc) (const char *relative_path, GFileType type, guint64 size, gpointer user_data);

/* Blocks. Tells of the entries of @folders, which are paths in @root ("" for itself). Links are not followed, and count
 * as special files. It stops early if @cancellable, which may be NULL, is cancelled. */
void skerry_disk_list (SkerryDisk *self, const char *root, GPtrArray *folders, SkerryDiskListFunc func,
                       gpointer user_data, GCancellable *cancellable);

/* Blocks. Removes skerry_disk_dup_own_folder(). */
void skerry_disk_remove_own_folder (SkerryDisk *self, const char *id);

G_END_DECLS
