#pragma once

#include "base/skerry-progress.h"
#include "runtime/docker/skerry-docker.h"

/* All of these block. The first two do nothing when the engine has the image. */
gboolean skerry_image_pull (SkerryDocker *docker, const char *name, SkerryProgress *progress, GCancellable *cancellable,
                            GError **error);
gboolean skerry_image_build (SkerryDocker *docker, const char *name, const char *base, const char *dockerfile,
                             SkerryProgress *progress, GCancellable *cancellable, GError **error);
/* Unless a container uses it. */
void skerry_image_remove (SkerryDocker *docker, const char *name);
