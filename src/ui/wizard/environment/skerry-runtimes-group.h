#pragma once

#include <adwaita.h>

#include "environment/skerry-environment.h"

/* The runtimes and tools of an environment, which it edits in place: a row for each that has a version, and one for
 * the rest that opens the whole catalog. It asks the installer whether the versions can be had. */
#define SKERRY_TYPE_RUNTIMES_GROUP (skerry_runtimes_group_get_type ())
G_DECLARE_FINAL_TYPE (SkerryRuntimesGroup, skerry_runtimes_group, SKERRY, RUNTIMES_GROUP, AdwPreferencesGroup)

/* Call it again after changing @environment, which must live until then. @asked and @sources are tables from an ID to
 * the version that the project asks for, and to the file that does; both may be NULL. */
void skerry_runtimes_group_show (SkerryRuntimesGroup *self, SkerryEnvironment *environment, GHashTable *asked,
                                 GHashTable *sources);
/* The ID of the server whose engine will build the image. */
void skerry_runtimes_group_set_server (SkerryRuntimesGroup *self, const char *server);
/* Shows an error at each version that is wrong or cannot be had, and returns whether there is none. */
gboolean skerry_runtimes_group_check (SkerryRuntimesGroup *self);
/* A row that always stays, for errors about the group as a whole. */
GtkWidget *skerry_runtimes_group_get_last_row (SkerryRuntimesGroup *self);
