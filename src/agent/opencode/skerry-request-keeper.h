#pragma once

#include "agent/chat/skerry-chat-state.h"
#include "store/skerry-store.h"

/* Keeps the pending permission requests of a chat in the store. OpenCode 1 refuses to list any while one of them lacks
 * an optional argument, and announces each only once, so the next Skerry could not learn of them otherwise.
 * The SkerryOpencodeSync owns it, on the main thread. */
#define SKERRY_TYPE_REQUEST_KEEPER (skerry_request_keeper_get_type ())
G_DECLARE_FINAL_TYPE (SkerryRequestKeeper, skerry_request_keeper, SKERRY, REQUEST_KEEPER, GObject)

SkerryRequestKeeper *skerry_request_keeper_new (SkerryChatState *state, SkerryStore *store, const char *sandbox_id);
/* The SkerryChatRequest that are in the store. */
GPtrArray *skerry_request_keeper_recall (SkerryRequestKeeper *self);
/* It does this by itself whenever the requests change. */
void skerry_request_keeper_save (SkerryRequestKeeper *self);
