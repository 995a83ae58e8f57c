#pragma once

#include "agent/chat/skerry-chat-part.h"

/* Puts a run of steps, which are SkerryChatPart, into words. */

/* Such as "2 commands · 1 file read". */
char *skerry_summarize_steps (GPtrArray *steps);
/* Such as "1 failed (exit status 2)", or NULL if none has. */
char *skerry_summarize_failures (GPtrArray *steps);
