#include "container/skerry-disk-use.h"

#include "base/skerry-thread.h"
#include "workspace/history/skerry-journals.h"

typedef struct
{
  char *id;
  SkerryDiskUse use;
} Measurement;

static void
measurement_free (Measurement *self)
{
  g_free (self->id);
  g_free (self);
}

static void
add_volume_cb (const char *name, guint64 size, gpointer user_data)
{
  Measurement *self = user_data;
  g_autofree char *copy = skerry_group_dup_volume_name (self->id, "workspace");
  g_autofree char *home = skerry_group_dup_volume_name (self->id, "home");

  if (g_str_has_prefix (name, copy))
    self->use.copy += size;
  else if (g_str_has_prefix (name, home))
    self->use.home += size;
  else if (skerry_group_owns_volume (self->id, name))
    self->use.others += size;
}

static void
measure_in_thread (GTask *task, gpointer runtime, gpointer data, GCancellable *cancellable)
{
  Measurement *self = data;
  GError *error = NULL;

  self->use.journal = skerry_journals_measure (self->id);
  if (skerry_runtime_measure_volumes (runtime, add_volume_cb, self, cancellable, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

void
skerry_disk_use_measure_async (SkerryRuntime *runtime, const char *id, GCancellable *cancellable,
                               GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (runtime, cancellable, callback, user_data);
  Measurement *self = g_new0 (Measurement, 1);

  self->id = g_strdup (id);
  g_task_set_source_tag (task, skerry_disk_use_measure_async);
  g_task_set_task_data (task, self, (GDestroyNotify) measurement_free);
  skerry_task_run_in_thread (task, measure_in_thread);
}

gboolean
skerry_disk_use_measure_finish (GAsyncResult *result, SkerryDiskUse *use, GError **error)
{
  if (!g_task_propagate_boolean (G_TASK (result), error))
    return FALSE;
  *use = ((Measurement *) g_task_get_task_data (G_TASK (result)))->use;
  return TRUE;
}
