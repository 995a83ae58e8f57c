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
  g_test_add_func ("/account/refusals", test_refusals);
  g_test_add_func ("/account/key-name-holds-address", test_key_name_holds_address);
  return g_test_run ();
}
