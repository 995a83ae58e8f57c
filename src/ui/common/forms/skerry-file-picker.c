#include "ui/common/forms/skerry-file-picker.h"

#include "base/skerry-thread.h"
#include "ui/common/skerry-widgets.h"
#include "ui/compat/skerry-desktop.h"

#include <glib/gi18n.h>

typedef struct
{
  GFile *file;
  gsize limit;
} Pick;

static void
pick_free (gpointer data)
{
  g_clear_object (&((Pick *) data)->file);
  g_free (data);
}

static void
read_in_thread (GTask *task, gpointer parent, gpointer data, GCancellable *cancellable)
{
  Pick *pick = data;
  GError *error = NULL;
  g_autoptr (GFileInputStream) stream = g_file_read (pick->file, NULL, &error);
  g_autofree char *buffer = g_malloc (pick->limit + 1);
  gsize length = 0;

  if (stream != NULL)
    g_input_stream_read_all (G_INPUT_STREAM (stream), buffer, pick->limit + 1, &length, NULL, &error);
  skerry_task_return (task, error == NULL ? g_bytes_new (buffer, length) : NULL, (GDestroyNotify) g_bytes_unref, error);
}

static void
chosen_cb (GObject *parent, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  Pick *pick = g_task_get_task_data (task);

  pick->file = skerry_choose_finish (result);
  if (pick->file != NULL)
    skerry_task_run_in_thread (task, read_in_thread);
  else
    g_task_return_pointer (task, NULL, NULL);
}

void
skerry_pick_file_async (GtkWidget *parent, const char *title, gsize limit, GAsyncReadyCallback callback,
                        gpointer user_data)
{
  GTask *task = g_task_new (parent, NULL, callback, user_data);
  Pick pick = { .limit = limit };

  g_task_set_task_data (task, g_memdup2 (&pick, sizeof pick), pick_free);
  skerry_choose_file_async (parent, title, NULL, chosen_cb, task);
}

GBytes *
skerry_pick_file_finish (GAsyncResult *result, char **name)
{
  GtkWidget *parent = g_task_get_source_object (G_TASK (result));
  Pick *pick = g_task_get_task_data (G_TASK (result));
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) content = g_task_propagate_pointer (G_TASK (result), &error);

  if (error != NULL)
    skerry_show_failure (parent, _ ("Could Not Read the File"), error->message);
  if (content == NULL || gtk_widget_get_root (parent) == NULL)
    return NULL;

  if (name != NULL)
    {
      g_autofree char *basename = g_file_get_basename (pick->file);

      *name = g_filename_display_name (basename);
    }
  return g_steal_pointer (&content);
}
