/* How the entries of other programs' files become MCP servers, and where their secrets go. */
#include "base/skerry-json.h"
#include "sandboxes/mcp/skerry-mcp-terms.h"
#include "workspace/rules/skerry-secret-filter.h"

/* In @text, "`" stands for a double quote. */
static SkerryMcpDraft *
read_entry (const char *text, GError **error)
{
  g_autofree char *json = g_strdelimit (g_strdup (text), "`", '"');
  g_autoptr (JsonObject) entry = skerry_json_parse_object (json, -1, NULL);

  g_assert_nonnull (entry);
  return skerry_mcp_draft_new ("s", entry, "/home/me/app", error);
}

static void
test_secrets_are_taken_out (void)
{
  static const char *const cases[][3] = {
    { "{`command`:`/usr/bin/npx`,`args`:[`-y`,`a`,`/home/me/app/x`],`env`:{`API_KEY`:`hunter2`,`PORT`:80}}",
      "npx -y a /workspace/x\nAPI_KEY=${MCP_S_API_KEY}\nPORT=80", "hunter2" },
    { "{`command`:[`a`,`postgres://me:hunter2@db/x`]}", "a postgres://me:${MCP_S_SECRET}@db/x", "hunter2" },
    { "{`command`:`a --api-key hunter2 --verbose`}", "a --api-key ${MCP_S_API_KEY} --verbose", "hunter2" },
    { "{`command`:[`sh`,`-c`,`a --token=hunter2; b`]}", "sh -c 'a --token=${MCP_S_SECRET}; b'", "hunter2" },
    { "{`command`:[`a`,`${input:my-key}`],`environment`:{`TOKEN`:`{env:T}`}}", "a ${MY_KEY}\nTOKEN=${T}" },
    { "{`command`:[`a`,`${A_KEY:-}`,`${B_KEY:-hunter2}`]}", "a ${A_KEY:-} ${MCP_S_SECRET}", "hunter2" },
    { "{`url`:`https://a.example/mcp`,`headers`:{`Authorization`:`Bearer hunter2`,`X-Set`:`all`}}",
      "https://a.example/mcp\nX-Set: all", "hunter2" },
    { "{`httpUrl`:`https://a.example/sse`,`headers`:{`X-API-Key`:`hunter2`}}", "https://a.example/sse", "hunter2" },
    { "{`command`:`npx mcp-remote https://a.example/v --header Authorization:${A}`,`env`:{`A`:`Bearer hunter2`}}",
      "https://a.example/v", "hunter2" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (SkerryMcpDraft) draft = read_entry (cases[i][0], NULL);
      g_autofree char *details = skerry_mcp_terms_dup_details (draft->server);
      const char *variable = draft->server->secrets[0];

      g_assert_cmpstr (details, ==, cases[i][1]);
      g_assert_cmpstr (variable != NULL ? g_hash_table_lookup (draft->secrets, variable) : draft->token_value, ==,
                       cases[i][2]);
    }
}

static void
test_refusals (void)
{
  static const char *const cases[][2] = {
    { "{}", "either a command" },
    { "{`args`:[`a`]}", "either a command" },
    { "{`command`:`docker run -i x`}", "container" },
    { "{`command`:`a`,`args`:`b`}", "args" },
    { "{`url`:`https://a.example/mcp?apiKey=hunter2`}", "has a key" },
    { "{`url`:`https://me:hunter2@a.example/`}", "has a key" },
    { "{`url`:`http://a.example/`,`headers`:{`Authorization`:`Bearer hunter2`}}", "HTTPS" },
    { "{`url`:`https://a.example/`,`headers`:{`A-Key`:`hunter2`,`B-Key`:`hunter2`}}", "only one" },
    { "{`url`:`https://a.example/`,`headers`:{`X`:`a\\r\\nHost: b`}}", "does not allow" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;

      g_assert_null (read_entry (cases[i][0], &error));
      g_assert_nonnull (strstr (error->message, cases[i][1]));
      g_assert_null (strstr (error->message, "hunter2"));
    }
}

static void
test_text_stays_text (void)
{
  g_autoptr (SkerryMcpDraft) draft =
      read_entry ("{`command`:[`printf`,`%s|`,`$(false) ' *`,`${A}`,`${B:-it's $x}`]}", NULL);
  g_auto (GStrv) launcher = skerry_mcp_server_dup_launcher (draft->server);
  g_auto (GStrv) variables = g_environ_setenv (g_get_environ (), "A", "\"a  b\"", TRUE);
  g_autofree char *output = NULL;

  g_assert_true (g_spawn_sync (NULL, launcher, variables, G_SPAWN_SEARCH_PATH, NULL, NULL, &output, NULL, NULL, NULL));
  g_assert_cmpstr (output, ==, "$(false) ' *|\"a  b\"|it's $x|");
}

static void
test_the_copy_has_no_header (void)
{
  static const char *const cases[][3] = {
    { ".mcp.json", "{\"Authorization\": \"Bearer hunter2\"}", "{\"Authorization\": \"Bearer \"}" },
    { ".mcp.json", "{\"Authorization\": \"Bearer ${TOKEN}\"}" },
    { "opencode.json", "{\"Authorization\": \"Bearer q7Lm2Xv9Rt4Bn8Kd3Wz6Hs1\"}",
      "{\"Authorization\": \"Bearer HIDDEN_BY_SKERRY\"}" },
  };
  g_autoptr (SkerryRules) rules = skerry_rules_new ();

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GBytes) content = g_bytes_new_static (cases[i][1], strlen (cases[i][1]));
      g_autoptr (GBytes) filtered = skerry_secret_filter_apply (rules, cases[i][0], content, FALSE);
      g_autofree char *text =
          filtered != NULL ? g_strndup (g_bytes_get_data (filtered, NULL), g_bytes_get_size (filtered)) : NULL;

      g_assert_cmpstr (text, ==, cases[i][2]);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/mcp-drafts/secrets-are-taken-out", test_secrets_are_taken_out);
  g_test_add_func ("/mcp-drafts/refusals", test_refusals);
  g_test_add_func ("/mcp-drafts/text-stays-text", test_text_stays_text);
  g_test_add_func ("/mcp-drafts/the-copy-has-no-header", test_the_copy_has_no_header);
  return g_test_run ();
}
