#include "config.h"

#include "workspace/git/skerry-git-publish.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "workspace/checkpoints/skerry-files.h"
#include "workspace/git/skerry-git-history.h"
#include "workspace/git/skerry-git-lfs.h"
#include "workspace/git/skerry-git-moves.h"
#include "workspace/git/skerry-git-subfolder.h"
#include "workspace/git/skerry-git-transfer.h"
#include "workspace/git/skerry-git-walk.h"

#define MAX_MOVES 10000
#define MAX_NEW_COMMITS 1000000

static gboolean
differ (GHashTable *a, GHashTable *b, const char *name)
{
  return g_strcmp0 (g_hash_table_lookup (a, name), g_hash_table_lookup (b, name)) != 0;
}

/* git takes a tag before a branch of the same name, and a branch before a remote's. */
static gboolean
would_mislead (SkerryGitRound *round, const char *name)
{
  static const char *const kinds[] = { SKERRY_GIT_BRANCHES, SKERRY_GIT_REMOTES };
  const char *short_name = strchr (name + strlen ("refs/"), '/') + 1;

  for (gsize i = g_str_has_prefix (name, SKERRY_GIT_BRANCHES) ? 1 : 0; i < G_N_ELEMENTS (kinds); i++)
    {
      g_autofree char *other = g_strconcat (kinds[i], short_name, NULL);

      if (g_hash_table_contains (skerry_git_refs_get_values (round->project.refs), other))
        return TRUE;
    }
  return *short_name == '-' || g_str_equal (short_name, "HEAD") || g_str_has_prefix (short_name, "refs/") ||
         skerry_git_id_parse (short_name, -1).size != 0;
}

static gboolean
may_come_out (SkerryGitRound *round, const char *name, GHashTable *in_use)
{
  GHashTable *own = skerry_git_refs_get_values (round->copy.refs);
  const char *users = g_hash_table_lookup (skerry_git_refs_get_values (round->project.refs), name);
  gboolean is_branch = g_str_has_prefix (name, SKERRY_GIT_BRANCHES);
  gboolean is_tag = g_str_has_prefix (name, SKERRY_GIT_TAGS) && round->location->top == NULL;

  if ((!is_branch && !is_tag) || !differ (own, round->agreed, name) || differ (round->offered, round->agreed, name) ||
      skerry_git_ref_get_target (g_hash_table_lookup (own, name)) != NULL || g_hash_table_contains (in_use, name))
    return FALSE;
  if (users == NULL)
    return !skerry_git_refs_is_broken (round->project.refs, name) && !would_mislead (round, name) &&
           skerry_git_refs_find_clash (round->project.refs, name) == NULL;
  return is_branch && skerry_git_ref_get_target (users) == NULL && g_hash_table_contains (round->offered, name);
}

/* The branch that the sandbox has switched to, if the project can follow. */
static const char *
find_switch (SkerryGitRound *round, GHashTable *in_use)
{
  GHashTable *own = skerry_git_refs_get_values (round->copy.refs);
  const char *branch = skerry_git_ref_get_target (g_hash_table_lookup (own, "HEAD"));

  if (branch == NULL || !g_str_has_prefix (branch, SKERRY_GIT_BRANCHES) || !differ (own, round->agreed, "HEAD") ||
      differ (round->offered, round->agreed, "HEAD") || g_hash_table_contains (in_use, branch) ||
      skerry_git_id_parse (g_hash_table_lookup (own, branch), -1).size == 0)
    return NULL;
  return !differ (own, round->offered, branch) || may_come_out (round, branch, in_use) ? branch : NULL;
}

static gboolean
find_file (SkerryGitRound *round, const SkerryGitId *commit, const char *path, SkerryGitId *file, GError **error)
{
  SkerryGitId tree = skerry_git_read_commit (round->copy.objects, commit, NULL, error);
  guint32 mode;

  return tree.size != 0 && skerry_git_find_path (round->copy.objects, &tree, path, &mode, file, error);
}

/* The sandbox has only a substitute, and checking such a commit out would put that in place of the user's file. */
static gboolean
check_hidden_file (SkerryGitRound *round, const SkerryGitId *commit, GArray *parents, const char *path, GError **error)
{
  SkerryGitId file;
  SkerryGitId former = { 0 };

  if (!find_file (round, commit, path, &file, error))
    return FALSE;
  for (guint i = 0; i < parents->len && (i == 0 || !skerry_git_id_equal (&file, &former)); i++)
    if (!find_file (round, &g_array_index (parents, SkerryGitId, i), path, &former, error))
      return FALSE;
  if (skerry_git_id_equal (&file, &former))
    return TRUE;

  g_autofree char *label = skerry_path_to_label (path);

  return skerry_fail (error, SKERRY_ERROR_INVALID,
                      _ ("The commit %.12s changes “%s”, which is hidden from the sandbox."),
                      skerry_git_id_print (commit).text, label);
}

static gboolean
check_hidden_files (SkerryGitRound *round, GArray *commits, GError **error)
{
  g_autoptr (GPtrArray) hidden = skerry_git_list_keys (round->setup->hidden);

  for (guint i = 0; i < commits->len && hidden->len > 0; i++)
    {
      const SkerryGitId *commit = &g_array_index (commits, SkerryGitId, i);
      g_autoptr (GArray) parents = g_array_new (FALSE, FALSE, sizeof (SkerryGitId));

      if (skerry_git_read_commit (round->copy.objects, commit, parents, error).size == 0)
        return FALSE;
      for (guint j = 0; j < hidden->len; j++)
        {
          const char *path = skerry_git_strip_folder (hidden->pdata[j], round->path);

          if (path != NULL && !check_hidden_file (round, commit, parents, path, error))
            return FALSE;
        }
    }
  return TRUE;
}

static gboolean
has_value_cb (gpointer name, gpointer value, gpointer wanted)
{
  return g_str_equal (value, wanted);
}

/* Naming a commit that only the project has, such as a stash, would put it on a branch and so bring it in. */
static gboolean
check_parents_are_inside (SkerryGitRound *round, SkerryGitSearch *search, GError **error)
{
  gboolean are_inside = TRUE;

  if (round->location->top != NULL)
    return TRUE;
  skerry_git_store_prefer (round->copy.objects, NULL);
  for (guint i = 0; i < skerry_git_id_set_count (search->met) && are_inside; i++)
    {
      const SkerryGitId *commit = skerry_git_id_set_get (search->met, i, NULL);
      SkerryGitHex hex = skerry_git_id_print (commit);

      if (skerry_git_round_is_published (commit, round) && !g_hash_table_find (round->offered, has_value_cb, hex.text))
        are_inside = skerry_git_read_commit (round->copy.objects, commit, NULL, error).size != 0;
    }
  skerry_git_store_prefer (round->copy.objects, round->project.objects);
  return are_inside;
}

/* Checks the new commits that @move leads to, and makes its ID the project's. */
static gboolean
check_move (SkerryGitRound *round, SkerryGitMove *move, SkerryGitWalk *walk, GHashTable *widened, GError **error)
{
  GHashTable *users = skerry_git_refs_get_values (round->project.refs);
  gboolean is_branch = g_str_has_prefix (move->name, SKERRY_GIT_BRANCHES);
  g_auto (SkerryGitSearch) search = skerry_git_search_init (round->copy.objects, round->project.shallow,
                                                            MAX_NEW_COMMITS, skerry_git_round_is_published, round);
  SkerryGitId commit = move->id;

  if (!is_branch && !skerry_git_peel (round->copy.objects, &commit, error))
    return FALSE;
  if (commit.size != 0 && !skerry_git_search_add (&search, &commit, error))
    return FALSE;
  if (search.is_cut)
    return skerry_fail (error, SKERRY_ERROR_TOO_LARGE, _ ("There are more than a million new commits."));
  if (!check_parents_are_inside (round, &search, error) || !check_hidden_files (round, search.found, error))
    return FALSE;
  if (round->location->top != NULL)
    {
      SkerryGitId former = skerry_git_ref_resolve (users, move->name);
      SkerryGitId start = former.size != 0 ? former : skerry_git_ref_resolve (users, "HEAD");

      move->id = skerry_git_subfolder_widen (round, &commit, search.found, &start, widened, error);
      if (move->id.size == 0 ||
          (former.size != 0 && !skerry_git_subfolder_check_move (round, &former, &move->id, error)))
        return FALSE;
    }
  return skerry_git_walk_add (walk, &move->id, is_branch ? SKERRY_GIT_COMMIT : SKERRY_GIT_NONE, error);
}

static gboolean
send_objects (SkerryGitRound *round, GArray *moves, GError **error)
{
  g_autoptr (SkerryGitWalk) walk =
      skerry_git_walk_new (round->copy.objects, round->project.objects, round->project.shallow, 0);
  g_autoptr (GHashTable) widened = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  SkerryGitIdSet *wanted = skerry_git_walk_get_wanted (walk);

  for (guint i = 0; i < moves->len; i++)
    if (!check_move (round, &g_array_index (moves, SkerryGitMove, i), walk, widened, error))
      return FALSE;
  return skerry_git_lfs_bring_out (round, wanted, error) &&
         skerry_git_transfer (round->copy.objects, round->project.objects, wanted, FALSE, error) &&
         skerry_git_subfolder_remember (round, widened, error);
}

static void
note_published (SkerryGitRound *round, const char *name)
{
  const char *value = g_hash_table_lookup (skerry_git_refs_get_values (round->copy.refs), name);

  g_hash_table_insert (round->offered, g_strdup (name), g_strdup (value));
  skerry_git_round_agree (round, name, value);
}

gboolean
skerry_git_publish (SkerryGitRound *round, GError **error)
{
  GHashTable *own = skerry_git_refs_get_values (round->copy.refs);
  g_autoptr (GPtrArray) names = skerry_git_list_keys (own);
  g_autoptr (GHashTable) in_use = skerry_git_refs_list_in_use (round->project.refs);
  g_autoptr (GArray) moves = g_array_new (FALSE, FALSE, sizeof (SkerryGitMove));
  const char *branch = find_switch (round, in_use);

  for (guint i = 0; i < names->len && moves->len <= MAX_MOVES; i++)
    if (may_come_out (round, names->pdata[i], in_use))
      g_array_append_vals (moves, &(SkerryGitMove){ names->pdata[i], skerry_git_ref_resolve (own, names->pdata[i]) },
                           1);
  if (moves->len == 0 && branch == NULL)
    return TRUE;
  if (moves->len > MAX_MOVES)
    return skerry_fail (error, SKERRY_ERROR_TOO_LARGE, _ ("There are more than 10,000 new branches and tags."));
  if (skerry_git_refs_is_table (round->project.refs))
    return skerry_fail (
        error, SKERRY_ERROR_INVALID,
        _ ("Skerry cannot write to a reftable. Run “git refs migrate --ref-format=files” in the project."));
  if (skerry_git_has_operation (round->location->own))
    return skerry_fail (error, SKERRY_ERROR_UNAVAILABLE,
                        _ ("Your repository is in the middle of a merge, rebase or bisection."));
  if (!send_objects (round, moves, error) || !skerry_git_moves_make (round, moves, branch, error))
    return FALSE;

  round->came_out = TRUE;
  round->came_from = skerry_git_ref_resolve (round->offered, "HEAD");
  for (guint i = 0; i < moves->len; i++)
    note_published (round, g_array_index (moves, SkerryGitMove, i).name);
  if (branch != NULL)
    note_published (round, "HEAD");
  return TRUE;
}

static gboolean
write_new_files (SkerryGitRound *round, const SkerryGitFolder *folder, const char *head, GError **error)
{
  g_autoptr (SkerryGitConfig) config =
      skerry_git_config_new_basic (skerry_git_store_get_id_size (round->copy.objects), FALSE);
  g_autofree char *config_text = skerry_git_config_print (config);
  g_autofree char *head_text = g_strconcat (head, "\n", NULL);
  g_autoptr (GString) shallow = g_string_new (NULL);

  for (guint i = 0; i < skerry_git_id_set_count (round->copy.shallow); i++)
    g_string_append_printf (shallow, "%s\n",
                            skerry_git_id_print (skerry_git_id_set_get (round->copy.shallow, i, NULL)).text);
  if (shallow->len > 0 && !skerry_git_folder_write_text (folder, "shallow", SKERRY_STAMP_ABSENT, shallow->str, error))
    return FALSE;
  return skerry_git_folder_make (folder, "refs/heads", error) &&
         skerry_git_folder_write_text (folder, "config", SKERRY_STAMP_ABSENT, config_text, error) &&
         skerry_git_folder_write_text (folder, "HEAD", SKERRY_STAMP_ABSENT, head_text, error);
}

static gboolean
is_below_cb (gpointer path, gpointer value, gpointer folder)
{
  return skerry_git_strip_folder (path, folder) != NULL;
}

/* The history is only read if the repository's folder has a hidden file. */
static gboolean
check_history (SkerryGitRound *round, const SkerryGitId *tip, SkerryGitSearch *search, GError **error)
{
  SkerryGitId commit = *tip;

  if (!g_hash_table_find (round->setup->hidden, is_below_cb, (gpointer) round->path))
    return TRUE;
  g_array_set_size (search->found, 0);
  return skerry_git_peel (round->copy.objects, &commit, error) &&
         (commit.size == 0 || skerry_git_search_add (search, &commit, error)) &&
         check_hidden_files (round, search->found, error);
}

gboolean
skerry_git_publish_repository (SkerryGitRound *round, const SkerryGitFolder *files, GError **error)
{
  GHashTable *own = skerry_git_refs_get_values (round->copy.refs);
  g_autoptr (GPtrArray) names = skerry_git_list_keys (own);
  g_autoptr (SkerryGitFolder) folder = skerry_git_folder_new_child (files, ".git");
  g_autoptr (GPtrArray) objects = g_ptr_array_new_with_free_func ((GDestroyNotify) skerry_git_folder_free);
  g_autoptr (SkerryGitStore) store =
      skerry_git_store_new (skerry_git_store_get_id_size (round->copy.objects), TRUE, round->setup->cancellable);
  g_autoptr (SkerryGitWalk) walk = skerry_git_walk_new (round->copy.objects, store, round->copy.shallow, 0);
  g_auto (SkerryGitSearch) search =
      skerry_git_search_init (round->copy.objects, round->copy.shallow, G_MAXUINT, NULL, NULL);
  const char *head = g_hash_table_lookup (own, "HEAD");
  const char *branch = skerry_git_ref_get_target (head);

  /* A clone of one tag is on no branch, and the project's then has no commit checked out. */
  if (branch == NULL || !g_str_has_prefix (branch, SKERRY_GIT_BRANCHES))
    head = "ref: " SKERRY_GIT_BRANCHES "main";
  for (guint i = 0; i < names->len; i++)
    {
      SkerryGitId id = skerry_git_id_parse (g_hash_table_lookup (own, names->pdata[i]), -1);
      gboolean comes_out = g_str_has_prefix (names->pdata[i], SKERRY_GIT_BRANCHES) ||
                           g_str_has_prefix (names->pdata[i], SKERRY_GIT_TAGS);

      if (comes_out && id.size != 0 &&
          (!skerry_git_walk_add (walk, &id, SKERRY_GIT_NONE, error) || !check_history (round, &id, &search, error)))
        return FALSE;
    }
  g_ptr_array_add (objects, skerry_git_folder_new_child (folder, "objects"));
  if (!skerry_git_folder_make (folder, "objects", error) || !skerry_git_store_refresh (store, objects, error) ||
      !skerry_git_transfer (round->copy.objects, store, skerry_git_walk_get_wanted (walk), FALSE, error) ||
      !write_new_files (round, folder, head, error))
    return FALSE;
  skerry_git_round_agree (round, "HEAD", head);
  return TRUE;
}
