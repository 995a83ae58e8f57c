#include "config.h"

#include "base/skerry-times.h"

#include <glib/gi18n.h>

static GDateTime *
to_local (gint64 unix_us)
{
  return unix_us > 0 ? g_date_time_new_from_unix_local (unix_us / G_USEC_PER_SEC) : NULL;
}

static char *
format (gint64 unix_us, const char *pattern)
{
  g_autoptr (GDateTime) time = to_local (unix_us);
  char *text = time != NULL ? g_date_time_format (time, pattern) : NULL;

  return text != NULL ? text : g_strdup ("");
}

char *
skerry_format_day (gint64 unix_us)
{
  g_autoptr (GDateTime) time = to_local (unix_us);
  g_autoptr (GDateTime) now = g_date_time_new_now_local ();

  if (time != NULL && g_date_time_get_year (time) == g_date_time_get_year (now))
    /* Translators: a day of this year, such as "25 Dec". See g_date_time_format(). */
    return format (unix_us, _ ("%-d %b"));
  /* Translators: a day of another year, such as "25 Dec 2025". See g_date_time_format(). */
  return format (unix_us, _ ("%-d %b %Y"));
}

char *
skerry_format_time_of_day (gint64 unix_us)
{
  /* Translators: a time of day. See g_date_time_format(). */
  return format (unix_us, _ ("%H:%M"));
}

static char *
format_day_with (gint64 unix_us, const char *time)
{
  g_autofree char *day = skerry_format_day (unix_us);

  /* Translators: a day and a time, as in "25 Dec, 14:03". */
  return *day != '\0' ? g_strdup_printf (C_ ("moment", "%s, %s"), day, time) : g_strdup ("");
}

char *
skerry_format_moment (gint64 unix_us)
{
  g_autofree char *time = skerry_format_time_of_day (unix_us);

  return format_day_with (unix_us, time);
}

char *
skerry_format_exact_moment (gint64 unix_us)
{
  /* Translators: a time of day with its seconds. See g_date_time_format(). */
  g_autofree char *time = format (unix_us, _ ("%H:%M:%S"));

  return format_day_with (unix_us, time);
}

char *
skerry_format_duration (gint64 us)
{
  const struct
  {
    GTimeSpan length;
    const char *symbol;
  } units[] = {
    { G_TIME_SPAN_DAY, C_ ("days", "d") },
    { G_TIME_SPAN_HOUR, C_ ("hours", "h") },
    { G_TIME_SPAN_MINUTE, C_ ("minutes", "min") },
    { G_TIME_SPAN_SECOND, C_ ("seconds", "s") },
  };
  const gsize last = G_N_ELEMENTS (units) - 1;
  gsize i = 0;

  if (us < G_TIME_SPAN_SECOND)
    return g_strdup_printf ("<1 %s", units[last].symbol);
  while (i < last && us < units[i].length)
    i++;

  int whole = (int) (us / units[i].length);
  int rest = i < last ? (int) (us % units[i].length / units[i + 1].length) : 0;

  if (rest == 0)
    return g_strdup_printf ("%'d %s", whole, units[i].symbol);
  return g_strdup_printf ("%'d %s %d %s", whole, units[i].symbol, rest, units[i + 1].symbol);
}

gint64
skerry_date_time_to_us (GDateTime *time)
{
  return time != NULL ? g_date_time_to_unix (time) * G_USEC_PER_SEC + g_date_time_get_microsecond (time) : 0;
}
