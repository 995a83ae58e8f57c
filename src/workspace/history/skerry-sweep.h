#pragma once

#include <gio/gio.h>

/* On the main thread. Removes the journals that have outlived their sandboxes for long enough, and then prunes the
 * others in the background, one at a time. Failures are logged. */
void skerry_sweep_journals (GCancellable *cancellable);
