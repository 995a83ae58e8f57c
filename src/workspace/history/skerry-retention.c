#include "workspace/history/skerry-retention.h"

#include <glib/gstdio.h>
#include <sys/statvfs.h>

#include "workspace/history/skerry-journals.h"

#define WANTED_FREE_SPACE G_GUINT64_CONSTANT (1000000000)
#define WANTED_SIZE G_GUINT64_CONSTANT (4000000000)

/* Blocks. Releases the content that each row of @rows names. */
static void
release_all (SkerryJournal *journal, sqlite3_stmt *rows)
{
  while (skerry_journal_step (journal, rows))
    for (int i = 0; i < sqlite3_column_count (rows); i++)
      {
        git_oid oid = skerry_column_oid (rows, i);

        skerry_journal_release (journal, &oid);
      }
}

void
skerry_retention_expire (SkerryJournal *journal, gint64 now)
{
  gint64 limit = now - SKERRY_RETENTION_SECONDS;

  /* Imported checkpoints were kept whatever their age, so their time starts with the import. */
  if (skerry_journal_get_number (journal, "imported") >= limit)
    return;

  gint64 first_kept =
      skerry_journal_run (journal,
                          "SELECT max (id) FROM checkpoints WHERE kind IN ('prompt', 'command') AND time < ?1"
                          " AND id <= coalesce ((SELECT min (checkpoint) FROM writes WHERE time >= ?1), id)",
                          "i", limit);

  release_all (journal,
               skerry_journal_query (journal, "DELETE FROM writes WHERE checkpoint < ? RETURNING old_oid, new_oid", "i",
                                     first_kept));
  skerry_journal_run (journal, "DELETE FROM checkpoints WHERE id < ?", "i", first_kept);
  skerry_journal_run (journal, "DELETE FROM undos WHERE checkpoint < ?", "i", first_kept);
  release_all (journal, skerry_journal_query (journal, "DELETE FROM waiting WHERE answered AND time < ? RETURNING oid",
                                              "i", limit));
  skerry_journal_sweep (journal);
  skerry_journal_run (
      journal, "DELETE FROM secrets WHERE NOT EXISTS (SELECT 1 FROM writes WHERE old_oid = oid OR new_oid = oid)", "");
}

guint64
skerry_retention_get_excess (const char *folder)
{
  g_autofree char *file = g_build_filename (folder, "journal.db", NULL);
  guint64 excess = 0;
  struct statvfs space;
  GStatBuf status;

  if (g_stat (file, &status) == 0 && (guint64) status.st_size > WANTED_SIZE)
    excess = status.st_size - WANTED_SIZE / 4 * 3;
  if (statvfs (folder, &space) == 0 && space.f_blocks > 0 && space.f_bavail * space.f_frsize < WANTED_FREE_SPACE)
    excess = MAX (excess, WANTED_FREE_SPACE - space.f_bavail * space.f_frsize);
  return excess;
}

/* A version is the user's if a write replaced it that did not follow on from the write that made it. */
static const char droppable_query[] =
    "SELECT new_oid, max (new_size) FROM writes AS w WHERE new_size > 0 GROUP BY new_oid HAVING max (checkpoint) < ?1"
    " AND (EXISTS (SELECT 1 FROM blobs WHERE oid = w.new_oid) OR EXISTS (SELECT 1 FROM chunks WHERE content = "
    "w.new_oid))"
    " AND NOT EXISTS (SELECT 1 FROM baseline WHERE oid = w.new_oid)"
    " AND NOT EXISTS (SELECT 1 FROM waiting WHERE oid = w.new_oid)"
    " AND NOT EXISTS (SELECT 1 FROM chunks WHERE oid = w.new_oid)"
    " AND NOT EXISTS (SELECT 1 FROM writes AS later WHERE old_oid = w.new_oid AND (checkpoint >= ?1 OR NOT EXISTS ("
    "  SELECT 1 FROM writes WHERE new_oid = later.old_oid AND path = later.path AND id BETWEEN 0 AND later.id)))"
    " ORDER BY 2 DESC";

void
skerry_retention_make_room (SkerryJournal *journal, guint64 size)
{
  gint64 last_turn = skerry_journal_run (journal,
                                         "SELECT max (id) FROM checkpoints WHERE kind IN ('prompt', 'command')"
                                         " AND changed IS NOT NULL",
                                         "");
  g_autoptr (GArray) oids = g_array_new (FALSE, FALSE, sizeof (git_oid));
  sqlite3_stmt *row = skerry_journal_query (journal, droppable_query, "i", last_turn);

  for (guint64 found = 0; found < size && skerry_journal_step (journal, row); found += sqlite3_column_int64 (row, 1))
    {
      git_oid oid = skerry_column_oid (row, 0);

      g_array_append_val (oids, oid);
    }
  for (guint i = 0; i < oids->len; i++)
    {
      const git_oid *oid = &g_array_index (oids, git_oid, i);

      release_all (journal,
                   skerry_journal_query (journal, "DELETE FROM chunks WHERE content = ? RETURNING oid", "o", oid));
      skerry_journal_run (journal, "DELETE FROM blobs WHERE oid = ?", "o", oid);
    }
  skerry_journal_sweep (journal);
}
