#pragma once

#include <adwaita.h>

#include "environment/skerry-environment.h"
#include "workspace/detect/skerry-compose-offer.h"

/* The services of an environment, which it edits in place: those of the project's compose file with a check box each,
 * then the user's own. Its last row adds one of the catalog, or any image. */
#define SKERRY_TYPE_SERVICES_GROUP (skerry_services_group_get_type ())
G_DECLARE_FINAL_TYPE (SkerryServicesGroup, skerry_services_group, SKERRY, SERVICES_GROUP, AdwPreferencesGroup)

/* Call it again after changing @environment, which must live until then. */
void skerry_services_group_show (SkerryServicesGroup *self, SkerryEnvironment *environment);
/* @offer may be NULL. It shows with the next call of the above. */
void skerry_services_group_set_offer (SkerryServicesGroup *self, const SkerryComposeOffer *offer);
/* Shows an error at each version that is wrong, and returns whether there is none. */
gboolean skerry_services_group_check (SkerryServicesGroup *self);
/* A row that always stays, for errors about the group as a whole. */
GtkWidget *skerry_services_group_get_last_row (SkerryServicesGroup *self);
