#include "config.h"

#include "gateway/skerry-gateway.h"

#include "gateway/guard/skerry-address.h"
#include "gateway/skerry-egress.h"
#include "gateway/skerry-model-route.h"
#include "net/http/skerry-http-server.h"

#include <glib/gi18n.h>
#include <libsoup/soup.h>

#define MAX_CONNECTIONS 256
#define MODELS_PATH "/providers/"
#define HTTP_PREFIX "http://"

struct _SkerryGateway
{
  GObject parent_instance;

  char *sandbox_id;
  SkerryLink *link;
  SkerryKeyring *keyring;
  SkerryGuard *guard;
  SkerryEgress *egress;
  GPtrArray *accounts;
  SkerrySecretSource *secret_source;
  SkerryBudget *budget;
  SkerryModelReport *report;
  const char *user_agent;
  const char *session_field;
  SkerryNetworkMode mode;
  SkerryHttpServer *server;
  GHashTable *lent_ports;
};

G_DEFINE_FINAL_TYPE (SkerryGateway, skerry_gateway, G_TYPE_OBJECT)

static void
serve_own (SkerryGateway *self, SkerryHttpRequest *request, const char *path)
{
  SkerryModelAccess access = {
    self->accounts,      self->keyring, self->sandbox_id, self->secret_source,
    self->budget,        self->report,  self->user_agent, self->mode == SKERRY_NETWORK_OPEN,
    self->session_field,
  };

  if (g_str_has_prefix (path, MODELS_PATH))
    skerry_model_route_serve (request, path + strlen (MODELS_PATH), &access);
  else
    skerry_http_request_refuse (request, SOUP_STATUS_NOT_FOUND,
                                _ ("This is Skerry’s gateway. Use it as an HTTP proxy, or for model providers."));
}

static void
serve_proxied (SkerryGateway *self, SkerryHttpRequest *request, const char *authority, const char *path)
{
  guint16 port = path != NULL ? SKERRY_HTTP_PORT : SKERRY_HTTPS_PORT;
  g_autofree char *host = skerry_host_parse (authority, &port);

  if (host == NULL)
    skerry_http_request_refuse (request, SOUP_STATUS_BAD_REQUEST, _ ("The request does not name a valid host."));
  else if (path != NULL && port == SKERRY_GATEWAY_PORT && skerry_host_is_loopback (host))
    serve_own (self, request, path);
  else if (self->mode == SKERRY_NETWORK_GUARDED ||
           (self->mode == SKERRY_NETWORK_OPEN && !skerry_tokens_is_empty (skerry_guard_get_tokens (self->guard))))
    skerry_egress_serve (self->egress, request, host, port, path);
  else if (self->mode == SKERRY_NETWORK_OFFLINE)
    skerry_http_request_refuse (request, SOUP_STATUS_FORBIDDEN,
                                _ ("This sandbox is offline: it reaches only its model providers and services."));
  else
    skerry_http_request_refuse (request, SOUP_STATUS_FORBIDDEN,
                                _ ("This sandbox has an open network, and needs no proxy."));
}

static void
handle_request (SkerryHttpRequest *request, gpointer user_data)
{
  SkerryGateway *self = user_data;
  SkerryHttpHead *head = skerry_http_request_get_head (request);

  if (g_str_equal (head->method, "CONNECT"))
    serve_proxied (self, request, head->target, NULL);
  else if (g_ascii_strncasecmp (head->target, HTTP_PREFIX, strlen (HTTP_PREFIX)) == 0)
    {
      const char *start = head->target + strlen (HTTP_PREFIX);
      const char *rest = start + strcspn (start, "/?");
      g_autofree char *authority = g_strndup (start, rest - start);
      g_autofree char *path = g_strconcat (rest[0] == '/' ? "" : "/", rest, NULL);

      serve_proxied (self, request, authority, path);
    }
  else if (head->target[0] == '/')
    serve_own (self, request, head->target);
  else
    skerry_http_request_refuse (request, SOUP_STATUS_BAD_REQUEST,
                                _ ("Skerry’s gateway takes http:// addresses, and CONNECT for all others."));
}

static void
incoming_cb (SkerryGateway *self, GIOStream *client, guint port)
{
  const char *lent_host = g_hash_table_lookup (self->lent_ports, GUINT_TO_POINTER (port));
  SkerryHttpRequest *request = NULL;

  if (port == SKERRY_GATEWAY_PORT)
    skerry_http_server_accept (self->server, client);
  else if (lent_host != NULL)
    request = skerry_http_server_accept_raw (self->server, client);
  if (request != NULL)
    skerry_egress_serve (self->egress, request, lent_host, port, NULL);
}

/* Programs do not ask a proxy for localhost, and many do not speak HTTP, so a lent port is listened on inside. */
static void
lend_ports (SkerryGateway *self, GHashTable *ports)
{
  g_autoptr (GHashTable) old = g_steal_pointer (&self->lent_ports);
  GHashTableIter iter;
  gpointer port;

  self->lent_ports = ports;
  g_hash_table_remove (ports, GUINT_TO_POINTER (SKERRY_GATEWAY_PORT));
  g_hash_table_remove (ports, GUINT_TO_POINTER (SKERRY_GATEWAY_AGENT_PORT));
  for (g_hash_table_iter_init (&iter, old); g_hash_table_iter_next (&iter, &port, NULL);)
    if (!g_hash_table_contains (ports, port))
      skerry_link_unlisten (self->link, GPOINTER_TO_UINT (port));
  for (g_hash_table_iter_init (&iter, ports); g_hash_table_iter_next (&iter, &port, NULL);)
    skerry_link_listen (self->link, GPOINTER_TO_UINT (port));
}

static void
update_lent_ports (SkerryGateway *self)
{
  lend_ports (self, self->mode == SKERRY_NETWORK_GUARDED ? skerry_guard_dup_lent_ports (self->guard)
                                                         : g_hash_table_new (NULL, NULL));
}

static void
skerry_gateway_finalize (GObject *object)
{
  SkerryGateway *self = SKERRY_GATEWAY (object);

  skerry_http_server_free (self->server);
  lend_ports (self, g_hash_table_new (NULL, NULL));
  skerry_link_unlisten (self->link, SKERRY_GATEWAY_PORT);
  g_hash_table_unref (self->lent_ports);
  g_ptr_array_unref (self->accounts);
  g_clear_object (&self->secret_source);
  g_clear_object (&self->budget);
  g_clear_object (&self->report);
  g_object_unref (self->egress);
  g_object_unref (self->guard);
  g_object_unref (self->keyring);
  g_object_unref (self->link);
  g_free (self->sandbox_id);
  G_OBJECT_CLASS (skerry_gateway_parent_class)->finalize (object);
}

static void
skerry_gateway_class_init (SkerryGatewayClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_gateway_finalize;
}

static void
skerry_gateway_init (SkerryGateway *self)
{
  self->accounts = g_ptr_array_new_with_free_func ((GDestroyNotify) skerry_account_free);
  self->mode = SKERRY_NETWORK_OFFLINE;
  self->server = skerry_http_server_new (MAX_CONNECTIONS, handle_request, self);
  self->lent_ports = g_hash_table_new (NULL, NULL);
}

SkerryGateway *
skerry_gateway_new (const char *sandbox_id, SkerryLink *link, SkerryKeyring *keyring, SkerryGuard *guard)
{
  SkerryGateway *self = g_object_new (SKERRY_TYPE_GATEWAY, NULL);

  self->sandbox_id = g_strdup (sandbox_id);
  self->link = g_object_ref (link);
  self->keyring = g_object_ref (keyring);
  self->guard = g_object_ref (guard);
  self->egress = skerry_egress_new (guard, sandbox_id);
  g_signal_connect_object (link, "incoming", G_CALLBACK (incoming_cb), self, G_CONNECT_SWAPPED);
  g_signal_connect_object (guard, "changed", G_CALLBACK (update_lent_ports), self, G_CONNECT_SWAPPED);
  skerry_link_listen (link, SKERRY_GATEWAY_PORT);
  return self;
}

void
skerry_gateway_configure (SkerryGateway *self, GPtrArray *accounts, SkerryNetworkMode mode)
{
  g_ptr_array_set_size (self->accounts, 0);
  for (guint i = 0; i < accounts->len; i++)
    g_ptr_array_add (self->accounts, skerry_account_copy (accounts->pdata[i]));
  self->mode = mode;
  skerry_egress_configure (self->egress, mode == SKERRY_NETWORK_OPEN);
  update_lent_ports (self);
}

void
skerry_gateway_set_budget (SkerryGateway *self, SkerryBudget *budget, SkerryModelReport *report, const char *user_agent,
                           const char *session_field)
{
  g_set_object (&self->budget, budget);
  g_set_object (&self->report, report);
  self->user_agent = user_agent;
  self->session_field = session_field;
}

void
skerry_gateway_set_secret_source (SkerryGateway *self, SkerrySecretSource *source)
{
  g_set_object (&self->secret_source, source);
}
