#pragma once

#include "environment/services/skerry-sidecar.h"
#include "runtime/skerry-runtime.h"

/* Blocks. Waits until @service, which runs in @sidecar, is ready, and then opens its ports' aliases in @main_container.
 *
 * A database that Skerry knows is ready once it answers. Any other is once its port, or else one of its image's, takes
 * a connection; without a port, once it has run for a moment. Its own command for that must then succeed too. If it
 * stops or takes too long, the error says so with what its log has. @progress may be NULL. */
gboolean skerry_sidecar_wait (SkerryRuntime *runtime, const SkerrySidecar *service, const SkerryContainer *sidecar,
                              const SkerryContainer *main_container, SkerryProgress *progress,
                              GCancellable *cancellable, GError **error);
