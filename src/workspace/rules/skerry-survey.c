#include "workspace/rules/skerry-survey.h"

#include "base/skerry-values.h"
#include "relay/skerry-sync-kinds.h"
#include "workspace/rules/skerry-pattern.h"
#include "workspace/rules/skerry-secret-filter.h"
#include "workspace/rules/skerry-secret-names.h"
#include "workspace/rules/skerry-tracked-files.h"
#include "workspace/sync/skerry-room.h"

/* The user waits for the answer, so files whose names say nothing are read up to this many bytes in all. */
#define READING_BUDGET (64 << 20)
/* What opening a file costs, in bytes of that budget. */
#define OPENING_COST 4096
#define MAX_FILTERED_SIZE (4 << 20)
#define MAX_QUESTIONS 5

typedef struct
{
  const char *path;
  guint64 size;
  GFileType type;
  gboolean is_opaque; /* What is in it is not listed. */
} Entry;

struct _SkerrySurvey
{
  GStringChunk *paths;
  GArray *entries; /* Entry, the shallowest first. */
  GPtrArray *secrets;
};

static const char *
get_name (const char *path)
{
  return strrchr (path, '/') != NULL ? strrchr (path, '/') + 1 : path;
}

static Entry *
entry_at (const SkerrySurvey *self, guint index)
{
  return &g_array_index (self->entries, Entry, index);
}

static void
entry_cb (const char *path, GFileType type, guint64 size, gpointer user_data)
{
  SkerrySurvey *self = user_data;
  Entry entry = { g_string_chunk_insert (self->paths, path), type == G_FILE_TYPE_REGULAR ? size : 0, type };

  entry.is_opaque = g_ascii_strcasecmp (get_name (path), ".git") == 0;
  for (gsize i = 0; i < SKERRY_N_SYNC_KINDS && type == G_FILE_TYPE_DIRECTORY; i++)
    entry.is_opaque |= g_strv_contains (skerry_sync_kinds[i].names, get_name (path));
  g_array_append_val (self->entries, entry);
}

/* Takes back those of the entries from @first on whose folder turns out to be a cache or to hold dependencies. */
static void
drop_marked_folders (SkerrySurvey *self, guint first)
{
  g_autoptr (GHashTable) marked = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  guint kept = first;

  for (guint i = first; i < self->entries->len; i++)
    for (gsize kind = 0; kind < SKERRY_N_SYNC_KINDS; kind++)
      if (g_str_equal (get_name (entry_at (self, i)->path), skerry_sync_kinds[kind].marker))
        g_hash_table_add (marked, g_path_get_dirname (entry_at (self, i)->path));
  if (g_hash_table_size (marked) == 0)
    return;

  for (guint i = first; i < self->entries->len; i++)
    {
      g_autofree char *folder = g_path_get_dirname (entry_at (self, i)->path);

      if (!g_hash_table_contains (marked, folder))
        *entry_at (self, kept++) = *entry_at (self, i);
    }
  g_array_set_size (self->entries, kept);
}

/* Blocks. Level by level, since each question to a server takes a round trip. */
static void
list_project (SkerrySurvey *self, const char *project, SkerryDisk *disk, GCancellable *cancellable)
{
  g_autoptr (GPtrArray) level = g_ptr_array_new ();

  g_ptr_array_add (level, (char *) "");
  while (level->len > 0)
    {
      guint first = self->entries->len;

      skerry_disk_list (disk, project, level, entry_cb, self, cancellable);
      if (first > 0)
        drop_marked_folders (self, first);

      g_ptr_array_set_size (level, 0);
      for (guint i = first; i < self->entries->len; i++)
        if (entry_at (self, i)->type == G_FILE_TYPE_DIRECTORY && !entry_at (self, i)->is_opaque)
          g_ptr_array_add (level, (char *) entry_at (self, i)->path);
    }
}

static void
secret_free (gpointer data)
{
  SkerrySurveySecret *secret = data;

  g_free (secret->path);
  g_free (secret);
}

static int
compare_secrets (gconstpointer a, gconstpointer b)
{
  return strcmp ((*(SkerrySurveySecret *const *) a)->path, (*(SkerrySurveySecret *const *) b)->path);
}

/* Blocks. */
static void
find_secrets (SkerrySurvey *self, const char *project, SkerryDisk *disk, GCancellable *cancellable)
{
  g_autoptr (SkerryTrackedFiles) tracked = skerry_tracked_files_new (project, disk);
  g_autoptr (SkerryRules) defaults = skerry_rules_new ();
  gint64 budget = skerry_disk_is_remote (disk) ? 0 : READING_BUDGET;

  for (guint i = 0; i < self->entries->len; i++)
    if (g_str_has_suffix (entry_at (self, i)->path, "/.git"))
      skerry_tracked_files_add_nested (tracked, entry_at (self, i)->path);

  for (guint i = 0; i < self->entries->len && !g_cancellable_is_cancelled (cancellable); i++)
    {
      const Entry *entry = entry_at (self, i);

      if (entry->size == 0 || entry->is_opaque || skerry_tracked_files_contains (tracked, entry->path))
        continue;

      SkerryNameKind kind = skerry_secret_names_classify (entry->path);
      g_autoptr (GBytes) content = NULL;

      if (kind == SKERRY_NAME_PUBLIC || (kind == SKERRY_NAME_ORDINARY && budget <= 0))
        continue;
      if (kind != SKERRY_NAME_SECRET && entry->size <= MAX_FILTERED_SIZE)
        {
          g_autofree char *path = g_build_filename (project, entry->path, NULL);

          content = skerry_disk_read_bytes (disk, path, MAX_FILTERED_SIZE);
          budget -= (gint64) entry->size + OPENING_COST;
        }

      g_autoptr (GBytes) substitute = skerry_secret_filter_apply (defaults, entry->path, content, FALSE);

      if (substitute != NULL)
        {
          SkerrySurveySecret secret = { g_utf8_make_valid (entry->path, -1), g_bytes_get_size (substitute) > 0 };

          g_ptr_array_add (self->secrets, g_memdup2 (&secret, sizeof secret));
        }
    }
  g_ptr_array_sort (self->secrets, compare_secrets);
}

SkerrySurvey *
skerry_survey_new (const char *project, SkerryDisk *disk, GCancellable *cancellable, GError **error)
{
  g_autoptr (SkerrySurvey) self = g_atomic_rc_box_new (SkerrySurvey);

  self->paths = g_string_chunk_new (1 << 16);
  self->entries = g_array_new (FALSE, FALSE, sizeof (Entry));
  self->secrets = g_ptr_array_new_with_free_func (secret_free);
  list_project (self, project, disk, cancellable);
  find_secrets (self, project, disk, cancellable);
  if (g_cancellable_set_error_if_cancelled (cancellable, error) || !skerry_disk_check (disk, error))
    return NULL;
  return g_steal_pointer (&self);
}

SkerrySurvey *
skerry_survey_ref (SkerrySurvey *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
survey_clear (gpointer data)
{
  SkerrySurvey *self = data;

  g_string_chunk_free (self->paths);
  g_array_unref (self->entries);
  g_ptr_array_unref (self->secrets);
}

void
skerry_survey_unref (SkerrySurvey *self)
{
  g_atomic_rc_box_release_full (self, survey_clear);
}

GPtrArray *
skerry_survey_list_secrets (const SkerrySurvey *self, GStrv let_in)
{
  GPtrArray *secrets = g_ptr_array_new ();

  for (guint i = 0; i < self->secrets->len; i++)
    {
      SkerrySurveySecret *secret = self->secrets->pdata[i];
      char **pattern = let_in;

      while (*pattern != NULL && skerry_pattern_match (*pattern, secret->path) < 0)
        pattern++;
      if (*pattern == NULL)
        g_ptr_array_add (secrets, secret);
    }
  return secrets;
}

static gboolean
is_within (const char *path, const char *folder)
{
  gsize length = strlen (folder);

  return g_str_equal (folder, ".") || (strncmp (path, folder, length) == 0 && strchr ("/", path[length]) != NULL);
}

gboolean
skerry_survey_has_match (const SkerrySurvey *self, const char *pattern)
{
  /* What lies in a dependency folder is not known, so it may be there. */
  for (guint i = 0; i < self->entries->len; i++)
    if (skerry_pattern_match (pattern, entry_at (self, i)->path) >= 0 ||
        (entry_at (self, i)->is_opaque && is_within (pattern, entry_at (self, i)->path)))
      return TRUE;
  return g_str_equal (pattern, ".");
}

static SkerrySurveyPart *
part_new (const char *path, guint64 size, gboolean is_folder)
{
  SkerrySurveyPart part = { g_utf8_make_valid (path, -1), size, is_folder };

  return g_memdup2 (&part, sizeof part);
}

static void
part_free (gpointer data)
{
  SkerrySurveyPart *part = data;

  g_free (part->path);
  g_free (part);
}

static int
compare_parts (gconstpointer first, gconstpointer second)
{
  const SkerrySurveyPart *a = *(SkerrySurveyPart *const *) first;
  const SkerrySurveyPart *b = *(SkerrySurveyPart *const *) second;

  return a->size != b->size ? (a->size < b->size) - (a->size > b->size) : strcmp (a->path, b->path);
}

static gboolean
is_settled (const char *path, GStrv settled)
{
  for (; *settled != NULL; settled++)
    if (is_within (path, *settled))
      return TRUE;
  return FALSE;
}

GPtrArray *
skerry_survey_list_large (const SkerrySurvey *self, GStrv settled, guint64 *size)
{
  g_autoptr (GHashTable) by_name = g_hash_table_new (g_str_hash, g_str_equal);
  GPtrArray *parts = g_ptr_array_new_with_free_func (part_free);
  g_autoptr (GString) top = g_string_new (NULL);
  guint64 total = 0;
  guint count = 0;

  for (guint i = 0; i < self->entries->len; i++)
    {
      const Entry *entry = entry_at (self, i);

      g_string_append_len (g_string_truncate (top, 0), entry->path, (gssize) strcspn (entry->path, "/"));

      SkerrySurveyPart *part = g_hash_table_lookup (by_name, top->str);

      if (part == NULL)
        {
          part = part_new (entry->path, 0, entry->type == G_FILE_TYPE_DIRECTORY);
          g_hash_table_insert (by_name, (char *) entry->path, part);
          g_ptr_array_add (parts, part);
        }
      if (!is_settled (entry->path, settled))
        {
          part->size += entry->size;
          total += entry->size;
        }
    }

  g_ptr_array_sort (parts, compare_parts);
  for (guint64 rest = total; rest > SKERRY_MAX_COPY_SIZE; count++)
    rest -= ((SkerrySurveyPart *) parts->pdata[count])->size;
  g_ptr_array_set_size (parts, count > MAX_QUESTIONS ? 0 : (int) count);
  if (count > MAX_QUESTIONS)
    g_ptr_array_add (parts, part_new (".", total, TRUE));
  if (size != NULL)
    *size = total;
  return parts;
}
