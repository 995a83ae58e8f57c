/* Tokens as people type them, and as projects' files have them. */
#include "base/skerry-error.h"
#include "workspace/offers/skerry-token-files.h"

static SkerryToken *
token_new (const char *address, const char *user)
{
  return skerry_token_new (&(SkerryTokenSettings){ address, user }, NULL);
}

static void
test_addresses (void)
{
  static const char *const cases[][2] = {
    { "git.example.org", "git.example.org" },
    { " HTTPS://Git.Example.org:443/ \n", "git.example.org" },
    { "\xc2\xa0\"git.example.org/Team/\"\xe2\x80\x8b", "git.example.org/Team" },
    { "https://me@git.example.org:8443/team/app.git?tab=readme#top", "git.example.org:8443/team/app" },
    { "git@git.example.org:team/app.git", "git.example.org/team/app" },
    { "ssh://git@git.example.org:2222/team/app.git", "git.example.org/team/app" },
    { "git+https://git.example.org/My%20Team", "git.example.org/My%20Team" },
    { "//npm.example.org/api/npm/:", "npm.example.org/api/npm" },
    { "sparse+https://[::1]:8443/index/", "[::1]:8443/index" },
    { "nexus:8443", "nexus:8443" },
    { "" },
    { "http://git.example.org" },
    { "*.example.org" },
    { "https://me:secret@git.example.org" },
    { "git.example.org/a/../b" },
    { "//npm.example.org/:_authToken=secret" },
    { "two words" },
    { "ghp_secretsecretsecretsecretsecretsecret" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;
      g_autoptr (SkerryToken) token = skerry_token_new (&(SkerryTokenSettings){ cases[i][0] }, &error);

      g_assert_cmpstr (token != NULL ? skerry_token_get_address (token) : NULL, ==, cases[i][1]);
      g_assert_true (token != NULL ? skerry_token_get_read_only (token) : strstr (error->message, "secret") == NULL);
    }
}

static void
test_values (void)
{
  static const char *const same[] = {
    "abc_1==",
    " abc_1==\r\n",
    "\xef\xbb\xbf\"abc_1==\"",
    "“abc_1==”",
    "Bearer abc_1==",
    "token abc_1==",
    "Authorization: Bearer abc_1==",
    "//r.example/:_authToken=abc_1==",
    "npmAuthToken: \"abc_1==\"",
    "export NPM_TOKEN='abc_1=='",
  };
  static const char *const wrong[] = { "",       " \n", "abc\r\nHost: other", "abc def", "abc…", "${NPM_TOKEN}",
                                       "$TOKEN", "\xff" };
  g_autoptr (SkerryToken) token = token_new ("r.example", NULL);
  g_autoptr (SkerryToken) login = token_new ("r.example", "zoë");
  g_autofree char *password = skerry_token_parse_value (login, "token für zwei\n", NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (same); i++)
    {
      g_autofree char *value = skerry_token_parse_value (token, same[i], NULL);

      g_assert_cmpstr (value, ==, "abc_1==");
    }
  for (gsize i = 0; i < G_N_ELEMENTS (wrong); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_null (skerry_token_parse_value (token, wrong[i], &error));
      g_assert_error (error, SKERRY_ERROR, SKERRY_ERROR_INVALID);
    }
  g_assert_cmpstr (password, ==, "token für zwei");
}

static void
test_paths (void)
{
  static const char *const covered[] = { "/team/app", "/team/app/", "/team/app?x", "/team/app.git/info/refs",
                                         "/team%2fapp" };
  static const char *const others[] = { "/",
                                        "/team",
                                        "/team/apple",
                                        "/team/app/../b",
                                        "/team/app/%2e%2e/b",
                                        "/team/app/%252e%252e/b",
                                        "/team/app/..;/b",
                                        "/team/app/..\\b",
                                        "/x?/team/app" };
  g_autoptr (SkerryToken) token = token_new ("git.example.org/team/app", NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (covered); i++)
    g_assert_true (skerry_token_covers (token, covered[i]));
  for (gsize i = 0; i < G_N_ELEMENTS (others); i++)
    g_assert_false (skerry_token_covers (token, others[i]));
}

static void
test_files (void)
{
  /* A file, its text, and each offer as address, user and value. */
  static const char *const cases[][3] = {
    { ".npmrc",
      "//a.example/:_authToken=one\n; //b.example/:_authToken=old\n//c.example:8443/x/:_authToken = \"two\" # c",
      "a.example  one;c.example:8443/x  two;" },
    { ".npmrc", "\xef\xbb\xbf//a.example/:_authToken=old\r\n//a.example/:_authToken=new\r\n", "a.example  new;" },
    { "web/.npmrc", "_auth=bWU6cHc=\nregistry=https://a.example/npm/", "a.example/npm me pw;" },
    { ".npmrc", "//a.example/:username=me\n//a.example/:_password=\"cHc=\"", "a.example me pw;" },
    { ".npmrc", "@s:registry=https://me:p%40w@a.example/npm/", "a.example/npm me p@w;" },
    { ".npmrc", "//a.example/:_authToken=${HOME}\n//${HOST}/:_authToken=one\n//b.example/:_authToken=x${PATH}", "" },
    { ".npmrc", "_authToken=one\n", "" },
    { ".netrc", "machine a.example login me password caf\xe9", "" },
    { ".npmrc", "registry=http://a.example/\n_authToken=one\n", "" },
    { ".yarnrc", "\"//a.example/:_authToken\" \"one\"", "a.example  one;" },
    { ".yarnrc.yml",
      "npmRegistryServer: \"https://a.example\"\nnpmAuthToken: one # c\nnpmScopes:\n  s:\n    npmAuthToken: 'two'\n"
      "    npmRegistryServer: https://b.example/s\n  t:\n    npmRegistryServer: https://t.example\n"
      "npmRegistries:\n  //c.example:\n    npmAuthIdent: me:pw\n  \"https://d.example\":\n    npmAuthToken: >-\n      "
      "four\n",
      "a.example  one;c.example me pw;d.example  four;b.example/s  two;" },
    { ".pypirc",
      "[public]\npassword = one\n[own]\nrepository: https://a.example/legacy/\nusername = me\npassword = p w\n",
      "a.example me p w;" },
    { "pip.conf", "[global]\nindex-url = https://me:pw@a.example/simple/\n", "a.example me pw;" },
    { ".netrc",
      "# c\nmachine a.example login me password \"p \\\"w\"\nmacdef x\nmachine m.example login a password b\n\n"
      "machine b.example\n  password two\n  login you\ndefault login all password three\n",
      "a.example me p \"w;b.example you two;" },
    { ".git/config",
      "[remote \"o\"]\n\turl = https://me@corp.example:pw@a.example/t/app.git\n"
      "\turl = https://me@b.example/t.git\n\turl = git@c.example:t.git\n",
      "a.example/t/app me@corp.example pw;" },
    { ".git/config", "url = https://a1B2c3D4e5F6g7H8@a.example/t\nurl = https://one:x-oauth-basic@b.example/t\n",
      "a.example/t  Basic YTFCMmMzRDRlNUY2ZzdIODo=;b.example/t  Basic b25lOngtb2F1dGgtYmFzaWM=;" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GBytes) content = g_bytes_new_static (cases[i][1], strlen (cases[i][1]));
      g_autoptr (GPtrArray) found = skerry_credentials_new ();
      g_autoptr (GString) account = g_string_new (NULL);

      skerry_token_files_read (cases[i][0], content, found);
      for (guint j = 0; j < found->len; j++)
        {
          const SkerryCredential *offer = found->pdata[j];

          g_assert_cmpstr (offer->found_in, ==, cases[i][0]);
          g_string_append_printf (account, "%s %s %s;", skerry_token_get_address (offer->token),
                                  skerry_token_get_user (offer->token) ?: "", offer->value);
        }
      g_assert_cmpstr (account->str, ==, cases[i][2]);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/tokens/addresses", test_addresses);
  g_test_add_func ("/tokens/values", test_values);
  g_test_add_func ("/tokens/paths", test_paths);
  g_test_add_func ("/tokens/files", test_files);
  return g_test_run ();
}
