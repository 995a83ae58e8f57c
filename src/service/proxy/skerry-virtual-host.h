#pragma once

#include "net/http/skerry-http-head.h"

#define SKERRY_PROXY_DOMAIN "localhost"

/* What a request's Host names: the proxy itself, OWNER.localhost or PORT.OWNER.localhost. */
typedef struct
{
  char *owner; /* A sandbox's ID or name, or a job's ID. NULL for the proxy itself. */
  guint16 preview_port;
} SkerryVirtualHost;

void skerry_virtual_host_clear (SkerryVirtualHost *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (SkerryVirtualHost, skerry_virtual_host_clear)

/* Fails for a foreign Host, and for a request that a page of any other origin made. */
gboolean skerry_virtual_host_parse (SkerryVirtualHost *self, const SkerryHttpHead *request, GError **error);
/* The address of a preview, or NULL if @owner cannot be part of a host's name. */
char *skerry_virtual_host_format_url (const char *owner, guint preview_port, guint proxy_port);
/* Whether a browser is opening the address as a page. */
gboolean skerry_proxy_is_navigation (const SkerryHttpHead *request);
