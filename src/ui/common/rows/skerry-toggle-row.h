#pragma once

#include "ui/common/rows/skerry-control-row.h"

/* A row in plain text with a check box, or with a switch if "is-switch" is set at construction. Property "active". */
#define SKERRY_TYPE_TOGGLE_ROW (skerry_toggle_row_get_type ())
G_DECLARE_FINAL_TYPE (SkerryToggleRow, skerry_toggle_row, SKERRY, TOGGLE_ROW, SkerryControlRow)

SkerryToggleRow *skerry_toggle_row_new (const char *title, const char *subtitle);
gboolean skerry_toggle_row_get_active (SkerryToggleRow *self);
void skerry_toggle_row_set_active (SkerryToggleRow *self, gboolean active);
