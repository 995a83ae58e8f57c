#pragma once

#include "ui/wizard/skerry-section.h"

/* The sandbox's budget. When a sandbox is edited, a limit that the user leaves alone follows changes made elsewhere. */
#define SKERRY_TYPE_BUDGET_SECTION (skerry_budget_section_get_type ())
G_DECLARE_FINAL_TYPE (SkerryBudgetSection, skerry_budget_section, SKERRY, BUDGET_SECTION, SkerrySection)

/* Gives the edited sandbox the limits that the user changed, since an edit itself leaves the budget alone. */
void skerry_budget_section_apply (SkerryBudgetSection *self);
