#pragma once

#include "base/skerry-amounts.h"

/* What several commands say of budgets, from the API's replies. */

/* The limits in {dollarsPerDay, tokensPerDay}. */
char *skerry_describe_budget (JsonObject *budget);
/* What Add offers for a reply's "limit", such as "$10". */
char *skerry_describe_offer (JsonObject *limit);
/* Says on standard error that @limit, which may be NULL, is near or reached, if it is. */
void skerry_print_limit (JsonObject *limit);
