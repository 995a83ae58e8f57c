#pragma once

#include <glib.h>

typedef enum
{
  SKERRY_SNIPPET_MCP_SERVERS, /* The "mcpServers" object that most assistants read. */
  SKERRY_SNIPPET_OPENCODE,    /* For opencode.json. */
} SkerrySnippetStyle;

/* What to paste into an assistant's configuration so that it starts `skerry mcp`. @profiles limits it to those IDs,
 * and may be NULL. */
char *skerry_assistant_snippet (SkerrySnippetStyle style, const char *const *profiles);
