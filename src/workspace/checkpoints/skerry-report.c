#include "config.h"

#include "workspace/checkpoints/skerry-report.h"

#include "base/skerry-error.h"
#include "workspace/checkpoints/skerry-dumps.h"
#include "workspace/checkpoints/skerry-risk.h"

#include <glib/gi18n.h>

#define MAX_TEXT_SIZE (2 * 1000 * 1000)
#define MAX_PATCHES_SIZE ((gsize) 32 * 1024 * 1024)

G_DEFINE_AUTOPTR_CLEANUP_FUNC (git_patch, git_patch_free)

static void
free_change (gpointer data)
{
  SkerryChange *change = data;

  g_free (change->path);
  g_free (change->label);
  g_free (change->note);
  g_free (change->patch);
  g_free (change);
}

static void
clear_diff (gpointer data)
{
  SkerryDiff *self = data;

  g_ptr_array_unref (self->changes);
  g_ptr_array_unref (self->uncovered);
  g_hash_table_unref (self->sides);
}

SkerryDiff *
skerry_diff_ref (SkerryDiff *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
skerry_diff_unref (SkerryDiff *self)
{
  g_atomic_rc_box_release_full (self, clear_diff);
}

void
skerry_diff_mask (SkerryDiff *self, SkerrySecrets *secrets)
{
  for (guint i = 0; i < self->changes->len && !skerry_secrets_is_empty (secrets); i++)
    {
      SkerryChange *change = self->changes->pdata[i];
      g_autofree char *patch = change->patch;

      change->patch = patch != NULL ? skerry_secrets_mask_patch (secrets, patch) : NULL;
    }
}

const char *
skerry_change_kind_to_string (SkerryChangeKind kind)
{
  static const char *const names[] = { "unchanged", "added", "modified", "deleted" };

  return names[kind];
}

/* Takes @note. */
static void
add_note (SkerryChange *change, char *note)
{
  g_autofree char *earlier = change->note;
  g_autofree char *later = note;

  change->note = earlier != NULL ? g_strconcat (earlier, " · ", later, NULL) : g_steal_pointer (&later);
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

/* Fills in the counts of @change, and its patch if that is wanted and there are lines. */
static gboolean
compare_lines (SkerryObjects *objects, const SkerrySides *sides, gboolean with_patch, SkerryChange *change,
               GError **error)
{
  g_autoptr (GPtrArray) contents = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);
  g_autoptr (git_patch) patch = NULL;
  git_diff_options options = GIT_DIFF_OPTIONS_INIT;
  const char *data[2] = { "", "" };
  gsize sizes[2] = { 0 };
  gsize added = 0;
  gsize removed = 0;

  for (guint i = 0; i < 2; i++)
    {
      if (sides->modes[i] == 0)
        continue;
      if (skerry_objects_get_size (objects, &sides->oids[i]) > MAX_TEXT_SIZE)
        {
          add_note (change, g_strdup (_ ("Too large to compare by lines")));
          return TRUE;
        }

      GBytes *content = skerry_objects_read (objects, &sides->oids[i], error);

      if (content == NULL)
        return FALSE;
      g_ptr_array_add (contents, content);
      data[i] = g_bytes_get_data (content, &sizes[i]);
    }

  /* A NUL in a script must not hide its new lines, unless the file was binary to begin with. */
  guint first = sides->modes[0] != 0 ? 0 : 1;

  if (change->risk == NULL && memchr (data[first], 0, MIN (sizes[first], 8000)) != NULL)
    {
      add_note (change, g_strdup (_ ("Binary file")));
      return TRUE;
    }

  options.flags = GIT_DIFF_FORCE_TEXT;
  if (git_patch_from_buffers (&patch, data[0], sizes[0], NULL, data[1], sizes[1], NULL, &options) != 0 ||
      git_patch_line_stats (NULL, &added, &removed, patch) != 0)
    return skerry_fail (error, SKERRY_ERROR_FAILED, _ ("Could not compare the versions of %s."), change->label);
  change->added = added;
  change->removed = removed;

  if (with_patch && added + removed > 0)
    {
      g_autoptr (GString) text = g_string_new (NULL);

      g_string_printf (text, "--- %s%s\n+++ %s%s\n", sides->modes[0] != 0 ? "a/" : "",
                       sides->modes[0] != 0 ? change->label : "/dev/null", sides->modes[1] != 0 ? "b/" : "",
                       sides->modes[1] != 0 ? change->label : "/dev/null");
      git_patch_print (patch, append_line, text);
      change->patch = g_utf8_make_valid (text->str, text->len);
    }
  return TRUE;
}

char *
skerry_report_patch (SkerryObjects *objects, const char *label, const SkerrySides *sides, GError **error)
{
  SkerryChange change = { .label = (char *) label, .risk = "" };
  gboolean compared = compare_lines (objects, sides, TRUE, &change, error);

  g_free (change.note);
  return compared && change.patch == NULL ? g_strdup ("") : change.patch;
}

static SkerryItemType
get_type (const SkerryDelta *delta)
{
  SkerryNode *node = delta->after != NULL ? delta->after : delta->before;

  if (delta->realm == SKERRY_REALM_DATA)
    return SKERRY_ITEM_DATA;
  if (delta->realm == SKERRY_REALM_REPOSITORY)
    return SKERRY_ITEM_REPOSITORY;
  if (S_ISLNK (node->mode))
    return SKERRY_ITEM_LINK;
  return S_ISDIR (node->mode) && !skerry_node_has_content (delta->before) ? SKERRY_ITEM_FOLDER : SKERRY_ITEM_FILE;
}

static const char *
describe_type (guint32 mode)
{
  if (S_ISDIR (mode))
    return _ ("Folder");
  return S_ISLNK (mode) ? _ ("Link") : _ ("File");
}

static void
describe_modes (SkerryChange *change, SkerryNode *before, SkerryNode *after)
{
  if (change->type == SKERRY_ITEM_REPOSITORY)
    add_note (change, g_strdup (_ ("A nested repository’s history")));
  else if (before == NULL || after == NULL)
    {
      if (change->type != SKERRY_ITEM_FILE)
        add_note (change, g_strdup (describe_type ((before != NULL ? before : after)->mode)));
    }
  else if ((before->mode & S_IFMT) != (after->mode & S_IFMT))
    add_note (change, g_strdup_printf ("%s → %s", describe_type (before->mode), describe_type (after->mode)));
  else if (before->mode != after->mode)
    add_note (change, g_strdup_printf (_ ("Mode %03o → %03o"), before->mode & ALLPERMS, after->mode & ALLPERMS));
}

static gboolean
has_data_lines (const SkerryDelta *delta)
{
  return skerry_dumps_get_text (delta->before) != NULL && skerry_dumps_get_text (delta->after) != NULL;
}

static SkerryChange *
new_change (SkerryObjects *objects, const SkerryScope *scope, SkerryNode *after, const SkerryDelta *delta)
{
  SkerryChange *change = g_new0 (SkerryChange, 1);

  change->path = g_strdup (delta->path);
  change->label = skerry_delta_dup_label (delta);
  change->kind = skerry_delta_get_kind (delta);
  change->type = get_type (delta);
  change->note = skerry_delta_dup_obstacle (delta);
  change->restorable = change->note == NULL;
  if (delta->realm == SKERRY_REALM_DATA)
    {
      if (!has_data_lines (delta))
        add_note (change, g_strdup (_ ("Too large to compare by lines")));
    }
  else if (!skerry_node_is_excluded (delta->before) && !skerry_node_is_excluded (delta->after))
    describe_modes (change, delta->before, delta->after);

  if (delta->realm == SKERRY_REALM_OWN_GIT)
    change->risk = skerry_risk_describe_git ();
  else if (delta->realm != SKERRY_REALM_DATA)
    change->risk = skerry_risk_judge (objects, scope->project, skerry_node_get_child (after, SKERRY_SUBTREE_PROJECT),
                                      delta->path, delta->before, delta->after);
  return change;
}

static SkerrySides *
new_sides (const SkerryDelta *delta)
{
  SkerrySides *sides = g_new0 (SkerrySides, 1);
  SkerryNode *nodes[] = { delta->before, delta->after };

  if (delta->realm == SKERRY_REALM_DATA && has_data_lines (delta))
    for (guint i = 0; i < 2; i++)
      nodes[i] = skerry_dumps_get_text (nodes[i]);
  else if (delta->realm == SKERRY_REALM_DATA)
    return sides;

  for (guint i = 0; i < 2 && !skerry_node_is_excluded (delta->after); i++)
    if (skerry_node_has_content (nodes[i]))
      {
        sides->oids[i] = nodes[i]->oid;
        sides->modes[i] = nodes[i]->mode;
      }
  return sides;
}

static int
compare_changes (gconstpointer a, gconstpointer b)
{
  return ((*(SkerryChange *const *) b)->risk != NULL) - ((*(SkerryChange *const *) a)->risk != NULL);
}

SkerryDiff *
skerry_report_diff (SkerryObjects *objects, const SkerryScope *scope, SkerryNode *before, SkerryNode *after,
                    gboolean with_patches, GCancellable *cancellable, GError **error)
{
  g_autoptr (GArray) deltas = skerry_deltas_new (scope, before, after);
  g_autoptr (SkerryDiff) diff = g_atomic_rc_box_new0 (SkerryDiff);
  gsize patches_size = 0;

  diff->changes = g_ptr_array_new_with_free_func (free_change);
  diff->uncovered = skerry_omissions_list (deltas, after, FALSE);
  diff->sides = g_hash_table_new_full (NULL, NULL, NULL, g_free);

  for (guint i = 0; i < deltas->len; i++)
    {
      const SkerryDelta *delta = &g_array_index (deltas, SkerryDelta, i);
      g_autoptr (GError) failure = NULL;

      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        return NULL;
      if (!skerry_delta_is_shown (delta))
        continue;

      SkerryChange *change = new_change (objects, scope, after, delta);
      SkerrySides *sides = new_sides (delta);
      gboolean has_room = patches_size < MAX_PATCHES_SIZE;

      g_ptr_array_add (diff->changes, change);
      if (!compare_lines (objects, sides, with_patches && has_room, change, &failure))
        add_note (change, g_strdup (failure->message));
      if (change->added + change->removed == 0)
        *sides = (SkerrySides){ 0 };
      else if (with_patches && !has_room)
        add_note (change, g_strdup (_ ("Lines left out, since there are too many changes")));
      g_hash_table_insert (diff->sides, change, sides);
      patches_size += change->patch != NULL ? strlen (change->patch) : 0;
      diff->added += change->added;
      diff->removed += change->removed;
    }

  /* The sort is stable. */
  g_ptr_array_sort (diff->changes, compare_changes);
  return g_steal_pointer (&diff);
}
