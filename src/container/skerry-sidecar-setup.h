#pragma once

#include "runtime/skerry-runtime.h"

/* Makes any image fit to run as a sidecar. Most images start as root, take over their data folder, and then become
 * another user. Both steps need capabilities, but those images skip them when they start as that user already. So this
 * finds out who that is, and gives it the volumes beforehand.
 *
 * It lives on one worker thread, for the making of one group. */
typedef struct _SkerrySidecarSetup SkerrySidecarSetup;

/* Blocks. Before the group is made: gives each sidecar in @spec a user, and a volume for each folder that its image
 * declares as one. @services are their SkerrySidecar. Fails if two images need one port. */
SkerrySidecarSetup *skerry_sidecar_setup_begin (SkerryRuntime *runtime, SkerryGroupSpec *spec, GPtrArray *services,
                                                GCancellable *cancellable, GError **error);
/* Blocks. After the group is made, and before it starts: gives the volumes to their users. */
gboolean skerry_sidecar_setup_finish (SkerrySidecarSetup *self, GError **error);
void skerry_sidecar_setup_free (SkerrySidecarSetup *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerrySidecarSetup, skerry_sidecar_setup_free)
