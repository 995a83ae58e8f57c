#include "config.h"

#include "ui/budget/skerry-budget-banner.h"

#include <glib/gi18n.h>

#include "sandboxes/skerry-sandbox.h"
#include "service/night/skerry-budget-alerts.h"

struct _SkerryBudgetBanner
{
  AdwBin parent_instance;

  GtkRevealer *revealer;
  GtkLabel *heading;
  GtkLabel *detail;
  GtkButton *add_button;

  SkerrySandbox *sandbox;
  GSignalGroup *budget_signals;
};

G_DEFINE_FINAL_TYPE (SkerryBudgetBanner, skerry_budget_banner, ADW_TYPE_BIN)

static gboolean
is_waiting (SkerryBudgetBanner *self)
{
  return self->sandbox != NULL && skerry_budget_get_waiting (skerry_sandbox_get_budget (self->sandbox));
}

static SkerrySpender
get_spender (SkerryBudgetBanner *self)
{
  return skerry_spender_of (skerry_sandbox_get_budget (self->sandbox));
}

static void
update (SkerryBudgetBanner *self)
{
  gtk_revealer_set_reveal_child (self->revealer, is_waiting (self));
  if (!is_waiting (self))
    return;

  SkerryGauge gauge = skerry_spender_get_nearest (get_spender (self));
  g_autofree char *heading = skerry_gauge_dup_heading (&gauge, skerry_sandbox_get_name (self->sandbox));
  g_autofree char *amounts = skerry_gauge_describe (&gauge);
  /* Translators: %s is what has been used, such as "$20.12 of $20". */
  g_autofree char *detail = g_strdup_printf (_ ("%s. The work has paused, and nothing is lost."), amounts);
  g_autofree char *label = skerry_dup_add_label (get_spender (self), &gauge);

  gtk_label_set_text (self->heading, heading);
  gtk_label_set_text (self->detail, detail);
  gtk_button_set_label (self->add_button, label);
}

/* The second click of a double click arrives while the banner slides away, and must not add again. */
static void
add_clicked_cb (SkerryBudgetBanner *self)
{
  if (!is_waiting (self))
    return;

  SkerryGauge gauge = skerry_spender_get_nearest (get_spender (self));

  skerry_spender_add (get_spender (self), &gauge, skerry_spender_get_offer (get_spender (self), &gauge));
}

static void
stop_clicked_cb (SkerryBudgetBanner *self)
{
  if (is_waiting (self))
    skerry_spender_stop (get_spender (self));
}

static void
skerry_budget_banner_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  SkerryBudgetBanner *self = SKERRY_BUDGET_BANNER (object);

  g_set_object (&self->sandbox, g_value_get_object (value));
  g_signal_group_set_target (self->budget_signals,
                             self->sandbox != NULL ? skerry_sandbox_get_budget (self->sandbox) : NULL);
  update (self);
}

static void
skerry_budget_banner_dispose (GObject *object)
{
  g_clear_object (&SKERRY_BUDGET_BANNER (object)->budget_signals);
  g_clear_object (&SKERRY_BUDGET_BANNER (object)->sandbox);
  G_OBJECT_CLASS (skerry_budget_banner_parent_class)->dispose (object);
}

static void
skerry_budget_banner_class_init (SkerryBudgetBannerClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->set_property = skerry_budget_banner_set_property;
  object_class->dispose = skerry_budget_banner_dispose;
  g_object_class_install_property (object_class, 1,
                                   g_param_spec_object ("sandbox", NULL, NULL, SKERRY_TYPE_SANDBOX, G_PARAM_WRITABLE));

  gtk_widget_class_set_template_from_resource (widget_class, "/io/github/skerry/Skerry/ui/skerry-budget-banner.ui");
  gtk_widget_class_bind_template_child (widget_class, SkerryBudgetBanner, revealer);
  gtk_widget_class_bind_template_child (widget_class, SkerryBudgetBanner, heading);
  gtk_widget_class_bind_template_child (widget_class, SkerryBudgetBanner, detail);
  gtk_widget_class_bind_template_child (widget_class, SkerryBudgetBanner, add_button);
  gtk_widget_class_bind_template_callback (widget_class, add_clicked_cb);
  gtk_widget_class_bind_template_callback (widget_class, stop_clicked_cb);
}

static void
skerry_budget_banner_init (SkerryBudgetBanner *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->budget_signals = g_signal_group_new (SKERRY_TYPE_BUDGET);
  g_signal_group_connect_swapped (self->budget_signals, "changed", G_CALLBACK (update), self);
}
