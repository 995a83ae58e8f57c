#pragma once

#include <gio/gio.h>

#define SKERRY_HTTP_PORT 80
#define SKERRY_HTTPS_PORT 443

/* The canonical form of a pattern as people type it (`*.example.org`, `example.org:8443`, a pasted web address), or
 * SKERRY_ERROR_INVALID. A private address needs a port. */
char *skerry_host_pattern_parse (const char *text, GError **error);

/* Splits `host`, `host:port` or `[address]:port`, and gives the host in its one spelling: lower case, ASCII, without
 * brackets. NULL if it is no host. @port is left alone when @authority has none. */
char *skerry_host_parse (const char *authority, guint16 *port);
/* The reverse, which is also the canonical pattern for that host. A @port of 0 is left out. */
char *skerry_host_format (const char *host, guint16 port);

/* 0 if a canonical @pattern does not match; else higher the more specific it is. */
guint skerry_host_pattern_match (const char *pattern, const char *host, guint16 port);
/* The port of this computer that @pattern names (`localhost:8080`, `127.0.0.1:8080`), else 0. */
guint16 skerry_host_pattern_get_local_port (const char *pattern);
