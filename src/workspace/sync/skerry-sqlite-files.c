#include "workspace/sync/skerry-sqlite-files.h"

const char *const skerry_sqlite_suffixes[SKERRY_N_SQLITE_FILES] = { "", "-wal", "-shm", "-journal" };

char *
skerry_sqlite_dup_database (const char *path)
{
  const char *slash = strrchr (path, '/');
  const char *name = slash != NULL ? slash + 1 : path;

  for (gsize i = 1; i < SKERRY_N_SQLITE_FILES; i++)
    if (g_str_has_suffix (name, skerry_sqlite_suffixes[i]))
      {
        gsize length = strlen (name) - strlen (skerry_sqlite_suffixes[i]);

        return strspn (name, ".") < length ? g_strndup (path, name - path + length) : NULL;
      }
  return NULL;
}
