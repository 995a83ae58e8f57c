#include "base/skerry-paths.h"
#include "sandboxes/skerry-disk-private.h"

SkerryDisk *
skerry_disk_new (SkerryDocker *docker)
{
  SkerryDisk *self = g_new0 (SkerryDisk, 1);

  g_set_object (&self->docker, docker);
  if (skerry_disk_is_remote (self))
    {
      self->funcs = skerry_disk_get_remote_funcs ();
      self->home = skerry_docker_get_info (docker)->home;
      self->data_folder = g_build_filename (self->home, ".local", "share", "skerry", NULL);
    }
  else
    {
      self->funcs = skerry_disk_get_local_funcs ();
      self->home = g_get_home_dir ();
      self->data_folder = skerry_data_path (NULL);
    }
  return self;
}

void
skerry_disk_free (SkerryDisk *self)
{
  g_clear_object (&self->docker);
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
  return self->docker != NULL && skerry_docker_get_info (self->docker)->remote;
}

const char *
skerry_disk_get_home (SkerryDisk *self)
{
  return self->home;
}

const char *
skerry_disk_get_engine_socket (SkerryDisk *self)
{
  const char *address = self->docker != NULL ? skerry_docker_get_info (self->docker)->address : "";

  return !skerry_disk_is_remote (self) && g_str_has_prefix (address, "unix://") ? address + strlen ("unix://") : NULL;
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
skerry_disk_look (SkerryDisk *self, const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  SkerryDiskEntry *entry = g_new0 (SkerryDiskEntry, 1);

  self->funcs->look (self, path, entry);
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
  return self->funcs->read (self, path, limit);
}

void
skerry_disk_list (SkerryDisk *self, const char *root, GPtrArray *folders, guint limit, SkerryDiskListFunc func,
                  gpointer user_data)
{
  if (folders->len > 0 && limit > 0)
    self->funcs->list (self, root, folders, limit, func, user_data);
}

gboolean
skerry_disk_make_folder (SkerryDisk *self, const char *path, GError **error)
{
  return self->funcs->make_folder (self, path, error);
}

gboolean
skerry_disk_make_file (SkerryDisk *self, const char *path, const char *text, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (path);

  return skerry_disk_make_folder (self, folder, error) && self->funcs->make_file (self, path, text, error);
}

void
skerry_disk_remove_own_folder (SkerryDisk *self, const char *id)
{
  g_autofree char *folder = skerry_disk_dup_own_folder (self, id);

  self->funcs->remove_folder (self, folder);
}
