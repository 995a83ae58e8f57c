#pragma once

#include "agent/chat/skerry-chat-catalog.h"
#include "agent/chat/skerry-chat-request.h"
#include "agent/chat/skerry-chat-session.h"

/* What is known of one agent's sessions, pending requests and models. Its SkerryAgent owns it and keeps it up to date;
 * the window and the API read it. Main thread only.
 *
 * Signals: "changed", when any session or request has; "session-added" (SkerryChatSession), for a sub-agent's too; and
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

/* For the agent. IDs and text are untrusted, and may be NULL. */

#define SKERRY_CHAT_MAX_SESSIONS 5000

SkerryChatState *skerry_chat_state_new (void);
/* Call this before there are sessions, which are given it. */
void skerry_chat_state_set_secret_source (SkerryChatState *self, SkerrySecretSource *source);
/* Sub-agents' too; the array holds references. */
GPtrArray *skerry_chat_state_dup_all_sessions (SkerryChatState *self);
/* Finds or adds a session. NULL for a bad ID, or when there are too many. @parent_id and @created count only for a new
 * one. */
SkerryChatSession *skerry_chat_state_ensure_session (SkerryChatState *self, const char *id, const char *parent_id,
                                                     gint64 created);
void skerry_chat_state_remove_session (SkerryChatState *self, const char *id);

/* Takes @request, which may be NULL. It stays until it is removed or its session's turn ends. */
void skerry_chat_state_add_request (SkerryChatState *self, SkerryChatRequest *request);
void skerry_chat_state_remove_request (SkerryChatState *self, const char *id);
/* @running is the set of IDs of the sessions that are in a turn. Requests of other sessions are skipped, since they are
 * left over from an abort. */
void skerry_chat_state_add_requests (SkerryChatState *self, GPtrArray *requests, GHashTable *running);
/* Likewise, but makes them the only questions, or the only permission requests. */
void skerry_chat_state_replace_requests (SkerryChatState *self, gboolean questions, GPtrArray *requests,
                                         GHashTable *running);
/* After events were missed: ends and begins turns to match @running. */
void skerry_chat_state_apply_running (SkerryChatState *self, GHashTable *running);

/* Takes @catalog. */
void skerry_chat_state_set_catalog (SkerryChatState *self, SkerryChatCatalog *catalog);
/* Emits "prompted" (text), unless @session is a sub-agent's. */
void skerry_chat_state_prompted (SkerryChatState *self, SkerryChatSession *session, const char *text);
/* Emits "stale" (session): its messages must be loaded again or, for NULL, the catalog. */
void skerry_chat_state_mark_stale (SkerryChatState *self, SkerryChatSession *session);
/* Call this with the size of each update from the agent. When the histories have grown past their limit, it drops them
 * and marks them stale, so that only the newest pages come back. */
void skerry_chat_state_count_received (SkerryChatState *self, gsize size);
