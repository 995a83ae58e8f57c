#pragma once

#include "sandboxes/skerry-disk.h"

G_BEGIN_DECLS

/* What this computer and another do differently. */
typedef struct
{
  void (*look) (SkerryDisk *self, const char *path, SkerryDiskEntry *entry);
  char *(*read) (SkerryDisk *self, const char *path, gsize limit);
  void (*list) (SkerryDisk *self, const char *root, GPtrArray *folders, guint limit, SkerryDiskListFunc func,
                gpointer user_data);
  gboolean (*make_folder) (SkerryDisk *self, const char *path, GError **error);
  gboolean (*make_file) (SkerryDisk *self, const char *path, const char *text, GError **error);
  void (*remove_folder) (SkerryDisk *self, const char *path);
} SkerryDiskFuncs;

struct _SkerryDisk
{
  const SkerryDiskFuncs *funcs;
  SkerryDocker *docker;
  const char *home;
  char *data_folder;
  GError *failure;
};

const SkerryDiskFuncs *skerry_disk_get_local_funcs (void);
const SkerryDiskFuncs *skerry_disk_get_remote_funcs (void);

G_END_DECLS
