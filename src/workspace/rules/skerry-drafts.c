#include "workspace/rules/skerry-drafts.h"

/* As mkstemp() makes them. */
#define RANDOM_LENGTH 6
/* It only bounds the time that a made-up name can take. */
#define MAX_ENDINGS 4

static const char *const endings[] = { "~",    "#",    "___jb_tmp___", "___jb_old___", ".bak",    ".old",     ".orig",
                                       ".swp", ".swo", ".tmp",         ".crswap",      ".vsctmp", ".kate-swp" };
/* With random characters after them, these are the drafts of GIO, sed and Rust's tempfile. */
static const char *const nameless_starts[] = { ".goutputstream-", "sed", ".tmp" };

/* A word has no digit, and no capital after its first letter. */
static gboolean
is_random (const char *text)
{
  gboolean is_word = TRUE;

  if (strlen (text) != RANDOM_LENGTH)
    return FALSE;
  for (const char *c = text; *c != '\0'; c++)
    if (!g_ascii_isalnum (*c))
      return FALSE;
    else if (g_ascii_isdigit (*c) || (g_ascii_isupper (*c) && c > text))
      is_word = FALSE;
  return !is_word;
}

static gboolean
is_nameless (const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (nameless_starts); i++)
    if (g_str_has_prefix (name, nameless_starts[i]) && is_random (name + strlen (nameless_starts[i])))
      return TRUE;
  return FALSE;
}

/* Where the ending that marks @name as a draft starts, or NULL. */
static char *
find_ending (char *name)
{
  char *dot = strrchr (name, '.');

  for (gsize i = 0; i < G_N_ELEMENTS (endings); i++)
    if (g_str_has_suffix (name, endings[i]))
      return name + strlen (name) - strlen (endings[i]);
  if (dot != NULL && dot[1] != '\0' && (is_random (dot + 1) || dot[1 + strspn (dot + 1, "0123456789")] == '\0'))
    return dot;
  return NULL;
}

static void
add_neighbours (GStrvBuilder *originals, const char *path, gsize folder_length, GHashTable *candidates)
{
  GHashTableIter iter;
  gpointer other;

  for (g_hash_table_iter_init (&iter, candidates); g_hash_table_iter_next (&iter, &other, NULL);)
    if (strncmp (other, path, folder_length) == 0 && strchr ((char *) other + folder_length, '/') == NULL)
      g_strv_builder_add (originals, other);
}

GStrv
skerry_drafts_find_originals (const char *path, GHashTable *candidates)
{
  g_autofree char *original = g_strdup (path);
  char *name = strrchr (original, '/') != NULL ? strrchr (original, '/') + 1 : original;

  if (!is_nameless (name) && find_ending (name) == NULL)
    return NULL;

  g_autoptr (GStrvBuilder) originals = g_strv_builder_new ();
  char *ending;

  if (is_nameless (name))
    add_neighbours (originals, path, name - original, candidates);
  for (int i = 0; i < MAX_ENDINGS && (ending = find_ending (name)) != NULL && ending > name; i++)
    {
      *ending = '\0';
      g_strv_builder_add (originals, original);
      if ((*name == '.' || *name == '#') && name[1] != '\0')
        {
          g_autofree char *bare = g_strdup_printf ("%.*s%s", (int) (name - original), original, name + 1);

          g_strv_builder_add (originals, bare);
        }
    }
  return g_strv_builder_end (originals);
}
