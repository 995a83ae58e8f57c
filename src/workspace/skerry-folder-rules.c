#include "config.h"

#include "workspace/skerry-folder-rules.h"

#include <errno.h>
#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-paths.h"

/* Projects do live below these, though none is one itself. */
static const char *const project_parents[] = { "/home",    "/media",   "/mnt",       "/opt",           "/root",
                                               "/srv",     "/tmp",     "/run/media", "/usr/local/src", "/var/home",
                                               "/var/mnt", "/var/srv", "/var/tmp",   "/var/www",       NULL };
static const char *const system_trees[] = { "/bin",   "/boot",   "/dev", "/etc",  "/lib", "/lib32",
                                            "/lib64", "/libx32", "/nix", "/proc", "/run", "/sbin",
                                            "/snap",  "/sys",    "/usr", "/var",  NULL };
/* In the home folder: credentials, and programs that the desktop runs. */
static const char *const private_folders[] = {
  ".aws",       ".config/autostart",     ".config/systemd",     ".docker", ".gnupg", ".kube",
  ".local/bin", ".local/share/keyrings", ".local/state/skerry", ".ssh",    NULL
};

static gboolean
overlaps (SkerryDisk *disk, const char *folder, const char *parent, const char *name)
{
  g_autoptr (SkerryDiskEntry) entry = skerry_disk_stat (disk, parent, name);

  return skerry_path_is_within (entry->real, folder) || skerry_path_is_within (folder, entry->real);
}

static gboolean
holds_own_data (SkerryDisk *disk, const char *folder)
{
  return overlaps (disk, folder, skerry_disk_get_data_folder (disk), NULL) ||
         (!skerry_disk_is_remote (disk) && (overlaps (disk, folder, g_get_user_runtime_dir (), "skerry") ||
                                            overlaps (disk, folder, g_get_user_config_dir (), "dconf")));
}

static gboolean
is_system_folder (const char *folder, const char *home)
{
  if (g_strv_contains (project_parents, folder))
    return TRUE;
  if (skerry_path_is_within (folder, home) && !g_str_equal (home, "/"))
    return FALSE;
  for (const char *const *parent = project_parents; *parent != NULL; parent++)
    if (skerry_path_is_within (folder, *parent))
      return FALSE;
  for (const char *const *tree = system_trees; *tree != NULL; tree++)
    if (skerry_path_is_within (folder, *tree))
      return TRUE;
  return FALSE;
}

static const char *
find_objection (SkerryDisk *disk, const char *folder)
{
  g_autoptr (SkerryDiskEntry) home_entry = skerry_disk_stat (disk, skerry_disk_get_home (disk), NULL);
  const char *home = home_entry->real;
  const char *socket = skerry_disk_get_engine_socket (disk);

  if (g_str_equal (folder, "/"))
    return _ ("That is the whole computer. Choose the project’s own folder.");
  if (g_str_equal (folder, home))
    return _ ("That is your whole home folder. Choose the project’s own folder.");
  if (is_system_folder (folder, home))
    return _ ("That is a system folder. Choose the project’s own folder.");
  if (skerry_path_is_within (home, folder))
    return _ ("That folder holds your home folder. Choose the project’s own folder.");
  if (socket != NULL && overlaps (disk, folder, socket, NULL))
    return _ ("That folder holds the container engine’s socket, which would let the agent out.");
  if (holds_own_data (disk, folder))
    return _ ("That folder holds Skerry’s own data, which the agent must not change.");
  for (const char *const *name = private_folders; *name != NULL; name++)
    if (overlaps (disk, folder, home, *name))
      return _ ("That folder holds your credentials, or programs that your desktop runs.");
  return NULL;
}

static char *
expand (SkerryDisk *disk, const char *typed_path)
{
  g_autofree char *path = g_strdup (typed_path);
  g_autoptr (SkerryDiskEntry) as_typed = skerry_disk_stat (disk, path, NULL);

  /* White space and quotes come along from a terminal, unless they really are in the name. */
  if (as_typed->type != G_FILE_TYPE_DIRECTORY)
    g_strstrip (path);

  g_autofree char *unquoted = *path == '\'' || *path == '"' ? g_shell_unquote (path, NULL) : NULL;
  const char *text = unquoted ?: path;

  if (g_str_has_prefix (text, "file:"))
    return g_filename_from_uri (text, NULL, NULL) ?: g_strdup (text);
  if (g_str_equal (text, "~") || g_str_has_prefix (text, "~/"))
    return g_strconcat (skerry_disk_get_home (disk), text + 1, NULL);
  return g_strdup (text);
}

char *
skerry_folder_resolve (const char *typed_path, SkerryDisk *disk, GError **error)
{
  g_autofree char *path = expand (disk, typed_path);
  g_autofree char *shown = g_filename_display_name (path);
  g_autoptr (SkerryDiskEntry) folder = skerry_disk_stat (disk, path, NULL);
  g_autofree char *objection = NULL;

  if (*path == '\0')
    objection = g_strdup (_ ("The sandbox needs a project folder."));
  else if (!g_path_is_absolute (path))
    objection = g_strdup_printf (_ ("“%s” is not a full path. Start it with / or ~."), shown);
  else if (folder->type == G_FILE_TYPE_UNKNOWN && folder->cause == ENOENT)
    objection = g_strdup_printf (_ ("The folder “%s” does not exist."), shown);
  else if (folder->type == G_FILE_TYPE_UNKNOWN)
    objection = g_strdup_printf (_ ("Could not open “%s”: %s"), shown, g_strerror (folder->cause));
  else if (folder->type != G_FILE_TYPE_DIRECTORY)
    objection = g_strdup_printf (_ ("“%s” is a file, not a folder."), shown);
  else if (!g_utf8_validate (folder->real, -1, NULL))
    objection = g_strdup_printf (_ ("The name of “%s” is not UTF-8, which container engines need."), shown);
  else
    objection = g_strdup (find_objection (disk, folder->real));

  if (!skerry_disk_check (disk, error))
    return NULL;
  if (objection == NULL)
    return g_steal_pointer (&folder->real);
  g_set_error_literal (error, SKERRY_ERROR, SKERRY_ERROR_INVALID, objection);
  return NULL;
}
