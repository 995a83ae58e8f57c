#pragma once

/* Notices a turn that goes round in circles, and says so with skerry_chat_session_set_repeat(). It never stops one.
 * Each session owns what is known of its own turn, on the main thread. */

#include "agent/chat/skerry-chat-state.h"

/* How often a step must fail with the same error, whatever comes between. */
#define SKERRY_REPEATED_FAILURES 5
/* How often a step that does not fail must give the same output, with nothing between. Waiting for something by asking
 * again and again looks the same, so this is higher. */
#define SKERRY_REPEATED_STEPS 20

/* Call this before @state has sessions. It lasts as long as @state. */
void skerry_repeat_watch_attach (SkerryChatState *state);
