#include "workspace/journal/skerry-waiting.h"

static void
waiting_free (gpointer data)
{
  SkerryWaiting *self = data;

  g_free (self->path);
  g_free (self);
}

gint64
skerry_waiting_add (SkerryJournal *journal, SkerryWaitingKind kind, const char *path, const SkerryVersion *version)
{
  if (skerry_journal_run (journal,
                          "SELECT 1 FROM waiting WHERE path = ? AND kind = ? AND mode = ? AND oid = ? AND NOT answered",
                          "piio", path, (gint64) kind, (gint64) version->mode, &version->oid))
    return 0;
  skerry_waiting_drop_held (journal, path);
  return skerry_journal_run (journal, "INSERT INTO waiting VALUES (NULL, ?, ?, ?, 0, ?, ?, ?, ?) RETURNING id", "ipiv",
                             (gint64) kind, path, g_get_real_time () / G_USEC_PER_SEC, version);
}

GPtrArray *
skerry_waiting_list (SkerryJournal *journal)
{
  GPtrArray *list = g_ptr_array_new_with_free_func (waiting_free);
  sqlite3_stmt *row = skerry_journal_query (
      journal,
      "SELECT id, kind, path, time, mode, size, modified, oid FROM waiting WHERE NOT answered ORDER BY path, id", "");

  while (skerry_journal_step (journal, row))
    {
      SkerryWaiting waiting = {
        .id = sqlite3_column_int64 (row, 0),
        .kind = sqlite3_column_int (row, 1),
        .path = g_strdup (skerry_column_path (row, 2)),
        .time = sqlite3_column_int64 (row, 3),
        .version = skerry_column_version (row, 4),
      };

      g_ptr_array_add (list, g_memdup2 (&waiting, sizeof waiting));
    }
  return list;
}

guint
skerry_waiting_count (SkerryJournal *journal, SkerryWaitingKind kind)
{
  return skerry_journal_run (journal, "SELECT count (*) FROM waiting WHERE kind = ? AND NOT answered", "i",
                             (gint64) kind);
}

void
skerry_waiting_settle (SkerryJournal *journal, gint64 id)
{
  skerry_journal_run (journal, "UPDATE waiting SET answered = 1 WHERE id = ?", "i", id);
}

char *
skerry_waiting_dup_unsent (SkerryJournal *journal)
{
  return skerry_journal_dup_text (journal, "unsent");
}

void
skerry_waiting_set_unsent (SkerryJournal *journal, const char *reason)
{
  g_autofree char *stored = skerry_waiting_dup_unsent (journal);

  if (g_strcmp0 (stored, reason) == 0)
    return;
  if (reason != NULL)
    skerry_journal_set_text (journal, "unsent", reason);
  else
    skerry_journal_run (journal, "DELETE FROM settings WHERE name = 'unsent'", "");
}

GStrv
skerry_waiting_list_held (SkerryJournal *journal, gboolean only_answered)
{
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new ();
  sqlite3_stmt *row = skerry_journal_query (journal, "SELECT path FROM waiting WHERE kind = ? AND answered >= ?", "ii",
                                            (gint64) SKERRY_WAITING_HELD, (gint64) only_answered);

  while (skerry_journal_step (journal, row))
    g_strv_builder_add (paths, skerry_column_path (row, 0));
  return g_strv_builder_end (paths);
}

gboolean
skerry_waiting_is_answered (SkerryJournal *journal, const char *path, const SkerryVersion *version)
{
  return skerry_journal_run (journal,
                             "SELECT answered FROM waiting WHERE path = ? AND kind = ? AND mode = ? AND oid = ?",
                             "piio", path, (gint64) SKERRY_WAITING_HELD, (gint64) version->mode, &version->oid) != 0;
}

void
skerry_waiting_orphan_held (SkerryJournal *journal)
{
  skerry_journal_run (journal, "UPDATE waiting SET kind = ? WHERE NOT answered", "i", (gint64) SKERRY_WAITING_CONFLICT);
}

static void
release_all (SkerryJournal *journal, sqlite3_stmt *row)
{
  while (skerry_journal_step (journal, row))
    {
      git_oid oid = skerry_column_oid (row, 0);

      skerry_journal_release (journal, &oid);
    }
}

void
skerry_waiting_drop (SkerryJournal *journal, gint64 id)
{
  release_all (journal, skerry_journal_query (journal, "DELETE FROM waiting WHERE id = ? RETURNING oid", "i", id));
}

void
skerry_waiting_drop_held (SkerryJournal *journal, const char *path)
{
  release_all (journal, skerry_journal_query (journal, "DELETE FROM waiting WHERE path = ? AND kind = ? RETURNING oid",
                                              "pi", path, (gint64) SKERRY_WAITING_HELD));
}
