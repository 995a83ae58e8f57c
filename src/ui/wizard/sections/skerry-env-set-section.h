#pragma once

#include "ui/wizard/skerry-section.h"

/* The sandbox's own variables and files. */
#define SKERRY_TYPE_ENV_SET_SECTION (skerry_env_set_section_get_type ())
G_DECLARE_FINAL_TYPE (SkerryEnvSetSection, skerry_env_set_section, SKERRY, ENV_SET_SECTION, SkerrySection)
