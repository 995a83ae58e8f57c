#pragma once

#include "net/http/skerry-http-request.h"

/* Reads HTTP/1.1 requests from connections that it is given, for its owner, the gateway or the proxy, to answer on the
 * main thread. libsoup's server would not do: it does not notice a client that leaves an idle response, and reads a
 * whole body before it refuses. */
typedef struct _SkerryHttpServer SkerryHttpServer;

/* Take a reference to answer later. */
typedef void (*SkerryHttpHandler) (SkerryHttpRequest *request, gpointer user_data);

SkerryHttpServer *skerry_http_server_new (guint max_connections, SkerryHttpHandler handler, gpointer user_data);
/* Drops every connection. */
void skerry_http_server_free (SkerryHttpServer *self);

/* @client is a GSocketConnection. At the limit it replaces the one that has been idle longest, or is left to close. */
void skerry_http_server_accept (SkerryHttpServer *self, GIOStream *client);
/* The same for a client that speaks some other protocol: a request without a head to tunnel, or NULL. */
SkerryHttpRequest *skerry_http_server_accept_raw (SkerryHttpServer *self, GIOStream *client);
