#pragma once

#include <adwaita.h>

#include "gateway/budget/skerry-usage.h"

/* A boxed list of usage, with a cost at the end of each row. It is filled in place, so the focus stays where it is. */
#define SKERRY_TYPE_USAGE_LIST (skerry_usage_list_get_type ())
G_DECLARE_FINAL_TYPE (SkerryUsageList, skerry_usage_list, SKERRY, USAGE_LIST, AdwPreferencesGroup)

/* Fills the row at @position, which may be the first after the end. With @is_legend it has the colour of that series.
 * With @model, it has a button that sets that model's price. */
void skerry_usage_list_set (SkerryUsageList *self, guint position, gboolean is_legend, const char *title,
                            const char *subtitle, const SkerryUsage *usage, const SkerryUsageRow *model);
void skerry_usage_list_truncate (SkerryUsageList *self, guint length);
