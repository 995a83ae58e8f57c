#include "base/skerry-error.h"
#include "gateway/providers/skerry-account.h"

static SkerryAccount *
new_account (const char *id, const char *address, const char *models, const char *key)
{
  SkerryAccount *account = skerry_account_new (id);

  account->base_url = g_strdup (address);
  account->key = g_strdup (key);
  g_strfreev (account->models);
  account->models = g_strsplit (models, ",", -1);
  return account;
}

static void
test_addresses (void)
{
  const struct
  {
    const char *typed;
    const char *clean;
  } cases[] = {
    { " http://localhost:11434/v1/ \n", "http://localhost:11434/v1" },
    { "localhost:11434/v1", "http://localhost:11434/v1" },
    { "[::1]:8080", "http://[::1]:8080" },
    { "HTTP://LocalHost:80/v1//", "http://localhost/v1" },
    { "127.0.0.2:1/v1/chat/completions", "http://127.0.0.2:1/v1" },
    { "models.example/a%20b", "https://models.example/a%20b" },
    { "OPENAI_BASE_URL=\"http://localhost:1/v1/models\"", "http://localhost:1/v1" },
    { "localhost:11434/api/chat", "http://localhost:11434" },
    { "localhost.example:443", "https://localhost.example" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (SkerryAccount) account = new_account ("mine", cases[i].typed, "m", NULL);

      g_assert_true (skerry_account_check (account, NULL));
      g_assert_cmpstr (account->base_url, ==, cases[i].clean);
      g_assert_false (skerry_account_needs_key (account));
    }
}

static void
test_pasted (void)
{
  g_autoptr (SkerryAccount) account =
      new_account (" OpenAI ", "https://api.openai.com/v1/", " a ,,b,a", "\u00a0sk-1\u200b\r\n");

  g_assert_true (skerry_account_check (account, NULL));
  g_assert_cmpstr (account->id, ==, "openai");
  g_assert_null (account->base_url);
  g_assert_cmpstr (account->key, ==, "sk-1");
  g_assert_cmpstrv (account->models, ((const char *[]){ "a", "b", NULL }));
  g_assert_true (skerry_account_needs_key (account));
}

static void
test_pasted_keys (void)
{
  const char *const cases[][2] = {
    { "\"sk-1\"", "sk-1" },
    { " 'sk-1' ", "sk-1" },
    { "“sk-1”", "sk-1" },
    { "NAME=sk-1", "sk-1" },
    { "OPENAI_API_KEY = \"sk-1\"\n", "sk-1" },
    { "export OPENAI_API_KEY='sk-1';", "sk-1" },
    { "export name=sk-1", "sk-1" },
    { "api_key: sk-1", "sk-1" },
    { "\"apiKey\": \"sk-1\",", "sk-1" },
    { "Authorization: Bearer sk-1", "sk-1" },
    { "KEY=c2stMQ==", "c2stMQ==" },
    { "ABCKEY==", "ABCKEY==" },
    { "ABCDEF0=", "ABCDEF0=" },
    { "key:secret", "key:secret" },
    { "user=sk-1", "user=sk-1" },
    { "OPENAI_API_KEY=", NULL },
    { "\"\"", NULL },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (SkerryAccount) account = new_account ("openai", "api.openai.com", "", cases[i][0]);

      g_assert_true (skerry_account_check (account, NULL));
      g_assert_cmpstr (account->key, ==, cases[i][1]);
      g_assert_null (account->base_url);
    }
}

/* Each ID that Arcypelabox has and Skerry's table lacked, and the ID that it becomes; NULL is for a sign-in. */
static void
test_other_names (void)
{
  const char *const cases[][2] = {
    { "opencode-go", "opencode-go" },
    { "opencode-zen", "opencode" },
    { "together", "togetherai" },
    { "fireworks", "fireworks-ai" },
    { "deepinfra", "deepinfra" },
    { "ollama", "ollama" },
    { "github-copilot" },
    { "gitlab" },
    { "amazon-bedrock" },
    { "azure-openai" },
    { "github" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (SkerryAccount) account = new_account (cases[i][0], NULL, "", "sk-1");
      g_autoptr (SkerryAccount) with_address = new_account (cases[i][0], "https://a.example/v1", "m", "sk-1");
      g_autoptr (GError) error = NULL;

      if (skerry_account_check (account, &error))
        {
          g_assert_cmpstr (account->id, ==, cases[i][1]);
          g_assert_nonnull (skerry_account_get_base_url (account));
        }
      else
        g_assert_true (cases[i][1] == NULL && strstr (error->message, "/connect") != NULL);

      g_assert_true (skerry_account_check (with_address, NULL));
      g_assert_cmpstr (with_address->id, ==, cases[i][0]);
    }
}

static void
test_several_apis (void)
{
  g_autoptr (SkerryAccount) zen = new_account ("opencode", NULL, "", NULL);
  const char *const cases[][2] = {
    { "/chat/completions", "https://opencode.ai/inference/openai/v1" },
    { "/responses", "https://opencode.ai/inference/openai/v1" },
    { "/messages?beta=true", "https://opencode.ai/inference/anthropic/v1" },
    { "/models/m:streamGenerateContent?alt=sse", "https://opencode.ai/inference/google/v1beta" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    g_assert_cmpstr (skerry_account_get_base_url_for (zen, cases[i][0]), ==, cases[i][1]);
}

static void
test_refusals (void)
{
  const char *const cases[][5] = {
    { "", NULL, "", NULL, "ID" },
    { "../x", "http://a.example", "m", NULL, "ID" },
    { "mine", NULL, "m", NULL, "needs an address" },
    { "mine", "http://a.example", " ", NULL, "name of a model" },
    { "mine", "ftp://a.example", "m", NULL, "web address" },
    { "mine", "http:/v1?to=http://a.example", "m", NULL, "web address" },
    { "mine", "http://", "m", NULL, "web address" },
    { "mine", "http://a.example/a b", "m", NULL, "web address" },
    { "mine", "http://a.example:99999", "m", NULL, "web address" },
    { "mine", "http://me:secret@a.example", "m", NULL, "password" },
    { "mine", "http://a.example/?key=secret", "m", NULL, "password" },
    { "openai", NULL, "{env:HOME}", NULL, "braces" },
    { "openai", NULL, "", "secret\r\nHost: a.example", "line breaks" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (SkerryAccount) account = new_account (cases[i][0], cases[i][1], cases[i][2], cases[i][3]);
      g_autoptr (GError) error = NULL;

      g_assert_false (skerry_account_check (account, &error));
      g_assert_error (error, SKERRY_ERROR, SKERRY_ERROR_INVALID);
      g_assert_nonnull (strstr (error->message, cases[i][4]));
      g_assert_null (strstr (error->message, "secret"));
    }
}

static void
test_key_name_holds_address (void)
{
  g_autoptr (SkerryAccount) own = new_account ("openai", NULL, "", NULL);
  g_autoptr (SkerryAccount) other = new_account ("openai", "https://a.example/v1", "", NULL);
  g_autofree char *own_name = skerry_account_dup_key_name (own);
  g_autofree char *other_name = skerry_account_dup_key_name (other);

  g_assert_cmpstr (own_name, ==, "openai https://api.openai.com/v1");
  g_assert_cmpstr (other_name, ==, "openai https://a.example/v1");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/account/addresses", test_addresses);
  g_test_add_func ("/account/pasted", test_pasted);
  g_test_add_func ("/account/pasted-keys", test_pasted_keys);
  g_test_add_func ("/account/other-names", test_other_names);
  g_test_add_func ("/account/several-apis", test_several_apis);
  g_test_add_func ("/account/refusals", test_refusals);
  g_test_add_func ("/account/key-name-holds-address", test_key_name_holds_address);
  return g_test_run ();
}
