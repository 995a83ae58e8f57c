#pragma once

#include "runtime/docker/skerry-docker.h"
#include "runtime/skerry-runtime.h"

/* Makes a group's volumes, network and containers, and puts and reads files there. SkerryRuntimeClass describes the
 * functions. */

/* Blocks. */
char *skerry_docker_create_group (SkerryDocker *docker, const SkerryGroupSpec *spec, GError **error);
/* Blocks. */
gboolean skerry_docker_put_files (SkerryDocker *docker, const char *container, const SkerryTarEntry *files,
                                  gsize n_files, GError **error);
/* Blocks. */
gboolean skerry_docker_read_file (SkerryDocker *docker, const char *container, const char *path, GBytes **content,
                                  GError **error);
