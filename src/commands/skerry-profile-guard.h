#pragma once

#include "gateway/guard/skerry-guard.h"
#include "profiles/skerry-profile-snapshot.h"
#include "runtime/skerry-runtime.h"

/* A guard whose own rules are the profile's allowed hosts, and the answers that the user gave since. These
 * functions are for the main thread. */
SkerryGuard *skerry_profile_guard_new (SkerryStore *store, const char *profile, SkerryHostRules *shared_rules);
/* Applies what was added to the allowed hosts or taken from them since the last call, also in an earlier Skerry. */
void skerry_profile_guard_update (SkerryGuard *guard, SkerryStore *store, const SkerryProfileSnapshot *profile);
/* A container of @image now uses the guard. The image is asked for its package sources once, when a connection first
 * needs them, so a command that uses no network never waits for that. */
void skerry_profile_guard_follow_image (SkerryGuard *guard, SkerryRuntime *runtime, const char *image);
/* For a profile that is deleted. */
void skerry_profile_guard_forget (SkerryGuard *guard, SkerryStore *store, const char *profile);
