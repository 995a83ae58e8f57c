#pragma once

#include "base/skerry-amounts.h"

#include <math.h>

/* How much may be used in a day. These are plain values, for any thread. */

#define SKERRY_N_UNITS (SKERRY_UNIT_TOKENS + 1)

/* Each is 0 or more, or INFINITY if it is lifted. */
typedef struct
{
  double dollars;
  double tokens; /* Only the limited tokens of a SkerryUsage count. */
} SkerryLimits;

#define SKERRY_SANDBOX_LIMITS ((SkerryLimits){ .dollars = 20, .tokens = 30000000 })
#define SKERRY_TOTAL_LIMITS ((SkerryLimits){ .dollars = 50, .tokens = INFINITY })

/* Where one limit stands today. */
typedef struct
{
  SkerryUnit unit;
  gboolean is_total; /* It is the limit for all sandboxes together. */
  double used;
  double allowed; /* With what was added for today, or INFINITY. */
} SkerryGauge;

typedef enum
{
  SKERRY_BUDGET_NORMAL,
  SKERRY_BUDGET_WARNED, /* 80% is used. */
  SKERRY_BUDGET_REACHED,
} SkerryBudgetState;

SkerryBudgetState skerry_gauge_get_state (const SkerryGauge *self);

/* {dollarsPerDay, tokensPerDay}, with null for a lifted one. */
JsonObject *skerry_limits_to_json (SkerryLimits self);
/* For stored limits: what is missing from @object, which may be NULL, or makes no sense, is as in @fallback. */
SkerryLimits skerry_limits_from_json (JsonObject *object, SkerryLimits fallback);
