#include "gateway/providers/skerry-provider-alias.h"

static const char *const aliases[][2] = {
  { "fireworks", "fireworks-ai" }, { "gemini", "google" },       { "moonshot", "moonshotai" },
  { "opencode-zen", "opencode" },  { "together", "togetherai" },
};

const char *
skerry_provider_alias_find (const char *alias)
{
  for (gsize i = 0; i < G_N_ELEMENTS (aliases); i++)
    if (g_strcmp0 (aliases[i][0], alias) == 0)
      return aliases[i][1];
  return NULL;
}
