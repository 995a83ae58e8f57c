#include "workspace/git/skerry-git-unpublished.h"

#include "workspace/git/skerry-git-commits.h"
#include "workspace/git/skerry-git-history.h"

/* How much of a remote's history is read to tell its commits from the sandbox's own. */
#define MAX_FETCHED_COMMITS 20000
#define MAX_SHOWN_LENGTH 200

static char *
dup_shown (const char *text)
{
  g_autofree char *start = g_strndup (text ?: "", (gsize) 4 * MAX_SHOWN_LENGTH);
  g_autofree char *valid = g_utf8_make_valid (start, -1);
  GString *shown = g_string_new (NULL);
  const char *at = valid;

  for (guint i = 0; *at != '\0' && i < MAX_SHOWN_LENGTH; at = g_utf8_next_char (at), i++)
    g_string_append_unichar (shown, g_unichar_isprint (g_utf8_get_char (at)) ? g_utf8_get_char (at) : ' ');
  return g_string_free (g_string_append (shown, *at != '\0' ? "…" : ""), FALSE);
}

static void
describe_commit (SkerryGitRound *round, GPtrArray *commits, const SkerryGitId *id, const char *branch)
{
  g_autoptr (GBytes) content = skerry_git_store_read (round->copy.objects, id, SKERRY_GIT_COMMIT, NULL);

  if (content == NULL)
    return;

  g_autofree char *subject = skerry_git_commit_dup_subject (content);
  g_autofree char *author = skerry_git_dup_header (content, "author") ?: g_strdup ("");
  const char *address_end = strrchr (author, '>');
  SkerryGitCommit commit = { g_strdup (round->path), dup_shown (branch), g_strdup (skerry_git_id_print (id).text),
                             dup_shown (subject) };

  commit.time = address_end != NULL ? CLAMP (g_ascii_strtoll (address_end + 1, NULL, 10), 0, G_MAXUINT32) : 0;
  author[strcspn (author, "<")] = '\0';
  commit.author = dup_shown (g_strchomp (author));
  g_ptr_array_insert (commits, 0, g_memdup2 (&commit, sizeof commit));
}

typedef struct
{
  SkerryGitRound *round;
  SkerryGitIdSet *fetched;
} Origins;

static gboolean
is_from_elsewhere_cb (const SkerryGitId *commit, gpointer user_data)
{
  const Origins *origins = user_data;

  return skerry_git_id_set_get_mark (origins->fetched, commit) ||
         skerry_git_round_is_published (commit, origins->round);
}

/* The tips of branches that are not the project's or a remote's, with the one that is checked out first. */
static GPtrArray *
list_own_tips (SkerryGitRound *round, GPtrArray *names, SkerryGitIdSet *remote_tips)
{
  GHashTable *own = skerry_git_refs_get_values (round->copy.refs);
  const char *current = skerry_git_ref_get_target (g_hash_table_lookup (own, "HEAD"));
  GPtrArray *tips = g_ptr_array_new ();

  for (guint i = 0; i < names->len; i++)
    {
      SkerryGitId id = skerry_git_id_parse (g_hash_table_lookup (own, names->pdata[i]), -1);

      if (id.size != 0 && g_str_has_prefix (names->pdata[i], SKERRY_GIT_REMOTES))
        skerry_git_id_set_mark (remote_tips, &id, TRUE);
    }
  for (guint i = names->len; i-- > 0;)
    {
      char *name = names->pdata[i];
      SkerryGitId id = skerry_git_id_parse (g_hash_table_lookup (own, name), -1);

      if (id.size != 0 && (g_str_has_prefix (name, SKERRY_GIT_BRANCHES) || g_str_equal (name, "HEAD")) &&
          g_strcmp0 (g_hash_table_lookup (own, name), g_hash_table_lookup (round->agreed, name)) != 0 &&
          !is_from_elsewhere_cb (&id, &(Origins){ round, remote_tips }))
        g_ptr_array_insert (tips, g_strcmp0 (name, current) == 0 ? 0 : -1, name);
    }
  return tips;
}

void
skerry_git_list_unpublished (SkerryGitRound *round)
{
  GHashTable *own = skerry_git_refs_get_values (round->copy.refs);
  g_autoptr (GPtrArray) names = skerry_git_list_keys (own);
  g_autoptr (SkerryGitIdSet) remote_tips = skerry_git_id_set_new ();
  g_autoptr (GPtrArray) tips = list_own_tips (round, names, remote_tips);
  g_autoptr (GPtrArray) commits = skerry_git_commits_new ();
  g_auto (SkerryGitSearch) fetched = skerry_git_search_init (round->copy.objects, round->copy.shallow,
                                                             MAX_FETCHED_COMMITS, skerry_git_round_is_published, round);
  Origins origins = { round, fetched.met };
  g_auto (SkerryGitSearch) search = skerry_git_search_init (round->copy.objects, round->copy.shallow,
                                                            SKERRY_MAX_LISTED_COMMITS, is_from_elsewhere_cb, &origins);

  /* The list is only shown, so what cannot be read is left out of it. */
  for (guint i = 0; tips->len > 0 && i < skerry_git_id_set_count (remote_tips); i++)
    skerry_git_search_add (&fetched, skerry_git_id_set_get (remote_tips, i, NULL), NULL);
  for (guint i = 0, described = 0; i < tips->len; i++)
    {
      const char *name = tips->pdata[i];
      SkerryGitId tip = skerry_git_ref_resolve (own, name);

      skerry_git_search_add (&search, &tip, NULL);
      for (; described < search.found->len; described++)
        describe_commit (round, commits, &g_array_index (search.found, SkerryGitId, described),
                         g_str_equal (name, "HEAD") ? "" : name + strlen (SKERRY_GIT_BRANCHES));
    }
  if (skerry_endpoint_check (round->copy_folder->end, NULL))
    round->setup->has_changed |= skerry_git_commits_store (round->setup->journal, round->path, commits);
}
