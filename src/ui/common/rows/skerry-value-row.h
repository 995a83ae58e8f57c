#pragma once

#include "ui/common/rows/skerry-control-row.h"

/* A row in plain text with an entry at its end. Unlike an AdwEntryRow it can show a placeholder beside its title, which
 * suits a value that is inherited when left blank. Property "placeholder". */
#define SKERRY_TYPE_VALUE_ROW (skerry_value_row_get_type ())
G_DECLARE_FINAL_TYPE (SkerryValueRow, skerry_value_row, SKERRY, VALUE_ROW, SkerryControlRow)
