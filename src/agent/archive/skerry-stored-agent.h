#pragma once

#include "agent/archive/skerry-chat-archive.h"
#include "agent/skerry-agent.h"

/* Stands in for a sandbox's agent while that cannot be asked. Its sessions and messages come from the archive, and it
 * refuses all else. It reads the list of sessions when it is refreshed, and is ready from then on. It never drops one,
 * so make a new one for each time that it is needed. Main thread
 * only. */
#define SKERRY_TYPE_STORED_AGENT (skerry_stored_agent_get_type ())
G_DECLARE_FINAL_TYPE (SkerryStoredAgent, skerry_stored_agent, SKERRY, STORED_AGENT, SkerryAgent)

SkerryAgent *skerry_stored_agent_new (SkerryChatArchive *archive, const char *sandbox_id);
