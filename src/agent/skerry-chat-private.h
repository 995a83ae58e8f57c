#pragma once

/* How the agent's protocols write to the chat models. IDs and text are untrusted, and may be NULL. */

#include "agent/chat/skerry-chat-state.h"

/* For titles, labels and error messages. */
#define SKERRY_CHAT_MAX_LABEL 2000
#define SKERRY_CHAT_MAX_SESSIONS 5000

/* A copy of at most @limit bytes, ending in an ellipsis if it was cut. */
char *skerry_chat_clip (const char *text, gsize limit);
/* Whether @id is safe in a URL's path and on a command line. */
gboolean skerry_chat_id_is_valid (const char *id);

/* @status is the provider's HTTP status, or 0. */
SkerryChatNotice *skerry_chat_notice_new_failure (int status, const char *detail);
SkerryChatNotice *skerry_chat_notice_new_retry (int attempt, const char *detail);
SkerryChatNotice *skerry_chat_notice_new_aborted (void);
SkerryChatNotice *skerry_chat_notice_new_cut_off (void);
SkerryChatNotice *skerry_chat_notice_new_unreadable (void);
void skerry_chat_notice_free (SkerryChatNotice *self);

gint64 skerry_chat_message_get_created (SkerryChatMessage *self);
/* Whether the agent ended the message, and meant to write no other after it. */
gboolean skerry_chat_message_get_complete (SkerryChatMessage *self);
void skerry_chat_message_set_complete (SkerryChatMessage *self);

/* The messages of a session that are at hand: an unbroken run up to the newest. */
typedef struct _SkerryChatHistory SkerryChatHistory;

SkerryChatHistory *skerry_chat_history_new (void);
void skerry_chat_history_free (SkerryChatHistory *self);
GListModel *skerry_chat_history_get_messages (SkerryChatHistory *self);
gboolean skerry_chat_history_get_loaded (SkerryChatHistory *self);
/* What fetches the page before the oldest message, or NULL. */
const char *skerry_chat_history_get_cursor (SkerryChatHistory *self);
gsize skerry_chat_history_get_size (SkerryChatHistory *self);
SkerryChatMessage *skerry_chat_history_get_last (SkerryChatHistory *self);
SkerryChatMessage *skerry_chat_history_find (SkerryChatHistory *self, const char *id);
/* NULL for a bad ID, and for a message that belongs before those at hand. */
SkerryChatMessage *skerry_chat_history_ensure (SkerryChatHistory *self, const char *id, gboolean from_user,
                                               gint64 created);
void skerry_chat_history_remove (SkerryChatHistory *self, const char *id);
/* The messages ensured between these two calls are a page: the newest, or the one that the cursor named. */
void skerry_chat_history_begin_page (SkerryChatHistory *self);
void skerry_chat_history_end_page (SkerryChatHistory *self, gboolean newest, const char *cursor);
/* Events were missed, so text that is streaming has a hole. */
void skerry_chat_history_interrupt (SkerryChatHistory *self);
void skerry_chat_history_unload (SkerryChatHistory *self, gboolean keep_latest);

typedef enum
{
  SKERRY_CHAT_PROMPT_NONE,
  SKERRY_CHAT_PROMPT_SENDING,
  SKERRY_CHAT_PROMPT_ACCEPTED, /* But its turn has not begun. */
} SkerryChatPromptPhase;

/* Call skerry_chat_session_changed() after writing to a member. */
struct _SkerryChatSession
{
  GObject parent_instance;

  char *id;
  char *parent_id;
  char *title;
  char *model;
  char *mode;
  gint64 created;
  gint64 updated;
  SkerryChatUsage usage;
  SkerryChatNotice *notice;
  GArray *todos;
  SkerryChatHistory *history;
  SkerryChatPromptPhase prompt;
  guint holds;
  GList *turns;          /* The tasks of skerry_agent_chat_async(), in the order asked for. */
  gboolean model_chosen; /* By the user, since the last prompt; the agent's word does not override that. */
  gboolean mode_chosen;
  gboolean running;
  gboolean busy;
  gboolean stale; /* Its messages must be read again. */
  gboolean deleted;
  gboolean unread;
  gboolean watched;
};

SkerryChatSession *skerry_chat_session_new (const char *id);
void skerry_chat_session_changed (SkerryChatSession *self);
void skerry_chat_session_set_title (SkerryChatSession *self, const char *title);
/* What the agent says that the session uses. */
void skerry_chat_session_report_choice (SkerryChatSession *self, const char *model, const char *mode);
void skerry_chat_session_set_running (SkerryChatSession *self, gboolean running);
void skerry_chat_session_set_prompt_phase (SkerryChatSession *self, SkerryChatPromptPhase phase);
/* Takes @notice. A turn's first failure stays until the next turn. */
void skerry_chat_session_set_notice (SkerryChatSession *self, SkerryChatNotice *notice);
/* Goes on with an empty history, and says why. */
void skerry_chat_session_fail_to_load (SkerryChatSession *self);
void skerry_chat_session_add_todo (SkerryChatSession *self, const char *text, SkerryChatTodoStatus status);

/* NULL once the request is full. */
SkerryChatQuestion *skerry_chat_request_add_question (SkerryChatRequest *self, const char *key, const char *header,
                                                      const char *text);
void skerry_chat_question_add_option (SkerryChatQuestion *self, const char *label, const char *description,
                                      const char *value);

SkerryChatState *skerry_chat_state_new (void);
/* Sub-agents' too; the array holds references. */
GPtrArray *skerry_chat_state_dup_all_sessions (SkerryChatState *self);
/* NULL for a bad ID, or when there are too many. @parent_id and @created count only for a new one. */
SkerryChatSession *skerry_chat_state_ensure_session (SkerryChatState *self, const char *id, const char *parent_id,
                                                     gint64 created);
void skerry_chat_state_remove_session (SkerryChatState *self, const char *id);
/* Takes @request, which may be NULL. */
void skerry_chat_state_add_request (SkerryChatState *self, SkerryChatRequest *request);
void skerry_chat_state_remove_request (SkerryChatState *self, const char *id);
/* @running is the set of IDs of the sessions in a turn; what others ask for is left over from an abort. */
void skerry_chat_state_add_requests (SkerryChatState *self, GPtrArray *requests, GHashTable *running);
/* Likewise, but makes them the only questions, or the only permission requests. */
void skerry_chat_state_replace_requests (SkerryChatState *self, gboolean questions, GPtrArray *requests,
                                         GHashTable *running);
/* After events were missed: ends and begins turns to match @running. */
void skerry_chat_state_apply_running (SkerryChatState *self, GHashTable *running);
/* Emits "prompted" (text), unless @session is a sub-agent's. */
void skerry_chat_state_prompted (SkerryChatState *self, SkerryChatSession *session, const char *text);
/* Emits "stale" (session): its messages must be read again or, for NULL, the catalog. */
void skerry_chat_state_mark_stale (SkerryChatState *self, SkerryChatSession *session);

SkerryChatCatalog *skerry_chat_catalog_new (void);
void skerry_chat_catalog_free (SkerryChatCatalog *self);
void skerry_chat_catalog_add_model (SkerryChatCatalog *self, const char *provider, const char *provider_title,
                                    const char *model, const char *title, gboolean signed_in_inside);
void skerry_chat_catalog_add_mode (SkerryChatCatalog *self, const char *mode);
void skerry_chat_catalog_set_default (SkerryChatCatalog *self, const char *id);
/* Takes @catalog. */
void skerry_chat_state_set_catalog (SkerryChatState *self, SkerryChatCatalog *catalog);
