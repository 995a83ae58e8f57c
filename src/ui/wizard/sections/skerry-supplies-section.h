#pragma once

#include "ui/wizard/skerry-section.h"

/* The sandbox's own variables and files. */
#define SKERRY_TYPE_SUPPLIES_SECTION (skerry_supplies_section_get_type ())
G_DECLARE_FINAL_TYPE (SkerrySuppliesSection, skerry_supplies_section, SKERRY, SUPPLIES_SECTION, SkerrySection)
