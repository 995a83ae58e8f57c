#pragma once

#include "gateway/budget/skerry-ledger.h"
#include "ui/budget/skerry-day-chart.h"

/* The ledger's recent rows, summed for the Usage page. These are plain values. */

/* One sandbox's or one model's usage. */
typedef struct
{
  SkerryUsageRow *latest; /* Its last row, which names it. */
  char *title;
  SkerryUsage total;
  SkerryUsage days[SKERRY_CHART_DAYS]; /* Today first. */
} SkerryUsageSeries;

/* The SkerryUsageSeries of each sandbox, or with @by_model of each model, the largest in @unit first. */
GPtrArray *skerry_usage_series_list (SkerryLedger *ledger, GDateTime *today, gboolean by_model, SkerryUnit unit);

/* Its dollars, or all of its tokens. */
double skerry_usage_get_amount (const SkerryUsage *usage, SkerryUnit unit);
/* "35.2 million tokens · 236 requests" */
char *skerry_usage_describe (const SkerryUsage *usage);
char *skerry_usage_dup_cost (const SkerryUsage *usage);
