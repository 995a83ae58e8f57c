#pragma once

#include "base/skerry-progress.h"
#include "runtime/docker/skerry-docker.h"
#include "runtime/skerry-runtime.h"

/* The engine's images. SkerryRuntimeClass describes the functions. */

/* Blocks. */
gboolean skerry_docker_has_image (SkerryDocker *docker, const char *name, GCancellable *cancellable);
/* Blocks. */
JsonObject *skerry_docker_dup_image_config (SkerryDocker *docker, const char *name, GCancellable *cancellable,
                                            GError **error);
/* Blocks. */
GStrv skerry_docker_dup_image_environment (SkerryDocker *docker, const char *container, GError **error);
/* Blocks. */
gboolean skerry_docker_pull_image (SkerryDocker *docker, const char *name, SkerryProgress *progress,
                                   GCancellable *cancellable, GError **error);
/* Blocks. */
gboolean skerry_docker_build_image (SkerryDocker *docker, const char *name, GBytes *context, SkerryBuildFlags flags,
                                    SkerryProgress *progress, GCancellable *cancellable, GError **error);
/* Blocks. An image that a container uses is SKERRY_ERROR_CONFLICT. */
gboolean skerry_docker_remove_image (SkerryDocker *docker, const char *name, GError **error);
