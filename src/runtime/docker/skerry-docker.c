#include "config.h"

#include "runtime/docker/skerry-docker-private.h"

#include <gio/gunixsocketaddress.h>
#include <glib/gi18n.h>
#include <libsoup/soup.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "base/skerry-thread.h"

/* Minor versions of API 1.x. Docker 20.10 stops at the first and Docker 29 starts at the second. */
#define OLDEST_API 41
#define NEWEST_API 44

/* Longer than any stop that Skerry asks for. */
#define CALL_TIMEOUT_SECONDS 120
#define PING_TIMEOUT_SECONDS 10
#define MAX_UPGRADE_HEAD 8192

typedef struct
{
  char *method;
  char *path;
  GBytes *body;
} Request;

G_DEFINE_FINAL_TYPE (SkerryDocker, skerry_docker, G_TYPE_OBJECT)

static void
request_free (Request *request)
{
  g_free (request->method);
  g_free (request->path);
  g_bytes_unref (request->body);
  g_free (request);
}

static GBytes *
json_bytes (JsonObject *object)
{
  char *text = object != NULL ? skerry_json_print (object) : NULL;

  return text != NULL ? g_bytes_new_take (text, strlen (text)) : NULL;
}

/* A session to a request: none is shared between threads, and endless streams use up no pool of connections. */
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

  g_autoptr (GInputStream) answer = soup_session_send (session, message, cancellable, &cause);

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
      send_request (self, request, "application/json", CALL_TIMEOUT_SECONDS, cancellable, error);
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
  g_free (self->info.home);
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

  g_free (self->info.api_version);
  self->info.api_version = g_strdup_printf ("1.%u", (guint) MIN (minor, NEWEST_API));
  self->info.podman = soup_message_headers_get_one (headers, "Libpod-Api-Version") != NULL;
  return TRUE;
}

static void
read_info (SkerryDockerInfo *info, JsonObject *answer)
{
  g_auto (GStrv) security = skerry_json_dup_strv (answer, "SecurityOptions");
  g_autoptr (GDateTime) now = g_date_time_new_from_iso8601 (skerry_json_get_string (answer, "SystemTime") ?: "", NULL);

  /* Podman invents a new ID for every answer; its storage folder stays. */
  info->id = info->podman ? g_strconcat ("podman:", skerry_json_get_string (answer, "DockerRootDir"), NULL)
                          : g_strconcat ("docker:", skerry_json_get_string (answer, "ID"), NULL);
  info->version = g_strdup (skerry_json_get_string (answer, "ServerVersion"));
  info->architecture = g_strdup (skerry_json_get_string (answer, "Architecture"));
  info->rootless = g_strv_contains ((const char *const *) security, "name=rootless");
  info->selinux = g_strv_contains ((const char *const *) security, "name=selinux");
  info->cpus = skerry_json_get_int (answer, "NCPU", 0);
  info->memory = skerry_json_get_int (answer, "MemTotal", 0);
  info->connected_at = now != NULL ? g_date_time_to_unix (now) : g_get_real_time () / G_USEC_PER_SEC;

  /* Podman's own flags describe cgroup v1 alone, and are false where the limits do work. */
  gboolean has_cgroups = !info->rootless || g_strcmp0 (skerry_json_get_string (answer, "CgroupVersion"), "1") != 0;

  info->limits_memory = info->podman ? has_cgroups : skerry_json_get_boolean (answer, "MemoryLimit", TRUE);
  info->limits_cpus = info->podman ? has_cgroups : skerry_json_get_boolean (answer, "CpuCfsQuota", TRUE);
  info->limits_processes = info->podman ? has_cgroups : skerry_json_get_boolean (answer, "PidsLimit", TRUE);
}

gboolean
skerry_docker_greet (SkerryDocker *self, GCancellable *cancellable, GError **error)
{
  if (!negotiate (self, cancellable, error))
    return FALSE;

  g_autoptr (JsonNode) answer = skerry_docker_call (self, "GET", "/info", NULL, cancellable, error);

  if (answer != NULL)
    read_info (&self->info, skerry_json_as_object (answer));
  return answer != NULL;
}

SkerryDocker *
skerry_docker_connect (const char *address, GCancellable *cancellable, GError **error)
{
  if (g_str_has_prefix (address, "ssh://"))
    {
      g_autoptr (SkerrySshAddress) destination = skerry_ssh_address_parse (address, error);
      g_autoptr (SkerrySsh) ssh = destination != NULL ? skerry_ssh_new (destination) : NULL;

      return ssh != NULL ? skerry_docker_connect_over (ssh, cancellable, error) : NULL;
    }

  g_autoptr (SkerryDocker) self = g_object_new (SKERRY_TYPE_DOCKER, NULL);

  self->info.address = g_strdup (address);
  self->info.uid = getuid ();
  self->info.gid = getgid ();
  self->info.home = g_strdup (g_get_home_dir ());
  self->connectable = parse_address (address, error);
  return self->connectable != NULL && skerry_docker_greet (self, cancellable, error) ? g_steal_pointer (&self) : NULL;
}

const SkerryDockerInfo *
skerry_docker_get_info (SkerryDocker *self)
{
  return &self->info;
}

JsonNode *
skerry_docker_call (SkerryDocker *self, const char *method, const char *path, JsonObject *body,
                    GCancellable *cancellable, GError **error)
{
  g_autoptr (GBytes) bytes = json_bytes (body);

  return call (self, &(Request){ (char *) method, (char *) path, bytes }, cancellable, error);
}

static void
call_in_thread (GTask *task, gpointer self, gpointer request, GCancellable *cancellable)
{
  GError *error = NULL;
  JsonNode *answer = call (self, request, cancellable, &error);

  skerry_task_return (task, answer, (GDestroyNotify) json_node_unref, error);
}

void
skerry_docker_call_async (SkerryDocker *self, const char *method, const char *path, JsonObject *body,
                          GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (self, cancellable, callback, user_data);
  Request *request = g_new (Request, 1);

  *request = (Request){ g_strdup (method), g_strdup (path), json_bytes (body) };
  g_task_set_source_tag (task, skerry_docker_call_async);
  g_task_set_task_data (task, request, (GDestroyNotify) request_free);
  skerry_task_run_in_thread (task, call_in_thread);
}

JsonNode *
skerry_docker_call_finish (SkerryDocker *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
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
      send_request (self, &(Request){ (char *) method, path }, NULL, CALL_TIMEOUT_SECONDS, cancellable, error);

  return answer != NULL;
}

GInputStream *
skerry_docker_open (SkerryDocker *self, const char *method, const char *path, GBytes *tar, GCancellable *cancellable,
                    GError **error)
{
  return send_request (self, &(Request){ (char *) method, (char *) path, tar }, "application/x-tar", 0, cancellable,
                       error);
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
  g_autoptr (GSocketClient) client = g_object_new (G_TYPE_SOCKET_CLIENT, "enable-proxy", FALSE, NULL);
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
