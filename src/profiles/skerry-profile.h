#pragma once

#include "gateway/tokens/skerry-tokens.h"
#include "profiles/skerry-profile-snapshot.h"

/* One profile as the window shows it. SkerryProfiles owns it and updates it in place. Use it on the main thread only.
 *
 * Properties, all read-only: id, name, description, emoji, picture (GBytes or NULL), summary, enabled, locked (it is
 * the administrator's), deletable.
 * Signal "changed": anything in its draft or snapshot did. */
#define SKERRY_TYPE_PROFILE (skerry_profile_get_type ())
G_DECLARE_FINAL_TYPE (SkerryProfile, skerry_profile, SKERRY, PROFILE, GObject)

/* For SkerryProfiles, which updates a new profile before anyone else sees it. Takes @tokens. */
SkerryProfile *skerry_profile_new (SkerryTokens *tokens);
/* Takes @draft. While the profile is on, it keeps @server, which may be NULL, connected. */
void skerry_profile_update (SkerryProfile *self, SkerryProfileDraft *draft, SkerryProfileSnapshot *snapshot,
                            SkerryServer *server);
/* For a profile that has been deleted. */
void skerry_profile_release_server (SkerryProfile *self);

const char *skerry_profile_get_id (SkerryProfile *self);
const char *skerry_profile_get_name (SkerryProfile *self);
const char *skerry_profile_get_emoji (SkerryProfile *self);
GBytes *skerry_profile_get_picture (SkerryProfile *self);
gboolean skerry_profile_get_enabled (SkerryProfile *self);
gboolean skerry_profile_get_locked (SkerryProfile *self);
gboolean skerry_profile_get_deletable (SkerryProfile *self);
SkerryTokens *skerry_profile_get_tokens (SkerryProfile *self);

/* Valid until the next change. Take a reference to keep it. */
SkerryProfileSnapshot *skerry_profile_get_snapshot (SkerryProfile *self);
/* To edit and give to skerry_profiles_save_async(). */
SkerryProfileDraft *skerry_profile_dup_draft (SkerryProfile *self);
