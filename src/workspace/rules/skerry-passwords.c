#include "workspace/rules/skerry-passwords.h"

#include "workspace/rules/skerry-tokens.h"

/* No search for a key or a value goes further, so that one long line cannot take quadratic time. */
#define MAX_KEY 64
#define MAX_LOGIN 512
#define MAX_FIRST_LOOK 512
/* In a script of variables, a plain value of this length counts as a secret whatever its name. */
#define MIN_VARIABLE_SECRET 12

typedef struct
{
  const char *ending; /* Of the key, in lower case and without separators. */
  gboolean only_in_settings;
} Key;

static const Key keys[] = {
  { "password" },   { "passwd" },          { "passphrase" },    { "secret" },
  { "token" },      { "apikey" },          { "accesskey" },     { "accountkey" },
  { "authkey" },    { "authorization" },   { "encryptionkey" }, { "licensekey" },
  { "masterkey" },  { "privatekey" },      { "secretkey" },     { "secretkeybase" },
  { "signingkey" }, { "clientkeydata" },   { "dbpass" },        { "pwd" },
  { "auth", TRUE }, { "authident", TRUE }, { "bearer", TRUE },  { "credentials", TRUE },
  { "key", TRUE },  { "master", TRUE },    { "pass", TRUE },    { "salt", TRUE },
};

typedef struct
{
  const char *text;
  const char *limit;
  SkerryNameKind kind;
  GArray *cuts;
} Search;

typedef struct
{
  const char *start;
  const char *end;
  gboolean is_quoted;
} Value;

static gboolean
is_settings (const Search *search)
{
  return search->kind != SKERRY_NAME_ORDINARY;
}

static inline gboolean
is_one_of (char c, const char *set)
{
  for (; *set != '\0'; set++)
    if (*set == c)
      return TRUE;
  return FALSE;
}

static gboolean
starts_with (const char *start, const char *end, const char *text)
{
  return (gsize) (end - start) >= strlen (text) && g_ascii_strncasecmp (start, text, strlen (text)) == 0;
}

static const char *
skip (const Search *search, const char *c, const char *set)
{
  while (c < search->limit && is_one_of (*c, set))
    c++;
  return c;
}

static const char *
find_line_start (const Search *search, const char *c)
{
  const char *newline = memrchr (search->text, '\n', c - search->text);

  return newline != NULL ? newline + 1 : search->text;
}

static const char *
find_line_end (const Search *search, const char *c)
{
  return (const char *) memchr (c, '\n', search->limit - c) ?: search->limit;
}

static gboolean
ends_with_key (const char *first, const char *end, const char *ending)
{
  for (const char *wanted = ending + strlen (ending); wanted > ending; wanted--)
    {
      if (end > first && is_one_of (end[-1], "_-."))
        end--;
      if (end == first || (*--end | 0x20) != wanted[-1])
        return FALSE;
    }
  return TRUE;
}

/* Whether the text before @end is a key for a secret. */
static gboolean
follows_secret_key (const Search *search, const char *end)
{
  const char *first = end - MIN (end - search->text, MAX_KEY);

  while (end > first && is_one_of (end[-1], " \t\"']"))
    end--;
  /* The last letters of the keys above. */
  if (end == first || !is_one_of (end[-1] | 0x20, "adehnrsty"))
    return FALSE;
  /* .NET names every library by one of these. */
  if ((end[-1] | 0x20) == 'n' && ends_with_key (first, end, "publickeytoken"))
    return FALSE;

  for (const Key *key = keys; key < keys + G_N_ELEMENTS (keys); key++)
    if ((!key->only_in_settings || is_settings (search)) && ends_with_key (first, end, key->ending))
      return TRUE;
  return FALSE;
}

static Value
read_whole_value (const Search *search, const char *c, gboolean is_element)
{
  const char *start = skip (search, c, is_element && is_settings (search) ? " \t\r\n" : " \t");
  const char *limit = search->limit;
  const char *end = start;

  if (start < limit && is_one_of (*start, "\"'") && !is_element)
    {
      for (end++; end < limit && *end != *start && *end != '\n'; end++)
        end += *end == '\\' && end + 1 < limit && end[1] != '\n';
      return (Value){ start + 1, end, TRUE };
    }
  if (is_element && starts_with (start, limit, "<![CDATA["))
    return (Value){ start + 9, (const char *) memmem (start, limit - start, "]]>", 3) ?: limit, TRUE };

  while (end < limit && !is_one_of (*end, !is_settings (search) ? " \t\r\n<;&\"'`," : is_element ? "<" : "\r\n"))
    end++;
  while (end > start && g_ascii_isspace (end[-1]))
    end--;
  return (Value){ start, end, is_element };
}

/* Without the scheme of an Authorization header, which is no part of the secret. */
static Value
read_value (const Search *search, const char *c, gboolean is_element)
{
  static const char *const schemes[] = { "Bearer ", "Basic ", "Token " };
  Value value = read_whole_value (search, c, is_element);

  for (gsize i = 0; i < G_N_ELEMENTS (schemes) && value.is_quoted; i++)
    if (starts_with (value.start, value.end, schemes[i]))
      value.start += strlen (schemes[i]);
  return value;
}

/* Whether it is a switch, opens a section, or says where the secret is instead of being it. */
static gboolean
is_harmless (Value value)
{
  static const char *const words[] = { "true", "false", "null", "none", "yes", "no", "{", "[", "{}", "[]" };
  static const char *const references[] = { "${",         "$(",        "{{",     "<%", "{env:",
                                            "os.environ", "os.getenv", "getenv", "~/", "./" };
  const char *end = value.end - (value.end > value.start && value.end[-1] == ',');
  gsize length = end - value.start;
  const char *c = value.start + 1;

  if (length == 0)
    return TRUE;
  for (gsize i = 0; i < G_N_ELEMENTS (words); i++)
    if (length == strlen (words[i]) && starts_with (value.start, end, words[i]))
      return TRUE;
  for (gsize i = 0; i < G_N_ELEMENTS (references); i++)
    if (starts_with (value.start, end, references[i]))
      return TRUE;

  while (c < end && (g_ascii_isupper (*c) || g_ascii_isdigit (*c) || *c == '_'))
    c++;
  return is_one_of (*value.start, "$%") && length > 2 && (c == end || (*c == '%' && c + 1 == end));
}

/* A value goes on in YAML's block after "|" or ">", in TOML's triple quotes, and after a last backslash. */
static void
include_further_lines (const Search *search, const char *separator, Value *value)
{
  const char *start = value->start;

  if (value->is_quoted)
    {
      if (start == value->end && search->limit - start >= 2 && start[0] == start[-1] && start[1] == start[-1])
        {
          value->start += 2;
          value->end = (const char *) memmem (start + 2, search->limit - start - 2, start - 1, 3) ?: search->limit;
        }
    }
  else if (*separator == ':' && start < value->end && value->end - start <= 3 && is_one_of (*start, "|>"))
    {
      const char *line = find_line_start (search, separator);
      gssize indent = skip (search, line, " ") - line;

      for (line = find_line_end (search, start);
           line < search->limit && skip (search, line + 1, " ") - line > indent + 1;)
        value->end = line = find_line_end (search, line + 1);
    }
  else
    while (value->end > start && value->end[-1] == '\\' && find_line_end (search, value->end) < search->limit)
      {
        value->end = find_line_end (search, find_line_end (search, value->end) + 1);
        value->end -= value->end[-1] == '\r';
      }
}

/* Returns where the search goes on, which is past all that it read. */
static const char *
cut_setting (const Search *search, const char *separator, const char *after)
{
  Value value = read_value (search, after, *separator == '>');

  include_further_lines (search, separator, &value);
  if (search->kind != SKERRY_NAME_SETTINGS_LINES)
    {
      skerry_cuts_add (search->cuts, value.start, value.end, *separator == ':' && !value.is_quoted ? "\"\"" : "");
      return value.end - 1;
    }

  const char *end = find_line_end (search, value.end);

  skerry_cuts_add (search->cuts, find_line_start (search, separator), end + (end < search->limit), "");
  return end - 1;
}

/* Bundler's keys are the names of hosts, and Composer has sections of them. */
static gboolean
follows_host_key (const Search *search, const char *separator, Value value)
{
  const char *first = separator - MIN (separator - search->text, MAX_KEY);
  const char *key = separator;

  while (key > first && !is_one_of (key[-1], " \t\n{,"))
    key--;
  if (starts_with (key, separator, "BUNDLE_"))
    return memmem (key, separator - key, "__", 2) != NULL && !starts_with (key, separator, "BUNDLE_BUILD__") &&
           !starts_with (key, separator, "BUNDLE_MIRROR__") && !starts_with (key, separator, "BUNDLE_LOCAL__") &&
           !starts_with (key, separator, "BUNDLE_GEM__");
  return *key == '"' && memchr (key, '.', separator - key) != NULL && value.is_quoted &&
         skerry_tokens_look_random (value.start, value.end);
}

static gboolean
is_long_variable (const char *separator, Value value)
{
  gsize length = value.end - value.start;

  return *separator == '=' && length >= MIN_VARIABLE_SECRET && !is_one_of (*value.start, "/.") &&
         memchr (value.start, '$', length) == NULL && memmem (value.start, length, "://", 3) == NULL;
}

/* Without quotes it may be code, as in "PrivateKey: testP256PrivateKey". */
static gboolean
may_be_name (Value value)
{
  static const char *const words[] = { "key", "token", "secret", "pass" };
  gboolean has_digit = FALSE;

  if (value.is_quoted)
    return FALSE;
  for (const char *c = value.start; c < value.end; c++)
    {
      has_digit |= g_ascii_isdigit (*c);
      for (gsize i = 0; i < G_N_ELEMENTS (words); i++)
        if (starts_with (c, value.end, words[i]))
          return TRUE;
    }
  return !has_digit;
}

/* @separator stands between a key and its value, which starts at @after. Returns where the search goes on. */
static const char *
look_at_setting (const Search *search, const char *separator, const char *after)
{
  /* NuGet writes <add key="Password" value="…" />. */
  gboolean is_attribute = separator - search->text >= 6 && starts_with (separator - 6, separator, " value");
  gboolean is_secret = follows_secret_key (search, is_attribute ? separator - 6 : separator);

  if (!is_secret && !is_settings (search))
    return separator;

  /* The same element names its key in an attribute of that name. */
  if (separator - search->text >= 8 && starts_with (separator - 8, separator, "<add key"))
    return separator;

  /* Only so much is read of a value until it is known to be a secret. */
  Search nearby = *search;

  nearby.limit = after + MIN (search->limit - after, MAX_FIRST_LOOK);

  Value value = read_value (&nearby, after, *separator == '>');

  if (!is_settings (search))
    {
      if (!skerry_tokens_look_random (value.start, value.end) || may_be_name (value))
        return separator;
      value = read_value (search, after, *separator == '>');
      skerry_cuts_add (search->cuts, value.start, value.end, SKERRY_HIDDEN_MARK);
      return value.end - 1;
    }

  include_further_lines (&nearby, separator, &value);
  if (is_harmless (value) || (!value.is_quoted && starts_with (value.start, value.end, "{\"")))
    return separator;
  if (is_secret || (*separator == ':' && follows_host_key (search, separator, value)) ||
      (search->kind == SKERRY_NAME_VARIABLES && is_long_variable (separator, value)))
    return cut_setting (search, separator, after);
  return separator;
}

/* @start follows the "://". */
static void
look_at_address (const Search *search, const char *start)
{
  const char *limit = start + MIN (search->limit - start, MAX_LOGIN);
  const char *at = NULL;

  for (const char *c = start; c < limit && !is_one_of (*c, "/ \t\r\n\"'<>`"); c++)
    if (*c == '@')
      at = c;
  if (at == NULL)
    return;

  const char *colon = memchr (start, ':', at - start);
  Value password = { colon != NULL ? colon + 1 : start, at };

  /* A registry that is asked without a login still gives what is public. */
  if (is_settings (search) && (colon != NULL ? !is_harmless (password) : skerry_tokens_look_random (start, at)))
    skerry_cuts_add (search->cuts, start, at + 1, "");
  else if (colon != NULL && skerry_tokens_look_random (password.start, password.end))
    skerry_cuts_add (search->cuts, password.start, password.end, SKERRY_HIDDEN_MARK);
}

/* Whether the ">" at @c ends an opening tag without attributes. */
static gboolean
ends_opening_tag (const Search *search, const char *c)
{
  const char *first = c - MIN (c - search->text, MAX_KEY);

  while (c > first && (g_ascii_isalnum (c[-1]) || is_one_of (c[-1], "_-.")))
    c--;
  return c > first && c[-1] == '<';
}

void
skerry_passwords_find (const char *text, gsize length, SkerryNameKind kind, GArray *cuts)
{
  /* Settings may also have no sign between the two: Yarn's "key" "value", and PHP's define ('key', 'value'). */
  static const guint8 separators[256] = { ['='] = 1, [':'] = 1, ['>'] = 1, [','] = 2, [' '] = 2 };
  const Search search = { text, text + length, kind, cuts };
  guint8 wanted = is_settings (&search) ? 3 : 1;

  for (const char *c = text; c < search.limit; c++)
    {
      if (G_LIKELY (!(separators[(guchar) *c] & wanted)) || c == text || c + 1 == search.limit)
        continue;

      if (*c == ':' && c[1] == '/' && starts_with (c, search.limit, "://"))
        look_at_address (&search, c + 3);
      else if (*c == '=' || *c == ':')
        c = look_at_setting (&search, c, c + 1 + (c[1] == '>' || (*c == ':' && c[1] == '=')));
      else if ((*c == '>' && ends_opening_tag (&search, c)) ||
               (*c == ' ' && kind == SKERRY_NAME_SETTINGS_LINES && c[-1] != ' ' && c[1] != '=' && c[1] != ' ') ||
               (*c == ',' && is_one_of (c[-1], "\"'") && g_ascii_isupper (c[-1 - (c - text >= 2)])))
        c = look_at_setting (&search, c, c + 1);
    }
}
