#include "ui/compat/skerry-desktop.h"

#include "ui/compat/skerry-dialogs.h"

#include <glib/gi18n.h>

typedef enum
{
  CHOOSE_FILE,
  CHOOSE_FOLDER,
  CHOOSE_NEW_FILE,
} Choice;

static GtkWindow *
window_of (GtkWidget *widget)
{
  return GTK_WINDOW (gtk_widget_get_root (widget));
}

/* Takes @window and @error, which is NULL after a success. */
static void
finish_launch (GtkWidget *window, GError *error)
{
  const SkerryResponse responses[] = { { "close", _ ("_Close") }, { NULL } };

  if (error != NULL && gtk_widget_get_mapped (window))
    skerry_alert_async (window, _ ("Could Not Open It"), error->message, NULL, responses, NULL, NULL);
  g_clear_error (&error);
  g_object_unref (window);
}

#if GTK_CHECK_VERSION(4, 10, 0)
static void
chosen_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  GtkFileDialog *dialog = GTK_FILE_DIALOG (source);
  Choice choice = GPOINTER_TO_INT (g_task_get_task_data (task));

  g_task_return_pointer (task,
                         choice == CHOOSE_FOLDER ? gtk_file_dialog_select_folder_finish (dialog, result, NULL)
                         : choice == CHOOSE_FILE ? gtk_file_dialog_open_finish (dialog, result, NULL)
                                                 : gtk_file_dialog_save_finish (dialog, result, NULL),
                         g_object_unref);
}

static void
choose (GTask *task, const char *title, GFile *initial_folder, const char *name, Choice choice)
{
  g_autoptr (GtkFileDialog) dialog =
      g_object_new (GTK_TYPE_FILE_DIALOG, "title", title, "initial-folder", initial_folder, "initial-name", name, NULL);
  GtkWindow *window = window_of (g_task_get_source_object (task));

  g_task_set_task_data (task, GINT_TO_POINTER (choice), NULL);
  if (choice == CHOOSE_FOLDER)
    gtk_file_dialog_select_folder (dialog, window, NULL, chosen_cb, task);
  else if (choice == CHOOSE_FILE)
    gtk_file_dialog_open (dialog, window, NULL, chosen_cb, task);
  else
    gtk_file_dialog_save (dialog, window, NULL, chosen_cb, task);
}

static void
launched_cb (GObject *source, GAsyncResult *result, gpointer window)
{
  GError *error = NULL;

  if (GTK_IS_URI_LAUNCHER (source))
    gtk_uri_launcher_launch_finish (GTK_URI_LAUNCHER (source), result, &error);
  else
    gtk_file_launcher_launch_finish (GTK_FILE_LAUNCHER (source), result, &error);
  if (g_error_matches (error, GTK_DIALOG_ERROR, GTK_DIALOG_ERROR_DISMISSED))
    g_clear_error (&error);
  finish_launch (window, error);
}

void
skerry_open_uri (GtkWidget *parent, const char *uri)
{
  g_autoptr (GtkUriLauncher) launcher = gtk_uri_launcher_new (uri);

  gtk_uri_launcher_launch (launcher, window_of (parent), NULL, launched_cb, g_object_ref (window_of (parent)));
}

void
skerry_open_folder (GtkWidget *parent, const char *path)
{
  g_autoptr (GFile) folder = g_file_new_for_path (path);
  g_autoptr (GtkFileLauncher) launcher = gtk_file_launcher_new (folder);

  gtk_file_launcher_launch (launcher, window_of (parent), NULL, launched_cb, g_object_ref (window_of (parent)));
}

void
skerry_widget_get_color (GtkWidget *widget, GdkRGBA *color)
{
  gtk_widget_get_color (widget, color);
}
#else
static void
chosen_cb (GtkFileChooser *chooser, int response, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;

  g_task_return_pointer (task, response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_file (chooser) : NULL,
                         g_object_unref);
  g_object_unref (chooser);
}

static void
choose (GTask *task, const char *title, GFile *initial_folder, const char *name, Choice choice)
{
  static const GtkFileChooserAction actions[] = {
    [CHOOSE_FILE] = GTK_FILE_CHOOSER_ACTION_OPEN,
    [CHOOSE_FOLDER] = GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER,
    [CHOOSE_NEW_FILE] = GTK_FILE_CHOOSER_ACTION_SAVE,
  };
  GtkFileChooserNative *chooser =
      gtk_file_chooser_native_new (title, window_of (g_task_get_source_object (task)), actions[choice],
                                   choice == CHOOSE_NEW_FILE ? _ ("_Save") : _ ("_Select"), NULL);

  if (name != NULL)
    gtk_file_chooser_set_current_name (GTK_FILE_CHOOSER (chooser), name);

  if (initial_folder != NULL)
    gtk_file_chooser_set_current_folder (GTK_FILE_CHOOSER (chooser), initial_folder, NULL);
  g_signal_connect (chooser, "response", G_CALLBACK (chosen_cb), task);
  gtk_native_dialog_set_modal (GTK_NATIVE_DIALOG (chooser), TRUE);
  gtk_native_dialog_show (GTK_NATIVE_DIALOG (chooser));
}

static void
launched_cb (GObject *source, GAsyncResult *result, gpointer window)
{
  GError *error = NULL;

  gtk_show_uri_full_finish (window, result, &error);
  finish_launch (window, error);
}

void
skerry_open_uri (GtkWidget *parent, const char *uri)
{
  gtk_show_uri_full (window_of (parent), uri, GDK_CURRENT_TIME, NULL, launched_cb, g_object_ref (window_of (parent)));
}

void
skerry_open_folder (GtkWidget *parent, const char *path)
{
  g_autoptr (GFile) folder = g_file_new_for_path (path);
  g_autofree char *uri = g_file_get_uri (folder);

  skerry_open_uri (parent, uri);
}

void
skerry_widget_get_color (GtkWidget *widget, GdkRGBA *color)
{
  gtk_style_context_get_color (gtk_widget_get_style_context (widget), color);
}
#endif

void
skerry_choose_folder_async (GtkWidget *parent, const char *title, GFile *initial_folder, GAsyncReadyCallback callback,
                            gpointer user_data)
{
  choose (g_task_new (parent, NULL, callback, user_data), title, initial_folder, NULL, CHOOSE_FOLDER);
}

void
skerry_choose_file_async (GtkWidget *parent, const char *title, GFile *initial_folder, GAsyncReadyCallback callback,
                          gpointer user_data)
{
  choose (g_task_new (parent, NULL, callback, user_data), title, initial_folder, NULL, CHOOSE_FILE);
}

void
skerry_choose_new_file_async (GtkWidget *parent, const char *title, const char *name, GAsyncReadyCallback callback,
                              gpointer user_data)
{
  choose (g_task_new (parent, NULL, callback, user_data), title, NULL, name, CHOOSE_NEW_FILE);
}

GFile *
skerry_choose_finish (GAsyncResult *result)
{
  return g_task_propagate_pointer (G_TASK (result), NULL);
}
