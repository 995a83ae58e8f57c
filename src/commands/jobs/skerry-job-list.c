#include "config.h"

#include "commands/jobs/skerry-job-list.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-list-model.h"
#include "base/skerry-thread.h"
#include "commands/jobs/skerry-job-follower.h"

#define RECORD_KIND "job"
#define ID_LENGTH 12
#define STORE_AGAIN_MS 2000

struct _SkerryJobList
{
  GObject parent_instance;

  SkerryStore *store;
  SkerryProfiles *profiles;
  GListStore *all;
  GListStore *running;
  GListStore *finished;
  GHashTable *reserved;  /* The IDs of the jobs that are starting. */
  GHashTable *followers; /* By job. One stays after its job has ended, until the job is stored. */

  GThreadPool *writer; /* One thread, so that writes keep their order. NULL once closed. */
  GHashTable *unstored;
  guint store_timeout;
};

/* One item of work for the writer. The record and the output may be NULL. */
typedef struct
{
  char *id;
  JsonObject *record;
  GBytes *output;
  SkerryJob *ended_job; /* Only for the main thread. */
  gboolean routine;     /* It comes again and again, so its failure is not logged. */
  gboolean deletes;
  gboolean written;
  SkerryJobList *list; /* A weak pointer, only for the main thread. */
} Write;

static GParamSpec *n_running_property;

SKERRY_DEFINE_STORE_MODEL (SkerryJobList, SKERRY_TYPE_JOB, all)
G_DEFINE_FINAL_TYPE_WITH_CODE (SkerryJobList, skerry_job_list, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, list_model_init))

static void
delete_spool_and_follower (SkerryJobList *self, SkerryJob *job)
{
  SkerryJobFollower *follower = g_hash_table_lookup (self->followers, job);

  if (follower != NULL)
    skerry_job_follower_delete_spool (follower);
  g_hash_table_remove (self->followers, job);
}

static void store_later (SkerryJobList *self, SkerryJob *job);

/* The spool in the sandbox is the only other copy of an ended job's output and result. So it is deleted only once they
 * are on disk, and a failed write is tried again. */
static void
written_cb (gpointer data)
{
  Write *write = data;

  if (write->list != NULL && write->ended_job != NULL)
    {
      if (write->written)
        {
          delete_spool_and_follower (write->list, write->ended_job);
          skerry_job_output_unload (skerry_job_get_output (write->ended_job));
        }
      else
        store_later (write->list, write->ended_job);
    }

  g_clear_weak_pointer (&write->list);
  g_free (write->id);
  g_clear_pointer (&write->record, json_object_unref);
  g_clear_pointer (&write->output, g_bytes_unref);
  g_clear_object (&write->ended_job);
  g_free (write);
}

/* Blocks. */
static gboolean
write_job (SkerryJobList *self, const Write *write, GError **error)
{
  if (write->output != NULL && !skerry_job_output_write_file (write->id, write->output, error))
    return FALSE;
  return write->record == NULL || skerry_store_put (self->store, RECORD_KIND, write->id, write->record, error);
}

/* Blocks. */
static gboolean
delete_job (SkerryJobList *self, const char *id, GError **error)
{
  skerry_job_output_delete_file (id);
  return skerry_store_put (self->store, RECORD_KIND, id, NULL, error);
}

static void
write_in_thread (gpointer data, gpointer user_data)
{
  Write *write = data;
  SkerryJobList *self = user_data;
  g_autoptr (GError) error = NULL;

  write->written = write->deletes ? delete_job (self, write->id, &error) : write_job (self, write, &error);
  if (!write->written && !write->routine)
    g_message ("Could not store the job %s: %s", write->id, error->message);
  if (write->written && (write->deletes || write->ended_job != NULL))
    skerry_profiles_release (self->profiles, write->id);
  skerry_call_soon (written_cb, write);
}

static void
queue_write (SkerryJobList *self, Write given)
{
  Write *write = g_memdup2 (&given, sizeof given);

  g_set_weak_pointer (&write->list, self);
  if (self->writer != NULL)
    g_thread_pool_push (self->writer, write, NULL);
  else
    written_cb (write);
}

/* A running job's record changes only when it is cancelled, which is never routine. */
static void
store_job (SkerryJobList *self, SkerryJob *job, gboolean routine)
{
  gboolean ended = skerry_job_get_status (job) != SKERRY_JOB_RUNNING;

  queue_write (self, (Write){ g_strdup (skerry_job_get_id (job)), ended || !routine ? skerry_job_to_json (job) : NULL,
                              skerry_job_output_pack (skerry_job_get_output (job)), ended ? g_object_ref (job) : NULL,
                              routine });
}

static void
store_unstored (gpointer user_data)
{
  SkerryJobList *self = user_data;
  GHashTableIter iter;
  SkerryJob *job;

  self->store_timeout = 0;
  for (g_hash_table_iter_init (&iter, self->unstored); g_hash_table_iter_next (&iter, (gpointer *) &job, NULL);)
    store_job (self, job, TRUE);
  g_hash_table_remove_all (self->unstored);
}

void
skerry_job_list_discard (SkerryJobList *self, const char *id)
{
  g_hash_table_remove (self->reserved, id);
  queue_write (self, (Write){ g_strdup (id), .deletes = TRUE });
}

static void
remove_from (GListStore *list, SkerryJob *job)
{
  guint position;

  if (g_list_store_find (list, job, &position))
    g_list_store_remove (list, position);
}

static guint
purge_past (SkerryJobList *self, guint n_kept)
{
  guint count = MAX (g_list_model_get_n_items (G_LIST_MODEL (self->finished)), n_kept) - n_kept;

  for (guint i = 0; i < count; i++)
    {
      g_autoptr (SkerryJob) job = g_list_model_get_item (G_LIST_MODEL (self->finished), n_kept + i);

      g_signal_handlers_disconnect_by_data (job, self);
      g_hash_table_remove (self->unstored, job);
      delete_spool_and_follower (self, job);
      skerry_job_list_discard (self, skerry_job_get_id (job));
      remove_from (self->all, job);
    }
  g_list_store_splice (self->finished, MIN (n_kept, g_list_model_get_n_items (G_LIST_MODEL (self->finished))), count,
                       NULL, 0);
  return count;
}

guint
skerry_job_list_purge (SkerryJobList *self)
{
  return purge_past (self, 0);
}

static int
compare_starts (gconstpointer a, gconstpointer b, gpointer user_data)
{
  gint64 first = skerry_job_get_started ((SkerryJob *) a);
  gint64 second = skerry_job_get_started ((SkerryJob *) b);

  return (first < second) - (first > second);
}

static int
compare_ends (gconstpointer a, gconstpointer b, gpointer user_data)
{
  gint64 first = skerry_job_get_ended ((SkerryJob *) a);
  gint64 second = skerry_job_get_ended ((SkerryJob *) b);

  return (first < second) - (first > second);
}

static void
store_later (SkerryJobList *self, SkerryJob *job)
{
  if (self->writer == NULL || !g_list_store_find (self->all, job, NULL))
    return;

  g_hash_table_add (self->unstored, job);
  if (self->store_timeout == 0)
    self->store_timeout = g_timeout_add_once (STORE_AGAIN_MS, store_unstored, self);
}

static void
move_to_finished (SkerryJobList *self, SkerryJob *job)
{
  remove_from (self->running, job);
  g_list_store_insert_sorted (self->finished, job, compare_ends, NULL);
  purge_past (self, SKERRY_JOBS_MAX_FINISHED);
  g_object_notify_by_pspec (G_OBJECT (self), n_running_property);
}

static void
job_changed_cb (SkerryJobList *self, gboolean at_once, SkerryJob *job)
{
  SkerryJobFollower *follower = g_hash_table_lookup (self->followers, job);

  if (!at_once)
    {
      store_later (self, job);
      return;
    }

  g_hash_table_remove (self->unstored, job);
  store_job (self, job, FALSE);
  if (skerry_job_get_status (job) != SKERRY_JOB_RUNNING)
    {
      if (follower != NULL)
        skerry_job_follower_stop (follower);
      move_to_finished (self, job);
      return;
    }

  /* It has been cancelled. A job without a follower is on an unknown server, so giving it up is all that can be done.
   */
  if (follower != NULL)
    skerry_job_follower_send_cancel (follower);
  else if (self->writer != NULL)
    skerry_job_lose (job);
}

char *
skerry_job_list_reserve (SkerryJobList *self, GError **error)
{
  if (skerry_job_list_count_running (self, NULL) + g_hash_table_size (self->reserved) >= SKERRY_JOBS_MAX_RUNNING)
    {
      skerry_fail (error, SKERRY_ERROR_TOO_LARGE, _ ("%d jobs are running already. Wait for one, or cancel one."),
                   SKERRY_JOBS_MAX_RUNNING);
      return NULL;
    }

  g_autofree char *uuid = g_uuid_string_random ();
  const char *id = uuid + strlen (uuid) - ID_LENGTH;

  g_hash_table_add (self->reserved, g_strdup (id));
  return g_strdup (id);
}

static void
recorded_cb (GObject *store, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  GError *error = NULL;

  if (skerry_store_put_finish (SKERRY_STORE (store), result, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

void
skerry_job_list_record_async (SkerryJobList *self, SkerryJob *job, GAsyncReadyCallback callback, gpointer user_data)
{
  GTask *task = g_task_new (self, NULL, callback, user_data);
  g_autoptr (JsonObject) record = skerry_job_to_json (job);

  g_task_set_source_tag (task, skerry_job_list_record_async);
  skerry_store_put_async (self->store, RECORD_KIND, skerry_job_get_id (job), record, recorded_cb, task);
}

gboolean
skerry_job_list_record_finish (SkerryJobList *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_boolean (G_TASK (result), error);
}

void
skerry_job_list_follow (SkerryJobList *self, SkerryJob *job, SkerryExecutor *executor, SkerrySecrets *secrets)
{
  g_return_if_fail (!skerry_job_list_is_followed (self, job));

  if (self->writer == NULL)
    return;
  g_debug ("Following job %s", skerry_job_get_id (job));
  g_hash_table_insert (self->followers, job, skerry_job_follower_new (job, executor, self->profiles, secrets));
}

SkerryLink *
skerry_job_list_get_link (SkerryJobList *self, SkerryJob *job)
{
  SkerryJobFollower *follower = g_hash_table_lookup (self->followers, job);

  if (follower == NULL || skerry_job_get_status (job) != SKERRY_JOB_RUNNING)
    return NULL;
  return skerry_executor_get_link (skerry_job_follower_get_executor (follower));
}

gboolean
skerry_job_list_is_followed (SkerryJobList *self, SkerryJob *job)
{
  return g_hash_table_contains (self->followers, job);
}

void
skerry_job_list_add (SkerryJobList *self, SkerryJob *job)
{
  g_hash_table_remove (self->reserved, skerry_job_get_id (job));
  g_signal_connect_object (job, "changed", G_CALLBACK (job_changed_cb), self, G_CONNECT_SWAPPED);
  g_list_store_insert_sorted (self->all, job, compare_starts, NULL);
  if (skerry_job_get_status (job) == SKERRY_JOB_RUNNING)
    {
      g_list_store_insert_sorted (self->running, job, compare_starts, NULL);
      g_object_notify_by_pspec (G_OBJECT (self), n_running_property);
    }
  else
    g_list_store_insert_sorted (self->finished, job, compare_ends, NULL);
}

GListModel *
skerry_job_list_get_running (SkerryJobList *self)
{
  return G_LIST_MODEL (self->running);
}

GListModel *
skerry_job_list_get_finished (SkerryJobList *self)
{
  return G_LIST_MODEL (self->finished);
}

SkerryJob *
skerry_job_list_find (SkerryJobList *self, const char *id)
{
  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (self->all)); i++)
    {
      g_autoptr (SkerryJob) job = g_list_model_get_item (G_LIST_MODEL (self->all), i);

      if (g_str_equal (skerry_job_get_id (job), id))
        return job;
    }
  return NULL;
}

guint
skerry_job_list_count_running (SkerryJobList *self, const char *profile)
{
  guint count = 0;

  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (self->running)); i++)
    {
      g_autoptr (SkerryJob) job = g_list_model_get_item (G_LIST_MODEL (self->running), i);

      count += profile == NULL || g_str_equal (skerry_job_get_profile (job), profile);
    }
  return count;
}

void
skerry_job_list_close (SkerryJobList *self)
{
  if (self->writer == NULL)
    return;

  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (self->running)); i++)
    {
      g_autoptr (SkerryJob) job = g_list_model_get_item (G_LIST_MODEL (self->running), i);

      g_hash_table_remove (self->followers, job);
      skerry_job_flush_output (job);
    }
  g_clear_handle_id (&self->store_timeout, g_source_remove);
  store_unstored (self);
  g_thread_pool_free (g_steal_pointer (&self->writer), FALSE, TRUE);
}

static void
skerry_job_list_dispose (GObject *object)
{
  skerry_job_list_close (SKERRY_JOB_LIST (object));

  G_OBJECT_CLASS (skerry_job_list_parent_class)->dispose (object);
}

static void
skerry_job_list_finalize (GObject *object)
{
  SkerryJobList *self = SKERRY_JOB_LIST (object);

  g_hash_table_unref (self->followers);
  g_hash_table_unref (self->reserved);
  g_hash_table_unref (self->unstored);
  g_object_unref (self->all);
  g_object_unref (self->running);
  g_object_unref (self->finished);
  g_object_unref (self->profiles);
  g_object_unref (self->store);
  G_OBJECT_CLASS (skerry_job_list_parent_class)->finalize (object);
}

static void
skerry_job_list_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_uint (value, skerry_job_list_count_running (SKERRY_JOB_LIST (object), NULL));
}

static void
skerry_job_list_class_init (SkerryJobListClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->dispose = skerry_job_list_dispose;
  object_class->finalize = skerry_job_list_finalize;
  object_class->get_property = skerry_job_list_get_property;

  n_running_property =
      g_param_spec_uint ("n-running", NULL, NULL, 0, G_MAXUINT, 0, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  g_object_class_install_property (object_class, 1, n_running_property);
}

static void
skerry_job_list_init (SkerryJobList *self)
{
  self->all = g_list_store_new (SKERRY_TYPE_JOB);
  self->running = g_list_store_new (SKERRY_TYPE_JOB);
  self->finished = g_list_store_new (SKERRY_TYPE_JOB);
  self->reserved = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->followers = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) skerry_job_follower_free);
  self->unstored = g_hash_table_new (NULL, NULL);
  self->writer = g_thread_pool_new (write_in_thread, self, 1, FALSE, NULL);
  g_signal_connect_object (self->all, "items-changed", G_CALLBACK (g_list_model_items_changed), self,
                           G_CONNECT_SWAPPED);
}

SkerryJobList *
skerry_job_list_new (SkerryStore *store, SkerryProfiles *profiles)
{
  SkerryJobList *self = g_object_new (SKERRY_TYPE_JOB_LIST, NULL);
  g_auto (GStrv) ids = skerry_store_dup_ids (store, RECORD_KIND);

  self->store = g_object_ref (store);
  self->profiles = g_object_ref (profiles);
  for (char **id = ids; *id != NULL; id++)
    {
      g_autoptr (JsonObject) record = skerry_store_dup (store, RECORD_KIND, *id);
      g_autoptr (SkerryJob) job = skerry_job_from_json (*id, record);

      skerry_job_list_add (self, job);
    }
  return self;
}
