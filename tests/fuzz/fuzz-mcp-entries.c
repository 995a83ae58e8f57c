/* An MCP server's entry in a configuration file. */
#include "base/skerry-json.h"
#include "fuzz.h"
#include "sandboxes/mcp/skerry-mcp-terms.h"

static gboolean
check (const guint8 *data, gsize size)
{
  g_autoptr (JsonObject) entry = size > 0 ? skerry_json_parse_object ((const char *) data, (gssize) size, NULL) : NULL;
  g_autoptr (SkerryMcpDraft) draft = entry != NULL ? skerry_mcp_draft_new ("a b", entry, "/p", NULL) : NULL;

  if (draft == NULL)
    return FALSE;

  g_autoptr (SkerryMcpServer) stored = skerry_mcp_server_copy (draft->server);
  g_autofree char *shown = skerry_mcp_terms_dup_details (draft->server);
  g_autofree char *again = skerry_mcp_terms_dup_details (stored);
  g_auto (GStrv) launcher = skerry_mcp_server_dup_launcher (stored);

  /* What is stored is what the user was shown, and nothing in it is invisible. */
  g_assert_cmpstr (shown, ==, again);
  g_assert_true (g_utf8_validate (shown, -1, NULL) && g_utf8_validate (launcher[2], -1, NULL));
  for (const char *c = shown; *c != '\0'; c++)
    g_assert_true (*c == '\n' || !g_ascii_iscntrl (*c));
  g_assert_true ((*stored->url != '\0') != (*stored->command != NULL));
  g_assert_cmpuint (g_strv_length (stored->secrets), ==, g_hash_table_size (draft->secrets));
  g_assert_true (draft->token == NULL || g_str_has_prefix (stored->url, "https://"));
  return TRUE;
}

const FuzzTarget fuzz_mcp_entries = {
  "mcp-entries",
  check,
  {
      "{\"command\":\"npx\",\"args\":[\"--key\",\"k\",\"/p/a\",\"db://"
      "u:p@h\"],\"env\":{\"A_TOKEN\":\"t\",\"B\":\"${C:-d}\"}}",
      "{\"command\":[\"sh\",\"-c\",\"x \\u202e {env:A} ${input:b-c}\"],\"cwd\":\"${workspaceFolder}\"}",
      "{\"url\":\"https://a.example/sse\",\"headers\":{\"Authorization\":\"Bearer t\",\"X\":\"y\"}}",
      "{\"command\":\"npx mcp-remote https://a.example --header X-Key:${K}\",\"env\":{\"K\":\"v\"}}",
  },
};
