#include "config.h"

#include "workspace/history/skerry-data-history.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "workspace/checkpoints/skerry-dumps.h"
#include "workspace/sidecars/skerry-sidecar-data.h"

/* No path in a project starts like this. */
#define DATA_PREFIX "://"

struct _SkerryDataHistory
{
  char *folder;
  SkerryObjects *objects; /* These two are made when first needed, so a workspace without services has no folder. */
  SkerryDumps *dumps;
  SkerryNode *latest; /* What was saved last. */
};

SkerryDataHistory *
skerry_data_history_new (const char *folder)
{
  SkerryDataHistory *self = g_new0 (SkerryDataHistory, 1);

  self->folder = g_build_filename (folder, SKERRY_OBJECTS_NAME, NULL);
  return self;
}

static void
unload (SkerryDataHistory *self)
{
  g_clear_pointer (&self->latest, skerry_node_unref);
  g_clear_pointer (&self->dumps, skerry_dumps_free);
  g_clear_pointer (&self->objects, skerry_objects_free);
}

void
skerry_data_history_free (SkerryDataHistory *self)
{
  unload (self);
  g_free (self->folder);
  g_free (self);
}

/* Blocks. */
static gboolean
open_objects (SkerryDataHistory *self, GError **error)
{
  /* The user may have deleted the folder to free disk space. */
  if (!g_file_test (self->folder, G_FILE_TEST_EXISTS))
    unload (self);
  if (self->objects == NULL)
    self->objects = skerry_objects_open (self->folder, error);
  if (self->objects != NULL && self->dumps == NULL)
    self->dumps = skerry_dumps_new (self->objects);
  return self->objects != NULL;
}

/* Blocks. @node stays NULL if there is no data. */
static gboolean
read_state (SkerryDataHistory *self, const git_oid *state, SkerryNode **node, GError **error)
{
  if (git_oid_is_zero (state))
    return TRUE;
  if (open_objects (self, error))
    *node = skerry_node_read_tree (self->objects, state, self->latest, error);
  return *node != NULL;
}

gboolean
skerry_data_history_save (SkerryDataHistory *self, const SkerryScope *scope, const git_oid *latest, git_oid *state,
                          GError **error)
{
  g_autoptr (GPtrArray) services = skerry_node_list_new ();
  GHashTableIter iter;
  gpointer service;

  if (!open_objects (self, error))
    return FALSE;
  /* If that cannot be read, the data is dumped afresh. */
  if (self->latest == NULL)
    read_state (self, latest, &self->latest, NULL);

  for (g_hash_table_iter_init (&iter, scope->sidecars); g_hash_table_iter_next (&iter, &service, NULL);)
    g_ptr_array_add (services,
                     skerry_dumps_save (self->dumps, scope, service, skerry_node_get_child (self->latest, service)));
  skerry_node_list_sort (services);

  g_autoptr (SkerryNode) tree = skerry_node_new_folder (self->objects, "", S_IFDIR, services, self->latest, error);

  /* A checkpoint must never name an object that a power cut could lose. */
  if (tree == NULL || !skerry_objects_flush (self->objects, error))
    return FALSE;
  *state = tree->oid;
  g_clear_pointer (&self->latest, skerry_node_unref);
  self->latest = g_steal_pointer (&tree);
  return TRUE;
}

static guint
count_services (const SkerryNode *state)
{
  return state != NULL ? state->children->len : 0;
}

static const char *
get_title (const SkerryNode *service)
{
  return skerry_sidecar_data_get_title (service->name) ?: service->name;
}

/* Data that could not be saved may have changed, unless its service ran at neither time. */
static gboolean
may_differ (const SkerryNode *before, const SkerryNode *after)
{
  return after != NULL && (!skerry_node_equal (before, after) ||
                           (skerry_node_is_excluded (before) && before->exclusion != SKERRY_EXCLUSION_NOT_RUNNING));
}

gboolean
skerry_data_history_differs (SkerryDataHistory *self, const git_oid *before, const git_oid *after)
{
  g_autoptr (SkerryNode) old = NULL;
  g_autoptr (SkerryNode) new = NULL;

  if (!read_state (self, before, &old, NULL) || !read_state (self, after, &new, NULL))
    return TRUE;
  for (guint i = 0; i < count_services (old); i++)
    {
      const SkerryNode *service = old->children->pdata[i];

      if (may_differ (service, skerry_node_get_child (new, service->name)))
        return TRUE;
    }
  return FALSE;
}

/* Blocks. NULL if there is too much. */
static GBytes *
read_text (SkerryDataHistory *self, SkerryNode *service)
{
  const SkerryNode *text = skerry_dumps_get_text (service);

  if (text == NULL || skerry_objects_get_size (self->objects, &text->oid) > SKERRY_MAX_TEXT_SIZE)
    return NULL;
  return skerry_objects_read (self->objects, &text->oid, NULL);
}

gboolean
skerry_data_history_report (SkerryDataHistory *self, const git_oid *before, const git_oid *after, SkerryReport *report,
                            GError **error)
{
  g_autoptr (SkerryNode) old = NULL;
  g_autoptr (SkerryNode) new = NULL;

  if (!read_state (self, before, &old, error) || !read_state (self, after, &new, error))
    return FALSE;
  for (guint i = 0; i < count_services (new); i++)
    {
      SkerryNode *later = new->children->pdata[i];
      SkerryNode *earlier = skerry_node_get_child (old, later->name);
      const SkerryNode *unsaved = skerry_node_is_excluded (later) ? later : earlier;
      g_autofree char *path = g_strconcat (DATA_PREFIX, later->name, NULL);

      if (skerry_node_is_excluded (unsaved))
        skerry_omissions_add (report->diff->uncovered, get_title (later),
                              skerry_exclusion_describe (unsaved->exclusion), SKERRY_CHANGE_NONE);
      else if (earlier != NULL && may_differ (earlier, later))
        skerry_report_add_data (report, path, get_title (later), read_text (self, earlier), read_text (self, later));
    }
  return TRUE;
}

void
skerry_data_history_list_uncovered (const SkerryScope *scope, GPtrArray *omissions)
{
  for (guint i = 0; i < scope->uncovered->len; i++)
    {
      g_autofree char *label = g_strdup_printf (_ ("Data of the service “%s”"), (char *) scope->uncovered->pdata[i]);

      skerry_omissions_add (omissions, label, _ ("Undo does not cover this kind of service"), SKERRY_CHANGE_NONE);
    }
}

gboolean
skerry_data_history_is_path (const char *path)
{
  return g_str_has_prefix (path, DATA_PREFIX) || skerry_sidecar_data_is_title (path);
}

static gboolean
is_selected (const SkerryNode *service, const char *path)
{
  return path == NULL || g_str_equal (path, get_title (service)) ||
         (g_str_has_prefix (path, DATA_PREFIX) && g_str_equal (path + strlen (DATA_PREFIX), service->name));
}

/* Why @wanted cannot be put in the place of @held, or NULL. */
static char *
find_obstacle (const SkerryNode *wanted, const SkerryNode *held)
{
  if (skerry_node_is_excluded (wanted))
    /* Translators: %s is a reason, such as "The service is not running". */
    return g_strdup_printf (_ ("Not in the checkpoint: %s"), skerry_exclusion_describe (wanted->exclusion));
  if (held == NULL)
    return g_strdup (_ ("Checkpoints no longer hold this data"));
  return skerry_node_is_excluded (held) ? g_strdup (skerry_exclusion_describe (held->exclusion)) : NULL;
}

GPtrArray *
skerry_data_history_plan (SkerryDataHistory *self, const SkerryScope *scope, const SkerrySelection *selection,
                          const git_oid *now, const char *path, SkerryConflictPolicy policy, SkerryOutcome *outcome,
                          guint *n_lost, GError **error)
{
  g_autoptr (GPtrArray) plan = skerry_node_list_new ();
  g_autoptr (SkerryNode) before = NULL;
  g_autoptr (SkerryNode) after = NULL;
  g_autoptr (SkerryNode) present = NULL;
  gboolean is_found = path == NULL;

  if (!read_state (self, &selection->data_before, &before, error) || !read_state (self, now, &present, error) ||
      !read_state (self, git_oid_is_zero (&selection->data_after) ? now : &selection->data_after, &after, error))
    return NULL;

  for (guint i = 0; i < count_services (before); i++)
    {
      SkerryNode *wanted = before->children->pdata[i];
      SkerryNode *left_as = skerry_node_get_child (after, wanted->name);
      SkerryNode *held = skerry_node_get_child (present, wanted->name);

      if (!is_selected (wanted, path) || !may_differ (wanted, left_as))
        continue;
      is_found = TRUE;
      if (skerry_dumps_match (self->dumps, scope, held, wanted))
        continue;

      g_autofree char *obstacle = find_obstacle (wanted, held);
      gboolean is_conflict = obstacle == NULL && (selection->data_end == SKERRY_DATA_END_UNSEEN ||
                                                  !skerry_dumps_match (self->dumps, scope, held, left_as));

      *n_lost += skerry_node_is_excluded (wanted) || held == NULL;
      if (obstacle != NULL)
        skerry_omissions_add (outcome->left, get_title (wanted), obstacle, SKERRY_CHANGE_MODIFIED);
      if (is_conflict)
        g_ptr_array_add (outcome->conflicts, g_strdup (get_title (wanted)));
      if (obstacle == NULL && !(is_conflict && policy == SKERRY_CONFLICTS_SKIP))
        g_ptr_array_add (plan, skerry_node_ref (wanted));
    }

  if (is_found)
    return g_steal_pointer (&plan);
  skerry_fail (error, SKERRY_ERROR_NOT_FOUND, _ ("“%s” is not among the changes."), path);
  return NULL;
}

void
skerry_data_history_load (SkerryDataHistory *self, const SkerryScope *scope, GPtrArray *plan, SkerryOutcome *outcome)
{
  /* A diff has the data before the files. */
  for (guint i = 0, loaded = 0; i < plan->len; i++)
    {
      SkerryNode *service = plan->pdata[i];
      g_autoptr (GError) error = NULL;

      if (skerry_dumps_load (self->dumps, scope, service, &error))
        g_ptr_array_insert (outcome->restored, loaded++, g_strdup (get_title (service)));
      else
        skerry_omissions_add (outcome->left, get_title (service), error->message, SKERRY_CHANGE_MODIFIED);
    }
}

static void
mark (GHashTable *needed, const SkerryNode *node)
{
  if (node == NULL || skerry_node_is_excluded (node))
    return;
  skerry_oid_set_add (needed, &node->oid);
  for (guint i = 0; skerry_node_is_folder (node) && i < node->children->len; i++)
    mark (needed, node->children->pdata[i]);
}

void
skerry_data_history_sweep (SkerryDataHistory *self, GArray *states)
{
  g_autoptr (GHashTable) needed = skerry_oid_set_new ();

  if (!g_file_test (self->folder, G_FILE_TEST_EXISTS) || !open_objects (self, NULL))
    return;
  mark (needed, self->latest);
  for (guint i = 0; i < states->len; i++)
    {
      g_autoptr (SkerryNode) state = NULL;

      /* What a state that cannot be read needs is not known, so nothing is removed until it has expired. */
      if (!read_state (self, &g_array_index (states, git_oid, i), &state, NULL))
        return;
      mark (needed, state);
    }
  skerry_objects_sweep (self->objects, needed);
}
