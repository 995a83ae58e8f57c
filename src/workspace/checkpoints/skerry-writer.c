#include "config.h"

#include "workspace/checkpoints/skerry-writer.h"

#include "base/skerry-error.h"
#include "workspace/checkpoints/skerry-files.h"

#include <fcntl.h>
#include <glib/gi18n.h>
#include <stdio.h>

/* The folder that a path is in, writable until it is cleared. */
typedef struct
{
  int fd;
  const char *name;
  mode_t locked_mode; /* To put back, or 0. */
} Parent;

static void
clear_parent (Parent *parent)
{
  if (parent->locked_mode != 0)
    fchmod (parent->fd, parent->locked_mode & ALLPERMS);
  if (parent->fd >= 0)
    close (parent->fd);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Parent, clear_parent)

static gboolean
fail_from_errno (GError **error)
{
  int code = errno;

  if (code == ENOTDIR || code == ELOOP)
    return skerry_fail (error, SKERRY_ERROR_CONFLICT, _ ("A file or link is in the place of its folder"));
  g_set_error_literal (error, G_IO_ERROR, g_io_error_from_errno (code), g_strerror (code));
  return FALSE;
}

/* What root restores belongs to the owner of the folder, as it did. */
static gboolean
give_to_owner (int folder, const char *name)
{
  struct stat status;

  return geteuid () == 0 && fstat (folder, &status) == 0 &&
         fchownat (folder, name, status.st_uid, status.st_gid, AT_SYMLINK_NOFOLLOW) == 0;
}

static gboolean
make_folder (int parent, const char *name, mode_t mode)
{
  if (mkdirat (parent, name, (mode & ALLPERMS) | S_IRWXU) != 0)
    return errno == EEXIST;
  give_to_owner (parent, name);
  return TRUE;
}

static Parent
open_parent (SkerryWriter *self, const char *path, gboolean create)
{
  Parent parent = { skerry_open_folder_at (self->project, "."), path };
  SkerryNode *wanted = self->wanted_tree;

  for (const char *slash; parent.fd >= 0 && (slash = strchr (parent.name, '/')) != NULL; parent.name = slash + 1)
    {
      g_autofree char *name = g_strndup (parent.name, slash - parent.name);
      g_auto (SkerryFd) outer = parent.fd;

      wanted = skerry_node_get_child (wanted, name);
      parent.fd = skerry_open_folder_at (outer, name);
      if (parent.fd < 0 && errno == ENOENT && create && wanted != NULL && make_folder (outer, name, wanted->mode))
        parent.fd = skerry_open_folder_at (outer, name);
    }
  return parent;
}

static Parent
unlock_parent (SkerryWriter *self, const char *path, gboolean create)
{
  Parent parent = open_parent (self, path, create);
  struct stat status;

  if (parent.fd >= 0 && fstat (parent.fd, &status) == 0 && (status.st_mode & S_IWUSR) == 0 &&
      fchmod (parent.fd, (status.st_mode & ALLPERMS) | S_IWUSR) == 0)
    parent.locked_mode = status.st_mode;
  return parent;
}

/* Reads the content, since a file that a program has mapped can change and keep its stamp. */
static gboolean
check_held (SkerryWriter *self, const Parent *parent, SkerryNode *held, GError **error)
{
  struct stat before;
  struct stat after;
  git_oid oid;

  if (fstatat (parent->fd, parent->name, &before, AT_SYMLINK_NOFOLLOW) != 0)
    return fail_from_errno (error);

  g_autoptr (GBytes) content =
      before.st_mode == held->mode ? skerry_read_at (parent->fd, parent->name, self->file_limit, &before) : NULL;

  if (content != NULL)
    {
      gsize size;
      const void *data = g_bytes_get_data (content, &size);

      skerry_oid_compute (data, size, &oid);
      /* Mends the stored copy, should it be damaged, while the original still exists. */
      if (git_oid_equal (&oid, &held->oid) && !skerry_objects_write (self->objects, &oid, data, size, error))
        return FALSE;
    }
  if (content != NULL && git_oid_equal (&oid, &held->oid) &&
      fstatat (parent->fd, parent->name, &after, AT_SYMLINK_NOFOLLOW) == 0)
    {
      SkerryStamp stamps[] = { skerry_stamp_from_stat (&before), skerry_stamp_from_stat (&after) };

      if (skerry_stamp_equal (&stamps[0], &stamps[1]))
        return TRUE;
    }
  held->stamp = (SkerryStamp){ 0 };
  return skerry_fail (error, SKERRY_ERROR_CONFLICT, _ ("It changed during the restore"));
}

gboolean
skerry_writer_remove (SkerryWriter *self, const char *path, SkerryNode *held, GError **error)
{
  g_auto (Parent) parent = unlock_parent (self, path, FALSE);
  gboolean is_folder = skerry_node_is_folder (held);

  if (parent.fd < 0)
    return fail_from_errno (error);
  if (!is_folder && !check_held (self, &parent, held, error))
    return FALSE;
  return unlinkat (parent.fd, parent.name, is_folder ? AT_REMOVEDIR : 0) == 0 || fail_from_errno (error);
}

static gboolean
write_draft (int folder, const char *name, SkerryNode *wanted, GBytes *content)
{
  gsize size;
  const char *data = g_bytes_get_data (content, &size);

  if (S_ISLNK (wanted->mode))
    {
      g_autofree char *target = g_strndup (data, size);

      if (symlinkat (target, folder, name) != 0)
        return FALSE;
      give_to_owner (folder, name);
      return TRUE;
    }

  g_auto (SkerryFd) fd = openat (folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

  if (fd < 0)
    return FALSE;
  for (gsize done = 0; done < size;)
    {
      gssize count = write (fd, data + done, size - done);

      if (count < 0 && errno != EINTR)
        return FALSE;
      done += MAX (count, 0);
    }
  give_to_owner (folder, name);
  /* Some file systems have no modes. */
  return fchmod (fd, wanted->mode & ALLPERMS) == 0 || errno == EPERM || errno == ENOTSUP;
}

static gboolean
rename_to_free_name (int folder, const char *from, const char *to)
{
  struct stat status;

  if (renameat2 (folder, from, folder, to, RENAME_NOREPLACE) == 0)
    return TRUE;
  /* NFS lacks the flag. */
  if (errno != EINVAL)
    return FALSE;
  if (fstatat (folder, to, &status, AT_SYMLINK_NOFOLLOW) != 0)
    return renameat (folder, from, folder, to) == 0;
  errno = EEXIST;
  return FALSE;
}

gboolean
skerry_writer_put (SkerryWriter *self, const char *path, SkerryNode *held, SkerryNode *wanted, GError **error)
{
  g_auto (Parent) parent = unlock_parent (self, path, TRUE);

  if (parent.fd < 0)
    return fail_from_errno (error);
  if (skerry_node_is_folder (wanted))
    return make_folder (parent.fd, parent.name, wanted->mode) || fail_from_errno (error);

  /* Renaming leaves the old or the new whole at every moment, and never writes through a hard link. */
  g_autofree char *draft = g_strdup_printf (".skerry-%08x%08x", g_random_int (), g_random_int ());
  g_autoptr (GBytes) content = skerry_objects_read (self->objects, &wanted->oid, error);
  gboolean done = content != NULL && (write_draft (parent.fd, draft, wanted, content) || fail_from_errno (error));

  if (done && held == NULL)
    done = rename_to_free_name (parent.fd, draft, parent.name) || fail_from_errno (error);
  else if (done)
    done = check_held (self, &parent, held, error) &&
           (renameat (parent.fd, draft, parent.fd, parent.name) == 0 || fail_from_errno (error));
  if (!done)
    unlinkat (parent.fd, draft, 0);
  return done;
}

gboolean
skerry_writer_set_folder_mode (SkerryWriter *self, const char *path, SkerryNode *wanted, GError **error)
{
  g_auto (Parent) parent = open_parent (self, path, FALSE);
  g_auto (SkerryFd) fd = parent.fd >= 0 ? skerry_open_folder_at (parent.fd, parent.name) : -1;

  return (fd >= 0 && fchmod (fd, wanted->mode & ALLPERMS) == 0) || fail_from_errno (error);
}

gboolean
skerry_writer_fingerprint (SkerryWriter *self, const char *path, git_oid *fingerprint)
{
  g_auto (Parent) parent = open_parent (self, path, FALSE);

  if (parent.fd >= 0)
    skerry_fingerprint_at (parent.fd, parent.name, fingerprint);
  return parent.fd >= 0;
}
