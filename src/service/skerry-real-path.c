#include "service/skerry-real-path.h"

#include <stdlib.h>

#include "base/skerry-thread.h"

static void
resolve_in_thread (GTask *task, gpointer source, gpointer path, GCancellable *cancellable)
{
  g_task_return_pointer (task, realpath (path, NULL), g_free);
}

void
skerry_real_path_async (gpointer source_object, const char *path, GAsyncReadyCallback callback, gpointer user_data)
{
  g_return_if_fail (path != NULL);

  g_autoptr (GTask) task = g_task_new (source_object, NULL, callback, user_data);

  g_task_set_source_tag (task, skerry_real_path_async);
  g_task_set_task_data (task, g_strdup (path), g_free);
  skerry_task_run_in_thread (task, resolve_in_thread);
}

char *
skerry_real_path_finish (GAsyncResult *result)
{
  return g_task_propagate_pointer (G_TASK (result), NULL);
}

const char *
skerry_real_path_get_given (GAsyncResult *result)
{
  return g_task_get_task_data (G_TASK (result));
}
