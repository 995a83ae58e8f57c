/* The formats of projects' files. */
#include "base/formats/skerry-formats.h"
#include "base/skerry-json.h"
#include "fuzz.h"

/* Whatever is read is a tree that can be written out and read back as plain JSON. */
static gboolean
check_format (const char *text, JsonNode *(*parse) (const char *, GError **) )
{
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonNode) node = parse (text, &error);

  g_assert_true ((node == NULL) == (error != NULL));
  if (node == NULL)
    return FALSE;

  g_autofree char *json = json_to_string (node, FALSE);
  g_autoptr (JsonNode) again = skerry_json_parse (json, -1, NULL);

  g_assert_true (g_utf8_validate (json, -1, NULL));
  g_assert_nonnull (again);
  return skerry_json_as_object (node) != NULL;
}

static gboolean
check (const guint8 *data, gsize size)
{
  g_autoptr (GBytes) bytes = g_bytes_new_static (data, size);
  g_autofree char *text = skerry_text_decode (bytes);
  gboolean is_json = check_format (text, skerry_jsonc_parse);
  gboolean is_toml = check_format (text, skerry_toml_parse);

  g_assert_null (strchr (text, '\r'));
  return check_format (text, skerry_yaml_parse) || is_json || is_toml;
}

const FuzzTarget fuzz_formats = {
  "formats",
  check,
  {
      "^ef^bb^bf// why\r\n{\"image\": \"a//b\", /* c */ \"ports\": [1, 2,],}",
      "[project]\nrequires-python = \">=3.9\"\n[[a.b]]\nc = { d = [1.5, '\\u00e9'] }\n",
      "x: &x {a: 1}\nservices:\n  db:\n    <<: *x\n    command: >\n      run\n    ports: ['1:2', ~]\n",
  },
};
