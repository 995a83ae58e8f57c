#pragma once

#include "runtime/logs/skerry-log-line.h"

#include <gtk/gtk.h>

G_DECLARE_FINAL_TYPE (SkerryLogRow, skerry_log_row, SKERRY, LOG_ROW, GtkWidget)

/* Makes the rows for a SkerryLogModel. A row shows only the start of a very long line. */
GtkListItemFactory *skerry_log_rows_new (void);

/* Shows all of a line in a dialog. */
void skerry_log_rows_present (GtkWidget *parent, const SkerryLogLine *line);
