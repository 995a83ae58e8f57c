#include "config.h"

#include "changes/vault/skerry-vault.h"

#include "base/skerry-error.h"
#include "base/skerry-paths.h"
#include "changes/vault/skerry-prune.h"
#include "changes/vault/skerry-restore.h"
#include "changes/vault/skerry-scan.h"
#include "changes/vault/skerry-sidecar-data.h"
#include "changes/vault/skerry-stamps.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

#define JOURNAL_NAME "checkpoints.json"
/* Below this much reading, saving the stamps would cost more than it could spare. */
#define EFFORT_WORTH_SAVING (32 * 1000 * 1000)

struct _SkerryVault
{
  char *folder;
  char *journal_file;
  char *stamps_file;
  gboolean deleted;
  const SkerryScope *scope;
  SkerryObjects *objects;
  SkerryJournal *journal;
  SkerryNode *latest; /* From the last look. */
  SkerryNode *rules;
  gboolean rules_wait;
  guint64 unsaved_effort;
};

SkerryVault *
skerry_vault_new (const char *folder)
{
  SkerryVault *self = g_new0 (SkerryVault, 1);

  self->folder = g_strdup (folder);
  self->journal_file = g_build_filename (folder, JOURNAL_NAME, NULL);
  self->stamps_file = g_build_filename (folder, "stamps", NULL);
  return self;
}

/* The next call starts from what is on the disk. */
static void
forget (SkerryVault *self)
{
  g_clear_pointer (&self->latest, skerry_node_unref);
  g_clear_pointer (&self->rules, skerry_node_unref);
  g_clear_pointer (&self->journal, skerry_journal_free);
  g_clear_pointer (&self->objects, skerry_objects_free);
}

void
skerry_vault_free (SkerryVault *self)
{
  forget (self);
  g_free (self->folder);
  g_free (self->journal_file);
  g_free (self->stamps_file);
  g_free (self);
}

gboolean
skerry_vault_exists (const char *folder)
{
  g_autofree char *file = g_build_filename (folder, JOURNAL_NAME, NULL);

  return g_file_test (file, G_FILE_TEST_EXISTS);
}

gboolean
skerry_vault_prepare (SkerryVault *self, const SkerryScope *scope, GError **error)
{
  g_autofree char *objects = g_build_filename (self->folder, "objects", NULL);
  g_autofree char *project = g_uri_escape_string (scope->project, "/", TRUE);

  if (self->deleted)
    return skerry_fail (error, SKERRY_ERROR_NOT_FOUND, _ ("The sandbox has been deleted."));
  /* Somebody removed the store to make room. */
  if (self->journal != NULL && !skerry_vault_exists (self->folder))
    forget (self);
  if (self->objects == NULL && (self->objects = skerry_objects_open (objects, error)) == NULL)
    return FALSE;
  if (self->journal == NULL && (self->journal = skerry_journal_load (self->journal_file, error)) == NULL)
    return FALSE;

  self->scope = scope;
  if (g_strcmp0 (self->journal->project, project) != 0)
    {
      g_free (self->journal->project);
      self->journal->project = g_steal_pointer (&project);
      g_ptr_array_set_size (self->journal->entries, 0);
      self->journal->rules = (git_oid){ 0 };
      self->journal->project_size = 0;
      g_clear_pointer (&self->latest, skerry_node_unref);
      g_clear_pointer (&self->rules, skerry_node_unref);
    }
  return TRUE;
}

static void
recall_last_look (SkerryVault *self)
{
  GPtrArray *entries = self->journal->entries;

  if (self->latest != NULL || entries->len == 0)
    return;

  SkerryJournalEntry *last = entries->pdata[entries->len - 1];

  self->latest = skerry_node_read_tree (self->objects, &last->tree, NULL, NULL);
  if (self->latest != NULL)
    skerry_stamps_load (self->latest, self->stamps_file);
}

static SkerryNode *
look_at_service (SkerryVault *self, const char *service, const char *container, SkerryNode *previous, GError **error)
{
  g_autoptr (GError) failure = NULL;

  if (container == NULL)
    return skerry_node_new (service, S_IFREG, SKERRY_GAP_NOT_RUNNING);

  g_autoptr (GBytes) dump =
      skerry_sidecar_data_dump (self->scope->docker, service, container, self->scope->limits.file_size, &failure);

  if (dump != NULL)
    return skerry_node_new_file (self->objects, service, S_IFREG, dump, previous, error);
  g_debug ("No data from %s: %s", service, failure->message);
  return skerry_node_new (service, S_IFREG,
                          g_error_matches (failure, SKERRY_ERROR, SKERRY_ERROR_TOO_LARGE) ? SKERRY_GAP_TOO_LARGE
                                                                                          : SKERRY_GAP_NO_ANSWER);
}

static SkerryNode *
look_at_data (SkerryVault *self, GError **error)
{
  SkerryNode *previous = skerry_node_get_child (self->latest, SKERRY_PART_DATA);
  g_autoptr (GPtrArray) services = skerry_node_list_new ();
  GHashTableIter iter;
  gpointer service;
  gpointer container;

  g_hash_table_iter_init (&iter, self->scope->sidecars);
  while (self->journal->holds_data && g_hash_table_iter_next (&iter, &service, &container))
    {
      SkerryNode *node = look_at_service (self, service, container, skerry_node_get_child (previous, service), error);

      if (node == NULL)
        return NULL;
      g_ptr_array_add (services, node);
    }
  skerry_node_list_sort (services);
  return skerry_node_new_folder (self->objects, SKERRY_PART_DATA, S_IFDIR, services, previous, error);
}

static gboolean
add_part (GPtrArray *parts, SkerryNode *part)
{
  if (part != NULL)
    g_ptr_array_add (parts, part);
  return part != NULL;
}

typedef enum
{
  LOOK_AT_ALL,
  LOOK_AT_FILES,
  LOOK_ACCEPTING_RULES,
} Look;

/* Brings self->latest up to date. */
static gboolean
look (SkerryVault *self, Look how, GError **error)
{
  gboolean accept_rules = how == LOOK_ACCEPTING_RULES || git_oid_is_zero (&self->journal->rules);
  g_autoptr (GPtrArray) parts = skerry_node_list_new ();
  g_autoptr (GPtrArray) rules = skerry_node_list_new ();

  recall_last_look (self);
  if (!accept_rules && self->rules == NULL &&
      (self->rules = skerry_node_read_tree (self->objects, &self->journal->rules, NULL, error)) == NULL)
    return FALSE;

  SkerryScan scan = { self->objects, self->scope, accept_rules ? NULL : self->rules, self->journal->project_size,
                      rules };

  /* Files first: after a prompt typed in the terminal, the agent is already at work. */
  if (!add_part (parts, skerry_scan_project (&scan, skerry_node_get_child (self->latest, SKERRY_PART_PROJECT), error)))
    return FALSE;
  /* A repository that is gone is no reason to leave the project without checkpoints. */
  if (self->scope->repository != NULL)
    add_part (parts,
              skerry_scan_repository (&scan, skerry_node_get_child (self->latest, SKERRY_PART_REPOSITORY), NULL));

  SkerryNode *data = how == LOOK_AT_FILES ? skerry_node_get_child (self->latest, SKERRY_PART_DATA) : NULL;

  if (!add_part (parts, data != NULL ? skerry_node_ref (data) : look_at_data (self, error)))
    return FALSE;
  skerry_node_list_sort (parts);
  skerry_node_list_sort (rules);

  g_autoptr (SkerryNode) tree = skerry_node_new_folder (self->objects, "", S_IFDIR, parts, self->latest, error);

  if (tree == NULL)
    return FALSE;
  if (accept_rules)
    {
      g_clear_pointer (&self->rules, skerry_node_unref);
      if ((self->rules = skerry_node_new_folder (self->objects, "", S_IFDIR, rules, NULL, error)) == NULL)
        return FALSE;
      self->journal->rules = self->rules->oid;
    }

  g_clear_pointer (&self->latest, skerry_node_unref);
  self->latest = g_steal_pointer (&tree);
  self->rules_wait = scan.rules_wait;
  self->unsaved_effort += scan.effort;
  self->journal->project_size = scan.size;
  self->journal->store_size += skerry_objects_take_growth (self->objects);
  return TRUE;
}

static gboolean
save (SkerryVault *self, GError **error)
{
  return skerry_objects_flush (self->objects, error) && skerry_journal_save (self->journal, self->journal_file, error);
}

static void
tidy (SkerryVault *self)
{
  g_autoptr (GHashTable) needed =
      skerry_prune (self->objects, self->journal, &self->scope->limits, self->latest, self->rules);

  if (needed != NULL && save (self, NULL))
    skerry_objects_sweep (self->objects, needed);
  if (self->unsaved_effort > EFFORT_WORTH_SAVING)
    {
      skerry_stamps_save (self->latest, self->stamps_file);
      self->unsaved_effort = 0;
    }
}

/* Makes the last look a checkpoint, and returns its ID or 0. */
static guint
record (SkerryVault *self, SkerryCheckpointKind kind, const char *prompt, GError **error)
{
  guint id = skerry_journal_add (self->journal, kind, prompt, &self->latest->oid)->checkpoint.id;

  if (save (self, error))
    return id;
  g_ptr_array_set_size (self->journal->entries, self->journal->entries->len - 1);
  return 0;
}

GPtrArray *
skerry_vault_list (SkerryVault *self)
{
  GPtrArray *list = g_ptr_array_new_with_free_func ((GDestroyNotify) skerry_checkpoint_free);

  for (guint i = 0; i < self->journal->entries->len; i++)
    g_ptr_array_add (list, skerry_checkpoint_copy (self->journal->entries->pdata[i]));
  return list;
}

gboolean
skerry_vault_take (SkerryVault *self, SkerryCheckpointKind kind, const char *prompt, GError **error)
{
  if (kind == SKERRY_CHECKPOINT_FIRST && self->journal->entries->len > 0)
    return TRUE;
  if (!look (self, LOOK_AT_ALL, error) || record (self, kind, prompt, error) == 0)
    return FALSE;
  tidy (self);
  return TRUE;
}

gboolean
skerry_vault_name_turn (SkerryVault *self, const char *prompt, GError **error)
{
  SkerryJournalEntry *entry = skerry_journal_find (self->journal, SKERRY_LAST_PROMPT, NULL);

  if (entry == NULL || entry->checkpoint.prompt[0] != '\0' || skerry_journal_find_end (self->journal, entry) != NULL)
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
  gboolean after_is_certain; /* All that differs is the doing of that turn, or the user means all of it. */
} Span;

static void
clear_span (Span *span)
{
  g_clear_pointer (&span->before, skerry_node_unref);
  g_clear_pointer (&span->after, skerry_node_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Span, clear_span)

static gboolean
read_span (SkerryVault *self, guint checkpoint, SkerrySpan extent, gboolean needs_look, Span *span, GError **error)
{
  SkerryJournalEntry *start = skerry_journal_find (self->journal, checkpoint, error);

  if (start == NULL)
    return FALSE;

  SkerryJournalEntry *end = extent == SKERRY_SPAN_TURN ? skerry_journal_find_end (self->journal, start) : NULL;

  if (needs_look || end == NULL)
    {
      /* A turn under way is looked at often, and a dump could hold up its migrations. */
      if (!look (self, needs_look || extent == SKERRY_SPAN_SINCE ? LOOK_AT_ALL : LOOK_AT_FILES, error))
        return FALSE;
    }
  else if (self->rules == NULL)
    /* Only to learn whether ignore rules wait. An old turn can be shown without the folder. */
    look (self, LOOK_AT_FILES, NULL);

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
skerry_vault_diff (SkerryVault *self, guint checkpoint, SkerrySpan extent, gboolean with_patches,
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
  /* Looking stores objects too. */
  if (self->latest != NULL && self->rules != NULL)
    tidy (self);
  return diff;
}

char *
skerry_vault_patch (SkerryVault *self, SkerryDiff *diff, const SkerryChange *change, GError **error)
{
  return skerry_report_patch (self->objects, change->label, g_hash_table_lookup (diff->sides, change), error);
}

SkerryOutcome *
skerry_vault_restore (SkerryVault *self, guint checkpoint, SkerrySpan extent, const char *path,
                      SkerryConflictPolicy policy, GError **error)
{
  g_auto (Span) span = { 0 };

  if (!read_span (self, checkpoint, extent, TRUE, &span, error))
    return NULL;

  g_autoptr (SkerryNode) now = skerry_node_ref (self->latest);
  g_autoptr (SkerryOutcome) outcome = skerry_outcome_new ();
  SkerryRestoreRequest request = { self->objects, self->scope,           span.before, span.after,
                                   now,           span.after_is_certain, path,        policy };
  g_autoptr (SkerryRestore) restore = skerry_restore_new (&request, outcome, error);

  if (restore == NULL)
    return NULL;
  if (skerry_restore_has_work (restore))
    {
      if ((outcome->safety = record (self, SKERRY_CHECKPOINT_RESTORE, NULL, error)) == 0)
        return NULL;
      skerry_restore_apply (restore);
      /* Without this one, undoing the restore asks about each file; nothing is lost. */
      skerry_vault_take (self, SKERRY_CHECKPOINT_RESTORED, NULL, NULL);
    }
  return g_steal_pointer (&outcome);
}

gboolean
skerry_vault_accept_ignore_rules (SkerryVault *self, GError **error)
{
  /* Recorded, since after a restart the last checkpoint tells what was covered. */
  return look (self, LOOK_ACCEPTING_RULES, error) && record (self, SKERRY_CHECKPOINT_MANUAL, NULL, error) != 0;
}

gboolean
skerry_vault_get_holds_data (SkerryVault *self)
{
  return self->journal == NULL || self->journal->holds_data;
}

gboolean
skerry_vault_set_holds_data (SkerryVault *self, gboolean holds_data, GError **error)
{
  self->journal->holds_data = holds_data;
  return save (self, error);
}

void
skerry_vault_delete (SkerryVault *self)
{
  forget (self);
  self->deleted = TRUE;
  g_unlink (self->journal_file);
  skerry_remove_tree (self->folder);
}
