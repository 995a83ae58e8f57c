#include "config.h"

#include "ui/compat/skerry-dialogs.h"

#include <glib/gi18n.h>

#if ADW_CHECK_VERSION(1, 5, 0)
#define TYPE_ALERT ADW_TYPE_ALERT_DIALOG
#define TYPE_ABOUT ADW_TYPE_ABOUT_DIALOG

static void
present (GtkWidget *dialog, GtkWidget *parent)
{
  adw_dialog_present (ADW_DIALOG (dialog), parent);
}

static GtkWidget *
create_dialog (const char *title, GtkWidget *header, GtkWidget *content, int width, int height)
{
  GtkWidget *view = g_object_new (ADW_TYPE_TOOLBAR_VIEW, "content", content, NULL);

  adw_toolbar_view_add_top_bar (ADW_TOOLBAR_VIEW (view), header);
  return g_object_new (ADW_TYPE_DIALOG, "title", title, "child", view, "content-width", width, "content-height", height,
                       NULL);
}

static void
add_response (GtkWidget *alert, const SkerryResponse *response)
{
  adw_alert_dialog_add_response (ADW_ALERT_DIALOG (alert), response->id, response->label);
  adw_alert_dialog_set_response_appearance (ADW_ALERT_DIALOG (alert), response->id, response->appearance);
}

void
skerry_dialog_close (GtkWidget *widget)
{
  adw_dialog_close (ADW_DIALOG (gtk_widget_get_ancestor (widget, ADW_TYPE_DIALOG)));
}
#else
#define TYPE_ALERT ADW_TYPE_MESSAGE_DIALOG
#define TYPE_ABOUT ADW_TYPE_ABOUT_WINDOW

static void
present (GtkWidget *dialog, GtkWidget *parent)
{
  g_object_set (dialog, "transient-for", gtk_widget_get_root (parent), "modal", TRUE, "destroy-with-parent", TRUE,
                NULL);
  gtk_window_present (GTK_WINDOW (dialog));
}

static GtkWidget *
create_dialog (const char *title, GtkWidget *header, GtkWidget *content, int width, int height)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);
  GtkEventController *shortcuts = gtk_shortcut_controller_new ();
  GtkWidget *dialog = g_object_new (ADW_TYPE_WINDOW, "title", title, "content", box, "default-width", width,
                                    "default-height", height, NULL);

  /* Only a window that is not resizable follows the size of its content, which grows when an error is shown. */
  gtk_window_set_resizable (GTK_WINDOW (dialog), height >= 0);
  gtk_widget_set_vexpand (content, TRUE);
  gtk_box_append (GTK_BOX (box), header);
  gtk_box_append (GTK_BOX (box), content);
  gtk_shortcut_controller_add_shortcut (GTK_SHORTCUT_CONTROLLER (shortcuts),
                                        gtk_shortcut_new (gtk_keyval_trigger_new (GDK_KEY_Escape, 0),
                                                          gtk_named_action_new ("window.close")));
  gtk_widget_add_controller (dialog, shortcuts);
  return dialog;
}

static void
add_response (GtkWidget *alert, const SkerryResponse *response)
{
  adw_message_dialog_add_response (ADW_MESSAGE_DIALOG (alert), response->id, response->label);
  adw_message_dialog_set_response_appearance (ADW_MESSAGE_DIALOG (alert), response->id, response->appearance);
}

void
skerry_dialog_close (GtkWidget *widget)
{
  gtk_window_close (GTK_WINDOW (gtk_widget_get_root (widget)));
}
#endif

GtkWidget *
skerry_dialog_present (GtkWidget *parent, const char *title, GtkWidget *content, int width, int height)
{
  GtkWidget *dialog = create_dialog (title, adw_header_bar_new (), content, width, height);

  present (dialog, parent);
  return dialog;
}

void
skerry_dialog_present_form (GtkWidget *parent, const char *title, GtkWidget *content, GtkWidget *accept_button,
                            int width)
{
  GtkWidget *header =
      g_object_new (ADW_TYPE_HEADER_BAR, "show-start-title-buttons", FALSE, "show-end-title-buttons", FALSE, NULL);
  GtkWidget *cancel_button = gtk_button_new_with_mnemonic (_ ("_Cancel"));
  GtkWidget *dialog = create_dialog (title, header, content, width, -1);

  g_signal_connect (cancel_button, "clicked", G_CALLBACK (skerry_dialog_close), NULL);
  gtk_widget_add_css_class (accept_button, "suggested-action");
  adw_header_bar_pack_start (ADW_HEADER_BAR (header), cancel_button);
  adw_header_bar_pack_end (ADW_HEADER_BAR (header), accept_button);
  g_object_set (dialog, "default-widget", accept_button, NULL);
  present (dialog, parent);
  gtk_root_set_focus (gtk_widget_get_root (content), NULL);
  gtk_widget_child_focus (content, GTK_DIR_TAB_FORWARD);
}

static void
response_cb (GObject *alert, const char *response, gpointer user_data)
{
  g_autoptr (GTask) task = g_object_steal_data (alert, "task");

  if (task != NULL)
    g_task_return_pointer (task, (gpointer) g_intern_string (response), NULL);
}

static void
dismiss_task (gpointer data)
{
  g_autoptr (GTask) task = data;

  g_task_return_pointer (task, g_object_get_data (data, "close-response"), NULL);
}

/* A check box would take Enter for itself, so there the focus goes to the default response. */
static void
focus_extra_child (GtkWidget *alert, GtkWidget *extra_child)
{
  GtkRoot *root = gtk_widget_get_root (extra_child);
  g_autoptr (GtkWidget) button = NULL;

  gtk_widget_child_focus (extra_child, GTK_DIR_TAB_FORWARD);
  g_object_get (alert, "default-widget", &button, NULL);
  if (root != NULL && button != NULL && GTK_IS_CHECK_BUTTON (gtk_root_get_focus (root)))
    gtk_widget_grab_focus (button);
}

void
skerry_alert_async (GtkWidget *parent, const char *heading, const char *body, GtkWidget *extra_child,
                    const SkerryResponse *responses, GAsyncReadyCallback callback, gpointer user_data)
{
  GTask *task = g_task_new (parent, NULL, callback, user_data);
  GtkWidget *alert = g_object_new (TYPE_ALERT, "heading", heading, "body", body != NULL ? body : "", "extra-child",
                                   extra_child, "close-response", responses->id, NULL);
  const char *default_response = responses->id;

  if (extra_child != NULL)
    g_task_set_task_data (task, g_object_ref (extra_child), g_object_unref);

  for (const SkerryResponse *response = responses; response->id != NULL; response++)
    {
      add_response (alert, response);
      if (response->appearance == ADW_RESPONSE_SUGGESTED)
        default_response = response->id;
    }

  g_object_set (alert, "default-response", default_response, NULL);
  /* An alert that goes away with its window, unanswered, counts as closed. */
  g_object_set_data (G_OBJECT (task), "close-response", (gpointer) g_intern_string (responses->id));
  g_object_set_data_full (G_OBJECT (alert), "task", task, dismiss_task);
  g_signal_connect (alert, "response", G_CALLBACK (response_cb), NULL);
  present (alert, parent);
  if (extra_child != NULL)
    focus_extra_child (alert, extra_child);
}

const char *
skerry_alert_finish (GAsyncResult *result)
{
  return g_task_propagate_pointer (G_TASK (result), NULL);
}

void
skerry_confirm_async (GtkWidget *parent, const char *heading, const char *body, GtkWidget *extra_child,
                      const char *accept_label, AdwResponseAppearance appearance, GAsyncReadyCallback callback,
                      gpointer user_data)
{
  const SkerryResponse responses[] = { { "cancel", _ ("_Cancel") }, { "accept", accept_label, appearance }, { NULL } };

  skerry_alert_async (parent, heading, body, extra_child, responses, callback, user_data);
}

gboolean
skerry_confirm_finish (GAsyncResult *result)
{
  return g_str_equal (skerry_alert_finish (result), "accept");
}

void
skerry_show_about (GtkWidget *parent)
{
  present (g_object_new (TYPE_ABOUT, "application-name", _ ("Skerry"), "application-icon", SKERRY_APP_ID, "version",
                         SKERRY_VERSION, "developer-name", _ ("The Skerry Contributors"), "license-type",
                         GTK_LICENSE_GPL_3_0, "comments", _ ("Give each project a sandbox with a coding agent inside"),
                         "copyright", _ ("© 2026 The Skerry Contributors"), "translator-credits",
                         _ ("translator-credits"), NULL),
           parent);
}
