#pragma once

#include "workspace/skerry-disk.h"

G_BEGIN_DECLS

/* A project, and how a container may have it. Everything is borrowed, and all but the first two may be NULL. */
typedef struct
{
  const char *id;      /* Names the volumes and the folder of substitutes. */
  const char *project; /* As skerry_folder_resolve() gave it. */
  gboolean git_writable;
  const char *repository;           /* The repository outside the project that the user agreed to mount. */
  GHashTable *hidden;               /* A file's path in the project, to the text that is read instead. */
  const char *const *own_folders;   /* Each gets a volume over it. */
  const char *const *empty_folders; /* Each looks empty. */
  const char *volume_suffix;        /* Follows the names of the home and dependency volumes. */
  const char *persistent_volume;
  const char *persistent_path;
} SkerryProtection;

/* Blocks. What a container must mount for the project as it is now, as an array of SkerryMount: the project and the
 * home volume, and over the project whatever protects it. Only paths that exist are masked, since the runtime would
 * create the others. */
GPtrArray *skerry_protection_list_mounts (const SkerryProtection *protection, SkerryDisk *disk, GError **error);

/* Blocks. The first hidden file that is no longer masked in a @container that still runs, or NULL. Replacing a file on
 * the host removes the mount over it. */
char *skerry_protection_find_unmasked (const SkerryProtection *protection, SkerryRuntime *runtime,
                                       const char *container, GCancellable *cancellable);

G_END_DECLS
