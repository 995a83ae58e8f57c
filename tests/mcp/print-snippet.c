#include "profiles/skerry-assistants.h"

/* Both styles, with a form feed between them. */
int
main (void)
{
  g_autofree char *common = skerry_assistant_snippet (SKERRY_SNIPPET_MCP_SERVERS, NULL);
  g_autofree char *opencode = skerry_assistant_snippet (SKERRY_SNIPPET_OPENCODE, (const char *[]){ "data", NULL });

  g_print ("%s\f%s", common, opencode);
  return 0;
}
