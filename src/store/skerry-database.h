#pragma once

#include <glib.h>
#include <sqlite3.h>

/* Opens or makes Skerry's database in today's format. A damaged file is renamed, to the name in @set_aside, and the
 * records that can still be read from it are copied. */
sqlite3 *skerry_database_open (const char *path, char **set_aside, GError **error);

/* Runs one statement with the texts up to NULL as its parameters. */
gboolean skerry_database_run (sqlite3 *database, GError **error, const char *sql, ...) G_GNUC_NULL_TERMINATED;
