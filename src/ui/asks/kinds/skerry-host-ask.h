#pragma once

#include "profiles/skerry-profile.h"
#include "sandboxes/skerry-sandbox.h"
#include "ui/asks/skerry-ask.h"

/* Asks about the hosts that a sandbox, or the commands of a profile, want to reach, in one list. */
#define SKERRY_TYPE_HOST_ASK (skerry_host_ask_get_type ())
G_DECLARE_FINAL_TYPE (SkerryHostAsk, skerry_host_ask, SKERRY, HOST_ASK, SkerryAsk)

SkerryAsk *skerry_host_ask_new (SkerrySandbox *sandbox);
SkerryAsk *skerry_host_ask_new_for_profile (SkerryProfile *profile);
