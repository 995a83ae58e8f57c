#include "config.h"

#include "service/proxy/skerry-proxy.h"

#include "net/http/skerry-http-server.h"
#include "service/proxy/skerry-peer.h"
#include "service/proxy/skerry-proxy-port.h"
#include "service/proxy/skerry-proxy-routes.h"
#include "service/proxy/skerry-virtual-host.h"

#include <glib/gi18n.h>
#include <libsoup/soup.h>

#define MAX_CONNECTIONS 1024
#define MAX_STRANGERS 16
#define RETRY_SECONDS 3

struct _SkerryProxy
{
  GObject parent_instance;

  SkerrySandboxes *sandboxes;
  SkerryJobList *jobs;
  GSettings *settings;
  guint saved_port;
  guint port;
  guint free_port;
  char *problem;
  guint retry_source;
  GSocketService *listener;
  SkerryHttpServer *server;
  SkerryHttpServer *strangers; /* A separate server, so that other users cannot use up the user's connections. */
};

G_DEFINE_FINAL_TYPE (SkerryProxy, skerry_proxy, G_TYPE_OBJECT)

enum
{
  PROP_PORT = 1,
  PROP_LISTENING,
  PROP_PROBLEM,
  PROP_FREE_PORT,
  N_PROPS
};

static GParamSpec *properties[N_PROPS];

static void listen_on (SkerryProxy *self, guint port);

static void
serve_user (SkerryHttpRequest *request, gpointer user_data)
{
  SkerryProxy *self = user_data;

  skerry_proxy_route (self->port, self->sandboxes, self->jobs, request);
}

static void
refuse_stranger (SkerryHttpRequest *request, gpointer user_data)
{
  g_debug ("The proxy refused a request from another user");
  skerry_http_request_refuse (request, SOUP_STATUS_FORBIDDEN, _ ("This proxy belongs to another user."));
}

static gboolean
incoming_cb (SkerryProxy *self, GSocketConnection *client)
{
  skerry_http_server_accept (skerry_peer_is_user (client) ? self->server : self->strangers, G_IO_STREAM (client));
  return TRUE;
}

static void
close_listener (GSocketService *listener)
{
  g_socket_service_stop (listener);
  g_socket_listener_close (G_SOCKET_LISTENER (listener));
  g_object_unref (listener);
}

static gboolean
retry_cb (gpointer user_data)
{
  SkerryProxy *self = user_data;

  self->retry_source = 0;
  listen_on (self, self->port);
  return G_SOURCE_REMOVE;
}

static void
stop_listening (SkerryProxy *self)
{
  g_clear_handle_id (&self->retry_source, g_source_remove);
  if (self->listener != NULL)
    g_signal_handlers_disconnect_by_data (self->listener, self);
  g_clear_pointer (&self->listener, close_listener);
}

static void
listen_on (SkerryProxy *self, guint port)
{
  g_autofree char *old_problem = g_steal_pointer (&self->problem);
  guint old_port = self->port;
  guint old_free_port = self->free_port;
  g_autoptr (GError) error = NULL;

  stop_listening (self);
  self->port = port;
  self->listener = g_socket_service_new ();
  g_signal_connect_swapped (self->listener, "incoming", G_CALLBACK (incoming_cb), self);
  if (!skerry_proxy_port_bind (port, G_SOCKET_LISTENER (self->listener), &error))
    {
      stop_listening (self);
      self->problem = skerry_proxy_port_describe_failure (port, error);
      self->retry_source = g_timeout_add_seconds (RETRY_SECONDS, retry_cb, self);
    }
  else
    g_debug ("The proxy listens on port %u", port);
  self->free_port = error != NULL ? skerry_proxy_port_find_free (port) : 0;

  g_object_freeze_notify (G_OBJECT (self));
  if (port != old_port)
    g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_PORT]);
  if (self->free_port != old_free_port)
    g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_FREE_PORT]);
  if ((self->problem == NULL) != (old_problem == NULL))
    g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_LISTENING]);
  if (g_strcmp0 (self->problem, old_problem) != 0)
    g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_PROBLEM]);
  g_object_thaw_notify (G_OBJECT (self));
}

static void
saved_port_changed_cb (SkerryProxy *self)
{
  guint port = skerry_proxy_port_get_saved (self->settings);

  /* The signal also comes when the setting is unchanged, and that must not override SKERRY_PROXY_PORT. */
  if (port != self->saved_port && port != self->port)
    listen_on (self, port);
  self->saved_port = port;
}

void
skerry_proxy_close (SkerryProxy *self)
{
  g_signal_handlers_disconnect_by_data (self->settings, self);
  stop_listening (self);
  g_clear_pointer (&self->server, skerry_http_server_free);
  g_clear_pointer (&self->strangers, skerry_http_server_free);
}

static void
skerry_proxy_finalize (GObject *object)
{
  SkerryProxy *self = SKERRY_PROXY (object);

  skerry_proxy_close (self);
  g_object_unref (self->settings);
  g_object_unref (self->sandboxes);
  g_object_unref (self->jobs);
  g_free (self->problem);
  G_OBJECT_CLASS (skerry_proxy_parent_class)->finalize (object);
}

static void
skerry_proxy_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  SkerryProxy *self = SKERRY_PROXY (object);

  if (id == PROP_LISTENING)
    g_value_set_boolean (value, skerry_proxy_get_listening (self));
  else if (id == PROP_PROBLEM)
    g_value_set_string (value, self->problem);
  else
    g_value_set_uint (value, id == PROP_PORT ? self->port : self->free_port);
}

static void
skerry_proxy_class_init (SkerryProxyClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  const GParamFlags flags = G_PARAM_READABLE | G_PARAM_STATIC_STRINGS;

  object_class->finalize = skerry_proxy_finalize;
  object_class->get_property = skerry_proxy_get_property;

  properties[PROP_PORT] = g_param_spec_uint ("port", NULL, NULL, 0, G_MAXUINT16, 0, flags);
  properties[PROP_LISTENING] = g_param_spec_boolean ("listening", NULL, NULL, FALSE, flags);
  properties[PROP_PROBLEM] = g_param_spec_string ("problem", NULL, NULL, NULL, flags);
  properties[PROP_FREE_PORT] = g_param_spec_uint ("free-port", NULL, NULL, 0, G_MAXUINT16, 0, flags);
  g_object_class_install_properties (object_class, N_PROPS, properties);
}

static void
skerry_proxy_init (SkerryProxy *self)
{
  self->server = skerry_http_server_new (MAX_CONNECTIONS, serve_user, self);
  self->strangers = skerry_http_server_new (MAX_STRANGERS, refuse_stranger, NULL);
}

SkerryProxy *
skerry_proxy_new (SkerrySandboxes *sandboxes, SkerryJobList *jobs, GSettings *settings)
{
  SkerryProxy *self = g_object_new (SKERRY_TYPE_PROXY, NULL);

  self->sandboxes = g_object_ref (sandboxes);
  self->jobs = g_object_ref (jobs);
  self->settings = g_object_ref (settings);
  g_signal_connect_swapped (settings, "changed::" SKERRY_PROXY_PORT_KEY, G_CALLBACK (saved_port_changed_cb), self);
  self->saved_port = skerry_proxy_port_get_saved (self->settings);
  listen_on (self, skerry_proxy_port_choose (settings));
  if (self->problem != NULL && self->free_port != 0)
    g_message (_ ("%s Port %u is free: choose it in Preferences, or set %s."), self->problem, self->free_port,
               SKERRY_PROXY_PORT_VARIABLE);
  else if (self->problem != NULL)
    g_message ("%s", self->problem);
  return self;
}

void
skerry_proxy_use_free_port (SkerryProxy *self)
{
  guint port = self->free_port;

  if (port == 0)
    return;
  listen_on (self, port);
  g_settings_set (self->settings, SKERRY_PROXY_PORT_KEY, "q", port);
}

guint
skerry_proxy_get_port (SkerryProxy *self)
{
  return self->port;
}

gboolean
skerry_proxy_get_listening (SkerryProxy *self)
{
  return self->listener != NULL;
}

const char *
skerry_proxy_get_problem (SkerryProxy *self)
{
  return self->problem;
}

guint
skerry_proxy_get_free_port (SkerryProxy *self)
{
  return self->free_port;
}

char *
skerry_proxy_dup_sdk_url (SkerryProxy *self, SkerrySandbox *sandbox)
{
  return skerry_proxy_format_sdk_url (self->port, sandbox);
}

char *
skerry_proxy_dup_web_url (SkerryProxy *self, SkerrySandbox *sandbox)
{
  return skerry_proxy_format_web_url (self->port, sandbox);
}

char *
skerry_proxy_dup_preview_url (SkerryProxy *self, SkerrySandbox *sandbox, guint port)
{
  /* Not every name can be part of a host's. */
  return skerry_virtual_host_format_url (skerry_sandbox_get_name (sandbox), port, self->port)
             ?: skerry_virtual_host_format_url (skerry_sandbox_get_id (sandbox), port, self->port);
}

char *
skerry_proxy_dup_job_url (SkerryProxy *self, const char *job_id, guint port)
{
  return skerry_virtual_host_format_url (job_id, port, self->port);
}
