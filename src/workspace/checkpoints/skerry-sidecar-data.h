#pragma once

#include "runtime/skerry-runtime.h"

/* A service's data as one file, taken and put back by the service's own client inside its container. */

/* Such as "PostgreSQL data"; NULL if checkpoints cannot hold this service's. */
const char *skerry_sidecar_data_get_title (const char *service);

/* Blocks. More than @limit is SKERRY_ERROR_TOO_LARGE. */
GBytes *skerry_sidecar_data_dump (SkerryRuntime *runtime, const char *service, const char *container, gsize limit,
                                  GError **error);
/* Blocks. Replaces the data in one step, or not at all. */
gboolean skerry_sidecar_data_load (SkerryRuntime *runtime, const char *service, const char *container, GBytes *dump,
                                   GError **error);
