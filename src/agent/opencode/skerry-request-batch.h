#pragma once

#include "agent/opencode/skerry-opencode-http.h"
#include "agent/skerry-chat-private.h"

typedef struct _SkerryOpencodeProtocol SkerryOpencodeProtocol;

/* Calls to the agent's server, made one after the other, and what their replies have given so far. */
typedef struct
{
  const SkerryOpencodeProtocol *protocol;
  SkerryChatState *state;
  GQueue calls;
  gsize received; /* Bytes in all replies; past a limit the script fails. */

  char *version;
  GHashTable *listed;     /* IDs of the sessions that exist. */
  GHashTable *running;    /* IDs of those in a turn. */
  GPtrArray *permissions; /* SkerryChatRequest; NULL until read. */
  GPtrArray *questions;
  SkerryChatCatalog *catalog;
  gboolean unsettled; /* The server is still converting its history. */
  SkerryChatSession *created;
  GPtrArray *exported; /* JsonObject, newest first. */
  GStrvBuilder *files;
} SkerryRequestBatch;

typedef struct
{
  JsonNode *data;
  const char *cursor; /* For the next page, or NULL. */
  SkerryChatSession *session;
} SkerryReply;

/* It may add calls to @script. */
typedef void (*SkerryReadFunc) (SkerryRequestBatch *batch, const SkerryReply *reply);

typedef struct
{
  const char *method;
  char *path;
  JsonObject *body;
  SkerryReadFunc read;
  SkerryChatSession *session;
  guint seconds;
  gboolean optional; /* A refusal does not end the script. */
} SkerryCall;

/* Reference counted. */
SkerryRequestBatch *skerry_request_batch_new (const SkerryOpencodeProtocol *protocol, SkerryChatState *state);
SkerryRequestBatch *skerry_request_batch_ref (SkerryRequestBatch *self);
void skerry_request_batch_unref (SkerryRequestBatch *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryRequestBatch, skerry_request_batch_unref)

/* @session is handed to @read; either may be NULL. */
SkerryCall *skerry_request_batch_get (SkerryRequestBatch *self, SkerryReadFunc read, SkerryChatSession *session,
                                      const char *format, ...) G_GNUC_PRINTF (4, 5);
/* Takes @body, which may be NULL. */
SkerryCall *skerry_request_batch_send (SkerryRequestBatch *self, const char *method, JsonObject *body,
                                       const char *format, ...) G_GNUC_PRINTF (4, 5);

void skerry_request_batch_run_async (SkerryRequestBatch *self, SkerryOpencodeHttp *http, GCancellable *cancellable,
                                     GAsyncReadyCallback callback, gpointer user_data);
/* The script, which lives as long as @result. */
SkerryRequestBatch *skerry_request_batch_run_finish (GAsyncResult *result, GError **error);
