#pragma once

#include "agent/skerry-agent.h"

/* Keeps in the store which of an agent's sessions are unread, have failed or are in a turn, and marks them again when
 * the agent is first ready under the next Skerry. A turn that ended in between is unread, and its last message tells
 * whether it failed. The keeper lives as long as @agent, on the main thread. */
void skerry_agent_marks_keep (SkerryAgent *agent, SkerryStore *store, const char *sandbox_id);
