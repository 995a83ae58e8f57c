#pragma once

#include "runtime/skerry-runtime.h"

/* Blocks. Erases a profile's persistent folder, which is in @volume, also while sandboxes have it mounted. */
gboolean skerry_persistent_folder_empty (SkerryRuntime *runtime, const char *volume, GError **error);
