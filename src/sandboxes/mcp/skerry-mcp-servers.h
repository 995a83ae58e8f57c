#pragma once

#include "sandboxes/mcp/skerry-mcp-draft.h"
#include "sandboxes/skerry-sandboxes.h"

/* Changes to a sandbox's MCP servers, with the token, the rule for a host and the sensitive variables that each has.
 * They are made in the order of the calls, on the main thread, and restart nothing. Each ends, with
 * skerry_mcp_servers_finish(), when it is stored; SkerryMcpWatch says how the server is doing after that. */

/* Adds a copy of @draft, in place of a server with its name. Without a value, its token keeps the one that it had. */
void skerry_mcp_servers_put_async (SkerrySandboxes *sandboxes, SkerrySandbox *sandbox, const SkerryMcpDraft *draft,
                                   GAsyncReadyCallback callback, gpointer user_data);
/* Turning on one that is on starts it anew. */
void skerry_mcp_servers_set_enabled_async (SkerrySandboxes *sandboxes, SkerrySandbox *sandbox, const char *name,
                                           gboolean enabled, GAsyncReadyCallback callback, gpointer user_data);
void skerry_mcp_servers_remove_async (SkerrySandboxes *sandboxes, SkerrySandbox *sandbox, const char *name,
                                      GAsyncReadyCallback callback, gpointer user_data);
gboolean skerry_mcp_servers_finish (GAsyncResult *result, GError **error);

/* Fails with SKERRY_ERROR_UNAVAILABLE while the machine that has the sandbox's project cannot be asked about it. */
gboolean skerry_mcp_servers_can_read_project (SkerrySandbox *sandbox, GError **error);
