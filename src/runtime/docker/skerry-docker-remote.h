#pragma once

#include "runtime/docker/skerry-docker.h"

/* Blocks. Finds the engine of the account that @ssh logs in to, and connects to it. */
SkerryDocker *skerry_docker_connect_over (SkerrySsh *ssh, GCancellable *cancellable, GError **error);
