#include "workspace/history/skerry-sweep.h"

#include "base/skerry-thread.h"
#include "workspace/history/skerry-history.h"

static void
prune_next (GObject *history, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  GPtrArray *journals = g_task_get_task_data (task);
  g_autoptr (GError) error = NULL;

  if (result != NULL && !skerry_history_finish (SKERRY_HISTORY (history), result, &error))
    g_message ("Could not prune a journal: %s", error->message);
  if (journals->len == 0 || g_cancellable_is_cancelled (g_task_get_cancellable (task)))
    return;

  const SkerryJournalInfo *info = journals->pdata[journals->len - 1];
  g_autoptr (SkerryHistory) next = skerry_history_obtain (info->id);

  g_ptr_array_remove_index (journals, journals->len - 1);
  skerry_history_prune_async (next, prune_next, g_steal_pointer (&task));
}

static void
listed_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  GPtrArray *journals = g_task_propagate_pointer (G_TASK (result), NULL);

  if (journals == NULL)
    return;
  g_task_set_task_data (G_TASK (result), journals, (GDestroyNotify) g_ptr_array_unref);
  prune_next (NULL, NULL, g_object_ref (result));
}

static void
list_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  skerry_journals_remove_expired ();
  g_task_return_pointer (task, skerry_journals_list (NULL), (GDestroyNotify) g_ptr_array_unref);
}

void
skerry_sweep_journals (GCancellable *cancellable)
{
  g_autoptr (GTask) task = g_task_new (NULL, cancellable, listed_cb, NULL);

  g_task_set_source_tag (task, skerry_sweep_journals);
  skerry_task_run_in_thread (task, list_in_thread);
}
