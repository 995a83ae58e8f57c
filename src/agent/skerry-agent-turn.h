#pragma once

/* A whole turn as one asynchronous call, for clients that want only the reply. It works with any SkerryAgent, on the
 * main thread, and the call owns all of its state. */

#include "agent/skerry-agent.h"

typedef void (*SkerryDeltaFunc) (const char *delta, gpointer user_data);

/* Waits until the session is free, sends @text, and finishes with the reply once the agent is done. Calls on one
 * session take their turns in order. @on_delta, unless NULL, gets the reply piece by piece with @user_data, never after
 * @callback. A turn that waits to go on is not done. A provider's error or an abort is SKERRY_ERROR_FAILED. A turn has
 * no time limit, since the user can abort it; cancelling only stops the waiting. */
void skerry_agent_chat_async (SkerryAgent *self, SkerryChatSession *session, const char *text, SkerryDeltaFunc on_delta,
                              GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data);
char *skerry_agent_chat_finish (SkerryAgent *self, GAsyncResult *result, GError **error);
