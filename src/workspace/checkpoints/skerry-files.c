#include "config.h"

#include "workspace/checkpoints/skerry-files.h"

#include "base/skerry-error.h"

#include <fcntl.h>
#include <glib/gi18n.h>

int
skerry_open_folder_at (int parent, const char *name)
{
  return openat (parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

int
skerry_open_project (const char *path, GError **error)
{
  g_auto (GStrv) names = g_strsplit (path, "/", -1);
  g_auto (SkerryFd) folder = open ("/", O_PATH | O_CLOEXEC);

  /* A folder above this project may be another sandbox's project. */
  for (guint i = 0; names[i] != NULL && folder >= 0; i++)
    if (names[i][0] != '\0')
      {
        g_auto (SkerryFd) parent = folder;

        folder = openat (parent, names[i], O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
      }

  int project = folder >= 0 ? skerry_open_folder_at (folder, ".") : -1;

  if (project < 0 && errno == ENOENT)
    skerry_fail (error, SKERRY_ERROR_FAILED,
                 _ ("The folder %s is gone. Make an empty one there to restore its files from a checkpoint."), path);
  else if (project < 0)
    skerry_fail (error, SKERRY_ERROR_FAILED, _ ("Could not open the folder %s: %s"), path, g_strerror (errno));
  return project;
}

static GBytes *
read_link (int parent, const char *name)
{
  char target[PATH_MAX];
  gssize length = readlinkat (parent, name, target, sizeof target);

  return length > 0 ? g_bytes_new (target, length) : NULL;
}

GBytes *
skerry_read_at (int parent, const char *name, gsize limit, struct stat *status)
{
  if (S_ISLNK (status->st_mode))
    return read_link (parent, name);

  /* It may have become a pipe since it was looked at. */
  g_auto (SkerryFd) fd = openat (parent, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);

  if (fd < 0 || fstat (fd, status) != 0)
    return NULL;
  if (!S_ISREG (status->st_mode) || (guint64) status->st_size > limit)
    {
      errno = S_ISREG (status->st_mode) ? EFBIG : EINVAL;
      return NULL;
    }

  g_autofree char *data = g_malloc (status->st_size + 1);
  gssize size = 0;

  while (size < status->st_size)
    {
      gssize count = read (fd, data + size, status->st_size - size);

      if (count == 0)
        break;
      if (count < 0 && errno != EINTR)
        return NULL;
      size += MAX (count, 0);
    }
  return g_bytes_new_take (g_steal_pointer (&data), size);
}

void
skerry_fingerprint_at (int parent, const char *name, git_oid *fingerprint)
{
  struct statx status = { 0 };

  statx (parent, name, AT_SYMLINK_NOFOLLOW, STATX_BASIC_STATS | STATX_BTIME, &status);

  gboolean is_folder = S_ISDIR (status.stx_mode);
  struct statx_timestamp time = is_folder ? status.stx_btime : status.stx_mtime;
  guint64 marks[] = { status.stx_ino, is_folder ? 0 : status.stx_size, time.tv_sec, time.tv_nsec };

  skerry_oid_compute (marks, sizeof marks, fingerprint);
}

char *
skerry_path_to_label (const char *path)
{
  GString *label = g_string_new (NULL);

  while (*path != '\0')
    {
      gunichar character = g_utf8_get_char_validated (path, -1);
      gboolean valid = g_unichar_validate (character);
      const char *next = valid ? g_utf8_next_char (path) : path + 1;

      if (!valid || g_unichar_iscntrl (character))
        for (; path < next; path++)
          g_string_append_printf (label, "\\x%02x", (guchar) *path);
      else if ((character >= 0x2028 && character <= 0x202e) || (character >= 0x2066 && character <= 0x2069))
        g_string_append_printf (label, "\\u%04x", character);
      else
        g_string_append_len (label, path, next - path);
      path = next;
    }
  return g_string_free (label, FALSE);
}
