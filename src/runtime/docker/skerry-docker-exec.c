#include "config.h"

#include "runtime/docker/skerry-docker-exec.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "runtime/docker/skerry-demux-stream.h"

#define STATUS_PATIENCE (10 * G_TIME_SPAN_SECOND)
#define STATUS_PAUSE (20 * G_TIME_SPAN_MILLISECOND)

struct _SkerryDockerExec
{
  SkerryExec parent_instance;

  SkerryDocker *docker;
  char *id;
  GIOStream *connection;
  GInputStream *output;
};

G_DEFINE_FINAL_TYPE (SkerryDockerExec, skerry_docker_exec, SKERRY_TYPE_EXEC)

static GInputStream *
skerry_docker_exec_get_input_stream (GIOStream *stream)
{
  return SKERRY_DOCKER_EXEC (stream)->output;
}

static GOutputStream *
skerry_docker_exec_get_output_stream (GIOStream *stream)
{
  return g_io_stream_get_output_stream (SKERRY_DOCKER_EXEC (stream)->connection);
}

static gboolean
skerry_docker_exec_close (GIOStream *stream, GCancellable *cancellable, GError **error)
{
  return g_io_stream_close (SKERRY_DOCKER_EXEC (stream)->connection, cancellable, error);
}

static void
skerry_docker_exec_close_input (SkerryExec *exec)
{
  GSocket *socket = g_socket_connection_get_socket (G_SOCKET_CONNECTION (SKERRY_DOCKER_EXEC (exec)->connection));

  /* It fails only if the engine has closed the connection, which the reader then sees. */
  g_socket_shutdown (socket, FALSE, TRUE, NULL);
}

static gboolean
skerry_docker_exec_resize (SkerryExec *exec, guint rows, guint columns, GError **error)
{
  SkerryDockerExec *self = SKERRY_DOCKER_EXEC (exec);

  return skerry_docker_do (self->docker, "POST", NULL, error, "/exec/%s/resize?h=%u&w=%u", self->id, rows, columns);
}

/* The stream can end a moment before the engine has the status. */
static gboolean
skerry_docker_exec_wait (SkerryExec *exec, int *exit_status, GCancellable *cancellable, GError **error)
{
  SkerryDockerExec *self = SKERRY_DOCKER_EXEC (exec);
  g_autofree char *path = g_strdup_printf ("/exec/%s/json", self->id);

  for (gint64 deadline = g_get_monotonic_time () + STATUS_PATIENCE; g_get_monotonic_time () < deadline;
       g_usleep (STATUS_PAUSE))
    {
      g_autoptr (JsonNode) answer = skerry_docker_call (self->docker, "GET", path, NULL, cancellable, error);

      if (answer == NULL)
        return FALSE;
      if (skerry_json_get_boolean (skerry_json_as_object (answer), "Running", FALSE))
        continue;
      *exit_status = (int) skerry_json_get_int (skerry_json_as_object (answer), "ExitCode", EXIT_FAILURE);
      return TRUE;
    }
  return skerry_fail (error, SKERRY_ERROR_UNAVAILABLE, _ ("The engine closed the connection to the sandbox"));
}

static void
skerry_docker_exec_finalize (GObject *object)
{
  SkerryDockerExec *self = SKERRY_DOCKER_EXEC (object);

  g_object_unref (self->output);
  g_object_unref (self->connection);
  g_object_unref (self->docker);
  g_free (self->id);

  G_OBJECT_CLASS (skerry_docker_exec_parent_class)->finalize (object);
}

static void
skerry_docker_exec_class_init (SkerryDockerExecClass *klass)
{
  GIOStreamClass *stream_class = G_IO_STREAM_CLASS (klass);
  SkerryExecClass *exec_class = SKERRY_EXEC_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = skerry_docker_exec_finalize;
  stream_class->get_input_stream = skerry_docker_exec_get_input_stream;
  stream_class->get_output_stream = skerry_docker_exec_get_output_stream;
  stream_class->close_fn = skerry_docker_exec_close;
  exec_class->close_input = skerry_docker_exec_close_input;
  exec_class->resize = skerry_docker_exec_resize;
  exec_class->wait = skerry_docker_exec_wait;
}

static void
skerry_docker_exec_init (SkerryDockerExec *self)
{
}

static char *
create_exec (SkerryDocker *docker, const char *container, const SkerryExecOptions *options, GCancellable *cancellable,
             GError **error)
{
  g_autoptr (JsonObject) request =
      skerry_json_new ("Cmd", skerry_json_strv (options->argv), "Env", skerry_json_strv (options->environment), NULL);
  g_autofree char *path = g_strdup_printf ("/containers/%s/exec", container);

  json_object_set_boolean_member (request, "Tty", options->tty);
  json_object_set_boolean_member (request, "AttachStdin", TRUE);
  json_object_set_boolean_member (request, "AttachStdout", TRUE);
  json_object_set_boolean_member (request, "AttachStderr", TRUE);
  /* The engine's own keys for detaching start with Ctrl+P, which programs inside need. */
  if (options->tty)
    json_object_set_string_member (request, "DetachKeys", "ctrl-^,ctrl-@,ctrl-^,ctrl-@");

  g_autoptr (JsonNode) answer = skerry_docker_call (docker, "POST", path, request, cancellable, error);

  return answer != NULL ? g_strdup (skerry_json_get_string (skerry_json_as_object (answer), "Id") ?: "") : NULL;
}

SkerryExec *
skerry_docker_exec_start (SkerryDocker *docker, const char *container, const SkerryExecOptions *options,
                          GCancellable *cancellable, GError **error)
{
  g_autofree char *id = create_exec (docker, container, options, cancellable, error);

  if (id == NULL)
    return NULL;

  g_autofree char *path = g_strdup_printf ("/exec/%s/start", id);
  g_autoptr (JsonObject) request = skerry_json_new ("Tty", skerry_json_boolean (options->tty), NULL);
  GSocketConnection *connection = skerry_docker_upgrade (docker, path, request, cancellable, error);

  if (connection == NULL)
    return NULL;

  SkerryDockerExec *self = g_object_new (SKERRY_TYPE_DOCKER_EXEC, NULL);
  GInputStream *received = g_io_stream_get_input_stream (G_IO_STREAM (connection));

  self->docker = g_object_ref (docker);
  self->id = g_steal_pointer (&id);
  self->connection = G_IO_STREAM (connection);
  /* With a terminal there is only one stream, which the engine sends without frames. */
  self->output = options->tty ? g_object_ref (received) : skerry_demux_stream_new (received, options->errors);
  return SKERRY_EXEC (self);
}
