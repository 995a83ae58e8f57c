#include "config.h"

#include "ui/own-setup/skerry-mcp-row.h"

#include <glib/gi18n.h>

#include "sandboxes/mcp/skerry-mcp-servers.h"
#include "service/skerry-service.h"
#include "ui/common/skerry-widgets.h"
#include "ui/compat/skerry-dialogs.h"
#include "ui/own-setup/skerry-mcp-form.h"

struct _SkerryMcpRow
{
  SkerryControlRow parent_instance;
  GtkLabel *badge;
  GtkSwitch *toggle;
  GtkWidget *menu_button;

  SkerrySandbox *sandbox;
  char *name;
  guint n_changes; /* Until they end, the switch stays as the user set it. */
};

G_DEFINE_FINAL_TYPE (SkerryMcpRow, skerry_mcp_row, SKERRY_TYPE_CONTROL_ROW)

static SkerrySandboxes *
get_sandboxes (void)
{
  return skerry_service_get_sandboxes (skerry_service_get_default ());
}

static const SkerryMcpServer *
get_server (SkerryMcpRow *self)
{
  return skerry_mcp_list_find (skerry_sandbox_get_spec (self->sandbox)->mcp_servers, self->name);
}

static void
update_toggle (SkerryMcpRow *self)
{
  if (self->n_changes > 0 || get_server (self) == NULL)
    return;
  g_signal_handlers_block_matched (self->toggle, G_SIGNAL_MATCH_DATA, 0, 0, NULL, NULL, self);
  gtk_switch_set_active (self->toggle, get_server (self)->enabled);
  g_signal_handlers_unblock_matched (self->toggle, G_SIGNAL_MATCH_DATA, 0, 0, NULL, NULL, self);
}

static void
changed_cb (GObject *sandbox, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryMcpRow) self = user_data;
  g_autoptr (GError) error = NULL;

  self->n_changes--;
  if (!skerry_mcp_servers_finish (result, &error))
    skerry_show_failure (self, _ ("Could Not Save"), error->message);
  if (gtk_widget_get_root (GTK_WIDGET (self)) != NULL)
    update_toggle (self);
}

static void
toggled_cb (SkerryMcpRow *self)
{
  self->n_changes++;
  skerry_mcp_servers_set_enabled_async (get_sandboxes (), self->sandbox, self->name,
                                        gtk_switch_get_active (self->toggle), changed_cb, g_object_ref (self));
}

static void
start_activated (GtkWidget *widget, const char *action, GVariant *parameter)
{
  toggled_cb (SKERRY_MCP_ROW (widget));
}

static void
edit_activated (GtkWidget *widget, const char *action, GVariant *parameter)
{
  skerry_mcp_form_present (widget, SKERRY_MCP_ROW (widget)->sandbox, get_server (SKERRY_MCP_ROW (widget)));
}

static void
confirmed_cb (GObject *row, GAsyncResult *result, gpointer user_data)
{
  SkerryMcpRow *self = SKERRY_MCP_ROW (row);

  if (!skerry_confirm_finish (result))
    return;
  self->n_changes++;
  skerry_mcp_servers_remove_async (get_sandboxes (), self->sandbox, self->name, changed_cb, g_object_ref (self));
}

static void
remove_activated (GtkWidget *widget, const char *action, GVariant *parameter)
{
  g_autofree char *heading = g_strdup_printf (_ ("Remove “%s”?"), SKERRY_MCP_ROW (widget)->name);

  skerry_confirm_async (widget, heading, _ ("The token, variables and allowed host that it was given go with it."),
                        NULL, _ ("_Remove"), ADW_RESPONSE_DESTRUCTIVE, confirmed_cb, NULL);
}

static void
skerry_mcp_row_finalize (GObject *object)
{
  g_object_unref (SKERRY_MCP_ROW (object)->sandbox);
  g_free (SKERRY_MCP_ROW (object)->name);
  G_OBJECT_CLASS (skerry_mcp_row_parent_class)->finalize (object);
}

static void
skerry_mcp_row_class_init (SkerryMcpRowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = skerry_mcp_row_finalize;
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-mcp-row.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryMcpRow, badge);
  gtk_widget_class_bind_template_child (widget_class, SkerryMcpRow, toggle);
  gtk_widget_class_bind_template_child (widget_class, SkerryMcpRow, menu_button);
  gtk_widget_class_bind_template_callback (widget_class, toggled_cb);
  gtk_widget_class_install_action (widget_class, "server.start", NULL, start_activated);
  gtk_widget_class_install_action (widget_class, "server.edit", NULL, edit_activated);
  gtk_widget_class_install_action (widget_class, "server.remove", NULL, remove_activated);
}

static void
skerry_mcp_row_init (SkerryMcpRow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

GtkWidget *
skerry_mcp_row_new (SkerrySandbox *sandbox, const char *name)
{
  SkerryMcpRow *self = g_object_new (SKERRY_TYPE_MCP_ROW, NULL);

  self->sandbox = g_object_ref (sandbox);
  self->name = g_strdup (name);
  g_object_set (self, "title", name, NULL);
  skerry_row_narrow_subtitle (GTK_WIDGET (self));
  skerry_widget_name (self->toggle, _ ("Use %s"), name);
  skerry_widget_name (self->menu_button, _ ("Actions for %s"), name);
  skerry_widget_name (gtk_widget_get_first_child (self->menu_button), _ ("Actions for %s"), name);
  return GTK_WIDGET (self);
}

void
skerry_mcp_row_update (SkerryMcpRow *self, const SkerryMcpStatus *status)
{
  static const char *const styles[] = {
    [SKERRY_MCP_CONNECTED] = "success",     [SKERRY_MCP_NEEDS_TOKEN] = "warning", [SKERRY_MCP_FAILED] = "error",
    [SKERRY_MCP_NEEDS_RESTART] = "warning", [SKERRY_MCP_STOPPED] = NULL,
  };
  const SkerryMcpServer *server = get_server (self);
  g_autofree char *target =
      server != NULL ? skerry_mcp_server_dup_target (server) : g_strdup (_ ("From the agent’s own configuration"));
  g_autofree char *subtitle = g_strjoin ("\n", target, status->error, NULL);

  adw_action_row_set_subtitle (ADW_ACTION_ROW (self), subtitle);
  skerry_show_badge (self->badge, status->state != SKERRY_MCP_OFF ? skerry_mcp_state_get_label (status->state) : NULL,
                     styles[status->state]);
  gtk_widget_set_visible (GTK_WIDGET (self->toggle), server != NULL);
  gtk_widget_set_visible (self->menu_button, server != NULL);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "server.start",
                                 status->state != SKERRY_MCP_OFF && status->state != SKERRY_MCP_STOPPED);
  update_toggle (self);
}
