#include "workspace/git/skerry-git-follow.h"

#include "base/skerry-values.h"
#include "workspace/git/skerry-git-history.h"
#include "workspace/git/skerry-git-staging.h"
#include "workspace/git/skerry-git-subfolder.h"
#include "workspace/git/skerry-git-transfer.h"
#include "workspace/git/skerry-git-walk.h"

/* How many of the sandbox's commits are searched for the one that the user's branch is at. */
#define MAX_OWN_COMMITS 10000

static gboolean
offer (SkerryGitRound *round, SkerryGitWalk *walk, const char *name, const char *value, GError **error)
{
  SkerryGitId id = skerry_git_id_parse (value, -1);

  if (id.size == 0)
    {
      g_hash_table_insert (round->offered, g_strdup (name), g_strdup (value));
      return TRUE;
    }
  /* git passes over such a ref too. */
  if (!skerry_git_store_contains (round->project.objects, &id))
    return TRUE;
  if (round->location->top != NULL && !skerry_git_subfolder_narrow (round, &id, error))
    return FALSE;
  if (id.size == 0)
    return TRUE;
  g_hash_table_insert (round->offered, g_strdup (name), g_strdup (skerry_git_id_print (&id).text));
  return skerry_git_walk_add (walk, &id, SKERRY_GIT_NONE, error);
}

/* Whether the project has fetched the parents of a commit at which the copy's history ends. */
static gboolean
was_deepened (SkerryGitRound *round)
{
  g_autofree char *before = skerry_git_round_dup_note (round, "shallow");

  for (char *rest = before, *line; (line = strsep (&rest, "\n")) != NULL;)
    {
      SkerryGitId id = skerry_git_id_parse (line, -1);

      if (id.size != 0 && !skerry_git_id_set_get_mark (round->project.shallow, &id))
        return TRUE;
    }
  return FALSE;
}

gboolean
skerry_git_follow_history (SkerryGitRound *round, GError **error)
{
  GHashTable *values = skerry_git_refs_get_values (round->project.refs);
  g_autoptr (GPtrArray) names = skerry_git_list_keys (values);
  g_autofree char *weight = skerry_git_round_dup_note (round, "weight");
  gboolean is_partial = skerry_git_config_is_partial (round->config);

  round->is_repair = weight == NULL || was_deepened (round) ||
                     skerry_git_store_get_weight (round->copy.objects) < g_ascii_strtoull (weight, NULL, 10);

  g_autoptr (SkerryGitWalk) walk =
      skerry_git_walk_new (round->project.objects, round->copy.objects, round->project.shallow,
                           (round->is_repair ? SKERRY_GIT_WALK_THOROUGH : 0) |
                               (is_partial ? SKERRY_GIT_WALK_PARTIAL : 0));

  /* Without the note, the next round trusts nothing that this one may leave half done. */
  skerry_git_round_set_note (round, "weight", NULL);
  if (round->is_repair)
    skerry_git_memory_clear (round->setup->journal, round->path, SKERRY_GIT_MEMORY_INSIDE);
  g_hash_table_remove_all (round->offered);
  for (guint i = 0; i < names->len; i++)
    if (!offer (round, walk, names->pdata[i], g_hash_table_lookup (values, names->pdata[i]), error))
      return FALSE;

  SkerryGitIdSet *wanted = skerry_git_walk_get_wanted (walk);

  if (skerry_git_id_set_count (wanted) > 0)
    skerry_journal_commit_so_far (round->setup->journal);
  if (!skerry_git_transfer (round->project.objects, round->copy.objects, wanted, is_partial, error))
    return FALSE;
  skerry_take_string (&weight,
                      g_strdup_printf ("%" G_GUINT64_FORMAT, skerry_git_store_get_weight (round->copy.objects)));
  skerry_git_round_set_note (round, "weight", weight);
  return TRUE;
}

static const char *
get_own (SkerryGitRound *round, const char *name)
{
  return g_hash_table_lookup (skerry_git_refs_get_values (round->copy.refs), name);
}

static gboolean
has_lost_its_object (SkerryGitRound *round, const char *name)
{
  SkerryGitId id = skerry_git_id_parse (get_own (round, name), -1);

  return round->is_repair && id.size != 0 && !skerry_git_store_contains (round->copy.objects, &id);
}

static gboolean
is_broken (SkerryGitRound *round, const char *name)
{
  gboolean is_needed =
      g_str_equal (name, "HEAD") || g_strcmp0 (skerry_git_ref_get_target (get_own (round, "HEAD")), name) == 0;

  return (is_needed && get_own (round, name) == NULL) || skerry_git_refs_is_broken (round->copy.refs, name) ||
         has_lost_its_object (round, name);
}

/* Whether the sandbox's commits on the branch come after all of the user's. */
static gboolean
is_ahead (SkerryGitRound *round, const char *name)
{
  SkerryGitId own = skerry_git_id_parse (get_own (round, name), -1);
  SkerryGitId offered = skerry_git_id_parse (g_hash_table_lookup (round->offered, name), -1);
  SkerryGitId agreed = skerry_git_id_parse (g_hash_table_lookup (round->agreed, name), -1);
  g_auto (SkerryGitSearch) search = skerry_git_search_init (round->copy.objects, round->copy.shallow, MAX_OWN_COMMITS,
                                                            skerry_git_round_is_published, round);

  /* If they also follow the branch as it was, the user may have taken that back. */
  return own.size != 0 && offered.size != 0 && g_str_has_prefix (name, SKERRY_GIT_BRANCHES) &&
         skerry_git_search_add (&search, &own, NULL) && skerry_git_id_set_get_mark (search.met, &offered) &&
         !skerry_git_id_set_get_mark (search.met, &agreed);
}

static gboolean
is_due (SkerryGitRound *round, const char *name)
{
  const char *offered = g_hash_table_lookup (round->offered, name);

  if (g_strcmp0 (get_own (round, name), offered) == 0)
    return FALSE;
  return is_broken (round, name) ||
         (g_strcmp0 (g_hash_table_lookup (round->agreed, name), offered) != 0 && !is_ahead (round, name));
}

static gboolean
keep_own_commits (SkerryGitRound *round, const char *name, GError **error)
{
  SkerryGitId id = skerry_git_id_parse (get_own (round, name), -1);

  if (id.size == 0 || g_str_has_prefix (name, SKERRY_GIT_REMOTES) || skerry_git_round_is_published (&id, round) ||
      !skerry_git_store_contains (round->copy.objects, &id) ||
      g_strcmp0 (get_own (round, name), g_hash_table_lookup (round->agreed, name)) == 0)
    return TRUE;
  return skerry_git_refs_keep (round->copy.refs, "kept", name, &id, error);
}

static gboolean
delete_refs (SkerryGitRound *round, GPtrArray *names, GError **error)
{
  for (guint i = 0; i < names->len; i++)
    if (!keep_own_commits (round, names->pdata[i], error))
      return FALSE;
  return skerry_git_refs_delete (round->copy.refs, names, error);
}

static gboolean
move_ref (SkerryGitRound *round, const char *name, GError **error)
{
  for (const char *clash; (clash = skerry_git_refs_find_clash (round->copy.refs, name)) != NULL;)
    {
      g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);

      g_ptr_array_add (names, g_strdup (clash));
      if (!delete_refs (round, names, error))
        return FALSE;
    }
  return keep_own_commits (round, name, error) &&
         skerry_git_refs_set (round->copy.refs, name, g_hash_table_lookup (round->offered, name), error);
}

static void
add_names (GHashTable *names, GHashTable *values)
{
  GHashTableIter iter;
  gpointer name;

  for (g_hash_table_iter_init (&iter, values); g_hash_table_iter_next (&iter, &name, NULL);)
    g_hash_table_add (names, g_strdup (name));
}

typedef struct
{
  GPtrArray *deleted;
  GPtrArray *moved;
  gboolean moves_head;
  gboolean moves_commit; /* HEAD will lead to another commit. */
} Plan;

/* Moving a branch that is checked out takes moving the index with it, which is only right if the user is on it too. */
static GHashTable *
list_pinned (SkerryGitRound *round, gboolean moves_head)
{
  GHashTable *pinned = skerry_git_refs_list_in_use (round->copy.refs);
  const char *branch = skerry_git_ref_get_target (get_own (round, "HEAD"));

  if (!moves_head && branch != NULL &&
      g_strcmp0 (get_own (round, "HEAD"), g_hash_table_lookup (round->offered, "HEAD")))
    g_hash_table_add (pinned, g_strdup (branch));
  return pinned;
}

static void
make_plan (SkerryGitRound *round, GPtrArray *names, Plan *plan)
{
  gboolean has_head = g_hash_table_contains (round->offered, "HEAD");

  plan->moves_head = !round->waits && has_head && is_due (round, "HEAD");

  g_autoptr (GHashTable) pinned = list_pinned (round, plan->moves_head);
  const char *branch = skerry_git_ref_get_target (g_hash_table_lookup (round->offered, "HEAD"));

  plan->moves_commit = plan->moves_head;
  for (guint i = 0; i < names->len; i++)
    {
      char *name = names->pdata[i];
      gboolean is_local = g_str_equal (name, "HEAD") || g_str_has_prefix (name, SKERRY_GIT_BRANCHES);

      if (!is_due (round, name))
        skerry_git_round_agree (round, name, g_hash_table_lookup (round->offered, name));
      else if (!g_str_equal (name, "HEAD") &&
               (is_broken (round, name) || !((is_local && round->waits) || g_hash_table_contains (pinned, name))))
        {
          g_ptr_array_add (g_hash_table_contains (round->offered, name) ? plan->moved : plan->deleted, name);
          plan->moves_commit |= g_strcmp0 (name, branch) == 0 &&
                                g_strcmp0 (skerry_git_ref_get_target (get_own (round, "HEAD")), name) == 0;
        }
    }
}

static gboolean
carry_out (SkerryGitRound *round, const Plan *plan, GError **error)
{
  if (!delete_refs (round, plan->deleted, error))
    return FALSE;
  for (guint i = 0; i < plan->deleted->len; i++)
    skerry_git_round_agree (round, plan->deleted->pdata[i], NULL);
  if (plan->moves_head)
    g_ptr_array_add (plan->moved, "HEAD");
  for (guint i = 0; i < plan->moved->len; i++)
    {
      const char *name = plan->moved->pdata[i];

      if (!move_ref (round, name, error))
        return FALSE;
      skerry_git_round_agree (round, name, g_hash_table_lookup (round->offered, name));
    }
  return TRUE;
}

static gboolean
move_with_index (SkerryGitRound *round, const Plan *plan, gboolean is_displaced, GError **error)
{
  gboolean is_same_head = g_strcmp0 (get_own (round, "HEAD"), g_hash_table_lookup (round->offered, "HEAD")) == 0;
  SkerryGitStaging how = !is_same_head && !plan->moves_head   ? SKERRY_GIT_STAGING_OWN
                         : is_displaced && plan->moves_commit ? SKERRY_GIT_STAGING_REPLACED
                                                              : SKERRY_GIT_STAGING_MERGED;

  /* The index goes first: if the rest is cut short, the next round comes to the same plan. */
  return (round->waits || skerry_git_staging_update (round, how, error)) && carry_out (round, plan, error);
}

gboolean
skerry_git_follow_refs (SkerryGitRound *round, GError **error)
{
  GHashTable *values = skerry_git_refs_get_values (round->copy.refs);

  if (!skerry_git_refs_has_packed (round->copy.refs) && !skerry_git_refs_fill (round->copy.refs, round->offered, error))
    return FALSE;

  g_autoptr (GHashTable) set = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GPtrArray) deleted = g_ptr_array_new ();
  g_autoptr (GPtrArray) moved = g_ptr_array_new ();
  SkerryGitId own_commit = skerry_git_ref_resolve (values, "HEAD");
  SkerryGitId agreed_commit = skerry_git_ref_resolve (round->agreed, "HEAD");
  Plan plan = { deleted, moved };

  add_names (set, round->offered);
  add_names (set, round->agreed);
  if (round->is_repair)
    add_names (set, values);

  g_autoptr (GPtrArray) names = skerry_git_list_keys (set);

  round->waits = get_own (round, "HEAD") != NULL && skerry_git_has_operation (round->copy_folder);
  make_plan (round, names, &plan);
  if (plan.moves_commit && !skerry_git_folder_lock (round->copy_folder, "HEAD", error))
    return FALSE;

  gboolean has_moved = move_with_index (round, &plan, !skerry_git_id_equal (&own_commit, &agreed_commit), error);

  if (plan.moves_commit)
    skerry_git_folder_unlock (round->copy_folder, "HEAD");
  return has_moved;
}
