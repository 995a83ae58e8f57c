#pragma once

#include "ui/chat/skerry-chat-pane.h"

/* Reasoning, a tool call or a summary, as a line that unfolds. */
#define SKERRY_TYPE_STEP_ROW (skerry_step_row_get_type ())
G_DECLARE_FINAL_TYPE (SkerryStepRow, skerry_step_row, SKERRY, STEP_ROW, AdwBin)

GtkWidget *skerry_step_row_new (SkerryChatPart *part);
SkerryChatPart *skerry_step_row_get_part (SkerryStepRow *self);
/* Does nothing unless its part has changed. */
void skerry_step_row_update (SkerryStepRow *self);
