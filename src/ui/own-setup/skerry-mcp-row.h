#pragma once

#include "agent/mcp/skerry-mcp-status.h"
#include "sandboxes/skerry-sandbox.h"
#include "ui/common/rows/skerry-control-row.h"

/* One MCP server of a sandbox, with its state, its error and what can be done to it. Its title is the server's name. */
#define SKERRY_TYPE_MCP_ROW (skerry_mcp_row_get_type ())
G_DECLARE_FINAL_TYPE (SkerryMcpRow, skerry_mcp_row, SKERRY, MCP_ROW, SkerryControlRow)

GtkWidget *skerry_mcp_row_new (SkerrySandbox *sandbox, const char *name);
void skerry_mcp_row_update (SkerryMcpRow *self, const SkerryMcpStatus *status);
