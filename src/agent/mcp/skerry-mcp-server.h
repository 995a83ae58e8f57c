#pragma once

#include <json-glib/json-glib.h>

/* Matches ${NAME} and ${NAME:-default}, with the name and the default as its groups. */
#define SKERRY_MCP_REFERENCE "\\$\\{([A-Za-z_][A-Za-z0-9_]*)(?::-([^}]*))?\\}"

/* An MCP server as a spec has it, in no agent's own terms. It never holds a secret. It is plain data that owns its
 * members, and none is NULL. */
typedef struct
{
  char *name; /* Letters, digits, "_" and "-". */
  gboolean enabled;

  /* A local server has a command. These three may refer to the sandbox's variables. */
  GStrv command;
  char *folder; /* "" for the project's. */
  GHashTable *variables;

  /* A remote server has an address. */
  char *url;
  GHashTable *headers;

  /* What the sandbox was given for it, and loses with it. */
  GStrv secrets;       /* The names of sensitive variables. */
  char *token_address; /* Or "". */
  char *allowed_host;  /* The pattern of a rule, or "". */

  /* The file that it was imported from, and the ID of the offer that the user agreed to. Both may be "". */
  char *source;
  char *offer;
} SkerryMcpServer;

/* Reads what the next function gives. A missing member is empty. */
SkerryMcpServer *skerry_mcp_server_from_json (JsonObject *object);
JsonObject *skerry_mcp_server_to_json (const SkerryMcpServer *self);
SkerryMcpServer *skerry_mcp_server_copy (const SkerryMcpServer *self);
void skerry_mcp_server_free (SkerryMcpServer *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryMcpServer, skerry_mcp_server_free)

gboolean skerry_mcp_name_is_valid (const char *name);

/* The names of the variables that it refers to, each once and in order. With @only_required, not those that have a
 * default. */
GStrv skerry_mcp_server_list_references (const SkerryMcpServer *self, gboolean only_required);
/* Its address, or its command as a shell would take it. */
char *skerry_mcp_server_dup_target (const SkerryMcpServer *self);
/* The pattern of the rule that would allow its host. NULL for a local server, and for a private address, which only
 * the user may allow. */
char *skerry_mcp_server_dup_host (const SkerryMcpServer *self);

/* What an agent runs for a local server. It needs no folder or variables of its own, since it fills those in itself,
 * and it leaves the server's last words on standard error in the file that the next function names. */
GStrv skerry_mcp_server_dup_launcher (const SkerryMcpServer *self);
char *skerry_mcp_server_dup_log_path (const SkerryMcpServer *self);

/* Lists of them. @list may be NULL, and an entry without a valid name is left out. */
GPtrArray *skerry_mcp_list_from_json (JsonArray *list);
JsonArray *skerry_mcp_list_to_json (GPtrArray *servers);
/* Replaces the servers in @servers with copies of those in @other. */
void skerry_mcp_list_assign (GPtrArray *servers, GPtrArray *other);
SkerryMcpServer *skerry_mcp_list_find (GPtrArray *servers, const char *name);
