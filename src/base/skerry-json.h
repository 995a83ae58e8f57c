#pragma once

#include <json-glib/json-glib.h>

#define SKERRY_JSON_MAX_DEPTH 64

/* Safe on untrusted text. Fails with SKERRY_ERROR_TOO_LARGE past the depth above, else SKERRY_ERROR_INVALID. */
JsonNode *skerry_json_parse (const char *text, gssize length, GError **error);
JsonObject *skerry_json_parse_object (const char *text, gssize length, GError **error);
char *skerry_json_print (JsonObject *object);
/* Appends @text as it is spelled between the quotes of a string, with only the escapes that JSON requires. */
void skerry_json_append_escaped (GString *json, const char *text, gsize length);

/* Readers for untrusted documents: a NULL parent, a missing member and a wrong type all give NULL or the fallback. */
JsonNode *skerry_json_get (JsonObject *object, const char *member);
const char *skerry_json_get_string (JsonObject *object, const char *member);
gint64 skerry_json_get_int (JsonObject *object, const char *member, gint64 fallback);
double skerry_json_get_double (JsonObject *object, const char *member, double fallback);
gboolean skerry_json_get_boolean (JsonObject *object, const char *member, gboolean fallback);
JsonObject *skerry_json_get_object (JsonObject *object, const char *member);
JsonArray *skerry_json_get_array (JsonObject *object, const char *member);
/* The strings of an array member; empty rather than NULL. */
GStrv skerry_json_dup_strv (JsonObject *object, const char *member);
const char *skerry_json_as_string (JsonNode *node);
JsonObject *skerry_json_as_object (JsonNode *node);
JsonArray *skerry_json_as_array (JsonNode *node);
guint skerry_json_length (JsonArray *array);
JsonObject *skerry_json_object_at (JsonArray *array, guint index);

/* Builds an object from member and node pairs, ended by NULL. It takes the nodes and leaves out the NULL ones:
 *
 *   skerry_json_new ("name", skerry_json_string (name), "ports", skerry_json_array (ports), NULL)
 */
JsonObject *skerry_json_new (const char *first_member, ...) G_GNUC_NULL_TERMINATED;

/* Nodes for the above. A NULL argument gives NULL; the last two take their argument. */
JsonNode *skerry_json_string (const char *value);
JsonNode *skerry_json_int (gint64 value);
JsonNode *skerry_json_double (double value); /* Null unless it is finite. */
JsonNode *skerry_json_boolean (gboolean value);
JsonNode *skerry_json_strv (const char *const *values);
JsonNode *skerry_json_table (GHashTable *table); /* Of strings, in the order of their keys. */
JsonNode *skerry_json_object (JsonObject *object);
JsonNode *skerry_json_array (JsonArray *array);
