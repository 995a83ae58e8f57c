#pragma once

#include <adwaita.h>

/* Says that set-up or the check of its "sandbox" is under way or went wrong, and is hidden otherwise. It activates
 * "detail.show-setup" or "detail.show-check". */
#define SKERRY_TYPE_SCRIPT_BADGE (skerry_script_badge_get_type ())
G_DECLARE_FINAL_TYPE (SkerryScriptBadge, skerry_script_badge, SKERRY, SCRIPT_BADGE, AdwBin)
