#include "config.h"

#include "gateway/providers/skerry-key-test.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "base/skerry-thread.h"
#include "gateway/providers/skerry-model-probe.h"
#include "gateway/providers/skerry-provider-client.h"

#define MAX_QUOTE_LENGTH 240
#define LIST_SECONDS 30
/* A local server loads its model before it answers. */
#define PROMPT_SECONDS 600

/* Providers agree on no status for these, so their words decide. */
#define NO_CREDIT                                                                                            \
  "insufficient.(quota|balance|credit|fund)|credit balance|no (\\w+ )?credits|any credits|(more|available) " \
  "credits|spending limit|payment|billing_|recharge"
#define NO_MODEL                                                                                          \
  "model_not_found|(unknown|invalid|unsupported|no such|valid) model|model\\b.*(not (found|exist|support" \
  "ed)|doesn.t exist)|^model: |models/.* is not found"
#define NO_PERMISSION "missing scopes|insufficient permissions"

typedef struct
{
  const char *path; /* MODEL stands for the model. */
  const char *body; /* Without the model. */
  const char *answer_member;
} Api;

#define MESSAGES "\"messages\":[{\"role\":\"user\",\"content\":\"Hi\"}]"

static const Api chat_api = { "/chat/completions", "{\"max_tokens\":16," MESSAGES "}", "choices" };
static const Api newer_chat_api = { "/chat/completions", "{\"max_completion_tokens\":16," MESSAGES "}", "choices" };
static const Api responses_api = { "/responses", "{\"max_output_tokens\":16,\"input\":\"Hi\",\"store\":false}",
                                   "output" };
static const Api messages_api = { "/messages", "{\"max_tokens\":16," MESSAGES "}", "content" };
static const Api gemini_api = {
  "/models/MODEL:generateContent",
  "{\"contents\":[{\"role\":\"user\",\"parts\":[{\"text\":\"Hi\"}]}],\"generationConfig\":{\"maxOutputTokens\":16}}",
  "candidates",
};

typedef struct
{
  SkerryAccount *account;
  GCancellable *cancellable;
  SkerryProviderReply list;
  SkerryKeyTestFindings findings; /* Its models are NULL while there is no list. */
} Test;

void
skerry_key_test_findings_clear (SkerryKeyTestFindings *self)
{
  g_strfreev (self->models);
  g_free (self->base_url);
  g_free (self->model);
  g_free (self->warning);
  *self = (SkerryKeyTestFindings){ 0 };
}

static void
test_free (Test *test)
{
  skerry_account_free (test->account);
  skerry_provider_reply_clear (&test->list);
  skerry_key_test_findings_clear (&test->findings);
  g_free (test);
}

static char *
replace (const char *text, const char *part, const char *replacement)
{
  g_auto (GStrv) pieces = g_strsplit (text, part, -1);

  return g_strjoinv (replacement, pieces);
}

static JsonObject *
get_error_body (const SkerryProviderReply *reply)
{
  /* Google's OpenAI-compatible address wraps it in a list. */
  return skerry_json_as_object (reply->body) ?: skerry_json_object_at (skerry_json_as_array (reply->body), 0);
}

/* The provider's own explanation, which may quote the key. */
static char *
quote_provider (Test *test, const SkerryProviderReply *reply)
{
  JsonObject *body = get_error_body (reply);
  const char *said = skerry_json_get_string (skerry_json_get_object (body, "error"), "message");
  const char *const members[] = { "error", "message", "detail", "msg" };
  g_autofree char *safe = NULL;

  for (gsize i = 0; said == NULL && i < G_N_ELEMENTS (members); i++)
    said = skerry_json_get_string (body, members[i]);
  if (said == NULL)
    said = soup_status_get_phrase (reply->status);
  safe = test->account->key != NULL ? replace (said, test->account->key, "…") : g_strdup (said);
  return g_utf8_substring (safe, 0, MIN (g_utf8_strlen (safe, -1), MAX_QUOTE_LENGTH));
}

static gboolean
says (Test *test, const SkerryProviderReply *reply, const char *pattern)
{
  JsonObject *detail = skerry_json_get_object (get_error_body (reply), "error");
  g_autofree char *quote = quote_provider (test, reply);
  g_autofree char *words = g_strconcat (quote, " ", skerry_json_get_string (detail, "code") ?: "", NULL);

  return g_regex_match_simple (pattern, words, G_REGEX_CASELESS, G_REGEX_MATCH_DEFAULT);
}

/* The number of single-letter edits between them, whatever their case. */
static gsize
count_edits (const char *first, const char *second)
{
  gsize length = strlen (second);
  g_autofree gsize *row = g_new (gsize, length + 1);

  for (gsize j = 0; j <= length; j++)
    row[j] = j;
  for (; *first != '\0'; first++)
    {
      gsize diagonal = row[0]++;

      for (gsize j = 1; j <= length; j++)
        {
          gsize replaced = diagonal + (g_ascii_tolower (*first) != g_ascii_tolower (second[j - 1]));

          diagonal = row[j];
          row[j] = MIN (replaced, MIN (row[j], row[j - 1]) + 1);
        }
    }
  return row[length];
}

static gboolean
explain_missing_model (Test *test, const char *model, const char *quote, GError **error)
{
  const char *closest = NULL;
  gsize fewest = strlen (model) / 3 + 1;

  for (char **listed = test->findings.models; listed != NULL && *listed != NULL; listed++)
    {
      g_autofree char *untagged = g_strndup (*listed, strcspn (*listed, ":"));
      gsize edits = MIN (count_edits (model, *listed), count_edits (model, untagged));

      if (edits < fewest && !g_str_equal (model, *listed))
        {
          closest = *listed;
          fewest = edits;
        }
    }
  if (closest != NULL && skerry_provider_reply_find_model (&test->list, model) == NULL)
    return skerry_fail (error, SKERRY_ERROR_NOT_FOUND, _ ("The provider has no model “%s”. Did you mean “%s”?"), model,
                        closest);
  return skerry_fail (error, SKERRY_ERROR_NOT_FOUND, _ ("The provider does not offer the model “%s”: %s"), model,
                      quote);
}

/* @model is NULL for the answer to a request for the list. */
static gboolean
explain_refusal (Test *test, const SkerryProviderReply *reply, const char *model, GError **error)
{
  g_autofree char *quote = quote_provider (test, reply);
  guint status = reply->status;
  gboolean is_unlisted =
      model != NULL && test->findings.models != NULL && skerry_provider_reply_find_model (&test->list, model) == NULL;

  if (status == SOUP_STATUS_PAYMENT_REQUIRED || says (test, reply, NO_CREDIT))
    return skerry_fail (error, SKERRY_ERROR_FAILED, _ ("The key is right, but its account has no credit: %s"), quote);
  if (says (test, reply, NO_PERMISSION))
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("The key is restricted, and may not use models: %s"), quote);
  if (model != NULL && (says (test, reply, NO_MODEL) || (is_unlisted && status == SOUP_STATUS_NOT_FOUND)))
    return explain_missing_model (test, model, quote, error);
  /* Google and xAI answer a wrong key with 400. */
  if (status == SOUP_STATUS_UNAUTHORIZED || status == SOUP_STATUS_FORBIDDEN ||
      (status == SOUP_STATUS_BAD_REQUEST && says (test, reply, "api.?key")))
    return skerry_fail (error, SKERRY_ERROR_INVALID,
                        test->account->key != NULL ? _ ("The provider refused the key: %s")
                                                   : _ ("The provider wants a key: %s"),
                        quote);
  if (is_unlisted && (status == SOUP_STATUS_BAD_REQUEST || status == SOUP_STATUS_UNPROCESSABLE_ENTITY))
    return explain_missing_model (test, model, quote, error);
  if (SOUP_STATUS_IS_SUCCESSFUL (status) || (status == SOUP_STATUS_NOT_FOUND && test->findings.models == NULL))
    return skerry_fail (error, SKERRY_ERROR_FAILED,
                        _ ("No model answers at this address. Most addresses end in “/v1”."));
  return skerry_fail (error, SKERRY_ERROR_FAILED, _ ("The provider answered with error %u: %s"), status, quote);
}

static gboolean
send_prompt (Test *test, const Api *api, const char *model, SkerryProviderReply *reply, GError **error)
{
  g_autofree char *escaped = g_uri_escape_string (model, NULL, FALSE);
  g_autofree char *path = replace (api->path, "MODEL", escaped);
  g_autofree char *url = g_strconcat (skerry_account_get_base_url_for (test->account, path), path, NULL);
  g_autoptr (JsonObject) body = skerry_json_parse_object (api->body, -1, NULL);

  if (api != &gemini_api)
    json_object_set_string_member (body, "model", model);
  return skerry_provider_ask (test->account, url, body, PROMPT_SECONDS, reply, test->cancellable, error);
}

static gboolean
is_answer (const Api *api, const SkerryProviderReply *reply)
{
  return skerry_json_get_array (skerry_provider_reply_get_object (reply), api->answer_member) != NULL;
}

/* The one that the agent uses, since a restricted key may be allowed no other. */
static const Api *
choose_api (const SkerryAccount *account)
{
  const SkerryProvider *provider = skerry_provider_find (account->id);

  if (provider != NULL && provider->uses_responses)
    return &responses_api;
  if (skerry_account_get_dialect (account) == SKERRY_PROVIDER_ANTHROPIC)
    return &messages_api;
  return skerry_account_get_dialect (account) == SKERRY_PROVIDER_GOOGLE ? &gemini_api : &chat_api;
}

/* A provider with several APIs serves each model by one of them. */
static gboolean
answers_in_another_api (Test *test, const char *model)
{
  const Api *const others[] = { &messages_api, &responses_api, &gemini_api };
  const SkerryProvider *provider = skerry_provider_find (test->account->id);
  g_auto (SkerryProviderReply) reply = { 0 };

  for (gsize i = 0; provider != NULL && provider->messages_url != NULL && i < G_N_ELEMENTS (others); i++)
    if (send_prompt (test, others[i], model, &reply, NULL) && is_answer (others[i], &reply))
      return TRUE;
  return FALSE;
}

static gboolean
try_model (Test *test, const char *model, GError **error)
{
  const Api *api = choose_api (test->account);
  g_auto (SkerryProviderReply) reply = { 0 };

  if (!send_prompt (test, api, model, &reply, error))
    return FALSE;
  if (api == &chat_api && says (test, &reply, "max_completion_tokens") &&
      !send_prompt (test, &newer_chat_api, model, &reply, error))
    return FALSE;
  /* A model that reasons can use up so short a reply before it says anything, and OpenAI calls that an error. */
  if (is_answer (api, &reply) || says (test, &reply, "output limit was reached"))
    return TRUE;
  return answers_in_another_api (test, model) || explain_refusal (test, &reply, model, error);
}

/* Gives an account without a model the provider's default, or one from the list. */
static gboolean
choose_model (Test *test, GError **error)
{
  GStrv listed = test->findings.models;
  const char *model = skerry_account_get_default_model (test->account);

  if (listed != NULL && skerry_models_choose (listed) == NULL && (model == NULL || *listed == NULL) &&
      test->account->base_url != NULL)
    return skerry_account_fail_without_models (test->account, error);
  if (test->account->models[0] != NULL)
    return TRUE;
  if (model == NULL && listed == NULL)
    return explain_refusal (test, &test->list, NULL, error);

  test->findings.model = g_strdup (model ?: skerry_models_choose (listed));
  g_strfreev (test->account->models);
  test->account->models = g_strdupv ((char *[]){ test->findings.model, NULL });
  return TRUE;
}

static void
ask_limits (Test *test)
{
  g_autoptr (GPtrArray) served = skerry_served_models_new ();
  const SkerryServedModel *first;

  skerry_model_probe (test->account, TRUE, NULL, served, test->cancellable);
  first = skerry_served_models_find (served, test->account, test->account->models[0]);
  test->findings.context = first != NULL ? first->context : 0;
  test->findings.warning = skerry_served_models_dup_warning (served);
}

static gboolean
run_test (Test *test, GError **error)
{
  SkerryAccount *account = test->account;
  g_autofree char *typed = g_strdup (account->base_url);

  if (!skerry_provider_locate_models (account, LIST_SECONDS, &test->list, test->cancellable, error))
    return FALSE;
  if (g_strcmp0 (typed, account->base_url) != 0)
    test->findings.base_url = g_strdup (account->base_url);
  test->findings.models = skerry_provider_reply_dup_models (&test->list);
  if (!choose_model (test, error))
    return FALSE;

  /* A list proves little: some are public, and none says whether there is credit. */
  for (char **model = account->models; *model != NULL; model++)
    if ((model == account->models || skerry_provider_reply_find_model (&test->list, *model) == NULL) &&
        !try_model (test, *model, error))
      return FALSE;
  ask_limits (test);
  return TRUE;
}

static void
test_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Test *test = data;
  GError *error = NULL;

  test->cancellable = cancellable;
  if (run_test (test, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

void
skerry_key_test_async (const SkerryAccount *account, GCancellable *cancellable, GAsyncReadyCallback callback,
                       gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (NULL, cancellable, callback, user_data);
  Test *test = g_new0 (Test, 1);

  test->account = skerry_account_copy (account);
  g_task_set_source_tag (task, skerry_key_test_async);
  g_task_set_task_data (task, test, (GDestroyNotify) test_free);
  skerry_task_run_in_thread (task, test_in_thread);
}

gboolean
skerry_key_test_finish (GAsyncResult *result, SkerryKeyTestFindings *findings, GError **error)
{
  Test *test = g_task_get_task_data (G_TASK (result));

  *findings = test->findings;
  test->findings = (SkerryKeyTestFindings){ 0 };
  if (findings->models == NULL)
    findings->models = g_new0 (char *, 1);
  return g_task_propagate_boolean (G_TASK (result), error);
}
