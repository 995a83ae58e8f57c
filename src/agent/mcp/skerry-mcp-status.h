#pragma once

#include <glib.h>

/* An agent reports those up to SKERRY_MCP_FAILED. The sandbox knows the rest. */
typedef enum
{
  SKERRY_MCP_OFF,
  SKERRY_MCP_STARTING,
  SKERRY_MCP_CONNECTED,
  SKERRY_MCP_NEEDS_TOKEN,
  SKERRY_MCP_FAILED,
  SKERRY_MCP_NEEDS_RESTART,
  SKERRY_MCP_STOPPED,
} SkerryMcpState;

/* How one MCP server is doing. It is plain data. Its text may come from the container. */
typedef struct
{
  char *name;
  SkerryMcpState state;
  char *error; /* May be NULL. */
} SkerryMcpStatus;

/* A list of them, which owns them. */
GPtrArray *skerry_mcp_statuses_new (void);
void skerry_mcp_statuses_add (GPtrArray *statuses, const char *name, SkerryMcpState state, const char *error);
SkerryMcpStatus *skerry_mcp_statuses_find (GPtrArray *statuses, const char *name);

/* Its word in the API, and in the user's language. */
const char *skerry_mcp_state_get_id (SkerryMcpState state);
const char *skerry_mcp_state_get_label (SkerryMcpState state);
