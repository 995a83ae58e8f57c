#pragma once

#include <adwaita.h>

#include "environment/skerry-environment.h"

/* Every runtime and tool of the catalog, to search and tick. Signal "toggled" (const char *id, gboolean wanted). */
#define SKERRY_TYPE_CATALOG_CHOOSER (skerry_catalog_chooser_get_type ())
G_DECLARE_FINAL_TYPE (SkerryCatalogChooser, skerry_catalog_chooser, SKERRY, CATALOG_CHOOSER, GtkBox)

/* Shows it in a dialog, with what @environment has ticked. The dialog owns it. */
SkerryCatalogChooser *skerry_catalog_chooser_present (GtkWidget *parent, const SkerryEnvironment *environment);
