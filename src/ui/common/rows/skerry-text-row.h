#pragma once

#include "ui/common/rows/skerry-content-row.h"

/* A row that takes several lines of text, and scrolls through them. Its "title" is only its accessible name.
 * Property "monospace". */
#define SKERRY_TYPE_TEXT_ROW (skerry_text_row_get_type ())
G_DECLARE_FINAL_TYPE (SkerryTextRow, skerry_text_row, SKERRY, TEXT_ROW, SkerryContentRow)
