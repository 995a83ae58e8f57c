/* A .env file. */
#include "base/formats/skerry-env-file.h"
#include "fuzz.h"

/* The file's assignments in the plainest form, or NULL if it is refused. */
static char *
rewrite (const char *text, gsize length)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) entries = skerry_env_file_parse (text, length, &error);

  g_assert_true ((entries == NULL) == (error != NULL));
  if (entries == NULL)
    return NULL;

  GString *plain = g_string_new (NULL);

  for (guint i = 0; i < entries->len; i++)
    {
      const SkerryEnvEntry *entry = entries->pdata[i];
      g_autoptr (GString) value = g_string_new (entry->value);

      g_assert_true (entry->name[0] != '\0' && g_utf8_validate (entry->value, -1, NULL));
      g_string_replace (value, "\\", "\\\\", 0);
      g_string_replace (value, "\"", "\\\"", 0);
      g_string_replace (value, "\r", "\\r", 0);
      g_string_append_printf (plain, "%s=\"%s\"\n", entry->name, value->str);
    }
  return g_string_free (plain, FALSE);
}

static void
assert_reads_as (const char *text, const char *expected)
{
  g_autofree char *read = rewrite (text, strlen (text));

  g_assert_cmpstr (read, ==, expected);
}

static gboolean
check (const guint8 *data, gsize size)
{
  g_autofree char *plain = rewrite ((const char *) data, size);

  if (plain == NULL)
    return FALSE;

  g_autoptr (GString) as_on_windows = g_string_new_len ((const char *) data, (gssize) size);

  g_string_replace (as_on_windows, "\r\n", "\n", 0);
  g_string_replace (as_on_windows, "\r", "\n", 0);
  g_string_replace (as_on_windows, "\n", "\r\n", 0);
  g_string_append (g_string_prepend (as_on_windows, "\xef\xbb\xbf"), "\r\n");

  assert_reads_as (plain, plain);
  assert_reads_as (as_on_windows->str, plain);
  return *plain != '\0';
}

const FuzzTarget fuzz_env_file = {
  "env-file",
  check,
  {
      "# comment\nA=1\nexport B = two words # why\r\nC=\nD: e#f\n",
      "KEY=\"first\nsecond\\n\\\"\\$\";\nQ='it'\\''s'\nT=`x` # y\nÉ^c2^a0\n",
      "^ef^bb^bfURL=https://example.org/?a=b\nexport URL\nZ=\"é\"",
  },
};
