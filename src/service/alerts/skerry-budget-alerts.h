#pragma once

#include "gateway/budget/skerry-spending.h"
#include "sandboxes/skerry-sandboxes.h"
#include "service/alerts/skerry-alerts.h"

/* Decides what the user is told of budgets: that one is near, once a day for each limit, and that work has paused at
 * one. SkerryAlertSources owns it, on the main thread. */
#define SKERRY_TYPE_BUDGET_ALERTS (skerry_budget_alerts_get_type ())
G_DECLARE_FINAL_TYPE (SkerryBudgetAlerts, skerry_budget_alerts, SKERRY, BUDGET_ALERTS, GObject)

SkerryBudgetAlerts *skerry_budget_alerts_new (SkerryAlerts *alerts, SkerryStore *store, SkerrySandboxes *sandboxes);

/* The key of the alerts about @gauge. */
char *skerry_budget_alerts_dup_key (SkerrySpender spender, const SkerryGauge *gauge);
/* "Add $10", for @gauge. */
char *skerry_dup_add_label (SkerrySpender spender, const SkerryGauge *gauge);
