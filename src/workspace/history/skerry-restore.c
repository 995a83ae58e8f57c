#include "config.h"

#include "workspace/history/skerry-restore.h"

#include <glib/gi18n.h>
#include <sys/stat.h>

#include "workspace/history/skerry-repository-files.h"
#include "workspace/history/skerry-writer.h"
#include "workspace/journal/skerry-content.h"

#define NANOSECONDS G_GINT64_CONSTANT (1000000000)
/* The position of -shm among the files of a database. It changes when that is only read, and SQLite makes it anew. */
#define SHARED_INDEX 2
#define LOG 1

typedef struct
{
  SkerryWrite *write;
  const SkerryDelta *delta; /* NULL for a file of a database that the sandbox did not write. */
  gboolean is_implied;      /* The paths in it stand for it. */
  gboolean is_conflict;
  gboolean is_secret;
  gboolean was_restored;
  const char *obstacle;
} Step;

struct _SkerryRestore
{
  SkerryJournal *journal;
  SkerryEndpoint *project;
  const SkerrySelection *selection;
  SkerryOutcome *outcome;

  GPtrArray *writes;
  GPtrArray *steps;
  GHashTable *steps_by_path;
};

char *
skerry_restore_resolve_path (const SkerrySelection *selection, const char *project, const char *typed)
{
  g_autofree char *absolute = g_canonicalize_filename (typed, project);
  const char *relative = skerry_path_is_below (absolute, project) ? absolute + strlen (project) + 1 : absolute;
  const char *found = NULL;

  if (typed[0] != '\0' && g_str_equal (absolute, project))
    return g_strdup ("");
  for (guint i = 0; i < selection->deltas->len; i++)
    {
      const SkerryDelta *delta = selection->deltas->pdata[i];
      g_autofree char *label = skerry_edit_dup_label (&(SkerryEdit){ delta->before, delta->after }, delta->path);

      if (skerry_path_is_within (delta->path, relative))
        return g_strdup (relative);
      if (g_str_equal (label, typed))
        found = delta->path;
    }
  return g_strdup (found);
}

static Step *
add_step (SkerryRestore *self, const char *path, const SkerryDelta *delta)
{
  Step *step = g_new (Step, 1);

  *step = (Step){ skerry_writes_add (self->writes, path), delta };
  g_ptr_array_add (self->steps, step);
  g_hash_table_insert (self->steps_by_path, step->write->path, step);
  return step;
}

static gboolean
is_selected (const SkerryDelta *delta, const char *path)
{
  if (path == NULL || skerry_path_is_within (delta->path, path))
    return TRUE;
  /* A branch goes back with the rest of its repository. */
  if (skerry_repository_file_get_name (path) != NULL)
    return strncmp (delta->path, path, skerry_repository_file_get_name (path) - path) == 0;
  /* A file needs its folders back too. */
  if (skerry_path_is_below (path, delta->path))
    return S_ISDIR (delta->before.mode) && !S_ISDIR (delta->after.mode);

  g_autofree char *database = skerry_database_dup_path (delta->path, &delta->before, &delta->after);

  for (guint i = 0; database != NULL && i < SKERRY_N_SQLITE_FILES; i++)
    if (g_str_has_prefix (path, database) && g_str_equal (path + strlen (database), skerry_sqlite_suffixes[i]))
      return TRUE;
  return FALSE;
}

/* The other ends of the renames that @path selects, and the folders above those. */
static GHashTable *
collect_other_ends (const SkerrySelection *selection, const char *path)
{
  GHashTable *paths = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; i < selection->deltas->len; i++)
    {
      const SkerryDelta *delta = selection->deltas->pdata[i];

      if (delta->other_end == NULL || !is_selected (delta, path))
        continue;

      const char *other = delta->other_end->path;

      g_hash_table_add (paths, g_strdup (other));
      for (const char *slash = strchr (other, '/'); slash != NULL; slash = strchr (slash + 1, '/'))
        g_hash_table_add (paths, g_strndup (other, slash - other));
    }
  return paths;
}

static void
add_steps (SkerryRestore *self, const char *path)
{
  GPtrArray *deltas = self->selection->deltas;
  g_autoptr (GHashTable) other_ends = collect_other_ends (self->selection, path);

  for (guint i = 0; i < deltas->len; i++)
    {
      const SkerryDelta *delta = deltas->pdata[i];
      gboolean is_needed = delta->other_end != NULL || (S_ISDIR (delta->before.mode) && !S_ISDIR (delta->after.mode));

      if (is_selected (delta, path) || (is_needed && g_hash_table_contains (other_ends, delta->path)))
        add_step (self, delta->path, delta)->is_implied = skerry_deltas_is_implied (deltas, i);
    }
}

/* Adds a step for each file that the databases among the steps may have, and returns the set of their paths. */
static GHashTable *
add_database_files (SkerryRestore *self)
{
  GHashTable *databases = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0, count = self->steps->len; i < count; i++)
    {
      const SkerryDelta *delta = ((Step *) self->steps->pdata[i])->delta;
      char *database = skerry_database_dup_path (delta->path, &delta->before, &delta->after);

      if (database == NULL)
        continue;
      for (guint j = 0; j < SKERRY_N_SQLITE_FILES; j++)
        {
          g_autofree char *path = g_strconcat (database, skerry_sqlite_suffixes[j], NULL);

          if (!g_hash_table_contains (self->steps_by_path, path))
            add_step (self, path, NULL);
        }
      g_hash_table_add (databases, database);
    }
  return databases;
}

/* Blocks. Whether it is a repository's index that stages just what the sandbox left in it. */
static gboolean
is_refreshed_index (SkerryRestore *self, const Step *step)
{
  if (g_strcmp0 (skerry_repository_file_get_name (step->write->path), "index") != 0)
    return FALSE;

  g_autoptr (GBytes) left = skerry_content_load_whole (self->journal, &step->delta->after);
  g_autoptr (GBytes) found = skerry_content_load_whole (self->journal, &step->write->current);

  return skerry_repository_indexes_match (left, found);
}

/* Blocks. */
static void
plan_step (SkerryRestore *self, Step *step)
{
  SkerryWrite *write = step->write;

  write->wanted = write->current;
  if (step->delta == NULL)
    return;
  write->is_wanted = TRUE;
  if (write->status != 0 || skerry_version_matches (&write->current, &step->delta->before))
    return;

  step->is_secret = skerry_write_meets_secret (write, self->journal, &step->delta->after);
  step->is_conflict = step->is_secret || !skerry_delta_revert (step->delta, self->journal, &write->wanted);
  if (step->is_conflict)
    write->wanted = step->delta->before;
  if (step->is_conflict && is_refreshed_index (self, step))
    step->is_conflict = FALSE;
}

static char *
dup_repository (const Step *step)
{
  const char *name = skerry_repository_file_get_name (step->write->path);

  return name != NULL ? g_strndup (step->write->path, name - step->write->path) : NULL;
}

/* An index that goes back without its branch would stage the removal of the user's commits. */
static void
plan_repositories (SkerryRestore *self)
{
  g_autoptr (GHashTable) changed = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; i < self->steps->len; i++)
    {
      const Step *step = self->steps->pdata[i];
      char *repository = step->is_conflict ? dup_repository (step) : NULL;

      if (repository != NULL)
        g_hash_table_add (changed, repository);
    }
  for (guint i = 0; i < self->steps->len; i++)
    {
      Step *step = self->steps->pdata[i];
      g_autofree char *repository = dup_repository (step);

      step->is_conflict |= repository != NULL && g_hash_table_contains (changed, repository);
    }
}

/* Blocks. What a path that is not in the selection had at @time, in nanoseconds. FALSE if that is not known. */
static gboolean
find_version_at (SkerryRestore *self, const SkerryWrite *write, gint64 time, SkerryVersion *version)
{
  sqlite3_stmt *row = skerry_journal_query (self->journal,
                                            "SELECT old_mode, old_size, old_modified, old_oid FROM writes"
                                            " WHERE checkpoint > ? AND path = ? ORDER BY id LIMIT 1",
                                            "ip", (gint64) self->selection->checkpoint, write->path);

  *version = skerry_journal_step (self->journal, row) ? skerry_column_version (row, 0) : write->current;
  return version->mode == 0 || version->modified <= time;
}

/* When the sandbox last wrote to one of @files, in nanoseconds. */
static gint64
find_last_write (Step *const *files)
{
  gint64 modified = 0;
  gint64 noted = 0;

  for (guint i = 0; i < SKERRY_N_SQLITE_FILES; i++)
    if (files[i]->delta != NULL)
      {
        modified = MAX (modified, i != SHARED_INDEX ? files[i]->delta->after.modified : 0);
        noted = MAX (noted, (files[i]->delta->time + 1) * NANOSECONDS);
      }
  return modified != 0 ? modified : noted;
}

/* Whether the database as it was before the sandbox first wrote it is newer than the log as that was. A program here
 * had then written the log into it, between two of the sandbox's writes. */
static gboolean
has_outgrown_log (Step *const *files)
{
  const SkerryDelta *database = files[0]->delta;
  const SkerryDelta *log = files[LOG]->delta;

  if (database == NULL || log == NULL || log->before.size == 0 || log->edits->len < 2)
    return FALSE;

  const SkerryVersion *first = &g_array_index (log->edits, SkerryEdit, 0).after;

  return first->mode != 0 && database->before.modified > first->modified;
}

/* Blocks. A log that is put beside another version of its database corrupts it, so they go back together or not at
 * all. */
static void
plan_database (SkerryRestore *self, Step *const *files)
{
  gint64 time = find_last_write (files);
  const char *obstacle = NULL;
  gboolean is_conflict = FALSE;
  gboolean has_work = FALSE;

  for (guint i = 0; i < SKERRY_N_SQLITE_FILES; i++)
    has_work |= i != SHARED_INDEX && !skerry_version_matches (&files[i]->write->current, &files[i]->write->wanted);
  files[SHARED_INDEX]->is_conflict = FALSE;
  if (!has_work || !skerry_database_could_be (files[0]->write->current.mode, files[0]->write->current.size))
    return;

  for (guint i = 0; i < SKERRY_N_SQLITE_FILES; i++)
    {
      SkerryWrite *write = files[i]->write;

      if (i == SHARED_INDEX)
        continue;
      if (files[i]->delta == NULL && !find_version_at (self, write, time, &write->wanted))
        {
          write->wanted = (SkerryVersion){ 0 };
          if (i == 0)
            obstacle = _ ("Its database has changed since, and would be corrupted");
        }
      if (files[i]->delta == NULL)
        write->is_wanted = files[i]->is_conflict = !skerry_version_matches (&write->current, &write->wanted);
      is_conflict |= files[i]->is_conflict;
    }
  if (has_outgrown_log (files))
    obstacle = _ ("Its database has changed since, and would be corrupted");
  for (guint i = 0; i < SKERRY_N_SQLITE_FILES; i++)
    if (files[i]->write->status != 0 && files[i]->write->status != ENAMETOOLONG)
      obstacle = skerry_write_describe_status (files[i]->write->status);
    else if (files[i]->write->state.flags & SKERRY_FILE_BUSY)
      obstacle = skerry_write_describe_status (EBUSY);
  for (guint i = 0; i < SKERRY_N_SQLITE_FILES; i++)
    {
      files[i]->is_conflict = is_conflict;
      files[i]->obstacle = obstacle;
    }
}

/* Blocks. */
static void
plan_databases (SkerryRestore *self, GHashTable *databases)
{
  GHashTableIter iter;
  gpointer database;

  for (g_hash_table_iter_init (&iter, databases); g_hash_table_iter_next (&iter, &database, NULL);)
    {
      Step *files[SKERRY_N_SQLITE_FILES];

      for (guint i = 0; i < SKERRY_N_SQLITE_FILES; i++)
        {
          g_autofree char *path = g_strconcat (database, skerry_sqlite_suffixes[i], NULL);

          files[i] = g_hash_table_lookup (self->steps_by_path, path);
        }
      plan_database (self, files);
    }
}

static SkerryEdit
get_edit (const Step *step)
{
  if (step->delta == NULL)
    return (SkerryEdit){ step->write->wanted, step->write->current };
  return (SkerryEdit){ step->delta->before, step->delta->after };
}

static char *
dup_label (const Step *step)
{
  SkerryEdit edit = get_edit (step);

  return skerry_edit_dup_label (&edit, step->write->path);
}

static void
leave (SkerryRestore *self, Step *step, const char *reason)
{
  g_autofree char *label = dup_label (step);
  SkerryEdit edit = get_edit (step);

  step->write->is_wanted = FALSE;
  skerry_omissions_add (self->outcome->left, label, reason, skerry_edit_get_kind (&edit));
}

/* Afterwards, only what is to be written is wanted. */
static void
conclude_step (SkerryRestore *self, Step *step, SkerryConflictPolicy policy)
{
  SkerryWrite *write = step->write;

  if (!write->is_wanted)
    return;
  if (write->status != 0)
    leave (self, step, skerry_write_describe_status (write->status));
  else if (skerry_version_matches (&write->current, &write->wanted))
    write->is_wanted = FALSE;
  else if (step->obstacle != NULL)
    leave (self, step, step->obstacle);
  else if (step->is_conflict)
    {
      g_ptr_array_add (self->outcome->conflicts, dup_label (step));
      write->is_wanted = policy != SKERRY_CONFLICTS_SKIP;
    }
}

static Step *
get_other_end (SkerryRestore *self, const Step *step)
{
  if (step->delta == NULL || step->delta->other_end == NULL)
    return NULL;
  return g_hash_table_lookup (self->steps_by_path, step->delta->other_end->path);
}

/* A file keeps its new name unless it gets the old one back, or the project would have it under neither. */
static void
conclude_rename (SkerryRestore *self, Step *step)
{
  const Step *old = get_other_end (self, step);

  if (old == NULL || step->delta->after.mode == 0 || !step->write->is_wanted || old->write->is_wanted)
    return;

  /* Where a file system ignores case, both names can lead to the one file. */
  gboolean is_same_file = old->write->current.mode != 0 && old->write->state.stamp == step->write->state.stamp;

  if (old->write->status != 0 || old->obstacle != NULL || is_same_file)
    leave (self, step, _ ("Its old name cannot be restored"));
  else if (old->is_conflict)
    step->write->is_wanted = FALSE;
}

SkerryRestore *
skerry_restore_new (SkerryJournal *journal, SkerryEndpoint *project, const SkerrySelection *selection, const char *path,
                    SkerryConflictPolicy policy, SkerryOutcome *outcome, GError **error)
{
  g_autoptr (SkerryRestore) self = g_new (SkerryRestore, 1);

  *self = (SkerryRestore){ journal, project, selection, outcome };
  self->writes = skerry_writes_new ();
  self->steps = g_ptr_array_new_with_free_func (g_free);
  self->steps_by_path = g_hash_table_new (g_str_hash, g_str_equal);
  add_steps (self, path);

  g_autoptr (GHashTable) databases = add_database_files (self);

  if (!skerry_writes_look (self->writes, journal, project, error))
    return NULL;
  for (guint i = 0; i < self->steps->len; i++)
    plan_step (self, self->steps->pdata[i]);
  plan_databases (self, databases);
  plan_repositories (self);
  for (guint i = 0; i < self->steps->len; i++)
    conclude_step (self, self->steps->pdata[i], policy);
  for (guint i = 0; i < self->steps->len; i++)
    conclude_rename (self, self->steps->pdata[i]);
  return skerry_journal_commit (journal, FALSE, error) ? g_steal_pointer (&self) : NULL;
}

gboolean
skerry_restore_has_work (SkerryRestore *self)
{
  for (guint i = 0; i < self->writes->len; i++)
    if (((SkerryWrite *) self->writes->pdata[i])->is_wanted)
      return TRUE;
  return FALSE;
}

/* Blocks. Renamed files get their old names before they lose the new ones, since a write can fail in ways that no plan
 * foresees. */
static void
apply_old_names (SkerryRestore *self)
{
  g_autoptr (GPtrArray) renamed = g_ptr_array_new ();
  g_autoptr (GHashTable) chosen = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) writes = g_ptr_array_new ();

  for (guint i = 0; i < self->steps->len; i++)
    {
      Step *step = self->steps->pdata[i];
      const Step *old = get_other_end (self, step);

      if (old == NULL || step->delta->after.mode == 0 || !step->write->is_wanted || !old->write->is_wanted)
        continue;
      g_ptr_array_add (renamed, step);
      g_ptr_array_add (writes, old->write);
      for (const char *slash = strchr (old->write->path, '/'); slash != NULL; slash = strchr (slash + 1, '/'))
        {
          g_autofree char *path = g_strndup (old->write->path, slash - old->write->path);
          Step *folder = g_hash_table_lookup (self->steps_by_path, path);

          if (folder != NULL && g_hash_table_add (chosen, folder))
            g_ptr_array_add (writes, folder->write);
        }
    }
  /* Each write that it does not make has a status that says why. */
  skerry_writes_apply (writes, self->journal, self->project, NULL);
  for (guint i = 0; i < renamed->len; i++)
    if (get_other_end (self, renamed->pdata[i])->write->status != 0)
      leave (self, renamed->pdata[i], _ ("Its old name cannot be restored"));
}

void
skerry_restore_apply (SkerryRestore *self)
{
  g_autoptr (GError) error = NULL;

  /* The diff of this restore must not show them. */
  for (guint i = 0; i < self->steps->len; i++)
    {
      const Step *step = self->steps->pdata[i];

      if (step->is_secret && step->write->is_wanted && step->write->current.size > 0)
        skerry_journal_run (self->journal, "REPLACE INTO secrets VALUES (?)", "o", &step->write->current.oid);
    }
  apply_old_names (self);
  skerry_writes_apply (self->writes, self->journal, self->project, &error);

  for (guint i = 0; i < self->steps->len; i++)
    {
      Step *step = self->steps->pdata[i];
      int status = step->write->status;

      /* A new folder stays for the sake of what others put in it. */
      if (!step->write->is_wanted || ((status == ENOTEMPTY || status == EEXIST) && step->write->wanted.mode == 0))
        continue;
      if (status == ECANCELED || status == EPIPE)
        leave (self, step, error != NULL ? error->message : g_strerror (status));
      else if (status != 0)
        leave (self, step, skerry_write_describe_status (status));
      else if (!step->is_implied)
        {
          const Step *other = get_other_end (self, step);

          g_ptr_array_add (self->outcome->restored, dup_label (step));
          step->was_restored = TRUE;
          self->outcome->n_files += skerry_repository_file_get_name (step->write->path) == NULL;
          self->outcome->renames += other != NULL && other->was_restored;
        }
    }
}

void
skerry_restore_free (SkerryRestore *self)
{
  g_hash_table_unref (self->steps_by_path);
  g_ptr_array_unref (self->steps);
  g_ptr_array_unref (self->writes);
  g_free (self);
}
