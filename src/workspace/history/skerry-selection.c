#include "config.h"

#include "workspace/history/skerry-selection.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"

/* A checkpoint, and those that the user took after it before any other. These are positions among the rows. */
typedef struct
{
  guint start;
  guint end;
} Stretch;

static SkerryCheckpointRow *
row_at (const SkerrySelection *self, guint position)
{
  return position < self->rows->len ? self->rows->pdata[position] : NULL;
}

static SkerryCheckpointKind
kind_at (const SkerrySelection *self, guint position)
{
  return row_at (self, position)->checkpoint.kind;
}

static Stretch
find_stretch (const SkerrySelection *self, guint position)
{
  Stretch stretch = { position, position + 1 };

  while (stretch.start > 0 && kind_at (self, stretch.start) == SKERRY_CHECKPOINT_MANUAL)
    stretch.start--;
  while (stretch.end < self->rows->len && kind_at (self, stretch.end) == SKERRY_CHECKPOINT_MANUAL)
    stretch.end++;
  return stretch;
}

static gboolean
is_turn (const SkerrySelection *self, Stretch stretch)
{
  return skerry_checkpoint_kind_starts_turn (kind_at (self, stretch.start));
}

static gboolean
has_ended (const SkerrySelection *self, Stretch stretch)
{
  SkerryCheckpointKind next = stretch.end < self->rows->len ? kind_at (self, stretch.end) : SKERRY_CHECKPOINT_FIRST;

  return next == SKERRY_CHECKPOINT_IDLE || next == SKERRY_CHECKPOINT_EXITED || next == SKERRY_CHECKPOINT_RESTORED;
}

/* What was imported from between turns is mostly the user's own work, so it is only taken back when it is named. */
static gboolean
has_changes (const SkerrySelection *self, Stretch stretch)
{
  for (guint i = stretch.start; i < stretch.end; i++)
    {
      const SkerryCheckpointRow *row = row_at (self, i);

      if (row->has_writes || row->changed_data || row->is_unrecorded ||
          (row->has_imported_writes && is_turn (self, stretch)))
        return TRUE;
    }
  /* Nobody knows yet what a turn that has not ended did to the data. */
  return is_turn (self, stretch) && stretch.end == self->rows->len;
}

static gboolean
is_in_effect (const SkerrySelection *self, Stretch stretch)
{
  return !row_at (self, stretch.start)->checkpoint.undone && kind_at (self, stretch.start) != SKERRY_CHECKPOINT_RESTORE;
}

/* Goes back to the last turn that is not undone. Returns its position, or that of the first writes if no turn came
 * before them, or G_MAXUINT. */
static guint
find_last_turn (const SkerrySelection *self, gboolean needs_changes)
{
  guint found = G_MAXUINT;

  for (guint end = self->rows->len; end > 0;)
    {
      Stretch stretch = find_stretch (self, end - 1);

      end = stretch.start;
      if (!is_in_effect (self, stretch))
        continue;
      if (has_changes (self, stretch))
        found = stretch.start;
      if (is_turn (self, stretch) && (found != G_MAXUINT || !needs_changes))
        return stretch.start;
    }
  return found;
}

static guint
find_any_turn (const SkerrySelection *self)
{
  for (guint i = self->rows->len; i-- > 0;)
    if (skerry_checkpoint_kind_starts_turn (kind_at (self, i)))
      return i;
  return G_MAXUINT;
}

/* Blocks. */
static void
fold_row (SkerrySelection *self, SkerryJournal *journal, GHashTable *deltas, guint position, gboolean with_imported)
{
  SkerryCheckpointRow *row = row_at (self, position);
  sqlite3_stmt *write = skerry_journal_query (
      journal,
      "SELECT path, time, old_mode, old_size, old_modified, old_oid, new_mode, new_size, new_modified, new_oid"
      " FROM writes WHERE checkpoint = ? AND +id > ? ORDER BY path, id",
      "ii", (gint64) row->checkpoint.id, with_imported ? G_MININT64 : SKERRY_FIRST_WRITE);

  g_array_append_val (self->ids, row->checkpoint.id);
  self->is_unrecorded |= row->is_unrecorded;
  if (row->has_writes || (with_imported && row->has_imported_writes))
    g_ptr_array_add (self->written, row);
  if (with_imported && row->has_imported_writes && !has_ended (self, find_stretch (self, position)))
    self->is_mixed = TRUE;

  while (skerry_journal_step (journal, write))
    {
      const char *path = skerry_column_path (write, 0);
      SkerryDelta *delta = g_hash_table_lookup (deltas, path);
      SkerryEdit edit = { skerry_column_version (write, 2), skerry_column_version (write, 6) };

      if (delta == NULL)
        {
          delta = skerry_delta_new (path);
          g_hash_table_insert (deltas, delta->path, delta);
        }
      skerry_delta_add (delta, &edit, sqlite3_column_int64 (write, 1));
    }
}

static int
compare_deltas (gconstpointer a, gconstpointer b)
{
  return skerry_path_compare ((*(SkerryDelta *const *) a)->path, (*(SkerryDelta *const *) b)->path);
}

/* Blocks. With @and_later, it takes what was written between turns afterwards as well. */
static void
fold (SkerrySelection *self, SkerryJournal *journal, guint start, guint end, gboolean and_later)
{
  g_autoptr (GHashTable) deltas = g_hash_table_new (g_str_hash, g_str_equal);
  gboolean with_imported = !and_later || is_turn (self, find_stretch (self, start));
  GHashTableIter iter;
  SkerryDelta *delta;

  for (guint i = start; i < self->rows->len; i++)
    if (i < end)
      fold_row (self, journal, deltas, i, with_imported);
    else if (and_later && is_in_effect (self, find_stretch (self, i)))
      fold_row (self, journal, deltas, i, FALSE);

  for (g_hash_table_iter_init (&iter, deltas); g_hash_table_iter_next (&iter, NULL, (gpointer *) &delta);)
    if (delta->edits->len > 0)
      g_ptr_array_add (self->deltas, delta);
    else
      skerry_delta_free (delta);
  g_ptr_array_sort (self->deltas, compare_deltas);
}

/* Blocks. */
static void
select_from (SkerrySelection *self, SkerryJournal *journal, guint start, SkerrySpan span, gboolean is_named)
{
  const SkerryCheckpointRow *first = row_at (self, start);
  Stretch stretch = find_stretch (self, start);

  self->checkpoint = first->checkpoint.id;
  self->description = skerry_checkpoint_describe (&first->checkpoint);
  if (is_named || is_turn (self, stretch))
    self->data_before = first->data;
  if (span == SKERRY_SPAN_SINCE)
    {
      self->data_end = SKERRY_DATA_END_NOW;
      fold (self, journal, start, self->rows->len, FALSE);
      return;
    }

  self->turns = row_at (self, stretch.start)->checkpoint.turns;
  if (stretch.end < self->rows->len)
    self->data_after = row_at (self, stretch.end)->data;
  if (!has_ended (self, stretch) || git_oid_is_zero (&self->data_after))
    self->data_end = SKERRY_DATA_END_UNSEEN;
  fold (self, journal, start, stretch.end, !is_named);
}

/* Blocks. */
static gboolean
select_last_turn (SkerrySelection *self, SkerryJournal *journal, SkerrySpan span, gboolean for_undo, GError **error)
{
  guint to_undo = find_last_turn (self, TRUE);
  guint any = find_any_turn (self);
  guint start = for_undo ? to_undo : find_last_turn (self, FALSE);

  if (to_undo == G_MAXUINT && any == G_MAXUINT)
    return skerry_fail (error, SKERRY_ERROR_NOT_FOUND, "%s",
                        skerry_journal_get_number (journal, "origin") != 0 ? _ ("No command has changed anything yet.")
                                                                           : _ ("The agent has had no prompt yet."));
  if (start != G_MAXUINT)
    select_from (self, journal, start, span, FALSE);
  if (to_undo != G_MAXUINT && to_undo != start)
    self->earlier = row_at (self, to_undo)->checkpoint.id;
  return TRUE;
}

SkerrySelection *
skerry_selection_new (SkerryJournal *journal, guint checkpoint, SkerrySpan span, gboolean for_undo, GError **error)
{
  g_autoptr (SkerrySelection) self = g_new0 (SkerrySelection, 1);

  self->ids = g_array_new (FALSE, FALSE, sizeof (guint));
  self->deltas = g_ptr_array_new_with_free_func ((GDestroyNotify) skerry_delta_free);
  self->rows = skerry_checkpoint_table_read (journal);
  self->written = g_ptr_array_new ();
  if (!skerry_journal_commit (journal, FALSE, error))
    return NULL;

  if (checkpoint == SKERRY_LAST_PROMPT && !select_last_turn (self, journal, span, for_undo, error))
    return NULL;
  for (guint i = 0; i < self->rows->len; i++)
    if (row_at (self, i)->checkpoint.id == checkpoint)
      select_from (self, journal, i, span, TRUE);
  if (checkpoint != SKERRY_LAST_PROMPT && self->checkpoint == 0)
    {
      skerry_fail (error, SKERRY_ERROR_NOT_FOUND, _ ("There is no checkpoint %u."), checkpoint);
      return NULL;
    }
  return skerry_journal_commit (journal, FALSE, error) ? g_steal_pointer (&self) : NULL;
}

void
skerry_selection_free (SkerrySelection *self)
{
  g_free (self->description);
  g_array_unref (self->ids);
  g_ptr_array_unref (self->deltas);
  g_ptr_array_unref (self->written);
  g_ptr_array_unref (self->rows);
  g_free (self);
}

/* The first restore after its start whose writes it does not have, or 0. */
static guint
find_later_restore (const SkerrySelection *self)
{
  guint next = 0;

  for (guint i = 0; i < self->rows->len; i++)
    {
      guint id = row_at (self, i)->checkpoint.id;

      if (next < self->ids->len && g_array_index (self->ids, guint, next) == id)
        next++;
      else if (next > 0 && kind_at (self, i) == SKERRY_CHECKPOINT_RESTORE)
        return id;
    }
  return 0;
}

void
skerry_selection_mark_undone (SkerrySelection *self, SkerryJournal *journal)
{
  guint restore = find_later_restore (self);

  if (restore == 0)
    return;

  g_autoptr (GHashTable) latest = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  sqlite3_stmt *write = skerry_journal_query (journal,
                                              "SELECT path, kind = 'restore', new_mode, new_size, new_modified, new_oid"
                                              " FROM writes JOIN checkpoints ON checkpoints.id = checkpoint WHERE "
                                              "checkpoint >= ? ORDER BY checkpoint, writes.id",
                                              "i", (gint64) restore);

  while (skerry_journal_step (journal, write))
    {
      const char *path = skerry_column_path (write, 0);
      SkerryVersion version = skerry_column_version (write, 2);

      if (sqlite3_column_int (write, 1) || g_hash_table_contains (latest, path))
        g_hash_table_insert (latest, g_strdup (path), g_memdup2 (&version, sizeof version));
    }
  for (guint i = 0; i < self->deltas->len; i++)
    {
      SkerryDelta *delta = self->deltas->pdata[i];
      const SkerryVersion *now = g_hash_table_lookup (latest, delta->path);
      SkerryVersion reverted = now != NULL ? *now : delta->after;

      /* A restore keeps the edits of others, so the file need not be as it was: only nothing is left to take out. */
      delta->is_undone =
          now != NULL && skerry_delta_revert (delta, journal, &reverted) && skerry_version_matches (&reverted, now);
    }
}

void
skerry_selection_list_warnings (const SkerrySelection *self, gboolean is_whole, const char *branch, guint64 project,
                                GPtrArray *warnings)
{
  const char *other_branch = NULL;
  gboolean is_other_project = FALSE;

  for (guint i = 0; i < self->written->len; i++)
    {
      const SkerryCheckpointRow *row = self->written->pdata[i];

      /* The last one counts, since the sandbox may have switched branches itself. */
      if (row->branch[0] != '\0' && branch != NULL)
        other_branch = g_str_equal (row->branch, branch) ? NULL : row->branch;
      is_other_project |= row->project != 0 && row->project != project;
    }

  if (is_whole && self->turns > 1)
    g_ptr_array_add (warnings,
                     g_strdup_printf (ngettext ("This undoes %u turn.",
                                                "This undoes %u turns together, since they ran at the same time.",
                                                self->turns),
                                      self->turns));
  if (other_branch != NULL)
    g_ptr_array_add (warnings,
                     /* Translators: both %s are git branches. */
                     g_strdup_printf (_ ("These changes were made on “%s”, but the project is now on “%s”."),
                                      other_branch, branch));
  if (is_other_project)
    g_ptr_array_add (warnings, g_strdup (_ ("These changes were made in another folder than the project has now.")));
  if (is_whole && self->is_mixed)
    g_ptr_array_add (warnings,
                     g_strdup (_ ("An earlier version of Skerry recorded some of these changes, and could not "
                                  "tell your edits from the agent’s.")));
}
