#pragma once

#include "gateway/guard/skerry-guard.h"
#include "net/http/skerry-http-request.h"

/* Takes @request to a host if @guard lets it, for as long as it does: with a @path as plain HTTP, else as a tunnel. */
void skerry_egress_serve (SkerryHttpRequest *request, SkerryGuard *guard, const char *host, guint16 port,
                          const char *path);
