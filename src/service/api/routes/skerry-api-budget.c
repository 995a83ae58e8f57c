#include "config.h"

#include "service/api/routes/skerry-api-budget.h"

#include <glib/gi18n.h>

#include "base/skerry-json.h"
#include "gateway/budget/skerry-spending.h"

#define MAX_DAYS 3660

static const char *const unit_names[] = { "dollars", "tokens" };
static const char *const state_names[] = { "normal", "warned", "reached" };

static SkerrySpender
get_spender (SkerryApiRequest *request)
{
  return (SkerrySpender){ skerry_service_get_ledger (request->service),
                          request->sandbox != NULL ? skerry_sandbox_get_budget (request->sandbox) : NULL };
}

static char *
dup_sentence (SkerryApiRequest *request, const SkerryGauge *gauge)
{
  g_autofree char *heading =
      skerry_gauge_dup_heading (gauge, request->sandbox != NULL ? skerry_sandbox_get_name (request->sandbox) : NULL);
  g_autofree char *amounts = skerry_gauge_describe (gauge);

  /* Translators: as in "shop is near today’s budget: $16 of $20." */
  return g_strdup_printf (C_ ("budget", "%s: %s."), heading, amounts);
}

/* Sums of prices gather digits that are no part of any cost. */
static JsonNode *
amount_node (double amount)
{
  return skerry_amount_to_json (amount < 0 ? INFINITY : amount < 1e6 ? round (amount * 1e9) / 1e9 : amount);
}

JsonObject *
skerry_api_describe_gauge (SkerryApiRequest *request, const SkerryGauge *gauge)
{
  g_autofree char *message =
      skerry_gauge_get_state (gauge) != SKERRY_BUDGET_NORMAL ? dup_sentence (request, gauge) : NULL;

  return skerry_json_new ("unit", skerry_json_string (unit_names[gauge->unit]), "all",
                          skerry_json_boolean (gauge->is_total), "used", amount_node (gauge->used), "allowed",
                          amount_node (gauge->allowed), "offer",
                          amount_node (skerry_spender_get_offer (get_spender (request), gauge)), "message",
                          skerry_json_string (message), NULL);
}

void
skerry_api_refuse_for_budget (SkerryApiRequest *request, const SkerryGauge *gauge, const char *paused)
{
  const char *name = skerry_sandbox_get_name (request->sandbox);
  g_autofree char *cause = dup_sentence (request, gauge);
  g_autofree char *offer = skerry_format_amount (skerry_spender_get_offer (get_spender (request), gauge), gauge->unit);
  g_autofree char *add = g_strdup_printf ("skerry budget %s --add", gauge->is_total ? "--all" : name);
  g_autofree char *stop = g_strdup_printf ("skerry budget %s --stop", name);
  g_autofree char *message =
      paused != NULL
          /* Translators: a sentence that says which budget was reached, a command, an amount, and a command. */
          ? g_strdup_printf (_ ("%s The turn has paused. “%s” adds %s and lets it go on; “%s” ends it."), cause, add,
                             offer, stop)
          /* Translators: a sentence that says which budget was reached, a command, and an amount. */
          : g_strdup_printf (_ ("%s It starts again at midnight, or “%s” adds %s."), cause, add, offer);
  JsonObject *body =
      skerry_json_new ("error", skerry_json_string (message), "limit",
                       skerry_json_object (skerry_api_describe_gauge (request, gauge)), "paused",
                       skerry_json_boolean (paused != NULL), "sessionId", skerry_json_string (paused), NULL);

  skerry_api_request_reply (request, SKERRY_API_OVER_BUDGET, skerry_json_object (body));
}

gboolean
skerry_api_find_reached (SkerryApiRequest *request, const char *model, SkerryGauge *gauge)
{
  SkerryChatCatalog *catalog =
      skerry_chat_state_get_catalog (skerry_agent_get_state (skerry_sandbox_get_agent (request->sandbox)));
  const SkerryChatModel *found = catalog != NULL ? skerry_chat_catalog_find_model (catalog, model) : NULL;
  GPtrArray *accounts = skerry_sandbox_get_spec (request->sandbox)->accounts;

  for (guint i = 0; found != NULL && i < accounts->len; i++)
    if (g_str_equal (((SkerryAccount *) accounts->pdata[i])->id, found->provider))
      return skerry_spending_find_reached (get_spender (request).budget, accounts->pdata[i],
                                           found->id + strlen (found->provider) + 1, gauge);
  return FALSE;
}

static JsonObject *
describe_usage (const SkerryUsage *usage)
{
  return skerry_json_new ("dollars", amount_node (usage->dollars), "tokens",
                          skerry_json_int (skerry_token_counts_sum (&usage->tokens)), "requests",
                          skerry_json_int (usage->requests), "unpricedTokens", skerry_json_int (usage->unpriced_tokens),
                          "limitedTokens", skerry_json_int (usage->limited_tokens), "estimatedRequests",
                          skerry_json_int (usage->estimates), NULL);
}

static JsonObject *
describe_row (const SkerryUsageRow *row)
{
  const SkerryTokenCounts *tokens = &row->usage.tokens;
  JsonObject *object = describe_usage (&row->usage);

  json_object_set_string_member (object, "day", row->day);
  json_object_set_string_member (object, "sandboxId", row->sandbox);
  json_object_set_string_member (object, "name", row->sandbox_name);
  json_object_set_string_member (object, "provider", row->provider);
  json_object_set_string_member (object, "model", row->model);
  json_object_set_object_member (object, "tokenKinds",
                                 skerry_json_new ("input", skerry_json_int (tokens->input), "cacheRead",
                                                  skerry_json_int (tokens->cache_read), "cacheWrite",
                                                  skerry_json_int (tokens->cache_write), "output",
                                                  skerry_json_int (tokens->output), "reasoning",
                                                  skerry_json_int (tokens->reasoning), NULL));
  return object;
}

static JsonArray *
describe_history (SkerrySpender spender, guint days)
{
  g_autoptr (GDateTime) now = g_date_time_new_now_local ();
  g_autoptr (GDateTime) first = g_date_time_add_days (now, 1 - (int) days);
  g_autofree char *first_day = g_date_time_format (first, "%F");
  g_autoptr (GPtrArray) rows = skerry_ledger_dup_rows (spender.ledger, skerry_spender_get_account (spender), first_day);
  JsonArray *history = json_array_new ();

  for (guint i = 0; i < rows->len; i++)
    json_array_add_object_element (history, describe_row (rows->pdata[i]));
  return history;
}

static gboolean
is_waiting (SkerryApiRequest *request)
{
  GListModel *sandboxes = G_LIST_MODEL (skerry_service_get_sandboxes (request->service));

  for (guint i = 0; i < g_list_model_get_n_items (sandboxes); i++)
    {
      g_autoptr (SkerrySandbox) sandbox = g_list_model_get_item (sandboxes, i);

      if ((request->sandbox == NULL || request->sandbox == sandbox) &&
          skerry_budget_get_waiting (skerry_sandbox_get_budget (sandbox)))
        return TRUE;
    }
  return FALSE;
}

static JsonObject *
describe_standing (SkerryApiRequest *request, guint days)
{
  SkerrySpender spender = get_spender (request);
  SkerryUsage today = skerry_ledger_get_today (spender.ledger, skerry_spender_get_account (spender));
  SkerryGauge nearest = skerry_spender_get_nearest (spender);
  JsonObject *reply = describe_usage (&today);
  JsonObject *allowed = json_object_new ();

  for (SkerryUnit unit = 0; unit < SKERRY_N_UNITS; unit++)
    json_object_set_member (allowed, unit_names[unit], amount_node (skerry_spender_get_gauge (spender, unit).allowed));

  json_object_set_string_member (reply, "day", skerry_ledger_get_day (spender.ledger));
  json_object_set_object_member (reply, "budget", skerry_limits_to_json (skerry_spender_get_limits (spender)));
  json_object_set_object_member (reply, "allowed", allowed);
  json_object_set_string_member (reply, "state", state_names[skerry_gauge_get_state (&nearest)]);
  json_object_set_boolean_member (reply, "waiting", is_waiting (request));
  json_object_set_object_member (reply, "limit", skerry_api_describe_gauge (request, &nearest));
  json_object_set_array_member (reply, "history", describe_history (spender, days));
  return reply;
}

static void
reply_with (SkerryApiRequest *request, JsonObject *body)
{
  skerry_api_request_reply (request, SKERRY_API_OK, skerry_json_object (body));
}

void
skerry_api_usage (SkerryApiRequest *request)
{
  guint days = 1;

  if (!skerry_api_request_read_count (request, "days", MAX_DAYS, &days))
    return;
  if (days == 0)
    skerry_api_request_refuse (request, SKERRY_API_INVALID, _ ("“days” must be 1 or more"));
  else
    reply_with (request, describe_standing (request, days));
}

void
skerry_api_edit_total_budget (SkerryApiRequest *request)
{
  SkerryLimits limits = skerry_spender_get_limits (get_spender (request));
  g_autoptr (GError) error = NULL;

  if (!skerry_limits_read (&limits, request->body, &error))
    {
      skerry_api_request_fail (request, error);
      return;
    }
  skerry_spender_set_limits (get_spender (request), limits);
  reply_with (request, describe_standing (request, 1));
}

/* Leaves NAN for a unit that is not given. */
static gboolean
read_additions (SkerryApiRequest *request, double *amounts)
{
  g_autoptr (GList) members = json_object_get_members (request->body);
  const char *known[] = { "id", unit_names[0], unit_names[1], NULL };
  g_autoptr (GError) error = NULL;

  /* With a misspelt amount, the offer would be added in its place. */
  for (GList *member = members; member != NULL; member = member->next)
    if (!g_strv_contains (known, member->data))
      {
        skerry_api_request_refuse (request, SKERRY_API_INVALID, _ ("Give “dollars” or “tokens” to add, not “%s”."),
                                   (char *) member->data);
        return FALSE;
      }

  for (SkerryUnit unit = 0; unit < SKERRY_N_UNITS; unit++)
    {
      amounts[unit] = NAN;
      if (!skerry_read_amount (request->body, unit_names[unit], unit, &amounts[unit], &error))
        {
          skerry_api_request_fail (request, error);
          return FALSE;
        }
    }
  return TRUE;
}

void
skerry_api_add_to_budget (SkerryApiRequest *request)
{
  SkerrySpender spender = get_spender (request);
  SkerryGauge nearest = skerry_spender_get_nearest (spender);
  double amounts[SKERRY_N_UNITS];

  if (!read_additions (request, amounts))
    return;
  if (isnan (amounts[SKERRY_UNIT_DOLLARS]) && isnan (amounts[SKERRY_UNIT_TOKENS]))
    {
      SkerryGauge own = skerry_spender_get_gauge (spender, nearest.unit);

      amounts[nearest.unit] = skerry_spender_get_offer (spender, &own);
    }

  JsonObject *added = json_object_new ();

  for (SkerryUnit unit = 0; unit < SKERRY_N_UNITS; unit++)
    {
      SkerryGauge gauge = skerry_spender_get_gauge (spender, unit);

      if (isnan (amounts[unit]) || isinf (gauge.allowed))
        continue;
      skerry_spender_add (spender, &gauge, amounts[unit]);
      json_object_set_member (added, unit_names[unit], amount_node (amounts[unit]));
    }

  JsonObject *reply = describe_standing (request, 1);

  json_object_set_object_member (reply, "added", added);
  reply_with (request, reply);
}

void
skerry_api_stop_at_budget (SkerryApiRequest *request)
{
  gboolean was_waiting = is_waiting (request);

  skerry_spender_stop (get_spender (request));
  reply_with (request, skerry_json_new ("success", skerry_json_boolean (TRUE), "stopped",
                                        skerry_json_boolean (was_waiting), NULL));
}

void
skerry_api_list_prices (SkerryApiRequest *request)
{
  const GPtrArray *prices = skerry_ledger_get_prices (get_spender (request).ledger);
  JsonArray *list = json_array_new ();

  for (guint i = 0; i < prices->len; i++)
    {
      const SkerryUserPrice *price = prices->pdata[i];

      json_array_add_object_element (list,
                                     skerry_json_new ("provider", skerry_json_string (price->provider), "model",
                                                      skerry_json_string (price->model), "input",
                                                      amount_node (price->input), "output", amount_node (price->output),
                                                      "cacheRead", amount_node (price->cache_read), "cacheWrite",
                                                      amount_node (price->cache_write), NULL));
    }
  skerry_api_request_reply (request, SKERRY_API_OK, skerry_json_array (list));
}

void
skerry_api_put_price (SkerryApiRequest *request)
{
  g_autoptr (GError) error = NULL;
  const char *member;

  if (skerry_spending_read_price (get_spender (request).ledger, request->body, &member, &error))
    skerry_api_list_prices (request);
  else
    skerry_api_request_fail (request, error);
}

void
skerry_api_delete_price (SkerryApiRequest *request)
{
  const char *typed_provider = NULL;
  const char *typed_model = NULL;

  if (!skerry_api_request_require_string (request, "provider", &typed_provider) ||
      !skerry_api_request_require_string (request, "model", &typed_model))
    return;

  g_autofree char *provider = g_strstrip (g_ascii_strdown (typed_provider, -1));
  g_autofree char *model = g_strstrip (g_strdup (typed_model));

  if (skerry_ledger_remove_price (get_spender (request).ledger, provider, model))
    skerry_api_list_prices (request);
  else
    skerry_api_request_refuse (request, SKERRY_API_NOT_FOUND, _ ("You have set no price for “%s/%s”."), provider,
                               model);
}
