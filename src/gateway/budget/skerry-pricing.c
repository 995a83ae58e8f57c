#include "gateway/budget/skerry-pricing.h"

#include "gateway/providers/skerry-model-catalog.h"

#define MILLION 1e6

/* Bounds, in tokens. A byte is at most one, but providers add a frame around the messages and a preamble to tools. */
#define MOST_FRAME 1024
#define MOST_TOOL_PREAMBLE 4096
#define MOST_IMAGE 50000
#define MOST_CONTEXT 1048576
#define MOST_OUTPUT 262144

/* Estimates. Text has about four bytes to a token, and code about three. */
#define BYTES_PER_TOKEN 3
#define USUAL_FRAME 128
#define USUAL_IMAGE 2000
#define USUAL_UNSEEN_INPUT 50000
#define TOKENS_PER_SECOND 200
#define OUTPUT_IN_TRANSIT 64
/* Past the first few recent hang-ups the estimate rises, in this many steps, to all that was reserved. */
#define ORDINARY_HANG_UPS 4
#define HANG_UP_STEPS 20

/* Factors on a price. */
#define LONG_CACHE_FACTOR 2    /* Of that for input. */
#define FAST_MODE_FACTOR 2     /* Where the catalogue has no price for the mode. */
#define DEAREST_ROUTE_FACTOR 2 /* A router's hosts for one model differ in price. */

/* For a model whose price only its reply will tell. */
static const SkerryModelPrice dear_price = { 0, 30, 150, 30, 30, 150 };

typedef struct
{
  gboolean is_known;
  gboolean is_users;
  gboolean is_doubtful; /* The tokens count towards the token limit too. */
  SkerryModelPrice price;
} Rate;

static gboolean
is_at_own_address (const SkerryAccount *account)
{
  return skerry_provider_find_at (skerry_account_get_base_url (account)) != NULL;
}

/* Others may use a member of that name for another unit. */
static gboolean
reports_cost (const SkerryAccount *account)
{
  return g_str_equal (account->id, "openrouter") ||
         g_str_has_prefix (skerry_account_get_base_url (account), "https://openrouter.ai/");
}

static gboolean
is_free (const SkerryModelPrice *price)
{
  return price->input + price->output + price->cache_read + price->cache_write + price->reasoning <= 0;
}

static SkerryModelPrice
scale (SkerryModelPrice price, double factor)
{
  return (SkerryModelPrice){
    0,
    price.input * factor,
    price.output * factor,
    price.cache_read * factor,
    price.cache_write * factor,
    price.reasoning * factor,
  };
}

static gboolean
find_in_catalog (const SkerryOrder *self, const char *model, const char *mode, gint64 prompt, SkerryModelPrice *price)
{
  SkerryModelInfo info;

  skerry_model_catalog_lookup (self->account, model, mode, &info);

  const SkerryModelPrice *found = skerry_model_info_get_price (&info, prompt);

  if (found != NULL)
    *price = *found;
  return found != NULL;
}

static Rate
find_rate (const SkerryOrder *self, const char *model, const char *mode, gint64 prompt)
{
  const SkerryUserPrice *own = skerry_ledger_find_price (self->ledger, self->account->id, model);
  Rate rate = { .is_doubtful = TRUE };
  SkerryModelPrice in_mode;

  if (own != NULL)
    return (Rate){
      .is_known = TRUE,
      .is_users = TRUE,
      .price = { 0, own->input, own->output, own->cache_read >= 0 ? own->cache_read : own->input,
                 own->cache_write >= 0 ? own->cache_write : own->input, own->output },
    };

  rate.is_known = find_in_catalog (self, model, NULL, prompt, &rate.price);
  if (!rate.is_known)
    return rate;

  /* A subscription has no price but has its limits, and another address may have any price. */
  rate.is_doubtful = is_free (&rate.price) || !is_at_own_address (self->account);
  if (mode != NULL && find_in_catalog (self, model, mode, prompt, &in_mode))
    {
      gboolean is_fast = g_str_equal (mode, "priority") || g_str_equal (mode, "fast");

      rate.price = is_fast && in_mode.output <= rate.price.output ? scale (rate.price, FAST_MODE_FACTOR) : in_mode;
    }
  return rate;
}

static gint64
get_most_input (const SkerryRequestFacts *request, const SkerryModelInfo *info)
{
  gint64 frame = MOST_FRAME + (request->has_tools ? MOST_TOOL_PREAMBLE : 0);
  gint64 most = request->size + frame + request->n_images * MOST_IMAGE;
  /* A beta may widen the context, so text counts even past it. */
  gint64 context = MAX ((gint64) info->context ?: MOST_CONTEXT, request->size - request->media_size + frame);

  if (request->api == SKERRY_MODEL_API_EMBEDDINGS)
    return request->has_unseen_input ? MAX (most, context) : most;
  return request->has_unseen_input || request->is_open_ended ? context : MIN (most, context);
}

static gint64
get_most_output (const SkerryOrder *self, const SkerryModelInfo *info)
{
  const SkerryRequestFacts *request = self->request;
  gint64 most = request->max_output ?: (gint64) info->output ?: MOST_OUTPUT;

  if (request->api == SKERRY_MODEL_API_EMBEDDINGS)
    return 0;
  /* Others who speak this format ignore one of its two limits, or leave reasoning out of it. */
  if (request->api == SKERRY_MODEL_API_CHAT && !g_str_equal (self->account->id, "openai") &&
      !reports_cost (self->account))
    most = MAX (most, (gint64) info->output);
  return MIN (most, (gint64) MAX (info->output, info->context) ?: most) * request->n_replies;
}

static SkerryTokenCounts
get_most_tokens (const SkerryOrder *self)
{
  SkerryModelInfo info;

  skerry_model_catalog_lookup (self->account, self->request->model, NULL, &info);
  return (SkerryTokenCounts){ .input = get_most_input (self->request, &info), .output = get_most_output (self, &info) };
}

/* It is not known which part of the input will be written to the cache, nor of the output be reasoning. */
static double
get_most_dollars (const SkerryOrder *self, const SkerryModelPrice *price, const SkerryTokenCounts *tokens)
{
  double input = MAX (price->input * (self->request->has_long_cache ? LONG_CACHE_FACTOR : 1), price->cache_write);

  return ((double) tokens->input * MAX (input, price->cache_read) +
          (double) tokens->output * MAX (price->output, price->reasoning)) /
         MILLION;
}

static SkerryUsage
new_usage (const SkerryTokenCounts *tokens, double dollars, gboolean is_priced, gboolean is_limited)
{
  return (SkerryUsage){
    .requests = 1,
    .tokens = *tokens,
    .dollars = dollars,
    .unpriced_tokens = is_priced ? 0 : skerry_token_counts_sum (tokens),
    .limited_tokens = is_limited ? skerry_token_counts_sum (tokens) : 0,
  };
}

SkerryStake
skerry_order_get_stake (const SkerryOrder *self, SkerryUsage *most)
{
  const SkerryRequestFacts *request = self->request;
  SkerryTokenCounts tokens = get_most_tokens (self);
  Rate rate = find_rate (self, request->model, NULL, tokens.input);
  double dollars = get_most_dollars (self, &rate.price, &tokens);
  gboolean is_routed = reports_cost (self->account) && !rate.is_users;

  /* A cheaper mode may be turned down. */
  if (request->mode != NULL)
    {
      Rate in_mode = find_rate (self, request->model, request->mode, tokens.input);

      dollars = MAX (dollars, get_most_dollars (self, &in_mode.price, &tokens));
    }
  dollars *= is_routed ? DEAREST_ROUTE_FACTOR : 1;
  *most = new_usage (&tokens, dollars, rate.is_known, rate.is_doubtful);

  /* The reply may give a cost, or show that the name was another for a model with a price. */
  if (!rate.is_known && (is_routed || is_at_own_address (self->account)))
    dollars = get_most_dollars (self, &dear_price, &tokens);

  SkerryStake stake = { { [SKERRY_UNIT_DOLLARS] = dollars, [SKERRY_UNIT_TOKENS] = (double) most->limited_tokens } };

  if (request->is_open_ended && (dollars > 0 || is_routed))
    stake.amounts[SKERRY_UNIT_DOLLARS] = INFINITY;
  if (request->is_open_ended && rate.is_doubtful)
    stake.amounts[SKERRY_UNIT_TOKENS] = INFINITY;
  return stake;
}

static gint64
approach (gint64 from, gint64 to, double share)
{
  return from + (gint64) ((double) MAX (to - from, 0) * share);
}

static SkerryTokenCounts
estimate (const SkerryOrder *self, const SkerryReplyFacts *reply, const SkerryCut *cut)
{
  const SkerryRequestFacts *request = self->request;
  SkerryTokenCounts most = get_most_tokens (self);
  SkerryTokenCounts tokens = reply->tokens;
  /* Reasoning may be hidden, so time counts as well as text. */
  gint64 output = MAX (reply->text_size, (gint64) (cut->seconds * TOKENS_PER_SECOND) * request->n_replies);
  /* Not every provider stops when the client leaves, so hanging up must not become a cheap way to have work done. */
  double share = cut->hung_up ? CLAMP (((double) cut->n_earlier - ORDINARY_HANG_UPS) / HANG_UP_STEPS, 0, 1) : 0;

  if (!reply->has_input_count)
    {
      gint64 input = (request->size - request->media_size) / BYTES_PER_TOKEN + USUAL_FRAME +
                     request->n_images * USUAL_IMAGE + (request->has_unseen_input ? USUAL_UNSEEN_INPUT : 0);

      tokens.input = approach (MIN (input, most.input), most.input, share);
    }
  /* Without a stream, a provider does not notice that the client has left. */
  output = approach (MIN (output + OUTPUT_IN_TRANSIT, most.output), most.output,
                     cut->hung_up && !request->streams ? 1 : share);
  tokens.output = MAX (tokens.output, output - tokens.reasoning);
  return tokens;
}

SkerryUsage
skerry_order_get_usage (const SkerryOrder *self, const SkerryReplyFacts *reply, const SkerryCut *cut)
{
  SkerryTokenCounts tokens = reply->has_last_count ? reply->tokens : estimate (self, reply, cut);
  gint64 prompt = tokens.input + tokens.cache_read + tokens.cache_write;
  const char *mode = reply->has_last_count && reply->mode[0] != '\0' ? reply->mode : self->request->mode;
  Rate rate = find_rate (self, self->request->model, mode, prompt);

  if (!rate.is_known && is_at_own_address (self->account))
    rate = find_rate (self, reply->model, mode, prompt);

  const SkerryModelPrice *price = &rate.price;
  double long_cache_write = MAX (price->input * LONG_CACHE_FACTOR, price->cache_write);
  double dollars = ((double) tokens.input * price->input + (double) tokens.cache_read * price->cache_read +
                    (double) (tokens.cache_write - reply->long_cache_write) * price->cache_write +
                    (double) reply->long_cache_write * long_cache_write + (double) tokens.output * price->output +
                    (double) tokens.reasoning * price->reasoning) /
                   MILLION;
  SkerryUsage usage;

  if (reply->has_last_count && reply->cost >= 0 && reports_cost (self->account) && !rate.is_users)
    usage = new_usage (&tokens, reply->cost, TRUE, reply->cost <= 0);
  else
    usage = new_usage (&tokens, dollars + (is_free (price) ? 0 : reply->fees), rate.is_known, rate.is_doubtful);
  usage.estimates = !reply->has_last_count;
  return usage;
}
