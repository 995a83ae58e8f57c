#pragma once

#include "gateway/guard/skerry-guard.h"
#include "net/http/skerry-http-request.h"

/* Forwards @request to a host if @guard allows it, and cuts it when the guard no longer does: with a @path as plain
 * HTTP, else as a tunnel. */
void skerry_egress_serve (SkerryHttpRequest *request, SkerryGuard *guard, const char *sandbox_id, const char *host,
                          guint16 port, const char *path);
