#pragma once

#include "agent/chat/skerry-chat-catalog.h"
#include "agent/chat/skerry-chat-request.h"
#include "agent/chat/skerry-chat-session.h"

/* What is known of one agent's conversations. Signals: "changed", when any session or request has, and
 * "catalog-changed". */
#define SKERRY_TYPE_CHAT_STATE (skerry_chat_state_get_type ())
G_DECLARE_FINAL_TYPE (SkerryChatState, skerry_chat_state, SKERRY, CHAT_STATE, GObject)

/* Of SkerryChatSession, newest first, without those of sub-agents. */
GListModel *skerry_chat_state_get_sessions (SkerryChatState *self);
SkerryChatSession *skerry_chat_state_find_session (SkerryChatState *self, const char *id);
/* The session that the user sees @id's work in: itself, or a sub-agent's ancestor. NULL if it is not known. */
SkerryChatSession *skerry_chat_state_find_root (SkerryChatState *self, const char *id);
/* Sub-agents included; of all sessions if @session is NULL. */
SkerryChatUsage skerry_chat_state_get_usage (SkerryChatState *self, SkerryChatSession *session);

/* Of SkerryChatRequest, oldest first. */
GListModel *skerry_chat_state_get_requests (SkerryChatState *self);
SkerryChatRequest *skerry_chat_state_find_request (SkerryChatState *self, const char *id);
gboolean skerry_chat_state_is_waiting (SkerryChatState *self, SkerryChatSession *session);

/* Replaced when "catalog-changed" is emitted. */
SkerryChatCatalog *skerry_chat_state_get_catalog (SkerryChatState *self);
