#pragma once

#include "gateway/guard/skerry-guard.h"
#include "net/http/skerry-http-request.h"

/* Takes one sandbox's connections to other hosts, as far as its guard allows. It ends TLS for a host that is only for
 * downloads or has a token, and joins the client to any other unread. The gateway owns it, on the main thread. */
#define SKERRY_TYPE_EGRESS (skerry_egress_get_type ())
G_DECLARE_FINAL_TYPE (SkerryEgress, skerry_egress, SKERRY, EGRESS, GObject)

SkerryEgress *skerry_egress_new (SkerryGuard *guard, const char *sandbox_id);
/* For each container that the gateway serves. With @is_open, the guard is asked only about private addresses. */
void skerry_egress_configure (SkerryEgress *self, gboolean is_open);

/* Forwards @request to a host if the guard allows it, and cuts it when the guard no longer does: with a @path as plain
 * HTTP, else as a tunnel. */
void skerry_egress_serve (SkerryEgress *self, SkerryHttpRequest *request, const char *host, guint16 port,
                          const char *path);
