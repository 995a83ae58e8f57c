#pragma once

#include <gio/gio.h>

/* FALSE for loopback, private, link-local, multicast and reserved addresses, also when IPv6 wraps one of IPv4's. */
gboolean skerry_address_is_public (GInetAddress *address);
/* Whether one of this computer's interfaces has @address, which may well be a public one. */
gboolean skerry_address_is_own (GInetAddress *address);
/* Whether a lower-case @host is a loopback address, or a name that is reserved for one. */
gboolean skerry_host_is_loopback (const char *host);
