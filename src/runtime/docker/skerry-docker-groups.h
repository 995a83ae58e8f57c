#pragma once

#include "runtime/docker/skerry-docker.h"
#include "runtime/skerry-runtime.h"

/* Finds groups by the labels of what the engine holds. SkerryRuntimeClass describes the functions that block. */

/* Adds the containers of @kind in an answer of GET /containers/json to a table of groups. */
void skerry_docker_parse_containers (JsonArray *entries, SkerryGroupKind kind, GHashTable *groups);

/* Blocks. */
GHashTable *skerry_docker_list_groups (SkerryDocker *docker, SkerryGroupKind kind, SkerryListDepth depth,
                                       GCancellable *cancellable, GError **error);
/* Blocks. */
SkerryGroup *skerry_docker_fetch_group (SkerryDocker *docker, SkerryGroupKey *key, GError **error);

/* Blocks. When @container was last started, in microseconds since 1970, and its status now. Both are 0 if the engine
 * does not say. @status may be NULL. */
gint64 skerry_docker_inspect (SkerryDocker *docker, const char *container, SkerryStatus *status);
