#include "config.h"

#include "base/skerry-values.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"

#define MAX_IMAGE_NAME_LENGTH 256

gboolean
skerry_parse_memory (const char *text, guint64 *bytes, GError **error)
{
  static const char units[] = "kmgt";
  /* After a comma, three digits could as well be thousands. */
  g_autoptr (GRegex) regex =
      g_regex_new ("^\\s*([0-9]{1,9}(?:\\.[0-9]+|,[0-9]{1,2})?)\\s*(?:([kmgt])i?b?)?\\s*$", G_REGEX_CASELESS, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  if (!g_regex_match (regex, text, 0, &match))
    return skerry_fail (error, SKERRY_ERROR_INVALID,
                        _ ("“%s” is not an amount of memory. Write it like 4 GiB or 512 MB."), text);

  g_autofree char *number = g_strdelimit (g_match_info_fetch (match, 1), ",", '.');
  g_autofree char *unit = g_match_info_fetch (match, 2);
  const char *position = strchr (units, unit != NULL && *unit != '\0' ? g_ascii_tolower (*unit) : 'g');
  double amount = g_ascii_strtod (number, NULL) * (double) (G_GUINT64_CONSTANT (1024) << (10 * (position - units)));

  *bytes = (guint64) MIN (amount, (double) G_MAXINT64);
  return TRUE;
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
