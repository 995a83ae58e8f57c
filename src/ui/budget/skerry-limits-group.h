#pragma once

#include <adwaita.h>

#include "gateway/budget/skerry-spending.h"

/* The fields for a budget's two limits, in the wizard and in a dialog. */
#define SKERRY_TYPE_LIMITS_GROUP (skerry_limits_group_get_type ())
G_DECLARE_FINAL_TYPE (SkerryLimitsGroup, skerry_limits_group, SKERRY, LIMITS_GROUP, AdwPreferencesGroup)

void skerry_limits_group_load (SkerryLimitsGroup *self, SkerryLimits limits);
/* Loads only the fields that the user has left alone, after the limits were changed elsewhere. */
void skerry_limits_group_refresh (SkerryLimitsGroup *self, SkerryLimits limits);
/* Changes in @limits those that the user has changed, or shows an error and returns FALSE. */
gboolean skerry_limits_group_save (SkerryLimitsGroup *self, SkerryLimits *limits);
