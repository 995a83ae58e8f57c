#pragma once

#include "runtime/docker/skerry-docker.h"

/* A service's data as one file, taken and put back by the service's own client inside its container. All block. */

/* Such as "PostgreSQL data"; NULL if checkpoints cannot hold this service's. */
const char *skerry_sidecar_data_get_title (const char *service);

/* More than @limit is SKERRY_ERROR_TOO_LARGE. */
GBytes *skerry_sidecar_data_dump (SkerryDocker *docker, const char *service, const char *container, gsize limit,
                                  GError **error);
/* Replaces the data in one step, or not at all. */
gboolean skerry_sidecar_data_load (SkerryDocker *docker, const char *service, const char *container, GBytes *dump,
                                   GError **error);
