#pragma once

#include <json-glib/json-glib.h>

G_BEGIN_DECLS

/* Dollars and numbers of tokens, as people type and read them. Any thread may use these. A wrong amount is
 * SKERRY_ERROR_INVALID. INFINITY stands for no limit. */

typedef enum
{
  SKERRY_UNIT_DOLLARS,
  SKERRY_UNIT_TOKENS,
} SkerryUnit;

/* `$20`, `20,50` or `1,000 USD`; `30M`, `1.5 million` or `500 000`. Tokens are a whole number. */
gboolean skerry_parse_amount (const char *text, SkerryUnit unit, double *amount, GError **error);
/* The same, or `none` and the like for INFINITY. */
gboolean skerry_parse_limit (const char *text, SkerryUnit unit, double *limit, GError **error);

/* These read a number, or text as above. A missing member leaves the value alone. Null is INFINITY for a limit, and
 * counts as missing for an amount. */
gboolean skerry_read_amount (JsonObject *object, const char *member, SkerryUnit unit, double *amount, GError **error);
gboolean skerry_read_limit (JsonObject *object, const char *member, SkerryUnit unit, double *limit, GError **error);
/* Null for INFINITY, and an integer where that is exact. */
JsonNode *skerry_amount_to_json (double amount);

/* "$20", "$0.35", "$0.0042". An amount above zero never reads as zero. */
char *skerry_format_dollars (double dollars);
/* The same with every digit that a price has: "$3.125". */
char *skerry_format_price (double dollars);
/* "812", "41,300", "35.2 million" */
char *skerry_format_count (double count);
/* "$20" or "35.2 million tokens" */
char *skerry_format_amount (double amount, SkerryUnit unit);
/* What was spent, where @unpriced_tokens were those of models with no known price: "$1.20", "$1.20 + unknown", or
 * "unknown". */
char *skerry_format_cost (double dollars, double unpriced_tokens);
/* "$16 of $20" or "24 million tokens of 30 million", or only what is used if there is no limit. */
char *skerry_format_share (double used, double allowed, SkerryUnit unit);
/* The same for dollars, saying so if part or all of the cost is unknown. */
char *skerry_format_cost_share (double used, double allowed, double unpriced_tokens);
/* The two limits of a budget, in a phrase. */
char *skerry_format_budget (double dollars, double tokens);
/* For an entry: the exact amount, in a form that skerry_parse_limit() reads. */
char *skerry_format_editable (double limit, SkerryUnit unit);

G_END_DECLS
