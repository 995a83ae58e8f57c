#pragma once

#include <gio/gio.h>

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
/* Blocks. The text of the first entry if that is a regular file of at most 1 MiB, else NULL. */
char *skerry_tar_read_text (GInputStream *archive);
