#pragma once

#include "service/skerry-service.h"

/* The socket API, described in docs/api.md: it listens, and keeps the connections and their open requests. The
 * program that started the SkerryService owns it, on the main thread.
 *
 * Signals, of a headless core only: "hand-over" (a window waits, and nothing is under way that leaving would spoil)
 * and "quit" (a client asked for that). */
#define SKERRY_TYPE_API (skerry_api_get_type ())
G_DECLARE_FINAL_TYPE (SkerryApi, skerry_api, SKERRY, API, GObject)

/* It takes no reference to @service, and must be closed before @service is. */
SkerryApi *skerry_api_new (SkerryService *service, GError **error);
/* Removes the sockets, and cancels each open request with a 503. It may be called again. */
void skerry_api_close (SkerryApi *self);
