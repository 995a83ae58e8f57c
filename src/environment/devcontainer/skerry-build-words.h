#pragma once

#include <glib.h>

/* The words of a Dockerfile's instructions, with their quotes and variables. */

/* Parts @text at white space that is not quoted, and leaves the quotes in. */
GStrv skerry_build_words_split (const char *text);
/* Removes the quotes and replaces the variables, of which those that @variables lacks are empty. NULL if the word is
 * malformed, grows too long, or edits a value by a pattern. */
char *skerry_build_words_expand (const char *word, GHashTable *variables);
/* Appends @text so that between double quotes it stands for itself. It must have no line break. */
void skerry_build_words_escape (GString *line, const char *text);
