#pragma once

#include "sandboxes/skerry-sandbox.h"
#include "ui/asks/skerry-ask.h"

/* Offers Add and Stop Turn while a sandbox's work has paused at a budget. */
#define SKERRY_TYPE_BUDGET_ASK (skerry_budget_ask_get_type ())
G_DECLARE_FINAL_TYPE (SkerryBudgetAsk, skerry_budget_ask, SKERRY, BUDGET_ASK, SkerryAsk)

SkerryAsk *skerry_budget_ask_new (SkerrySandbox *sandbox);
