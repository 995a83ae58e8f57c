#include "config.h"

#include "profiles/skerry-profile-values.h"

#include <glib/gi18n.h>
#include <math.h>

#include "base/skerry-error.h"

#define NUMBER "([0-9]{1,9}(?:\\.[0-9]+|,[0-9]{1,2})?|\\.[0-9]+)"
#define MAX_DAYS 365

static const struct
{
  const char *name;
  guint seconds;
} units[] = { { "d", 24 * 3600 }, { "h", 3600 }, { "min", 60 }, { "s", 1 } };

static double
fetch_number (GMatchInfo *match)
{
  g_autofree char *number = g_strdelimit (g_match_info_fetch (match, 1), ",", '.');

  return g_ascii_strtod (number, NULL);
}

/* Negative if @text is no duration. */
static double
add_up (const char *text, guint bare_unit)
{
  g_autoptr (GRegex) regex = g_regex_new ("\\G\\s*" NUMBER "\\s*(d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|"
                                          "s(?:ec(?:ond)?s?)?|$)(?![a-z])\\s*",
                                          G_REGEX_CASELESS, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  double total = 0;
  int start = 0, end = 0;

  for (g_regex_match (regex, text, 0, &match); g_match_info_matches (match); g_match_info_next (match, NULL))
    {
      g_autofree char *unit = g_match_info_fetch (match, 2);

      g_match_info_fetch_pos (match, 0, &start, &end);
      if (*unit == '\0')
        return start == 0 ? fetch_number (match) * bare_unit : -1;
      for (gsize i = 0; i < G_N_ELEMENTS (units); i++)
        if (g_ascii_tolower (*unit) == *units[i].name)
          total += fetch_number (match) * units[i].seconds;
    }
  return end > 0 && text[end] == '\0' ? total : -1;
}

gboolean
skerry_duration_parse (const char *text, guint unit, guint *seconds, GError **error)
{
  gboolean endless = g_ascii_strcasecmp (text, "never") == 0 || g_ascii_strcasecmp (text, "none") == 0;
  double total = endless ? 0 : add_up (text, unit);

  if (total < 0)
    return skerry_fail (error, SKERRY_ERROR_INVALID,
                        _ ("“%s” is not a duration. Write it like 90 s, 30 min or 2 h, or 0 for no limit."), text);
  if ((total > 0 && total < 1) || total > MAX_DAYS * units[0].seconds)
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("A duration is between 1 second and %d days."), MAX_DAYS);
  *seconds = (guint) lround (total);
  return TRUE;
}

gboolean
skerry_cpus_parse (const char *text, double *cpus, GError **error)
{
  g_autoptr (GRegex) regex = g_regex_new ("^\\s*" NUMBER "\\s*(cpus?|cores?)?\\s*$", G_REGEX_CASELESS, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  if (!g_regex_match (regex, text, 0, &match))
    return skerry_fail (error, SKERRY_ERROR_INVALID, _ ("“%s” is not a number of CPUs. Write it like 2 or 0.5."), text);
  *cpus = fetch_number (match);
  return TRUE;
}

char *
skerry_duration_format (guint seconds)
{
  GString *text = g_string_new (seconds == 0 ? "never" : NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (units); i++)
    {
      div_t part = div ((int) seconds, (int) units[i].seconds);

      if (part.quot > 0)
        g_string_append_printf (text, "%s%d %s", text->len > 0 ? " " : "", part.quot, units[i].name);
      seconds = part.rem;
    }
  return g_string_free (text, FALSE);
}

char *
skerry_cpus_format (double cpus)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  return g_strdup (g_ascii_formatd (text, sizeof text, "%.6g", cpus));
}

char *
skerry_memory_format (guint64 bytes)
{
  /* Whatever has few digits: 1.2 GiB rather than 1228.8 MiB, but 1000 MiB rather than 0.9765625 GiB. */
  double hundredths = (double) bytes * 100 / (1 << 30);
  gboolean in_gib = hundredths >= 100 && fabs (hundredths - round (hundredths)) < 1e-4;
  char number[G_ASCII_DTOSTR_BUF_SIZE];

  g_ascii_formatd (number, sizeof number, "%.8g", (double) bytes / (in_gib ? 1 << 30 : 1 << 20));
  return g_strconcat (number, in_gib ? " GiB" : " MiB", NULL);
}

const char *
skerry_profile_network_name (SkerryNetworkMode mode)
{
  static const char *const names[] = {
    [SKERRY_NETWORK_GUARDED] = "guarded", [SKERRY_NETWORK_OPEN] = "open", [SKERRY_NETWORK_OFFLINE] = "offline"
  };

  return names[mode];
}

char *
skerry_profile_text_strip (const char *text)
{
  const char *end = text + strlen (text);

  while (g_unichar_isspace (g_utf8_get_char (text)))
    text = g_utf8_next_char (text);
  while (end > text && g_unichar_isspace (g_utf8_get_char (g_utf8_prev_char (end))))
    end = g_utf8_prev_char (end);
  return g_strndup (text, end - text);
}
