#pragma once

#include <adwaita.h>

/* Names a control that has no text of its own, for screen readers. */
void skerry_widget_name (gpointer widget, const char *format, ...) G_GNUC_PRINTF (2, 3);
/* Gives the name of @drop_down to the button inside it, which is what takes the focus. */
void skerry_drop_down_name_button (GtkDropDown *drop_down);

/* Makes @label a badge. @style is "success", "warning", "error", "accent" or NULL. */
void skerry_show_badge (GtkLabel *label, const char *text, const char *style);
/* Hides @label when @text is NULL or empty. */
void skerry_show_text (GtkLabel *label, const char *text);

/* Highlights a button that leads to the page being shown, and says so to screen readers. */
void skerry_mark_current_page (GtkWidget *button, gboolean current);

/* Makes the subtitle of an action row wrap, rather than squeeze what is at the row's end. */
void skerry_row_narrow_subtitle (GtkWidget *widget);
/* Gives @row such a subtitle. */
void skerry_combo_row_explain (AdwComboRow *row, const char *subtitle);

/* An alert with @message, unless @widget has left its window. */
void skerry_show_failure (gpointer widget, const char *heading, const char *message);

/* A path as people write it, with ~ for the home folder. */
char *skerry_dup_display_path (const char *path);
