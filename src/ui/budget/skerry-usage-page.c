#include "config.h"

#include "ui/budget/skerry-usage-page.h"

#include <glib/gi18n.h>

#include "base/skerry-times.h"
#include "ui/budget/skerry-budget-group.h"
#include "ui/budget/skerry-usage-list.h"
#include "ui/budget/skerry-usage-series.h"
#include "ui/common/skerry-core.h"

/* A looping agent changes the ledger many times a second. */
#define GATHER_MS 500
/* Code in a sandbox chooses the names of models, so there can be any number. */
#define MAX_SERIES 50
#define MAX_SERIES_A_DAY 5

struct _SkerryUsagePage
{
  SkerryPage parent_instance;

  GtkWidget *chart_group;
  GtkToggleButton *tokens_button;
  GtkToggleButton *models_button;
  SkerryDayChart *chart;
  SkerryUsageList *legend;
  SkerryUsageList *days;
  GtkWidget *empty_group;

  GDateTime *today;
  GPtrArray *series;
  gboolean has_chosen_unit;
  guint timeout;
};

G_DEFINE_FINAL_TYPE (SkerryUsagePage, skerry_usage_page, SKERRY_TYPE_PAGE)

static SkerryUnit
get_unit (SkerryUsagePage *self)
{
  return gtk_toggle_button_get_active (self->tokens_button) ? SKERRY_UNIT_TOKENS : SKERRY_UNIT_DOLLARS;
}

/* Of the series from @first on: on @day, or on all days if that is negative. */
static SkerryUsage
sum_series (SkerryUsagePage *self, guint first, int day)
{
  SkerryUsage sum = { 0 };

  for (guint i = first; i < self->series->len; i++)
    {
      const SkerryUsageSeries *series = self->series->pdata[i];

      skerry_usage_add (&sum, day < 0 ? &series->total : &series->days[day]);
    }
  return sum;
}

static char *
dup_amount (SkerryUsagePage *self, const SkerryUsage *usage)
{
  if (get_unit (self) == SKERRY_UNIT_DOLLARS)
    return skerry_usage_dup_cost (usage);
  return skerry_format_amount (skerry_usage_get_amount (usage, SKERRY_UNIT_TOKENS), SKERRY_UNIT_TOKENS);
}

static char *
dup_day_title (SkerryUsagePage *self, guint day)
{
  g_autoptr (GDateTime) date = g_date_time_add_days (self->today, -(int) day);

  return day == 0 ? g_strdup (_ ("Today")) : skerry_format_day (skerry_date_time_to_us (date));
}

static void
append_share (SkerryUsagePage *self, GString *text, const char *separator, const char *title, const SkerryUsage *usage)
{
  g_autofree char *amount = dup_amount (self, usage);

  if (usage->requests > 0)
    g_string_append_printf (text, "%s%s: %s", text->len > 0 ? separator : "", title, amount);
}

/* What a bar is made of. */
static char *
dup_shares (SkerryUsagePage *self, guint day, const char *separator)
{
  GString *text = g_string_new (NULL);
  guint next = 0;

  for (guint named = 0; next < self->series->len && named < MAX_SERIES_A_DAY; next++)
    {
      const SkerryUsageSeries *series = self->series->pdata[next];

      append_share (self, text, separator, series->title, &series->days[day]);
      named += series->days[day].requests > 0;
    }

  SkerryUsage rest = sum_series (self, next, (int) day);

  append_share (self, text, separator, _ ("Others"), &rest);
  return g_string_free (text, FALSE);
}

static char *
describe_day_cb (SkerryUsagePage *self, guint day)
{
  g_autofree char *title = dup_day_title (self, day);
  g_autofree char *shares = dup_shares (self, day, "\n");

  return *shares != '\0' ? g_strjoin ("\n", title, shares, NULL) : NULL;
}

static void
show_chart (SkerryUsagePage *self)
{
  SkerryUsage total = sum_series (self, 0, -1);
  g_autofree char *cost = skerry_usage_dup_cost (&total);
  g_autofree char *counts = skerry_usage_describe (&total);
  /* Translators: a cost, then tokens and requests. */
  g_autofree char *summary = g_strdup_printf (_ ("Cost: %s · %s"), cost, counts);

  skerry_day_chart_reset (self->chart, get_unit (self), self->today);
  for (guint i = 0; i < self->series->len; i++)
    for (guint day = 0; day < SKERRY_CHART_DAYS; day++)
      skerry_day_chart_add (self->chart, day, i,
                            skerry_usage_get_amount (&((SkerryUsageSeries *) self->series->pdata[i])->days[day],
                                                     get_unit (self)));
  adw_preferences_group_set_description (ADW_PREFERENCES_GROUP (self->chart_group), summary);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->chart), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, summary, -1);
}

static void
show_legend (SkerryUsagePage *self)
{
  gboolean by_model = gtk_toggle_button_get_active (self->models_button);
  guint count = 0;

  for (; count < MIN (self->series->len, MAX_SERIES); count++)
    {
      const SkerryUsageSeries *series = self->series->pdata[count];
      g_autofree char *subtitle = skerry_usage_describe (&series->total);

      skerry_usage_list_set (self->legend, count, TRUE, series->title, subtitle, &series->total,
                             by_model ? series->latest : NULL);
    }
  if (count < self->series->len)
    {
      SkerryUsage rest = sum_series (self, count, -1);
      g_autofree char *subtitle = skerry_usage_describe (&rest);

      skerry_usage_list_set (self->legend, count++, TRUE, _ ("Others"), subtitle, &rest, NULL);
    }
  skerry_usage_list_truncate (self->legend, count);
}

static void
show_days (SkerryUsagePage *self)
{
  guint count = 0;

  for (guint day = 0; day < SKERRY_CHART_DAYS; day++)
    {
      SkerryUsage sum = sum_series (self, 0, (int) day);

      if (sum.requests == 0)
        continue;

      g_autofree char *title = dup_day_title (self, day);
      g_autofree char *shares = dup_shares (self, day, " · ");

      skerry_usage_list_set (self->days, count++, FALSE, title, shares, &sum, NULL);
    }
  skerry_usage_list_truncate (self->days, count);
}

static void
update (SkerryUsagePage *self)
{
  g_clear_pointer (&self->today, g_date_time_unref);
  g_clear_pointer (&self->series, g_ptr_array_unref);
  self->today = g_date_time_new_now_local ();
  self->series = skerry_usage_series_list (skerry_get_ledger (), self->today,
                                           gtk_toggle_button_get_active (self->models_button), get_unit (self));

  gboolean is_empty = self->series->len == 0;

  gtk_widget_set_visible (self->empty_group, is_empty);
  gtk_widget_set_visible (self->chart_group, !is_empty);
  gtk_widget_set_visible (GTK_WIDGET (self->legend), !is_empty);
  gtk_widget_set_visible (GTK_WIDGET (self->days), !is_empty);
  show_chart (self);
  show_legend (self);
  show_days (self);

  /* With only local or unknown models, a chart of the cost would be blank. */
  if (!is_empty && !self->has_chosen_unit)
    {
      self->has_chosen_unit = TRUE;
      if (sum_series (self, 0, -1).dollars == 0)
        gtk_toggle_button_set_active (self->tokens_button, TRUE);
    }
}

static void
timeout_cb (gpointer data)
{
  SKERRY_USAGE_PAGE (data)->timeout = 0;
  update (data);
}

static void
ledger_changed_cb (SkerryUsagePage *self)
{
  if (self->timeout == 0 && gtk_widget_get_mapped (GTK_WIDGET (self)))
    self->timeout = g_timeout_add_once (GATHER_MS, timeout_cb, self);
}

static void
skerry_usage_page_map (GtkWidget *widget)
{
  update (SKERRY_USAGE_PAGE (widget));
  GTK_WIDGET_CLASS (skerry_usage_page_parent_class)->map (widget);
}

static void
skerry_usage_page_unmap (GtkWidget *widget)
{
  g_clear_handle_id (&SKERRY_USAGE_PAGE (widget)->timeout, g_source_remove);
  GTK_WIDGET_CLASS (skerry_usage_page_parent_class)->unmap (widget);
}

static void
skerry_usage_page_finalize (GObject *object)
{
  SkerryUsagePage *self = SKERRY_USAGE_PAGE (object);

  g_clear_pointer (&self->today, g_date_time_unref);
  g_clear_pointer (&self->series, g_ptr_array_unref);
  G_OBJECT_CLASS (skerry_usage_page_parent_class)->finalize (object);
}

static void
skerry_usage_page_class_init (SkerryUsagePageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = skerry_usage_page_finalize;
  widget_class->map = skerry_usage_page_map;
  widget_class->unmap = skerry_usage_page_unmap;

  g_type_ensure (SKERRY_TYPE_BUDGET_GROUP);
  g_type_ensure (SKERRY_TYPE_DAY_CHART);
  g_type_ensure (SKERRY_TYPE_USAGE_LIST);
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-usage-page.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryUsagePage, chart_group);
  gtk_widget_class_bind_template_child (widget_class, SkerryUsagePage, tokens_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryUsagePage, models_button);
  gtk_widget_class_bind_template_child (widget_class, SkerryUsagePage, chart);
  gtk_widget_class_bind_template_child (widget_class, SkerryUsagePage, legend);
  gtk_widget_class_bind_template_child (widget_class, SkerryUsagePage, days);
  gtk_widget_class_bind_template_child (widget_class, SkerryUsagePage, empty_group);
  gtk_widget_class_bind_template_callback (widget_class, describe_day_cb);
  gtk_widget_class_bind_template_callback (widget_class, update);
}

static void
skerry_usage_page_init (SkerryUsagePage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  g_signal_connect_object (skerry_get_ledger (), "changed", G_CALLBACK (ledger_changed_cb), self, G_CONNECT_SWAPPED);
}
