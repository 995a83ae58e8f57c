#pragma once

#include <gio/gio.h>

/* What the user has set up with the `docker` and `podman` commands on this computer. Any thread may ask. */

/* Blocks. The engine's address in the current Docker context, or NULL if there is none. */
char *skerry_docker_config_dup_context (char **name, gboolean *needs_tls);

/* Blocks, and may run the user's credential helper. What `docker login` or `podman login` stored for the registry of
 * @image, as the value of X-Registry-Auth. NULL without an error if there is nothing. */
char *skerry_docker_config_dup_login (const char *image, GCancellable *cancellable, GError **error);
