#include "config.h"

#include "base/skerry-values.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"

#define MAX_IMAGE_NAME_LENGTH 256
#define MAX_WRAPPED_LENGTH 8192
/* The smallest limit in MiB is more GiB than anybody means to give. */
#define SMALLEST_MIB_COUNT 256
#define LARGEST_MIB_COUNT 1048576

guint64
skerry_memory_from_number (double number)
{
  double unit = number < SMALLEST_MIB_COUNT ? 1 << 30 : number <= LARGEST_MIB_COUNT ? 1 << 20 : 1;

  return (guint64) CLAMP (number * unit, 0, (double) (G_GUINT64_CONSTANT (1) << 62));
}

gboolean
skerry_parse_memory (const char *text, guint64 *bytes, GError **error)
{
  static const char units[] = "kmgt";
  /* After a comma, three digits could as well be thousands. */
  g_autoptr (GRegex) regex =
      g_regex_new ("^\\s*([0-9]{1,15}(?:\\.[0-9]+|,[0-9]{1,2})?)\\s*(?:([kmgt])i?b?)?\\s*$", G_REGEX_CASELESS, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  if (!g_regex_match (regex, text, 0, &match))
    return skerry_fail (error, SKERRY_ERROR_INVALID,
                        _ ("“%s” is not an amount of memory. Write it like 4 GiB or 512 MB."), text);

  g_autofree char *number = g_strdelimit (g_match_info_fetch (match, 1), ",", '.');
  g_autofree char *unit = g_match_info_fetch (match, 2);
  double amount = g_ascii_strtod (number, NULL);

  if (unit == NULL || *unit == '\0')
    *bytes = skerry_memory_from_number (amount);
  else
    {
      amount *= (double) (G_GUINT64_CONSTANT (1024) << (10 * (strchr (units, g_ascii_tolower (*unit)) - units)));
      *bytes = (guint64) MIN (amount, (double) G_MAXINT64);
    }
  return TRUE;
}

char *
skerry_trim_pasted (const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text != NULL ? text : "", -1);
  const char *start = NULL;
  const char *end = NULL;

  /* Text copied from a web page brings no-break and zero-width spaces along. */
  for (const char *at = valid; *at != '\0'; at = g_utf8_next_char (at))
    {
      gunichar character = g_utf8_get_char (at);

      if (g_unichar_isspace (character) || g_unichar_type (character) == G_UNICODE_FORMAT)
        continue;
      start = start != NULL ? start : at;
      end = g_utf8_next_char (at);
    }
  return start != NULL ? g_strndup (start, end - start) : NULL;
}

char *
skerry_unwrap_pasted (const char *text)
{
  /* Each leaves what it wraps in its one group. A key in base64 may end with "=", but has none inside. */
  static const char *const wrappers[] = {
    "^(?:export|set|env)\\s+\\w+\\s*=(.*)$", "^(?:\\$env:)?[A-Z][A-Z0-9_]*\\s*=([^=].*)$",
    "^[A-Z0-9_]+_(?:KEY|TOKEN|URL)=()$",     "^(?i:[\\w-]*(?:key|token|secret|url))\\s*(?:=|:\\s)([^=].*)$",
    "^[\"'][\\w-]+[\"']\\s*[:=](.+)$",       "^(?i:(?:Authorization:\\s*)?Bearer)\\s(.+)$",
    "^[\"'`“”‘’](.*)[\"'`“”‘’]\\s*[,;]?$",
  };
  char *value = skerry_trim_pasted (text);
  gsize i = 0;

  while (value != NULL && i < G_N_ELEMENTS (wrappers) && strlen (value) <= MAX_WRAPPED_LENGTH)
    {
      g_auto (GStrv) parts = g_regex_split_simple (wrappers[i], value, G_REGEX_DOLLAR_ENDONLY, G_REGEX_MATCH_DEFAULT);
      gboolean matched = g_strcmp0 (parts[0], value) != 0;

      if (matched)
        skerry_take_string (&value, skerry_trim_pasted (parts[0] != NULL ? parts[1] : NULL));
      i = matched ? 0 : i + 1;
    }
  return value;
}

gboolean
skerry_is_image_name (const char *text)
{
  return strlen (text) <= MAX_IMAGE_NAME_LENGTH &&
         g_regex_match_simple ("^([A-Za-z0-9][A-Za-z0-9.-]*(:[0-9]+)?/)?[a-z0-9][a-z0-9._/-]*"
                               "(:[A-Za-z0-9_][A-Za-z0-9_.-]*)?(@sha256:[0-9a-f]{64})?$",
                               text, G_REGEX_DOLLAR_ENDONLY, 0);
}

int
skerry_compare_strings (gconstpointer a, gconstpointer b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

gboolean
skerry_tidy_words (GStrv *list, SkerryWordParser parse, GError **error)
{
  g_autofree char *text = g_strjoinv (" ", *list);
  g_auto (GStrv) words = g_strsplit_set (text, " ,\t\r\n", -1);
  g_autoptr (GPtrArray) parsed = g_ptr_array_new_with_free_func (g_free);

  for (char **word = words; *word != NULL; word++)
    {
      if (**word == '\0')
        continue;

      g_autofree char *value = parse (*word, error);

      if (value == NULL)
        return FALSE;
      if (!g_ptr_array_find_with_equal_func (parsed, value, g_str_equal, NULL))
        g_ptr_array_add (parsed, g_steal_pointer (&value));
      if (parsed->len > SKERRY_MAX_LIST_LENGTH)
        return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("A list has at most %d entries."), SKERRY_MAX_LIST_LENGTH);
    }

  g_ptr_array_sort (parsed, skerry_compare_strings);
  g_ptr_array_add (parsed, NULL);
  g_strfreev (*list);
  *list = (GStrv) g_ptr_array_steal (parsed, NULL);
  return TRUE;
}

char *
skerry_parse_package (const char *word, GError **error)
{
  g_autofree char *name = g_ascii_strdown (word, -1);

  /* To apt, a name that ends in a hyphen means removal. */
  if (g_regex_match_simple ("^[a-z0-9][a-z0-9+.-]{0,126}[a-z0-9+]$", name, G_REGEX_DOLLAR_ENDONLY, 0))
    return g_steal_pointer (&name);
  skerry_fail (error, SKERRY_ERROR_INVALID, _ ("“%s” is not a Debian package’s name."), word);
  return NULL;
}

GBytes *
skerry_parse_base64 (const char *text)
{
  gsize size, digits = 0;

  for (const char *c = text; *c != '\0'; c++)
    if (g_ascii_isalnum (*c) || strchr ("+/=", *c) != NULL)
      digits++;
    else if (!g_ascii_isspace (*c))
      return NULL;
  if (digits % 4 != 0)
    return NULL;

  guchar *data = g_base64_decode (text, &size);

  return g_bytes_new_take (data, size);
}

void
skerry_take_string (char **field, char *value)
{
  g_free (*field);
  *field = value;
}

char *
skerry_name_suggest (const char *text)
{
  g_autofree char *ascii = g_str_to_ascii (text, "C");
  g_autoptr (GString) name = g_string_new (NULL);

  for (const char *c = ascii; *c != '\0' && name->len < SKERRY_MAX_NAME_LENGTH; c++)
    if (g_ascii_isalnum (*c))
      g_string_append_c (name, g_ascii_tolower (*c));
    else if (name->len > 0 && g_ascii_isalnum (name->str[name->len - 1]))
      g_string_append_c (name, *c == '_' || *c == '.' ? *c : '-');

  if (name->len > 0 && !g_ascii_isalnum (name->str[name->len - 1]))
    g_string_truncate (name, name->len - 1);
  return g_strdup (name->len > 0 ? name->str : "sandbox");
}
