#pragma once

#include <adwaita.h>

/* The user's own prices, as a group in Preferences that adds, changes and removes them. */
#define SKERRY_TYPE_PRICES_GROUP (skerry_prices_group_get_type ())
G_DECLARE_FINAL_TYPE (SkerryPricesGroup, skerry_prices_group, SKERRY, PRICES_GROUP, AdwPreferencesGroup)
