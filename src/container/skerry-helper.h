#pragma once

#include "runtime/skerry-runtime.h"

/* A container of its own for one job of Skerry's, with no network, and with limits on memory and processes. It removes
 * itself if Skerry dies. Everything here is borrowed. */
typedef struct
{
  const char *image;
  const char *const *argv;
  guint seconds;
  GOutputStream *output; /* May be NULL. Give it a fixed size, since the image decides how much it prints. */
  const char *volume;    /* One for SKERRY_HELPER_VOLUME_PATH, or NULL. */
  GPtrArray *mounts;     /* SkerryMount, or NULL. */
  /* UID:GID. Without it, a helper that mounts something runs as root and ignores file modes, since a sandbox may have
   * taken its own rights to a folder away. Any other runs as nobody. */
  const char *user;
} SkerryHelper;

#define SKERRY_HELPER_VOLUME_PATH "/skerry-volume"

/* Blocks. Runs the command, and removes the container. Fails as skerry_runtime_run() does. */
gboolean skerry_helper_run (const SkerryHelper *self, SkerryRuntime *runtime, GCancellable *cancellable,
                            GError **error);

/* Blocks. Starts the container, and returns its group. Without a command it is for endpoints. It then
 * removes itself a few seconds after its last endpoint was closed, or after a minute without any. */
SkerryGroup *skerry_helper_start (const SkerryHelper *self, SkerryRuntime *runtime, GCancellable *cancellable,
                                  GError **error);
/* Blocks. Removes it at once. A failure is logged. */
void skerry_helper_remove (SkerryRuntime *runtime, SkerryGroupKey *key);
