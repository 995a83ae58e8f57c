#include "net/http/skerry-http-request.h"

#include <libsoup/soup.h>

#include "net/http/skerry-http-pool.h"

/* Not every server takes a request in chunks, so a masked body is sent whole unless it grows past this. */
#define MAX_GATHERED ((gsize) 1024 * 1024)
/* Fresh pages cost more than all else that is done to a body, so one buffer up to this size is kept for the next, and a
 * whole body goes to the server's own buffer a piece at a time. */
#define MAX_SPARE ((gsize) 2 * 1024 * 1024)
#define PIECE_SIZE ((gsize) 64 * 1024)

typedef enum
{
  DECIDING,
  AWAITING_RESPONSE,
  RESPONDING,
  TUNNELLING,
  ENTERED,
  ANSWERED,
  ABORTED,
} Phase;

struct _SkerryHttpRequest
{
  GObject parent_instance;

  SkerryHttpHead *head;
  GCancellable *cancellable;
  const SkerryHttpHooks *hooks;
  gpointer user_data;

  Phase phase;
  gboolean keeps_alive;
  gboolean is_gathering;
  SkerryBufferedStream *client;
  SkerryBufferedStream *server;
  SkerryHttpFlow upload;
  GByteArray *whole_body; /* What was gathered, until all of it has been sent. */
  gsize whole_body_sent;
  SkerryHttpFlow download;
  gsize searched;
  char *silence;
  guint wake_source;

  GObject *host; /* NULL unless connections are pooled. */
  SkerryHttpOpenFunc open;
  guint16 port;
  gboolean reuses_server;
  gboolean server_keeps_alive;

  SkerryTlsIdentity *identity; /* NULL unless it is a tunnel whose requests are served. */
  SkerryHttpTunnelFunc tunnel_func;

  SkerryHttpHoldFunc hold; /* May be NULL. */
  GObject *holder;
  Phase held_in; /* The last phase that has had its wait. */
  gboolean is_held;
};

static GByteArray *spare_buffer;

G_DEFINE_FINAL_TYPE (SkerryHttpRequest, skerry_http_request, G_TYPE_OBJECT)

static GByteArray *
obtain_buffer (void)
{
  return g_steal_pointer (&spare_buffer) ?: g_byte_array_new ();
}

static void
release_buffer (GByteArray *buffer)
{
  if (spare_buffer == NULL && buffer->len <= MAX_SPARE)
    spare_buffer = g_byte_array_set_size (buffer, 0);
  else
    g_byte_array_unref (buffer);
}

static void
skerry_http_request_finalize (GObject *object)
{
  SkerryHttpRequest *self = SKERRY_HTTP_REQUEST (object);

  if (self->hooks->destroy != NULL)
    self->hooks->destroy (self->user_data);
  g_clear_pointer (&self->head, skerry_http_head_free);
  g_clear_pointer (&self->download.mask, skerry_masker_free);
  g_clear_pointer (&self->upload.json_mask, skerry_json_masker_free);
  g_clear_pointer (&self->upload.gathered, g_byte_array_unref);
  g_clear_pointer (&self->whole_body, g_byte_array_unref);
  g_clear_pointer (&self->identity, skerry_tls_identity_unref);
  g_object_unref (self->cancellable);
  g_clear_object (&self->host);
  g_clear_object (&self->holder);
  g_free (self->silence);
  G_OBJECT_CLASS (skerry_http_request_parent_class)->finalize (object);
}

static void
skerry_http_request_class_init (SkerryHttpRequestClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_http_request_finalize;
}

static void
skerry_http_request_init (SkerryHttpRequest *self)
{
  static const SkerryHttpHooks no_hooks = { 0 };

  self->hooks = &no_hooks;
  self->cancellable = g_cancellable_new ();
}

static gboolean
is_lasting (const SkerryHttpHead *head)
{
  return !head->is_http_1_0 && !skerry_http_head_lists (head, "Connection", "close");
}

SkerryHttpRequest *
skerry_http_request_new (SkerryHttpHead *head, SkerryBufferedStream *client)
{
  SkerryHttpRequest *self = g_object_new (SKERRY_TYPE_HTTP_REQUEST, NULL);

  self->head = head;
  self->client = client;
  if (head != NULL)
    {
      self->upload.body = skerry_http_body_for (head);
      self->upload.sends_chunks = self->upload.body.chunked;
      self->keeps_alive = is_lasting (head) && !g_str_equal (head->method, "CONNECT");
      skerry_http_strip_connection_fields (head);
    }
  return self;
}

void
skerry_http_request_end (SkerryHttpRequest *self)
{
  if (self->hooks->end != NULL)
    self->hooks->end (self, self->user_data);
  self->phase = ABORTED;
  self->client = NULL;
  g_clear_pointer (&self->server, skerry_buffered_stream_free);
  g_clear_handle_id (&self->wake_source, g_source_remove);
  g_cancellable_cancel (self->cancellable);
  g_object_unref (self);
}

gboolean
skerry_http_request_is_valid (SkerryHttpRequest *self)
{
  return self->upload.body.state != SKERRY_HTTP_BODY_INVALID;
}

void
skerry_http_request_set_hooks (SkerryHttpRequest *self, const SkerryHttpHooks *hooks, gpointer user_data)
{
  self->hooks = hooks;
  self->user_data = user_data;
  self->download.filter = hooks->receive;
  self->download.filter_data = user_data;
}

gpointer
skerry_http_request_get_user_data (SkerryHttpRequest *self)
{
  return self->user_data;
}

SkerryHttpHead *
skerry_http_request_get_head (SkerryHttpRequest *self)
{
  return self->head;
}

GCancellable *
skerry_http_request_get_cancellable (SkerryHttpRequest *self)
{
  return self->cancellable;
}

static gboolean
wake_cb (gpointer user_data)
{
  SkerryHttpRequest *self = user_data;

  self->wake_source = 0;
  skerry_buffered_stream_wake (self->client);
  return G_SOURCE_REMOVE;
}

/* The work is deferred to the main loop, so that the request and its server cannot be freed under the caller. */
static void
enter (SkerryHttpRequest *self, Phase phase)
{
  self->phase = phase;
  if (self->wake_source == 0)
    self->wake_source = g_idle_add_full (G_PRIORITY_DEFAULT, wake_cb, self, NULL);
}

static gboolean
is_method (SkerryHttpRequest *self, const char *method)
{
  return g_str_equal (self->head->method, method);
}

static void
send_final_head (SkerryHttpRequest *self, SkerryHttpHead *response)
{
  /* The rest of an unread body would be parsed as the next request. */
  self->keeps_alive &= self->upload.body.state == SKERRY_HTTP_BODY_DONE;
  self->keeps_alive &= !skerry_http_head_lists (response, "Connection", "close");
  if (!self->keeps_alive)
    skerry_http_head_set (response, "Connection", "close");
  skerry_http_send_head (self->client, response, self->download.mask);
}

static void
reply (SkerryHttpRequest *self, SkerryHttpHead *response, const char *content_type, const char *body, gsize announced)
{
  g_autofree char *length = g_strdup_printf ("%zu", announced);

  if (self->phase > AWAITING_RESPONSE)
    return;
  enter (self, ANSWERED);
  if (self->head == NULL)
    return;

  skerry_http_head_set (response, "Content-Type", content_type);
  skerry_http_head_set (response, "Content-Length", length);
  skerry_http_head_set (response, "X-Content-Type-Options", "nosniff");
  send_final_head (self, response);
  if (!is_method (self, "HEAD"))
    skerry_buffer_append (&self->client->output, body, strlen (body));
}

void
skerry_http_request_reply (SkerryHttpRequest *self, SkerryHttpHead *response, const char *content_type,
                           const char *body)
{
  reply (self, response, content_type, body, strlen (body));
}

void
skerry_http_request_reply_cut_short (SkerryHttpRequest *self, SkerryHttpHead *response, const char *content_type,
                                     const char *body)
{
  skerry_http_head_set (response, "Connection", "close");
  reply (self, response, content_type, body, strlen (body) + 1);
}

void
skerry_http_request_refuse (SkerryHttpRequest *self, guint status, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *message = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  if (self->hooks->refuse != NULL)
    self->hooks->refuse (self, status, message, self->user_data);
  else
    {
      g_autoptr (SkerryHttpHead) response = skerry_http_head_new_response (status);
      g_autofree char *line = g_strconcat (message, "\n", NULL);

      skerry_http_request_reply (self, response, "text/plain; charset=utf-8", line);
    }
}

static gboolean
take_server (SkerryHttpRequest *self, GIOStream *server, Phase phase)
{
  if (self->phase != DECIDING)
    return FALSE;
  self->server = skerry_buffered_stream_new_beside (server, self->client);
  enter (self, phase);
  return TRUE;
}

static void
send_request_head (SkerryHttpRequest *self)
{
  const char *lasting = self->host != NULL ? "keep-alive" : "close";

  if (self->upload.sends_chunks)
    skerry_http_head_add (self->head, "Transfer-Encoding", "chunked");
  skerry_http_head_set (self->head, "Connection", skerry_http_head_get (self->head, "Upgrade") ? "Upgrade" : lasting);
  skerry_http_send_head (self->server, self->head, NULL);
}

static void
send_continue (SkerryHttpRequest *self)
{
  g_autoptr (SkerryHttpHead) response = skerry_http_head_new_response (SOUP_STATUS_CONTINUE);

  if (!self->head->is_http_1_0)
    skerry_http_send_head (self->client, response, NULL);
}

static void
send_request (SkerryHttpRequest *self, GIOStream *server)
{
  if (!take_server (self, server, AWAITING_RESPONSE))
    return;
  if (self->upload.gathered == NULL)
    send_request_head (self);
  else if (skerry_http_head_lists (self->head, "Expect", "100-continue"))
    {
      /* The server hears nothing until the body has come, so it cannot ask for it. */
      skerry_http_head_remove (self->head, "Expect");
      send_continue (self);
    }
}

/* Sends the head and what was gathered of the body, once it is clear how the body must be framed. */
static void
end_gathering (SkerryHttpRequest *self)
{
  gboolean is_whole = self->upload.body.state == SKERRY_HTTP_BODY_DONE;

  if (self->upload.gathered == NULL || (!is_whole && self->upload.gathered->len <= MAX_GATHERED))
    return;

  g_autoptr (GByteArray) gathered = g_steal_pointer (&self->upload.gathered);
  g_autofree char *length = g_strdup_printf ("%u", gathered->len);

  self->upload.sends_chunks = !is_whole;
  if (is_whole)
    skerry_http_head_set (self->head, "Content-Length", length);
  else
    skerry_http_head_remove (self->head, "Content-Length");
  send_request_head (self);
  if (is_whole)
    self->whole_body = g_steal_pointer (&gathered);
  else
    skerry_http_flow_send_gathered (&self->upload, self->server, gathered);
}

static gboolean
send_piece (SkerryHttpRequest *self)
{
  if (self->whole_body == NULL || self->server->output.length >= PIECE_SIZE)
    return FALSE;

  gsize length = MIN (self->whole_body->len - self->whole_body_sent, PIECE_SIZE);

  if (length > 0)
    skerry_buffer_append (&self->server->output, self->whole_body->data + self->whole_body_sent, length);
  self->whole_body_sent += length;
  if (self->whole_body_sent == self->whole_body->len)
    g_clear_pointer (&self->whole_body, release_buffer);
  return TRUE;
}

void
skerry_http_request_forward (SkerryHttpRequest *self, GIOStream *server, const char *silence)
{
  self->silence = g_strdup (silence);
  send_request (self, server);
}

static void
send_pooled (SkerryHttpRequest *self, gboolean may_reuse)
{
  g_autoptr (GIOStream) server = may_reuse ? skerry_http_pool_take (self->host, self->port) : NULL;
  g_autoptr (GError) error = NULL;

  self->reuses_server = server != NULL;
  if (server == NULL)
    server = self->open (self->host, self->port, &error);
  if (server != NULL)
    send_request (self, server);
  else
    skerry_http_request_refuse (self, SOUP_STATUS_BAD_GATEWAY, "%s", error->message);
}

void
skerry_http_request_forward_pooled (SkerryHttpRequest *self, SkerryHttpOpenFunc open, GObject *host, guint16 port,
                                    const char *silence)
{
  self->host = g_object_ref (host);
  self->open = open;
  self->port = port;
  self->silence = g_strdup (silence);
  send_pooled (self, skerry_http_request_can_repeat (self));
}

gboolean
skerry_http_request_has_body (SkerryHttpRequest *self)
{
  return self->upload.body.state != SKERRY_HTTP_BODY_DONE;
}

gboolean
skerry_http_request_can_repeat (SkerryHttpRequest *self)
{
  return (is_method (self, "GET") || is_method (self, "HEAD")) && !skerry_http_request_has_body (self);
}

void
skerry_http_request_forward_lasting (SkerryHttpRequest *self, GIOStream *server, gboolean is_reused, GObject *host,
                                     guint16 port, const char *silence)
{
  g_set_object (&self->host, host);
  self->port = port;
  self->reuses_server = is_reused;
  g_free (self->silence);
  skerry_http_request_forward (self, server, silence);
}

static void
release_server (SkerryHttpRequest *self)
{
  SkerryBufferedStream *stream = self->server;

  if (self->host == NULL || !self->server_keeps_alive || self->upload.body.state != SKERRY_HTTP_BODY_DONE ||
      stream->input.length + stream->output.length > 0 || stream->input_ended || stream->output_ended)
    return;

  g_autoptr (GIOStream) idle = skerry_buffered_stream_free_to_stream (g_steal_pointer (&self->server));
  skerry_http_pool_give (self->host, self->port, idle);
}

void
skerry_http_request_tunnel (SkerryHttpRequest *self, GIOStream *server)
{
  g_autoptr (SkerryHttpHead) response = skerry_http_head_new_response (SOUP_STATUS_OK);

  if (take_server (self, server, TUNNELLING) && self->head != NULL)
    skerry_http_send_head (self->client, response, NULL);
}

void
skerry_http_request_serve_tunnel (SkerryHttpRequest *self, SkerryTlsIdentity *identity, SkerryHttpTunnelFunc func)
{
  g_autoptr (SkerryHttpHead) response = skerry_http_head_new_response (SOUP_STATUS_OK);

  if (self->phase != DECIDING)
    return;
  self->identity = skerry_tls_identity_ref (identity);
  self->tunnel_func = func;
  skerry_http_send_head (self->client, response, NULL);
  enter (self, ENTERED);
}

SkerryTlsIdentity *
skerry_http_request_get_identity (SkerryHttpRequest *self)
{
  return self->identity;
}

void
skerry_http_request_handle_inner (SkerryHttpRequest *self, SkerryHttpRequest *inner, gboolean is_secure)
{
  self->tunnel_func (inner, is_secure, self->user_data);
}

void
skerry_http_request_mask_all (SkerryHttpRequest *self, const char *const *secrets)
{
  if (self->download.mask == NULL)
    self->download.mask = skerry_masker_new_same_lengths (secrets);
}

void
skerry_http_request_mask (SkerryHttpRequest *self, const char *secret)
{
  if (self->download.mask == NULL)
    self->download.mask = skerry_masker_new_same_length (secret);
}

void
skerry_http_request_mask_body (SkerryHttpRequest *self, SkerrySecrets *secrets, SkerryJsonRule rule)
{
  g_return_if_fail (self->server == NULL && self->upload.json_mask == NULL);

  if (skerry_secrets_is_empty (secrets) || self->upload.body.state == SKERRY_HTTP_BODY_DONE)
    return;
  self->upload.json_mask = skerry_json_masker_new (secrets, rule);
  self->upload.gathered = obtain_buffer ();
}

void
skerry_http_request_gather (SkerryHttpRequest *self)
{
  if (self->phase != DECIDING)
    return;
  if (self->upload.gathered == NULL)
    self->upload.gathered = obtain_buffer ();
  if (skerry_http_head_lists (self->head, "Expect", "100-continue"))
    send_continue (self);
  skerry_http_head_remove (self->head, "Expect");
  self->is_gathering = TRUE;
  enter (self, DECIDING);
}

static SkerryHttpProgress
move_gathering (SkerryHttpRequest *self)
{
  gboolean moved = skerry_http_flow_move (&self->upload, self->client, self->client);

  if (!skerry_http_request_is_valid (self))
    return SKERRY_HTTP_CLOSE;
  self->is_gathering = self->upload.body.state != SKERRY_HTTP_BODY_DONE;
  if (self->is_gathering && !moved)
    return SKERRY_HTTP_STALLED;
  self->hooks->gather (self, self->upload.gathered, !self->is_gathering, self->user_data);
  return SKERRY_HTTP_MOVED;
}

gboolean
skerry_http_request_was_sent (SkerryHttpRequest *self)
{
  return self->server != NULL && self->upload.gathered == NULL && self->whole_body == NULL &&
         self->upload.body.state == SKERRY_HTTP_BODY_DONE && self->server->output.length == 0 &&
         !self->server->output_ended;
}

gboolean
skerry_http_request_was_left (SkerryHttpRequest *self)
{
  return self->phase < TUNNELLING && self->download.body.state != SKERRY_HTTP_BODY_INVALID;
}

SkerryHttpDrain *
skerry_http_request_read_on (SkerryHttpRequest *self, const SkerryHttpDrainFuncs *funcs, gpointer user_data)
{
  return skerry_http_drain_new (g_steal_pointer (&self->server),
                                self->phase == RESPONDING ? &self->download.body : NULL, funcs, user_data);
}

void
skerry_http_request_abort (SkerryHttpRequest *self)
{
  if (self->phase != ABORTED)
    enter (self, ABORTED);
}

void
skerry_http_request_hold_response (SkerryHttpRequest *self, SkerryHttpHoldFunc func, GObject *object)
{
  self->hold = func;
  g_set_object (&self->holder, object);
}

void
skerry_http_request_release (SkerryHttpRequest *self)
{
  self->is_held = FALSE;
  if (self->phase != ABORTED)
    enter (self, self->phase);
}

static gboolean
may_pass (SkerryHttpRequest *self)
{
  if (self->hold != NULL && self->held_in != self->phase && self->server->input.length > 0)
    {
      self->held_in = self->phase;
      self->is_held = TRUE;
      self->hold (self, self->holder);
    }
  return !self->is_held;
}

static void
pass_response (SkerryHttpRequest *self, SkerryHttpHead *response)
{
  SkerryHttpBody *body = &self->download.body;

  if (response->status == SOUP_STATUS_SWITCHING_PROTOCOLS)
    {
      skerry_http_head_add (response, "Connection", "Upgrade");
      skerry_http_send_head (self->client, response, NULL);
      self->phase = TUNNELLING;
    }
  else if (response->status >= SOUP_STATUS_OK)
    {
      gboolean unknown_length = body->chunked || body->state == SKERRY_HTTP_BODY_UNTIL_CLOSE;

      self->download.sends_chunks = unknown_length && !self->head->is_http_1_0;
      if (self->download.sends_chunks)
        skerry_http_head_add (response, "Transfer-Encoding", "chunked");
      send_final_head (self, response);
      self->phase = RESPONDING;
    }
  else if (response->status == SOUP_STATUS_CONTINUE)
    send_continue (self);
}

static gboolean
read_response (SkerryHttpRequest *self)
{
  SkerryBufferedStream *server = self->server;

  if (!skerry_buffered_stream_has_room (self->client))
    return FALSE;
  if (self->reuses_server && server->input_ended && server->bytes_read == 0)
    {
      g_clear_pointer (&self->server, skerry_buffered_stream_free);
      self->phase = DECIDING;
      if (self->open != NULL)
        send_pooled (self, FALSE);
      else
        self->hooks->reconnect (self, self->user_data);
      return TRUE;
    }

  gsize length = skerry_http_head_measure (skerry_buffered_stream_peek (server), server->input.length, &self->searched);
  if (length == 0 && !server->input_ended && server->input.length < SKERRY_HTTP_MAX_HEAD)
    return FALSE;

  g_autoptr (SkerryHttpHead) response = skerry_http_head_parse_response (skerry_buffered_stream_peek (server), length);
  guint status = response != NULL ? response->status : 0;

  skerry_buffer_consume (&server->input, length);
  if (status >= SOUP_STATUS_OK && status != SOUP_STATUS_NO_CONTENT && status != SOUP_STATUS_NOT_MODIFIED &&
      !is_method (self, "HEAD"))
    self->download.body = skerry_http_body_for (response);
  if (response == NULL || self->download.body.state == SKERRY_HTTP_BODY_INVALID ||
      (status == SOUP_STATUS_SWITCHING_PROTOCOLS && skerry_http_head_get (self->head, "Upgrade") == NULL))
    {
      skerry_http_request_refuse (self, SOUP_STATUS_BAD_GATEWAY, "%s", self->silence);
      return TRUE;
    }

  self->server_keeps_alive = is_lasting (response);
  skerry_http_strip_connection_fields (response);
  if (self->hooks->respond != NULL && status >= SOUP_STATUS_OK)
    self->hooks->respond (self, response, self->user_data);
  if (self->phase == AWAITING_RESPONSE)
    pass_response (self, response);
  return TRUE;
}

static gboolean
move_server (SkerryHttpRequest *self)
{
  SkerryBufferedStream *server = self->server;
  guint64 bytes_written = server->bytes_written;
  guint64 bytes_read = server->bytes_read;
  gboolean moved = skerry_buffered_stream_move (server);

  if (moved && self->hooks->count != NULL)
    self->hooks->count (server->bytes_written - bytes_written, server->bytes_read - bytes_read, self->user_data);
  return moved;
}

static SkerryHttpProgress
move_tunnel (SkerryHttpRequest *self)
{
  gboolean moved = skerry_buffered_stream_splice (self->client, self->server);

  moved |= move_server (self);
  moved |= skerry_buffered_stream_splice (self->server, self->client);
  /* Only the client may half-close. One that ignored the server's end would otherwise hold a connection for ever. */
  if (self->client->finishing)
    return SKERRY_HTTP_CLOSE;
  if (self->client->output_ended)
    return SKERRY_HTTP_ABORT;
  return moved ? SKERRY_HTTP_MOVED : SKERRY_HTTP_STALLED;
}

static SkerryHttpProgress
move_exchange (SkerryHttpRequest *self)
{
  gboolean moved = skerry_http_flow_move (&self->upload, self->client, self->server);

  end_gathering (self);
  moved |= send_piece (self);
  moved |= move_server (self);
  if (self->phase == AWAITING_RESPONSE && may_pass (self))
    moved |= read_response (self);
  if (self->phase == RESPONDING && may_pass (self))
    {
      moved |= skerry_http_flow_move (&self->download, self->server, self->client);
      if (self->download.body.state == SKERRY_HTTP_BODY_DONE)
        {
          self->phase = ANSWERED;
          release_server (self);
        }
    }

  if (self->phase == ANSWERED)
    return SKERRY_HTTP_MOVED;
  if (!skerry_http_request_is_valid (self) || self->download.body.state == SKERRY_HTTP_BODY_INVALID)
    return SKERRY_HTTP_CLOSE;
  return moved ? SKERRY_HTTP_MOVED : SKERRY_HTTP_STALLED;
}

SkerryHttpProgress
skerry_http_request_move (SkerryHttpRequest *self)
{
  g_clear_handle_id (&self->wake_source, g_source_remove);
  switch (self->phase)
    {
    case ABORTED:
      return SKERRY_HTTP_ABORT;
    case ANSWERED:
      return self->keeps_alive ? SKERRY_HTTP_NEXT : SKERRY_HTTP_CLOSE;
    case TUNNELLING:
      return move_tunnel (self);
    case ENTERED:
      return SKERRY_HTTP_ENTER;
    default:
      /* In HTTP, a client that ends its side has left. */
      if (self->head != NULL && (self->client->input_ended || self->client->output_ended))
        return SKERRY_HTTP_ABORT;
      if (self->phase == DECIDING)
        return self->is_gathering ? move_gathering (self) : SKERRY_HTTP_STALLED;
      return move_exchange (self);
    }
}
