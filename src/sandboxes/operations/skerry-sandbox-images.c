#include "config.h"

#include "sandboxes/operations/skerry-sandbox-images.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "container/devcontainer/skerry-devcontainer-sources.h"
#include "container/skerry-package-probe.h"
#include "environment/services/skerry-sidecars.h"
#include "environment/skerry-dockerfile.h"
#include "environment/skerry-version-check.h"
#include "sandboxes/devcontainer/skerry-sandbox-devcontainer.h"

/* The record of another sandbox with the same image, one that is being made included. */
static SkerryRecord *
find_sibling (SkerryStore *store, const SkerryRecord *record)
{
  g_auto (GStrv) ids = skerry_store_dup_ids (store, SKERRY_RECORD_KIND);

  for (char **id = ids; *id != NULL; id++)
    {
      g_autoptr (SkerryRecord) other = g_str_equal (*id, record->id) ? NULL : skerry_record_load (store, *id, NULL);

      if (other != NULL && g_str_equal (other->image, record->image) &&
          g_str_equal (other->engine_id, record->engine_id))
        return g_steal_pointer (&other);
    }
  return NULL;
}

/* Blocks. Skerry's own steps run the dev container's programs, so they are as untrusted as its own. */
static gboolean
build_on_devcontainer (const SkerrySandboxImages *self, const SkerryRecord *record, const char *dockerfile,
                       GError **error)
{
  if (!skerry_sandbox_devcontainer_build (record, self->runtime, self->progress, self->cancellable, error))
    return FALSE;

  g_autoptr (GBytes) context = skerry_dockerfile_make_context (dockerfile);

  return skerry_runtime_build_image_full (self->runtime, record->image, context, SKERRY_BUILD_UNTRUSTED, self->progress,
                                          self->cancellable, error);
}

gboolean
skerry_sandbox_images_build (const SkerrySandboxImages *self, const SkerryRecord *record, GError **error)
{
  const SkerryEnvironment *environment = record->spec->environment;
  g_autofree char *dockerfile = skerry_spec_dup_dockerfile (record->spec);

  if (skerry_runtime_has_image (self->runtime, record->image, self->cancellable))
    return TRUE;
  if (!skerry_version_check (self->runtime, environment, environment->base_image, self->progress, self->cancellable,
                             error))
    return FALSE;
  if (environment->devcontainer != NULL)
    return build_on_devcontainer (self, record, dockerfile, error);
  return skerry_dockerfile_build (self->runtime, record->image, environment->base_image, dockerfile, self->progress,
                                  self->cancellable, error);
}

/* Blocks. */
static GStrv
probe_package_sources (const SkerrySandboxImages *self, const SkerryRecord *record, GError **error)
{
  const SkerryEnvironment *environment = record->spec->environment;

  if (environment->devcontainer != NULL)
    return skerry_devcontainer_sources_probe (self->runtime, record->image, environment, self->cancellable, error);
  return skerry_package_probe_run (self->runtime, record->image, self->cancellable, error);
}

/* Blocks. A prune, or another Skerry on this engine, can remove the image while no container uses it. */
static GStrv
probe_patiently (const SkerrySandboxImages *self, const SkerryRecord *record, GError **error)
{
  g_autoptr (GError) cause = NULL;
  GStrv sources = probe_package_sources (self, record, &cause);

  if (g_error_matches (cause, SKERRY_ERROR, SKERRY_ERROR_NOT_FOUND))
    return skerry_sandbox_images_build (self, record, error) ? probe_package_sources (self, record, error) : NULL;
  if (cause != NULL)
    g_propagate_error (error, g_steal_pointer (&cause));
  return sources;
}

static gboolean
learn_package_sources (const SkerrySandboxImages *self, SkerryRecord *record, GError **error)
{
  g_autoptr (SkerryRecord) sibling = find_sibling (self->store, record);
  GStrv sources = sibling != NULL && sibling->package_sources[0] != NULL ? g_strdupv (sibling->package_sources)
                                                                         : probe_patiently (self, record, error);

  if (sources != NULL)
    skerry_record_take_package_sources (record, sources);
  return sources != NULL;
}

gboolean
skerry_sandbox_images_fetch (const SkerrySandboxImages *self, SkerryRecord *record, GError **error)
{
  g_autoptr (GPtrArray) services = skerry_sidecars_resolve (record->spec->environment);

  if (!skerry_sandbox_images_build (self, record, error))
    return FALSE;
  for (guint i = 0; i < services->len; i++)
    if (!skerry_runtime_pull_image (self->runtime, ((SkerrySidecar *) services->pdata[i])->image, self->progress,
                                    self->cancellable, error))
      return FALSE;

  skerry_progress_report (self->progress, _ ("Making the sandbox"), -1);
  if (record->spec->network == SKERRY_NETWORK_GUARDED && !learn_package_sources (self, record, error))
    return FALSE;
  return !g_cancellable_set_error_if_cancelled (self->cancellable, error);
}

void
skerry_sandbox_images_release (const SkerrySandboxImages *self, const SkerryRecord *record)
{
  g_autoptr (SkerryRecord) sibling = find_sibling (self->store, record);
  g_autofree char *base = skerry_environment_dup_base (record->spec->environment);

  if (sibling != NULL || skerry_record_is_foreign (record) || !g_str_has_prefix (record->image, "skerry:"))
    return;
  skerry_runtime_remove_image (self->runtime, record->image);
  /* It stays while any sandbox's containers come from it. */
  if (record->spec->environment->devcontainer != NULL)
    skerry_runtime_remove_image (self->runtime, base);
}
