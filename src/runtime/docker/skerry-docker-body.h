#pragma once

#include "runtime/skerry-group-spec.h"
#include "runtime/skerry-runtime-info.h"

/* A group's description in the Engine API's words. The create calls and the compose file are both made from this. */

/* The body of POST /containers/create for one container of @spec. A sidecar's still lacks the main container's network
 * namespace, which has no ID yet. */
JsonObject *skerry_docker_body_new (const SkerryGroupSpec *spec, const SkerryContainerSpec *container,
                                    const SkerryRuntimeInfo *info);

/* The labels of everything that the group owns. With @shared, those of a volume that it only mounts. */
JsonObject *skerry_docker_labels_new (const SkerryGroupKey *key, const SkerryRuntimeInfo *info, gboolean shared);
