#pragma once

#include "ui/chat/skerry-chat-pane.h"

/* Each asks first, and then acts on the conversation that @pane shows now. */
void skerry_ask_rename_session (SkerryChatPane *pane, SkerryChatSession *session);
void skerry_ask_delete_session (SkerryChatPane *pane, SkerryChatSession *session);
void skerry_ask_restart_agent (SkerryChatPane *pane);
void skerry_ask_sign_in_inside (SkerryChatPane *pane);
