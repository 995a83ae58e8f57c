#include "service/proxy/skerry-port-forward.h"

#include <netinet/in.h>
#include <netinet/tcp.h>

#include "net/http/skerry-http-server.h"
#include "service/proxy/skerry-peer.h"
#include "service/proxy/skerry-proxy-port.h"

/* Each takes a stream of the link, and the agent's own requests need some too. */
#define MAX_CONNECTIONS 128

struct _SkerryPortForward
{
  SkerrySandbox *sandbox;
  guint port;
  GSocketService *listener;
  SkerryHttpServer *connections;
};

static gboolean
tunnel (SkerryPortForward *self, GSocketConnection *client, GError **error)
{
  SkerryLink *link = skerry_sandbox_get_link (self->sandbox);
  SkerryHttpRequest *request = NULL;

  /* A sandbox that was lent this port would be led in a circle, or into another sandbox. And a provider's key must not
   * go to a sandbox that has the port of a local model. */
  if (!skerry_peer_is_users_other_program (client))
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED, "it is another user’s, or Skerry’s own");
  else if (link == NULL)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_CONNECTED, "the sandbox is still starting");
  else if ((request = skerry_http_server_accept_raw (self->connections, G_IO_STREAM (client))) == NULL)
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_BUSY, "it has too many open connections");
  if (request == NULL)
    return FALSE;

  g_autoptr (GIOStream) server = skerry_link_open (link, self->port, error);

  g_socket_set_option (g_socket_connection_get_socket (client), IPPROTO_TCP, TCP_NODELAY, 1, NULL);
  if (server != NULL)
    skerry_http_request_tunnel (request, server);
  else
    skerry_http_request_abort (request);
  return server != NULL;
}

static gboolean
incoming_cb (SkerryPortForward *self, GSocketConnection *client)
{
  g_autoptr (GError) error = NULL;

  /* Other users can cause any number of refusals, so those stay out of the log. */
  if (!tunnel (self, client, &error))
    g_log (G_LOG_DOMAIN,
           g_error_matches (error, G_IO_ERROR, G_IO_ERROR_PERMISSION_DENIED) ? G_LOG_LEVEL_DEBUG : G_LOG_LEVEL_MESSAGE,
           "The forwarded port %u closed a connection: %s", self->port, error->message);
  return TRUE;
}

SkerryPortForward *
skerry_port_forward_new (SkerrySandbox *sandbox, guint port, GError **error)
{
  SkerryPortForward *self = g_new (SkerryPortForward, 1);

  *self = (SkerryPortForward){ sandbox, port, g_socket_service_new (),
                               skerry_http_server_new (MAX_CONNECTIONS, NULL, NULL) };
  g_signal_connect_swapped (self->listener, "incoming", G_CALLBACK (incoming_cb), self);
  if (skerry_proxy_port_bind (port, G_SOCKET_LISTENER (self->listener), error))
    return self;
  skerry_port_forward_free (self);
  return NULL;
}

void
skerry_port_forward_free (SkerryPortForward *self)
{
  g_signal_handlers_disconnect_by_data (self->listener, self);
  g_socket_service_stop (self->listener);
  g_socket_listener_close (G_SOCKET_LISTENER (self->listener));
  g_object_unref (self->listener);
  skerry_http_server_free (self->connections);
  g_free (self);
}
