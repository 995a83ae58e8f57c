#include "config.h"

#include "workspace/checkpoints/skerry-objects.h"

#include "base/skerry-error.h"

#include <fcntl.h>
#include <git2/sys/odb_backend.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <sys/statvfs.h>

#define FASTEST_COMPRESSION 1
#define MAX_OBJECT_SIZE ((guint64) 256 * 1024 * 1024)
/* Past this many files, flushing the whole file system is quicker. */
#define MAX_FLUSHED_SINGLY 100

struct _SkerryObjects
{
  char *folder;
  git_odb *database;
  git_odb_backend *loose;
  GPtrArray *unflushed;
};

static const char *
last_git_error (void)
{
  const git_error *error = git_error_last ();

  return error != NULL ? error->message : g_strerror (errno);
}

static gboolean
fail_to_write (SkerryObjects *self, const char *cause, GError **error)
{
  return skerry_fail (error, SKERRY_ERROR_FAILED, _ ("Could not write to the checkpoints in %s: %s"), self->folder,
                      cause);
}

static char *
object_path (SkerryObjects *self, const git_oid *oid)
{
  const char *hex = git_oid_tostr_s (oid);

  return g_strdup_printf ("%s/%.2s/%s", self->folder, hex, hex + 2);
}

void
skerry_git_start (void)
{
  static gsize started;

  if (g_once_init_enter (&started))
    {
      git_libgit2_init ();
      g_once_init_leave (&started, TRUE);
    }
}

SkerryObjects *
skerry_objects_open (const char *folder, GError **error)
{
  SkerryObjects *self = g_new0 (SkerryObjects, 1);

  skerry_git_start ();
  self->folder = g_strdup (folder);
  self->unflushed = g_ptr_array_new_with_free_func (g_free);
  if (g_mkdir_with_parents (folder, 0700) != 0)
    fail_to_write (self, g_strerror (errno), error);
  else if (git_odb_new (&self->database) != 0 ||
           git_odb_backend_loose (&self->loose, folder, FASTEST_COMPRESSION, FALSE, 0700, 0600) != 0 ||
           git_odb_add_backend (self->database, self->loose, 1) != 0)
    fail_to_write (self, last_git_error (), error);
  else
    return self;

  skerry_objects_free (self);
  return NULL;
}

void
skerry_objects_free (SkerryObjects *self)
{
  git_odb_free (self->database);
  g_ptr_array_unref (self->unflushed);
  g_free (self->folder);
  g_free (self);
}

void
skerry_oid_compute (const void *data, gsize size, git_oid *oid)
{
  *oid = (git_oid){ 0 };
  git_odb_hash (oid, size > 0 ? data : "", size, GIT_OBJECT_BLOB);
}

static guint
hash_oid (gconstpointer key)
{
  guint hash;

  memcpy (&hash, ((const git_oid *) key)->id, sizeof hash);
  return hash;
}

GHashTable *
skerry_oid_set_new (void)
{
  return g_hash_table_new_full (hash_oid, (GEqualFunc) git_oid_equal, g_free, NULL);
}

gboolean
skerry_oid_set_add (GHashTable *set, const git_oid *oid)
{
  return !g_hash_table_contains (set, oid) && g_hash_table_add (set, g_memdup2 (oid, sizeof *oid));
}

gboolean
skerry_objects_write (SkerryObjects *self, const git_oid *oid, const void *data, gsize size, GError **error)
{
  g_autofree char *path = object_path (self, oid);
  /* A crash can leave a damaged file under the right name. */
  g_autoptr (GBytes) present = g_access (path, F_OK) == 0 ? skerry_objects_read (self, oid, NULL) : NULL;

  if (present == NULL)
    {
      g_unlink (path);
      if (self->loose->write (self->loose, oid, size > 0 ? data : "", size, GIT_OBJECT_BLOB) != 0)
        return fail_to_write (self, last_git_error (), error);
    }
  if (self->unflushed->len <= MAX_FLUSHED_SINGLY)
    g_ptr_array_add (self->unflushed, g_steal_pointer (&path));
  return TRUE;
}

gboolean
skerry_objects_contains (SkerryObjects *self, const git_oid *oid)
{
  g_autofree char *path = object_path (self, oid);

  return g_access (path, F_OK) == 0;
}

void
skerry_objects_remove (SkerryObjects *self, const git_oid *oid)
{
  g_autofree char *path = object_path (self, oid);

  if (g_unlink (path) != 0 && errno != ENOENT)
    g_message ("Could not remove the unused object %s: %s", path, g_strerror (errno));
}

/* Returns how much came out: less than @size if the object is shorter, or cut short. libgit2's own reader never returns
 * from the latter, which is just what a power cut leaves. */
static gsize
inflate_object (SkerryObjects *self, const git_oid *oid, char *buffer, gsize size)
{
  g_autofree char *path = object_path (self, oid);
  g_autoptr (GMappedFile) file = g_mapped_file_new (path, FALSE, NULL);
  g_autoptr (GZlibDecompressor) zlib = g_zlib_decompressor_new (G_ZLIB_COMPRESSOR_FORMAT_ZLIB);
  gsize consumed;
  gsize produced;

  if (file == NULL || g_mapped_file_get_length (file) == 0 ||
      g_converter_convert (G_CONVERTER (zlib), g_mapped_file_get_contents (file), g_mapped_file_get_length (file),
                           buffer, size, G_CONVERTER_INPUT_AT_END, &consumed, &produced, NULL) == G_CONVERTER_ERROR)
    return 0;
  return produced;
}

gsize
skerry_objects_get_size (SkerryObjects *self, const git_oid *oid)
{
  char header[32] = "";

  inflate_object (self, oid, header, sizeof header - 1);
  return g_str_has_prefix (header, "blob ") ? MIN (g_ascii_strtoull (header + 5, NULL, 10), MAX_OBJECT_SIZE) : 0;
}

GBytes *
skerry_objects_read (SkerryObjects *self, const git_oid *oid, GError **error)
{
  gsize size = skerry_objects_get_size (self, oid);
  gsize offset = g_snprintf (NULL, 0, "blob %zu", size) + 1;
  char *data = g_malloc0 (offset + size + 1);
  g_autoptr (GBytes) whole = g_bytes_new_take (data, offset + size + 1);
  gboolean complete = inflate_object (self, oid, data, offset + size) == offset + size;
  git_oid found;

  skerry_oid_compute (data + offset, size, &found);
  if (complete && git_oid_equal (&found, oid))
    return g_bytes_new_from_bytes (whole, offset, size);

  skerry_fail (error, SKERRY_ERROR_FAILED, _ ("The checkpoint is damaged."));
  return NULL;
}

guint64
skerry_objects_get_free_space (SkerryObjects *self)
{
  struct statvfs status;

  if (statvfs (self->folder, &status) != 0 || status.f_blocks == 0)
    return G_MAXUINT64;
  return (guint64) status.f_bavail * status.f_frsize;
}

static int
start_writing (int fd)
{
  sync_file_range (fd, 0, 0, SYNC_FILE_RANGE_WRITE);
  return 0;
}

static gboolean
flush_path (SkerryObjects *self, const char *path, int (*flush) (int), GError **error)
{
  int fd = open (path, O_RDONLY | O_CLOEXEC);
  /* Some file systems cannot flush a folder, and a sweep may have taken the file. */
  gboolean done = (fd >= 0 && flush (fd) == 0) || errno == EINVAL || errno == ENOENT ||
                  fail_to_write (self, g_strerror (errno), error);

  if (fd >= 0)
    close (fd);
  return done;
}

gboolean
skerry_objects_flush (SkerryObjects *self, GError **error)
{
  GPtrArray *paths = self->unflushed;
  gboolean singly = paths->len <= MAX_FLUSHED_SINGLY;

  /* Started together, the writes share one commit of the file system's journal. */
  for (guint i = 0; singly && i < paths->len; i++)
    flush_path (self, paths->pdata[i], start_writing, NULL);
  for (guint i = 0; singly && i < paths->len; i++)
    {
      g_autofree char *parent = g_path_get_dirname (paths->pdata[i]);

      if (!flush_path (self, paths->pdata[i], fdatasync, error) || !flush_path (self, parent, fsync, error))
        return FALSE;
    }
  if (paths->len > 0 && !flush_path (self, self->folder, singly ? fsync : syncfs, error))
    return FALSE;

  g_ptr_array_set_size (paths, 0);
  return TRUE;
}

static void
sweep_folder (const char *folder, const char *prefix, GHashTable *kept)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  const char *name;

  while (dir != NULL && (name = g_dir_read_name (dir)) != NULL)
    {
      g_autofree char *path = g_build_filename (folder, name, NULL);
      g_autofree char *hex = g_strconcat (prefix, name, NULL);
      git_oid oid = { 0 };

      if (strlen (hex) == 2)
        sweep_folder (path, hex, kept);
      else if (git_oid_fromstrp (&oid, hex) == 0 && g_hash_table_contains (kept, &oid))
        continue;
      else if (g_unlink (path) != 0)
        g_message ("Could not remove the unused object %s: %s", path, g_strerror (errno));
    }
}

void
skerry_objects_sweep (SkerryObjects *self, GHashTable *kept)
{
  sweep_folder (self->folder, "", kept);
}
