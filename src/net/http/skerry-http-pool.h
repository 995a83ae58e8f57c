#pragma once

#include <gio/gio.h>

/* Keeps idle connections to the ports of a @host for a few seconds, because a page asks for many files at once. @host
 * is any object that stands for the machine; it owns the pool. Main thread only. */
void skerry_http_pool_give (GObject *host, guint16 port, GIOStream *stream);
/* NULL if there is none. The server may be closing it just now. */
GIOStream *skerry_http_pool_take (GObject *host, guint16 port);
