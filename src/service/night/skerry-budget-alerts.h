#pragma once

#include "gateway/budget/skerry-spending.h"
#include "sandboxes/skerry-sandboxes.h"

/* Decides what the user is told of budgets: that one is near, once a day for each limit, and that work has paused at
 * one. Whoever sends the notifications owns it, on the main thread.
 *
 * Signal "raised" (const SkerryBudgetAlert *): it replaces the alert with the same key.
 * Signal "withdrawn" (the key): that question is no longer open. */
#define SKERRY_TYPE_BUDGET_ALERTS (skerry_budget_alerts_get_type ())
G_DECLARE_FINAL_TYPE (SkerryBudgetAlerts, skerry_budget_alerts, SKERRY, BUDGET_ALERTS, GObject)

typedef struct
{
  const char *key;
  const char *sandbox_id;
  const char *title;
  const char *body;
  const char *add_label; /* For a question, which Add or Stop answers. NULL for a warning. */
} SkerryBudgetAlert;

SkerryBudgetAlerts *skerry_budget_alerts_new (SkerryStore *store, SkerrySandboxes *sandboxes);
/* @answered is a key. A notification can outlive its question, and then answers nothing. */
void skerry_budget_alerts_answer (SkerryBudgetAlerts *self, const char *answered, gboolean adds);
/* Before Skerry quits: withdraws the open questions. */
void skerry_budget_alerts_close (SkerryBudgetAlerts *self);

/* The key of the alerts about @gauge. */
char *skerry_budget_alerts_dup_key (SkerrySpender spender, const SkerryGauge *gauge);
/* "Add $10", for @gauge. */
char *skerry_dup_add_label (SkerrySpender spender, const SkerryGauge *gauge);
