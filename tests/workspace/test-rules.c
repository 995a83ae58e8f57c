/* What enters a sandbox, and what waits before it comes out. Tokens are made up as the tests run. */
#include <fnmatch.h>
#include <sys/stat.h>

#include "base/skerry-error.h"
#include "base/skerry-paths.h"
#include "workspace/rules/skerry-cuts.h"
#include "workspace/rules/skerry-hold.h"
#include "workspace/rules/skerry-pattern.h"
#include "workspace/rules/skerry-secret-filter.h"
#include "workspace/rules/skerry-shared-folder.h"

#define SEED 1
#define MARK "HIDDEN_BY_SKERRY"
#define ALNUM "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
#define HEX "0123456789abcdef"
#define LINE "TWFkZSB1cCBmb3IgYSB0ZXN0LCBhbmQgbm8ga2V5IG9mIGFueW9uZSdzIGF0IGFs"
#define PEM(label) "-----BEGIN " label "-----\n" LINE "\n-----END " label "-----\n"

static SkerryRules *defaults;

/* What the sandbox reads. */
static char *
enter (const SkerryRules *rules, const char *path, const char *text, gboolean is_tracked)
{
  g_autoptr (GBytes) content = g_bytes_new (text, strlen (text));
  g_autoptr (GBytes) substitute = skerry_secret_filter_apply (rules, path, content, is_tracked);
  gsize size = 0;
  const char *data = g_bytes_get_data (substitute ?: content, &size);

  return g_strndup (data ?: "", size);
}

static void
assert_enters (const SkerryRules *rules, const char *path, const char *text, const char *expected)
{
  g_autofree char *read = enter (rules, path, text, FALSE);

  if (!g_str_equal (read, expected))
    g_test_fail_printf ("%s reads as “%s”, not “%s”", path, read, expected);
}

static void
assert_all_enter (const char *paths, const char *text, const char *expected)
{
  g_auto (GStrv) list = g_strsplit (paths, " ", -1);

  for (char **path = list; *path != NULL; path++)
    assert_enters (defaults, *path, text, expected);
}

static char *
draw (GRand *random, const char *alphabet, int length)
{
  char *text = g_malloc0 (length + 1);

  for (int i = 0; i < length; i++)
    text[i] = alphabet[g_rand_int_range (random, 0, (int) strlen (alphabet))];
  return text;
}

static void
test_secret_names (void)
{
  assert_all_enter (
      ".env .ENV .env~ .env-prod .env.local .env.production.local prod.env a/b/c/d/e/.env #.env# "
      "..env.swp .env.bak .dev.vars terraform.tfvars x.auto.tfvars.json terraform.tfstate "
      "terraform.tfstate.backup secrets.yml config/secrets.yaml .streamlit/secrets.toml .pgpass .netrc "
      "kubeconfig .kube/config .aws/credentials deploy/.AWS/Credentials.old service-account.json "
      "client_secret_1.json AuthKey_1.p8 server.pem server.pem~ .server.pem.swp config/master.key "
      "id_rsa .ssh/id_work store.p12 release.jks .git-credentials .docker/config.json secrets/db_password "
      ".secrets/a/b node_modules/x/.env .s3cfg .\xc5\xbf"
      "ecrets bad\xff/.env",
      "hunter2\n", "");
}

static void
test_ordinary_names (void)
{
  assert_all_enter (
      ".env.example .env.sample .env.local.template example.env .env.dist .env.d.ts env.js environment.ts "
      "terraform.tfvars.example id_rsa.pub .ssh/id_work.pub src/secrets.py src/secrets/store.go "
      "secrets/README kubeconfig.go kubeconfig-loader.ts src/credentials/index.js .env/bin/activate "
      "keys.json monkey node_modules/x/test/key.pem lib/site-packages/x/credentials.json ~ # .bak",
      "hunter2\n", "hunter2\n");
}

static void
test_keys (void)
{
  assert_all_enter ("ca.pem chain.key", PEM ("CERTIFICATE"), PEM ("CERTIFICATE"));
  assert_all_enter ("jwt.pem", PEM ("PUBLIC KEY"), PEM ("PUBLIC KEY"));
  assert_all_enter ("talk.key", "PK\3\4slides", "PK\3\4slides");
  assert_all_enter ("ca.pem", PEM ("CERTIFICATE") PEM ("RSA PRIVATE KEY"), "");
  assert_all_enter ("deploy key.pem.example", PEM ("OPENSSH PRIVATE KEY"),
                    "-----BEGIN OPENSSH PRIVATE KEY-----\n" MARK "\n-----END OPENSSH PRIVATE KEY-----\n");
  assert_all_enter ("half-written", "-----BEGIN PRIVATE KEY-----\n" LINE, "-----BEGIN PRIVATE KEY-----\n" MARK);
  assert_all_enter ("a.java", "k = \"-----BEGIN PRIVATE KEY-----\\n\" +\n \"" LINE "\\n\" +\n \"" LINE "\\n-----END\";",
                    "k = \"-----BEGIN PRIVATE KEY-----\\n\" +\n \"" MARK "\\n\" +\n \"\\n-----END\";");
  assert_all_enter ("shop-4f2a.json", "{\n \"type\": \"service_account\",\n \"private_key\": \"x\"}", "");
}

static void
test_settings (void)
{
  static const char *const cases[][3] = {
    { ".npmrc", "registry=https://r.example/\n//r.example/:_authToken=hunter2\nalways-auth=true\n_auth = aGk=",
      "registry=https://r.example/\nalways-auth=true\n" },
    { "a/.NPMRC", "//r/:_password=\"x y\"\r\nsave-exact=true\r\n", "save-exact=true\r\n" },
    { ".npmrc", "//r/:_authToken=${NPM_TOKEN}\n", "//r/:_authToken=${NPM_TOKEN}\n" },
    { ".yarnrc", "registry \"https://r/\"\n\"//r/:_authToken\" \"hunter2\"\n", "registry \"https://r/\"\n" },
    { ".yarnrc.yml", "nodeLinker: pnp\nnpmAuthToken: hunter2\nx:\n  npmAuthIdent: 'a:b'\n",
      "nodeLinker: pnp\nnpmAuthToken: \"\"\nx:\n  npmAuthIdent: ''\n" },
    { ".yarnrc.yml", "npmAuthToken: >-\n  hunter\n  two\nb: c\n", "npmAuthToken: \"\"\nb: c\n" },
    { ".yarnrc.yml", "npmAlwaysAuth: true\nnpmAuthToken: hunter2\n", "npmAlwaysAuth: false\nnpmAuthToken: \"\"\n" },
    { "pip.conf", "[global]\nindex-url = https://me:p@ss@pypi.example/simple\n",
      "[global]\nindex-url = https://pypi.example/simple\n" },
    { ".pypirc", "[pypi]\nusername = __token__\npassword = two words\n",
      "[pypi]\nusername = __token__\npassword = \n" },
    { "gradle.properties", "org.gradle.jvmargs=-Xmx2g\nSTORE_PASSWORD=a\\\n  b\nx=y\n",
      "org.gradle.jvmargs=-Xmx2g\nSTORE_PASSWORD=\nx=y\n" },
    { ".m2/settings.xml", "<id>a</id><password>\n x&amp;y\n</password><passphrase><![CDATA[<]]></passphrase>",
      "<id>a</id><password>\n \n</password><passphrase><![CDATA[]]></passphrase>" },
    { "NuGet.Config", "<add key=\"Username\" value=\"me\" /><add key=\"ClearTextPassword\" value=\"x\" />",
      "<add key=\"Username\" value=\"me\" /><add key=\"ClearTextPassword\" value=\"\" />" },
    { "auth.json", "{\"http-basic\":{\"r\":{\"username\":\"me\",\"password\":\"a\\\"b\"}}}",
      "{\"http-basic\":{\"r\":{\"username\":\"me\",\"password\":\"\"}}}" },
    { ".bundle/config", "BUNDLE_PATH: \"vendor\"\nBUNDLE_GEMS__EXAMPLE__COM: \"me:x\"\n",
      "BUNDLE_PATH: \"vendor\"\nBUNDLE_GEMS__EXAMPLE__COM: \"\"\n" },
    { ".cargo/config.toml", "token = \"\"\"\nx\n\"\"\"\njobs = 2\n", "token = \"\"\"\"\"\"\njobs = 2\n" },
    { "wp-config.php", "define( 'DB_NAME', 'wp' );\ndefine( 'DB_PASSWORD', 'x' );",
      "define( 'DB_NAME', 'wp' );\ndefine( 'DB_PASSWORD', '' );" },
    { ".envrc",
      "use flake\nexport LOG=debug\nexport PATH=$PWD/bin:$PATH\nexport API_KEY=x\nexport MAPS=alongplainvalue\n",
      "use flake\nexport LOG=debug\nexport PATH=$PWD/bin:$PATH\nexport API_KEY=\nexport MAPS=\n" },
    { "db.yaml", "apiVersion: v1\nkind: Secret\ndata:\n  password: eA==\n",
      "apiVersion: v1\nkind: Secret\ndata:\n  password: \"\"\n" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_enters (defaults, cases[i][0], cases[i][1], cases[i][2]);
}

static void
test_ordinary_source (void)
{
  static const char *const lines[] = {
    "const token = getMyApiKeyFromDb;",
    "PrivateKey: testP256PrivateKey,",
    "password: postgres",
    "url = \"postgres://app:secret@localhost/app\"",
    "\"password\": \"Choose a password of 12 characters\"",
    "key = \"AKIAIOSFODNN7EXAMPLE\"",
    "TOKEN=ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx",
    "class=\"sk-fading-circle sk-proj-a-very-long-name-of-a-class-in-some-style-sheet\"",
    "PublicKeyToken=b77a5c561934e089",
    ("\"integrity\": \"sha512-" LINE "\""),
    "if (s.startsWith (\"-----BEGIN PRIVATE KEY-----\")) return strip (s, \"-----END PRIVATE KEY-----\");",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (lines); i++)
    assert_enters (defaults, "src/a.js", lines[i], lines[i]);
}

/* Whatever the token and its surroundings, it goes and they stay. */
static void
test_tokens (void)
{
  static const struct
  {
    const char *prefix;
    const char *alphabet;
    int length;
  } shapes[] = {
    { "ghp_", ALNUM, 36 },
    { "github_pat_", ALNUM "_", 82 },
    { "AKIA", "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", 16 },
    { "AIza", ALNUM "_-", 35 },
    { "sk-ant-api03-", ALNUM "_-", 95 },
    { "sk-proj-", ALNUM "_-", 156 },
    { "sk_live_", ALNUM, 24 },
    { "npm_", ALNUM, 36 },
    { "dop_v1_", HEX, 64 },
    { "hf_", ALNUM, 34 },
    { "xoxb-1029384756-", ALNUM, 24 },
  };
  static const char *const places[][2] = { { "", "" },         { "x = \"", "\";\n" }, { "Bearer ", "\r\n" },
                                           { "\"a\\n", "\"" }, { "https://", "@h/" }, { "é ", ". And" } };
  g_autoptr (GRand) random = g_rand_new_with_seed (SEED);

  for (guint round = 0; round < 3000; round++)
    {
      gsize shape = round % G_N_ELEMENTS (shapes);
      const char *const *place = places[round % G_N_ELEMENTS (places)];
      g_autofree char *body = draw (random, shapes[shape].alphabet, shapes[shape].length);
      g_autofree char *text = g_strconcat (place[0], shapes[shape].prefix, body, place[1], NULL);
      g_autofree char *expected = g_strconcat (place[0], MARK, place[1], NULL);

      assert_enters (defaults, "notes.txt", text, expected);
      assert_enters (defaults, "node_modules/.cache/x/a.js", text, expected);
      assert_enters (defaults, "node_modules/x/a.js", text, text);
    }
}

/* A value without a known prefix is told by its key and by looking random, which a few do not. */
static void
test_random_values (void)
{
  static const char *const places[][2] = { { "API_KEY = '", "'" },
                                           { "{\"clientSecret\": \"", "\"}" },
                                           { "token: ", "\n" },
                                           { "redis://:", "@h" },
                                           { "<Password>", "</Password>" } };
  g_autoptr (GRand) random = g_rand_new_with_seed (SEED);
  guint missed = 0;

  for (guint round = 0; round < 2000; round++)
    {
      const char *const *place = places[round % G_N_ELEMENTS (places)];
      g_autofree char *value = draw (random, round % 2 ? HEX : ALNUM, 32);
      g_autofree char *text = g_strconcat (place[0], value, place[1], NULL);
      g_autofree char *read = enter (defaults, "config.local", text, FALSE);

      missed += strstr (read, value) != NULL;
    }
  g_test_message ("%u missed", missed);
  g_assert_cmpuint (missed, <, 20);
}

static void
test_long_value (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (SEED);
  g_autofree char *value = draw (random, ALNUM, 3000);
  g_autofree char *text = g_strconcat ("secret = \"", value, "\"\n", NULL);

  assert_enters (defaults, "a.py", text, "secret = \"" MARK "\"\n");
  assert_enters (defaults, "pip.conf", text, "secret = \"\"\n");
}

static void
test_unreadable_content (void)
{
  g_autoptr (GBytes) utf16 = g_bytes_new_static ("_\0a\0u\0t\0h\0=\0x\0", 14);
  g_autoptr (GBytes) settings = skerry_secret_filter_apply (defaults, ".npmrc", utf16, FALSE);
  g_autoptr (GBytes) large = skerry_secret_filter_apply (defaults, "a.tfstate", NULL, FALSE);

  g_assert_cmpuint (g_bytes_get_size (settings), ==, 0);
  g_assert_cmpuint (g_bytes_get_size (large), ==, 0);
  g_assert_null (skerry_secret_filter_apply (defaults, "a.bin", utf16, FALSE));
  g_assert_null (skerry_secret_filter_apply (defaults, "talk.key", NULL, FALSE));
}

static void
test_choices (void)
{
  static const char *const hidden[][2] = {
    { "private", "" }, { "config/*.yml", "a: 1" }, { "config/db.yml", "db: 1" }, { "*.csv", "" }, { "app/[id]/x", "" }
  };
  static const char *const cases[][2] = {
    { "private/a/b", "" },        { "private2", "x" },       { "a/private/b", "x" },
    { "private/open", "x" },      { "private/a.pem", "" },   { "config/a.yml", "a: 1" },
    { "config/db.yml", "db: 1" }, { "config/a/b.yml", "x" }, { "a/b/c.csv", "" },
    { "app/[id]/x", "" },         { ".env", "x" },           { "web/.env", "" },
    { "a/b.pem", "x" },           { "fixtures/.env", "x" },  { "fixtures/a.csv", "" },
  };
  g_autoptr (SkerryRules) rules = skerry_rules_new ();

  for (gsize i = 0; i < G_N_ELEMENTS (hidden); i++)
    g_hash_table_insert (rules->hidden, g_strdup (hidden[i][0]), g_strdup (hidden[i][1]));
  g_strfreev (rules->let_in);
  rules->let_in = g_strsplit (".env *.pem private/open fixtures", " ", -1);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    assert_enters (rules, cases[i][0], "x", cases[i][1]);

  g_autofree char *tracked = enter (rules, "web/.env.test", "x", TRUE);
  g_autofree char *tracked_and_named = enter (rules, "a.csv", "x", TRUE);

  g_assert_cmpstr (tracked, ==, "x");
  g_assert_cmpstr (tracked_and_named, ==, "");
}

/* The plain, slow meaning of a pattern for a whole path. */
static gboolean
model_matches (char **pattern, char **path, guint count)
{
  if (*pattern == NULL)
    return count == 0;
  if (g_str_equal (*pattern, "**") && pattern[1] != NULL)
    return model_matches (pattern + 1, path, count) || (count > 0 && model_matches (pattern, path + 1, count - 1));
  return count > 0 && fnmatch (*pattern, *path, 0) == 0 && model_matches (pattern + 1, path + 1, count - 1);
}

static char *
draw_path (GRand *random, const char *const *names, int n_names)
{
  GString *path = g_string_new (NULL);

  for (int i = g_rand_int_range (random, 1, 6); i > 0; i--)
    g_string_append_printf (path, "%s%s", names[g_rand_int_range (random, 0, n_names)], i > 1 ? "/" : "");
  return g_string_free (path, FALSE);
}

static void
test_patterns (void)
{
  static const char *const globs[] = { "a", "b", "*", "**", "**", "a*b", "?", "[a-b]", "[!a]*", "*a*" };
  static const char *const names[] = { "a", "a", "b", "ab", "aab", "c", ".a" };
  g_autoptr (GRand) random = g_rand_new_with_seed (SEED);
  guint matched = 0;

  for (guint round = 0; round < 20000; round++)
    {
      g_autofree char *pattern = draw_path (random, globs, G_N_ELEMENTS (globs));
      g_autofree char *path = draw_path (random, names, G_N_ELEMENTS (names));
      gboolean floats = strchr (pattern, '/') == NULL && skerry_pattern_has_wildcard (pattern);
      g_autofree char *rooted = g_strconcat (floats ? "**/" : "", pattern, NULL);
      g_auto (GStrv) pattern_names = g_strsplit (rooted, "/", -1);
      g_auto (GStrv) path_names = g_strsplit (path, "/", -1);
      gssize expected = -1;
      gssize length = -1;

      for (guint count = 1; path_names[count - 1] != NULL; count++)
        {
          length += 1 + (gssize) strlen (path_names[count - 1]);
          expected = model_matches (pattern_names, path_names, count) ? length : expected;
        }
      if (skerry_pattern_match (pattern, path) != expected)
        g_error ("%s matches %zd of %s, not %zd", pattern, skerry_pattern_match (pattern, path), path, expected);
      matched += expected >= 0;
    }
  g_assert_cmpuint (matched, >, 2000);
  g_assert_true (skerry_pattern_match_name ("caf?", "café"));
}

static void
assert_held (const char *paths, guint32 type, const char *text, gboolean expected)
{
  g_auto (GStrv) list = g_strsplit (paths, " ", -1);
  g_autoptr (GBytes) content = g_bytes_new (text, strlen (text));

  for (char **path = list; *path != NULL; path++)
    if ((skerry_hold_find_reason (*path, type | 0644, content) != NULL) != expected)
      g_test_fail_printf ("%s with “%s” is %s", *path, text, expected ? "not held" : "held");
}

static void
test_held_files (void)
{
  assert_held (".husky/pre-commit .husky/_/h .githooks/x scripts/hooks/pre-push .pre-commit-config.yaml lefthook.yml "
               ".envrc a/b/.ENVRC mise.toml .config/mise/config.toml .vscode/tasks.json web/.VSCode/Settings.json "
               ".vscode/tas\xe2\x84\xaas.json a.code-workspace .idea/runConfigurations/a.xml .mcp.json "
               ".devcontainer/devcontainer.json .claude/settings.local.json .claude/hooks/a.sh .cursor/mcp.json "
               "opencode.json .opencode/plugin/a.js fixtures/bare.git/config .hg/hgrc",
               S_IFREG, "x", TRUE);
  assert_held ("package.json Makefile .github/workflows/ci.yml .vscode/extensions.json .vscode src/hooks/use-a.ts "
               "docs/pre-commit.md pre-commit/README CLAUDE.md .claude/commands/a.md .gitignore config HEAD src/head",
               S_IFREG, "x", FALSE);
  assert_held ("HEAD a/head", S_IFREG, "ref: refs/heads/main\n", TRUE);
  assert_held ("a/HEAD", S_IFREG, HEX HEX HEX, TRUE);
}

static void
test_held_links (void)
{
  static const char *const outside[] = { "/etc/passwd", "../../..",  "./../.././../x",
                                         "x/..",        "../x/../y", "../../.git/hooks" };
  static const char *const inside[] = { "x", ".", "../..", "../../x/y", "./x/", "..x" };

  for (gsize i = 0; i < G_N_ELEMENTS (outside); i++)
    assert_held ("a/b/link", S_IFLNK, outside[i], TRUE);
  for (gsize i = 0; i < G_N_ELEMENTS (inside); i++)
    assert_held ("a/b/link", S_IFLNK, inside[i], FALSE);
  assert_held (".vscode a/.Claude .husky .config .devcontainer/a .envrc", S_IFLNK, "x", TRUE);
  assert_held ("HEAD", S_IFLNK, "refs/heads/main", TRUE);
  assert_held ("bin/head", S_IFLNK, "busybox", FALSE);
}

/* The folders' places inside, or NULL if one is refused. */
static char *
share (const char *project, const char *paths, SkerryRules *rules)
{
  g_autoptr (GPtrArray) typed = skerry_shared_folders_new ();
  g_autoptr (SkerryDisk) disk = skerry_disk_new (NULL);
  g_auto (GStrv) list = g_strsplit (paths, " ", -1);
  g_autoptr (GError) error = NULL;

  for (char **path = list; *path != NULL; path++)
    skerry_shared_folders_add (typed, *path, FALSE);

  g_autoptr (GPtrArray) resolved = skerry_shared_folders_resolve (typed, project, disk, &error);

  if (resolved == NULL)
    {
      g_assert_error (error, SKERRY_ERROR, SKERRY_ERROR_INVALID);
      return NULL;
    }

  g_autoptr (GPtrArray) again = skerry_shared_folders_resolve (resolved, project, disk, &error);
  GString *targets = g_string_new (NULL);

  g_assert_true (skerry_shared_folders_equal (resolved, again));
  skerry_shared_folders_leave_out (resolved, rules);
  for (guint i = 0; i < resolved->len; i++)
    {
      g_autofree char *target = skerry_shared_folders_dup_target (resolved, i);

      g_string_append_printf (targets, "%s ", target);
    }
  return g_strchomp (g_string_free (targets, FALSE));
}

static void
test_shared_folders (void)
{
  static const char *const folders[] = { "shop/data", "shop/~", "a/lib", "b/lib" };
  g_autofree char *root = g_dir_make_tmp (NULL, NULL);
  g_autofree char *project = g_build_filename (root, "shop", NULL);
  g_autofree char *link = g_build_filename (project, "link", NULL);
  g_autoptr (SkerryRules) rules = skerry_rules_new ();

  for (gsize i = 0; i < G_N_ELEMENTS (folders); i++)
    {
      g_autofree char *path = g_build_filename (root, folders[i], NULL);

      g_assert_no_errno (g_mkdir_with_parents (path, 0700));
    }
  g_assert_no_errno (symlink ("../a", link));

  g_autofree char *targets = share (project, "data/ ../shop/data ./~ ../a/lib ../b/lib", rules);
  g_autofree char *left_out = g_strjoinv (" ", rules->left_out);
  g_autofree char *itself = share (project, project, rules);

  g_assert_cmpstr (targets, ==, "/workspace/data /workspace/~ /shared/lib /shared/lib-2");
  g_assert_cmpstr (left_out, ==, "data ~");
  g_assert_cmpstr (itself, ==, "/workspace");
  g_assert_null (share (project, "link", rules));
  g_assert_null (share (project, "missing", rules));
  g_assert_null (share (project, "/etc", rules));
  g_assert_null (share (project, "~", rules));
  skerry_remove_tree (root);
}

static void
test_overlapping_cuts_leave_one_mark (void)
{
  const char *text = "a secret value b";
  g_autoptr (GArray) cuts = skerry_cuts_new ();

  skerry_cuts_add (cuts, text + 5, text + 14, "2");
  skerry_cuts_add (cuts, text + 2, text + 8, "1");

  g_autoptr (GBytes) result = skerry_cuts_apply (cuts, text, strlen (text));

  g_assert_cmpmem (g_bytes_get_data (result, NULL), g_bytes_get_size (result), "a 1 b", 5);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  defaults = skerry_rules_new ();
  g_test_add_func ("/rules/secret-names", test_secret_names);
  g_test_add_func ("/rules/ordinary-names", test_ordinary_names);
  g_test_add_func ("/rules/keys", test_keys);
  g_test_add_func ("/rules/settings", test_settings);
  g_test_add_func ("/rules/ordinary-source", test_ordinary_source);
  g_test_add_func ("/rules/tokens", test_tokens);
  g_test_add_func ("/rules/random-values", test_random_values);
  g_test_add_func ("/rules/long-value", test_long_value);
  g_test_add_func ("/rules/unreadable-content", test_unreadable_content);
  g_test_add_func ("/rules/overlapping-cuts", test_overlapping_cuts_leave_one_mark);
  g_test_add_func ("/rules/choices", test_choices);
  g_test_add_func ("/rules/patterns", test_patterns);
  g_test_add_func ("/rules/held-files", test_held_files);
  g_test_add_func ("/rules/held-links", test_held_links);
  g_test_add_func ("/rules/shared-folders", test_shared_folders);
  return g_test_run ();
}
