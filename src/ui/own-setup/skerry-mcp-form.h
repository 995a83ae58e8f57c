#pragma once

#include "sandboxes/skerry-sandbox.h"
#include "ui/common/forms/skerry-form.h"

/* The dialog that adds an MCP server by hand, or changes one. It never shows a secret that was given before. */
#define SKERRY_TYPE_MCP_FORM (skerry_mcp_form_get_type ())
G_DECLARE_FINAL_TYPE (SkerryMcpForm, skerry_mcp_form, SKERRY, MCP_FORM, SkerryForm)

/* @edited is NULL for a new server. */
void skerry_mcp_form_present (GtkWidget *parent, SkerrySandbox *sandbox, const SkerryMcpServer *edited);
