#pragma once

#include "ui/chat/skerry-chat-pane.h"

/* What the word before the draft’s cursor could become: a file of the project after @, or a command after a slash that
 * begins the draft. */
#define SKERRY_TYPE_COMPLETION (skerry_completion_get_type ())
G_DECLARE_FINAL_TYPE (SkerryCompletion, skerry_completion, SKERRY, COMPLETION, SkerryChatPane)

void skerry_completion_dismiss (SkerryCompletion *self);
/* Returns whether the key was meant for the list. */
gboolean skerry_completion_handle_key (SkerryCompletion *self, guint key);
