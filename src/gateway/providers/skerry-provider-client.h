#pragma once

/* Skerry's own questions to a provider, as opposed to a sandbox's, for a worker thread. Each sends the key in the
 * account, whose address has been checked, follows no redirect, and waits up to @seconds for each part of the answer.
 */

#include <json-glib/json-glib.h>

#include "gateway/providers/skerry-account.h"

typedef struct
{
  guint status;
  JsonNode *body; /* NULL if it is not JSON. */
} SkerryProviderReply;

void skerry_provider_reply_clear (SkerryProviderReply *reply);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (SkerryProviderReply, skerry_provider_reply_clear)
/* The body of a successful reply, or NULL. */
JsonObject *skerry_provider_reply_get_object (const SkerryProviderReply *reply);
/* The names in a list of models, or NULL if @reply is none. */
GStrv skerry_provider_reply_dup_models (const SkerryProviderReply *reply);
/* What such a list says of @model, or NULL. */
JsonObject *skerry_provider_reply_find_model (const SkerryProviderReply *reply, const char *model);
/* The first of @models that can hold a conversation, or NULL. */
const char *skerry_models_choose (GStrv models);

/* Blocks. GETs @url, or POSTs @body there. Any status but a redirect is a reply. */
gboolean skerry_provider_ask (const SkerryAccount *account, const char *url, JsonObject *body, guint seconds,
                              SkerryProviderReply *reply, GCancellable *cancellable, GError **error);
/* Blocks. Asks for the list of models. */
gboolean skerry_provider_ask_models (const SkerryAccount *account, guint seconds, SkerryProviderReply *reply,
                                     GCancellable *cancellable, GError **error);
/* Blocks. The same, but if the server only answers once "/v1" is added to @account's address, it changes that. */
gboolean skerry_provider_locate_models (SkerryAccount *account, guint seconds, SkerryProviderReply *reply,
                                        GCancellable *cancellable, GError **error);
