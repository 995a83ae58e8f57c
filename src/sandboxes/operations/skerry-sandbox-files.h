#pragma once

#include "profiles/skerry-profiles.h"
#include "sandboxes/operations/skerry-own-setup.h"
#include "sandboxes/spec/skerry-record.h"

G_BEGIN_DECLS

/* The files that Skerry puts in a sandbox's main container. */

/* Blocks. Before its first start. */
gboolean skerry_sandbox_files_put (SkerryRuntime *runtime, const char *container, const SkerryRecord *record,
                                   SkerryResolvedEnv *resolved_env, const SkerryOwnSetup *own_setup, GError **error);

/* Blocks. Before each start, and when the profile or an MCP server has changed: the relay, the authorities, and the
 * agent's instructions and settings. */
gboolean skerry_sandbox_files_refresh (SkerryRuntime *runtime, const char *container, const SkerryRecord *record,
                                       SkerryProfiles *profiles, GError **error);

/* Blocks. The home folder outlives containers, so the files that only @old had there are removed, or emptied if
 * @record's container does not run. */
void skerry_sandbox_files_retire (SkerryRuntime *runtime, SkerryGroupKey *key, const SkerryRecord *record,
                                  const SkerryRecord *old);

G_END_DECLS
