#pragma once

#include "ui/chat/skerry-chat-pane.h"

/* One message's place in the transcript: what it says, the steps that follow that, and the footer of the turn that it
 * ends. It is hidden while it has none of these. When its message changes, it asks its pane for an update. */
#define SKERRY_TYPE_TRANSCRIPT_ROW (skerry_transcript_row_get_type ())
G_DECLARE_FINAL_TYPE (SkerryTranscriptRow, skerry_transcript_row, SKERRY, TRANSCRIPT_ROW, GtkBox)

GtkWidget *skerry_transcript_row_new (SkerryChatMessage *message, SkerryChatPane *pane);
SkerryChatMessage *skerry_transcript_row_get_message (SkerryTranscriptRow *self);
/* @steps holds the SkerryChatPart that it is to sum up, or is NULL. Otherwise as skerry_step_group_update(). */
gboolean skerry_transcript_row_update (SkerryTranscriptRow *self, GPtrArray *steps, gboolean show_steps, int *budget);
