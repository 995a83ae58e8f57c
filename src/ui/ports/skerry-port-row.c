#include "config.h"

#include "ui/ports/skerry-port-row.h"

#include <glib/gi18n.h>

#include "service/proxy/skerry-forwarder.h"
#include "service/proxy/skerry-proxy.h"
#include "service/skerry-service.h"
#include "ui/common/skerry-toast.h"
#include "ui/common/skerry-widgets.h"
#include "ui/compat/skerry-desktop.h"

struct _SkerryPortRow
{
  AdwActionRow parent_instance;
  GtkWidget *retry_button;
  GtkWidget *open_button;
  GtkWidget *copy_button;
  GtkToggleButton *forward_button;

  SkerryPreview *preview;
  guint port;
  SkerrySandbox *sandbox; /* It has either this or a job. */
  SkerryJob *job;
  gboolean is_updating;
};

G_DEFINE_FINAL_TYPE (SkerryPortRow, skerry_port_row, ADW_TYPE_ACTION_ROW)

static SkerryForwarder *
get_forwarder (void)
{
  return skerry_service_get_forwarder (skerry_service_get_default ());
}

static SkerryProxy *
get_proxy (void)
{
  return skerry_service_get_proxy (skerry_service_get_default ());
}

static char *
dup_url (SkerryPortRow *self)
{
  if (self->job != NULL)
    return skerry_proxy_dup_job_url (get_proxy (), skerry_job_get_id (self->job), self->port);
  return skerry_forwarder_dup_url (get_forwarder (), self->sandbox, self->port)
             ?: skerry_proxy_dup_preview_url (get_proxy (), self->sandbox, self->port);
}

static void
update (SkerryPortRow *self)
{
  SkerrySandbox *sandbox = self->sandbox;
  const char *problem = sandbox != NULL ? skerry_forwarder_get_problem (get_forwarder (), sandbox, self->port) : NULL;
  gboolean runs = sandbox == NULL || skerry_sandbox_get_status (sandbox) == SKERRY_STATUS_RUNNING;
  g_autofree char *url = runs ? dup_url (self) : g_strdup (_ ("Once the sandbox runs"));
  const char *note = runs && !skerry_preview_get_listening (self->preview) ? _ ("Nothing listens there yet.") : NULL;
  g_autofree char *subtitle = g_strjoin ("\n", url, problem ?: note, NULL);

  adw_action_row_set_subtitle (ADW_ACTION_ROW (self), subtitle);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, subtitle, -1);
  (problem != NULL ? gtk_widget_add_css_class : gtk_widget_remove_css_class) (GTK_WIDGET (self), "warning");
  gtk_widget_set_visible (self->retry_button, problem != NULL);
  gtk_widget_set_visible (self->open_button, runs);
  gtk_widget_set_visible (self->copy_button, runs);
  gtk_widget_set_visible (GTK_WIDGET (self->forward_button), sandbox != NULL);

  self->is_updating = TRUE;
  gtk_toggle_button_set_active (self->forward_button,
                                sandbox != NULL &&
                                    skerry_port_list_contains (skerry_sandbox_get_spec (sandbox)->forwards,
                                                               self->port));
  self->is_updating = FALSE;
}

static void
forward_set_cb (GObject *sandboxes, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GtkWidget) widget = user_data;
  g_autoptr (GError) error = NULL;

  if (skerry_sandboxes_finish (SKERRY_SANDBOXES (sandboxes), result, &error))
    return;
  skerry_show_failure (widget, _ ("Could Not Save"), error->message);
  if (SKERRY_IS_PORT_ROW (widget) && gtk_widget_get_root (widget) != NULL)
    update (SKERRY_PORT_ROW (widget));
}

void
skerry_set_forward (GtkWidget *widget, SkerrySandbox *sandbox, guint port, gboolean forwarded)
{
  if (forwarded)
    skerry_forwarder_retry (get_forwarder (), sandbox, port);
  skerry_sandboxes_set_forward_async (skerry_service_get_sandboxes (skerry_service_get_default ()), sandbox, port,
                                      forwarded, forward_set_cb, g_object_ref (widget));
}

static void
forward_toggled_cb (SkerryPortRow *self)
{
  if (!self->is_updating)
    skerry_set_forward (GTK_WIDGET (self), self->sandbox, self->port,
                        gtk_toggle_button_get_active (self->forward_button));
}

static void
retry_clicked_cb (SkerryPortRow *self)
{
  skerry_forwarder_retry (get_forwarder (), self->sandbox, self->port);
}

static void
open_clicked_cb (SkerryPortRow *self)
{
  g_autofree char *url = dup_url (self);

  skerry_open_uri (GTK_WIDGET (self), url);
}

static void
copy_clicked_cb (SkerryPortRow *self)
{
  g_autofree char *url = dup_url (self);

  skerry_copy_text (GTK_WIDGET (self), url);
}

static void
skerry_port_row_finalize (GObject *object)
{
  SkerryPortRow *self = SKERRY_PORT_ROW (object);

  g_clear_object (&self->preview);
  g_clear_object (&self->sandbox);
  g_clear_object (&self->job);
  G_OBJECT_CLASS (skerry_port_row_parent_class)->finalize (object);
}

static void
skerry_port_row_class_init (SkerryPortRowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = skerry_port_row_finalize;
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-port-row.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryPortRow, retry_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryPortRow, open_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryPortRow, copy_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryPortRow, forward_button);
  gtk_widget_class_bind_template_callback (widget_class, retry_clicked_cb);
  gtk_widget_class_bind_template_callback (widget_class, open_clicked_cb);
  gtk_widget_class_bind_template_callback (widget_class, copy_clicked_cb);
  gtk_widget_class_bind_template_callback (widget_class, forward_toggled_cb);
}

static void
skerry_port_row_init (SkerryPortRow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

static void
follow (SkerryPortRow *self, gpointer object, const char *signal)
{
  g_signal_connect_object (object, signal, G_CALLBACK (update), self, G_CONNECT_SWAPPED);
}

GtkWidget *
skerry_port_row_new (SkerryPreview *preview, GObject *owner)
{
  guint port = skerry_preview_get_port (preview);
  g_autofree char *title = g_strdup_printf (_ ("Port %u"), port);
  SkerryPortRow *self = g_object_new (SKERRY_TYPE_PORT_ROW, "title", title, NULL);

  self->preview = g_object_ref (preview);
  self->port = port;
  if (SKERRY_IS_JOB (owner))
    self->job = SKERRY_JOB (g_object_ref (owner));
  else
    self->sandbox = SKERRY_SANDBOX (g_object_ref (owner));
  skerry_widget_name (self->retry_button, _ ("Try Port %u Again"), port);
  skerry_widget_name (self->open_button, _ ("Open %s"), title);
  skerry_widget_name (self->copy_button, _ ("Copy %s"), title);
  skerry_widget_name (self->forward_button, _ ("Forward Port %u"), port);
  follow (self, preview, "notify::listening");
  follow (self, owner, "notify");
  follow (self, get_forwarder (), "changed");
  follow (self, get_proxy (), "notify::port");
  update (self);
  return GTK_WIDGET (self);
}
