#include "config.h"

#include "store/skerry-database.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>

#include "base/skerry-error.h"

#define IS_SOUND "kind NOT NULL AND id NOT NULL AND body NOT NULL AND body LIKE '{%' AND json_valid (body)"
#define SOUND_RECORDS "SELECT kind, id, body FROM records NOT INDEXED WHERE " IS_SOUND

/* Step N takes a database from user_version N to N + 1. A released step is never changed. */
static const char *const migrations[] = {
  "CREATE TABLE records (kind TEXT NOT NULL, id TEXT NOT NULL, body TEXT NOT NULL, PRIMARY KEY (kind, id))",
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
  int status = SQLITE_OK;

  for (; status == SQLITE_OK && version < G_N_ELEMENTS (migrations); version++)
    {
      g_autofree char *sql =
          g_strdup_printf ("BEGIN; %s; PRAGMA user_version = %zu; COMMIT", migrations[version], version + 1);

      status = sqlite3_exec (database, sql, NULL, NULL, NULL);
    }
  return status;
}

/* SQLite checks its own structures, but has no checksum for what they hold. */
static int
check_records (sqlite3 *database)
{
  g_autofree char *garbled = NULL;
  int status = sqlite3_exec (database, "SELECT 1 FROM records WHERE NOT (" IS_SOUND ") LIMIT 1", keep_first_value,
                             &garbled, NULL);

  return garbled != NULL || status == SQLITE_ERROR ? SQLITE_CORRUPT : status;
}

static int
prepare (const char *path, sqlite3 **database, gboolean *too_new)
{
  g_autofree char *version_text = NULL;
  g_autofree char *verdict = NULL;
  int status = sqlite3_open (path, database);

  if (status == SQLITE_OK)
    status = sqlite3_busy_timeout (*database, 5000);
  if (status == SQLITE_OK)
    status = sqlite3_exec (*database, "PRAGMA user_version", keep_first_value, &version_text, NULL);
  if (status != SQLITE_OK)
    return status;

  guint64 version = g_ascii_strtoull (version_text, NULL, 10);

  *too_new = version > G_N_ELEMENTS (migrations);
  if (*too_new)
    return SQLITE_ERROR;

  status = sqlite3_exec (*database, "PRAGMA quick_check", keep_first_value, &verdict, NULL);
  if (status != SQLITE_OK)
    return status;
  if (g_strcmp0 (verdict, "ok") != 0)
    return SQLITE_CORRUPT;

  status = migrate (*database, version);
  return status == SQLITE_OK ? check_records (*database) : status;
}

static char *
move_aside (const char *path)
{
  g_autofree char *aside = g_strdup_printf ("%s.damaged-%" G_GINT64_FORMAT, path, g_get_real_time ());

  return g_rename (path, aside) == 0 ? g_steal_pointer (&aside) : NULL;
}

static int
copy_record (void *database, int n_columns, char **values, char **names)
{
  skerry_database_run (database, NULL, "REPLACE INTO records VALUES (?, ?, ?)", values[0], values[1], values[2], NULL);
  return SQLITE_OK;
}

/* Containers can only bring sandboxes back, so whatever is readable is worth having. A scan ends at the first damaged
 * page, hence one from each end. */
static void
salvage (const char *damaged_path, sqlite3 *database)
{
  sqlite3 *damaged = NULL;

  if (sqlite3_open_v2 (damaged_path, &damaged, SQLITE_OPEN_READONLY, NULL) == SQLITE_OK)
    {
      sqlite3_exec (database, "BEGIN", NULL, NULL, NULL);
      sqlite3_exec (damaged, SOUND_RECORDS " ORDER BY rowid", copy_record, database, NULL);
      sqlite3_exec (damaged, SOUND_RECORDS " ORDER BY rowid DESC", copy_record, database, NULL);
      if (sqlite3_exec (database, "COMMIT", NULL, NULL, NULL) != SQLITE_OK)
        sqlite3_exec (database, "ROLLBACK", NULL, NULL, NULL);
    }
  sqlite3_close (damaged);
}

sqlite3 *
skerry_database_open (const char *path, char **set_aside, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (path);
  sqlite3 *database = NULL;
  gboolean too_new = FALSE;

  if (g_mkdir_with_parents (folder, 0700) != 0)
    {
      skerry_fail (error, SKERRY_ERROR_FAILED, _ ("Could not make the folder %s: %s"), folder, g_strerror (errno));
      return NULL;
    }

  int status = prepare (path, &database, &too_new);

  if (status == SQLITE_CORRUPT || status == SQLITE_NOTADB)
    {
      g_clear_pointer (&database, sqlite3_close);
      *set_aside = move_aside (path);
      if (*set_aside != NULL)
        {
          g_message (_ ("Skerry’s database was damaged, and has been kept as %s"), *set_aside);
          status = prepare (path, &database, &too_new);
        }
      if (status == SQLITE_OK)
        salvage (*set_aside, database);
    }
  if (status == SQLITE_OK)
    return database;

  if (too_new)
    skerry_fail (error, SKERRY_ERROR_FAILED, _ ("%s was written by a newer Skerry. Update Skerry to open it."), path);
  else
    skerry_fail (error, SKERRY_ERROR_FAILED, _ ("Could not open %s: %s"), path, sqlite3_errstr (status));
  sqlite3_close (database);
  return NULL;
}

gboolean
skerry_database_run (sqlite3 *database, GError **error, const char *sql, ...)
{
  sqlite3_stmt *statement = NULL;
  int status = sqlite3_prepare_v2 (database, sql, -1, &statement, NULL);
  const char *text;
  va_list texts;

  va_start (texts, sql);
  for (int i = 1; status == SQLITE_OK && (text = va_arg (texts, const char *)) != NULL; i++)
    status = sqlite3_bind_text (statement, i, text, -1, SQLITE_STATIC);
  va_end (texts);

  if (status == SQLITE_OK)
    status = sqlite3_step (statement);
  sqlite3_finalize (statement);

  return status == SQLITE_DONE || skerry_fail (error, SKERRY_ERROR_FAILED,
                                               _ ("Could not write to Skerry’s database: %s"), sqlite3_errstr (status));
}
