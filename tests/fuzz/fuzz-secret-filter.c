/* A file on its way into a sandbox or out of it: its path on the first line, then its content. */
#include <sys/stat.h>

#include "fuzz.h"
#include "workspace/rules/skerry-hold.h"
#include "workspace/rules/skerry-pattern.h"
#include "workspace/rules/skerry-secret-filter.h"
#include "workspace/rules/skerry-secret-names.h"

#define TOKEN_BODY "Zq7Lm2Xv9Rt4Bn6Kc8Wd3Hf5Js1Pg0Ya7Ue2"

/* Nothing that comes before a token in an ordinary text may shield it. */
static void
check_token_goes (const SkerryRules *rules, const guint8 *text, gsize length)
{
  GString *planted = g_string_new_len ((const char *) text, (gssize) length);
  g_autoptr (GBytes) content = g_string_free_to_bytes (g_string_append (planted, "\nghp_" TOKEN_BODY "\n"));
  g_autoptr (GBytes) substitute = skerry_secret_filter_apply (rules, "notes", content, FALSE);

  g_assert_nonnull (substitute);

  g_autofree char *read = g_strndup (g_bytes_get_data (substitute, NULL) ?: "", g_bytes_get_size (substitute));

  g_assert_false (g_str_has_suffix (read, TOKEN_BODY "\n"));
}

static gboolean
check (const guint8 *data, gsize size)
{
  const guint8 *newline = size > 0 ? memchr (data, '\n', size) : NULL;

  if (newline == NULL)
    return FALSE;

  gsize length = size - (newline + 1 - data);
  g_autofree char *path = g_strndup ((const char *) data, newline - data);
  g_autofree char *upper = g_ascii_strup (path, -1);
  g_autoptr (GBytes) content = g_bytes_new (newline + 1, length);
  g_autoptr (SkerryRules) rules = skerry_rules_new ();
  g_autoptr (GBytes) substitute = skerry_secret_filter_apply (rules, path, content, FALSE);

  g_assert_null (skerry_secret_filter_apply (rules, path, content, TRUE));
  g_assert_cmpint (skerry_secret_names_classify (path), ==, skerry_secret_names_classify (upper));
  g_assert_true (skerry_hold_find_reason (path, S_IFREG, content) == skerry_hold_find_reason (upper, S_IFREG, content));
  g_assert_true (skerry_hold_find_reason (path, S_IFLNK, content) != NULL || length == 0 || newline[1] != '/');
  g_assert_cmpint (skerry_pattern_match (path, path), >=, 0);
  g_assert_cmpint (skerry_pattern_match (path, upper), <=, (gssize) strlen (path));
  if (memchr (newline, '\0', length + 1) == NULL)
    check_token_goes (rules, newline + 1, length);
  return substitute != NULL;
}

const FuzzTarget fuzz_secret_filter = {
  "secret-filter",
  check,
  {
      "a/.npmrc\nregistry=https://me:pw@r/\n//r/:_authToken=x\r\n\"_auth\" \"y\"\n",
      ".yarnrc.yml\nnpmAuthToken: |\n  a\n  b\npassword: 'x'\ntoken = \"\"\"\ny\"\"\"\npass=a\\\nb",
      "settings.xml\n<password><![CDATA[x]]></password><add key=\"Password\" value=\"y\"/>",
      "src/[a-c]*/**/x.js\nk = \"-----BEGIN PRIVATE KEY-----\\n" TOKEN_BODY TOKEN_BODY
      "\\n-----END\"; secret: npm_" TOKEN_BODY,
      ".bundle/config\nBUNDLE_A__B: \"x\"\ndefine('A_KEY', 'y');",
      "É/#.env.bak#\n../../x",
      ".vscode/HEAD\nref: refs/heads/x",
  },
};
