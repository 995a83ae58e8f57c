#include "config.h"

#include "workspace/checkpoints/skerry-checkpoint-store.h"

#include "base/skerry-error.h"
#include "base/skerry-paths.h"
#include "workspace/checkpoints/skerry-dumps.h"
#include "workspace/checkpoints/skerry-prune.h"
#include "workspace/checkpoints/skerry-restore.h"
#include "workspace/checkpoints/skerry-scan.h"
#include "workspace/checkpoints/skerry-stamps.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

#define INDEX_NAME "checkpoints.json"
/* Stamps spare the next Skerry from reading the files again. Below this many bytes read, saving them costs more. */
#define EFFORT_WORTH_SAVING (32 * 1000 * 1000)

struct _SkerryCheckpointStore
{
  char *folder;
  char *index_file;
  char *stamps_file;
  gboolean deleted;
  const SkerryScope *scope;
  SkerryObjects *objects;
  SkerryDumps *dumps;
  SkerryCheckpointIndex *index;
  SkerryNode *latest; /* From the last scan. */
  SkerryNode *rules;
  gboolean rules_wait;
  guint64 unsaved_effort;
};

SkerryCheckpointStore *
skerry_checkpoint_store_new (const char *folder)
{
  SkerryCheckpointStore *self = g_new0 (SkerryCheckpointStore, 1);

  self->folder = g_strdup (folder);
  self->index_file = g_build_filename (folder, INDEX_NAME, NULL);
  self->stamps_file = g_build_filename (folder, "stamps", NULL);
  return self;
}

/* Drops what is in memory, so that the next call starts from what is on the disk. */
static void
unload (SkerryCheckpointStore *self)
{
  g_clear_pointer (&self->latest, skerry_node_unref);
  g_clear_pointer (&self->rules, skerry_node_unref);
  g_clear_pointer (&self->index, skerry_checkpoint_index_free);
  g_clear_pointer (&self->dumps, skerry_dumps_free);
  g_clear_pointer (&self->objects, skerry_objects_free);
}

void
skerry_checkpoint_store_free (SkerryCheckpointStore *self)
{
  unload (self);
  g_free (self->folder);
  g_free (self->index_file);
  g_free (self->stamps_file);
  g_free (self);
}

gboolean
skerry_checkpoint_store_exists (const char *folder)
{
  g_autofree char *file = g_build_filename (folder, INDEX_NAME, NULL);

  return g_file_test (file, G_FILE_TEST_EXISTS);
}

gboolean
skerry_checkpoint_store_prepare (SkerryCheckpointStore *self, const SkerryScope *scope, GError **error)
{
  g_autofree char *objects = g_build_filename (self->folder, "objects", NULL);
  g_autofree char *project = g_uri_escape_string (scope->project, "/", TRUE);

  if (self->deleted)
    return skerry_fail (error, SKERRY_ERROR_NOT_FOUND, _ ("The sandbox has been deleted."));
  /* The user may have deleted the folder to free disk space. */
  if (self->index != NULL && !skerry_checkpoint_store_exists (self->folder))
    unload (self);
  if (self->objects == NULL)
    self->objects = skerry_objects_open (objects, error);
  if (self->objects == NULL)
    return FALSE;
  if (self->dumps == NULL)
    self->dumps = skerry_dumps_new (self->objects);
  if (self->index == NULL)
    self->index = skerry_checkpoint_index_load (self->index_file, error);
  if (self->index == NULL)
    return FALSE;

  self->scope = scope;
  if (g_strcmp0 (self->index->project, project) != 0)
    {
      g_free (self->index->project);
      self->index->project = g_steal_pointer (&project);
      g_ptr_array_set_size (self->index->entries, 0);
      self->index->rules = (git_oid){ 0 };
      self->index->project_size = 0;
      g_clear_pointer (&self->latest, skerry_node_unref);
      g_clear_pointer (&self->rules, skerry_node_unref);
    }
  return TRUE;
}

static void
load_last_scan (SkerryCheckpointStore *self)
{
  GPtrArray *entries = self->index->entries;

  if (self->latest != NULL || entries->len == 0)
    return;

  SkerryCheckpointIndexEntry *last = entries->pdata[entries->len - 1];

  self->latest = skerry_node_read_tree (self->objects, &last->tree, NULL, NULL);
  if (self->latest != NULL)
    skerry_stamps_load (self->latest, self->stamps_file);
}

static SkerryNode *
scan_data (SkerryCheckpointStore *self, GError **error)
{
  SkerryNode *previous = skerry_node_get_child (self->latest, SKERRY_SUBTREE_DATA);
  g_autoptr (GPtrArray) services = skerry_node_list_new ();
  GHashTableIter iter;
  gpointer service;

  g_hash_table_iter_init (&iter, self->scope->sidecars);
  while (self->index->holds_data && g_hash_table_iter_next (&iter, &service, NULL))
    g_ptr_array_add (services,
                     skerry_dumps_save (self->dumps, self->scope, service, skerry_node_get_child (previous, service)));
  skerry_node_list_sort (services);
  return skerry_node_new_folder (self->objects, SKERRY_SUBTREE_DATA, S_IFDIR, services, previous, error);
}

static gboolean
add_subtree (GPtrArray *subtrees, SkerryNode *subtree)
{
  if (subtree != NULL)
    g_ptr_array_add (subtrees, subtree);
  return subtree != NULL;
}

typedef enum
{
  SCAN_ALL,
  SCAN_FILES,
  SCAN_ACCEPTING_RULES,
} ScanMode;

/* Brings self->latest up to date. */
static gboolean
scan_sandbox (SkerryCheckpointStore *self, ScanMode mode, GError **error)
{
  gboolean accept_rules = mode == SCAN_ACCEPTING_RULES || git_oid_is_zero (&self->index->rules);
  g_autoptr (GPtrArray) subtrees = skerry_node_list_new ();
  g_autoptr (GPtrArray) rules = skerry_node_list_new ();

  load_last_scan (self);
  if (!accept_rules && self->rules == NULL)
    self->rules = skerry_node_read_tree (self->objects, &self->index->rules, NULL, error);
  if (!accept_rules && self->rules == NULL)
    return FALSE;

  SkerryScan scan = { self->objects, self->scope, accept_rules ? NULL : self->rules, self->index->project_size, rules };

  /* The files come before the slow dumps, because after a prompt typed in the terminal the agent is already at work. */
  if (!add_subtree (subtrees,
                    skerry_scan_project (&scan, skerry_node_get_child (self->latest, SKERRY_SUBTREE_PROJECT), error)))
    return FALSE;
  /* A repository that is gone is no reason to leave the project without checkpoints. */
  if (self->scope->repository != NULL)
    add_subtree (subtrees,
                 skerry_scan_repository (&scan, skerry_node_get_child (self->latest, SKERRY_SUBTREE_REPOSITORY), NULL));

  SkerryNode *data = mode == SCAN_FILES ? skerry_node_get_child (self->latest, SKERRY_SUBTREE_DATA) : NULL;

  if (!add_subtree (subtrees, data != NULL ? skerry_node_ref (data) : scan_data (self, error)))
    return FALSE;
  skerry_node_list_sort (subtrees);
  skerry_node_list_sort (rules);

  g_autoptr (SkerryNode) tree = skerry_node_new_folder (self->objects, "", S_IFDIR, subtrees, self->latest, error);

  if (tree == NULL)
    return FALSE;
  if (accept_rules)
    {
      g_clear_pointer (&self->rules, skerry_node_unref);
      self->rules = skerry_node_new_folder (self->objects, "", S_IFDIR, rules, NULL, error);
      if (self->rules == NULL)
        return FALSE;
      self->index->rules = self->rules->oid;
    }

  g_clear_pointer (&self->latest, skerry_node_unref);
  self->latest = g_steal_pointer (&tree);
  self->rules_wait = scan.rules_wait;
  self->unsaved_effort += scan.effort;
  self->index->project_size = scan.size;
  self->index->store_size += skerry_objects_take_growth (self->objects);
  return TRUE;
}

static gboolean
save (SkerryCheckpointStore *self, GError **error)
{
  /* The index must never name an object that a power cut could lose. */
  if (!skerry_objects_flush (self->objects, error))
    return FALSE;
  return skerry_checkpoint_index_save (self->index, self->index_file, error);
}

static void
prune_and_save_stamps (SkerryCheckpointStore *self)
{
  g_autoptr (GHashTable) needed =
      skerry_prune (self->objects, self->index, &self->scope->limits, self->latest, self->rules);
  g_autoptr (GError) error = NULL;

  if (needed != NULL && save (self, &error))
    {
      g_debug ("Pruned the checkpoints in %s to %u", self->folder, self->index->entries->len);
      skerry_objects_sweep (self->objects, needed);
    }
  if (error != NULL)
    g_message ("Could not prune the checkpoints in %s: %s", self->folder, error->message);
  if (self->unsaved_effort > EFFORT_WORTH_SAVING)
    {
      skerry_stamps_save (self->latest, self->stamps_file);
      self->unsaved_effort = 0;
    }
}

/* Makes the last scan a checkpoint, and returns its ID or 0. */
static guint
record (SkerryCheckpointStore *self, SkerryCheckpointKind kind, const char *prompt, GError **error)
{
  guint id = skerry_checkpoint_index_add (self->index, kind, prompt, &self->latest->oid)->checkpoint.id;

  if (!save (self, error))
    {
      g_ptr_array_set_size (self->index->entries, self->index->entries->len - 1);
      return 0;
    }
  g_debug ("Took checkpoint %u (%s) in %s", id, skerry_checkpoint_kind_to_string (kind), self->folder);
  return id;
}

GPtrArray *
skerry_checkpoint_store_list (SkerryCheckpointStore *self)
{
  GPtrArray *list = g_ptr_array_new_with_free_func ((GDestroyNotify) skerry_checkpoint_free);

  for (guint i = 0; i < self->index->entries->len; i++)
    g_ptr_array_add (list, skerry_checkpoint_copy (self->index->entries->pdata[i]));
  return list;
}

gboolean
skerry_checkpoint_store_take (SkerryCheckpointStore *self, SkerryCheckpointKind kind, const char *prompt,
                              GError **error)
{
  if (kind == SKERRY_CHECKPOINT_FIRST && self->index->entries->len > 0)
    return TRUE;
  if (!scan_sandbox (self, SCAN_ALL, error))
    return FALSE;
  if (record (self, kind, prompt, error) == 0)
    return FALSE;
  prune_and_save_stamps (self);
  return TRUE;
}

gboolean
skerry_checkpoint_store_name_turn (SkerryCheckpointStore *self, const char *prompt, GError **error)
{
  SkerryCheckpointIndexEntry *entry = skerry_checkpoint_index_find (self->index, SKERRY_LAST_PROMPT, NULL);

  if (entry == NULL || entry->checkpoint.prompt[0] != '\0' ||
      skerry_checkpoint_index_find_end (self->index, entry) != NULL)
    return TRUE;
  g_free (entry->checkpoint.prompt);
  entry->checkpoint.prompt = skerry_checkpoint_shorten_prompt (prompt);
  return save (self, error);
}

typedef struct
{
  guint id;
  SkerryNode *before;
  SkerryNode *after;
  gboolean after_is_certain; /* The end of the turn was seen, or the user asked for everything since. */
} Span;

static void
clear_span (Span *span)
{
  g_clear_pointer (&span->before, skerry_node_unref);
  g_clear_pointer (&span->after, skerry_node_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Span, clear_span)

static gboolean
read_span (SkerryCheckpointStore *self, guint checkpoint, SkerrySpan extent, gboolean needs_scan, Span *span,
           GError **error)
{
  SkerryCheckpointIndexEntry *start = skerry_checkpoint_index_find (self->index, checkpoint, error);

  if (start == NULL)
    return FALSE;

  SkerryCheckpointIndexEntry *end =
      extent == SKERRY_SPAN_TURN ? skerry_checkpoint_index_find_end (self->index, start) : NULL;

  if (needs_scan || end == NULL)
    {
      /* A turn under way is scanned often, and dumping a database each time could hold up its migrations. */
      if (!scan_sandbox (self, needs_scan || extent == SKERRY_SPAN_SINCE ? SCAN_ALL : SCAN_FILES, error))
        return FALSE;
    }
  else if (self->rules == NULL)
    /* Only to learn whether new ignore rules wait for the user. It may fail: an old turn needs no project folder. */
    scan_sandbox (self, SCAN_FILES, NULL);

  span->id = start->checkpoint.id;
  span->after_is_certain =
      extent == SKERRY_SPAN_SINCE || (end != NULL && (end->checkpoint.kind == SKERRY_CHECKPOINT_IDLE ||
                                                      end->checkpoint.kind == SKERRY_CHECKPOINT_RESTORED));
  span->before = skerry_node_read_tree (self->objects, &start->tree, self->latest, error);
  if (span->before != NULL)
    span->after = end != NULL ? skerry_node_read_tree (self->objects, &end->tree, self->latest, error)
                              : skerry_node_ref (self->latest);
  return span->after != NULL;
}

SkerryDiff *
skerry_checkpoint_store_diff (SkerryCheckpointStore *self, guint checkpoint, SkerrySpan extent, gboolean with_patches,
                              GCancellable *cancellable, GError **error)
{
  g_auto (Span) span = { 0 };

  if (!read_span (self, checkpoint, extent, FALSE, &span, error))
    return NULL;

  SkerryDiff *diff =
      skerry_report_diff (self->objects, self->scope, span.before, span.after, with_patches, cancellable, error);

  if (diff != NULL)
    {
      diff->checkpoint = span.id;
      diff->ignore_rules_wait = self->rules_wait;
    }
  /* A scan stores objects too, so the store may have passed its limits. */
  if (self->latest != NULL && self->rules != NULL)
    prune_and_save_stamps (self);
  return diff;
}

char *
skerry_checkpoint_store_patch (SkerryCheckpointStore *self, SkerryDiff *diff, const SkerryChange *change,
                               GError **error)
{
  return skerry_report_patch (self->objects, change->label, g_hash_table_lookup (diff->sides, change), error);
}

SkerryOutcome *
skerry_checkpoint_store_restore (SkerryCheckpointStore *self, guint checkpoint, SkerrySpan extent, const char *path,
                                 SkerryConflictPolicy policy, GError **error)
{
  g_auto (Span) span = { 0 };

  if (!read_span (self, checkpoint, extent, TRUE, &span, error))
    return NULL;

  g_autoptr (SkerryNode) now = skerry_node_ref (self->latest);
  g_autoptr (SkerryOutcome) outcome = skerry_outcome_new ();
  SkerryRestoreRequest request = { self->objects, self->dumps,           self->scope, span.before, span.after,
                                   now,           span.after_is_certain, path,        policy };
  g_autoptr (SkerryRestore) restore = skerry_restore_new (&request, outcome, error);

  if (restore == NULL)
    return NULL;
  if (skerry_restore_has_work (restore))
    {
      g_autoptr (GError) failure = NULL;

      outcome->safety = record (self, SKERRY_CHECKPOINT_RESTORE, NULL, error);
      if (outcome->safety == 0)
        return NULL;
      skerry_restore_apply (restore);
      g_debug ("Restored %u paths from checkpoint %u in %s", outcome->restored->len, span.id, self->folder);
      /* If this checkpoint fails, nothing is lost: undoing the restore then asks about each file. */
      if (!skerry_checkpoint_store_take (self, SKERRY_CHECKPOINT_RESTORED, NULL, &failure))
        g_message ("Could not take a checkpoint after a restore: %s", failure->message);
    }
  return g_steal_pointer (&outcome);
}

gboolean
skerry_checkpoint_store_accept_ignore_rules (SkerryCheckpointStore *self, GError **error)
{
  if (!scan_sandbox (self, SCAN_ACCEPTING_RULES, error))
    return FALSE;

  /* After a restart the last checkpoint tells what is covered. Without a new one, the ignored files would be again. */
  return record (self, SKERRY_CHECKPOINT_MANUAL, NULL, error) != 0;
}

gboolean
skerry_checkpoint_store_get_holds_data (SkerryCheckpointStore *self)
{
  return self->index == NULL || self->index->holds_data;
}

gboolean
skerry_checkpoint_store_set_holds_data (SkerryCheckpointStore *self, gboolean holds_data, GError **error)
{
  self->index->holds_data = holds_data;
  return save (self, error);
}

void
skerry_checkpoint_store_delete (SkerryCheckpointStore *self)
{
  unload (self);
  self->deleted = TRUE;

  /* The index goes first, so that a crash cannot leave one that names missing objects. */
  g_unlink (self->index_file);
  skerry_remove_tree (self->folder);
  if (g_file_test (self->folder, G_FILE_TEST_EXISTS))
    g_message ("Could not remove all of the checkpoints in %s", self->folder);
  else
    g_debug ("Removed the checkpoints in %s", self->folder);
}
