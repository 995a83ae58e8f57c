/* Which of the package sources that a dev container's image reports the guard allows without asking. */
#include "container/devcontainer/skerry-devcontainer-sources.h"

static void
test_a_project_adds_no_host (void)
{
  const char *reported[] = { "*.crates.io",  "*.npmjs.org",        "index.rubygems.org",      "mirror.test",
                             "project.test", "registry.npmjs.org", "registry.npmjs.org:8443", NULL };
  g_auto (GStrv) kept =
      skerry_devcontainer_sources_select (reported, (const char *[]){ "mirror.test", "unused.test", NULL });

  g_assert_cmpstrv (kept, ((const char *[]){ "*.crates.io", "index.rubygems.org", "mirror.test", "registry.npmjs.org",
                                             NULL }));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/devcontainer-sources/a-project-adds-no-host", test_a_project_adds_no_host);
  return g_test_run ();
}
