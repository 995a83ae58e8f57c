#pragma once

#include <glib.h>

/* The parts of one text that are to be replaced, as an array that one thread owns. */

/* What stands for a secret. It needs no quoting in any language, and tells the reader what happened. */
#define SKERRY_HIDDEN_MARK "HIDDEN_BY_SKERRY"

GArray *skerry_cuts_new (void);
/* They may come in any order, and overlap. @replacement is borrowed. */
void skerry_cuts_add (GArray *cuts, const char *start, const char *end, const char *replacement);
/* The text without them, or NULL if there are none. */
GBytes *skerry_cuts_apply (GArray *cuts, const char *text, gsize length);
