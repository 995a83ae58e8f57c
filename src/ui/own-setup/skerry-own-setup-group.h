#pragma once

#include <adwaita.h>

/* The rows of Info that sum up the instructions, skills and MCP servers of its "sandbox", and open their lists. It
 * reads no files while it is not on screen. */
#define SKERRY_TYPE_OWN_SETUP_GROUP (skerry_own_setup_group_get_type ())
G_DECLARE_FINAL_TYPE (SkerryOwnSetupGroup, skerry_own_setup_group, SKERRY, OWN_SETUP_GROUP, AdwPreferencesGroup)
