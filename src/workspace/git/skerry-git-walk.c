#include "config.h"

#include "workspace/git/skerry-git-walk.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "workspace/git/skerry-git-history.h"

#define MAX_UNTRUSTED_OBJECTS 2000000
#define N_RECENT_TREES 8192
#define MAX_RECENT_SIZE ((gsize) 64 * 1024 * 1024)

typedef struct
{
  SkerryGitId id;
  SkerryGitType type;
} Tip;

struct _SkerryGitWalk
{
  SkerryGitStore *from;
  SkerryGitStore *to;
  SkerryGitIdSet *shallow;
  SkerryGitWalkFlags flags;

  SkerryGitIdSet *wanted;
  SkerryGitIdSet *passed; /* Met, and not wanted. */
  /* The tree that was last walked at each path, by the path's hash. The next is mostly the same, and comparing the two
   * is many times quicker than looking each entry up. */
  GBytes *recent[N_RECENT_TREES];
  gsize recent_size;
};

SkerryGitWalk *
skerry_git_walk_new (SkerryGitStore *from, SkerryGitStore *to, SkerryGitIdSet *shallow, SkerryGitWalkFlags flags)
{
  SkerryGitWalk *self = g_new0 (SkerryGitWalk, 1);

  self->from = from;
  self->to = to;
  self->shallow = shallow;
  self->flags = flags;
  self->wanted = skerry_git_id_set_new ();
  self->passed = skerry_git_id_set_new ();
  return self;
}

void
skerry_git_walk_free (SkerryGitWalk *self)
{
  for (guint i = 0; i < N_RECENT_TREES; i++)
    g_clear_pointer (&self->recent[i], g_bytes_unref);
  skerry_git_id_set_free (self->wanted);
  skerry_git_id_set_free (self->passed);
  g_free (self);
}

SkerryGitIdSet *
skerry_git_walk_get_wanted (SkerryGitWalk *self)
{
  return self->wanted;
}

static gboolean
fail_unsound (const SkerryGitId *id, GError **error)
{
  return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("The object %s is malformed, or not safe to check out."),
                      skerry_git_id_print (id).text);
}

static gboolean
check_known_type (SkerryGitWalk *self, const SkerryGitId *id, SkerryGitType type, GError **error)
{
  SkerryGitType found = skerry_git_store_read_type (self->to, id, error);

  return found != SKERRY_GIT_NONE && (found == type || fail_unsound (id, error));
}

/* Notes the object. @content becomes its content if what it names has to be walked. */
static gboolean
meet (SkerryGitWalk *self, const SkerryGitId *id, SkerryGitType type, GBytes **content, GError **error)
{
  gboolean is_trusted = skerry_git_store_is_trusted (self->from);
  guint8 met_as = skerry_git_id_set_get_mark (self->wanted, id) ?: skerry_git_id_set_get_mark (self->passed, id);

  if (met_as != 0)
    return is_trusted || met_as == type || fail_unsound (id, error);

  gboolean is_there = skerry_git_store_contains (self->to, id);
  gboolean is_missing = !is_there && !skerry_git_store_contains (self->from, id);
  gboolean is_promised = is_missing && (self->flags & SKERRY_GIT_WALK_PARTIAL);

  /* git knows the empty tree without storing it. */
  if (is_missing && type == SKERRY_GIT_TREE && (*content = skerry_git_read_tree (self->from, id, NULL)) != NULL)
    {
      skerry_git_store_invent (self->from, type, *content);
      skerry_git_id_set_mark (self->wanted, id, type);
      return TRUE;
    }
  skerry_git_id_set_mark (is_there || is_promised ? self->passed : self->wanted, id, type);
  if (is_there && !is_trusted)
    return check_known_type (self, id, type, error);
  if (is_promised || (is_there && (self->flags & SKERRY_GIT_WALK_THOROUGH) == 0))
    return TRUE;
  if (!is_trusted && skerry_git_id_set_count (self->wanted) > MAX_UNTRUSTED_OBJECTS)
    return skerry_fail (error, SKERRY_ERROR_TOO_LARGE, _ ("The commits have more than two million new objects."));
  if (type == SKERRY_GIT_BLOB && !is_missing && is_trusted)
    return TRUE;

  *content = skerry_git_store_read (self->from, id, type, error);
  return *content != NULL &&
         (is_trusted || skerry_git_object_is_sound (type, *content, id->size) || fail_unsound (id, error));
}

/* Whether @former has the entry that @iter is at. Both go through their trees in order. */
static gboolean
skip_to_same (SkerryGitTreeIter *former, const SkerryGitTreeIter *iter)
{
  gsize length = iter->at - iter->start;

  for (;;)
    {
      SkerryGitTreeIter next = *former;

      if ((gsize) (former->end - former->at) >= length && memcmp (former->at, iter->start, length) == 0)
        {
          former->at += length;
          return TRUE;
        }
      if (!skerry_git_tree_iter_next (&next) ||
          skerry_git_tree_compare (next.name, next.mode, iter->name, iter->mode) > 0)
        return FALSE;
      *former = next;
    }
}

static void
keep_recent (SkerryGitWalk *self, guint path_hash, GBytes *tree)
{
  GBytes **slot = &self->recent[path_hash % N_RECENT_TREES];

  self->recent_size -= *slot != NULL ? g_bytes_get_size (*slot) : 0;
  g_clear_pointer (slot, g_bytes_unref);
  if (self->recent_size + g_bytes_get_size (tree) > MAX_RECENT_SIZE)
    return;
  *slot = g_bytes_ref (tree);
  self->recent_size += g_bytes_get_size (tree);
}

static gboolean
add_tree (SkerryGitWalk *self, const SkerryGitId *id, guint path_hash, guint depth, GError **error)
{
  g_autoptr (GBytes) tree = NULL;

  if (!meet (self, id, SKERRY_GIT_TREE, &tree, error))
    return FALSE;
  if (tree == NULL)
    return TRUE;
  if (depth > SKERRY_GIT_MAX_DEPTH)
    return fail_unsound (id, error);

  GBytes *recent = self->recent[path_hash % N_RECENT_TREES];
  g_autoptr (GBytes) former_tree = recent != NULL ? g_bytes_ref (recent) : NULL;
  SkerryGitTreeIter former = skerry_git_tree_iter (former_tree, id->size);
  SkerryGitTreeIter iter = skerry_git_tree_iter (tree, id->size);

  while (skerry_git_tree_iter_next (&iter))
    {
      g_autoptr (GBytes) blob = NULL;

      if (skip_to_same (&former, &iter) || iter.mode == SKERRY_GIT_MODE_SUBMODULE)
        continue;
      if (iter.mode == SKERRY_GIT_MODE_TREE
              ? !add_tree (self, &iter.id, path_hash * 31 + g_str_hash (iter.name), depth + 1, error)
              : !meet (self, &iter.id, SKERRY_GIT_BLOB, &blob, error))
        return FALSE;
    }
  keep_recent (self, path_hash, tree);
  return iter.at == iter.end || fail_unsound (id, error);
}

/* Appends what the object names to @tips, to be taken from the end. */
static gboolean
add_tip (SkerryGitWalk *self, const Tip *tip, GArray *tips, GError **error)
{
  g_autoptr (GArray) parents = g_array_new (FALSE, FALSE, sizeof (SkerryGitId));
  g_autoptr (GBytes) content = NULL;
  Tip named = { .type = SKERRY_GIT_TREE };

  if (tip->type == SKERRY_GIT_TREE)
    return add_tree (self, &tip->id, 0, 0, error);
  if (!meet (self, &tip->id, tip->type, &content, error))
    return FALSE;
  if (content == NULL || tip->type == SKERRY_GIT_BLOB)
    return TRUE;

  gboolean has_parents = self->shallow == NULL || !skerry_git_id_set_get_mark (self->shallow, &tip->id);

  if (tip->type == SKERRY_GIT_TAG)
    named.id = skerry_git_tag_parse (content, &named.type);
  else
    named.id = skerry_git_commit_parse (content, tip->id.size, has_parents ? parents : NULL);
  for (guint i = 0; i < parents->len; i++)
    g_array_append_vals (tips, &(Tip){ g_array_index (parents, SkerryGitId, i), SKERRY_GIT_COMMIT }, 1);
  g_array_append_val (tips, named);
  return named.id.size == tip->id.size || fail_unsound (&tip->id, error);
}

gboolean
skerry_git_walk_add (SkerryGitWalk *self, const SkerryGitId *id, SkerryGitType type, GError **error)
{
  if (skerry_git_store_is_trusted (self->from) && (self->flags & SKERRY_GIT_WALK_THOROUGH) == 0 &&
      skerry_git_store_contains (self->to, id))
    return TRUE;

  g_autoptr (GArray) tips = g_array_new (FALSE, FALSE, sizeof (Tip));
  Tip tip = { *id, type ?: skerry_git_store_read_type (self->from, id, error) };

  if (tip.type == SKERRY_GIT_NONE)
    return FALSE;
  for (g_array_append_val (tips, tip); tips->len > 0;)
    {
      tip = g_array_index (tips, Tip, tips->len - 1);
      g_array_set_size (tips, tips->len - 1);
      if (!add_tip (self, &tip, tips, error))
        return FALSE;
    }
  return TRUE;
}
