#include "config.h"

#include "ui/window/skerry-application.h"

#include "service/api/skerry-api.h"
#include "service/inbox/skerry-inbox.h"
#include "ui/asks/skerry-notifier.h"
#include "ui/changes/skerry-checkpoint-notifier.h"
#include "ui/common/focus/skerry-pointer-guard.h"
#include "ui/common/focus/skerry-tab-stop.h"
#include "ui/common/rows/skerry-content-row.h"
#include "ui/common/rows/skerry-control-row.h"
#include "ui/common/style/skerry-style.h"
#include "ui/common/text/skerry-code-view.h"
#include "ui/common/text/skerry-console.h"
#include "ui/compat/skerry-banner.h"
#include "ui/compat/skerry-breakpoint.h"
#include "ui/compat/skerry-dialogs.h"
#include "ui/compat/skerry-spinner.h"
#include "ui/compat/skerry-split-view.h"
#include "ui/preferences/skerry-preferences.h"
#include "ui/window/skerry-quit.h"
#include "ui/window/skerry-shortcuts.h"
#include "ui/window/skerry-waiting-notifier.h"
#include "ui/window/skerry-window.h"

#include <glib-unix.h>
#include <glib/gi18n.h>

#define NOTICE_DELAY_MS 1500

struct _SkerryApplication
{
  AdwApplication parent_instance;
  SkerryService *service;
  SkerryApi *api;
  SkerryWindow *window;
  GtkWindow *notice;
  guint notice_source;
  SkerryQuit *quit;
  GPtrArray *notifiers;
  GPtrArray *waiting_folders; /* Asked for before it was known which sandboxes there are. */
};

G_DEFINE_FINAL_TYPE (SkerryApplication, skerry_application, ADW_TYPE_APPLICATION)

static GtkWidget *
present (SkerryApplication *self)
{
  gtk_window_present (GTK_WINDOW (self->window));
  return GTK_WIDGET (self->window);
}

static void
show_sandbox_activated (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  SkerryApplication *self = user_data;
  const char *id, *tab;
  SkerrySandbox *sandbox;

  g_variant_get (parameter, "(&s&s)", &id, &tab);
  sandbox = skerry_sandboxes_find (skerry_service_get_sandboxes (self->service), id);
  if (sandbox != NULL)
    skerry_window_show_sandbox (self->window, sandbox, tab);
  present (self);
}

static void
show_page_activated (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  skerry_window_show_page (SKERRY_WINDOW (present (self)), g_variant_get_string (parameter, NULL));
}

static void
show_changes_activated (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  skerry_window_show_changes (SKERRY_WINDOW (present (self)), g_variant_get_string (parameter, NULL));
}

static void
show_job_activated (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  skerry_window_show_job (SKERRY_WINDOW (present (self)), g_variant_get_string (parameter, NULL));
}

static void
preferences_activated (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  skerry_preferences_present (present (self));
}

static void
shortcuts_activated (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  skerry_shortcuts_present (present (self));
}

static void
about_activated (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  skerry_show_about (present (self));
}

static void
quit_activated (GSimpleAction *action, GVariant *parameter, gpointer user_data)
{
  skerry_quit_ask (SKERRY_APPLICATION (user_data)->quit);
}

static gboolean
signalled_cb (gpointer user_data)
{
  SkerryApplication *self = user_data;

  if (self->quit != NULL)
    skerry_quit_now (self->quit);
  else
    g_application_quit (G_APPLICATION (self));
  return G_SOURCE_CONTINUE;
}

static void
open_waiting_folders (SkerryApplication *self)
{
  if (self->window == NULL || !skerry_sandboxes_get_loaded (skerry_service_get_sandboxes (self->service)))
    return;

  for (guint i = 0; i < self->waiting_folders->len; i++)
    skerry_window_open_folder (self->window, self->waiting_folders->pdata[i]);
  g_ptr_array_set_size (self->waiting_folders, 0);
}

static void
close_notice (SkerryApplication *self)
{
  g_clear_handle_id (&self->notice_source, g_source_remove);
  g_clear_pointer (&self->notice, gtk_window_destroy);
}

static gboolean
notice_closed_cb (GApplication *application)
{
  g_application_quit (application);
  return GDK_EVENT_STOP;
}

/* Stands in for the window while there is no core. */
static void
show_notice (SkerryApplication *self, const char *icon, const char *title, const char *text)
{
  g_autofree char *description = g_markup_escape_text (text, -1);
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_VERTICAL, 0);

  close_notice (self);
  gtk_box_append (GTK_BOX (box), adw_header_bar_new ());
  gtk_box_append (GTK_BOX (box), g_object_new (ADW_TYPE_STATUS_PAGE, "icon-name", icon, "title", title, "description",
                                               description, "vexpand", TRUE, NULL));
  self->notice = g_object_new (ADW_TYPE_APPLICATION_WINDOW, "application", self, "title", _ ("Skerry"), "content", box,
                               "default-width", 600, "default-height", 480, NULL);
  g_signal_connect_swapped (self->notice, "close-request", G_CALLBACK (notice_closed_cb), self);
  gtk_window_present (self->notice);
}

static gboolean
start_is_slow_cb (gpointer user_data)
{
  SkerryApplication *self = user_data;

  self->notice_source = 0;
  show_notice (self, SKERRY_APP_ID, _ ("Starting Skerry"),
               _ ("If Skerry is building a sandbox in the background, the window opens when that has finished."));
  return G_SOURCE_REMOVE;
}

static void
report_damaged_store (SkerryApplication *self)
{
  const char *set_aside = skerry_store_get_set_aside (skerry_service_get_store (self->service));
  const SkerryResponse responses[] = { { "close", _ ("_Close") }, { NULL } };
  g_autofree char *path = set_aside != NULL ? g_filename_display_name (set_aside) : NULL;
  g_autofree char *body = NULL;

  if (set_aside == NULL)
    return;

  body = g_strdup_printf (_ ("Skerry has started a new one, and recovers each sandbox from its container. Projects and "
                             "chats are not affected. The damaged file was kept as %s."),
                          path);
  skerry_alert_async (GTK_WIDGET (self->window), _ ("The Database Was Damaged"), body, NULL, responses, NULL, NULL);
}

static void
open_window (SkerryApplication *self)
{
  static const GActionEntry actions[] = {
    { "show-sandbox", show_sandbox_activated, "(ss)" },
    { "show-page", show_page_activated, "s" },
    { "show-changes", show_changes_activated, "s" },
    { "show-job", show_job_activated, "s" },
    { "preferences", preferences_activated },
    { "shortcuts", shortcuts_activated },
    { "about", about_activated },
    { "quit", quit_activated },
  };
  SkerrySandboxes *sandboxes = skerry_service_get_sandboxes (self->service);

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  self->window = g_object_new (SKERRY_TYPE_WINDOW, "application", self, NULL);
  g_ptr_array_add (self->notifiers, skerry_notifier_new (G_APPLICATION (self), self->service));
  g_ptr_array_add (self->notifiers, skerry_waiting_notifier_new (self->window));
  skerry_notify_of_failed_checkpoints (G_APPLICATION (self),
                                       skerry_service_get_changes (skerry_service_get_default ()));
  self->quit = skerry_quit_new (self->window, sandboxes);
  g_signal_connect_object (sandboxes, "notify::loaded", G_CALLBACK (open_waiting_folders), self, G_CONNECT_SWAPPED);
  open_waiting_folders (self);
  close_notice (self);
  present (self);
  report_damaged_store (self);
}

static void
service_started_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SkerryApplication *self = user_data;
  g_autoptr (GError) error = NULL;

  self->service = skerry_service_start_finish (result, &error);
  if (self->service != NULL)
    self->api = skerry_api_new (self->service, &error);

  if (self->api != NULL)
    open_window (self);
  else
    {
      g_message ("Could not start: %s", error->message);
      /* Release the locks, so that another core can start while the notice is shown. */
      if (self->service != NULL)
        skerry_service_close (self->service);
      g_clear_object (&self->service);
      show_notice (self, "dialog-warning-symbolic", _ ("Skerry Could Not Start"), error->message);
    }
  g_application_release (G_APPLICATION (self));
}

static void
skerry_application_startup (GApplication *application)
{
  G_APPLICATION_CLASS (skerry_application_parent_class)->startup (application);

  /* Any template may name these. */
  g_type_ensure (GDK_TYPE_FILE_LIST);
  g_type_ensure (SKERRY_TYPE_BANNER);
  g_type_ensure (SKERRY_TYPE_BREAKPOINT);
  g_type_ensure (SKERRY_TYPE_CODE_VIEW);
  g_type_ensure (SKERRY_TYPE_CONSOLE);
  g_type_ensure (SKERRY_TYPE_CONTENT_ROW);
  g_type_ensure (SKERRY_TYPE_CONTROL_ROW);
  g_type_ensure (SKERRY_TYPE_SPINNER);
  g_type_ensure (SKERRY_TYPE_SPLIT_VIEW);
  g_type_ensure (SKERRY_TYPE_TAB_STOP);

  skerry_style_install ();
  skerry_pointer_guard_install ();
  gtk_window_set_default_icon_name (SKERRY_APP_ID);
  skerry_shortcuts_install (GTK_APPLICATION (application));
  g_unix_signal_add (SIGTERM, signalled_cb, application);
  g_unix_signal_add (SIGINT, signalled_cb, application);

  g_application_hold (application);
  SKERRY_APPLICATION (application)->notice_source = g_timeout_add (NOTICE_DELAY_MS, start_is_slow_cb, application);
  skerry_service_start_async (SKERRY_SERVICE_WINDOW, service_started_cb, application);
}

static void
skerry_application_activate (GApplication *application)
{
  SkerryApplication *self = SKERRY_APPLICATION (application);

  if (self->window != NULL && !gtk_widget_get_visible (GTK_WIDGET (self->window)) &&
      skerry_inbox_has_news (skerry_service_get_inbox (self->service)))
    gtk_widget_activate_action (GTK_WIDGET (self->window), "win.home", NULL);
  if (self->window != NULL)
    present (self);
}

static void
skerry_application_open (GApplication *application, GFile **files, int n_files, const char *hint)
{
  SkerryApplication *self = SKERRY_APPLICATION (application);

  for (int i = 0; i < n_files; i++)
    g_ptr_array_add (self->waiting_folders, g_object_ref (files[i]));
  open_waiting_folders (self);
  g_application_activate (application);
}

static void
skerry_application_shutdown (GApplication *application)
{
  SkerryApplication *self = SKERRY_APPLICATION (application);

  close_notice (self);
  g_clear_object (&self->quit);
  g_ptr_array_set_size (self->notifiers, 0);
  if (self->window != NULL)
    gtk_window_destroy (GTK_WINDOW (g_steal_pointer (&self->window)));
  if (self->service != NULL)
    {
      skerry_api_close (self->api);
      skerry_service_close (self->service);
    }

  G_APPLICATION_CLASS (skerry_application_parent_class)->shutdown (application);
}

static void
skerry_application_finalize (GObject *object)
{
  SkerryApplication *self = SKERRY_APPLICATION (object);

  g_ptr_array_unref (self->notifiers);
  g_ptr_array_unref (self->waiting_folders);
  g_clear_object (&self->api);
  g_clear_object (&self->service);
  G_OBJECT_CLASS (skerry_application_parent_class)->finalize (object);
}

static void
skerry_application_class_init (SkerryApplicationClass *klass)
{
  GApplicationClass *application_class = G_APPLICATION_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = skerry_application_finalize;
  application_class->startup = skerry_application_startup;
  application_class->activate = skerry_application_activate;
  application_class->open = skerry_application_open;
  application_class->shutdown = skerry_application_shutdown;
}

static void
skerry_application_init (SkerryApplication *self)
{
  self->notifiers = g_ptr_array_new_with_free_func (g_object_unref);
  self->waiting_folders = g_ptr_array_new_with_free_func (g_object_unref);
}

GApplication *
skerry_application_new (void)
{
  /* On X11 the desktop matches a window to its launcher by this name. */
  g_set_prgname (SKERRY_APP_ID);
  g_set_application_name (_ ("Skerry"));
  return g_object_new (SKERRY_TYPE_APPLICATION, "application-id", SKERRY_APP_ID, "flags", G_APPLICATION_HANDLES_OPEN,
                       NULL);
}
