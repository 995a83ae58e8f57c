#include "base/skerry-times.h"

static void
assert_reads (char *text, const char *expected)
{
  g_assert_cmpstr (text, ==, expected);
  g_free (text);
}

static gint64
late_on_5_december (int year)
{
  g_autoptr (GDateTime) time = g_date_time_new_utc (year, 12, 5, 23, 3, 59.5);

  return skerry_date_time_to_us (time);
}

static void
test_moments (void)
{
  g_autoptr (GDateTime) now = g_date_time_new_now_local ();
  gint64 this_year = late_on_5_december (g_date_time_get_year (now));

  assert_reads (skerry_format_day (this_year), "6 Dec");
  assert_reads (skerry_format_time_of_day (this_year), "01:03");
  assert_reads (skerry_format_moment (this_year), "6 Dec, 01:03");
  assert_reads (skerry_format_exact_moment (this_year), "6 Dec, 01:03:59");
  assert_reads (skerry_format_moment (late_on_5_december (2001)), "6 Dec 2001, 01:03");
}

static void
test_no_moment (void)
{
  const gint64 values[] = { skerry_date_time_to_us (NULL), -1, G_MININT64, G_MAXINT64 };

  for (gsize i = 0; i < G_N_ELEMENTS (values); i++)
    {
      assert_reads (skerry_format_day (values[i]), "");
      assert_reads (skerry_format_time_of_day (values[i]), "");
      assert_reads (skerry_format_moment (values[i]), "");
      assert_reads (skerry_format_exact_moment (values[i]), "");
    }
}

static void
test_durations (void)
{
  assert_reads (skerry_format_duration (-G_TIME_SPAN_HOUR), "<1 s");
  assert_reads (skerry_format_duration (G_TIME_SPAN_SECOND - 1), "<1 s");
  assert_reads (skerry_format_duration (G_TIME_SPAN_MINUTE - 1), "59 s");
  assert_reads (skerry_format_duration (G_TIME_SPAN_MINUTE), "1 min");
  assert_reads (skerry_format_duration (185 * G_TIME_SPAN_SECOND), "3 min 5 s");
  assert_reads (skerry_format_duration (2 * G_TIME_SPAN_HOUR + 59 * G_TIME_SPAN_SECOND), "2 h");
  assert_reads (skerry_format_duration (28 * G_TIME_SPAN_HOUR + G_TIME_SPAN_MINUTE), "1 d 4 h");
  assert_reads (skerry_format_duration (G_MAXINT64), "106751991 d 4 h");
}

int
main (int argc, char **argv)
{
  /* Two hours ahead of UTC. */
  g_setenv ("TZ", "LAB-2", TRUE);
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/times/moments", test_moments);
  g_test_add_func ("/times/no-moment", test_no_moment);
  g_test_add_func ("/times/durations", test_durations);
  return g_test_run ();
}
