#pragma once

#include <gio/gio.h>
#include <json-glib/json-glib.h>

#include "net/ssh/skerry-ssh.h"

/* A client of one Docker or Podman engine, at a negotiated API version. It never changes, so any thread may use it.
 * The engine's 400, 404 and 409 become SKERRY_ERROR_INVALID, _NOT_FOUND and _CONFLICT with its message; an engine that
 * does not answer is SKERRY_ERROR_UNAVAILABLE. Paths are given without the version: "/containers/json?all=1". */
#define SKERRY_TYPE_DOCKER (skerry_docker_get_type ())
G_DECLARE_FINAL_TYPE (SkerryDocker, skerry_docker, SKERRY, DOCKER, GObject)

typedef struct
{
  char *address; /* unix:///path, tcp://host:port or ssh://user@host:port */
  char *id;      /* Tells this engine from others, across restarts. */
  char *version;
  char *api_version;
  char *architecture;
  gboolean podman;
  gboolean rootless;
  gboolean selinux;
  gboolean limits_memory;
  gboolean limits_cpus;
  gboolean limits_processes;
  guint cpus;
  guint64 memory;
  gint64 connected_at; /* In seconds, by the engine's clock. */

  gboolean remote; /* It is reached over ssh, and mounts that machine's folders. */
  guint uid;       /* The account there, or this process's own. */
  guint gid;
  char *home;
  SkerrySsh *ssh; /* For skerry_ssh_run() on that machine; NULL unless remote. */
} SkerryDockerInfo;

/* Blocks. A socket that cannot be opened fails with GIO's own error, which tells why. */
SkerryDocker *skerry_docker_connect (const char *address, GCancellable *cancellable, GError **error);
/* Blocks. The engine of the account that @ssh logs in to. Connect again after that login has ended. */
SkerryDocker *skerry_docker_connect_over (SkerrySsh *ssh, GCancellable *cancellable, GError **error);
const SkerryDockerInfo *skerry_docker_get_info (SkerryDocker *self);

/* A request with a JSON answer; an empty answer gives a null node. The first form blocks. */
JsonNode *skerry_docker_call (SkerryDocker *self, const char *method, const char *path, JsonObject *body,
                              GCancellable *cancellable, GError **error);
void skerry_docker_call_async (SkerryDocker *self, const char *method, const char *path, JsonObject *body,
                               GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data);
JsonNode *skerry_docker_call_finish (SkerryDocker *self, GAsyncResult *result, GError **error);

/* Blocks. A request whose answer does not matter, to a path in printf() form. */
gboolean skerry_docker_do (SkerryDocker *self, const char *method, GCancellable *cancellable, GError **error,
                           const char *path_format, ...) G_GNUC_PRINTF (5, 6);

/* A request whose answer is streamed, with no time limit. The first form blocks and sends @tar if given; the second
 * is a GET whose stream is read asynchronously. */
GInputStream *skerry_docker_open (SkerryDocker *self, const char *method, const char *path, GBytes *tar,
                                  GCancellable *cancellable, GError **error);
void skerry_docker_open_async (SkerryDocker *self, const char *path, GCancellable *cancellable,
                               GAsyncReadyCallback callback, gpointer user_data);
GInputStream *skerry_docker_open_finish (SkerryDocker *self, GAsyncResult *result, GError **error);

/* Blocks. A POST that takes over the connection; nothing of the stream has been read when it returns. */
GSocketConnection *skerry_docker_upgrade (SkerryDocker *self, const char *path, JsonObject *body,
                                          GCancellable *cancellable, GError **error);

/* The escaped value of a `filters` parameter with one condition. */
char *skerry_docker_filter (const char *name, const char *value);
