#include "workspace/sync/skerry-intents.h"

#include <sys/stat.h>

#include "workspace/journal/skerry-content.h"
#include "workspace/sync/skerry-decision.h"

void
skerry_intents_add (SkerryJournal *journal, const char *path, const SkerryIntent *intent)
{
  skerry_journal_run (journal, "INSERT INTO intents VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", "piiiiiv", path,
                      (gint64) intent->side, (gint64) intent->expected, intent->write, (gint64) intent->settles,
                      (gint64) intent->hidden, &intent->version);
}

void
skerry_intents_clear (SkerryJournal *journal)
{
  skerry_journal_run (journal, "DELETE FROM intents", "");
}

static gboolean
has_version (SkerryEndpoint *end, const char *path, SkerryFileState *state, const SkerryVersion *wanted)
{
  SkerryVersion found = { state->mode };
  g_autoptr (GBytes) bytes = NULL;

  if (skerry_mode_has_content (state->mode))
    {
      skerry_endpoint_send (end, SKERRY_SYNC_READ, path, 0, NULL);
      if (skerry_content_receive (NULL, end, state, &found, &bytes) != 0)
        return FALSE;
    }
  found.mode = skerry_mode_tidy (found.mode);
  return skerry_version_equal (&found, wanted);
}

/* Returns FALSE if the endpoint was lost. */
static gboolean
resolve (SkerryJournal *journal, SkerryEndpoint *end, const char *path, const SkerryIntent *intent)
{
  SkerryFileState state;
  int status = skerry_endpoint_stat (end, path, &state);
  gboolean is_untouched = status == 0 && state.stamp == intent->expected;
  gboolean was_made = status == 0 && !is_untouched && has_version (end, path, &state, &intent->version);
  guint64 stamp = intent->version.mode != 0 ? SKERRY_STAMP_UNKNOWN : SKERRY_STAMP_ABSENT;

  /* If it has changed again since, there is no telling, and the row keeps what may have been replaced. */
  if (intent->write != 0 && (was_made || is_untouched))
    skerry_journal_end_write (journal, intent->write, was_made);
  if (was_made && intent->settles)
    {
      SkerryAgreement before = skerry_baseline_get (journal, path);

      skerry_journal_release (journal, &before.version.oid);
      skerry_baseline_set (journal, path, &(SkerryAgreement){ { stamp, stamp }, intent->hidden, intent->version });
    }
  return skerry_endpoint_check (end, NULL);
}

void
skerry_intents_resolve (SkerryJournal *journal, SkerryEndpoint *const ends[SKERRY_N_SIDES])
{
  for (;;)
    {
      sqlite3_stmt *row = skerry_journal_query (journal, "SELECT rowid, * FROM intents ORDER BY rowid LIMIT 1", "");

      if (!skerry_journal_step (journal, row))
        return;

      gint64 id = sqlite3_column_int64 (row, 0);
      g_autofree char *path = g_strdup (skerry_column_path (row, 1));
      SkerryIntent intent = {
        .side = sqlite3_column_int (row, 2) != 0,
        .expected = sqlite3_column_int64 (row, 3),
        .write = sqlite3_column_int64 (row, 4),
        .settles = sqlite3_column_int (row, 5),
        .hidden = sqlite3_column_int (row, 6),
        .version = skerry_column_version (row, 7),
      };

      if (!resolve (journal, ends[intent.side], path, &intent))
        return;
      skerry_journal_run (journal, "DELETE FROM intents WHERE rowid = ?", "i", id);
    }
}
