#pragma once

#include "sandboxes/skerry-sandboxes.h"

/* Tells the desktop when a budget is near, once a day for each limit, and when work has paused at one, with Add and
 * Stop. The application owns it. */
#define SKERRY_TYPE_BUDGET_NOTIFIER (skerry_budget_notifier_get_type ())
G_DECLARE_FINAL_TYPE (SkerryBudgetNotifier, skerry_budget_notifier, SKERRY, BUDGET_NOTIFIER, GObject)

SkerryBudgetNotifier *skerry_budget_notifier_new (GApplication *application, SkerrySandboxes *sandboxes);
