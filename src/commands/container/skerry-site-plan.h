#pragma once

#include "commands/container/skerry-site.h"

/* A plan is what a container was made from: "settings" (a digest), "network" (a SkerryNetworkMode), the files that are
 * "hidden", the folders that are its "own", a "stamp" of what protects the project, and a guarded one's package
 * "sources". */

char *skerry_site_digest_settings (const SkerryExecutorNeeds *needs);

/* The rest blocks. */

/* For the project as it is now. @kept, or NULL, is the plan of a container whose volumes stay. */
JsonObject *skerry_site_plan (const SkerrySite *self, const SkerryExecutorNeeds *needs, JsonObject *kept,
                              GCancellable *cancellable, GError **error);
/* Whether a running container's mounts still cover what they should. It asks no engine. */
gboolean skerry_site_is_protected (const SkerrySite *self, JsonObject *plan);
/* Makes the container and its volumes, and returns its ID. */
char *skerry_site_create (const SkerrySite *self, const SkerryProfileSnapshot *profile, JsonObject *plan,
                          GError **error);
