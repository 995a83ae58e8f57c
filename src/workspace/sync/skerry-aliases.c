#include "workspace/sync/skerry-aliases.h"

#include <sys/stat.h>

#include "base/skerry-paths.h"
#include "base/skerry-values.h"
#include "workspace/rules/skerry-hold.h"
#include "workspace/rules/skerry-secret-filter.h"
#include "workspace/rules/skerry-secret-names.h"

/* As many as the kernel follows. */
#define MAX_HOPS 40

struct _SkerryAliases
{
  const SkerrySyncSetup *setup;
  GPtrArray *noted;
  gboolean has_new_link; /* Of any name. The known ones may lead through it. */
  GHashTable *links;     /* The file or folder that links lead to, to an array of their paths. */
};

static gboolean
add (SkerryAliases *self, const char *target, const char *link)
{
  GPtrArray *links = g_hash_table_lookup (self->links, target);

  if (links == NULL)
    {
      links = g_ptr_array_new_with_free_func (g_free);
      g_hash_table_insert (self->links, g_strdup (target), links);
    }
  if (g_ptr_array_find_with_equal_func (links, link, g_str_equal, NULL))
    return FALSE;
  g_ptr_array_add (links, g_strdup (link));
  return TRUE;
}

SkerryAliases *
skerry_aliases_new (const SkerrySyncSetup *setup)
{
  SkerryAliases *self = g_new0 (SkerryAliases, 1);
  sqlite3_stmt *row = skerry_journal_query (setup->journal, "SELECT target, link FROM aliases", "");

  self->setup = setup;
  self->noted = g_ptr_array_new_with_free_func (g_free);
  self->links = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_ptr_array_unref);
  while (skerry_journal_step (setup->journal, row))
    add (self, skerry_column_path (row, 0), skerry_column_path (row, 1));
  return self;
}

void
skerry_aliases_free (SkerryAliases *self)
{
  g_ptr_array_unref (self->noted);
  g_hash_table_unref (self->links);
  g_free (self);
}

void
skerry_aliases_note_link (SkerryAliases *self, const char *path)
{
  g_autofree char *below = g_strconcat (path, "/file", NULL);
  g_autoptr (GBytes) as_file = skerry_secret_filter_apply (self->setup->rules, path, NULL, FALSE);
  g_autoptr (GBytes) as_folder = skerry_secret_filter_apply (self->setup->rules, below, NULL, FALSE);
  /* With a harmless target, only its name can be a reason to hold it. */
  g_autoptr (GBytes) target = g_bytes_new_static ("file", strlen ("file"));

  self->has_new_link = TRUE;
  if (as_file != NULL || as_folder != NULL || skerry_secret_names_classify (path) == SKERRY_NAME_KEY ||
      skerry_hold_find_reason (path, S_IFLNK, target) != NULL)
    g_ptr_array_add (self->noted, g_strdup (path));
}

/* Blocks. NULL if @path is no link. */
static char *
read_link (SkerryEndpoint *project, const char *path)
{
  SkerryFileState state;
  int status = skerry_endpoint_stat (project, path, &state);
  g_autoptr (GBytes) target =
      status == 0 && S_ISLNK (state.mode) ? skerry_endpoint_read (project, path, PATH_MAX, &state, &status) : NULL;

  return target != NULL && S_ISLNK (state.mode) ? g_strndup (g_bytes_get_data (target, NULL), state.size) : NULL;
}

/* Blocks. Where in the project @link leads, whether or not anything is there yet; NULL if it leads outside. */
static char *
resolve (const SkerrySyncSetup *setup, const char *link)
{
  const char *root = setup->project->folder;
  g_autofree char *reached = g_strdup (root);
  g_autoptr (GString) rest = g_string_new (link);

  for (guint hops = 0; rest->len > 0 && hops <= MAX_HOPS;)
    {
      g_autofree char *name = g_strndup (rest->str, strcspn (rest->str, "/"));
      g_autofree char *next = g_canonicalize_filename (name, reached);
      g_autofree char *target =
          skerry_path_is_below (next, root) ? read_link (setup->project_end, next + strlen (root) + 1) : NULL;

      g_string_erase (rest, 0, (gssize) MIN (strlen (name) + 1, rest->len));
      if (target == NULL)
        skerry_take_string (&reached, g_steal_pointer (&next));
      else
        {
          hops++;
          g_string_prepend (g_string_prepend_c (rest, '/'), target);
          if (target[0] == '/')
            skerry_take_string (&reached, g_strdup ("/"));
        }
    }
  return rest->len == 0 && skerry_path_is_below (reached, root) ? g_strdup (reached + strlen (root) + 1) : NULL;
}

static gpointer
copy_path (gconstpointer path, gpointer user_data)
{
  return g_strdup (path);
}

gboolean
skerry_aliases_update (SkerryAliases *self)
{
  gboolean has_new = FALSE;
  GHashTableIter iter;
  gpointer links;

  for (g_hash_table_iter_init (&iter, self->links); self->has_new_link && g_hash_table_iter_next (&iter, NULL, &links);)
    g_ptr_array_extend (self->noted, links, copy_path, NULL);
  self->has_new_link = FALSE;
  for (guint i = 0; i < self->noted->len; i++)
    {
      const char *link = self->noted->pdata[i];
      g_autofree char *target = resolve (self->setup, link);

      if (target == NULL || g_str_equal (target, link) || !add (self, target, link))
        continue;
      skerry_journal_run (self->setup->journal, "INSERT INTO aliases VALUES (?, ?)", "pp", target, link);
      has_new = TRUE;
    }
  g_ptr_array_set_size (self->noted, 0);
  return has_new;
}

GStrv
skerry_aliases_find (SkerryAliases *self, const char *path)
{
  if (g_hash_table_size (self->links) == 0)
    return NULL;

  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();
  g_autofree char *above = g_strdup (path);

  for (char *end = above + strlen (above); end != NULL; end = strrchr (above, '/'))
    {
      *end = '\0';

      const GPtrArray *links = g_hash_table_lookup (self->links, above);

      for (guint i = 0; links != NULL && i < links->len; i++)
        {
          g_autofree char *name = g_strconcat (links->pdata[i], path + (end - above), NULL);

          g_strv_builder_add (names, name);
        }
    }
  return g_strv_builder_end (names);
}
