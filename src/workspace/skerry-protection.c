#include "config.h"

#include "workspace/skerry-protection.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-paths.h"
#include "workspace/skerry-project-scan.h"

#define MAX_MOUNT_TABLE (1024 * 1024)
#define MOUNT_TABLE_SECONDS 10

typedef struct
{
  const SkerryProtection *protection;
  SkerryDisk *disk;
  GPtrArray *mounts;
} Layout;

/* The first mount for a target wins. */
static void
add (Layout *layout, SkerryMountKind kind, const char *source, const char *target, gboolean read_only)
{
  for (guint i = 0; i < layout->mounts->len; i++)
    if (g_str_equal (((SkerryMount *) layout->mounts->pdata[i])->target, target))
      return;
  skerry_mounts_add (layout->mounts, kind, source, target, read_only);
}

static void
add_own_volume (Layout *layout, const char *purpose, const char *target)
{
  g_autofree char *suffixed = g_strconcat (purpose, layout->protection->volume_suffix, NULL);
  g_autofree char *volume = skerry_group_dup_volume_name (layout->protection->id, suffixed);

  add (layout, SKERRY_MOUNT_VOLUME, volume, target, FALSE);
}

/* Where a path of the project is inside the container, or NULL if it is not of @type or links lead it outside. */
static char *
locate (SkerryDisk *disk, const char *project, const char *relative, GFileType type)
{
  g_autoptr (SkerryDiskEntry) entry = skerry_disk_stat (disk, project, relative);

  if (entry->type != type || !skerry_path_is_within (entry->real, project) || g_str_equal (entry->real, project) ||
      !g_utf8_validate (entry->real, -1, NULL))
    return NULL;
  return g_strconcat (SKERRY_WORKSPACE, entry->real + strlen (project), NULL);
}

static gboolean
add_mask (Layout *layout, const char *target, const char *text, GError **error)
{
  g_autofree char *folder = skerry_disk_dup_own_folder (layout->disk, layout->protection->id);
  g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, text, -1);
  g_autofree char *source = g_strdup_printf ("%s/cover-%.16s", folder, digest);

  add (layout, SKERRY_MOUNT_PATH, source, target, TRUE);
  return skerry_disk_make_file (layout->disk, source, text, error);
}

/* A mount point cannot be renamed. Otherwise the agent could move a hidden file's folder, and find the file unmasked
 * under its new name at the next start. */
static void
pin_folders_above (Layout *layout, const char *target)
{
  const char *relative = target + strlen (SKERRY_WORKSPACE);

  for (const char *slash = strchr (relative + 1, '/'); slash != NULL; slash = strchr (slash + 1, '/'))
    {
      g_autofree char *folder = g_strndup (target, slash - target);
      g_autofree char *source = g_strconcat (layout->protection->project, folder + strlen (SKERRY_WORKSPACE), NULL);

      add (layout, SKERRY_MOUNT_PATH, source, folder, FALSE);
    }
}

static gboolean
add_git (Layout *layout, GError **error)
{
  const SkerryProtection *protection = layout->protection;
  g_autofree char *dot_git = g_build_filename (protection->project, ".git", NULL);
  g_autoptr (SkerryDiskEntry) entry = skerry_disk_stat (layout->disk, dot_git, NULL);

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

      add (layout, SKERRY_MOUNT_PATH, repository, repository, !protection->git_writable);
      return add_mask (layout, SKERRY_WORKSPACE "/.git", pointer, error);
    }
  add (layout, SKERRY_MOUNT_PATH, dot_git, SKERRY_WORKSPACE "/.git", !protection->git_writable || is_pointer);
  return TRUE;
}

static void
add_own_folders (Layout *layout)
{
  for (const char *const *folder = layout->protection->own_folders; folder != NULL && *folder != NULL; folder++)
    {
      g_autofree char *target = locate (layout->disk, layout->protection->project, *folder, G_FILE_TYPE_DIRECTORY);
      g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, *folder, -1);
      g_autofree char *purpose = g_strdup_printf ("dependencies-%.8s", digest);

      if (target != NULL)
        add_own_volume (layout, purpose, target);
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
      add (layout, SKERRY_MOUNT_PATH, empty, target, TRUE);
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
      if (!add_mask (layout, target, g_hash_table_lookup (layout->protection->hidden, path->data), error))
        return FALSE;
    }
  return TRUE;
}

GPtrArray *
skerry_protection_list_mounts (const SkerryProtection *protection, SkerryDisk *disk, GError **error)
{
  g_autoptr (GPtrArray) mounts = skerry_mounts_new ();
  Layout layout = { protection, disk, mounts };

  add (&layout, SKERRY_MOUNT_PATH, protection->project, SKERRY_WORKSPACE, FALSE);
  add_own_volume (&layout, "home", SKERRY_SANDBOX_HOME);
  if (!add_git (&layout, error))
    return NULL;
  add_own_folders (&layout);
  if (!add_empty_folders (&layout, error))
    return NULL;
  if (!add_hidden_files (&layout, error))
    return NULL;
  if (!skerry_disk_check (disk, error))
    return NULL;
  if (protection->persistent_path != NULL)
    add (&layout, SKERRY_MOUNT_VOLUME, protection->persistent_volume, protection->persistent_path, FALSE);
  return g_steal_pointer (&mounts);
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
skerry_protection_find_unmasked (const SkerryProtection *protection, SkerryRuntime *runtime, const char *container,
                                 GCancellable *cancellable)
{
  g_autoptr (GList) hidden = list_hidden (protection);

  if (hidden == NULL)
    return NULL;

  const char *command[] = { "/bin/cat", "/proc/self/mountinfo", NULL };
  g_autoptr (SkerryDisk) disk = skerry_disk_new (runtime);
  g_autofree char *table = g_malloc0 (MAX_MOUNT_TABLE + 1);
  g_autoptr (GOutputStream) output = g_memory_output_stream_new (table, MAX_MOUNT_TABLE, NULL, NULL);
  g_autoptr (GError) error = NULL;
  gboolean have_table =
      skerry_runtime_run (runtime, container, command, NULL, output, MOUNT_TABLE_SECONDS, cancellable, &error);

  if (skerry_is_cancelled (error))
    return NULL;
  if (!have_table)
    g_debug ("Could not read the mount table of %.12s: %s", container, error->message);

  gint64 started = skerry_runtime_get_start_time (runtime, container) / G_USEC_PER_SEC;

  for (GList *path = hidden; started > 0 && path != NULL; path = path->next)
    {
      g_autofree char *target = locate (disk, protection->project, path->data, G_FILE_TYPE_REGULAR);

      if (target == NULL || (have_table && is_mounted (table, target)))
        continue;

      g_autoptr (SkerryDiskEntry) entry = skerry_disk_stat (disk, protection->project, path->data);

      /* The agent can make the command fail, so without the table any change to the file counts. */
      if (have_table || entry->changed >= started)
        return g_strdup (target + strlen (SKERRY_WORKSPACE "/"));
    }
  return NULL;
}
