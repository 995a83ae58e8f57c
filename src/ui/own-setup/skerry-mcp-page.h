#pragma once

#include <adwaita.h>

#include "sandboxes/skerry-sandbox.h"

/* The dialog with a sandbox's MCP servers, and those that it could import. */
#define SKERRY_TYPE_MCP_PAGE (skerry_mcp_page_get_type ())
G_DECLARE_FINAL_TYPE (SkerryMcpPage, skerry_mcp_page, SKERRY, MCP_PAGE, AdwPreferencesPage)

void skerry_mcp_page_present (GtkWidget *parent, SkerrySandbox *sandbox);
