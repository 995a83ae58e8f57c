#pragma once

#include "profiles/skerry-file-choices.h"

#include <adwaita.h>

/* Edits which of a project's files commands see, for a profile or for one project. It stores nothing. Signal "changed".
 */
#define SKERRY_TYPE_CHOICES_GROUP (skerry_choices_group_get_type ())
G_DECLARE_FINAL_TYPE (SkerryChoicesGroup, skerry_choices_group, SKERRY, CHOICES_GROUP, AdwPreferencesGroup)

/* It keeps a copy of @choices. */
void skerry_choices_group_load (SkerryChoicesGroup *self, const SkerryFileChoices *choices, gboolean for_profile,
                                gboolean editable);
const SkerryFileChoices *skerry_choices_group_get_choices (SkerryChoicesGroup *self);
