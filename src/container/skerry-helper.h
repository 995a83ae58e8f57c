#pragma once

#include "runtime/skerry-runtime.h"

/* One command in a container of its own, with no network and no project, and with limits on memory, processes and time.
 * The container is removed afterwards, and removes itself if Skerry dies. Everything here is borrowed. */
typedef struct
{
  const char *image;
  const char *const *argv;
  guint seconds;
  GOutputStream *output; /* May be NULL. Give it a fixed size, since the image decides how much it prints. */
  /* A volume for SKERRY_HELPER_VOLUME_PATH, or NULL. With one the command runs as root and ignores file modes, since a
   * sandbox may have taken its own rights to a folder away. Otherwise it runs as nobody. */
  const char *volume;
} SkerryHelper;

#define SKERRY_HELPER_VOLUME_PATH "/skerry-volume"

/* Blocks. Fails as skerry_runtime_run() does. */
gboolean skerry_helper_run (const SkerryHelper *self, SkerryRuntime *runtime, GCancellable *cancellable,
                            GError **error);
