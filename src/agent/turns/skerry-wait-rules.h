#pragma once

/* Which failed turns are worth going on with, and when. These are pure functions. */

#include "agent/chat/skerry-chat-notice.h"
#include "agent/chat/skerry-chat-wait.h"
#include "gateway/skerry-model-report.h"

/* A turn that has failed this often in a row, without getting a step further, has failed for good. */
#define SKERRY_MAX_RESUMPTIONS 16

/* What is known as a turn fails. */
typedef struct
{
  const SkerryChatNotice *notice;  /* What the agent says, or NULL. */
  const SkerryModelResult *result; /* How a request to its provider failed at the gateway just before, or NULL. */
  gboolean was_held;               /* Its requests were held at a limit of the budget. */
  gboolean lost_network;           /* Its provider is not behind the gateway, and this computer slept or is offline. */
  guint resumptions;               /* Since it last got a step further. */
  gint64 now;
} SkerryTurnFailure;

/* SKERRY_WAIT_NONE if waiting would not help. "until" is the earliest time at which to go on. */
SkerryChatWait skerry_wait_for_failure (const SkerryTurnFailure *failure);
/* The same for an agent that has said that it will try again by itself: SKERRY_WAIT_NONE if that is soon. */
SkerryChatWait skerry_wait_for_retry (const SkerryTurnFailure *failure);
