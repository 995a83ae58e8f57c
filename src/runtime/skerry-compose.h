#pragma once

#include "runtime/skerry-group-spec.h"
#include "runtime/skerry-runtime-info.h"

/* A compose file that makes the same containers as @spec does on the runtime that @info describes. */
char *skerry_compose_render (const SkerryGroupSpec *spec, const SkerryRuntimeInfo *info);
