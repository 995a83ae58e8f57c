#pragma once

#include <glib.h>

/* The value of a variable, or NULL if it is not set. @has_default says that the text gives a value for that case. */
typedef const char *(*SkerryComposeLookupFunc) (const char *name, gboolean has_default, gpointer user_data);

/* Replaces $NAME, ${NAME} and $$, and the forms ${NAME:-default}, ${NAME:+other} and ${NAME:?message} with or without
 * the colon, as the Compose specification says. A variable that is not set is empty, and a dollar that begins none of
 * those stays. NULL if the result would be longer than @limit bytes, or the forms are nested too deeply. */
char *skerry_compose_interpolate (const char *text, gsize limit, SkerryComposeLookupFunc lookup, gpointer user_data);
