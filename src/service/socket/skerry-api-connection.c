#include "service/socket/skerry-api-connection.h"

#include <gio/gunixfdmessage.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "profiles/skerry-profile-draft.h"
#include "sandboxes/spec/skerry-spec.h"
#include "service/socket/skerry-line-framer.h"

/* With this much unsent, no more requests are read and no more events are taken. */
#define MAX_BACKLOG (32 * 1024 * 1024)

struct _SkerryApiConnection
{
  GObject parent_instance;

  GSocketConnection *connection;
  GSocket *socket; /* NULL once closed. */
  GSource *source;
  GIOCondition awaited;
  SkerryLineFramer framer;
  GUnixFDList *descriptors;
  GQueue output; /* GBytes */
  gsize first_sent;
  gsize backlog;
  guint n_unanswered;
  gboolean input_ended;
};

enum
{
  REQUEST,
  CLOSED,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE (SkerryApiConnection, skerry_api_connection, G_TYPE_OBJECT)

static void update_source (SkerryApiConnection *self);

static void
drop_output (SkerryApiConnection *self)
{
  g_queue_clear_full (&self->output, (GDestroyNotify) g_bytes_unref);
  self->first_sent = 0;
  self->backlog = 0;
}

static void
flush (SkerryApiConnection *self)
{
  while (!g_queue_is_empty (&self->output))
    {
      g_autoptr (GError) error = NULL;
      gsize size = 0;
      const char *line = g_bytes_get_data (g_queue_peek_head (&self->output), &size);
      gssize sent = g_socket_send (self->socket, line + self->first_sent, size - self->first_sent, NULL, &error);

      if (sent < 0)
        {
          /* A client that left without reading may still have sent requests, so its input is read to the end. */
          if (!g_error_matches (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK))
            drop_output (self);
          return;
        }

      self->backlog -= sent;
      self->first_sent += sent;
      if (self->first_sent == size)
        {
          g_bytes_unref (g_queue_pop_head (&self->output));
          self->first_sent = 0;
        }
    }
}

static void
send_line (SkerryApiConnection *self, JsonObject *object)
{
  g_autoptr (JsonNode) node = skerry_json_object (object);

  if (self->socket == NULL)
    return;

  GString *line = skerry_api_encode (node, FALSE);

  self->backlog += line->len;
  g_queue_push_tail (&self->output, g_string_free_to_bytes (line));
  flush (self);
  update_source (self);
}

static JsonNode *
copy_id (JsonNode *id)
{
  return id != NULL ? json_node_copy (id) : json_node_new (JSON_NODE_NULL);
}

void
skerry_api_connection_reply (SkerryApiConnection *self, JsonNode *id, SkerryApiStatus status, JsonNode *body)
{
  self->n_unanswered--;
  send_line (self, skerry_json_new ("id", copy_id (id), "status", skerry_json_int (status), "body", body, NULL));
}

static SkerryApiStatus
status_of (const GError *error)
{
  static const SkerryApiStatus statuses[] = {
    [SKERRY_ERROR_FAILED] = SKERRY_API_FAILED,       [SKERRY_ERROR_INVALID] = SKERRY_API_INVALID,
    [SKERRY_ERROR_NOT_FOUND] = SKERRY_API_NOT_FOUND, [SKERRY_ERROR_CONFLICT] = SKERRY_API_CONFLICT,
    [SKERRY_ERROR_TOO_LARGE] = SKERRY_API_TOO_LARGE, [SKERRY_ERROR_UNAVAILABLE] = SKERRY_API_UNREACHABLE,
    [SKERRY_ERROR_KEYRING] = SKERRY_API_NO_KEYRING,
  };

  if (error->domain == SKERRY_API_ERROR)
    return error->code;
  if (error->domain == SKERRY_ERROR && (gsize) error->code < G_N_ELEMENTS (statuses))
    return statuses[error->code];
  if (error->domain == SKERRY_SPEC_ERROR || error->domain == SKERRY_PROFILE_ERROR ||
      error->domain == SKERRY_ENV_ITEM_ERROR)
    return SKERRY_API_INVALID;
  return SKERRY_API_FAILED;
}

void
skerry_api_connection_reply_error (SkerryApiConnection *self, JsonNode *id, const GError *error)
{
  JsonObject *body = skerry_json_new ("error", skerry_json_string (error->message), NULL);

  skerry_api_connection_reply (self, id, status_of (error), skerry_json_object (body));
}

gboolean
skerry_api_connection_send_event (SkerryApiConnection *self, JsonNode *id, JsonObject *event)
{
  if (self->backlog >= MAX_BACKLOG)
    {
      json_object_unref (event);
      return FALSE;
    }

  send_line (self, skerry_json_new ("id", copy_id (id), "event", skerry_json_object (event), NULL));
  return TRUE;
}

guint
skerry_api_connection_get_n_unanswered (SkerryApiConnection *self)
{
  return self->n_unanswered;
}

GUnixFDList *
skerry_api_connection_steal_descriptors (SkerryApiConnection *self)
{
  return g_steal_pointer (&self->descriptors);
}

static void
take_input (SkerryApiConnection *self, const char *input, gsize length)
{
  while (length > 0 && self->socket != NULL)
    {
      g_autoptr (GError) error = NULL;
      g_autoptr (JsonObject) request = skerry_line_framer_next (&self->framer, &input, &length, &error);

      if (request == NULL && error == NULL)
        break;

      self->n_unanswered++;
      if (request != NULL)
        g_signal_emit (self, signals[REQUEST], 0, request);
      else
        {
          g_autoptr (JsonNode) id = skerry_json_string ("parse-error");

          skerry_api_connection_reply_error (self, id, error);
        }
    }
}

static void
receive (SkerryApiConnection *self)
{
  g_autoptr (GError) error = NULL;
  char buffer[64 * 1024];
  g_autofree GSocketControlMessage **messages = NULL;
  int n_messages = 0;
  gssize length = g_socket_receive_message (self->socket, NULL, &(GInputVector){ buffer, sizeof buffer }, 1, &messages,
                                            &n_messages, NULL, NULL, &error);

  for (int i = 0; i < n_messages; i++)
    {
      if (G_IS_UNIX_FD_MESSAGE (messages[i]))
        g_set_object (&self->descriptors, g_unix_fd_message_get_fd_list (G_UNIX_FD_MESSAGE (messages[i])));
      g_object_unref (messages[i]);
    }

  if (length > 0)
    take_input (self, buffer, length);
  else if (!g_error_matches (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK))
    {
      /* The last line needs no newline. */
      take_input (self, "\n", 1);
      self->input_ended = TRUE;
    }
}

static gboolean
socket_ready_cb (GSocket *socket, GIOCondition condition, gpointer user_data)
{
  g_autoptr (SkerryApiConnection) self = g_object_ref (user_data);
  gboolean hung_up = (condition & (G_IO_HUP | G_IO_ERR)) != 0;

  flush (self);
  if (!self->input_ended && (hung_up || (condition & G_IO_IN)))
    receive (self);

  if (self->input_ended && (hung_up || (self->n_unanswered == 0 && self->backlog == 0)))
    skerry_api_connection_close (self);
  else
    update_source (self);
  return G_SOURCE_CONTINUE;
}

static void
clear_source (SkerryApiConnection *self)
{
  if (self->source != NULL)
    g_source_destroy (self->source);
  g_clear_pointer (&self->source, g_source_unref);
}

static void
update_source (SkerryApiConnection *self)
{
  GIOCondition awaited = G_IO_HUP;

  if (!self->input_ended && self->backlog < MAX_BACKLOG)
    awaited |= G_IO_IN;
  /* In the second case only so that the callback closes the connection. */
  if (self->backlog > 0 || (self->input_ended && self->n_unanswered == 0))
    awaited |= G_IO_OUT;

  if (self->socket == NULL || awaited == self->awaited)
    return;

  clear_source (self);
  self->awaited = awaited;
  self->source = g_socket_create_source (self->socket, awaited, NULL);
  g_source_set_callback (self->source, G_SOURCE_FUNC (socket_ready_cb), self, NULL);
  g_source_attach (self->source, NULL);
}

void
skerry_api_connection_close (SkerryApiConnection *self)
{
  if (self->socket == NULL)
    return;

  clear_source (self);
  drop_output (self);
  skerry_line_framer_clear (&self->framer);
  g_clear_object (&self->descriptors);
  g_socket_close (g_steal_pointer (&self->socket), NULL);
  g_clear_object (&self->connection);
  g_signal_emit (self, signals[CLOSED], 0);
}

static void
skerry_api_connection_dispose (GObject *object)
{
  skerry_api_connection_close (SKERRY_API_CONNECTION (object));

  G_OBJECT_CLASS (skerry_api_connection_parent_class)->dispose (object);
}

static void
skerry_api_connection_class_init (SkerryApiConnectionClass *klass)
{
  GType type = G_TYPE_FROM_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = skerry_api_connection_dispose;

  signals[REQUEST] =
      g_signal_new ("request", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, JSON_TYPE_OBJECT);
  signals[CLOSED] = g_signal_new ("closed", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
skerry_api_connection_init (SkerryApiConnection *self)
{
}

SkerryApiConnection *
skerry_api_connection_new (GSocketConnection *connection)
{
  SkerryApiConnection *self = g_object_new (SKERRY_TYPE_API_CONNECTION, NULL);

  self->connection = g_object_ref (connection);
  self->socket = g_socket_connection_get_socket (connection);
  g_socket_set_blocking (self->socket, FALSE);
  update_source (self);
  return self;
}
