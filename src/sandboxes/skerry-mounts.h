#pragma once

#include "sandboxes/skerry-disk.h"

G_BEGIN_DECLS

/* A project, and how a container may have it. Everything is borrowed, and all but the first two may be NULL. */
typedef struct
{
  const char *id;      /* Names the volumes (skerry_part_dup_name()) and the folder of stand-ins. */
  const char *project; /* As skerry_folder_resolve() gave it. */
  gboolean git_writable;
  const char *repository;           /* The repository outside the project that the user agreed to mount. */
  GHashTable *hidden;               /* A file's path in the project, to the text that is read instead. */
  const char *const *own_folders;   /* Each gets a volume over it. */
  const char *const *empty_folders; /* Each looks empty. */
  const char *persistent_volume;
  const char *persistent_path;
} SkerryProtection;

/* All but the last block. */

/* What a container must mount for the project as it is now: the project and the home volume, and over the project
 * whatever protects it. Only paths that exist are covered, since the engine would create the others. */
JsonArray *skerry_mounts_new (const SkerryProtection *protection, SkerryDisk *disk, GError **error);

/* Changes @mounts into what @docker can take. Call it on a copy, just before the container is created. */
gboolean skerry_mounts_suit_engine (JsonArray *mounts, SkerryDocker *docker, const char *id, GError **error);

/* The first hidden file that has lost its cover in a @container that still runs, or NULL. */
char *skerry_mounts_find_bare_file (const SkerryProtection *protection, SkerryDocker *docker, const char *container);

JsonObject *skerry_mount_new (const char *type, const char *source, const char *target, gboolean read_only);

G_END_DECLS
