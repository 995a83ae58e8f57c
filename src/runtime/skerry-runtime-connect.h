#pragma once

#include "runtime/skerry-runtime.h"

/* The one place that chooses a subclass of SkerryRuntime. */

/* Blocks. @address is unix:///PATH, tcp://HOST:PORT or ssh://USER@HOST:PORT. A socket that cannot be opened fails with
 * GIO's own error, which tells why. */
SkerryRuntime *skerry_runtime_connect (const char *address, GCancellable *cancellable, GError **error);
/* Blocks. The engine of the account that @ssh logs in to. Connect again after that login has ended. */
SkerryRuntime *skerry_runtime_connect_over (SkerrySsh *ssh, GCancellable *cancellable, GError **error);

/* Registers the types that worker threads would otherwise be the first to use. */
void skerry_runtime_prepare_types (void);
