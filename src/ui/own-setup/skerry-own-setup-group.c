#include "config.h"

#include "ui/own-setup/skerry-own-setup-group.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "sandboxes/mcp/skerry-mcp-offers.h"
#include "sandboxes/mcp/skerry-mcp-servers.h"
#include "sandboxes/mcp/skerry-mcp-watch.h"
#include "sandboxes/operations/skerry-own-setup.h"
#include "ui/common/skerry-widgets.h"
#include "ui/compat/skerry-dialogs.h"
#include "ui/own-setup/skerry-mcp-page.h"

#define DIALOG_SIZE 560
#define MAX_ROWS 200

struct _SkerryOwnSetupGroup
{
  AdwPreferencesGroup parent_instance;
  AdwActionRow *files_row;
  GtkWidget *files_arrow;
  AdwActionRow *servers_row;

  SkerrySandbox *sandbox;
  GCancellable *reading;
  SkerryOwnSetup *setup; /* These two are NULL until they have been read. */
  SkerryMcpOffers *offers;
};

G_DEFINE_FINAL_TYPE (SkerryOwnSetupGroup, skerry_own_setup_group, ADW_TYPE_PREFERENCES_GROUP)

G_GNUC_PRINTF (3, 4)
static void
add_part (GString *text, guint count, const char *format, ...)
{
  va_list arguments;

  if (count == 0)
    return;
  if (text->len > 0)
    g_string_append (text, " · ");
  va_start (arguments, format);
  g_string_append_vprintf (text, format, arguments);
  va_end (arguments);
}

static void
update_servers (SkerryOwnSetupGroup *self)
{
  g_autoptr (GPtrArray) statuses = skerry_mcp_watch_dup_statuses (skerry_mcp_watch_get (self->sandbox));
  g_autoptr (GString) text = g_string_new (NULL);
  guint on = 0, failed = 0, off = 0, found = 0;

  for (guint i = 0; i < statuses->len; i++)
    {
      const SkerryMcpStatus *status = statuses->pdata[i];
      gboolean is_well = status->state == SKERRY_MCP_CONNECTED || status->state == SKERRY_MCP_STARTING ||
                         status->state == SKERRY_MCP_STOPPED;

      *(status->state == SKERRY_MCP_OFF ? &off : is_well ? &on : &failed) += 1;
    }
  for (guint i = 0; self->offers != NULL && i < self->offers->drafts->len; i++)
    found += skerry_mcp_offer_get_state (self->offers->drafts->pdata[i], skerry_sandbox_get_spec (self->sandbox)) !=
             SKERRY_MCP_OFFER_IMPORTED;

  guint problems = self->offers != NULL ? self->offers->problems->len : 0;

  add_part (text, on, ngettext ("%u server on", "%u servers on", on), on);
  add_part (text, failed, ngettext ("%u server not working", "%u servers not working", failed), failed);
  add_part (text, off, ngettext ("%u server off", "%u servers off", off), off);
  add_part (text, found, ngettext ("%u to import", "%u to import", found), found);
  add_part (text, problems, ngettext ("%u cannot be imported", "%u cannot be imported", problems), problems);
  adw_action_row_set_subtitle (self->servers_row, text->len > 0 ? text->str : _ ("No MCP servers"));
}

static void
show_files (SkerryOwnSetupGroup *self, const GError *error)
{
  g_autoptr (GString) text = g_string_new (error != NULL ? error->message : "");
  guint count = self->setup != NULL ? self->setup->items->len : 0;
  guint used = 0;

  for (guint i = 0; i < count; i++)
    used += ((SkerryOwnItem *) self->setup->items->pdata[i])->is_used;
  add_part (text, used, ngettext ("%u in use", "%u in use", used), used);
  add_part (text, count - used, ngettext ("%u not used", "%u not used", count - used), count - used);
  add_part (text,
            self->setup != NULL &&
                !g_str_equal (self->setup->fingerprint, skerry_sandbox_get_record (self->sandbox)->own_setup),
            "%s", _ ("Changes apply when the sandbox next starts"));
  adw_action_row_set_subtitle (self->files_row, text->len > 0
                                                    ? text->str
                                                    : _ ("No AGENTS.md, CLAUDE.md, skills or commands were found"));
  gtk_list_box_row_set_activatable (GTK_LIST_BOX_ROW (self->files_row), count > 0);
  gtk_widget_set_visible (self->files_arrow, count > 0);
}

static void
surveyed_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;
  SkerryOwnSetup *setup = skerry_own_setup_survey_finish (result, &error);
  SkerryOwnSetupGroup *self = user_data;

  if (skerry_is_cancelled (error))
    return;
  g_clear_pointer (&self->setup, skerry_own_setup_free);
  self->setup = setup;
  show_files (self, error);
}

static void
found_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;
  SkerryMcpOffers *offers = skerry_mcp_offers_find_finish (result, &error);
  SkerryOwnSetupGroup *self = user_data;

  if (skerry_is_cancelled (error))
    return;
  g_clear_pointer (&self->offers, skerry_mcp_offers_free);
  self->offers = offers;
  update_servers (self);
}

static void
stop_reading (SkerryOwnSetupGroup *self)
{
  g_cancellable_cancel (self->reading);
  g_clear_object (&self->reading);
}

static void
refresh (SkerryOwnSetupGroup *self)
{
  g_autoptr (GError) error = NULL;

  stop_reading (self);
  gtk_widget_set_visible (GTK_WIDGET (self), self->sandbox != NULL && !skerry_sandbox_get_foreign (self->sandbox));
  if (self->sandbox == NULL || !gtk_widget_get_mapped (GTK_WIDGET (self)))
    return;

  const SkerrySpec *spec = skerry_sandbox_get_spec (self->sandbox);

  gtk_widget_set_visible (GTK_WIDGET (self->servers_row),
                          skerry_agent_kind_can (spec->agent, SKERRY_AGENT_CAN_USE_MCP));
  skerry_mcp_watch_refresh (skerry_mcp_watch_get (self->sandbox));
  update_servers (self);
  if (!skerry_mcp_servers_can_read_project (self->sandbox, &error))
    {
      show_files (self, error);
      return;
    }
  self->reading = g_cancellable_new ();
  skerry_own_setup_survey_async (spec, skerry_sandbox_get_runtime (self->sandbox), self->reading, surveyed_cb, self);
  skerry_mcp_offers_find_async (spec, skerry_sandbox_get_runtime (self->sandbox), self->reading, found_cb, self);
}

/* @part counts only for the items that are used. */
static void
add_group (AdwPreferencesPage *page, GPtrArray *items, const char *title, gboolean is_used, SkerryOwnPart part)
{
  AdwPreferencesGroup *group = g_object_new (ADW_TYPE_PREFERENCES_GROUP, "title", title, NULL);
  guint count = 0;

  for (guint i = 0; i < items->len; i++)
    {
      const SkerryOwnItem *item = items->pdata[i];

      if (item->is_used != is_used || (is_used && item->part != part) || ++count > MAX_ROWS)
        continue;

      GtkWidget *row = g_object_new (ADW_TYPE_ACTION_ROW, "use-markup", FALSE, NULL);

      g_object_set (row, "title", item->path, "subtitle", item->note ?: "", NULL);
      adw_preferences_group_add (group, row);
    }
  if (count > MAX_ROWS)
    adw_preferences_group_set_description (group,
                                           _ ("There are more than fit here. “skerry instructions” lists them all."));
  gtk_widget_set_visible (GTK_WIDGET (group), count > 0);
  adw_preferences_page_add (page, group);
}

static void
files_activated_cb (SkerryOwnSetupGroup *self)
{
  if (self->setup == NULL)
    return;

  AdwPreferencesPage *page = ADW_PREFERENCES_PAGE (adw_preferences_page_new ());
  GPtrArray *items = self->setup->items;

  add_group (page, items, _ ("Instructions"), TRUE, SKERRY_OWN_INSTRUCTIONS);
  add_group (page, items, _ ("Skills"), TRUE, SKERRY_OWN_SKILLS);
  add_group (page, items, _ ("Commands"), TRUE, SKERRY_OWN_COMMANDS);
  add_group (page, items, _ ("Agents"), TRUE, SKERRY_OWN_AGENTS);
  add_group (page, items, _ ("Changed on the Way In"), TRUE, SKERRY_OWN_OTHER);
  add_group (page, items, _ ("Not Used"), FALSE, SKERRY_OWN_OTHER);
  skerry_dialog_present (GTK_WIDGET (self), _ ("Instructions and Skills"), GTK_WIDGET (page), DIALOG_SIZE, DIALOG_SIZE);
}

static void
servers_activated_cb (SkerryOwnSetupGroup *self)
{
  skerry_mcp_page_present (GTK_WIDGET (self), self->sandbox);
}

static void
let_go (SkerryOwnSetupGroup *self)
{
  stop_reading (self);
  if (self->sandbox != NULL)
    {
      g_signal_handlers_disconnect_by_data (self->sandbox, self);
      g_signal_handlers_disconnect_by_data (skerry_mcp_watch_get (self->sandbox), self);
    }
  g_clear_object (&self->sandbox);
  g_clear_pointer (&self->setup, skerry_own_setup_free);
  g_clear_pointer (&self->offers, skerry_mcp_offers_free);
}

static void
skerry_own_setup_group_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  SkerryOwnSetupGroup *self = SKERRY_OWN_SETUP_GROUP (object);

  let_go (self);
  self->sandbox = g_value_dup_object (value);
  adw_action_row_set_subtitle (self->files_row, "");
  if (self->sandbox != NULL)
    {
      g_signal_connect_swapped (self->sandbox, "notify::spec", G_CALLBACK (refresh), self);
      g_signal_connect_swapped (skerry_mcp_watch_get (self->sandbox), "changed", G_CALLBACK (update_servers), self);
    }
  refresh (self);
}

static void
skerry_own_setup_group_map (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (skerry_own_setup_group_parent_class)->map (widget);
  refresh (SKERRY_OWN_SETUP_GROUP (widget));
}

static void
skerry_own_setup_group_dispose (GObject *object)
{
  let_go (SKERRY_OWN_SETUP_GROUP (object));
  G_OBJECT_CLASS (skerry_own_setup_group_parent_class)->dispose (object);
}

static void
skerry_own_setup_group_class_init (SkerryOwnSetupGroupClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->set_property = skerry_own_setup_group_set_property;
  object_class->dispose = skerry_own_setup_group_dispose;
  widget_class->map = skerry_own_setup_group_map;
  g_object_class_install_property (object_class, 1,
                                   g_param_spec_object ("sandbox", NULL, NULL, SKERRY_TYPE_SANDBOX, G_PARAM_WRITABLE));

  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-own-setup-group.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryOwnSetupGroup, files_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryOwnSetupGroup, files_arrow);
  gtk_widget_class_bind_template_child (widget_class, SkerryOwnSetupGroup, servers_row);
  gtk_widget_class_bind_template_callback (widget_class, files_activated_cb);
  gtk_widget_class_bind_template_callback (widget_class, servers_activated_cb);
}

static void
skerry_own_setup_group_init (SkerryOwnSetupGroup *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
