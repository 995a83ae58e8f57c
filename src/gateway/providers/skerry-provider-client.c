#include "config.h"

#include "gateway/providers/skerry-provider-client.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "base/skerry-values.h"
#include "gateway/providers/skerry-download.h"

#define MAX_REPLY_SIZE (8 << 20)

void
skerry_provider_reply_clear (SkerryProviderReply *reply)
{
  g_clear_pointer (&reply->body, json_node_unref);
  reply->status = 0;
}

JsonObject *
skerry_provider_reply_get_object (const SkerryProviderReply *reply)
{
  return SOUP_STATUS_IS_SUCCESSFUL (reply->status) ? skerry_json_as_object (reply->body) : NULL;
}

static JsonArray *
get_list (const SkerryProviderReply *reply)
{
  JsonObject *body = skerry_json_as_object (reply->body);

  if (!SOUP_STATUS_IS_SUCCESSFUL (reply->status))
    return NULL;
  return skerry_json_get_array (body, "data")     ?:
         skerry_json_get_array (body, "models")   ?:
                                                    skerry_json_as_array (reply->body);
}

static const char *
get_name (JsonObject *entry)
{
  const char *name = skerry_json_get_string (entry, "name");

  /* Google's list has no "id". */
  if (name != NULL && g_str_has_prefix (name, "models/"))
    name += strlen ("models/");
  return skerry_json_get_string (entry, "id") ?: name;
}

GStrv
skerry_provider_reply_dup_models (const SkerryProviderReply *reply)
{
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();
  JsonArray *list = get_list (reply);

  /* Ollama without models sends null for the list. */
  if (list == NULL && g_strcmp0 (skerry_json_get_string (skerry_provider_reply_get_object (reply), "object"), "list"))
    return NULL;

  for (guint i = 0; i < skerry_json_length (list); i++)
    {
      const char *name = get_name (skerry_json_object_at (list, i));

      if (name != NULL && skerry_is_model_name (name))
        g_strv_builder_add (names, name);
    }
  return g_strv_builder_end (names);
}

JsonObject *
skerry_provider_reply_find_model (const SkerryProviderReply *reply, const char *model)
{
  JsonArray *list = get_list (reply);
  /* Ollama adds this to a name without a tag. */
  g_autofree char *tagged = g_strconcat (model, ":latest", NULL);

  for (guint i = 0; i < skerry_json_length (list); i++)
    {
      const char *name = get_name (skerry_json_object_at (list, i));

      if (name != NULL && (g_ascii_strcasecmp (name, model) == 0 || g_ascii_strcasecmp (name, tagged) == 0))
        return skerry_json_object_at (list, i);
    }
  return NULL;
}

const char *
skerry_models_choose (GStrv models)
{
  for (char **model = models; model != NULL && *model != NULL; model++)
    if (!g_regex_match_simple ("embed|rerank|minilm|\\bbge-|whisper", *model, G_REGEX_CASELESS, G_REGEX_MATCH_DEFAULT))
      return *model;
  return NULL;
}

gboolean
skerry_provider_ask (const SkerryAccount *account, const char *url, JsonObject *body, guint seconds,
                     SkerryProviderReply *reply, GCancellable *cancellable, GError **error)
{
  const char *address = skerry_account_get_base_url (account);
  g_autoptr (SoupMessage) message = soup_message_new (body != NULL ? "POST" : "GET", url);
  g_autofree char *session = g_uuid_string_random ();
  g_autoptr (GBytes) answer = NULL;
  g_autoptr (GError) cause = NULL;
  SoupMessageHeaders *fields;

  skerry_provider_reply_clear (reply);
  if (message == NULL)
    return skerry_fail (error, SKERRY_ERROR_FAILED,
                        _ ("A provider’s address is a web address, such as http://localhost:11434/v1."));

  fields = soup_message_get_request_headers (message);
  soup_message_add_flags (message, SOUP_MESSAGE_NO_REDIRECT);
  soup_message_headers_replace (fields, "anthropic-version", "2023-06-01");
  /* OpenCode Go refuses a request without one. */
  if (g_str_equal (account->id, "opencode-go"))
    soup_message_headers_replace (fields, "x-opencode-session", session);
  if (account->key != NULL)
    skerry_provider_authorize (skerry_account_get_dialect (account), account->key, fields);
  if (body != NULL)
    {
      char *text = skerry_json_print (body);
      g_autoptr (GBytes) bytes = g_bytes_new_take (text, strlen (text));

      soup_message_set_request_body_from_bytes (message, "application/json", bytes);
    }

  answer = skerry_download (message, MAX_REPLY_SIZE, seconds, cancellable, &cause);
  if (g_error_matches (cause, SKERRY_ERROR, SKERRY_ERROR_TOO_LARGE))
    return skerry_fail (error, SKERRY_ERROR_TOO_LARGE, _ ("The answer from %s is too large."), address);
  if (answer == NULL)
    return skerry_fail (error, SKERRY_ERROR_UNAVAILABLE, _ ("Could not reach %s: %s"), address, cause->message);
  if (SOUP_STATUS_IS_REDIRECTION (soup_message_get_status (message)))
    return skerry_fail (error, SKERRY_ERROR_FAILED,
                        _ ("%s redirects to another address, and a key is never sent on. Use the final address."),
                        address);

  reply->status = soup_message_get_status (message);
  if (g_bytes_get_size (answer) > 0)
    reply->body = skerry_json_parse (g_bytes_get_data (answer, NULL), (gssize) g_bytes_get_size (answer), NULL);
  return TRUE;
}

gboolean
skerry_provider_ask_models (const SkerryAccount *account, guint seconds, SkerryProviderReply *reply,
                            GCancellable *cancellable, GError **error)
{
  static const char *const paths[] = {
    [SKERRY_PROVIDER_OPENAI] = "/models",
    [SKERRY_PROVIDER_ANTHROPIC] = "/models?limit=1000",
    [SKERRY_PROVIDER_GOOGLE] = "/models?pageSize=1000",
  };
  g_autofree char *url =
      g_strconcat (skerry_account_get_base_url (account), paths[skerry_account_get_dialect (account)], NULL);

  return skerry_provider_ask (account, url, NULL, seconds, reply, cancellable, error);
}

/* How sure it is that the models are where @reply came from: 2 for their list, and 1 for asking for a key. */
static int
rate_address (const SkerryProviderReply *reply)
{
  g_auto (GStrv) models = skerry_provider_reply_dup_models (reply);

  return models != NULL ? 2 : reply->status == SOUP_STATUS_UNAUTHORIZED;
}

gboolean
skerry_provider_locate_models (SkerryAccount *account, guint seconds, SkerryProviderReply *reply,
                               GCancellable *cancellable, GError **error)
{
  g_autoptr (SkerryAccount) other = skerry_account_copy (account);
  g_auto (SkerryProviderReply) second = { 0 };
  g_autoptr (GError) cause = NULL;
  gboolean answered = skerry_provider_ask_models (account, seconds, reply, cancellable, &cause);

  if (skerry_account_add_version (other) && rate_address (reply) < 2 &&
      !g_error_matches (cause, SKERRY_ERROR, SKERRY_ERROR_UNAVAILABLE) &&
      skerry_provider_ask_models (other, seconds, &second, cancellable, NULL) &&
      rate_address (&second) > rate_address (reply))
    {
      skerry_take_string (&account->base_url, g_steal_pointer (&other->base_url));
      skerry_provider_reply_clear (reply);
      *reply = (SkerryProviderReply){ second.status, g_steal_pointer (&second.body) };
      return TRUE;
    }
  if (!answered)
    g_propagate_error (error, g_steal_pointer (&cause));
  return answered;
}
