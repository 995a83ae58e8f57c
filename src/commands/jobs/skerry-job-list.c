#include "commands/jobs/skerry-jobs-private.h"

#include <glib/gstdio.h>

#include "base/skerry-list-model.h"
#include "base/skerry-thread.h"

#define STORE_AGAIN_MS 2000

struct _SkerryJobList
{
  GObject parent_instance;

  SkerryStore *store;
  SkerryProfiles *profiles;
  GListStore *all;
  GListStore *running;
  GListStore *finished;

  GThreadPool *writer; /* One thread, so that writes keep their order. NULL once closed. */
  GHashTable *unstored;
  guint store_timeout;
};

/* With no record and no output, it deletes. */
typedef struct
{
  char *id;
  JsonObject *record;
  GBytes *output;
  SkerryJob *ended_job; /* Only for the main thread. */
  gboolean routine;     /* It comes again and again, so its failure is not logged. */
  gboolean written;
} Write;

static GParamSpec *n_running_property;

SKERRY_DEFINE_STORE_MODEL (SkerryJobList, SKERRY_TYPE_JOB, all)
G_DEFINE_FINAL_TYPE_WITH_CODE (SkerryJobList, skerry_job_list, G_TYPE_OBJECT,
                               G_IMPLEMENT_INTERFACE (G_TYPE_LIST_MODEL, list_model_init))

static void
drop_follower (SkerryJob *job, gboolean forget)
{
  if (job->follower != NULL)
    skerry_job_follower_free (g_steal_pointer (&job->follower), forget);
}

/* The spool is the only other copy, so it goes only when all is on disk. Until then the write is tried again. */
static void
written_cb (gpointer data)
{
  Write *write = data;

  if (write->ended_job != NULL && write->written)
    {
      drop_follower (write->ended_job, TRUE);
      g_clear_pointer (&write->ended_job->output, g_byte_array_unref);
    }
  else if (write->ended_job != NULL)
    g_signal_emit_by_name (write->ended_job, "changed", FALSE);

  g_free (write->id);
  g_clear_pointer (&write->record, json_object_unref);
  g_clear_pointer (&write->output, g_bytes_unref);
  g_clear_object (&write->ended_job);
  g_free (write);
}

static gboolean
write_output (const char *path, GBytes *output, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (path);

  g_mkdir_with_parents (folder, 0700);
  return g_file_set_contents_full (path, g_bytes_get_data (output, NULL), (gssize) g_bytes_get_size (output),
                                   G_FILE_SET_CONTENTS_CONSISTENT, 0600, error);
}

static void
write_in_thread (gpointer data, gpointer user_data)
{
  Write *write = data;
  SkerryJobList *self = user_data;
  g_autofree char *path = skerry_job_dup_output_path (write->id);
  gboolean deletes = write->record == NULL && write->output == NULL;
  g_autoptr (GError) error = NULL;

  if (deletes)
    g_unlink (path);
  write->written = (write->output == NULL || write_output (path, write->output, &error)) &&
                   ((write->record == NULL && !deletes) ||
                    skerry_store_put (self->store, SKERRY_JOB_RECORD_KIND, write->id, write->record, &error));
  if (error != NULL && !write->routine)
    g_message ("Could not store the job %s: %s", write->id, error->message);
  if (error == NULL && (deletes || write->ended_job != NULL))
    skerry_profiles_release (self->profiles, write->id);
  skerry_call_soon (written_cb, write);
}

static void
queue_write (SkerryJobList *self, Write given)
{
  Write *write = g_memdup2 (&given, sizeof given);

  if (self->writer != NULL)
    g_thread_pool_push (self->writer, write, NULL);
  else
    written_cb (write);
}

/* A running job's record changes only when it is cancelled, which is never routine. */
static void
store_job (SkerryJobList *self, SkerryJob *job, gboolean routine)
{
  gboolean ended = job->status != SKERRY_JOB_RUNNING;

  queue_write (self, (Write){ g_strdup (job->id), ended || !routine ? skerry_job_to_json (job) : NULL,
                              skerry_job_pack_output (job), ended ? g_object_ref (job) : NULL, routine });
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
  queue_write (self, (Write){ g_strdup (id) });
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
      drop_follower (job, TRUE);
      skerry_job_list_discard (self, job->id);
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
  const SkerryJob *first = a, *second = b;

  return (first->started < second->started) - (first->started > second->started);
}

static int
compare_ends (gconstpointer a, gconstpointer b, gpointer user_data)
{
  const SkerryJob *first = a, *second = b;

  return (first->ended < second->ended) - (first->ended > second->ended);
}

static void
job_changed_cb (SkerryJobList *self, gboolean at_once, SkerryJob *job)
{
  gboolean ended = job->status != SKERRY_JOB_RUNNING;

  if (!at_once)
    {
      g_hash_table_add (self->unstored, job);
      if (self->store_timeout == 0 && self->writer != NULL)
        self->store_timeout = g_timeout_add_once (STORE_AGAIN_MS, store_unstored, self);
      return;
    }

  if (ended && job->follower != NULL)
    skerry_job_follower_stop (job->follower);
  g_hash_table_remove (self->unstored, job);
  store_job (self, job, FALSE);
  if (!ended)
    return;

  remove_from (self->running, job);
  g_list_store_insert_sorted (self->finished, job, compare_ends, NULL);
  purge_past (self, SKERRY_JOBS_MAX_FINISHED);
  g_object_notify_by_pspec (G_OBJECT (self), n_running_property);
}

void
skerry_job_list_add (SkerryJobList *self, SkerryJob *job)
{
  g_signal_connect_object (job, "changed", G_CALLBACK (job_changed_cb), self, G_CONNECT_SWAPPED);
  g_list_store_insert_sorted (self->all, job, compare_starts, NULL);
  if (job->status == SKERRY_JOB_RUNNING)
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

      if (g_str_equal (job->id, id))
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

      count += profile == NULL || g_str_equal (job->profile, profile);
    }
  return count;
}

void
skerry_job_list_close (SkerryJobList *self)
{
  if (self->writer == NULL)
    return;

  g_clear_handle_id (&self->store_timeout, g_source_remove);
  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (self->running)); i++)
    {
      g_autoptr (SkerryJob) job = g_list_model_get_item (G_LIST_MODEL (self->running), i);

      drop_follower (job, FALSE);
      if (job->output_timeout != 0)
        g_hash_table_add (self->unstored, job);
      g_clear_handle_id (&job->output_timeout, g_source_remove);
    }
  store_unstored (self);
  g_thread_pool_free (g_steal_pointer (&self->writer), FALSE, TRUE);
}

static void
skerry_job_list_finalize (GObject *object)
{
  SkerryJobList *self = SKERRY_JOB_LIST (object);

  skerry_job_list_close (self);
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
  self->unstored = g_hash_table_new (NULL, NULL);
  self->writer = g_thread_pool_new (write_in_thread, self, 1, FALSE, NULL);
  g_signal_connect_object (self->all, "items-changed", G_CALLBACK (g_list_model_items_changed), self,
                           G_CONNECT_SWAPPED);
}

SkerryJobList *
skerry_job_list_new (SkerryStore *store, SkerryProfiles *profiles)
{
  SkerryJobList *self = g_object_new (SKERRY_TYPE_JOB_LIST, NULL);
  g_auto (GStrv) ids = skerry_store_dup_ids (store, SKERRY_JOB_RECORD_KIND);

  self->store = g_object_ref (store);
  self->profiles = g_object_ref (profiles);
  for (char **id = ids; *id != NULL; id++)
    {
      g_autoptr (JsonObject) record = skerry_store_dup (store, SKERRY_JOB_RECORD_KIND, *id);
      g_autoptr (SkerryJob) job = skerry_job_from_json (*id, record);

      skerry_job_list_add (self, job);
    }
  return self;
}
