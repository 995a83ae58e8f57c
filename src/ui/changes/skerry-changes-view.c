#include "config.h"

#include "ui/changes/skerry-changes-view.h"

#include "base/skerry-error.h"
#include "sandboxes/changes/skerry-changes.h"
#include "service/skerry-service.h"
#include "ui/changes/skerry-change-list.h"
#include "ui/changes/skerry-change-pane.h"
#include "ui/changes/skerry-restore-flow.h"
#include "ui/changes/skerry-span-picker.h"
#include "ui/changes/skerry-uncovered-bar.h"
#include "ui/common/skerry-toast.h"
#include "ui/compat/skerry-banner.h"
#include "ui/compat/skerry-breakpoint.h"
#include "ui/compat/skerry-dialogs.h"
#include "workspace/sidecars/skerry-sidecar-data.h"

#include <glib/gi18n.h>

#define SECONDS_BETWEEN_LOOKS 3

struct _SkerryChangesView
{
  GtkBox parent_instance;

  SkerrySpanPicker *picker;
  GtkWidget *spinner;
  GtkButton *restore_button;
  SkerryBanner *problem_banner;
  SkerryBanner *rules_banner;
  GtkStack *stack;
  GtkWidget *loading_page;
  AdwStatusPage *status_page;
  SkerryBreakpoint *breakpoint;
  GtkWidget *list_side;
  GtkLabel *count_label;
  AdwBin *totals;
  GtkLabel *risk_label;
  SkerryChangeList *list;
  GtkWidget *divider;
  SkerryChangePane *pane;
  SkerryUncoveredBar *footer;

  SkerrySandbox *sandbox;
  SkerryHistory *history;
  SkerryDiff *diff;
  GCancellable *loading;
  guint next_look;
  gboolean change_is_open;
  SkerryHistory *restoring; /* Whose restore is under way, or NULL. */
  gboolean restoring_all;
};

G_DEFINE_FINAL_TYPE (SkerryChangesView, skerry_changes_view, GTK_TYPE_BOX)

enum
{
  PROP_SANDBOX = 1,
  PROP_HOLDS_DATA,
};

static void refresh (SkerryChangesView *self);

static gboolean
has_data (SkerrySandbox *sandbox)
{
  for (char **id = skerry_sandbox_get_spec (sandbox)->technologies; *id != NULL; id++)
    if (skerry_sidecar_data_get_title (*id) != NULL)
      return TRUE;
  return FALSE;
}

static void
update_actions (SkerryChangesView *self)
{
  GtkWidget *widget = GTK_WIDGET (self);
  const SkerryCheckpoint *checkpoint = skerry_span_picker_get_checkpoint (self->picker);
  const SkerryChange *change = skerry_change_list_get_selected (self->list);
  gboolean may_restore = change != NULL && self->restoring == NULL;
  const char *label = _ ("_Undo Turn");

  if (skerry_span_picker_get_span (self->picker) == SKERRY_SPAN_SINCE)
    label = _ ("Restore _All…");
  else if (checkpoint != NULL && checkpoint->kind == SKERRY_CHECKPOINT_RESTORE)
    label = _ ("_Undo Restore");
  gtk_button_set_label (self->restore_button, label);
  gtk_widget_set_visible (self->spinner, self->restoring != NULL);
  gtk_widget_action_set_enabled (widget, "changes.restore", may_restore);
  gtk_widget_action_set_enabled (widget, "changes.restore-file", may_restore && change->restorable);
  gtk_widget_action_set_enabled (widget, "changes.take", self->history != NULL);
  gtk_widget_action_set_enabled (widget, "changes.accept-rules", self->diff != NULL);
  gtk_widget_action_set_enabled (widget, "changes.holds-data", self->sandbox != NULL && has_data (self->sandbox));
}

static void
update_layout (SkerryChangesView *self)
{
  gboolean narrow = skerry_breakpoint_get_narrow (self->breakpoint);

  gtk_widget_set_visible (self->list_side, !narrow || !self->change_is_open);
  gtk_widget_set_hexpand (self->list_side, narrow);
  gtk_widget_set_visible (self->divider, !narrow);
  gtk_widget_set_visible (GTK_WIDGET (self->pane), !narrow || self->change_is_open);
  skerry_change_list_set_narrow (self->list, narrow);
  skerry_change_pane_set_narrow (self->pane, narrow);
}

static void
update_summary (SkerryChangesView *self, SkerryDiff *diff)
{
  guint count = diff->changes->len;
  guint risky = 0;

  while (risky < count && ((SkerryChange *) diff->changes->pdata[risky])->risk != NULL)
    risky++;

  g_autofree char *changes = g_strdup_printf (ngettext ("%u change", "%u changes", count), count);
  g_autofree char *risks =
      g_strdup_printf (ngettext ("%u can act outside the sandbox", "%u can act outside the sandbox", risky), risky);

  gtk_label_set_label (self->count_label, changes);
  gtk_label_set_label (self->risk_label, risks);
  gtk_widget_set_visible (GTK_WIDGET (self->risk_label), risky > 0);
  adw_bin_set_child (self->totals, skerry_line_counts_new (diff->added, diff->removed));
}

static void
set_diff (SkerryChangesView *self, SkerryDiff *diff)
{
  g_autoptr (SkerryDiff) previous = self->diff;
  gboolean rules_wait = diff != NULL && diff->ignore_rules_wait;

  self->diff = diff != NULL ? skerry_diff_ref (diff) : NULL;
  self->change_is_open &= diff != NULL;
  if (diff != NULL)
    update_summary (self, diff);
  skerry_change_list_set_diff (self->list, diff);
  skerry_banner_show (self->rules_banner, rules_wait ? _ ("Files that .gitignore now names are still covered") : NULL,
                      _ ("_Leave Them Out…"));
  skerry_uncovered_bar_set_omissions (self->footer, diff != NULL ? diff->uncovered : NULL);
  gtk_stack_set_visible_child (self->stack, diff != NULL ? GTK_WIDGET (self->breakpoint) : self->loading_page);
  update_layout (self);
}

static void
show_status (SkerryChangesView *self, const char *title, const char *description)
{
  g_autofree char *markup = g_markup_escape_text (description, -1);

  adw_status_page_set_title (self->status_page, title);
  adw_status_page_set_description (self->status_page, markup);
  gtk_stack_set_visible_child (self->stack, GTK_WIDGET (self->status_page));
}

static void
show_error (SkerryChangesView *self, const GError *error)
{
  set_diff (self, NULL);
  show_status (self, _ ("Cannot Show the Changes"), error->message);
}

static void
look_again (gpointer data)
{
  SkerryChangesView *self = data;

  self->next_look = 0;
  refresh (self);
}

static void
diff_loaded_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SkerryChangesView *self = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (SkerryDiff) diff = skerry_history_diff_finish (SKERRY_HISTORY (source), result, &error);

  if (diff == NULL)
    {
      if (!skerry_is_cancelled (error))
        show_error (self, error);
      return;
    }

  SkerryAgent *agent = skerry_sandbox_get_agent (self->sandbox);
  gboolean is_turn = skerry_span_picker_get_span (self->picker) == SKERRY_SPAN_TURN;

  set_diff (self, diff);
  if (diff->changes->len == 0)
    show_status (self, _ ("No Changes"),
                 is_turn ? _ ("No covered file changed in this turn")
                         : _ ("No covered file differs from this checkpoint"));
  if (is_turn && agent != NULL && skerry_agent_get_busy (agent))
    self->next_look = g_timeout_add_once (SECONDS_BETWEEN_LOOKS * 1000, look_again, self);
}

static void
coverage_loaded_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryDiff) diff = skerry_history_diff_finish (SKERRY_HISTORY (source), result, NULL);

  if (diff != NULL)
    skerry_uncovered_bar_set_omissions (SKERRY_CHANGES_VIEW (user_data)->footer, diff->uncovered);
}

static void
list_loaded_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SkerryChangesView *self = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) checkpoints = skerry_history_list_finish (SKERRY_HISTORY (source), result, &error);

  if (checkpoints == NULL)
    {
      if (!skerry_is_cancelled (error))
        show_error (self, error);
      return;
    }

  skerry_span_picker_set_checkpoints (self->picker, checkpoints);
  g_object_notify (G_OBJECT (self), "holds-data");

  const SkerryCheckpoint *chosen = skerry_span_picker_get_checkpoint (self->picker);

  /* The buttons act on what is shown, which must be what is chosen. */
  if (chosen == NULL || (self->diff != NULL && self->diff->checkpoint != chosen->id))
    set_diff (self, NULL);
  if (chosen == NULL)
    show_status (
        self, _ ("Nothing to Review Yet"),
        _ ("Skerry takes a checkpoint before each prompt. What the agent changes shows here, where you can undo it."));
  else
    skerry_history_diff_async (self->history, chosen->id, skerry_span_picker_get_span (self->picker), FALSE,
                               self->loading, diff_loaded_cb, self);
  /* The user should learn what checkpoints leave out before the first prompt. */
  if (chosen == NULL && checkpoints->len > 0)
    skerry_history_diff_async (self->history, ((SkerryCheckpoint *) checkpoints->pdata[0])->id, SKERRY_SPAN_SINCE,
                               FALSE, self->loading, coverage_loaded_cb, self);
}

static void
stop_loading (SkerryChangesView *self)
{
  g_clear_handle_id (&self->next_look, g_source_remove);
  g_cancellable_cancel (self->loading);
  g_clear_object (&self->loading);
}

static void
refresh (SkerryChangesView *self)
{
  stop_loading (self);
  if (self->history == NULL || !gtk_widget_get_mapped (GTK_WIDGET (self)))
    return;
  skerry_banner_show (self->problem_banner, skerry_history_get_problem (self->history), NULL);
  self->loading = g_cancellable_new ();
  skerry_history_list_async (self->history, self->loading, list_loaded_cb, self);
}

static void
picked_cb (SkerryChangesView *self)
{
  set_diff (self, NULL);
  refresh (self);
}

static void
change_selected_cb (SkerryChangesView *self)
{
  skerry_change_pane_show (self->pane, self->history, self->diff, skerry_change_list_get_selected (self->list));
  update_actions (self);
}

static void
open_change (SkerryChangesView *self, gboolean open)
{
  self->change_is_open = open;
  update_layout (self);
  if (skerry_breakpoint_get_narrow (self->breakpoint))
    gtk_widget_child_focus (open ? GTK_WIDGET (self->pane) : GTK_WIDGET (self->list), GTK_DIR_TAB_FORWARD);
}

static void
change_activated_cb (SkerryChangesView *self)
{
  open_change (self, TRUE);
}

static void
restore_done_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SkerryChangesView *self = SKERRY_CHANGES_VIEW (source);
  g_autoptr (SkerryHistory) history = g_steal_pointer (&self->restoring);
  guint safety = skerry_restore_flow_finish (result);

  if (gtk_widget_get_root (GTK_WIDGET (self)) == NULL)
    return;
  if (history == self->history && self->restoring_all && safety != 0)
    {
      skerry_span_picker_await_turn (self->picker, safety);
      picked_cb (self);
    }
  update_actions (self);
}

static void
restore_activated (GtkWidget *widget, const char *action, GVariant *parameter)
{
  SkerryChangesView *self = SKERRY_CHANGES_VIEW (widget);

  self->restoring = g_object_ref (self->history);
  self->restoring_all = g_str_equal (action, "changes.restore");
  update_actions (self);
  skerry_restore_flow_async (widget, self->history, self->diff, skerry_span_picker_get_span (self->picker),
                             self->restoring_all ? NULL : skerry_change_list_get_selected (self->list)->path,
                             restore_done_cb, NULL);
}

static void
report_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GtkWidget) widget = user_data;
  g_autoptr (GError) error = NULL;

  if (!skerry_history_finish (SKERRY_HISTORY (source), result, &error))
    skerry_toast (widget, error->message);
}

static void
taken_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GtkWidget) widget = user_data;

  if (skerry_history_finish (SKERRY_HISTORY (source), result, NULL))
    skerry_toast (widget, _ ("Checkpoint taken"));
}

static void
rules_confirmed_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryHistory) history = user_data;

  if (skerry_confirm_finish (result))
    skerry_history_prune_async (history, report_cb, g_object_ref (source));
}

static void
action_activated (GtkWidget *widget, const char *action, GVariant *parameter)
{
  SkerryChangesView *self = SKERRY_CHANGES_VIEW (widget);

  if (g_str_equal (action, "changes.back"))
    open_change (self, FALSE);
  else if (g_str_equal (action, "changes.refresh"))
    refresh (self);
  else if (g_str_equal (action, "changes.take"))
    skerry_history_take_async (self->history, SKERRY_CHECKPOINT_MANUAL, NULL, taken_cb, g_object_ref (self));
  else
    skerry_confirm_async (
        widget, _ ("Follow the New Ignore Rules?"),
        _ ("The agent can edit .gitignore files, so read them first. Changes to what they name will no "
           "longer be shown, and cannot be undone."),
        NULL, _ ("_Leave Them Out"), ADW_RESPONSE_DESTRUCTIVE, rules_confirmed_cb, g_object_ref (self->history));
}

static void
release_sandbox (SkerryChangesView *self)
{
  stop_loading (self);
  if (self->history != NULL)
    g_signal_handlers_disconnect_by_data (self->history, self);
  g_clear_object (&self->history);
  g_clear_object (&self->sandbox);
}

static void
set_sandbox (SkerryChangesView *self, SkerrySandbox *sandbox)
{
  if (self->sandbox == sandbox)
    return;

  release_sandbox (self);
  if (sandbox != NULL)
    {
      SkerryChanges *changes = skerry_service_get_changes (skerry_service_get_default ());

      self->sandbox = g_object_ref (sandbox);
      self->history = g_object_ref (skerry_changes_get_history (changes, sandbox));
      g_signal_connect_swapped (self->history, "changed", G_CALLBACK (refresh), self);
      g_signal_connect_swapped (self->history, "notify::problem", G_CALLBACK (refresh), self);
    }
  skerry_span_picker_set_checkpoints (self->picker, NULL);
  picked_cb (self);
}

static void
skerry_changes_view_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  SkerryChangesView *self = SKERRY_CHANGES_VIEW (object);

  if (id == PROP_SANDBOX)
    set_sandbox (self, g_value_get_object (value));
  else if (self->history != NULL)
    skerry_history_set_holds_data_async (self->history, g_value_get_boolean (value), report_cb, g_object_ref (self));
}

static void
skerry_changes_view_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  SkerryChangesView *self = SKERRY_CHANGES_VIEW (object);

  if (id == PROP_SANDBOX)
    g_value_set_object (value, self->sandbox);
  else
    g_value_set_boolean (value, self->history != NULL && skerry_history_get_holds_data (self->history));
}

static void
skerry_changes_view_dispose (GObject *object)
{
  SkerryChangesView *self = SKERRY_CHANGES_VIEW (object);

  release_sandbox (self);
  g_clear_pointer (&self->diff, skerry_diff_unref);
  G_OBJECT_CLASS (skerry_changes_view_parent_class)->dispose (object);
}

static void
skerry_changes_view_class_init (SkerryChangesViewClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->set_property = skerry_changes_view_set_property;
  object_class->get_property = skerry_changes_view_get_property;
  object_class->dispose = skerry_changes_view_dispose;
  g_object_class_install_property (object_class, PROP_SANDBOX,
                                   g_param_spec_object ("sandbox", NULL, NULL, SKERRY_TYPE_SANDBOX, G_PARAM_READWRITE));
  g_object_class_install_property (object_class, PROP_HOLDS_DATA,
                                   g_param_spec_boolean ("holds-data", NULL, NULL, TRUE, G_PARAM_READWRITE));

  gtk_widget_class_install_action (widget_class, "changes.restore", NULL, restore_activated);
  gtk_widget_class_install_action (widget_class, "changes.restore-file", NULL, restore_activated);
  gtk_widget_class_install_action (widget_class, "changes.back", NULL, action_activated);
  gtk_widget_class_install_action (widget_class, "changes.refresh", NULL, action_activated);
  gtk_widget_class_install_action (widget_class, "changes.take", NULL, action_activated);
  gtk_widget_class_install_action (widget_class, "changes.accept-rules", NULL, action_activated);
  gtk_widget_class_install_property_action (widget_class, "changes.holds-data", "holds-data");

  g_type_ensure (SKERRY_TYPE_CHANGE_LIST);
  g_type_ensure (SKERRY_TYPE_CHANGE_PANE);
  g_type_ensure (SKERRY_TYPE_SPAN_PICKER);
  g_type_ensure (SKERRY_TYPE_UNCOVERED_BAR);
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-changes-view.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryChangesView, picker);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangesView, spinner);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangesView, restore_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangesView, problem_banner);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangesView, rules_banner);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangesView, stack);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangesView, loading_page);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangesView, status_page);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangesView, breakpoint);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangesView, list_side);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangesView, count_label);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangesView, totals);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangesView, risk_label);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangesView, list);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangesView, divider);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangesView, pane);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangesView, footer);
  gtk_widget_class_bind_template_callback (widget_class, refresh);
  gtk_widget_class_bind_template_callback (widget_class, picked_cb);
  gtk_widget_class_bind_template_callback (widget_class, update_layout);
  gtk_widget_class_bind_template_callback (widget_class, change_selected_cb);
  gtk_widget_class_bind_template_callback (widget_class, change_activated_cb);
}

static void
skerry_changes_view_init (SkerryChangesView *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  set_diff (self, NULL);
}
