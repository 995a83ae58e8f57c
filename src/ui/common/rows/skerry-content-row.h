#pragma once

#include <adwaita.h>

/* A row that only holds its child: it is not activatable, and leaves the focus to that child. */
#define SKERRY_TYPE_CONTENT_ROW (skerry_content_row_get_type ())
G_DECLARE_DERIVABLE_TYPE (SkerryContentRow, skerry_content_row, SKERRY, CONTENT_ROW, AdwPreferencesRow)

struct _SkerryContentRowClass
{
  AdwPreferencesRowClass parent_class;
};
