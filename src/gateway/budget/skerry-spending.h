#pragma once

#include "gateway/budget/skerry-budget.h"
#include "gateway/providers/skerry-account.h"

/* Budgets as the user gives them, reads them and answers them, the same in the window and through the API. The
 * functions on limits and gauges are for any thread, and the others for the main one. */

double skerry_limits_get (SkerryLimits self, SkerryUnit unit);
void skerry_limits_set (SkerryLimits *self, SkerryUnit unit, double limit);
/* Changes those limits that @object, which may be NULL, gives as {dollarsPerDay, tokensPerDay}; on an error, none. */
gboolean skerry_limits_read (SkerryLimits *self, JsonObject *object, GError **error);

/* "$16.20 of $20", or only what is used if there is no limit. */
char *skerry_gauge_describe (const SkerryGauge *self);
/* Says that the sandbox @name, or all sandboxes, have come near the limit or reached it. It has no full stop. */
char *skerry_gauge_dup_heading (const SkerryGauge *self, const char *name);

/* Whose spending is meant: one sandbox's, or with a NULL budget that of all together. It holds no references. */
typedef struct
{
  SkerryLedger *ledger;
  SkerryBudget *budget;
} SkerrySpender;

SkerrySpender skerry_spender_of (SkerryBudget *budget);
/* NULL for all together. */
const char *skerry_spender_get_account (SkerrySpender self);
SkerryLimits skerry_spender_get_limits (SkerrySpender self);
void skerry_spender_set_limits (SkerrySpender self, SkerryLimits limits);
SkerryGauge skerry_spender_get_gauge (SkerrySpender self, SkerryUnit unit);
/* The limit that is nearest to being reached. For a sandbox, that may be one for all together. */
SkerryGauge skerry_spender_get_nearest (SkerrySpender self);
/* What Add offers for @gauge: half of the daily limit. */
double skerry_spender_get_offer (SkerrySpender self, const SkerryGauge *gauge);
/* Allows @amount more on @gauge until midnight. */
void skerry_spender_add (SkerrySpender self, const SkerryGauge *gauge, double amount);
/* Ends the work that has paused at a limit. */
void skerry_spender_stop (SkerrySpender self);

/* Whether a request for @model would now be held at a limit, and if so at which. */
gboolean skerry_spending_find_reached (SkerryBudget *budget, const SkerryAccount *account, const char *model,
                                       SkerryGauge *gauge);

/* Sets the user's price from {provider, model, input, output, cacheRead, cacheWrite}. A price that is left out stays as
 * it was. On an error, @member is the one at fault. */
gboolean skerry_spending_read_price (SkerryLedger *ledger, JsonObject *object, const char **member, GError **error);
