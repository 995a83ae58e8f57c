#include "config.h"
#include "directories.h"

#include "base/skerry-paths.h"

#include <ftw.h>
#include <glib/gstdio.h>

static char *
build_path (const char *root, const char *first_element, va_list *elements)
{
  g_autofree char *rest = first_element != NULL ? g_build_filename_valist (first_element, elements) : NULL;

  return g_build_filename (root, "skerry", rest, NULL);
}

char *
skerry_data_path (const char *first_element, ...)
{
  va_list elements;

  va_start (elements, first_element);
  char *path = build_path (g_get_user_data_dir (), first_element, &elements);
  va_end (elements);
  return path;
}

char *
skerry_runtime_path (const char *first_element, ...)
{
  va_list elements;

  va_start (elements, first_element);
  char *path = build_path (g_get_user_runtime_dir (), first_element, &elements);
  va_end (elements);
  return path;
}

char *
skerry_program_path (const char *source_folder, const char *name)
{
  const char *build_dir = g_getenv ("SKERRY_BUILD_DIR");

  if (build_dir != NULL)
    return g_build_filename (build_dir, "src", source_folder, name, NULL);
  return g_build_filename (g_str_equal (name, "skerry") ? SKERRY_BINDIR : SKERRY_LIBEXECDIR, name, NULL);
}

gboolean
skerry_path_is_within (const char *path, const char *folder)
{
  return g_str_equal (path, folder) || skerry_path_is_below (path, g_str_equal (folder, "/") ? "" : folder);
}

static int
remove_entry (const char *path, const struct stat *status, int type, struct FTW *walk)
{
  g_remove (path);
  return 0;
}

void
skerry_remove_tree (const char *path)
{
  nftw (path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

gboolean
skerry_path_is_below (const char *path, const char *folder)
{
  return g_str_has_prefix (path, folder) && path[strlen (folder)] == '/';
}
