#pragma once

#include <json-glib/json-glib.h>

/* Skerry's database: JSON records by kind and ID. Reads come from a copy in memory and never block. Writes go to the
 * store's own thread, which puts them on disk in the order in which they were asked for.
 *
 * The service owns it, and others hold references. Use the async functions on the main thread, and the others on any.
 */
#define SKERRY_TYPE_STORE (skerry_store_get_type ())
G_DECLARE_FINAL_TYPE (SkerryStore, skerry_store, SKERRY, STORE, GObject)

/* Blocks. Only one store at a time has a database open: any other, in this process or another, fails with
 * SKERRY_ERROR_CONFLICT. A damaged file is set aside under another name, and one from a newer Skerry is refused. */
SkerryStore *skerry_store_open (const char *path, GError **error);
/* Blocks until all earlier writes are on disk, then lets another store open the database. Later writes fail, and reads
 * go on working. Dropping the last reference closes the store too. */
void skerry_store_close (SkerryStore *self);

/* A random number, which tells a database from one that took its place after it was lost or damaged. It is 0 for a
 * database that began in format 1. */
gint64 skerry_store_get_id (SkerryStore *self);
/* Where this store moved a damaged database as it opened, or NULL. */
const char *skerry_store_get_set_aside (SkerryStore *self);
/* The file names of the damaged databases that lay beside this one as it opened, whichever start set them aside. While
 * there is one, a record may be missing because it was lost, and not because it was deleted. */
const char *const *skerry_store_get_damaged_files (SkerryStore *self);

/* NULL if there is no such record, or if it cannot be read. skerry_store_contains() tells the two apart. */
JsonObject *skerry_store_dup (SkerryStore *self, const char *kind, const char *id);
gboolean skerry_store_contains (SkerryStore *self, const char *kind, const char *id);
GStrv skerry_store_dup_ids (SkerryStore *self, const char *kind);

/* Blocks until the record is on disk. A NULL @record deletes. */
gboolean skerry_store_put (SkerryStore *self, const char *kind, const char *id, JsonObject *record, GError **error);
/* Blocks until two records with one ID are on disk, or neither. */
gboolean skerry_store_put_pair (SkerryStore *self, const char *id, const char *kind, JsonObject *record,
                                const char *other_kind, JsonObject *other_record, GError **error);
/* Blocks. Deletes the records with @id of each of @kinds, all or none. */
gboolean skerry_store_delete (SkerryStore *self, const char *const *kinds, const char *id, GError **error);
/* Blocks until all earlier writes are on disk. */
void skerry_store_flush (SkerryStore *self);

/* Without a @callback, a record that cannot be written, as on a full disk, is kept in memory and tried again until it
 * can. With one, a failure changes nothing. */
void skerry_store_put_async (SkerryStore *self, const char *kind, const char *id, JsonObject *record,
                             GAsyncReadyCallback callback, gpointer user_data);
/* Ends when all earlier writes are on disk, and fails while one cannot be. */
void skerry_store_flush_async (SkerryStore *self, GAsyncReadyCallback callback, gpointer user_data);
/* Finishes either of those two. */
gboolean skerry_store_put_finish (SkerryStore *self, GAsyncResult *result, GError **error);
