#pragma once

#include "sandboxes/skerry-spec.h"

/* Holds nothing personal, so sandboxes with the same recipe share an image. */
char *skerry_dockerfile_render (const SkerrySpec *spec);
/* An image with nothing added but Debian packages. */
char *skerry_dockerfile_render_packages (const char *base, const char *const *packages);

/* The name of the image built from @dockerfile. */
char *skerry_dockerfile_dup_image_name (const char *dockerfile);
