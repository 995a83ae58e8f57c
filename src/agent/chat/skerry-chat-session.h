#pragma once

#include <json-glib/json-glib.h>

#include "agent/chat/skerry-chat-message.h"

/* A conversation. Properties: "title" and "busy". Signal "changed", for anything but its messages. */
#define SKERRY_TYPE_CHAT_SESSION (skerry_chat_session_get_type ())
G_DECLARE_FINAL_TYPE (SkerryChatSession, skerry_chat_session, SKERRY, CHAT_SESSION, GObject)

typedef struct
{
  double tokens;
  double cost; /* In US dollars. */
} SkerryChatUsage;

/* What the user can do about a notice. */
typedef enum
{
  SKERRY_CHAT_REMEDY_NONE,
  SKERRY_CHAT_REMEDY_KEY,
  SKERRY_CHAT_REMEDY_MODEL,
  SKERRY_CHAT_REMEDY_RESEND,
} SkerryChatRemedy;

/* Why a turn failed, or is being tried again. */
typedef struct
{
  char *text;
  char *detail; /* The provider's own words. */
  SkerryChatRemedy remedy;
  gboolean retrying;
  gboolean aborted;
} SkerryChatNotice;

typedef enum
{
  SKERRY_CHAT_TODO_PENDING,
  SKERRY_CHAT_TODO_ACTIVE,
  SKERRY_CHAT_TODO_DONE,
  SKERRY_CHAT_TODO_CANCELLED,
} SkerryChatTodoStatus;

typedef struct
{
  char *text;
  SkerryChatTodoStatus status;
} SkerryChatTodo;

const char *skerry_chat_session_get_id (SkerryChatSession *self);
/* The session that started this sub-agent's, or NULL. */
const char *skerry_chat_session_get_parent_id (SkerryChatSession *self);
const char *skerry_chat_session_get_title (SkerryChatSession *self);
/* In milliseconds since the epoch. */
gint64 skerry_chat_session_get_updated (SkerryChatSession *self);
/* From the moment that a prompt is on its way until the turn ends. */
gboolean skerry_chat_session_get_busy (SkerryChatSession *self);
/* NULL while all is well. */
const SkerryChatNotice *skerry_chat_session_get_notice (SkerryChatSession *self);
/* Of SkerryChatTodo. */
GArray *skerry_chat_session_get_todos (SkerryChatSession *self);
/* {"id", "title", "time": {"created", "updated"}, "cost", "tokens", "busy", "provider", "model"} */
JsonObject *skerry_chat_session_to_json (SkerryChatSession *self);

/* "provider/model" and "build" or "plan" for the next prompt; NULL for the agent's default. */
const char *skerry_chat_session_get_model (SkerryChatSession *self);
const char *skerry_chat_session_get_mode (SkerryChatSession *self);
/* A NULL argument keeps its value. */
void skerry_chat_session_choose (SkerryChatSession *self, const char *model, const char *mode);

/* A turn has ended that nobody saw. While somebody watches, none is. */
gboolean skerry_chat_session_get_unread (SkerryChatSession *self);
gboolean skerry_chat_session_get_watched (SkerryChatSession *self);
void skerry_chat_session_set_watched (SkerryChatSession *self, gboolean watched);

/* Of SkerryChatMessage, oldest first; see skerry_agent_hold_session(). */
GListModel *skerry_chat_session_get_messages (SkerryChatSession *self);
gboolean skerry_chat_session_get_loaded (SkerryChatSession *self);
gboolean skerry_chat_session_has_older (SkerryChatSession *self);
