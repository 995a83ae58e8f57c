#pragma once

#include "gateway/budget/skerry-spending.h"
#include "ui/common/rows/skerry-control-row.h"

/* One of a budget's two limits, as an entry with a switch that lifts it. It must be in a list box. */
#define SKERRY_TYPE_LIMIT_ROW (skerry_limit_row_get_type ())
G_DECLARE_FINAL_TYPE (SkerryLimitRow, skerry_limit_row, SKERRY, LIMIT_ROW, SkerryControlRow)

SkerryLimitRow *skerry_limit_row_new (SkerryUnit unit);
void skerry_limit_row_load (SkerryLimitRow *self, SkerryLimits limits);
/* Whether it differs from what was loaded. */
gboolean skerry_limit_row_is_changed (SkerryLimitRow *self);
/* Puts its limit into @limits, or shows an error and returns FALSE. */
gboolean skerry_limit_row_save (SkerryLimitRow *self, SkerryLimits *limits);
