#pragma once

#include "commands/container/skerry-command-plan.h"

/* The operations on a command sandbox's container, as straight-line code for a worker thread. SkerryLifecycle does the
 * work; this adds the plan, the profile's files and the user's consent. SkerryContainerExecutor queues them. */

typedef struct
{
  char *container; /* Its ID. */
  SkerryCommandPlan *plan;
  gboolean ended_old; /* Whatever ran in the sandbox before has been ended for good. */
  gboolean started;
} SkerryOpenOutcome;

/* Blocks. Leaves a container running that meets @needs, where "replace" alone says whether it may replace one. The
 * image is there. @outcome is filled as far as it got. */
gboolean skerry_command_container_open (SkerryRuntime *runtime, SkerryGroupKey *key, const SkerryExecutorNeeds *needs,
                                        SkerryOpenOutcome *outcome, GCancellable *cancellable, GError **error);
void skerry_open_outcome_clear (SkerryOpenOutcome *self);

/* Blocks. */
gboolean skerry_command_container_stop (SkerryRuntime *runtime, SkerryGroupKey *key, GError **error);
/* Blocks. Removes everything but the persistent folder. */
gboolean skerry_command_container_remove (SkerryRuntime *runtime, SkerryGroupKey *key, GError **error);
/* Blocks. Removes what a crash left, and what a container that is stopped or gone does not need. */
gboolean skerry_command_container_clean_up (SkerryRuntime *runtime, SkerryGroupKey *key, GError **error);
