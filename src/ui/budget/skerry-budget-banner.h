#pragma once

#include <adwaita.h>

/* Offers Add and Stop while the work of its "sandbox", which may be NULL, has paused at a budget. */
#define SKERRY_TYPE_BUDGET_BANNER (skerry_budget_banner_get_type ())
G_DECLARE_FINAL_TYPE (SkerryBudgetBanner, skerry_budget_banner, SKERRY, BUDGET_BANNER, AdwBin)
