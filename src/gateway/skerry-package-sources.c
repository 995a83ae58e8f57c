#include "gateway/skerry-package-sources.h"

#include "gateway/guard/skerry-host-rules.h"

#define MAX_SOURCES 64

/* The hosts that a public source sends its clients on to. No package manager reports them. */
static const struct
{
  const char *source;
  const char *hosts[6];
} companions[] = {
  { "api.nuget.org", { "globalcdn.nuget.org" } },
  /* Large modules and toolchains. */
  { "proxy.golang.org", { "storage.googleapis.com" } },
  { "repo.maven.apache.org", { "repo1.maven.org" } },
  /* Packagist has only the index, and nearly every package's archive is GitHub's. */
  { "repo.packagist.org", { "packagist.org", "api.github.com", "codeload.github.com" } },
  { "rubygems.org", { "index.rubygems.org" } },
  /* Gradle's own archives are releases on GitHub. */
  { "services.gradle.org",
    { "downloads.gradle.org", "plugins.gradle.org", "plugins-artifacts.gradle.org", "github.com",
      "release-assets.githubusercontent.com" } },
};

GStrv
skerry_package_sources_parse (const char *text, gsize length)
{
  g_autofree char *valid = g_utf8_make_valid (length > 0 ? text : "", (gssize) length);
  g_autoptr (GRegex) address = g_regex_new ("https?://[^\\s/'\",|()]+", G_REGEX_DEFAULT, G_REGEX_MATCH_DEFAULT, NULL);
  g_autoptr (SkerryHostRules) found = skerry_host_rules_new (NULL, NULL, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  for (g_regex_match (address, valid, G_REGEX_MATCH_DEFAULT, &match);
       g_match_info_matches (match) && g_list_model_get_n_items (G_LIST_MODEL (found)) < MAX_SOURCES;
       g_match_info_next (match, NULL))
    {
      g_autofree char *url = g_match_info_fetch (match, 0);

      skerry_host_rules_load (found, (const char *[]){ url, NULL }, TRUE);
    }

  g_auto (GStrv) reported = skerry_host_rules_dup_allowed (found);

  for (gsize i = 0; i < G_N_ELEMENTS (companions); i++)
    if (g_strv_contains ((const char *const *) reported, companions[i].source))
      skerry_host_rules_load (found, companions[i].hosts, TRUE);
  return skerry_host_rules_dup_allowed (found);
}
