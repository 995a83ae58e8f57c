#include "config.h"

#include "container/skerry-lifecycle.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "container/skerry-sidecar-setup.h"
#include "container/skerry-sidecar-wait.h"
#include "container/skerry-volume-owner.h"
#include "gateway/tls/skerry-authority.h"
#include "workspace/skerry-disk.h"

static guint
count_services (const SkerryGeneration *generation)
{
  return generation->services != NULL ? generation->services->len : 0;
}

static const SkerryContainer *
find_sidecar (const SkerryGroup *group, const SkerryGeneration *generation, guint index)
{
  return skerry_group_find (group, generation->name, ((SkerrySidecar *) generation->services->pdata[index])->name);
}

static gboolean
wait_for_services (const SkerryLifecycle *self, const SkerryGroup *group, const SkerryGeneration *current,
                   gboolean only_running, GError **error)
{
  const SkerryContainer *main_container = skerry_group_find (group, current->name, NULL);

  for (guint i = 0; i < count_services (current) && main_container != NULL; i++)
    {
      const SkerryContainer *sidecar = find_sidecar (group, current, i);

      if (sidecar == NULL || (only_running && sidecar->status != SKERRY_STATUS_RUNNING))
        continue;
      if (!skerry_sidecar_wait (self->runtime, current->services->pdata[i], sidecar, main_container, self->progress,
                                self->cancellable, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
has_stopped_service (const SkerryLifecycle *self, const SkerryGroup *group, const SkerryGeneration *current)
{
  for (guint i = 0; i < count_services (current); i++)
    {
      const SkerryContainer *sidecar = find_sidecar (group, current, i);

      if (sidecar != NULL && skerry_runtime_get_start_time (self->runtime, sidecar->id) == 0)
        return TRUE;
    }
  return FALSE;
}

/* A Postgres that was killed leaves its process ID in a lock file, and gives up if that ID is in use when it next
 * starts. In a new container the IDs start over, so the command that asks whether it is ready can have that one.
 * Other services give up when one that they need is not ready yet. */
static gboolean
wait_or_start_again (const SkerryLifecycle *self, const SkerryGroup *group, const SkerryGeneration *current,
                     SkerryStartFlags flags, GError **error)
{
  g_autoptr (GError) cause = NULL;

  if (wait_for_services (self, group, current, FALSE, &cause))
    return TRUE;
  if (skerry_is_cancelled (cause) || !has_stopped_service (self, group, current))
    {
      g_propagate_error (error, g_steal_pointer (&cause));
      return FALSE;
    }

  g_autoptr (SkerryGroup) now = skerry_runtime_fetch_group (self->runtime, self->key, error);

  if (now == NULL)
    return FALSE;
  if (skerry_group_find (now, current->name, NULL) == NULL)
    return skerry_fail (error, SKERRY_ERROR_CONFLICT, _ ("The sandbox’s container is gone."));
  return skerry_runtime_start_group (self->runtime, now, current->name, flags, error) &&
         wait_for_services (self, now, current, FALSE, error);
}

gboolean
skerry_lifecycle_start (const SkerryLifecycle *self, const SkerryGroup *group, const SkerryGeneration *current,
                        GError **error)
{
  const SkerryContainer *container = skerry_group_find (group, current->name, NULL);
  SkerryStartFlags flags = current->has_network ? SKERRY_START_WITH_NETWORK : SKERRY_START_NONE;

  if (container == NULL)
    return skerry_fail (error, SKERRY_ERROR_CONFLICT, _ ("The sandbox’s container is gone."));

  g_debug ("Starting %s, which is %s", container->name, skerry_status_to_string (container->status));
  if (current->foreign)
    return skerry_runtime_start_group (self->runtime, group, current->name, SKERRY_START_NONE, error);

  /* The files must be there before the main process is, but a paused container cannot take them. */
  gboolean is_up = skerry_container_is_up (container);

  if (!is_up)
    skerry_progress_report (self->progress, _ ("Starting the sandbox"), -1);
  if (!is_up && !self->hooks->put_start_files (self->owner, container, error))
    return FALSE;
  if (!skerry_runtime_start_group (self->runtime, group, current->name, flags, error))
    return FALSE;
  if (is_up && !self->hooks->put_start_files (self->owner, container, error))
    return FALSE;
  return wait_or_start_again (self, group, current, flags, error);
}

gboolean
skerry_lifecycle_rejoin (const SkerryLifecycle *self, const SkerryGroup *group, const SkerryGeneration *current,
                         GError **error)
{
  if (!self->hooks->put_start_files (self->owner, skerry_group_find (group, current->name, NULL), error))
    return FALSE;
  if (count_services (current) == 0)
    return TRUE;
  if (!skerry_runtime_start_group (self->runtime, group, current->name, SKERRY_START_REJOIN, error))
    return FALSE;

  g_autoptr (SkerryGroup) rejoined = skerry_runtime_fetch_group (self->runtime, self->key, error);

  return rejoined != NULL && wait_for_services (self, rejoined, current, TRUE, error);
}

static gboolean
fetch_and_start (const SkerryLifecycle *self, const SkerryGeneration *generation, GError **error)
{
  g_autoptr (SkerryGroup) group = skerry_runtime_fetch_group (self->runtime, self->key, error);

  return group != NULL && skerry_lifecycle_start (self, group, generation, error);
}

gboolean
skerry_lifecycle_stop (const SkerryLifecycle *self, GError **error)
{
  g_autoptr (SkerryGroup) group = skerry_runtime_fetch_group (self->runtime, self->key, error);

  g_debug ("Stopping %s", self->key->id);
  return group != NULL && skerry_runtime_stop_group (self->runtime, group, error);
}

gboolean
skerry_lifecycle_remove_leftovers (const SkerryLifecycle *self, const SkerryGeneration *current, GError **error)
{
  g_autoptr (SkerryGroup) group = skerry_runtime_fetch_group (self->runtime, self->key, error);

  if (group == NULL)
    return FALSE;
  if (current != NULL && !skerry_volume_owner_restore (self->runtime, group, current->name, error))
    return FALSE;
  if (!skerry_runtime_remove_containers (self->runtime, group, current != NULL ? current->name : NULL, error))
    return FALSE;
  if (current != NULL && (current->has_network || current->foreign))
    return TRUE;
  return skerry_runtime_remove_network (self->runtime, self->key, error);
}

gboolean
skerry_lifecycle_remove (const SkerryLifecycle *self, GError **error)
{
  g_autoptr (SkerryDisk) disk = skerry_disk_new (self->runtime);

  g_debug ("Removing all that the runtime has of %s", self->key->id);
  if (!skerry_lifecycle_remove_leftovers (self, NULL, error))
    return FALSE;
  skerry_disk_remove_own_folder (disk, self->key->id);
  skerry_authority_delete (self->key->id);
  return skerry_runtime_remove_volumes (self->runtime, self->key, self->kept_volume, error);
}

/* The replacement's own outcome matters more to the caller, and the next look at the runtime tries again. */
static void
clean_up (const SkerryLifecycle *self, const SkerryGeneration *kept)
{
  g_autoptr (GError) error = NULL;

  if (!skerry_lifecycle_remove_leftovers (self, kept, &error))
    g_message ("Could not remove the leftovers of %s: %s", self->key->id, error->message);
}

static void
roll_back (const SkerryLifecycle *self, const SkerryGeneration *old, gboolean restart)
{
  /* The failure may have been a cancellation, which must not stop this too. */
  SkerryLifecycle undisturbed = { self->runtime, self->key, self->hooks, self->owner };
  g_autoptr (GError) error = NULL;

  clean_up (self, old);
  if (restart && !fetch_and_start (&undisturbed, old, &error))
    g_message ("Could not start the old containers of %s again: %s", self->key->id, error->message);
}

static gboolean
stop_old (const SkerryLifecycle *self, const SkerryGeneration *old, gboolean *was_up, GError **error)
{
  g_autoptr (SkerryGroup) group = skerry_runtime_fetch_group (self->runtime, self->key, error);

  *was_up = skerry_container_is_up (skerry_group_find (group, old->name, NULL));
  return group != NULL && skerry_runtime_stop_group (self->runtime, group, error);
}

/* Sets @lost_image if no container was made, since the main one's image is gone. */
static gboolean
create (const SkerryLifecycle *self, SkerryGroupSpec *spec, GPtrArray *services, gboolean *lost_image, GError **error)
{
  g_autoptr (SkerryDisk) disk = skerry_disk_new (self->runtime);
  g_autoptr (SkerrySidecarSetup) setup =
      skerry_sidecar_setup_begin (self->runtime, spec, services, self->cancellable, error);

  if (setup == NULL)
    return FALSE;
  spec->own_folder = skerry_disk_dup_own_folder (disk, self->key->id);

  GError *cause = NULL;
  g_autofree char *container = skerry_runtime_create_group (self->runtime, spec, &cause);

  if (container == NULL)
    {
      *lost_image = g_error_matches (cause, SKERRY_ERROR, SKERRY_ERROR_NOT_FOUND) &&
                    !skerry_runtime_has_image (self->runtime, spec->main->image, self->cancellable);
      g_propagate_error (error, cause);
      return FALSE;
    }
  if (!skerry_sidecar_setup_finish (setup, error))
    return FALSE;
  if (self->hooks->put_first_files != NULL && !self->hooks->put_first_files (self->owner, container, error))
    return FALSE;
  return skerry_volume_owner_prepare (self->runtime, spec, self->cancellable, error);
}

/* Makes the new generation and switches to it. If there was an old one, that is then removed. */
static gboolean
switch_over (const SkerryLifecycle *self, gboolean start, gboolean has_old, gboolean *lost_image, GError **error)
{
  g_autoptr (SkerryGroupSpec) spec = self->hooks->describe (self->owner, error);

  if (spec == NULL)
    return FALSE;

  g_autoptr (GPtrArray) services =
      self->hooks->dup_services != NULL ? self->hooks->dup_services (self->owner) : g_ptr_array_new ();
  SkerryGeneration generation = { spec->generation, spec->has_network, services };

  if (!create (self, spec, services, lost_image, error))
    return FALSE;
  if (start && !fetch_and_start (self, &generation, error))
    return FALSE;
  if (g_cancellable_set_error_if_cancelled (self->cancellable, error))
    return FALSE;
  if (self->hooks->commit != NULL && !self->hooks->commit (self->owner, error))
    return FALSE;

  g_debug ("%s now uses the generation %s", self->key->id, generation.name);
  if (has_old)
    clean_up (self, &generation);
  return TRUE;
}

/* A prune, or another Skerry on this engine, can remove the image until a container uses it. Describing the generation
 * again brings it back. */
static gboolean
switch_over_patiently (const SkerryLifecycle *self, gboolean start, gboolean has_old, GError **error)
{
  g_autoptr (GError) cause = NULL;
  gboolean lost_image = FALSE;

  if (switch_over (self, start, has_old, &lost_image, &cause))
    return TRUE;
  if (lost_image)
    return switch_over (self, start, has_old, &lost_image, error);
  g_propagate_error (error, g_steal_pointer (&cause));
  return FALSE;
}

gboolean
skerry_lifecycle_replace (const SkerryLifecycle *self, const SkerryGeneration *current, SkerryReplaceMode mode,
                          GError **error)
{
  gboolean was_up = FALSE;

  if (!self->hooks->prepare (self->owner, error))
    return FALSE;

  /* Both generations mount the same volumes, and a database must not run twice on one. */
  gboolean stopped = current == NULL || stop_old (self, current, &was_up, error);

  if (stopped && switch_over_patiently (self, mode == SKERRY_REPLACE_AND_START || was_up, current != NULL, error))
    return TRUE;

  g_debug ("Could not make new containers for %s, rolling back", self->key->id);
  roll_back (self, current, was_up && mode == SKERRY_REPLACE_IN_PLACE);
  return FALSE;
}

static gboolean
is_whole (const SkerryGroup *group, const SkerryGeneration *generation)
{
  for (guint i = 0; i < count_services (generation); i++)
    if (!skerry_container_is_usable (find_sidecar (group, generation, i)))
      return FALSE;
  return skerry_container_is_usable (skerry_group_find (group, generation->name, NULL));
}

gboolean
skerry_lifecycle_ensure (const SkerryLifecycle *self, const SkerryGroup *group, const SkerryGeneration *current,
                         GError **error)
{
  const SkerryContainer *container = current != NULL ? skerry_group_find (group, current->name, NULL) : NULL;
  gboolean suitable = FALSE;

  if (current != NULL && current->foreign)
    return skerry_lifecycle_start (self, group, current, error);
  if (!self->hooks->check (self->owner, container, &suitable, error))
    return FALSE;
  if (suitable && current != NULL && is_whole (group, current))
    return skerry_lifecycle_start (self, group, current, error);

  g_debug ("%s needs new containers, since %s", self->key->id,
           suitable ? "one is gone" : "they are missing or outdated");
  return skerry_lifecycle_replace (self, current, SKERRY_REPLACE_AND_START, error);
}
