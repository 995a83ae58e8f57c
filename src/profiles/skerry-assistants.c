#include "profiles/skerry-assistants.h"

#include "base/skerry-json.h"
#include "base/skerry-paths.h"

char *
skerry_assistant_snippet (SkerrySnippetStyle style, const char *const *profiles)
{
  /* In full, since an assistant that a desktop starts often has a shorter PATH than a terminal. */
  g_autofree char *program = skerry_program_path ("cli", "skerry");
  g_autoptr (JsonNode) program_node = skerry_json_string (program);
  g_autofree char *command = json_to_string (program_node, FALSE);
  g_autoptr (GString) arguments = g_string_new ("\"mcp\"");

  /* Laid out here, as json-glib would give each argument a line. An ID needs no escaping. */
  for (; profiles != NULL && *profiles != NULL; profiles++)
    g_string_append_printf (arguments, ", \"--profile\", \"%s\"", *profiles);

  if (style == SKERRY_SNIPPET_OPENCODE)
    return g_strdup_printf ("{\n  \"mcp\": {\n    \"skerry\": {\n      \"type\": \"local\",\n"
                            "      \"command\": [%s, %s]\n    }\n  }\n}",
                            command, arguments->str);
  return g_strdup_printf ("{\n  \"mcpServers\": {\n    \"skerry\": {\n      \"command\": %s,\n"
                          "      \"args\": [%s]\n    }\n  }\n}",
                          command, arguments->str);
}
