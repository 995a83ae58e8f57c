#pragma once

#include "runtime/skerry-runtime.h"
#include "sandboxes/spec/skerry-record.h"

/* The images of an agent sandbox, for one operation on a worker thread. Sandboxes with the same recipe share one.
 * Everything here is borrowed. */
typedef struct
{
  SkerryRuntime *runtime;
  SkerryStore *store;
  SkerryProgress *progress;
  GCancellable *cancellable;
} SkerrySandboxImages;

/* Blocks. Builds the main container's image unless the runtime has it. */
gboolean skerry_sandbox_images_build (const SkerrySandboxImages *self, const SkerryRecord *record, GError **error);
/* Blocks. Also pulls the services' images, and notes a guarded sandbox's package sources in @record. */
gboolean skerry_sandbox_images_fetch (const SkerrySandboxImages *self, SkerryRecord *record, GError **error);
/* Blocks. Removes the image that was built for @record, unless another sandbox has it. */
void skerry_sandbox_images_release (const SkerrySandboxImages *self, const SkerryRecord *record);
