#pragma once

#include "agent/opencode/skerry-opencode-protocol.h"
#include "agent/opencode/skerry-request-keeper.h"
#include "agent/skerry-agent-kind.h"

/* Keeps a SkerryChatState in step with the agent's server: by its events while they flow, by reading everything again
 * after each gap in them, and by polling for as long as a gap lasts. Signal "changed", for the two getters. */
#define SKERRY_TYPE_OPENCODE_SYNC (skerry_opencode_sync_get_type ())
G_DECLARE_FINAL_TYPE (SkerryOpencodeSync, skerry_opencode_sync, SKERRY, OPENCODE_SYNC, GObject)

SkerryOpencodeSync *skerry_opencode_sync_new (const SkerryAgentKind *kind, const SkerryOpencodeProtocol *protocol,
                                              SkerryLink *link, SkerryOpencodeHttp *http, SkerryChatState *state);
/* Takes @keeper, whose requests stand in for a list that the server refuses. */
void skerry_opencode_sync_set_keeper (SkerryOpencodeSync *self, SkerryRequestKeeper *keeper);
gboolean skerry_opencode_sync_get_ready (SkerryOpencodeSync *self);
const char *skerry_opencode_sync_get_problem (SkerryOpencodeSync *self);

/* Reads everything again, then returns a boolean on @task, which it takes. */
void skerry_opencode_sync_refresh (SkerryOpencodeSync *self, GTask *task);
