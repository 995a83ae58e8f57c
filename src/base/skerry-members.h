#pragma once

#include <json-glib/json-glib.h>

G_BEGIN_DECLS

/* Strict readers for documents that people write. A member that is missing or null gives NULL or the fallback, or
 * leaves the target alone. One of the wrong type sets @first_error, unless that is set already. */

/* @expected is a phrase such as "a string". */
void skerry_member_complain (GError **first_error, const char *member, const char *expected);

const char *skerry_member_get_string (JsonObject *object, const char *member, GError **first_error);
JsonObject *skerry_member_get_object (JsonObject *object, const char *member, GError **first_error);
JsonArray *skerry_member_get_array (JsonObject *object, const char *member, GError **first_error);
double skerry_member_get_number (JsonObject *object, const char *member, double fallback, GError **first_error);
gboolean skerry_member_get_boolean (JsonObject *object, const char *member, gboolean fallback, GError **first_error);
void skerry_member_read_string (JsonObject *object, const char *member, char **target, GError **first_error);
void skerry_member_append_strings (JsonObject *object, const char *member, GStrv *target, GError **first_error);
/* An object of strings, into a table that owns its keys and values. */
void skerry_member_read_table (JsonObject *object, const char *member, GHashTable *target, GError **first_error);

G_END_DECLS
