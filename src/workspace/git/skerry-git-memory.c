#include "workspace/git/skerry-git-memory.h"

char *
skerry_git_memory_dup (SkerryJournal *journal, const char *repository, SkerryGitMemoryKind kind, const char *name)
{
  sqlite3_stmt *row =
      skerry_journal_query (journal, "SELECT value FROM git_memory WHERE (repository, kind, name) = (?, ?, ?)", "pip",
                            repository, (gint64) kind, name);

  return skerry_journal_step (journal, row) ? g_strdup (skerry_column_path (row, 0)) : NULL;
}

void
skerry_git_memory_set (SkerryJournal *journal, const char *repository, SkerryGitMemoryKind kind, const char *name,
                       const char *value)
{
  if (value == NULL)
    skerry_journal_run (journal, "DELETE FROM git_memory WHERE (repository, kind, name) = (?, ?, ?)", "pip", repository,
                        (gint64) kind, name);
  else
    skerry_journal_run (journal,
                        "INSERT INTO git_memory VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET value = excluded.value"
                        " WHERE value IS NOT excluded.value",
                        "pipp", repository, (gint64) kind, name, value);
}

GHashTable *
skerry_git_memory_list (SkerryJournal *journal, const char *repository, SkerryGitMemoryKind kind)
{
  GHashTable *values = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  sqlite3_stmt *row =
      skerry_journal_query (journal, "SELECT name, value FROM git_memory WHERE (repository, kind) = (?, ?)", "pi",
                            repository, (gint64) kind);

  while (skerry_journal_step (journal, row))
    g_hash_table_insert (values, g_strdup (skerry_column_path (row, 0)), g_strdup (skerry_column_path (row, 1)));
  return values;
}

void
skerry_git_memory_clear (SkerryJournal *journal, const char *repository, SkerryGitMemoryKind first_kind)
{
  skerry_journal_run (journal, "DELETE FROM git_memory WHERE repository = ? AND kind >= ?", "pi", repository,
                      (gint64) first_kind);
}

GStrv
skerry_git_memory_list_repositories (SkerryJournal *journal)
{
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new ();
  sqlite3_stmt *row =
      skerry_journal_query (journal,
                            "SELECT repository FROM git_memory WHERE kind = ? UNION SELECT repository FROM git_commits",
                            "i", (gint64) SKERRY_GIT_MEMORY_NOTE);

  while (skerry_journal_step (journal, row))
    g_strv_builder_add (paths, skerry_column_path (row, 0));
  return g_strv_builder_end (paths);
}
