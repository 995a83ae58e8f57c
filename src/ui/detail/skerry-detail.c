#include "ui/detail/skerry-detail.h"

#include "service/skerry-service.h"
#include "ui/asks/skerry-ask-slot.h"
#include "ui/budget/skerry-budget-badge.h"
#include "ui/changes/skerry-changes-view.h"
#include "ui/changes/skerry-journal-watcher.h"
#include "ui/chat/skerry-chat-view.h"
#include "ui/common/focus/skerry-focus.h"
#include "ui/common/pages/skerry-page-bar.h"
#include "ui/common/skerry-sandbox-text.h"
#include "ui/common/skerry-toast.h"
#include "ui/common/skerry-widgets.h"
#include "ui/compat/skerry-banner.h"
#include "ui/compat/skerry-breakpoint.h"
#include "ui/detail/skerry-info.h"
#include "ui/detail/skerry-lazy-tab.h"
#include "ui/detail/skerry-sandbox-actions.h"
#include "ui/logs/skerry-logs-view.h"
#include "ui/network/skerry-network-view.h"
#include "ui/setup/skerry-script-badge.h"
#include "ui/setup/skerry-script-panel.h"

#include <glib/gi18n.h>

/* The most that the tabs take of the header bar, so that the name has room. */
#define TABS_WIDTH 640
#define COMPACT_TABS_WIDTH 400

struct _SkerryDetail
{
  AdwBin parent_instance;
  GtkLabel *name_label;
  GtkLabel *status_label;
  GtkLabel *project_label;
  GtkWidget *spinner;
  SkerryBreakpoint *tabs_compact;
  AdwClamp *switcher_clamp;
  AdwViewSwitcher *switcher;
  GtkButton *start_button;
  SkerryBanner *problem_banner;
  AdwViewStack *tabs;
  AdwViewStackPage *changes_page;
  SkerryScriptPanel *script_panel;

  SkerrySandbox *sandbox;
  GSignalGroup *sandbox_signals;
  SkerrySandboxActions *actions;
  gboolean arranging_tabs;
};

G_DEFINE_FINAL_TYPE (SkerryDetail, skerry_detail, ADW_TYPE_BIN)

static GSettings *
get_settings (void)
{
  return skerry_service_get_settings (skerry_service_get_default ());
}

static gboolean
is_running (SkerryDetail *self)
{
  return skerry_sandbox_get_status (self->sandbox) == SKERRY_STATUS_RUNNING;
}

static gboolean
has_tab (SkerryDetail *self, const char *name)
{
  return !skerry_sandbox_get_foreign (self->sandbox) || g_str_equal (name, "info") || g_str_equal (name, "logs");
}

/* The tab that the user chose last comes back whenever the sandbox has it. */
static void
update_tabs (SkerryDetail *self)
{
  g_autoptr (GtkSelectionModel) pages = adw_view_stack_get_pages (self->tabs);
  g_autofree char *wanted = g_settings_get_string (get_settings (), "last-tab");

  if (self->sandbox == NULL)
    return;

  self->arranging_tabs = TRUE;
  for (guint i = 0; i < g_list_model_get_n_items (G_LIST_MODEL (pages)); i++)
    {
      g_autoptr (AdwViewStackPage) page = g_list_model_get_item (G_LIST_MODEL (pages), i);

      adw_view_stack_page_set_visible (page, has_tab (self, adw_view_stack_page_get_name (page)));
    }
  if (adw_view_stack_get_child_by_name (self->tabs, wanted) != NULL && has_tab (self, wanted))
    adw_view_stack_set_visible_child_name (self->tabs, wanted);
  self->arranging_tabs = FALSE;
}

static void
tab_changed_cb (SkerryDetail *self)
{
  const char *name = adw_view_stack_get_visible_child_name (self->tabs);

  if (!self->arranging_tabs && name != NULL && gtk_widget_get_mapped (GTK_WIDGET (self)))
    g_settings_set_string (get_settings (), "last-tab", name);
}

static void
update_switcher (SkerryDetail *self)
{
  gboolean compact = skerry_breakpoint_get_narrow (self->tabs_compact);
  int width = compact ? COMPACT_TABS_WIDTH : TABS_WIDTH;

  adw_view_switcher_set_policy (self->switcher,
                                compact ? ADW_VIEW_SWITCHER_POLICY_NARROW : ADW_VIEW_SWITCHER_POLICY_WIDE);
  g_object_set (self->switcher_clamp, "maximum-size", width, "tightening-threshold", width, NULL);
}

/* Under the name is the project, or the status if that is anything but running. */
static void
update_title (SkerryDetail *self)
{
  gboolean idle = skerry_sandbox_get_operation (self->sandbox) == SKERRY_OPERATION_NONE;
  gboolean normal = idle && is_running (self);

  gtk_label_set_text (self->name_label, skerry_sandbox_get_name (self->sandbox));
  skerry_show_project (self->project_label, self->sandbox);
  gtk_widget_set_visible (GTK_WIDGET (self->project_label), normal);
  skerry_show_text (self->status_label, normal ? NULL : skerry_sandbox_get_status_label (self->sandbox));
  gtk_widget_set_visible (self->spinner, !idle);
}

static void
update_start_button (SkerryDetail *self)
{
  SkerryStatus status = skerry_sandbox_get_status (self->sandbox);
  /* The banner of a container that is gone has Recreate. */
  gboolean can_start =
      status == SKERRY_STATUS_CREATED || status == SKERRY_STATUS_EXITED || status == SKERRY_STATUS_PAUSED;

  gtk_button_set_label (self->start_button, status == SKERRY_STATUS_PAUSED ? _ ("Resume") : _ ("Start"));
  gtk_widget_set_visible (GTK_WIDGET (self->start_button),
                          can_start && skerry_sandbox_get_operation (self->sandbox) == SKERRY_OPERATION_NONE);
}

static void
show_notice (SkerryDetail *self, const char *text, SkerryRemedy remedy, const char *style)
{
  static const char *const remedies[][2] = {
    [SKERRY_REMEDY_RESTART] = { N_ ("_Restart"), "sandbox.restart" },
    [SKERRY_REMEDY_RECREATE] = { N_ ("_Recreate"), "sandbox.start" },
    [SKERRY_REMEDY_EDIT] = { N_ ("_Edit"), "sandbox.edit" },
  };

  if (text != NULL)
    {
      g_object_set (self->problem_banner, "action-name", remedies[remedy][1], NULL);
      gtk_widget_set_css_classes (GTK_WIDGET (self->problem_banner), (const char *[]){ style, NULL });
    }
  skerry_banner_show (self->problem_banner, text, remedy != SKERRY_REMEDY_NONE ? _ (remedies[remedy][0]) : NULL);
}

static void
update_banners (SkerryDetail *self)
{
  gboolean idle = skerry_sandbox_get_operation (self->sandbox) == SKERRY_OPERATION_NONE;
  gboolean foreign = skerry_sandbox_get_foreign (self->sandbox);
  const char *problem = skerry_sandbox_get_problem (self->sandbox);

  if (!idle)
    show_notice (self, skerry_sandbox_actions_get_stage (self->actions), SKERRY_REMEDY_NONE, NULL);
  else if (problem != NULL)
    show_notice (self, problem, skerry_sandbox_get_remedy (self->sandbox), "warning");
  else
    show_notice (self,
                 foreign ? _ ("Another program made this sandbox. Edit it to add Skerry’s agent and guard.") : NULL,
                 SKERRY_REMEDY_EDIT, NULL);
}

static void
update_badge (SkerryDetail *self)
{
  guint count = self->sandbox != NULL ? skerry_journal_watcher_count_waiting (skerry_journal_watcher_get (),
                                                                              skerry_sandbox_get_id (self->sandbox))
                                      : 0;

  g_object_set (self->changes_page, "badge-number", count, "needs-attention", count > 0, NULL);
}

static void
update_script_actions (SkerryDetail *self)
{
  const SkerryEnvironment *environment = skerry_sandbox_get_spec (self->sandbox)->environment;
  GtkWidget *widget = GTK_WIDGET (self);

  gtk_widget_action_set_enabled (widget, "detail.check", *environment->check != '\0' && is_running (self));
  gtk_widget_action_set_enabled (widget, "detail.show-setup", *environment->setup != '\0');
  gtk_widget_action_set_enabled (widget, "detail.show-check", *environment->check != '\0');
}

static void
update (SkerryDetail *self)
{
  if (self->sandbox == NULL)
    return;

  update_title (self);
  update_start_button (self);
  update_banners (self);
  update_badge (self);
  update_script_actions (self);
  update_tabs (self);
}

static void
show_tab_activated (GtkWidget *widget, const char *name, GVariant *parameter)
{
  skerry_detail_show_tab (SKERRY_DETAIL (widget), g_variant_get_string (parameter, NULL));
  gtk_widget_grab_focus (widget);
}

static void
script_action_activated (GtkWidget *widget, const char *name, GVariant *parameter)
{
  SkerryDetail *self = SKERRY_DETAIL (widget);

  if (self->sandbox == NULL)
    return;
  if (g_str_equal (name, "detail.check"))
    skerry_script_panel_run (self->script_panel, SKERRY_SCRIPT_CHECK);
  else
    skerry_script_panel_open (self->script_panel,
                              g_str_equal (name, "detail.show-setup") ? SKERRY_SCRIPT_SETUP : SKERRY_SCRIPT_CHECK);
}

static gboolean
skerry_detail_grab_focus (GtkWidget *widget)
{
  GtkWidget *tab = adw_view_stack_get_visible_child (SKERRY_DETAIL (widget)->tabs);

  return gtk_widget_grab_focus (tab) || gtk_widget_child_focus (tab, GTK_DIR_TAB_FORWARD);
}

static void
skerry_detail_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  g_value_set_object (value, SKERRY_DETAIL (object)->sandbox);
}

static void
skerry_detail_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  SkerryDetail *self = SKERRY_DETAIL (object);

  if (!g_set_object (&self->sandbox, g_value_get_object (value)))
    return;

  g_signal_group_set_target (self->sandbox_signals, self->sandbox);
  skerry_sandbox_actions_set_sandbox (self->actions, self->sandbox);
  g_object_notify_by_pspec (object, pspec);
  update (self);
}

static void
skerry_detail_dispose (GObject *object)
{
  SkerryDetail *self = SKERRY_DETAIL (object);

  g_clear_object (&self->sandbox_signals);
  g_clear_object (&self->sandbox);
  g_clear_object (&self->actions);
  G_OBJECT_CLASS (skerry_detail_parent_class)->dispose (object);
}

static void
devcontainer_accepted_cb (SkerryDetail *self, SkerrySandbox *sandbox, const SkerryDevcontainer *devcontainer)
{
  g_signal_emit_by_name (self, "devcontainer-accepted", sandbox, devcontainer);
}

static void
skerry_detail_class_init (SkerryDetailClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->get_property = skerry_detail_get_property;
  object_class->set_property = skerry_detail_set_property;
  object_class->dispose = skerry_detail_dispose;
  widget_class->grab_focus = skerry_detail_grab_focus;
  widget_class->focus = skerry_bin_focus_child;
  g_object_class_install_property (object_class, 1,
                                   g_param_spec_object ("sandbox", NULL, NULL, SKERRY_TYPE_SANDBOX,
                                                        G_PARAM_READWRITE | G_PARAM_EXPLICIT_NOTIFY));
  g_signal_new ("edit-requested", SKERRY_TYPE_DETAIL, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 2,
                SKERRY_TYPE_SANDBOX, G_TYPE_STRING);
  g_signal_new ("devcontainer-accepted", SKERRY_TYPE_DETAIL, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 2,
                SKERRY_TYPE_SANDBOX, G_TYPE_POINTER);

  g_type_ensure (SKERRY_TYPE_PAGE_BAR);
  g_type_ensure (SKERRY_TYPE_LAZY_TAB);
  g_type_ensure (SKERRY_TYPE_INFO);
  g_type_ensure (SKERRY_TYPE_BUDGET_BADGE);
  g_type_ensure (SKERRY_TYPE_ASK_SLOT);
  g_type_ensure (SKERRY_TYPE_CHANGES_VIEW);
  g_type_ensure (SKERRY_TYPE_NETWORK_VIEW);
  g_type_ensure (SKERRY_TYPE_LOGS_VIEW);
  g_type_ensure (SKERRY_TYPE_CHAT_VIEW);
  g_type_ensure (SKERRY_TYPE_SCRIPT_BADGE);
  g_type_ensure (SKERRY_TYPE_SCRIPT_PANEL);
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-detail.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryDetail, name_label);
  gtk_widget_class_bind_template_child (widget_class, SkerryDetail, status_label);
  gtk_widget_class_bind_template_child (widget_class, SkerryDetail, project_label);
  gtk_widget_class_bind_template_child (widget_class, SkerryDetail, spinner);
  gtk_widget_class_bind_template_child (widget_class, SkerryDetail, tabs_compact);
  gtk_widget_class_bind_template_child (widget_class, SkerryDetail, switcher_clamp);
  gtk_widget_class_bind_template_child (widget_class, SkerryDetail, switcher);
  gtk_widget_class_bind_template_child (widget_class, SkerryDetail, problem_banner);
  gtk_widget_class_bind_template_child (widget_class, SkerryDetail, tabs);
  gtk_widget_class_bind_template_child (widget_class, SkerryDetail, changes_page);
  gtk_widget_class_bind_template_child (widget_class, SkerryDetail, start_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryDetail, script_panel);
  gtk_widget_class_bind_template_callback (widget_class, update_switcher);
  gtk_widget_class_bind_template_callback (widget_class, tab_changed_cb);
  gtk_widget_class_bind_template_callback (widget_class, devcontainer_accepted_cb);
  gtk_widget_class_install_action (widget_class, "detail.show-tab", "s", show_tab_activated);
  gtk_widget_class_install_action (widget_class, "detail.check", NULL, script_action_activated);
  gtk_widget_class_install_action (widget_class, "detail.show-setup", NULL, script_action_activated);
  gtk_widget_class_install_action (widget_class, "detail.show-check", NULL, script_action_activated);
}

static void
skerry_detail_init (SkerryDetail *self)
{
  self->actions = skerry_sandbox_actions_new (GTK_WIDGET (self));
  gtk_widget_insert_action_group (GTK_WIDGET (self), "sandbox", G_ACTION_GROUP (self->actions));
  gtk_widget_init_template (GTK_WIDGET (self));
  update_switcher (self);

  self->sandbox_signals = g_signal_group_new (SKERRY_TYPE_SANDBOX);
  g_signal_group_connect_swapped (self->sandbox_signals, "notify", G_CALLBACK (update), self);
  g_signal_connect_object (self->actions, "progressed", G_CALLBACK (update), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (skerry_journal_watcher_get (), "changed", G_CALLBACK (update_badge), self,
                           G_CONNECT_SWAPPED);
}

static void
refreshed_cb (GObject *agent, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GtkWidget) self = user_data;
  g_autoptr (GError) error = NULL;

  if (!skerry_agent_finish (SKERRY_AGENT (agent), result, &error))
    skerry_toast (self, error->message);
}

void
skerry_detail_refresh (SkerryDetail *self)
{
  SkerryAgent *agent = skerry_sandbox_get_agent (self->sandbox);
  GtkWidget *view = adw_bin_get_child (ADW_BIN (adw_view_stack_get_visible_child (self->tabs)));

  if (agent != NULL && skerry_agent_get_ready (agent))
    skerry_agent_refresh_async (agent, NULL, refreshed_cb, g_object_ref (self));
  if (view != NULL)
    gtk_widget_activate_action (view, "tab.refresh", NULL);
}

void
skerry_detail_show_tab (SkerryDetail *self, const char *name)
{
  if (adw_view_stack_get_child_by_name (self->tabs, name) == NULL)
    return;

  g_settings_set_string (get_settings (), "last-tab", name);
  update_tabs (self);
}
