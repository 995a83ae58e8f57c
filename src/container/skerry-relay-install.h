#pragma once

#include "runtime/skerry-runtime.h"

/* Blocks. Puts this version of Skerry's relay in a container, also over one that runs, and @files with it. They go in
 * one upload, since each takes a tenth of a second. */
gboolean skerry_relay_install (SkerryRuntime *runtime, const char *container, const SkerryTarEntry *files,
                               gsize n_files, GError **error);
/* Blocks. The same for a sandbox's main container, which also gets the authorities that it is to trust. */
gboolean skerry_relay_install_in_sandbox (SkerryRuntime *runtime, const char *container, const char *sandbox_id,
                                          const SkerryTarEntry *files, gsize n_files, GError **error);
