#pragma once

#include "agent/skerry-agent-kind.h"
#include "base/skerry-paths.h"
#include "runtime/skerry-tar.h"

G_BEGIN_DECLS

#define SKERRY_OWN_SETUP_PATH SKERRY_SANDBOX_FILES "/setup"

/* Blocks. The user's own agents, commands and skills for @agent, as an array of SkerryTarEntry below the path above
 * that belong to @uid and @gid. Hidden files and node_modules are left out, and links are followed. */
GArray *skerry_own_setup_read (const SkerryAgentKind *agent, guint uid, guint gid, GError **error);

G_END_DECLS
