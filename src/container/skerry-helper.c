#include "config.h"

#include "container/skerry-helper.h"

#include <glib/gi18n.h>
#include <sys/stat.h>

#include "base/skerry-error.h"
#include "container/skerry-relay-install.h"
#include "link/skerry-link.h"
#include "relay/skerry-relay-exec-ops.h"

/* Enough for the package managers of every runtime at once, Maven's virtual machine included. */
#define MEMORY ((guint64) 1024 * 1024 * 1024)
#define PROCESSES 512
/* The container outlives its command's time limit by this much, to cover its own start. */
#define SPARE_SECONDS 60
#define ABANDONED_AFTER_SECONDS 180
#define IDLE_SECONDS "2"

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

void
skerry_helper_remove (SkerryRuntime *runtime, SkerryGroupKey *key)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (SkerryGroup) group = skerry_runtime_fetch_group (runtime, key, &error);

  if (group != NULL)
    remove_helper (runtime, group);
  else
    g_message ("Could not remove the helper %s: %s", key->id, error->message);
}

static SkerryGroupSpec *
describe (const SkerryHelper *self, SkerryGroupKey *key)
{
  SkerryGroupSpec *spec = skerry_group_spec_new (key, "1", self->image);
  g_autofree char *lifetime = g_strdup_printf ("%u", self->seconds + SPARE_SECONDS);

  spec->name = g_strconcat ("skerry-", key->id, NULL);
  spec->limits = (SkerryResourceLimits){ .memory = MEMORY, .processes = PROCESSES };
  spec->main->command = g_strdupv (self->argv != NULL ? (char *[]){ SKERRY_RELAY_PATH, "sleep", lifetime, NULL }
                                                      : (char *[]){ SKERRY_RELAY_PATH, "keep", NULL });
  spec->main->ignores_file_modes = self->user == NULL && (self->volume != NULL || self->mounts != NULL);
  spec->main->user = g_strdup (spec->main->ignores_file_modes ? "0:0" : self->user ?: "65534:65534");
  spec->main->working_folder = g_strdup ("/");
  skerry_container_spec_set_variable (spec->main, "HOME", "/tmp");
  if (self->mounts != NULL)
    skerry_mounts_add_all (spec->main->mounts, self->mounts);
  if (self->volume != NULL)
    {
      spec->shared_volume = g_strdup (self->volume);
      skerry_mounts_add (spec->main->mounts, SKERRY_MOUNT_VOLUME, self->volume, SKERRY_HELPER_VOLUME_PATH, FALSE);
    }
  return spec;
}

/* Blocks. With the files by which `relay keep` knows when it is no longer needed. */
static gboolean
install_relay (SkerryRuntime *runtime, const char *container, GError **error)
{
  g_autoptr (GBytes) lifetime = g_bytes_new_static (IDLE_SECONDS, strlen (IDLE_SECONDS));
  const SkerryTarEntry files[] = {
    { SKERRY_LIFETIME_PATH, S_IFREG | 0644, lifetime },
    { SKERRY_SPOOL_PATH, S_IFDIR | 0777 },
  };

  return skerry_relay_install (runtime, container, files, G_N_ELEMENTS (files), error);
}

static SkerryGroup *
make_and_start (const SkerryGroupSpec *spec, SkerryRuntime *runtime, GError **error)
{
  g_autofree char *container = skerry_runtime_create_group (runtime, spec, error);

  if (container == NULL || !install_relay (runtime, container, error))
    return NULL;

  g_autoptr (SkerryGroup) group = skerry_runtime_fetch_group (runtime, spec->key, error);

  if (group == NULL)
    return NULL;
  if (skerry_group_find (group, spec->generation, NULL) == NULL)
    {
      skerry_fail (error, SKERRY_ERROR_CONFLICT, _ ("The sandbox’s container is gone."));
      return NULL;
    }
  if (!skerry_runtime_start_group (runtime, group, spec->generation, SKERRY_START_NONE, error))
    return NULL;
  return g_steal_pointer (&group);
}

SkerryGroup *
skerry_helper_start (const SkerryHelper *self, SkerryRuntime *runtime, GCancellable *cancellable, GError **error)
{
  g_autofree char *id = g_strdup_printf ("helper-%08x", g_random_int ());
  g_autoptr (SkerryGroupKey) key = skerry_group_key_new (SKERRY_GROUP_HELPER, id);
  g_autoptr (SkerryGroupSpec) spec = describe (self, key);

  remove_abandoned (runtime, cancellable);

  SkerryGroup *group = make_and_start (spec, runtime, error);

  if (group == NULL)
    skerry_helper_remove (runtime, key);
  return group;
}

gboolean
skerry_helper_run (const SkerryHelper *self, SkerryRuntime *runtime, GCancellable *cancellable, GError **error)
{
  g_autoptr (SkerryGroup) group = skerry_helper_start (self, runtime, cancellable, error);

  if (group == NULL)
    return FALSE;

  gboolean succeeded = skerry_runtime_run (runtime, skerry_group_find (group, NULL, NULL)->id, self->argv, NULL,
                                           self->output, self->seconds, cancellable, error);

  skerry_helper_remove (runtime, group->key);
  return succeeded;
}
