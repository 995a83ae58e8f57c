#include "config.h"

#include "ui/budget/skerry-budget-badge.h"

#include <glib/gi18n.h>

#include "gateway/budget/skerry-spending.h"
#include "sandboxes/skerry-sandbox.h"
#include "ui/common/skerry-widgets.h"

struct _SkerryBudgetBadge
{
  AdwBin parent_instance;

  GtkLabel *label;
  GSignalGroup *budget_signals;
};

G_DEFINE_FINAL_TYPE (SkerryBudgetBadge, skerry_budget_badge, ADW_TYPE_BIN)

static void
update (SkerryBudgetBadge *self, SkerryBudget *budget)
{
  /* While the work waits, the banner says the same. */
  gboolean shows =
      budget != NULL && skerry_budget_get_state (budget) != SKERRY_BUDGET_NORMAL && !skerry_budget_get_waiting (budget);

  gtk_widget_set_visible (GTK_WIDGET (self), shows);
  if (!shows)
    return;

  SkerryGauge gauge = skerry_budget_get_nearest (budget);
  g_autofree char *amounts = skerry_gauge_describe (&gauge);
  g_autofree char *tooltip =
      g_strdup_printf (gauge.is_total ? _ ("All sandboxes today: %s") : _ ("Today: %s"), amounts);
  g_autofree char *text = skerry_gauge_get_state (&gauge) == SKERRY_BUDGET_REACHED
                              ? g_strdup (_ ("Budget reached"))
                              : g_strdup_printf (_ ("%d%% of budget"), (int) (100 * gauge.used / gauge.allowed));

  skerry_show_badge (self->label, text, "warning");
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->label), tooltip);
}

static void
skerry_budget_badge_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  SkerryBudgetBadge *self = SKERRY_BUDGET_BADGE (object);
  SkerrySandbox *sandbox = g_value_get_object (value);
  SkerryBudget *budget = sandbox != NULL ? skerry_sandbox_get_budget (sandbox) : NULL;

  g_signal_group_set_target (self->budget_signals, budget);
  update (self, budget);
}

static void
skerry_budget_badge_dispose (GObject *object)
{
  g_clear_object (&SKERRY_BUDGET_BADGE (object)->budget_signals);
  G_OBJECT_CLASS (skerry_budget_badge_parent_class)->dispose (object);
}

static void
skerry_budget_badge_class_init (SkerryBudgetBadgeClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->set_property = skerry_budget_badge_set_property;
  object_class->dispose = skerry_budget_badge_dispose;
  g_object_class_install_property (object_class, 1,
                                   g_param_spec_object ("sandbox", NULL, NULL, SKERRY_TYPE_SANDBOX, G_PARAM_WRITABLE));
}

static void
skerry_budget_badge_init (SkerryBudgetBadge *self)
{
  self->label = g_object_new (GTK_TYPE_LABEL, "valign", GTK_ALIGN_CENTER, "ellipsize", PANGO_ELLIPSIZE_END,
                              "width-chars", 13, NULL);
  adw_bin_set_child (ADW_BIN (self), GTK_WIDGET (self->label));
  self->budget_signals = g_signal_group_new (SKERRY_TYPE_BUDGET);
  g_signal_group_connect_swapped (self->budget_signals, "changed", G_CALLBACK (update), self);
  update (self, NULL);
}
