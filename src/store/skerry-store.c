#include "config.h"

#include "store/skerry-store.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "base/skerry-thread.h"
#include "store/skerry-database.h"

#define RETRY_SECONDS 2

struct _SkerryStore
{
  GObject parent_instance;

  sqlite3 *database; /* Used only by the writer whose turn it is. */
  GPtrArray *owed;   /* The same. Unattended writes that failed, which are in memory only. */
  guint retry_source;
  char *set_aside;

  GMutex lock;
  GCond turn_changed;
  guint64 turn;
  guint64 next_ticket;
  GHashTable *kinds; /* kind → (ID → JSON text) */
};

/* Writers draw a ticket when they are asked for, so they reach the disk in that order whichever thread runs them. */
typedef struct
{
  guint64 ticket;
  char *kind;       /* NULL for every kind. */
  char *id;         /* NULL to write nothing. */
  char *body;       /* NULL to delete. */
  char *other_kind; /* With the next, a second record in the same transaction. */
  char *other_body;
  gboolean unattended;
} Write;

G_DEFINE_FINAL_TYPE (SkerryStore, skerry_store, G_TYPE_OBJECT)

static void
write_free (Write *write)
{
  g_free (write->kind);
  g_free (write->id);
  g_free (write->body);
  g_free (write->other_kind);
  g_free (write->other_body);
  g_free (write);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Write, write_free)

static Write *
write_new (SkerryStore *self, const char *kind, const char *id, JsonObject *record)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  Write *write = g_new (Write, 1);

  *write = (Write){ self->next_ticket++, g_strdup (kind), g_strdup (id), record ? skerry_json_print (record) : NULL };
  return write;
}

static GHashTable *
records_of (SkerryStore *self, const char *kind)
{
  GHashTable *records = g_hash_table_lookup (self->kinds, kind);

  if (records == NULL)
    {
      records = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
      g_hash_table_insert (self->kinds, g_strdup (kind), records);
    }
  return records;
}

static void
remove_id (gpointer kind, gpointer records, gpointer id)
{
  g_hash_table_remove (records, id);
}

static void
write_to_memory (SkerryStore *self, const Write *write)
{
  if (write->kind == NULL)
    g_hash_table_foreach (self->kinds, remove_id, write->id);
  else if (write->body == NULL)
    g_hash_table_remove (records_of (self, write->kind), write->id);
  else
    g_hash_table_insert (records_of (self, write->kind), g_strdup (write->id), g_strdup (write->body));
  if (write->other_kind != NULL)
    g_hash_table_insert (records_of (self, write->other_kind), g_strdup (write->id), g_strdup (write->other_body));
}

static gboolean
write_to_disk (SkerryStore *self, const Write *write, GError **error)
{
  if (write->kind == NULL)
    return skerry_database_run (self->database, error, "DELETE FROM records WHERE id = ?", write->id, NULL);
  if (write->body == NULL)
    return skerry_database_run (self->database, error, "DELETE FROM records WHERE kind = ? AND id = ?", write->kind,
                                write->id, NULL);
  if (write->other_kind != NULL)
    return skerry_database_run (self->database, error, "REPLACE INTO records VALUES (?2, ?1, ?3), (?4, ?1, ?5)",
                                write->id, write->kind, write->body, write->other_kind, write->other_body, NULL);
  return skerry_database_run (self->database, error, "REPLACE INTO records VALUES (?, ?, ?)", write->kind, write->id,
                              write->body, NULL);
}

static void
drop_superseded (SkerryStore *self, const Write *write)
{
  for (guint i = self->owed->len; i-- > 0;)
    {
      const Write *owed = self->owed->pdata[i];

      if (g_str_equal (owed->id, write->id) && (write->kind == NULL || g_strcmp0 (owed->kind, write->kind) == 0))
        g_ptr_array_remove_index (self->owed, i);
    }
}

static void
owe (SkerryStore *self, const Write *write)
{
  Write *copy = g_new (Write, 1);

  *copy = (Write){ .kind = g_strdup (write->kind), .id = g_strdup (write->id), .body = g_strdup (write->body) };
  drop_superseded (self, write);
  g_ptr_array_add (self->owed, copy);
}

static gboolean
write_owed (SkerryStore *self, GError **error)
{
  for (; self->owed->len > 0; g_ptr_array_remove_index (self->owed, 0))
    if (!write_to_disk (self, self->owed->pdata[0], error))
      return FALSE;
  return TRUE;
}

static gboolean
write_in_turn (SkerryStore *self, const Write *write, GError **error)
{
  g_mutex_lock (&self->lock);
  while (self->turn != write->ticket)
    g_cond_wait (&self->turn_changed, &self->lock);
  g_mutex_unlock (&self->lock);

  gboolean written = write_owed (self, error) && (write->id == NULL || write_to_disk (self, write, error));

  if (!written && write->unattended)
    owe (self, write);

  g_mutex_lock (&self->lock);
  if (write->id != NULL && (written || write->unattended))
    write_to_memory (self, write);
  self->turn++;
  g_cond_broadcast (&self->turn_changed);
  g_mutex_unlock (&self->lock);
  return written;
}

static int
load_record (void *data, int n_columns, char **values, char **names)
{
  write_to_memory (data, &(Write){ .kind = values[0], .id = values[1], .body = values[2] });
  return SQLITE_OK;
}

static void
skerry_store_finalize (GObject *object)
{
  SkerryStore *self = SKERRY_STORE (object);

  g_clear_handle_id (&self->retry_source, g_source_remove);
  g_ptr_array_unref (self->owed);
  sqlite3_close (self->database);
  g_free (self->set_aside);
  g_hash_table_unref (self->kinds);
  g_cond_clear (&self->turn_changed);
  g_mutex_clear (&self->lock);

  G_OBJECT_CLASS (skerry_store_parent_class)->finalize (object);
}

static void
skerry_store_class_init (SkerryStoreClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_store_finalize;
}

static void
skerry_store_init (SkerryStore *self)
{
  g_mutex_init (&self->lock);
  g_cond_init (&self->turn_changed);
  self->owed = g_ptr_array_new_with_free_func ((GDestroyNotify) write_free);
  self->kinds = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_hash_table_unref);
}

SkerryStore *
skerry_store_open (const char *path, GError **error)
{
  g_autoptr (SkerryStore) self = g_object_new (SKERRY_TYPE_STORE, NULL);

  self->database = skerry_database_open (path, &self->set_aside, error);
  if (self->database == NULL)
    return NULL;

  if (sqlite3_exec (self->database, "SELECT kind, id, body FROM records", load_record, self, NULL) != SQLITE_OK)
    {
      skerry_fail (error, SKERRY_ERROR_FAILED, _ ("Could not open %s: %s"), path, sqlite3_errmsg (self->database));
      return NULL;
    }
  return g_steal_pointer (&self);
}

const char *
skerry_store_get_set_aside (SkerryStore *self)
{
  return self->set_aside;
}

JsonObject *
skerry_store_dup (SkerryStore *self, const char *kind, const char *id)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  const char *body = g_hash_table_lookup (records_of (self, kind), id);

  return body != NULL ? skerry_json_parse_object (body, -1, NULL) : NULL;
}

GStrv
skerry_store_dup_ids (SkerryStore *self, const char *kind)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  g_autofree char **ids = (char **) g_hash_table_get_keys_as_array (records_of (self, kind), NULL);

  return g_strdupv (ids);
}

gboolean
skerry_store_put (SkerryStore *self, const char *kind, const char *id, JsonObject *record, GError **error)
{
  g_autoptr (Write) write = write_new (self, kind, id, record);

  return write_in_turn (self, write, error);
}

gboolean
skerry_store_put_pair (SkerryStore *self, const char *id, const char *kind, JsonObject *record, const char *other_kind,
                       JsonObject *other_record, GError **error)
{
  g_autoptr (Write) write = write_new (self, kind, id, record);

  write->other_kind = g_strdup (other_kind);
  write->other_body = skerry_json_print (other_record);
  return write_in_turn (self, write, error);
}

static void
put_in_thread (GTask *task, gpointer self, gpointer write, GCancellable *cancellable)
{
  GError *error = NULL;

  if (write_in_turn (self, write, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static void unattended_cb (GObject *source, GAsyncResult *result, gpointer is_retry);

static gboolean
retry_cb (gpointer user_data)
{
  SkerryStore *self = user_data;

  self->retry_source = 0;
  skerry_store_flush_async (self, unattended_cb, GINT_TO_POINTER (TRUE));
  return G_SOURCE_REMOVE;
}

static void
unattended_cb (GObject *source, GAsyncResult *result, gpointer is_retry)
{
  SkerryStore *self = SKERRY_STORE (source);
  g_autoptr (GError) error = NULL;

  if (skerry_store_put_finish (self, result, &error))
    return;
  if (!is_retry)
    g_message ("%s", error->message);
  if (self->retry_source == 0)
    self->retry_source = g_timeout_add_seconds (RETRY_SECONDS, retry_cb, self);
}

void
skerry_store_put_async (SkerryStore *self, const char *kind, const char *id, JsonObject *record,
                        GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task =
      callback != NULL ? g_task_new (self, NULL, callback, user_data) : g_task_new (self, NULL, unattended_cb, NULL);
  Write *write = write_new (self, kind, id, record);

  write->unattended = callback == NULL;
  g_task_set_source_tag (task, skerry_store_put_async);
  g_task_set_task_data (task, write, (GDestroyNotify) write_free);
  skerry_task_run_in_thread (task, put_in_thread);
}

void
skerry_store_flush_async (SkerryStore *self, GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (callback != NULL);

  skerry_store_put_async (self, NULL, NULL, NULL, callback, user_data);
}

gboolean
skerry_store_put_finish (SkerryStore *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_boolean (G_TASK (result), error);
}

gboolean
skerry_store_forget (SkerryStore *self, const char *id, GError **error)
{
  return skerry_store_put (self, NULL, id, NULL, error);
}

void
skerry_store_flush (SkerryStore *self)
{
  skerry_store_put (self, NULL, NULL, NULL, NULL);
}
