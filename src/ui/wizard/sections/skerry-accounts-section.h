#pragma once

#include "ui/wizard/skerry-section.h"

/* The model providers and their keys. */
#define SKERRY_TYPE_ACCOUNTS_SECTION (skerry_accounts_section_get_type ())
G_DECLARE_FINAL_TYPE (SkerryAccountsSection, skerry_accounts_section, SKERRY, ACCOUNTS_SECTION, SkerrySection)

/* Focuses the list of providers, and returns TRUE, if the user has still to choose from it. */
gboolean skerry_accounts_section_focus_choice (SkerryAccountsSection *self);
