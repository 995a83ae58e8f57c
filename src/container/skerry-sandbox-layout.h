#pragma once

#include "gateway/skerry-gateway.h"
#include "runtime/skerry-runtime.h"

#define SKERRY_DEFAULT_PROCESSES 2048

/* What agent sandboxes and command sandboxes have in common. Call it once the main container of @spec has its own
 * variables, and the group its sidecars. It sets the user, the working folder, @mounts and the network, and points
 * programs at the authorities, and at the gateway if the network is guarded. */
void skerry_sandbox_layout_apply (SkerryGroupSpec *spec, const SkerryRuntimeInfo *info, GPtrArray *mounts,
                                  SkerryNetworkMode network);
