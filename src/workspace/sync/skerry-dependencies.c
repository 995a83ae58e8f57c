#include "workspace/sync/skerry-dependencies.h"

#include <sys/stat.h>

#include "workspace/detect/skerry-dependency-files.h"

/* Where a lockfile says what is installed, its manifest does not count. Most edits to a manifest are about something
 * else, and an install from the lockfile fails between an edit and the update of the lockfile. */
static const char *const *const lockfiles_by_manifest[] = {
  (const char *const[]){ "package.json", "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock",
                         "bun.lock", "bun.lockb", NULL },
  (const char *const[]){ "pyproject.toml", "uv.lock", "poetry.lock", "pdm.lock", NULL },
  (const char *const[]){ "Pipfile", "Pipfile.lock", NULL },
  (const char *const[]){ "Cargo.toml", "Cargo.lock", NULL },
  (const char *const[]){ "Gemfile", "Gemfile.lock", NULL },
  (const char *const[]){ "composer.json", "composer.lock", NULL },
};

static void
count (SkerryJournal *journal, const char *name)
{
  skerry_journal_set_number (journal, name, skerry_journal_get_number (journal, name) + 1);
}

void
skerry_dependencies_note (SkerryJournal *journal, const char *path)
{
  if (!skerry_is_dependency_file (path))
    return;
  skerry_journal_set_text (journal, "dependencies", "");
  count (journal, "dependencies-changed");
}

void
skerry_dependencies_note_entered (SkerryJournal *journal, const char *path)
{
  if (skerry_is_dependency_file (path))
    count (journal, "dependencies-entered");
}

gint64
skerry_dependencies_count_changes (SkerryJournal *journal)
{
  return skerry_journal_get_number (journal, "dependencies-changed");
}

/* The packages of a workspace share the lockfile at its top. */
static gboolean
is_beside_or_above (GTree *files, const char *path, const char *name)
{
  for (gsize length = 0; path[length] != '\0'; length++)
    if (length == 0 || path[length - 1] == '/')
      {
        g_autofree char *candidate = g_strdup_printf ("%.*s%s", (int) length, path, name);

        if (g_tree_lookup (files, candidate) != NULL)
          return TRUE;
      }
  return FALSE;
}

static gboolean
has_lockfile (GTree *files, const char *path)
{
  g_autofree char *name = g_path_get_basename (path);

  for (gsize i = 0; i < G_N_ELEMENTS (lockfiles_by_manifest); i++)
    for (const char *const *row = lockfiles_by_manifest[i], *const *lockfile = row + 1; *lockfile != NULL; lockfile++)
      if (g_str_equal (name, row[0]) && is_beside_or_above (files, path, *lockfile))
        return TRUE;
  return FALSE;
}

static int
compare_paths (gconstpointer a, gconstpointer b, gpointer user_data)
{
  return strcmp (a, b);
}

/* Blocks. It reads the whole baseline, so its result is kept until one of the files changes. */
static char *
hash_files (SkerryJournal *journal)
{
  g_autoptr (GTree) files = g_tree_new_full (compare_paths, NULL, g_free, g_free);
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA256);
  sqlite3_stmt *row = skerry_journal_query (journal, "SELECT path, mode, size, modified, oid FROM baseline", "");

  while (skerry_journal_step (journal, row))
    {
      SkerryVersion version = skerry_column_version (row, 1);

      if (!S_ISDIR (version.mode) && skerry_is_dependency_file (skerry_column_path (row, 0)))
        g_tree_insert (files, g_strdup (skerry_column_path (row, 0)), g_memdup2 (&version.oid, sizeof version.oid));
    }
  for (GTreeNode *file = g_tree_node_first (files); file != NULL; file = g_tree_node_next (file))
    {
      const char *path = g_tree_node_key (file);

      if (has_lockfile (files, path))
        continue;
      g_checksum_update (checksum, (const guchar *) path, (gssize) strlen (path) + 1);
      g_checksum_update (checksum, ((const git_oid *) g_tree_node_value (file))->id, GIT_OID_RAWSZ);
    }
  return g_strdup (g_checksum_get_string (checksum));
}

SkerryDependencies
skerry_dependencies_read (SkerryJournal *journal)
{
  SkerryDependencies found = { .n_entered = skerry_journal_get_number (journal, "dependencies-entered") };
  g_autofree char *files = skerry_journal_dup_text (journal, "dependencies");

  if (files == NULL || *files == '\0')
    {
      g_free (files);
      files = hash_files (journal);
      skerry_journal_set_text (journal, "dependencies", files);
    }

  g_autofree char *both = g_strdup_printf ("%s %" G_GINT64_FORMAT, files, skerry_journal_get_number (journal, "copy"));
  g_autofree char *fingerprint = g_compute_checksum_for_string (G_CHECKSUM_SHA256, both, -1);

  g_strlcpy (found.fingerprint, fingerprint, sizeof found.fingerprint);
  return found;
}
