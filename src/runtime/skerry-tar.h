#pragma once

#include <gio/gio.h>

#define SKERRY_TAR_MAX_FILE ((gsize) 4 * 1024 * 1024)

typedef struct
{
  const char *path;
  guint mode;      /* With the file's type, as stat() gives it. */
  GBytes *content; /* Of a regular file. */
  const char *link_target;
  guint uid;
  guint gid;
} SkerryTarEntry;

/* The archives in which the engine takes and gives files. */
GBytes *skerry_tar_new (const SkerryTarEntry *entries, gsize n_entries);
/* Blocks. Gives the first entry if that is a regular file of at most SKERRY_TAR_MAX_FILE bytes, and else leaves
 * @content alone. Fails only if the stream does. */
gboolean skerry_tar_read_file (GInputStream *archive, GBytes **content, GError **error);
