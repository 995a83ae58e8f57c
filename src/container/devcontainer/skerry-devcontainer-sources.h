#pragma once

#include "environment/skerry-environment.h"
#include "runtime/skerry-runtime.h"

/* The guard allows an image's package sources without asking. A dev container's image is the project's work, and one
 * variable would make any host such a source. So it gets only the public ones, and those of the user's base image. */

/* Those of the host patterns @reported that are public sources, or among @trusted. */
GStrv skerry_devcontainer_sources_select (const char *const *reported, const char *const *trusted);

/* Blocks. As skerry_package_probe_run(), for the @image that was built on the dev container of @environment. */
GStrv skerry_devcontainer_sources_probe (SkerryRuntime *runtime, const char *image,
                                         const SkerryEnvironment *environment, GCancellable *cancellable,
                                         GError **error);
