#include "config.h"

#include "net/http/skerry-http-server.h"

#include <glib/gi18n.h>
#include <libsoup/soup.h>

/* How often a busy connection moves before others get their turn. */
#define MOVES_PER_TURN 16
/* Closing on a client that is still sending would reset the connection before it has read the answer. */
#define LINGER_SECONDS 5
/* A client that half-closes a tunnel cannot be told from one that has left. */
#define HALF_CLOSED_SECONDS 60
#define STATUS_HEAD_TOO_LARGE 431

struct _SkerryHttpServer
{
  GQueue connections; /* By their last request. */
  guint max_connections;
  SkerryHttpHandler handler;
  gpointer user_data;
};

typedef struct
{
  GList node;
  SkerryHttpServer *server;
  SkerryBufferedStream *client;
  SkerryHttpRequest *request;
  SkerryHttpRequest *tunnel; /* The CONNECT inside which the requests come, or NULL. */
  gboolean awaits_first_byte;
  gboolean is_secure;
  gsize searched;
  gboolean closing;
  guint turn_source;
  guint deadline_source;
} Connection;

static void advance (gpointer data);

static void
connection_free (Connection *connection)
{
  g_queue_unlink (&connection->server->connections, &connection->node);
  g_clear_handle_id (&connection->turn_source, g_source_remove);
  g_clear_handle_id (&connection->deadline_source, g_source_remove);
  g_clear_pointer (&connection->request, skerry_http_request_end);
  g_clear_pointer (&connection->tunnel, skerry_http_request_end);
  skerry_buffered_stream_free (connection->client);
  g_free (connection);
}

static void
refuse_malformed (Connection *connection, guint status, const char *message)
{
  static const char placeholder[] = "GET / HTTP/1.0\n\n";

  g_clear_pointer (&connection->request, skerry_http_request_end);
  connection->request =
      skerry_http_request_new (skerry_http_head_parse_request ((const guint8 *) placeholder, strlen (placeholder)),
                               connection->client);
  skerry_http_request_refuse (connection->request, status, "%s", message);
}

/* A client may send TLS or plain HTTP through a tunnel. */
static SkerryHttpProgress
begin_tunnel (Connection *connection)
{
  SkerryBufferedStream *client = connection->client;

  if (client->output_ended || (client->input.length == 0 && client->input_ended))
    return SKERRY_HTTP_ABORT;
  if (client->input.length == 0 || !skerry_buffered_stream_is_flushed (client))
    return SKERRY_HTTP_STALLED;

  connection->awaits_first_byte = FALSE;
  connection->is_secure = *skerry_buffered_stream_peek (client) == SKERRY_TLS_HANDSHAKE;
  if (connection->is_secure)
    skerry_buffered_stream_start_tls (client, skerry_http_request_get_identity (connection->tunnel));
  return SKERRY_HTTP_MOVED;
}

/* A client of another protocol, such as SSH, would wait for ever for the end of its "head" to be noticed. */
static gboolean
may_begin_with_method (SkerryBufferedStream *client)
{
  const guint8 *input = skerry_buffered_stream_peek (client);
  gsize i = 0;

  while (i < client->input.length && (g_ascii_isalpha (input[i]) || input[i] == '-'))
    i++;
  return i == client->input.length || input[i] == ' ';
}

static SkerryHttpProgress
read_request (Connection *connection)
{
  SkerryHttpServer *server = connection->server;
  SkerryBufferedStream *client = connection->client;

  if (client->output_ended)
    return SKERRY_HTTP_ABORT;
  if (!skerry_buffered_stream_has_room (client))
    return SKERRY_HTTP_STALLED;

  if (connection->tunnel != NULL && !may_begin_with_method (client))
    {
      refuse_malformed (connection, SOUP_STATUS_BAD_REQUEST, _ ("This connection takes only HTTP/1.1."));
      return SKERRY_HTTP_MOVED;
    }

  gsize length = skerry_http_head_measure (skerry_buffered_stream_peek (client),
                                           MIN (client->input.length, SKERRY_HTTP_MAX_HEAD), &connection->searched);
  if (length == 0 && client->input.length < SKERRY_HTTP_MAX_HEAD)
    return client->input_ended ? SKERRY_HTTP_CLOSE : SKERRY_HTTP_STALLED;

  SkerryHttpHead *head = skerry_http_head_parse_request (skerry_buffered_stream_peek (client), length);
  skerry_buffer_consume (&client->input, length);
  connection->request = skerry_http_request_new (head, client);
  g_queue_unlink (&server->connections, &connection->node);
  g_queue_push_tail_link (&server->connections, &connection->node);

  if (length == 0)
    refuse_malformed (connection, STATUS_HEAD_TOO_LARGE, _ ("The request’s headers are longer than 64 KiB."));
  else if (head == NULL)
    refuse_malformed (connection, SOUP_STATUS_BAD_REQUEST, _ ("The request is not valid HTTP/1.1."));
  else if (!skerry_http_request_is_valid (connection->request))
    refuse_malformed (connection, SOUP_STATUS_BAD_REQUEST, _ ("The length of the request’s body is ambiguous."));
  else if (connection->tunnel != NULL)
    skerry_http_request_handle_inner (connection->tunnel, connection->request, connection->is_secure);
  else
    server->handler (connection->request, server->user_data);
  return SKERRY_HTTP_MOVED;
}

static SkerryHttpProgress
linger (SkerryBufferedStream *client)
{
  gboolean had_input = client->input.length > 0;

  skerry_buffer_consume (&client->input, client->input.length);
  if (client->input_ended && client->output_ended)
    return SKERRY_HTTP_ABORT;
  return had_input ? SKERRY_HTTP_MOVED : SKERRY_HTTP_STALLED;
}

static SkerryHttpProgress
move (Connection *connection)
{
  if (connection->tunnel != NULL && skerry_http_request_move (connection->tunnel) == SKERRY_HTTP_ABORT)
    return SKERRY_HTTP_ABORT;

  gboolean moved = skerry_buffered_stream_move (connection->client);
  SkerryHttpProgress progress;

  if (connection->closing)
    progress = linger (connection->client);
  else if (connection->request != NULL)
    progress = skerry_http_request_move (connection->request);
  else if (connection->awaits_first_byte)
    progress = begin_tunnel (connection);
  else
    progress = read_request (connection);

  if (progress == SKERRY_HTTP_ENTER)
    {
      connection->tunnel = g_steal_pointer (&connection->request);
      connection->awaits_first_byte = TRUE;
      return SKERRY_HTTP_MOVED;
    }
  if (progress == SKERRY_HTTP_NEXT || progress == SKERRY_HTTP_CLOSE)
    {
      connection->closing = progress == SKERRY_HTTP_CLOSE;
      if (connection->closing)
        skerry_buffered_stream_finish (connection->client);
      /* The client gets its answer before the work of closing the other side. */
      skerry_buffered_stream_move (connection->client);
      g_clear_pointer (&connection->request, skerry_http_request_end);
      return SKERRY_HTTP_MOVED;
    }
  return moved && progress == SKERRY_HTTP_STALLED ? SKERRY_HTTP_MOVED : progress;
}

static gboolean
next_turn_cb (gpointer user_data)
{
  Connection *connection = user_data;

  connection->turn_source = 0;
  advance (connection);
  return G_SOURCE_REMOVE;
}

static gboolean
deadline_cb (gpointer user_data)
{
  Connection *connection = user_data;

  connection->deadline_source = 0;
  connection_free (connection);
  return G_SOURCE_REMOVE;
}

static void
advance (gpointer data)
{
  Connection *connection = data;
  SkerryBufferedStream *client = connection->client;
  SkerryHttpProgress progress = SKERRY_HTTP_MOVED;

  g_clear_handle_id (&connection->turn_source, g_source_remove);
  g_clear_handle_id (&connection->deadline_source, g_source_remove);
  for (guint i = 0; i < MOVES_PER_TURN && progress == SKERRY_HTTP_MOVED; i++)
    progress = move (connection);

  if (progress == SKERRY_HTTP_ABORT)
    connection_free (connection);
  else if (progress == SKERRY_HTTP_MOVED)
    connection->turn_source = g_idle_add_full (G_PRIORITY_DEFAULT, next_turn_cb, connection, NULL);
  else if (client->output_ended)
    connection->deadline_source = g_timeout_add_seconds (LINGER_SECONDS, deadline_cb, connection);
  else if (client->input_ended)
    connection->deadline_source = g_timeout_add_seconds (HALF_CLOSED_SECONDS, deadline_cb, connection);
}

static gboolean
make_room (SkerryHttpServer *self)
{
  if (self->connections.length < self->max_connections)
    return TRUE;
  for (GList *item = self->connections.head; item != NULL; item = item->next)
    {
      Connection *connection = item->data;

      if (connection->request == NULL && skerry_buffered_stream_is_flushed (connection->client))
        {
          connection_free (connection);
          return TRUE;
        }
    }
  return FALSE;
}

static Connection *
add_connection (SkerryHttpServer *self, GIOStream *client)
{
  if (!make_room (self))
    return NULL;

  Connection *connection = g_new0 (Connection, 1);
  connection->node.data = connection;
  connection->server = self;
  connection->client = skerry_buffered_stream_new (client, advance, connection);
  connection->turn_source = g_idle_add_full (G_PRIORITY_DEFAULT, next_turn_cb, connection, NULL);
  g_queue_push_tail_link (&self->connections, &connection->node);
  return connection;
}

void
skerry_http_server_accept (SkerryHttpServer *self, GIOStream *client)
{
  add_connection (self, client);
}

SkerryHttpRequest *
skerry_http_server_accept_raw (SkerryHttpServer *self, GIOStream *client)
{
  Connection *connection = add_connection (self, client);

  if (connection == NULL)
    return NULL;
  connection->request = skerry_http_request_new (NULL, connection->client);
  return connection->request;
}

SkerryHttpServer *
skerry_http_server_new (guint max_connections, SkerryHttpHandler handler, gpointer user_data)
{
  SkerryHttpServer *self = g_new (SkerryHttpServer, 1);

  *self = (SkerryHttpServer){ G_QUEUE_INIT, max_connections, handler, user_data };
  return self;
}

void
skerry_http_server_free (SkerryHttpServer *self)
{
  while (self->connections.head != NULL)
    connection_free (self->connections.head->data);
  g_free (self);
}
