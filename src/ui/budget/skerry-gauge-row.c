#include "config.h"

#include "ui/budget/skerry-gauge-row.h"

#include <glib/gi18n.h>

#include "service/alerts/skerry-budget-alerts.h"
#include "ui/common/skerry-widgets.h"

struct _SkerryGaugeRow
{
  SkerryControlRow parent_instance;

  GtkProgressBar *bar;
  GtkButton *add_button;
  SkerrySpender spender;
  SkerryGauge gauge;
};

G_DEFINE_FINAL_TYPE (SkerryGaugeRow, skerry_gauge_row, SKERRY_TYPE_CONTROL_ROW)

static void
add_clicked_cb (SkerryGaugeRow *self)
{
  SkerryGauge gauge = self->gauge;

  skerry_spender_add (self->spender, &gauge, skerry_spender_get_offer (self->spender, &gauge));
}

static void
skerry_gauge_row_class_init (SkerryGaugeRowClass *klass)
{
}

static void
skerry_gauge_row_init (SkerryGaugeRow *self)
{
  self->bar = g_object_new (GTK_TYPE_PROGRESS_BAR, "valign", GTK_ALIGN_CENTER, NULL);
  self->add_button = g_object_new (GTK_TYPE_BUTTON, "valign", GTK_ALIGN_CENTER, "margin-end", 6, "tooltip-text",
                                   _ ("For today only"), NULL);
  adw_preferences_row_set_use_markup (ADW_PREFERENCES_ROW (self), FALSE);
  gtk_widget_add_css_class (GTK_WIDGET (self), "field");
  gtk_widget_add_css_class (GTK_WIDGET (self), "gauge");
  adw_action_row_add_suffix (ADW_ACTION_ROW (self), GTK_WIDGET (self->add_button));
  adw_action_row_add_suffix (ADW_ACTION_ROW (self), GTK_WIDGET (self->bar));
  g_signal_connect_swapped (self->add_button, "clicked", G_CALLBACK (add_clicked_cb), self);
}

void
skerry_gauge_row_show (SkerryGaugeRow *self, SkerrySpender spender, const SkerryGauge *gauge, const char *text)
{
  SkerryBudgetState state = skerry_gauge_get_state (gauge);
  g_autofree char *label = skerry_dup_add_label (spender, gauge);
  GtkWidget *bar = GTK_WIDGET (self->bar);

  self->spender = spender;
  self->gauge = *gauge;
  adw_action_row_set_subtitle (ADW_ACTION_ROW (self), text);
  gtk_button_set_label (self->add_button, label);
  gtk_widget_set_visible (GTK_WIDGET (self->add_button), state != SKERRY_BUDGET_NORMAL);

  gtk_progress_bar_set_fraction (self->bar, gauge->allowed > 0 ? MIN (gauge->used / gauge->allowed, 1) : 1);
  gtk_widget_set_visible (bar, !isinf (gauge->allowed));
  (state == SKERRY_BUDGET_WARNED ? gtk_widget_add_css_class : gtk_widget_remove_css_class) (bar, "near");
  (state == SKERRY_BUDGET_REACHED ? gtk_widget_add_css_class : gtk_widget_remove_css_class) (bar, "reached");
  skerry_widget_name (bar, "%s", adw_preferences_row_get_title (ADW_PREFERENCES_ROW (self)));
}
