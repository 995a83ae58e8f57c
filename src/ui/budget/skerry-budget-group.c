#include "ui/budget/skerry-budget-group.h"

#include "ui/budget/skerry-gauge-row.h"
#include "ui/budget/skerry-limits-form.h"
#include "ui/budget/skerry-price-form.h"
#include "ui/common/skerry-core.h"

struct _SkerryBudgetGroup
{
  AdwPreferencesGroup parent_instance;

  SkerryGaugeRow *dollars_row;
  SkerryGaugeRow *tokens_row;
  SkerryGaugeRow *total_row;
  AdwActionRow *unpriced_row;
  AdwActionRow *limits_row;

  SkerryBudget *budget;
  SkerryUsageRow *unpriced; /* Today's most used model that still has no price. */
};

G_DEFINE_FINAL_TYPE (SkerryBudgetGroup, skerry_budget_group, ADW_TYPE_PREFERENCES_GROUP)

static SkerrySpender
get_spender (SkerryBudgetGroup *self)
{
  return (SkerrySpender){ skerry_get_ledger (), self->budget };
}

static void
show_dollars (SkerryBudgetGroup *self)
{
  SkerrySpender spender = get_spender (self);
  SkerryUsage today = skerry_ledger_get_today (spender.ledger, skerry_spender_get_account (spender));
  SkerryGauge gauge = skerry_spender_get_gauge (spender, SKERRY_UNIT_DOLLARS);
  g_autofree char *text = skerry_format_cost_share (gauge.used, gauge.allowed, (double) today.unpriced_tokens);

  skerry_gauge_row_show (self->dollars_row, spender, &gauge, text);
}

static void
show_gauge (SkerryBudgetGroup *self, SkerryGaugeRow *row, SkerryGauge gauge, gboolean visible)
{
  g_autofree char *text = skerry_gauge_describe (&gauge);

  skerry_gauge_row_show (row, get_spender (self), &gauge, text);
  gtk_widget_set_visible (GTK_WIDGET (row), visible);
}

static void
show_unpriced (SkerryBudgetGroup *self)
{
  SkerryLedger *ledger = skerry_get_ledger ();
  g_autoptr (GPtrArray) rows =
      skerry_ledger_dup_rows (ledger, skerry_spender_get_account (get_spender (self)), skerry_ledger_get_day (ledger));
  const SkerryUsageRow *most = NULL;

  for (guint i = 0; i < rows->len; i++)
    {
      const SkerryUsageRow *row = rows->pdata[i];

      if (row->usage.unpriced_tokens > (most != NULL ? most->usage.unpriced_tokens : 0) &&
          skerry_ledger_find_price (ledger, row->provider, row->model) == NULL)
        most = row;
    }

  g_autofree char *name = most != NULL ? g_strconcat (most->provider, "/", most->model, NULL) : NULL;

  g_clear_pointer (&self->unpriced, skerry_usage_row_free);
  self->unpriced = most != NULL ? skerry_usage_row_copy (most) : NULL;
  g_object_set (self->unpriced_row, "subtitle", name ?: "", "visible", most != NULL, NULL);
}

static void
show_limits (SkerryBudgetGroup *self)
{
  SkerryLimits limits = skerry_spender_get_limits (get_spender (self));
  g_autofree char *text = skerry_format_budget (limits.dollars, limits.tokens);

  adw_action_row_set_subtitle (self->limits_row, text);
}

static void
update (SkerryBudgetGroup *self)
{
  if (!gtk_widget_get_mapped (GTK_WIDGET (self)))
    return;

  SkerryGauge tokens = skerry_spender_get_gauge (get_spender (self), SKERRY_UNIT_TOKENS);
  SkerryGauge nearest = skerry_spender_get_nearest (get_spender (self));

  show_dollars (self);
  show_gauge (self, self->tokens_row, tokens, tokens.used > 0 || tokens.allowed == 0);
  show_gauge (self, self->total_row, nearest,
              self->budget != NULL && nearest.is_total && skerry_gauge_get_state (&nearest) != SKERRY_BUDGET_NORMAL);
  show_unpriced (self);
  show_limits (self);
}

static void
change_clicked_cb (SkerryBudgetGroup *self)
{
  skerry_limits_form_present (GTK_WIDGET (self), self->budget);
}

static void
price_clicked_cb (SkerryBudgetGroup *self)
{
  skerry_price_form_present (GTK_WIDGET (self), self->unpriced->provider, self->unpriced->model);
}

static void
skerry_budget_group_map (GtkWidget *widget)
{
  GTK_WIDGET_CLASS (skerry_budget_group_parent_class)->map (widget);
  update (SKERRY_BUDGET_GROUP (widget));
}

static void
skerry_budget_group_finalize (GObject *object)
{
  SkerryBudgetGroup *self = SKERRY_BUDGET_GROUP (object);

  g_clear_object (&self->budget);
  g_clear_pointer (&self->unpriced, skerry_usage_row_free);
  G_OBJECT_CLASS (skerry_budget_group_parent_class)->finalize (object);
}

static void
skerry_budget_group_class_init (SkerryBudgetGroupClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = skerry_budget_group_finalize;
  widget_class->map = skerry_budget_group_map;

  g_type_ensure (SKERRY_TYPE_GAUGE_ROW);
  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-budget-group.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryBudgetGroup, dollars_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryBudgetGroup, tokens_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryBudgetGroup, total_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryBudgetGroup, unpriced_row);
  gtk_widget_class_bind_template_child (widget_class, SkerryBudgetGroup, limits_row);
  gtk_widget_class_bind_template_callback (widget_class, change_clicked_cb);
  gtk_widget_class_bind_template_callback (widget_class, price_clicked_cb);
}

static void
skerry_budget_group_init (SkerryBudgetGroup *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  /* After the budgets, which work out their nearest limit on the same signal. */
  g_signal_connect_object (skerry_get_ledger (), "changed", G_CALLBACK (update), self,
                           G_CONNECT_SWAPPED | G_CONNECT_AFTER);
}

void
skerry_budget_group_set_budget (SkerryBudgetGroup *self, SkerryBudget *budget)
{
  g_set_object (&self->budget, budget);
  update (self);
}
