#include <math.h>

#include "base/skerry-amounts.h"
#include "base/skerry-error.h"
#include "base/skerry-json.h"

#define DOLLARS SKERRY_UNIT_DOLLARS
#define TOKENS SKERRY_UNIT_TOKENS

static void
test_typed (void)
{
  const struct
  {
    const char *text;
    SkerryUnit unit;
    double amount;
  } cases[] = {
    { "20", DOLLARS, 20 },          { " $20 ", DOLLARS, 20 },         { "20,50", DOLLARS, 20.5 },
    { "20.50 $", DOLLARS, 20.5 },   { "US$ 1,000", DOLLARS, 1000 },   { "1.234,5 USD", DOLLARS, 1234.5 },
    { "1,234.5", DOLLARS, 1234.5 }, { "3.125", DOLLARS, 3.125 },      { "0,125", DOLLARS, 0.125 },
    { ".5", DOLLARS, 0.5 },         { "$20/day", DOLLARS, 20 },       { "0", DOLLARS, 0 },
    { "None", DOLLARS, INFINITY },  { "no limit", TOKENS, INFINITY }, { "30M", TOKENS, 3e7 },
    { "1,1 m", TOKENS, 1.1e6 },     { "500k tokens", TOKENS, 5e5 },   { "35.2 million", TOKENS, 3.52e7 },
    { "500.000", TOKENS, 5e5 },     { "30,000,000", TOKENS, 3e7 },    { "1\u202f000\u202f000", TOKENS, 1e6 },
    { "2B", TOKENS, 2e9 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;
      double amount = -1;

      skerry_parse_limit (cases[i].text, cases[i].unit, &amount, &error);
      g_assert_no_error (error);
      g_assert_cmpfloat (amount, ==, cases[i].amount);
    }
}

static void
test_refused (void)
{
  const char *const texts[][12] = {
    [DOLLARS] = { "", "$", "-5", "€20", "20M", "1,2,3", "1.000.5", "2 0", "nan", "9999999999", "\xff" },
    [TOKENS] = { " ", "$20", "1.5", "30 MB", "1e9", "9999999b", "," },
  };

  for (SkerryUnit unit = DOLLARS; unit <= TOKENS; unit++)
    for (const char *const *text = texts[unit]; *text != NULL; text++)
      {
        g_autoptr (GError) error = NULL;
        double amount = 7;

        g_assert_false (skerry_parse_limit (*text, unit, &amount, &error));
        g_assert_error (error, SKERRY_ERROR, SKERRY_ERROR_INVALID);
        g_assert_cmpfloat (amount, ==, 7);
      }
}

static void
test_members (void)
{
  g_autoptr (JsonObject) object =
      skerry_json_parse_object ("{\"number\": 2.5, \"text\": \"$3\", \"null\": null, \"flag\": false}", -1, NULL);
  double value = 7;

  g_assert_true (skerry_read_limit (object, "absent", DOLLARS, &value, NULL) && value == 7);
  g_assert_true (skerry_read_amount (object, "null", DOLLARS, &value, NULL) && value == 7);
  g_assert_true (skerry_read_limit (object, "number", DOLLARS, &value, NULL) && value == 2.5);
  g_assert_true (skerry_read_limit (object, "text", DOLLARS, &value, NULL) && value == 3);
  g_assert_false (skerry_read_limit (object, "number", TOKENS, &value, NULL));
  g_assert_false (skerry_read_limit (object, "flag", DOLLARS, &value, NULL));
  g_assert_true (skerry_read_limit (object, "null", DOLLARS, &value, NULL) && isinf (value));
}

static void
assert_reads (char *text, const char *expected)
{
  g_assert_cmpstr (text, ==, expected);
  g_free (text);
}

static void
test_formats (void)
{
  assert_reads (skerry_format_dollars (20), "$20");
  assert_reads (skerry_format_dollars (20.5), "$20.50");
  assert_reads (skerry_format_dollars (0.00421), "$0.0042");
  assert_reads (skerry_format_dollars (1e-9), "$0.0001");
  assert_reads (skerry_format_count (35212345), "35.2 million");
  assert_reads (skerry_format_count (999999999), "1 billion");
  assert_reads (skerry_format_amount (3e7, TOKENS), "30 million tokens");
  assert_reads (skerry_format_amount (1, TOKENS), "1 token");
  assert_reads (skerry_format_cost (0, 0), "$0");
  assert_reads (skerry_format_cost (0, 5), "unknown");
  assert_reads (skerry_format_cost (1.2, 5), "$1.20 + unknown");
  assert_reads (skerry_format_cost_share (4, 20, 5), "$4 of $20, plus an unknown cost");
  assert_reads (skerry_format_share (110, 3e7, TOKENS), "110 tokens of 30 million");
  assert_reads (skerry_format_editable (20.5, DOLLARS), "20.50");
  assert_reads (skerry_format_editable (3e7, TOKENS), "30M");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/amounts/typed", test_typed);
  g_test_add_func ("/amounts/refused", test_refused);
  g_test_add_func ("/amounts/members", test_members);
  g_test_add_func ("/amounts/formats", test_formats);
  return g_test_run ();
}
