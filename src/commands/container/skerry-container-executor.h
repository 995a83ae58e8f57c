#pragma once

#include "commands/skerry-executor.h"

/* A place in a container. It stays linked from its first use until the profile's lifetime has passed unheld. */
#define SKERRY_TYPE_CONTAINER_EXECUTOR (skerry_container_executor_get_type ())
G_DECLARE_FINAL_TYPE (SkerryContainerExecutor, skerry_container_executor, SKERRY, CONTAINER_EXECUTOR, SkerryExecutor)

/* A @project that is a word rather than a path gives a container without one. */
SkerryExecutor *skerry_container_executor_new (SkerryServer *server, const char *profile, const char *project,
                                               SkerryKeyring *keyring);
