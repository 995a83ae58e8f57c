#include "config.h"

#include "cli/subcommands/skerry-budget-output.h"

#include <math.h>

#include "base/skerry-json.h"
#include "cli/io/skerry-output.h"

char *
skerry_describe_budget (JsonObject *budget)
{
  return skerry_format_budget (skerry_json_get_double (budget, "dollarsPerDay", INFINITY),
                               skerry_json_get_double (budget, "tokensPerDay", INFINITY));
}

char *
skerry_describe_offer (JsonObject *limit)
{
  gboolean in_tokens = g_strcmp0 (skerry_json_get_string (limit, "unit"), "tokens") == 0;

  return skerry_format_amount (skerry_json_get_double (limit, "offer", 0),
                               in_tokens ? SKERRY_UNIT_TOKENS : SKERRY_UNIT_DOLLARS);
}

void
skerry_print_limit (JsonObject *limit)
{
  const char *message = skerry_json_get_string (limit, "message");

  /* So that it follows what it is about, where both streams go to one file. */
  fflush (stdout);
  if (message != NULL)
    skerry_print_styled (stderr, SKERRY_STYLE_YELLOW, "%s\n", message);
}
