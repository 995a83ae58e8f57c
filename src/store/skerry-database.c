#include "config.h"

#include "store/skerry-database.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <sqlite3.h>
#include <sys/file.h>

#include "base/skerry-error.h"

#define DAMAGED_INFIX ".damaged-"

/* The kernel releases a dying process's locks one by one, so this one may outlast the others by a moment. */
#define LOCK_PATIENCE G_TIME_SPAN_SECOND
#define LOCK_PAUSE (20 * G_TIME_SPAN_MILLISECOND)

#define IS_SOUND "kind NOT NULL AND id NOT NULL AND body NOT NULL AND body LIKE '{%' AND json_valid (body)"
#define SOUND_RECORDS "SELECT kind, id, body FROM records NOT INDEXED WHERE " IS_SOUND

struct _SkerryDatabase
{
  char *path;
  int lock_fd;
  sqlite3 *sqlite;
  gint64 id;
};

/* Step N takes a database from user_version N to N + 1. A released step is never changed. */
static const char *const migrations[] = {
  "CREATE TABLE records (kind TEXT NOT NULL, id TEXT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (kind, id))",
  /* Format 2 also gives command sandboxes generations, which a reader of format 1 does not know. In format 1 a
   * profile that named no network had an open one. */
  ("CREATE TABLE identity AS SELECT 0 AS id; "
   "UPDATE records SET body = json_set (body, '$.network', 'open') "
   "WHERE kind = 'profile' AND coalesce (json_extract (body, '$.network'), '') = ''"),
};

static int
keep_first_value (void *data, int n_columns, char **values, char **names)
{
  char **value = data;

  if (*value == NULL)
    *value = g_strdup (values[0]);
  return SQLITE_OK;
}

static int
migrate (sqlite3 *database, gsize version)
{
  gboolean is_new = version == 0;
  int status = SQLITE_OK;

  for (; status == SQLITE_OK && version < G_N_ELEMENTS (migrations); version++)
    {
      g_autofree char *sql =
          g_strdup_printf ("BEGIN; %s; PRAGMA user_version = %zu; COMMIT", migrations[version], version + 1);

      status = sqlite3_exec (database, sql, NULL, NULL, NULL);
    }
  if (status == SQLITE_OK && is_new)
    status = sqlite3_exec (database, "UPDATE identity SET id = 1 + abs (random () % 1000000000)", NULL, NULL, NULL);
  return status;
}

/* SQLite checks its own structures but has no checksum for the data in them, so check that each record is JSON. */
static int
check_records (sqlite3 *database)
{
  g_autofree char *garbled = NULL;
  int status = sqlite3_exec (database, "SELECT 1 FROM records WHERE NOT (" IS_SOUND ") LIMIT 1", keep_first_value,
                             &garbled, NULL);

  return garbled != NULL || status == SQLITE_ERROR ? SQLITE_CORRUPT : status;
}

/* Reads the format's version and checks the file. It writes nothing, so a damaged one is kept as it was. */
static int
inspect (sqlite3 *database, guint64 *version, gboolean *too_new)
{
  g_autofree char *version_text = NULL;
  g_autofree char *verdict = NULL;
  int status = sqlite3_busy_timeout (database, 5000);

  if (status == SQLITE_OK)
    status = sqlite3_exec (database, "PRAGMA user_version", keep_first_value, &version_text, NULL);
  if (status != SQLITE_OK)
    return status;

  *version = g_ascii_strtoull (version_text, NULL, 10);
  *too_new = *version > G_N_ELEMENTS (migrations);
  if (*too_new)
    return SQLITE_ERROR;

  status = sqlite3_exec (database, "PRAGMA quick_check", keep_first_value, &verdict, NULL);
  if (status != SQLITE_OK)
    return status;
  if (g_strcmp0 (verdict, "ok") != 0)
    return SQLITE_CORRUPT;
  return *version > 0 ? check_records (database) : SQLITE_OK;
}

static int
prepare (const char *path, sqlite3 **database, gboolean *too_new)
{
  guint64 version = 0;
  int status = sqlite3_open (path, database);

  if (status == SQLITE_OK)
    status = inspect (*database, &version, too_new);
  return status == SQLITE_OK ? migrate (*database, version) : status;
}

static char *
move_aside (const char *path)
{
  g_autofree char *aside = g_strdup_printf ("%s" DAMAGED_INFIX "%" G_GINT64_FORMAT, path, g_get_real_time ());

  return g_rename (path, aside) == 0 ? g_steal_pointer (&aside) : NULL;
}

/* Runs one statement with the texts up to NULL as its parameters. */
static gboolean run (SkerryDatabase *self, GError **error, const char *sql, ...) G_GNUC_NULL_TERMINATED;

static gboolean
run (SkerryDatabase *self, GError **error, const char *sql, ...)
{
  sqlite3_stmt *statement = NULL;
  int status = sqlite3_prepare_v2 (self->sqlite, sql, -1, &statement, NULL);
  const char *text;
  va_list texts;

  va_start (texts, sql);
  for (int i = 1; status == SQLITE_OK && (text = va_arg (texts, const char *)) != NULL; i++)
    status = sqlite3_bind_text (statement, i, text, -1, SQLITE_STATIC);
  va_end (texts);

  if (status == SQLITE_OK)
    status = sqlite3_step (statement);
  sqlite3_finalize (statement);

  if (status != SQLITE_DONE)
    return skerry_fail (error, SKERRY_ERROR_FAILED, _ ("Could not write to Skerry’s database: %s"),
                        sqlite3_errstr (status));
  return TRUE;
}

gboolean
skerry_database_begin (SkerryDatabase *self, GError **error)
{
  return run (self, error, "BEGIN IMMEDIATE", NULL);
}

gboolean
skerry_database_put (SkerryDatabase *self, const char *kind, const char *id, const char *body, GError **error)
{
  if (body == NULL)
    return run (self, error, "DELETE FROM records WHERE kind = ? AND id = ?", kind, id, NULL);
  return run (self, error, "REPLACE INTO records VALUES (?, ?, ?)", kind, id, body, NULL);
}

void
skerry_database_roll_back (SkerryDatabase *self)
{
  g_autoptr (GError) error = NULL;

  /* After some errors, such as a full disk, SQLite has rolled back already. */
  if (sqlite3_get_autocommit (self->sqlite))
    return;
  if (!run (self, &error, "ROLLBACK", NULL))
    g_message ("Could not roll back: %s", error->message);
}

gboolean
skerry_database_commit (SkerryDatabase *self, GError **error)
{
  if (run (self, error, "COMMIT", NULL))
    return TRUE;
  skerry_database_roll_back (self);
  return FALSE;
}

static int
copy_record (void *self, int n_columns, char **values, char **names)
{
  g_autoptr (GError) error = NULL;

  if (!skerry_database_put (self, values[0], values[1], values[2], &error))
    g_message ("Could not salvage a record of the kind %s: %s", values[0], error->message);
  return SQLITE_OK;
}

/* Copies the readable records of a damaged file. Sandboxes can be recovered from their containers, but nothing else
 * can. A scan ends at the first damaged page, so there is one from each end. */
static gboolean
salvage (SkerryDatabase *self, const char *damaged_path, GError **error)
{
  sqlite3 *damaged = NULL;

  if (!skerry_database_begin (self, error))
    return FALSE;
  if (sqlite3_open_v2 (damaged_path, &damaged, SQLITE_OPEN_READONLY, NULL) == SQLITE_OK)
    {
      sqlite3_exec (damaged, SOUND_RECORDS " ORDER BY rowid", copy_record, self, NULL);
      sqlite3_exec (damaged, SOUND_RECORDS " ORDER BY rowid DESC", copy_record, self, NULL);
    }
  sqlite3_close (damaged);
  return skerry_database_commit (self, error);
}

/* The lock is on a file of its own, skerry.lock for skerry.db, because a damaged database is renamed. Programs that
 * Skerry starts do not inherit it, and the kernel releases it however the process ends. */
static gboolean
take_lock (SkerryDatabase *self, GError **error)
{
  gsize stem_length = strlen (self->path) - (g_str_has_suffix (self->path, ".db") ? strlen (".db") : 0);
  g_autofree char *lock_path = g_strdup_printf ("%.*s.lock", (int) stem_length, self->path);
  gint64 deadline = g_get_monotonic_time () + LOCK_PATIENCE;

  self->lock_fd = open (lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (self->lock_fd < 0)
    return skerry_fail (error, SKERRY_ERROR_FAILED, _ ("Could not open %s: %s"), lock_path, g_strerror (errno));

  while (flock (self->lock_fd, LOCK_EX | LOCK_NB) != 0)
    {
      if (errno != EWOULDBLOCK)
        return skerry_fail (error, SKERRY_ERROR_FAILED, _ ("Could not lock “%s”: %s"), lock_path, g_strerror (errno));
      if (g_get_monotonic_time () > deadline)
        return skerry_fail (error, SKERRY_ERROR_CONFLICT,
                            _ ("Skerry is already running and has %s open. Quit that one, then try again."),
                            self->path);
      g_usleep (LOCK_PAUSE);
    }
  return TRUE;
}

static gboolean
open_or_repair (SkerryDatabase *self, char **set_aside, GError **error)
{
  g_autoptr (GError) cause = NULL;
  gboolean too_new = FALSE;
  int status = prepare (self->path, &self->sqlite, &too_new);

  if (status == SQLITE_CORRUPT || status == SQLITE_NOTADB)
    {
      g_clear_pointer (&self->sqlite, sqlite3_close);
      *set_aside = move_aside (self->path);
      if (*set_aside != NULL)
        {
          g_message (_ ("Skerry’s database was damaged, and has been kept as %s"), *set_aside);
          status = prepare (self->path, &self->sqlite, &too_new);
        }
      if (status == SQLITE_OK && !salvage (self, *set_aside, &cause))
        g_message ("Could not salvage the records of %s: %s", *set_aside, cause->message);
    }

  g_autofree char *id = NULL;

  if (status == SQLITE_OK)
    status = sqlite3_exec (self->sqlite, "SELECT id FROM identity", keep_first_value, &id, NULL);
  self->id = g_ascii_strtoll (id ?: "", NULL, 10);
  if (too_new)
    return skerry_fail (error, SKERRY_ERROR_FAILED, _ ("%s was written by a newer Skerry. Update Skerry to open it."),
                        self->path);
  if (status != SQLITE_OK)
    return skerry_fail (error, SKERRY_ERROR_FAILED, _ ("Could not open %s: %s"), self->path, sqlite3_errstr (status));
  return TRUE;
}

gint64
skerry_database_get_id (SkerryDatabase *self)
{
  return self->id;
}

SkerryDatabase *
skerry_database_open (const char *path, char **set_aside, GError **error)
{
  g_autoptr (SkerryDatabase) self = g_new (SkerryDatabase, 1);
  g_autofree char *folder = g_path_get_dirname (path);

  *self = (SkerryDatabase){ .path = g_strdup (path), .lock_fd = -1 };
  if (g_mkdir_with_parents (folder, 0700) != 0)
    {
      skerry_fail (error, SKERRY_ERROR_FAILED, _ ("Could not make the folder %s: %s"), folder, g_strerror (errno));
      return NULL;
    }
  if (!take_lock (self, error))
    return NULL;
  if (!open_or_repair (self, set_aside, error))
    return NULL;

  g_debug ("Opened %s", path);
  return g_steal_pointer (&self);
}

gboolean
skerry_database_check (const char *path, gboolean *damaged, GError **error)
{
  sqlite3 *database = NULL;
  guint64 version = 0;
  gboolean too_new = FALSE;
  int status = sqlite3_open_v2 (path, &database, SQLITE_OPEN_READWRITE, NULL);

  if (status == SQLITE_OK)
    status = inspect (database, &version, &too_new);
  if (status == SQLITE_OK && sqlite3_db_readonly (database, "main"))
    status = SQLITE_READONLY;
  sqlite3_close (database);

  *damaged = status == SQLITE_CORRUPT || status == SQLITE_NOTADB;
  if (too_new)
    return skerry_fail (error, SKERRY_ERROR_FAILED, _ ("%s was written by a newer Skerry. Update Skerry to open it."),
                        path);
  if (status != SQLITE_OK)
    return skerry_fail (error, SKERRY_ERROR_FAILED, _ ("Could not open %s: %s"), path, sqlite3_errstr (status));
  return TRUE;
}

void
skerry_database_close (SkerryDatabase *self)
{
  sqlite3_close (self->sqlite);
  if (self->lock_fd >= 0)
    close (self->lock_fd);
  g_free (self->path);
  g_free (self);
}

GStrv
skerry_database_list_damaged (SkerryDatabase *self, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (self->path);
  g_autofree char *own_name = g_path_get_basename (self->path);
  g_autofree char *prefix = g_strconcat (own_name, DAMAGED_INFIX, NULL);
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();
  g_autoptr (GDir) dir = g_dir_open (folder, 0, error);
  const char *name;

  if (dir == NULL)
    return NULL;
  while ((name = g_dir_read_name (dir)) != NULL)
    if (g_str_has_prefix (name, prefix))
      g_strv_builder_add (names, name);
  return g_strv_builder_end (names);
}

typedef struct
{
  SkerryDatabaseRecordFunc func;
  gpointer user_data;
} Reader;

static int
read_record (void *data, int n_columns, char **values, char **names)
{
  const Reader *reader = data;

  reader->func (values[0], values[1], values[2], reader->user_data);
  return SQLITE_OK;
}

gboolean
skerry_database_read_all (SkerryDatabase *self, SkerryDatabaseRecordFunc func, gpointer user_data, GError **error)
{
  Reader reader = { func, user_data };

  if (sqlite3_exec (self->sqlite, "SELECT kind, id, body FROM records", read_record, &reader, NULL) != SQLITE_OK)
    return skerry_fail (error, SKERRY_ERROR_FAILED, _ ("Could not open %s: %s"), self->path,
                        sqlite3_errmsg (self->sqlite));
  return TRUE;
}
