#pragma once

#include "net/http/skerry-http-head.h"

#include <gio/gio.h>

/* The resolver of the user's proxy for @host: the one in the environment, else the desktop's, and none for the
 * loopback. The caller owns it. */
GProxyResolver *skerry_dial_get_proxy_resolver (const char *host);

typedef enum
{
  SKERRY_DIAL_TUNNEL,
  SKERRY_DIAL_HTTP, /* May give a connection to an HTTP proxy: see skerry_dial_address_request(). */
  SKERRY_DIAL_HTTPS,
} SkerryDialKind;

/* Connects to a host through that proxy, if there is one. */
void skerry_dial_async (SkerryDialKind kind, const char *host, guint16 port, GCancellable *cancellable,
                        GAsyncReadyCallback callback, gpointer user_data);
/* The same, to the host and port of an http:// or https:// address. */
void skerry_dial_url_async (const char *url, GCancellable *cancellable, GAsyncReadyCallback callback,
                            gpointer user_data);
/* Like skerry_dial_async(), but without a proxy it tries only @addresses (GInetAddress), so that the name cannot
 * resolve anew. */
void skerry_dial_checked_async (SkerryDialKind kind, const char *host, guint16 port, GList *addresses,
                                GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data);
GIOStream *skerry_dial_finish (GAsyncResult *result, GError **error);

/* Gives @request the Host, the target and the proxy's credentials with which @path is asked for on that connection. */
void skerry_dial_address_request (GAsyncResult *result, SkerryHttpHead *request, const char *path);
/* The same for a connection that is used again. */
void skerry_dial_address_request_on (GIOStream *server, SkerryHttpHead *request, const char *path);
