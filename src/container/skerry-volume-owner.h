#pragma once

#include "runtime/skerry-runtime.h"

/* A sandbox's copy and home folder must belong to its user. The runtime cannot always see to that: Podman gives a new
 * volume to whoever owns that folder in the image, every runtime makes the folders above a mount as root, and on a
 * rootless one the user changes with what is shared. A helper container then does it. */

/* Blocks. For the containers of @spec, which have been made and not yet started. */
gboolean skerry_volume_owner_prepare (SkerryRuntime *runtime, const SkerryGroupSpec *spec, GCancellable *cancellable,
                                      GError **error);
/* Blocks. Before the other generations of @group are removed: if one had another user, who never took over, the volumes
 * go back to that of @kept. */
gboolean skerry_volume_owner_restore (SkerryRuntime *runtime, const SkerryGroup *group, const char *kept,
                                      GError **error);
