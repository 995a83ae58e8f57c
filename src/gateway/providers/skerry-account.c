#include "config.h"

#include "gateway/providers/skerry-account.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "gateway/guard/skerry-address.h"

#define MAX_ADDRESS_LENGTH 2048
#define MAX_KEY_LENGTH 8192
#define MAX_MODELS 200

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

/* Text copied from a web page brings no-break and zero-width spaces along. Nothing left gives NULL. */
static void
trim (char **text)
{
  g_autofree char *typed = g_steal_pointer (text);
  g_autofree char *valid = g_utf8_make_valid (typed != NULL ? typed : "", -1);
  const char *start = NULL;
  const char *end = NULL;

  for (const char *at = valid; *at != '\0'; at = g_utf8_next_char (at))
    {
      gunichar character = g_utf8_get_char (at);

      if (g_unichar_isspace (character) || g_unichar_type (character) == G_UNICODE_FORMAT)
        continue;
      start = start != NULL ? start : at;
      end = g_utf8_next_char (at);
    }
  if (start != NULL)
    *text = g_strndup (start, end - start);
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

gboolean
skerry_account_check_address (SkerryAccount *self, GError **error)
{
  const SkerryProvider *provider = skerry_provider_find (self->id);
  g_autoptr (GRegex) ending = g_regex_new ("(/chat/completions)?/*$", G_REGEX_DEFAULT, G_REGEX_MATCH_DEFAULT, NULL);
  g_autoptr (GUri) uri = NULL;
  g_autofree char *host = NULL;
  g_autofree char *path = NULL;
  int port;

  trim (&self->base_url);
  if (self->base_url == NULL)
    return provider != NULL ||
           skerry_fail (error, SKERRY_ERROR_INVALID,
                        _ ("The provider “%s” needs an address, such as http://localhost:11434/v1."), self->id);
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
  if (provider != NULL && g_str_equal (self->base_url, provider->base_url))
    g_clear_pointer (&self->base_url, g_free);
  return TRUE;
}

gboolean
skerry_account_check_models (SkerryAccount *self, GError **error)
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
      /* The agent expands {env:…} and {file:…} in its configuration. */
      if (!matches ("^[^\\p{Cc}{}]{1,256}$", model))
        return skerry_fail (error, SKERRY_ERROR_INVALID,
                            _ ("A model’s name is one line of at most 256 characters, without braces."));
      g_ptr_array_add (models, g_steal_pointer (&model));
    }
  if (models->len == 0 && skerry_provider_find (self->id) == NULL)
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("The provider “%s” needs the name of a model."), self->id);

  g_strfreev (self->models);
  self->models = models->len > 0 ? g_strdupv ((GStrv) models->pdata) : g_new0 (char *, 1);
  return TRUE;
}

gboolean
skerry_account_check_key (SkerryAccount *self, GError **error)
{
  trim (&self->key);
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
  return check_id (self, error) && skerry_account_check_address (self, error) &&
         skerry_account_check_models (self, error) && skerry_account_check_key (self, error);
}

const char *
skerry_account_get_title (const SkerryAccount *self)
{
  const SkerryProvider *provider = skerry_provider_find (self->id);

  return provider != NULL ? provider->title : self->id;
}

const char *
skerry_account_get_base_url (const SkerryAccount *self)
{
  const SkerryProvider *provider = skerry_provider_find (self->id);

  return self->base_url == NULL && provider != NULL ? provider->base_url : self->base_url;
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
