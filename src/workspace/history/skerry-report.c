#include "config.h"

#include "workspace/history/skerry-report.h"

#include <glib/gi18n.h>
#include <sys/stat.h>

#include "base/skerry-error.h"
#include "workspace/checkpoints/skerry-files.h"
#include "workspace/checkpoints/skerry-risk.h"
#include "workspace/history/skerry-repository-files.h"
#include "workspace/journal/skerry-content.h"

#define MAX_PATCHES_SIZE ((gsize) 32 * 1024 * 1024)
/* How far git looks for a NUL to tell a binary file. */
#define BINARY_PROBE_SIZE 8000

G_DEFINE_AUTOPTR_CLEANUP_FUNC (git_patch, git_patch_free)

static const SkerryVersion *
get_version (const SkerrySides *sides, guint side)
{
  return side == 0 ? &sides->edit.before : &sides->edit.after;
}

static gboolean
has_content (const SkerrySides *sides, guint side)
{
  return skerry_mode_has_content (get_version (sides, side)->mode);
}

static void
clear_sides (SkerrySides *sides)
{
  for (guint i = 0; i < 2; i++)
    g_clear_pointer (&sides->contents[i], g_bytes_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (SkerrySides, clear_sides)

static void
free_sides (gpointer sides)
{
  clear_sides (sides);
  g_free (sides);
}

/* Takes @note. */
static void
add_note (SkerryChange *change, char *note)
{
  g_autofree char *earlier = change->note;
  g_autofree char *later = note;

  change->note = earlier != NULL ? g_strconcat (earlier, " · ", later, NULL) : g_steal_pointer (&later);
}

/* Blocks. Gives @loaded the same versions as @sides, with the contents that can be had. */
static gboolean
load_sides (SkerryWorkspace *workspace, const SkerrySides *sides, SkerrySides *loaded, GError **error)
{
  SkerryJournal *journal = skerry_workspace_lock_journal (workspace, error);

  loaded->edit = sides->edit;
  if (journal == NULL)
    return FALSE;
  for (guint i = 0; i < 2; i++)
    if (sides->contents[i] != NULL)
      loaded->contents[i] = g_bytes_ref (sides->contents[i]);
    else if (!has_content (sides, i))
      loaded->contents[i] = g_bytes_new_static ("", 0);
    else if (get_version (sides, i)->size <= SKERRY_MAX_TEXT_SIZE)
      loaded->contents[i] = skerry_content_load (journal, get_version (sides, i));
  skerry_workspace_unlock_journal (workspace);
  return TRUE;
}

static int
append_line (const git_diff_delta *delta, const git_diff_hunk *hunk, const git_diff_line *line, void *text)
{
  if (line->origin == GIT_DIFF_LINE_CONTEXT || line->origin == GIT_DIFF_LINE_ADDITION ||
      line->origin == GIT_DIFF_LINE_DELETION)
    g_string_append_c (text, line->origin);
  if (line->origin != GIT_DIFF_LINE_FILE_HDR)
    g_string_append_len (text, line->content, line->content_len);
  return 0;
}

/* In git's form, without which neither git nor patch would apply it. */
static char *
dup_rename_header (const SkerryChange *change)
{
  return g_strdup_printf ("diff --git a/%s b/%s\nrename from %s\nrename to %s\n", change->other_label, change->label,
                          change->other_label, change->label);
}

static void
append_header (GString *text, const SkerrySides *sides, const SkerryChange *change)
{
  gboolean is_rename = change->kind == SKERRY_CHANGE_RENAMED;
  g_autofree char *rename = is_rename ? dup_rename_header (change) : g_strdup ("");
  const char *old_label = is_rename ? change->other_label : change->label;

  g_string_append_printf (text, "%s--- %s%s\n+++ %s%s\n", rename, has_content (sides, 0) ? "a/" : "",
                          has_content (sides, 0) ? old_label : "/dev/null", has_content (sides, 1) ? "b/" : "",
                          has_content (sides, 1) ? change->label : "/dev/null");
}

/* Fills in the counts of @change, and its patch if that is wanted and there are lines. */
static gboolean
compare_lines (const SkerrySides *sides, gboolean with_patch, SkerryChange *change, GError **error)
{
  g_autoptr (git_patch) patch = NULL;
  git_diff_options options = GIT_DIFF_OPTIONS_INIT;
  const char *data[2];
  gsize sizes[2];
  gsize added = 0;
  gsize removed = 0;

  if (sides->edit.before.size > SKERRY_MAX_TEXT_SIZE || sides->edit.after.size > SKERRY_MAX_TEXT_SIZE)
    return skerry_fail (error, SKERRY_ERROR_TOO_LARGE, _ ("Too large to compare by lines"));
  if (sides->contents[0] == NULL || sides->contents[1] == NULL)
    return skerry_fail (error, SKERRY_ERROR_NOT_FOUND, _ ("The journal no longer has this version"));
  for (guint i = 0; i < 2; i++)
    data[i] = g_bytes_get_data (sides->contents[i], &sizes[i]) ?: "";

  /* A NUL in a script must not hide its new lines, unless the file was binary to begin with. */
  guint first = has_content (sides, 0) ? 0 : 1;

  if (change->risk == NULL && memchr (data[first], 0, MIN (sizes[first], BINARY_PROBE_SIZE)) != NULL)
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("Binary file"));

  options.flags = GIT_DIFF_FORCE_TEXT;
  if (git_patch_from_buffers (&patch, data[0], sizes[0], NULL, data[1], sizes[1], NULL, &options) != 0 ||
      git_patch_line_stats (NULL, &added, &removed, patch) != 0)
    return skerry_fail (error, SKERRY_ERROR_FAILED, _ ("Could not compare the versions of %s."), change->label);
  change->added = added;
  change->removed = removed;

  if (with_patch && added + removed > 0)
    {
      g_autoptr (GString) text = g_string_new (NULL);

      append_header (text, sides, change);
      git_patch_print (patch, append_line, text);
      change->patch = g_utf8_make_valid (text->str, text->len);
    }
  return TRUE;
}

char *
skerry_report_patch (SkerryWorkspace *workspace, SkerryDiff *diff, const SkerryChange *change, GError **error)
{
  const SkerrySides *sides = diff->sides != NULL ? g_hash_table_lookup (diff->sides, change) : NULL;
  SkerryChange copy = { .label = change->label, .kind = change->kind, .risk = "", .other_label = change->other_label };
  g_auto (SkerrySides) loaded = { 0 };

  if (sides != NULL && (!load_sides (workspace, sides, &loaded, error) || !compare_lines (&loaded, TRUE, &copy, error)))
    return NULL;
  return copy.patch ?: g_strdup ("");
}

static const char *
describe_type (guint32 mode)
{
  if (S_ISDIR (mode))
    return _ ("Folder");
  return S_ISLNK (mode) ? _ ("Link") : _ ("File");
}

static SkerryItemType
get_type (const SkerrySides *sides)
{
  guint32 mode = sides->edit.after.mode ?: sides->edit.before.mode;

  if (S_ISLNK (mode))
    return SKERRY_ITEM_LINK;
  return S_ISDIR (mode) && !has_content (sides, 0) ? SKERRY_ITEM_FOLDER : SKERRY_ITEM_FILE;
}

static void
describe_modes (SkerryChange *change, guint32 before, guint32 after)
{
  if (before == 0 || after == 0)
    {
      if (change->type != SKERRY_ITEM_FILE)
        add_note (change, g_strdup (describe_type (before | after)));
    }
  else if ((before & S_IFMT) != (after & S_IFMT))
    add_note (change, g_strdup_printf ("%s → %s", describe_type (before), describe_type (after)));
  else if (before != after)
    add_note (change, g_strdup_printf (_ ("Mode %03o → %03o"), before & ALLPERMS, after & ALLPERMS));
}

/* Takes @label. */
static SkerryChange *
add_change (SkerryReport *self, const char *path, char *label, SkerryChangeKind kind, SkerryItemType type)
{
  SkerryChange *change = g_new (SkerryChange, 1);

  *change = (SkerryChange){ g_strdup (path), label, kind, type, .restorable = TRUE };
  g_ptr_array_add (self->diff->changes, change);
  return change;
}

/* Takes the contents of @sides, which is what a later patch starts from. */
static void
add_lines (SkerryReport *self, SkerryChange *change, SkerrySides *sides, const SkerrySides *loaded)
{
  gboolean with_patch = (self->flags & SKERRY_DIFF_PATCHES) != 0;
  gboolean has_room = self->patches_size < MAX_PATCHES_SIZE;
  g_autoptr (GError) error = NULL;

  if (!compare_lines (loaded, with_patch && has_room, change, &error))
    add_note (change, g_strdup (error->message));
  if (change->added + change->removed == 0)
    return;

  if (with_patch && !has_room)
    add_note (change, g_strdup (_ ("Lines left out, since there are too many changes")));
  if (self->diff->sides == NULL)
    self->diff->sides = g_hash_table_new_full (NULL, NULL, NULL, free_sides);
  g_hash_table_insert (self->diff->sides, change, g_memdup2 (sides, sizeof *sides));
  *sides = (SkerrySides){ 0 };
  self->patches_size += change->patch != NULL ? strlen (change->patch) : 0;
  self->diff->added += change->added;
  self->diff->removed += change->removed;
}

SkerryChange *
skerry_report_add_file (SkerryReport *self, const char *path, const SkerrySides *given, gboolean is_secret)
{
  g_auto (SkerrySides) sides = *given;
  g_auto (SkerrySides) loaded = { 0 };
  g_autoptr (GError) error = NULL;
  const SkerryEdit *edit = &given->edit;
  SkerryChange *change =
      add_change (self, path, skerry_edit_dup_label (edit, path), skerry_edit_get_kind (edit), get_type (&sides));

  describe_modes (change, edit->before.mode, edit->after.mode);
  if (!load_sides (self->workspace, &sides, &loaded, &error))
    add_note (change, g_strdup (error->message));
  if (skerry_repository_file_get_name (path) != NULL)
    change->type = SKERRY_ITEM_REPOSITORY;
  else
    change->risk = skerry_risk_judge (path, edit->after.mode, loaded.contents[0], loaded.contents[1]);
  if (is_secret)
    add_note (change, g_strdup (_ ("Hidden, so its lines are not shown")));
  else if (error == NULL)
    add_lines (self, change, &sides, &loaded);
  return change;
}

void
skerry_report_add_data (SkerryReport *self, const char *path, const char *label, GBytes *before, GBytes *after)
{
  SkerryChange *change = add_change (self, path, g_strdup (label), SKERRY_CHANGE_MODIFIED, SKERRY_ITEM_DATA);
  g_auto (SkerrySides) sides = { { { S_IFREG }, { S_IFREG } }, { before, after } };

  if (before != NULL && after != NULL)
    add_lines (self, change, &sides, &sides);
  else
    add_note (change, g_strdup (_ ("Too large to compare by lines")));
}

static void
set_other_end (SkerryChange *change, const SkerryDelta *other)
{
  change->other_path = g_strdup (other->path);
  change->other_label = skerry_path_to_label (other->path);
}

/* Blocks. @to is the end that was added. */
static gboolean
add_rename (SkerryReport *self, const SkerryDelta *to, GError **error)
{
  const SkerryDelta *from = to->other_end;
  g_auto (SkerrySides) sides = { { from->before, to->after } };
  g_auto (SkerrySides) loaded = { 0 };
  g_autoptr (GBytes) nothing = g_bytes_new_static ("", 0);

  if (!load_sides (self->workspace, &sides, &loaded, error))
    return FALSE;

  SkerryChange *change =
      add_change (self, to->path, skerry_path_to_label (to->path), SKERRY_CHANGE_RENAMED, get_type (&sides));

  set_other_end (change, from);
  change->is_undone = from->is_undone && to->is_undone;
  describe_modes (change, from->before.mode, to->after.mode);
  /* What did nothing under its old name may run under the new one, so all of it counts as new. */
  change->risk = skerry_risk_judge (to->path, to->after.mode, nothing, loaded.contents[1]);
  if (!git_oid_equal (&from->before.oid, &to->after.oid))
    add_lines (self, change, &sides, &loaded);
  if (change->patch == NULL && (self->flags & SKERRY_DIFF_PATCHES))
    change->patch = dup_rename_header (change);
  return TRUE;
}

/* Blocks. */
static gboolean
add_delta (SkerryReport *self, const SkerryDelta *delta, GError **error)
{
  if (delta->other_end != NULL && !(self->flags & SKERRY_DIFF_SPLIT_RENAMES))
    return delta->after.mode == 0 || add_rename (self, delta, error);

  SkerryJournal *journal = skerry_workspace_lock_journal (self->workspace, error);
  SkerrySides sides = { { delta->before, delta->after } };
  SkerryVersion without_edits = delta->after;

  if (journal == NULL)
    return FALSE;

  gboolean is_hidden = skerry_delta_is_secret (delta, journal);
  /* What others wrote in between is no part of the change. */
  gboolean is_alone = delta->edits->len == 1 || skerry_delta_revert (delta, journal, &without_edits);

  if (delta->edits->len > 1 && is_alone)
    {
      sides.edit.before = without_edits;
      sides.contents[0] = skerry_content_load (journal, &without_edits);
    }
  skerry_workspace_unlock_journal (self->workspace);

  SkerryChange *change = skerry_report_add_file (self, delta->path, &sides, is_hidden);

  change->is_undone = delta->is_undone;
  if (delta->other_end != NULL)
    set_other_end (change, delta->other_end);
  if (!is_alone)
    add_note (change, g_strdup (_ ("Includes edits that were made here in between")));
  return TRUE;
}

gboolean
skerry_report_add_deltas (SkerryReport *self, GPtrArray *deltas, GCancellable *cancellable, GError **error)
{
  for (guint i = 0; i < deltas->len; i++)
    {
      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        return FALSE;
      if (!skerry_deltas_is_implied (deltas, i) && !add_delta (self, deltas->pdata[i], error))
        return FALSE;
    }
  return TRUE;
}

static int
compare_changes (gconstpointer a, gconstpointer b)
{
  return ((*(SkerryChange *const *) b)->risk != NULL) - ((*(SkerryChange *const *) a)->risk != NULL);
}

void
skerry_report_finish (SkerryReport *self)
{
  /* The sort is stable. */
  g_ptr_array_sort (self->diff->changes, compare_changes);
}
