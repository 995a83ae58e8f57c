#pragma once

#include "base/skerry-progress.h"

/* Whether a profile's server has the image that its settings ask for now.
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
