#pragma once

#include "runtime/docker/skerry-docker.h"

G_BEGIN_DECLS

/* Things that an engine keeps, by their @collection: "containers", "volumes" or "networks". All of these block. */

/* Makes a volume or a network unless it exists. */
gboolean skerry_part_ensure (SkerryDocker *docker, const char *collection, const char *name, JsonObject *labels,
                             GError **error);
/* The new container's ID. */
char *skerry_part_create_container (SkerryDocker *docker, const char *name, JsonObject *body, GError **error);
/* One that is gone already is no error. @query is "" or starts with "?". */
gboolean skerry_part_remove (SkerryDocker *docker, const char *collection, const char *name, const char *query,
                             GError **error);
JsonNode *skerry_part_list (SkerryDocker *docker, const char *collection, const char *condition, const char *value,
                            GError **error);

/* The name of the network (@part NULL) or of a volume of the sandbox or container @id. */
char *skerry_part_dup_name (const char *id, const char *part);
/* Removes the volumes that are named so, but for any that a container uses. */
gboolean skerry_part_remove_volumes (SkerryDocker *docker, const char *id, GError **error);

G_END_DECLS
