#include "commands/container/skerry-deleted-folder.h"

#include <errno.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include "base/skerry-values.h"

char *
skerry_folder_dup_file_system (const char *folder)
{
  struct statvfs file_system;
  struct stat status;

  if (statvfs (folder, &file_system) != 0 || stat (folder, &status) != 0)
    return NULL;
  /* A device's number may be another disk's after a restart, so it serves only where there is no ID. */
  if (file_system.f_fsid != 0)
    return g_strdup_printf ("id %lx", file_system.f_fsid);
  return g_strdup_printf ("device %" G_GINT64_MODIFIER "x", (guint64) status.st_dev);
}

gboolean
skerry_folder_is_deleted (const char *folder, const char *file_system)
{
  g_autofree char *path = g_strdup (folder);
  struct stat status;

  while (lstat (path, &status) != 0)
    {
      if (errno != ENOENT)
        return FALSE;
      skerry_take_string (&path, g_path_get_dirname (path));
    }

  g_autofree char *now = skerry_folder_dup_file_system (path);

  return !g_str_equal (path, folder) && now != NULL && g_strcmp0 (now, file_system) == 0;
}
