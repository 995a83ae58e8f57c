#pragma once

#include "agent/chat/skerry-chat-prompt.h"
#include "agent/chat/skerry-chat-state.h"
#include "agent/skerry-agent-kind.h"
#include "link/skerry-link.h"
#include "store/skerry-store.h"

/* The agent of one sandbox. It is in step with its server whenever the link is connected.
 * Properties: "ready", "activity", "busy" (any session is in a turn), "problem" and "last-prompt". */
#define SKERRY_TYPE_AGENT (skerry_agent_get_type ())
G_DECLARE_FINAL_TYPE (SkerryAgent, skerry_agent, SKERRY, AGENT, GObject)

typedef enum
{
  SKERRY_AGENT_IDLE,
  SKERRY_AGENT_WORKING,
  SKERRY_AGENT_WAITING, /* For the user. */
  SKERRY_AGENT_UNREAD,  /* Finished, and nobody has looked. */
} SkerryAgentActivity;

#define SKERRY_TYPE_AGENT_ACTIVITY (skerry_agent_activity_get_type ())
GType skerry_agent_activity_get_type (void);

SkerryAgent *skerry_agent_new (const SkerryAgentKind *kind, SkerryLink *link, const char *password);
/* Call this once, on a new agent, so that pending permission requests outlast Skerry. */
void skerry_agent_keep_requests (SkerryAgent *self, SkerryStore *store, const char *sandbox_id);
const SkerryAgentKind *skerry_agent_get_kind (SkerryAgent *self);
gboolean skerry_agent_get_ready (SkerryAgent *self);
gboolean skerry_agent_get_busy (SkerryAgent *self);
SkerryAgentActivity skerry_agent_get_activity (SkerryAgent *self);
/* The value of the Authorization header that the agent's server wants. */
const char *skerry_agent_get_authorization (SkerryAgent *self);

/* Runs before each prompt that Skerry sends. The prompt waits until the hook has returned a boolean on @task, which the
 * hook owns. */
typedef void (*SkerryPromptHook) (SkerryAgent *agent, const char *prompt, GTask *task, gpointer user_data);
void skerry_agent_set_prompt_hook (SkerryAgent *self, SkerryPromptHook hook, gpointer user_data);

/* Why the agent is not ready, when there is more to say than that it is starting; else NULL. */
const char *skerry_agent_get_problem (SkerryAgent *self);
/* The latest prompt in any session, wherever it was typed, or NULL. It may be learnt just after "busy" turns on. */
const char *skerry_agent_get_last_prompt (SkerryAgent *self);
/* Its sessions, pending requests and models. */
SkerryChatState *skerry_agent_get_state (SkerryAgent *self);

/* A session's messages are loaded, and kept in step, from the first hold to the last release. */
void skerry_agent_hold_session (SkerryAgent *self, SkerryChatSession *session);
void skerry_agent_release_session (SkerryAgent *self, SkerryChatSession *session);

/* Everything from here to skerry_agent_finish() ends with that function. */

/* Reads sessions, requests, models and the held sessions' messages again. */
void skerry_agent_refresh_async (SkerryAgent *self, GCancellable *cancellable, GAsyncReadyCallback callback,
                                 gpointer user_data);
/* Ends the agent's server, which starts again with its history. */
void skerry_agent_restart_async (SkerryAgent *self, GCancellable *cancellable, GAsyncReadyCallback callback,
                                 gpointer user_data);
/* Puts one more page before a held session's messages. */
void skerry_agent_load_older_async (SkerryAgent *self, SkerryChatSession *session, GCancellable *cancellable,
                                    GAsyncReadyCallback callback, gpointer user_data);
void skerry_agent_rename_session_async (SkerryAgent *self, SkerryChatSession *session, const char *title,
                                        GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data);
void skerry_agent_delete_session_async (SkerryAgent *self, SkerryChatSession *session, GCancellable *cancellable,
                                        GAsyncReadyCallback callback, gpointer user_data);
void skerry_agent_abort_async (SkerryAgent *self, SkerryChatSession *session, GCancellable *cancellable,
                               GAsyncReadyCallback callback, gpointer user_data);
/* Finishes once the agent has taken the prompt, which goes to the session's model and mode. */
void skerry_agent_send_async (SkerryAgent *self, SkerryChatSession *session, const SkerryChatPrompt *prompt,
                              GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data);
/* Answers a permission request. SKERRY_CHAT_REJECT also dismisses a question. */
void skerry_agent_decide_async (SkerryAgent *self, SkerryChatRequest *request, SkerryChatDecision decision,
                                GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data);
/* @answers holds a GStrv for each of the request's questions. */
void skerry_agent_answer_async (SkerryAgent *self, SkerryChatRequest *request, GPtrArray *answers,
                                GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data);
gboolean skerry_agent_finish (SkerryAgent *self, GAsyncResult *result, GError **error);

/* @title, @provider and @model may each be NULL; see skerry_chat_catalog_resolve_model() for the last two. */
void skerry_agent_create_session_async (SkerryAgent *self, const char *title, const char *provider, const char *model,
                                        GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data);
SkerryChatSession *skerry_agent_create_session_finish (SkerryAgent *self, GAsyncResult *result, GError **error);

/* All of a session's messages, oldest first, as [{"info": {"id", "role", …}, "parts": [{"type", "text", …}]}]. */
void skerry_agent_export_async (SkerryAgent *self, SkerryChatSession *session, GCancellable *cancellable,
                                GAsyncReadyCallback callback, gpointer user_data);
JsonArray *skerry_agent_export_finish (SkerryAgent *self, GAsyncResult *result, GError **error);

/* Paths in the project that match what was typed, best first. */
void skerry_agent_find_files_async (SkerryAgent *self, const char *query, GCancellable *cancellable,
                                    GAsyncReadyCallback callback, gpointer user_data);
GStrv skerry_agent_find_files_finish (SkerryAgent *self, GAsyncResult *result, GError **error);

/* A whole turn: waits until the session is free, sends @text, and finishes with the reply once the agent is done.
 * @on_delta, unless NULL, gets the reply piece by piece with @user_data, never after @callback. A provider's error or
 * an abort is SKERRY_ERROR_FAILED. Cancelling only stops the waiting. */
typedef void (*SkerryDeltaFunc) (const char *delta, gpointer user_data);
void skerry_agent_chat_async (SkerryAgent *self, SkerryChatSession *session, const char *text, SkerryDeltaFunc on_delta,
                              GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data);
char *skerry_agent_chat_finish (SkerryAgent *self, GAsyncResult *result, GError **error);
