#pragma once

#include "commands/skerry-place.h"
#include "commands/skerry-profile-image.h"
#include "gateway/skerry-guard.h"

/* A place in a container. It stays linked from its first use until the profile's lifetime has passed unheld. */
#define SKERRY_TYPE_CONTAINER_PLACE (skerry_container_place_get_type ())
G_DECLARE_FINAL_TYPE (SkerryContainerPlace, skerry_container_place, SKERRY, CONTAINER_PLACE, SkerryPlace)

typedef enum
{
  SKERRY_CHORE_OPEN, /* Only through skerry_place_open_async(). */
  SKERRY_CHORE_REMOVE,
  SKERRY_CHORE_EMPTY_VOLUME,
  /* These do nothing while the place is held. */
  SKERRY_CHORE_STOP,
  SKERRY_CHORE_TIDY,
  SKERRY_CHORE_RETIRE, /* Removes it. */
} SkerryChore;

/* A @project that is a word rather than a path gives a container without one. */
SkerryPlace *skerry_container_place_new (SkerryServer *server, const char *profile, const char *project,
                                         SkerryKeyring *keyring);
/* The profile's, as long as there is one. */
void skerry_container_place_set_profile (SkerryContainerPlace *self, SkerryProfileImage *image, SkerryGuard *guard,
                                         guint lifetime);

/* Chores run in the order asked for. It returns a boolean on @task, which it takes and which may be NULL. */
void skerry_container_place_queue (SkerryContainerPlace *self, SkerryChore chore, const char *volume, GTask *task);
