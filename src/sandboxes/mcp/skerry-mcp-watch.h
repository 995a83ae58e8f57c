#pragma once

#include "agent/mcp/skerry-mcp-status.h"
#include "sandboxes/skerry-sandbox.h"

/* Knows how one sandbox's MCP servers are doing, and passes changes on to its running agent. It asks the agent when
 * that becomes ready, after each turn, and while a server is starting. It is for the main thread, and lives as long as
 * its sandbox once it has been asked for.
 *
 * Signal "changed". */
#define SKERRY_TYPE_MCP_WATCH (skerry_mcp_watch_get_type ())
G_DECLARE_FINAL_TYPE (SkerryMcpWatch, skerry_mcp_watch, SKERRY, MCP_WATCH, GObject)

SkerryMcpWatch *skerry_mcp_watch_get (SkerrySandbox *sandbox);

/* A SkerryMcpStatus for each server in the spec, and then for those that the agent has from its own configuration. */
GPtrArray *skerry_mcp_watch_dup_statuses (SkerryMcpWatch *self);
void skerry_mcp_watch_refresh (SkerryMcpWatch *self);
/* Whether the agent is being told or asked something. */
gboolean skerry_mcp_watch_is_busy (SkerryMcpWatch *self);
/* Has the agent start the server anew as the spec has it, or stop it, as soon as it can. */
void skerry_mcp_watch_apply (SkerryMcpWatch *self, const char *name);
