#include "base/skerry-patch.h"

#include <string.h>

guint
skerry_patch_find_first_change (const char *patch)
{
  g_autoptr (GRegex) header = g_regex_new ("^@@ -[0-9,]+ \\+([0-9]{1,9})[, ].*\n", G_REGEX_MULTILINE | G_REGEX_RAW,
                                           G_REGEX_MATCH_DEFAULT, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  int end = 0;

  if (patch == NULL || !g_regex_match (header, patch, G_REGEX_MATCH_DEFAULT, &match))
    return 0;

  g_autofree char *digits = g_match_info_fetch (match, 1);
  guint line = g_ascii_strtoull (digits, NULL, 10);

  g_match_info_fetch_pos (match, 0, NULL, &end);
  for (const char *rest = patch + end; *rest == ' ' && strchr (rest, '\n') != NULL; rest = strchr (rest, '\n') + 1)
    line++;
  return line;
}
