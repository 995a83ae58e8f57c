#include "workspace/rules/skerry-tracked-files.h"

#include <git2.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/skerry-paths.h"
#include "base/skerry-values.h"

#define MAX_POINTER_SIZE 4096
#define MAX_INDEX_SIZE (256 << 20)

struct _SkerryTrackedFiles
{
  const char *project;
  SkerryDisk *disk;
  GHashTable *paths; /* A set, relative to the project. */
};

/* Blocks. libgit2 reads an index only from a path, and the repository may be on a server. */
static git_index *
open_index (GBytes *bytes)
{
  int fd = memfd_create ("index", MFD_CLOEXEC);
  g_autofree char *path = g_strdup_printf ("/proc/self/fd/%d", fd);
  gssize size = (gssize) g_bytes_get_size (bytes);
  git_index *index = NULL;

  if (fd < 0)
    return NULL;
  if (write (fd, g_bytes_get_data (bytes, NULL), size) != size || git_index_open (&index, path) != 0)
    index = NULL;
  close (fd);
  return index;
}

/* Blocks. @top is the absolute path of a folder that has a .git. */
static void
add_repository (SkerryTrackedFiles *self, const char *top)
{
  g_autofree char *git_dir = g_build_filename (top, ".git", NULL);
  g_autofree char *pointer = skerry_disk_read (self->disk, git_dir, MAX_POINTER_SIZE);

  if (pointer != NULL && g_str_has_prefix (pointer, "gitdir:"))
    skerry_take_string (&git_dir, g_canonicalize_filename (g_strstrip (pointer + strlen ("gitdir:")), top));

  g_autofree char *index_path = g_build_filename (git_dir, "index", NULL);
  g_autoptr (GBytes) bytes = skerry_disk_read_bytes (self->disk, index_path, MAX_INDEX_SIZE);
  git_index *index = bytes != NULL ? open_index (bytes) : NULL;

  for (size_t i = 0; index != NULL && i < git_index_entrycount (index); i++)
    {
      g_autofree char *path = g_build_filename (top, git_index_get_byindex (index, i)->path, NULL);

      if (skerry_path_is_within (path, self->project) && !g_str_equal (path, self->project))
        g_hash_table_add (self->paths, g_strdup (path + strlen (self->project) + 1));
    }
  git_index_free (index);
}

SkerryTrackedFiles *
skerry_tracked_files_new (const char *project, SkerryDisk *disk)
{
  SkerryTrackedFiles *self = g_new (SkerryTrackedFiles, 1);
  g_autofree char *top = g_strdup (project);

  *self = (SkerryTrackedFiles){ project, disk, g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL) };
  git_libgit2_init ();
  for (; !g_str_equal (top, "/"); skerry_take_string (&top, g_path_get_dirname (top)))
    {
      g_autoptr (SkerryDiskEntry) entry = skerry_disk_stat (disk, top, ".git");

      if (entry->type != G_FILE_TYPE_UNKNOWN)
        {
          add_repository (self, top);
          break;
        }
    }
  return self;
}

void
skerry_tracked_files_free (SkerryTrackedFiles *self)
{
  git_libgit2_shutdown ();
  g_hash_table_unref (self->paths);
  g_free (self);
}

void
skerry_tracked_files_add_nested (SkerryTrackedFiles *self, const char *dot_git)
{
  g_autofree char *folder = g_path_get_dirname (dot_git);
  g_autofree char *top = g_build_filename (self->project, folder, NULL);

  add_repository (self, top);
}

gboolean
skerry_tracked_files_contains (SkerryTrackedFiles *self, const char *path)
{
  return g_hash_table_contains (self->paths, path);
}
