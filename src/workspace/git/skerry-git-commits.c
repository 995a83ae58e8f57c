#include "workspace/git/skerry-git-commits.h"

static void
commit_free (gpointer data)
{
  SkerryGitCommit *commit = data;

  g_free (commit->repository);
  g_free (commit->branch);
  g_free (commit->id);
  g_free (commit->subject);
  g_free (commit->author);
  g_free (commit);
}

GPtrArray *
skerry_git_commits_new (void)
{
  return g_ptr_array_new_with_free_func (commit_free);
}

static char *
dup_column (sqlite3_stmt *row, int column)
{
  return g_utf8_make_valid (skerry_column_path (row, column), -1);
}

static GPtrArray *
read_commits (SkerryJournal *journal, sqlite3_stmt *row)
{
  GPtrArray *commits = skerry_git_commits_new ();

  while (skerry_journal_step (journal, row))
    {
      SkerryGitCommit *commit = g_new (SkerryGitCommit, 1);

      *commit = (SkerryGitCommit){ dup_column (row, 0), dup_column (row, 1), dup_column (row, 2),
                                   dup_column (row, 3), dup_column (row, 4), sqlite3_column_int64 (row, 5) };
      g_ptr_array_add (commits, commit);
    }
  return commits;
}

GPtrArray *
skerry_git_commits_list (SkerryJournal *journal)
{
  return read_commits (journal, skerry_journal_query (journal, "SELECT * FROM git_commits ORDER BY 1, rowid", ""));
}

static gboolean
are_equal (GPtrArray *a, GPtrArray *b)
{
  for (guint i = 0; i < a->len && a->len == b->len; i++)
    {
      const SkerryGitCommit *first = a->pdata[i];
      const SkerryGitCommit *second = b->pdata[i];

      if (!g_str_equal (first->id, second->id) || !g_str_equal (first->branch, second->branch))
        return FALSE;
    }
  return a->len == b->len;
}

gboolean
skerry_git_commits_store (SkerryJournal *journal, const char *repository, GPtrArray *commits)
{
  g_autoptr (GPtrArray) stored =
      read_commits (journal,
                    skerry_journal_query (journal, "SELECT * FROM git_commits WHERE repository = ? ORDER BY rowid", "p",
                                          repository));

  if (are_equal (stored, commits))
    return FALSE;
  skerry_journal_run (journal, "DELETE FROM git_commits WHERE repository = ?", "p", repository);
  for (guint i = 0; i < commits->len; i++)
    {
      const SkerryGitCommit *commit = commits->pdata[i];

      skerry_journal_run (journal, "INSERT INTO git_commits VALUES (?, ?, ?, ?, ?, ?)", "ptttti", repository,
                          commit->branch, commit->id, commit->subject, commit->author, commit->time);
    }
  return TRUE;
}
