#include "config.h"

#include "container/skerry-project-access.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "container/skerry-helper.h"
#include "workspace/skerry-disk.h"

#define MOUNT_POINT "/skerry-project"

/* Blocks. The runtime would follow a link, and Podman would make a folder that is missing. */
static gboolean
check_folder (SkerryRuntime *runtime, const char *folder, GError **error)
{
  g_autoptr (SkerryDisk) disk = skerry_disk_new (runtime);
  g_autoptr (SkerryDiskEntry) entry = skerry_disk_stat (disk, folder, NULL);

  if (!skerry_disk_check (disk, error))
    return FALSE;
  if (entry->type == G_FILE_TYPE_DIRECTORY && g_str_equal (entry->real, folder))
    return TRUE;
  return skerry_fail (error, SKERRY_ERROR_UNAVAILABLE,
                      _ ("The folder %s is gone or was moved. Changes wait in the sandbox until it is back."), folder);
}

/* Blocks. */
static SkerryEndpoint *
open_on_server (const SkerryProject *project, const char *folder, GCancellable *cancellable, GError **error)
{
  if (!check_folder (project->runtime, folder, error))
    return NULL;

  const SkerryRuntimeInfo *info = skerry_runtime_get_info (project->runtime);
  g_autofree char *user = g_strdup_printf ("%u:%u", info->uid, info->gid);
  g_autoptr (GPtrArray) mounts = skerry_mounts_new ();

  skerry_mounts_add (mounts, SKERRY_MOUNT_PATH, folder, MOUNT_POINT, FALSE);

  SkerryHelper helper = { .image = project->image, .mounts = mounts, .user = user };
  g_autoptr (SkerryGroup) group = skerry_helper_start (&helper, project->runtime, cancellable, error);

  if (group == NULL)
    return NULL;

  const char *container = skerry_group_find (group, NULL, NULL)->id;
  SkerryEndpoint *endpoint = skerry_endpoint_new_in (project->runtime, container, MOUNT_POINT, cancellable, error);

  if (endpoint == NULL)
    skerry_helper_remove (project->runtime, group->key);
  return endpoint;
}

SkerryProject *
skerry_project_new_on (SkerryRuntime *runtime, const char *folder, const char *image)
{
  if (runtime == NULL || skerry_runtime_get_info (runtime)->ssh == NULL)
    return skerry_project_new_local (folder);
  return skerry_project_new_remote (folder, open_on_server, runtime, image);
}
