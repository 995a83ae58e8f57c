#pragma once

#include "sandboxes/chats/skerry-prompt-queue.h"
#include "sandboxes/skerry-sandbox.h"

/* The window's side of one sandbox's chat, which lasts while other sandboxes are shown: the chosen session and the
 * draft. While the sandbox's agent cannot be asked, it shows the stored chats.
 *
 * Signals: "changed", also when anything in the agent, the queue or the log of turns does; "failed" (message); "sent".
 */
#define SKERRY_TYPE_CONVERSATION (skerry_conversation_get_type ())
G_DECLARE_FINAL_TYPE (SkerryConversation, skerry_conversation, SKERRY, CONVERSATION, GObject)

typedef struct _SkerryChatDraft SkerryChatDraft;

/* It lives as long as @sandbox. */
SkerryConversation *skerry_conversation_get (SkerrySandbox *sandbox);
SkerrySandbox *skerry_conversation_get_sandbox (SkerryConversation *self);
SkerryChatDraft *skerry_conversation_get_draft (SkerryConversation *self);
SkerryPromptQueue *skerry_conversation_get_queue (SkerryConversation *self);
/* The agent whose sessions are shown: the sandbox's own, or the one that reads the archive. Never NULL. */
SkerryAgent *skerry_conversation_get_source (SkerryConversation *self);
/* The sandbox's own agent and its state. These and the next five are NULL until there is one. */
SkerryAgent *skerry_conversation_get_agent (SkerryConversation *self);
SkerryChatState *skerry_conversation_get_state (SkerryConversation *self);
/* One of the source's. A new session is made only when its first prompt goes. */
SkerryChatSession *skerry_conversation_get_session (SkerryConversation *self);
const SkerryChatModel *skerry_conversation_get_model (SkerryConversation *self);
const char *skerry_conversation_get_mode (SkerryConversation *self);
const char *skerry_conversation_get_effort (SkerryConversation *self);
SkerryChatPart *skerry_conversation_get_running_tool (SkerryConversation *self);

/* The source is the sandbox's own agent, and that is ready. */
gboolean skerry_conversation_get_ready (SkerryConversation *self);
gboolean skerry_conversation_get_busy (SkerryConversation *self);
/* Its prompt waits for the sandbox's set-up. */
gboolean skerry_conversation_get_held (SkerryConversation *self);
/* An abort has not ended the turn. */
gboolean skerry_conversation_get_stuck (SkerryConversation *self);
/* Whether @queued belongs under the session that is shown. */
gboolean skerry_conversation_shows_queued (SkerryConversation *self, SkerryQueuedPrompt *queued);

/* Shows a session, or for a sub-agent's the one that it works for. Unless @message_id is NULL, the transcript goes to
 * that message. */
void skerry_conversation_open (SkerryConversation *self, const char *session_id, const char *message_id);
/* The message that the transcript is yet to go to, which is then forgotten; or NULL. */
char *skerry_conversation_take_sought (SkerryConversation *self);
void skerry_conversation_begin_session (SkerryConversation *self);
/* For the next prompt. */
void skerry_conversation_choose (SkerryConversation *self, const SkerryPromptChoice *choice);
/* Messages are kept while it is shown; it is watched while its window is the active one too. */
void skerry_conversation_set_attention (SkerryConversation *self, gboolean shown, gboolean watched);

/* Moves @draft, which need not be its own, to the queue. If that fails, it stays as it is. */
gboolean skerry_conversation_send (SkerryConversation *self, SkerryChatDraft *draft);
void skerry_conversation_send_text (SkerryConversation *self, const char *text);
/* Sends the text of the session's last prompt once more. */
void skerry_conversation_resend (SkerryConversation *self);
void skerry_conversation_abort (SkerryConversation *self);

/* Emits "failed", unless @error is NULL. */
void skerry_conversation_report (SkerryConversation *self, const GError *error);
/* A callback that does so for whatever ends with skerry_agent_finish(). Its data is a reference to the conversation. */
void skerry_conversation_report_cb (GObject *agent, GAsyncResult *result, gpointer user_data);
