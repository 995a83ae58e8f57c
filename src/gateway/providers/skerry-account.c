#include "config.h"

#include "gateway/providers/skerry-account.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-values.h"
#include "gateway/guard/skerry-address.h"
#include "gateway/providers/skerry-model-table.h"

#define MAX_ADDRESS_LENGTH 2048
#define MAX_KEY_LENGTH 8192
#define MAX_MODELS 200
/* People copy the address of a request from an example. */
#define REQUEST_PATH \
  "(/chat/completions|/responses|(?<=/v1)/(messages|models|completions)|/api/(chat|generate|tags))?/*$"

SkerryAccount *
skerry_account_new (const char *id)
{
  SkerryAccount *self = g_new0 (SkerryAccount, 1);

  self->id = g_strdup (id);
  self->models = g_new0 (char *, 1);
  return self;
}

SkerryAccount *
skerry_account_copy (const SkerryAccount *self)
{
  SkerryAccount *copy = g_new0 (SkerryAccount, 1);

  copy->id = g_strdup (self->id);
  copy->base_url = g_strdup (self->base_url);
  copy->models = g_strdupv (self->models);
  copy->key = g_strdup (self->key);
  copy->context_size = self->context_size;
  copy->no_images = self->no_images;
  return copy;
}

void
skerry_account_free (SkerryAccount *self)
{
  if (self == NULL)
    return;
  g_free (self->id);
  g_free (self->base_url);
  g_strfreev (self->models);
  g_free (self->key);
  g_free (self);
}

/* Nothing left gives NULL. */
static void
trim (char **text)
{
  skerry_take_string (text, skerry_trim_pasted (*text));
}

static void
unwrap (char **text)
{
  skerry_take_string (text, skerry_unwrap_pasted (*text));
}

static gboolean
matches (const char *pattern, const char *text)
{
  return g_regex_match_simple (pattern, text, G_REGEX_DOLLAR_ENDONLY, G_REGEX_MATCH_DEFAULT);
}

static gboolean
check_id (SkerryAccount *self, GError **error)
{
  trim (&self->id);
  if (self->id == NULL)
    self->id = g_strdup ("");
  for (char *at = self->id; *at != '\0'; at++)
    *at = g_ascii_tolower (*at);

  if (!matches ("^[a-z0-9][a-z0-9_.-]{0,63}$", self->id))
    return skerry_fail (error, SKERRY_ERROR_INVALID,
                        _ ("A provider’s ID starts with a letter or digit, and has at most 64 letters, digits, dots, "
                           "dashes and underscores."));

  /* With an address, any ID is the user's own name for a server, and its key is kept under that. */
  unwrap (&self->base_url);
  if (self->base_url == NULL)
    skerry_take_string (&self->id, g_strdup (skerry_provider_resolve_alias (self->id)));
  return TRUE;
}

/* Without a scheme, a key goes in the clear only to this computer. */
static GUri *
parse_address (const char *text)
{
  const GUriFlags flags = G_URI_FLAGS_ENCODED | G_URI_FLAGS_SCHEME_NORMALIZE;
  g_autofree char *plain = g_strconcat ("http://", text, NULL);
  g_autofree char *secure = g_strconcat ("https://", text, NULL);
  g_autoptr (GUri) guess = NULL;

  if (strstr (text, "://") != NULL)
    return g_uri_parse (text, flags, NULL);
  guess = g_uri_parse (plain, flags, NULL);
  if (guess != NULL && skerry_host_is_loopback (g_uri_get_host (guess)))
    return g_steal_pointer (&guess);
  return g_uri_parse (secure, flags, NULL);
}

static gboolean
check_without_address (SkerryAccount *self, GError **error)
{
  const char *sign_in = skerry_provider_get_sign_in_title (self->id);

  if (g_str_equal (self->id, SKERRY_OLLAMA_ID))
    self->base_url = g_strdup (SKERRY_OLLAMA_ADDRESS);
  else if (sign_in != NULL)
    return skerry_fail (error, SKERRY_ERROR_INVALID,
                        _ ("%s needs a sign-in, which Skerry cannot keep outside the sandbox. Leave the provider “%s” "
                           "out, then run “skerry attach” and type /connect."),
                        sign_in, self->id);
  else if (skerry_provider_find (self->id) == NULL)
    return skerry_fail (error, SKERRY_ERROR_INVALID,
                        _ ("The provider “%s” needs an address, such as http://localhost:11434/v1."), self->id);
  return TRUE;
}

/* With its version or without. */
static gboolean
is_own_address (const SkerryProvider *provider, const char *address)
{
  return provider != NULL && g_str_has_prefix (provider->base_url, address) &&
         matches ("^(/v1(beta)?)?$", provider->base_url + strlen (address));
}

gboolean
skerry_account_check_address (SkerryAccount *self, GError **error)
{
  const SkerryProvider *provider = skerry_provider_find (self->id);
  g_autoptr (GRegex) ending = g_regex_new (REQUEST_PATH, G_REGEX_DEFAULT, G_REGEX_MATCH_DEFAULT, NULL);
  g_autoptr (GUri) uri = NULL;
  g_autofree char *host = NULL;
  g_autofree char *path = NULL;
  int port;

  unwrap (&self->base_url);
  if (self->base_url == NULL)
    return check_without_address (self, error);
  if (strlen (self->base_url) > MAX_ADDRESS_LENGTH)
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("A provider’s address has at most %d characters."),
                        MAX_ADDRESS_LENGTH);

  if (matches ("^[^\\x00-\\x20\\x7f]+$", self->base_url))
    uri = parse_address (self->base_url);
  if (uri == NULL || !matches ("^https?$", g_uri_get_scheme (uri)) || g_uri_get_port (uri) == 0 ||
      !matches ("^[A-Za-z0-9_.:-]+$", g_uri_get_host (uri) ?: ""))
    return skerry_fail (error, SKERRY_ERROR_INVALID,
                        _ ("A provider’s address is a web address, such as http://localhost:11434/v1."));
  /* An address is stored and shown unencrypted, so refuse the parts of one that commonly hold secrets. */
  if (g_uri_get_userinfo (uri) != NULL || g_uri_get_query (uri) != NULL || g_uri_get_fragment (uri) != NULL)
    return skerry_fail (error, SKERRY_ERROR_INVALID,
                        _ ("A provider’s address cannot hold a user name, a password, “?” or “#”."));

  host = g_ascii_strdown (g_uri_get_host (uri), -1);
  path = g_regex_replace_literal (ending, g_uri_get_path (uri), -1, 0, "", G_REGEX_MATCH_DEFAULT, NULL);
  port = g_uri_get_port (uri) == (g_str_equal (g_uri_get_scheme (uri), "https") ? 443 : 80) ? -1 : g_uri_get_port (uri);
  g_free (self->base_url);
  self->base_url = g_uri_join (G_URI_FLAGS_ENCODED, g_uri_get_scheme (uri), NULL, host, port, path, NULL, NULL);
  if (is_own_address (provider, self->base_url))
    g_clear_pointer (&self->base_url, g_free);
  return TRUE;
}

gboolean
skerry_is_model_name (const char *text)
{
  /* The agent expands {env:…} and {file:…} in its configuration. */
  return g_utf8_validate (text, -1, NULL) && matches ("^[^\\p{Cc}{}]{1,256}$", text);
}

gboolean
skerry_account_tidy_models (SkerryAccount *self, GError **error)
{
  g_autoptr (GPtrArray) models = g_ptr_array_new_null_terminated (0, g_free, TRUE);

  if (g_strv_length (self->models) > MAX_MODELS)
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("A provider has at most %d models."), MAX_MODELS);

  for (char **typed = self->models; *typed != NULL; typed++)
    {
      g_autofree char *model = g_strdup (*typed);

      trim (&model);
      if (model == NULL || g_ptr_array_find_with_equal_func (models, model, g_str_equal, NULL))
        continue;
      if (!skerry_is_model_name (model))
        return skerry_fail (error, SKERRY_ERROR_INVALID,
                            _ ("A model’s name is one line of at most 256 characters, without braces."));
      g_ptr_array_add (models, g_steal_pointer (&model));
    }

  g_strfreev (self->models);
  self->models = models->len > 0 ? g_strdupv ((GStrv) models->pdata) : g_new0 (char *, 1);
  return TRUE;
}

gboolean
skerry_account_check_models (SkerryAccount *self, GError **error)
{
  if (!skerry_account_tidy_models (self, error))
    return FALSE;
  return skerry_account_get_default_model (self) != NULL ||
         skerry_fail (error, SKERRY_ERROR_INVALID, _ ("The provider “%s” needs the name of a model."), self->id);
}

gboolean
skerry_account_check_context_size (SkerryAccount *self, GError **error)
{
  if (self->context_size == 0 ||
      (self->context_size >= SKERRY_MIN_CONTEXT_SIZE && self->context_size <= SKERRY_MAX_TOKEN_COUNT))
    return TRUE;
  return skerry_fail (error, SKERRY_ERROR_INVALID,
                      _ ("A context size is between 16,000 and 1,000 million tokens. Write it like 64000 or 64k."));
}

gboolean
skerry_account_check_key (SkerryAccount *self, GError **error)
{
  unwrap (&self->key);
  if (self->key == NULL)
    return TRUE;
  if (strlen (self->key) > MAX_KEY_LENGTH)
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("An API key has at most %d characters."), MAX_KEY_LENGTH);
  if (!matches ("^[!-~]+$", self->key))
    return skerry_fail (error, SKERRY_ERROR_INVALID,
                        _ ("An API key has no spaces, line breaks or accents. Copy it again, by itself."));
  return TRUE;
}

gboolean
skerry_account_check (SkerryAccount *self, GError **error)
{
  if (!check_id (self, error) || !skerry_account_check_address (self, error))
    return FALSE;
  if (!(g_str_equal (self->id, SKERRY_OLLAMA_ID) ? skerry_account_tidy_models : skerry_account_check_models) (self,
                                                                                                              error))
    return FALSE;
  return skerry_account_check_context_size (self, error) && skerry_account_check_key (self, error);
}

gboolean
skerry_account_fail_without_models (const SkerryAccount *self, GError **error)
{
  if (g_str_equal (self->id, SKERRY_OLLAMA_ID) || strstr (skerry_account_get_base_url (self), ":11434") != NULL)
    return skerry_fail (error, SKERRY_ERROR_FAILED,
                        _ ("Ollama is running, but has no model to chat with yet. Download one, for example with "
                           "“ollama pull qwen3-coder”."));
  return skerry_fail (error, SKERRY_ERROR_FAILED, _ ("The provider answers, but has no models."));
}

gboolean
skerry_account_add_version (SkerryAccount *self)
{
  const char *version = skerry_account_get_dialect (self) == SKERRY_PROVIDER_GOOGLE ? "/v1beta" : "/v1";

  if (self->base_url == NULL || matches ("//.*/v[0-9]+[a-z0-9]*(/|$)", self->base_url))
    return FALSE;
  skerry_take_string (&self->base_url, g_strconcat (self->base_url, version, NULL));
  return TRUE;
}

const char *
skerry_account_get_title (const SkerryAccount *self)
{
  const SkerryProvider *provider = skerry_provider_find (self->id);

  if (provider != NULL)
    return provider->title;
  return g_str_equal (self->id, SKERRY_OLLAMA_ID) ? "Ollama" : self->id;
}

const char *
skerry_account_get_base_url (const SkerryAccount *self)
{
  const SkerryProvider *provider = skerry_provider_find (self->id);

  return self->base_url == NULL && provider != NULL ? provider->base_url : self->base_url;
}

const char *
skerry_account_trim_path (const SkerryAccount *self, const char *path)
{
  const SkerryProvider *provider = skerry_provider_find (self->id);
  const char *prefix = provider != NULL ? provider->library_prefix : NULL;

  return prefix != NULL && g_str_has_prefix (path, prefix) && path[strlen (prefix)] == '/' ? path + strlen (prefix)
                                                                                           : path;
}

const char *
skerry_account_get_base_url_for (const SkerryAccount *self, const char *path)
{
  const SkerryProvider *provider = self->base_url == NULL ? skerry_provider_find (self->id) : NULL;

  if (provider != NULL && provider->messages_url != NULL && g_str_has_prefix (path, "/messages"))
    return provider->messages_url;
  if (provider != NULL && provider->gemini_url != NULL && g_str_has_prefix (path, "/models/"))
    return provider->gemini_url;
  return skerry_account_get_base_url (self);
}

const SkerryProvider *
skerry_account_get_priced_provider (const SkerryAccount *self)
{
  return skerry_provider_find (self->id) ?: skerry_provider_find_at (self->base_url);
}

const char *
skerry_account_get_default_model (const SkerryAccount *self)
{
  const SkerryProvider *provider = skerry_provider_find (self->id);

  return self->models[0] == NULL && provider != NULL ? provider->default_model : self->models[0];
}

SkerryProviderDialect
skerry_account_get_dialect (const SkerryAccount *self)
{
  const SkerryProvider *provider = skerry_provider_find (self->id);

  return provider != NULL ? provider->dialect : SKERRY_PROVIDER_OPENAI;
}

gboolean
skerry_account_needs_key (const SkerryAccount *self)
{
  return self->base_url == NULL;
}

char *
skerry_account_dup_key_name (const SkerryAccount *self)
{
  return g_strjoin (" ", self->id, skerry_account_get_base_url (self), NULL);
}
