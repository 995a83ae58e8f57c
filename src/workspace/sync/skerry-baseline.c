#include "workspace/sync/skerry-baseline.h"

#include "workspace/sync/skerry-dependencies.h"

#define COLUMNS "project_stamp, copy_stamp, hidden, mode, size, modified, oid"

static SkerryAgreement
read_agreement (sqlite3_stmt *row)
{
  return (SkerryAgreement){
    .stamps = { sqlite3_column_int64 (row, 0), sqlite3_column_int64 (row, 1) },
    .hidden = sqlite3_column_int (row, 2),
    .version = skerry_column_version (row, 3),
  };
}

SkerryAgreement
skerry_baseline_get (SkerryJournal *journal, const char *path)
{
  sqlite3_stmt *row = skerry_journal_query (journal, "SELECT " COLUMNS " FROM baseline WHERE path = ?", "p", path);

  return skerry_journal_step (journal, row) ? read_agreement (row) : (SkerryAgreement){ 0 };
}

void
skerry_baseline_set (SkerryJournal *journal, const char *path, const SkerryAgreement *agreement)
{
  skerry_dependencies_note (journal, path);
  if (agreement->stamps[0] == 0 && agreement->stamps[1] == 0)
    skerry_journal_run (journal, "DELETE FROM baseline WHERE path = ?", "p", path);
  else
    skerry_journal_run (journal, "REPLACE INTO baseline VALUES (?, ?, ?, ?, ?, ?, ?, ?)", "piiiv", path,
                        (gint64) agreement->stamps[0], (gint64) agreement->stamps[1], (gint64) agreement->hidden,
                        &agreement->version);
}

void
skerry_baseline_foreach (SkerryJournal *journal, SkerryAgreementFunc func, gpointer user_data)
{
  sqlite3_stmt *row = skerry_journal_query (journal, "SELECT " COLUMNS ", path FROM baseline", "");

  while (skerry_journal_step (journal, row))
    {
      SkerryAgreement agreement = read_agreement (row);

      func (skerry_column_path (row, 7), &agreement, user_data);
    }
}

gboolean
skerry_baseline_is_empty (SkerryJournal *journal)
{
  return skerry_journal_run (journal, "SELECT 1 FROM baseline LIMIT 1", "") == 0;
}

static void
release_cb (const char *path, const SkerryAgreement *agreement, gpointer journal)
{
  skerry_journal_release (journal, &agreement->version.oid);
}

void
skerry_baseline_clear (SkerryJournal *journal)
{
  skerry_baseline_foreach (journal, release_cb, journal);
  skerry_journal_run (journal, "DELETE FROM baseline", "");
}

GStrv
skerry_baseline_list_hidden (SkerryJournal *journal)
{
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new ();
  sqlite3_stmt *row = skerry_journal_query (journal, "SELECT path FROM baseline WHERE hidden ORDER BY path", "");

  while (skerry_journal_step (journal, row))
    g_strv_builder_add (paths, skerry_column_path (row, 0));
  return g_strv_builder_end (paths);
}
