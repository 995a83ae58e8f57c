#pragma once

#include "profiles/skerry-profiles.h"
#include "sandboxes/spec/skerry-spec.h"

/* A change to one of a sandbox's MCP servers, as an operation makes it. Everything is borrowed. */
typedef struct
{
  const char *name;
  const SkerryMcpServer *server; /* NULL removes it. */
  GHashTable *secrets;           /* New values of its sensitive variables, by name. May be NULL. */
} SkerryMcpChange;

/* Blocks. Makes the change in @spec, and in the stored variables of the sandbox @id. If it fails, or @spec is then not
 * stored, the caller reverts the variables. */
gboolean skerry_mcp_change_apply (const SkerryMcpChange *self, SkerrySpec *spec, SkerryProfiles *profiles,
                                  const char *id, GError **error);
