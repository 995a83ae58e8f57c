#pragma once

#include <gtk/gtk.h>

/* A row of widgets of equal height, aligned to its end. Those that do not fit go on a line above, starting with the
 * first, so that the last ones keep their place when it gets narrower. */
#define SKERRY_TYPE_WRAP_ROW (skerry_wrap_row_get_type ())
G_DECLARE_FINAL_TYPE (SkerryWrapRow, skerry_wrap_row, SKERRY, WRAP_ROW, GtkWidget)

void skerry_wrap_row_append (SkerryWrapRow *self, GtkWidget *child);
