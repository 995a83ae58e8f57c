#include "config.h"

#include "workspace/history/skerry-journals.h"

#include <fts.h>
#include <glib/gstdio.h>

#include "base/skerry-paths.h"
#include "base/skerry-thread.h"
#include "workspace/skerry-workspace.h"

/* An empty file beside the journal, whose time is when it was retired. */
#define RETIRED_NAME "retired"
#define BUSY_TIMEOUT_MS 2000

/* What was written between turns counts as the last change only if no turn has one, since a server that keeps writing
 * its log would otherwise always come first. */
static const char summary_query[] =
    "SELECT (SELECT value FROM settings WHERE name = 'id'), (SELECT value FROM settings WHERE name = 'origin'),"
    " (SELECT value FROM settings WHERE name = 'name'), (SELECT value FROM settings WHERE name = 'folder'),"
    " (SELECT value FROM settings WHERE name = 'server'),"
    " (SELECT coalesce (max (CASE WHEN kind IN ('prompt', 'command') THEN coalesce (changed, written) END),"
    "  max (written)) FROM (SELECT kind, changed, 1000000 * (SELECT time FROM writes WHERE checkpoint = checkpoints.id)"
    "  AS written FROM checkpoints WHERE NOT undone AND kind != 'restore')),"
    " (SELECT time FROM checkpoints WHERE kind IN ('prompt', 'command') ORDER BY id DESC LIMIT 1),"
    " (SELECT count (*) FROM waiting WHERE NOT answered)";

static char *
dup_path (const char *id, const char *name)
{
  g_autofree char *folder = skerry_workspace_dup_folder (id);

  return g_build_filename (folder, name, NULL);
}

/* Blocks. */
static gint64
read_retired (const char *id)
{
  g_autofree char *mark = dup_path (id, RETIRED_NAME);
  GStatBuf status;

  return g_stat (mark, &status) == 0 ? MAX (status.st_mtime, 1) : 0;
}

void
skerry_journals_revive (const char *id)
{
  g_autofree char *mark = dup_path (id, RETIRED_NAME);

  if (g_unlink (mark) != 0 && errno != ENOENT)
    g_message ("Could not remove %s: %s", mark, g_strerror (errno));
}

void
skerry_journals_retire (const char *id, gboolean erase)
{
  g_autofree char *folder = skerry_workspace_dup_folder (id);
  g_autofree char *mark = dup_path (id, RETIRED_NAME);
  g_autoptr (GError) error = NULL;

  if (erase)
    skerry_remove_tree (folder);
  if (!g_file_test (folder, G_FILE_TEST_EXISTS) || g_file_test (mark, G_FILE_TEST_EXISTS))
    return;
  if (erase)
    g_message ("Could not remove all of the journal in %s", folder);
  if (!g_file_set_contents (mark, "", 0, &error))
    g_message ("Could not retire the journal in %s: %s", folder, error->message);
}

guint64
skerry_journals_measure (const char *id)
{
  g_autofree char *folder = skerry_workspace_dup_folder (id);
  FTS *walk = fts_open ((char *[]){ folder, NULL }, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
  guint64 size = 0;

  if (walk == NULL)
    return 0;
  for (FTSENT *entry; (entry = fts_read (walk)) != NULL;)
    if (entry->fts_info == FTS_F)
      size += (guint64) entry->fts_statp->st_blocks * 512;
  fts_close (walk);
  return size;
}

static void
info_free (gpointer data)
{
  SkerryJournalInfo *info = data;

  g_free (info->id);
  g_free (info->name);
  g_free (info->project);
  g_free (info->server);
  g_free (info);
}

static SkerryJournalInfo *
read_row (sqlite3_stmt *row)
{
  const char *server = skerry_column_path (row, 4);
  SkerryJournalInfo info = {
    .id = g_strdup (skerry_column_path (row, 0)),
    .origin = sqlite3_column_int (row, 1) == SKERRY_ORIGIN_COMMANDS ? SKERRY_ORIGIN_COMMANDS : SKERRY_ORIGIN_AGENT,
    .name = g_utf8_make_valid (skerry_column_path (row, 2), -1),
    .project = g_strdup (skerry_column_path (row, 3)),
    .server = server[0] != '\0' ? g_strdup (server) : NULL,
    .last_change = sqlite3_column_int64 (row, 5),
    .last_turn = sqlite3_column_int64 (row, 6),
    .waiting = sqlite3_column_int (row, 7),
  };

  info.retired = read_retired (info.id);
  return g_memdup2 (&info, sizeof info);
}

/* Blocks. It has a connection of its own that only reads, so it neither waits for a workspace nor holds one up. */
static SkerryJournalInfo *
read_info (const char *file)
{
  sqlite3 *database = NULL;
  sqlite3_stmt *row = NULL;
  SkerryJournalInfo *info = NULL;

  if (sqlite3_open_v2 (file, &database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) == SQLITE_OK &&
      sqlite3_busy_timeout (database, BUSY_TIMEOUT_MS) == SQLITE_OK &&
      sqlite3_prepare_v2 (database, summary_query, -1, &row, NULL) == SQLITE_OK && sqlite3_step (row) == SQLITE_ROW)
    info = sqlite3_column_bytes (row, 0) > 0 ? read_row (row) : NULL;
  else
    g_debug ("Could not read %s: %s", file, sqlite3_errmsg (database));
  sqlite3_finalize (row);
  sqlite3_close (database);
  return info;
}

static int
compare_infos (gconstpointer a, gconstpointer b)
{
  const SkerryJournalInfo *first = *(SkerryJournalInfo *const *) a;
  const SkerryJournalInfo *second = *(SkerryJournalInfo *const *) b;

  if (first->last_change != second->last_change)
    return first->last_change > second->last_change ? -1 : 1;
  return (first->last_turn < second->last_turn) - (first->last_turn > second->last_turn);
}

static gboolean
covers (const SkerryJournalInfo *info, const char *folder)
{
  return info->server == NULL && g_path_is_absolute (info->project) && skerry_path_is_within (folder, info->project);
}

GPtrArray *
skerry_journals_list (const char *folder)
{
  GPtrArray *list = g_ptr_array_new_with_free_func (info_free);
  g_autofree char *root = skerry_data_path ("checkpoints", NULL);
  g_autoptr (GDir) dir = g_dir_open (root, 0, NULL);
  const char *name;

  while (dir != NULL && (name = g_dir_read_name (dir)) != NULL)
    {
      g_autofree char *file = g_build_filename (root, name, "journal.db", NULL);
      SkerryJournalInfo *info = read_info (file);

      if (info != NULL && (folder == NULL || covers (info, folder)))
        g_ptr_array_add (list, info);
      else if (info != NULL)
        info_free (info);
    }
  g_ptr_array_sort (list, compare_infos);
  return list;
}

void
skerry_journals_remove_expired (void)
{
  gint64 limit = g_get_real_time () / G_USEC_PER_SEC - SKERRY_RETENTION_SECONDS;
  g_autofree char *root = skerry_data_path ("checkpoints", NULL);
  g_autoptr (GDir) dir = g_dir_open (root, 0, NULL);
  const char *name;

  while (dir != NULL && (name = g_dir_read_name (dir)) != NULL)
    {
      g_autofree char *folder = g_build_filename (root, name, NULL);
      g_autofree char *mark = g_build_filename (folder, RETIRED_NAME, NULL);
      GStatBuf status;

      if (g_stat (mark, &status) != 0 || status.st_mtime >= limit)
        continue;
      g_debug ("Removing the expired journal in %s", folder);
      skerry_remove_tree (folder);
    }
}

static void
list_in_thread (GTask *task, gpointer source, gpointer folder, GCancellable *cancellable)
{
  g_task_return_pointer (task, skerry_journals_list (folder), (GDestroyNotify) g_ptr_array_unref);
}

void
skerry_journals_list_async (const char *folder, GCancellable *cancellable, GAsyncReadyCallback callback,
                            gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (NULL, cancellable, callback, user_data);

  g_task_set_source_tag (task, skerry_journals_list_async);
  g_task_set_task_data (task, g_strdup (folder), g_free);
  skerry_task_run_in_thread (task, list_in_thread);
}

GPtrArray *
skerry_journals_list_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}
