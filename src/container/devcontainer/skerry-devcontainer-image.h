#pragma once

#include "environment/devcontainer/skerry-devcontainer-snapshot.h"
#include "runtime/skerry-runtime.h"

/* Blocks. Builds the image @name from @snapshot: its image or Dockerfile, or else @base_image; then its features, its
 * variables, and what a sandbox's user needs in order to use all that. */
gboolean skerry_devcontainer_image_build (SkerryRuntime *runtime, const SkerryDevcontainerSnapshot *snapshot,
                                          const char *base_image, const char *name, SkerryProgress *progress,
                                          GCancellable *cancellable, GError **error);
