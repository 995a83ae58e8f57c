#pragma once

#include "sandboxes/mcp/skerry-mcp-draft.h"
#include "sandboxes/skerry-sandbox.h"
#include "ui/common/forms/skerry-form.h"

/* The dialog that shows what an MCP server from a file would run and get, asks for the values that it lacks, and
 * imports exactly what it showed. */
#define SKERRY_TYPE_MCP_CONSENT (skerry_mcp_consent_get_type ())
G_DECLARE_FINAL_TYPE (SkerryMcpConsent, skerry_mcp_consent, SKERRY, MCP_CONSENT, SkerryForm)

/* Takes @draft. */
void skerry_mcp_consent_present (GtkWidget *parent, SkerrySandbox *sandbox, SkerryMcpDraft *draft);
