#include "config.h"

#include "sandboxes/skerry-mounts.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <unistd.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "base/skerry-paths.h"
#include "runtime/docker/skerry-exec.h"
#include "sandboxes/skerry-group.h"
#include "sandboxes/skerry-parts.h"
#include "sandboxes/skerry-project-scan.h"

#define MAX_MOUNT_TABLE (1024 * 1024)

typedef struct
{
  const SkerryProtection *protection;
  SkerryDisk *disk;
  JsonArray *mounts;
} Layout;

JsonObject *
skerry_mount_new (const char *type, const char *source, const char *target, gboolean read_only)
{
  return skerry_json_new ("Type", skerry_json_string (type), "Source", skerry_json_string (source), "Target",
                          skerry_json_string (target), "ReadOnly", skerry_json_boolean (read_only), NULL);
}

static void
add (Layout *layout, const char *type, const char *source, const char *target, gboolean read_only)
{
  for (guint i = 0; i < json_array_get_length (layout->mounts); i++)
    if (g_str_equal (skerry_json_get_string (skerry_json_object_at (layout->mounts, i), "Target"), target))
      return;
  json_array_add_object_element (layout->mounts, skerry_mount_new (type, source, target, read_only));
}

/* Where a path of the project is inside the container, or NULL if it is not of @type or links lead it outside. */
static char *
locate (SkerryDisk *disk, const char *project, const char *relative, GFileType type)
{
  g_autoptr (SkerryDiskEntry) entry = skerry_disk_look (disk, project, relative);

  if (entry->type != type || !skerry_path_is_within (entry->real, project) || g_str_equal (entry->real, project) ||
      !g_utf8_validate (entry->real, -1, NULL))
    return NULL;
  return g_strconcat (SKERRY_WORKSPACE, entry->real + strlen (project), NULL);
}

static gboolean
add_cover (Layout *layout, const char *target, const char *text, GError **error)
{
  g_autofree char *folder = skerry_disk_dup_own_folder (layout->disk, layout->protection->id);
  g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, text, -1);
  g_autofree char *source = g_strdup_printf ("%s/cover-%.16s", folder, digest);

  add (layout, "bind", source, target, TRUE);
  return skerry_disk_make_file (layout->disk, source, text, error);
}

/* A mount point cannot be renamed. Otherwise the agent could move a hidden file's folder, and find the file bare under
 * its new name at the next start. */
static void
pin_folders_above (Layout *layout, const char *target)
{
  const char *relative = target + strlen (SKERRY_WORKSPACE);

  for (const char *slash = strchr (relative + 1, '/'); slash != NULL; slash = strchr (slash + 1, '/'))
    {
      g_autofree char *folder = g_strndup (target, slash - target);
      g_autofree char *source = g_strconcat (layout->protection->project, folder + strlen (SKERRY_WORKSPACE), NULL);

      add (layout, "bind", source, folder, FALSE);
    }
}

static gboolean
add_git (Layout *layout, GError **error)
{
  const SkerryProtection *protection = layout->protection;
  g_autofree char *dot_git = g_build_filename (protection->project, ".git", NULL);
  g_autoptr (SkerryDiskEntry) entry = skerry_disk_look (layout->disk, dot_git, NULL);

  if (entry->is_link || entry->type == G_FILE_TYPE_SPECIAL)
    return protection->git_writable ||
           skerry_fail (error, SKERRY_ERROR_INVALID,
                        _ ("%s is a link, which cannot be made read-only. Put the repository in its place, or let "
                           "the agent commit."),
                        dot_git);
  if (entry->type == G_FILE_TYPE_UNKNOWN)
    return TRUE;

  gboolean is_pointer = entry->type == G_FILE_TYPE_REGULAR;
  g_autofree char *git_dir = NULL;
  g_autofree char *repository =
      is_pointer ? skerry_project_scan_find_repository (layout->disk, protection->project, &git_dir) : NULL;

  if (repository != NULL && g_strcmp0 (repository, protection->repository) == 0)
    {
      /* The project's own pointer may be relative, and the project is elsewhere inside. */
      g_autofree char *pointer = g_strdup_printf ("gitdir: %s\n", git_dir);

      add (layout, "bind", repository, repository, !protection->git_writable);
      return add_cover (layout, SKERRY_WORKSPACE "/.git", pointer, error);
    }
  add (layout, "bind", dot_git, SKERRY_WORKSPACE "/.git", !protection->git_writable || is_pointer);
  return TRUE;
}

static void
add_own_folders (Layout *layout)
{
  for (const char *const *folder = layout->protection->own_folders; folder != NULL && *folder != NULL; folder++)
    {
      g_autofree char *target = locate (layout->disk, layout->protection->project, *folder, G_FILE_TYPE_DIRECTORY);
      g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, *folder, -1);
      g_autofree char *part = g_strdup_printf ("dependencies-%.8s", digest);
      g_autofree char *volume = skerry_part_dup_name (layout->protection->id, part);

      if (target != NULL)
        add (layout, "volume", volume, target, FALSE);
    }
}

static gboolean
add_empty_folders (Layout *layout, GError **error)
{
  g_autofree char *own = skerry_disk_dup_own_folder (layout->disk, layout->protection->id);
  g_autofree char *empty = g_build_filename (own, "empty", NULL);

  for (const char *const *folder = layout->protection->empty_folders; folder != NULL && *folder != NULL; folder++)
    {
      g_autofree char *target = locate (layout->disk, layout->protection->project, *folder, G_FILE_TYPE_DIRECTORY);

      if (target == NULL)
        continue;
      if (!skerry_disk_make_folder (layout->disk, empty, error))
        return FALSE;
      add (layout, "bind", empty, target, TRUE);
    }
  return TRUE;
}

static GList *
list_hidden (const SkerryProtection *protection)
{
  return protection->hidden ? g_list_sort (g_hash_table_get_keys (protection->hidden), (GCompareFunc) strcmp) : NULL;
}

static gboolean
add_hidden_files (Layout *layout, GError **error)
{
  g_autoptr (GList) hidden = list_hidden (layout->protection);

  for (GList *path = hidden; path != NULL; path = path->next)
    {
      g_autofree char *target = locate (layout->disk, layout->protection->project, path->data, G_FILE_TYPE_REGULAR);

      if (target == NULL)
        continue;
      pin_folders_above (layout, target);
      if (!add_cover (layout, target, g_hash_table_lookup (layout->protection->hidden, path->data), error))
        return FALSE;
    }
  return TRUE;
}

JsonArray *
skerry_mounts_new (const SkerryProtection *protection, SkerryDisk *disk, GError **error)
{
  g_autoptr (JsonArray) mounts = json_array_new ();
  g_autofree char *home = skerry_part_dup_name (protection->id, "home");
  Layout layout = { protection, disk, mounts };

  add (&layout, "bind", protection->project, SKERRY_WORKSPACE, FALSE);
  add (&layout, "volume", home, SKERRY_SANDBOX_HOME, FALSE);
  if (!add_git (&layout, error))
    return NULL;
  add_own_folders (&layout);
  if (!add_empty_folders (&layout, error) || !add_hidden_files (&layout, error) || !skerry_disk_check (disk, error))
    return NULL;
  if (protection->persistent_path != NULL)
    add (&layout, "volume", protection->persistent_volume, protection->persistent_path, FALSE);
  return g_steal_pointer (&mounts);
}

/* Podman cuts a mount's path at a comma, but follows a link with a plain name. */
gboolean
skerry_mounts_suit_engine (JsonArray *mounts, SkerryDocker *docker, const char *id, GError **error)
{
  g_autoptr (SkerryDisk) disk = skerry_disk_new (docker);
  g_autofree char *folder = skerry_disk_dup_own_folder (disk, id);

  for (guint i = 0; i < json_array_get_length (mounts) && skerry_docker_get_info (docker)->podman; i++)
    {
      JsonObject *mount = skerry_json_object_at (mounts, i);
      const char *source = skerry_json_get_string (mount, "Source");
      const char *target = skerry_json_get_string (mount, "Target");
      const char *hopeless = strchr (target, ',') != NULL ? target : skerry_disk_is_remote (disk) ? source : "";

      if (strchr (hopeless, ',') != NULL)
        return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("Podman cannot mount “%s”, because of the comma."),
                            hopeless);
      if (strchr (source, ',') == NULL)
        continue;

      g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, source, -1);
      g_autofree char *link = g_strdup_printf ("%s/mount-%.16s", folder, digest);

      if (!skerry_disk_make_folder (disk, folder, error))
        return FALSE;
      if (symlink (source, link) != 0 && errno != EEXIST)
        return skerry_fail (error, SKERRY_ERROR_FAILED, _ ("Could not make %s: %s"), link, g_strerror (errno));
      json_object_set_string_member (mount, "Source", link);
    }
  return TRUE;
}

static gboolean
is_mounted (const char *table, const char *target)
{
  g_autoptr (GString) entry = g_string_new (target);

  g_string_replace (entry, "\\", "\\134", 0);
  g_string_replace (entry, " ", "\\040", 0);
  g_string_append (g_string_prepend_c (entry, ' '), " ro,");
  return strstr (table, entry->str) != NULL;
}

char *
skerry_mounts_find_bare_file (const SkerryProtection *protection, SkerryDocker *docker, const char *container)
{
  g_autoptr (GList) hidden = list_hidden (protection);

  if (hidden == NULL)
    return NULL;

  const char *command[] = { "/bin/cat", "/proc/self/mountinfo", NULL };
  g_autoptr (SkerryDisk) disk = skerry_disk_new (docker);
  g_autofree char *table = g_malloc0 (MAX_MOUNT_TABLE + 1);
  g_autoptr (GOutputStream) output = g_memory_output_stream_new (table, MAX_MOUNT_TABLE, NULL, NULL);
  gboolean have_table = skerry_exec_run (docker, container, command, NULL, output, NULL, NULL);
  gboolean running;
  gint64 started = skerry_container_get_start_time (container, docker, &running) / G_USEC_PER_SEC;

  for (GList *path = hidden; running && path != NULL; path = path->next)
    {
      g_autofree char *target = locate (disk, protection->project, path->data, G_FILE_TYPE_REGULAR);

      if (target == NULL || (have_table && is_mounted (table, target)))
        continue;

      g_autoptr (SkerryDiskEntry) entry = skerry_disk_look (disk, protection->project, path->data);

      /* The agent can make the command fail, so without the table any change to the file counts. */
      if (have_table || entry->changed >= started)
        return g_strdup (target + strlen (SKERRY_WORKSPACE "/"));
    }
  return NULL;
}
