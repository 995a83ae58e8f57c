#pragma once

#include "runtime/skerry-runtime.h"
#include "sandboxes/spec/skerry-record.h"
#include "workspace/skerry-disk.h"

/* An agent sandbox's dev container, for an operation on a worker thread. Its snapshot is in the sandbox's own folder on
 * this computer. */

/* Blocks. For a Create or an Edit of the sandbox @record, and the only place where a dev container passes from the
 * project to a sandbox. If @spec has the sandbox's own, that is kept. Any other is read from the project now and gets a
 * snapshot; if that is not what its digest says, this fails with SKERRY_ERROR_CONFLICT. The commands and ports that the
 * spec had from an earlier dev container follow the new one. */
gboolean skerry_sandbox_devcontainer_accept (const SkerryRecord *record, SkerrySpec *spec, SkerryDisk *disk,
                                             GError **error);

/* Blocks. Builds the image from which @record's starts, unless @runtime has it. */
gboolean skerry_sandbox_devcontainer_build (const SkerryRecord *record, SkerryRuntime *runtime,
                                            SkerryProgress *progress, GCancellable *cancellable, GError **error);

/* Blocks. Removes the sandbox's snapshots but for that of @record. */
void skerry_sandbox_devcontainer_prune (const SkerryRecord *record);
