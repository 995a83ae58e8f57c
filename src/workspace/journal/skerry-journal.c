#include "config.h"

#include "workspace/journal/skerry-journal.h"

#include <glib/gi18n.h>
#include <sys/statvfs.h>

#include "base/skerry-error.h"
#include "workspace/checkpoints/skerry-objects.h"

#define FORMAT 1
#define SPARE_SPACE G_GUINT64_CONSTANT (250000000)

/* Paths are blobs, since a file's name may be any bytes. Times are seconds since 1970, but for those of files. */
static const char schema[] =
    "BEGIN;"
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value) WITHOUT ROWID;"
    /* Marks in time; see skerry-checkpoint-table.h. For a turn that changed something, changed is when it ended, in
     * microseconds. */
    "CREATE TABLE checkpoints (id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT, time, prompt TEXT, data BLOB,"
    "  turns DEFAULT 1, undone DEFAULT 0, branch TEXT, project, changed, changed_data, unrecorded);"
    /* Which checkpoints' writes each restore took back. */
    "CREATE TABLE undos (restore INTEGER, checkpoint INTEGER, PRIMARY KEY (restore, checkpoint)) WITHOUT ROWID;"
    /* Hidden contents that a restore replaced, which no diff may show. */
    "CREATE TABLE secrets (oid BLOB PRIMARY KEY) WITHOUT ROWID;"
    /* What was written to the project after a checkpoint, which is 0 before the first. */
    "CREATE TABLE writes (id INTEGER PRIMARY KEY AUTOINCREMENT, checkpoint INTEGER, path BLOB, time,"
    "  old_mode, old_size, old_modified, old_oid BLOB, new_mode, new_size, new_modified, new_oid BLOB);"
    "CREATE INDEX writes_by_checkpoint ON writes (checkpoint, path);"
    "CREATE INDEX writes_by_old ON writes (old_oid);"
    "CREATE INDEX writes_by_new ON writes (new_oid);"
    /* See skerry-waiting.h. */
    "CREATE TABLE waiting (id INTEGER PRIMARY KEY AUTOINCREMENT, kind INTEGER, path BLOB, time, answered INTEGER,"
    "  mode, size, modified, oid BLOB);"
    "CREATE INDEX waiting_by_path ON waiting (path);"
    "CREATE INDEX waiting_by_oid ON waiting (oid);"
    /* See skerry-baseline.h. */
    "CREATE TABLE baseline (path BLOB PRIMARY KEY, project_stamp, copy_stamp, hidden INTEGER,"
    "  mode, size, modified, oid BLOB) WITHOUT ROWID;"
    "CREATE INDEX baseline_by_oid ON baseline (oid);"
    "CREATE TABLE intents (path BLOB, side, expected, write, settles, hidden, mode, size, modified, oid BLOB);"
    "CREATE TABLE seeds (path BLOB PRIMARY KEY, done INTEGER) WITHOUT ROWID;"
    /* See skerry-aliases.h. */
    "CREATE TABLE aliases (target BLOB, link BLOB);"
    /* See skerry-git-commits.h and skerry-git-memory.h. */
    "CREATE TABLE git_commits (repository BLOB, branch TEXT, id TEXT, subject TEXT, author TEXT, time);"
    "CREATE TABLE git_memory (repository BLOB, kind, name BLOB, value BLOB, PRIMARY KEY (repository, kind, name))"
    "  WITHOUT ROWID;"
    /* See skerry-content.h. */
    "CREATE TABLE blobs (oid BLOB UNIQUE, data BLOB);"
    "CREATE TABLE chunks (content BLOB, position INTEGER, oid BLOB, PRIMARY KEY (content, position)) WITHOUT ROWID;"
    "CREATE INDEX chunks_by_oid ON chunks (oid);"
    "PRAGMA user_version = " G_STRINGIFY (FORMAT) "; COMMIT;";

struct _SkerryJournal
{
  char *file;
  sqlite3 *database;
  GHashTable *statements; /* By the address of their SQL. */
  GHashTable *released;
  char *failure;
};

gboolean
skerry_version_equal (const SkerryVersion *a, const SkerryVersion *b)
{
  return a->mode == b->mode && git_oid_equal (&a->oid, &b->oid);
}

static gboolean
check (SkerryJournal *self, int code)
{
  gboolean is_fine = code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE;

  if (!is_fine && self->failure == NULL)
    self->failure = g_strdup (sqlite3_errstr (code));
  return is_fine;
}

static void
execute (SkerryJournal *self, const char *sql)
{
  if (self->failure == NULL)
    check (self, sqlite3_exec (self->database, sql, NULL, NULL, NULL));
}

static void
finalize_statement (gpointer statement)
{
  sqlite3_finalize (statement);
}

SkerryJournal *
skerry_journal_open (const char *folder, GError **error)
{
  g_autoptr (SkerryJournal) self = g_new0 (SkerryJournal, 1);
  int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;

  skerry_git_start ();
  self->file = g_build_filename (folder, "journal.db", NULL);
  self->statements = g_hash_table_new_full (NULL, NULL, NULL, finalize_statement);
  self->released = skerry_oid_set_new ();
  if (g_mkdir_with_parents (folder, 0700) != 0)
    self->failure = g_strdup (g_strerror (errno));
  else
    check (self, sqlite3_open_v2 (self->file, &self->database, flags, NULL));
  execute (self, "PRAGMA page_size = 8192; PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL;"
                 "PRAGMA synchronous = NORMAL; PRAGMA secure_delete = OFF; PRAGMA wal_autocheckpoint = 8192;"
                 "PRAGMA journal_size_limit = 8388608; PRAGMA busy_timeout = 10000");

  gint64 format = skerry_journal_run (self, "PRAGMA user_version", "");

  if (!skerry_journal_commit (self, FALSE, error))
    return NULL;
  if (format > FORMAT)
    {
      skerry_fail (error, SKERRY_ERROR_FAILED, _ ("The journal %s is from a newer Skerry."), self->file);
      return NULL;
    }
  if (format == 0)
    execute (self, schema);
  return skerry_journal_commit (self, FALSE, error) ? g_steal_pointer (&self) : NULL;
}

void
skerry_journal_free (SkerryJournal *self)
{
  g_hash_table_unref (self->statements);
  g_hash_table_unref (self->released);
  sqlite3_close (self->database);
  g_free (self->file);
  g_free (self->failure);
  g_free (self);
}

gboolean
skerry_journal_is_gone (SkerryJournal *self)
{
  int has_moved = FALSE;

  sqlite3_file_control (self->database, "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);
  return has_moved;
}

gboolean
skerry_journal_has_room (SkerryJournal *self, guint64 size)
{
  struct statvfs status;

  if (statvfs (self->file, &status) != 0 || status.f_blocks == 0)
    return TRUE;

  guint64 free_space = (guint64) status.f_bavail * status.f_frsize;

  return free_space > SPARE_SPACE && size < free_space - SPARE_SPACE;
}

/* Most commits need not wait for the disk, and SQLite's setting for that cannot change within a transaction. */
static void
flush_log (SkerryJournal *self)
{
  sqlite3_file *log = NULL;

  if (check (self, sqlite3_file_control (self->database, "main", SQLITE_FCNTL_JOURNAL_POINTER, (void *) &log)) &&
      log != NULL && log->pMethods != NULL)
    check (self, log->pMethods->xSync (log, SQLITE_SYNC_NORMAL));
}

static void
reset_statements (SkerryJournal *self)
{
  GHashTableIter iter;
  gpointer statement;

  for (g_hash_table_iter_init (&iter, self->statements); g_hash_table_iter_next (&iter, NULL, &statement);)
    sqlite3_reset (statement);
}

void
skerry_journal_roll_back (SkerryJournal *self)
{
  reset_statements (self);
  if (self->database != NULL && !sqlite3_get_autocommit (self->database))
    sqlite3_exec (self->database, "ROLLBACK", NULL, NULL, NULL);
  g_clear_pointer (&self->failure, g_free);
}

void
skerry_journal_commit_so_far (SkerryJournal *self)
{
  reset_statements (self);
  if (self->failure == NULL && !sqlite3_get_autocommit (self->database))
    execute (self, "COMMIT");
}

gboolean
skerry_journal_commit (SkerryJournal *self, gboolean durable, GError **error)
{
  skerry_journal_commit_so_far (self);
  if (self->failure == NULL && durable)
    flush_log (self);
  if (self->failure == NULL)
    return TRUE;

  skerry_fail (error, SKERRY_ERROR_FAILED, _ ("Could not use the journal %s: %s"), self->file, self->failure);
  skerry_journal_roll_back (self);
  return FALSE;
}

static int
bind_blob (sqlite3_stmt *statement, int position, const void *data, gsize size)
{
  return sqlite3_bind_blob64 (statement, position, size > 0 ? data : "", size, SQLITE_TRANSIENT);
}

static int
bind_version (sqlite3_stmt *statement, int position, const SkerryVersion *version)
{
  sqlite3_bind_int64 (statement, position, version->mode);
  sqlite3_bind_int64 (statement, position + 1, (gint64) version->size);
  sqlite3_bind_int64 (statement, position + 2, version->modified);
  return bind_blob (statement, position + 3, version->oid.id, GIT_OID_RAWSZ);
}

static int
bind_value (sqlite3_stmt *statement, int position, char type, const void *value)
{
  switch (type)
    {
    case 't':
      return sqlite3_bind_text (statement, position, value, -1, SQLITE_TRANSIENT);
    case 'p':
      return bind_blob (statement, position, value, strlen (value));
    case 'o':
      return bind_blob (statement, position, ((const git_oid *) value)->id, GIT_OID_RAWSZ);
    case 'b':
      return bind_blob (statement, position, g_bytes_get_data ((GBytes *) value, NULL),
                        g_bytes_get_size ((GBytes *) value));
    default:
      return bind_version (statement, position, value);
    }
}

static sqlite3_stmt *
prepare (SkerryJournal *self, const char *sql, const char *types, va_list values)
{
  sqlite3_stmt *statement = g_hash_table_lookup (self->statements, sql);

  if (self->failure == NULL && sqlite3_get_autocommit (self->database))
    execute (self, "BEGIN");
  if (self->failure != NULL)
    return NULL;
  if (statement == NULL && !check (self, sqlite3_prepare_v2 (self->database, sql, -1, &statement, NULL)))
    return NULL;

  g_hash_table_steal (self->statements, sql);
  g_hash_table_insert (self->statements, (gpointer) sql, statement);
  sqlite3_reset (statement);
  for (int position = 1; *types != '\0'; position += *types++ == 'v' ? 4 : 1)
    if (*types == 'i')
      check (self, sqlite3_bind_int64 (statement, position, va_arg (values, gint64)));
    else
      check (self, bind_value (statement, position, *types, va_arg (values, const void *)));
  return statement;
}

sqlite3_stmt *
skerry_journal_query (SkerryJournal *self, const char *sql, const char *types, ...)
{
  va_list values;

  va_start (values, types);
  sqlite3_stmt *statement = prepare (self, sql, types, values);
  va_end (values);
  return statement;
}

gboolean
skerry_journal_step (SkerryJournal *self, sqlite3_stmt *statement)
{
  if (self->failure != NULL || statement == NULL)
    return FALSE;

  int code = sqlite3_step (statement);

  return check (self, code) && code == SQLITE_ROW;
}

gint64
skerry_journal_run (SkerryJournal *self, const char *sql, const char *types, ...)
{
  va_list values;

  va_start (values, types);
  sqlite3_stmt *statement = prepare (self, sql, types, values);
  va_end (values);

  gint64 result = skerry_journal_step (self, statement) ? sqlite3_column_int64 (statement, 0) : 0;

  sqlite3_reset (statement);
  return result;
}

const char *
skerry_column_path (sqlite3_stmt *statement, int column)
{
  return (const char *) sqlite3_column_text (statement, column) ?: "";
}

git_oid
skerry_column_oid (sqlite3_stmt *statement, int column)
{
  const void *raw = sqlite3_column_blob (statement, column);
  git_oid oid = { 0 };

  if (sqlite3_column_bytes (statement, column) == GIT_OID_RAWSZ)
    memcpy (oid.id, raw, GIT_OID_RAWSZ);
  return oid;
}

SkerryVersion
skerry_column_version (sqlite3_stmt *statement, int first)
{
  return (SkerryVersion){
    .mode = sqlite3_column_int (statement, first),
    .size = sqlite3_column_int64 (statement, first + 1),
    .modified = sqlite3_column_int64 (statement, first + 2),
    .oid = skerry_column_oid (statement, first + 3),
  };
}

gint64
skerry_journal_get_number (SkerryJournal *self, const char *name)
{
  return skerry_journal_run (self, "SELECT value FROM settings WHERE name = ?", "t", name);
}

void
skerry_journal_set_number (SkerryJournal *self, const char *name, gint64 value)
{
  skerry_journal_run (self, "REPLACE INTO settings VALUES (?, ?)", "ti", name, value);
}

char *
skerry_journal_dup_text (SkerryJournal *self, const char *name)
{
  sqlite3_stmt *row = skerry_journal_query (self, "SELECT value FROM settings WHERE name = ?", "t", name);

  return skerry_journal_step (self, row) ? g_strdup (skerry_column_path (row, 0)) : NULL;
}

void
skerry_journal_set_text (SkerryJournal *self, const char *name, const char *value)
{
  skerry_journal_run (self, "REPLACE INTO settings VALUES (?, ?)", "tp", name, value);
}

typedef struct
{
  gint64 id; /* 0 if there is none. */
  SkerryVersion before;
  SkerryVersion after;
} Write;

#define WRITE_COLUMNS "id, old_mode, old_size, old_modified, old_oid, new_mode, new_size, new_modified, new_oid"

static Write
read_write (SkerryJournal *self, sqlite3_stmt *row)
{
  if (!skerry_journal_step (self, row))
    return (Write){ 0 };
  return (Write){ sqlite3_column_int64 (row, 0), skerry_column_version (row, 1), skerry_column_version (row, 5) };
}

static Write
find_previous_write (SkerryJournal *self, gint64 id)
{
  return read_write (self, skerry_journal_query (self,
                                                 "SELECT " WRITE_COLUMNS " FROM writes WHERE id < ?1 AND"
                                                 " (checkpoint, path) = (SELECT checkpoint, path FROM writes"
                                                 " WHERE id = ?1) ORDER BY id DESC LIMIT 1",
                                                 "i", id));
}

static void
drop_write (SkerryJournal *self, const Write *write)
{
  skerry_journal_run (self, "DELETE FROM writes WHERE id = ?", "i", write->id);
  skerry_journal_release (self, &write->before.oid);
  skerry_journal_release (self, &write->after.oid);
}

gint64
skerry_journal_begin_write (SkerryJournal *self, const char *path, const SkerryVersion *before,
                            const SkerryVersion *after)
{
  skerry_journal_run (self,
                      "INSERT INTO writes VALUES (NULL, (SELECT coalesce (max (id), 0) FROM checkpoints), ?, ?,"
                      " ?, ?, ?, ?, ?, ?, ?, ?)",
                      "pivv", path, g_get_real_time () / G_USEC_PER_SEC, before, after);
  return sqlite3_last_insert_rowid (self->database);
}

void
skerry_journal_end_write (SkerryJournal *self, gint64 row, gboolean was_made)
{
  Write write =
      read_write (self, skerry_journal_query (self, "SELECT " WRITE_COLUMNS " FROM writes WHERE id = ?", "i", row));

  if (!was_made)
    {
      drop_write (self, &write);
      return;
    }

  Write previous = find_previous_write (self, row);

  /* A crash came between that row and its change, or the user took the change back. */
  while (previous.id != 0 && skerry_version_equal (&previous.before, &write.before))
    {
      drop_write (self, &previous);
      previous = find_previous_write (self, row);
    }
  if (previous.id != 0 && skerry_version_equal (&previous.after, &write.before))
    {
      skerry_journal_release (self, &write.before.oid);
      write.before = previous.before;
      skerry_journal_run (self,
                          "UPDATE writes SET (old_mode, old_size, old_modified, old_oid) = (?, ?, ?, ?) WHERE id = ?",
                          "vi", &write.before, row);
      drop_write (self, &previous);
    }
  if (skerry_version_equal (&write.before, &write.after))
    drop_write (self, &write);
}

void
skerry_journal_release (SkerryJournal *self, const git_oid *oid)
{
  if (!git_oid_is_zero (oid))
    skerry_oid_set_add (self->released, oid);
}

static void
remove_if_unused (SkerryJournal *self, const git_oid *oid)
{
  if (skerry_journal_run (self,
                          "SELECT EXISTS (SELECT 1 FROM baseline WHERE oid = ?1)"
                          " OR EXISTS (SELECT 1 FROM writes WHERE old_oid = ?1)"
                          " OR EXISTS (SELECT 1 FROM writes WHERE new_oid = ?1)"
                          " OR EXISTS (SELECT 1 FROM waiting WHERE oid = ?1)"
                          " OR EXISTS (SELECT 1 FROM chunks WHERE oid = ?1)",
                          "o", oid))
    return;

  sqlite3_stmt *row = skerry_journal_query (self, "SELECT oid FROM chunks WHERE content = ?", "o", oid);

  while (skerry_journal_step (self, row))
    {
      git_oid chunk = skerry_column_oid (row, 0);

      skerry_journal_release (self, &chunk);
    }
  skerry_journal_run (self, "DELETE FROM chunks WHERE content = ?", "o", oid);
  skerry_journal_run (self, "DELETE FROM blobs WHERE oid = ?", "o", oid);
}

void
skerry_journal_sweep (SkerryJournal *self)
{
  /* Removing large content releases its chunks. */
  while (g_hash_table_size (self->released) > 0)
    {
      g_autoptr (GHashTable) released = self->released;
      GHashTableIter iter;
      gpointer oid;

      self->released = skerry_oid_set_new ();
      for (g_hash_table_iter_init (&iter, released); g_hash_table_iter_next (&iter, &oid, NULL);)
        remove_if_unused (self, oid);
    }
}
