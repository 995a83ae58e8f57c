#pragma once

#include "ui/chat/skerry-chat-pane.h"

/* The sandbox’s sessions, and details of the chosen one. Signal "picked", when the user chooses one. */
#define SKERRY_TYPE_SESSIONS_PANEL (skerry_sessions_panel_get_type ())
G_DECLARE_FINAL_TYPE (SkerrySessionsPanel, skerry_sessions_panel, SKERRY, SESSIONS_PANEL, SkerryChatPane)
