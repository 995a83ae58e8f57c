#pragma once

#include "base/skerry-paths.h"
#include "link/skerry-process.h"
#include "runtime/skerry-runtime.h"

#define SKERRY_RELAY_PATH SKERRY_SANDBOX_FILES "/relay"

/* The one way into a container: many streams multiplexed over one byte stream to the relay. Everything read from it is
 * untrusted. It is for the main thread, and belongs to a SkerryContainerLink. Property "connected". */
#define SKERRY_TYPE_LINK (skerry_link_get_type ())
G_DECLARE_FINAL_TYPE (SkerryLink, skerry_link, SKERRY, LINK, GObject)

SkerryLink *skerry_link_new (void);
/* Starts the relay at SKERRY_RELAY_PATH in a running container, and again whenever it ends, until detached. */
void skerry_link_attach (SkerryLink *self, SkerryRuntime *runtime, const char *container);
/* Talks to a relay at the other end of any @stream, until that ends. */
void skerry_link_adopt (SkerryLink *self, GIOStream *stream);
void skerry_link_detach (SkerryLink *self);
gboolean skerry_link_get_connected (SkerryLink *self);

/* A stream to a port on the container's loopback. Where nothing listens, it just ends. */
GIOStream *skerry_link_open (SkerryLink *self, guint16 port, GError **error);

/* Listens on a port of the container's loopback whenever connected; a port in use there is tried again until it is
 * free. The signal "incoming" (GIOStream, guint port) gives each connection, which closes unless it is referenced. */
void skerry_link_listen (SkerryLink *self, guint16 port);
void skerry_link_unlisten (SkerryLink *self, guint16 port);

/* A Unix socket that only this user can open and that leads to a port inside, for as long as the link lives: libsoup
 * can connect to an address but not to a stream. The caller owns the address. */
GSocketAddress *skerry_link_forward (SkerryLink *self, guint16 port, GError **error);

/* Starts a command inside, in the project folder. */
SkerryProcess *skerry_link_run (SkerryLink *self, const char *const *argv, SkerryProcessFlags flags, GError **error);

/* Runs a command inside, in the project folder, to its end. Gives standard output and standard error as one. More than
 * @limit bytes is SKERRY_ERROR_TOO_LARGE, and more than @seconds is G_IO_ERROR_TIMED_OUT; pass 0 only if the caller has
 * a time limit of its own, or the command is the user's. Failing or cancelling ends the command's process tree. */
void skerry_link_capture_async (SkerryLink *self, const char *const *argv, gsize limit, guint seconds,
                                GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data);
GBytes *skerry_link_capture_finish (SkerryLink *self, GAsyncResult *result, int *exit_status, GError **error);
