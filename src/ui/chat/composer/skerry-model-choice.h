#pragma once

#include "ui/chat/skerry-chat-pane.h"

/* The drop-downs for the next prompt’s agent, model and reasoning effort. */
#define SKERRY_TYPE_MODEL_CHOICE (skerry_model_choice_get_type ())
G_DECLARE_FINAL_TYPE (SkerryModelChoice, skerry_model_choice, SKERRY, MODEL_CHOICE, SkerryChatPane)

void skerry_model_choice_open (SkerryModelChoice *self);
