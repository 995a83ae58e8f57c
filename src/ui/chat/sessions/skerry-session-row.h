#pragma once

#include "ui/chat/skerry-chat-pane.h"

/* A session in the panel. */
#define SKERRY_TYPE_SESSION_ROW (skerry_session_row_get_type ())
G_DECLARE_FINAL_TYPE (SkerrySessionRow, skerry_session_row, SKERRY, SESSION_ROW, GtkListBoxRow)

GtkWidget *skerry_session_row_new (SkerryChatSession *session);
SkerryChatSession *skerry_session_row_get_session (SkerrySessionRow *self);
void skerry_session_row_update (SkerrySessionRow *self, SkerryChatState *state, SkerryWait sandbox_wait);

/* Such as "1,200 tokens · $0.03". */
char *skerry_describe_usage (SkerryChatUsage usage, const char *model);
