#pragma once

#include "ui/chat/skerry-chat-pane.h"

/* The steps between two things that were said, summed up in a line that unfolds. */
#define SKERRY_TYPE_STEP_GROUP (skerry_step_group_get_type ())
G_DECLARE_FINAL_TYPE (SkerryStepGroup, skerry_step_group, SKERRY, STEP_GROUP, AdwBin)

/* It asks @pane for an update when it is unfolded. */
GtkWidget *skerry_step_group_new (SkerryChatPane *pane);
/* @steps holds SkerryChatPart. It folds or unfolds whenever @show_steps changes. Otherwise as
 * skerry_markdown_view_update(). */
gboolean skerry_step_group_update (SkerryStepGroup *self, GPtrArray *steps, gboolean show_steps, int *budget);
