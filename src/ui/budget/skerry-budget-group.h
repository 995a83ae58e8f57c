#pragma once

#include <adwaita.h>

#include "gateway/budget/skerry-budget.h"

/* Today's spending against a budget, with the ways to change that and to price the models that have no price. It shows
 * all sandboxes together until it is given one's budget, and follows the ledger while it is mapped. */
#define SKERRY_TYPE_BUDGET_GROUP (skerry_budget_group_get_type ())
G_DECLARE_FINAL_TYPE (SkerryBudgetGroup, skerry_budget_group, SKERRY, BUDGET_GROUP, AdwPreferencesGroup)

void skerry_budget_group_set_budget (SkerryBudgetGroup *self, SkerryBudget *budget);
