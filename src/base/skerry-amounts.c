#include "config.h"

#include "base/skerry-amounts.h"

#include <glib/gi18n.h>
#include <locale.h>
#include <math.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"

#define MAX_DOLLARS 1e9
#define MAX_TOKENS 1e15
#define MILLION 1e6
#define BILLION 1e9
#define SMALLEST_SHOWN_DOLLARS 0.0001

/* What may part thousands, besides the comma and the full stop. */
#define GAP "[ _'’\\x{a0}\\x{202f}]"
#define CURRENCY "(?:us\\$|\\$|usd|dollars?)"
#define NUMBER "([0-9.,](?:[0-9.,]|" GAP "(?=[0-9]))*)"
#define PER_DAY "(?:\\s*(?:/|a|per)\\s*day)?"

static gboolean
matches (const char *pattern, const char *text)
{
  return g_regex_match_simple (pattern, text, G_REGEX_DOLLAR_ENDONLY, 0);
}

/* "1,000" and "1.000" are a thousand in one country and one in another. A lone full stop is a decimal point everywhere,
 * so that a script means the same in any language, except that there is no fraction of a token. */
static gboolean
is_grouped (const char *number, gboolean is_whole)
{
  if (matches ("^[1-9][0-9]{0,2}[.,][0-9]{3}$", number) && !is_whole)
    return strchr (number, ',') != NULL && !g_str_equal (localeconv ()->decimal_point, ",");
  return matches ("^[1-9][0-9]{0,2}([.,]|" GAP ")[0-9]{3}(\\1[0-9]{3})*$", number);
}

/* NAN if the separators make no sense. */
static double
read_number (const char *number, gboolean is_whole)
{
  const char *point = NULL;
  g_autoptr (GString) plain = g_string_new (NULL);

  if (!is_grouped (number, is_whole))
    {
      if (!matches ("^(?:[0-9]*[.,])?[0-9]+$|^[0-9]+\\.$", number) &&
          !matches ("^[1-9][0-9]{0,2}([.,]|" GAP ")[0-9]{3}(?:\\1[0-9]{3})*(?!\\1)[.,][0-9]+$", number))
        return NAN;
      for (const char *c = number; *c != '\0'; c++)
        if (*c == '.' || *c == ',')
          point = c;
    }

  for (const char *c = number; *c != '\0'; c++)
    if (c == point || g_ascii_isdigit (*c))
      g_string_append_c (plain, c == point ? '.' : *c);
  return g_ascii_strtod (plain->str, NULL);
}

static double
read_factor (const char *word)
{
  if (word == NULL || *word == '\0')
    return 1;
  if (g_ascii_tolower (*word) == 'm')
    return MILLION;
  return g_ascii_tolower (*word) == 'b' ? BILLION : 1000;
}

/* NAN if it is none. */
static double
read_text (const char *text, SkerryUnit unit)
{
  const char *pattern = unit == SKERRY_UNIT_DOLLARS
                            ? "^\\s*" CURRENCY "?\\s*" NUMBER "\\s*(k)?\\s*" CURRENCY "?" PER_DAY "\\s*$"
                            : "^\\s*" NUMBER "\\s*(k|thousand|m|millions?|bn?|billions?)?\\s*(?:tokens?)?" PER_DAY
                              "\\s*$";
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_CASELESS, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  if (!g_regex_match (regex, text, 0, &match))
    return NAN;

  g_autofree char *number = g_match_info_fetch (match, 1);
  g_autofree char *word = g_match_info_fetch (match, 2);
  double factor = read_factor (word);

  return read_number (number, unit == SKERRY_UNIT_TOKENS && factor == 1) * factor;
}

static gboolean
accept_amount (double value, const char *typed, SkerryUnit unit, double *amount, GError **error)
{
  /* The tolerance is for products such as 1.1 × 1,000,000. */
  gboolean is_valid = value >= 0 && (unit == SKERRY_UNIT_DOLLARS || fabs (value - round (value)) < 0.001);

  if (!is_valid && unit == SKERRY_UNIT_DOLLARS)
    return skerry_fail (error, SKERRY_ERROR_INVALID,
                        _ ("“%s” is not an amount in US dollars. Write it like 20 or 2.50."), typed);
  if (!is_valid)
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("“%s” is not a number of tokens. Write it like 30M or 500k."),
                        typed);
  if (value > (unit == SKERRY_UNIT_DOLLARS ? MAX_DOLLARS : MAX_TOKENS))
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("“%s” is too large an amount."), typed);

  *amount = unit == SKERRY_UNIT_TOKENS ? round (value) : value;
  return TRUE;
}

gboolean
skerry_parse_amount (const char *text, SkerryUnit unit, double *amount, GError **error)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);

  return accept_amount (read_text (valid, unit), valid, unit, amount, error);
}

static const char *
get_no_limit_word (void)
{
  /* Translators: what one types for a budget that has no limit. */
  return C_ ("limit", "none");
}

gboolean
skerry_parse_limit (const char *text, SkerryUnit unit, double *limit, GError **error)
{
  const char *words[] = { "none", "no limit", "unlimited", "off", "null", "∞", get_no_limit_word () };
  g_autofree char *word = g_strstrip (g_strdup (text));

  for (gsize i = 0; i < G_N_ELEMENTS (words); i++)
    if (g_ascii_strcasecmp (word, words[i]) == 0)
      {
        *limit = INFINITY;
        return TRUE;
      }
  /* An empty variable in a script, or a field emptied by mistake, must not lift a limit. */
  if (*word == '\0')
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("Give an amount, or “none” for no limit."));
  return skerry_parse_amount (text, unit, limit, error);
}

gboolean
skerry_read_amount (JsonObject *object, const char *member, SkerryUnit unit, double *amount, GError **error)
{
  JsonNode *node = skerry_json_get (object, member);

  if (node == NULL || json_node_is_null (node))
    return TRUE;
  if (skerry_json_as_string (node) != NULL)
    return skerry_parse_amount (skerry_json_as_string (node), unit, amount, error);

  g_autofree char *typed = json_to_string (node, FALSE);

  return accept_amount (skerry_json_get_double (object, member, NAN), typed, unit, amount, error);
}

gboolean
skerry_read_limit (JsonObject *object, const char *member, SkerryUnit unit, double *limit, GError **error)
{
  if (skerry_json_get_string (object, member) != NULL)
    return skerry_parse_limit (skerry_json_get_string (object, member), unit, limit, error);
  if (object != NULL && json_object_has_member (object, member) && json_object_get_null_member (object, member))
    *limit = INFINITY;
  return skerry_read_amount (object, member, unit, limit, error);
}

JsonNode *
skerry_amount_to_json (double amount)
{
  if (fabs (amount) <= MAX_TOKENS && amount == round (amount))
    return skerry_json_int ((gint64) amount);
  return skerry_json_double (amount);
}

char *
skerry_format_dollars (double dollars)
{
  double shown = dollars > 0 ? MAX (dollars, SMALLEST_SHOWN_DOLLARS) : 0;
  int decimals = shown == round (shown) ? 0 : shown < 0.01 ? 4 : 2;
  g_autofree char *number = g_strdup_printf ("%'.*f", decimals, shown);

  /* Translators: an amount in US dollars. */
  return g_strdup_printf (_ ("$%s"), number);
}

char *
skerry_format_price (double dollars)
{
  g_autofree char *number = skerry_format_editable (dollars, SKERRY_UNIT_DOLLARS);

  return g_strdup_printf (_ ("$%s"), g_strdelimit (number, ".", *localeconv ()->decimal_point));
}

static char *
format_tenths (double value)
{
  double tenths = round (value * 10) / 10;

  return g_strdup_printf ("%'.*f", tenths == round (tenths) ? 0 : 1, tenths);
}

char *
skerry_format_count (double count)
{
  if (count < MILLION)
    return g_strdup_printf ("%'.0f", count);

  gboolean in_billions = round (count / MILLION * 10) >= 10000;
  g_autofree char *number = format_tenths (count / (in_billions ? BILLION : MILLION));
  gulong plural = g_str_equal (number, "1") ? 1 : 2;

  return g_strdup_printf (in_billions ? ngettext ("%s billion", "%s billion", plural)
                                      : ngettext ("%s million", "%s million", plural),
                          number);
}

char *
skerry_format_amount (double amount, SkerryUnit unit)
{
  if (unit == SKERRY_UNIT_DOLLARS)
    return skerry_format_dollars (amount);

  g_autofree char *count = skerry_format_count (amount);

  if (amount >= MILLION)
    /* Translators: %s is a rounded number, such as "35.2 million". */
    return g_strdup_printf (C_ ("millions", "%s tokens"), count);
  return g_strdup_printf (ngettext ("%s token", "%s tokens", (gulong) amount), count);
}

char *
skerry_format_cost (double dollars, double unpriced_tokens)
{
  g_autofree char *known = skerry_format_dollars (dollars);

  if (unpriced_tokens <= 0)
    return g_steal_pointer (&known);
  /* Translators: a cost, part of which is unknown. */
  return dollars > 0 ? g_strdup_printf (_ ("%s + unknown"), known) : g_strdup (C_ ("cost", "unknown"));
}

char *
skerry_format_share (double used, double allowed, SkerryUnit unit)
{
  g_autofree char *used_text = skerry_format_amount (used, unit);

  if (isinf (allowed))
    return g_steal_pointer (&used_text);

  g_autofree char *allowed_text =
      unit == SKERRY_UNIT_DOLLARS ? skerry_format_dollars (allowed) : skerry_format_count (allowed);

  /* Translators: as in "$16 of $20", or "24 million tokens of 30 million". */
  return g_strdup_printf (C_ ("budget", "%s of %s"), used_text, allowed_text);
}

char *
skerry_format_cost_share (double used, double allowed, double unpriced_tokens)
{
  g_autofree char *known = skerry_format_share (used, allowed, SKERRY_UNIT_DOLLARS);

  if (unpriced_tokens <= 0)
    return g_steal_pointer (&known);
  /* Translators: %s is such as "$16 of $20". */
  return used > 0 ? g_strdup_printf (_ ("%s, plus an unknown cost"), known) : g_strdup (C_ ("cost", "Unknown"));
}

char *
skerry_format_budget (double dollars, double tokens)
{
  g_autofree char *dollars_text = !isinf (dollars) ? skerry_format_dollars (dollars) : NULL;
  g_autofree char *tokens_text = !isinf (tokens) ? skerry_format_amount (tokens, SKERRY_UNIT_TOKENS) : NULL;

  if (dollars_text != NULL && tokens_text != NULL)
    return g_strdup_printf (_ ("%s a day, and %s for models with no known price"), dollars_text, tokens_text);
  if (tokens_text != NULL)
    return g_strdup_printf (_ ("%s a day, only for models with no known price"), tokens_text);
  return dollars_text != NULL ? g_strdup_printf (_ ("%s a day"), dollars_text) : g_strdup (_ ("No limit"));
}

char *
skerry_format_editable (double limit, SkerryUnit unit)
{
  char digits[G_ASCII_DTOSTR_BUF_SIZE];
  gboolean in_millions = unit == SKERRY_UNIT_TOKENS && limit >= MILLION && fmod (limit, MILLION / 10) == 0;

  if (isinf (limit))
    return g_strdup (get_no_limit_word ());

  gsize length = strlen (g_ascii_formatd (digits, sizeof digits, "%.6f", in_millions ? limit / MILLION : limit));

  while (digits[length - 1] == '0')
    length--;
  if (digits[length - 1] == '.')
    length--;
  else if (unit == SKERRY_UNIT_DOLLARS && digits[length - 2] == '.')
    length++;
  return g_strdup_printf ("%.*s%s", (int) length, digits, in_millions ? "M" : "");
}
