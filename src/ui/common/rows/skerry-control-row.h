#pragma once

#include <adwaita.h>

/* A titled row that leaves the focus to its controls. */
#define SKERRY_TYPE_CONTROL_ROW (skerry_control_row_get_type ())
G_DECLARE_DERIVABLE_TYPE (SkerryControlRow, skerry_control_row, SKERRY, CONTROL_ROW, AdwActionRow)

struct _SkerryControlRowClass
{
  AdwActionRowClass parent_class;
};
