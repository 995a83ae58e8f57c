#include "container/devcontainer/skerry-devcontainer-sources.h"

#include "base/skerry-json.h"
#include "container/skerry-package-probe.h"
#include "gateway/skerry-package-sources.h"

/* What the package managers report unless they are told otherwise. */
static const char public_sources[] = "https://deb.debian.org https://security.debian.org "
                                     "https://archive.ubuntu.com https://security.ubuntu.com https://ports.ubuntu.com "
                                     "https://registry.npmjs.org https://registry.yarnpkg.com "
                                     "https://pypi.org https://files.pythonhosted.org "
                                     "https://proxy.golang.org https://sum.golang.org "
                                     "https://rubygems.org https://repo.packagist.org https://api.nuget.org "
                                     "https://repo.maven.apache.org https://services.gradle.org https://*.crates.io";

GStrv
skerry_devcontainer_sources_select (const char *const *reported, const char *const *trusted)
{
  g_auto (GStrv) known = skerry_package_sources_parse (public_sources, strlen (public_sources));
  g_autoptr (GStrvBuilder) kept = g_strv_builder_new ();

  for (const char *const *source = reported; *source != NULL; source++)
    if (g_strv_contains ((const char *const *) known, *source) || g_strv_contains (trusted, *source))
      g_strv_builder_add (kept, *source);
  return g_strv_builder_end (kept);
}

/* Blocks. Its variables count too, since they may name the mirror for a runtime that is only installed later. */
static GStrv
probe_base (SkerryRuntime *runtime, const char *base_image, GCancellable *cancellable, GError **error)
{
  g_autoptr (JsonObject) config = skerry_runtime_dup_image_config (runtime, base_image, cancellable, error);
  g_auto (GStrv) reported = config != NULL ? skerry_package_probe_run (runtime, base_image, cancellable, error) : NULL;

  if (reported == NULL)
    return NULL;

  g_auto (GStrv) variables = skerry_json_dup_strv (config, "Env");
  g_autofree char *text = g_strjoinv ("\n", variables);
  g_auto (GStrv) named = skerry_package_sources_parse (text, strlen (text));
  g_autoptr (GStrvBuilder) sources = g_strv_builder_new ();

  g_strv_builder_addv (sources, (const char **) reported);
  g_strv_builder_addv (sources, (const char **) named);
  return g_strv_builder_end (sources);
}

GStrv
skerry_devcontainer_sources_probe (SkerryRuntime *runtime, const char *image, const SkerryEnvironment *environment,
                                   GCancellable *cancellable, GError **error)
{
  g_auto (GStrv) reported = skerry_package_probe_run (runtime, image, cancellable, error);

  if (reported == NULL)
    return NULL;

  gboolean has_base =
      !environment->devcontainer->has_image && skerry_runtime_has_image (runtime, environment->base_image, cancellable);
  g_auto (GStrv) trusted =
      has_base ? probe_base (runtime, environment->base_image, cancellable, error) : g_new0 (char *, 1);

  if (trusted == NULL)
    return NULL;
  return skerry_devcontainer_sources_select ((const char *const *) reported, (const char *const *) trusted);
}
