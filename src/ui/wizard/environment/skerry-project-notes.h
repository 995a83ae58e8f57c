#pragma once

#include <adwaita.h>

#include "workspace/detect/skerry-compose-offer.h"

/* What is used of a project's dev container and compose file, and what is ignored and why. It is hidden while there is
 * nothing to say. */
#define SKERRY_TYPE_PROJECT_NOTES (skerry_project_notes_get_type ())
G_DECLARE_FINAL_TYPE (SkerryProjectNotes, skerry_project_notes, SKERRY, PROJECT_NOTES, GtkBox)

/* Each takes NULL for none. */
void skerry_project_notes_show_devcontainer (SkerryProjectNotes *self, const SkerryDevcontainer *devcontainer);
void skerry_project_notes_show_compose (SkerryProjectNotes *self, const SkerryComposeOffer *offer);
