#pragma once

#include <json-glib/json-glib.h>

#include "base/skerry-json-masker.h"
#include "base/skerry-secret-source.h"
#include "link/skerry-link.h"

/* Makes HTTP requests to OpenCode's server, over the link. The SkerryOpencodeAgent owns it and uses it on the main
 * thread; replies are parsed on a worker.
 *
 * Signal "wedged": OpenCode will refuse a route until it is restarted. */
#define SKERRY_TYPE_OPENCODE_HTTP (skerry_opencode_http_get_type ())
G_DECLARE_FINAL_TYPE (SkerryOpencodeHttp, skerry_opencode_http, SKERRY, OPENCODE_HTTP, GObject)

SkerryOpencodeHttp *skerry_opencode_http_new (SkerryLink *link, const char *authorization,
                                              SkerrySecretSource *secret_source);
/* Hides the source's secrets in OpenCode's JSON. NULL until they have been found, and until then every request fails.
 */
SkerryJsonMasker *skerry_opencode_http_new_masker (SkerryOpencodeHttp *self);

/* The body of a GET, as a stream. The caller limits its time and size, and masks it. */
void skerry_opencode_http_open_async (SkerryOpencodeHttp *self, const char *path, GCancellable *cancellable,
                                      GAsyncReadyCallback callback, gpointer user_data);
GInputStream *skerry_opencode_http_open_finish (SkerryOpencodeHttp *self, GAsyncResult *result, GError **error);
/* Releases @body. Merely unreferencing it would block while libsoup reads it to its end. */
void skerry_opencode_http_abandon (GInputStream *body);

/* @body may be NULL. Secrets in the reply are hidden unless @verbatim. Fails with SKERRY_ERROR_UNAVAILABLE unless the
 * whole reply has come within @seconds. An empty reply is a null node, and one that is not JSON is
 * SKERRY_ERROR_INVALID. @cursor receives X-Next-Cursor, and @size grows by the reply's. */
void skerry_opencode_http_call_async (SkerryOpencodeHttp *self, const char *method, const char *path, JsonObject *body,
                                      guint seconds, gboolean verbatim, GCancellable *cancellable,
                                      GAsyncReadyCallback callback, gpointer user_data);
JsonNode *skerry_opencode_http_call_finish (SkerryOpencodeHttp *self, GAsyncResult *result, char **cursor, gsize *size,
                                            GError **error);
