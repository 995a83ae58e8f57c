#pragma once

#include "ui/chat/skerry-chat-pane.h"

/* The shown session's prompts that have not gone yet, each of which can be edited, removed or sent now. */
#define SKERRY_TYPE_QUEUE_LIST (skerry_queue_list_get_type ())
G_DECLARE_FINAL_TYPE (SkerryQueueList, skerry_queue_list, SKERRY, QUEUE_LIST, SkerryChatPane)
