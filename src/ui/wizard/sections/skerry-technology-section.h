#pragma once

#include "ui/wizard/skerry-section.h"

/* The environment, starting from what the project suggests, with the forwarded ports and the agent. */
#define SKERRY_TYPE_TECHNOLOGY_SECTION (skerry_technology_section_get_type ())
G_DECLARE_FINAL_TYPE (SkerryTechnologySection, skerry_technology_section, SKERRY, TECHNOLOGY_SECTION, SkerrySection)
