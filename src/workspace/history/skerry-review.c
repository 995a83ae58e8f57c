#include "config.h"

#include "workspace/history/skerry-review.h"

#include <glib/gi18n.h>
#include <sys/stat.h>

#include "base/skerry-error.h"
#include "base/skerry-values.h"
#include "workspace/checkpoints/skerry-files.h"
#include "workspace/history/skerry-writer.h"
#include "workspace/journal/skerry-content.h"
#include "workspace/rules/skerry-hold.h"

#define NANOSECONDS G_GINT64_CONSTANT (1000000000)

/* Blocks. */
static GPtrArray *
read_waiting (SkerryWorkspace *workspace, GError **error)
{
  SkerryJournal *journal = skerry_workspace_lock_journal (workspace, error);

  if (journal == NULL)
    return NULL;

  g_autoptr (GPtrArray) all = skerry_waiting_list (journal);
  gboolean is_read = skerry_journal_commit (journal, FALSE, error);

  skerry_workspace_unlock_journal (workspace);
  return is_read ? g_steal_pointer (&all) : NULL;
}

/* Blocks. @project may be NULL. */
static gboolean
report_one (SkerryReport *report, SkerryEndpoint *project, const SkerryWaiting *waiting, GError **error)
{
  SkerryJournal *journal = skerry_workspace_lock_journal (report->workspace, error);
  g_autoptr (GPtrArray) writes = skerry_writes_new ();
  SkerryWrite *write = skerry_writes_add (writes, waiting->path);
  SkerrySides sides = { .edit.after = waiting->version };

  if (journal == NULL)
    return FALSE;

  gboolean is_known = project != NULL && skerry_writes_look (writes, journal, project, NULL) && write->status == 0;
  gboolean is_secret = is_known && skerry_write_meets_secret (write, journal, &waiting->version);
  g_autoptr (GBytes) content = skerry_content_load (journal, &waiting->version);

  /* Beside a secret, the sandbox's version is shown as if it were new. */
  if (is_known && !is_secret)
    {
      sides.edit.before = write->current;
      sides.contents[0] = skerry_content_load (journal, &write->current);
    }
  skerry_workspace_unlock_journal (report->workspace);

  SkerryChange *change = skerry_report_add_file (report, waiting->path, &sides, FALSE);

  change->waiting = waiting->id;
  change->is_conflict = waiting->kind == SKERRY_WAITING_CONFLICT;
  change->restorable = !is_secret;
  if (is_secret)
    skerry_take_string (&change->note, g_strdup (_ ("Your file is hidden, so it cannot be replaced")));
  if (waiting->version.mode != 0)
    change->risk = skerry_hold_find_reason (waiting->path, waiting->version.mode, content) ?: change->risk;
  return TRUE;
}

gboolean
skerry_review_list (SkerryReport *report, const SkerryProject *project, GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) all = read_waiting (report->workspace, error);
  g_autoptr (SkerryEndpoint) end = NULL;

  if (all == NULL)
    return FALSE;
  /* They can be looked at and rejected even if the project is gone. */
  if (all->len > 0 && project != NULL)
    end = skerry_project_open (project, project->folder, cancellable, NULL);
  for (guint i = 0; i < all->len; i++)
    if (g_cancellable_set_error_if_cancelled (cancellable, error) || !report_one (report, end, all->pdata[i], error))
      return FALSE;
  return TRUE;
}

static char *
dup_database (const SkerryWaiting *waiting)
{
  return skerry_database_dup_path (waiting->path, &waiting->version, &waiting->version);
}

/* The files of a database wait from one moment, and are answered for together. */
static gboolean
belong_together (const SkerryWaiting *a, const SkerryWaiting *b)
{
  if (ABS (a->id - b->id) >= SKERRY_N_SQLITE_FILES || ABS (a->time - b->time) > 1 || g_str_equal (a->path, b->path))
    return FALSE;

  g_autofree char *first = dup_database (a);
  g_autofree char *second = dup_database (b);

  return g_str_equal (first ?: a->path, second ?: b->path);
}

/* Those of @all that @ids name, in the same order. */
static GPtrArray *
choose (GPtrArray *all, GArray *ids, GError **error)
{
  g_autoptr (GHashTable) named = g_hash_table_new (g_int64_hash, g_int64_equal);
  g_autoptr (GHashTable) by_id = g_hash_table_new (g_int64_hash, g_int64_equal);

  for (guint i = 0; i < all->len; i++)
    g_hash_table_insert (by_id, &((SkerryWaiting *) all->pdata[i])->id, all->pdata[i]);
  for (guint i = 0; i < ids->len; i++)
    {
      SkerryWaiting *waiting = g_hash_table_lookup (by_id, &g_array_index (ids, gint64, i));

      if (waiting == NULL)
        {
          skerry_fail (error, SKERRY_ERROR_NOT_FOUND,
                       _ ("That version no longer waits. It was answered for, or the file has changed again."));
          return NULL;
        }
      for (gint64 id = waiting->id - SKERRY_N_SQLITE_FILES; id < waiting->id + SKERRY_N_SQLITE_FILES; id++)
        {
          SkerryWaiting *other = g_hash_table_lookup (by_id, &id);

          if (other == waiting || (other != NULL && belong_together (waiting, other)))
            g_hash_table_add (named, &other->id);
        }
    }

  GPtrArray *chosen = g_ptr_array_new ();

  for (guint i = 0; i < all->len; i++)
    if (g_hash_table_contains (named, &((SkerryWaiting *) all->pdata[i])->id))
      g_ptr_array_add (chosen, all->pdata[i]);
  return chosen;
}

static SkerryWrite *
ensure_write (GPtrArray *writes, GHashTable *by_path, const char *path)
{
  SkerryWrite *write = g_hash_table_lookup (by_path, path);

  if (write == NULL)
    {
      write = skerry_writes_add (writes, path);
      g_hash_table_insert (by_path, write->path, write);
    }
  return write;
}

static void
add_database_files (GPtrArray *writes, GHashTable *by_path, const char *database, SkerryWrite **files)
{
  for (guint i = 0; i < SKERRY_N_SQLITE_FILES; i++)
    {
      g_autofree char *path = g_strconcat (database, skerry_sqlite_suffixes[i], NULL);

      files[i] = ensure_write (writes, by_path, path);
    }
}

/* A log that is put beside another version of its database corrupts it. */
static void
check_database (SkerryWrite **files, const SkerryWaiting *waiting)
{
  int status = 0;

  if (!skerry_database_could_be (files[0]->current.mode, files[0]->current.size))
    return;
  for (guint i = 0; i < SKERRY_N_SQLITE_FILES; i++)
    {
      gboolean is_newer = !files[i]->is_wanted && files[i]->current.modified / NANOSECONDS > waiting->time;

      if (files[i]->state.flags & SKERRY_FILE_BUSY)
        status = EBUSY;
      else if (is_newer && i == 0)
        status = ESTALE;
      else if (is_newer)
        files[i]->is_wanted = TRUE;
    }
  for (guint i = 0; i < SKERRY_N_SQLITE_FILES && status != 0; i++)
    files[i]->status = status;
}

/* Blocks. Writes the versions of @chosen, and fills in @by_path with their SkerryWrite, which @writes owns. */
static gboolean
accept (SkerryJournal *journal, SkerryEndpoint *project, GPtrArray *chosen, GPtrArray *writes, GHashTable *by_path,
        GError **error)
{
  SkerryWrite *files[SKERRY_N_SQLITE_FILES];

  /* Of several versions of one path, the latest comes last. */
  for (guint i = 0; i < chosen->len; i++)
    {
      const SkerryWaiting *waiting = chosen->pdata[i];
      SkerryWrite *write = ensure_write (writes, by_path, waiting->path);
      g_autofree char *database = dup_database (waiting);

      write->is_wanted = TRUE;
      write->wanted = waiting->version;
      if (database != NULL)
        add_database_files (writes, by_path, database, files);
    }
  if (!skerry_writes_look (writes, journal, project, error))
    return FALSE;

  for (guint i = 0; i < chosen->len; i++)
    {
      const SkerryWaiting *waiting = chosen->pdata[i];
      SkerryWrite *write = ensure_write (writes, by_path, waiting->path);
      g_autofree char *database = dup_database (waiting);

      if (skerry_write_meets_secret (write, journal, &write->wanted))
        write->status = ENOKEY;
      if (database == NULL)
        continue;
      add_database_files (writes, by_path, database, files);
      check_database (files, waiting);
    }
  return skerry_writes_apply (writes, journal, project, error);
}

/* Blocks. */
static SkerryOutcome *
answer (SkerryJournal *journal, SkerryEndpoint *project, GArray *ids, GError **error)
{
  g_autoptr (GPtrArray) all = skerry_waiting_list (journal);
  g_autoptr (GPtrArray) chosen = skerry_journal_commit (journal, FALSE, error) ? choose (all, ids, error) : NULL;
  g_autoptr (GPtrArray) writes = skerry_writes_new ();
  g_autoptr (GHashTable) by_path = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (SkerryOutcome) outcome = skerry_outcome_new ();

  if (chosen == NULL || (project != NULL && !accept (journal, project, chosen, writes, by_path, error)))
    return NULL;

  for (guint i = 0; i < chosen->len; i++)
    {
      const SkerryWaiting *waiting = chosen->pdata[i];
      const SkerryWrite *write = g_hash_table_lookup (by_path, waiting->path);
      int status = write != NULL ? write->status : 0;
      g_autofree char *label = skerry_path_to_label (waiting->path);

      if (status == 0)
        {
          skerry_waiting_settle (journal, waiting->id);
          g_ptr_array_add (outcome->restored, g_steal_pointer (&label));
        }
      else
        skerry_omissions_add (outcome->left, label,
                              status == ENOKEY ? _ ("Your file is hidden, so it cannot be replaced")
                                               : skerry_write_describe_status (status),
                              SKERRY_CHANGE_MODIFIED);
    }
  return skerry_journal_commit (journal, FALSE, error) ? g_steal_pointer (&outcome) : NULL;
}

SkerryOutcome *
skerry_review_answer (SkerryWorkspace *workspace, SkerryEndpoint *project, GArray *ids, GError **error)
{
  SkerryJournal *journal = skerry_workspace_lock_journal (workspace, error);

  if (journal == NULL)
    return NULL;

  SkerryOutcome *outcome = answer (journal, project, ids, error);

  skerry_workspace_unlock_journal (workspace);
  return outcome;
}
