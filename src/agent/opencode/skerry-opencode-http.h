#pragma once

#include <json-glib/json-glib.h>

#include "link/skerry-link.h"

/* Requests to the agent's server, over the link.
 *
 * Signal "wedged": OpenCode refuses a route in a way that only restarting it mends. */
#define SKERRY_TYPE_OPENCODE_HTTP (skerry_opencode_http_get_type ())
G_DECLARE_FINAL_TYPE (SkerryOpencodeHttp, skerry_opencode_http, SKERRY, OPENCODE_HTTP, GObject)

SkerryOpencodeHttp *skerry_opencode_http_new (SkerryLink *link, const char *authorization);

/* The body of a GET, with no limit of time or size. */
void skerry_opencode_http_open_async (SkerryOpencodeHttp *self, const char *path, GCancellable *cancellable,
                                      GAsyncReadyCallback callback, gpointer user_data);
GInputStream *skerry_opencode_http_open_finish (SkerryOpencodeHttp *self, GAsyncResult *result, GError **error);
/* Releases @body without reading on to its end, as merely unreferencing it would, blocking. */
void skerry_opencode_http_abandon (GInputStream *body);

/* @body may be NULL. Fails with SKERRY_ERROR_UNAVAILABLE unless the whole reply has come within @seconds. An empty
 * reply is a null node, and one that is not JSON is SKERRY_ERROR_INVALID. @cursor receives X-Next-Cursor, and @size
 * grows by the reply's. */
void skerry_opencode_http_call_async (SkerryOpencodeHttp *self, const char *method, const char *path, JsonObject *body,
                                      guint seconds, GCancellable *cancellable, GAsyncReadyCallback callback,
                                      gpointer user_data);
JsonNode *skerry_opencode_http_call_finish (SkerryOpencodeHttp *self, GAsyncResult *result, char **cursor, gsize *size,
                                            GError **error);
