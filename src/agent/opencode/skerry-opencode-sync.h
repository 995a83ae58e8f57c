#pragma once

#include "agent/opencode/skerry-opencode-protocol.h"
#include "agent/opencode/skerry-request-keeper.h"
#include "agent/skerry-agent-kind.h"

/* Keeps a SkerryChatState up to date with OpenCode's server. It follows the server's events, polls while there are none
 * to be had, and reads everything again after each gap in them. The SkerryOpencodeAgent owns it, on the main thread.
 *
 * Signal "changed", when it becomes ready or not, or its problem changes. */
#define SKERRY_TYPE_OPENCODE_SYNC (skerry_opencode_sync_get_type ())
G_DECLARE_FINAL_TYPE (SkerryOpencodeSync, skerry_opencode_sync, SKERRY, OPENCODE_SYNC, GObject)

SkerryOpencodeSync *skerry_opencode_sync_new (const SkerryAgentKind *kind, const SkerryOpencodeProtocol *protocol,
                                              SkerryLink *link, SkerryOpencodeHttp *http, SkerryChatState *state,
                                              SkerrySecretSource *secret_source);
/* Takes @keeper, whose requests are used when the server refuses to list its own. */
void skerry_opencode_sync_set_keeper (SkerryOpencodeSync *self, SkerryRequestKeeper *keeper);
gboolean skerry_opencode_sync_get_ready (SkerryOpencodeSync *self);
const char *skerry_opencode_sync_get_problem (SkerryOpencodeSync *self);

/* Reads the messages of the stale sessions again or, if @session is NULL, the catalog. */
void skerry_opencode_sync_reload (SkerryOpencodeSync *self, SkerryChatSession *session);
/* Reads everything again, then returns a boolean on @task. */
void skerry_opencode_sync_refresh (SkerryOpencodeSync *self, GTask *task);
