#pragma once

#include <gio/gunixfdlist.h>

#include "service/socket/skerry-api-protocol.h"

/* One client of the socket, which reads requests and writes replies and events. It answers malformed lines itself.
 * SkerryApi owns it, on the main thread. Signals: "request" (JsonObject), and "closed", after which nothing that is
 * sent arrives. */
#define SKERRY_TYPE_API_CONNECTION (skerry_api_connection_get_type ())
G_DECLARE_FINAL_TYPE (SkerryApiConnection, skerry_api_connection, SKERRY, API_CONNECTION, GObject)

SkerryApiConnection *skerry_api_connection_new (GSocketConnection *connection);
void skerry_api_connection_close (SkerryApiConnection *self);

/* Each request gets one reply; until then a client that has only stopped writing stays connected. Takes @body. */
void skerry_api_connection_reply (SkerryApiConnection *self, JsonNode *id, SkerryApiStatus status, JsonNode *body);
void skerry_api_connection_reply_error (SkerryApiConnection *self, JsonNode *id, const GError *error);
/* Takes @event. FALSE, and nothing is sent, when the client has fallen too far behind. */
gboolean skerry_api_connection_send_event (SkerryApiConnection *self, JsonNode *id, JsonObject *event);
guint skerry_api_connection_get_n_unanswered (SkerryApiConnection *self);
/* The descriptors that the client passed last, or NULL. */
GUnixFDList *skerry_api_connection_steal_descriptors (SkerryApiConnection *self);
