#pragma once

#include <json-glib/json-glib.h>

#include "agent/chat/skerry-chat-history.h"
#include "agent/chat/skerry-chat-notice.h"
#include "agent/chat/skerry-chat-wait.h"
#include "base/skerry-secret-source.h"

/* One conversation with an agent. The agent's SkerryChatState makes and owns it, and it is used on the main thread.
 * Properties: "title" and "busy". Signal "changed", for anything but its messages. Signal "turn-ended",
 * as "busy" ends and before anybody else hears of that, so that a handler can have the turn wait to go on. */
#define SKERRY_TYPE_CHAT_SESSION (skerry_chat_session_get_type ())
G_DECLARE_FINAL_TYPE (SkerryChatSession, skerry_chat_session, SKERRY, CHAT_SESSION, GObject)

typedef struct
{
  double tokens;
  double cost; /* In US dollars. */
} SkerryChatUsage;

/* How far the latest prompt has come, until its turn begins. */
typedef enum
{
  SKERRY_CHAT_PROMPT_NONE,
  SKERRY_CHAT_PROMPT_SENDING,
  SKERRY_CHAT_PROMPT_ACCEPTED,
} SkerryChatPromptPhase;

typedef enum
{
  SKERRY_CHAT_TODO_PENDING,
  SKERRY_CHAT_TODO_ACTIVE,
  SKERRY_CHAT_TODO_DONE,
  SKERRY_CHAT_TODO_CANCELLED,
} SkerryChatTodoStatus;

typedef struct
{
  const char *text;
  SkerryChatTodoStatus status;
} SkerryChatTodo;

const char *skerry_chat_session_get_id (SkerryChatSession *self);
/* The session that started this sub-agent's, or NULL. */
const char *skerry_chat_session_get_parent_id (SkerryChatSession *self);
const char *skerry_chat_session_get_title (SkerryChatSession *self);
/* In milliseconds since the epoch. */
gint64 skerry_chat_session_get_created (SkerryChatSession *self);
gint64 skerry_chat_session_get_updated (SkerryChatSession *self);
/* Without that of its sub-agents. */
SkerryChatUsage skerry_chat_session_get_usage (SkerryChatSession *self);
gboolean skerry_chat_session_get_deleted (SkerryChatSession *self);
/* From the moment that a prompt is on its way until the turn ends. */
gboolean skerry_chat_session_get_busy (SkerryChatSession *self);
/* Like busy, but not before the agent has taken the prompt. */
gboolean skerry_chat_session_get_in_turn (SkerryChatSession *self);
/* NULL while all is well. */
const SkerryChatNotice *skerry_chat_session_get_notice (SkerryChatSession *self);
/* Why its turn is on hold, and will go on. The agent may be sitting that out, or may have ended the turn: then the
 * session is not busy, and takes a new prompt. */
SkerryChatWait skerry_chat_session_get_wait (SkerryChatSession *self);
/* Whether it is busy or waits to go on. */
gboolean skerry_chat_session_is_unfinished (SkerryChatSession *self);
/* A sentence on how its turn keeps failing in the same way, or NULL. */
const char *skerry_chat_session_get_repeat (SkerryChatSession *self);
/* Of SkerryChatTodo. */
GArray *skerry_chat_session_get_todos (SkerryChatSession *self);
/* {"id", "title", "time": {"created", "updated"}, "cost", "tokens", "busy", "waitingFor", "provider", "model"} */
JsonObject *skerry_chat_session_to_json (SkerryChatSession *self);

/* The model ("provider/model") and the mode for the next prompt; NULL for the agent's default. */
const char *skerry_chat_session_get_model (SkerryChatSession *self);
const char *skerry_chat_session_get_mode (SkerryChatSession *self);
/* Those of the latest turn, as the agent reported them; NULL if it has not. */
const char *skerry_chat_session_get_turn_model (SkerryChatSession *self);
const char *skerry_chat_session_get_turn_mode (SkerryChatSession *self);
/* A NULL argument keeps its value. */
void skerry_chat_session_choose (SkerryChatSession *self, const char *model, const char *mode);
/* The same for the reasoning effort, where "" is the model's default. Neither getter gives NULL. */
const char *skerry_chat_session_get_effort (SkerryChatSession *self);
const char *skerry_chat_session_get_turn_effort (SkerryChatSession *self);
void skerry_chat_session_choose_effort (SkerryChatSession *self, const char *effort);

/* Whether a turn ended while the session was not watched. Watching it clears this. */
gboolean skerry_chat_session_get_unread (SkerryChatSession *self);
gboolean skerry_chat_session_get_watched (SkerryChatSession *self);
void skerry_chat_session_set_watched (SkerryChatSession *self, gboolean watched);

/* Of SkerryChatMessage, oldest first; see skerry_agent_hold_session(). */
GListModel *skerry_chat_session_get_messages (SkerryChatSession *self);
gboolean skerry_chat_session_get_loaded (SkerryChatSession *self);
gboolean skerry_chat_session_has_older (SkerryChatSession *self);

/* For SkerryChatState, SkerryAgent and those who follow its turns. */

/* @secret_source may be NULL. */
SkerryChatSession *skerry_chat_session_new (const char *id, const char *parent_id, gint64 created,
                                            SkerrySecretSource *secret_source);
/* Puts back what an earlier Skerry stored. It takes @notice, which may be NULL. */
void skerry_chat_session_restore (SkerryChatSession *self, gboolean unread, SkerryChatNotice *notice);
/* A turn ended while no Skerry ran. The messages must be loaded. */
void skerry_chat_session_note_missed_ending (SkerryChatSession *self);
void skerry_chat_session_set_deleted (SkerryChatSession *self);
SkerryChatPromptPhase skerry_chat_session_get_prompt_phase (SkerryChatSession *self);
void skerry_chat_session_set_prompt_phase (SkerryChatSession *self, SkerryChatPromptPhase phase);
void skerry_chat_session_set_wait (SkerryChatSession *self, SkerryChatWait wait);
/* It stays until it is unset, or the turn is over for good. */
void skerry_chat_session_set_repeat (SkerryChatSession *self, const char *repeat);
/* Returns whether this is the first hold, after which the messages must be loaded. */
gboolean skerry_chat_session_hold (SkerryChatSession *self);
void skerry_chat_session_release (SkerryChatSession *self);

/* For an agent's class, to report what the agent says. Text is untrusted, and may be NULL. */

SkerryChatHistory *skerry_chat_session_get_history (SkerryChatSession *self);
/* What to hide in text that comes in pieces, or NULL. */
SkerrySecrets *skerry_chat_session_get_secrets (SkerryChatSession *self);
/* Whether somebody wants its messages loaded. */
gboolean skerry_chat_session_get_held (SkerryChatSession *self);
/* Whether its messages must be loaded again. */
gboolean skerry_chat_session_get_stale (SkerryChatSession *self);
void skerry_chat_session_set_stale (SkerryChatSession *self, gboolean stale);
/* See skerry_chat_history_begin_page(). */
void skerry_chat_session_begin_page (SkerryChatSession *self);
void skerry_chat_session_end_page (SkerryChatSession *self, gboolean newest, const char *cursor);
/* Counts the session as loaded without its earlier messages, and sets a notice that says so. */
void skerry_chat_session_fail_to_load (SkerryChatSession *self);

void skerry_chat_session_set_title (SkerryChatSession *self, const char *title);
/* Ignores an earlier time than it has. It emits nothing, since the time changes only along with something else. */
void skerry_chat_session_set_updated (SkerryChatSession *self, gint64 updated);
void skerry_chat_session_set_usage (SkerryChatSession *self, SkerryChatUsage usage);
/* Copies @todos, which holds SkerryChatTodo. */
void skerry_chat_session_set_todos (SkerryChatSession *self, GArray *todos);
/* Whether the user has made a choice that the agent has not yet confirmed. */
gboolean skerry_chat_session_get_model_chosen (SkerryChatSession *self);
gboolean skerry_chat_session_get_mode_chosen (SkerryChatSession *self);
/* What the agent says that the session uses. It does not override an unconfirmed choice. */
void skerry_chat_session_report_choice (SkerryChatSession *self, const char *model, const char *mode);
/* Likewise. Call it first, since it emits nothing. */
void skerry_chat_session_report_effort (SkerryChatSession *self, const char *effort);

/* A turn has begun or ended. */
void skerry_chat_session_set_running (SkerryChatSession *self, gboolean running);
/* The same, after events were missed. If a turn ended meanwhile, its last message tells whether it was cut off. */
void skerry_chat_session_reconcile_running (SkerryChatSession *self, gboolean running);
/* Takes @notice. A turn's first failure stays until the next turn. */
void skerry_chat_session_set_notice (SkerryChatSession *self, SkerryChatNotice *notice);
