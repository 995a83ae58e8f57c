#pragma once

#include <adwaita.h>

/* Says that the text of @row is in @input, an editable or a text view, rather than in the row itself. */
void skerry_field_set_input (GtkWidget *row, GtkWidget *input);
/* NULL is the empty text. */
void skerry_field_set_text (gpointer row, const char *text);
char *skerry_field_dup_text (gpointer row);
void skerry_field_set_editable (gpointer row, gboolean editable);
/* Calls @callback with @object whenever the text changes. */
void skerry_field_watch (gpointer row, GCallback callback, gpointer object);

/* Shows @message under @row, a row of a GtkListBox, until its text is edited or @message is NULL. */
void skerry_field_set_error (GtkWidget *row, const char *message);
/* Shows @error, if there is one, and returns whether there was none. */
gboolean skerry_field_report (GtkWidget *row, const GError *error);
/* The first row within @widget that shows an error, or NULL. */
GtkWidget *skerry_field_find_error (GtkWidget *widget);

/* Focuses that row and scrolls to it. FALSE if there is none. */
gboolean skerry_field_focus_error (GtkWidget *widget);
/* Removes every error within @widget. */
void skerry_field_clear_errors (GtkWidget *widget);

/* Replace *@target with the text of @editable, or with its parts between any of @separators. */
void skerry_field_read (gpointer editable, char **target);
void skerry_field_read_list (gpointer editable, const char *separators, GStrv *target);
void skerry_field_write_list (gpointer editable, const char *separator, GStrv values);
