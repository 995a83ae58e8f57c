#pragma once

#include "runtime/skerry-runtime.h"

/* Makes a sandbox's programs trust the authorities that this computer trusts, and the sandbox's own, beside those of
 * the image. They go into the image's own stores at every start, so a change needs no build, and programs that read no
 * variable find them too. For worker threads. */

/* Points programs that bring a list of their own, such as Node and pip, at the system's. */
void skerry_trust_add_variables (SkerryContainerSpec *container);

/* Blocks. The stores of @container that are out of date, as they should be: an array of SkerryTarEntry that owns its
 * paths and contents. */
GArray *skerry_trust_list_files (SkerryRuntime *runtime, const char *container, const char *sandbox_id, GError **error);
