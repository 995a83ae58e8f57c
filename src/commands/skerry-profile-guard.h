#pragma once

#include "gateway/guard/skerry-guard.h"
#include "profiles/skerry-profile-snapshot.h"

/* A guard whose own rules are the profile's allowed hosts, and the answers that the user gave since. These
 * functions are for the main thread. */
SkerryGuard *skerry_profile_guard_new (SkerryStore *store, const char *profile, SkerryHostRules *shared_rules);
/* Applies what was added to the allowed hosts or taken from them since the last call, also in an earlier Skerry. */
void skerry_profile_guard_update (SkerryGuard *guard, SkerryStore *store, const SkerryProfileSnapshot *profile);
/* For a profile that is deleted. */
void skerry_profile_guard_forget (SkerryGuard *guard, SkerryStore *store, const char *profile);
