#pragma once

#include <gtksourceview/gtksource.h>

/* Call it before making any widget of GtkSourceView's. */
void skerry_syntax_init (void);

/* Each returns NULL if no language fits. @name is as on a Markdown fence ("python", "js"), or a file's name. */
GtkSourceLanguage *skerry_syntax_find_language (const char *name);
GtkSourceLanguage *skerry_syntax_guess_language (const char *path);

/* The syntax colours for the present style, light or dark. */
GtkSourceStyleScheme *skerry_syntax_get_scheme (void);
