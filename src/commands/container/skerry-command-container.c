#include "config.h"

#include "commands/container/skerry-command-container.h"

#include <glib/gi18n.h>
#include <sys/stat.h>

#include "base/skerry-error.h"
#include "container/skerry-lifecycle.h"
#include "container/skerry-relay-install.h"

typedef struct
{
  SkerryLifecycle lifecycle;
  const SkerryExecutorNeeds *needs;
  SkerryOpenOutcome *outcome;

  const SkerryContainer *current; /* May be NULL, as may its plan. */
  SkerryCommandPlan *current_plan;
  gboolean same_settings;

  /* Of a replacement. */
  char *generation;
  SkerryCommandPlan *plan;
} Opening;

/* Generations are counted from 1. A container without one counts as 0. */
static guint64
get_number (const SkerryContainer *container)
{
  return container != NULL ? g_ascii_strtoull (container->generation, NULL, 10) : 0;
}

/* With no record to name the generation in use, its first start is what switches to it. So it is the latest that has
 * been started, or else the earliest. */
static const SkerryContainer *
find_current (const SkerryGroup *group)
{
  const SkerryContainer *latest_started = NULL;
  const SkerryContainer *earliest = NULL;

  for (guint i = 0; i < group->containers->len; i++)
    {
      const SkerryContainer *container = group->containers->pdata[i];

      if (!skerry_container_is_usable (container))
        continue;
      if (container->status != SKERRY_STATUS_CREATED && get_number (container) >= get_number (latest_started))
        latest_started = container;
      if (earliest == NULL || get_number (container) < get_number (earliest))
        earliest = container;
    }
  return latest_started ?: earliest;
}

/* It points into @container. */
static SkerryGeneration
get_generation (const SkerryContainer *container, const SkerryCommandPlan *plan)
{
  return (SkerryGeneration){ container->generation, plan != NULL && plan->network == SKERRY_NETWORK_OPEN };
}

/* Each change of settings gives new volumes, so those that no container mounts are of no use. */
static gboolean
remove_leftovers (const SkerryLifecycle *lifecycle, const SkerryContainer *current, GError **error)
{
  g_autoptr (SkerryCommandPlan) plan = skerry_command_plan_read (current);
  SkerryGeneration generation = get_generation (current, plan);

  return skerry_lifecycle_remove_leftovers (lifecycle, &generation, error) &&
         skerry_runtime_remove_volumes (lifecycle->runtime, lifecycle->key, error);
}

static gboolean
check_hook (gpointer owner, const SkerryContainer *container, gboolean *suitable, GError **error)
{
  Opening *self = owner;
  const SkerryLifecycle *lifecycle = &self->lifecycle;
  g_autofree char *settings = skerry_command_plan_digest_settings (self->needs);

  self->same_settings =
      container != NULL && self->current_plan != NULL && g_str_equal (settings, self->current_plan->settings);
  *suitable = self->same_settings && skerry_container_is_up (container) &&
              skerry_command_plan_still_protects (self->current_plan, lifecycle->runtime, lifecycle->key);
  if (*suitable)
    return TRUE;

  /* What was installed stays if only the mounts change. Otherwise the home folder may hold files of the old profile, so
   * the new container gets volumes of its own, and the old ones go once it works. */
  g_autofree char *suffix = container != NULL ? g_strconcat (".", self->generation, NULL) : g_strdup ("");

  self->plan =
      skerry_command_plan_new (lifecycle->runtime, lifecycle->key, self->needs,
                               self->same_settings ? self->current_plan : NULL, suffix, lifecycle->cancellable, error);
  if (self->plan == NULL)
    return FALSE;

  /* One that was never started may have been cut short by a crash. */
  *suitable = self->same_settings && container->status != SKERRY_STATUS_CREATED &&
              g_strcmp0 (self->plan->stamp, self->current_plan->stamp) == 0;
  return TRUE;
}

/* Other settings empty the home folder, which must not happen because a profile's real settings are missing. */
static gboolean
check_profile_is_known (Opening *self, GError **error)
{
  if (self->needs->profiles_unreadable)
    return skerry_fail (error, SKERRY_ERROR_CONFLICT,
                        _ ("The profile has changed, perhaps only because the administrator’s profiles cannot be read. "
                           "Replacing the sandbox would empty its home folder."));
  if (self->current_plan != NULL && self->current_plan->database != self->needs->database)
    return skerry_fail (error, SKERRY_ERROR_CONFLICT,
                        _ ("The profile has changed, perhaps only because Skerry’s database was lost or damaged. "
                           "Replacing the sandbox would empty its home folder."));
  return TRUE;
}

static gboolean
prepare_hook (gpointer owner, GError **error)
{
  Opening *self = owner;

  if (self->current == NULL)
    return skerry_lifecycle_remove (&self->lifecycle, error);
  if (!self->same_settings && !self->needs->allow_reset && !check_profile_is_known (self, error))
    return FALSE;
  if (self->needs->replace || self->current->status == SKERRY_STATUS_CREATED)
    return TRUE;
  return skerry_fail (error, SKERRY_ERROR_CONFLICT, "%s",
                      self->same_settings
                          ? _ ("The project’s .git or a hidden file was replaced, so the sandbox must be made again. "
                               "That would end the jobs or commands that run there. Wait for them, or cancel them.")
                          : _ ("The profile has changed, so the sandbox must be replaced. That would end the jobs or "
                               "commands that run there. Wait for them, or cancel them."));
}

static SkerryGroupSpec *
describe_hook (gpointer owner, GError **error)
{
  Opening *self = owner;

  self->outcome->ended_old = TRUE;
  return skerry_command_plan_describe (self->plan, self->lifecycle.runtime, self->lifecycle.key, self->needs->profile,
                                       self->generation, error);
}

static gboolean
put_profile_files (Opening *self, const SkerryContainer *container, GError **error)
{
  const SkerryRuntimeInfo *info = skerry_runtime_get_info (self->lifecycle.runtime);
  char *seconds = g_strdup_printf ("%u\n", self->needs->profile->lifetime);
  g_autoptr (GBytes) lifetime = g_bytes_new_take (seconds, strlen (seconds));
  g_autoptr (GArray) files = g_array_new (FALSE, FALSE, sizeof (SkerryTarEntry));
  const SkerryTarEntry always[] = {
    { SKERRY_LIFETIME_PATH, S_IFREG | 0644, lifetime },
    { SKERRY_SPOOL_PATH, S_IFDIR | 0700, .uid = info->uid, .gid = info->gid },
  };
  const SkerryTarEntry without_project[] = {
    { SKERRY_SANDBOX_HOME, S_IFDIR | 0755, .uid = info->uid, .gid = info->gid },
    { SKERRY_WORKSPACE, S_IFDIR | 0755, .uid = info->uid, .gid = info->gid },
  };

  g_array_append_vals (files, always, G_N_ELEMENTS (always));
  if (!g_path_is_absolute (self->lifecycle.key->project))
    g_array_append_vals (files, without_project, G_N_ELEMENTS (without_project));
  if (!skerry_container_is_up (container))
    skerry_resolved_env_append_entries (self->needs->resolved_env, files, info->uid, info->gid);
  return skerry_relay_install (self->lifecycle.runtime, container->id, (SkerryTarEntry *) files->data, files->len,
                               error);
}

/* The lifecycle calls this for the container that ends up running, so the outcome is noted here too. */
static gboolean
put_start_files_hook (gpointer owner, const SkerryContainer *container, GError **error)
{
  Opening *self = owner;

  self->outcome->container = g_strdup (container->id);
  self->outcome->plan = skerry_command_plan_read (container);
  self->outcome->started = !skerry_container_is_up (container);
  if (self->needs->profile == NULL)
    return skerry_relay_install (self->lifecycle.runtime, container->id, NULL, 0, error);
  return put_profile_files (self, container, error);
}

static const SkerryLifecycleHooks hooks = {
  .check = check_hook,
  .prepare = prepare_hook,
  .describe = describe_hook,
  .put_start_files = put_start_files_hook,
};

/* To follow a job, nothing is made or replaced. */
static gboolean
open_existing (Opening *self, const SkerryGroup *group, GError **error)
{
  if (self->current == NULL || self->current_plan == NULL ||
      (self->needs->only_running && !skerry_container_is_up (self->current)))
    return skerry_fail (error, SKERRY_ERROR_NOT_FOUND, _ ("The sandbox’s container is gone."));

  SkerryGeneration current = get_generation (self->current, self->current_plan);

  return skerry_lifecycle_start (&self->lifecycle, group, &current, error);
}

static gboolean
open_suitable (Opening *self, const SkerryGroup *group, GError **error)
{
  SkerryGeneration current = { 0 };
  g_autoptr (GError) cleanup_error = NULL;

  if (self->current != NULL)
    current = get_generation (self->current, self->current_plan);
  if (self->current != NULL && skerry_group_has_leftovers (group, current.name) &&
      !remove_leftovers (&self->lifecycle, self->current, error))
    return FALSE;

  gboolean opened = skerry_lifecycle_ensure (&self->lifecycle, group, self->current != NULL ? &current : NULL, error);

  if (self->outcome->ended_old && (self->current != NULL || !opened) &&
      !skerry_runtime_remove_volumes (self->lifecycle.runtime, self->lifecycle.key, &cleanup_error))
    g_message ("Could not remove the unused volumes of %s: %s", self->lifecycle.key->id, cleanup_error->message);
  return opened;
}

gboolean
skerry_command_container_open (SkerryRuntime *runtime, SkerryGroupKey *key, const SkerryExecutorNeeds *needs,
                               SkerryOpenOutcome *outcome, GCancellable *cancellable, GError **error)
{
  g_autoptr (SkerryGroup) group = skerry_runtime_fetch_group (runtime, key, error);

  if (group == NULL)
    return FALSE;

  const SkerryContainer *current = find_current (group);
  g_autoptr (SkerryCommandPlan) current_plan = skerry_command_plan_read (current);
  g_autofree char *generation = g_strdup_printf ("%" G_GUINT64_FORMAT, get_number (current) + 1);
  Opening self = {
    .lifecycle = { runtime, key, &hooks, &self, .cancellable = cancellable },
    .needs = needs,
    .outcome = outcome,
    .current = current,
    .current_plan = current_plan,
    .generation = generation,
  };
  gboolean opened = needs->profile != NULL ? open_suitable (&self, group, error) : open_existing (&self, group, error);

  g_clear_pointer (&self.plan, skerry_command_plan_unref);
  return opened;
}

void
skerry_open_outcome_clear (SkerryOpenOutcome *self)
{
  g_free (self->container);
  g_clear_pointer (&self->plan, skerry_command_plan_unref);
  *self = (SkerryOpenOutcome){ 0 };
}

gboolean
skerry_command_container_remove (SkerryRuntime *runtime, SkerryGroupKey *key, GError **error)
{
  return skerry_lifecycle_remove (&(SkerryLifecycle){ runtime, key }, error);
}

gboolean
skerry_command_container_clean_up (SkerryRuntime *runtime, SkerryGroupKey *key, GError **error)
{
  SkerryLifecycle lifecycle = { runtime, key };
  g_autoptr (SkerryGroup) group = skerry_runtime_fetch_group (runtime, key, error);

  if (group == NULL)
    return FALSE;

  const SkerryContainer *current = find_current (group);

  if (current == NULL)
    return skerry_lifecycle_remove (&lifecycle, error);
  if (!remove_leftovers (&lifecycle, current, error))
    return FALSE;
  return skerry_container_is_up (current) || skerry_runtime_release_network (runtime, key, error);
}

gboolean
skerry_command_container_stop (SkerryRuntime *runtime, SkerryGroupKey *key, GError **error)
{
  return skerry_lifecycle_stop (&(SkerryLifecycle){ runtime, key }, error) &&
         skerry_command_container_clean_up (runtime, key, error);
}
