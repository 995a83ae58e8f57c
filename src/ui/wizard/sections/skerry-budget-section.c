#include "config.h"

#include "ui/wizard/sections/skerry-budget-section.h"

#include <glib/gi18n.h>

#include "ui/budget/skerry-limits-group.h"
#include "ui/common/skerry-core.h"

struct _SkerryBudgetSection
{
  SkerrySection parent_instance;

  SkerryLimitsGroup *group;
  SkerryBudget *edited;
  SkerryLimits loaded;
};

G_DEFINE_FINAL_TYPE (SkerryBudgetSection, skerry_budget_section, SKERRY_TYPE_SECTION)

static void
explain (SkerryBudgetSection *self)
{
  SkerryLimits total = skerry_spender_get_limits ((SkerrySpender){ skerry_get_ledger (), NULL });
  g_autofree char *dollars = skerry_format_dollars (total.dollars);
  g_autofree char *together =
      !isinf (total.dollars) ? g_strdup_printf (_ ("All sandboxes together may spend %s a day."), dollars) : NULL;
  g_autofree char *text =
      g_strjoin (" ", _ ("At a limit, the work pauses until you add to it or the day ends."), together, NULL);

  adw_preferences_group_set_description (ADW_PREFERENCES_GROUP (self->group), text);
}

static void
ledger_changed_cb (SkerryBudgetSection *self)
{
  SkerryLimits now = self->edited != NULL ? skerry_budget_get_limits (self->edited) : self->loaded;

  explain (self);
  if (now.dollars == self->loaded.dollars && now.tokens == self->loaded.tokens)
    return;
  self->loaded = now;
  skerry_limits_group_refresh (self->group, now);
}

static void
skerry_budget_section_load (SkerrySection *section, const SkerrySpec *spec, SkerrySandbox *edited)
{
  SkerryBudgetSection *self = SKERRY_BUDGET_SECTION (section);
  SkerryBudget *budget = edited != NULL ? skerry_sandbox_get_budget (edited) : NULL;

  g_set_object (&self->edited, budget);
  self->loaded = edited != NULL ? skerry_budget_get_limits (self->edited) : spec->budget;
  skerry_limits_group_load (self->group, self->loaded);
}

static gboolean
skerry_budget_section_save (SkerrySection *section, SkerrySpec *spec)
{
  SkerryBudgetSection *self = SKERRY_BUDGET_SECTION (section);

  spec->budget = self->loaded;
  return skerry_limits_group_save (self->group, &spec->budget);
}

static void
skerry_budget_section_finalize (GObject *object)
{
  g_clear_object (&SKERRY_BUDGET_SECTION (object)->edited);
  G_OBJECT_CLASS (skerry_budget_section_parent_class)->finalize (object);
}

static void
skerry_budget_section_class_init (SkerryBudgetSectionClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_budget_section_finalize;
  SKERRY_SECTION_CLASS (klass)->load = skerry_budget_section_load;
  SKERRY_SECTION_CLASS (klass)->save = skerry_budget_section_save;
}

static void
skerry_budget_section_init (SkerryBudgetSection *self)
{
  self->group = g_object_new (SKERRY_TYPE_LIMITS_GROUP, "title", _ ("Budget"), NULL);
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->group));
  g_signal_connect_object (skerry_get_ledger (), "changed", G_CALLBACK (ledger_changed_cb), self, G_CONNECT_SWAPPED);
  explain (self);
}

void
skerry_budget_section_apply (SkerryBudgetSection *self)
{
  SkerryLimits limits = self->loaded;

  if (self->edited != NULL && skerry_limits_group_save (self->group, &limits))
    skerry_budget_set_limits (self->edited, limits);
}
