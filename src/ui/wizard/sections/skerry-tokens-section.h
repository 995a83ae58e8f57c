#pragma once

#include "ui/wizard/skerry-section.h"

/* The sandbox's tokens, and those that were found in the project. */
#define SKERRY_TYPE_TOKENS_SECTION (skerry_tokens_section_get_type ())
G_DECLARE_FINAL_TYPE (SkerryTokensSection, skerry_tokens_section, SKERRY, TOKENS_SECTION, SkerrySection)
