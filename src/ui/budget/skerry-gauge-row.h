#pragma once

#include "gateway/budget/skerry-spending.h"
#include "ui/common/rows/skerry-control-row.h"

/* Today's use of one limit, as text and as a bar, with Add once the limit is near. */
#define SKERRY_TYPE_GAUGE_ROW (skerry_gauge_row_get_type ())
G_DECLARE_FINAL_TYPE (SkerryGaugeRow, skerry_gauge_row, SKERRY, GAUGE_ROW, SkerryControlRow)

/* @text says what is used. The budget of @spender must last until the next call. */
void skerry_gauge_row_show (SkerryGaugeRow *self, SkerrySpender spender, const SkerryGauge *gauge, const char *text);
