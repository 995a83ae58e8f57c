#pragma once

#include "runtime/docker/skerry-docker.h"

/* Blocks. Asks the package managers of @image where they download from, and returns host patterns. It uses a container
 * of its own, with no network and no project, since an agent could have reconfigured the sandbox's. */
GStrv skerry_package_sources_ask (SkerryDocker *docker, const char *image, GCancellable *cancellable, GError **error);

/* The hosts of the web addresses in @text, sorted. */
GStrv skerry_package_sources_parse (const char *text, gsize length);
