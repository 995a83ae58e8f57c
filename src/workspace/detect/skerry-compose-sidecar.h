#pragma once

#include "environment/services/skerry-sidecar.h"
#include "workspace/detect/skerry-compose-file.h"

/* Blocks. The service @name of @file as a checked sidecar, or NULL if it cannot be one. Either way it adds to @notes a
 * sentence on each thing that is not used. @is_whole says whether it has all that it needs to work. */
SkerrySidecar *skerry_compose_sidecar_new (SkerryComposeFile *file, const char *name, GPtrArray *notes,
                                           gboolean *is_whole);
/* Whether @service is the project itself: it is built here, or runs the project's folder. */
gboolean skerry_compose_service_is_own (SkerryComposeFile *file, JsonObject *service);
