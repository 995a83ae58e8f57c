#pragma once

#include "ui/chat/skerry-chat-pane.h"

/* How full the model's context is, with the way to make room. It shows once the session has used any. */
#define SKERRY_TYPE_CONTEXT_METER (skerry_context_meter_get_type ())
G_DECLARE_FINAL_TYPE (SkerryContextMeter, skerry_context_meter, SKERRY, CONTEXT_METER, SkerryChatPane)
