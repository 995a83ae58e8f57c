#pragma once

#include "service/night/skerry-budget-alerts.h"

/* Sends the budgets' alerts as @application's notifications, for as long as it keeps what this returns. */
SkerryBudgetAlerts *skerry_notify_of_budgets (GApplication *application, SkerrySandboxes *sandboxes);
