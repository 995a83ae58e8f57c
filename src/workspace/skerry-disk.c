#include "config.h"

#include "workspace/skerry-disk.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/skerry-paths.h"

/* What this computer and another do differently. */
typedef struct
{
  void (*stat_path) (SkerryDisk *self, const char *path, SkerryDiskEntry *entry);
  GBytes *(*read) (SkerryDisk *self, const char *path, gsize limit);
  void (*list) (SkerryDisk *self, const char *root, GPtrArray *folders, SkerryDiskListFunc func, gpointer user_data,
                GCancellable *cancellable);
  void (*remove_folder) (SkerryDisk *self, const char *path);
} DiskFuncs;

struct _SkerryDisk
{
  const DiskFuncs *funcs;
  SkerryRuntime *runtime;
  const char *home;
  char *data_folder;
  GError *failure;
};

static GFileType
get_type (guint64 mode)
{
  return S_ISDIR (mode) ? G_FILE_TYPE_DIRECTORY : S_ISREG (mode) ? G_FILE_TYPE_REGULAR : G_FILE_TYPE_SPECIAL;
}

/* This computer's files. */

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
local_stat (SkerryDisk *self, const char *path, SkerryDiskEntry *entry)
{
  GStatBuf status;

  entry->real = resolve_links (path);
  entry->is_link = g_file_test (path, G_FILE_TEST_IS_SYMLINK);
  if (g_stat (path, &status) != 0)
    {
      entry->cause = errno;
      return;
    }
  entry->type = get_type (status.st_mode);
  entry->permissions = status.st_mode & 0777;
  entry->changed = status.st_ctime;
}

static GBytes *
local_read_file (SkerryDisk *self, const char *path, gsize limit)
{
  char *text = NULL;
  gsize size = 0;
  GStatBuf status;

  if (g_lstat (path, &status) == 0 && S_ISREG (status.st_mode) && (gsize) status.st_size <= limit)
    g_file_get_contents (path, &text, &size, NULL);
  return text != NULL ? g_bytes_new_take (text, size) : NULL;
}

static void
local_list (SkerryDisk *self, const char *root, GPtrArray *folders, SkerryDiskListFunc func, gpointer user_data,
            GCancellable *cancellable)
{
  for (guint i = 0; i < folders->len && !g_cancellable_is_cancelled (cancellable); i++)
    {
      g_autofree char *folder = g_build_filename (root, folders->pdata[i], NULL);
      g_autoptr (GDir) entries = g_dir_open (folder, 0, NULL);
      const char *name;

      while (entries != NULL && (name = g_dir_read_name (entries)) != NULL)
        {
          g_autofree char *relative = g_build_filename (folders->pdata[i], name, NULL);
          g_autofree char *path = g_build_filename (folder, name, NULL);
          GStatBuf status;

          if (g_lstat (path, &status) == 0)
            func (relative, get_type (status.st_mode), status.st_size, user_data);
        }
    }
}

static void
local_remove_folder (SkerryDisk *self, const char *path)
{
  skerry_remove_tree (path);
}

static const DiskFuncs local_funcs = { local_stat, local_read_file, local_list, local_remove_folder };

/* Another machine's files, through scripts that need GNU coreutils and findutils there. */

static GBytes *
run (SkerryDisk *self, const char *script, const char *first, const char *second, GBytes *input, GError **error)
{
  return skerry_ssh_run (skerry_runtime_get_info (self->runtime)->ssh, script, (const char *[]){ first, second, NULL },
                         input, NULL, error);
}

/* After one failure the rest are not tried, as each could wait for a login. */
static GBytes *
ask (SkerryDisk *self, const char *script, const char *first, const char *second, GBytes *input)
{
  return self->failure == NULL ? run (self, script, first, second, input, &self->failure) : NULL;
}

static void
remote_stat (SkerryDisk *self, const char *path, SkerryDiskEntry *entry)
{
  g_autoptr (GBytes) answer = ask (self,
                                   "realpath -mz -- \"${1:-/nonexistent}\" || exit\n"
                                   "if [ -L \"$1\" ]; then printf link; fi\n"
                                   "printf '\\0'\n"
                                   "LC_ALL=C stat -L -c '%f %Z' -- \"$1\" 2>&1 || true",
                                   path, NULL, NULL);
  gsize size = 0;
  const char *real = answer != NULL ? g_bytes_get_data (answer, &size) : NULL;
  const char *link = size > 0 && strlen (real) < size ? real + strlen (real) + 1 : NULL;

  entry->real = g_strdup (link != NULL ? real : path);
  entry->cause = ENOENT;
  if (link == NULL || link + strlen (link) >= real + size)
    return;

  const char *status = link + strlen (link) + 1;
  char *rest;
  guint64 mode = g_ascii_strtoull (status, &rest, 16);

  entry->is_link = *link != '\0';
  if (g_str_has_suffix (status, "Permission denied\n"))
    entry->cause = EACCES;
  if (mode == 0)
    return;
  entry->type = get_type (mode);
  entry->permissions = mode & 0777;
  entry->changed = g_ascii_strtoll (rest, NULL, 10);
}

static GBytes *
remote_read_file (SkerryDisk *self, const char *path, gsize limit)
{
  g_autofree char *count = g_strdup_printf ("%" G_GSIZE_FORMAT, limit + 1);
  g_autoptr (GBytes) answer =
      ask (self, "[ -f \"$1\" ] && [ ! -L \"$1\" ] && [ -r \"$1\" ] || exit 0; head -c \"$2\" -- \"$1\"", path, count,
           NULL);
  gsize size = answer != NULL ? g_bytes_get_size (answer) : 0;

  return size > 0 && size <= limit ? g_steal_pointer (&answer) : NULL;
}

static void
remote_list (SkerryDisk *self, const char *root, GPtrArray *folders, SkerryDiskListFunc func, gpointer user_data,
             GCancellable *cancellable)
{
  GString *names = g_string_new (NULL);

  for (guint i = 0; i < folders->len; i++)
    g_string_append_printf (names, "./%s%c", (char *) folders->pdata[i], '\0');

  g_autoptr (GBytes) input = g_string_free_to_bytes (names);
  g_autoptr (GBytes) answer =
      ask (self,
           "cd -- \"$1\" && find . -maxdepth 0 -printf '' || exit\n"
           "xargs -0 sh -c 'find \"$@\" -mindepth 1 -maxdepth 1 -printf \"%y%s%p\\0\"' sh 2>/dev/null || true",
           root, NULL, input);
  gsize size = 0;
  const char *start = answer != NULL ? g_bytes_get_data (answer, &size) : "";

  for (const char *line = start; line < start + size; line += strlen (line) + 1)
    {
      char *path = NULL;
      guint64 file_size = g_ascii_strtoull (line + (*line != '\0'), &path, 10);

      if (g_str_has_prefix (path, "./"))
        func (path + 2, get_type (*line == 'd' ? S_IFDIR : *line == 'f' ? S_IFREG : 0), file_size, user_data);
    }
}

static void
remote_remove_folder (SkerryDisk *self, const char *path)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) answer = run (self, "rm -rf -- \"$1\"", path, NULL, NULL, &error);

  if (answer == NULL)
    g_message ("Could not remove %s on the server: %s", path, error->message);
}

static const DiskFuncs remote_funcs = { remote_stat, remote_read_file, remote_list, remote_remove_folder };

SkerryDisk *
skerry_disk_new (SkerryRuntime *runtime)
{
  SkerryDisk *self = g_new0 (SkerryDisk, 1);

  g_set_object (&self->runtime, runtime);
  if (skerry_disk_is_remote (self))
    {
      self->funcs = &remote_funcs;
      self->home = skerry_runtime_get_info (runtime)->home;
      self->data_folder = g_build_filename (self->home, ".local", "share", "skerry", NULL);
    }
  else
    {
      self->funcs = &local_funcs;
      self->home = g_get_home_dir ();
      self->data_folder = skerry_data_path (NULL);
    }
  return self;
}

void
skerry_disk_free (SkerryDisk *self)
{
  g_clear_object (&self->runtime);
  g_clear_error (&self->failure);
  g_free (self->data_folder);
  g_free (self);
}

gboolean
skerry_disk_check (SkerryDisk *self, GError **error)
{
  if (self->failure != NULL)
    g_propagate_error (error, g_error_copy (self->failure));
  return self->failure == NULL;
}

gboolean
skerry_disk_is_remote (SkerryDisk *self)
{
  return self->runtime != NULL && skerry_runtime_get_info (self->runtime)->ssh != NULL;
}

const char *
skerry_disk_get_home (SkerryDisk *self)
{
  return self->home;
}

const char *
skerry_disk_get_engine_socket (SkerryDisk *self)
{
  return self->runtime != NULL ? skerry_runtime_get_info (self->runtime)->socket : NULL;
}

const char *
skerry_disk_get_data_folder (SkerryDisk *self)
{
  return self->data_folder;
}

char *
skerry_disk_dup_own_folder (SkerryDisk *self, const char *id)
{
  return g_build_filename (self->data_folder, "sandboxes", id, NULL);
}

SkerryDiskEntry *
skerry_disk_stat (SkerryDisk *self, const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  SkerryDiskEntry *entry = g_new0 (SkerryDiskEntry, 1);

  self->funcs->stat_path (self, path, entry);
  return entry;
}

void
skerry_disk_entry_free (SkerryDiskEntry *entry)
{
  g_free (entry->real);
  g_free (entry);
}

char *
skerry_disk_read (SkerryDisk *self, const char *path, gsize limit)
{
  g_autoptr (GBytes) bytes = skerry_disk_read_bytes (self, path, limit);

  return bytes != NULL ? g_strndup (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes)) : NULL;
}

GBytes *
skerry_disk_read_bytes (SkerryDisk *self, const char *path, gsize limit)
{
  return self->funcs->read (self, path, limit);
}

void
skerry_disk_list (SkerryDisk *self, const char *root, GPtrArray *folders, SkerryDiskListFunc func, gpointer user_data,
                  GCancellable *cancellable)
{
  if (folders->len > 0 && !g_cancellable_is_cancelled (cancellable))
    self->funcs->list (self, root, folders, func, user_data, cancellable);
}

void
skerry_disk_remove_own_folder (SkerryDisk *self, const char *id)
{
  g_autofree char *folder = skerry_disk_dup_own_folder (self, id);

  self->funcs->remove_folder (self, folder);
}
