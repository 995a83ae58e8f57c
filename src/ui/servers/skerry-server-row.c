#include "ui/servers/skerry-server-row.h"

#include "ui/common/skerry-core.h"
#include "ui/common/skerry-toast.h"
#include "ui/common/skerry-widgets.h"
#include "ui/compat/skerry-dialogs.h"
#include "ui/servers/skerry-server-form.h"

#include <glib/gi18n.h>

struct _SkerryServerRow
{
  GtkListBoxRow parent_instance;
  GtkImage *icon;
  GtkLabel *name_label;
  GtkLabel *location_label;
  GtkWidget *spinner;
  GtkLabel *state_label;
  GtkWidget *menu_button;
  GtkLabel *detail_label;
  GtkWidget *command_box;
  GtkLabel *command_label;

  SkerryServer *server;
};

G_DEFINE_FINAL_TYPE (SkerryServerRow, skerry_server_row, GTK_TYPE_LIST_BOX_ROW)

static char *
describe_location (SkerryServer *server)
{
  const SkerryServerKind *kind = skerry_server_get_kind (server);

  if (!kind->is_remote)
    return g_strdup (skerry_server_get_address (server));
  return g_strjoin (" · ", skerry_server_kind_get_title (kind), skerry_server_get_address (server),
                    skerry_server_get_folder (server),
                    skerry_server_get_locked (server) ? _ ("Set by your administrator") : NULL, NULL);
}

static void
update (SkerryServerRow *self)
{
  SkerryServer *server = self->server;
  const char *name = skerry_server_get_name (server);
  g_autofree char *place = describe_location (server);
  g_autofree char *command = NULL;

  g_object_get (server, "command", &command, NULL);
  gtk_label_set_text (self->name_label, name);
  skerry_show_text (self->location_label, place);
  gtk_widget_set_visible (self->spinner, skerry_server_get_checking (server));
  skerry_show_badge (self->state_label, skerry_server_get_state_label (server),
                     skerry_server_get_state (server) == SKERRY_SERVER_ONLINE ? "success"
                     : skerry_server_is_broken (server)                       ? "error"
                                                                              : NULL);
  skerry_show_text (self->detail_label, skerry_server_get_detail (server));
  skerry_show_text (self->command_label, command);
  gtk_widget_set_visible (self->command_box, command != NULL);
  skerry_widget_name (self, "%s", name);
  skerry_widget_name (self->menu_button, _ ("Actions for %s"), name);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                  skerry_server_get_state_label (server), -1);
}

static void
check_activated (GtkWidget *widget, const char *name, GVariant *parameter)
{
  skerry_server_check_async (SKERRY_SERVER_ROW (widget)->server, NULL, NULL, NULL);
}

static void
copy_activated (GtkWidget *widget, const char *name, GVariant *parameter)
{
  skerry_copy_text (widget, gtk_label_get_text (SKERRY_SERVER_ROW (widget)->command_label));
}

static void
edit_activated (GtkWidget *widget, const char *name, GVariant *parameter)
{
  skerry_server_form_present (widget, SKERRY_SERVER_ROW (widget)->server);
}

static void
remove_answered_cb (GObject *list, GAsyncResult *result, gpointer user_data)
{
  SkerryServers *servers = skerry_get_servers ();
  g_autoptr (SkerryServer) server = user_data;
  g_autoptr (GError) error = NULL;

  if (!skerry_confirm_finish (result))
    return;
  if (skerry_servers_remove (servers, server, &error))
    skerry_save_servers (GTK_WIDGET (list));
  else
    skerry_show_failure (list, _ ("Could Not Remove the Server"), error->message);
}

static void
remove_activated (GtkWidget *widget, const char *name, GVariant *parameter)
{
  SkerryServer *server = SKERRY_SERVER_ROW (widget)->server;
  g_autofree char *heading = g_strdup_printf (_ ("Remove “%s”?"), skerry_server_get_name (server));

  skerry_confirm_async (gtk_widget_get_parent (widget), heading, _ ("Nothing on that machine is touched."), NULL,
                        _ ("_Remove"), ADW_RESPONSE_DESTRUCTIVE, remove_answered_cb, g_object_ref (server));
}

static void
skerry_server_row_finalize (GObject *object)
{
  g_clear_object (&SKERRY_SERVER_ROW (object)->server);
  G_OBJECT_CLASS (skerry_server_row_parent_class)->finalize (object);
}

static void
skerry_server_row_class_init (SkerryServerRowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = skerry_server_row_finalize;

  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-server-row.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryServerRow, icon);
  gtk_widget_class_bind_template_child (widget_class, SkerryServerRow, name_label);
  gtk_widget_class_bind_template_child (widget_class, SkerryServerRow, location_label);
  gtk_widget_class_bind_template_child (widget_class, SkerryServerRow, spinner);
  gtk_widget_class_bind_template_child (widget_class, SkerryServerRow, state_label);
  gtk_widget_class_bind_template_child (widget_class, SkerryServerRow, menu_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryServerRow, detail_label);
  gtk_widget_class_bind_template_child (widget_class, SkerryServerRow, command_box);
  gtk_widget_class_bind_template_child (widget_class, SkerryServerRow, command_label);
  gtk_widget_class_install_action (widget_class, "server.check", NULL, check_activated);
  gtk_widget_class_install_action (widget_class, "server.copy", NULL, copy_activated);
  gtk_widget_class_install_action (widget_class, "server.edit", NULL, edit_activated);
  gtk_widget_class_install_action (widget_class, "server.remove", NULL, remove_activated);
}

static void
skerry_server_row_init (SkerryServerRow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

GtkWidget *
skerry_server_row_new (SkerryServer *server)
{
  SkerryServerRow *self = g_object_new (SKERRY_TYPE_SERVER_ROW, NULL);

  self->server = g_object_ref (server);
  gtk_image_set_from_icon_name (self->icon,
                                skerry_server_is_remote (server) ? "network-server-symbolic" : "computer-symbolic");
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "server.edit", !skerry_server_get_locked (server));
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "server.remove", !skerry_server_get_locked (server));
  g_signal_connect_object (server, "notify", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  update (self);
  return GTK_WIDGET (self);
}
