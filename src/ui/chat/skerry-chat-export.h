#pragma once

#include "ui/chat/skerry-chat-pane.h"

/* Asks where to, and saves @session of the conversation that @pane shows there as Markdown. */
void skerry_export_session (SkerryChatPane *pane, SkerryChatSession *session);
