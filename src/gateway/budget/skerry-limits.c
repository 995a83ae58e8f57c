#include "gateway/budget/skerry-limits.h"

#include "base/skerry-json.h"

#define WARNING_SHARE 0.8
/* Sums of prices are not exact: ten times $0.10 falls short of $1. */
#define ROUNDING 1e-9

SkerryBudgetState
skerry_gauge_get_state (const SkerryGauge *self)
{
  if (isinf (self->allowed) || self->used + ROUNDING < self->allowed * WARNING_SHARE)
    return SKERRY_BUDGET_NORMAL;
  return self->used + ROUNDING < self->allowed ? SKERRY_BUDGET_WARNED : SKERRY_BUDGET_REACHED;
}

JsonObject *
skerry_limits_to_json (SkerryLimits self)
{
  return skerry_json_new ("dollarsPerDay", skerry_amount_to_json (self.dollars), "tokensPerDay",
                          skerry_amount_to_json (self.tokens), NULL);
}

SkerryLimits
skerry_limits_from_json (JsonObject *object, SkerryLimits fallback)
{
  skerry_read_limit (object, "dollarsPerDay", SKERRY_UNIT_DOLLARS, &fallback.dollars, NULL);
  skerry_read_limit (object, "tokensPerDay", SKERRY_UNIT_TOKENS, &fallback.tokens, NULL);
  return fallback;
}
