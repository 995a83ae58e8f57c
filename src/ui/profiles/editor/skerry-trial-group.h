#pragma once

#include "profiles/skerry-profile.h"

#include <adwaita.h>

/* Prepare Image with its status, and Test with its result. Its buttons activate "editor.prepare" and "editor.test",
 * since the settings must be saved first. */
#define SKERRY_TYPE_TRIAL_GROUP (skerry_trial_group_get_type ())
G_DECLARE_FINAL_TYPE (SkerryTrialGroup, skerry_trial_group, SKERRY, TRIAL_GROUP, AdwPreferencesGroup)

/* @profile is NULL until it has been created. */
void skerry_trial_group_update (SkerryTrialGroup *self, SkerryProfile *profile, gboolean unsaved, gboolean has_image);
void skerry_trial_group_prepare (SkerryTrialGroup *self);
void skerry_trial_group_test (SkerryTrialGroup *self);
