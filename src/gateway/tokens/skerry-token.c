#include "config.h"

#include "gateway/tokens/skerry-token.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "gateway/guard/skerry-host-pattern.h"

#define MAX_ADDRESS 1024
#define MAX_BARE_HOST 24
#define MAX_VALUE 16384
/* GitHub asks for this name beside an app's token. With any other token, it and GitLab ignore the name. */
#define GIT_USER "x-access-token"

struct _SkerryToken
{
  GObject parent_instance;

  char *address;
  char *host;
  guint16 port;
  char *path;
  char *user;
  char *header; /* NULL for Authorization. */
  SkerryTokenKind kind;
  gboolean read_only;
};

static const char *const kinds[] = {
  [SKERRY_TOKEN_BEARER] = "bearer",
  [SKERRY_TOKEN_BASIC] = "basic",
  [SKERRY_TOKEN_PLAIN] = "plain",
};

G_DEFINE_FINAL_TYPE (SkerryToken, skerry_token, G_TYPE_OBJECT)

static void
skerry_token_finalize (GObject *object)
{
  SkerryToken *self = SKERRY_TOKEN (object);

  g_free (self->address);
  g_free (self->host);
  g_free (self->path);
  g_free (self->user);
  g_free (self->header);
  G_OBJECT_CLASS (skerry_token_parent_class)->finalize (object);
}

static void
skerry_token_class_init (SkerryTokenClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_token_finalize;
}

static void
skerry_token_init (SkerryToken *self)
{
}

static gboolean
has_control_character (const char *text)
{
  for (; *text != '\0'; text++)
    if (g_ascii_iscntrl (*text))
      return TRUE;
  return FALSE;
}

/* Takes off what copying brings along: white space of any kind, invisible marks, and quotes. @text is UTF-8. */
static char *
dup_trimmed (const char *text)
{
  g_autoptr (GRegex) edges =
      g_regex_new ("^[\\s\\p{Z}\\p{Cf}]*(?:[\"'`“‘](.*)[\"'`”’]|(.*?))[\\s\\p{Z}\\p{Cf}]*$", G_REGEX_DOTALL, 0, NULL);

  return g_regex_replace (edges, text, -1, 0, "\\1\\2", 0, NULL) ?: g_strdup (text);
}

/* The decoded path of @target, or NULL if a server might take it for another path than it seems to be. */
static char *
decode_path (const char *target)
{
  g_autofree char *path = g_uri_unescape_segment (target, target + strcspn (target, "?#"), NULL);

  if (path == NULL || !g_utf8_validate (path, -1, NULL) || has_control_character (path) ||
      g_regex_match_simple ("/\\.\\.?(/|;|$)|[\\\\%]", path, 0, 0))
    return NULL;
  return g_steal_pointer (&path);
}

static gboolean
set_address (SkerryToken *self, const char *typed, GError **error)
{
  /* The alternatives are `git@host:path`, and any other address with an optional scheme and user. */
  g_autoptr (GRegex) form = g_regex_new ("^(?J)(?:[\\w.-]+@(?<host>[^\\s/:@]+):(?![0-9]+(?:/|$))(?<path>[^\\s@]*)"
                                         "|(?:(?:(?<scheme>[a-z+]+):)?//)?(?:(?<user>[^\\s/]*)@)?"
                                         "(?<host>[^\\s/?#@]+)(?<path>[/?#]\\S*)?)$",
                                         G_REGEX_CASELESS | G_REGEX_DUPNAMES, 0, NULL);
  g_autofree char *text = dup_trimmed (typed);
  g_autoptr (GMatchInfo) match = NULL;

  /* The text is left out of these messages, since it may be the token, typed in the wrong place. */
  if (*text == '\0')
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("A token needs a host, such as github.com."));
  if (!g_regex_match (form, text, 0, &match))
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("That is not a host or a web address."));

  g_autofree char *scheme = g_match_info_fetch_named (match, "scheme") ?: g_strdup ("");
  g_autofree char *user = g_match_info_fetch_named (match, "user") ?: g_strdup ("");
  g_autofree char *authority = g_match_info_fetch_named (match, "host");
  g_autofree char *rest = g_match_info_fetch_named (match, "path") ?: g_strdup ("");
  g_autofree char *target = g_strconcat ("/", rest + strspn (rest, "/"), NULL);
  gboolean is_ssh = g_regex_match_simple ("ssh$", scheme, G_REGEX_CASELESS, 0);

  if (*scheme != '\0' && !is_ssh && !g_regex_match_simple ("(^|\\+)https$", scheme, G_REGEX_CASELESS, 0))
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("A token is sent only over HTTPS."));
  if (strchr (user, ':') != NULL)
    return skerry_fail (error, SKERRY_ERROR_INVALID,
                        _ ("The address has a password in it. Give the address and the token apart."));
  if (strchr (authority, '*') != NULL)
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("A token is for one host, so its address cannot have a “*”."));

  self->port = SKERRY_HTTPS_PORT;
  self->host = skerry_host_parse (authority, &self->port);
  /* A long word without a dot is more likely the token, which must not be stored as an address. */
  if (self->host == NULL || (strpbrk (self->host, ".:") == NULL && strlen (self->host) > MAX_BARE_HOST))
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("That is not a host or a web address."));
  if (is_ssh)
    self->port = SKERRY_HTTPS_PORT;

  g_autofree char *path = decode_path (target);
  /* A repository is reached with and without `.git`, and `.npmrc` puts a colon after the path. */
  g_autoptr (GRegex) ending = g_regex_new ("(?:\\.git|[/:])+$", 0, 0, NULL);
  g_autofree char *host = skerry_host_format (self->host, self->port == SKERRY_HTTPS_PORT ? 0 : self->port);

  if (path == NULL || strchr (path, '=') != NULL)
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("The path of a token cannot have “..”, “=”, “%%” or “\\”."));
  self->path = g_regex_replace_literal (ending, path, -1, 0, "", 0, NULL);

  g_autofree char *escaped = g_uri_escape_string (self->path, G_URI_RESERVED_CHARS_ALLOWED_IN_PATH, FALSE);

  self->address = g_strconcat (host, escaped, NULL);
  return TRUE;
}

static gboolean
set_kind (SkerryToken *self, const char *user, const char *kind, GError **error)
{
  self->user = dup_trimmed (user ?: "");
  if (has_control_character (self->user) || strchr (self->user, ':') != NULL)
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("A user name cannot have a colon or a line break."));
  if (*self->user == '\0')
    g_clear_pointer (&self->user, g_free);

  self->kind = self->user != NULL ? SKERRY_TOKEN_BASIC : SKERRY_TOKEN_BEARER;
  if (kind == NULL)
    return TRUE;
  for (self->kind = 0; self->kind < G_N_ELEMENTS (kinds); self->kind++)
    if (g_ascii_strcasecmp (kind, kinds[self->kind]) == 0)
      return self->user == NULL || self->kind == SKERRY_TOKEN_BASIC ||
             skerry_fail (error, SKERRY_ERROR_INVALID, _ ("Only a token of the kind “basic” has a user name."));
  return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("The kind of a token is “bearer”, “basic” or “plain”."));
}

static gboolean
set_header (SkerryToken *self, const char *header, GError **error)
{
  /* These say where a request goes and where it ends. */
  const char *reserved =
      "^(Host|Connection|Keep-Alive|Upgrade|TE|Trailer|Expect|(Content|Transfer|Accept|Proxy)(-.*)?)$";

  if (header == NULL || *header == '\0' || g_ascii_strcasecmp (header, "Authorization") == 0)
    return TRUE;
  if (!g_regex_match_simple ("^[A-Za-z][A-Za-z0-9_-]{0,63}$", header, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0) ||
      g_regex_match_simple (reserved, header, G_REGEX_CASELESS, 0))
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("That is not the name of a header that can carry a token."));
  if (self->kind == SKERRY_TOKEN_BASIC)
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("A token in another header has no user name."));
  self->header = g_strdup (header);
  self->kind = SKERRY_TOKEN_PLAIN;
  return TRUE;
}

static gboolean
is_short_text (const char *text)
{
  return text == NULL || (strlen (text) <= MAX_ADDRESS && g_utf8_validate (text, -1, NULL));
}

SkerryToken *
skerry_token_new (const SkerryTokenSettings *settings, GError **error)
{
  g_autoptr (SkerryToken) self = g_object_new (SKERRY_TYPE_TOKEN, NULL);

  if (!is_short_text (settings->address) || !is_short_text (settings->user))
    {
      skerry_fail (error, SKERRY_ERROR_INVALID, _ ("A token’s address and user name must be text of at most %d bytes."),
                   MAX_ADDRESS);
      return NULL;
    }
  self->read_only = !settings->writable;
  if (!set_address (self, settings->address ?: "", error) || !set_kind (self, settings->user, settings->kind, error))
    return NULL;
  return set_header (self, settings->header, error) ? g_steal_pointer (&self) : NULL;
}

SkerryToken *
skerry_token_copy (SkerryToken *self, gboolean read_only)
{
  return skerry_token_new (&(SkerryTokenSettings){ self->address, self->user, kinds[self->kind], !read_only,
                                                   self->header },
                           NULL);
}

SkerryToken *
skerry_token_from_json (JsonObject *object, GError **error)
{
  SkerryTokenSettings settings = {
    .address = skerry_json_get_string (object, "address"),
    .user = skerry_json_get_string (object, "user"),
    .kind = skerry_json_get_string (object, "kind"),
    .writable = !skerry_json_get_boolean (object, "readOnly", TRUE),
    .header = skerry_json_get_string (object, "header"),
  };

  return skerry_token_new (&settings, error);
}

JsonObject *
skerry_token_to_json (SkerryToken *self)
{
  return skerry_json_new ("address", skerry_json_string (self->address), "user", skerry_json_string (self->user),
                          "kind", skerry_json_string (kinds[self->kind]), "readOnly",
                          skerry_json_boolean (self->read_only), "header", skerry_json_string (self->header), NULL);
}

const char *
skerry_token_get_address (SkerryToken *self)
{
  return self->address;
}

const char *
skerry_token_get_host (SkerryToken *self)
{
  return self->host;
}

guint16
skerry_token_get_port (SkerryToken *self)
{
  return self->port;
}

const char *
skerry_token_get_path (SkerryToken *self)
{
  return self->path;
}

const char *
skerry_token_get_user (SkerryToken *self)
{
  return self->user;
}

SkerryTokenKind
skerry_token_get_kind (SkerryToken *self)
{
  return self->kind;
}

const char *
skerry_token_get_header (SkerryToken *self)
{
  return self->header ?: "Authorization";
}

gboolean
skerry_token_get_read_only (SkerryToken *self)
{
  return self->read_only;
}

gboolean
skerry_token_covers (SkerryToken *self, const char *target)
{
  if (*self->path == '\0')
    return TRUE;

  g_autofree char *path = decode_path (target);

  if (path == NULL || !g_str_has_prefix (path, self->path))
    return FALSE;

  const char *rest = path + strlen (self->path);

  if (g_str_has_prefix (rest, ".git"))
    rest += strlen (".git");
  return *rest == '\0' || *rest == '/';
}

/* The last is how Go asks a code host where a module's repository is. */
static gboolean
is_for_git (const char *target)
{
  return g_regex_match_simple ("^[^?]*/(info/refs|git-(upload|receive)-pack|info/lfs/[^?]*)(\\?|$)|[?&]go-get=1$",
                               target, G_REGEX_RAW, 0);
}

char *
skerry_token_dup_authorization (SkerryToken *self, const char *value, const char *target)
{
  if (self->kind == SKERRY_TOKEN_PLAIN)
    return g_strdup (value);
  if (self->kind == SKERRY_TOKEN_BEARER && !is_for_git (target))
    return g_strconcat ("Bearer ", value, NULL);

  g_autofree char *pair =
      g_strconcat (self->kind == SKERRY_TOKEN_BASIC ? self->user ?: "" : GIT_USER, ":", value, NULL);
  g_autofree char *encoded = g_base64_encode ((const guchar *) pair, strlen (pair));

  return g_strconcat ("Basic ", encoded, NULL);
}

static gboolean
check_value (SkerryToken *self, const char *value, GError **error)
{
  if (*value == '\0')
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("The token is empty."));
  if (has_control_character (value))
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("A token is one line. Paste only the token."));
  if (g_regex_match_simple ("^\\$(\\{.*\\}|[A-Z_][A-Z0-9_]*)$", value, 0, 0))
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("That is the name of a variable. Paste the token itself."));
  if (self->kind != SKERRY_TOKEN_BASIC && !g_str_is_ascii (value))
    return skerry_fail (error, SKERRY_ERROR_INVALID,
                        _ ("The token has a character that no token has, such as “…” or “•”. Copy all of it again."));
  if (self->kind == SKERRY_TOKEN_BEARER && strchr (value, ' ') != NULL)
    return skerry_fail (error, SKERRY_ERROR_INVALID,
                        _ ("The token has a space in it. If it is a password, give its user name too."));
  return TRUE;
}

char *
skerry_token_parse_value (SkerryToken *self, const char *text, GError **error)
{
  static const char *const labels[] = {
    [SKERRY_TOKEN_BEARER] = "^(?:(?:Authorization:\\s*)?(?:Bearer|token)\\s+|(?://\\S+:)?_authToken\\s*=\\s*"
                            "|npmAuthToken:\\s*|(?:export\\s+)?\\w*TOKEN=(?=[^=]))",
    [SKERRY_TOKEN_BASIC] = "^(?!)", /* A password can begin with anything. */
    [SKERRY_TOKEN_PLAIN] = "^Authorization:\\s*",
  };

  if (strlen (text) > MAX_VALUE || !g_utf8_validate (text, -1, NULL))
    {
      skerry_fail (error, SKERRY_ERROR_INVALID, _ ("A token must be text of at most %d bytes."), MAX_VALUE);
      return NULL;
    }

  g_autoptr (GRegex) label = g_regex_new (labels[self->kind], G_REGEX_CASELESS, 0, NULL);
  g_autofree char *trimmed = dup_trimmed (text);
  g_autofree char *bare = g_regex_replace_literal (label, trimmed, -1, 0, "", 0, NULL);
  g_autofree char *value = dup_trimmed (bare);

  return check_value (self, value, error) ? g_steal_pointer (&value) : NULL;
}
