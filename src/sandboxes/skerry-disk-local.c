#include "config.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <stdlib.h>

#include "base/skerry-error.h"
#include "sandboxes/skerry-disk-private.h"

static char *
resolve_links (const char *path)
{
  char *real = realpath (path, NULL);

  if (real != NULL || !g_path_is_absolute (path))
    return real ?: g_strdup (path);

  g_autofree char *parent = g_path_get_dirname (path);
  g_autofree char *real_parent = resolve_links (parent);
  g_autofree char *name = g_path_get_basename (path);

  return g_build_filename (real_parent, name, NULL);
}

static void
look (SkerryDisk *self, const char *path, SkerryDiskEntry *entry)
{
  GStatBuf status;

  entry->real = resolve_links (path);
  entry->is_link = g_file_test (path, G_FILE_TEST_IS_SYMLINK);
  if (g_stat (path, &status) != 0)
    {
      entry->cause = errno;
      return;
    }
  entry->type = S_ISDIR (status.st_mode)   ? G_FILE_TYPE_DIRECTORY
                : S_ISREG (status.st_mode) ? G_FILE_TYPE_REGULAR
                                           : G_FILE_TYPE_SPECIAL;
  entry->changed = status.st_ctime;
}

static char *
read_file (SkerryDisk *self, const char *path, gsize limit)
{
  char *text = NULL;
  GStatBuf status;

  if (g_lstat (path, &status) == 0 && S_ISREG (status.st_mode) && (gsize) status.st_size <= limit)
    g_file_get_contents (path, &text, NULL, NULL);
  return text;
}

static void
list (SkerryDisk *self, const char *root, GPtrArray *folders, guint limit, SkerryDiskListFunc func, gpointer user_data)
{
  for (guint i = 0; i < folders->len && limit > 0; i++)
    {
      g_autofree char *folder = g_build_filename (root, folders->pdata[i], NULL);
      g_autoptr (GDir) entries = g_dir_open (folder, 0, NULL);
      const char *name;

      for (; entries != NULL && limit > 0 && (name = g_dir_read_name (entries)) != NULL; limit--)
        {
          g_autofree char *relative = g_build_filename (folders->pdata[i], name, NULL);
          g_autofree char *path = g_build_filename (folder, name, NULL);
          GStatBuf status;

          if (g_lstat (path, &status) == 0)
            func (relative, S_ISDIR (status.st_mode), user_data);
        }
    }
}

static gboolean
make_folder (SkerryDisk *self, const char *path, GError **error)
{
  return g_mkdir_with_parents (path, 0700) == 0 ||
         skerry_fail (error, SKERRY_ERROR_FAILED, _ ("Could not make %s: %s"), path, g_strerror (errno));
}

static gboolean
make_file (SkerryDisk *self, const char *path, const char *text, GError **error)
{
  return g_file_test (path, G_FILE_TEST_IS_REGULAR) || g_file_set_contents (path, text, -1, error);
}

/* It holds only files, links and empty folders. */
static void
remove_folder (SkerryDisk *self, const char *folder)
{
  g_autoptr (GDir) entries = g_dir_open (folder, 0, NULL);
  const char *name;

  while (entries != NULL && (name = g_dir_read_name (entries)) != NULL)
    {
      g_autofree char *path = g_build_filename (folder, name, NULL);

      g_remove (path);
    }
  g_rmdir (folder);
}

const SkerryDiskFuncs *
skerry_disk_get_local_funcs (void)
{
  static const SkerryDiskFuncs funcs = { look, read_file, list, make_folder, make_file, remove_folder };

  return &funcs;
}
