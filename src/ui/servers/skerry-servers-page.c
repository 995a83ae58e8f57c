#include "ui/servers/skerry-servers-page.h"

#include "ui/common/skerry-core.h"
#include "ui/servers/skerry-server-form.h"
#include "ui/servers/skerry-server-row.h"

struct _SkerryServersPage
{
  SkerryPage parent_instance;
  GtkListBox *list;

  GListModel *servers;
};

G_DEFINE_FINAL_TYPE (SkerryServersPage, skerry_servers_page, SKERRY_TYPE_PAGE)

static GtkWidget *
create_row (gpointer server, gpointer user_data)
{
  return skerry_server_row_new (server);
}

static void
add_clicked_cb (SkerryServersPage *self)
{
  skerry_server_form_present (GTK_WIDGET (self), NULL);
}

static void
skerry_servers_page_map (GtkWidget *widget)
{
  SkerryServersPage *self = SKERRY_SERVERS_PAGE (widget);

  GTK_WIDGET_CLASS (skerry_servers_page_parent_class)->map (widget);
  for (guint i = 0; i < g_list_model_get_n_items (self->servers); i++)
    {
      g_autoptr (SkerryServer) server = g_list_model_get_item (self->servers, i);

      skerry_server_check_async (server, NULL, NULL, NULL);
    }
}

static void
skerry_servers_page_class_init (SkerryServersPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  widget_class->map = skerry_servers_page_map;
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-servers-page.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryServersPage, list);
  gtk_widget_class_bind_template_callback (widget_class, add_clicked_cb);
}

static void
skerry_servers_page_init (SkerryServersPage *self)
{
  self->servers = G_LIST_MODEL (skerry_get_servers ());
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_list_box_bind_model (self->list, self->servers, create_row, NULL, NULL);
}
