#pragma once

#include "workspace/skerry-workspace.h"

/* What an operation does to a sandbox's private copy while the workspace is not attached. It is a few borrowed pointers
 * on a worker thread's stack. */
typedef struct
{
  SkerryRuntime *runtime;
  SkerryWorkspace *workspace;
  SkerryProject *project;
  SkerryRules *rules;
  const char *volume;       /* The copy's. */
  const char *image;        /* For helper containers. The runtime has it. */
  const char *user;         /* UID:GID of the volume's owner. */
  SkerryProgress *progress; /* May be NULL, as may the next. */
  GCancellable *cancellable;
} SkerryPrivateCopy;

/* Blocks. Brings the copy in a running @container up to date, with its repositories and dependencies. */
gboolean skerry_private_copy_fill (const SkerryPrivateCopy *self, const char *container, GError **error);

/* Blocks. For a sandbox that is stopped, or has no container: brings out what never came out. It fails only if such a
 * change is still inside afterwards, or if that cannot be known. */
gboolean skerry_private_copy_rescue (const SkerryPrivateCopy *self, GError **error);

/* Blocks. Skerry used to mount a volume over each dependency folder. This copies what those among @old_mounts hold to
 * the same places in the copy. */
gboolean skerry_private_copy_take_dependencies (const SkerryPrivateCopy *self, GPtrArray *old_mounts, GError **error);
