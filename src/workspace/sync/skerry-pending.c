#include "workspace/sync/skerry-pending.h"

#include <sys/stat.h>

#include "workspace/sync/skerry-sqlite-files.h"

struct _SkerryPending
{
  const SkerryRules *rules;
  GHashTable *differences; /* By path. */
  GHashTable *opaque[SKERRY_N_SIDES];
  gboolean needs_listing;
};

typedef struct
{
  SkerryPending *pending;
  gboolean needs_filter;
} Comparison;

SkerryPending *
skerry_pending_new (const SkerryRules *rules)
{
  SkerryPending *self = g_new0 (SkerryPending, 1);

  self->rules = rules;
  self->differences = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
  for (SkerrySide side = 0; side < SKERRY_N_SIDES; side++)
    self->opaque[side] = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  return self;
}

void
skerry_pending_free (SkerryPending *self)
{
  g_hash_table_unref (self->differences);
  for (SkerrySide side = 0; side < SKERRY_N_SIDES; side++)
    g_hash_table_unref (self->opaque[side]);
  g_free (self);
}

void
skerry_pending_clear (SkerryPending *self)
{
  g_hash_table_remove_all (self->differences);
  for (SkerrySide side = 0; side < SKERRY_N_SIDES; side++)
    g_hash_table_remove_all (self->opaque[side]);
  self->needs_listing = FALSE;
}

SkerryDifference *
skerry_pending_find (SkerryPending *self, const char *path)
{
  return g_hash_table_lookup (self->differences, path);
}

SkerryDifference *
skerry_pending_ensure (SkerryPending *self, const char *path)
{
  SkerryDifference *difference = skerry_pending_find (self, path);
  gsize size = strlen (path) + 1;

  if (difference != NULL)
    return difference;
  difference = g_malloc0 (sizeof *difference + size);
  memcpy (difference->path, path, size);
  g_hash_table_insert (self->differences, difference->path, difference);
  return difference;
}

void
skerry_pending_remove (SkerryPending *self, SkerryDifference *difference)
{
  g_hash_table_remove (self->differences, difference->path);
}

guint
skerry_pending_count (SkerryPending *self)
{
  return g_hash_table_size (self->differences);
}

/* The relays do not report these either, but the one in the container may lie. */
static gboolean
lies_in_repository (const char *path)
{
  for (const char *name = path; name != NULL; name = strchr (name, '/'))
    {
      name += *name == '/';
      if (g_ascii_strncasecmp (name, ".git", 4) == 0 && (name[4] == '\0' || name[4] == '/'))
        return TRUE;
    }
  return FALSE;
}

void
skerry_pending_report (SkerryPending *self, SkerrySide side, const char *path, const SkerryFileState *state)
{
  guint flags = state->flags & SKERRY_FILE_OPAQUE;

  if (flags != 0)
    {
      g_hash_table_insert (self->opaque[side], g_strdup (path), GUINT_TO_POINTER (flags));
      return;
    }
  if (g_hash_table_remove (self->opaque[side], path))
    self->needs_listing |= !lies_in_repository (path) && !g_hash_table_contains (self->opaque[!side], path);
  if (lies_in_repository (path))
    return;

  SkerryDifference *difference = skerry_pending_ensure (self, path);
  guint touched = difference->sides[side].flags & SKERRY_FILE_TOUCHED;

  difference->sides[side] = *state;
  difference->sides[side].flags |= state->mode != 0 ? touched : 0;
  difference->is_known[side] = TRUE;
}

gboolean
skerry_pending_needs_listing (SkerryPending *self)
{
  return self->needs_listing;
}

static void
compare_cb (const char *path, const SkerryAgreement *agreement, gpointer user_data)
{
  Comparison *comparison = user_data;
  SkerryDifference *difference = skerry_pending_ensure (comparison->pending, path);
  const SkerryFileState *sides = difference->sides;

  difference->needs_filter = comparison->needs_filter && S_ISREG (sides[SKERRY_SIDE_PROJECT].mode);
  if (sides[SKERRY_SIDE_PROJECT].stamp == agreement->stamps[SKERRY_SIDE_PROJECT] &&
      sides[SKERRY_SIDE_COPY].stamp == agreement->stamps[SKERRY_SIDE_COPY] && !difference->needs_filter)
    skerry_pending_remove (comparison->pending, difference);
}

void
skerry_pending_compare (SkerryPending *self, SkerryJournal *journal, gboolean needs_filter)
{
  GHashTableIter iter;
  gpointer value;

  skerry_baseline_foreach (journal, compare_cb, &(Comparison){ self, needs_filter });
  for (g_hash_table_iter_init (&iter, self->differences); g_hash_table_iter_next (&iter, NULL, &value);)
    {
      SkerryDifference *difference = value;

      difference->is_known[SKERRY_SIDE_PROJECT] = difference->is_known[SKERRY_SIDE_COPY] = TRUE;
    }
}

static int
compare_paths (gconstpointer a, gconstpointer b)
{
  return strcmp ((*(SkerryDifference *const *) a)->path, (*(SkerryDifference *const *) b)->path);
}

GPtrArray *
skerry_pending_list (SkerryPending *self)
{
  GPtrArray *list = g_ptr_array_sized_new (skerry_pending_count (self));
  GHashTableIter iter;
  gpointer difference;

  for (g_hash_table_iter_init (&iter, self->differences); g_hash_table_iter_next (&iter, NULL, &difference);)
    g_ptr_array_add (list, difference);
  g_ptr_array_sort (list, compare_paths);
  return list;
}

SkerryFlow
skerry_pending_get_flow (SkerryPending *self, const char *path)
{
  g_autofree char *above = g_strdup (path);
  SkerryFlow flow = SKERRY_FLOW_BOTH;
  gboolean is_itself = TRUE;
  g_autofree char *database = skerry_sqlite_dup_database (path);

  /* The log of a database holds its data too, and corrupts another database. */
  if (database != NULL && g_strv_contains ((const char *const *) self->rules->left_out, database))
    return SKERRY_FLOW_NONE;
  for (char *end = above + strlen (above); end != NULL; end = strrchr (above, '/'), is_itself = FALSE)
    {
      *end = '\0';

      guint in_project = GPOINTER_TO_UINT (g_hash_table_lookup (self->opaque[SKERRY_SIDE_PROJECT], above));
      guint in_copy = GPOINTER_TO_UINT (g_hash_table_lookup (self->opaque[SKERRY_SIDE_COPY], above));

      if (g_strv_contains ((const char *const *) self->rules->left_out, above))
        return SKERRY_FLOW_NONE;
      if (in_project == 0 && in_copy == 0)
        continue;
      if (in_project != SKERRY_FILE_CACHE || in_copy != 0 || !self->rules->for_commands || is_itself)
        return SKERRY_FLOW_NONE;
      flow = SKERRY_FLOW_OUT;
    }
  return flow;
}

GHashTable *
skerry_pending_get_opaque (SkerryPending *self, SkerrySide side)
{
  return self->opaque[side];
}
