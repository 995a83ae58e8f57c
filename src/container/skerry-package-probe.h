#pragma once

#include "runtime/skerry-runtime.h"

/* Blocks. Asks the package managers of @image where they download from, and returns host patterns. It uses a helper
 * container, since an agent could have reconfigured the sandbox's own. */
GStrv skerry_package_probe_run (SkerryRuntime *runtime, const char *image, GCancellable *cancellable, GError **error);
