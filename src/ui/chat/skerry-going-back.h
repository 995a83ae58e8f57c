#pragma once

#include "ui/chat/skerry-chat-pane.h"

/* The ways to go on from an earlier prompt, each with the choice to take the files back to that point. */
typedef enum
{
  SKERRY_GO_BACK_EDIT,  /* Sends other words in its place. */
  SKERRY_GO_BACK_RETRY, /* Sends it again in its place. */
  SKERRY_GO_BACK_FORK,  /* Opens a new session with all that came before it, and puts it in the draft. */
} SkerryGoBack;

gboolean skerry_can_go_back (SkerryConversation *conversation, SkerryGoBack way);
/* Asks first. @prompt is of the session that @pane shows; to fork, it may be NULL for the session's end. */
void skerry_go_back (SkerryChatPane *pane, SkerryChatMessage *prompt, SkerryGoBack way);
