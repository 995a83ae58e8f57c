#include "config.h"

#include "gateway/skerry-dial.h"

#include "base/skerry-error.h"
#include "gateway/guard/skerry-address.h"
#include "gateway/guard/skerry-host-pattern.h"

#include <glib/gi18n.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#define CONNECT_SECONDS 20
#define KEEPALIVE_IDLE_SECONDS 60
#define KEEPALIVE_INTERVAL_SECONDS 15
#define KEEPALIVE_PROBES 4
#define DIRECT "direct://"
/* The key of a connection's Dial. */
#define DIAL_KEY "skerry-dial"

typedef struct
{
  SkerryDialKind kind;
  char *host;
  guint16 port;
  gboolean checked;
  GList *addresses; /* Those not tried yet. */
  GSocketClient *client;
  GProxyAddress *http_proxy;
} Dial;

static const char *
get_variable (const char *name)
{
  g_autofree char *upper = g_ascii_strup (name, -1);
  const char *value = g_getenv (name);

  if (value == NULL || value[0] == '\0')
    value = g_getenv (upper);
  return value != NULL && value[0] != '\0' ? value : NULL;
}

/* Translates curl's names for proxy schemes to GIO's. */
static char *
dup_proxy_variable (const char *name)
{
  const char *value = get_variable (name) != NULL ? get_variable (name) : get_variable ("all_proxy");

  if (value == NULL)
    return NULL;
  if (g_str_has_prefix (value, "socks5h://"))
    return g_strconcat ("socks5", value + strlen ("socks5h"), NULL);
  return g_strconcat (strstr (value, "://") == NULL ? "http://" : "", value, NULL);
}

GProxyResolver *
skerry_dial_get_proxy_resolver (const char *host)
{
  g_autofree char *http = dup_proxy_variable ("http_proxy");
  g_autofree char *https = dup_proxy_variable ("https_proxy");
  const char *no_proxy = get_variable ("no_proxy");

  if (skerry_host_is_loopback (host) || g_strcmp0 (no_proxy, "*") == 0)
    return g_simple_proxy_resolver_new (NULL, NULL);
  if (http == NULL && https == NULL)
    return g_object_ref (g_proxy_resolver_get_default ());

  g_auto (GStrv) words = g_strsplit_set (no_proxy != NULL ? no_proxy : "", ", ", -1);
  g_autoptr (GPtrArray) ignored = g_ptr_array_new ();
  for (char **word = words; *word != NULL; word++)
    if (**word != '\0')
      g_ptr_array_add (ignored, *word);
  g_ptr_array_add (ignored, NULL);

  GProxyResolver *resolver = g_simple_proxy_resolver_new (NULL, (char **) ignored->pdata);
  if (http != NULL)
    g_simple_proxy_resolver_set_uri_proxy (G_SIMPLE_PROXY_RESOLVER (resolver), "http", http);
  if (https != NULL)
    g_simple_proxy_resolver_set_uri_proxy (G_SIMPLE_PROXY_RESOLVER (resolver), "https", https);
  return resolver;
}

static void
dial_clear (gpointer data)
{
  Dial *dial = data;

  g_free (dial->host);
  g_resolver_free_addresses (dial->addresses);
  g_object_unref (dial->client);
  g_clear_object (&dial->http_proxy);
}

static void
dial_unref (gpointer dial)
{
  g_atomic_rc_box_release_full (dial, dial_clear);
}

/* A connection to a checked address must still prove the name. */
static void
client_event_cb (GSocketClient *client, GSocketClientEvent event, GSocketConnectable *target, GIOStream *connection,
                 gpointer user_data)
{
  if (event == G_SOCKET_CLIENT_TLS_HANDSHAKING)
    g_tls_client_connection_set_server_identity (G_TLS_CLIENT_CONNECTION (connection), user_data);
}

static void
unref_identity (gpointer identity, GClosure *closure)
{
  g_object_unref (identity);
}

/* An answer may take any time, so only probes find a connection that died in a suspend or an outage. The kernel's own
 * begin after two hours. */
static void
watch_for_death (GSocket *socket)
{
  g_socket_set_timeout (socket, 0);
  g_socket_set_keepalive (socket, TRUE);
  g_socket_set_option (socket, IPPROTO_TCP, TCP_KEEPIDLE, KEEPALIVE_IDLE_SECONDS, NULL);
  g_socket_set_option (socket, IPPROTO_TCP, TCP_KEEPINTVL, KEEPALIVE_INTERVAL_SECONDS, NULL);
  g_socket_set_option (socket, IPPROTO_TCP, TCP_KEEPCNT, KEEPALIVE_PROBES, NULL);
}

static void try_next_address (GTask *task);

static void
connected_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  Dial *dial = g_task_get_task_data (task);
  g_autoptr (GError) error = NULL;
  GSocketConnection *connection = g_socket_client_connect_finish (G_SOCKET_CLIENT (source), result, &error);

  if (connection == NULL && dial->addresses != NULL && !skerry_is_cancelled (error))
    try_next_address (g_steal_pointer (&task));
  else if (connection == NULL)
    g_task_return_error (task, g_steal_pointer (&error));
  else
    {
      g_autoptr (GSocketAddress) remote = g_socket_connection_get_remote_address (connection, NULL);

      if (dial->kind == SKERRY_DIAL_HTTP && G_IS_PROXY_ADDRESS (remote) &&
          g_str_equal (g_proxy_address_get_protocol (G_PROXY_ADDRESS (remote)), "http"))
        dial->http_proxy = G_PROXY_ADDRESS (g_steal_pointer (&remote));
      watch_for_death (g_socket_connection_get_socket (connection));
      g_object_set_data_full (G_OBJECT (connection), DIAL_KEY, g_atomic_rc_box_acquire (dial), dial_unref);
      g_task_return_pointer (task, connection, g_object_unref);
    }
}

static void
try_next_address (GTask *task)
{
  Dial *dial = g_task_get_task_data (task);
  g_autoptr (GInetAddress) address = dial->addresses->data;
  g_autoptr (GSocketAddress) target = g_inet_socket_address_new (address, dial->port);

  dial->addresses = g_list_delete_link (dial->addresses, dial->addresses);
  g_socket_client_connect_async (dial->client, G_SOCKET_CONNECTABLE (target), g_task_get_cancellable (task),
                                 connected_cb, task);
}

static void
proxy_found_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GTask) task = user_data;
  Dial *dial = g_task_get_task_data (task);
  GError *error = NULL;
  g_auto (GStrv) proxies = g_proxy_resolver_lookup_finish (G_PROXY_RESOLVER (source), result, &error);

  if (proxies == NULL)
    {
      g_task_return_error (task, error);
      return;
    }

  /* Only the first: falling back to a direct connection would resolve the name unchecked. */
  gboolean direct = proxies[0] == NULL || g_str_equal (proxies[0], DIRECT);
  g_autoptr (GProxyResolver) only = g_simple_proxy_resolver_new (direct ? NULL : proxies[0], NULL);
  g_socket_client_set_proxy_resolver (dial->client, only);

  if (!direct || !dial->checked)
    {
      g_clear_list (&dial->addresses, g_object_unref);
      g_autoptr (GSocketConnectable) target = g_network_address_new (dial->host, dial->port);
      g_socket_client_connect_async (dial->client, target, g_task_get_cancellable (task), connected_cb,
                                     g_object_ref (task));
    }
  else if (dial->addresses != NULL)
    try_next_address (g_steal_pointer (&task));
  else
    g_task_return_new_error (task, G_RESOLVER_ERROR, G_RESOLVER_ERROR_NOT_FOUND, _ ("The name was not found."));
}

/* They are tried one at a time, and IPv6 is the likelier to be set up but broken. */
static int
compare_families (gconstpointer a, gconstpointer b)
{
  return (int) g_inet_address_get_native_size ((gpointer) a) - (int) g_inet_address_get_native_size ((gpointer) b);
}

static void
start (Dial wanted, GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  GTask *task = g_task_new (NULL, cancellable, callback, user_data);
  Dial *dial = g_atomic_rc_box_dup (sizeof wanted, &wanted);
  gboolean to_loopback = dial->addresses != NULL && g_inet_address_get_is_loopback (dial->addresses->data);
  g_autoptr (GProxyResolver) resolver = skerry_dial_get_proxy_resolver (to_loopback ? "localhost" : dial->host);
  g_autofree char *uri = g_uri_join (G_URI_FLAGS_NONE, dial->kind == SKERRY_DIAL_HTTP ? "http" : "https", NULL,
                                     dial->host, dial->port, "/", NULL, NULL);

  g_task_set_source_tag (task, skerry_dial_async);
  g_task_set_task_data (task, dial, dial_unref);
  dial->client = g_socket_client_new ();
  g_socket_client_set_timeout (dial->client, CONNECT_SECONDS);
  g_socket_client_set_tls (dial->client, dial->kind == SKERRY_DIAL_HTTPS);
  g_signal_connect_data (dial->client, "event", G_CALLBACK (client_event_cb),
                         g_network_address_new (dial->host, dial->port), unref_identity, G_CONNECT_DEFAULT);
  /* Many proxies refuse CONNECT to port 80. */
  if (dial->kind == SKERRY_DIAL_HTTP)
    g_socket_client_add_application_proxy (dial->client, "http");
  g_proxy_resolver_lookup_async (resolver, uri, cancellable, proxy_found_cb, task);
}

void
skerry_dial_async (SkerryDialKind kind, const char *host, guint16 port, GCancellable *cancellable,
                   GAsyncReadyCallback callback, gpointer user_data)
{
  start ((Dial){ kind, g_strdup (host), port }, cancellable, callback, user_data);
}

void
skerry_dial_url_async (const char *url, GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GUri) uri = g_uri_parse (url, G_URI_FLAGS_ENCODED, &error);

  if (uri == NULL)
    {
      g_autoptr (GTask) task = g_task_new (NULL, cancellable, callback, user_data);

      g_task_return_error (task, g_steal_pointer (&error));
      return;
    }

  gboolean plain = g_str_equal (g_uri_get_scheme (uri), "http");
  int usual_port = plain ? SKERRY_HTTP_PORT : SKERRY_HTTPS_PORT;

  skerry_dial_async (plain ? SKERRY_DIAL_HTTP : SKERRY_DIAL_HTTPS, g_uri_get_host (uri) ?: "",
                     g_uri_get_port (uri) > 0 ? g_uri_get_port (uri) : usual_port, cancellable, callback, user_data);
}

void
skerry_dial_checked_async (SkerryDialKind kind, const char *host, guint16 port, GList *addresses,
                           GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data)
{
  GList *own = NULL;

  for (GList *item = g_list_last (addresses); item != NULL; item = item->prev)
    own = g_list_prepend (own, g_object_ref (item->data));
  start ((Dial){ kind, g_strdup (host), port, TRUE, g_list_sort (own, compare_families) }, cancellable, callback,
         user_data);
}

GIOStream *
skerry_dial_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}

static void
address_request (const Dial *dial, SkerryHttpHead *request, const char *path)
{
  guint16 usual_port = dial->kind == SKERRY_DIAL_HTTP ? SKERRY_HTTP_PORT : SKERRY_HTTPS_PORT;
  g_autofree char *authority = skerry_host_format (dial->host, dial->port == usual_port ? 0 : dial->port);
  const char *user = dial->http_proxy != NULL ? g_proxy_address_get_username (dial->http_proxy) : NULL;

  skerry_http_head_set (request, "Host", authority);
  skerry_http_head_take_target (request, dial->http_proxy != NULL ? g_strconcat ("http://", authority, path, NULL)
                                                                  : g_strdup (path));
  if (user != NULL)
    {
      g_autofree char *pair = g_strconcat (user, ":", g_proxy_address_get_password (dial->http_proxy), NULL);
      g_autofree char *encoded = g_base64_encode ((const guchar *) pair, strlen (pair));
      g_autofree char *credentials = g_strconcat ("Basic ", encoded, NULL);

      skerry_http_head_set (request, "Proxy-Authorization", credentials);
    }
}

void
skerry_dial_address_request (GAsyncResult *result, SkerryHttpHead *request, const char *path)
{
  address_request (g_task_get_task_data (G_TASK (result)), request, path);
}

void
skerry_dial_address_request_on (GIOStream *server, SkerryHttpHead *request, const char *path)
{
  address_request (g_object_get_data (G_OBJECT (server), DIAL_KEY), request, path);
}
