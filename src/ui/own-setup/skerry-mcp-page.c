#include "config.h"

#include "ui/own-setup/skerry-mcp-page.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "sandboxes/mcp/skerry-mcp-offers.h"
#include "sandboxes/mcp/skerry-mcp-servers.h"
#include "sandboxes/mcp/skerry-mcp-watch.h"
#include "service/skerry-service.h"
#include "ui/common/skerry-widgets.h"
#include "ui/compat/skerry-dialogs.h"
#include "ui/own-setup/skerry-mcp-consent.h"
#include "ui/own-setup/skerry-mcp-form.h"
#include "ui/own-setup/skerry-mcp-row.h"

#define WIDTH 600
#define HEIGHT 600
/* Under which a row has the ID of its offer. */
#define OFFER_KEY "skerry-offer"

struct _SkerryMcpPage
{
  AdwPreferencesPage parent_instance;
  GtkListBox *servers;
  GtkWidget *restart_button;
  GtkWidget *offers_group;
  GtkListBox *offers;

  SkerrySandbox *sandbox;
  GCancellable *finding;
  char *chosen; /* The ID of the offer to show once the files have been read again. */
};

G_DEFINE_FINAL_TYPE (SkerryMcpPage, skerry_mcp_page, ADW_TYPE_PREFERENCES_PAGE)

static void find_offers (SkerryMcpPage *self);

static const char *
get_name_at (GtkListBox *list, guint position)
{
  GtkListBoxRow *row = gtk_list_box_get_row_at_index (list, (int) position);

  return row != NULL ? adw_preferences_row_get_title (ADW_PREFERENCES_ROW (row)) : NULL;
}

static void
remove_at (GtkListBox *list, guint position)
{
  gtk_list_box_remove (list, GTK_WIDGET (gtk_list_box_get_row_at_index (list, (int) position)));
}

/* Rows stay where they can, so that a switch keeps the focus. */
static void
update_servers (SkerryMcpPage *self)
{
  g_autoptr (GPtrArray) statuses = skerry_mcp_watch_dup_statuses (skerry_mcp_watch_get (self->sandbox));
  gboolean needs_restart = FALSE;

  for (guint i = 0; i < statuses->len; i++)
    {
      const SkerryMcpStatus *status = statuses->pdata[i];

      while (get_name_at (self->servers, i) != NULL &&
             skerry_mcp_statuses_find (statuses, get_name_at (self->servers, i)) == NULL)
        remove_at (self->servers, i);
      if (g_strcmp0 (get_name_at (self->servers, i), status->name) != 0)
        gtk_list_box_insert (self->servers, skerry_mcp_row_new (self->sandbox, status->name), (int) i);
      skerry_mcp_row_update (SKERRY_MCP_ROW (gtk_list_box_get_row_at_index (self->servers, (int) i)), status);
      needs_restart |= status->state == SKERRY_MCP_NEEDS_RESTART;
    }
  while (get_name_at (self->servers, statuses->len) != NULL)
    remove_at (self->servers, statuses->len);
  gtk_widget_set_visible (self->restart_button,
                          needs_restart && skerry_sandbox_get_operation (self->sandbox) == SKERRY_OPERATION_NONE);
}

static GtkWidget *
append_row (SkerryMcpPage *self, const char *title, const char *subtitle)
{
  GtkWidget *row = g_object_new (ADW_TYPE_ACTION_ROW, "use-markup", FALSE, NULL);

  g_object_set (row, "title", title, "subtitle", subtitle, NULL);
  skerry_row_narrow_subtitle (row);
  gtk_list_box_append (self->offers, row);
  return row;
}

static void
offer_activated_cb (SkerryMcpPage *self, GObject *row)
{
  skerry_take_string (&self->chosen, g_strdup (g_object_get_data (row, OFFER_KEY)));
  find_offers (self);
}

static void
append_offer (SkerryMcpPage *self, const SkerryMcpDraft *draft)
{
  SkerryMcpOfferState state = skerry_mcp_offer_get_state (draft, skerry_sandbox_get_spec (self->sandbox));

  if (state == SKERRY_MCP_OFFER_IMPORTED)
    return;

  g_autofree char *changed = g_strdup_printf (_ ("Changed in %s since you imported it"), draft->server->source);
  GtkWidget *row =
      append_row (self, draft->server->name, state == SKERRY_MCP_OFFER_CHANGED ? changed : draft->server->source);

  adw_action_row_add_suffix (ADW_ACTION_ROW (row), gtk_image_new_from_icon_name ("go-next-symbolic"));
  gtk_list_box_row_set_activatable (GTK_LIST_BOX_ROW (row), TRUE);
  g_object_set_data_full (G_OBJECT (row), OFFER_KEY, g_strdup (draft->server->offer), g_free);
  g_signal_connect_swapped (row, "activated", G_CALLBACK (offer_activated_cb), self);
}

static void
show_offers (SkerryMcpPage *self, SkerryMcpOffers *offers, const GError *error)
{
  g_autofree char *chosen = g_steal_pointer (&self->chosen);
  SkerryMcpDraft *draft = offers != NULL && chosen != NULL ? skerry_mcp_offers_steal (offers, chosen) : NULL;

  if (draft != NULL)
    {
      skerry_mcp_consent_present (GTK_WIDGET (self), self->sandbox, draft);
      return;
    }

  while (get_name_at (self->offers, 0) != NULL)
    remove_at (self->offers, 0);
  for (guint i = 0; offers != NULL && i < offers->drafts->len; i++)
    append_offer (self, offers->drafts->pdata[i]);
  for (guint i = 0; offers != NULL && i < offers->problems->len; i++)
    append_row (self, _ ("Cannot Be Imported"), offers->problems->pdata[i]);
  if (error != NULL)
    append_row (self, _ ("Cannot Be Imported"), error->message);
  gtk_widget_set_visible (self->offers_group, get_name_at (self->offers, 0) != NULL);
}

static void
found_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (SkerryMcpOffers) offers = skerry_mcp_offers_find_finish (result, &error);

  if (!skerry_is_cancelled (error))
    show_offers (user_data, offers, error);
}

static void
find_offers (SkerryMcpPage *self)
{
  g_autoptr (GError) error = NULL;

  g_cancellable_cancel (self->finding);
  g_clear_object (&self->finding);
  self->finding = g_cancellable_new ();
  if (skerry_mcp_servers_can_read_project (self->sandbox, &error))
    skerry_mcp_offers_find_async (skerry_sandbox_get_spec (self->sandbox), skerry_sandbox_get_runtime (self->sandbox),
                                  self->finding, found_cb, self);
  else
    show_offers (self, NULL, error);
}

static void
add_clicked_cb (SkerryMcpPage *self)
{
  skerry_mcp_form_present (GTK_WIDGET (self), self->sandbox, NULL);
}

static void
restarted_cb (GObject *sandboxes, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GtkWidget) self = user_data;
  g_autoptr (GError) error = NULL;

  if (!skerry_sandboxes_finish (SKERRY_SANDBOXES (sandboxes), result, &error))
    skerry_show_failure (self, _ ("Could Not Restart"), error->message);
}

static void
restart_clicked_cb (SkerryMcpPage *self)
{
  skerry_sandboxes_restart_async (skerry_service_get_sandboxes (skerry_service_get_default ()), self->sandbox,
                                  restarted_cb, g_object_ref (self));
}

static void
skerry_mcp_page_dispose (GObject *object)
{
  SkerryMcpPage *self = SKERRY_MCP_PAGE (object);

  g_cancellable_cancel (self->finding);
  g_clear_object (&self->finding);
  g_clear_object (&self->sandbox);
  g_clear_pointer (&self->chosen, g_free);
  G_OBJECT_CLASS (skerry_mcp_page_parent_class)->dispose (object);
}

static void
skerry_mcp_page_class_init (SkerryMcpPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = skerry_mcp_page_dispose;
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-mcp-page.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryMcpPage, servers);
  gtk_widget_class_bind_template_child (widget_class, SkerryMcpPage, restart_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryMcpPage, offers_group);
  gtk_widget_class_bind_template_child (widget_class, SkerryMcpPage, offers);
  gtk_widget_class_bind_template_callback (widget_class, add_clicked_cb);
  gtk_widget_class_bind_template_callback (widget_class, restart_clicked_cb);
}

static void
skerry_mcp_page_init (SkerryMcpPage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

void
skerry_mcp_page_present (GtkWidget *parent, SkerrySandbox *sandbox)
{
  SkerryMcpPage *self = g_object_new (SKERRY_TYPE_MCP_PAGE, NULL);
  SkerryMcpWatch *watch = skerry_mcp_watch_get (sandbox);

  self->sandbox = g_object_ref (sandbox);
  g_signal_connect_object (watch, "changed", G_CALLBACK (update_servers), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (sandbox, "notify::spec", G_CALLBACK (find_offers), self, G_CONNECT_SWAPPED);
  skerry_mcp_watch_refresh (watch);
  update_servers (self);
  find_offers (self);
  skerry_dialog_present (parent, _ ("MCP Servers"), GTK_WIDGET (self), WIDTH, HEIGHT);
}
