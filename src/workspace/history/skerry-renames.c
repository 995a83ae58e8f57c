#include "workspace/history/skerry-renames.h"

#include "workspace/history/skerry-repository-files.h"
#include "workspace/journal/skerry-content.h"

#define MIN_SIMILARITY 0.5
/* With more possible pairs than this, a file that was also edited is only looked for under the same name. */
#define MAX_PAIRS 10000
/* How much text is read to compare such files. */
#define MAX_BYTES_READ ((gssize) 64 * 1024 * 1024)

typedef struct
{
  guint32 hash;
  guint32 length;
} Line;

/* A file that was deleted or added. */
typedef struct
{
  SkerryDelta *delta;
  const SkerryVersion *version;
  const char *name; /* Without its folder. */
  gboolean is_read;
  GArray *lines; /* Line, sorted. NULL if it is no text that can be read. */
} End;

typedef struct
{
  End *from;
  End *to;
  double similarity;
} Match;

typedef struct
{
  SkerryWorkspace *workspace;
  GPtrArray *deleted;
  GPtrArray *added;
  GArray *matches;
  gssize bytes_left;
} Search;

static void
free_end (gpointer data)
{
  End *end = data;

  g_clear_pointer (&end->lines, g_array_unref);
  g_free (end);
}

static void
add_end (GPtrArray *ends, SkerryDelta *delta, const SkerryVersion *version)
{
  const char *slash = strrchr (delta->path, '/');
  End end = { delta, version, slash != NULL ? slash + 1 : delta->path };

  g_ptr_array_add (ends, g_memdup2 (&end, sizeof end));
}

static gboolean
is_free (const End *end)
{
  return end->delta->other_end == NULL;
}

/* Blocks. A hidden file is never paired, since the lines of a rename would show it. */
static gboolean
is_secret (Search *self, const End *end)
{
  SkerryJournal *journal = skerry_workspace_lock_journal (self->workspace, NULL);

  if (journal == NULL)
    return TRUE;

  gboolean secret = skerry_delta_is_secret (end->delta, journal);

  skerry_workspace_unlock_journal (self->workspace);
  return secret;
}

/* Blocks. */
static void
pair (Search *self, End *from, End *to)
{
  if (!is_free (from) || !is_free (to) || is_secret (self, from) || is_secret (self, to))
    return;
  from->delta->other_end = to->delta;
  to->delta->other_end = from->delta;
}

static char *
dup_key (const End *end, gboolean with_name)
{
  char id[GIT_OID_HEXSZ + 1];

  git_oid_tostr (id, sizeof id, &end->version->oid);
  return g_strdup_printf ("%o %s %s", end->version->mode & S_IFMT, id, with_name ? end->name : "");
}

/* Blocks. All empty files are alike, so only their names can pair them. */
static void
pair_identical (Search *self, gboolean with_name)
{
  g_autoptr (GHashTable) queues =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_queue_free);

  for (guint i = 0; i < self->deleted->len; i++)
    {
      End *from = self->deleted->pdata[i];
      g_autofree char *key = dup_key (from, with_name);

      if (!is_free (from) || (from->version->size == 0 && !with_name))
        continue;
      if (!g_hash_table_contains (queues, key))
        g_hash_table_insert (queues, g_strdup (key), g_queue_new ());
      g_queue_push_tail (g_hash_table_lookup (queues, key), from);
    }
  for (guint i = 0; i < self->added->len; i++)
    {
      End *to = self->added->pdata[i];
      g_autofree char *key = dup_key (to, with_name);
      GQueue *queue = g_hash_table_lookup (queues, key);

      if (is_free (to) && queue != NULL && !g_queue_is_empty (queue))
        pair (self, g_queue_pop_head (queue), to);
    }
}

static int
compare_lines (gconstpointer a, gconstpointer b)
{
  guint32 first = ((const Line *) a)->hash;
  guint32 second = ((const Line *) b)->hash;

  return (first > second) - (first < second);
}

static GArray *
hash_lines (const guint8 *text, gsize size)
{
  GArray *lines = g_array_new (FALSE, FALSE, sizeof (Line));
  Line line = { 0 };

  for (gsize i = 0; i < size; i++)
    {
      line.length++;
      /* A file is still the same one with other indentation or line endings. */
      if (!g_ascii_isspace (text[i]))
        line.hash = line.hash * 33 + text[i];
      if (text[i] != '\n' && i + 1 < size)
        continue;
      if (line.hash != 0)
        g_array_append_val (lines, line);
      line = (Line){ 0 };
    }
  g_array_sort (lines, compare_lines);
  return lines;
}

/* Blocks. */
static GArray *
get_lines (Search *self, End *end)
{
  if (end->is_read || self->bytes_left < 0)
    return end->lines;
  end->is_read = TRUE;

  SkerryJournal *journal = skerry_workspace_lock_journal (self->workspace, NULL);

  if (journal == NULL)
    return NULL;

  g_autoptr (GBytes) content = skerry_content_load (journal, end->version);
  gsize size = 0;
  const guint8 *text = content != NULL ? g_bytes_get_data (content, &size) : NULL;

  skerry_workspace_unlock_journal (self->workspace);
  self->bytes_left -= (gssize) size;
  if (size > 0 && memchr (text, 0, size) == NULL)
    end->lines = hash_lines (text, size);
  return end->lines;
}

static guint64
count_shared_bytes (GArray *first, GArray *second)
{
  guint64 shared = 0;

  for (guint i = 0, j = 0; i < first->len && j < second->len;)
    {
      const Line *a = &g_array_index (first, Line, i);
      const Line *b = &g_array_index (second, Line, j);

      if (a->hash == b->hash)
        shared += MIN (a->length, b->length);
      i += a->hash <= b->hash;
      j += a->hash >= b->hash;
    }
  return shared;
}

/* Blocks. */
static void
compare (Search *self, End *from, End *to)
{
  double larger = (double) MAX (from->version->size, to->version->size);
  double smaller = (double) MIN (from->version->size, to->version->size);

  if (smaller < larger * MIN_SIMILARITY || get_lines (self, from) == NULL || get_lines (self, to) == NULL)
    return;

  Match match = { from, to, (double) count_shared_bytes (from->lines, to->lines) / larger };

  if (match.similarity >= MIN_SIMILARITY)
    g_array_append_val (self->matches, match);
}

static GPtrArray *
list_free_files (GPtrArray *ends)
{
  GPtrArray *files = g_ptr_array_new ();

  for (guint i = 0; i < ends->len; i++)
    if (is_free (ends->pdata[i]) && S_ISREG (((End *) ends->pdata[i])->version->mode))
      g_ptr_array_add (files, ends->pdata[i]);
  return files;
}

/* Blocks. Files of one name are compared in the order of their paths, which a moved folder keeps. */
static void
compare_namesakes (Search *self, GPtrArray *deleted, GPtrArray *added)
{
  g_autoptr (GHashTable) queues = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) g_queue_free);

  for (guint i = 0; i < deleted->len; i++)
    {
      End *from = deleted->pdata[i];

      if (!g_hash_table_contains (queues, from->name))
        g_hash_table_insert (queues, (gpointer) from->name, g_queue_new ());
      g_queue_push_tail (g_hash_table_lookup (queues, from->name), from);
    }
  for (guint i = 0; i < added->len; i++)
    {
      End *to = added->pdata[i];
      GQueue *queue = g_hash_table_lookup (queues, to->name);

      if (queue != NULL && !g_queue_is_empty (queue))
        compare (self, g_queue_pop_head (queue), to);
    }
}

static int
compare_matches (gconstpointer a, gconstpointer b)
{
  double first = ((const Match *) a)->similarity;
  double second = ((const Match *) b)->similarity;

  return (first < second) - (first > second);
}

/* Blocks. */
static void
pair_similar (Search *self)
{
  g_autoptr (GPtrArray) deleted = list_free_files (self->deleted);
  g_autoptr (GPtrArray) added = list_free_files (self->added);

  if ((guint64) deleted->len * added->len > MAX_PAIRS)
    compare_namesakes (self, deleted, added);
  else
    for (guint i = 0; i < deleted->len * added->len; i++)
      compare (self, deleted->pdata[i / added->len], added->pdata[i % added->len]);

  g_array_sort (self->matches, compare_matches);
  for (guint i = 0; i < self->matches->len; i++)
    pair (self, g_array_index (self->matches, Match, i).from, g_array_index (self->matches, Match, i).to);
}

void
skerry_renames_pair (SkerryWorkspace *workspace, GPtrArray *deltas)
{
  g_autoptr (GPtrArray) deleted = g_ptr_array_new_with_free_func (free_end);
  g_autoptr (GPtrArray) added = g_ptr_array_new_with_free_func (free_end);
  g_autoptr (GArray) matches = g_array_new (FALSE, FALSE, sizeof (Match));
  Search search = { workspace, deleted, added, matches, MAX_BYTES_READ };

  for (guint i = 0; i < deltas->len; i++)
    {
      SkerryDelta *delta = deltas->pdata[i];

      if (delta->edits->len != 1 || skerry_repository_file_get_name (delta->path) != NULL)
        continue;
      if (delta->after.mode == 0 && skerry_mode_has_content (delta->before.mode))
        add_end (deleted, delta, &delta->before);
      else if (delta->before.mode == 0 && skerry_mode_has_content (delta->after.mode))
        add_end (added, delta, &delta->after);
    }
  if (deleted->len == 0 || added->len == 0)
    return;
  pair_identical (&search, TRUE);
  pair_identical (&search, FALSE);
  pair_similar (&search);
}
