#pragma once

#include <json-glib/json-glib.h>

/* One service of a compose file, as a JSON object whose scalars are strings. The format has a short and a long form for
 * most settings. Here each gets one form, so that files can be merged and read. */

/* `environment`, `depends_on`, `networks` and `build` with its `args` become objects. `volumes`, `ports` and `env_file`
 * become lists of objects. Paths become relative to the project, from @folder in it. */
void skerry_compose_service_normalize (JsonObject *service, const char *folder);
/* Lays @override over @service, as a later file does. Both are normalized, and may share parts afterwards. */
void skerry_compose_service_merge (JsonObject *service, JsonObject *override);

/* @path as seen from the top of the project. One outside the project begins with "/", "~" or "../". */
char *skerry_compose_resolve_path (const char *folder, const char *path);
gboolean skerry_compose_path_is_inside (const char *path);
/* The items of a setting that may be one item or a list. The caller frees the list. */
GList *skerry_compose_list_items (JsonNode *node);
/* The names in an object, which may be NULL, in order. The caller frees the list. */
GList *skerry_compose_list_names (JsonObject *object);
