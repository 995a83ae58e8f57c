#include "config.h"

#include "gateway/providers/skerry-key-test.h"

#include <glib/gi18n.h>
#include <libsoup/soup.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "base/skerry-thread.h"
#include "gateway/skerry-dial.h"

#define MAX_REPLY_SIZE (8 << 20)
#define MAX_MODELS 2000
#define MAX_QUOTE_LENGTH 240
/* A local server loads its model before it answers. */
#define TIMEOUT_SECONDS 90
#define WRONG_KEY "skerry-no-such-key"

typedef struct
{
  const char *models_path;
  const char *models_member;
  const char *name_member;
  const char *name_prefix;
  const char *prompt_path; /* Here and in the body, MODEL stands for the model. */
  const char *prompt_body;
  const char *answer_member;
} Dialect;

#define CHAT_BODY "{\"model\":MODEL,\"max_tokens\":16,\"messages\":[{\"role\":\"user\",\"content\":\"Hi\"}]}"

static const Dialect dialects[] = {
  [SKERRY_PROVIDER_OPENAI] = { "/models", "data", "id", "", "/chat/completions", CHAT_BODY, "choices" },
  [SKERRY_PROVIDER_ANTHROPIC] = { "/models?limit=1000", "data", "id", "", "/messages", CHAT_BODY, "content" },
  [SKERRY_PROVIDER_GOOGLE] = { "/models?pageSize=1000", "models", "name", "models/", "/models/MODEL:generateContent",
                               "{\"contents\":[{\"parts\":[{\"text\":\"Hi\"}]}],\"generationConfig\":{"
                               "\"maxOutputTokens\":16}}",
                               "candidates" },
};

typedef struct
{
  SkerryAccount *account;
  const Dialect *dialect;
  SoupSession *http;
  GCancellable *cancellable;
  GStrv models;
} Test;

typedef struct
{
  guint status;
  JsonNode *body;
} Reply;

static void
test_free (Test *test)
{
  skerry_account_free (test->account);
  g_strfreev (test->models);
  g_free (test);
}

static void
reply_clear (Reply *reply)
{
  g_clear_pointer (&reply->body, json_node_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Reply, reply_clear)

static char *
replace (const char *text, const char *part, const char *replacement)
{
  g_auto (GStrv) pieces = g_strsplit (text, part, -1);

  return g_strjoinv (replacement, pieces);
}

static gboolean
ask (Test *test, const char *key, const char *path, const char *body, Reply *reply, GError **error)
{
  const char *address = skerry_account_get_base_url (test->account);
  g_autofree char *url = g_strconcat (address, path, NULL);
  g_autoptr (SoupMessage) message = soup_message_new (body != NULL ? "POST" : "GET", url);
  g_autoptr (GInputStream) stream = NULL;
  g_autoptr (GError) cause = NULL;
  g_autofree char *text = g_malloc (MAX_REPLY_SIZE);
  gsize length = 0;

  soup_message_add_flags (message, SOUP_MESSAGE_NO_REDIRECT);
  soup_message_headers_replace (soup_message_get_request_headers (message), "anthropic-version", "2023-06-01");
  if (key != NULL)
    skerry_provider_authorize (skerry_account_get_dialect (test->account), key,
                               soup_message_get_request_headers (message));
  if (body != NULL)
    {
      g_autoptr (GBytes) bytes = g_bytes_new (body, strlen (body));

      soup_message_set_request_body_from_bytes (message, "application/json", bytes);
    }

  stream = soup_session_send (test->http, message, test->cancellable, &cause);
  if (stream == NULL || !g_input_stream_read_all (stream, text, MAX_REPLY_SIZE, &length, test->cancellable, &cause))
    return skerry_fail (error, SKERRY_ERROR_UNAVAILABLE, _ ("Could not reach %s: %s"), address, cause->message);
  if (length == MAX_REPLY_SIZE)
    {
      /* Otherwise closing the stream would read the rest of it. */
      soup_session_abort (test->http);
      return skerry_fail (error, SKERRY_ERROR_TOO_LARGE, _ ("The answer from %s is too large."), address);
    }

  reply->status = soup_message_get_status (message);
  reply->body = skerry_json_parse (text, length, NULL);
  if (SOUP_STATUS_IS_REDIRECTION (reply->status))
    return skerry_fail (error, SKERRY_ERROR_FAILED,
                        _ ("%s redirects to another address, and a key is never sent on. Use the final address."),
                        address);
  return TRUE;
}

/* NULL unless @reply is a list of models. */
static GStrv
parse_models (const Dialect *dialect, const Reply *reply)
{
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();
  JsonArray *list = skerry_json_get_array (skerry_json_as_object (reply->body), dialect->models_member);

  if (list == NULL)
    list = skerry_json_as_array (reply->body);
  if (list == NULL || !SOUP_STATUS_IS_SUCCESSFUL (reply->status))
    return NULL;

  for (guint i = 0; i < MIN (skerry_json_length (list), MAX_MODELS); i++)
    {
      const char *name = skerry_json_get_string (skerry_json_object_at (list, i), dialect->name_member);

      if (name != NULL && g_regex_match_simple ("^[!-~]{1,256}\\z", name, G_REGEX_DEFAULT, G_REGEX_MATCH_DEFAULT))
        g_strv_builder_add (names,
                            name + (g_str_has_prefix (name, dialect->name_prefix) ? strlen (dialect->name_prefix) : 0));
    }
  return g_strv_builder_end (names);
}

/* The provider's own explanation, which may quote the key. */
static char *
quote_provider (Test *test, const Reply *reply)
{
  JsonObject *body = skerry_json_as_object (reply->body);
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
explain_refusal (Test *test, const Reply *reply, GError **error)
{
  g_autofree char *quote = quote_provider (test, reply);
  /* Google and xAI answer a wrong key with 400. */
  gboolean names_key = g_regex_match_simple ("api.?key", quote, G_REGEX_CASELESS, G_REGEX_MATCH_DEFAULT);

  if (reply->status == SOUP_STATUS_UNAUTHORIZED || reply->status == SOUP_STATUS_FORBIDDEN ||
      (reply->status == SOUP_STATUS_BAD_REQUEST && names_key))
    return skerry_fail (error, SKERRY_ERROR_INVALID,
                        test->account->key != NULL ? _ ("The provider refused the key: %s")
                                                   : _ ("The provider wants a key: %s"),
                        quote);
  if (SOUP_STATUS_IS_SUCCESSFUL (reply->status) || (reply->status == SOUP_STATUS_NOT_FOUND && test->models == NULL))
    return skerry_fail (error, SKERRY_ERROR_FAILED,
                        _ ("No model answers at this address. Most addresses end in “/v1”."));
  return skerry_fail (error, SKERRY_ERROR_FAILED, _ ("The provider answered with error %u: %s"), reply->status, quote);
}

static gboolean
try_prompt (Test *test, const char *model, GError **error)
{
  g_autoptr (JsonNode) node = skerry_json_string (model);
  g_autofree char *quoted = json_to_string (node, FALSE);
  g_autofree char *escaped = g_uri_escape_string (model, NULL, FALSE);
  g_autofree char *path = replace (test->dialect->prompt_path, "MODEL", escaped);
  g_autofree char *body = replace (test->dialect->prompt_body, "MODEL", quoted);
  g_auto (Reply) reply = { 0 };

  if (!ask (test, test->account->key, path, body, &reply, error))
    return FALSE;
  return (SOUP_STATUS_IS_SUCCESSFUL (reply.status) &&
          skerry_json_get_array (skerry_json_as_object (reply.body), test->dialect->answer_member) != NULL) ||
         explain_refusal (test, &reply, error);
}

static gboolean
run_test (Test *test, GError **error)
{
  const char *model = skerry_account_get_default_model (test->account);
  g_auto (Reply) listing = { 0 };
  g_auto (Reply) control = { 0 };

  if (!ask (test, test->account->key, test->dialect->models_path, NULL, &listing, error))
    return FALSE;
  test->models = parse_models (test->dialect, &listing);
  if (test->models == NULL)
    return model != NULL ? try_prompt (test, model, error) : explain_refusal (test, &listing, error);

  /* Some lists are public, so one proves the key only if a wrong key does not get it. */
  if (test->account->key != NULL && !ask (test, WRONG_KEY, test->dialect->models_path, NULL, &control, error))
    return FALSE;
  if (control.status == SOUP_STATUS_BAD_REQUEST || control.status == SOUP_STATUS_UNAUTHORIZED ||
      control.status == SOUP_STATUS_FORBIDDEN)
    return TRUE;

  if (model == NULL && test->models[0] == NULL)
    return skerry_fail (error, SKERRY_ERROR_FAILED, _ ("The provider answers, but has no models."));
  return try_prompt (test, model != NULL ? model : test->models[0], error);
}

static void
test_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  g_autoptr (GMainContext) context = g_main_context_new ();
  Test *test = data;
  g_autoptr (GUri) address = g_uri_parse (skerry_account_get_base_url (test->account), G_URI_FLAGS_ENCODED, NULL);
  g_autoptr (GProxyResolver) proxies = skerry_dial_get_proxy_resolver (g_uri_get_host (address));
  GError *error = NULL;

  g_main_context_push_thread_default (context);
  test->cancellable = cancellable;
  test->http = soup_session_new_with_options ("timeout", TIMEOUT_SECONDS, "proxy-resolver", proxies, "user-agent",
                                              "Skerry/" SKERRY_VERSION, NULL);
  run_test (test, &error);
  g_clear_object (&test->http);
  g_main_context_pop_thread_default (context);

  if (error != NULL)
    g_task_return_error (task, error);
  else
    g_task_return_boolean (task, TRUE);
}

void
skerry_key_test_async (const SkerryAccount *account, GCancellable *cancellable, GAsyncReadyCallback callback,
                       gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (NULL, cancellable, callback, user_data);
  Test *test = g_new0 (Test, 1);

  test->account = skerry_account_copy (account);
  test->dialect = &dialects[skerry_account_get_dialect (account)];
  g_task_set_source_tag (task, skerry_key_test_async);
  g_task_set_task_data (task, test, (GDestroyNotify) test_free);
  skerry_task_run_in_thread (task, test_thread);
}

gboolean
skerry_key_test_finish (GAsyncResult *result, GStrv *models, GError **error)
{
  Test *test = g_task_get_task_data (G_TASK (result));

  *models = test->models != NULL ? g_strdupv (test->models) : g_new0 (char *, 1);
  return g_task_propagate_boolean (G_TASK (result), error);
}
