#pragma once

#include <gio/gio.h>
#include <json-glib/json-glib.h>

#include "net/ssh/skerry-ssh-tunnel.h"
#include "runtime/skerry-runtime-info.h"

/* An HTTP client of one Docker or Podman engine, at a negotiated API version. SkerryDockerRuntime owns it. It never
 * changes, so any thread may use it.
 *
 * The engine's 400, 404 and 409 become SKERRY_ERROR_INVALID, _NOT_FOUND and _CONFLICT with its message; an engine that
 * does not answer is SKERRY_ERROR_UNAVAILABLE. Paths are given without the version: "/containers/json?all=1". */
#define SKERRY_TYPE_DOCKER (skerry_docker_get_type ())
G_DECLARE_FINAL_TYPE (SkerryDocker, skerry_docker, SKERRY, DOCKER, GObject)

#define SKERRY_PRODUCT_PODMAN "Podman"
/* How long the engine may stay silent. It is longer than any stop that Skerry asks for. */
#define SKERRY_DOCKER_CALL_SECONDS 120

/* The user's account on another machine. */
typedef struct
{
  SkerrySsh *ssh;
  guint uid;
  guint gid;
  const char *home;
  gboolean lingers; /* Its services run on without a login. */
} SkerryRemoteAccount;

/* Blocks. @address is unix:///PATH or tcp://HOST:PORT. */
SkerryDocker *skerry_docker_connect (const char *address, GCancellable *cancellable, GError **error);
/* Blocks. Takes @tunnel. */
SkerryDocker *skerry_docker_connect_through (SkerrySshTunnel *tunnel, const SkerryRemoteAccount *account,
                                             GCancellable *cancellable, GError **error);

const SkerryRuntimeInfo *skerry_docker_get_info (SkerryDocker *self);
gboolean skerry_docker_is_podman (SkerryDocker *self);
/* In seconds since 1970, by the engine's clock. */
gint64 skerry_docker_get_connected_at (SkerryDocker *self);

/* Blocks. A request with a JSON answer; an empty answer gives a null node. */
JsonNode *skerry_docker_call (SkerryDocker *self, const char *method, const char *path, JsonObject *body,
                              GCancellable *cancellable, GError **error);
/* Blocks. A request whose answer does not matter, to a path in printf() form. */
gboolean skerry_docker_do (SkerryDocker *self, const char *method, GCancellable *cancellable, GError **error,
                           const char *path_format, ...) G_GNUC_PRINTF (5, 6);

/* Blocks. A request that sends @tar if given, and whose answer is streamed. The engine may stay silent for @seconds, or
 * with 0 for ever. */
GInputStream *skerry_docker_open (SkerryDocker *self, const char *method, const char *path, GBytes *tar, guint seconds,
                                  GCancellable *cancellable, GError **error);
/* Blocks. The same for a pull, which has no time limit. @login is for the registry, and may be NULL. */
GInputStream *skerry_docker_open_pull (SkerryDocker *self, const char *path, const char *login,
                                       GCancellable *cancellable, GError **error);
/* A GET whose answer is streamed, with no time limit, and read asynchronously. */
void skerry_docker_open_async (SkerryDocker *self, const char *path, GCancellable *cancellable,
                               GAsyncReadyCallback callback, gpointer user_data);
GInputStream *skerry_docker_open_finish (SkerryDocker *self, GAsyncResult *result, GError **error);

/* Blocks. A POST that takes over the connection; nothing of the stream has been read when it returns. */
GSocketConnection *skerry_docker_upgrade (SkerryDocker *self, const char *path, JsonObject *body,
                                          GCancellable *cancellable, GError **error);

/* The escaped value of a `filters` parameter with one condition. */
char *skerry_docker_filter (const char *name, const char *value);
