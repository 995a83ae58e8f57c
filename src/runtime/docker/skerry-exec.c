#include "config.h"

#include "runtime/docker/skerry-exec.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "base/skerry-thread.h"
#include "runtime/docker/skerry-demux.h"

#define MAX_COMPLAINT 2048

typedef struct
{
  char *container;
  SkerryExecOptions options;
  char *exec_id;
} Start;

typedef struct
{
  GSocketConnection *connection;
  GInputStream *input;
  GCancellable *cancellable;
  GError *error;
} Feed;

GSocketConnection *
skerry_exec_start (SkerryDocker *docker, const char *container, const SkerryExecOptions *options, char **exec_id,
                   GCancellable *cancellable, GError **error)
{
  g_autoptr (JsonObject) request =
      skerry_json_new ("Cmd", skerry_json_strv (options->argv), "Env", skerry_json_strv (options->environment), NULL);
  g_autoptr (JsonObject) start = skerry_json_new ("Tty", skerry_json_boolean (options->tty), NULL);
  g_autofree char *create_path = g_strdup_printf ("/containers/%s/exec", container);

  json_object_set_boolean_member (request, "Tty", options->tty);
  json_object_set_boolean_member (request, "AttachStdin", TRUE);
  json_object_set_boolean_member (request, "AttachStdout", TRUE);
  json_object_set_boolean_member (request, "AttachStderr", TRUE);
  /* The engine's own keys for detaching start with Ctrl+P, which programs inside need. */
  if (options->tty)
    json_object_set_string_member (request, "DetachKeys", "ctrl-^,ctrl-@,ctrl-^,ctrl-@");

  g_autoptr (JsonNode) created = skerry_docker_call (docker, "POST", create_path, request, cancellable, error);

  if (created == NULL)
    return NULL;

  const char *id = skerry_json_get_string (skerry_json_as_object (created), "Id");
  g_autofree char *start_path = g_strdup_printf ("/exec/%s/start", id);
  GSocketConnection *connection = skerry_docker_upgrade (docker, start_path, start, cancellable, error);

  if (connection != NULL && exec_id != NULL)
    *exec_id = g_strdup (id);
  return connection;
}

static void
start_free (Start *start)
{
  g_free (start->container);
  g_strfreev ((char **) start->options.argv);
  g_strfreev ((char **) start->options.environment);
  g_free (start->exec_id);
  g_free (start);
}

static void
start_in_thread (GTask *task, gpointer docker, gpointer data, GCancellable *cancellable)
{
  Start *start = data;
  GError *error = NULL;
  GSocketConnection *connection =
      skerry_exec_start (docker, start->container, &start->options, &start->exec_id, cancellable, &error);

  skerry_task_return (task, connection, g_object_unref, error);
}

void
skerry_exec_start_async (SkerryDocker *docker, const char *container, const SkerryExecOptions *options,
                         GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (docker, cancellable, callback, user_data);
  Start *start = g_new0 (Start, 1);

  start->container = g_strdup (container);
  start->options.argv = (const char *const *) g_strdupv ((char **) options->argv);
  start->options.environment = (const char *const *) g_strdupv ((char **) options->environment);
  start->options.tty = options->tty;
  g_task_set_source_tag (task, skerry_exec_start_async);
  g_task_set_task_data (task, start, (GDestroyNotify) start_free);
  skerry_task_run_in_thread (task, start_in_thread);
}

GSocketConnection *
skerry_exec_start_finish (SkerryDocker *docker, GAsyncResult *result, char **exec_id, GError **error)
{
  Start *start = g_task_get_task_data (G_TASK (result));
  GSocketConnection *connection = g_task_propagate_pointer (G_TASK (result), error);

  if (connection != NULL && exec_id != NULL)
    *exec_id = g_strdup (start->exec_id);
  return connection;
}

/* On a thread of its own, because a command that is not read from stops reading too. */
static gpointer
feed_command (gpointer data)
{
  Feed *feed = data;

  if (feed->input != NULL)
    g_output_stream_splice (g_io_stream_get_output_stream (G_IO_STREAM (feed->connection)), feed->input,
                            G_OUTPUT_STREAM_SPLICE_NONE, feed->cancellable, &feed->error);
  g_socket_shutdown (g_socket_connection_get_socket (feed->connection), FALSE, TRUE, NULL);
  return NULL;
}

static gboolean
drain_command (GSocketConnection *connection, GOutputStream *output, GString *complaint, GCancellable *cancellable,
               GError **error)
{
  GInputStream *frames = g_io_stream_get_input_stream (G_IO_STREAM (connection));
  SkerryDemux demux = { 0 };
  guint8 buffer[32768];
  gssize n_read;

  while ((n_read = g_input_stream_read (frames, buffer, sizeof buffer, cancellable, error)) > 0)
    {
      const guint8 *data = buffer;
      gsize length = n_read;
      SkerryDemuxPiece piece;

      while (skerry_demux_next (&demux, &data, &length, &piece))
        if (piece.is_stderr)
          g_string_append_len (complaint, (const char *) piece.data,
                               MIN (piece.length, MAX_COMPLAINT - complaint->len));
        else if (output && !g_output_stream_write_all (output, piece.data, piece.length, NULL, cancellable, error))
          return FALSE;
    }
  return n_read == 0;
}

static gboolean
check_exit (SkerryDocker *docker, const char *exec_id, const char *program, GString *complaint,
            GCancellable *cancellable, GError **error)
{
  g_autofree char *path = g_strdup_printf ("/exec/%s/json", exec_id);
  gint64 status = -1;

  /* The stream can end a moment before the engine has the status. */
  for (int attempt = 0; attempt < 500; attempt++)
    {
      g_autoptr (JsonNode) answer = skerry_docker_call (docker, "GET", path, NULL, cancellable, error);

      if (answer == NULL)
        return FALSE;
      if (!skerry_json_get_boolean (skerry_json_as_object (answer), "Running", FALSE))
        {
          status = skerry_json_get_int (skerry_json_as_object (answer), "ExitCode", -1);
          break;
        }
      g_usleep (20 * G_TIME_SPAN_MILLISECOND);
    }
  if (status == 0)
    return TRUE;

  g_autofree char *text = g_strstrip (g_utf8_make_valid (complaint->str, complaint->len));

  if (*text != '\0')
    return skerry_fail (error, SKERRY_ERROR_FAILED, "%s", text);
  return skerry_fail (error, SKERRY_ERROR_FAILED, _ ("%s ended with status %d"), program, (int) status);
}

gboolean
skerry_exec_run (SkerryDocker *docker, const char *container, const char *const *argv, GInputStream *input,
                 GOutputStream *output, GCancellable *cancellable, GError **error)
{
  g_autofree char *exec_id = NULL;
  g_autoptr (GSocketConnection) connection =
      skerry_exec_start (docker, container, &(SkerryExecOptions){ .argv = argv }, &exec_id, cancellable, error);

  if (connection == NULL)
    return FALSE;

  g_autoptr (GCancellable) stop_feeding = g_cancellable_new ();
  g_autoptr (GString) complaint = g_string_new (NULL);
  Feed feed = { connection, input, stop_feeding };
  GThread *feeder = g_thread_new ("skerry-feed", feed_command, &feed);
  gboolean drained = drain_command (connection, output, complaint, cancellable, error);

  g_cancellable_cancel (stop_feeding);
  g_thread_join (feeder);

  g_autoptr (GError) feed_error = feed.error;

  if (!drained || !check_exit (docker, exec_id, argv[0], complaint, cancellable, error))
    return FALSE;
  return feed_error == NULL ||
         skerry_fail (error, SKERRY_ERROR_FAILED, _ ("%s did not get all its input: %s"), argv[0], feed_error->message);
}
