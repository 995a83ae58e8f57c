#pragma once

#include "agent/opencode/skerry-protocol.h"
#include "agent/skerry-agent-kind.h"
#include "agent/skerry-request-keeper.h"

/* Keeps a SkerryChatState in step with the agent's server: by its events while they flow, by reading everything again
 * after each gap in them, and by polling for as long as a gap lasts. Signal "changed", for the two getters. */
#define SKERRY_TYPE_AGENT_SYNC (skerry_agent_sync_get_type ())
G_DECLARE_FINAL_TYPE (SkerryAgentSync, skerry_agent_sync, SKERRY, AGENT_SYNC, GObject)

SkerryAgentSync *skerry_agent_sync_new (const SkerryAgentKind *kind, const SkerryProtocol *protocol, SkerryLink *link,
                                        SkerryAgentHttp *http, SkerryChatState *state);
/* Takes @keeper, whose requests stand in for a list that the server refuses. */
void skerry_agent_sync_set_keeper (SkerryAgentSync *self, SkerryRequestKeeper *keeper);
gboolean skerry_agent_sync_get_ready (SkerryAgentSync *self);
const char *skerry_agent_sync_get_problem (SkerryAgentSync *self);

/* Reads everything again, then returns a boolean on @task, which it takes. */
void skerry_agent_sync_refresh (SkerryAgentSync *self, GTask *task);
