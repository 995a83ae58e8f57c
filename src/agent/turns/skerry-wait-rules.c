#include "agent/turns/skerry-wait-rules.h"

#include <libsoup/soup.h>

#define FIRST_PAUSE (15 * G_TIME_SPAN_SECOND)
#define LONGEST_PAUSE (30 * G_TIME_SPAN_MINUTE)
/* Agents' own pauses are shorter than this, unless the provider asks for more. */
#define LONG_RETRY G_TIME_SPAN_MINUTE
/* A provider that names a later time has refused, in effect. */
#define LONGEST_WAIT (8 * G_TIME_SPAN_DAY)
#define STATUS_TOO_MANY_REQUESTS 429
#define STATUS_OVERLOADED 529

static gboolean
is_unavailable (guint status)
{
  return status == SOUP_STATUS_BAD_GATEWAY || status == SOUP_STATUS_SERVICE_UNAVAILABLE ||
         status == SOUP_STATUS_GATEWAY_TIMEOUT || status == STATUS_OVERLOADED;
}

/* The gateway's result may be of another session's request, so the status that the agent got must agree with it. An
 * agent gives 0 or 200 for a reply that broke off or never came. */
static SkerryWait
find_reason (const SkerryTurnFailure *failure)
{
  const SkerryModelResult *result = failure->result;
  guint status = failure->notice->status;
  gboolean is_transport = status < SOUP_STATUS_BAD_REQUEST || status == SOUP_STATUS_BAD_GATEWAY;

  /* The requests that were held may have been another session's. */
  if (failure->was_held && result == NULL && (is_transport || status == SOUP_STATUS_PAYMENT_REQUIRED))
    return SKERRY_WAIT_BUDGET;
  if (result == NULL)
    return failure->lost_network && is_transport ? SKERRY_WAIT_NETWORK : SKERRY_WAIT_NONE;

  gboolean agrees = status == result->status || status < SOUP_STATUS_BAD_REQUEST;

  switch (result->outcome)
    {
    case SKERRY_MODEL_UNREACHABLE:
    case SKERRY_MODEL_CUT_OFF:
      return is_transport ? SKERRY_WAIT_NETWORK : SKERRY_WAIT_NONE;
    case SKERRY_MODEL_OVER_BUDGET:
      return status == SOUP_STATUS_PAYMENT_REQUIRED ? SKERRY_WAIT_BUDGET : SKERRY_WAIT_NONE;
    case SKERRY_MODEL_RATE_LIMITED:
      if (!agrees)
        return SKERRY_WAIT_NONE;
      return result->status >= SOUP_STATUS_INTERNAL_SERVER_ERROR ? SKERRY_WAIT_PROVIDER : SKERRY_WAIT_RATE_LIMIT;
    case SKERRY_MODEL_REFUSED:
      return agrees && is_unavailable (result->status) ? SKERRY_WAIT_PROVIDER : SKERRY_WAIT_NONE;
    default:
      return SKERRY_WAIT_NONE;
    }
}

SkerryChatWait
skerry_wait_for_failure (const SkerryTurnFailure *failure)
{
  if (failure->notice == NULL || !failure->notice->failed || failure->resumptions >= SKERRY_MAX_RESUMPTIONS)
    return (SkerryChatWait){ 0 };

  SkerryWait reason = find_reason (failure);
  gint64 named = failure->result != NULL ? failure->result->retry_time : 0;
  gint64 pause = MIN (FIRST_PAUSE << failure->resumptions, LONGEST_PAUSE);

  if (reason == SKERRY_WAIT_NONE || named > failure->now + LONGEST_WAIT)
    return (SkerryChatWait){ 0 };
  /* The first time, there is something better to go by than a guess: a time, a connection or the budget. */
  if (failure->resumptions == 0 && (named != 0 || reason == SKERRY_WAIT_NETWORK || reason == SKERRY_WAIT_BUDGET))
    pause = 0;
  return (SkerryChatWait){ reason, MAX (named, failure->now + pause) };
}

SkerryChatWait
skerry_wait_for_retry (const SkerryTurnFailure *failure)
{
  const SkerryModelResult *result = failure->result;

  if (failure->notice == NULL || !failure->notice->retrying || failure->notice->retry_time < failure->now + LONG_RETRY)
    return (SkerryChatWait){ 0 };
  if (result != NULL && result->outcome != SKERRY_MODEL_RATE_LIMITED)
    return (SkerryChatWait){ 0 };

  /* The provider's time is the true one. OpenCode 2 asks every 15 minutes meanwhile. */
  gint64 until = result != NULL && result->retry_time != 0 ? result->retry_time : failure->notice->retry_time;
  gboolean is_limit = result == NULL || result->status == STATUS_TOO_MANY_REQUESTS;

  return (SkerryChatWait){ is_limit ? SKERRY_WAIT_RATE_LIMIT : SKERRY_WAIT_PROVIDER, until };
}
