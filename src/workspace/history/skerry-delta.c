#include "workspace/history/skerry-delta.h"

#include <sys/stat.h>

#include "workspace/checkpoints/skerry-files.h"
#include "workspace/history/skerry-repository-files.h"
#include "workspace/journal/skerry-content.h"
#include "workspace/rules/skerry-hold.h"
#include "workspace/sync/skerry-baseline.h"
#include "workspace/sync/skerry-decision.h"

SkerryDelta *
skerry_delta_new (const char *path)
{
  SkerryDelta *self = g_new0 (SkerryDelta, 1);

  self->path = g_strdup (path);
  self->edits = g_array_sized_new (FALSE, FALSE, sizeof (SkerryEdit), 1);
  return self;
}

void
skerry_delta_free (SkerryDelta *self)
{
  g_free (self->path);
  g_array_unref (self->edits);
  g_free (self);
}

gboolean
skerry_version_matches (const SkerryVersion *a, const SkerryVersion *b)
{
  return skerry_mode_tidy (a->mode) == skerry_mode_tidy (b->mode) && git_oid_equal (&a->oid, &b->oid);
}

void
skerry_delta_add (SkerryDelta *self, const SkerryEdit *edit, gint64 time)
{
  SkerryEdit joined = *edit;
  GArray *edits = self->edits;

  if (edits->len > 0)
    {
      const SkerryEdit *last = &g_array_index (edits, SkerryEdit, edits->len - 1);

      /* In the second case a crash prevented the last write, or the user took it back. */
      if (skerry_version_matches (&last->after, &edit->before) || skerry_version_matches (&last->before, &edit->before))
        {
          joined.before = last->before;
          g_array_set_size (edits, edits->len - 1);
        }
    }
  if (!skerry_version_matches (&joined.before, &joined.after))
    g_array_append_val (edits, joined);

  self->time = time;
  if (edits->len > 0)
    {
      self->before = g_array_index (edits, SkerryEdit, 0).before;
      self->after = g_array_index (edits, SkerryEdit, edits->len - 1).after;
    }
}

/* Blocks. NULL unless all three are text and merge cleanly. */
static GBytes *
merge_content (SkerryJournal *journal, const SkerryEdit *edit, const SkerryVersion *now)
{
  g_autoptr (GBytes) ancestor = skerry_content_load (journal, &edit->after);
  g_autoptr (GBytes) ours = skerry_content_load (journal, now);
  g_autoptr (GBytes) theirs = skerry_content_load (journal, &edit->before);

  return skerry_merge_texts (ancestor, ours, theirs);
}

/* Blocks. Takes @edit out of a file that was changed again afterwards. */
static gboolean
merge_out (const char *path, SkerryJournal *journal, const SkerryEdit *edit, SkerryVersion *version)
{
  if (!S_ISREG (version->mode) || !S_ISREG (edit->before.mode) || !S_ISREG (edit->after.mode))
    return FALSE;

  guint32 mode =
      skerry_mode_tidy (version->mode) == skerry_mode_tidy (edit->after.mode) ? edit->before.mode : version->mode;

  if (git_oid_equal (&version->oid, &edit->after.oid))
    *version = edit->before;
  else if (!git_oid_equal (&edit->before.oid, &edit->after.oid) && !git_oid_equal (&version->oid, &edit->before.oid))
    {
      g_autoptr (GBytes) merged = merge_content (journal, edit, version);

      /* The project never had these bytes, so nobody has said yes to running them. */
      if (merged == NULL || skerry_hold_find_reason (path, mode, merged) != NULL)
        return FALSE;
      skerry_content_store (journal, merged, version);
      skerry_journal_release (journal, &version->oid);
    }
  version->mode = mode;
  return TRUE;
}

gboolean
skerry_delta_revert (const SkerryDelta *self, SkerryJournal *journal, SkerryVersion *version)
{
  if (skerry_version_matches (version, &self->before))
    return TRUE;
  for (guint i = self->edits->len; i-- > 0;)
    {
      const SkerryEdit *edit = &g_array_index (self->edits, SkerryEdit, i);
      gboolean are_folders = S_ISDIR (version->mode) && S_ISDIR (edit->after.mode);

      if (skerry_version_matches (version, &edit->after) || (are_folders && !S_ISDIR (edit->before.mode)))
        *version = edit->before;
      else if (skerry_version_matches (version, &edit->before) ||
               (S_ISDIR (version->mode) && S_ISDIR (edit->before.mode)))
        continue;
      else if (!merge_out (self->path, journal, edit, version))
        return FALSE;
    }
  return TRUE;
}

gboolean
skerry_delta_is_secret (const SkerryDelta *self, SkerryJournal *journal)
{
  for (guint i = 0; i < self->edits->len; i++)
    {
      const SkerryEdit *edit = &g_array_index (self->edits, SkerryEdit, i);

      if (skerry_journal_run (journal, "SELECT 1 FROM secrets WHERE oid IN (?, ?)", "oo", &edit->before.oid,
                              &edit->after.oid))
        return TRUE;
    }
  return skerry_baseline_get (journal, self->path).hidden;
}

int
skerry_path_compare (const char *a, const char *b)
{
  for (; *a == *b && *a != '\0'; a++)
    b++;

  int first = *a == '/' ? 1 : 2 * (guchar) *a;
  int second = *b == '/' ? 1 : 2 * (guchar) *b;

  return first - second;
}

gboolean
skerry_deltas_is_implied (GPtrArray *deltas, guint index)
{
  const SkerryDelta *delta = deltas->pdata[index];

  if (skerry_repository_file_get_name (delta->path) != NULL)
    {
      g_autofree char *label = skerry_repository_file_dup_label (delta->path);

      return label == NULL || S_ISDIR (delta->before.mode) || S_ISDIR (delta->after.mode);
    }
  return ((delta->before.mode == 0 && S_ISDIR (delta->after.mode)) ||
          (delta->after.mode == 0 && S_ISDIR (delta->before.mode))) &&
         index + 1 < deltas->len &&
         skerry_path_is_below (((SkerryDelta *) deltas->pdata[index + 1])->path, delta->path);
}

SkerryChangeKind
skerry_edit_get_kind (const SkerryEdit *edit)
{
  if (edit->after.mode == 0)
    return SKERRY_CHANGE_DELETED;
  return edit->before.mode == 0 ? SKERRY_CHANGE_ADDED : SKERRY_CHANGE_MODIFIED;
}

char *
skerry_edit_dup_label (const SkerryEdit *edit, const char *path)
{
  g_autofree char *label = skerry_repository_file_dup_label (path) ?: skerry_path_to_label (path);
  gboolean is_folder = (S_ISDIR (edit->before.mode) || edit->before.mode == 0) &&
                       (S_ISDIR (edit->after.mode) || edit->after.mode == 0) &&
                       edit->before.mode + edit->after.mode != 0;

  return g_strconcat (label, is_folder ? "/" : "", NULL);
}
