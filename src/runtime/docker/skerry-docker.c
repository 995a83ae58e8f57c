#include "config.h"

#include "runtime/docker/skerry-docker.h"

#include <gio/gunixsocketaddress.h>
#include <glib/gi18n.h>
#include <libsoup/soup.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "base/skerry-paths.h"
#include "base/skerry-thread.h"

/* Minor versions of API 1.x. Docker 20.10 stops at the first and Docker 29 starts at the second. */
#define OLDEST_API 41
#define NEWEST_API 44

#define PING_TIMEOUT_SECONDS 10
#define MAX_UPGRADE_HEAD 8192

typedef struct
{
  const char *method;
  const char *path;
  GBytes *body;
  const char *login;
} Request;

struct _SkerryDocker
{
  GObject parent_instance;

  GSocketConnectable *connectable;
  SkerrySshTunnel *tunnel; /* Which the above leads into, if the engine is on another machine. */
  SkerryRuntimeInfo info;
  gint64 connected_at;
};

G_DEFINE_FINAL_TYPE (SkerryDocker, skerry_docker, G_TYPE_OBJECT)

static GBytes *
json_bytes (JsonObject *object)
{
  char *text = object != NULL ? skerry_json_print (object) : NULL;

  return text != NULL ? g_bytes_new_take (text, strlen (text)) : NULL;
}

/* Each request has a session of its own, so that threads share none, and endless streams use up no pool. */
static SoupSession *
session_new (SkerryDocker *self, guint timeout)
{
  return soup_session_new_with_options ("remote-connectable", self->connectable, "proxy-resolver", NULL, "timeout",
                                        timeout, NULL);
}

static SoupMessage *
message_new (SkerryDocker *self, const char *method, const char *path)
{
  g_autofree char *uri = g_strdup_printf ("http://engine/v%s%s", self->info.api_version, path);
  SoupMessage *message = soup_message_new (method, uri);

  soup_message_add_flags (message, SOUP_MESSAGE_NO_REDIRECT);
  return message;
}

static void
fail_unreachable (GError *cause, GError **error)
{
  if (skerry_is_cancelled (cause))
    g_propagate_error (error, g_error_copy (cause));
  else
    skerry_fail (error, SKERRY_ERROR_UNAVAILABLE, _ ("The container engine does not answer: %s"), cause->message);
}

static void
fail_refused (guint status, GInputStream *answer, GCancellable *cancellable, GError **error)
{
  char text[4096];
  gsize length = 0;

  g_input_stream_read_all (answer, text, sizeof text, &length, cancellable, NULL);

  g_autoptr (JsonObject) object = skerry_json_parse_object (text, length, NULL);
  const char *message = skerry_json_get_string (object, "message");
  SkerryError code = status == SOUP_STATUS_BAD_REQUEST ? SKERRY_ERROR_INVALID
                     : status == SOUP_STATUS_NOT_FOUND ? SKERRY_ERROR_NOT_FOUND
                     : status == SOUP_STATUS_CONFLICT  ? SKERRY_ERROR_CONFLICT
                                                       : SKERRY_ERROR_FAILED;

  if (message != NULL)
    skerry_fail (error, code, "%s", message);
  else
    skerry_fail (error, code, _ ("The container engine answered with status %u"), status);
}

static GInputStream *
send_request (SkerryDocker *self, const Request *request, const char *content_type, guint timeout,
              GCancellable *cancellable, GError **error)
{
  g_autoptr (SoupSession) session = session_new (self, timeout);
  g_autoptr (SoupMessage) message = message_new (self, request->method, request->path);
  g_autoptr (GError) cause = NULL;

  if (request->body != NULL)
    soup_message_set_request_body_from_bytes (message, content_type, request->body);
  if (request->login != NULL)
    soup_message_headers_replace (soup_message_get_request_headers (message), "X-Registry-Auth", request->login);

  g_autoptr (GInputStream) answer = soup_session_send (session, message, cancellable, &cause);

  /* Without the query, in which a build names the user's proxy and its password. Reads are too many to be of use. */
  if (!g_str_equal (request->method, "GET") || answer == NULL)
    g_debug ("%s %.*s: %s", request->method, (int) strcspn (request->path, "?"), request->path,
             answer != NULL ? soup_message_get_reason_phrase (message) : cause->message);

  if (answer == NULL)
    fail_unreachable (cause, error);
  else if (soup_message_get_status (message) >= SOUP_STATUS_BAD_REQUEST)
    fail_refused (soup_message_get_status (message), answer, cancellable, error);
  else
    {
      g_object_set_data_full (G_OBJECT (answer), "session", g_steal_pointer (&session), g_object_unref);
      return g_steal_pointer (&answer);
    }
  return NULL;
}

static JsonNode *
call (SkerryDocker *self, const Request *request, GCancellable *cancellable, GError **error)
{
  g_autoptr (GInputStream) answer =
      send_request (self, request, "application/json", SKERRY_DOCKER_CALL_SECONDS, cancellable, error);
  g_autoptr (GOutputStream) text = g_memory_output_stream_new_resizable ();
  g_autoptr (GError) cause = NULL;

  if (answer == NULL)
    return NULL;

  gssize length = g_output_stream_splice (text, answer, G_OUTPUT_STREAM_SPLICE_NONE, cancellable, &cause);

  if (length < 0)
    {
      fail_unreachable (cause, error);
      return NULL;
    }
  if (length == 0)
    return json_node_new (JSON_NODE_NULL);
  return skerry_json_parse (g_memory_output_stream_get_data (G_MEMORY_OUTPUT_STREAM (text)), length, error);
}

static void
skerry_docker_finalize (GObject *object)
{
  SkerryDocker *self = SKERRY_DOCKER (object);

  g_clear_object (&self->connectable);
  g_clear_pointer (&self->tunnel, skerry_ssh_tunnel_free);
  g_free (self->info.address);
  g_free (self->info.id);
  g_free (self->info.version);
  g_free (self->info.api_version);
  g_free (self->info.architecture);
  g_free (self->info.owner);
  g_free (self->info.home);
  g_strfreev (self->info.storage);
  g_free (self->info.socket);
  g_clear_object (&self->info.ssh);

  G_OBJECT_CLASS (skerry_docker_parent_class)->finalize (object);
}

static void
skerry_docker_class_init (SkerryDockerClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_docker_finalize;
}

static void
skerry_docker_init (SkerryDocker *self)
{
}

static GSocketConnectable *
parse_address (const char *address, GError **error)
{
  GSocketConnectable *connectable = NULL;

  if (g_str_has_prefix (address, "unix://"))
    connectable = G_SOCKET_CONNECTABLE (g_unix_socket_address_new (address + strlen ("unix://")));
  else if (g_str_has_prefix (address, "tcp://"))
    connectable = g_network_address_parse_uri (address, 2375, NULL);

  if (connectable == NULL)
    skerry_fail (error, SKERRY_ERROR_INVALID, _ ("“%s” is not an engine address. Use unix:///PATH or tcp://HOST:PORT."),
                 address);
  return connectable;
}

static gboolean
negotiate (SkerryDocker *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (SoupSession) session = session_new (self, PING_TIMEOUT_SECONDS);
  g_autoptr (SoupMessage) ping = soup_message_new ("GET", "http://engine/_ping");
  g_autoptr (GBytes) answer = soup_session_send_and_read (session, ping, cancellable, error);

  if (answer == NULL)
    return FALSE;

  SoupMessageHeaders *headers = soup_message_get_response_headers (ping);
  const char *offered = soup_message_headers_get_one (headers, "Api-Version");
  guint64 minor = 0;

  if (offered == NULL || !g_str_has_prefix (offered, "1.") ||
      !g_ascii_string_to_unsigned (offered + 2, 10, OLDEST_API, G_MAXUINT, &minor, NULL))
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("%s is not Docker 20.10, Podman 4 or a later version."),
                        self->info.address);

  self->info.api_version = g_strdup_printf ("1.%u", (guint) MIN (minor, NEWEST_API));
  self->info.product = soup_message_headers_get_one (headers, "Libpod-Api-Version") ? SKERRY_PRODUCT_PODMAN : "Docker";
  return TRUE;
}

static GStrv
list_storage (JsonObject *answer)
{
  const char *root = skerry_json_get_string (answer, "DockerRootDir");

  if (root == NULL || !g_path_is_absolute (root))
    return NULL;

  g_autofree char *volumes = g_build_filename (root, "volumes", NULL);
  /* With this driver containerd has the layers, and the engine does not say where. */
  gboolean uses_containerd = g_strcmp0 (skerry_json_get_string (answer, "Driver"), "overlayfs") == 0;

  return g_strdupv ((char *[]){ (char *) root, volumes, uses_containerd ? "/var/lib/containerd" : NULL, NULL });
}

static void
read_info (SkerryDocker *self, JsonObject *answer)
{
  SkerryRuntimeInfo *info = &self->info;
  gboolean podman = skerry_docker_is_podman (self);
  g_auto (GStrv) security = skerry_json_dup_strv (answer, "SecurityOptions");
  g_autoptr (GDateTime) now = g_date_time_new_from_iso8601 (skerry_json_get_string (answer, "SystemTime") ?: "", NULL);

  /* Podman invents a new ID for every answer; its storage folder stays. */
  info->id = podman ? g_strconcat ("podman:", skerry_json_get_string (answer, "DockerRootDir"), NULL)
                    : g_strconcat ("docker:", skerry_json_get_string (answer, "ID"), NULL);
  info->version = g_strdup (skerry_json_get_string (answer, "ServerVersion"));
  info->architecture = g_strdup (skerry_json_get_string (answer, "Architecture"));
  /* Podman 4.3 does not list this among the security options, as Docker does. */
  info->rootless = skerry_json_get_boolean (answer, "Rootless", FALSE) ||
                   g_strv_contains ((const char *const *) security, "name=rootless");
  info->selinux = g_strv_contains ((const char *const *) security, "name=selinux");
  info->cpus = skerry_json_get_int (answer, "NCPU", 0);
  info->memory = skerry_json_get_int (answer, "MemTotal", 0);
  self->connected_at = now != NULL ? g_date_time_to_unix (now) : g_get_real_time () / G_USEC_PER_SEC;

  /* Podman's own flags describe cgroup v1 alone, and are false where the limits do work. */
  gboolean has_cgroups = !info->rootless || g_strcmp0 (skerry_json_get_string (answer, "CgroupVersion"), "1") != 0;

  info->features = SKERRY_RUNTIME_ALL_FEATURES;
  if (podman)
    info->features &= ~SKERRY_RUNTIME_OWNS_VOLUMES;
  if (podman ? !has_cgroups : !skerry_json_get_boolean (answer, "MemoryLimit", TRUE))
    info->features &= ~SKERRY_RUNTIME_LIMITS_MEMORY;
  if (podman ? !has_cgroups : !skerry_json_get_boolean (answer, "CpuCfsQuota", TRUE))
    info->features &= ~SKERRY_RUNTIME_LIMITS_CPUS;
  if (podman ? !has_cgroups : !skerry_json_get_boolean (answer, "PidsLimit", TRUE))
    info->features &= ~SKERRY_RUNTIME_LIMITS_PROCESSES;
  if (!has_cgroups)
    info->features &= ~SKERRY_RUNTIME_PAUSES;
  info->storage = list_storage (answer);

  /* A rootless engine maps the container's root, and only that, to the user. */
  if (info->rootless)
    info->uid = info->gid = 0;
}

/* Blocks. A user gets only the controllers that systemd delegates, which before its version 252 leave out the
 * processor's. Podman fails to start a container with a limit that needs another, and lists them only in its own API.
 */
static gboolean
read_delegation (SkerryDocker *self, GCancellable *cancellable, GError **error)
{
  static const struct
  {
    const char *controller;
    SkerryRuntimeFeatures feature;
  } limits[] = {
    { "memory", SKERRY_RUNTIME_LIMITS_MEMORY },
    { "cpu", SKERRY_RUNTIME_LIMITS_CPUS },
    { "pids", SKERRY_RUNTIME_LIMITS_PROCESSES },
  };
  g_autoptr (JsonNode) answer = skerry_docker_call (self, "GET", "/libpod/info", NULL, cancellable, error);
  g_auto (GStrv) controllers =
      skerry_json_dup_strv (skerry_json_get_object (skerry_json_as_object (answer), "host"), "cgroupControllers");

  for (gsize i = 0; i < G_N_ELEMENTS (limits); i++)
    if (!g_strv_contains ((const char *const *) controllers, limits[i].controller))
      self->info.features &= ~limits[i].feature;
  return answer != NULL;
}

/* The snap's daemon is confined by AppArmor, which then refuses to run any program with no-new-privileges
 * (https://bugs.launchpad.net/snapd/+bug/1908448). Skerry does not give that up. */
static gboolean
check_not_snap (JsonObject *answer, GError **error)
{
  g_auto (GStrv) security = skerry_json_dup_strv (answer, "SecurityOptions");

  if (!g_str_has_prefix (skerry_json_get_string (answer, "DockerRootDir") ?: "", "/var/snap/") ||
      !g_strv_contains ((const char *const *) security, "name=apparmor"))
    return TRUE;
  return skerry_fail (error, SKERRY_ERROR_INVALID,
                      _ ("This Docker is a snap, which cannot run containers that are locked down as sandboxes are. "
                         "Install the package “docker.io” in its place, or “podman” beside it."));
}

/* Agrees on a version with what answers at the connectable, and fills in what it says of itself. */
static gboolean
greet (SkerryDocker *self, GCancellable *cancellable, GError **error)
{
  if (!negotiate (self, cancellable, error))
    return FALSE;

  g_autoptr (JsonNode) answer = skerry_docker_call (self, "GET", "/info", NULL, cancellable, error);

  if (answer == NULL || !check_not_snap (skerry_json_as_object (answer), error))
    return FALSE;
  read_info (self, skerry_json_as_object (answer));
  if (skerry_docker_is_podman (self) && self->info.rootless && (self->info.features & SKERRY_RUNTIME_LIMITS_MEMORY) &&
      !read_delegation (self, cancellable, error))
    return FALSE;
  g_debug ("Connected to %s %s at %s, with API %s", self->info.product, self->info.version ?: "?", self->info.address,
           self->info.api_version);
  return TRUE;
}

SkerryDocker *
skerry_docker_connect (const char *address, GCancellable *cancellable, GError **error)
{
  g_autoptr (SkerryDocker) self = g_object_new (SKERRY_TYPE_DOCKER, NULL);

  self->info.address = g_strdup (address);
  self->info.owner = skerry_data_path (NULL);
  self->info.uid = getuid ();
  self->info.gid = getgid ();
  self->info.home = g_strdup (g_get_home_dir ());
  self->info.socket = g_str_has_prefix (address, "unix://") ? g_strdup (address + strlen ("unix://")) : NULL;
  self->connectable = parse_address (address, error);
  return self->connectable != NULL && greet (self, cancellable, error) ? g_steal_pointer (&self) : NULL;
}

SkerryDocker *
skerry_docker_connect_through (SkerrySshTunnel *tunnel, const SkerryRemoteAccount *account, GCancellable *cancellable,
                               GError **error)
{
  g_autoptr (SkerryDocker) self = g_object_new (SKERRY_TYPE_DOCKER, NULL);
  g_autofree char *data_folder = skerry_data_path (NULL);

  self->info.address = skerry_ssh_address_to_uri (skerry_ssh_get_address (account->ssh));
  self->info.owner = g_strconcat (g_get_host_name (), ":", data_folder, NULL);
  self->info.uid = account->uid;
  self->info.gid = account->gid;
  self->info.ssh = g_object_ref (account->ssh);
  self->info.home = g_strdup (account->home);
  self->tunnel = tunnel;
  self->connectable = g_object_ref (skerry_ssh_tunnel_get_entrance (tunnel));
  if (!greet (self, cancellable, error))
    return NULL;
  self->info.ends_with_login = self->info.rootless && !account->lingers;
  return g_steal_pointer (&self);
}

const SkerryRuntimeInfo *
skerry_docker_get_info (SkerryDocker *self)
{
  return &self->info;
}

gboolean
skerry_docker_is_podman (SkerryDocker *self)
{
  return g_str_equal (self->info.product, SKERRY_PRODUCT_PODMAN);
}

gint64
skerry_docker_get_connected_at (SkerryDocker *self)
{
  return self->connected_at;
}

JsonNode *
skerry_docker_call (SkerryDocker *self, const char *method, const char *path, JsonObject *body,
                    GCancellable *cancellable, GError **error)
{
  g_autoptr (GBytes) bytes = json_bytes (body);

  return call (self, &(Request){ method, path, bytes }, cancellable, error);
}

gboolean
skerry_docker_do (SkerryDocker *self, const char *method, GCancellable *cancellable, GError **error,
                  const char *path_format, ...)
{
  va_list arguments;

  va_start (arguments, path_format);
  g_autofree char *path = g_strdup_vprintf (path_format, arguments);
  va_end (arguments);

  g_autoptr (GInputStream) answer =
      send_request (self, &(Request){ method, path }, NULL, SKERRY_DOCKER_CALL_SECONDS, cancellable, error);

  return answer != NULL;
}

GInputStream *
skerry_docker_open (SkerryDocker *self, const char *method, const char *path, GBytes *tar, guint seconds,
                    GCancellable *cancellable, GError **error)
{
  return send_request (self, &(Request){ method, path, tar }, "application/x-tar", seconds, cancellable, error);
}

GInputStream *
skerry_docker_open_pull (SkerryDocker *self, const char *path, const char *login, GCancellable *cancellable,
                         GError **error)
{
  return send_request (self, &(Request){ "POST", path, .login = login }, NULL, 0, cancellable, error);
}

static void
opened_cb (GObject *session, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  g_autoptr (GError) cause = NULL;
  g_autoptr (GInputStream) answer = soup_session_send_finish (SOUP_SESSION (session), result, &cause);
  guint status = soup_message_get_status (g_task_get_task_data (task));
  GError *error = NULL;

  if (answer == NULL)
    fail_unreachable (cause, &error);
  else if (status >= SOUP_STATUS_BAD_REQUEST)
    skerry_fail (&error, status == SOUP_STATUS_NOT_FOUND ? SKERRY_ERROR_NOT_FOUND : SKERRY_ERROR_FAILED,
                 _ ("The container engine answered with status %u"), status);
  else
    g_object_set_data_full (G_OBJECT (answer), "session", g_object_ref (session), g_object_unref);

  skerry_task_return (task, error == NULL ? g_steal_pointer (&answer) : NULL, g_object_unref, error);
}

void
skerry_docker_open_async (SkerryDocker *self, const char *path, GCancellable *cancellable, GAsyncReadyCallback callback,
                          gpointer user_data)
{
  GTask *task = g_task_new (self, cancellable, callback, user_data);
  g_autoptr (SoupSession) session = session_new (self, 0);
  SoupMessage *message = message_new (self, "GET", path);

  g_task_set_source_tag (task, skerry_docker_open_async);
  g_task_set_task_data (task, message, g_object_unref);
  soup_session_send_async (session, message, G_PRIORITY_DEFAULT, cancellable, opened_cb, task);
}

GInputStream *
skerry_docker_open_finish (SkerryDocker *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

/* Byte by byte, so that nothing of the stream behind it is left in a buffer. */
static gboolean
read_head (GIOStream *stream, GString *head, GCancellable *cancellable, GError **error)
{
  while (!g_str_has_suffix (head->str, "\r\n\r\n") && head->len < MAX_UPGRADE_HEAD)
    {
      char byte;
      gssize length = g_input_stream_read (g_io_stream_get_input_stream (stream), &byte, 1, cancellable, error);

      if (length <= 0)
        return length == 0;
      g_string_append_c (head, byte);
    }
  return TRUE;
}

/* libsoup cannot hand over a connection, so this one request is written by hand. */
GSocketConnection *
skerry_docker_upgrade (SkerryDocker *self, const char *path, JsonObject *body, GCancellable *cancellable,
                       GError **error)
{
  g_autoptr (GSocketClient) client =
      g_object_new (G_TYPE_SOCKET_CLIENT, "enable-proxy", FALSE, "timeout", SKERRY_DOCKER_CALL_SECONDS, NULL);
  g_autoptr (GError) cause = NULL;
  g_autoptr (GSocketConnection) connection = g_socket_client_connect (client, self->connectable, cancellable, &cause);
  g_autofree char *text = skerry_json_print (body);
  g_autoptr (GString) head = g_string_new (NULL);
  guint status = 0;

  if (connection == NULL ||
      !g_output_stream_printf (g_io_stream_get_output_stream (G_IO_STREAM (connection)), NULL, cancellable, &cause,
                               "POST /v%s%s HTTP/1.1\r\nHost: engine\r\nConnection: Upgrade\r\nUpgrade: tcp\r\n"
                               "Content-Type: application/json\r\nContent-Length: %zu\r\n\r\n%s",
                               self->info.api_version, path, strlen (text), text) ||
      !read_head (G_IO_STREAM (connection), head, cancellable, &cause))
    {
      fail_unreachable (cause, error);
      return NULL;
    }

  /* From here on the command may rightly be silent for any time. */
  g_socket_set_timeout (g_socket_connection_get_socket (connection), 0);
  soup_headers_parse_status_line (head->str, NULL, &status, NULL);
  if (status == SOUP_STATUS_SWITCHING_PROTOCOLS || status == SOUP_STATUS_OK)
    return g_steal_pointer (&connection);

  skerry_fail (error, SKERRY_ERROR_FAILED, _ ("The container engine answered with status %u"), status);
  return NULL;
}

char *
skerry_docker_filter (const char *name, const char *value)
{
  g_autoptr (JsonObject) filters = skerry_json_new (name, skerry_json_strv ((const char *[]){ value, NULL }), NULL);
  g_autofree char *text = skerry_json_print (filters);

  return g_uri_escape_string (text, NULL, FALSE);
}
