#pragma once

#include "gateway/guard/skerry-guard.h"
#include "net/http/skerry-http-request.h"

/* A host that the guard has admitted. Everything is borrowed. */
typedef struct
{
  SkerryGuard *guard;
  const char *sandbox_id;
  SkerryHostVisit *visit;
  GList *addresses;        /* The GInetAddress that may be connected to. */
  SkerryTokens *tokens;    /* May be NULL. */
  gboolean allows_uploads; /* The user allowed the host, so only a token limits what passes. */
} SkerryDestination;

/* Serves one request that the gateway can read, on the main thread. If the host is only for downloads, or its token is
 * read-only, it refuses anything else. It adds the token, if there is one, and keeps it out of the reply. @target is
 * the path and query. With @is_secure the request came in TLS, and goes on in TLS to a host that proves who it is. */
void skerry_inspection_serve (SkerryHttpRequest *request, const SkerryDestination *destination, const char *target,
                              gboolean is_secure);
