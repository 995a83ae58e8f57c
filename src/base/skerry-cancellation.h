#pragma once

#include <gio/gio.h>

/* Drops a reference to a thread's own @context, in which it has waited for something with @cancellable (or NULL). If
 * another thread is cancelling just now, this first waits for that, so do not call it from a "cancelled" handler.
 *
 * The thread that cancels wakes the waiting one and then locks the context once more, without a reference to it. */
void skerry_context_unref_after_cancel (GMainContext *context, GCancellable *cancellable);
