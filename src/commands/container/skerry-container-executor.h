#pragma once

#include "commands/skerry-executor.h"
#include "commands/skerry-profile-image.h"
#include "gateway/guard/skerry-guard.h"

/* A place in a container. It stays linked from its first use until the profile's lifetime has passed unheld. */
#define SKERRY_TYPE_CONTAINER_EXECUTOR (skerry_container_executor_get_type ())
G_DECLARE_FINAL_TYPE (SkerryContainerExecutor, skerry_container_executor, SKERRY, CONTAINER_EXECUTOR, SkerryExecutor)

typedef enum
{
  SKERRY_CHORE_OPEN, /* Only through skerry_executor_open_async(). */
  SKERRY_CHORE_REMOVE,
  SKERRY_CHORE_EMPTY_VOLUME,
  /* These do nothing while the place is held. */
  SKERRY_CHORE_STOP,
  SKERRY_CHORE_TIDY,
  SKERRY_CHORE_RETIRE, /* Removes it. */
} SkerryChore;

/* A @project that is a word rather than a path gives a container without one. */
SkerryExecutor *skerry_container_executor_new (SkerryServer *server, const char *profile, const char *project,
                                               SkerryKeyring *keyring);
/* The profile's, as long as there is one. */
void skerry_container_executor_set_profile (SkerryContainerExecutor *self, SkerryProfileImage *image,
                                            SkerryGuard *guard, guint lifetime);

/* Chores run in the order asked for. It returns a boolean on @task, which it takes and which may be NULL. */
void skerry_container_executor_queue (SkerryContainerExecutor *self, SkerryChore chore, const char *volume,
                                      GTask *task);
