#include "config.h"

#include "container/skerry-helper.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "container/skerry-relay-install.h"
#include "link/skerry-link.h"

/* Enough for the package managers of every runtime at once, Maven's virtual machine included. */
#define MEMORY ((guint64) 1024 * 1024 * 1024)
#define PROCESSES 512
/* The container outlives its command's time limit by this much, to cover its own start. */
#define SPARE_SECONDS 60
#define ABANDONED_AFTER_SECONDS 180

static void
remove_helper (SkerryRuntime *runtime, const SkerryGroup *group)
{
  g_autoptr (GError) error = NULL;

  if (!skerry_runtime_remove_containers (runtime, group, NULL, &error))
    g_message ("Could not remove the helper %s: %s", group->key->id, error->message);
}

/* One that was made but never started does not remove itself. */
static void
remove_abandoned (SkerryRuntime *runtime, GCancellable *cancellable)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GHashTable) helpers =
      skerry_runtime_list_groups (runtime, SKERRY_GROUP_HELPER, SKERRY_LIST_CONTAINERS, cancellable, &error);
  gint64 now = g_get_real_time () / G_USEC_PER_SEC;
  GHashTableIter iter;
  gpointer group;

  if (helpers == NULL)
    {
      g_debug ("Could not list the helpers: %s", error->message);
      return;
    }
  for (g_hash_table_iter_init (&iter, helpers); g_hash_table_iter_next (&iter, NULL, &group);)
    {
      const SkerryContainer *container = skerry_group_find (group, NULL, NULL);

      if (container != NULL && !skerry_container_is_up (container) &&
          container->created < now - ABANDONED_AFTER_SECONDS)
        remove_helper (runtime, group);
    }
}

static SkerryGroupSpec *
describe (const SkerryHelper *self, SkerryGroupKey *key)
{
  SkerryGroupSpec *spec = skerry_group_spec_new (key, "1", self->image);
  g_autofree char *lifetime = g_strdup_printf ("%u", self->seconds + SPARE_SECONDS);

  spec->name = g_strconcat ("skerry-", key->id, NULL);
  spec->limits = (SkerryResourceLimits){ .memory = MEMORY, .processes = PROCESSES };
  spec->main->command = g_strdupv ((char *[]){ SKERRY_RELAY_PATH, "sleep", lifetime, NULL });
  spec->main->user = g_strdup (self->volume != NULL ? "0:0" : "65534:65534");
  spec->main->working_folder = g_strdup ("/");
  skerry_container_spec_set_variable (spec->main, "HOME", "/tmp");
  if (self->volume != NULL)
    {
      spec->shared_volume = g_strdup (self->volume);
      spec->main->ignores_file_modes = TRUE;
      skerry_mounts_add (spec->main->mounts, SKERRY_MOUNT_VOLUME, self->volume, SKERRY_HELPER_VOLUME_PATH, FALSE);
    }
  return spec;
}

static gboolean
run_in_new_container (const SkerryHelper *self, SkerryRuntime *runtime, SkerryGroupKey *key, GCancellable *cancellable,
                      GError **error)
{
  g_autoptr (SkerryGroupSpec) spec = describe (self, key);
  g_autofree char *container = skerry_runtime_create_group (runtime, spec, error);

  if (container == NULL || !skerry_relay_install (runtime, container, NULL, 0, error))
    return FALSE;

  g_autoptr (SkerryGroup) group = skerry_runtime_fetch_group (runtime, key, error);

  if (group == NULL)
    return FALSE;
  if (skerry_group_find (group, spec->generation, NULL) == NULL)
    return skerry_fail (error, SKERRY_ERROR_CONFLICT, _ ("The sandbox’s container is gone."));
  if (!skerry_runtime_start_group (runtime, group, spec->generation, SKERRY_START_NONE, error))
    return FALSE;
  return skerry_runtime_run (runtime, container, self->argv, NULL, self->output, self->seconds, cancellable, error);
}

gboolean
skerry_helper_run (const SkerryHelper *self, SkerryRuntime *runtime, GCancellable *cancellable, GError **error)
{
  g_autofree char *id = g_strdup_printf ("helper-%08x", g_random_int ());
  g_autoptr (SkerryGroupKey) key = skerry_group_key_new (SKERRY_GROUP_HELPER, id);
  g_autoptr (GError) cause = NULL;

  remove_abandoned (runtime, cancellable);

  gboolean succeeded = run_in_new_container (self, runtime, key, cancellable, error);
  g_autoptr (SkerryGroup) group = skerry_runtime_fetch_group (runtime, key, &cause);

  if (group != NULL)
    remove_helper (runtime, group);
  else
    g_message ("Could not remove the helper %s: %s", id, cause->message);
  return succeeded;
}
