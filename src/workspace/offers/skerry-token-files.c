#include "workspace/offers/skerry-token-files.h"

#include "base/formats/skerry-formats.h"
#include "base/skerry-values.h"
#include "workspace/rules/skerry-tokens.h"

typedef struct
{
  const char *path;
  GPtrArray *found;
  GTree *sections; /* A section's name → a table of its settings, whose keys are in lower case. */
} Reader;

/* Whether it refers to a variable, or had bytes that are no text. */
static gboolean
is_unusable (const char *text)
{
  return text != NULL &&
         (strstr (text, "${") != NULL || strstr (text, "{{") != NULL || strstr (text, "\uFFFD") != NULL);
}

/* Whatever is missing or not valid is no offer. */
static void
offer (Reader *self, const SkerryTokenSettings *settings, const char *value)
{
  if (settings->address == NULL || value == NULL || is_unusable (settings->address) || is_unusable (settings->user) ||
      is_unusable (value))
    return;

  g_autoptr (SkerryToken) token = skerry_token_new (settings, NULL);
  g_autoptr (SkerryCredential) credential =
      token != NULL ? skerry_credential_new (token, value, self->path, NULL) : NULL;

  if (credential != NULL)
    skerry_credentials_put (self->found, credential);
}

/* A token can stand in a user name's place. Names are shown and stored, so then the whole login is the secret. */
static void
offer_login (Reader *self, const char *address, const char *user, const char *password)
{
  if (user == NULL || is_unusable (user) || is_unusable (password))
    return;

  gboolean has_password = password != NULL && *password != '\0';

  if (!skerry_tokens_look_random (user, user + strlen (user)) && g_strcmp0 (password, "x-oauth-basic") != 0)
    {
      if (has_password)
        offer (self, &(SkerryTokenSettings){ address, user, "basic" }, password);
      return;
    }

  g_autofree char *pair = g_strconcat (user, ":", password, NULL);
  g_autofree char *encoded = g_base64_encode ((const guchar *) pair, strlen (pair));
  g_autofree char *header = g_strconcat ("Basic ", encoded, NULL);

  offer (self, &(SkerryTokenSettings){ address, .kind = "plain" }, header);
}

static char *
decode_base64 (const char *text)
{
  g_autoptr (GBytes) bytes = text != NULL ? skerry_parse_base64 (text) : NULL;

  return bytes != NULL ? g_strndup (g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes)) : NULL;
}

/* @pair is `user:password`, plain or in Base64. It may be NULL. */
static void
offer_pair (Reader *self, const char *address, const char *pair)
{
  g_autofree char *plain = pair != NULL && strchr (pair, ':') != NULL ? g_strdup (pair) : decode_base64 (pair);
  char *password = plain;

  strsep (&password, ":");
  if (password != NULL)
    offer_login (self, address, plain, password);
}

/* @address, which may be NULL, with its scheme, host and port alone. */
static char *
dup_origin (const char *address)
{
  g_autoptr (GUri) uri = address != NULL ? g_uri_parse (address, G_URI_FLAGS_PARSE_RELAXED, NULL) : NULL;

  if (uri == NULL || g_uri_get_host (uri) == NULL)
    return NULL;
  return g_uri_join (G_URI_FLAGS_NONE, g_uri_get_scheme (uri), NULL, g_uri_get_host (uri), g_uri_get_port (uri), "",
                     NULL, NULL);
}

/* Logins in addresses, on lines that are no comments. */
static void
read_addresses (Reader *self, GStrv lines, gboolean with_path)
{
  g_autoptr (GRegex) form = g_regex_new ("https://([^\\s/:\"']++)(?::([^\\s/\"']*))?@([^\\s/@\"']++)([^\\s\"'#;]*+)"
                                         "|https://([^\\s/:\"'@]++)@([^\\s/@\"']++)([^\\s\"'#;]*+)",
                                         G_REGEX_CASELESS, 0, NULL);

  for (char **line = lines; *line != NULL; line++)
    {
      const char *text = *line + strspn (*line, " \t");
      g_autoptr (GMatchInfo) match = NULL;

      if (*text == '#' || *text == ';')
        continue;
      for (g_regex_match (form, text, 0, &match); g_match_info_matches (match); g_match_info_next (match, NULL))
        {
          g_autofree char *escaped_user = g_match_info_expand_references (match, "\\1\\5", NULL);
          g_autofree char *escaped_password = g_match_info_expand_references (match, "\\2", NULL);
          g_autofree char *address =
              g_match_info_expand_references (match, with_path ? "\\3\\4\\6\\7" : "\\3\\6", NULL);
          g_autofree char *user = g_uri_unescape_string (escaped_user, NULL);
          g_autofree char *password = g_uri_unescape_string (escaped_password, NULL);

          offer_login (self, address, user ?: escaped_user, password ?: escaped_password);
        }
    }
}

static void
set (Reader *self, const char *section, const char *key, const char *value)
{
  GHashTable *settings = g_tree_lookup (self->sections, section);

  if (settings == NULL)
    {
      settings = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
      g_tree_insert (self->sections, g_strdup (section), settings);
    }
  g_hash_table_insert (settings, g_ascii_strdown (key, -1), g_strdup (value));
}

static const char *
get (Reader *self, const char *section, const char *key)
{
  GHashTable *settings = g_tree_lookup (self->sections, section);

  return settings != NULL ? g_hash_table_lookup (settings, key) : NULL;
}

/* npm writes `key=value` and Yarn 1 `key value`, each with or without quotes. A key may begin with a registry. */
static void
read_npm (Reader *self, GStrv lines)
{
  g_autoptr (GRegex) form = g_regex_new ("^\\s*+\"?(?:((?:https:)?//[^\\s\"=]*):)?(\\w++)\"?(?:\\s*+=\\s*+|\\s++)"
                                         "(?|\"([^\"]*+)\"|'([^']*+)'|([^\\s;#]*+))",
                                         0, 0, NULL);

  for (char **line = lines; *line != NULL; line++)
    {
      g_autoptr (GMatchInfo) match = NULL;
      g_auto (GStrv) parts = g_regex_match (form, *line, 0, &match) ? g_match_info_fetch_all (match) : NULL;

      if (parts != NULL)
        set (self, parts[1], parts[2], parts[3]);
    }

  read_addresses (self, lines, TRUE);
  for (GTreeNode *node = g_tree_node_first (self->sections); node != NULL; node = g_tree_node_next (node))
    {
      const char *section = g_tree_node_key (node);
      const char *address = *section != '\0' ? section : get (self, "", "registry");
      g_autofree char *password = decode_base64 (get (self, section, "_password"));

      if (password != NULL)
        offer_login (self, address, get (self, section, "username"), password);
      offer_pair (self, address, get (self, section, "_auth"));
      offer (self, &(SkerryTokenSettings){ address }, get (self, section, "_authtoken"));
    }
}

/* Takes the block style in which Yarn writes its settings. A section's name is the keys above it, a line each. */
static void
parse_yaml (Reader *self, GStrv lines)
{
  g_autoptr (GRegex) form = g_regex_new ("^( *+)(?|\"([^\"]*+)\"|'([^']*+)'|([^\\s#]\\S*)) *:(?:\\s++|$)"
                                         "(?|\"([^\"]*+)\"|'([^']*+)'|(?!#)(\\S*+)|())",
                                         0, 0, NULL);
  g_autofree char *outer = NULL;
  g_autofree char *inner = NULL;
  gsize inner_indent = 0;

  for (char **line = lines; *line != NULL; line++)
    {
      g_autoptr (GMatchInfo) match = NULL;
      g_auto (GStrv) parts = g_regex_match (form, *line, 0, &match) ? g_match_info_fetch_all (match) : NULL;

      if (parts == NULL)
        continue;

      gsize indent = strlen (parts[1]);
      gboolean is_folded = (*parts[3] == '>' || *parts[3] == '|') && line[1] != NULL;
      g_autofree char *value = g_strstrip (g_strdup (is_folded ? line[1] : parts[3]));

      if (indent == 0)
        {
          set (self, "", parts[2], value);
          skerry_take_string (&outer, g_strdup (parts[2]));
          g_clear_pointer (&inner, g_free);
        }
      else if (inner == NULL || indent <= inner_indent)
        {
          skerry_take_string (&inner, g_strconcat (outer ?: "", "\n", parts[2], NULL));
          inner_indent = indent;
        }
      else
        set (self, inner, parts[2], value);
    }
}

static void
read_yarn (Reader *self, GStrv lines)
{
  parse_yaml (self, lines);
  for (GTreeNode *node = g_tree_node_first (self->sections); node != NULL; node = g_tree_node_next (node))
    {
      const char *section = g_tree_node_key (node);
      const char *address = get (self, section, "npmregistryserver") ?: get (self, "", "npmregistryserver");

      if (g_str_has_prefix (section, "npmRegistries\n"))
        address = strchr (section, '\n') + 1;
      offer_pair (self, address, get (self, section, "npmauthident"));
      offer (self, &(SkerryTokenSettings){ address }, get (self, section, "npmauthtoken"));
    }
}

/* Its addresses are for uploads, and the same host has downloads elsewhere. */
static void
read_pypirc (Reader *self, GStrv lines)
{
  g_autofree char *section = g_strdup ("");

  for (char **line = lines; *line != NULL; line++)
    {
      char *value = g_strstrip (*line);

      if (*value == '[')
        {
          skerry_take_string (&section, g_strdup (value));
          continue;
        }

      char *key = strsep (&value, "=:");

      if (value != NULL)
        set (self, section, g_strstrip (key), g_strstrip (value));
    }

  for (GTreeNode *node = g_tree_node_first (self->sections); node != NULL; node = g_tree_node_next (node))
    {
      const char *name = g_tree_node_key (node);
      g_autofree char *origin = dup_origin (get (self, name, "repository"));

      offer_login (self, origin, get (self, name, "username") ?: "__token__", get (self, name, "password"));
    }
}

static GPtrArray *
split_netrc (GStrv lines)
{
  g_autoptr (GRegex) form = g_regex_new ("(?|\"((?:[^\"\\\\]++|\\\\.)*+)\"|(\\S++))", 0, 0, NULL);
  GPtrArray *words = g_ptr_array_new_with_free_func (g_free);
  gboolean in_macro = FALSE;

  for (char **line = lines; *line != NULL; line++)
    {
      const char *text = g_strstrip (*line);
      g_autoptr (GMatchInfo) match = NULL;

      in_macro = *text != '\0' && (in_macro || g_str_has_prefix (text, "macdef"));
      if (in_macro || *text == '#')
        continue;
      for (g_regex_match (form, text, 0, &match); g_match_info_matches (match); g_match_info_next (match, NULL))
        {
          g_autofree char *whole = g_match_info_fetch (match, 0);
          g_autofree char *word = g_match_info_fetch (match, 1);
          gboolean is_quoted = strlen (whole) > strlen (word);

          g_ptr_array_add (words, is_quoted ? g_strcompress (word) : g_steal_pointer (&word));
        }
    }
  return words;
}

/* The entry `default` is for every host, so it is no offer. */
static void
read_netrc (Reader *self, GStrv lines)
{
  g_autoptr (GPtrArray) words = split_netrc (lines);
  const char *machine = NULL;

  for (guint i = 0; i + 1 < words->len; i++)
    {
      const char *word = words->pdata[i];

      if (g_ascii_strcasecmp (word, "default") == 0)
        machine = NULL;
      else if (g_ascii_strcasecmp (word, "machine") == 0)
        machine = words->pdata[++i];
      else if (machine != NULL &&
               g_regex_match_simple ("^(login|password|account)$", word, G_REGEX_CASELESS | G_REGEX_RAW, 0))
        set (self, machine, word, words->pdata[++i]);
    }

  for (GTreeNode *node = g_tree_node_first (self->sections); node != NULL; node = g_tree_node_next (node))
    {
      const char *host = g_tree_node_key (node);

      offer_login (self, host, get (self, host, "login") ?: "", get (self, host, "password"));
    }
}

static void
read_git (Reader *self, GStrv lines)
{
  read_addresses (self, lines, TRUE);
}

/* pip sends an index's login to all of its host. */
static void
read_pip (Reader *self, GStrv lines)
{
  read_addresses (self, lines, FALSE);
}

typedef void (*ReadFunc) (Reader *self, GStrv lines);

static ReadFunc
find_format (const char *path)
{
  static const struct
  {
    const char *ending;
    ReadFunc read;
  } formats[] = {
    { "/.npmrc", read_npm },     { "/.yarnrc", read_npm },    { "/.yarnrc.yml", read_yarn },
    { "/.pypirc", read_pypirc }, { "/pip.conf", read_pip },   { "/.netrc", read_netrc },
    { "/_netrc", read_netrc },   { ".git/config", read_git }, { "/.git-credentials", read_git },
  };
  g_autofree char *rooted = g_strconcat ("/", path, NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    if (g_str_has_suffix (rooted, formats[i].ending))
      return formats[i].read;
  return NULL;
}

gboolean
skerry_token_files_knows (const char *path)
{
  return find_format (path) != NULL;
}

static int
compare_names (gconstpointer a, gconstpointer b, gpointer user_data)
{
  return strcmp (a, b);
}

void
skerry_token_files_read (const char *path, GBytes *content, GPtrArray *found)
{
  g_autoptr (GTree) sections = g_tree_new_full (compare_names, NULL, g_free, (GDestroyNotify) g_hash_table_unref);
  g_autofree char *text = skerry_text_decode (content);
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);
  g_autofree char *shown = g_utf8_make_valid (path, -1);
  ReadFunc read = find_format (path);

  if (read != NULL)
    read (&(Reader){ shown, found, sections }, lines);
}
