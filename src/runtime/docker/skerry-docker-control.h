#pragma once

#include "runtime/docker/skerry-docker.h"
#include "runtime/skerry-runtime.h"

/* Starts, stops and removes a group's containers in the order that their shared network namespace demands.
 * SkerryRuntimeClass describes the functions. */

/* Blocks. */
gboolean skerry_docker_start_group (SkerryDocker *docker, const SkerryGroup *group, const char *generation,
                                    SkerryStartFlags flags, GError **error);
/* Blocks. */
gboolean skerry_docker_stop_group (SkerryDocker *docker, const SkerryGroup *group, GError **error);
/* Blocks. */
gboolean skerry_docker_pause_group (SkerryDocker *docker, const SkerryGroup *group, gboolean paused, GError **error);
/* Blocks. */
gboolean skerry_docker_remove_containers (SkerryDocker *docker, const SkerryGroup *group, const char *kept,
                                          GError **error);
