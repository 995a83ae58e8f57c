#include "ui/budget/skerry-limits-group.h"

#include "ui/budget/skerry-limit-row.h"

struct _SkerryLimitsGroup
{
  AdwPreferencesGroup parent_instance;
  SkerryLimitRow *rows[SKERRY_N_UNITS];
};

G_DEFINE_FINAL_TYPE (SkerryLimitsGroup, skerry_limits_group, ADW_TYPE_PREFERENCES_GROUP)

static void
skerry_limits_group_class_init (SkerryLimitsGroupClass *klass)
{
}

static void
skerry_limits_group_init (SkerryLimitsGroup *self)
{
  for (SkerryUnit unit = 0; unit < SKERRY_N_UNITS; unit++)
    {
      self->rows[unit] = skerry_limit_row_new (unit);
      adw_preferences_group_add (ADW_PREFERENCES_GROUP (self), GTK_WIDGET (self->rows[unit]));
    }
}

void
skerry_limits_group_load (SkerryLimitsGroup *self, SkerryLimits limits)
{
  for (SkerryUnit unit = 0; unit < SKERRY_N_UNITS; unit++)
    skerry_limit_row_load (self->rows[unit], limits);
}

void
skerry_limits_group_refresh (SkerryLimitsGroup *self, SkerryLimits limits)
{
  for (SkerryUnit unit = 0; unit < SKERRY_N_UNITS; unit++)
    if (!skerry_limit_row_is_changed (self->rows[unit]))
      skerry_limit_row_load (self->rows[unit], limits);
}

gboolean
skerry_limits_group_save (SkerryLimitsGroup *self, SkerryLimits *limits)
{
  gboolean valid = TRUE;

  for (SkerryUnit unit = 0; unit < SKERRY_N_UNITS; unit++)
    if (skerry_limit_row_is_changed (self->rows[unit]))
      valid &= skerry_limit_row_save (self->rows[unit], limits);
  return valid;
}
