#pragma once

#include <json-glib/json-glib.h>

/* skerry.db: JSON records by kind and ID. Reads come from memory; writes reach the disk in order.
 * Every function may be called from any thread. */
#define SKERRY_TYPE_STORE (skerry_store_get_type ())
G_DECLARE_FINAL_TYPE (SkerryStore, skerry_store, SKERRY, STORE, GObject)

/* Blocks. A damaged file is set aside under another name; one from a newer Skerry is refused. */
SkerryStore *skerry_store_open (const char *path, GError **error);
/* Where a damaged file was moved to, or NULL. */
const char *skerry_store_get_set_aside (SkerryStore *self);

JsonObject *skerry_store_dup (SkerryStore *self, const char *kind, const char *id);
GStrv skerry_store_dup_ids (SkerryStore *self, const char *kind);

/* A NULL @record deletes. The first form blocks until the record is on disk. */
gboolean skerry_store_put (SkerryStore *self, const char *kind, const char *id, JsonObject *record, GError **error);
/* Blocks until two records with one ID are on disk, or neither. */
gboolean skerry_store_put_pair (SkerryStore *self, const char *id, const char *kind, JsonObject *record,
                                const char *other_kind, JsonObject *other_record, GError **error);
/* Without a @callback, a record that cannot be written, as on a full disk, is kept in memory and tried again until it
 * can. With one, a failure changes nothing. */
void skerry_store_put_async (SkerryStore *self, const char *kind, const char *id, JsonObject *record,
                             GAsyncReadyCallback callback, gpointer user_data);
/* Ends when all earlier writes are on disk, and fails while one cannot be. */
void skerry_store_flush_async (SkerryStore *self, GAsyncReadyCallback callback, gpointer user_data);
/* For both. */
gboolean skerry_store_put_finish (SkerryStore *self, GAsyncResult *result, GError **error);

/* Blocks until all earlier writes are on disk, then deletes the records with this ID, of every kind. */
gboolean skerry_store_forget (SkerryStore *self, const char *id, GError **error);
/* Blocks until all earlier writes are on disk. */
void skerry_store_flush (SkerryStore *self);
