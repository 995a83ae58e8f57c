#pragma once

#include "cli/mcp/skerry-mcp-projects.h"
#include "service/socket/skerry-api-client.h"

/* The tools of `skerry mcp`, and the requests to the core that stand behind them. */

/* What one assistant may use for the length of one request. */
typedef struct
{
  SkerryMcpProjects *projects;
  GStrv profiles; /* NULL for all. */
} SkerryMcpScope;

typedef struct
{
  const SkerryMcpScope *scope;
  const char *name;
  JsonObject *arguments; /* May be NULL. */
  SkerryApiEventFunc on_event;
  gpointer user_data;
  GCancellable *cancellable;
} SkerryMcpCall;

/* The result of tools/list, from the core's answer to GET /tools. */
JsonObject *skerry_mcp_tools_list (const SkerryMcpScope *scope, JsonObject *offer);

/* Blocks. The core's answer to GET /tools. */
JsonObject *skerry_mcp_tools_fetch (GCancellable *cancellable, GError **error);
/* Blocks. The result of tools/call, which tells the model of whatever went wrong. NULL only for an unknown tool. */
JsonObject *skerry_mcp_tools_call (const SkerryMcpCall *call);
