#include "workspace/history/skerry-checkpoint-table.h"

static void
row_free (gpointer data)
{
  SkerryCheckpointRow *row = data;

  g_free (row->checkpoint.prompt);
  g_free (row->branch);
  g_free (row);
}

GPtrArray *
skerry_checkpoint_table_read (SkerryJournal *journal)
{
  GPtrArray *rows = g_ptr_array_new_with_free_func (row_free);
  sqlite3_stmt *found =
      skerry_journal_query (journal,
                            "SELECT id, kind, time, prompt, turns, undone, data, branch, project, changed_data,"
                            " EXISTS (SELECT 1 FROM writes WHERE checkpoint = c.id AND +writes.id > ?1),"
                            " id IN (SELECT checkpoint FROM writes WHERE writes.id < ?1), unrecorded"
                            " FROM checkpoints AS c ORDER BY id",
                            "i", SKERRY_FIRST_WRITE);

  while (skerry_journal_step (journal, found))
    {
      SkerryCheckpointRow row = {
        .checkpoint.id = sqlite3_column_int64 (found, 0),
        .checkpoint.kind = SKERRY_CHECKPOINT_MANUAL,
        .checkpoint.time = sqlite3_column_int64 (found, 2),
        .checkpoint.prompt = g_utf8_make_valid (skerry_column_path (found, 3), -1),
        .checkpoint.turns = sqlite3_column_int (found, 4),
        .checkpoint.undone = sqlite3_column_int (found, 5),
        .data = skerry_column_oid (found, 6),
        .branch = g_strdup (skerry_column_path (found, 7)),
        .project = sqlite3_column_int64 (found, 8),
        .changed_data = sqlite3_column_int (found, 9),
        .has_writes = sqlite3_column_int (found, 10),
        .has_imported_writes = sqlite3_column_int (found, 11),
        .is_unrecorded = sqlite3_column_int (found, 12),
      };

      skerry_checkpoint_kind_from_string (skerry_column_path (found, 1), &row.checkpoint.kind);
      g_ptr_array_add (rows, g_memdup2 (&row, sizeof row));
    }
  return rows;
}

GPtrArray *
skerry_checkpoint_table_list (SkerryJournal *journal)
{
  g_autoptr (GPtrArray) rows = skerry_checkpoint_table_read (journal);
  GPtrArray *list = g_ptr_array_new_with_free_func ((GDestroyNotify) skerry_checkpoint_free);
  gint64 end = G_MAXINT64;

  g_ptr_array_set_size (list, rows->len);
  for (guint i = rows->len; i-- > 0;)
    {
      const SkerryCheckpointRow *row = rows->pdata[i];
      SkerryCheckpoint *checkpoint = list->pdata[i] = skerry_checkpoint_copy (&row->checkpoint);

      checkpoint->changes =
          row->changed_data +
          skerry_journal_run (journal,
                              "SELECT count (DISTINCT path) FROM writes WHERE checkpoint >= ? AND checkpoint < ?", "ii",
                              (gint64) checkpoint->id, end);
      if (checkpoint->kind != SKERRY_CHECKPOINT_MANUAL)
        end = checkpoint->id;
    }
  return list;
}

static guint
insert (SkerryJournal *journal, SkerryCheckpointKind kind, const char *prompt, gint64 time)
{
  g_autofree char *line = skerry_checkpoint_shorten_prompt (prompt);

  return skerry_journal_run (journal,
                             "INSERT INTO checkpoints (kind, time, prompt, project)"
                             " VALUES (?, ?, ?, (SELECT value FROM settings WHERE name = 'project')) RETURNING id",
                             "tit", skerry_checkpoint_kind_to_string (kind), time, line);
}

void
skerry_checkpoint_table_adopt_writes (SkerryJournal *journal)
{
  gint64 time = skerry_journal_run (journal, "SELECT time FROM writes WHERE checkpoint = 0", "");

  if (time == 0)
    return;

  gint64 latest = skerry_journal_run (journal, "SELECT max (id) FROM checkpoints", "");

  if (latest == 0)
    latest = insert (journal, SKERRY_CHECKPOINT_FIRST, NULL, time);
  skerry_journal_run (journal, "UPDATE writes SET checkpoint = ? WHERE checkpoint = 0", "i", latest);
}

guint
skerry_checkpoint_table_add (SkerryJournal *journal, SkerryCheckpointKind kind, const char *prompt)
{
  return insert (journal, kind, prompt, g_get_real_time () / G_USEC_PER_SEC);
}

guint
skerry_checkpoint_table_find_open_turn (SkerryJournal *journal)
{
  return skerry_journal_run (journal,
                             "SELECT id * (kind IN ('prompt', 'command')) FROM checkpoints WHERE kind != 'manual'"
                             " ORDER BY id DESC LIMIT 1",
                             "");
}

gboolean
skerry_checkpoint_table_has_writes (SkerryJournal *journal, guint id)
{
  return skerry_journal_run (journal, "SELECT 1 FROM writes WHERE checkpoint >= ?", "i", (gint64) id) != 0;
}

git_oid
skerry_checkpoint_table_get_data (SkerryJournal *journal, guint id)
{
  sqlite3_stmt *row = skerry_journal_query (
      journal, "SELECT data FROM checkpoints WHERE ?1 IN (0, id) AND data IS NOT NULL ORDER BY id DESC LIMIT 1", "i",
      (gint64) id);

  return skerry_journal_step (journal, row) ? skerry_column_oid (row, 0) : (git_oid){ 0 };
}

void
skerry_checkpoint_table_set_data (SkerryJournal *journal, guint id, const git_oid *data)
{
  if (!git_oid_is_zero (data))
    skerry_journal_run (journal, "UPDATE checkpoints SET data = ? WHERE id = ?", "oi", data, (gint64) id);
}

void
skerry_checkpoint_table_mark_undone (SkerryJournal *journal, guint restore, GArray *ids)
{
  for (guint i = 0; i < ids->len; i++)
    skerry_journal_run (journal, "REPLACE INTO undos VALUES (?, ?)", "ii", (gint64) restore,
                        (gint64) g_array_index (ids, guint, i));

  /* A restore can only be undone by a later one, so going back in time settles each before it is needed. */
  skerry_journal_run (journal, "UPDATE checkpoints SET undone = 0 WHERE undone", "");
  for (sqlite3_stmt *row =
           skerry_journal_query (journal, "SELECT DISTINCT restore FROM undos ORDER BY restore DESC", "");
       skerry_journal_step (journal, row);)
    skerry_journal_run (journal,
                        "UPDATE checkpoints SET undone = 1 WHERE id IN (SELECT checkpoint FROM undos WHERE restore = ?1"
                        " AND NOT EXISTS (SELECT 1 FROM checkpoints WHERE id = ?1 AND undone))",
                        "i", (gint64) sqlite3_column_int64 (row, 0));
}
