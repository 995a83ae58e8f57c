#include "config.h"

#include "gateway/budget/skerry-spending.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "gateway/budget/skerry-pricing.h"

#define MAX_ID_LENGTH 256

double
skerry_limits_get (SkerryLimits self, SkerryUnit unit)
{
  return unit == SKERRY_UNIT_DOLLARS ? self.dollars : self.tokens;
}

void
skerry_limits_set (SkerryLimits *self, SkerryUnit unit, double limit)
{
  if (unit == SKERRY_UNIT_DOLLARS)
    self->dollars = limit;
  else
    self->tokens = limit;
}

gboolean
skerry_limits_read (SkerryLimits *self, JsonObject *object, GError **error)
{
  const char *known[] = { "dollarsPerDay", "tokensPerDay", NULL };
  g_autoptr (GList) members = object != NULL ? json_object_get_members (object) : NULL;
  SkerryLimits limits = *self;

  /* A misspelt limit would leave the user with another budget than they think. */
  for (GList *member = members; member != NULL; member = member->next)
    if (!g_strv_contains (known, member->data))
      return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("A budget has “dollarsPerDay” and “tokensPerDay”, not “%s”."),
                          (char *) member->data);

  if (!skerry_read_limit (object, known[0], SKERRY_UNIT_DOLLARS, &limits.dollars, error) ||
      !skerry_read_limit (object, known[1], SKERRY_UNIT_TOKENS, &limits.tokens, error))
    return FALSE;
  *self = limits;
  return TRUE;
}

char *
skerry_gauge_describe (const SkerryGauge *self)
{
  return skerry_format_share (self->used, self->allowed, self->unit);
}

char *
skerry_gauge_dup_heading (const SkerryGauge *self, const char *name)
{
  gboolean is_reached = skerry_gauge_get_state (self) == SKERRY_BUDGET_REACHED;

  if (self->is_total)
    return g_strdup (is_reached ? _ ("All sandboxes together have reached today’s budget")
                                : _ ("All sandboxes together are near today’s budget"));
  return g_strdup_printf (is_reached ? _ ("%s has reached today’s budget") : _ ("%s is near today’s budget"), name);
}

SkerrySpender
skerry_spender_of (SkerryBudget *budget)
{
  return (SkerrySpender){ skerry_budget_get_ledger (budget), budget };
}

const char *
skerry_spender_get_account (SkerrySpender self)
{
  return self.budget != NULL ? skerry_budget_get_account (self.budget) : NULL;
}

SkerryLimits
skerry_spender_get_limits (SkerrySpender self)
{
  if (self.budget != NULL)
    return skerry_budget_get_limits (self.budget);
  return skerry_ledger_get_limits (self.ledger, NULL, SKERRY_TOTAL_LIMITS);
}

void
skerry_spender_set_limits (SkerrySpender self, SkerryLimits limits)
{
  if (self.budget != NULL)
    skerry_budget_set_limits (self.budget, limits);
  else
    skerry_ledger_set_limits (self.ledger, NULL, limits);
}

SkerryGauge
skerry_spender_get_gauge (SkerrySpender self, SkerryUnit unit)
{
  if (self.budget != NULL)
    return skerry_budget_get_gauge (self.budget, unit, FALSE);
  return skerry_ledger_get_gauge (self.ledger, NULL, unit, SKERRY_TOTAL_LIMITS);
}

SkerryGauge
skerry_spender_get_nearest (SkerrySpender self)
{
  if (self.budget != NULL)
    return skerry_budget_get_nearest (self.budget);

  SkerryGauge dollars = skerry_spender_get_gauge (self, SKERRY_UNIT_DOLLARS);
  SkerryGauge tokens = skerry_spender_get_gauge (self, SKERRY_UNIT_TOKENS);

  if (isinf (dollars.allowed) && !isinf (tokens.allowed))
    return tokens;
  return skerry_gauge_get_state (&tokens) > skerry_gauge_get_state (&dollars) ? tokens : dollars;
}

double
skerry_spender_get_offer (SkerrySpender self, const SkerryGauge *gauge)
{
  SkerrySpender owner = { self.ledger, gauge->is_total ? NULL : self.budget };
  double limit = skerry_limits_get (skerry_spender_get_limits (owner), gauge->unit);

  if (limit == 0 || isinf (limit))
    limit = skerry_limits_get (SKERRY_SANDBOX_LIMITS, gauge->unit);
  /* In whole cents, so that the button names the exact amount. */
  return gauge->unit == SKERRY_UNIT_DOLLARS ? MAX (round (limit * 50), 1) / 100 : ceil (limit / 2);
}

void
skerry_spender_add (SkerrySpender self, const SkerryGauge *gauge, double amount)
{
  if (self.budget != NULL)
    skerry_budget_add (self.budget, gauge->unit, gauge->is_total, amount);
  else
    skerry_ledger_add (self.ledger, NULL, gauge->unit, amount, SKERRY_TOTAL_LIMITS);
}

void
skerry_spender_stop (SkerrySpender self)
{
  if (self.budget != NULL)
    skerry_budget_stop (self.budget);
  else
    skerry_ledger_stop_all (self.ledger);
}

gboolean
skerry_spending_find_reached (SkerryBudget *budget, const SkerryAccount *account, const char *model, SkerryGauge *gauge)
{
  SkerryRequestFacts request = { .model = (char *) model, .n_replies = 1 };
  SkerryOrder order = { .ledger = skerry_budget_get_ledger (budget), .account = account, .request = &request };
  SkerryUsage most;
  SkerryStake stake = skerry_order_get_stake (&order, &most);

  for (SkerryUnit unit = 0; unit < SKERRY_N_UNITS; unit++)
    for (gboolean is_total = FALSE; is_total <= TRUE; is_total++)
      {
        *gauge = skerry_budget_get_gauge (budget, unit, is_total);
        if (stake.amounts[unit] > 0 && skerry_gauge_get_state (gauge) == SKERRY_BUDGET_REACHED)
          return TRUE;
      }
  return FALSE;
}

static char *
dup_id (JsonObject *object, const char *member)
{
  g_autofree char *id = g_strdup (skerry_json_get_string (object, member) ?: "");

  if (*g_strstrip (id) == '\0' || strlen (id) > MAX_ID_LENGTH || g_regex_match_simple ("[[:cntrl:]]", id, 0, 0))
    return NULL;
  return g_steal_pointer (&id);
}

gboolean
skerry_spending_read_price (SkerryLedger *ledger, JsonObject *object, const char **member, GError **error)
{
  g_autofree char *typed_provider = dup_id (object, "provider");
  g_autofree char *model = dup_id (object, "model");

  *member = typed_provider == NULL ? "provider" : "model";
  if (typed_provider == NULL)
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("A price needs the ID of a provider, such as ollama."));
  if (model == NULL)
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("A price needs the ID of a model, such as qwen3-coder."));

  g_autofree char *provider = g_ascii_strdown (typed_provider, -1);
  const SkerryUserPrice *old = skerry_ledger_find_price (ledger, provider, model);
  SkerryUserPrice price = old != NULL ? *old : (SkerryUserPrice){ NULL, NULL, -1, -1, -1, -1 };
  const struct
  {
    const char *member;
    double *value;
    gboolean is_optional;
  } parts[] = {
    { "input", &price.input },
    { "output", &price.output },
    { "cacheRead", &price.cache_read, TRUE },
    { "cacheWrite", &price.cache_write, TRUE },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    {
      *member = parts[i].member;
      if (json_object_has_member (object, *member) && json_object_get_null_member (object, *member))
        *parts[i].value = -1;
      if (!skerry_read_amount (object, *member, SKERRY_UNIT_DOLLARS, parts[i].value, error))
        return FALSE;
      if (*parts[i].value < 0 && !parts[i].is_optional)
        return skerry_fail (error, SKERRY_ERROR_INVALID,
                            _ ("A price needs both input and output, in dollars for a million tokens."));
    }

  price.provider = provider;
  price.model = model;
  skerry_ledger_set_price (ledger, &price);
  return TRUE;
}
