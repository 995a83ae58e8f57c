#include "config.h"

#include <glib/gi18n.h>

#include "base/skerry-json.h"
#include "service/api/routes/skerry-api-run.h"

/* Without a question there is nothing to answer, and "once" must not be saved up for a later command. */
static void
answer_question (SkerryGuard *guard, const char *host, SkerryHostAnswer answer)
{
  g_autoptr (SkerryHostVisit) visit = skerry_guard_dup_ask (guard, host);

  if (visit != NULL)
    skerry_guard_answer (guard, visit, answer);
}

void
skerry_api_answer_host (SkerryApiRequest *request)
{
  const char *profile = skerry_json_get_string (request->body, "profile");
  SkerryGuard *guard = skerry_command_runner_get_guard (skerry_service_get_commands (request->service), profile);
  const char *host = NULL;
  const char *answer = "always";
  g_autoptr (GError) error = NULL;

  if (!skerry_api_request_require_string (request, "host", &host) ||
      !skerry_api_request_read_string (request, "answer", &answer))
    return;

  g_autofree char *pattern = skerry_host_pattern_parse (host, &error);

  if (guard == NULL)
    skerry_api_request_refuse (request, SKERRY_API_NOT_FOUND, _ ("There is no profile “%s”."), profile);
  else if (pattern == NULL)
    skerry_api_request_fail (request, error);
  else if (g_str_equal (answer, "always"))
    skerry_host_rules_set (skerry_guard_get_own_rules (guard), pattern, TRUE);
  else if (g_str_equal (answer, "forget"))
    skerry_host_rules_remove (skerry_guard_get_own_rules (guard), pattern);
  else if (g_str_equal (answer, "once"))
    answer_question (guard, pattern, SKERRY_ANSWER_ALLOW_ONCE);
  else if (g_str_equal (answer, "no"))
    answer_question (guard, pattern, SKERRY_ANSWER_DISMISS);
  else
    skerry_api_request_refuse (request, SKERRY_API_INVALID, _ ("“answer” must be always, once, no or forget"));

  if (!skerry_api_request_is_answered (request))
    skerry_api_request_reply (request, SKERRY_API_OK,
                              skerry_json_object (skerry_json_new ("host", skerry_json_string (pattern), NULL)));
}
