#pragma once

#include "runtime/skerry-runtime.h"

/* The life of a sandbox's containers, which is the same for agent sandboxes and command sandboxes: make them, start
 * them, replace them when they are out of date, and remove what is left over.
 *
 * A SkerryLifecycle is a few borrowed pointers on its caller's stack, for one operation on a worker thread. The
 * caller's queue sees to it that a sandbox has only one operation at a time. */

/* The containers that were made together, and that a sandbox uses now. */
typedef struct
{
  const char *name;
  gboolean has_network;
  GPtrArray *services; /* SkerrySidecar, resolved. May be NULL. */
  gboolean foreign;    /* Another program made it, so it is only started, stopped and removed as it is. */
} SkerryGeneration;

/* What differs between the kinds of sandbox. Each gets the owner of the SkerryLifecycle, and may block. */
typedef struct
{
  /* Says in @suitable whether the current generation still is what the sandbox should have. @main_container may be
   * NULL. */
  gboolean (*check) (gpointer owner, const SkerryContainer *main_container, gboolean *suitable, GError **error);
  /* The slow part of a replacement, such as building the image. The old containers still run. */
  gboolean (*prepare) (gpointer owner, GError **error);
  /* The new generation. The old containers have stopped, so that they cannot change what this looks at. */
  SkerryGroupSpec *(*describe) (gpointer owner, GError **error);
  /* Puts in a new main container the files that it gets only once. May be NULL. */
  gboolean (*put_first_files) (gpointer owner, const char *container, GError **error);
  /* Installs the relay, with the files that a main container gets at every start. */
  gboolean (*put_start_files) (gpointer owner, const SkerryContainer *main_container, GError **error);
  /* The one step that switches to the new generation, so that a crash leaves one whole set. Without it, that step is
   * the new generation's first start. */
  gboolean (*commit) (gpointer owner, GError **error);
  /* The resolved SkerrySidecar of each sidecar that describe() gave. May be NULL. */
  GPtrArray *(*dup_services) (gpointer owner);
} SkerryLifecycleHooks;

typedef struct
{
  SkerryRuntime *runtime;
  SkerryGroupKey *key;
  const SkerryLifecycleHooks *hooks; /* Not needed to stop or remove. */
  gpointer owner;
  SkerryProgress *progress; /* May be NULL, as may the next. */
  GCancellable *cancellable;
  const char *kept_volume; /* One that a removal leaves, or NULL. */
} SkerryLifecycle;

typedef enum
{
  SKERRY_REPLACE_AND_START, /* The old containers are unfit to run, so they stay stopped if this fails. */
  SKERRY_REPLACE_IN_PLACE,  /* The new containers run if the old ones did. If this fails, the old ones run again. */
} SkerryReplaceMode;

/* Blocks. Leaves suitable containers running: those of @current if they are whole and pass the check, else new ones.
 * @group is what the runtime has now. @current is NULL for a sandbox that has no containers yet, here and below. */
gboolean skerry_lifecycle_ensure (const SkerryLifecycle *self, const SkerryGroup *group,
                                  const SkerryGeneration *current, GError **error);
/* Blocks. Makes a new generation beside @current, which is removed only once the new one works. After a failure or a
 * cancellation, @current is all that there is. */
gboolean skerry_lifecycle_replace (const SkerryLifecycle *self, const SkerryGeneration *current, SkerryReplaceMode mode,
                                   GError **error);

/* Blocks. Starts or resumes @current as it is in @group, and waits until its services answer. */
gboolean skerry_lifecycle_start (const SkerryLifecycle *self, const SkerryGroup *group, const SkerryGeneration *current,
                                 GError **error);
/* Blocks. The same for a main container that something else started. A service that has stopped since stays so. */
gboolean skerry_lifecycle_rejoin (const SkerryLifecycle *self, const SkerryGroup *group,
                                  const SkerryGeneration *current, GError **error);
/* Blocks. */
gboolean skerry_lifecycle_stop (const SkerryLifecycle *self, GError **error);

/* Blocks. Removes the containers and the network that @current does not have, as after a crash in mid-replacement. */
gboolean skerry_lifecycle_remove_leftovers (const SkerryLifecycle *self, const SkerryGeneration *current,
                                            GError **error);
/* Blocks. Removes the containers, the network, the sandbox's own volumes, its authority, and its folder on the
 * runtime's machine. */
gboolean skerry_lifecycle_remove (const SkerryLifecycle *self, GError **error);
