#pragma once

#include "agent/mcp/skerry-mcp-server.h"
#include "gateway/tokens/skerry-token.h"

/* An MCP server on its way into a sandbox, from a file or from the user, with its secrets taken out of it. It is plain
 * data that one thread owns. */
typedef struct
{
  SkerryMcpServer *server; /* Its "offer" identifies the draft, and no secret goes into that. */
  GHashTable *secrets;     /* The values of the sensitive variables that it needs, by name. */
  SkerryToken *token;      /* May be NULL. */
  char *token_value;       /* NULL while the user has still to give it. */
  char *token_prefix;      /* What goes before a value that they give. May be NULL. */
  GPtrArray *unused;       /* The names of the entry's members that mean nothing here. */
  gboolean is_from_project;
} SkerryMcpDraft;

/* Reads an entry as OpenCode, Claude Code, VS Code, Cursor, Gemini CLI and Codex write them; "secrets" is like "env",
 * but all sensitive. Paths in @project, which may be NULL, become the sandbox's. Nothing is filled in from this
 * computer's variables or files. Fails with SKERRY_ERROR_INVALID, whose message has no value of the entry. */
SkerryMcpDraft *skerry_mcp_draft_new (const char *name, JsonObject *entry, const char *project, GError **error);
/* The same for what the user typed: the name must be valid as it is, and "token" and "tokenHeader" count. An empty
 * token keeps the one that the server has. */
SkerryMcpDraft *skerry_mcp_draft_new_by_hand (const char *name, JsonObject *entry, const char *project, GError **error);
void skerry_mcp_draft_free (SkerryMcpDraft *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryMcpDraft, skerry_mcp_draft_free)

/* The variables that it needs and has no value for. The sandbox may have them. */
GStrv skerry_mcp_draft_list_wanted (const SkerryMcpDraft *self);
/* Gives it the "token" and the "secrets" (by wanted variable) of @values. Empty ones are passed over. */
gboolean skerry_mcp_draft_give (SkerryMcpDraft *self, JsonObject *values, GError **error);
