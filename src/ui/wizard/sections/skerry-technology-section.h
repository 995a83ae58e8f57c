#pragma once

#include "ui/wizard/skerry-section.h"

/* The environment, starting from what the project suggests, with the forwarded ports and the agent. */
#define SKERRY_TYPE_TECHNOLOGY_SECTION (skerry_technology_section_get_type ())
G_DECLARE_FINAL_TYPE (SkerryTechnologySection, skerry_technology_section, SKERRY, TECHNOLOGY_SECTION, SkerrySection)

/* Where the step starts: Enter leaves the step from an entry, whereas on the switch it would turn the dev container
 * off. */
gboolean skerry_technology_section_focus_entry (SkerryTechnologySection *self);
