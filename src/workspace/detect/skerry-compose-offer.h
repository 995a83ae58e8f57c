#pragma once

#include "environment/skerry-environment.h"
#include "workspace/detect/skerry-compose-file.h"

/* The services of a compose file that can run beside a sandbox. It is plain data, and owns its members. */
typedef struct
{
  GStrv paths;
  GPtrArray *services; /* SkerrySidecar, checked. Those that tests are likely to need are also in the environment. */
  GStrv ignored;       /* Each as “SERVICE: sentence”, which says what is not used and why. */
} SkerryComposeOffer;

/* Blocks. Also adds to @environment the databases, and the services that the project's own depend on. For a dev
 * container,
 * @own is the service that the sandbox stands for, and @wanted those to add besides; NULL then means all. Without an
 * @own, @wanted is not used. */
SkerryComposeOffer *skerry_compose_offer_new (SkerryComposeFile *file, const char *own, const char *const *wanted,
                                              SkerryEnvironment *environment);
/* Blocks. The same for the project's usual compose file. NULL if it has none that can be read. */
SkerryComposeOffer *skerry_compose_offer_detect (SkerryProjectFiles *files, SkerryEnvironment *environment);
void skerry_compose_offer_free (SkerryComposeOffer *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SkerryComposeOffer, skerry_compose_offer_free)

/* {paths, services, ignored} */
JsonObject *skerry_compose_offer_to_json (const SkerryComposeOffer *self);
