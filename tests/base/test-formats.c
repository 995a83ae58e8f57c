#include "base/formats/skerry-formats.h"
#include "base/skerry-error.h"

typedef JsonNode *(*Parser) (const char *text, GError **error);

static void
assert_reads (Parser parse, const char *text, const char *expected)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonNode) node = parse (text, &error);

  g_assert_no_error (error);

  g_autofree char *json = json_to_string (node, FALSE);

  g_assert_cmpstr (g_strdelimit (json, "\"", '\''), ==, expected);
}

static void
assert_refuses (Parser parse, const char *text, SkerryError code, const char *words)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (parse (text, &error));
  g_assert_error (error, SKERRY_ERROR, (int) code);
  g_assert_nonnull (strstr (error->message, words));
}

static char *
repeat (const char *piece, guint times, const char *end)
{
  GString *text = g_string_new (NULL);

  while (times-- > 0)
    g_string_append (text, piece);
  return g_string_free (g_string_append (text, end), FALSE);
}

static void
test_jsonc (void)
{
  assert_reads (skerry_jsonc_parse, "// it's [\n{\"a\": \"x//y/*\\\\\", /* \" */ \"b\": [1, // last\n],\n} // end",
                "{'a':'x//y/*\\\\','b':[1]}");
  assert_reads (skerry_jsonc_parse, "[\",]\"]", "[',]']");
  assert_refuses (skerry_jsonc_parse, "{} /* open", SKERRY_ERROR_INVALID, "comment");
  assert_refuses (skerry_jsonc_parse, "/*\n\n*/ {\"a\" 1}", SKERRY_ERROR_INVALID, "line 3");
}

static void
test_toml (void)
{
  g_autofree char *deep = repeat ("a.", 7999, "a = 1");
  g_autofree char *deeper = repeat ("a.", 400000, "a = 1");

  assert_reads (skerry_toml_parse, "[tool.x]\nv = '3.10' # why\nd = 2020-01-02\nn = [1, inf]\ns = \"\"\"\né\n\"\"\"",
                "{'tool':{'x':{'d':'2020-01-02','n':[1,'Infinity'],'s':'é\\n','v':'3.10'}}}");
  assert_reads (skerry_toml_parse, "", "{}");
  assert_refuses (skerry_toml_parse, "a = 1\nb = \n", SKERRY_ERROR_INVALID, "line 2");
  assert_refuses (skerry_toml_parse, deep, SKERRY_ERROR_TOO_LARGE, "deep");
  assert_refuses (skerry_toml_parse, deeper, SKERRY_ERROR_TOO_LARGE, "dots");
}

static void
test_yaml (void)
{
  g_autofree char *deep = repeat ("[", 400000, "");
  g_autoptr (GString) bomb = g_string_new ("a0: &a0 x\n");

  for (int i = 1; i < 40; i++)
    g_string_append_printf (bomb, "a%d: &a%d [*a%d, *a%d]\n", i, i, i - 1, i - 1);

  assert_reads (skerry_yaml_parse, "v: 3.10\nnone:\nword: 'null'\nl: [no]\n---\nx: 1",
                "{'v':'3.10','none':null,'word':'null','l':['no']}");
  assert_reads (skerry_yaml_parse, "- &a {x: a, y: a}\n- &b {y: b, z: b}\n- {x: own, <<: [*a, *b]}",
                "[{'x':'a','y':'a'},{'y':'b','z':'b'},{'x':'own','y':'a','z':'b'}]");
  assert_reads (skerry_yaml_parse, "# nothing", "null");
  assert_refuses (skerry_yaml_parse, "a: 1\nb: *none", SKERRY_ERROR_INVALID, "line 2");
  assert_refuses (skerry_yaml_parse, "<<: 1", SKERRY_ERROR_INVALID, "merged");
  assert_refuses (skerry_yaml_parse, "&a [*a]", SKERRY_ERROR_TOO_LARGE, "deep");
  assert_refuses (skerry_yaml_parse, deep, SKERRY_ERROR_TOO_LARGE, "deep");
  assert_refuses (skerry_yaml_parse, bomb->str, SKERRY_ERROR_TOO_LARGE, "aliases");
}

static void
test_text (void)
{
  static const char wide[] = "\377\376a\0\r\0\n\0\351\0\r\0";
  const char *marked = "\357\273\277a\r\né\r";
  g_autoptr (GBytes) wide_bytes = g_bytes_new_static (wide, sizeof wide - 1);
  g_autoptr (GBytes) marked_bytes = g_bytes_new_static (marked, strlen (marked));
  g_autofree char *from_wide = skerry_text_decode (wide_bytes);
  g_autofree char *from_marked = skerry_text_decode (marked_bytes);

  g_assert_cmpstr (from_wide, ==, "a\né\n");
  g_assert_cmpstr (from_marked, ==, "a\né\n");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/formats/jsonc", test_jsonc);
  g_test_add_func ("/formats/toml", test_toml);
  g_test_add_func ("/formats/yaml", test_yaml);
  g_test_add_func ("/formats/text", test_text);
  return g_test_run ();
}
