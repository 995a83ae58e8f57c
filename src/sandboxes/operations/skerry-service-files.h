#pragma once

#include "runtime/skerry-runtime.h"
#include "sandboxes/spec/skerry-record.h"

/* Blocks. Gives the sidecars that were just made for @record their copies of the project's files, such as the scripts
 * that set up a database. A hidden file arrives as the sandbox would see it. */
gboolean skerry_service_files_put (SkerryRuntime *runtime, const SkerryRecord *record, GError **error);
