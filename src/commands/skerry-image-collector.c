#include "commands/skerry-image-collector.h"

#include "base/skerry-json.h"
#include "base/skerry-task-queue.h"
#include "base/skerry-thread.h"
#include "commands/skerry-profile-image.h"

/* A record says that a server may have an image for a profile: {"profile", "server", "image"}. Its "profile" is left
 * out once that is deleted. */
#define RECORD_KIND "profile-image"

struct _SkerryImageCollector
{
  GObject parent_instance;

  SkerryProfiles *profiles;
  SkerryServers *servers;
  SkerryStore *store;
  GHashTable *records;    /* JsonObject by ID. They are written behind, so the store may lag. */
  SkerryTaskQueue *queue; /* Of removals, whose data is the record's ID. */
};

G_DEFINE_FINAL_TYPE (SkerryImageCollector, skerry_image_collector, G_TYPE_OBJECT)

/* Takes @record. A NULL one deletes. */
static void
put_record (SkerryImageCollector *self, const char *id, JsonObject *record)
{
  skerry_store_put_async (self->store, RECORD_KIND, id, record, NULL, NULL);
  if (record != NULL)
    g_hash_table_insert (self->records, g_strdup (id), record);
  else
    g_hash_table_remove (self->records, id);
}

static JsonObject *
record_new (const char *profile, const char *server, const char *image)
{
  return skerry_json_new ("profile", skerry_json_string (profile), "server", skerry_json_string (server), "image",
                          skerry_json_string (image), NULL);
}

static void
note_profile (SkerryImageCollector *self, const SkerryProfileSnapshot *profile)
{
  g_autofree char *dockerfile = skerry_profile_snapshot_dup_dockerfile (profile);

  if (dockerfile == NULL || profile->host_folder != NULL)
    return;

  g_autofree char *image = skerry_profile_image_dup_name (profile);
  g_autofree char *id = g_strjoin ("@", profile->id, profile->server, image, NULL);

  if (skerry_json_get_string (g_hash_table_lookup (self->records, id), "profile") == NULL)
    put_record (self, id, record_new (profile->id, profile->server, image));
}

/* Profiles with the same packages share an image, so it is wanted as long as any record of it is. */
static gboolean
is_wanted (SkerryImageCollector *self, const char *image)
{
  GHashTableIter iter;
  gpointer record;

  for (g_hash_table_iter_init (&iter, self->records); g_hash_table_iter_next (&iter, NULL, &record);)
    {
      const char *id = skerry_json_get_string (record, "profile");

      if (id == NULL || g_strcmp0 (skerry_json_get_string (record, "image"), image) != 0)
        continue;

      SkerryProfile *profile = skerry_profiles_find (self->profiles, id);
      g_autofree char *asked = profile ? skerry_profile_image_dup_name (skerry_profile_get_snapshot (profile)) : NULL;

      if (asked == NULL || g_str_equal (asked, image))
        return TRUE;
    }
  return FALSE;
}

/* The runtime from which the image of @record (or NULL) can be removed now, or NULL. */
static SkerryRuntime *
find_runtime_to_remove_from (SkerryImageCollector *self, JsonObject *record)
{
  const char *image = skerry_json_get_string (record, "image");

  /* While the administrator's file has a problem, a profile may stand in for another with the same ID. */
  if (image == NULL || skerry_profiles_get_problem (self->profiles) != NULL || is_wanted (self, image))
    return NULL;

  SkerryServer *server = skerry_servers_find (self->servers, skerry_json_get_string (record, "server"), NULL);

  return server != NULL ? skerry_server_require_runtime (server, NULL) : NULL;
}

static void
remove_in_thread (GTask *worker, gpointer runtime, gpointer image, GCancellable *cancellable)
{
  g_task_return_boolean (worker, skerry_runtime_remove_image (runtime, image));
}

static void
removed_cb (GObject *runtime, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  SkerryImageCollector *self = g_task_get_source_object (task);

  if (g_task_propagate_boolean (G_TASK (result), NULL) && !is_wanted (self, g_task_get_task_data (G_TASK (result))))
    put_record (self, g_task_get_task_data (task), NULL);
  g_task_return_boolean (task, TRUE);
}

static void
start_removal (GTask *task, GCancellable *cancellable)
{
  SkerryImageCollector *self = g_task_get_source_object (task);
  JsonObject *record = g_hash_table_lookup (self->records, g_task_get_task_data (task));
  SkerryRuntime *runtime = find_runtime_to_remove_from (self, record);

  if (runtime == NULL)
    {
      g_task_return_boolean (task, TRUE);
      return;
    }

  g_autoptr (GTask) worker = g_task_new (runtime, NULL, removed_cb, g_object_ref (task));

  g_task_set_task_data (worker, g_strdup (skerry_json_get_string (record, "image")), g_free);
  skerry_task_run_in_thread (worker, remove_in_thread);
}

void
skerry_image_collector_run (SkerryImageCollector *self)
{
  GHashTableIter iter;
  gpointer id, record;

  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (self->profiles)); i++)
    {
      g_autoptr (SkerryProfile) profile = g_list_model_get_item (G_LIST_MODEL (self->profiles), i);

      note_profile (self, skerry_profile_get_snapshot (profile));
    }

  for (g_hash_table_iter_init (&iter, self->records); g_hash_table_iter_next (&iter, &id, &record);)
    if (find_runtime_to_remove_from (self, record) != NULL)
      {
        g_autoptr (GTask) task = g_task_new (self, NULL, NULL, NULL);

        g_task_set_task_data (task, g_strdup (id), g_free);
        skerry_task_queue_push (self->queue, task, start_removal);
      }
}

void
skerry_image_collector_profile_deleted (SkerryImageCollector *self, const char *profile)
{
  g_autoptr (GList) ids = g_hash_table_get_keys (self->records);

  for (GList *id = ids; id != NULL; id = id->next)
    {
      JsonObject *record = g_hash_table_lookup (self->records, id->data);

      if (g_strcmp0 (skerry_json_get_string (record, "profile"), profile) == 0)
        put_record (self, id->data,
                    record_new (NULL, skerry_json_get_string (record, "server"),
                                skerry_json_get_string (record, "image")));
    }
}

static void
skerry_image_collector_finalize (GObject *object)
{
  SkerryImageCollector *self = SKERRY_IMAGE_COLLECTOR (object);

  g_object_unref (self->queue);
  g_hash_table_unref (self->records);
  g_object_unref (self->store);
  g_object_unref (self->servers);
  g_object_unref (self->profiles);

  G_OBJECT_CLASS (skerry_image_collector_parent_class)->finalize (object);
}

static void
skerry_image_collector_class_init (SkerryImageCollectorClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_image_collector_finalize;
}

static void
skerry_image_collector_init (SkerryImageCollector *self)
{
  self->records = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) json_object_unref);
  self->queue = skerry_task_queue_new ();
}

SkerryImageCollector *
skerry_image_collector_new (SkerryProfiles *profiles, SkerryServers *servers, SkerryStore *store)
{
  SkerryImageCollector *self = g_object_new (SKERRY_TYPE_IMAGE_COLLECTOR, NULL);
  g_auto (GStrv) ids = skerry_store_dup_ids (store, RECORD_KIND);

  self->profiles = g_object_ref (profiles);
  self->servers = g_object_ref (servers);
  self->store = g_object_ref (store);
  for (char **id = ids; *id != NULL; id++)
    g_hash_table_insert (self->records, g_strdup (*id),
                         skerry_store_dup (store, RECORD_KIND, *id) ?: json_object_new ());
  return self;
}
