#pragma once

#include "service/api/skerry-api-request.h"

void skerry_api_list_instructions (SkerryApiRequest *request);
void skerry_api_list_mcp_servers (SkerryApiRequest *request);
void skerry_api_put_mcp_server (SkerryApiRequest *request);
void skerry_api_switch_mcp_server (SkerryApiRequest *request);
void skerry_api_delete_mcp_server (SkerryApiRequest *request);
void skerry_api_list_mcp_offers (SkerryApiRequest *request);
void skerry_api_import_mcp_offer (SkerryApiRequest *request);

/* For a request that creates or edits a sandbox. FALSE after refusing one that would change its "mcpServers". */
gboolean skerry_api_check_no_mcp_servers (SkerryApiRequest *request);
