#pragma once

#include "service/skerry-service.h"
#include "service/socket/skerry-api-connection.h"

/* One request to the socket API, from its line to its reply. SkerryApi owns it until it is answered, on the main
 * thread. Handlers read its fields, and change them only through the functions below. Signal "answered". */
#define SKERRY_TYPE_API_REQUEST (skerry_api_request_get_type ())
G_DECLARE_FINAL_TYPE (SkerryApiRequest, skerry_api_request, SKERRY, API_REQUEST, GObject)

/* What would be lost if a request were cut short, which decides how long a handover waits for it. */
typedef enum
{
  SKERRY_API_STAKE_NONE,   /* The client can take it up again with the next core. */
  SKERRY_API_STAKE_ANSWER, /* Worth a short wait. */
  SKERRY_API_STAKE_WORK,   /* Worth any wait. */
} SkerryApiStake;

struct _SkerryApiRequest
{
  GObject parent_instance;

  SkerryService *service;    /* Only valid until the request is answered. */
  JsonObject *line;          /* As it was sent. */
  JsonObject *body;          /* Never NULL. The router adds the parameters of the path and the query. */
  SkerrySandbox *sandbox;    /* The one that the route names. */
  GCancellable *cancellable; /* Cancelled once the request is answered or abandoned. */
  SkerryApiStake stake;
  gboolean streams;          /* The client wants events before the reply. */
  gboolean ends_with_client; /* It is abandoned when the client hangs up, as every stream is. */

  SkerryApiConnection *connection; /* Private; NULL once answered. */
};

typedef void (*SkerryApiHandler) (SkerryApiRequest *request);

SkerryApiRequest *skerry_api_request_new (SkerryService *service, SkerryApiConnection *connection, JsonObject *line);
gboolean skerry_api_request_is_answered (SkerryApiRequest *self);

void skerry_api_request_set_sandbox (SkerryApiRequest *self, SkerrySandbox *sandbox);
void skerry_api_request_set_stake (SkerryApiRequest *self, SkerryApiStake stake);
/* From now on it is abandoned when the client hangs up. */
void skerry_api_request_end_with_client (SkerryApiRequest *self);

/* Only the first answer counts. The first form takes @body. */
void skerry_api_request_reply (SkerryApiRequest *self, SkerryApiStatus status, JsonNode *body);
void skerry_api_request_succeed (SkerryApiRequest *self);
void skerry_api_request_fail (SkerryApiRequest *self, const GError *error);
void skerry_api_request_refuse (SkerryApiRequest *self, SkerryApiStatus status, const char *format, ...)
    G_GNUC_PRINTF (3, 4);
/* Takes @event, and sends it if the request streams. */
void skerry_api_request_emit (SkerryApiRequest *self, JsonObject *event);

/* Fields of the body. A missing or null one leaves @value alone, and so does an empty optional string. One of the wrong
 * type refuses the request and gives FALSE. Numbers and booleans may come as text, as they do in a query. */
gboolean skerry_api_request_read_string (SkerryApiRequest *self, const char *field, const char **value);
gboolean skerry_api_request_require_string (SkerryApiRequest *self, const char *field, const char **value);
gboolean skerry_api_request_read_boolean (SkerryApiRequest *self, const char *field, gboolean *value);
gboolean skerry_api_request_read_count (SkerryApiRequest *self, const char *field, guint maximum, guint *value);
