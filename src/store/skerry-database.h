#pragma once

#include <glib.h>

/* The SQLite file behind a SkerryStore, which owns it: its lock, its format and its repair. Use it on one thread at a
 * time. */
typedef struct _SkerryDatabase SkerryDatabase;

typedef void (*SkerryDatabaseRecordFunc) (const char *kind, const char *id, const char *body, gpointer user_data);

/* Blocks. Locks the database, then opens or makes it in today's format. If someone else has the lock, it fails with
 * SKERRY_ERROR_CONFLICT and has not touched the file. A damaged file is renamed, to the path in @set_aside, and the
 * records that can still be read from it are copied. */
SkerryDatabase *skerry_database_open (const char *path, char **set_aside, GError **error);
/* Blocks. Releases the lock and frees @self. */
void skerry_database_close (SkerryDatabase *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryDatabase, skerry_database_close)

/* See skerry_store_get_id(). */
gint64 skerry_database_get_id (SkerryDatabase *self);

/* Blocks. Whether the existing file at @path would open as it is. It takes no lock, and neither repairs nor migrates.
 */
gboolean skerry_database_check (const char *path, gboolean *damaged, GError **error);

/* Blocks. The names of the damaged files that have been set aside, and are still there. */
GStrv skerry_database_list_damaged (SkerryDatabase *self, GError **error);

/* Blocks. Calls @func for each record. */
gboolean skerry_database_read_all (SkerryDatabase *self, SkerryDatabaseRecordFunc func, gpointer user_data,
                                   GError **error);

/* Blocks. Starts a transaction. */
gboolean skerry_database_begin (SkerryDatabase *self, GError **error);
/* Blocks. A NULL @body deletes the record. */
gboolean skerry_database_put (SkerryDatabase *self, const char *kind, const char *id, const char *body, GError **error);
/* Blocks. If it fails, the transaction is rolled back. */
gboolean skerry_database_commit (SkerryDatabase *self, GError **error);
/* Blocks. */
void skerry_database_roll_back (SkerryDatabase *self);
