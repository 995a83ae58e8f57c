#pragma once

#include <adwaita.h>

/* A title and a value in plain text. Properties: "copyable" and "link", which add a button to copy or open the value.
 */
#define SKERRY_TYPE_FIELD_ROW (skerry_field_row_get_type ())
G_DECLARE_FINAL_TYPE (SkerryFieldRow, skerry_field_row, SKERRY, FIELD_ROW, AdwActionRow)

/* NULL hides the row. */
void skerry_field_row_set_value (SkerryFieldRow *self, const char *value);
