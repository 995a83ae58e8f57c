/* The catalogue of models, and a pasted key. */
#include "base/skerry-values.h"
#include "fuzz.h"
#include "gateway/providers/skerry-model-table.h"

static gboolean
check_catalog (const guint8 *data, gsize size)
{
  g_autoptr (GBytes) input = g_bytes_new_static (data, size);
  g_autoptr (GBytes) table = skerry_model_table_convert (input, "2030-01-01", NULL);
  SkerryModelInfo info;

  /* As a table that was damaged on the disk. */
  if (table == NULL)
    return skerry_model_table_find (input, "openai", "m", "", &info) && skerry_model_table_count_priced (input) > 0;

  g_autofree char *text = g_strndup (g_bytes_get_data (table, NULL), g_bytes_get_size (table));
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);

  for (char **line = lines + 2; **line != '\0'; line++)
    {
      g_auto (GStrv) fields = g_strsplit (*line, "\t", -1);

      g_assert_true (skerry_model_table_find (table, fields[0], fields[1], fields[2], &info));
      for (guint i = 0; i < info.n_prices; i++)
        {
          g_assert_true (info.prices[i].input >= 0 && info.prices[i].output >= 0);
          g_assert_true (i == 0 ? info.prices[i].above == 0 : info.prices[i].above >= info.prices[i - 1].above);
        }
    }
  return *lines[2] != '\0';
}

const FuzzTarget fuzz_model_catalog = {
  "model-catalog",
  check_catalog,
  {
      "{\"x\":{\"a\":\"}\\\"\"},\"openai\":{\"models\":{\"m\":{\"limit\":{\"context\":9,\"output\":3},\"cost\":{"
      "\"input\":1.5,\"output\":2,\"tiers\":[{\"input\":3,\"output\":4,\"tier\":{\"size\":5}}]}}}}}",
      "{\"xai\":{\"models\":{\"n\":{\"limit\":{},\"cost\":{\"input\":1e-7,\"output\":0},\"experimental\":{\"modes\":{"
      "\"f\":{\"cost\":{\"input\":2,\"output\":1},\"provider\":{\"body\":{\"speed\":\"fast\"}}}}}}}}}",
      "#\nopenai\tm\t\t9\t3\t1\t0 1.5 2 1 1 2\t5 3 4 3 3 4\n",
  },
};

static gboolean
check_pasted (const guint8 *data, gsize size)
{
  g_autofree char *text = g_strndup (size > 0 ? (const char *) data : "", MIN (size, 2000));
  g_autofree char *value = skerry_unwrap_pasted (text);
  g_autofree char *again = skerry_unwrap_pasted (value);
  g_autofree char *valid = g_utf8_make_valid (text, -1);

  g_assert_cmpstr (again, ==, value);
  g_assert_true (value == NULL || (*value != '\0' && strstr (valid, value) != NULL));
  return g_strcmp0 (value, text) != 0;
}

const FuzzTarget fuzz_pasted = {
  "pasted",
  check_pasted,
  { "export API_KEY=\"sk-1\";\n", "\"apiKey\": “sk-2==”,", "^c2^a0Authorization: Bearer 'sk-3'", "URL=http://a/v1" },
};
