#pragma once

#include "sandboxes/skerry-sandbox.h"

/* The window's side of one sandbox's chat, which lasts while other sandboxes are shown: the chosen session and the
 * draft. Signals: "changed", also when anything in the agent does; "failed" (message); "sent". */
#define SKERRY_TYPE_CONVERSATION (skerry_conversation_get_type ())
G_DECLARE_FINAL_TYPE (SkerryConversation, skerry_conversation, SKERRY, CONVERSATION, GObject)

typedef struct _SkerryChatDraft SkerryChatDraft;

/* It lives as long as @sandbox. */
SkerryConversation *skerry_conversation_get (SkerrySandbox *sandbox);
SkerrySandbox *skerry_conversation_get_sandbox (SkerryConversation *self);
SkerryChatDraft *skerry_conversation_get_draft (SkerryConversation *self);
/* Each is NULL until there is one. */
SkerryAgent *skerry_conversation_get_agent (SkerryConversation *self);
SkerryChatState *skerry_conversation_get_state (SkerryConversation *self);
SkerryChatSession *skerry_conversation_get_session (SkerryConversation *self);
const SkerryChatModel *skerry_conversation_get_model (SkerryConversation *self);
const char *skerry_conversation_get_mode (SkerryConversation *self);
SkerryChatPart *skerry_conversation_get_running_tool (SkerryConversation *self);

gboolean skerry_conversation_get_ready (SkerryConversation *self);
gboolean skerry_conversation_get_busy (SkerryConversation *self);
/* Its prompt waits for the sandbox's set-up. */
gboolean skerry_conversation_get_held (SkerryConversation *self);
/* The text of the prompt that the agent is yet to take, or NULL. */
char *skerry_conversation_dup_outgoing_text (SkerryConversation *self);
/* An abort has not ended the turn. */
gboolean skerry_conversation_get_stuck (SkerryConversation *self);
gboolean skerry_conversation_can_send (SkerryConversation *self);

void skerry_conversation_select (SkerryConversation *self, SkerryChatSession *session);
/* A NULL argument keeps its value. */
void skerry_conversation_choose (SkerryConversation *self, const char *model, const char *mode);
/* Messages are kept while it is shown; it is watched while its window is the active one too. */
void skerry_conversation_set_attention (SkerryConversation *self, gboolean shown, gboolean watched);

/* Sends the draft, in a new session if there is none. If that fails the draft comes back. */
void skerry_conversation_send (SkerryConversation *self);
/* Sends @text likewise, and leaves the draft alone. */
void skerry_conversation_send_text (SkerryConversation *self, const char *text);
/* Sends the text of the session's last prompt once more. */
void skerry_conversation_resend (SkerryConversation *self);
void skerry_conversation_abort (SkerryConversation *self);
void skerry_conversation_create_session (SkerryConversation *self, const char *title, const char *model);

/* A callback for whatever ends with skerry_agent_finish(), which emits "failed". Its data is a reference to the
 * conversation. */
void skerry_conversation_report_cb (GObject *agent, GAsyncResult *result, gpointer user_data);
