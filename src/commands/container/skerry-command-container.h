#pragma once

#include "commands/container/skerry-command-copy.h"

/* The operations on a command sandbox's container, as straight-line code for a worker thread. SkerryLifecycle does the
 * work; this adds the plan, the profile's files and the user's consent. SkerryContainerExecutor queues them. */

typedef struct
{
  /* Of the container that an opening left running. */
  char *container; /* Its ID. */
  char *image;
  char *user;
  SkerryCommandPlan *plan;
  gboolean started;
  char *file_system; /* The project's, if it is on this computer. */

  gboolean ended_old; /* Whatever ran in the sandbox before has been ended for good. */
  gboolean sent;      /* Nothing runs there, and every change has come out of the copy. */
  gboolean removed;   /* The runtime has nothing of it any more. */
} SkerryContainerOutcome;

/* One operation. Its maker owns the members. */
typedef struct
{
  SkerryRuntime *runtime;
  SkerryGroupKey *key;
  SkerryCopyState copy;
  char *disk_pause; /* If this is set, opening fails with it rather than resume a paused container. */
  GCancellable *cancellable;
  SkerryContainerOutcome outcome; /* It is filled as far as the operation got. */
} SkerryCommandContainer;

/* On the main thread. */
void skerry_command_container_clear (SkerryCommandContainer *self);

/* Blocks. Leaves a container running that meets @needs, where "replace" alone says whether it may replace one. The
 * image is there. */
gboolean skerry_command_container_open (SkerryCommandContainer *self, const SkerryExecutorNeeds *needs, GError **error);

/* Blocks. Brings out the changes that wait in the copy, whatever has become of the container. */
gboolean skerry_command_container_bring_out (SkerryCommandContainer *self, GError **error);
/* Blocks. Brings them out too. */
gboolean skerry_command_container_stop (SkerryCommandContainer *self, GError **error);
/* Blocks. Removes everything but the persistent folder. If changes cannot come out, the copy stays, and this fails. */
gboolean skerry_command_container_remove (SkerryCommandContainer *self, GError **error);
/* Blocks. Removes what a crash left, and what a container that is stopped or gone does not need. With @is_idle it also
 * brings changes out, and removes a sandbox whose project was deleted or that has long been unused. */
gboolean skerry_command_container_clean_up (SkerryCommandContainer *self, gboolean is_idle, GError **error);
