#include "config.h"

#include "workspace/git/skerry-git-subfolder.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "workspace/git/skerry-git-history.h"

/* How far back from a branch's tip the commit that the sandbox went on from is looked for. */
#define MAX_STEPS_BACK 10000

/* What one of the project's commits is in the copy. Both name nothing if it has no history of the folder. */
typedef struct
{
  SkerryGitId commit;
  SkerryGitId tree;
} Narrowed;

static gboolean
recall (SkerryGitRound *round, const SkerryGitId *commit, Narrowed *narrowed)
{
  g_autofree char *text = skerry_git_memory_dup (round->setup->journal, round->path, SKERRY_GIT_MEMORY_INSIDE,
                                                 skerry_git_id_print (commit).text);
  const char *space = text != NULL ? strchr (text, ' ') : NULL;

  *narrowed = (Narrowed){ 0 };
  if (space != NULL)
    *narrowed = (Narrowed){ skerry_git_id_parse (text, space - text), skerry_git_id_parse (space + 1, -1) };
  return space != NULL;
}

static void
remember (SkerryGitRound *round, const SkerryGitId *commit, const Narrowed *narrowed, gboolean is_its_origin)
{
  SkerryGitHex outside = skerry_git_id_print (commit);
  SkerryGitHex inside = skerry_git_id_print (&narrowed->commit);
  g_autofree char *text = g_strconcat (inside.text, " ", skerry_git_id_print (&narrowed->tree).text, NULL);

  skerry_git_memory_set (round->setup->journal, round->path, SKERRY_GIT_MEMORY_INSIDE, outside.text, text);
  if (is_its_origin)
    skerry_git_memory_set (round->setup->journal, round->path, SKERRY_GIT_MEMORY_OUTSIDE, inside.text, outside.text);
}

static gboolean
is_narrowed_cb (const SkerryGitId *commit, gpointer round)
{
  return recall (round, commit, &(Narrowed){ 0 });
}

static void
add_once (GArray *ids, const SkerryGitId *id)
{
  for (guint i = 0; i < ids->len; i++)
    if (skerry_git_id_equal (&g_array_index (ids, SkerryGitId, i), id))
      return;
  g_array_append_vals (ids, id, 1);
}

static gboolean
narrow_commit (SkerryGitRound *round, const SkerryGitId *commit, GError **error)
{
  SkerryGitStore *store = round->project.objects;
  g_autoptr (GArray) parents = g_array_new (FALSE, FALSE, sizeof (SkerryGitId));
  g_autoptr (GArray) kept_parents = g_array_new (FALSE, FALSE, sizeof (SkerryGitId));
  g_autoptr (GBytes) content = skerry_git_store_read (store, commit, SKERRY_GIT_COMMIT, error);
  Narrowed narrowed = { 0 };
  guint32 mode;

  if (content == NULL)
    return FALSE;

  SkerryGitId top = skerry_git_commit_parse (content, commit->size, parents);

  if (!skerry_git_find_path (store, &top, round->location->prefix, &mode, &narrowed.tree, error))
    return FALSE;
  if (mode != SKERRY_GIT_MODE_TREE)
    {
      g_autoptr (GBytes) nothing = g_bytes_new_static ("", 0);

      narrowed.tree = skerry_git_id_compute (commit->size, SKERRY_GIT_TREE, nothing);
    }
  for (guint i = 0; i < parents->len; i++)
    {
      Narrowed parent;

      recall (round, &g_array_index (parents, SkerryGitId, i), &parent);
      /* As in `git log FOLDER`, a commit that has the folder as a parent had it is that parent. */
      if (skerry_git_id_equal (&parent.tree, &narrowed.tree))
        {
          remember (round, commit, &parent, FALSE);
          return TRUE;
        }
      if (parent.commit.size != 0)
        add_once (kept_parents, &parent.commit);
    }

  gboolean has_history = mode == SKERRY_GIT_MODE_TREE || kept_parents->len > 0;
  g_autoptr (GBytes) rewritten = has_history ? skerry_git_commit_rewrite (content, &narrowed.tree, kept_parents) : NULL;

  if (has_history)
    narrowed.commit = skerry_git_store_invent (store, SKERRY_GIT_COMMIT, rewritten);
  remember (round, commit, has_history ? &narrowed : &(Narrowed){ 0 }, has_history);
  return TRUE;
}

gboolean
skerry_git_subfolder_narrow (SkerryGitRound *round, SkerryGitId *id, GError **error)
{
  SkerryGitId named = *id;
  Narrowed narrowed;

  if (!recall (round, id, &narrowed))
    {
      g_auto (SkerryGitSearch) search =
          skerry_git_search_init (round->project.objects, round->project.shallow, G_MAXUINT, is_narrowed_cb, round);

      if (!skerry_git_peel (round->project.objects, id, error) ||
          (id->size != 0 && !skerry_git_search_add (&search, id, error)))
        return FALSE;
      for (guint i = 0; i < search.found->len; i++)
        if (!narrow_commit (round, &g_array_index (search.found, SkerryGitId, i), error))
          return FALSE;
      recall (round, id, &narrowed);
      remember (round, &named, &narrowed, FALSE);
    }
  *id = narrowed.commit;
  return TRUE;
}

/* What has been invented for the project is in the copy's store until it is sent. */
static SkerryGitStore *
choose_store (SkerryGitRound *round, const SkerryGitId *id)
{
  return id->size == 0 || skerry_git_store_contains (round->project.objects, id) ? round->project.objects
                                                                                 : round->copy.objects;
}

/* @tree with @subtree at @path, or without that path if @subtree names nothing. Gives nothing for an empty tree. */
static gboolean
graft (SkerryGitRound *round, const SkerryGitId *tree, const char *path, const SkerryGitId *subtree,
       SkerryGitId *result, GError **error)
{
  g_autofree char *name = g_strndup (path, strcspn (path, "/"));
  const char *rest = strchr (path, '/');
  g_autoptr (GBytes) content = skerry_git_read_tree (choose_store (round, tree), tree, error);
  g_autoptr (GByteArray) before = g_byte_array_new ();
  g_autoptr (GByteArray) after = g_byte_array_new ();
  SkerryGitTreeIter iter = skerry_git_tree_iter (content, skerry_git_store_get_id_size (round->copy.objects));
  SkerryGitId former = { 0 };
  SkerryGitId child = *subtree;

  while (skerry_git_tree_iter_next (&iter))
    {
      int order = skerry_git_tree_compare (iter.name, iter.mode, name, SKERRY_GIT_MODE_TREE);

      if (order == 0)
        former = iter.id;
      else
        g_byte_array_append (order < 0 ? before : after, iter.start, iter.at - iter.start);
    }
  if (content == NULL || (rest != NULL && !graft (round, &former, rest + 1, subtree, &child, error)))
    return FALSE;
  if (child.size != 0)
    skerry_git_tree_append (before, SKERRY_GIT_MODE_TREE, name, -1, &child);
  g_byte_array_append (before, after->data, after->len);

  g_autoptr (GBytes) grafted = g_bytes_new (before->data, before->len);

  *result =
      before->len > 0 ? skerry_git_store_invent (round->copy.objects, SKERRY_GIT_TREE, grafted) : (SkerryGitId){ 0 };
  return TRUE;
}

static gboolean
graft_onto (SkerryGitRound *round, const SkerryGitId *commit, const SkerryGitId *subtree, SkerryGitId *result,
            GError **error)
{
  SkerryGitId tree = skerry_git_read_commit (choose_store (round, commit), commit, NULL, error);

  return tree.size != 0 && graft (round, &tree, round->location->prefix, subtree, result, error);
}

gboolean
skerry_git_subfolder_check_move (SkerryGitRound *round, const SkerryGitId *from, const SkerryGitId *to, GError **error)
{
  SkerryGitId rests[2];

  if (!graft_onto (round, from, &(SkerryGitId){ 0 }, &rests[0], error) ||
      !graft_onto (round, to, &(SkerryGitId){ 0 }, &rests[1], error))
    return FALSE;
  return skerry_git_id_equal (&rests[0], &rests[1]) ||
         skerry_fail (error, SKERRY_ERROR_INVALID,
                      _ ("That would change files of the repository outside the project."));
}

/* Many of the project's commits are one in the copy, and the latest before @start is the one to build on. */
static SkerryGitId
find_original (SkerryGitRound *round, const SkerryGitId *commit, const SkerryGitId *start, GHashTable *made)
{
  g_autoptr (GArray) parents = g_array_new (FALSE, FALSE, sizeof (SkerryGitId));
  SkerryGitHex hex = skerry_git_id_print (commit);
  SkerryGitId at = *start;
  Narrowed narrowed;

  if (g_hash_table_contains (made, hex.text))
    return skerry_git_id_parse (g_hash_table_lookup (made, hex.text), -1);
  for (guint i = 0; i < MAX_STEPS_BACK && recall (round, &at, &narrowed); i++)
    {
      if (skerry_git_id_equal (&narrowed.commit, commit))
        return at;
      g_array_set_size (parents, 0);
      if (skerry_git_read_commit (round->project.objects, &at, parents, NULL).size == 0 || parents->len == 0)
        break;
      at = g_array_index (parents, SkerryGitId, 0);
    }

  g_autofree char *origin =
      skerry_git_memory_dup (round->setup->journal, round->path, SKERRY_GIT_MEMORY_OUTSIDE, hex.text);

  return skerry_git_id_parse (origin, -1);
}

static gboolean
widen_commit (SkerryGitRound *round, const SkerryGitId *commit, const SkerryGitId *start, GHashTable *made,
              GError **error)
{
  g_autoptr (GArray) parents = g_array_new (FALSE, FALSE, sizeof (SkerryGitId));
  g_autoptr (GBytes) content = skerry_git_store_read (round->copy.objects, commit, SKERRY_GIT_COMMIT, error);
  SkerryGitId subtree = content != NULL ? skerry_git_commit_parse (content, commit->size, parents) : (SkerryGitId){ 0 };
  g_autoptr (GBytes) files = content != NULL ? skerry_git_read_tree (round->copy.objects, &subtree, error) : NULL;
  SkerryGitId tree = { 0 };

  if (files == NULL)
    return FALSE;
  if (g_bytes_get_size (files) == 0)
    subtree = (SkerryGitId){ 0 };
  /* A first commit is put on top of what the repository has. */
  if (parents->len == 0 && start->size != 0)
    g_array_append_vals (parents, start, 1);
  else
    for (guint i = 0; i < parents->len; i++)
      {
        SkerryGitId *parent = &g_array_index (parents, SkerryGitId, i);

        *parent = find_original (round, parent, start, made);
        /* The sandbox could not merge the other folders. */
        if (i > 0 && !skerry_git_subfolder_check_move (round, parent - 1, parent, error))
          return FALSE;
      }
  if (parents->len > 0 ? !graft_onto (round, (SkerryGitId *) parents->data, &subtree, &tree, error)
                       : !graft (round, &(SkerryGitId){ 0 }, round->location->prefix, &subtree, &tree, error))
    return FALSE;
  if (tree.size == 0)
    tree = skerry_git_store_invent (round->copy.objects, SKERRY_GIT_TREE, files);

  g_autoptr (GBytes) rewritten = skerry_git_commit_rewrite (content, &tree, parents);
  SkerryGitId id = skerry_git_store_invent (round->copy.objects, SKERRY_GIT_COMMIT, rewritten);

  g_hash_table_insert (made, g_strdup (skerry_git_id_print (commit).text), g_strdup (skerry_git_id_print (&id).text));
  return TRUE;
}

SkerryGitId
skerry_git_subfolder_widen (SkerryGitRound *round, const SkerryGitId *tip, GArray *commits, const SkerryGitId *start,
                            GHashTable *made, GError **error)
{
  for (guint i = 0; i < commits->len; i++)
    if (!widen_commit (round, &g_array_index (commits, SkerryGitId, i), start, made, error))
      return (SkerryGitId){ 0 };

  SkerryGitId id = find_original (round, tip, start, made);

  if (id.size == 0)
    skerry_git_fail_damaged (skerry_git_id_print (tip).text, error);
  return id;
}

gboolean
skerry_git_subfolder_remember (SkerryGitRound *round, GHashTable *made, GError **error)
{
  GHashTableIter iter;
  gpointer inside;
  gpointer outside;

  for (g_hash_table_iter_init (&iter, made); g_hash_table_iter_next (&iter, &inside, &outside);)
    {
      SkerryGitId commit = skerry_git_id_parse (outside, -1);
      Narrowed narrowed = { skerry_git_id_parse (inside, -1) };

      narrowed.tree = skerry_git_read_commit (round->copy.objects, &narrowed.commit, NULL, error);
      if (narrowed.tree.size == 0)
        return FALSE;
      remember (round, &commit, &narrowed, TRUE);
    }
  return TRUE;
}
