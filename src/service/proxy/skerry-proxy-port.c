#include "config.h"

#include "service/proxy/skerry-proxy-port.h"

#include <glib/gi18n.h>
#include <sys/socket.h>

#define FIRST_UNPRIVILEGED_PORT 1024
#define PORTS_TO_TRY 100

guint
skerry_proxy_port_get_saved (GSettings *settings)
{
  guint16 port;

  g_settings_get (settings, SKERRY_PROXY_PORT_KEY, "q", &port);
  return port;
}

guint
skerry_proxy_port_choose (GSettings *settings)
{
  g_autofree char *text = g_strdup (g_getenv (SKERRY_PROXY_PORT_VARIABLE));
  guint saved = skerry_proxy_port_get_saved (settings);
  guint64 port = saved;

  if (text != NULL && g_strstrip (text)[0] != '\0' &&
      !g_ascii_string_to_unsigned (text, 10, 1, G_MAXUINT16, &port, NULL))
    g_message (_ ("%s is not a port from 1 to 65535, so the proxy uses %u."), SKERRY_PROXY_PORT_VARIABLE, saved);
  return port;
}

static GSocket *
bind_loopback (GSocketFamily family, guint port, GError **error)
{
  g_autoptr (GInetAddress) loopback = g_inet_address_new_loopback (family);
  g_autoptr (GSocketAddress) address = g_inet_socket_address_new (loopback, port);
  g_autoptr (GSocket) socket = g_socket_new (family, G_SOCKET_TYPE_STREAM, G_SOCKET_PROTOCOL_DEFAULT, error);

  if (socket == NULL)
    return NULL;
  g_socket_set_listen_backlog (socket, SOMAXCONN);
  return g_socket_bind (socket, address, TRUE, error) && g_socket_listen (socket, error) ? g_steal_pointer (&socket)
                                                                                         : NULL;
}

/* A computer may lack IPv6, but if another program has the port there, "localhost" would lead to that one. */
gboolean
skerry_proxy_port_bind (guint port, GSocketListener *listener, GError **error)
{
  g_autoptr (GError) v6_error = NULL;
  g_autoptr (GSocket) v4 = bind_loopback (G_SOCKET_FAMILY_IPV4, port, error);
  g_autoptr (GSocket) v6 = v4 != NULL ? bind_loopback (G_SOCKET_FAMILY_IPV6, port, &v6_error) : NULL;

  if (g_error_matches (v6_error, G_IO_ERROR, G_IO_ERROR_ADDRESS_IN_USE))
    {
      g_propagate_error (error, g_steal_pointer (&v6_error));
      return FALSE;
    }
  return v4 != NULL && (listener == NULL || (g_socket_listener_add_socket (listener, v4, NULL, error) &&
                                             (v6 == NULL || g_socket_listener_add_socket (listener, v6, NULL, error))));
}

guint
skerry_proxy_port_find_free (guint taken)
{
  guint first = CLAMP (taken + 1, FIRST_UNPRIVILEGED_PORT, G_MAXUINT16 - PORTS_TO_TRY);

  for (guint port = first; port < first + PORTS_TO_TRY; port++)
    if (skerry_proxy_port_bind (port, NULL, NULL))
      return port;
  return 0;
}

char *
skerry_proxy_port_describe_failure (guint port, const GError *error)
{
  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_ADDRESS_IN_USE))
    return g_strdup_printf (_ ("Port %u is in use by another program, so web pages, previews and SDK addresses do not "
                               "work."),
                            port);
  return g_strdup_printf (_ ("The proxy cannot use port %u: %s"), port, error->message);
}
