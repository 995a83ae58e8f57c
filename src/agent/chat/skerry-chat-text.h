#pragma once

/* Bounds on the text and IDs that an agent sends. They are untrusted, and may be NULL. */

#include <glib.h>

/* For titles, labels and error messages. */
#define SKERRY_CHAT_MAX_LABEL 2000
/* For one piece of a message, and for a diff. */
#define SKERRY_CHAT_MAX_TEXT (1024 * 1024)

/* A copy of at most @limit bytes, ending in an ellipsis if it was cut. */
char *skerry_chat_clip (const char *text, gsize limit);
/* Whether @id is safe in a URL's path and on a command line. */
gboolean skerry_chat_id_is_valid (const char *id);
