#pragma once

/* MCP servers in OpenCode's terms: their entries in its configuration, and the routes that list and change them. */

#include "agent/mcp/skerry-mcp-server.h"
#include "agent/opencode/skerry-opencode-protocol.h"

/* From any thread. Both versions take it, in their configuration and in a request. */
JsonObject *skerry_opencode_mcp_describe (const SkerryMcpServer *server);

/* These serve the methods of SkerryAgent that have the same names. */
void skerry_opencode_list_mcp_servers (const SkerryOpencodeProtocol *protocol, SkerryOpencodeHttp *http, GTask *task);
void skerry_opencode_set_mcp_server (const SkerryOpencodeProtocol *protocol, SkerryOpencodeHttp *http, const char *name,
                                     const SkerryMcpServer *server, GTask *task);
