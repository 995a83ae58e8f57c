#include "workspace/skerry-project-search.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/skerry-paths.h"
#include "workspace/skerry-folder-rules.h"
#include "workspace/skerry-project-scan.h"

static gboolean
stat_entry (const char *folder, const char *name, struct stat *status)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);

  return lstat (path, status) == 0;
}

/* The nearest folder with a .git of any kind. Like git, it stops where another file system begins. */
static char *
find_top (const char *folder)
{
  g_autofree char *top = g_strdup (folder);
  struct stat start;
  struct stat status;

  if (!stat_entry (folder, NULL, &start))
    return NULL;
  while (!stat_entry (top, ".git", &status))
    {
      if (g_str_equal (top, "/"))
        return NULL;

      g_autofree char *child = g_steal_pointer (&top);

      top = g_path_get_dirname (child);
      if (!stat_entry (top, NULL, &status) || status.st_dev != start.st_dev)
        return NULL;
    }
  return g_steal_pointer (&top);
}

/* Whoever owns a folder above the user's could otherwise choose what the user's commands can reach. */
static gboolean
is_own (const char *folder, const char *name)
{
  struct stat status;

  return stat_entry (folder, name, &status) && status.st_uid == geteuid ();
}

/* A .git that is a link does not count, since it may lead to anybody's repository. */
static gboolean
is_repository (const char *top, SkerryDisk *disk)
{
  g_autofree char *linked = skerry_project_scan_find_repository (disk, top, NULL);
  struct stat status;

  if (linked != NULL)
    return TRUE;
  return stat_entry (top, ".git", &status) && S_ISDIR (status.st_mode) && stat_entry (top, ".git/HEAD", &status);
}

static gboolean
is_allowed (const char *project, SkerryDisk *disk)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *real = skerry_folder_resolve (project, disk, &error);

  if (real == NULL)
    g_debug ("%s cannot be the project: %s", project, error->message);
  return real != NULL;
}

static char *
widen (const char *folder, const char *const *known_projects, SkerryDisk *disk)
{
  g_autofree char *top = find_top (folder);
  const char *project = top;

  if (top == NULL || g_str_equal (top, folder))
    return g_strdup (folder);
  if (!is_own (top, NULL) || !is_own (top, ".git") || !is_repository (top, disk))
    {
      g_debug ("%s has a .git, but is not a repository of this user", top);
      return g_strdup (folder);
    }
  if (!is_allowed (top, disk))
    return g_strdup (folder);

  for (const char *const *known = known_projects; *known != NULL; known++)
    if (skerry_path_is_within (folder, *known) && skerry_path_is_within (*known, project))
      project = *known;
  return g_strdup (project);
}

char *
skerry_project_search (const char *typed_path, const char *const *known_projects, SkerryRuntime *runtime,
                       char **subfolder, GError **error)
{
  g_autoptr (SkerryDisk) disk = skerry_disk_new (runtime);
  g_autofree char *folder = skerry_folder_resolve (typed_path, disk, error);

  *subfolder = NULL;
  if (folder == NULL || known_projects == NULL)
    return g_steal_pointer (&folder);

  char *project = widen (folder, known_projects, disk);

  if (!g_str_equal (folder, project))
    *subfolder = g_strdup (folder + strlen (project) + 1);
  return project;
}
