#pragma once

#include <glib.h>

/* Reads SQLite's files as its "Database File Format" describes them. For any thread. */

gboolean skerry_sqlite_is_database (GBytes *content);

/* Whether @result is just @database with the commits of @log, its write-ahead log, written into it. That is what the
 * last program to close a database leaves, even if it only read. All three are untrusted. */
gboolean skerry_sqlite_log_gives (GBytes *database, GBytes *log, GBytes *result);
