#pragma once

#include <adwaita.h>

/* The preference for the editor, as a choice among those that are installed. */
#define SKERRY_TYPE_EDITOR_ROW (skerry_editor_row_get_type ())
G_DECLARE_FINAL_TYPE (SkerryEditorRow, skerry_editor_row, SKERRY, EDITOR_ROW, AdwComboRow)
