#pragma once

#include "runtime/skerry-runtime.h"

/* Where a running sandbox can write, beside its runtime's own storage. It never changes, so any thread may read it. */
typedef struct
{
  SkerryRuntime *runtime;
  SkerryGroup *group;
  GStrv folders; /* Of the runtime's machine. */
} SkerryFootprint;

/* It takes the writable folders from @mounts. @project is where its changes go, if that is an absolute path. */
SkerryFootprint *skerry_footprint_new (SkerryRuntime *runtime, SkerryGroup *group, GPtrArray *mounts,
                                       const char *project);
SkerryFootprint *skerry_footprint_ref (SkerryFootprint *self);
void skerry_footprint_unref (SkerryFootprint *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryFootprint, skerry_footprint_unref)

/* Whether both have the same containers, and so the same folders. */
gboolean skerry_footprint_equal (const SkerryFootprint *a, const SkerryFootprint *b);
