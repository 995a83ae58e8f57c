#include "config.h"

#include "workspace/sync/skerry-carrier.h"

#include <glib/gi18n.h>
#include <sys/stat.h>

#include "base/skerry-paths.h"
#include "workspace/checkpoints/skerry-files.h"
#include "workspace/checkpoints/skerry-objects.h"
#include "workspace/journal/skerry-content.h"
#include "workspace/journal/skerry-waiting.h"
#include "workspace/sync/skerry-decision.h"
#include "workspace/sync/skerry-dependencies.h"
#include "workspace/sync/skerry-intents.h"
#include "workspace/sync/skerry-sqlite-files.h"
#include "workspace/sync/skerry-sqlite-log.h"
#include "workspace/sync/skerry-substitutes.h"

#define PROJECT SKERRY_SIDE_PROJECT
#define COPY SKERRY_SIDE_COPY

#define ATTEMPTS_TO_EMPTY 4
/* Two versions of a database and its log are compared in memory. */
#define MAX_COMPARED_SIZE (32 * SKERRY_CHUNK_SIZE)

struct _SkerryCarrier
{
  const SkerryRules *rules;
  SkerryJournal *journal;
  SkerryEndpoint *ends[SKERRY_N_SIDES];
  SkerryPending *pending;
  SkerryGitMirror *git;
  SkerryAliases *aliases;

  GHashTable *hidden;
  GHashTable *held;
  char *problems[SKERRY_N_SIDES]; /* By destination. */
  gboolean has_changed;
};

/* One difference on its way through a batch. */
typedef struct
{
  SkerryDifference *difference;
  gboolean is_over; /* Nothing more is done with it in this batch. */
  gboolean is_settled;
  gboolean goes_only_out;
  gboolean is_in_database;
  SkerryAgreement agreement;

  gboolean is_read[SKERRY_N_SIDES];
  SkerryVersion original; /* The project's, with all of its mode. */
  SkerryComparison comparison;
  SkerryDecision decision;
  gint64 conflict; /* The row that it added for the copy's version, or 0. */

  /* The one change that it asks of an endpoint. A removal has no version. */
  gboolean has_change;
  SkerryIntent change;
} Step;

typedef struct
{
  SkerryCarrier *carrier;
  SkerryBatchKind kind;
  Step *steps;
  Step *end;
} Batch;

static GHashTable *
set_new_take (GStrv paths)
{
  GHashTable *set = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (char **path = paths; *path != NULL; path++)
    g_hash_table_add (set, *path);
  g_free ((gpointer) paths);
  return set;
}

SkerryCarrier *
skerry_carrier_new (const SkerryRules *rules, SkerryJournal *journal, SkerryEndpoint *const ends[SKERRY_N_SIDES],
                    SkerryPending *pending, SkerryGitMirror *git, SkerryAliases *aliases)
{
  SkerryCarrier *self = g_new (SkerryCarrier, 1);

  *self = (SkerryCarrier){ rules, journal, { ends[PROJECT], ends[COPY] }, pending, git, aliases };
  self->hidden = set_new_take (skerry_baseline_list_hidden (journal));
  self->held = set_new_take (skerry_waiting_list_held (journal, FALSE));
  return self;
}

void
skerry_carrier_free (SkerryCarrier *self)
{
  g_hash_table_unref (self->hidden);
  g_hash_table_unref (self->held);
  g_free (self->problems[PROJECT]);
  g_free (self->problems[COPY]);
  g_free (self);
}

static SkerryHolding *
get_holding (Step *step, SkerrySide side)
{
  return side == PROJECT ? &step->comparison.project : &step->comparison.copy;
}

static gboolean
looks_changed (const Step *step, SkerrySide side)
{
  const SkerryFileState *state = &step->difference->sides[side];

  return state->stamp != step->agreement.stamps[side] || (state->flags & SKERRY_FILE_TOUCHED) ||
         (side == PROJECT && step->difference->needs_filter);
}

static void
try_again (Step *step)
{
  step->is_over = TRUE;
  step->difference->needs_stat = TRUE;
}

/* Leaves it until the next run, and tells the user why. */
static void
put_off (SkerryCarrier *self, Step *step, SkerrySide destination, int cause)
{
  g_autofree char *label = skerry_path_to_label (step->difference->path);
  char **problem = &self->problems[destination];

  try_again (step);
  step->difference->rests = TRUE;
  if (*problem != NULL || cause == EPIPE)
    return;
  if (cause == EBUSY && destination == PROJECT)
    *problem = g_strdup_printf (_ ("The sandbox’s change to “%s” waits until no program here has it open."), label);
  else if (cause == EBUSY)
    *problem = g_strdup_printf (_ ("Your change to “%s” waits until no program in the sandbox has it open."), label);
  else if (destination == PROJECT)
    *problem = g_strdup_printf (_ ("The sandbox’s change to “%s” waits inside: %s"), label, g_strerror (cause));
  else
    *problem = g_strdup_printf (_ ("“%s” could not be copied into the sandbox: %s"), label, g_strerror (cause));
}

static void
begin_step (SkerryCarrier *self, Step *step, SkerryDifference *difference)
{
  SkerryFlow flow = skerry_pending_get_flow (self->pending, difference->path);

  *step = (Step){ difference, .goes_only_out = flow == SKERRY_FLOW_OUT };
  if (flow == SKERRY_FLOW_NONE)
    {
      step->is_over = step->is_settled = TRUE;
      return;
    }

  step->agreement = skerry_baseline_get (self->journal, difference->path);
  for (SkerrySide side = 0; side < SKERRY_N_SIDES; side++)
    if (!difference->is_known[side] && step->agreement.stamps[side] != SKERRY_STAMP_ABSENT)
      difference->sides[side] =
          (SkerryFileState){ step->agreement.version.mode, .stamp = step->agreement.stamps[side] };
    else if (!difference->is_known[side])
      difference->sides[side] = (SkerryFileState){ 0 };

  if (step->goes_only_out && !looks_changed (step, COPY) && !difference->is_needed && !difference->needs_stat)
    step->is_over = step->is_settled = TRUE;
  /* In these two cases a side may differ from the agreement without being reported. */
  else if (step->goes_only_out || g_hash_table_contains (self->held, difference->path))
    difference->needs_stat = TRUE;
}

static void
stat_side (Batch *batch, SkerrySide side)
{
  SkerryCarrier *self = batch->carrier;
  gboolean asked[SKERRY_ENDPOINT_WINDOW] = { FALSE };

  for (Step *step = batch->steps; step < batch->end; step++)
    if ((asked[step - batch->steps] = !step->is_over && step->difference->needs_stat))
      skerry_endpoint_send (self->ends[side], SKERRY_SYNC_STAT, step->difference->path, 0, NULL);

  for (Step *step = batch->steps; step < batch->end; step++)
    {
      SkerryDifference *difference = step->difference;
      SkerryFileState state;

      if (!asked[step - batch->steps])
        continue;

      int status = skerry_endpoint_receive (self->ends[side], &state);

      if (status != 0)
        put_off (self, step, !side, status);
      else
        skerry_pending_report (self->pending, side, difference->path, &state);
      if (state.flags & SKERRY_FILE_OPAQUE)
        step->is_over = step->is_settled =
            skerry_pending_get_flow (self->pending, difference->path) == SKERRY_FLOW_NONE;
    }
}

static void
stat_sides (Batch *batch)
{
  stat_side (batch, PROJECT);
  stat_side (batch, COPY);
  for (Step *step = batch->steps; step < batch->end; step++)
    if (!step->is_over)
      step->difference->needs_stat = FALSE;
}

static gboolean
needs_reading (const Batch *batch, const Step *step, SkerrySide side)
{
  if (step->is_over || !skerry_mode_has_content (step->difference->sides[side].mode))
    return FALSE;
  if (looks_changed (step, side) || step->goes_only_out || batch->kind == SKERRY_BATCH_DATABASE)
    return TRUE;
  /* The project's may have to be saved. The copy's may be what the sandbox put in place of a substitute. */
  return side == PROJECT ? looks_changed (step, COPY) || step->difference->user_wins
                         : step->agreement.hidden && looks_changed (step, PROJECT);
}

static void
receive_content (SkerryCarrier *self, Step *step, SkerrySide side)
{
  SkerryHolding *holding = get_holding (step, side);
  SkerryFileState *known = &step->difference->sides[side];
  gboolean may_be_kept = side == COPY || looks_changed (step, COPY) || step->goes_only_out ||
                         (step->is_in_database && step->agreement.version.mode != 0 && !step->agreement.hidden);
  SkerryFileState state;
  int status = skerry_content_receive (may_be_kept ? self->journal : NULL, self->ends[side], &state, &holding->version,
                                       &holding->bytes);

  if (status == 0)
    {
      state.flags = known->flags;
      *known = state;
      step->difference->is_known[side] = TRUE;
    }
  else if (status == ESTALE || status == ENOENT || status == ENOTDIR)
    try_again (step);
  /* A file that the user cannot read either is not missed. It is reported again if that changes. */
  else if (status == EACCES && side == PROJECT && !looks_changed (step, COPY))
    step->is_over = step->is_settled = TRUE;
  else
    put_off (self, step, looks_changed (step, COPY) ? PROJECT : COPY, status);
}

static void
read_side (Batch *batch, SkerrySide side)
{
  SkerryCarrier *self = batch->carrier;

  for (Step *step = batch->steps; step < batch->end; step++)
    {
      guint64 size = step->difference->sides[side].size;

      /* It could not be saved, so there is no use in fetching it. */
      if (side == COPY && size > SKERRY_CHUNK_SIZE && needs_reading (batch, step, side) &&
          !skerry_journal_has_room (self->journal, size))
        put_off (self, step, PROJECT, ENOSPC);
      step->is_read[side] = needs_reading (batch, step, side);
      if (step->is_read[side])
        skerry_endpoint_send (self->ends[side], SKERRY_SYNC_READ, step->difference->path, 0, NULL);
    }
  for (Step *step = batch->steps; step < batch->end; step++)
    if (step->is_read[side])
      receive_content (self, step, side);
}

/* Puts the substitute in the project's holding if the file is a secret. */
static gboolean
hide (SkerryCarrier *self, Step *step)
{
  SkerryHolding *project = &step->comparison.project;
  const char *path = step->difference->path;
  const SkerryAgreement *agreement = &step->agreement;

  if (!S_ISREG (project->version.mode))
    return FALSE;
  if (!step->is_read[PROJECT])
    return agreement->hidden;
  /* The sandbox wrote these very bytes, or was given them under the same rules. */
  if (!step->difference->needs_filter &&
      ((!agreement->hidden && git_oid_equal (&project->version.oid, &agreement->version.oid)) ||
       (project->version.size > 0 && step->is_read[COPY] &&
        git_oid_equal (&project->version.oid, &step->comparison.copy.version.oid))))
    return FALSE;

  SkerrySubstitutes substitutes = { self->rules, self->git, self->aliases, self->hidden };
  g_autoptr (GBytes) substitute = skerry_substitutes_find (&substitutes, path, project->bytes);

  if (substitute == NULL)
    return FALSE;

  project->version.size = g_bytes_get_size (substitute);
  skerry_oid_compute (g_bytes_get_data (substitute, NULL), project->version.size, &project->version.oid);
  g_clear_pointer (&project->bytes, g_bytes_unref);
  project->bytes = g_steal_pointer (&substitute);
  return TRUE;
}

static void
compare (SkerryCarrier *self, Step *step)
{
  const SkerryDifference *difference = step->difference;
  SkerryComparison *comparison = &step->comparison;
  const SkerryVersion *agreed = &step->agreement.version;

  for (SkerrySide side = 0; side < SKERRY_N_SIDES; side++)
    if (!step->is_read[side])
      get_holding (step, side)->version = skerry_mode_has_content (difference->sides[side].mode)
                                              ? *agreed
                                              : (SkerryVersion){ difference->sides[side].mode };
  step->original = comparison->project.version;
  comparison->is_hidden = hide (self, step);

  for (SkerrySide side = 0; side < SKERRY_N_SIDES; side++)
    {
      SkerryHolding *holding = get_holding (step, side);
      guint32 mode = holding->version.mode = skerry_mode_tidy (holding->version.mode);
      /* A folder that has to be there again counts as new on the side that still has it. */
      gboolean is_revived = difference->is_needed && S_ISDIR (difference->sides[mode == 0 ? !side : side].mode) &&
                            difference->sides[mode == 0 ? side : !side].mode == 0;

      if (is_revived)
        holding->has_changed = mode != 0;
      else if (step->is_read[side] || looks_changed (step, side))
        holding->has_changed = !skerry_version_equal (&holding->version, agreed) ||
                               (mode != 0 && step->agreement.stamps[side] == SKERRY_STAMP_ABSENT);
      holding->has_new_time = step->is_read[side] && looks_changed (step, side) && !difference->needs_filter &&
                              holding->version.modified != agreed->modified;
    }
  comparison->journal = self->journal;
  comparison->path = difference->path;
  comparison->aliases = self->aliases;
  comparison->agreement = &step->agreement;
  comparison->user_wins = difference->user_wins && !step->goes_only_out;
  comparison->copy_wins = step->goes_only_out;
}

static void
decide (Step *step)
{
  g_clear_pointer (&step->decision.merged, g_bytes_unref);
  step->decision = skerry_decide (&step->comparison);
}

static gboolean
has_busy_file (const Batch *batch, SkerrySide side)
{
  for (const Step *step = batch->steps; step < batch->end; step++)
    if (step->difference->sides[side].flags & SKERRY_FILE_BUSY)
      return TRUE;
  return FALSE;
}

/* Whether the files on @side are still those that were read, which makes them one moment of the database. */
static gboolean
is_at_rest (const Batch *batch, SkerrySide side)
{
  for (const Step *step = batch->steps; step < batch->end; step++)
    {
      SkerryFileState state;

      if (step->is_over || skerry_endpoint_stat (batch->carrier->ends[side], step->difference->path, &state) != 0 ||
          state.stamp != step->difference->sides[side].stamp)
        return FALSE;
    }
  return TRUE;
}

/* For a batch in which no file holds a change. */
static gboolean
was_left_by_reader (const Batch *batch, const Step *step)
{
  return S_ISREG (batch->steps[0].agreement.version.mode) && step->decision.action != SKERRY_ACTION_AGREE &&
         !step->comparison.is_hidden && !step->agreement.hidden;
}

/* Reading a database makes an empty log and a shared index beside it, which SQLite can make anew. */
static gboolean
holds_change (const Batch *batch, Step *step, SkerrySide side)
{
  const SkerryHolding *holding = get_holding (step, side);

  return holding->has_changed && step->decision.action != SKERRY_ACTION_AGREE &&
         !g_str_has_suffix (step->difference->path, "-shm") &&
         (step == batch->steps || holding->version.size > 0 || step->agreement.version.size > 0);
}

/* Whether a program here has done no more than to write the agreed log into the database. */
static gboolean
was_only_checkpointed (const Batch *batch)
{
  SkerryJournal *journal = batch->carrier->journal;
  const Step *database = &batch->steps[0];
  const Step *log = &batch->steps[1];
  const Step *rollback = &batch->steps[SKERRY_N_SQLITE_FILES - 1];
  const SkerryHolding *now = &database->comparison.project;

  if (!S_ISREG (now->version.mode) || log->agreement.version.size == 0 || log->comparison.project.version.size > 0 ||
      rollback->comparison.project.has_changed ||
      MAX (now->version.size, MAX (database->agreement.version.size, log->agreement.version.size)) > MAX_COMPARED_SIZE)
    return FALSE;

  g_autoptr (GBytes) before = skerry_content_load_whole (journal, &database->agreement.version);
  g_autoptr (GBytes) commits = skerry_content_load_whole (journal, &log->agreement.version);
  g_autoptr (GBytes) after =
      now->bytes != NULL ? g_bytes_ref (now->bytes) : skerry_content_load_whole (journal, &now->version);

  return before != NULL && commits != NULL && after != NULL && skerry_sqlite_log_gives (before, commits, after);
}

/* A log that is put beside another version of its database corrupts it. */
static void
decide_as_one (Batch *batch)
{
  gboolean changed[SKERRY_N_SIDES] = { FALSE };

  /* The sandbox has a substitute for the database, so its log is not for the user's. */
  if (batch->steps[0].comparison.is_hidden)
    {
      for (Step *step = batch->steps; step < batch->end; step++)
        if (!step->is_over && step->decision.action != SKERRY_ACTION_IN && step->decision.action != SKERRY_ACTION_AGREE)
          step->is_over = step->is_settled = TRUE;
      return;
    }

  for (Step *step = batch->steps; step < batch->end; step++)
    if (step->is_settled)
      return;
    else
      {
        changed[PROJECT] |= holds_change (batch, step, PROJECT) && !step->goes_only_out;
        changed[COPY] |= holds_change (batch, step, COPY);
      }
  if (changed[PROJECT] && (changed[COPY] || has_busy_file (batch, COPY)) && was_only_checkpointed (batch))
    changed[PROJECT] = FALSE;

  SkerrySide destination = changed[COPY] && !changed[PROJECT] ? PROJECT : COPY;
  gboolean is_busy = (changed[PROJECT] || changed[COPY]) && has_busy_file (batch, destination);
  gboolean is_steady = !is_busy && is_at_rest (batch, !destination);

  for (Step *step = batch->steps; step < batch->end; step++)
    if (is_busy)
      put_off (batch->carrier, step, destination, EBUSY);
    else if (!is_steady)
      try_again (step);
    else if (changed[PROJECT] || changed[COPY])
      {
        step->comparison.user_wins = destination == COPY;
        step->comparison.copy_wins = destination == PROJECT;
        decide (step);
        step->decision.is_conflict = destination == COPY && changed[COPY] && step->decision.action == SKERRY_ACTION_IN;
      }
    /* Each side's readers keep their own, and are heard of again when they close it. */
    else if (was_left_by_reader (batch, step) && (has_busy_file (batch, PROJECT) || has_busy_file (batch, COPY)))
      step->is_over = step->is_settled = TRUE;
    else if (was_left_by_reader (batch, step))
      step->decision.is_conflict = FALSE;
}

static void
store (SkerryCarrier *self, const SkerryVersion *version, GBytes *bytes)
{
  if (bytes == NULL)
    return;
  skerry_content_store_blob (self->journal, &version->oid, bytes);
  skerry_journal_release (self->journal, &version->oid);
}

static void
set_agreement (SkerryCarrier *self, Step *step, const SkerryAgreement *agreement, GBytes *bytes)
{
  const char *path = step->difference->path;

  if (!git_oid_equal (&agreement->version.oid, &step->agreement.version.oid))
    skerry_journal_release (self->journal, &step->agreement.version.oid);
  if (S_ISREG (agreement->version.mode) && (skerry_is_mergeable (bytes) || skerry_sqlite_is_database (bytes)))
    skerry_content_store_blob (self->journal, &agreement->version.oid, bytes);
  skerry_baseline_set (self->journal, path, agreement);
  if (agreement->hidden)
    g_hash_table_add (self->hidden, g_strdup (path));
  else
    g_hash_table_remove (self->hidden, path);
  if (g_hash_table_remove (self->held, path))
    {
      skerry_waiting_drop_held (self->journal, path);
      self->has_changed = TRUE;
    }
}

/* Both sides stay as they are now, and @source has the version to remember. */
static void
agree (SkerryCarrier *self, Step *step, SkerrySide source)
{
  const SkerryFileState *sides = step->difference->sides;
  SkerryHolding *holding = get_holding (step, get_holding (step, source)->version.mode != 0 ? source : !source);
  SkerryAgreement agreement = { { sides[PROJECT].stamp, sides[COPY].stamp },
                                step->comparison.is_hidden,
                                holding->version };

  set_agreement (self, step, &agreement, holding->bytes);
  step->is_over = step->is_settled = TRUE;
}

static void
keep_for_user (SkerryCarrier *self, Step *step, SkerryWaitingKind kind)
{
  const SkerryHolding *copy = &step->comparison.copy;

  store (self, &copy->version, copy->bytes);
  step->conflict = skerry_waiting_add (self->journal, kind, step->difference->path, &copy->version);
  self->has_changed = TRUE;
}

static void
plan_change (Step *step)
{
  SkerryAction action = step->decision.action;
  SkerrySide destination = action == SKERRY_ACTION_IN ? COPY : PROJECT;
  SkerryVersion version = get_holding (step, !destination)->version;
  guint32 replaced = step->difference->sides[destination].mode;

  /* A folder and a file cannot replace each other in one step. */
  if (replaced != 0 && S_ISDIR (replaced) != S_ISDIR (version.mode))
    version = (SkerryVersion){ 0 };
  step->has_change = TRUE;
  step->change = (SkerryIntent){
    .side = destination,
    .expected = step->difference->sides[destination].stamp,
    .settles = action != SKERRY_ACTION_MERGE,
    .hidden = step->comparison.is_hidden && version.mode != 0,
    .version = version,
  };
}

/* Returns whether the journal must be on the disk before the change is made. */
static gboolean
prepare (Batch *batch, Step *step)
{
  SkerryCarrier *self = batch->carrier;
  SkerryIntent *change = &step->change;
  const char *path = step->difference->path;

  if (step->decision.action == SKERRY_ACTION_AGREE)
    {
      if (step->decision.is_conflict)
        keep_for_user (self, step, SKERRY_WAITING_CONFLICT);
      agree (self, step, PROJECT);
    }
  else if (step->decision.action == SKERRY_ACTION_HOLD)
    {
      keep_for_user (self, step, SKERRY_WAITING_HELD);
      g_hash_table_add (self->held, g_strdup (path));
      step->is_over = step->is_settled = TRUE;
    }
  else
    plan_change (step);
  /* Without its tag, the rest of the user's cache would be copied in. */
  if (step->goes_only_out && change->version.mode == 0 && g_str_has_suffix (path, "/CACHEDIR.TAG"))
    step->is_over = step->is_settled = TRUE;
  if (step->is_over || (batch->kind == SKERRY_BATCH_REMOVALS && change->version.mode != 0))
    {
      step->has_change = FALSE;
      return FALSE;
    }

  /* Nothing replaces a file that was not saved, and no file enters that was not filtered. */
  if (skerry_mode_has_content (step->original.mode) && !step->is_read[PROJECT])
    {
      step->difference->sides[PROJECT].flags |= SKERRY_FILE_TOUCHED;
      step->has_change = FALSE;
      return FALSE;
    }

  if (step->decision.is_conflict)
    keep_for_user (self, step, SKERRY_WAITING_CONFLICT);
  if (step->decision.merged != NULL)
    {
      change->version = (SkerryVersion){ step->decision.merged_mode, .modified = g_get_real_time () * 1000 };
      skerry_content_store (self->journal, step->decision.merged, &change->version);
    }
  else if (change->side == PROJECT && change->version.mode != 0)
    store (self, &change->version, step->comparison.copy.bytes);
  if (change->side == PROJECT)
    {
      store (self, &step->original, step->comparison.project.bytes);
      change->write = skerry_journal_begin_write (self->journal, path, &step->original, &change->version);
    }
  skerry_intents_add (self->journal, path, change);
  return step->decision.is_conflict || (change->side == PROJECT && skerry_mode_has_content (step->original.mode));
}

static void
send_change (SkerryCarrier *self, Step *step)
{
  const SkerryIntent *change = &step->change;
  const SkerryVersion *version = &change->version;
  const char *path = step->difference->path;
  SkerryEndpoint *end = self->ends[change->side];
  SkerryFileState state = { version->mode, SKERRY_FILE_UNLESS_BUSY, version->size, version->modified };
  GBytes *bytes = step->decision.merged ?: get_holding (step, !change->side)->bytes;

  if (version->mode == 0)
    skerry_endpoint_send (end, SKERRY_SYNC_REMOVE, path, change->expected, &state);
  else if (S_ISDIR (version->mode) || bytes != NULL)
    skerry_endpoint_send_put (end, path, change->expected, &state, bytes);
  else if (change->side == PROJECT)
    skerry_content_send (self->journal, end, path, change->expected, state.flags, version);
  else
    skerry_endpoint_send_from (end, path, change->expected, &state, self->ends[PROJECT], path,
                               step->difference->sides[PROJECT].stamp);
}

static void
note_change (SkerryCarrier *self, Step *step, const SkerryFileState *result)
{
  SkerryDifference *difference = step->difference;
  SkerrySide side = step->change.side;

  difference->sides[side] = *result;
  difference->is_known[side] = TRUE;
  difference->attempts = 0;
  if (side == COPY)
    skerry_dependencies_note_entered (self->journal, difference->path);
  if (step->decision.action == SKERRY_ACTION_MERGE)
    {
      SkerryAgreement agreement = { { SKERRY_STAMP_UNKNOWN, difference->sides[COPY].stamp },
                                    .version = step->comparison.copy.version };

      set_agreement (self, step, &agreement, step->comparison.copy.bytes);
    }
  else if (step->change.version.mode == 0 && difference->sides[!side].mode != 0)
    {
      /* The way is clear, and the other side's version is now a new one. */
      difference->is_known[!side] = TRUE;
      set_agreement (self, step, &(SkerryAgreement){ 0 }, NULL);
    }
  else
    agree (self, step, !side);
}

static gboolean
has_path_below (GHashTable *paths, const char *folder)
{
  GHashTableIter iter;
  gpointer path;

  for (g_hash_table_iter_init (&iter, paths); g_hash_table_iter_next (&iter, &path, NULL);)
    if (skerry_path_is_below (path, folder))
      return TRUE;
  return FALSE;
}

static void
note_full_folder (SkerryCarrier *self, Step *step)
{
  SkerryDifference *difference = step->difference;
  SkerrySide side = step->change.side;

  /* What is in it has had its turn to go, so it never travels or is held. */
  if (difference->sides[!side].mode != 0 && side == COPY && difference->attempts >= ATTEMPTS_TO_EMPTY)
    put_off (self, step, COPY, ENOTEMPTY);
  else if (difference->sides[!side].mode != 0)
    difference->user_wins = TRUE;
  /* It stays for the sake of what never travels, and the other side need not have it for that. */
  else if (step->goes_only_out || has_path_below (skerry_pending_get_opaque (self->pending, side), difference->path) ||
           (side == PROJECT && has_path_below (self->hidden, difference->path)))
    agree (self, step, side);
  else
    {
      difference->is_needed = TRUE;
      difference->user_wins = FALSE;
    }
}

/* The folders above it are missing, or a file is in the place of one. */
static void
note_missing_folder (SkerryCarrier *self, Step *step)
{
  g_autofree char *above = g_strdup (step->difference->path);

  try_again (step);
  for (char *slash; (slash = strrchr (above, '/')) != NULL;)
    {
      *slash = '\0';

      SkerryDifference *folder = skerry_pending_ensure (self->pending, above);

      folder->is_needed = folder->needs_stat = TRUE;
      step->difference->user_wins |= folder->user_wins && skerry_mode_has_content (folder->sides[PROJECT].mode);
    }
}

static void
receive_change (SkerryCarrier *self, Step *step)
{
  SkerryFileState result;
  int status = skerry_endpoint_receive (self->ends[step->change.side], &result);

  /* Whether it was made is found out after connecting again. */
  if (status == EPIPE)
    return;
  if (step->change.write != 0)
    {
      skerry_journal_end_write (self->journal, step->change.write, status == 0);
      self->has_changed |= status == 0;
    }
  /* The copy still has its version, and a log would be kept again at each try. A database's files are kept together. */
  if (status != 0 && step->conflict != 0 && !step->is_in_database)
    skerry_waiting_drop (self->journal, step->conflict);

  if (status == 0)
    note_change (self, step, &result);
  else if (status == ENOTEMPTY || status == EEXIST)
    note_full_folder (self, step);
  else if ((status == ENOENT || status == ENOTDIR) && step->change.version.mode != 0)
    note_missing_folder (self, step);
  else if (status == ESTALE || status == EISDIR || status == ENOENT || status == ENOTDIR)
    try_again (step);
  else
    put_off (self, step, step->change.side, status);
}

static gboolean
change_side (Batch *batch, SkerrySide side, GError **error)
{
  SkerryCarrier *self = batch->carrier;

  for (Step *step = batch->steps; step < batch->end; step++)
    if (step->has_change && step->change.side == side)
      send_change (self, step);
  for (Step *step = batch->steps; step < batch->end; step++)
    if (step->has_change && step->change.side == side)
      receive_change (self, step);
  return skerry_endpoint_check (self->ends[PROJECT], error) && skerry_endpoint_check (self->ends[COPY], error);
}

static gboolean
run_batch (Batch *batch, GError **error)
{
  SkerryCarrier *self = batch->carrier;
  gboolean must_last = FALSE;

  stat_sides (batch);
  read_side (batch, COPY);
  read_side (batch, PROJECT);
  for (Step *step = batch->steps; step < batch->end; step++)
    if (!step->is_over)
      {
        compare (self, step);
        decide (step);
      }
  if (batch->kind == SKERRY_BATCH_DATABASE)
    decide_as_one (batch);
  if (!skerry_endpoint_check (self->ends[PROJECT], error) || !skerry_endpoint_check (self->ends[COPY], error))
    return FALSE;

  for (Step *step = batch->steps; step < batch->end; step++)
    if (!step->is_over)
      must_last |= prepare (batch, step);
  if (!skerry_journal_commit (self->journal, must_last, error))
    return FALSE;
  if (!change_side (batch, COPY, error) || !change_side (batch, PROJECT, error))
    return FALSE;
  skerry_intents_clear (self->journal);
  skerry_journal_sweep (self->journal);
  return skerry_journal_commit (self->journal, FALSE, error);
}

gboolean
skerry_carrier_settle (SkerryCarrier *self, SkerryDifference *const *differences, guint count, SkerryBatchKind kind,
                       GError **error)
{
  g_return_val_if_fail (count <= SKERRY_ENDPOINT_WINDOW, FALSE);

  g_autofree Step *steps = g_new (Step, count);
  Batch batch = { self, kind, steps, steps + count };

  for (guint i = 0; i < count; i++)
    {
      begin_step (self, &steps[i], differences[i]);
      steps[i].is_in_database = kind == SKERRY_BATCH_DATABASE;
    }

  gboolean succeeded = run_batch (&batch, error);

  /* The intents stay, so that the next sync can tell what became of the whole batch. */
  if (!succeeded)
    skerry_journal_roll_back (self->journal);
  for (Step *step = steps; step < batch.end; step++)
    {
      g_clear_pointer (&step->comparison.project.bytes, g_bytes_unref);
      g_clear_pointer (&step->comparison.copy.bytes, g_bytes_unref);
      g_clear_pointer (&step->decision.merged, g_bytes_unref);
      if (step->is_settled)
        skerry_pending_remove (self->pending, step->difference);
    }
  return succeeded;
}

void
skerry_carrier_drop_stranded (SkerryCarrier *self)
{
  GHashTableIter iter;
  gpointer path;

  for (g_hash_table_iter_init (&iter, self->held); g_hash_table_iter_next (&iter, &path, NULL);)
    if (skerry_pending_get_flow (self->pending, path) == SKERRY_FLOW_NONE)
      {
        skerry_waiting_drop_held (self->journal, path);
        g_hash_table_iter_remove (&iter);
        self->has_changed = TRUE;
      }
}

GHashTable *
skerry_carrier_get_hidden (SkerryCarrier *self)
{
  return self->hidden;
}

char *
skerry_carrier_take_problem (SkerryCarrier *self, SkerrySide destination)
{
  return g_steal_pointer (&self->problems[destination]);
}

gboolean
skerry_carrier_take_changed (SkerryCarrier *self)
{
  gboolean has_changed = self->has_changed;

  self->has_changed = FALSE;
  return has_changed;
}
