#include "config.h"

#include "workspace/checkpoints/skerry-delta.h"

#include "workspace/checkpoints/skerry-files.h"
#include "workspace/checkpoints/skerry-risk.h"
#include "workspace/sidecars/skerry-sidecar-data.h"

#include <glib/gi18n.h>

typedef struct
{
  GArray *deltas;
  GString *path;
} Comparison;

static void compare (Comparison *comparison, SkerryRealm realm, gsize git_offset, SkerryNode *before,
                     SkerryNode *after);

gboolean
skerry_node_equal_alone (const SkerryNode *a, const SkerryNode *b)
{
  if (a == NULL || b == NULL)
    return a == b;
  return skerry_node_is_folder (a) && skerry_node_is_folder (b) ? a->mode == b->mode : skerry_node_equal (a, b);
}

static SkerryNode *
child_at (SkerryNode *folder, guint index)
{
  if (folder == NULL || !skerry_node_is_folder (folder))
    return NULL;
  return index < folder->children->len ? folder->children->pdata[index] : NULL;
}

static void
compare_children (Comparison *comparison, SkerryRealm realm, gsize git_offset, SkerryNode *before, SkerryNode *after)
{
  GString *path = comparison->path;
  gsize length = path->len;

  /* The content of an excluded path was never stored, so it cannot be compared. */
  if (skerry_node_is_excluded (before) || (skerry_node_is_excluded (after) && S_ISDIR (after->mode)))
    return;

  for (guint i = 0, j = 0; child_at (before, i) != NULL || child_at (after, j) != NULL;)
    {
      SkerryNode *old = child_at (before, i);
      SkerryNode *new = child_at (after, j);
      int order = old == NULL ? 1 : new == NULL ? -1 : strcmp (old->name, new->name);

      if (length > 0 && path->str[length - 1] != '/')
        g_string_append_c (path, '/');
      g_string_append (path, order <= 0 ? old->name : new->name);
      compare (comparison, realm, git_offset, order <= 0 ? old : NULL, order >= 0 ? new : NULL);
      g_string_truncate (path, length);
      i += order <= 0;
      j += order >= 0;
    }
}

static gboolean
is_repository (SkerryNode *node)
{
  return skerry_node_get_child (node, "HEAD") != NULL && skerry_node_get_child (node, "objects") != NULL;
}

static SkerryRealm
realm_of_git_folder (const char *path, SkerryNode *before, SkerryNode *after)
{
  if (g_str_equal (path, ".git"))
    return SKERRY_REALM_OWN_GIT;
  if (!skerry_node_is_folder (before) && !skerry_node_is_folder (after))
    return SKERRY_REALM_FILES;
  return is_repository (before) && is_repository (after) ? SKERRY_REALM_NESTED_GIT : SKERRY_REALM_REPOSITORY;
}

static gboolean
counts (const SkerryDelta *delta, const char *path, gsize git_offset)
{
  gboolean is_leaf = (delta->before != NULL && !skerry_node_is_folder (delta->before)) ||
                     (delta->after != NULL && !skerry_node_is_folder (delta->after));

  switch (delta->realm)
    {
    case SKERRY_REALM_REPOSITORY:
      return TRUE;
    case SKERRY_REALM_DATA:
      return delta->before != NULL && delta->after != NULL;
    case SKERRY_REALM_OWN_GIT:
      return is_leaf;
    case SKERRY_REALM_NESTED_GIT:
      /* Taking back single objects or refs of a repository in use would break it. */
      return is_leaf && skerry_risk_is_git_setting (path + git_offset);
    default:
      return !skerry_node_equal_alone (delta->before, delta->after);
    }
}

static gboolean
is_unsaved_data (const SkerryNode *node)
{
  return skerry_node_is_excluded (node) && node->exclusion != SKERRY_EXCLUSION_NOT_RUNNING;
}

static void
compare (Comparison *comparison, SkerryRealm realm, gsize git_offset, SkerryNode *before, SkerryNode *after)
{
  GString *path = comparison->path;

  /* Data that could be saved neither time may have changed. */
  gboolean is_unknown = realm == SKERRY_REALM_DATA && is_unsaved_data (before);

  if (!is_unknown && (before == after || skerry_node_equal (before, after)))
    return;
  if (realm == SKERRY_REALM_FILES && g_str_equal (before != NULL ? before->name : after->name, ".git"))
    {
      realm = realm_of_git_folder (path->str, before, after);
      git_offset = path->len + 1;
    }

  SkerryDelta delta = { NULL, realm, before, after };

  if (counts (&delta, path->str, git_offset))
    {
      delta.path = g_strdup (path->str);
      g_array_append_val (comparison->deltas, delta);
    }
  if (realm != SKERRY_REALM_DATA)
    compare_children (comparison, realm == SKERRY_REALM_REPOSITORY ? SKERRY_REALM_IN_REPOSITORY : realm, git_offset,
                      before, after);
}

static void
clear_delta (gpointer data)
{
  g_free (((SkerryDelta *) data)->path);
}

GArray *
skerry_deltas_new (const SkerryScope *scope, SkerryNode *before, SkerryNode *after)
{
  g_autoptr (GString) path = g_string_new (NULL);
  Comparison comparison = { g_array_new (FALSE, FALSE, sizeof (SkerryDelta)), path };
  const struct
  {
    const char *name;
    const char *prefix;
    SkerryRealm realm;
  } subtrees[] = {
    { SKERRY_SUBTREE_DATA, SKERRY_DATA_PREFIX, SKERRY_REALM_DATA },
    { SKERRY_SUBTREE_PROJECT, "", SKERRY_REALM_FILES },
    { SKERRY_SUBTREE_REPOSITORY, scope->repository, SKERRY_REALM_OWN_GIT },
  };

  g_array_set_clear_func (comparison.deltas, clear_delta);
  for (guint i = 0; i < G_N_ELEMENTS (subtrees); i++)
    {
      SkerryNode *old = skerry_node_get_child (before, subtrees[i].name);
      SkerryNode *new = skerry_node_get_child (after, subtrees[i].name);

      if (old == NULL || new == NULL || subtrees[i].prefix == NULL)
        continue;
      g_string_assign (path, subtrees[i].prefix);
      compare_children (&comparison, subtrees[i].realm, 0, old, new);
    }
  return comparison.deltas;
}

SkerryChangeKind
skerry_delta_get_kind (const SkerryDelta *self)
{
  if (self->before == NULL)
    return SKERRY_CHANGE_ADDED;
  return self->after == NULL ? SKERRY_CHANGE_DELETED : SKERRY_CHANGE_MODIFIED;
}

static char *
make_label (const char *path, SkerryNode *node)
{
  if (g_str_has_prefix (path, SKERRY_DATA_PREFIX))
    return g_strdup (skerry_sidecar_data_get_title (node->name));

  g_autofree char *label = skerry_path_to_label (path);

  return g_strconcat (label, S_ISDIR (node->mode) ? "/" : "", NULL);
}

char *
skerry_delta_dup_label (const SkerryDelta *self)
{
  gboolean names_before = self->after == NULL || (S_ISDIR (self->after->mode) && self->before != NULL);

  return make_label (self->path, names_before ? self->before : self->after);
}

static gboolean
is_left_out_on_purpose (const SkerryNode *node)
{
  return node != NULL &&
         (node->exclusion == SKERRY_EXCLUSION_IGNORED || node->exclusion == SKERRY_EXCLUSION_DEPENDENCIES ||
          node->exclusion == SKERRY_EXCLUSION_HIDDEN);
}

static gboolean
is_full_folder (const SkerryNode *node)
{
  return skerry_node_is_folder (node) && node->children->len > 0;
}

gboolean
skerry_delta_is_shown (const SkerryDelta *self)
{
  SkerryNode *before = self->before;
  SkerryNode *after = self->after;

  if (self->realm == SKERRY_REALM_DATA)
    return !skerry_node_is_excluded (before) && !skerry_node_is_excluded (after);
  if (self->realm == SKERRY_REALM_REPOSITORY)
    return TRUE;
  if (self->realm == SKERRY_REALM_IN_REPOSITORY)
    return after != NULL && !S_ISDIR (after->mode) && skerry_risk_is_git_setting (strstr (self->path, "/.git/") + 6);
  if (is_left_out_on_purpose (after))
    return before != NULL && !skerry_node_is_excluded (before) && (before->mode & S_IFMT) != after->mode;
  if (after == NULL)
    return !is_left_out_on_purpose (before) && !is_full_folder (before);
  return before != NULL || !is_full_folder (after);
}

char *
skerry_delta_dup_obstacle (const SkerryDelta *self)
{
  if (self->realm == SKERRY_REALM_OWN_GIT)
    return g_strdup (_ ("Skerry never writes to the project’s .git, so change this by hand"));
  if (skerry_node_is_excluded (self->before))
    /* Translators: %s is a reason, such as "Ignored by .gitignore". */
    return g_strdup_printf (_ ("Not in the checkpoint: %s"), skerry_exclusion_describe (self->before->exclusion));
  if (skerry_node_is_excluded (self->after) && self->realm != SKERRY_REALM_DATA)
    /* Translators: %s is a reason, such as "Too large for a checkpoint". */
    return g_strdup_printf (_ ("No checkpoint holds what is there now: %s"),
                            skerry_exclusion_describe (self->after->exclusion));
  return NULL;
}

static void
free_omission (gpointer data)
{
  SkerryOmission *omission = data;

  g_free (omission->label);
  g_free (omission->reason);
  g_free (omission);
}

GPtrArray *
skerry_omissions_new (void)
{
  return g_ptr_array_new_with_free_func (free_omission);
}

void
skerry_omissions_add (GPtrArray *omissions, const char *label, const char *reason, SkerryChangeKind kind)
{
  SkerryOmission *omission = g_new (SkerryOmission, 1);

  *omission = (SkerryOmission){ g_strdup (label), g_strdup (reason), kind };
  g_ptr_array_add (omissions, omission);
}

static void
add_exclusions (GPtrArray *omissions, GHashTable *listed, SkerryNode *folder, const char *prefix)
{
  SkerryNode *node;

  for (guint i = 0; (node = child_at (folder, i)) != NULL; i++)
    {
      if (skerry_node_has_content (node))
        continue;

      g_autofree char *path = g_strconcat (prefix, node->name, skerry_node_is_excluded (node) ? "" : "/", NULL);
      g_autofree char *label = skerry_node_is_excluded (node) ? make_label (path, node) : NULL;

      if (g_str_equal (path, ".git/"))
        skerry_omissions_add (omissions, path, _ ("Git’s own data; its hooks and configuration are watched"),
                              SKERRY_CHANGE_NONE);
      else if (label == NULL)
        add_exclusions (omissions, listed, node, path);
      else if (!g_hash_table_contains (listed, node))
        skerry_omissions_add (omissions, label, skerry_exclusion_describe (node->exclusion), SKERRY_CHANGE_NONE);
    }
}

GPtrArray *
skerry_omissions_list (GArray *deltas, SkerryNode *after, gboolean only_changed)
{
  GPtrArray *omissions = skerry_omissions_new ();
  g_autoptr (GHashTable) listed = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < deltas->len; i++)
    {
      SkerryDelta *delta = &g_array_index (deltas, SkerryDelta, i);
      gboolean is_data = delta->realm == SKERRY_REALM_DATA;
      SkerryNode *exclusion =
          delta->after == NULL || (is_data && !skerry_node_is_excluded (delta->after)) ? delta->before : delta->after;
      gboolean was_held = delta->before != NULL && !skerry_node_is_excluded (delta->before);

      if (!skerry_node_is_excluded (exclusion) || was_held || (only_changed && skerry_delta_is_shown (delta)))
        continue;

      g_autofree char *label = make_label (delta->path, exclusion);

      g_hash_table_add (listed, exclusion);
      if (is_data)
        g_hash_table_add (listed, delta->after);
      /* A restore lists this among what it left. */
      if (is_data && only_changed)
        continue;
      skerry_omissions_add (omissions, label, skerry_exclusion_describe (exclusion->exclusion),
                            is_data ? SKERRY_CHANGE_NONE : skerry_delta_get_kind (delta));
    }

  add_exclusions (omissions, listed, skerry_node_get_child (after, SKERRY_SUBTREE_DATA), SKERRY_DATA_PREFIX);
  if (!only_changed)
    add_exclusions (omissions, listed, skerry_node_get_child (after, SKERRY_SUBTREE_PROJECT), "");
  return omissions;
}
