#pragma once

#include <gio/gio.h>

/* Chooses and binds the proxy's port on the loopback, for SkerryProxy and for `skerry doctor`. */

#define SKERRY_PROXY_PORT_KEY "proxy-port"
#define SKERRY_PROXY_PORT_VARIABLE "SKERRY_PROXY_PORT"

guint skerry_proxy_port_get_saved (GSettings *settings);
/* The variable's port, else the saved one. */
guint skerry_proxy_port_choose (GSettings *settings);

/* Listens on @port for IPv4 and IPv6. With a NULL @listener it only tests whether that is possible. */
gboolean skerry_proxy_port_bind (guint port, GSocketListener *listener, GError **error);
/* That function's @error as a sentence for the user. */
char *skerry_proxy_port_describe_failure (guint port, const GError *error);
/* A free port just above @taken, or 0. */
guint skerry_proxy_port_find_free (guint taken);
