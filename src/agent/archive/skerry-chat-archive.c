#include "agent/archive/skerry-chat-archive.h"

#include "base/skerry-json.h"
#include "base/skerry-task-queue.h"
#include "base/skerry-thread.h"

struct _SkerryChatArchive
{
  GObject parent_instance;

  SkerryTaskQueue *queue;
  SkerryArchiveFile *file; /* For the worker of the queue's head. */
  guint64 room;
  gboolean scrub_waits;
};

G_DEFINE_FINAL_TYPE (SkerryChatArchive, skerry_chat_archive, G_TYPE_OBJECT)

typedef struct
{
  SkerryArchiveFunc func;
  SkerryArchiveCall call;
} Job;

static void
job_free (gpointer data)
{
  Job *job = data;

  g_free (job->call.sandbox_id);
  g_free (job->call.session_id);
  g_clear_pointer (&job->call.session, json_object_unref);
  g_clear_pointer (&job->call.messages, json_array_unref);
  g_free (job->call.text);
  g_free (job);
}

static void
run_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  SkerryChatArchive *self = source;
  Job *job = data;
  g_autoptr (JsonArray) results = json_array_new ();
  GError *error = NULL;

  if (!g_cancellable_set_error_if_cancelled (cancellable, &error))
    skerry_archive_file_run (self->file, job->func, &job->call, results, &error);
  skerry_task_return (task, error == NULL ? g_steal_pointer (&results) : NULL, (GDestroyNotify) json_array_unref,
                      error);
}

static void
start (GTask *task, GCancellable *cancellable)
{
  SkerryChatArchive *self = g_task_get_source_object (task);
  Job *job = g_task_get_task_data (task);

  if (job->func == skerry_archive_file_scrub)
    self->scrub_waits = FALSE;
  skerry_task_run_in_thread (task, run_in_thread);
}

/* Takes the members of @call. */
static void
push (SkerryChatArchive *self, SkerryArchiveFunc func, SkerryArchiveCall call, GCancellable *cancellable,
      GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (self, cancellable, callback, user_data);
  Job job = { func, call };

  g_task_set_task_data (task, g_memdup2 (&job, sizeof job), job_free);
  skerry_task_queue_push (self->queue, task, start);
}

JsonArray *
skerry_chat_archive_finish (SkerryChatArchive *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

void
skerry_chat_archive_save_async (SkerryChatArchive *self, const char *sandbox_id, JsonObject *session,
                                JsonArray *messages, gint64 after, gint64 before, GCancellable *cancellable,
                                GAsyncReadyCallback callback, gpointer user_data)
{
  SkerryArchiveCall call = {
    .sandbox_id = g_strdup (sandbox_id),
    .session_id = g_strdup (skerry_json_get_string (session, "id")),
    .session = session,
    .messages = messages,
    .after = after,
    .before = before,
    .room = self->room,
  };

  push (self, skerry_archive_file_save, call, cancellable, callback, user_data);
}

static void
log_failure_cb (GObject *self, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonArray) nothing = skerry_chat_archive_finish (SKERRY_CHAT_ARCHIVE (self), result, &error);

  if (nothing == NULL)
    g_message ("%s", error->message);
}

void
skerry_chat_archive_scrub (SkerryChatArchive *self)
{
  if (self->scrub_waits)
    return;
  self->scrub_waits = TRUE;
  push (self, skerry_archive_file_scrub, (SkerryArchiveCall){ 0 }, NULL, log_failure_cb, NULL);
}

/* Only now, so that one scrub follows all the removals that wait. */
static void
removed_cb (GObject *self, GAsyncResult *result, gpointer user_data)
{
  log_failure_cb (self, result, NULL);
  skerry_chat_archive_scrub (SKERRY_CHAT_ARCHIVE (self));
}

int
skerry_chat_archive_count_losses (SkerryChatArchive *self)
{
  return skerry_archive_file_count_losses (self->file);
}

void
skerry_chat_archive_remove (SkerryChatArchive *self, const char *sandbox_id, const char *session_id)
{
  push (self, skerry_archive_file_remove,
        (SkerryArchiveCall){ .sandbox_id = g_strdup (sandbox_id), .session_id = g_strdup (session_id) }, NULL,
        removed_cb, NULL);
}

void
skerry_chat_archive_list_sandboxes_async (SkerryChatArchive *self, GCancellable *cancellable,
                                          GAsyncReadyCallback callback, gpointer user_data)
{
  push (self, skerry_archive_file_list_sandboxes, (SkerryArchiveCall){ 0 }, cancellable, callback, user_data);
}

void
skerry_chat_archive_list_sessions_async (SkerryChatArchive *self, const char *sandbox_id, GCancellable *cancellable,
                                         GAsyncReadyCallback callback, gpointer user_data)
{
  push (self, skerry_archive_file_list_sessions, (SkerryArchiveCall){ .sandbox_id = g_strdup (sandbox_id) },
        cancellable, callback, user_data);
}

void
skerry_chat_archive_read_page_async (SkerryChatArchive *self, const char *sandbox_id, const char *session_id,
                                     gint64 created, const char *message_id, GCancellable *cancellable,
                                     GAsyncReadyCallback callback, gpointer user_data)
{
  SkerryArchiveCall call = {
    .sandbox_id = g_strdup (sandbox_id),
    .session_id = g_strdup (session_id),
    .before = created,
    .text = g_strdup (message_id),
  };

  push (self, skerry_archive_file_read_page, call, cancellable, callback, user_data);
}

void
skerry_chat_archive_list_prompts_async (SkerryChatArchive *self, const char *sandbox_id, guint limit,
                                        GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  push (self, skerry_archive_file_list_prompts,
        (SkerryArchiveCall){ .sandbox_id = g_strdup (sandbox_id), .limit = limit }, cancellable, callback, user_data);
}

void
skerry_chat_archive_search_async (SkerryChatArchive *self, const SkerryChatSearch *search, GCancellable *cancellable,
                                  GAsyncReadyCallback callback, gpointer user_data)
{
  SkerryArchiveCall call = {
    .sandbox_id = g_strdup (search->sandbox_id),
    .session_id = g_strdup (search->session_id),
    .before = search->before ?: G_MAXINT64,
    .text = g_utf8_make_valid (search->words, -1),
    .limit = search->limit,
  };

  push (self, skerry_archive_file_search, call, cancellable, callback, user_data);
}

static void
skerry_chat_archive_finalize (GObject *object)
{
  SkerryChatArchive *self = SKERRY_CHAT_ARCHIVE (object);

  skerry_archive_file_free (self->file);
  g_object_unref (self->queue);
  G_OBJECT_CLASS (skerry_chat_archive_parent_class)->finalize (object);
}

static void
skerry_chat_archive_class_init (SkerryChatArchiveClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_chat_archive_finalize;
}

static void
skerry_chat_archive_init (SkerryChatArchive *self)
{
  self->queue = skerry_task_queue_new ();
}

SkerryChatArchive *
skerry_chat_archive_new (const char *path, guint64 room)
{
  SkerryChatArchive *self = g_object_new (SKERRY_TYPE_CHAT_ARCHIVE, NULL);

  self->file = skerry_archive_file_new (path);
  self->room = room;
  return self;
}
