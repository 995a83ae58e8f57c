#include "config.h"

#include "ui/changes/skerry-change-browser.h"

#include "ui/changes/skerry-change-list.h"
#include "ui/changes/skerry-change-pane.h"
#include "ui/common/skerry-widgets.h"
#include "ui/compat/skerry-breakpoint.h"

#include <glib/gi18n.h>

#define MAX_WAITING_HEIGHT 230

struct _SkerryChangeBrowser
{
  AdwBin parent_instance;

  SkerryBreakpoint *breakpoint;
  GtkWidget *list_side;
  GtkWidget *waiting_section;
  GtkLabel *waiting_label;
  GtkWidget *answer_button;
  SkerryChangeList *waiting_list;
  GtkLabel *count_label;
  AdwBin *totals;
  GtkLabel *note_label;
  GtkLabel *risk_label;
  SkerryChangeList *list;
  GtkWidget *divider;
  SkerryChangePane *pane;

  SkerryHistory *history;
  SkerryDiff *waiting;
  SkerryDiff *diff;
  gboolean reads_diff; /* The user chose a row of the diff, so a file that begins to wait must not take its place. */
  gboolean change_is_open;
};

G_DEFINE_FINAL_TYPE (SkerryChangeBrowser, skerry_change_browser, ADW_TYPE_BIN)

static guint selected_signal;

static guint
count_changes (SkerryDiff *diff)
{
  return diff != NULL ? diff->changes->len : 0;
}

static SkerryChangeList *
get_active_list (SkerryChangeBrowser *self)
{
  return count_changes (self->waiting) > 0 && !self->reads_diff ? self->waiting_list : self->list;
}

const SkerryChange *
skerry_change_browser_get_selected (SkerryChangeBrowser *self)
{
  return skerry_change_list_get_selected (get_active_list (self));
}

static void
update_layout (SkerryChangeBrowser *self)
{
  gboolean narrow = skerry_breakpoint_get_narrow (self->breakpoint);

  gtk_widget_set_visible (self->list_side, !narrow || !self->change_is_open);
  gtk_widget_set_hexpand (self->list_side, narrow);
  gtk_widget_set_visible (self->divider, !narrow);
  gtk_widget_set_visible (GTK_WIDGET (self->pane), !narrow || self->change_is_open);
  skerry_change_list_set_narrow (self->waiting_list, narrow);
  skerry_change_list_set_narrow (self->list, narrow);
  skerry_change_pane_set_narrow (self->pane, narrow);
}

static void
update_selection (SkerryChangeBrowser *self)
{
  gboolean waits = get_active_list (self) == self->waiting_list;

  skerry_change_list_set_active (self->waiting_list, waits);
  skerry_change_list_set_active (self->list, !waits);
  skerry_change_pane_show (self->pane, self->history, waits ? self->waiting : self->diff,
                           skerry_change_browser_get_selected (self));
  g_signal_emit (self, selected_signal, 0);
}

static void
update_headings (SkerryChangeBrowser *self)
{
  guint waiting = count_changes (self->waiting);
  guint count = count_changes (self->diff);
  guint risky = 0;
  guint undone = 0;

  for (guint i = 0; i < count; i++)
    {
      const SkerryChange *change = self->diff->changes->pdata[i];

      risky += change->risk != NULL && !change->is_undone;
      undone += change->is_undone;
    }

  g_autofree char *waits =
      g_strdup_printf (ngettext ("%u file waits for you", "%u files wait for you", waiting), waiting);
  g_autofree char *changes =
      undone == 0 ? g_strdup_printf (ngettext ("%u change", "%u changes", count), count)
                  : g_strdup_printf (ngettext ("%u change, %u undone", "%u changes, %u undone", count), count, undone);
  g_autofree char *risks =
      g_strdup_printf (ngettext ("%u can act outside the sandbox", "%u can act outside the sandbox", risky), risky);

  gtk_label_set_label (self->waiting_label, waits);
  gtk_widget_set_visible (self->waiting_section, waiting > 0);
  gtk_widget_set_visible (self->answer_button, waiting > 1);
  skerry_show_text (self->count_label, count > 0 ? changes : self->diff != NULL ? _ ("No other changes") : NULL);
  skerry_show_text (self->risk_label, risky > 0 ? risks : NULL);
  adw_bin_set_child (self->totals, count > 0 ? skerry_line_counts_new (self->diff->added, self->diff->removed) : NULL);
}

static void
replace_diff (SkerryDiff **place, SkerryDiff *diff)
{
  g_autoptr (SkerryDiff) previous = *place;

  *place = diff != NULL ? skerry_diff_ref (diff) : NULL;
}

void
skerry_change_browser_show (SkerryChangeBrowser *self, SkerryHistory *history, SkerryDiff *waiting, SkerryDiff *diff,
                            const char *note)
{
  g_set_object (&self->history, history);
  replace_diff (&self->waiting, waiting);
  replace_diff (&self->diff, diff);
  self->reads_diff &= count_changes (diff) > 0;
  skerry_change_list_set_diff (self->waiting_list, waiting);
  skerry_change_list_set_diff (self->list, diff);
  skerry_show_text (self->note_label, note);
  update_headings (self);
  update_selection (self);
  self->change_is_open &= skerry_change_browser_get_selected (self) != NULL;
  update_layout (self);
}

void
skerry_change_browser_focus_list (SkerryChangeBrowser *self)
{
  self->change_is_open = FALSE;
  update_layout (self);
  if (gtk_widget_get_focus_child (GTK_WIDGET (get_active_list (self))) == NULL)
    gtk_widget_child_focus (GTK_WIDGET (get_active_list (self)), GTK_DIR_TAB_FORWARD);
}

static void
selected_cb (SkerryChangeBrowser *self, SkerryChangeList *list)
{
  self->reads_diff = list == self->list;
  update_selection (self);
}

static void
activated_cb (SkerryChangeBrowser *self, SkerryChangeList *list)
{
  selected_cb (self, list);
  self->change_is_open = TRUE;
  update_layout (self);
  if (skerry_breakpoint_get_narrow (self->breakpoint))
    gtk_widget_child_focus (GTK_WIDGET (self->pane), GTK_DIR_TAB_FORWARD);
}

static void
back_activated (GtkWidget *widget, const char *action, GVariant *parameter)
{
  skerry_change_browser_focus_list (SKERRY_CHANGE_BROWSER (widget));
}

static void
skerry_change_browser_finalize (GObject *object)
{
  SkerryChangeBrowser *self = SKERRY_CHANGE_BROWSER (object);

  g_clear_object (&self->history);
  g_clear_pointer (&self->waiting, skerry_diff_unref);
  g_clear_pointer (&self->diff, skerry_diff_unref);
  G_OBJECT_CLASS (skerry_change_browser_parent_class)->finalize (object);
}

static void
skerry_change_browser_class_init (SkerryChangeBrowserClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = skerry_change_browser_finalize;
  selected_signal =
      g_signal_new ("selected", SKERRY_TYPE_CHANGE_BROWSER, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
  gtk_widget_class_install_action (widget_class, "changes.back", NULL, back_activated);

  g_type_ensure (SKERRY_TYPE_CHANGE_LIST);
  g_type_ensure (SKERRY_TYPE_CHANGE_PANE);
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-change-browser.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryChangeBrowser, breakpoint);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangeBrowser, list_side);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangeBrowser, waiting_section);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangeBrowser, waiting_label);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangeBrowser, answer_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangeBrowser, waiting_list);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangeBrowser, count_label);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangeBrowser, totals);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangeBrowser, note_label);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangeBrowser, risk_label);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangeBrowser, list);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangeBrowser, divider);
  gtk_widget_class_bind_template_child (widget_class, SkerryChangeBrowser, pane);
  gtk_widget_class_bind_template_callback (widget_class, update_layout);
  gtk_widget_class_bind_template_callback (widget_class, selected_cb);
  gtk_widget_class_bind_template_callback (widget_class, activated_cb);
}

static void
skerry_change_browser_init (SkerryChangeBrowser *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  skerry_change_list_limit_height (self->waiting_list, MAX_WAITING_HEIGHT);
}
