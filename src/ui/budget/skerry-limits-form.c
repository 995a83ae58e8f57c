#include "config.h"

#include "ui/budget/skerry-limits-form.h"

#include <glib/gi18n.h>

#include "ui/budget/skerry-limits-group.h"
#include "ui/common/skerry-core.h"

struct _SkerryLimitsForm
{
  SkerryForm parent_instance;

  SkerryLimitsGroup *group;
  SkerryBudget *budget;
};

G_DEFINE_FINAL_TYPE (SkerryLimitsForm, skerry_limits_form, SKERRY_TYPE_FORM)

static void
skerry_limits_form_submit (SkerryForm *form)
{
  SkerryLimitsForm *self = SKERRY_LIMITS_FORM (form);
  SkerrySpender spender = { skerry_get_ledger (), self->budget };
  SkerryLimits limits = skerry_spender_get_limits (spender);

  if (!skerry_limits_group_save (self->group, &limits))
    {
      skerry_form_reject (self);
      return;
    }
  skerry_spender_set_limits (spender, limits);
  skerry_form_finish (self, NULL, NULL);
}

static void
skerry_limits_form_finalize (GObject *object)
{
  g_clear_object (&SKERRY_LIMITS_FORM (object)->budget);
  G_OBJECT_CLASS (skerry_limits_form_parent_class)->finalize (object);
}

static void
skerry_limits_form_class_init (SkerryLimitsFormClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_limits_form_finalize;
  SKERRY_FORM_CLASS (klass)->submit = skerry_limits_form_submit;
}

static void
skerry_limits_form_init (SkerryLimitsForm *self)
{
  self->group = g_object_new (SKERRY_TYPE_LIMITS_GROUP, "description",
                              _ ("At a limit, the work pauses until you add to it or the day ends."), NULL);
  adw_preferences_page_add (ADW_PREFERENCES_PAGE (self), ADW_PREFERENCES_GROUP (self->group));
}

void
skerry_limits_form_present (GtkWidget *parent, SkerryBudget *budget)
{
  SkerryLimitsForm *self = g_object_new (SKERRY_TYPE_LIMITS_FORM, NULL);

  g_set_object (&self->budget, budget);
  skerry_limits_group_load (self->group, skerry_spender_get_limits ((SkerrySpender){ skerry_get_ledger (), budget }));
  skerry_form_present (self, parent, budget != NULL ? _ ("Sandbox’s Budget") : _ ("Budget for All Sandboxes"),
                       _ ("_Save"));
}
