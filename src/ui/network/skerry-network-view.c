#include "config.h"

#include "ui/network/skerry-network-view.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "ui/common/skerry-core.h"
#include "ui/network/skerry-network-mode.h"
#include "ui/network/skerry-rule-list.h"
#include "ui/network/skerry-visit-row.h"
#include "ui/network/tokens/skerry-tokens-group.h"

struct _SkerryNetworkView
{
  SkerryGuardBin parent_instance;

  GtkStack *stack;
  AdwStatusPage *mode_page;
  GtkWidget *guarded_page;
  AdwPreferencesGroup *hosts_group;
  GtkWidget *clear_button;
  GtkListBox *visits;
  GtkWidget *empty_page;
  SkerryRuleList *own_rules;
  SkerryRuleList *shared_rules;
  GtkWidget *sources_group;
  GtkListBox *sources;
  SkerryTokensGroup *tokens_group;

  GCancellable *finding; /* The offers of tokens. */
  SkerryGuard *guard;    /* The guard that is shown. NULL while the view is hidden, since rows are slow to make. */
};

G_DEFINE_FINAL_TYPE (SkerryNetworkView, skerry_network_view, SKERRY_TYPE_GUARD_BIN)

static void
update_counts (SkerryNetworkView *self)
{
  gboolean has_visits = g_list_model_get_n_items (skerry_guard_get_visits (self->guard)) > 0;

  gtk_widget_set_visible (GTK_WIDGET (self->visits), has_visits);
  gtk_widget_set_visible (self->clear_button, has_visits);
  gtk_widget_set_visible (self->empty_page, !has_visits);
  gtk_widget_set_visible (self->sources_group,
                          g_list_model_get_n_items (skerry_guard_get_package_sources (self->guard)) > 0);
}

static GtkWidget *
create_visit_row (gpointer visit, gpointer self)
{
  return skerry_visit_row_new (visit, SKERRY_NETWORK_VIEW (self)->guard, skerry_guard_bin_get_profile (self) != NULL);
}

static GtkWidget *
create_source_row (gpointer rule, gpointer data)
{
  return g_object_new (ADW_TYPE_ACTION_ROW, "use-markup", FALSE, "title", skerry_host_rule_get_pattern (rule), NULL);
}

static void
show_guard (SkerryNetworkView *self, SkerryGuard *guard)
{
  GListModel *visits = guard != NULL ? skerry_guard_get_visits (guard) : NULL;
  GListModel *sources = guard != NULL ? skerry_guard_get_package_sources (guard) : NULL;

  if (self->guard == guard)
    return;
  if (self->guard != NULL)
    {
      g_signal_handlers_disconnect_by_func (skerry_guard_get_visits (self->guard), update_counts, self);
      g_signal_handlers_disconnect_by_func (skerry_guard_get_package_sources (self->guard), update_counts, self);
    }
  g_set_object (&self->guard, guard);

  gtk_list_box_bind_model (self->visits, visits, guard != NULL ? create_visit_row : NULL, self, NULL);
  gtk_list_box_bind_model (self->sources, sources, guard != NULL ? create_source_row : NULL, NULL, NULL);
  if (guard == NULL)
    return;
  g_signal_connect_object (visits, "items-changed", G_CALLBACK (update_counts), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (sources, "items-changed", G_CALLBACK (update_counts), self, G_CONNECT_SWAPPED);
  update_counts (self);
}

static void
clear_cb (SkerryNetworkView *self)
{
  skerry_guard_clear_visits (self->guard);
}

static void
explain_mode (SkerryNetworkView *self, SkerrySandbox *sandbox)
{
  SkerryNetworkMode mode = skerry_sandbox_get_spec (sandbox)->network;
  gboolean foreign = skerry_sandbox_get_foreign (sandbox);
  g_autofree char *description =
      g_markup_printf_escaped ("%s %s",
                               foreign ? _ ("Another program made this container.")
                                       : skerry_network_mode_get_description (mode),
                               _ ("To decide host by host, edit the sandbox and choose Guarded."));

  adw_status_page_set_title (self->mode_page, foreign                       ? _ ("Not Guarded")
                                              : mode == SKERRY_NETWORK_OPEN ? _ ("Open Network")
                                                                            : _ ("Offline"));
  adw_status_page_set_description (self->mode_page, description);
  adw_status_page_set_icon_name (self->mode_page, !foreign && mode == SKERRY_NETWORK_OFFLINE
                                                      ? "network-offline-symbolic"
                                                      : "network-workgroup-symbolic");
}

static void
offers_found_cb (GObject *sandboxes, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) offers = skerry_sandboxes_find_tokens_finish (SKERRY_SANDBOXES (sandboxes), result, &error);

  /* A project that cannot be read has no offers, and the sandbox shows that problem itself. */
  if (!skerry_is_cancelled (error))
    skerry_tokens_group_set_offers (SKERRY_NETWORK_VIEW (user_data)->tokens_group, offers);
}

static void
stop_finding (SkerryNetworkView *self)
{
  g_cancellable_cancel (self->finding);
  g_clear_object (&self->finding);
}

static void
find_offers (SkerryNetworkView *self)
{
  g_autoptr (SkerrySandbox) sandbox = NULL;

  stop_finding (self);
  g_object_get (self, "sandbox", &sandbox, NULL);
  if (sandbox == NULL || !gtk_widget_get_mapped (GTK_WIDGET (self->tokens_group)))
    return;

  self->finding = g_cancellable_new ();
  skerry_sandboxes_find_tokens_async (skerry_service_get_sandboxes (skerry_service_get_default ()), NULL, sandbox,
                                      skerry_sandbox_get_project (sandbox), self->finding, offers_found_cb, self);
}

static void
show_tokens (SkerryNetworkView *self, SkerrySandbox *sandbox)
{
  SkerryProfile *profile = skerry_guard_bin_get_profile (self);
  SkerryTokens *tokens = sandbox != NULL ? skerry_sandbox_get_tokens (sandbox) : NULL;

  skerry_tokens_group_set_tokens (self->tokens_group, profile != NULL ? skerry_profile_get_tokens (profile) : tokens);
  find_offers (self);
}

static void
skerry_network_view_changed (SkerryGuardBin *bin, SkerrySandbox *sandbox)
{
  SkerryNetworkView *self = SKERRY_NETWORK_VIEW (bin);
  SkerryGuard *guard = skerry_guard_bin_get_guard (self);

  show_guard (self, gtk_widget_get_mapped (GTK_WIDGET (self)) ? guard : NULL);
  skerry_rule_list_set_rules (self->own_rules, guard != NULL ? skerry_guard_get_own_rules (guard) : NULL);
  skerry_rule_list_set_rules (self->shared_rules, guard != NULL ? skerry_guard_get_shared_rules (guard) : NULL);
  if (skerry_guard_bin_get_profile (self) != NULL)
    {
      adw_preferences_group_set_description (self->hosts_group,
                                             skerry_network_mode_describe_for_commands (SKERRY_NETWORK_GUARDED));
      g_object_set (self->empty_page, "description", _ ("Hosts appear here as commands try to reach them"), NULL);
      g_object_set (self->own_rules, "title", _ ("This Profile"), NULL);
    }
  show_tokens (self, sandbox);
  if (guard == NULL && sandbox != NULL)
    explain_mode (self, sandbox);
  gtk_stack_set_visible_child (self->stack, guard != NULL ? self->guarded_page : GTK_WIDGET (self->mode_page));
}

static void
skerry_network_view_map (GtkWidget *widget)
{
  show_guard (SKERRY_NETWORK_VIEW (widget), skerry_guard_bin_get_guard (widget));

  GTK_WIDGET_CLASS (skerry_network_view_parent_class)->map (widget);
}

static void
skerry_network_view_unmap (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (skerry_network_view_parent_class)->unmap (widget);

  show_guard (SKERRY_NETWORK_VIEW (widget), NULL);
  stop_finding (SKERRY_NETWORK_VIEW (widget));
}

static void
skerry_network_view_class_init (SkerryNetworkViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  widget_class->map = skerry_network_view_map;
  widget_class->unmap = skerry_network_view_unmap;
  SKERRY_GUARD_BIN_CLASS (klass)->changed = skerry_network_view_changed;

  g_type_ensure (SKERRY_TYPE_RULE_LIST);
  g_type_ensure (SKERRY_TYPE_TOKENS_GROUP);
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-network-view.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryNetworkView, stack);
  gtk_widget_class_bind_template_child (widget_class, SkerryNetworkView, mode_page);
  gtk_widget_class_bind_template_child (widget_class, SkerryNetworkView, guarded_page);
  gtk_widget_class_bind_template_child (widget_class, SkerryNetworkView, hosts_group);
  gtk_widget_class_bind_template_child (widget_class, SkerryNetworkView, clear_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryNetworkView, visits);
  gtk_widget_class_bind_template_child (widget_class, SkerryNetworkView, empty_page);
  gtk_widget_class_bind_template_child (widget_class, SkerryNetworkView, own_rules);
  gtk_widget_class_bind_template_child (widget_class, SkerryNetworkView, shared_rules);
  gtk_widget_class_bind_template_child (widget_class, SkerryNetworkView, sources_group);
  gtk_widget_class_bind_template_child (widget_class, SkerryNetworkView, sources);
  gtk_widget_class_bind_template_child (widget_class, SkerryNetworkView, tokens_group);
  gtk_widget_class_bind_template_callback (widget_class, clear_cb);
  gtk_widget_class_bind_template_callback (widget_class, find_offers);
}

static void
skerry_network_view_init (SkerryNetworkView *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  adw_preferences_group_set_title (self->hosts_group, skerry_network_mode_get_title (SKERRY_NETWORK_GUARDED));
  adw_preferences_group_set_description (self->hosts_group,
                                         skerry_network_mode_get_description (SKERRY_NETWORK_GUARDED));
}
