#pragma once

#include <gio/gunixfdlist.h>

#include "service/socket/skerry-api-protocol.h"

/* A client of the socket API, with one request at a time. It belongs to one thread, which must not be the core's main
 * thread. */
typedef struct _SkerryApiClient SkerryApiClient;

typedef void (*SkerryApiEventFunc) (JsonObject *event, gpointer user_data);

/* Blocks. */
SkerryApiClient *skerry_api_client_connect (GError **error);
void skerry_api_client_free (SkerryApiClient *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryApiClient, skerry_api_client_free)

/* Blocks. Returns the reply's body. A refusal is an error in SKERRY_API_ERROR, and so is a core that goes away, as
 * SKERRY_API_TRY_AGAIN. With @on_event the request asks for a stream. */
JsonNode *skerry_api_client_call (SkerryApiClient *self, const char *method, const char *path, JsonObject *body,
                                  SkerryApiEventFunc on_event, gpointer user_data, GCancellable *cancellable,
                                  GError **error);
/* Blocks. Passes descriptors for the next request. */
gboolean skerry_api_client_pass (SkerryApiClient *self, GUnixFDList *descriptors, GError **error);
