#pragma once

#include "ui/asks/skerry-ask-list.h"

/* Shows what needs an answer, one ask at a time, with a way to step through the others. It is hidden while there is
 * none. The SkerryAskSlots share it. */
#define SKERRY_TYPE_ASK_QUEUE (skerry_ask_queue_get_type ())
G_DECLARE_FINAL_TYPE (SkerryAskQueue, skerry_ask_queue, SKERRY, ASK_QUEUE, AdwBin)

SkerryAskList *skerry_ask_queue_get_list (SkerryAskQueue *self);
