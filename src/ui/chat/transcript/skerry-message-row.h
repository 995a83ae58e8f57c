#pragma once

#include "ui/chat/skerry-chat-pane.h"

/* What one message says: its text, its files and its error, without its steps. */
#define SKERRY_TYPE_MESSAGE_ROW (skerry_message_row_get_type ())
G_DECLARE_FINAL_TYPE (SkerryMessageRow, skerry_message_row, SKERRY, MESSAGE_ROW, GtkBox)

GtkWidget *skerry_message_row_new (SkerryChatMessage *message);
/* As skerry_markdown_view_update(). */
gboolean skerry_message_row_update (SkerryMessageRow *self, int *budget);

/* Whether its row would show anything. */
gboolean skerry_message_has_words (SkerryChatMessage *message);
/* Each of the parts that are not blank is one or the other. */
gboolean skerry_message_part_is_step (SkerryChatMessage *message, SkerryChatPart *part);
gboolean skerry_message_part_is_words (SkerryChatMessage *message, SkerryChatPart *part);
