#include "config.h"

#include "ui/changes/skerry-changes-view.h"

#include "base/skerry-error.h"
#include "environment/services/skerry-sidecars.h"
#include "sandboxes/changes/skerry-changes.h"
#include "service/skerry-service.h"
#include "ui/changes/skerry-answer-flow.h"
#include "ui/changes/skerry-change-browser.h"
#include "ui/changes/skerry-commit-list.h"
#include "ui/changes/skerry-footer-button.h"
#include "ui/changes/skerry-journal-watcher.h"
#include "ui/changes/skerry-omission-list.h"
#include "ui/changes/skerry-restore-flow.h"
#include "ui/changes/skerry-span-picker.h"
#include "ui/changes/skerry-turn-link.h"
#include "ui/common/skerry-toast.h"
#include "ui/compat/skerry-banner.h"

#include <glib/gi18n.h>

/* The least time from the end of one look at the history to the next. It is also longer than a double click, whose
 * second half must not answer for the next file that waits. */
#define PAUSE_MS 500

struct _SkerryChangesView
{
  GtkBox parent_instance;

  SkerrySpanPicker *picker;
  GtkWidget *spinner;
  GtkButton *restore_button;
  SkerryBanner *problem_banner;
  GtkStack *stack;
  GtkWidget *loading_page;
  AdwStatusPage *status_page;
  SkerryChangeBrowser *browser;
  SkerryFooterButton *later_button;
  SkerryFooterButton *uncovered_button;
  SkerryFooterButton *commits_button;

  SkerrySandbox *sandbox;
  SkerryHistory *history;
  SkerryDiff *waiting;
  SkerryDiff *diff;
  GPtrArray *commits;

  GCancellable *loading; /* Set during a look. */
  gint64 loading_since;
  guint pause;
  gboolean outdated; /* The history changed during a look or the pause after it. */

  SkerryHistory *writing; /* Whose restore or answer is under way, or NULL. */
  gboolean restoring_all;
  gboolean has_just_answered;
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
  g_autoptr (GPtrArray) services = skerry_sidecars_resolve (skerry_sandbox_get_spec (sandbox)->environment);

  for (guint i = 0; i < services->len; i++)
    if (skerry_sidecar_find_kind (services->pdata[i]) != NULL)
      return TRUE;
  return FALSE;
}

static const char *
get_restore_label (SkerryChangesView *self)
{
  const SkerryCheckpoint *checkpoint = skerry_span_picker_get_checkpoint (self->picker);

  if (skerry_span_picker_get_span (self->picker) == SKERRY_SPAN_SINCE)
    return _ ("Restore _All…");
  if (checkpoint == NULL)
    return self->sandbox != NULL ? _ ("_Undo Turn") : _ ("_Undo Command");
  if (checkpoint->kind == SKERRY_CHECKPOINT_PROMPT)
    return _ ("_Undo Turn");
  if (checkpoint->kind == SKERRY_CHECKPOINT_COMMAND)
    return _ ("_Undo Command");
  if (checkpoint->kind == SKERRY_CHECKPOINT_RESTORE && checkpoint->prompt[0] == '\0')
    return _ ("_Undo Restore");
  return _ ("_Undo Changes");
}

static gboolean
has_waiting (SkerryChangesView *self, gboolean conflicts)
{
  for (guint i = 0; self->waiting != NULL && i < self->waiting->changes->len; i++)
    if (((SkerryChange *) self->waiting->changes->pdata[i])->is_conflict == conflicts)
      return TRUE;
  return FALSE;
}

static void
update_actions (SkerryChangesView *self)
{
  GtkWidget *widget = GTK_WIDGET (self);
  const SkerryChange *change = skerry_change_browser_get_selected (self->browser);
  gboolean idle = self->writing == NULL;
  gboolean may_answer = idle && !self->has_just_answered && change != NULL && change->waiting != 0;

  gtk_button_set_label (self->restore_button, get_restore_label (self));
  gtk_widget_set_visible (self->spinner, !idle);
  gtk_widget_action_set_enabled (widget, "changes.restore", idle && self->diff != NULL && self->diff->changes->len > 0);
  gtk_widget_action_set_enabled (widget, "changes.restore-file",
                                 idle && change != NULL && change->waiting == 0 && change->restorable &&
                                     !change->is_undone);
  gtk_widget_action_set_enabled (widget, "changes.accept", may_answer);
  gtk_widget_action_set_enabled (widget, "changes.reject", may_answer);
  gtk_widget_action_set_enabled (widget, "changes.accept-held", idle && has_waiting (self, FALSE));
  gtk_widget_action_set_enabled (widget, "changes.reject-held", idle && has_waiting (self, FALSE));
  gtk_widget_action_set_enabled (widget, "changes.accept-conflicts", idle && has_waiting (self, TRUE));
  gtk_widget_action_set_enabled (widget, "changes.reject-conflicts", idle && has_waiting (self, TRUE));
  gtk_widget_action_set_enabled (widget, "changes.take", self->history != NULL);
  gtk_widget_action_set_enabled (widget, "changes.holds-data", self->sandbox != NULL && has_data (self->sandbox));
}

/* What the user should know of the shown changes before undoing them, or NULL. */
static char *
dup_note (SkerryChangesView *self)
{
  const SkerryCheckpoint *chosen = skerry_span_picker_get_checkpoint (self->picker);

  if (self->diff == NULL || chosen == NULL || skerry_span_picker_get_span (self->picker) != SKERRY_SPAN_TURN)
    return NULL;
  if (chosen->undone)
    return g_strdup (_ ("This has been undone"));
  if (chosen->turns < 2)
    return NULL;
  return g_strdup_printf (chosen->kind == SKERRY_CHECKPOINT_COMMAND
                              ? ngettext ("%u command overlapped, so they are undone as one",
                                          "%u commands overlapped, so they are undone as one", chosen->turns)
                              : ngettext ("%u turn overlapped, so they are undone as one",
                                          "%u turns overlapped, so they are undone as one", chosen->turns),
                          chosen->turns);
}

static void
update_later_button (SkerryChangesView *self)
{
  const SkerryCheckpoint *later = skerry_span_picker_get_aftermath (self->picker);
  g_autofree char *text = later == NULL ? NULL
                                        : g_strdup_printf (ngettext ("%u change was made afterwards",
                                                                     "%u changes were made afterwards", later->changes),
                                                           later->changes);

  skerry_footer_button_set_text (self->later_button, text);
}

static void
update_uncovered_button (SkerryChangesView *self)
{
  guint count = self->diff != NULL ? self->diff->uncovered->len : 0;
  g_autofree char *text = NULL;

  if (count == 1)
    text = g_strdup_printf (_ ("Not covered by undo: %s"), ((SkerryOmission *) self->diff->uncovered->pdata[0])->label);
  else if (count > 1)
    text = g_strdup_printf (ngettext ("%u thing is not covered by undo", "%u things are not covered by undo", count),
                            count);
  skerry_footer_button_set_text (self->uncovered_button, text);
}

static void
uncovered_clicked_cb (SkerryChangesView *self)
{
  if (self->diff != NULL)
    skerry_tell_of_omissions (GTK_WIDGET (self), _ ("Not Covered by Undo"),
                              _ ("Changes to these are not shown, and cannot be taken back."), self->diff->uncovered);
}

static gboolean
has_usable_focus (SkerryChangesView *self)
{
  GtkRoot *root = gtk_widget_get_root (GTK_WIDGET (self));
  GtkWidget *focus = root != NULL ? gtk_root_get_focus (root) : NULL;

  return focus != NULL && gtk_widget_is_ancestor (focus, GTK_WIDGET (self)) && gtk_widget_get_mapped (focus) &&
         gtk_widget_is_sensitive (focus);
}

/* Keys, even Escape, go nowhere once the widget that had the focus is hidden or insensitive. */
static void
keep_focus (SkerryChangesView *self, gboolean had_focus)
{
  if (had_focus && !has_usable_focus (self))
    skerry_span_picker_take_focus (self->picker);
}

/* Shows the lists as they are now; if both are empty, a status page with these texts, or without them a spinner. */
static void
show (SkerryChangesView *self, const char *title, const char *description)
{
  g_autofree char *note = dup_note (self);
  g_autofree char *commits = skerry_commit_list_summarize (self->commits);
  gboolean had_focus = has_usable_focus (self);

  skerry_change_browser_show (self->browser, self->history, self->waiting, self->diff, note);
  update_later_button (self);
  update_uncovered_button (self);
  skerry_footer_button_set_text (self->commits_button, commits);
  if (skerry_change_browser_get_selected (self->browser) != NULL)
    gtk_stack_set_visible_child (self->stack, GTK_WIDGET (self->browser));
  else if (title == NULL)
    gtk_stack_set_visible_child (self->stack, self->loading_page);
  else
    {
      g_autofree char *markup = g_markup_escape_text (description, -1);

      adw_status_page_set_title (self->status_page, title);
      adw_status_page_set_description (self->status_page, markup);
      gtk_stack_set_visible_child (self->stack, GTK_WIDGET (self->status_page));
    }
  keep_focus (self, had_focus);
}

static void
pause_ended_cb (gpointer data)
{
  SkerryChangesView *self = data;

  self->pause = 0;
  self->has_just_answered = FALSE;
  update_actions (self);
  if (self->outdated)
    refresh (self);
}

/* A look that took long earns as long a pause, so that a build which writes all the time keeps its processor. */
static void
end_look (SkerryChangesView *self, const char *title, const char *description)
{
  gint64 taken_ms = (g_get_monotonic_time () - self->loading_since) / 1000;

  g_clear_object (&self->loading);
  self->pause = g_timeout_add_once (CLAMP (taken_ms, PAUSE_MS, 6 * PAUSE_MS), pause_ended_cb, self);
  show (self, title, description);
}

static void
fail_look (SkerryChangesView *self, const GError *error)
{
  g_clear_pointer (&self->waiting, skerry_diff_unref);
  g_clear_pointer (&self->diff, skerry_diff_unref);
  /* A command that changed nothing takes its checkpoint away when it ends, which the next look sees. */
  if (self->outdated && g_error_matches (error, SKERRY_ERROR, SKERRY_ERROR_NOT_FOUND))
    end_look (self, NULL, NULL);
  else
    end_look (self, _ ("Cannot Show the Changes"), error->message);
}

static void
diff_loaded_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SkerryChangesView *self = user_data;
  g_autoptr (GError) error = NULL;
  SkerryDiff *diff = skerry_history_diff_finish (SKERRY_HISTORY (source), result, &error);

  if (diff == NULL)
    {
      if (!skerry_is_cancelled (error))
        fail_look (self, error);
      return;
    }

  g_clear_pointer (&self->diff, skerry_diff_unref);
  self->diff = diff;
  end_look (self, _ ("No Changes"),
            skerry_span_picker_get_span (self->picker) == SKERRY_SPAN_TURN
                ? _ ("The sandbox wrote nothing to the project")
                : _ ("The sandbox has changed nothing since this checkpoint"));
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
        fail_look (self, error);
      return;
    }

  skerry_span_picker_set_checkpoints (self->picker, checkpoints);
  g_object_notify (G_OBJECT (self), "holds-data");

  const SkerryCheckpoint *chosen = skerry_span_picker_get_checkpoint (self->picker);

  /* The buttons act on what is shown, which must be what is chosen. */
  if (self->diff != NULL && (chosen == NULL || self->diff->checkpoint != chosen->id))
    {
      g_clear_pointer (&self->diff, skerry_diff_unref);
      show (self, NULL, NULL);
    }
  if (chosen != NULL)
    skerry_history_diff_async (self->history, chosen->id, skerry_span_picker_get_span (self->picker), SKERRY_DIFF_PLAIN,
                               self->loading, diff_loaded_cb, self);
  else if (self->sandbox == NULL)
    end_look (self, _ ("No Changes"), _ ("The sandbox wrote nothing to the project"));
  else
    end_look (self, _ ("Nothing to Review Yet"),
              _ ("All that the sandbox writes to the project shows here, where you can undo it"));
}

static void
commits_loaded_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SkerryChangesView *self = user_data;
  g_autoptr (GError) error = NULL;
  GPtrArray *commits = skerry_history_list_commits_finish (SKERRY_HISTORY (source), result, &error);

  if (skerry_is_cancelled (error))
    return;
  /* The files can be undone without this list. */
  if (error != NULL)
    skerry_banner_show (self->problem_banner, error->message, NULL);
  g_clear_pointer (&self->commits, g_ptr_array_unref);
  self->commits = commits;
  skerry_history_list_async (self->history, self->loading, list_loaded_cb, self);
}

static void
waiting_loaded_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SkerryChangesView *self = user_data;
  g_autoptr (GError) error = NULL;
  SkerryDiff *waiting = skerry_history_diff_finish (SKERRY_HISTORY (source), result, &error);

  if (waiting == NULL)
    {
      if (!skerry_is_cancelled (error))
        fail_look (self, error);
      return;
    }

  g_clear_pointer (&self->waiting, skerry_diff_unref);
  self->waiting = waiting;
  /* Commits went with the copy that had them. */
  if (skerry_journal_watcher_is_retired (skerry_journal_watcher_get (),
                                         skerry_workspace_get_id (skerry_history_get_workspace (self->history))))
    skerry_history_list_async (self->history, self->loading, list_loaded_cb, self);
  else
    skerry_history_list_commits_async (self->history, self->loading, commits_loaded_cb, self);
}

static void
stop_loading (SkerryChangesView *self)
{
  g_clear_handle_id (&self->pause, g_source_remove);
  g_cancellable_cancel (self->loading);
  g_clear_object (&self->loading);
  self->outdated = FALSE;
}

static void
update_problem (SkerryChangesView *self)
{
  const char *problem = skerry_workspace_get_problem (skerry_history_get_workspace (self->history));

  /* A sandbox's own banner may say the same. */
  if (self->sandbox != NULL && g_strcmp0 (problem, skerry_sandbox_get_problem (self->sandbox)) == 0)
    problem = NULL;
  if (problem == NULL)
    problem = skerry_history_get_problem (self->history);
  if (problem == NULL && self->sandbox != NULL && !skerry_sandbox_has_copy (self->sandbox))
    problem = _ ("This sandbox writes straight to the project, so what it does now is not shown and cannot be undone.");
  skerry_banner_show (self->problem_banner, problem, NULL);
}

static void
refresh (SkerryChangesView *self)
{
  stop_loading (self);
  if (self->history == NULL || !gtk_widget_get_mapped (GTK_WIDGET (self)))
    return;

  guint requested = skerry_turn_link_take_request (self->sandbox);

  if (requested != 0)
    {
      skerry_span_picker_await_turn (self->picker, requested);
      g_clear_pointer (&self->diff, skerry_diff_unref);
      show (self, NULL, NULL);
    }
  update_problem (self);
  self->loading = g_cancellable_new ();
  self->loading_since = g_get_monotonic_time ();
  skerry_history_list_waiting_async (self->history, FALSE, self->loading, waiting_loaded_cb, self);
}

/* A look is never cut short for this, or none would end while files keep coming. */
static void
history_changed_cb (SkerryChangesView *self)
{
  if (self->loading != NULL || self->pause != 0)
    self->outdated = TRUE;
  else
    refresh (self);
}

static void
picked_cb (SkerryChangesView *self)
{
  g_clear_pointer (&self->diff, skerry_diff_unref);
  show (self, NULL, NULL);
  refresh (self);
}

static void
show_turn (SkerryChangesView *self, guint checkpoint)
{
  skerry_span_picker_await_turn (self->picker, checkpoint);
  picked_cb (self);
}

static void
later_clicked_cb (SkerryChangesView *self)
{
  const SkerryCheckpoint *later = skerry_span_picker_get_aftermath (self->picker);

  if (later != NULL)
    show_turn (self, later->id);
}

static void
commits_clicked_cb (SkerryChangesView *self)
{
  if (self->commits != NULL)
    skerry_commit_list_present (GTK_WIDGET (self), self->commits);
}

static void
begin_writing (SkerryChangesView *self)
{
  gboolean had_focus = has_usable_focus (self);

  self->writing = g_object_ref (self->history);
  update_actions (self);
  keep_focus (self, had_focus);
}

/* Whether the history that was written to is still the one on show. */
static gboolean
end_writing (SkerryChangesView *self)
{
  g_autoptr (SkerryHistory) history = g_steal_pointer (&self->writing);

  if (gtk_widget_get_root (GTK_WIDGET (self)) == NULL)
    return FALSE;
  update_actions (self);
  return history == self->history;
}

static void
restore_done_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SkerryChangesView *self = SKERRY_CHANGES_VIEW (source);
  guint safety = skerry_restore_flow_finish (result);

  if (!end_writing (self))
    return;
  if (!self->restoring_all)
    skerry_change_browser_focus_list (self->browser);
  else if (safety != 0)
    show_turn (self, safety);
}

static void
restore_activated (GtkWidget *widget, const char *action, GVariant *parameter)
{
  SkerryChangesView *self = SKERRY_CHANGES_VIEW (widget);

  self->restoring_all = g_str_equal (action, "changes.restore");
  if (self->diff == NULL)
    return;
  begin_writing (self);
  skerry_restore_flow_async (widget, self->history, self->diff, skerry_span_picker_get_span (self->picker),
                             self->restoring_all ? NULL : skerry_change_browser_get_selected (self->browser)->path,
                             restore_done_cb, NULL);
}

static void
answer_done_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  SkerryChangesView *self = SKERRY_CHANGES_VIEW (source);

  self->has_just_answered = TRUE;
  if (end_writing (self))
    skerry_change_browser_focus_list (self->browser);
  refresh (self);
}

static void
answer_activated (GtkWidget *widget, const char *action, GVariant *parameter)
{
  SkerryChangesView *self = SKERRY_CHANGES_VIEW (widget);

  begin_writing (self);
  skerry_answer_one_async (widget, self->history, skerry_change_browser_get_selected (self->browser),
                           g_str_equal (action, "changes.accept"), answer_done_cb, NULL);
}

static void
answer_all_activated (GtkWidget *widget, const char *action, GVariant *parameter)
{
  SkerryChangesView *self = SKERRY_CHANGES_VIEW (widget);

  if (self->waiting == NULL)
    return;
  begin_writing (self);
  skerry_answer_all_async (widget, self->history, self->waiting, g_str_has_suffix (action, "-conflicts"),
                           g_str_has_prefix (action, "changes.accept"), answer_done_cb, NULL);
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
take_activated (GtkWidget *widget, const char *action, GVariant *parameter)
{
  SkerryChangesView *self = SKERRY_CHANGES_VIEW (widget);

  skerry_history_take_async (self->history, SKERRY_CHECKPOINT_MANUAL, NULL, taken_cb, g_object_ref (self));
}

static void
release_history (SkerryChangesView *self)
{
  stop_loading (self);
  if (self->history != NULL)
    {
      g_signal_handlers_disconnect_by_data (skerry_history_get_workspace (self->history), self);
      g_signal_handlers_disconnect_by_data (self->history, self);
    }
  g_clear_object (&self->history);
  g_clear_pointer (&self->commits, g_ptr_array_unref);
  g_clear_pointer (&self->waiting, skerry_diff_unref);
  g_clear_pointer (&self->diff, skerry_diff_unref);
}

static void
set_history (SkerryChangesView *self, SkerryHistory *history)
{
  release_history (self);
  if (history != NULL)
    {
      self->history = g_object_ref (history);
      g_signal_connect_swapped (history, "changed", G_CALLBACK (history_changed_cb), self);
      g_signal_connect_swapped (history, "notify::problem", G_CALLBACK (history_changed_cb), self);
      g_signal_connect_swapped (skerry_history_get_workspace (history), "notify", G_CALLBACK (history_changed_cb),
                                self);
    }
  skerry_span_picker_set_checkpoints (self->picker, NULL);
  picked_cb (self);
}

static void
set_sandbox (SkerryChangesView *self, SkerrySandbox *sandbox)
{
  SkerryChanges *changes = skerry_service_get_changes (skerry_service_get_default ());

  if (g_set_object (&self->sandbox, sandbox))
    set_history (self, sandbox != NULL ? skerry_changes_get_history (changes, sandbox) : NULL);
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

  release_history (self);
  g_clear_object (&self->sandbox);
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
  gtk_widget_class_install_action (widget_class, "changes.accept", NULL, answer_activated);
  gtk_widget_class_install_action (widget_class, "changes.reject", NULL, answer_activated);
  gtk_widget_class_install_action (widget_class, "changes.accept-held", NULL, answer_all_activated);
  gtk_widget_class_install_action (widget_class, "changes.reject-held", NULL, answer_all_activated);
  gtk_widget_class_install_action (widget_class, "changes.accept-conflicts", NULL, answer_all_activated);
  gtk_widget_class_install_action (widget_class, "changes.reject-conflicts", NULL, answer_all_activated);
  gtk_widget_class_install_action (widget_class, "changes.take", NULL, take_activated);
  gtk_widget_class_install_property_action (widget_class, "changes.holds-data", "holds-data");

  g_type_ensure (SKERRY_TYPE_CHANGE_BROWSER);
  g_type_ensure (SKERRY_TYPE_FOOTER_BUTTON);
  g_type_ensure (SKERRY_TYPE_SPAN_PICKER);
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-changes-view.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryChangesView, picker);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangesView, spinner);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangesView, restore_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangesView, problem_banner);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangesView, stack);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangesView, loading_page);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangesView, status_page);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangesView, browser);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangesView, later_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangesView, uncovered_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangesView, commits_button);
  gtk_widget_class_bind_template_callback (widget_class, refresh);
  gtk_widget_class_bind_template_callback (widget_class, picked_cb);
  gtk_widget_class_bind_template_callback (widget_class, update_actions);
  gtk_widget_class_bind_template_callback (widget_class, later_clicked_cb);
  gtk_widget_class_bind_template_callback (widget_class, uncovered_clicked_cb);
  gtk_widget_class_bind_template_callback (widget_class, commits_clicked_cb);
}

static void
skerry_changes_view_init (SkerryChangesView *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  show (self, NULL, NULL);
}

SkerryChangesView *
skerry_changes_view_new (SkerryHistory *history)
{
  SkerryChangesView *self = g_object_new (SKERRY_TYPE_CHANGES_VIEW, NULL);

  set_history (self, history);
  return self;
}

void
skerry_changes_view_pin_command (SkerryChangesView *self, const char *command, gint64 time)
{
  skerry_span_picker_pin_command (self->picker, command, time);
}
