#pragma once

#include <gtk/gtk.h>

/* Parts for the lists that show an environment. */

/* A row that only says something. Both texts are plain, and @subtitle may be NULL. */
GtkWidget *skerry_note_row_new (const char *title, const char *subtitle);
/* A flat button with only an icon, whose name and tooltip are @label. It takes @label. */
GtkWidget *skerry_row_button_new (const char *icon, char *label);

/* For a list whose last row stays while the others come and go. Removes the rows before @last, with their errors. */
void skerry_remove_rows_before (GtkWidget *last);
/* Puts @row before @last. */
void skerry_insert_row_before (GtkWidget *last, gpointer row);
