#include "config.h"

#include "workspace/git/skerry-git-history.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"

#define MAX_TAG_CHAIN 32
/* A few trees that name each other many times can describe billions of paths. */
#define MAX_COMPARED 10000000

typedef struct
{
  SkerryGitId id;
  gboolean has_parents_done;
} Step;

SkerryGitSearch
skerry_git_search_init (SkerryGitStore *store, SkerryGitIdSet *shallow, guint limit, SkerryGitKnownFunc is_known,
                        gpointer user_data)
{
  return (SkerryGitSearch){ store,
                            is_known,
                            user_data,
                            shallow,
                            limit,
                            skerry_git_id_set_new (),
                            g_array_new (FALSE, FALSE, sizeof (SkerryGitId)) };
}

void
skerry_git_search_clear (SkerryGitSearch *self)
{
  skerry_git_id_set_free (self->met);
  g_array_unref (self->found);
}

SkerryGitId
skerry_git_read_commit (SkerryGitStore *store, const SkerryGitId *commit, GArray *parents, GError **error)
{
  g_autoptr (GBytes) content = skerry_git_store_read (store, commit, SKERRY_GIT_COMMIT, error);
  SkerryGitId tree = content != NULL ? skerry_git_commit_parse (content, commit->size, parents) : (SkerryGitId){ 0 };

  if (content != NULL && tree.size == 0)
    skerry_git_fail_damaged (skerry_git_id_print (commit).text, error);
  return tree;
}

gboolean
skerry_git_search_add (SkerryGitSearch *self, const SkerryGitId *tip, GError **error)
{
  g_autoptr (GArray) stack = g_array_new (FALSE, FALSE, sizeof (Step));
  g_autoptr (GArray) parents = g_array_new (FALSE, FALSE, sizeof (SkerryGitId));
  guint n_entered = self->found->len;

  g_array_append_vals (stack, &(Step){ *tip }, 1);
  while (stack->len > 0)
    {
      Step step = g_array_index (stack, Step, stack->len - 1);

      g_array_set_size (stack, stack->len - 1);
      if (step.has_parents_done)
        g_array_append_val (self->found, step.id);
      if (skerry_git_id_set_get_mark (self->met, &step.id))
        continue;
      skerry_git_id_set_mark (self->met, &step.id, TRUE);
      if (self->is_known != NULL && self->is_known (&step.id, self->user_data))
        continue;
      self->is_cut |= n_entered++ >= self->limit;
      if (self->is_cut)
        continue;

      gboolean has_parents = self->shallow == NULL || !skerry_git_id_set_get_mark (self->shallow, &step.id);

      g_array_set_size (parents, 0);
      if (skerry_git_read_commit (self->store, &step.id, has_parents ? parents : NULL, error).size == 0)
        return FALSE;
      step.has_parents_done = TRUE;
      g_array_append_val (stack, step);
      for (guint i = parents->len; i-- > 0;)
        g_array_append_vals (stack, &(Step){ g_array_index (parents, SkerryGitId, i) }, 1);
    }
  return TRUE;
}

GBytes *
skerry_git_read_tree (SkerryGitStore *store, const SkerryGitId *tree, GError **error)
{
  if (tree->size == 0 || !skerry_git_store_contains (store, tree))
    {
      g_autoptr (GBytes) nothing = g_bytes_new_static ("", 0);
      SkerryGitId empty = skerry_git_id_compute (skerry_git_store_get_id_size (store), SKERRY_GIT_TREE, nothing);

      if (tree->size == 0 || skerry_git_id_equal (tree, &empty))
        return g_steal_pointer (&nothing);
    }
  return skerry_git_store_read (store, tree, SKERRY_GIT_TREE, error);
}

gboolean
skerry_git_peel (SkerryGitStore *store, SkerryGitId *id, GError **error)
{
  SkerryGitType type = skerry_git_store_read_type (store, id, error);

  if (type == SKERRY_GIT_NONE)
    return FALSE;
  for (guint i = 0; type == SKERRY_GIT_TAG && i < MAX_TAG_CHAIN; i++)
    {
      g_autoptr (GBytes) tag = skerry_git_store_read (store, id, SKERRY_GIT_TAG, error);

      if (tag == NULL)
        return FALSE;
      *id = skerry_git_tag_parse (tag, &type);
    }
  if (type != SKERRY_GIT_COMMIT)
    *id = (SkerryGitId){ 0 };
  return TRUE;
}

gboolean
skerry_git_find_path (SkerryGitStore *store, const SkerryGitId *tree, const char *path, guint32 *mode, SkerryGitId *id,
                      GError **error)
{
  g_auto (GStrv) names = g_strsplit (path, "/", -1);

  *mode = SKERRY_GIT_MODE_TREE;
  *id = *tree;
  for (char **name = names; *name != NULL; name++)
    {
      g_autoptr (GBytes) content = NULL;

      if (*mode == SKERRY_GIT_MODE_TREE && (content = skerry_git_read_tree (store, id, error)) == NULL)
        return FALSE;

      SkerryGitTreeIter iter = skerry_git_tree_iter (content, skerry_git_store_get_id_size (store));
      gboolean is_found = FALSE;

      while (!is_found && skerry_git_tree_iter_next (&iter))
        is_found = g_str_equal (iter.name, *name);
      *mode = is_found ? iter.mode : 0;
      *id = is_found ? iter.id : (SkerryGitId){ 0 };
    }
  return TRUE;
}

typedef struct
{
  SkerryGitStore *store;
  SkerryGitChangeFunc func;
  gpointer user_data;
  guint n_compared;
} Comparison;

static gboolean
fail_too_large (GError **error)
{
  return skerry_fail (error, SKERRY_ERROR_TOO_LARGE, _ ("A commit has too many files, or folders nested too deeply."));
}

static gboolean
compare (Comparison *self, const SkerryGitId *old_tree, const SkerryGitId *new_tree, const char *folder, guint depth,
         GError **error)
{
  static const SkerryGitId nothing = { 0 };
  g_autoptr (GBytes) old_content = skerry_git_read_tree (self->store, old_tree, error);
  g_autoptr (GBytes) new_content = old_content != NULL ? skerry_git_read_tree (self->store, new_tree, error) : NULL;
  SkerryGitTreeIter old = skerry_git_tree_iter (old_content, skerry_git_store_get_id_size (self->store));
  SkerryGitTreeIter new = skerry_git_tree_iter (new_content, old.id_size);
  gboolean has_old = skerry_git_tree_iter_next (&old);
  gboolean has_new = skerry_git_tree_iter_next (&new);

  if (new_content == NULL)
    return FALSE;
  while (has_old || has_new)
    {
      int order = !has_new ? -1 : !has_old ? 1 : skerry_git_tree_compare (old.name, old.mode, new.name, new.mode);
      guint32 old_mode = order <= 0 ? old.mode : 0;
      guint32 new_mode = order >= 0 ? new.mode : 0;
      const SkerryGitId *old_id = order <= 0 ? &old.id : &nothing;
      const SkerryGitId *new_id = order >= 0 ? &new.id : &nothing;

      if (old_mode != new_mode || !skerry_git_id_equal (old_id, new_id))
        {
          g_autofree char *path = skerry_git_join (folder, order <= 0 ? old.name : new.name);

          if (depth > SKERRY_GIT_MAX_DEPTH || ++self->n_compared > MAX_COMPARED || strlen (path) >= PATH_MAX)
            return fail_too_large (error);
          if (old_mode != SKERRY_GIT_MODE_TREE && new_mode != SKERRY_GIT_MODE_TREE)
            {
              if (!self->func (path, old_mode, old_id, new_mode, new_id, self->user_data))
                return fail_too_large (error);
            }
          else if (!compare (self, old_id, new_id, path, depth + 1, error))
            return FALSE;
        }
      has_old = order <= 0 ? skerry_git_tree_iter_next (&old) : has_old;
      has_new = order >= 0 ? skerry_git_tree_iter_next (&new) : has_new;
    }
  return TRUE;
}

gboolean
skerry_git_compare_trees (SkerryGitStore *store, const SkerryGitId *old_tree, const SkerryGitId *new_tree,
                          const char *folder, SkerryGitChangeFunc func, gpointer user_data, GError **error)
{
  return compare (&(Comparison){ store, func, user_data }, old_tree, new_tree, folder, 0, error);
}
