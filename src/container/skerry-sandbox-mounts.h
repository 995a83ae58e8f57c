#pragma once

#include "runtime/skerry-runtime.h"

/* What the main container of an agent sandbox or a command sandbox mounts. Everything here is borrowed. */
typedef struct
{
  const char *id;            /* The group's. It names the volumes, which outlive every replacement. */
  const char *project;       /* As skerry_folder_resolve() gave it. NULL leaves only the persistent folder. */
  const char *volume_suffix; /* Follows the name of the home volume. May be NULL. */
  GPtrArray *shared_folders; /* As skerry_shared_folders_resolve() gave them, or NULL. */
  const char *persistent_volume;
  const char *persistent_path; /* NULL for none. */
} SkerrySandboxMounts;

/* Blocks. An array of SkerryMount. It fails if a shared folder is gone, has become a link or is one that no sandbox may
 * have, so call it again before each start. */
GPtrArray *skerry_sandbox_mounts_list (const SkerrySandboxMounts *self, SkerryRuntime *runtime, GError **error);

/* The name that the volume with the private copy has, if there is one. */
char *skerry_sandbox_mounts_dup_copy_name (const char *id);
/* The volume with the private copy. It is NULL if @mounts have the project itself, and then nothing may be synced. */
const char *skerry_sandbox_mounts_find_copy (GPtrArray *mounts);
/* Who a container with @mounts runs as. */
SkerryUser skerry_sandbox_mounts_get_user (GPtrArray *mounts, const SkerryRuntimeInfo *info);
