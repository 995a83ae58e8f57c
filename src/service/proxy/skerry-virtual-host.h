#pragma once

#include "net/http/skerry-http-head.h"

#define SKERRY_PROXY_DOMAIN "localhost"

/* What a request's Host names: the proxy itself, ID.localhost or PORT.ID.localhost. */
typedef struct
{
  char *sandbox_id; /* NULL for the proxy itself. */
  guint16 preview_port;
} SkerryVirtualHost;

void skerry_virtual_host_clear (SkerryVirtualHost *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (SkerryVirtualHost, skerry_virtual_host_clear)

/* Fails for a foreign Host, and for a request that a page of any other origin made. */
gboolean skerry_virtual_host_parse (SkerryVirtualHost *self, const SkerryHttpHead *request, GError **error);
/* Whether a browser is opening the address as a page. */
gboolean skerry_proxy_is_navigation (const SkerryHttpHead *request);
