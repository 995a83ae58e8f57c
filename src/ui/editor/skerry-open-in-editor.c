#include "config.h"

#include "ui/editor/skerry-open-in-editor.h"

#include <glib/gi18n.h>

#include "base/skerry-thread.h"
#include "service/skerry-service.h"
#include "ui/common/skerry-terminal.h"
#include "ui/common/skerry-widgets.h"
#include "ui/editor/skerry-editors.h"

typedef struct
{
  char *editor_id;
  char *project;
  char *path;
  guint line;
  GDesktopAppInfo *editor; /* The worker finds it. */
} Opening;

static void
opening_free (Opening *opening)
{
  g_free (opening->editor_id);
  g_free (opening->project);
  g_free (opening->path);
  g_clear_object (&opening->editor);
  g_free (opening);
}

/* Blocks. */
static GStrv
find_command (Opening *opening, GError **error)
{
  opening->editor = skerry_editors_choose (opening->editor_id, error);
  if (opening->editor == NULL)
    return NULL;
  if (opening->path == NULL)
    return skerry_editor_dup_folder_command (opening->editor, opening->project, error);

  g_autofree char *file = skerry_editor_resolve_file (opening->project, opening->path, error);

  return file != NULL ? skerry_editor_dup_file_command (opening->editor, file, opening->line) : NULL;
}

static void
find_command_in_thread (GTask *task, gpointer source, gpointer opening, GCancellable *cancellable)
{
  GError *error = NULL;
  GStrv command = find_command (opening, &error);

  skerry_task_return (task, command, (GDestroyNotify) g_strfreev, error);
}

/* Without a token from the desktop, the editor's window may not come to the front. It starts in the home folder, since
 * some editors run the settings that they find in their working folder. */
static gboolean
launch (GtkWidget *widget, GDesktopAppInfo *editor, char **command, GError **error)
{
  g_autoptr (GdkAppLaunchContext) context = gdk_display_get_app_launch_context (gtk_widget_get_display (widget));
  g_autofree char *token =
      g_desktop_app_info_get_boolean (editor, G_KEY_FILE_DESKTOP_KEY_STARTUP_NOTIFY)
          ? g_app_launch_context_get_startup_notify_id (G_APP_LAUNCH_CONTEXT (context), G_APP_INFO (editor), NULL)
          : NULL;
  g_auto (GStrv) environment = g_get_environ ();

  if (token != NULL)
    {
      environment = g_environ_setenv (environment, "XDG_ACTIVATION_TOKEN", token, TRUE);
      environment = g_environ_setenv (environment, "DESKTOP_STARTUP_ID", token, TRUE);
    }
  return g_spawn_async (g_get_home_dir (), command, environment, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, error);
}

static void
command_found_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  GtkWidget *widget = GTK_WIDGET (source);
  const Opening *opening = g_task_get_task_data (G_TASK (result));
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) command = g_task_propagate_pointer (G_TASK (result), &error);

  if (command != NULL && g_desktop_app_info_get_boolean (opening->editor, G_KEY_FILE_DESKTOP_KEY_TERMINAL))
    skerry_run_in_terminal (widget, (const char *const *) command);
  else if (command == NULL || !launch (widget, opening->editor, command, &error))
    skerry_show_failure (widget, _ ("Could Not Open the Editor"), error->message);
}

void
skerry_open_in_editor (GtkWidget *widget, const char *project, const char *path, guint line)
{
  GSettings *settings = skerry_service_get_settings (skerry_service_get_default ());
  g_autoptr (GTask) task = g_task_new (widget, NULL, command_found_cb, NULL);
  Opening *opening = g_new (Opening, 1);

  *opening =
      (Opening){ g_settings_get_string (settings, SKERRY_EDITOR_KEY), g_strdup (project), g_strdup (path), line };
  g_task_set_task_data (task, opening, (GDestroyNotify) opening_free);
  skerry_task_run_in_thread (task, find_command_in_thread);
}
