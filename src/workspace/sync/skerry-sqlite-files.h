#pragma once

#include <glib.h>

/* SQLite keeps a database in a file and up to three companions, whose names add a suffix to it. */
#define SKERRY_N_SQLITE_FILES 4

/* The first is "", for the database itself. */
extern const char *const skerry_sqlite_suffixes[SKERRY_N_SQLITE_FILES];

/* The path of the database that @path would be a companion of, or NULL. */
char *skerry_sqlite_dup_database (const char *path);
