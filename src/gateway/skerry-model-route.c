#include "config.h"

#include "gateway/skerry-model-route.h"

#include "base/skerry-json.h"
#include "gateway/budget/skerry-meter.h"
#include "gateway/guard/skerry-host-pattern.h"
#include "gateway/providers/skerry-catalog-updates.h"
#include "gateway/skerry-dial.h"
#include "gateway/skerry-model-failure.h"
#include "gateway/skerry-model-request.h"
#include "gateway/skerry-wake-check.h"

#include <glib/gi18n.h>
#include <libsoup/soup.h>

/* Local servers are given words such as "ollama" for keys, which a model may well write. Those are masked only in
 * errors. */
#define SHORTEST_REAL_KEY 16
#define SHORTEST_MASKED_KEY 4
/* How much of an error reply is read for its cause. */
#define MAX_ERROR_BODY 16384

typedef struct
{
  SkerryAccount *account;
  SkerrySecretSource *secret_source;
  GUri *uri;
  char *path;
  char *key;
  char *keyring_problem;

  SkerryMeter *meter; /* NULL for a list of models, and for what passes only without a budget. */
  gboolean is_agents;
  gboolean may_fetch;
  gboolean is_recorded;
  GIOStream *server; /* While it waits for that. */

  SkerryModelReport *report; /* NULL once told, or if it is not to be. */
  SkerryModelResult result;
  GString *error_body;
} Call;

/* Fields that carry a key, could steer the request elsewhere, or could cut the response where a key is. */
static const char *const dropped_fields[] = {
  "Authorization", "X-Api-Key",  "X-Goog-Api-Key", "Api-Key", "Cookie",    "Forwarded", "X-Forwarded-",
  "X-Original-",   "X-Rewrite-", "X-Host",         "X-HTTP-", "X-Method-", "Range",     "If-Range",
};

static void
call_free (gpointer data)
{
  Call *call = data;

  skerry_account_free (call->account);
  g_clear_pointer (&call->uri, g_uri_unref);
  g_clear_object (&call->secret_source);
  g_clear_object (&call->meter);
  g_clear_object (&call->server);
  g_clear_object (&call->report);
  if (call->error_body != NULL)
    g_string_free (call->error_body, TRUE);
  g_free (call->path);
  g_free (call->key);
  g_free (call->keyring_problem);
  g_free (call);
}

static void
report (Call *call, SkerryModelOutcome outcome)
{
  g_autoptr (SkerryModelReport) report = g_steal_pointer (&call->report);

  if (report == NULL)
    return;
  call->result.outcome = outcome;
  call->result.provider = call->account->id;
  if (call->error_body != NULL)
    skerry_model_failure_classify (&call->result, call->error_body->str, g_get_real_time ());
  skerry_model_report_add (report, &call->result);
}

/* An error body that OpenAI's, Anthropic's and Google's clients all understand. They retry after a 5xx, and show other
 * errors at once. */
static void
refuse_in_json (SkerryHttpRequest *request, guint status, const char *message, gpointer user_data)
{
  g_autoptr (SkerryHttpHead) response = skerry_http_head_new_response (status);
  JsonObject *detail = skerry_json_new ("type", skerry_json_string ("skerry_error"), "status",
                                        skerry_json_string (soup_status_get_phrase (status)), "code",
                                        skerry_json_int (status), "message", skerry_json_string (message), NULL);
  g_autoptr (JsonObject) body =
      skerry_json_new ("type", skerry_json_string ("error"), "error", skerry_json_object (detail), NULL);
  g_autofree char *text = skerry_json_print (body);

  report (user_data, status == SOUP_STATUS_BAD_GATEWAY ? SKERRY_MODEL_CUT_OFF : SKERRY_MODEL_REFUSED);
  skerry_http_request_reply (request, response, "application/json", text);
}

static void
refuse_for_key (SkerryHttpRequest *request, const Call *call)
{
  const char *title = skerry_account_get_title (call->account);

  g_debug ("No key for provider %s: %s", call->account->id, call->keyring_problem ?: "none is stored");
  if (call->keyring_problem != NULL)
    skerry_http_request_refuse (request, SOUP_STATUS_UNAUTHORIZED, _ ("Skerry cannot read the API key for %s. %s"),
                                title, call->keyring_problem);
  else
    skerry_http_request_refuse (request, SOUP_STATUS_UNAUTHORIZED,
                                _ ("Skerry has no API key for %s. Edit the sandbox and enter one."), title);
}

static void
check_response (SkerryHttpRequest *request, SkerryHttpHead *response, gpointer user_data)
{
  Call *call = user_data;
  const char *address = skerry_account_get_base_url (call->account);
  gsize shortest = SOUP_STATUS_IS_SUCCESSFUL (response->status) ? SHORTEST_REAL_KEY : SHORTEST_MASKED_KEY;

  g_debug ("Provider %s answered with status %u", call->account->id, response->status);
  skerry_http_head_remove (response, "Set-Cookie");
  if (call->meter != NULL)
    skerry_meter_respond (call->meter, response);
  call->result.status = response->status;
  if (call->report != NULL && !SOUP_STATUS_IS_SUCCESSFUL (response->status))
    {
      call->result.retry_time = skerry_model_failure_get_retry_time (response, g_get_real_time ());
      call->error_body = g_string_new (NULL);
    }

  if (SOUP_STATUS_IS_REDIRECTION (response->status))
    skerry_http_request_refuse (
        request, SOUP_STATUS_BAD_REQUEST,
        _ ("%s redirects to another address, and a key is never sent on. Use the final address."), address);
  else if (call->key == NULL && response->status == SOUP_STATUS_UNAUTHORIZED)
    refuse_for_key (request, call);
  else if (call->key != NULL && skerry_http_head_is_compressed (response))
    skerry_http_request_refuse (request, SOUP_STATUS_BAD_REQUEST,
                                _ ("%s compressed its answer unasked, so Skerry cannot keep the key out of it."),
                                address);
  else if (call->key != NULL && strlen (call->key) >= shortest)
    skerry_http_request_mask (request, call->key);
}

static gboolean
receive (const guint8 **data, gsize *length, gboolean is_last, gpointer user_data)
{
  Call *call = user_data;

  if (call->meter == NULL)
    return TRUE;
  if (call->error_body != NULL)
    g_string_append_len (call->error_body, (const char *) *data,
                         (gssize) MIN (*length, MAX_ERROR_BODY - call->error_body->len));
  if (!skerry_meter_receive (call->meter, data, length, is_last))
    {
      report (call, SKERRY_MODEL_CUT_OFF);
      return FALSE;
    }

  const char *error = skerry_meter_get_error (call->meter);

  if (error != NULL && call->report != NULL)
    {
      skerry_model_failure_classify_in_stream (&call->result, error, g_get_real_time ());
      report (call, call->result.outcome);
    }
  /* A client may leave as soon as it has the last event. */
  else if (is_last || skerry_meter_saw_end (call->meter))
    report (call, SKERRY_MODEL_ANSWERED);
  return TRUE;
}

static void
gather (SkerryHttpRequest *request, GByteArray *body, gboolean is_whole, gpointer user_data)
{
  skerry_meter_gather (((Call *) user_data)->meter, body, is_whole);
}

static void
end (SkerryHttpRequest *request, gpointer user_data)
{
  Call *call = user_data;

  if (call->error_body != NULL || !skerry_http_request_was_left (request))
    report (call, SKERRY_MODEL_CUT_OFF);
  g_clear_object (&call->report);
  if (call->meter != NULL)
    skerry_meter_end (call->meter);
}

static void
add_key (SkerryHttpHead *head, const Call *call)
{
  g_autoptr (SoupMessageHeaders) fields = soup_message_headers_new (SOUP_MESSAGE_HEADERS_REQUEST);
  SoupMessageHeadersIter iter;
  const char *name;
  const char *value;

  skerry_provider_authorize (skerry_account_get_dialect (call->account), call->key, fields);
  soup_message_headers_iter_init (&iter, fields);
  while (soup_message_headers_iter_next (&iter, &name, &value))
    skerry_http_head_set (head, name, value);
}

/* The reservation is written while the connection is made, and the request waits for both. */
static void
forward_when_ready (SkerryHttpRequest *request, Call *call)
{
  if (call->server == NULL || (call->meter != NULL && !call->is_recorded))
    return;

  g_autoptr (GIOStream) server = g_steal_pointer (&call->server);
  g_autofree char *silence = g_strdup_printf (_ ("%s gave no answer."), skerry_account_get_base_url (call->account));

  skerry_wake_check_add (request, server);
  skerry_http_request_forward (request, server, silence);
}

static void
connected_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryHttpRequest) request = user_data;
  Call *call = skerry_http_request_get_user_data (request);
  SkerryHttpHead *head = skerry_http_request_get_head (request);
  const char *address = skerry_account_get_base_url (call->account);
  g_autoptr (GError) error = NULL;
  g_autoptr (GIOStream) server = skerry_dial_finish (result, &error);

  if (server == NULL)
    {
      g_debug ("Could not reach provider %s: %s", call->account->id, error->message);
      report (call, SKERRY_MODEL_UNREACHABLE);
      skerry_http_request_refuse (request, SOUP_STATUS_BAD_GATEWAY, _ ("Could not reach %s: %s"), address,
                                  error->message);
      return;
    }

  for (guint i = 0; i < G_N_ELEMENTS (dropped_fields); i++)
    skerry_http_head_remove (head, dropped_fields[i]);
  skerry_http_head_set (head, "Accept-Encoding", "identity");
  if (call->key != NULL)
    add_key (head, call);
  skerry_dial_address_request (result, head, call->path);
  call->server = g_steal_pointer (&server);
  forward_when_ready (request, call);
}

static void
dial (SkerryHttpRequest *request)
{
  Call *call = skerry_http_request_get_user_data (request);
  gboolean plain = g_str_equal (g_uri_get_scheme (call->uri), "http");
  int usual_port = plain ? SKERRY_HTTP_PORT : SKERRY_HTTPS_PORT;

  skerry_dial_async (plain ? SKERRY_DIAL_HTTP : SKERRY_DIAL_HTTPS, g_uri_get_host (call->uri),
                     g_uri_get_port (call->uri) > 0 ? g_uri_get_port (call->uri) : usual_port,
                     skerry_http_request_get_cancellable (request), connected_cb, g_object_ref (request));
}

static void
recorded_cb (SkerryHttpRequest *request)
{
  Call *call = skerry_http_request_get_user_data (request);

  call->is_recorded = TRUE;
  forward_when_ready (request, call);
}

static void
over_budget_cb (SkerryHttpRequest *request, const char *reason)
{
  report (skerry_http_request_get_user_data (request), SKERRY_MODEL_OVER_BUDGET);
  skerry_http_request_refuse (request, SOUP_STATUS_PAYMENT_REQUIRED, "%s", reason);
}

static void
pass (SkerryHttpRequest *request)
{
  static const SkerryMeterFuncs funcs = { dial, recorded_cb, over_budget_cb };
  Call *call = skerry_http_request_get_user_data (request);

  if (g_cancellable_is_cancelled (skerry_http_request_get_cancellable (request)))
    return;
  if (call->meter != NULL)
    skerry_meter_start (call->meter, request, call->is_agents, call->may_fetch, &funcs);
  else
    dial (request);
}

static void
secrets_found_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryHttpRequest) request = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (SkerrySecrets) secrets =
      skerry_secret_source_lookup_finish (SKERRY_SECRET_SOURCE (source), result, &error);

  if (secrets == NULL)
    skerry_http_request_refuse (request, SOUP_STATUS_FAILED_DEPENDENCY,
                                _ ("Skerry sent nothing to the model, because it cannot read the sensitive values that "
                                   "it must hide. %s"),
                                error->message);
  else if (!skerry_secrets_is_empty (secrets) &&
           skerry_http_head_is_compressed (skerry_http_request_get_head (request)))
    skerry_http_request_refuse (request, SOUP_STATUS_UNSUPPORTED_MEDIA_TYPE,
                                _ ("Skerry cannot hide sensitive values in a compressed request. Send it "
                                   "uncompressed."));
  else
    {
      skerry_http_request_mask_body (request, secrets, skerry_model_request_get_role);
      pass (request);
    }
}

static void
key_found_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryHttpRequest) request = user_data;
  Call *call = skerry_http_request_get_user_data (request);
  g_autoptr (GError) error = NULL;

  call->key = skerry_keyring_lookup_finish (SKERRY_KEYRING (source), result, &error);
  call->keyring_problem = error != NULL ? g_strdup (error->message) : NULL;
  if (call->key == NULL && skerry_account_needs_key (call->account))
    refuse_for_key (request, call);
  else if (call->secret_source != NULL)
    skerry_secret_source_lookup_async (call->secret_source, skerry_http_request_get_cancellable (request),
                                       secrets_found_cb, g_object_ref (request));
  else
    pass (request);
}

gboolean
skerry_model_route_path_is_safe (const char *rest)
{
  g_autofree char *path = g_strndup (rest, strcspn (rest, "?"));
  g_autofree char *decoded = g_uri_unescape_string (path, NULL);

  if (decoded == NULL || (path[0] != '\0' && path[0] != '/') || strchr (rest, '#') != NULL)
    return FALSE;
  return decoded[strspn (decoded, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "/-_.~:@+=,")] == '\0' &&
         strstr (decoded, "..") == NULL && strstr (decoded, "//") == NULL;
}

static const SkerryAccount *
find_account (GPtrArray *accounts, const char *id)
{
  for (guint i = 0; i < accounts->len; i++)
    if (g_str_equal (((SkerryAccount *) accounts->pdata[i])->id, id))
      return accounts->pdata[i];
  return NULL;
}

/* It can be forged, to no gain: at a limit the agent's request waits where another is refused, and neither passes. */
static gboolean
is_from_agent (const SkerryHttpHead *head, const char *user_agent)
{
  const char *key = skerry_http_head_get (head, "X-Api-Key") ?: skerry_http_head_get (head, "X-Goog-Api-Key");

  return user_agent != NULL && strstr (skerry_http_head_get (head, "User-Agent") ?: "", user_agent) != NULL &&
         g_str_has_suffix (key ?: skerry_http_head_get (head, "Authorization") ?: "", SKERRY_PLACEHOLDER_KEY);
}

/* Gives @call a meter if it needs one. Refuses what would get past the budget, and then returns FALSE. */
static gboolean
prepare_meter (SkerryHttpRequest *request, Call *call, const char *rest, const SkerryModelAccess *access)
{
  SkerryHttpHead *head = skerry_http_request_get_head (request);
  g_autofree char *model = NULL;
  gboolean streams;
  SkerryModelApi api = skerry_model_api_find (head->method, rest, &model, &streams);

  if (access->budget == NULL || (api == SKERRY_MODEL_API_FREE && g_str_equal (head->method, "GET")))
    return TRUE;
  if (api == SKERRY_MODEL_API_OTHER && skerry_budget_holds (access->budget))
    {
      skerry_http_request_refuse (request, SOUP_STATUS_FORBIDDEN,
                                  _ ("While a budget holds, only requests for a model’s replies, for token counts and "
                                     "for lists of models reach a provider. Skerry cannot tell what others cost."));
      return FALSE;
    }
  if (api == SKERRY_MODEL_API_OTHER)
    return TRUE;
  if (skerry_http_head_is_compressed (head) && skerry_budget_holds (access->budget))
    {
      skerry_http_request_refuse (request, SOUP_STATUS_UNSUPPORTED_MEDIA_TYPE,
                                  _ ("Skerry cannot keep a compressed request within the sandbox’s budget. Send it "
                                     "uncompressed."));
      return FALSE;
    }

  call->meter =
      skerry_meter_new (access->budget, call->account, api, model, streams,
                        access->session_field != NULL ? skerry_http_head_get (head, access->session_field) : NULL);
  call->may_fetch = access->may_fetch;
  call->is_agents = api != SKERRY_MODEL_API_FREE && is_from_agent (head, access->user_agent);
  if (call->is_agents)
    g_set_object (&call->report, access->report);
  return TRUE;
}

void
skerry_model_route_serve (SkerryHttpRequest *request, const char *path, const SkerryModelAccess *access)
{
  static const SkerryHttpHooks hooks = {
    .refuse = refuse_in_json,
    .respond = check_response,
    .gather = gather,
    .receive = receive,
    .end = end,
    .destroy = call_free,
  };
  SkerryHttpHead *head = skerry_http_request_get_head (request);
  const char *rest = path + strcspn (path, "/?");
  g_autofree char *id = g_strndup (path, rest - path);
  const SkerryAccount *account = find_account (access->accounts, id);
  Call *call = g_new0 (Call, 1);

  skerry_http_request_set_hooks (request, &hooks, call);
  if (account != NULL)
    rest = skerry_account_trim_path (account, rest);
  if (account != NULL)
    call->uri = g_uri_parse (skerry_account_get_base_url_for (account, rest),
                             G_URI_FLAGS_ENCODED | G_URI_FLAGS_SCHEME_NORMALIZE, NULL);

  if (call->uri == NULL)
    skerry_http_request_refuse (request, SOUP_STATUS_NOT_FOUND,
                                _ ("This sandbox does not have that provider. Edit the sandbox to add it."));
  else if (!skerry_model_route_path_is_safe (rest))
    skerry_http_request_refuse (request, SOUP_STATUS_BAD_REQUEST,
                                _ ("That path leads outside the provider’s address."));
  else if (!g_str_equal (head->method, "GET") && !g_str_equal (head->method, "POST"))
    skerry_http_request_refuse (request, SOUP_STATUS_METHOD_NOT_ALLOWED, _ ("Only GET and POST reach a provider."));
  /* A key could not be kept out of a WebSocket. After a 404, agents fall back to POST. */
  else if (skerry_http_head_get (head, "Upgrade") != NULL)
    skerry_http_request_refuse (request, SOUP_STATUS_NOT_FOUND, _ ("Only GET and POST reach a provider."));
  else
    {
      g_autofree char *key_name = skerry_account_dup_key_name (account);
      const char *base = g_uri_get_path (call->uri);

      skerry_catalog_updates_note_use (account);
      call->account = skerry_account_copy (account);
      g_set_object (&call->secret_source, access->secret_source);
      call->path = g_strconcat (base, g_str_equal (base, "/") && rest[0] == '/' ? rest + 1 : rest, NULL);
      if (prepare_meter (request, call, rest, access))
        skerry_keyring_lookup_async (access->keyring, access->owner, key_name,
                                     skerry_http_request_get_cancellable (request), key_found_cb,
                                     g_object_ref (request));
    }
}
