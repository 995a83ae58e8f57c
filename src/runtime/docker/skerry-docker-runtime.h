#pragma once

#include "runtime/docker/skerry-docker.h"
#include "runtime/skerry-runtime.h"

/* The SkerryRuntime for Docker and Podman, which both speak the Engine API. Each method hands its work to the file in
 * this folder that has that subject. */
#define SKERRY_TYPE_DOCKER_RUNTIME (skerry_docker_runtime_get_type ())
G_DECLARE_FINAL_TYPE (SkerryDockerRuntime, skerry_docker_runtime, SKERRY, DOCKER_RUNTIME, SkerryRuntime)

SkerryRuntime *skerry_docker_runtime_new (SkerryDocker *docker);
