#include "ui/window/skerry-quit.h"

#include "sandboxes/setup/skerry-setup.h"
#include "ui/common/skerry-core.h"
#include "ui/common/skerry-toast.h"
#include "ui/compat/skerry-dialogs.h"

#include <glib/gi18n.h>

#define NOTIFICATION_ID "background"
/* Lets the reply reach a program that stopped the last sandbox. */
#define IDLE_SECONDS 3
#define CLEAN_UP_SECONDS 20

struct _SkerryQuit
{
  GObject parent_instance;
  GApplication *application;
  GtkWindow *window;
  SkerrySandboxes *sandboxes;
  gboolean asking;
  gboolean leaving;
  gboolean told_of_background;
  gboolean stop_failed;
  guint stops_pending;
  guint end_source;
};

G_DEFINE_FINAL_TYPE (SkerryQuit, skerry_quit, G_TYPE_OBJECT)

/* Sandboxes that another program made, or that another engine has, do not depend on Skerry. */
static guint
count_dependants (SkerryQuit *self, SkerryStatus status)
{
  guint count = 0;

  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (self->sandboxes)); i++)
    {
      g_autoptr (SkerrySandbox) sandbox = g_list_model_get_item (G_LIST_MODEL (self->sandboxes), i);
      gboolean elsewhere = status == SKERRY_STATUS_UNKNOWN && skerry_sandbox_get_problem (sandbox) != NULL;

      count += skerry_sandbox_get_status (sandbox) == status && !skerry_sandbox_get_foreign (sandbox) && !elsewhere;
    }
  return count;
}

static gboolean
is_needed (SkerryQuit *self)
{
  return count_dependants (self, SKERRY_STATUS_RUNNING) > 0 || skerry_sandboxes_get_busy (self->sandboxes) ||
         skerry_command_runner_get_busy (skerry_get_commands ());
}

static gboolean
end_cb (gpointer user_data)
{
  SkerryQuit *self = user_data;

  /* An engine that does not answer for a moment may well have sandboxes running. */
  if (!self->leaving && count_dependants (self, SKERRY_STATUS_UNKNOWN) > 0)
    return G_SOURCE_CONTINUE;

  self->end_source = 0;
  g_application_quit (self->application);
  return G_SOURCE_REMOVE;
}

static void
update (SkerryQuit *self)
{
  gboolean visible = gtk_widget_get_visible (GTK_WIDGET (self->window));

  if (self->leaving && !visible)
    {
      if (!skerry_sandboxes_get_busy (self->sandboxes))
        g_application_quit (self->application);
      return;
    }

  self->leaving = FALSE;
  g_clear_handle_id (&self->end_source, g_source_remove);
  if (!visible && !is_needed (self))
    self->end_source = g_timeout_add_seconds (IDLE_SECONDS, end_cb, self);
}

static void
tell_of_background (SkerryQuit *self)
{
  g_autoptr (GNotification) notification = g_notification_new (_ ("Skerry Is Still Running"));

  g_notification_set_body (notification, count_dependants (self, SKERRY_STATUS_RUNNING) == 0 &&
                                                 skerry_command_runner_get_busy (skerry_get_commands ())
                                             ? _ ("Commands run through it. It ends when they have finished.")
                                             : _ ("It keeps projects in step with their sandboxes, and agents reach "
                                                  "their models through it. It ends when the last sandbox stops."));
  g_notification_add_button (notification, _ ("Quit"), "app.quit");
  g_application_send_notification (self->application, NOTIFICATION_ID, notification);
  self->told_of_background = TRUE;
}

static gboolean
close_requested_cb (SkerryQuit *self)
{
  if (!is_needed (self))
    skerry_quit_now (self);
  else if (!self->told_of_background)
    tell_of_background (self);
  gtk_widget_set_visible (GTK_WIDGET (self->window), FALSE);
  return GDK_EVENT_STOP;
}

static void
finish_one_stop (SkerryQuit *self)
{
  if (--self->stops_pending == 0 && !self->stop_failed)
    skerry_quit_now (self);
}

static void
stopped_cb (GObject *sandboxes, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryQuit) self = user_data;
  g_autoptr (GError) error = NULL;

  if (!skerry_sandboxes_finish (self->sandboxes, result, &error))
    {
      self->stop_failed = TRUE;
      skerry_toast (GTK_WIDGET (self->window), error->message);
    }
  finish_one_stop (self);
}

static void
stop_all (SkerryQuit *self)
{
  self->stop_failed = FALSE;
  self->stops_pending++;
  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (self->sandboxes)); i++)
    {
      g_autoptr (SkerrySandbox) sandbox = g_list_model_get_item (G_LIST_MODEL (self->sandboxes), i);
      gboolean up = skerry_sandbox_get_status (sandbox) == SKERRY_STATUS_RUNNING ||
                    skerry_sandbox_get_operation (sandbox) == SKERRY_OPERATION_START;

      if (up && !skerry_sandbox_get_foreign (sandbox))
        {
          self->stops_pending++;
          skerry_sandboxes_stop_async (self->sandboxes, sandbox, stopped_cb, g_object_ref (self));
        }
    }
  finish_one_stop (self);
}

static void
answered_cb (GObject *window, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryQuit) self = user_data;
  const char *response = skerry_alert_finish (result);

  self->asking = FALSE;
  if (g_str_equal (response, "quit"))
    skerry_quit_now (self);
  else if (g_str_equal (response, "stop"))
    {
      skerry_window_cancel_drafts (SKERRY_WINDOW (window));
      stop_all (self);
    }
}

static gboolean
runs_script (SkerryQuit *self)
{
  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (self->sandboxes)); i++)
    {
      g_autoptr (SkerrySandbox) sandbox = g_list_model_get_item (G_LIST_MODEL (self->sandboxes), i);

      if (skerry_setup_find_script (skerry_setup_get (sandbox), SKERRY_SCRIPT_RUNNING) != NULL)
        return TRUE;
    }
  return FALSE;
}

static char *
describe_consequences (SkerryQuit *self)
{
  guint running = count_dependants (self, SKERRY_STATUS_RUNNING);
  GString *text = g_string_new (NULL);

  if (running > 0)
    g_string_printf (
        text,
        ngettext ("%u sandbox is running. If you leave it running, its commands and services carry on. Until you "
                  "open Skerry again, new changes wait inside it, your edits do not reach it, and its agent cannot "
                  "reach a model or an allowed host.",
                  "%u sandboxes are running. If you leave them running, their commands and services carry on. Until "
                  "you open Skerry again, new changes wait inside them, your edits do not reach them, and their "
                  "agents cannot reach a model or an allowed host.",
                  running),
        running);
  if (runs_script (self))
    g_string_append_printf (
        text, "\n\n%s",
        _ ("Quitting ends a set-up or check that is running. Set-up begins again when you open Skerry."));
  if (skerry_sandboxes_get_busy (self->sandboxes))
    g_string_append_printf (text, "%s%s", running > 0 ? "\n\n" : "",
                            _ ("A sandbox is being built or changed. Quitting cancels its build."));
  if (skerry_command_runner_get_busy (skerry_get_commands ()))
    g_string_append_printf (text, "%s%s", text->len > 0 ? "\n\n" : "",
                            _ ("Quitting ends the commands that are running. Background jobs go on, but until you open "
                               "Skerry again their changes wait inside, and guarded ones reach no host."));
  return g_string_free (text, FALSE);
}

static void
skerry_quit_dispose (GObject *object)
{
  SkerryQuit *self = SKERRY_QUIT (object);

  if (self->told_of_background)
    g_application_withdraw_notification (self->application, NOTIFICATION_ID);
  g_clear_handle_id (&self->end_source, g_source_remove);
  G_OBJECT_CLASS (skerry_quit_parent_class)->dispose (object);
}

static void
skerry_quit_class_init (SkerryQuitClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = skerry_quit_dispose;
}

static void
skerry_quit_init (SkerryQuit *self)
{
}

SkerryQuit *
skerry_quit_new (SkerryWindow *window, SkerrySandboxes *sandboxes)
{
  SkerryQuit *self = g_object_new (SKERRY_TYPE_QUIT, NULL);

  self->window = GTK_WINDOW (window);
  self->application = G_APPLICATION (gtk_window_get_application (self->window));
  self->sandboxes = sandboxes;
  g_signal_connect_object (window, "close-request", G_CALLBACK (close_requested_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (window, "notify::visible", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (sandboxes, "notify", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (skerry_get_commands (), "notify::busy", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  return self;
}

void
skerry_quit_ask (SkerryQuit *self)
{
  const SkerryResponse while_running[] = {
    { "cancel", _ ("_Cancel") },
    { "quit", _ ("_Leave Running") },
    { "stop", _ ("_Stop and Quit"), ADW_RESPONSE_DESTRUCTIVE },
    { NULL },
  };
  const SkerryResponse while_building[] = {
    { "cancel", _ ("_Cancel") },
    { "quit", _ ("_Quit"), ADW_RESPONSE_DESTRUCTIVE },
    { NULL },
  };
  g_autofree char *body = describe_consequences (self);

  if (!is_needed (self))
    skerry_quit_now (self);
  else if (!self->asking)
    {
      self->asking = TRUE;
      gtk_window_present (self->window);
      skerry_alert_async (GTK_WIDGET (self->window), _ ("Quit Skerry?"), body, NULL,
                          count_dependants (self, SKERRY_STATUS_RUNNING) > 0 ? while_running : while_building,
                          answered_cb, g_object_ref (self));
    }
}

void
skerry_quit_now (SkerryQuit *self)
{
  self->leaving = TRUE;
  g_clear_handle_id (&self->end_source, g_source_remove);
  self->end_source = g_timeout_add_seconds (CLEAN_UP_SECONDS, end_cb, self);
  gtk_widget_set_visible (GTK_WIDGET (self->window), FALSE);
  skerry_window_cancel_drafts (SKERRY_WINDOW (self->window));
  update (self);
}
