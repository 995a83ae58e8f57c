#pragma once

#include "ui/wizard/skerry-section.h"

/* The profile to inherit from, and the user's own setup.
 * Signal "chosen" (SkerryProfileSnapshot * or NULL): the user chose another. */
#define SKERRY_TYPE_PROFILE_SECTION (skerry_profile_section_get_type ())
G_DECLARE_FINAL_TYPE (SkerryProfileSection, skerry_profile_section, SKERRY, PROFILE_SECTION, SkerrySection)
