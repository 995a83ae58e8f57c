#pragma once

/* How OpenCode is installed, configured and run: the constants and functions that its rows in the table of kinds name.
 * A row's data is its SkerryOpencodeProtocol. Any thread may use them. */

#include "agent/skerry-agent-kind.h"

#define SKERRY_OPENCODE_CAPABILITIES                                                                 \
  (SKERRY_AGENT_CAN_SERVE_HTTP | SKERRY_AGENT_CAN_OPEN_TERMINAL | SKERRY_AGENT_CAN_SIGN_IN |         \
   SKERRY_AGENT_CAN_RENAME_SESSION | SKERRY_AGENT_CAN_DELETE_SESSION | SKERRY_AGENT_CAN_FIND_FILES | \
   SKERRY_AGENT_CAN_STEER | SKERRY_AGENT_CAN_FORK | SKERRY_AGENT_CAN_REWIND | SKERRY_AGENT_CAN_USE_MCP)

extern const SkerryAgentPermission skerry_opencode_permissions[];
extern const char *const skerry_opencode_project_files[];
extern const char *const skerry_opencode_plugin_folders[];
extern const SkerryOwnSource skerry_opencode_own_sources[];
extern const SkerryAgentKindFuncs skerry_opencode_funcs;

/* Run inside, this ends the server, which the container's main process then starts again. */
GStrv skerry_opencode_dup_restart_command (void);
/* In the user's language, or NULL for a permission that the wizard does not offer. */
const char *skerry_opencode_get_permission_title (const char *id);
