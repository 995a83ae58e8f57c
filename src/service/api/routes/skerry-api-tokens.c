#include "config.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "service/api/routes/skerry-api-routes.h"

/* Those of the sandbox or profile that the route names, or NULL after refusing the request. */
static SkerryTokens *
find_tokens (SkerryApiRequest *request)
{
  const char *id = skerry_json_get_string (request->body, "profile");

  if (request->sandbox != NULL)
    {
      SkerryTokens *tokens = skerry_sandbox_get_tokens (request->sandbox);

      if (tokens == NULL)
        skerry_api_request_refuse (request, SKERRY_API_CONFLICT, _ ("Another program made this container."));
      return tokens;
    }

  SkerryProfile *profile = skerry_profiles_find (skerry_service_get_profiles (request->service), id);

  if (profile == NULL)
    skerry_api_request_refuse (request, SKERRY_API_NOT_FOUND, _ ("There is no profile “%s”."), id);
  return profile != NULL ? skerry_profile_get_tokens (profile) : NULL;
}

/* Only the gateway adds tokens, and only a guarded network goes through it. */
static gboolean
is_guarded (SkerryApiRequest *request)
{
  if (request->sandbox != NULL)
    return skerry_sandbox_get_spec (request->sandbox)->network == SKERRY_NETWORK_GUARDED;

  g_autoptr (SkerryProfileSnapshot) profile =
      skerry_profiles_dup_snapshot (skerry_service_get_profiles (request->service),
                                    skerry_json_get_string (request->body, "profile"), NULL);

  return profile != NULL && profile->network == SKERRY_NETWORK_GUARDED && profile->host_folder == NULL;
}

static JsonNode *
describe (SkerryTokens *tokens)
{
  JsonArray *list = json_array_new ();

  for (guint i = 0; tokens != NULL && i < g_list_model_get_n_items (G_LIST_MODEL (tokens)); i++)
    {
      g_autoptr (SkerryToken) token = g_list_model_get_item (G_LIST_MODEL (tokens), i);

      json_array_add_object_element (list, skerry_token_to_json (token));
    }
  return skerry_json_array (list);
}

void
skerry_api_list_tokens (SkerryApiRequest *request)
{
  SkerryTokens *tokens = find_tokens (request);

  if (tokens != NULL)
    skerry_api_request_reply (request, SKERRY_API_OK,
                              skerry_json_object (skerry_json_new ("tokens", describe (tokens), "inherited",
                                                                   describe (skerry_tokens_get_inherited (tokens)),
                                                                   "inUse", skerry_json_boolean (is_guarded (request)),
                                                                   NULL)));
}

static void
changed_cb (GObject *tokens, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryApiRequest) request = user_data;
  g_autoptr (GError) error = NULL;

  if (!skerry_tokens_change_finish (SKERRY_TOKENS (tokens), result, &error))
    skerry_api_request_fail (request, error);
  else if (!skerry_api_request_is_answered (request))
    skerry_api_list_tokens (request);
}

/* Looks in the sandbox's project, or for a profile in the body's. */
static void
find_offers (SkerryApiRequest *request, GAsyncReadyCallback callback)
{
  const char *profile = request->sandbox == NULL ? skerry_json_get_string (request->body, "profile") : NULL;
  const char *project = request->sandbox != NULL ? skerry_sandbox_get_project (request->sandbox) : NULL;

  if (project != NULL || skerry_api_request_require_string (request, "project", &project))
    skerry_sandboxes_find_tokens_async (skerry_service_get_sandboxes (request->service), profile, request->sandbox,
                                        project, request->cancellable, callback, g_object_ref (request));
}

JsonNode *
skerry_api_describe_token_offers (GPtrArray *offers)
{
  JsonArray *list = json_array_new ();

  for (guint i = 0; i < offers->len; i++)
    {
      const SkerryCredential *offer = offers->pdata[i];
      JsonObject *object = skerry_token_to_json (offer->token);

      json_object_set_string_member (object, "foundIn", offer->found_in);
      json_array_add_object_element (list, object);
    }
  return skerry_json_array (list);
}

static void
offers_found_cb (GObject *sandboxes, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryApiRequest) request = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) offers = skerry_sandboxes_find_tokens_finish (SKERRY_SANDBOXES (sandboxes), result, &error);

  if (offers == NULL)
    skerry_api_request_fail (request, error);
  else
    skerry_api_request_reply (request, SKERRY_API_OK,
                              skerry_json_object (
                                  skerry_json_new ("offers", skerry_api_describe_token_offers (offers), NULL)));
}

void
skerry_api_list_token_offers (SkerryApiRequest *request)
{
  if (find_tokens (request) != NULL)
    find_offers (request, offers_found_cb);
}

/* NULL after refusing the request. */
static SkerryToken *
read_token (SkerryApiRequest *request)
{
  SkerryTokenSettings settings = { 0 };
  gboolean read_only = TRUE;
  g_autoptr (GError) error = NULL;

  if (!skerry_api_request_require_string (request, "address", &settings.address) ||
      !skerry_api_request_read_string (request, "user", &settings.user) ||
      !skerry_api_request_read_string (request, "kind", &settings.kind) ||
      !skerry_api_request_read_string (request, "header", &settings.header) ||
      !skerry_api_request_read_boolean (request, "readOnly", &read_only))
    return NULL;
  settings.writable = !read_only;

  SkerryToken *token = skerry_token_new (&settings, &error);

  if (token == NULL)
    skerry_api_request_fail (request, error);
  return token;
}

/* The file may have changed since the user saw the offer, so it must still be for the address that they agreed to. */
static void
take_offer (SkerryApiRequest *request, GPtrArray *offers)
{
  SkerryTokens *tokens = find_tokens (request);
  g_autoptr (SkerryToken) wanted = tokens != NULL ? read_token (request) : NULL;

  if (wanted == NULL)
    return;

  const char *file = skerry_json_get_string (request->body, "foundIn");
  const SkerryCredential *offer = skerry_credentials_find (offers, skerry_token_get_address (wanted));

  if (offer == NULL || !g_str_equal (offer->found_in, file))
    {
      skerry_api_request_refuse (request, SKERRY_API_NOT_FOUND, _ ("%s has no token for %s."), file,
                                 skerry_token_get_address (wanted));
      return;
    }

  g_autoptr (SkerryToken) token = skerry_token_copy (offer->token, skerry_token_get_read_only (wanted));

  skerry_tokens_set_async (tokens, token, offer->value, changed_cb, g_object_ref (request));
}

static void
offer_found_cb (GObject *sandboxes, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (SkerryApiRequest) request = user_data;
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) offers = skerry_sandboxes_find_tokens_finish (SKERRY_SANDBOXES (sandboxes), result, &error);

  if (offers == NULL)
    skerry_api_request_fail (request, error);
  else if (!skerry_api_request_is_answered (request))
    take_offer (request, offers);
}

void
skerry_api_put_token (SkerryApiRequest *request)
{
  SkerryTokens *tokens = find_tokens (request);
  g_autoptr (SkerryToken) token = tokens != NULL ? read_token (request) : NULL;
  const char *value = NULL;
  const char *file = NULL;

  if (token == NULL || !skerry_api_request_read_string (request, "value", &value) ||
      !skerry_api_request_read_string (request, "foundIn", &file))
    return;

  /* An empty value is a mistake, such as a variable that is not set, and must not pass for keeping the old one. */
  value = skerry_json_get_string (request->body, "value");
  skerry_api_request_set_stake (request, SKERRY_API_STAKE_ANSWER);
  if (file != NULL && value != NULL)
    skerry_api_request_refuse (request, SKERRY_API_INVALID, _ ("Give either “value” or “foundIn”"));
  else if (file != NULL)
    find_offers (request, offer_found_cb);
  else
    skerry_tokens_set_async (tokens, token, value, changed_cb, g_object_ref (request));
}

void
skerry_api_delete_token (SkerryApiRequest *request)
{
  SkerryTokens *tokens = find_tokens (request);
  const char *address = NULL;

  if (tokens != NULL && skerry_api_request_require_string (request, "address", &address))
    skerry_tokens_remove_async (tokens, address, changed_cb, g_object_ref (request));
}

gboolean
skerry_api_read_first_tokens (JsonObject *body, SkerrySpec *spec, GError **error)
{
  JsonArray *list = skerry_json_get_array (body, "tokens");

  if (list == NULL && skerry_json_get (body, "tokens") != NULL && !json_object_get_null_member (body, "tokens"))
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("“tokens” must be a list"));
  for (guint i = 0; i < skerry_json_length (list); i++)
    {
      JsonObject *object = skerry_json_object_at (list, i);
      g_autoptr (SkerryToken) token = skerry_token_from_json (object, error);
      g_autoptr (SkerryCredential) credential =
          token != NULL ? skerry_credential_new (token, skerry_json_get_string (object, "value") ?: "", NULL, error)
                        : NULL;

      if (credential == NULL)
        return FALSE;
      skerry_credentials_put (spec->tokens, credential);
    }
  return TRUE;
}
