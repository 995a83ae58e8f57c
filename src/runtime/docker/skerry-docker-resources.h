#pragma once

#include "runtime/docker/skerry-docker.h"
#include "runtime/skerry-group-key.h"
#include "runtime/skerry-runtime.h"

/* Things that an engine keeps, by their @collection: "containers", "volumes", "networks" or "images". */

/* Blocks. Makes a volume or a network unless it exists. */
gboolean skerry_docker_ensure (SkerryDocker *docker, const char *collection, const char *name, JsonObject *labels,
                               GError **error);
/* Blocks. One that is gone already is no error. @query is "" or starts with "?". */
gboolean skerry_docker_remove (SkerryDocker *docker, const char *collection, const char *name, const char *query,
                               GError **error);
/* Blocks. Those that meet one condition of the Engine API's filters. */
JsonArray *skerry_docker_list (SkerryDocker *docker, const char *collection, const char *condition, const char *value,
                               GCancellable *cancellable, GError **error);

char *skerry_docker_dup_network_name (const SkerryGroupKey *key);

/* SkerryRuntimeClass describes the rest. */

/* Blocks. */
gboolean skerry_docker_remove_network (SkerryDocker *docker, const SkerryGroupKey *key, GError **error);
/* Blocks. */
gboolean skerry_docker_release_network (SkerryDocker *docker, const SkerryGroupKey *key, GError **error);
/* Blocks. */
gboolean skerry_docker_has_volume (SkerryDocker *docker, const char *name, gboolean *exists, GError **error);
/* Blocks. */
gboolean skerry_docker_remove_volumes (SkerryDocker *docker, const SkerryGroupKey *key, const char *kept,
                                       GError **error);
/* Blocks. */
gboolean skerry_docker_remove_volume (SkerryDocker *docker, const char *name, char **user_image, GError **error);
gboolean skerry_docker_measure_volumes (SkerryDocker *docker, SkerryVolumeSizeFunc func, gpointer user_data,
                                        GCancellable *cancellable, GError **error);
