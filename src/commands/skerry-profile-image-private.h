#pragma once

#include "commands/skerry-profile-image.h"
#include "profiles/skerry-profile-snapshot.h"
#include "runtime/docker/skerry-docker.h"

SkerryProfileImage *skerry_profile_image_new (void);
/* The image that a container of @profile is made from. */
char *skerry_profile_image_dup_name (const SkerryProfileSnapshot *profile);

/* Looks whether @docker, which may be NULL, has the image, unless that is known. */
void skerry_profile_image_follow (SkerryProfileImage *self, SkerryDocker *docker, const SkerryProfileSnapshot *profile);
/* Returns a boolean on @task, which it takes, once @docker has the image. Cancelling the task stops nothing. */
void skerry_profile_image_prepare (SkerryProfileImage *self, SkerryDocker *docker, const SkerryProfileSnapshot *profile,
                                   GTask *task);
/* Gives up what is under way, for good. */
void skerry_profile_image_close (SkerryProfileImage *self);
