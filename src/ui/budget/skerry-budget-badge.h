#pragma once

#include <adwaita.h>

/* Beside the name of its "sandbox", which may be NULL: what is used of a limit that is near or reached. Otherwise it is
 * hidden. */
#define SKERRY_TYPE_BUDGET_BADGE (skerry_budget_badge_get_type ())
G_DECLARE_FINAL_TYPE (SkerryBudgetBadge, skerry_budget_badge, SKERRY, BUDGET_BADGE, AdwBin)
