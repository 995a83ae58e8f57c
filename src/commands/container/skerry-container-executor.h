#pragma once

#include "commands/container/skerry-command-copies.h"

/* A SkerryExecutor that runs its processes in a container. It queues the operations on that container, and stays linked
 * to it, with the workspace attached, from its first use until it has not been held for the profile's lifetime. It is
 * for the main thread. */
#define SKERRY_TYPE_CONTAINER_EXECUTOR (skerry_container_executor_get_type ())
G_DECLARE_FINAL_TYPE (SkerryContainerExecutor, skerry_container_executor, SKERRY, CONTAINER_EXECUTOR, SkerryExecutor)

/* A @project that is a word rather than a path gives a container without one. */
SkerryExecutor *skerry_container_executor_new (SkerryServer *server, const char *profile, const char *project,
                                               SkerryKeyring *keyring, SkerryCommandCopies *copies);
