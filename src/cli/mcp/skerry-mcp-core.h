#pragma once

#include "service/socket/skerry-api-client.h"

/* Blocks. Sends one request of `skerry mcp` to the core, which it starts if none runs. Each request has a connection of
 * its own, since closing that is what ends a command. It takes @body. @on_event and @body may be NULL. */
JsonObject *skerry_mcp_core_ask (const char *method, const char *path, JsonObject *body, SkerryApiEventFunc on_event,
                                 gpointer user_data, GCancellable *cancellable, GError **error);
