#pragma once

#include <gtksourceview/gtksource.h>

/* Finds the syntax colours of lines that are shown somewhere else, such as one side of a diff. Read in turn with the
 * other side, a changed line that opens a string or a comment would open it twice. */
typedef struct _SkerryHighlighter SkerryHighlighter;

/* @line counts from the first of the lines that were given. @start and @end are bytes in it. */
typedef void (*SkerryColorFunc) (guint line, guint start, guint end, const char *color, gpointer user_data);

SkerryHighlighter *skerry_highlighter_new (void);
void skerry_highlighter_free (SkerryHighlighter *self);

/* Forgets the lines so far, and takes the colours of the present style. @language may be NULL. */
void skerry_highlighter_restart (SkerryHighlighter *self, GtkSourceLanguage *language);
/* Reads @lines, each of which ends in a newline, as following the earlier ones. Calls @func for each coloured run. */
void skerry_highlighter_read (SkerryHighlighter *self, const char *lines, SkerryColorFunc func, gpointer user_data);
