#pragma once

#include "base/skerry-paths.h"
#include "runtime/skerry-runtime.h"
#include "sandboxes/spec/skerry-record.h"

#define SKERRY_INSTRUCTIONS_PATH SKERRY_SANDBOX_FILES "/instructions.md"

/* The group that a runtime is asked to make for an agent sandbox. */
SkerryGroupSpec *skerry_plan_new (const SkerryRecord *record, const SkerryRuntimeInfo *info);
/* The same as a compose file. Without an @info, it is for an ordinary Docker. */
char *skerry_plan_dup_compose (const SkerryRecord *record, const SkerryRuntimeInfo *info);

/* It is no secret: the agent's server listens on the container's loopback alone, and whatever runs there can read it.
 */
const char *skerry_plan_get_agent_password (const SkerryRecord *record);
