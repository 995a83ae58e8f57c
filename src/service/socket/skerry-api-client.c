#include "config.h"

#include "service/socket/skerry-api-client.h"

#include <gio/gunixfdmessage.h>
#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"

struct _SkerryApiClient
{
  GSocketConnection *connection;
  GDataInputStream *input;
};

static GSocket *
connect_in (SkerryCoreFolder folder, GError **error)
{
  g_autoptr (GSocketAddress) address = skerry_api_address_new (folder, error);

  if (address == NULL)
    return NULL;

  g_autoptr (GSocket) socket = g_socket_new (G_SOCKET_FAMILY_UNIX, G_SOCKET_TYPE_STREAM, 0, error);

  if (socket == NULL || !g_socket_connect (socket, address, NULL, error))
    return NULL;
  return g_steal_pointer (&socket);
}

SkerryApiClient *
skerry_api_client_connect (GError **error)
{
  g_autoptr (GError) cause = NULL;
  g_autoptr (GSocket) socket = connect_in (SKERRY_CORE_FOLDER_RUNTIME, &cause);

  if (socket == NULL)
    socket = connect_in (SKERRY_CORE_FOLDER_DATA, NULL);
  if (socket == NULL)
    {
      g_propagate_error (error, g_steal_pointer (&cause));
      return NULL;
    }

  g_autoptr (GSocketConnection) connection = g_socket_connection_factory_create_connection (socket);

  if (!skerry_api_peer_is_user (connection))
    {
      skerry_fail (error, SKERRY_ERROR_FAILED, _ ("Skerry’s socket belongs to another user; check XDG_RUNTIME_DIR"));
      return NULL;
    }

  SkerryApiClient *self = g_new0 (SkerryApiClient, 1);

  self->input = g_data_input_stream_new (g_io_stream_get_input_stream (G_IO_STREAM (connection)));
  self->connection = g_steal_pointer (&connection);
  g_buffered_input_stream_set_buffer_size (G_BUFFERED_INPUT_STREAM (self->input), 64 * 1024);
  return self;
}

void
skerry_api_client_free (SkerryApiClient *self)
{
  g_object_unref (self->input);
  g_object_unref (self->connection);
  g_free (self);
}

static JsonNode *
fail_as_gone (GCancellable *cancellable, GError **error)
{
  if (!g_cancellable_set_error_if_cancelled (cancellable, error))
    g_set_error_literal (error, SKERRY_API_ERROR, SKERRY_API_TRY_AGAIN, _ ("Skerry quit before it answered"));
  return NULL;
}

gboolean
skerry_api_client_pass (SkerryApiClient *self, GUnixFDList *descriptors, GError **error)
{
  g_autoptr (GSocketControlMessage) message = g_unix_fd_message_new_with_fd_list (descriptors);

  /* They need a byte to go with, and a blank line is no request. */
  return g_socket_send_message (g_socket_connection_get_socket (self->connection), NULL, &(GOutputVector){ "\n", 1 }, 1,
                                &message, 1, 0, NULL, NULL) == 1 ||
         fail_as_gone (NULL, error) != NULL;
}

static JsonNode *
dup_body (JsonObject *reply, GError **error)
{
  gint64 status = skerry_json_get_int (reply, "status", SKERRY_API_FAILED);
  JsonNode *body = skerry_json_get (reply, "body");
  const char *message = skerry_json_get_string (skerry_json_as_object (body), "error");

  if (status < SKERRY_API_INVALID && body != NULL)
    return json_node_ref (body);

  g_set_error_literal (error, SKERRY_API_ERROR, status, message != NULL ? message : _ ("Skerry gave no answer"));
  return NULL;
}

JsonNode *
skerry_api_client_call (SkerryApiClient *self, const char *method, const char *path, JsonObject *body,
                        SkerryApiEventFunc on_event, gpointer user_data, GCancellable *cancellable, GError **error)
{
  g_autoptr (JsonNode) request =
      skerry_json_object (skerry_json_new ("id", skerry_json_int (1), "method", skerry_json_string (method), "path",
                                           skerry_json_string (path), "body",
                                           body != NULL ? skerry_json_object (json_object_ref (body)) : NULL, "stream",
                                           skerry_json_boolean (on_event != NULL), NULL));
  g_autoptr (GString) sent = skerry_api_encode (request, FALSE);
  GOutputStream *output = g_io_stream_get_output_stream (G_IO_STREAM (self->connection));

  if (!g_output_stream_write_all (output, sent->str, sent->len, NULL, cancellable, NULL))
    return fail_as_gone (cancellable, error);

  while (TRUE)
    {
      gsize length = 0;
      g_autofree char *line = g_data_input_stream_read_line (self->input, &length, cancellable, NULL);
      g_autoptr (JsonObject) reply = line != NULL ? skerry_json_parse_object (line, length, NULL) : NULL;
      JsonObject *event = skerry_json_get_object (reply, "event");

      /* The last line of a core that was killed is only half there. */
      if (reply == NULL)
        return fail_as_gone (cancellable, error);
      if (event == NULL)
        return dup_body (reply, error);
      if (on_event != NULL)
        on_event (event, user_data);
    }
}
