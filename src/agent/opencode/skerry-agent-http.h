#pragma once

#include <json-glib/json-glib.h>

#include "link/skerry-link.h"

/* Requests to the agent's server, over the link.
 *
 * Signal "wedged": OpenCode refuses a route in a way that only restarting it mends. */
#define SKERRY_TYPE_AGENT_HTTP (skerry_agent_http_get_type ())
G_DECLARE_FINAL_TYPE (SkerryAgentHttp, skerry_agent_http, SKERRY, AGENT_HTTP, GObject)

SkerryAgentHttp *skerry_agent_http_new (SkerryLink *link, const char *authorization);

/* The body of a GET, with no limit of time or size. */
void skerry_agent_http_open_async (SkerryAgentHttp *self, const char *path, GCancellable *cancellable,
                                   GAsyncReadyCallback callback, gpointer user_data);
GInputStream *skerry_agent_http_open_finish (SkerryAgentHttp *self, GAsyncResult *result, GError **error);
/* Releases @body without reading on to its end, as merely unreferencing it would, blocking. */
void skerry_agent_http_abandon (GInputStream *body);

/* @body may be NULL. Fails with SKERRY_ERROR_UNAVAILABLE unless the whole reply has come within @seconds. An empty
 * reply is a null node, and one that is not JSON is SKERRY_ERROR_INVALID. @cursor receives X-Next-Cursor, and @size
 * grows by the reply's. */
void skerry_agent_http_call_async (SkerryAgentHttp *self, const char *method, const char *path, JsonObject *body,
                                   guint seconds, GCancellable *cancellable, GAsyncReadyCallback callback,
                                   gpointer user_data);
JsonNode *skerry_agent_http_call_finish (SkerryAgentHttp *self, GAsyncResult *result, char **cursor, gsize *size,
                                         GError **error);
