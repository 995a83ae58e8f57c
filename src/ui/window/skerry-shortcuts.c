#include "ui/window/skerry-shortcuts.h"

#include "ui/compat/skerry-dialogs.h"

#include <glib/gi18n.h>

typedef struct
{
  const char *title;
  const char *accelerator;
  const char *action;
  const char *target;
} Shortcut;

static const Shortcut general[] = {
  { N_ ("New Sandbox"), "<Control>n", "win.new-sandbox" },
  { N_ ("Search Sandboxes"), "<Control>k", "win.search" },
  { N_ ("Show or Hide the Sidebar"), "F9", "win.sidebar" },
  { N_ ("Go Home"), "<Alt>Home", "win.home" },
  { N_ ("Refresh"), "F5", "win.refresh" },
  { N_ ("Profiles"), "<Control>1", "app.show-page::profiles" },
  { N_ ("Jobs"), "<Control>2", "app.show-page::jobs" },
  { N_ ("Servers"), "<Control>3", "app.show-page::servers" },
  { N_ ("History"), "<Control>4", "app.show-page::history" },
  { N_ ("Usage"), "<Control>5", "app.show-page::usage" },
  { N_ ("Preferences"), "<Control>comma", "app.preferences" },
  { N_ ("Keyboard Shortcuts"), "<Control>question", "app.shortcuts" },
  { N_ ("Close Window"), "<Control>w", "window.close" },
  { N_ ("Quit"), "<Control>q", "app.quit" },
  { NULL },
};

static const Shortcut sandbox[] = {
  { N_ ("Start"), "<Control>r", "sandbox.start" },
  { N_ ("Stop"), "<Control><Shift>r", "sandbox.stop" },
  { N_ ("Open the Agent in a Terminal"), "<Control>t", "sandbox.terminal" },
  { N_ ("Open a Shell"), "<Control><Shift>t", "sandbox.shell" },
  { N_ ("Run the Check"), "<Control>F5", "detail.check" },
  { N_ ("Open Folder"), "<Control>o", "sandbox.open-folder" },
  { N_ ("Open in Editor"), "<Control><Shift>o", "sandbox.open-editor" },
  { N_ ("Edit Sandbox"), "<Control>e", "sandbox.edit" },
  { N_ ("Chat"), "<Alt>1", "detail.show-tab", "chat" },
  { N_ ("Changes"), "<Alt>2", "detail.show-tab", "changes" },
  { N_ ("Network"), "<Alt>3", "detail.show-tab", "network" },
  { N_ ("Info"), "<Alt>4", "detail.show-tab", "info" },
  { N_ ("Logs"), "<Alt>5", "detail.show-tab", "logs" },
  { NULL },
};

/* The chat binds these itself. */
static const Shortcut chat[] = {
  { N_ ("Send"), "Return" },
  { N_ ("Break the Line"), "<Shift>Return" },
  { N_ ("Recall an Earlier Message"), "Up" },
  { N_ ("Search This Session"), "<Control>f" },
  { N_ ("Search All Chats"), "<Control><Shift>f" },
  { N_ ("Abort"), "<Shift>Escape" },
  { N_ ("New Session"), "<Control><Shift>n" },
  { NULL },
};

/* So do the pages and forms. */
static const Shortcut pages[] = {
  { N_ ("Go Back"), "<Alt>Left" },
  { N_ ("Next Tab"), "<Control>Page_Down" },
  { N_ ("Previous Tab"), "<Control>Page_Up" },
  { N_ ("Save the Profile"), "<Control>s" },
  { N_ ("Accept a Dialog"), "<Control>Return" },
  { NULL },
};

void
skerry_shortcuts_install (GtkApplication *application)
{
  for (const Shortcut *shortcut = general; shortcut->title != NULL; shortcut++)
    gtk_application_set_accels_for_action (application, shortcut->action,
                                           (const char *const[]){ shortcut->accelerator, NULL });
}

void
skerry_shortcuts_install_for_sandbox (GtkWidget *widget)
{
  GtkEventController *controller = gtk_shortcut_controller_new ();

  gtk_shortcut_controller_set_scope (GTK_SHORTCUT_CONTROLLER (controller), GTK_SHORTCUT_SCOPE_MANAGED);
  for (const Shortcut *shortcut = sandbox; shortcut->title != NULL; shortcut++)
    {
      GtkShortcut *made = gtk_shortcut_new (gtk_shortcut_trigger_parse_string (shortcut->accelerator),
                                            gtk_named_action_new (shortcut->action));

      if (shortcut->target != NULL)
        gtk_shortcut_set_arguments (made, g_variant_new_string (shortcut->target));
      gtk_shortcut_controller_add_shortcut (GTK_SHORTCUT_CONTROLLER (controller), made);
    }
  gtk_widget_add_controller (widget, controller);
}

static void
add_group (AdwPreferencesPage *page, const char *title, const Shortcut *shortcuts)
{
  AdwPreferencesGroup *group = g_object_new (ADW_TYPE_PREFERENCES_GROUP, "title", title, NULL);

  for (const Shortcut *shortcut = shortcuts; shortcut->title != NULL; shortcut++)
    {
      AdwActionRow *row = g_object_new (ADW_TYPE_ACTION_ROW, "title", _ (shortcut->title), NULL);
      g_autofree char *keys = NULL;
      GdkModifierType modifiers;
      GtkWidget *label;
      guint key;

      gtk_accelerator_parse (shortcut->accelerator, &key, &modifiers);
      keys = gtk_accelerator_get_label (key, modifiers);
      label = gtk_label_new (keys);
      gtk_widget_add_css_class (label, "dim-label");
      gtk_accessible_update_property (GTK_ACCESSIBLE (row), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, keys, -1);
      adw_action_row_add_suffix (row, label);
      adw_preferences_group_add (group, GTK_WIDGET (row));
    }
  adw_preferences_page_add (page, group);
}

void
skerry_shortcuts_present (GtkWidget *parent)
{
  GtkWidget *page = adw_preferences_page_new ();

  add_group (ADW_PREFERENCES_PAGE (page), _ ("General"), general);
  add_group (ADW_PREFERENCES_PAGE (page), _ ("Selected Sandbox"), sandbox);
  add_group (ADW_PREFERENCES_PAGE (page), _ ("Chat"), chat);
  add_group (ADW_PREFERENCES_PAGE (page), _ ("Profiles, Jobs and Servers"), pages);
  skerry_dialog_present (parent, _ ("Keyboard Shortcuts"), page, 480, 640);
}
