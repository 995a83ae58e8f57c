/* Prices from the catalogue, and the limits that an agent is given. */
#include "agent/skerry-agent-kind.h"
#include "base/skerry-json.h"
#include "gateway/providers/skerry-served-model.h"

static const char catalog[] =
    "{'other': {'name': '}\\\"{', 'models': {'m': {'limit': {}, 'cost': {'input': 9, 'output': 9}}}},"
    " 'openai': {'models': {"
    "  'm': {'limit': {'context': 400000, 'output': 1000}, 'modalities': {'input': ['text', 'image']},"
    "        'cost': {'input': 2, 'output': 8, 'cache_read': 0.5,"
    "                 'tiers': [{'input': 6, 'output': 20, 'tier': {'size': 300000}},"
    "                           {'input': 4, 'output': 12, 'reasoning': 13, 'tier': {'size': 200000}}]},"
    "        'experimental': {'modes': {'fast': {'cost': {'input': 4, 'output': 16},"
    "                                            'provider': {'body': {'service_tier': 'priority'}}}}}},"
    "  'free': {'limit': {}, 'cost': {'input': 0, 'output': 0}},"
    "  'unpriced': {'limit': {'context': 64000}},"
    "  'wrong': {'limit': {}, 'cost': {'input': -1, 'output': 1}},"
    "  'two\\nlines': {'limit': {}, 'cost': {'input': 1, 'output': 1}}}}}";

static double
get_input_price (const char *provider, const char *model, const char *mode, guint64 prompt_tokens)
{
  g_autoptr (SkerryAccount) account = skerry_account_new (provider);
  SkerryModelInfo info;

  skerry_model_catalog_lookup (account, model, mode, &info);
  return info.n_prices > 0 ? skerry_model_info_get_price (&info, prompt_tokens)->input : -1;
}

static void
test_prices (void)
{
  g_autoptr (GBytes) json = g_bytes_new_take (g_strdelimit (g_strdup (catalog), "'", '"'), strlen (catalog));
  g_autoptr (GBytes) table = skerry_model_table_convert (json, "2030-01-01", NULL);
  g_autoptr (SkerryAccount) renamed = skerry_account_new ("mine");
  const SkerryModelPrice first = { 0, 2, 8, 0.5, 2, 8 };
  const SkerryModelPrice second = { 200000, 4, 12, 4, 4, 13 };
  SkerryModelInfo info;

  skerry_model_catalog_set_newer (table);
  renamed->base_url = g_strdup ("https://api.openai.com/v1");
  g_assert_true (skerry_model_catalog_lookup (renamed, "m", NULL, &info));
  g_assert_true (info.context == 400000 && info.output == 1000 && info.takes_images);
  g_assert_cmpmem (skerry_model_info_get_price (&info, 200000), sizeof first, &first, sizeof first);
  g_assert_cmpmem (skerry_model_info_get_price (&info, 200001), sizeof second, &second, sizeof second);

  g_assert_cmpfloat (get_input_price ("openai", "m", NULL, 300001), ==, 6);
  g_assert_cmpfloat (get_input_price ("openai", "m", "priority", 0), ==, 4);
  g_assert_cmpfloat (get_input_price ("openai", "m", "priority", 300001), ==, 12);
  g_assert_cmpfloat (get_input_price ("openai", "m", "auto", 0), ==, 2);
  g_assert_cmpfloat (get_input_price ("openai", "m-2030-01-01", NULL, 0), ==, 2);
  g_assert_cmpfloat (get_input_price ("openai", "m:nitro", NULL, 0), ==, 2);
  g_assert_cmpfloat (get_input_price ("openai", "free", NULL, 0), ==, 0);

  for (const char *const *name = (const char *[]){ "unpriced", "wrong", "two\nlines", "m\tpriority", "", "\xff", NULL };
       *name != NULL; name++)
    g_assert_cmpfloat (get_input_price ("openai", *name, NULL, 0), ==, -1);
  g_assert_cmpfloat (get_input_price ("other", "m", NULL, 0), ==, -1);
  skerry_model_catalog_set_newer (NULL);
}

static void
test_every_provider_is_built_in (void)
{
  gsize count;
  const SkerryProvider *providers = skerry_provider_list (&count);

  for (gsize i = 0; i < count; i++)
    {
      g_test_message ("%s", providers[i].id);
      g_assert_cmpfloat (get_input_price (providers[i].id, providers[i].default_model, NULL, 0), >=, 0);
    }
}

static void
test_limits (void)
{
  const struct
  {
    const char *provider, *address, *model;
    guint64 told, chosen, context, output;
  } cases[] = {
    { "openai", NULL, "gpt-4o", 0, 0, 128000, 16384 },
    { "openai", NULL, "gpt-4o", 0, 40000, 40000, 10000 },
    { "openai", NULL, "newer", 0, 0, 128000, 32000 },
    { "mine", "https://models.example/v1", "m", 0, 0, 128000, 32000 },
    { "mine", "http://tower:8000/v1", "m", 0, 0, 32768, 8192 },
    { "mine", "http://tower:8000/v1", "openai/gpt-4o", 0, 0, 128000, 16384 },
    { "mine", "http://tower:8000/v1", "m", 262144, 0, 262144, 32000 },
    { "mine", "http://tower:8000/v1", "m", 262144, 64000, 64000, 16000 },
    { "mine", "http://tower:8000/v1", "m", 4096, 0, 16000, 4000 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (SkerryAccount) account = skerry_account_new (cases[i].provider);
      g_autoptr (GPtrArray) served = skerry_served_models_new ();
      SkerryServedModel *told;
      SkerryModelInfo info;

      account->base_url = g_strdup (cases[i].address);
      account->context_size = cases[i].chosen;
      told = skerry_served_model_new (account, cases[i].model);
      told->context = cases[i].told;
      g_ptr_array_add (served, told);
      skerry_model_get_limits (account, cases[i].model, served, &info);
      g_assert_cmpuint (info.context, ==, cases[i].context);
      g_assert_cmpuint (info.output, ==, cases[i].output);
      g_assert_true (info.takes_images);

      told->lacks_images = TRUE;
      skerry_model_get_limits (account, cases[i].model, served, &info);
      g_assert_false (info.takes_images);
    }
}

static void
test_time_limits (void)
{
  g_autoptr (SkerryAccount) hosted = skerry_account_new ("anthropic");
  g_autoptr (SkerryAccount) local = skerry_account_new ("openai");
  g_autoptr (GPtrArray) accounts = g_ptr_array_new ();
  g_autoptr (GHashTable) permissions = g_hash_table_new (g_str_hash, g_str_equal);
  SkerryAgentConfig config = { .password = "", .accounts = accounts, .permissions = permissions };
  g_auto (GStrv) variables = NULL;
  g_autoptr (JsonObject) root = NULL;

  local->base_url = g_strdup ("http://localhost:8000/v1");
  g_ptr_array_add (accounts, hosted);
  g_ptr_array_add (accounts, local);
  variables = skerry_agent_kind_dup_environment (skerry_agent_kind_find ("opencode-1"), &config);
  root = skerry_json_parse_object (g_environ_getenv (variables, "OPENCODE_CONFIG_CONTENT"), -1, NULL);

  for (guint i = 0; i < accounts->len; i++)
    {
      const SkerryAccount *account = accounts->pdata[i];
      JsonObject *provider = skerry_json_get_object (skerry_json_get_object (root, "provider"), account->id);
      JsonObject *options = skerry_json_get_object (provider, "options");

      g_assert_false (skerry_json_get_boolean (options, "timeout", TRUE));
      g_assert_false (skerry_json_get_boolean (options, "headerTimeout", TRUE));
      g_assert_cmpint (skerry_json_get_int (options, "chunkTimeout", 0), ==, (account == local ? 1440 : 15) * 60000);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/catalog/prices", test_prices);
  g_test_add_func ("/catalog/every-provider-is-built-in", test_every_provider_is_built_in);
  g_test_add_func ("/catalog/limits", test_limits);
  g_test_add_func ("/catalog/time-limits", test_time_limits);
  return g_test_run ();
}
