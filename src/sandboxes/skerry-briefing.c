#include "sandboxes/skerry-briefing.h"

#include "base/skerry-paths.h"
#include "sandboxes/skerry-catalog.h"

/* For the model, so not translated. */
GBytes *
skerry_briefing_new (const SkerryRecord *record)
{
  static const char *const network[] = {
    [SKERRY_NETWORK_GUARDED] = "The only way out is the HTTP proxy that is already configured. Package sources are "
                               "allowed. Other hosts wait for the user's answer, and a 403 says why one was refused. "
                               "A port of the user's computer that they lend appears on localhost.",
    [SKERRY_NETWORK_OPEN] = "The network is open.",
    [SKERRY_NETWORK_OFFLINE] = "There is no network, so nothing can be downloaded.",
  };
  const SkerrySpec *spec = record->spec;
  g_autoptr (GList) hidden = skerry_spec_list_hidden (spec);
  GString *text = g_string_new ("# Your sandbox\n\n"
                                "- You run in a container. The user's project is at " SKERRY_WORKSPACE ".\n"
                                "- You cannot become root. Install into the home folder, which is kept. For a Debian "
                                "package, ask the user to choose Install Package in Skerry.\n"
                                "- The user can open a server that you start on any port.\n");

  g_string_append_printf (text, "- %s\n", network[spec->network]);
  if (!spec->git_writable)
    g_string_append (text, "- The project's .git is read-only. You can read history; the user commits.\n");
  for (char **id = spec->technologies; *id != NULL; id++)
    if (skerry_catalog_find (*id)->sidecar != NULL)
      g_string_append_printf (text, "- %s runs at the host name %s; the environment has its settings.\n",
                              skerry_catalog_find (*id)->title, *id);
  for (GList *path = hidden; path != NULL; path = path->next)
    g_string_append_printf (text, "- The user hides %s. What you read there is a stand-in, and is read-only.\n",
                            (char *) path->data);
  for (char **folder = record->own_folders; *folder != NULL; folder++)
    g_string_append_printf (text, "- %s is your own copy, empty at first. Install into it, but do not remove it.\n",
                            *folder);
  return g_string_free_to_bytes (text);
}
