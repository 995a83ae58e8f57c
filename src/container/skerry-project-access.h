#pragma once

#include "workspace/sync/skerry-project.h"

/* The project in @folder on the machine of @runtime, which may be NULL for this computer. A folder on a server is
 * reached through a helper container that mounts it, made from @image, which the runtime must have by then. Nothing of
 * the image runs there. */
SkerryProject *skerry_project_new_on (SkerryRuntime *runtime, const char *folder, const char *image);
