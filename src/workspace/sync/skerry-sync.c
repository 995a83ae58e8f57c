#include "config.h"

#include "workspace/sync/skerry-sync.h"

#include <glib/gi18n.h>
#include <sys/stat.h>

#include "base/skerry-error.h"
#include "base/skerry-paths.h"
#include "base/skerry-values.h"
#include "workspace/journal/skerry-content.h"
#include "workspace/journal/skerry-waiting.h"
#include "workspace/sync/skerry-carrier.h"
#include "workspace/sync/skerry-intents.h"
#include "workspace/sync/skerry-room.h"
#include "workspace/sync/skerry-seed.h"
#include "workspace/sync/skerry-sqlite-files.h"

#define PROJECT SKERRY_SIDE_PROJECT
#define COPY SKERRY_SIDE_COPY

/* For a path that keeps changing, or whose folder does. It is then left for the next run. */
#define MAX_ATTEMPTS 6
#define MAX_ROUNDS 40
#define MAX_BATCH_SIZE (8 * SKERRY_CHUNK_SIZE)
/* What the container reports takes memory here, so there is an end to it. A long path counts as several. */
#define MAX_PENDING 5000000
#define LONG_PATH 512

struct _SkerrySync
{
  SkerrySyncSetup setup;
  SkerryEndpoint *ends[SKERRY_N_SIDES];
  SkerryPending *pending;
  SkerryGitMirror *git;
  SkerryAliases *aliases;
  SkerryCarrier *carrier; /* NULL until the first run. */
  char *problem;
  char *git_problem;

  SkerrySide reporting;
  guint64 n_reported[SKERRY_N_SIDES];
  guint64 project_identity;
  gboolean is_first_copy;
  gboolean rules_are_applied;
  guint n_at_start; /* Pending when the run under way began. */
};

SkerrySync *
skerry_sync_new (const SkerrySyncSetup *setup)
{
  SkerrySync *self = g_new (SkerrySync, 1);

  *self = (SkerrySync){ *setup, { setup->project_end, setup->copy_end } };
  self->pending = skerry_pending_new (setup->rules);
  self->aliases = skerry_aliases_new (&self->setup);
  self->git = skerry_git_mirror_new (setup->project, setup->rules, setup->journal, setup->project_end, setup->copy_end,
                                     setup->cancellable);
  return self;
}

void
skerry_sync_free (SkerrySync *self)
{
  g_clear_pointer (&self->carrier, skerry_carrier_free);
  skerry_git_mirror_free (self->git);
  skerry_aliases_free (self->aliases);
  skerry_pending_free (self->pending);
  g_free (self->problem);
  g_free (self->git_problem);
  g_free (self);
}

static void
entry_cb (const char *path, const SkerryFileState *state, gpointer user_data)
{
  SkerrySync *self = user_data;
  GHashTable *opaque = skerry_pending_get_opaque (self->pending, self->reporting);

  self->n_reported[self->reporting] += 1 + strlen (path) / LONG_PATH;
  if (self->n_reported[self->reporting] > MAX_PENDING)
    return;
  if (g_str_equal (path, ".git") || g_str_has_suffix (path, "/.git"))
    skerry_git_mirror_note (self->git, path, self->reporting == PROJECT, state->mode != 0);
  if (self->reporting == PROJECT && S_ISLNK (state->mode))
    skerry_aliases_note_link (self->aliases, path);
  if (g_hash_table_size (opaque) <= MAX_PENDING && skerry_pending_count (self->pending) <= MAX_PENDING)
    skerry_pending_report (self->pending, self->reporting, path, state);
}

static gboolean
check_side (SkerrySync *self, SkerrySide side, int status, GError **error)
{
  const char *folder = side == PROJECT ? self->setup.project->folder : SKERRY_WORKSPACE;

  if (!skerry_endpoint_check (self->ends[side], error))
    return FALSE;
  if (status == ENOENT || status == ESTALE)
    return skerry_fail (error, SKERRY_ERROR_UNAVAILABLE,
                        _ ("The folder %s is gone or was moved. Changes wait in the sandbox until it is back."),
                        folder);
  if (status != 0)
    return skerry_fail (error, SKERRY_ERROR_FAILED, _ ("Could not open the folder %s: %s"), folder,
                        g_strerror (status));
  if (self->n_reported[side] > MAX_PENDING || skerry_pending_count (self->pending) > MAX_PENDING)
    return skerry_fail (error, SKERRY_ERROR_TOO_LARGE, _ ("The folder %s has more than five million files."), folder);
  return TRUE;
}

static gboolean
take_reports (SkerrySync *self, gboolean of_everything, GError **error)
{
  for (SkerrySide side = 0; side < SKERRY_N_SIDES; side++)
    {
      SkerryFileFlags flags = side == COPY && self->setup.rules->for_commands ? SKERRY_WATCH_CACHES : 0;

      self->reporting = side;
      self->n_reported[side] = 0;

      int status = of_everything ? skerry_endpoint_watch (self->ends[side], flags, entry_cb, self)
                                 : skerry_endpoint_take_changes (self->ends[side], entry_cb, self);

      if (!check_side (self, side, status, error))
        return FALSE;
    }
  return TRUE;
}

static void
look_at_held (SkerrySync *self, gboolean only_answered)
{
  g_auto (GStrv) paths = skerry_waiting_list_held (self->setup.journal, only_answered);

  for (char **path = paths; *path != NULL; path++)
    skerry_pending_ensure (self->pending, *path)->needs_stat = TRUE;
}

static gboolean
list_everything (SkerrySync *self, GError **error)
{
  skerry_pending_clear (self->pending);
  return take_reports (self, TRUE, error);
}

/* Without its old files, a new copy would read as the deletion of everything. */
static void
start_afresh_if_new (SkerrySync *self, guint64 identity)
{
  SkerryJournal *journal = self->setup.journal;

  if (identity == (guint64) skerry_journal_get_number (journal, "copy") && self->n_reported[COPY] > 0)
    return;
  g_debug ("The copy of %s starts afresh", self->setup.project->folder);
  skerry_baseline_clear (journal);
  skerry_waiting_orphan_held (journal);
  skerry_journal_run (journal, "DELETE FROM seeds", "");
  skerry_journal_set_number (journal, "copy", (gint64) identity);
  skerry_journal_set_number (journal, "copied", FALSE);
}

static gboolean
is_other_project (SkerrySync *self)
{
  guint64 known = skerry_journal_get_number (self->setup.journal, "project");

  return known != 0 && known != self->project_identity && !skerry_baseline_is_empty (self->setup.journal);
}

static gboolean
rules_have_changed (SkerrySync *self)
{
  g_autofree char *stored = skerry_journal_dup_text (self->setup.journal, "rules");
  g_autofree char *current = skerry_rules_dup_fingerprint (self->setup.rules);

  return g_strcmp0 (stored, current) != 0;
}

/* Says whether a link has given a file a secret's name, so that what has entered must be filtered again. */
static gboolean
follow_links (SkerrySync *self)
{
  if (!skerry_aliases_update (self->aliases))
    return FALSE;
  skerry_journal_set_text (self->setup.journal, "rules", "");
  self->rules_are_applied = FALSE;
  return TRUE;
}

/* What the sandbox removed while it was left out was not the user's, so it is copied in again. */
static void
refill_what_was_left_out (SkerrySync *self, GPtrArray *differences)
{
  SkerryJournal *journal = self->setup.journal;
  g_autofree char *before = skerry_journal_dup_text (journal, "left-out");
  g_autofree char *now = g_strjoinv ("\n", self->setup.rules->left_out);
  g_auto (GStrv) paths = g_strsplit (before ?: "", "\n", -1);

  if (g_str_equal (before ?: "", now))
    return;
  for (char **path = paths; *path != NULL; path++)
    for (guint i = 0; i < differences->len; i++)
      {
        const SkerryDifference *difference = differences->pdata[i];

        if (difference->sides[COPY].mode != 0 || !skerry_path_is_within (difference->path, *path) ||
            skerry_pending_get_flow (self->pending, difference->path) == SKERRY_FLOW_NONE)
          continue;

        SkerryAgreement agreement = skerry_baseline_get (journal, difference->path);

        skerry_journal_release (journal, &agreement.version.oid);
        skerry_baseline_set (journal, difference->path, &(SkerryAgreement){ 0 });
      }
  skerry_journal_set_text (journal, "left-out", now);
}

static gboolean
compare_listings (SkerrySync *self, guint64 free_space, GError **error)
{
  gboolean is_other = is_other_project (self);

  /* That is how a mount point looks without its disk. A command names its folder each time, so it may well be new. */
  if (is_other && self->n_reported[PROJECT] == 0 && !self->setup.rules->for_commands)
    return check_side (self, PROJECT, ESTALE, error);

  follow_links (self);
  skerry_pending_compare (self->pending, self->setup.journal, rules_have_changed (self));

  g_autoptr (GPtrArray) differences = skerry_pending_list (self->pending);

  refill_what_was_left_out (self, differences);
  /* What was done to the old project is kept for the user, and not done to this one. */
  for (guint i = 0; is_other && i < differences->len; i++)
    ((SkerryDifference *) differences->pdata[i])->user_wins = TRUE;
  look_at_held (self, FALSE);
  return !(self->is_first_copy || is_other) || skerry_room_check (differences, self->setup.rules, free_space, error);
}

static gboolean
start (SkerrySync *self, GError **error)
{
  SkerryJournal *journal = self->setup.journal;
  SkerryFileState roots[SKERRY_N_SIDES];

  for (SkerrySide side = 0; side < SKERRY_N_SIDES; side++)
    {
      if (!check_side (self, side, skerry_endpoint_stat (self->ends[side], "", &roots[side]), error))
        return FALSE;
      skerry_endpoint_set_rules (self->ends[side], self->setup.rules->carried, self->setup.rules->left_out);
    }
  self->project_identity = roots[PROJECT].stamp;
  skerry_intents_resolve (journal, self->ends);
  if (!list_everything (self, error))
    return FALSE;

  start_afresh_if_new (self, roots[COPY].stamp);
  self->is_first_copy = !skerry_journal_get_number (journal, "copied");
  if (!compare_listings (self, roots[COPY].size, error))
    return FALSE;
  self->carrier = skerry_carrier_new (self->setup.rules, journal, self->ends, self->pending, self->git, self->aliases);
  return skerry_journal_commit (journal, FALSE, error);
}

static gboolean
find_changes (SkerrySync *self, GError **error)
{
  if (!take_reports (self, FALSE, error))
    return FALSE;
  look_at_held (self, TRUE);
  if (!follow_links (self) && !skerry_pending_needs_listing (self->pending))
    return TRUE;
  return list_everything (self, error) && compare_listings (self, G_MAXUINT64, error);
}

/* It spares new and edited files from being read in both passes. */
static gboolean
may_need_removal (SkerrySync *self, const SkerryDifference *difference)
{
  if (difference->needs_stat || difference->user_wins)
    return TRUE;

  SkerryAgreement agreement = skerry_baseline_get (self->setup.journal, difference->path);

  for (SkerrySide side = 0; side < SKERRY_N_SIDES && agreement.version.mode != 0; side++)
    {
      guint32 mode = difference->sides[side].mode;

      if (difference->is_known[side] && (mode == 0 || S_ISDIR (mode) != S_ISDIR (agreement.version.mode)))
        return TRUE;
    }
  return FALSE;
}

static gboolean
is_folder (const SkerryDifference *difference)
{
  return difference != NULL && (S_ISDIR (difference->sides[PROJECT].mode) || S_ISDIR (difference->sides[COPY].mode));
}

static GHashTable *
find_databases (SkerrySync *self, GPtrArray *differences)
{
  GHashTable *databases = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; i < differences->len; i++)
    {
      const SkerryDifference *difference = differences->pdata[i];
      g_autofree char *database = skerry_sqlite_dup_database (difference->path);

      if (database != NULL && !is_folder (difference) && !is_folder (skerry_pending_find (self->pending, database)))
        g_hash_table_add (databases, g_steal_pointer (&database));
    }
  return databases;
}

static gboolean
is_in_database (GHashTable *databases, const char *path)
{
  g_autofree char *database = g_hash_table_size (databases) > 0 ? skerry_sqlite_dup_database (path) : NULL;

  return g_hash_table_contains (databases, database ?: path);
}

static gboolean
is_due (const SkerryDifference *difference)
{
  return !difference->rests && difference->attempts < MAX_ATTEMPTS;
}

static gboolean
settle_batch (SkerrySync *self, GPtrArray *batch, SkerryBatchKind kind, GError **error)
{
  guint left = skerry_pending_count (self->pending);

  if (self->n_at_start > SKERRY_ENDPOINT_WINDOW && left < self->n_at_start)
    self->setup.report_progress (self->is_first_copy ? _ ("Copying the project") : _ ("Copying changes"),
                                 1 - (double) left / self->n_at_start, self->setup.user_data);

  gboolean settled = batch->len == 0 ||
                     skerry_carrier_settle (self->carrier, (SkerryDifference **) batch->pdata, batch->len, kind, error);

  g_ptr_array_set_size (batch, 0);
  return settled;
}

/* Removals go from the deepest path up, and everything else from the top down. */
static gboolean
run_pass (SkerrySync *self, SkerryBatchKind kind, GHashTable *databases, GError **error)
{
  g_autoptr (GPtrArray) differences = skerry_pending_list (self->pending);
  g_autoptr (GPtrArray) batch = g_ptr_array_new ();
  gboolean is_removing = kind == SKERRY_BATCH_REMOVALS;
  guint64 size = 0;

  for (guint i = 0; i < differences->len; i++)
    {
      SkerryDifference *difference = differences->pdata[is_removing ? differences->len - 1 - i : i];

      if (!is_due (difference) || is_in_database (databases, difference->path) ||
          (is_removing && !may_need_removal (self, difference)))
        continue;
      difference->attempts += !is_removing;
      g_ptr_array_add (batch, difference);
      size += difference->sides[PROJECT].size + difference->sides[COPY].size;
      if (batch->len < SKERRY_ENDPOINT_WINDOW && size < MAX_BATCH_SIZE)
        continue;
      if (!settle_batch (self, batch, kind, error))
        return FALSE;
      size = 0;
    }
  return settle_batch (self, batch, kind, error);
}

static gboolean
settle_databases (SkerrySync *self, GHashTable *databases, GError **error)
{
  g_autoptr (GPtrArray) batch = g_ptr_array_new ();
  GHashTableIter iter;
  gpointer database;

  for (g_hash_table_iter_init (&iter, databases); g_hash_table_iter_next (&iter, &database, NULL);)
    {
      gboolean all_are_due = TRUE;

      for (gsize i = 0; i < SKERRY_N_SQLITE_FILES; i++)
        {
          g_autofree char *path = g_strconcat (database, skerry_sqlite_suffixes[i], NULL);
          SkerryDifference *difference = skerry_pending_ensure (self->pending, path);

          all_are_due &= is_due (difference);
          difference->attempts += is_due (difference);
          difference->needs_stat = TRUE;
          g_ptr_array_add (batch, difference);
        }
      if (!all_are_due)
        g_ptr_array_set_size (batch, 0);
      if (!settle_batch (self, batch, SKERRY_BATCH_DATABASE, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
settle (SkerrySync *self, GError **error)
{
  self->n_at_start = skerry_pending_count (self->pending);
  for (guint round = 0; round < MAX_ROUNDS; round++)
    {
      g_autoptr (GPtrArray) differences = skerry_pending_list (self->pending);
      g_autoptr (GHashTable) databases = find_databases (self, differences);
      gboolean has_work = FALSE;

      for (guint i = 0; i < differences->len; i++)
        {
          SkerryDifference *difference = differences->pdata[i];

          if (round == 0)
            difference->attempts = difference->rests = 0;
          has_work |= is_due (difference);
        }
      if (!has_work)
        break;
      /* A database may have to make way for the removal of its folder, or wait for that to be made. */
      if (!settle_databases (self, databases, error) || !run_pass (self, SKERRY_BATCH_REMOVALS, databases, error) ||
          !run_pass (self, SKERRY_BATCH_ANYTHING, databases, error))
        return FALSE;
    }
  return TRUE;
}

/* Until these are stored, another start looks at everything in the same way again. */
static void
note_started (SkerrySync *self)
{
  skerry_journal_set_number (self->setup.journal, "project", (gint64) self->project_identity);
  skerry_journal_set_number (self->setup.journal, "copied", TRUE);
  self->is_first_copy = FALSE;
}

static void
note_rules_applied (SkerrySync *self)
{
  g_autofree char *rules = skerry_rules_dup_fingerprint (self->setup.rules);

  skerry_journal_set_text (self->setup.journal, "rules", rules);
  self->rules_are_applied = TRUE;
}

static void
update_repositories (SkerrySync *self, SkerryBarrier barrier)
{
  g_autoptr (GError) error = NULL;

  if (!skerry_git_mirror_update (self->git, barrier != SKERRY_BARRIER_NONE, skerry_carrier_get_hidden (self->carrier),
                                 skerry_pending_get_opaque (self->pending, PROJECT),
                                 skerry_pending_get_opaque (self->pending, COPY), &error) ||
      barrier != SKERRY_BARRIER_NONE)
    skerry_take_string (&self->git_problem, error != NULL ? g_strdup (error->message) : NULL);
}

/* A file that git has begun to track is no longer hidden for its name. */
static gboolean
filter_tracked_again (SkerrySync *self, SkerryBarrier barrier, GError **error)
{
  g_auto (GStrv) paths = skerry_git_mirror_take_tracked (self->git);

  if (*paths == NULL)
    return TRUE;
  for (char **path = paths; *path != NULL; path++)
    {
      SkerryDifference *difference = skerry_pending_ensure (self->pending, *path);

      difference->needs_stat = difference->needs_filter = TRUE;
    }
  if (!settle (self, error))
    return FALSE;
  update_repositories (self, barrier);
  return TRUE;
}

static void
take_problems (SkerrySync *self)
{
  g_autofree char *outward = skerry_carrier_take_problem (self->carrier, PROJECT);
  g_autofree char *inward = skerry_carrier_take_problem (self->carrier, COPY);

  skerry_waiting_set_unsent (self->setup.journal, outward);
  skerry_take_string (&self->problem, g_strdup (outward ?: inward));
}

gboolean
skerry_sync_run (SkerrySync *self, SkerryBarrier barrier, GError **error)
{
  gboolean is_first = self->carrier == NULL;

  if (!(is_first ? start (self, error) : find_changes (self, error)) || !settle (self, error))
    return FALSE;
  take_problems (self);
  skerry_carrier_drop_stranded (self->carrier);
  if (is_first)
    note_started (self);
  if (!self->rules_are_applied && !skerry_sync_has_pending (self))
    note_rules_applied (self);
  update_repositories (self, barrier);
  if (!filter_tracked_again (self, barrier, error))
    return FALSE;
  if (barrier == SKERRY_BARRIER_BEFORE &&
      !skerry_seed_dependencies (&self->setup, skerry_pending_get_opaque (self->pending, PROJECT),
                                 skerry_pending_get_opaque (self->pending, COPY), error))
    return FALSE;
  return skerry_journal_commit (self->setup.journal, FALSE, error) && check_side (self, PROJECT, 0, error) &&
         check_side (self, COPY, 0, error);
}

gboolean
skerry_sync_has_pending (SkerrySync *self)
{
  return skerry_pending_count (self->pending) > 0;
}

const char *
skerry_sync_get_problem (SkerrySync *self)
{
  return self->problem ?: self->git_problem;
}

gboolean
skerry_sync_take_changed (SkerrySync *self)
{
  gboolean has_git_changed = skerry_git_mirror_take_changed (self->git);

  return (self->carrier != NULL && skerry_carrier_take_changed (self->carrier)) || has_git_changed;
}
