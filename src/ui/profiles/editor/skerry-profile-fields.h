#pragma once

#include "ui/profiles/editor/skerry-trial-group.h"

/* A profile's settings on three tabs, kept as they were typed. Signal "changed": the user changed one. */
#define SKERRY_TYPE_PROFILE_FIELDS (skerry_profile_fields_get_type ())
G_DECLARE_FINAL_TYPE (SkerryProfileFields, skerry_profile_fields, SKERRY, PROFILE_FIELDS, GtkBox)

/* @profile is NULL for a new one. */
void skerry_profile_fields_load (SkerryProfileFields *self, SkerryProfile *profile);
/* The settings as typed, or NULL after showing what is wrong with them. */
SkerryProfileDraft *skerry_profile_fields_check (SkerryProfileFields *self);
/* FALSE if @error is about no field on show. */
gboolean skerry_profile_fields_show_error (SkerryProfileFields *self, const GError *error);

gboolean skerry_profile_fields_get_env_set_changed (SkerryProfileFields *self);
/* FALSE on a plain SSH host. */
gboolean skerry_profile_fields_get_has_container (SkerryProfileFields *self);
SkerryTrialGroup *skerry_profile_fields_get_trial_group (SkerryProfileFields *self);
