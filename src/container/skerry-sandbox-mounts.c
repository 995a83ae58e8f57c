#include "config.h"

#include "container/skerry-sandbox-mounts.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-paths.h"
#include "workspace/rules/skerry-shared-folder.h"

/* One that images do not have, so that its account gets the right home folder. */
#define UNPRIVILEGED_ID 10001

char *
skerry_sandbox_mounts_dup_copy_name (const char *id)
{
  return skerry_group_dup_volume_name (id, "workspace");
}

/* Blocks. A sandbox that may write to the folder above a shared one could have put a link in its place. */
static gboolean
check_shared_folders (const SkerrySandboxMounts *self, SkerryRuntime *runtime, GError **error)
{
  g_autoptr (SkerryDisk) disk = skerry_disk_new (runtime);
  g_autoptr (GPtrArray) now = skerry_shared_folders_resolve (self->shared_folders, self->project, disk, error);

  for (guint i = 0; now != NULL && i < self->shared_folders->len; i++)
    {
      const SkerrySharedFolder *folder = self->shared_folders->pdata[i];

      if (i >= now->len || !g_str_equal (folder->path, ((SkerrySharedFolder *) now->pdata[i])->path))
        return skerry_fail (error, SKERRY_ERROR_CONFLICT,
                            _ ("The shared folder “%s” is now a link. To share where it leads, name that folder."),
                            folder->path);
    }
  return now != NULL;
}

static gboolean
add_project_mounts (const SkerrySandboxMounts *self, SkerryRuntime *runtime, GPtrArray *mounts, GError **error)
{
  g_autofree char *copy = skerry_sandbox_mounts_dup_copy_name (self->id);
  g_autofree char *purpose = g_strconcat ("home", self->volume_suffix, NULL);
  g_autofree char *home = skerry_group_dup_volume_name (self->id, purpose);

  if (self->shared_folders == NULL || !skerry_shared_folders_have_project (self->shared_folders))
    skerry_mounts_add (mounts, SKERRY_MOUNT_VOLUME, copy, SKERRY_WORKSPACE, FALSE);
  skerry_mounts_add (mounts, SKERRY_MOUNT_VOLUME, home, SKERRY_SANDBOX_HOME, FALSE);
  if (self->shared_folders == NULL)
    return TRUE;
  skerry_shared_folders_add_mounts (self->shared_folders, self->project, mounts);
  return check_shared_folders (self, runtime, error);
}

GPtrArray *
skerry_sandbox_mounts_list (const SkerrySandboxMounts *self, SkerryRuntime *runtime, GError **error)
{
  g_autoptr (GPtrArray) mounts = skerry_mounts_new ();

  if (self->project != NULL && !add_project_mounts (self, runtime, mounts, error))
    return NULL;
  if (self->persistent_path != NULL)
    skerry_mounts_add (mounts, SKERRY_MOUNT_VOLUME, self->persistent_volume, self->persistent_path, FALSE);
  return g_steal_pointer (&mounts);
}

const char *
skerry_sandbox_mounts_find_copy (GPtrArray *mounts)
{
  for (guint i = 0; i < mounts->len; i++)
    {
      const SkerryMount *mount = mounts->pdata[i];

      if (mount->kind == SKERRY_MOUNT_VOLUME && g_str_equal (mount->target, SKERRY_WORKSPACE))
        return mount->source;
    }
  return NULL;
}

/* A rootless engine maps only root to the user, so a shared folder needs root. So does the persistent folder, which
 * sandboxes with and without shared folders have in common. */
SkerryUser
skerry_sandbox_mounts_get_user (GPtrArray *mounts, const SkerryRuntimeInfo *info)
{
  gboolean is_private = !skerry_mounts_have_path (mounts);

  for (guint i = 0; i < mounts->len; i++)
    {
      const char *target = ((SkerryMount *) mounts->pdata[i])->target;

      is_private &= g_str_equal (target, SKERRY_WORKSPACE) || g_str_equal (target, SKERRY_SANDBOX_HOME);
    }
  if (info->rootless && is_private)
    return (SkerryUser){ UNPRIVILEGED_ID, UNPRIVILEGED_ID };
  return (SkerryUser){ info->uid, info->gid };
}
