#pragma once

#include "agent/chat/skerry-chat-prompt.h"
#include "agent/chat/skerry-chat-state.h"
#include "agent/skerry-agent-kind.h"
#include "store/skerry-store.h"

/* The coding agent of one sandbox, whatever protocol it speaks. This abstract type checks requests, puts a time limit
 * on each, and owns the chat models; a subclass talks to the agent and keeps those models up to date. The sandbox owns
 * its agent, which is used on the main thread only.
 *
 * Properties to read: "connected", "ready", "problem", "activity", "busy" (any session is in a turn) and "last-prompt".
 * Properties for a subclass to set: "kind", "time-limit" (milliseconds for a request) and "secret-source". A subclass
 * hides that source's secrets in all that it reports, and reports nothing until they have been found.
 *
 * Signal "sending" (SkerryChatSession, GString *text): a prompt is about to leave, and a handler may append notes.
 * Signal "sent" (SkerryChatSession, gboolean delivered) follows each.
 * Signal "aborting" (SkerryChatSession): somebody has asked for its turn to end, even if that only waits to go on. */
#define SKERRY_TYPE_AGENT (skerry_agent_get_type ())
G_DECLARE_DERIVABLE_TYPE (SkerryAgent, skerry_agent, SKERRY, AGENT, GObject)

typedef enum
{
  SKERRY_AGENT_IDLE,
  SKERRY_AGENT_WORKING,
  SKERRY_AGENT_WAITING, /* For the user. */
  SKERRY_AGENT_UNREAD,  /* Finished, and nobody has looked. */
} SkerryAgentActivity;

#define SKERRY_TYPE_AGENT_ACTIVITY (skerry_agent_activity_get_type ())
GType skerry_agent_activity_get_type (void);

/* An agent's own HTTP server. */
typedef struct
{
  guint16 port;              /* On the container's loopback. */
  const char *authorization; /* The value of the Authorization header that it wants. */
} SkerryAgentServer;

/* A method with a task serves the public function of the same name, whose arguments have been checked. It borrows them
 * all, so it must reference the task to return on it later, with TRUE unless a result is named here. The task is
 * cancelled when the caller has given up or the time is over, and must be returned on even then.
 *
 * When the agent asks the user something, add a request to the state. The answer comes to decide() or answer(), at any
 * later time, and the subclass then removes the request. */
struct _SkerryAgentClass
{
  GObjectClass parent_class;

  /* Loads the newest page of a held session's messages or, for NULL, the catalog. If the agent is not ready, the
   * subclass does this once it is. */
  void (*reload) (SkerryAgent *self, SkerryChatSession *session);
  void (*refresh) (SkerryAgent *self, GTask *task);
  void (*restart) (SkerryAgent *self, GTask *task);
  /* Returns a reference to the SkerryChatSession. @title and @model may be NULL. */
  void (*create_session) (SkerryAgent *self, const char *title, const SkerryChatModel *model, GTask *task);
  /* Returns a JsonArray. */
  void (*export_session) (SkerryAgent *self, SkerryChatSession *session, GTask *task);
  /* Returns once the prompt is delivered, and reports the turn with skerry_chat_session_set_running(). @mode may be
   * NULL. The note of a prompt with a command is marked as one already, and goes before it. */
  void (*send) (SkerryAgent *self, SkerryChatSession *session, const SkerryChatPrompt *prompt,
                const SkerryChatModel *model, const char *mode, GTask *task);
  void (*abort) (SkerryAgent *self, SkerryChatSession *session, GTask *task);
  void (*decide) (SkerryAgent *self, SkerryChatRequest *request, SkerryChatDecision decision, GTask *task);

  /* Only for an agent that asks questions. */
  void (*answer) (SkerryAgent *self, SkerryChatRequest *request, GPtrArray *answers, GTask *task);
  /* Only for an agent that gives a cursor with a page of messages. */
  void (*load_older) (SkerryAgent *self, SkerryChatSession *session, GTask *task);
  /* Loads the page that @cursor names, or for NULL the newest, into @copy, which is in no state. */
  void (*read_page) (SkerryAgent *self, SkerryChatSession *copy, const char *cursor, GTask *task);
  /* Only for an agent that cannot tell a new Skerry which requests are pending. */
  void (*keep_requests) (SkerryAgent *self, SkerryStore *store, const char *sandbox_id);

  /* Only for an agent with the capability. find_files() returns a GStrv, and fork() as create_session() does. */
  void (*fork) (SkerryAgent *self, SkerryChatSession *session, SkerryChatMessage *before, GTask *task);
  void (*rewind) (SkerryAgent *self, SkerryChatSession *session, SkerryChatMessage *prompt, GTask *task);
  void (*rename_session) (SkerryAgent *self, SkerryChatSession *session, const char *title, GTask *task);
  void (*delete_session) (SkerryAgent *self, SkerryChatSession *session, GTask *task);
  void (*find_files) (SkerryAgent *self, const char *query, GTask *task);
  void (*steer) (SkerryAgent *self, SkerryChatSession *session, const char *text, const SkerryChatModel *model,
                 const char *mode, GTask *task);
  SkerryAgentServer (*get_server) (SkerryAgent *self);
  /* The first returns a GPtrArray of SkerryMcpStatus. */
  void (*list_mcp_servers) (SkerryAgent *self, GTask *task);
  void (*set_mcp_server) (SkerryAgent *self, const char *name, const SkerryMcpServer *server, GTask *task);
};

/* Makes the subclass that @kind names. @password is the one in the container's SkerryAgentConfig. */
SkerryAgent *skerry_agent_new (const SkerryAgentKind *kind, SkerryLink *link, const char *password,
                               SkerrySecretSource *secret_source);
/* Call this once, on a new agent, so that pending permission requests outlast Skerry. */
void skerry_agent_keep_requests (SkerryAgent *self, SkerryStore *store, const char *sandbox_id);
const SkerryAgentKind *skerry_agent_get_kind (SkerryAgent *self);
/* Whether it has all of @capabilities. */
gboolean skerry_agent_can (SkerryAgent *self, SkerryAgentCapabilities capabilities);
/* Whether there is a way into its container. */
gboolean skerry_agent_get_connected (SkerryAgent *self);
/* Whether it answers, and its sessions and models have been loaded. */
gboolean skerry_agent_get_ready (SkerryAgent *self);
gboolean skerry_agent_get_busy (SkerryAgent *self);
SkerryAgentActivity skerry_agent_get_activity (SkerryAgent *self);
/* Needs SKERRY_AGENT_CAN_SERVE_HTTP. */
SkerryAgentServer skerry_agent_get_server (SkerryAgent *self);

/* Runs before each prompt that Skerry sends. The prompt waits until the hook has returned a boolean on @task, which the
 * hook owns. The task is cancelled when the prompt is aborted. */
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

/* A request fails with SKERRY_ERROR_UNAVAILABLE if the agent has not answered within the time limit, and with
 * SKERRY_ERROR_INVALID if it needs a capability that the agent lacks. One without a finish function of its own ends
 * with skerry_agent_finish(). */

/* Reads sessions, requests, models and the held sessions' messages again. */
void skerry_agent_refresh_async (SkerryAgent *self, GCancellable *cancellable, GAsyncReadyCallback callback,
                                 gpointer user_data);
/* Looks up the secrets to hide, without which the agent does not become ready. It has no time limit, since it may ask
 * for the keyring's password. For that reason a failure is not retried unasked: call this when the user wants something
 * of an agent that is not ready. */
void skerry_agent_find_secrets_async (SkerryAgent *self, GCancellable *cancellable, GAsyncReadyCallback callback,
                                      gpointer user_data);
/* Ends the agent's process, which starts again with its history. */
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
/* Ends the turn likewise, but only in order to go on with it, and so without "aborting". */
void skerry_agent_interrupt_async (SkerryAgent *self, SkerryChatSession *session, GCancellable *cancellable,
                                   GAsyncReadyCallback callback, gpointer user_data);
/* Removes @prompt and all that follows it from a held session, and leaves the files alone. Fails with
 * SKERRY_ERROR_CONFLICT during a turn. */
void skerry_agent_rewind_async (SkerryAgent *self, SkerryChatSession *session, SkerryChatMessage *prompt,
                                GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data);
/* Finishes once the agent has taken the prompt, which goes to the session's model, mode and effort. If it begins with
 * one of the catalog's commands, it runs that. A turn that is under way reads it after its current step. */
void skerry_agent_send_async (SkerryAgent *self, SkerryChatSession *session, const SkerryChatPrompt *prompt,
                              GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data);
/* Gives a note from Skerry to the turn under way, which reads it after its current step. It never begins a turn: if
 * that one has just ended, the next reads it. Most callers want skerry_teller_tell(). */
void skerry_agent_steer_async (SkerryAgent *self, SkerryChatSession *session, const char *note,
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
/* Makes a session with the messages of @session that come before the prompt @before, or with all for NULL. */
void skerry_agent_fork_async (SkerryAgent *self, SkerryChatSession *session, SkerryChatMessage *before,
                              GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data);
/* Finishes either of those two. */
SkerryChatSession *skerry_agent_create_session_finish (SkerryAgent *self, GAsyncResult *result, GError **error);

/* Gives a copy of @session with one page of messages: the newest, or the one that @cursor, from the history of the last
 * copy, names. It leaves @session alone, so a long one can be read without holding it all. */
void skerry_agent_read_page_async (SkerryAgent *self, SkerryChatSession *session, const char *cursor,
                                   GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data);
SkerryChatSession *skerry_agent_read_page_finish (SkerryAgent *self, GAsyncResult *result, GError **error);

/* All of a session's messages, oldest first, as [{"info": {"id", "role", …}, "parts": [{"type", "text", …}]}]. */
void skerry_agent_export_async (SkerryAgent *self, SkerryChatSession *session, GCancellable *cancellable,
                                GAsyncReadyCallback callback, gpointer user_data);
JsonArray *skerry_agent_export_finish (SkerryAgent *self, GAsyncResult *result, GError **error);

/* Paths in the project that match what was typed, best first. */
void skerry_agent_find_files_async (SkerryAgent *self, const char *query, GCancellable *cancellable,
                                    GAsyncReadyCallback callback, gpointer user_data);
GStrv skerry_agent_find_files_finish (SkerryAgent *self, GAsyncResult *result, GError **error);

/* The SkerryMcpStatus of each MCP server that it has, from whichever configuration. Asking may start them. */
void skerry_agent_list_mcp_servers_async (SkerryAgent *self, GCancellable *cancellable, GAsyncReadyCallback callback,
                                          gpointer user_data);
GPtrArray *skerry_agent_list_mcp_servers_finish (SkerryAgent *self, GAsyncResult *result, GError **error);
/* Starts @server in place of the one called @name, or for NULL stops that one. It holds until the agent starts again,
 * and reads its settings. */
void skerry_agent_set_mcp_server_async (SkerryAgent *self, const char *name, const SkerryMcpServer *server,
                                        GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data);

/* For subclasses. When the connection is lost, unset "ready" first: a turn counts as finished if "busy" ends while the
 * agent is ready. @problem may be NULL. */
void skerry_agent_set_connected (SkerryAgent *self, gboolean connected);
void skerry_agent_set_status (SkerryAgent *self, gboolean ready, const char *problem);
