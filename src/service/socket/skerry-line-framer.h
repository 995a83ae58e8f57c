#pragma once

#include <json-glib/json-glib.h>

#define SKERRY_LINE_MAX_LENGTH (4 * 1024 * 1024)

/* Cuts a stream into lines that each hold one JSON object, in bounded memory. Whoever reads the stream embeds one,
 * zeroed, and uses it from one thread. */
typedef struct
{
  GString *line;
  gboolean skipping; /* The rest of a line that was refused. */
} SkerryLineFramer;

/* Consumes input up to the end of the next line that is not blank, and returns that line's object. NULL without an
 * error when the input is used up. A line that is too long fails as soon as it is, and only once. */
JsonObject *skerry_line_framer_next (SkerryLineFramer *self, const char **input, gsize *length, GError **error);
void skerry_line_framer_clear (SkerryLineFramer *self);
