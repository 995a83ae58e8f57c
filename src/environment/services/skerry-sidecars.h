#pragma once

#include "environment/services/skerry-service-kind.h"
#include "environment/skerry-environment.h"

/* All that runs beside a sandbox: the catalog's services at their versions, and then those of any image. */

#define SKERRY_MAX_SIDECARS 32

/* A list of SkerrySidecar. Each that has a kind is complete, with its user, port, volume and password. */
GPtrArray *skerry_sidecars_resolve (const SkerryEnvironment *environment);
/* Checks each service of any image, and that no two share a name or a port. */
gboolean skerry_sidecars_check (SkerryEnvironment *environment, GError **error);
/* The same for two that are checked already. */
gboolean skerry_sidecars_check_pair (const SkerrySidecar *first, const SkerrySidecar *second, GError **error);
/* Always FALSE. */
gboolean skerry_sidecars_fail_on_port (const SkerrySidecar *first, const SkerrySidecar *second, guint port,
                                       GError **error);

/* Whether a database that Skerry knows listens there. */
gboolean skerry_sidecars_use_port (const SkerryEnvironment *environment, guint port);
/* NAME=value for the sandbox, from a resolved list. Of two databases of one kind, they lead to the first. */
GStrv skerry_sidecars_dup_client_variables (GPtrArray *sidecars);
/* Whether one of them is the database with the catalog's @id, whose client the image then gets. */
gboolean skerry_sidecars_have_kind (GPtrArray *sidecars, const char *id);
/* What tells the volume of @sidecar from the sandbox's others. A server cannot open the files of another program, nor
 * always those of another version, so each of those has a volume of its own. */
char *skerry_sidecars_dup_volume_purpose (const SkerryEnvironment *environment, const SkerrySidecar *sidecar);

/* Such as "Postgres", or else its name. */
const char *skerry_sidecar_get_title (const SkerrySidecar *self);
