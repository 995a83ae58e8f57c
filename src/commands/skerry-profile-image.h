#pragma once

#include "profiles/skerry-profile-snapshot.h"
#include "runtime/skerry-runtime.h"

/* Whether a profile's server has the image that its settings ask for now, and the pull and build that get it there.
 * It is for the main thread, and SkerryCommandRunner has one for each profile.
 *
 * Properties: "state", "detail" (the stage while preparing, the cause after failing, else NULL) and "log" (the end of
 * what the last pull and build printed). */
#define SKERRY_TYPE_PROFILE_IMAGE (skerry_profile_image_get_type ())
G_DECLARE_FINAL_TYPE (SkerryProfileImage, skerry_profile_image, SKERRY, IMAGE_OF_PROFILE, GObject)

typedef enum
{
  SKERRY_IMAGE_NONE, /* Not prepared, not known yet, or of no use on a plain SSH host. */
  SKERRY_IMAGE_PREPARING,
  SKERRY_IMAGE_READY,
  SKERRY_IMAGE_FAILED,
} SkerryImageState;

#define SKERRY_TYPE_IMAGE_STATE (skerry_image_state_get_type ())
GType skerry_image_state_get_type (void);
/* "none", "preparing", "ready" or "failed" */
const char *skerry_image_state_to_string (SkerryImageState state);

SkerryImageState skerry_profile_image_get_state (SkerryProfileImage *self);
const char *skerry_profile_image_get_detail (SkerryProfileImage *self);
const char *skerry_profile_image_get_log (SkerryProfileImage *self);

/* The rest is for SkerryCommandRunner and its executors. */

SkerryProfileImage *skerry_profile_image_new (void);
/* The image that a container of @profile is made from. */
char *skerry_profile_image_dup_name (const SkerryProfileSnapshot *profile);

/* Looks whether @runtime, which may be NULL, has the image, unless that is known. */
void skerry_profile_image_follow (SkerryProfileImage *self, SkerryRuntime *runtime,
                                  const SkerryProfileSnapshot *profile);
/* Returns a boolean on @task, which it takes, once @runtime has the image. Cancelling the task stops nothing. */
void skerry_profile_image_prepare (SkerryProfileImage *self, SkerryRuntime *runtime,
                                   const SkerryProfileSnapshot *profile, GTask *task);
/* Gives up what is under way, for good. */
void skerry_profile_image_close (SkerryProfileImage *self);
