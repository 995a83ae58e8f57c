#pragma once

/* A list of calls to OpenCode's server that are made one after the other. Each reply goes to its call's reader, which
 * updates the chat state or adds to the batch's results, and may queue further calls. A batch is reference counted,
 * keeps itself alive while it runs, and is used on the main thread. */

#include "agent/chat/skerry-chat-state.h"
#include "agent/opencode/skerry-opencode-http.h"

typedef struct _SkerryOpencodeProtocol SkerryOpencodeProtocol;
typedef struct _SkerryRequestBatch SkerryRequestBatch;
typedef struct _SkerryCall SkerryCall;

/* The readers' output parameter: what they gather for whoever runs the batch. */
typedef struct
{
  char *version;
  GHashTable *listed;     /* IDs of the sessions that exist. */
  GHashTable *running;    /* IDs of those in a turn. */
  GPtrArray *permissions; /* SkerryChatRequest; NULL until read. */
  GPtrArray *questions;
  SkerryChatCatalog *catalog;
  gboolean migrating; /* The server is still converting its history. */
  SkerryChatSession *created;
  GPtrArray *exported; /* JsonObject, newest first. */
  GStrvBuilder *files;
} SkerryOpencodeResults;

typedef struct
{
  JsonNode *data;
  const char *cursor; /* For the next page, or NULL. */
  SkerryChatSession *session;
  SkerryOpencodeResults *results;
} SkerryReply;

typedef void (*SkerryReadFunc) (SkerryRequestBatch *batch, const SkerryReply *reply);

SkerryRequestBatch *skerry_request_batch_new (const SkerryOpencodeProtocol *protocol, SkerryChatState *state);
void skerry_request_batch_unref (SkerryRequestBatch *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryRequestBatch, skerry_request_batch_unref)
const SkerryOpencodeProtocol *skerry_request_batch_get_protocol (SkerryRequestBatch *self);
SkerryChatState *skerry_request_batch_get_state (SkerryRequestBatch *self);

/* These two queue a call, which the batch owns. @session is handed to @read; either may be NULL. */
SkerryCall *skerry_request_batch_get (SkerryRequestBatch *self, SkerryReadFunc read, SkerryChatSession *session,
                                      const char *format, ...) G_GNUC_PRINTF (4, 5);
/* Takes @body, which may be NULL. */
SkerryCall *skerry_request_batch_send (SkerryRequestBatch *self, const char *method, JsonObject *body,
                                       const char *format, ...) G_GNUC_PRINTF (4, 5);

void skerry_call_set_reader (SkerryCall *call, SkerryReadFunc read, SkerryChatSession *session);
/* The batch goes on if the server refuses this call. */
void skerry_call_set_optional (SkerryCall *call);
/* Secrets in its reply are not hidden. */
void skerry_call_set_verbatim (SkerryCall *call);
/* Replaces the default of a minute. */
void skerry_call_set_time_limit (SkerryCall *call, guint seconds);

void skerry_request_batch_run_async (SkerryRequestBatch *self, SkerryOpencodeHttp *http, GCancellable *cancellable,
                                     GAsyncReadyCallback callback, gpointer user_data);
/* The results live as long as @result. */
SkerryOpencodeResults *skerry_request_batch_run_finish (GAsyncResult *result, GError **error);
