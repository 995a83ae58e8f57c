#pragma once

#include "ui/wizard/skerry-section.h"

/* The project folder and the name.
 *
 * Signal "scanned" (SkerryProjectScan *, gboolean moved): the folder as typed is a good one.
 * Signal "checked" (gboolean good): the answer to skerry_project_section_check(), unless the folder changed since. */
#define SKERRY_TYPE_PROJECT_SECTION (skerry_project_section_get_type ())
G_DECLARE_FINAL_TYPE (SkerryProjectSection, skerry_project_section, SKERRY, PROJECT_SECTION, SkerrySection)

void skerry_project_section_set_folder (SkerryProjectSection *self, const char *path);
/* Later looks hide what @spec hides. Returns whether that differs from before. */
gboolean skerry_project_section_set_hiding (SkerryProjectSection *self, const SkerrySpec *spec);
/* Whether another sandbox has the folder, which the section then says. */
gboolean skerry_project_section_is_taken (SkerryProjectSection *self);
/* Looks at the folder again. Saving needs that to have succeeded. */
void skerry_project_section_check (SkerryProjectSection *self);
