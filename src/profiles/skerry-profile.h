#pragma once

#include "profiles/skerry-profile-snapshot.h"

/* One item of SkerryProfiles, updated in place, for the main thread.
 *
 * Properties, all read-only: id, name, description, emoji, picture (GBytes or NULL), summary, enabled, locked (it is
 * the administrator's), deletable.
 * Signal "changed": anything in its draft or snapshot did. */
#define SKERRY_TYPE_PROFILE (skerry_profile_get_type ())
G_DECLARE_FINAL_TYPE (SkerryProfile, skerry_profile, SKERRY, PROFILE, GObject)

const char *skerry_profile_get_id (SkerryProfile *self);
const char *skerry_profile_get_name (SkerryProfile *self);
const char *skerry_profile_get_emoji (SkerryProfile *self);
GBytes *skerry_profile_get_picture (SkerryProfile *self);
gboolean skerry_profile_get_enabled (SkerryProfile *self);
gboolean skerry_profile_get_locked (SkerryProfile *self);
gboolean skerry_profile_get_deletable (SkerryProfile *self);

/* Valid until the next change. Take a reference to keep it. */
SkerryProfileSnapshot *skerry_profile_get_snapshot (SkerryProfile *self);
/* To edit and give to skerry_profiles_save_async(). */
SkerryProfileDraft *skerry_profile_dup_draft (SkerryProfile *self);
