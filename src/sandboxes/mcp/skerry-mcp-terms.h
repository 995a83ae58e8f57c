#pragma once

#include "sandboxes/mcp/skerry-mcp-draft.h"
#include "sandboxes/spec/skerry-spec.h"

/* What the user agrees to by importing @draft into the sandbox of @spec, as sentences. They have no secret. */
GStrv skerry_mcp_terms_list (const SkerryMcpDraft *draft, const SkerrySpec *spec);
/* Its address or command with its folder, variables and headers, one to a line. Invisible characters are spelled out.
 */
char *skerry_mcp_terms_dup_details (const SkerryMcpServer *server);
