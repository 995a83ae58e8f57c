#pragma once

#include "runtime/skerry-runtime.h"

/* Blocks. Puts this version of Skerry's relay in a container, also over one that runs, and @files with it. They go in
 * one upload, since each takes a tenth of a second. */
gboolean skerry_relay_install (SkerryRuntime *runtime, const char *container, const SkerryTarEntry *files,
                               gsize n_files, GError **error);
