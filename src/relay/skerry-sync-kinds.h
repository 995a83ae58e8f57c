#pragma once

#include <stddef.h>

#include "relay/skerry-sync-protocol.h"

/* The folders that are not carried file by file. The relay and a project's survey both go by these rows. */

/* A folder with one of these names, or with such a file in it, is opaque. */
static const struct
{
  SkerryFileFlags kind;
  const char *names[12];
  const char *marker;
} skerry_sync_kinds[] = {
  { SKERRY_FILE_DEPENDENCIES, { "node_modules", ".pnpm-store", ".venv", "__pypackages__" }, "pyvenv.cfg" },
  { SKERRY_FILE_DEPENDENCIES, { NULL }, "conda-meta" },
  { SKERRY_FILE_CACHE,
    { "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".parcel-cache", ".turbo", ".gradle",
      ".zig-cache" },
    "CACHEDIR.TAG" },
};

#define SKERRY_N_SYNC_KINDS (sizeof skerry_sync_kinds / sizeof *skerry_sync_kinds)
