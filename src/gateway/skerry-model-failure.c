#include "gateway/skerry-model-failure.h"

#include <libsoup/soup.h>

#include "base/skerry-json.h"

#define STATUS_TOO_MANY_REQUESTS 429
#define STATUS_OVERLOADED 529
#define LONGEST_WAIT (31 * G_TIME_SPAN_DAY)
/* A larger number is a time since 1970, in seconds or in milliseconds. */
#define EPOCH_SECONDS 1e9
#define EPOCH_MILLISECONDS 1e12

/* Each field that says when a limit is reset, and the one that says whether it is used up. */
static const char *const resets[][2] = {
  { "x-ratelimit-reset", "x-ratelimit-remaining" },
  { "x-ratelimit-reset-requests", "x-ratelimit-remaining-requests" },
  { "x-ratelimit-reset-tokens", "x-ratelimit-remaining-tokens" },
  { "anthropic-ratelimit-requests-reset", "anthropic-ratelimit-requests-remaining" },
  { "anthropic-ratelimit-tokens-reset", "anthropic-ratelimit-tokens-remaining" },
  { "anthropic-ratelimit-input-tokens-reset", "anthropic-ratelimit-input-tokens-remaining" },
  { "anthropic-ratelimit-output-tokens-reset", "anthropic-ratelimit-output-tokens-remaining" },
};
static const char *const signs_of_no_credit[] = {
  "insufficient_quota",
  "billing_error",
  "credit balance is too low",
  "insufficient balance",
};

/* "20", "1.5s" or "6m0s", in seconds; negative for anything else. */
static double
parse_duration (const char *text)
{
  static const struct
  {
    const char *name;
    double seconds;
  } units[] = { { "ms", 0.001 }, { "s", 1 }, { "m", 60 }, { "h", 3600 }, { "", 1 } };
  double seconds = 0;

  do
    {
      char *end;
      guint unit = 0;

      if (!g_ascii_isdigit (*text))
        return -1;

      double number = g_ascii_strtod (text, &end);

      while (!g_str_has_prefix (end, units[unit].name))
        unit++;
      seconds += number * units[unit].seconds;
      text = end + strlen (units[unit].name);
    }
  while (*text != '\0');
  return seconds;
}

static gint64
after (double seconds, gint64 now)
{
  return now + (gint64) CLAMP (seconds * G_USEC_PER_SEC, 0, (double) LONGEST_WAIT);
}

/* @text may be NULL. */
static gint64
parse_time (const char *text, gint64 now)
{
  double seconds = text != NULL ? parse_duration (text) : -1;

  if (seconds >= EPOCH_SECONDS)
    return after ((seconds >= EPOCH_MILLISECONDS ? seconds / 1000 : seconds) - (double) now / G_USEC_PER_SEC, now);
  if (seconds >= 0)
    return after (seconds, now);
  if (text == NULL || !g_str_is_ascii (text))
    return 0;

  g_autoptr (GDateTime) date = g_date_time_new_from_iso8601 (text, NULL) ?: soup_date_time_new_from_http_string (text);

  return date != NULL ? after ((double) g_date_time_to_unix (date) - (double) now / G_USEC_PER_SEC, now) : 0;
}

gint64
skerry_model_failure_get_retry_time (const SkerryHttpHead *response, gint64 now)
{
  double milliseconds = parse_duration (skerry_http_head_get (response, "retry-after-ms") ?: "");
  gint64 time = parse_time (skerry_http_head_get (response, "Retry-After"), now);
  gint64 soonest = 0;

  if (milliseconds >= 0)
    return after (milliseconds / 1000, now);
  if (time != 0 || response->status != STATUS_TOO_MANY_REQUESTS)
    return time;

  for (guint i = 0; i < G_N_ELEMENTS (resets); i++)
    {
      gint64 reset = parse_time (skerry_http_head_get (response, resets[i][0]), now);

      if (g_strcmp0 (skerry_http_head_get (response, resets[i][1]), "0") == 0)
        time = MAX (time, reset);
      else if (reset != 0)
        soonest = MIN (soonest ?: reset, reset);
    }
  return time ?: soonest;
}

/* Google says it in the body, which may be an array of one. */
static gint64
find_retry_delay (const char *body, gint64 now)
{
  g_autoptr (JsonNode) root = skerry_json_parse (body, -1, NULL);
  JsonObject *reply = skerry_json_as_object (root) ?: skerry_json_object_at (skerry_json_as_array (root), 0);
  JsonArray *details = skerry_json_get_array (skerry_json_get_object (reply, "error"), "details");
  gint64 time = 0;

  for (guint i = 0; i < skerry_json_length (details) && time == 0; i++)
    time = parse_time (skerry_json_get_string (skerry_json_object_at (details, i), "retryDelay"), now);
  return time;
}

void
skerry_model_failure_classify (SkerryModelResult *result, const char *body, gint64 now)
{
  g_autofree char *words = g_ascii_strdown (body, -1);
  gboolean has_no_credit = result->status == SOUP_STATUS_PAYMENT_REQUIRED;

  for (guint i = 0; i < G_N_ELEMENTS (signs_of_no_credit); i++)
    has_no_credit |= strstr (words, signs_of_no_credit[i]) != NULL;
  if (result->retry_time == 0)
    result->retry_time = find_retry_delay (body, now);

  if (has_no_credit)
    result->outcome = SKERRY_MODEL_OUT_OF_CREDIT;
  else if (result->status == STATUS_TOO_MANY_REQUESTS ||
           (result->retry_time != 0 && SOUP_STATUS_IS_SERVER_ERROR (result->status)))
    result->outcome = SKERRY_MODEL_RATE_LIMITED;
  else
    result->outcome = SKERRY_MODEL_REFUSED;
}

void
skerry_model_failure_classify_in_stream (SkerryModelResult *result, const char *error, gint64 now)
{
  const GRegexCompileFlags flags = G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_MULTILINE;
  /* OpenAI names the time only in its message. */
  g_autoptr (GRegex) delay =
      g_regex_new ("(?:try again in |retry after |^retrydelay=)(\\d[\\d.hms]*[hms]\\b|\\d+(?= second))", flags, 0,
                   NULL);
  g_autoptr (GMatchInfo) match = NULL;

  if (g_regex_match_simple ("^(code|type|status)=(429$|rate_limit|too_many_requests)", error, flags, 0))
    result->status = STATUS_TOO_MANY_REQUESTS;
  else if (g_regex_match_simple ("^(code|type|status)=(50[234]$|529$|(server_is_)?overloaded)", error, flags, 0))
    result->status = STATUS_OVERLOADED;

  if (g_regex_match (delay, error, 0, &match))
    {
      g_autofree char *time = g_match_info_fetch (match, 1);

      result->retry_time = parse_time (time, now);
    }
  skerry_model_failure_classify (result, error, now);
}
