#include "base/skerry-error.h"
#include "base/skerry-json.h"

static char *
nested (int depth)
{
  g_autofree char *opening = g_strnfill (depth, '[');
  g_autofree char *closing = g_strnfill (depth, ']');

  return g_strconcat (opening, closing, NULL);
}

static void
test_depth (void)
{
  g_autofree char *deepest = nested (SKERRY_JSON_MAX_DEPTH);
  g_autofree char *too_deep = nested (SKERRY_JSON_MAX_DEPTH + 1);
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonNode) node = skerry_json_parse (deepest, -1, &error);

  g_assert_no_error (error);
  g_assert_null (skerry_json_parse (too_deep, -1, &error));
  g_assert_error (error, SKERRY_ERROR, SKERRY_ERROR_TOO_LARGE);
}

static void
test_not_json (void)
{
  const char *texts[] = { "",
                          " ",
                          "{",
                          "]",
                          "{'a': 1}",
                          "/* \" */ []",
                          "var a = 1",
                          "{} {}",
                          "\"\xff\"",
                          "[1e999]",
                          "{\"a\": {\"b\": -1.5e999}}" };

  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_null (skerry_json_parse (texts[i], -1, &error));
      g_assert_error (error, SKERRY_ERROR, SKERRY_ERROR_INVALID);
    }
}

static void
test_wrong_types (void)
{
  g_autoptr (JsonObject) object =
      skerry_json_parse_object ("{\"a\": 1, \"b\": null, \"c\": [\"x\\\"[\", 2]}", -1, NULL);
  g_auto (GStrv) strings = skerry_json_dup_strv (object, "c");

  g_assert_null (skerry_json_get_string (object, "a"));
  g_assert_null (skerry_json_get_object (object, "b"));
  g_assert_cmpint (skerry_json_get_int (object, "c", 7), ==, 7);
  g_assert_cmpfloat (skerry_json_get_double (object, "a", 0), ==, 1);
  g_assert_cmpstrv (strings, ((const char *[]){ "x\"[", NULL }));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/json/depth", test_depth);
  g_test_add_func ("/json/not-json", test_not_json);
  g_test_add_func ("/json/wrong-types", test_wrong_types);
  return g_test_run ();
}
