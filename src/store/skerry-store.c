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

  /* These never change. */
  gint64 id;
  char *set_aside;
  GStrv damaged_files;
  GThread *writer;

  /* The writer's own. */
  SkerryDatabase *database; /* NULL once the store is closed. */
  GPtrArray *unsaved;       /* Changes that nobody waited for and that failed, so they are only in memory. */

  /* The main thread's own. */
  guint retry_source;

  GMutex lock;
  GCond write_queued;
  GCond write_done;
  GQueue writes;
  gboolean stopping;
  GHashTable *kinds; /* kind → (ID → JSON text) */
};

typedef struct
{
  char *kind;
  char *id;
  char *body; /* NULL to delete. */
} Change;

/* One transaction. Without changes, it only waits for the writes before it. */
typedef struct
{
  GPtrArray *changes;
  gboolean retry;  /* If it fails, apply it in memory and try the disk again later. */
  gboolean closes; /* Close the database afterwards. */
  GTask *task;     /* NULL if a thread blocks until it is done. */
  gboolean done;
  GError *error;
} Write;

G_DEFINE_FINAL_TYPE (SkerryStore, skerry_store, G_TYPE_OBJECT)

static void
change_free (gpointer data)
{
  Change *change = data;

  g_free (change->kind);
  g_free (change->id);
  g_free (change->body);
  g_free (change);
}

static Write *
write_new (void)
{
  Write *write = g_new0 (Write, 1);

  write->changes = g_ptr_array_new_with_free_func (change_free);
  return write;
}

static void
write_add (Write *write, const char *kind, const char *id, JsonObject *record)
{
  Change *change = g_new (Change, 1);

  *change = (Change){ g_strdup (kind), g_strdup (id), record != NULL ? skerry_json_print (record) : NULL };
  g_ptr_array_add (write->changes, change);
}

static void
write_free (Write *write)
{
  g_ptr_array_unref (write->changes);
  g_free (write);
}

/* Needs the lock. */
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
set_in_memory (const char *kind, const char *id, const char *body, gpointer user_data)
{
  SkerryStore *self = user_data;

  if (body == NULL)
    g_hash_table_remove (records_of (self, kind), id);
  else
    g_hash_table_insert (records_of (self, kind), g_strdup (id), g_strdup (body));
}

static void
write_to_memory (SkerryStore *self, GPtrArray *changes)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  for (guint i = 0; i < changes->len; i++)
    {
      const Change *change = changes->pdata[i];

      set_in_memory (change->kind, change->id, change->body, self);
    }
}

/* Blocks. */
static gboolean
write_to_disk (SkerryStore *self, GPtrArray *changes, GError **error)
{
  if (changes->len == 0)
    return TRUE;
  if (self->database == NULL)
    return skerry_fail (error, SKERRY_ERROR_UNAVAILABLE, _ ("Skerry is quitting."));
  if (!skerry_database_begin (self->database, error))
    return FALSE;

  for (guint i = 0; i < changes->len; i++)
    {
      const Change *change = changes->pdata[i];

      if (!skerry_database_put (self->database, change->kind, change->id, change->body, error))
        {
          skerry_database_roll_back (self->database);
          return FALSE;
        }
    }
  return skerry_database_commit (self->database, error);
}

static gboolean
is_same_record (gconstpointer a, gconstpointer b)
{
  const Change *first = a;
  const Change *second = b;

  return g_str_equal (first->kind, second->kind) && g_str_equal (first->id, second->id);
}

/* Empties @changes. Only the last change to each record is kept, so a full disk does not fill the memory too. */
static void
keep_unsaved (SkerryStore *self, GPtrArray *changes)
{
  while (changes->len > 0)
    {
      Change *change = g_ptr_array_steal_index (changes, 0);
      guint earlier;

      if (g_ptr_array_find_with_equal_func (self->unsaved, change, is_same_record, &earlier))
        g_ptr_array_remove_index (self->unsaved, earlier);
      g_ptr_array_add (self->unsaved, change);
    }
}

/* Blocks. Unsaved changes go first, so that the disk never has a later write without the earlier ones. */
static void
perform (SkerryStore *self, Write *write)
{
  if (write_to_disk (self, self->unsaved, &write->error))
    {
      g_ptr_array_set_size (self->unsaved, 0);
      write_to_disk (self, write->changes, &write->error);
    }

  if (write->error == NULL || write->retry)
    write_to_memory (self, write->changes);
  if (write->error != NULL && write->retry)
    keep_unsaved (self, write->changes);
  if (write->closes)
    g_clear_pointer (&self->database, skerry_database_close);
}

static void
complete (SkerryStore *self, Write *write)
{
  if (write->task == NULL)
    {
      g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

      write->done = TRUE;
      g_cond_broadcast (&self->write_done);
      return;
    }

  if (write->error != NULL)
    g_task_return_error (write->task, write->error);
  else
    g_task_return_boolean (write->task, TRUE);
  /* The task may hold the last reference to the store, whose finalizer joins this thread. */
  skerry_task_unref_in_context (write->task);
  write_free (write);
}

/* Blocks. Returns NULL when the thread should end. */
static Write *
take_write (SkerryStore *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  while (g_queue_is_empty (&self->writes) && !self->stopping)
    g_cond_wait (&self->write_queued, &self->lock);
  return g_queue_pop_head (&self->writes);
}

static gpointer
writer_main (gpointer user_data)
{
  SkerryStore *self = user_data;
  Write *write;

  while ((write = take_write (self)) != NULL)
    {
      perform (self, write);
      complete (self, write);
    }
  return NULL;
}

static void
queue_write (SkerryStore *self, Write *write)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  g_queue_push_tail (&self->writes, write);
  g_cond_signal (&self->write_queued);
}

/* Blocks. Takes @write. */
static gboolean
write_and_wait (SkerryStore *self, Write *write, GError **error)
{
  queue_write (self, write);

  g_mutex_lock (&self->lock);
  while (!write->done)
    g_cond_wait (&self->write_done, &self->lock);
  g_mutex_unlock (&self->lock);

  gboolean written = write->error == NULL;

  if (!written)
    g_propagate_error (error, write->error);
  write_free (write);
  return written;
}

static void
skerry_store_finalize (GObject *object)
{
  SkerryStore *self = SKERRY_STORE (object);

  g_mutex_lock (&self->lock);
  self->stopping = TRUE;
  g_cond_signal (&self->write_queued);
  g_mutex_unlock (&self->lock);
  g_clear_pointer (&self->writer, g_thread_join);

  g_clear_handle_id (&self->retry_source, g_source_remove);
  g_clear_pointer (&self->database, skerry_database_close);
  g_ptr_array_unref (self->unsaved);
  g_free (self->set_aside);
  g_strfreev (self->damaged_files);
  g_hash_table_unref (self->kinds);
  g_cond_clear (&self->write_queued);
  g_cond_clear (&self->write_done);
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
  g_cond_init (&self->write_queued);
  g_cond_init (&self->write_done);
  self->unsaved = g_ptr_array_new_with_free_func (change_free);
  self->kinds = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_hash_table_unref);
}

SkerryStore *
skerry_store_open (const char *path, GError **error)
{
  g_return_val_if_fail (path != NULL, NULL);

  g_autoptr (SkerryStore) self = g_object_new (SKERRY_TYPE_STORE, NULL);

  self->database = skerry_database_open (path, &self->set_aside, error);
  if (self->database == NULL)
    return NULL;
  if (!skerry_database_read_all (self->database, set_in_memory, self, error))
    return NULL;

  self->damaged_files = skerry_database_list_damaged (self->database, error);
  if (self->damaged_files == NULL)
    return NULL;

  self->id = skerry_database_get_id (self->database);
  self->writer = g_thread_new ("skerry-store", writer_main, self);
  return g_steal_pointer (&self);
}

void
skerry_store_close (SkerryStore *self)
{
  g_return_if_fail (SKERRY_IS_STORE (self));

  g_autoptr (GError) error = NULL;
  Write *write = write_new ();

  write->closes = TRUE;
  if (!write_and_wait (self, write, &error))
    g_message ("The last changes are lost: %s", error->message);
}

gint64
skerry_store_get_id (SkerryStore *self)
{
  return self->id;
}

const char *
skerry_store_get_set_aside (SkerryStore *self)
{
  return self->set_aside;
}

const char *const *
skerry_store_get_damaged_files (SkerryStore *self)
{
  return (const char *const *) self->damaged_files;
}

JsonObject *
skerry_store_dup (SkerryStore *self, const char *kind, const char *id)
{
  g_return_val_if_fail (kind != NULL && id != NULL, NULL);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  const char *body = g_hash_table_lookup (records_of (self, kind), id);

  return body != NULL ? skerry_json_parse_object (body, -1, NULL) : NULL;
}

gboolean
skerry_store_contains (SkerryStore *self, const char *kind, const char *id)
{
  g_return_val_if_fail (kind != NULL && id != NULL, FALSE);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return g_hash_table_contains (records_of (self, kind), id);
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
  g_return_val_if_fail (kind != NULL && id != NULL, FALSE);

  Write *write = write_new ();

  write_add (write, kind, id, record);
  return write_and_wait (self, write, error);
}

gboolean
skerry_store_put_pair (SkerryStore *self, const char *id, const char *kind, JsonObject *record, const char *other_kind,
                       JsonObject *other_record, GError **error)
{
  g_return_val_if_fail (id != NULL && kind != NULL && other_kind != NULL, FALSE);

  Write *write = write_new ();

  write_add (write, kind, id, record);
  write_add (write, other_kind, id, other_record);
  return write_and_wait (self, write, error);
}

gboolean
skerry_store_delete (SkerryStore *self, const char *const *kinds, const char *id, GError **error)
{
  g_return_val_if_fail (kinds != NULL && id != NULL, FALSE);

  Write *write = write_new ();

  for (const char *const *kind = kinds; *kind != NULL; kind++)
    write_add (write, *kind, id, NULL);
  return write_and_wait (self, write, error);
}

void
skerry_store_flush (SkerryStore *self)
{
  g_autoptr (GError) error = NULL;

  if (!write_and_wait (self, write_new (), &error))
    g_message ("Some changes are not on disk yet: %s", error->message);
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

  gboolean closed = g_error_matches (error, SKERRY_ERROR, SKERRY_ERROR_UNAVAILABLE);

  if (!closed && self->retry_source == 0)
    self->retry_source = g_timeout_add_seconds (RETRY_SECONDS, retry_cb, self);
}

void
skerry_store_put_async (SkerryStore *self, const char *kind, const char *id, JsonObject *record,
                        GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (kind != NULL && id != NULL);

  Write *write = write_new ();

  write_add (write, kind, id, record);
  write->retry = callback == NULL;
  write->task =
      callback != NULL ? g_task_new (self, NULL, callback, user_data) : g_task_new (self, NULL, unattended_cb, NULL);
  g_task_set_source_tag (write->task, skerry_store_put_async);
  queue_write (self, write);
}

void
skerry_store_flush_async (SkerryStore *self, GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (callback != NULL);

  Write *write = write_new ();

  write->task = g_task_new (self, NULL, callback, user_data);
  g_task_set_source_tag (write->task, skerry_store_flush_async);
  queue_write (self, write);
}

gboolean
skerry_store_put_finish (SkerryStore *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_boolean (G_TASK (result), error);
}
