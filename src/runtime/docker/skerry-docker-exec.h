#pragma once

#include "runtime/docker/skerry-docker.h"
#include "runtime/skerry-exec.h"

/* A SkerryExec over a connection that the engine has handed over. */
#define SKERRY_TYPE_DOCKER_EXEC (skerry_docker_exec_get_type ())
G_DECLARE_FINAL_TYPE (SkerryDockerExec, skerry_docker_exec, SKERRY, DOCKER_EXEC, SkerryExec)

/* Blocks. */
SkerryExec *skerry_docker_exec_start (SkerryDocker *docker, const char *container, const SkerryExecOptions *options,
                                      GCancellable *cancellable, GError **error);
