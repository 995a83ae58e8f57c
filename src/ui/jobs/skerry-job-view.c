#include "ui/jobs/skerry-job-view.h"

#include "base/skerry-error.h"
#include "base/skerry-times.h"
#include "runtime/logs/skerry-log-line.h"
#include "service/inbox/skerry-inbox.h"
#include "ui/changes/skerry-changes-view.h"
#include "ui/common/pages/skerry-page.h"
#include "ui/common/skerry-core.h"
#include "ui/common/skerry-toast.h"
#include "ui/common/skerry-widgets.h"
#include "ui/common/text/skerry-console.h"
#include "ui/jobs/skerry-job-text.h"
#include "ui/jobs/skerry-refused-hosts.h"
#include "ui/ports/skerry-port-list-box.h"

#include <glib/gi18n.h>

/* Characters of the command that are shown. An assistant may send a whole program. */
#define MAX_COMMAND_LENGTH 4000
#define MAX_HELD_LENGTH 4096

struct _SkerryJobView
{
  GtkBox parent_instance;
  GtkWidget *bar;
  GtkLabel *status_label;
  GtkWidget *cancel_button;
  GtkLabel *command_label;
  GtkLabel *outcome_label;
  GtkScrolledWindow *hosts_pane;
  SkerryPortListBox *ports;
  GtkWidget *switcher;
  GtkWidget *output;
  SkerryConsole *console;
  GtkWidget *empty_label;
  GtkWidget *changes; /* Made when first shown. */

  SkerryJob *job;
  SkerryHistory *history; /* NULL where commands have no copy of the project. */
  GCancellable *cancellable;
  guint64 offset;
  GString *unread;
  gboolean reading;
  gboolean outdated; /* There was more while it was reading. */
};

G_DEFINE_FINAL_TYPE (SkerryJobView, skerry_job_view, GTK_TYPE_BOX)

static void read_more (SkerryJobView *self);

/* Removes colour codes from the unread text and takes it. A line that has any is held back until it is whole. */
static char *
take_plain_text (GString *unread, gboolean is_last)
{
  GString *plain = g_string_new (NULL);
  const char *rest = unread->str;

  while (*rest != '\0')
    {
      gsize length = strcspn (rest, "\n");
      gboolean whole = rest[length] == '\n';
      g_autoptr (SkerryLogLine) line = NULL;

      if (!whole && !is_last && length < MAX_HELD_LENGTH && strpbrk (rest, "\033\r") != NULL)
        break;
      line = skerry_log_line_new (0, FALSE, rest, length);
      g_string_append_printf (plain, "%s%s", line->message, whole ? "\n" : "");
      rest += length + whole;
    }
  g_string_erase (unread, 0, rest - unread->str);
  return g_string_free (plain, FALSE);
}

static void
read_cb (GObject *job, GAsyncResult *result, gpointer user_data)
{
  SkerryJobView *self = user_data;
  g_autoptr (GError) error = NULL;
  guint64 start = 0, end = 0;
  g_autofree char *plain = NULL;
  g_autofree char *text = skerry_job_read_finish (SKERRY_JOB (job), result, &start, &end, &error);

  if (skerry_is_cancelled (error))
    return;

  self->reading = FALSE;
  if (text == NULL)
    {
      skerry_toast (GTK_WIDGET (self), error->message);
      return;
    }
  if (start != self->offset)
    {
      skerry_console_clear (self->console);
      g_string_truncate (self->unread, 0);
    }
  self->offset = end;
  plain =
      take_plain_text (g_string_append (self->unread, text), skerry_job_get_status (self->job) != SKERRY_JOB_RUNNING);
  skerry_console_append (self->console, plain);
  gtk_widget_set_visible (self->empty_label, end == 0);
  if (self->outdated)
    read_more (self);
}

static void
read_more (SkerryJobView *self)
{
  self->outdated = self->reading;
  if (self->reading || !gtk_widget_get_mapped (GTK_WIDGET (self)))
    return;
  if (skerry_job_get_status (self->job) != SKERRY_JOB_RUNNING)
    skerry_inbox_dismiss_job (skerry_service_get_inbox (skerry_service_get_default ()), self->job);
  self->reading = TRUE;
  skerry_job_read_async (self->job, self->offset, self->cancellable, read_cb, self);
}

static char *
describe_outcome (SkerryJob *job)
{
  g_autofree char *project = skerry_dup_display_path (skerry_job_get_project (job));
  GString *text = g_string_new (project);
  g_autofree char *duration = skerry_format_duration (skerry_job_get_ended (job) - skerry_job_get_started (job));

  if (skerry_job_get_status (job) == SKERRY_JOB_LOST)
    g_string_append_printf (text, " · %s", _ ("Its sandbox went away before it ended"));
  else if (skerry_job_get_status (job) != SKERRY_JOB_RUNNING)
    /* Translators: %s is a duration, such as "3 min 5 s". */
    g_string_append_printf (g_string_append (text, " · "), _ ("Ran for %s"), duration);
  if (skerry_job_get_exit_status (job) >= 0)
    g_string_append_printf (g_string_append (text, " · "), _ ("Exit code %d"), skerry_job_get_exit_status (job));
  return g_string_free (text, FALSE);
}

static void
update (SkerryJobView *self)
{
  g_autofree char *outcome = describe_outcome (self->job);

  skerry_show_job_status (self->status_label, self->job);
  gtk_label_set_text (self->outcome_label, outcome);
  gtk_widget_set_visible (self->cancel_button, skerry_job_get_status (self->job) == SKERRY_JOB_RUNNING);
  skerry_port_list_box_set_owner (self->ports,
                                  skerry_job_get_status (self->job) == SKERRY_JOB_RUNNING ? self->job : NULL);
  read_more (self);
}

static void
read_all_cb (GObject *job, GAsyncResult *result, gpointer self)
{
  g_autoptr (GError) error = NULL;
  guint64 start, end;
  g_autofree char *text = skerry_job_read_finish (SKERRY_JOB (job), result, &start, &end, &error);
  g_autoptr (GString) all = g_string_new (text);
  g_autofree char *plain = take_plain_text (all, TRUE);

  if (text != NULL)
    skerry_copy_text (self, plain);
  else if (!skerry_is_cancelled (error))
    skerry_toast (self, error->message);
}

/* More may be stored than the console holds. */
static void
copy_activated (GtkWidget *widget, const char *name, GVariant *parameter)
{
  SkerryJobView *self = SKERRY_JOB_VIEW (widget);

  skerry_job_read_async (self->job, 0, self->cancellable, read_all_cb, self);
}

static void
cancel_activated (GtkWidget *widget, const char *name, GVariant *parameter)
{
  skerry_job_ask_to_cancel (widget, SKERRY_JOB_VIEW (widget)->job);
}

static void
changes_toggled_cb (SkerryJobView *self, GtkToggleButton *button)
{
  gboolean shown = gtk_toggle_button_get_active (button);

  if (self->changes == NULL)
    {
      SkerryChangesView *view = skerry_changes_view_new (self->history);

      skerry_changes_view_pin_command (view, skerry_job_get_command (self->job),
                                       skerry_job_get_started (self->job) / G_USEC_PER_SEC);
      self->changes = GTK_WIDGET (view);
      gtk_box_append (GTK_BOX (self), self->changes);
    }
  gtk_widget_set_visible (self->changes, shown);
  gtk_widget_set_visible (self->output, !shown);
}

static void
skerry_job_view_map (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (skerry_job_view_parent_class)->map (widget);
  read_more (SKERRY_JOB_VIEW (widget));
}

static void
skerry_job_view_dispose (GObject *object)
{
  SkerryJobView *self = SKERRY_JOB_VIEW (object);

  g_cancellable_cancel (self->cancellable);
  g_clear_object (&self->cancellable);
  g_clear_object (&self->job);
  g_clear_object (&self->history);
  G_OBJECT_CLASS (skerry_job_view_parent_class)->dispose (object);
}

static void
skerry_job_view_finalize (GObject *object)
{
  g_string_free (SKERRY_JOB_VIEW (object)->unread, TRUE);
  G_OBJECT_CLASS (skerry_job_view_parent_class)->finalize (object);
}

static void
skerry_job_view_class_init (SkerryJobViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = skerry_job_view_dispose;
  G_OBJECT_CLASS (klass)->finalize = skerry_job_view_finalize;
  widget_class->map = skerry_job_view_map;

  g_type_ensure (SKERRY_TYPE_PORT_LIST_BOX);
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-job-view.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryJobView, bar);
  gtk_widget_class_bind_template_child (widget_class, SkerryJobView, status_label);
  gtk_widget_class_bind_template_child (widget_class, SkerryJobView, cancel_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryJobView, command_label);
  gtk_widget_class_bind_template_child (widget_class, SkerryJobView, outcome_label);
  gtk_widget_class_bind_template_child (widget_class, SkerryJobView, hosts_pane);
  gtk_widget_class_bind_template_child (widget_class, SkerryJobView, ports);
  gtk_widget_class_bind_template_child (widget_class, SkerryJobView, switcher);
  gtk_widget_class_bind_template_child (widget_class, SkerryJobView, output);
  gtk_widget_class_bind_template_child (widget_class, SkerryJobView, console);
  gtk_widget_class_bind_template_child (widget_class, SkerryJobView, empty_label);
  gtk_widget_class_bind_template_callback (widget_class, changes_toggled_cb);
  gtk_widget_class_install_action (widget_class, "job.copy", NULL, copy_activated);
  gtk_widget_class_install_action (widget_class, "job.cancel", NULL, cancel_activated);
  skerry_page_bind_back_keys (widget_class, "page.back");
}

static void
skerry_job_view_init (SkerryJobView *self)
{
  self->cancellable = g_cancellable_new ();
  self->unread = g_string_new (NULL);
  gtk_widget_init_template (GTK_WIDGET (self));
}

static void
show_refused_hosts (SkerryJobView *self)
{
  GtkWidget *hosts = skerry_refused_hosts_new (self->job);

  gtk_scrolled_window_set_child (self->hosts_pane, hosts);
  g_object_bind_property (hosts, "visible", self->hosts_pane, "visible", G_BINDING_SYNC_CREATE);
}

GtkWidget *
skerry_job_view_new (SkerryJob *job)
{
  SkerryJobView *self = g_object_new (SKERRY_TYPE_JOB_VIEW, NULL);
  const char *command = skerry_job_get_command (job);
  gboolean is_long = g_utf8_strlen (command, -1) > MAX_COMMAND_LENGTH;
  g_autofree char *start = is_long ? g_utf8_substring (command, 0, MAX_COMMAND_LENGTH) : NULL;
  g_autofree char *shown = g_strconcat ("$ ", is_long ? start : command, is_long ? "…" : NULL, NULL);
  g_autofree char *facts = skerry_job_describe (job);

  self->job = g_object_ref (job);
  self->history = skerry_command_runner_dup_job_history (skerry_get_commands (), job);
  gtk_widget_set_visible (self->switcher, self->history != NULL);
  g_object_set (self->bar, "title", skerry_job_get_title (job), "subtitle", facts, NULL);
  gtk_label_set_text (self->command_label, shown);
  show_refused_hosts (self);
  g_signal_connect_object (job, "output", G_CALLBACK (read_more), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (job, "notify", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  update (self);
  return GTK_WIDGET (self);
}
