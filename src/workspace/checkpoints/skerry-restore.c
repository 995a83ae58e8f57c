#include "config.h"

#include "workspace/checkpoints/skerry-restore.h"

#include "base/skerry-error.h"
#include "workspace/checkpoints/skerry-files.h"
#include "workspace/checkpoints/skerry-writer.h"

#include <glib/gi18n.h>

typedef struct
{
  const SkerryDelta *delta;
  SkerryNode *held; /* What is there now. */
  gboolean stopped;
} Step;

struct _SkerryRestore
{
  SkerryRestoreRequest request;
  SkerryOutcome *outcome;
  SkerryWriter writer;
  char *path;
  GArray *deltas;
  GArray *steps;
  GHashTable *lost;   /* The fingerprints of uncovered things that are no longer where they were. */
  const char *frozen; /* Nothing below this path is to be touched. */
};

SkerryOutcome *
skerry_outcome_new (void)
{
  SkerryOutcome *self = g_new0 (SkerryOutcome, 1);

  self->warnings = g_ptr_array_new_with_free_func (g_free);
  self->conflicts = g_ptr_array_new_with_free_func (g_free);
  self->restored = g_ptr_array_new_with_free_func (g_free);
  self->left = skerry_omissions_new ();
  self->uncovered = skerry_omissions_new ();
  return self;
}

void
skerry_outcome_free (SkerryOutcome *self)
{
  g_ptr_array_unref (self->warnings);
  g_ptr_array_unref (self->conflicts);
  g_ptr_array_unref (self->restored);
  g_ptr_array_unref (self->left);
  g_ptr_array_unref (self->uncovered);
  g_free (self);
}

static gboolean
is_below (const char *path, const char *folder)
{
  return folder != NULL && g_str_has_prefix (path, folder) && path[strlen (folder)] == '/';
}

static gboolean
is_selected (SkerryRestore *self, const SkerryDelta *delta)
{
  const char *path = self->path;

  /* A file needs its folders back too. */
  return path == NULL || g_str_equal (delta->path, path) || is_below (delta->path, path) ||
         (is_below (path, delta->path) && skerry_node_is_folder (delta->before) &&
          !skerry_node_is_folder (delta->after));
}

static void
leave (SkerryRestore *self, const SkerryDelta *delta, const char *reason)
{
  g_autofree char *label = skerry_delta_dup_label (delta);

  skerry_omissions_add (self->outcome->left, label, reason, skerry_delta_get_kind (delta));
}

static SkerryNode *
find_held (SkerryRestore *self, const SkerryDelta *delta)
{
  SkerryNode *now = self->request.now;

  if (delta->realm == SKERRY_REALM_DATA)
    return skerry_node_get_child (skerry_node_get_child (now, SKERRY_SUBTREE_DATA), delta->before->name);
  if (delta->path[0] == '/')
    return skerry_node_find (skerry_node_get_child (now, SKERRY_SUBTREE_REPOSITORY),
                             delta->path + strlen (self->request.scope->repository) + 1);
  return skerry_node_find (skerry_node_get_child (now, SKERRY_SUBTREE_PROJECT), delta->path);
}

static gboolean
has_exclusions (SkerryNode *node)
{
  for (guint i = 0; skerry_node_is_folder (node) && i < node->children->len; i++)
    if (has_exclusions (node->children->pdata[i]))
      return TRUE;
  return skerry_node_is_excluded (node);
}

static gboolean
was_moved_from_exclusion (SkerryRestore *self, const SkerryDelta *delta, SkerryNode *held)
{
  git_oid fingerprint;

  return held != NULL && g_hash_table_size (self->lost) > 0 && delta->realm != SKERRY_REALM_DATA &&
         skerry_writer_fingerprint (&self->writer, delta->path, &fingerprint) &&
         g_hash_table_contains (self->lost, &fingerprint);
}

/* Why the delta cannot be taken back as things stand now, or NULL. */
static char *
find_obstacle (SkerryRestore *self, const SkerryDelta *delta, SkerryNode *held)
{
  SkerryDelta present = { delta->path, delta->realm, delta->before, held };
  char *obstacle = skerry_delta_dup_obstacle (&present);

  if (obstacle != NULL)
    return obstacle;
  if (delta->realm == SKERRY_REALM_DATA && (held == NULL || skerry_node_is_excluded (held)))
    return g_strdup (held != NULL ? skerry_exclusion_describe (held->exclusion)
                                  : _ ("Checkpoints no longer hold this data"));
  if (delta->realm == SKERRY_REALM_REPOSITORY && held != NULL &&
      (!skerry_node_equal (held, delta->after) || has_exclusions (held)))
    return g_strdup (_ ("The repository has history that no checkpoint from that time holds"));
  /* A restored file is a new file, which the container's mask does not cover, so the agent could read it. */
  if (delta->before != NULL && S_ISREG (delta->before->mode) &&
      g_hash_table_contains (self->request.scope->hidden, delta->path))
    return g_strdup (skerry_exclusion_describe (SKERRY_EXCLUSION_HIDDEN));
  return NULL;
}

/* Blocks. */
static gboolean
is_back_already (SkerryRestore *self, const SkerryDelta *delta, SkerryNode *held)
{
  if (delta->realm == SKERRY_REALM_DATA)
    return skerry_dumps_match (self->request.dumps, self->request.scope, held, delta->before);
  if (delta->realm == SKERRY_REALM_REPOSITORY)
    return skerry_node_equal (held, delta->before);
  return skerry_node_equal_alone (held, delta->before);
}

/* Blocks. */
static gboolean
is_conflict (SkerryRestore *self, const SkerryDelta *delta, SkerryNode *held)
{
  if (delta->realm == SKERRY_REALM_DATA)
    return !self->request.after_is_certain ||
           !skerry_dumps_match (self->request.dumps, self->request.scope, held, delta->after);
  if (!skerry_delta_is_shown (delta))
    return held != NULL && !skerry_node_is_folder (held) && !skerry_node_equal (held, delta->after);
  return !self->request.after_is_certain || !skerry_node_equal_alone (held, delta->after);
}

/* Returns FALSE if what is below the path must stay as it is too. */
static gboolean
plan_step (SkerryRestore *self, const SkerryDelta *delta)
{
  SkerryNode *held = find_held (self, delta);
  gboolean is_whole = delta->realm == SKERRY_REALM_REPOSITORY;

  if (is_back_already (self, delta, held))
    return TRUE;

  g_autofree char *obstacle = find_obstacle (self, delta, held);
  gboolean was_held = delta->before != NULL && !skerry_node_is_excluded (delta->before);

  if (obstacle != NULL)
    {
      /* The others are listed as not covered. */
      if (was_held || skerry_delta_is_shown (delta) || delta->realm == SKERRY_REALM_IN_REPOSITORY ||
          delta->realm == SKERRY_REALM_DATA)
        leave (self, delta, obstacle);
      return FALSE;
    }
  if (was_moved_from_exclusion (self, delta, held))
    {
      leave (self, delta, _ ("Moved here from a place that is not covered"));
      return FALSE;
    }
  if (delta->realm != SKERRY_REALM_IN_REPOSITORY && is_conflict (self, delta, held))
    {
      g_ptr_array_add (self->outcome->conflicts, skerry_delta_dup_label (delta));
      if (self->request.policy == SKERRY_CONFLICTS_SKIP)
        return delta->before == NULL && !is_whole;
    }

  Step step = { delta, held };

  g_array_append_val (self->steps, step);
  return TRUE;
}

static void
collect_exclusions (SkerryNode *node, SkerryNode *now, GHashTable *fingerprints)
{
  if (skerry_node_equal (node, now))
    return;
  if (skerry_node_is_excluded (node))
    skerry_oid_set_add (fingerprints, &node->oid);
  for (guint i = 0; skerry_node_is_folder (node) && i < node->children->len; i++)
    {
      SkerryNode *child = node->children->pdata[i];

      collect_exclusions (child, skerry_node_get_child (now, child->name), fingerprints);
    }
}

/* Takes a change's path, its label, or a path as people type it. NULL means the whole project. */
static char *
resolve_path (SkerryRestore *self, const char *typed)
{
  const char *project = self->request.scope->project;
  const char *labelled = NULL;

  for (guint i = 0; i < self->deltas->len; i++)
    {
      const SkerryDelta *delta = &g_array_index (self->deltas, SkerryDelta, i);
      g_autofree char *label = skerry_delta_dup_label (delta);

      if (g_str_equal (delta->path, typed))
        return g_strdup (typed);
      if (g_str_equal (label, typed))
        labelled = delta->path;
    }
  if (labelled != NULL)
    return g_strdup (labelled);

  g_autofree char *absolute = g_canonicalize_filename (typed, project);

  if (typed[0] != '\0' && g_str_equal (absolute, project))
    return NULL;
  return g_strdup (is_below (absolute, project) ? absolute + strlen (project) + 1 : absolute);
}

SkerryRestore *
skerry_restore_new (const SkerryRestoreRequest *request, SkerryOutcome *outcome, GError **error)
{
  int project = skerry_open_project (request->scope->project, error);

  if (project < 0)
    return NULL;

  g_autoptr (SkerryRestore) self = g_new0 (SkerryRestore, 1);

  self->request = *request;
  self->outcome = outcome;
  self->writer =
      (SkerryWriter){ request->objects, project, skerry_node_get_child (request->before, SKERRY_SUBTREE_PROJECT),
                      request->scope->limits.file_size };
  self->deltas = skerry_deltas_new (request->scope, request->before, request->after);
  self->steps = g_array_new (FALSE, FALSE, sizeof (Step));
  self->lost = skerry_oid_set_new ();
  collect_exclusions (request->before, request->now, self->lost);
  self->path = request->path != NULL ? resolve_path (self, request->path) : NULL;

  gboolean found = self->path == NULL;

  for (guint i = 0; i < self->deltas->len; i++)
    {
      const SkerryDelta *delta = &g_array_index (self->deltas, SkerryDelta, i);

      if (!is_selected (self, delta) || is_below (delta->path, self->frozen))
        continue;
      found |= !is_below (self->path != NULL ? self->path : "", delta->path);
      if (!plan_step (self, delta))
        self->frozen = delta->path;
    }

  if (!found)
    {
      g_autofree char *label = skerry_path_to_label (request->path);

      skerry_fail (error, SKERRY_ERROR_NOT_FOUND, _ ("“%s” is not among the changes."), label);
      return NULL;
    }
  if (self->path == NULL)
    g_ptr_array_extend_and_steal (outcome->uncovered, skerry_omissions_list (self->deltas, request->after, TRUE));
  outcome->asks = request->policy == SKERRY_CONFLICTS_ASK && outcome->conflicts->len > 0;
  return g_steal_pointer (&self);
}

gboolean
skerry_restore_has_work (SkerryRestore *self)
{
  return !self->outcome->asks && self->steps->len > 0;
}

static gboolean
clear_way (SkerryRestore *self, Step *step, GError **error)
{
  SkerryNode *wanted = step->delta->before;

  if (step->delta->realm == SKERRY_REALM_DATA)
    return TRUE;
  if (step->held == NULL || (wanted != NULL && S_ISDIR (wanted->mode) == S_ISDIR (step->held->mode)))
    return TRUE;
  if (!skerry_writer_remove (&self->writer, step->delta->path, step->held, error))
    return FALSE;
  step->held = NULL;
  return TRUE;
}

static gboolean
put_back (SkerryRestore *self, Step *step, GError **error)
{
  SkerryNode *wanted = step->delta->before;

  if (step->delta->realm == SKERRY_REALM_DATA)
    return skerry_dumps_load (self->request.dumps, self->request.scope, wanted, error);
  return wanted == NULL || skerry_writer_put (&self->writer, step->delta->path, step->held, wanted, error);
}

static gboolean
finish_folder (SkerryRestore *self, Step *step, GError **error)
{
  return step->delta->realm == SKERRY_REALM_DATA || !skerry_node_is_folder (step->delta->before) ||
         skerry_writer_set_folder_mode (&self->writer, step->delta->path, step->delta->before, error);
}

static void
run_phase (SkerryRestore *self, gboolean (*phase) (SkerryRestore *, Step *, GError **), gboolean deepest_first)
{
  for (guint i = 0; i < self->steps->len; i++)
    {
      Step *step = &g_array_index (self->steps, Step, deepest_first ? self->steps->len - 1 - i : i);
      g_autoptr (GError) error = NULL;

      if (step->stopped || phase (self, step, &error))
        continue;
      step->stopped = TRUE;
      /* A new folder stays for the sake of what stays in it, and that is reported. */
      if (step->delta->before != NULL || !g_error_matches (error, G_IO_ERROR, G_IO_ERROR_NOT_EMPTY))
        leave (self, step->delta, error->message);
    }
}

void
skerry_restore_apply (SkerryRestore *self)
{
  run_phase (self, clear_way, TRUE);
  run_phase (self, put_back, FALSE);
  run_phase (self, finish_folder, TRUE);

  for (guint i = 0; i < self->steps->len; i++)
    {
      Step *step = &g_array_index (self->steps, Step, i);

      if (!step->stopped && (skerry_delta_is_shown (step->delta) || step->delta->realm == SKERRY_REALM_DATA))
        g_ptr_array_add (self->outcome->restored, skerry_delta_dup_label (step->delta));
    }
}

void
skerry_restore_free (SkerryRestore *self)
{
  close (self->writer.project);
  g_free (self->path);
  g_array_unref (self->steps);
  g_array_unref (self->deltas);
  g_hash_table_unref (self->lost);
  g_free (self);
}
