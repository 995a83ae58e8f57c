/* Looks at a project folder on the machine where its sandbox would run. */
#include "base/skerry-thread.h"
#include "sandboxes/skerry-inheritance.h"
#include "sandboxes/skerry-sandboxes-private.h"

typedef struct
{
  char *typed_path;
  SkerryDocker *docker;
} Question;

static void
question_free (Question *question)
{
  g_free (question->typed_path);
  g_clear_object (&question->docker);
  g_free (question);
}

static void
scan_in_thread (GTask *task, gpointer self, gpointer data, GCancellable *cancellable)
{
  Question *question = data;
  g_autoptr (SkerryDisk) disk = skerry_disk_new (question->docker);
  GError *error = NULL;
  SkerryProjectScan *scan = skerry_project_scan_new (question->typed_path, disk, &error);

  skerry_task_return (task, scan, (GDestroyNotify) skerry_project_scan_free, error);
}

static void
scan_on (GTask *task, SkerryServer *server)
{
  Question *question = g_task_get_task_data (task);
  GError *error = NULL;

  /* This computer's folders can be looked at without an engine. */
  if (!skerry_server_is_remote (server))
    g_set_object (&question->docker, skerry_engine_get_docker (skerry_server_get_engine (server)));
  else
    question->docker = skerry_watcher_dup_docker (server, &error);

  if (error != NULL)
    g_task_return_error (task, error);
  else
    skerry_task_run_in_thread (task, scan_in_thread);
}

static void
reached_cb (GObject *server, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;

  scan_on (task, SKERRY_SERVER (server));
}

void
skerry_sandboxes_scan_project_async (SkerrySandboxes *self, const char *profile, SkerrySandbox *edited,
                                     const char *typed_path, GCancellable *cancellable, GAsyncReadyCallback callback,
                                     gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (self, cancellable, callback, user_data);
  Question *question = g_new0 (Question, 1);
  GError *error = NULL;
  g_autofree char *server_id =
      skerry_inheritance_choose_server (self->context.profiles, profile ?: "", edited ? edited->record : NULL, &error);
  SkerryServer *server = server_id != NULL ? skerry_servers_find (self->context.servers, server_id, &error) : NULL;

  question->typed_path = g_strdup (typed_path);
  g_task_set_source_tag (task, skerry_sandboxes_scan_project_async);
  g_task_set_task_data (task, question, (GDestroyNotify) question_free);
  if (server == NULL)
    g_task_return_error (task, error);
  else if (*server_id == '\0')
    scan_on (task, server);
  else
    skerry_server_ensure_async (server, cancellable, reached_cb, g_object_ref (task));
}

SkerryProjectScan *
skerry_sandboxes_scan_project_finish (SkerrySandboxes *self, GAsyncResult *result, GError **error)
{
  SkerryProjectScan *scan = g_task_propagate_pointer (G_TASK (result), error);

  if (scan != NULL)
    {
      g_autofree char *wanted = scan->suggested_name;

      scan->suggested_name = skerry_sandboxes_dup_free_name (self, wanted);
    }
  return scan;
}
