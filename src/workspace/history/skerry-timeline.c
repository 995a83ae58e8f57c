#include "config.h"

#include "workspace/history/skerry-timeline.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "workspace/checkpoints/skerry-files.h"
#include "workspace/git/skerry-git-commits.h"
#include "workspace/history/skerry-branch.h"
#include "workspace/history/skerry-data-history.h"
#include "workspace/history/skerry-import.h"
#include "workspace/history/skerry-renames.h"
#include "workspace/history/skerry-restore.h"
#include "workspace/history/skerry-retention.h"
#include "workspace/history/skerry-review.h"
#include "workspace/journal/skerry-waiting.h"
#include "workspace/sync/skerry-baseline.h"

struct _SkerryTimeline
{
  SkerryWorkspace *workspace;
  char *folder;
  SkerryDataHistory *data;
  gboolean holds_data;
  gboolean is_erased;

  const SkerryCall *call;
  gboolean is_described;  /* The journal has what @call says. */
  SkerryProject *project; /* NULL if neither the owner nor the journal can tell. */
  git_oid latest_data;
};

/* The journal while it is locked. Leaving the block unlocks it. */
typedef struct
{
  SkerryWorkspace *workspace;
  SkerryJournal *journal;
} Lock;

static void
unlock (Lock *lock)
{
  if (g_steal_pointer (&lock->journal) != NULL)
    skerry_workspace_unlock_journal (lock->workspace);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Lock, unlock)

SkerryTimeline *
skerry_timeline_new (SkerryWorkspace *workspace)
{
  SkerryTimeline *self = g_new0 (SkerryTimeline, 1);

  self->workspace = workspace;
  self->folder = skerry_workspace_dup_folder (skerry_workspace_get_id (workspace));
  self->data = skerry_data_history_new (self->folder);
  self->holds_data = TRUE;
  return self;
}

void
skerry_timeline_free (SkerryTimeline *self)
{
  g_clear_pointer (&self->project, skerry_project_unref);
  skerry_data_history_free (self->data);
  g_free (self->folder);
  g_free (self);
}

void
skerry_timeline_prepare (SkerryTimeline *self, const SkerryCall *call)
{
  self->call = call;
  self->is_described = FALSE;
  g_clear_pointer (&self->project, skerry_project_unref);
  self->project = skerry_workspace_dup_project (self->workspace);
}

/* Blocks. It writes nothing if the value is the same. */
static void
update_setting (SkerryJournal *journal, const char *name, const char *value)
{
  g_autofree char *stored = skerry_journal_dup_text (journal, name);

  if (g_strcmp0 (stored, value) != 0)
    skerry_journal_set_text (journal, name, value);
}

static gboolean
has_services (SkerryTimeline *self)
{
  return self->holds_data && g_hash_table_size (self->call->scope->sidecars) > 0;
}

/* Blocks. Stores what the owner has said, and takes the rest from the journal. */
static void
describe (SkerryTimeline *self, SkerryJournal *journal)
{
  const SkerryCall *call = self->call;

  update_setting (journal, "id", skerry_workspace_get_id (self->workspace));
  if (call->name != NULL)
    {
      update_setting (journal, "origin", call->origin == SKERRY_ORIGIN_COMMANDS ? "1" : "0");
      update_setting (journal, "name", call->name);
      update_setting (journal, "server", call->server ?: "");
    }

  if (self->project != NULL)
    update_setting (journal, "folder", self->project->folder);
  else
    {
      g_autofree char *folder = skerry_journal_dup_text (journal, "folder");
      g_autofree char *server = skerry_journal_dup_text (journal, "server");

      if (folder != NULL && (server == NULL || server[0] == '\0'))
        self->project = skerry_project_new_local (folder);
    }

  self->holds_data = !skerry_journal_get_number (journal, "without-data");
  if (has_services (self))
    self->latest_data = skerry_checkpoint_table_get_data (journal, 0);
}

/* Blocks. Its member "journal" is NULL if that fails. */
static Lock
lock_journal (SkerryTimeline *self, GError **error)
{
  Lock lock = { self->workspace };

  if (self->is_erased)
    {
      skerry_fail (error, SKERRY_ERROR_NOT_FOUND, _ ("The sandbox has been deleted."));
      return lock;
    }
  lock.journal = skerry_workspace_lock_journal (self->workspace, error);
  if (lock.journal == NULL)
    return lock;

  if (!self->is_described && skerry_import_is_due (self->folder) &&
      !skerry_import_run (lock.journal, self->folder, error))
    {
      unlock (&lock);
      return lock;
    }
  if (!self->is_described)
    describe (self, lock.journal);
  self->is_described = TRUE;
  skerry_checkpoint_table_adopt_writes (lock.journal);
  return lock;
}

/* Blocks. */
static gboolean
commit_and_unlock (Lock *lock, GError **error)
{
  gboolean committed = skerry_journal_commit (lock->journal, FALSE, error);

  unlock (lock);
  return committed;
}

/* Blocks. What the journal has can be shown and restored even while nothing flows, so most callers go on anyway. */
static gboolean
catch_up (SkerryTimeline *self, GError **error)
{
  return !self->call->is_attached ||
         skerry_workspace_barrier (self->workspace, SKERRY_BARRIER_AFTER, NULL, self->call->cancellable, error);
}

/* Blocks. @state stays zero if there is no data to hold. */
static gboolean
save_data (SkerryTimeline *self, git_oid *state, GError **error)
{
  return !has_services (self) ||
         skerry_data_history_save (self->data, self->call->scope, &self->latest_data, state, error);
}

/* Blocks. Gives the checkpoint @id the data as it is now. */
static gboolean
attach_data (SkerryTimeline *self, guint id, git_oid *state, GError **error)
{
  if (!has_services (self))
    return TRUE;
  if (!save_data (self, state, error))
    return FALSE;

  g_auto (Lock) lock = lock_journal (self, error);

  if (lock.journal == NULL)
    return FALSE;
  skerry_checkpoint_table_set_data (lock.journal, id, state);
  return commit_and_unlock (&lock, error);
}

static gboolean
is_for_commands (SkerryTimeline *self)
{
  return self->call->origin == SKERRY_ORIGIN_COMMANDS;
}

/* Blocks. */
static gboolean
open_turn (SkerryTimeline *self, const char *label, SkerryTurnStart start, gboolean is_first, GError **error)
{
  g_auto (Lock) lock = lock_journal (self, error);
  git_oid state;

  if (lock.journal == NULL)
    return FALSE;

  guint id = is_first && start != SKERRY_TURN_RESUMED ? 0 : skerry_checkpoint_table_find_open_turn (lock.journal);
  gboolean is_new = id == 0;
  gboolean is_command = is_for_commands (self) || start == SKERRY_TURN_COMMAND;
  g_autofree char *line = skerry_checkpoint_shorten_prompt (label);

  if (is_new)
    id = skerry_checkpoint_table_add (lock.journal, is_command ? SKERRY_CHECKPOINT_COMMAND : SKERRY_CHECKPOINT_PROMPT,
                                      label);
  else if (start != SKERRY_TURN_RESUMED)
    skerry_journal_run (lock.journal, "UPDATE checkpoints SET turns = turns + 1 WHERE id = ?", "i", (gint64) id);
  /* Where a prompt overlaps a command, the user looks for the prompt. */
  if (!is_new && !is_command)
    skerry_journal_run (lock.journal,
                        "UPDATE checkpoints SET kind = 'prompt', prompt = ? WHERE id = ? AND kind = 'command'", "ti",
                        line, (gint64) id);
  if (self->call->scope->is_mounted)
    skerry_journal_run (lock.journal, "UPDATE checkpoints SET unrecorded = 1 WHERE id = ?", "i", (gint64) id);
  return commit_and_unlock (&lock, error) && (!is_new || attach_data (self, id, &state, error));
}

/* Blocks. */
static gboolean
bring_in (SkerryTimeline *self, SkerryProgress *progress, GError **error)
{
  return !self->call->is_attached ||
         skerry_workspace_barrier (self->workspace, SKERRY_BARRIER_BEFORE, progress, self->call->cancellable, error);
}

gboolean
skerry_timeline_begin_turn (SkerryTimeline *self, const char *label, SkerryTurnStart start, gboolean is_first,
                            SkerryProgress *progress, GError **error)
{
  /* A command sandbox is made again whenever it is needed, under the same ID. */
  if (is_for_commands (self))
    {
      self->is_erased = FALSE;
      skerry_journals_revive (skerry_workspace_get_id (self->workspace));
    }
  if (start == SKERRY_TURN_JOINED || start == SKERRY_TURN_RESUMED)
    return open_turn (self, label, start, is_first, error) && bring_in (self, progress, error);
  return bring_in (self, progress, error) && open_turn (self, label, start, is_first, error);
}

/* Blocks. Returns whether space was short. */
static gboolean
make_room (SkerryTimeline *self, SkerryJournal *journal)
{
  guint64 excess = skerry_retention_get_excess (self->folder);

  if (excess > 0)
    skerry_retention_make_room (journal, excess);
  return excess > 0;
}

/* Blocks. Changes may wait because old build output has filled the disk. */
static gboolean
bring_out (SkerryTimeline *self, GError **error)
{
  g_autoptr (GError) failure = NULL;

  catch_up (self, &failure);
  if (self->call->is_attached && skerry_workspace_has_unsent (self->workspace))
    {
      g_auto (Lock) lock = lock_journal (self, NULL);

      if (lock.journal != NULL && make_room (self, lock.journal) && commit_and_unlock (&lock, NULL))
        return catch_up (self, error);
    }
  if (failure == NULL)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

/* Blocks. Notes what an undo has to know of the turn that started at @id, which changed something. */
static gboolean
note_changes (SkerryTimeline *self, guint id, gboolean changed_data, GError **error)
{
  g_autofree char *branch = self->project != NULL ? skerry_branch_read (self->project, NULL) : NULL;
  g_auto (Lock) lock = lock_journal (self, error);

  if (lock.journal == NULL)
    return FALSE;
  skerry_journal_run (lock.journal, "UPDATE checkpoints SET changed = ?, changed_data = ? WHERE id = ?", "iii",
                      g_get_real_time (), (gint64) changed_data, (gint64) id);
  skerry_journal_run (lock.journal, "UPDATE checkpoints SET branch = ? WHERE id >= ?", "ti", branch ?: "", (gint64) id);
  make_room (self, lock.journal);
  return commit_and_unlock (&lock, error);
}

/* Blocks. Drops the checkpoints around a command that turned out to have changed no data either. */
static gboolean
drop_command (SkerryTimeline *self, guint start, guint end, GError **error)
{
  g_auto (Lock) lock = lock_journal (self, error);

  if (lock.journal == NULL)
    return FALSE;
  if (!skerry_checkpoint_table_has_writes (lock.journal, start))
    skerry_journal_run (lock.journal, "DELETE FROM checkpoints WHERE id IN (?, ?)", "ii", (gint64) start, (gint64) end);
  return commit_and_unlock (&lock, error);
}

/* Blocks. */
static gboolean
close_turn (SkerryTimeline *self, GError **error)
{
  g_auto (Lock) lock = lock_journal (self, error);

  if (lock.journal == NULL)
    return FALSE;

  guint start = skerry_checkpoint_table_find_open_turn (lock.journal);
  gboolean has_writes = start != 0 && skerry_checkpoint_table_has_writes (lock.journal, start);
  gboolean is_command = skerry_journal_run (lock.journal, "SELECT kind = 'command' FROM checkpoints WHERE id = ?", "i",
                                            (gint64) start) != 0;
  gboolean is_empty = is_command && !has_writes && !has_services (self);

  if (is_empty)
    skerry_journal_run (lock.journal, "DELETE FROM checkpoints WHERE id = ?", "i", (gint64) start);
  if (start == 0 || is_empty)
    return commit_and_unlock (&lock, error);

  git_oid before = skerry_checkpoint_table_get_data (lock.journal, start);
  git_oid after = { 0 };
  guint end =
      skerry_checkpoint_table_add (lock.journal, is_command ? SKERRY_CHECKPOINT_EXITED : SKERRY_CHECKPOINT_IDLE, NULL);

  if (!commit_and_unlock (&lock, error) || !attach_data (self, end, &after, error))
    return FALSE;

  gboolean changed_data = skerry_data_history_differs (self->data, &before, &after);

  if (has_writes || changed_data)
    return note_changes (self, start, changed_data, error);
  return !is_command || drop_command (self, start, end, error);
}

gboolean
skerry_timeline_end_turn (SkerryTimeline *self, gboolean is_last, GError **error)
{
  gboolean is_out = bring_out (self, error);

  return (!is_last || close_turn (self, is_out ? error : NULL)) && is_out;
}

gboolean
skerry_timeline_name_turn (SkerryTimeline *self, const char *label, GError **error)
{
  g_auto (Lock) lock = lock_journal (self, error);
  g_autofree char *line = skerry_checkpoint_shorten_prompt (label);

  if (lock.journal == NULL)
    return FALSE;
  skerry_journal_run (lock.journal, "UPDATE checkpoints SET prompt = ? WHERE id = ? AND prompt = ''", "ti", line,
                      (gint64) skerry_checkpoint_table_find_open_turn (lock.journal));
  return commit_and_unlock (&lock, error);
}

gboolean
skerry_timeline_take (SkerryTimeline *self, SkerryCheckpointKind kind, const char *prompt, GError **error)
{
  if (kind != SKERRY_CHECKPOINT_FIRST && !catch_up (self, error))
    return FALSE;

  g_auto (Lock) lock = lock_journal (self, error);
  git_oid state;

  if (lock.journal == NULL)
    return FALSE;
  if (kind == SKERRY_CHECKPOINT_FIRST && skerry_journal_run (lock.journal, "SELECT 1 FROM checkpoints", "") != 0)
    return commit_and_unlock (&lock, error);

  guint id = skerry_checkpoint_table_add (lock.journal, kind, prompt);

  return commit_and_unlock (&lock, error) && attach_data (self, id, &state, error);
}

GPtrArray *
skerry_timeline_list (SkerryTimeline *self, GError **error)
{
  catch_up (self, NULL);

  g_auto (Lock) lock = lock_journal (self, error);
  g_autoptr (GPtrArray) list = lock.journal != NULL ? skerry_checkpoint_table_list (lock.journal) : NULL;

  return list != NULL && commit_and_unlock (&lock, error) ? g_steal_pointer (&list) : NULL;
}

GPtrArray *
skerry_timeline_list_commits (SkerryTimeline *self, GError **error)
{
  catch_up (self, NULL);

  g_auto (Lock) lock = lock_journal (self, error);
  g_autoptr (GPtrArray) commits = lock.journal != NULL ? skerry_git_commits_list (lock.journal) : NULL;

  return commits != NULL && commit_and_unlock (&lock, error) ? g_steal_pointer (&commits) : NULL;
}

GStrv
skerry_timeline_list_hidden (SkerryTimeline *self, GError **error)
{
  catch_up (self, NULL);

  g_auto (Lock) lock = lock_journal (self, error);
  g_auto (GStrv) paths = lock.journal != NULL ? skerry_baseline_list_hidden (lock.journal) : NULL;

  return paths != NULL && commit_and_unlock (&lock, error) ? g_steal_pointer (&paths) : NULL;
}

/* Blocks. */
static SkerrySelection *
select_span (SkerryTimeline *self, guint checkpoint, SkerrySpan span, gboolean for_undo, GError **error)
{
  g_auto (Lock) lock = lock_journal (self, error);
  g_autoptr (SkerrySelection) selection =
      lock.journal != NULL ? skerry_selection_new (lock.journal, checkpoint, span, for_undo, error) : NULL;

  if (selection == NULL)
    return NULL;
  if (!for_undo)
    skerry_selection_mark_undone (selection, lock.journal);
  if (!commit_and_unlock (&lock, error))
    return NULL;
  skerry_renames_pair (self->workspace, selection->deltas);
  return g_steal_pointer (&selection);
}

static void
add_unrecorded (GPtrArray *omissions)
{
  skerry_omissions_add (
      omissions, _ ("The project’s files"),
      _ ("The sandbox had the project itself instead of a copy, so not all of its changes were recorded"),
      SKERRY_CHANGE_MODIFIED);
}

SkerryDiff *
skerry_timeline_diff (SkerryTimeline *self, guint checkpoint, SkerrySpan span, SkerryDiffFlags flags, GError **error)
{
  catch_up (self, NULL);

  g_autoptr (SkerrySelection) selection = select_span (self, checkpoint, span, FALSE, error);
  g_autoptr (SkerryDiff) diff = skerry_diff_new ();
  SkerryReport report = { self->workspace, diff, flags };

  if (selection == NULL)
    return NULL;
  /* A turn under way is looked at often, and dumping a database each time could hold up its migrations. */
  if (selection->data_end == SKERRY_DATA_END_NOW && !git_oid_is_zero (&selection->data_before) &&
      !save_data (self, &selection->data_after, error))
    return NULL;
  if (!skerry_data_history_report (self->data, &selection->data_before, &selection->data_after, &report, error))
    return NULL;
  if (!skerry_report_add_deltas (&report, selection->deltas, self->call->cancellable, error))
    return NULL;

  skerry_report_finish (&report);
  if (selection->is_unrecorded)
    add_unrecorded (diff->uncovered);
  skerry_data_history_list_uncovered (self->call->scope, diff->uncovered);
  diff->checkpoint = selection->checkpoint;
  diff->description = g_strdup (selection->description);
  diff->turns = selection->turns;
  diff->earlier = selection->earlier;
  return g_steal_pointer (&diff);
}

/* Blocks. Makes sure that the project is known, and that nothing is left to import. */
static gboolean
open_journal (SkerryTimeline *self, GError **error)
{
  g_auto (Lock) lock = lock_journal (self, error);

  return lock.journal != NULL && commit_and_unlock (&lock, error);
}

SkerryDiff *
skerry_timeline_list_waiting (SkerryTimeline *self, gboolean with_patches, GError **error)
{
  g_autoptr (SkerryDiff) diff = skerry_diff_new ();
  SkerryReport report = { self->workspace, diff, with_patches ? SKERRY_DIFF_PATCHES : SKERRY_DIFF_PLAIN };

  catch_up (self, NULL);
  if (!open_journal (self, error) || !skerry_review_list (&report, self->project, self->call->cancellable, error))
    return NULL;
  return g_steal_pointer (&diff);
}

char *
skerry_timeline_patch (SkerryTimeline *self, SkerryDiff *diff, const SkerryChange *change, GError **error)
{
  return open_journal (self, error) ? skerry_report_patch (self->workspace, diff, change, error) : NULL;
}

/* Blocks. */
static SkerryEndpoint *
open_project (SkerryTimeline *self, SkerryFileState *root, GError **error)
{
  if (self->project == NULL)
    {
      skerry_fail (error, SKERRY_ERROR_UNAVAILABLE,
                   _ ("The project is on another machine, and no sandbox there is left to reach it."));
      return NULL;
    }

  const char *folder = self->project->folder;
  g_autoptr (SkerryEndpoint) project = skerry_project_open (self->project, folder, NULL, error);

  if (project == NULL)
    return NULL;

  int status = skerry_endpoint_stat (project, "", root);

  if (!skerry_endpoint_check (project, error))
    return NULL;
  if (status == ENOENT)
    skerry_fail (error, SKERRY_ERROR_FAILED,
                 _ ("The folder %s is gone. Make an empty one there to restore its files from a checkpoint."), folder);
  else if (status != 0)
    skerry_fail (error, SKERRY_ERROR_FAILED, _ ("Could not open the folder %s: %s"), folder, g_strerror (status));
  return status == 0 ? g_steal_pointer (&project) : NULL;
}

SkerryOutcome *
skerry_timeline_answer (SkerryTimeline *self, GArray *ids, gboolean accept, GError **error)
{
  g_autoptr (SkerryEndpoint) project = NULL;
  SkerryFileState root;

  catch_up (self, NULL);
  if (!open_journal (self, error))
    return NULL;
  if (accept && (project = open_project (self, &root, error)) == NULL)
    return NULL;

  SkerryOutcome *outcome = skerry_review_answer (self->workspace, project, ids, error);

  catch_up (self, NULL);
  return outcome;
}

/* One restore on its way. */
typedef struct
{
  SkerrySelection *selection;
  SkerryConflictPolicy policy;
  SkerryOutcome *outcome;
  gboolean is_whole;

  git_oid data_now;
  GPtrArray *data_plan;
  guint n_lost;
  guint end; /* The checkpoint after it. */
} Undo;

/* Blocks. Takes back the files, or only those at @path. That and the checkpoints around it are one step for the sync.
 */
static gboolean
restore_files (SkerryTimeline *self, Undo *undo, const char *path, GError **error)
{
  SkerryOutcome *outcome = undo->outcome;
  SkerryFileState root;
  g_autoptr (SkerryEndpoint) project = open_project (self, &root, error);

  if (project == NULL)
    return FALSE;

  g_autofree char *branch = skerry_branch_read (self->project, project);
  g_auto (Lock) lock = lock_journal (self, error);
  g_autoptr (SkerryRestore) restore = lock.journal != NULL ? skerry_restore_new (lock.journal, project, undo->selection,
                                                                                 path, undo->policy, outcome, error)
                                                           : NULL;

  if (restore == NULL)
    return FALSE;

  gboolean has_work = skerry_restore_has_work (restore) || undo->data_plan->len > 0;

  if (has_work)
    skerry_selection_list_warnings (undo->selection, undo->is_whole, branch, root.stamp, outcome->warnings);
  outcome->asks = undo->policy == SKERRY_CONFLICTS_ASK && outcome->conflicts->len + outcome->warnings->len > 0;
  if (outcome->asks || !has_work)
    return TRUE;

  outcome->safety = skerry_checkpoint_table_add (lock.journal, SKERRY_CHECKPOINT_RESTORE, NULL);
  skerry_checkpoint_table_set_data (lock.journal, outcome->safety, &undo->data_now);
  skerry_journal_run (lock.journal, "UPDATE checkpoints SET branch = ?, project = ?, changed_data = ? WHERE id = ?",
                      "tiii", branch ?: "", (gint64) root.stamp, (gint64) (undo->data_plan->len > 0),
                      (gint64) outcome->safety);
  if (!skerry_journal_commit (lock.journal, TRUE, error))
    return FALSE;
  skerry_restore_apply (restore);
  undo->end = skerry_checkpoint_table_add (lock.journal, SKERRY_CHECKPOINT_RESTORED, NULL);
  return TRUE;
}

/* Blocks. A failure here loses nothing, so it is only logged. */
static void
finish_restore (SkerryTimeline *self, Undo *undo, gboolean is_named)
{
  SkerryOutcome *outcome = undo->outcome;
  g_autoptr (GError) error = NULL;
  git_oid state;

  skerry_data_history_load (self->data, self->call->scope, undo->data_plan, outcome);
  if (undo->end != 0 && !attach_data (self, undo->end, &state, &error))
    g_message ("Could not take a checkpoint after a restore: %s", error->message);

  /* The next undo goes further back, unless it could finish this one. */
  if (!undo->is_whole || (is_named && outcome->safety == 0) ||
      (outcome->left->len > undo->n_lost && undo->policy != SKERRY_CONFLICTS_SKIP))
    return;

  g_auto (Lock) lock = lock_journal (self, NULL);

  if (lock.journal != NULL)
    skerry_checkpoint_table_mark_undone (lock.journal, outcome->safety, undo->selection->ids);
}

/* Blocks. Plans for the data, and gives in @file_path which files are meant: NULL for all, and "/" for none. */
static gboolean
plan_data (SkerryTimeline *self, Undo *undo, const char *typed, char **file_path, GError **error)
{
  const SkerrySelection *selection = undo->selection;
  g_autofree char *path =
      typed != NULL
          ? skerry_restore_resolve_path (selection, self->project != NULL ? self->project->folder : "/", typed)
          : g_strdup ("");

  if (path == NULL && !skerry_data_history_is_path (typed))
    {
      g_autofree char *label = skerry_path_to_label (typed);

      skerry_fail (error, SKERRY_ERROR_NOT_FOUND, _ ("“%s” is not among the changes."), label);
      return FALSE;
    }
  if (!save_data (self, &undo->data_now, error))
    return FALSE;

  undo->is_whole = path != NULL && path[0] == '\0';
  if (path != NULL && !undo->is_whole)
    undo->data_plan = g_ptr_array_new ();
  else
    undo->data_plan =
        skerry_data_history_plan (self->data, self->call->scope, selection, &undo->data_now,
                                  undo->is_whole ? NULL : typed, undo->policy, undo->outcome, &undo->n_lost, error);
  if (!undo->is_whole)
    *file_path = g_strdup (path ?: "/");
  return undo->data_plan != NULL;
}

/* Blocks. Why a change may still come out of the sandbox, or NULL if none waits there. */
static char *
catch_up_for_restore (SkerryTimeline *self)
{
  g_autoptr (GError) error = NULL;

  if (!catch_up (self, &error))
    return g_strdup (error->message);

  g_auto (Lock) lock = lock_journal (self, NULL);

  return lock.journal != NULL ? skerry_waiting_dup_unsent (lock.journal) : NULL;
}

SkerryOutcome *
skerry_timeline_restore (SkerryTimeline *self, guint checkpoint, SkerrySpan span, const char *path,
                         SkerryConflictPolicy policy, GError **error)
{
  g_autofree char *stuck = catch_up_for_restore (self);
  g_autoptr (SkerrySelection) selection = select_span (self, checkpoint, span, TRUE, error);
  g_autoptr (SkerryOutcome) outcome = skerry_outcome_new ();
  g_autofree char *file_path = NULL;
  Undo undo = { selection, policy, outcome };

  if (selection == NULL)
    return NULL;
  outcome->description = g_strdup (selection->description);
  outcome->checkpoint = selection->checkpoint;
  if (stuck != NULL)
    skerry_omissions_add (outcome->left, _ ("What may still wait in the sandbox"), stuck, SKERRY_CHANGE_NONE);
  if (selection->is_unrecorded && path == NULL)
    {
      add_unrecorded (outcome->left);
      undo.n_lost++;
    }
  if (path == NULL)
    skerry_data_history_list_uncovered (self->call->scope, outcome->uncovered);
  if (selection->checkpoint == 0)
    return g_steal_pointer (&outcome);
  if (!plan_data (self, &undo, path, &file_path, error))
    return NULL;

  g_autoptr (GPtrArray) data_plan = undo.data_plan;

  if (!restore_files (self, &undo, file_path, error))
    return NULL;
  if (!outcome->asks)
    finish_restore (self, &undo, checkpoint != SKERRY_LAST_PROMPT);
  if (outcome->safety != 0)
    catch_up (self, NULL);
  return g_steal_pointer (&outcome);
}

gboolean
skerry_timeline_get_holds_data (SkerryTimeline *self)
{
  return self->holds_data;
}

gboolean
skerry_timeline_set_holds_data (SkerryTimeline *self, gboolean holds_data, GError **error)
{
  g_auto (Lock) lock = lock_journal (self, error);

  if (lock.journal == NULL)
    return FALSE;
  skerry_journal_set_number (lock.journal, "without-data", !holds_data);
  if (!commit_and_unlock (&lock, error))
    return FALSE;
  self->holds_data = holds_data;
  return TRUE;
}

gboolean
skerry_timeline_prune (SkerryTimeline *self, GError **error)
{
  if (!g_file_test (self->folder, G_FILE_TEST_EXISTS))
    return TRUE;

  g_autoptr (GArray) states = g_array_new (FALSE, FALSE, sizeof (git_oid));
  g_auto (Lock) lock = lock_journal (self, error);

  if (lock.journal == NULL)
    return FALSE;
  skerry_retention_expire (lock.journal, g_get_real_time () / G_USEC_PER_SEC);
  make_room (self, lock.journal);

  sqlite3_stmt *row = skerry_journal_query (lock.journal, "SELECT DISTINCT data FROM checkpoints", "");

  while (skerry_journal_step (lock.journal, row))
    {
      git_oid state = skerry_column_oid (row, 0);

      g_array_append_val (states, state);
    }
  /* A power cut must not bring back checkpoints whose dumps are gone. */
  if (!skerry_journal_commit (lock.journal, TRUE, error))
    return FALSE;
  unlock (&lock);
  skerry_data_history_sweep (self->data, states);
  return TRUE;
}

/* Blocks. Whether there is anything to show or to restore. If that cannot be told, there may be. */
static gboolean
is_worth_keeping (SkerryTimeline *self)
{
  if (!g_file_test (self->folder, G_FILE_TEST_EXISTS))
    return FALSE;

  g_auto (Lock) lock = lock_journal (self, NULL);

  if (lock.journal == NULL)
    return !self->is_erased;

  /* It goes with the copy. */
  skerry_waiting_set_unsent (lock.journal, NULL);

  gboolean has_rows =
      skerry_journal_run (lock.journal, "SELECT 1 FROM writes UNION ALL SELECT 1 FROM waiting", "") != 0;

  return !commit_and_unlock (&lock, NULL) || has_rows;
}

void
skerry_timeline_retire (SkerryTimeline *self, gboolean erase)
{
  self->is_erased = erase || !is_worth_keeping (self);
  skerry_journals_retire (skerry_workspace_get_id (self->workspace), self->is_erased);
}
