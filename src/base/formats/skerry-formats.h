#pragma once

#include <json-glib/json-glib.h>

G_BEGIN_DECLS

/* A text file as UTF-8 with Unix line ends, however it was saved. */
char *skerry_text_decode (GBytes *content);

/* Readers of the formats in which projects describe themselves. Each gives a JSON tree, so that one set of accessors
 * serves them all. They are safe on untrusted text, which must be UTF-8, and fail with SKERRY_ERROR_INVALID and the
 * line at fault, or with SKERRY_ERROR_TOO_LARGE past SKERRY_JSON_MAX_DEPTH. */

/* JSON that may have comments and trailing commas. */
JsonNode *skerry_jsonc_parse (const char *text, GError **error);
/* Dates become strings. */
JsonNode *skerry_toml_parse (const char *text, GError **error);
/* The first document, with aliases and merge keys resolved. Every scalar but null is a string, so that `3.10` stays
 * what it was typed as. */
JsonNode *skerry_yaml_parse (const char *text, GError **error);

G_END_DECLS
