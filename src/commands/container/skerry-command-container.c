#include "config.h"

#include "commands/container/skerry-command-container.h"

#include <glib/gi18n.h>
#include <sys/stat.h>

#include "base/skerry-error.h"
#include "base/skerry-values.h"
#include "commands/container/skerry-deleted-folder.h"
#include "container/skerry-lifecycle.h"
#include "container/skerry-private-copy.h"
#include "container/skerry-project-access.h"
#include "container/skerry-relay-install.h"
#include "container/skerry-sandbox-mounts.h"

#define UNUSED_SECONDS ((gint64) 30 * 24 * 60 * 60)

typedef struct
{
  SkerryLifecycle lifecycle;
  const SkerryExecutorNeeds *needs;
  SkerryContainerOutcome *outcome;

  const SkerryContainer *current; /* May be NULL, as may its plan. */
  SkerryCommandPlan *current_plan;
  gboolean same_settings;
  gboolean keeps_home;

  /* Of a replacement. */
  char *generation;
  SkerryCommandPlan *plan;
  char *user;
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

/* Each change of settings gives a new home volume, so one that no container mounts is of no use. */
static gboolean
remove_leftovers (const SkerryLifecycle *lifecycle, const SkerryContainer *current, GError **error)
{
  g_autoptr (SkerryCommandPlan) plan = skerry_command_plan_read (current);
  SkerryGeneration generation = get_generation (current, plan);

  return skerry_lifecycle_remove_leftovers (lifecycle, &generation, error) &&
         skerry_runtime_remove_volumes (lifecycle->runtime, lifecycle->key, lifecycle->kept_volume, error);
}

static gboolean
check_hook (gpointer owner, const SkerryContainer *container, gboolean *suitable, GError **error)
{
  Opening *self = owner;
  g_autofree char *settings = skerry_command_plan_digest_settings (self->needs);

  self->same_settings =
      container != NULL && self->current_plan != NULL && g_str_equal (settings, self->current_plan->settings);
  /* One that was never started may have been cut short by a crash. */
  *suitable = self->same_settings && container->status != SKERRY_STATUS_CREATED &&
              skerry_command_plan_has_mounts (self->current_plan, self->needs);
  /* Only Node and Python miss those variables, which is no reason to end what runs there. */
  if (*suitable && !self->current_plan->has_trust_variables && self->needs->replace)
    *suitable = FALSE;
  if (*suitable)
    return TRUE;

  /* What was installed stays if only the mounts or the network change. Otherwise the home folder may hold files of the
   * old profile, so the new container gets another, and the old one goes once it works. */
  g_autofree char *suffix = container != NULL ? g_strconcat (".", self->generation, NULL) : g_strdup ("");

  self->keeps_home = container != NULL && self->current_plan != NULL &&
                     skerry_command_plan_can_keep_home (self->current_plan, self->needs);
  self->plan =
      skerry_command_plan_new (self->lifecycle.key, self->needs, self->keeps_home ? self->current_plan : NULL, suffix);
  return TRUE;
}

/* Other settings empty the home folder or change the network, which must not happen because a profile's real settings
 * are missing. */
static gboolean
check_profile_is_known (Opening *self, GError **error)
{
  gboolean other_database = self->current_plan != NULL && self->current_plan->database != self->needs->database;

  if (self->keeps_home && (self->needs->profiles_unreadable || other_database))
    return skerry_fail (
        error, SKERRY_ERROR_CONFLICT,
        _ ("The profile’s network has changed, perhaps only because its real settings cannot be read."));
  if (self->needs->profiles_unreadable)
    return skerry_fail (error, SKERRY_ERROR_CONFLICT,
                        _ ("The profile has changed, perhaps only because the administrator’s profiles cannot be read. "
                           "Replacing the sandbox would empty its home folder."));
  if (other_database)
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
  if (!self->same_settings && (!self->keeps_home || self->current_plan->covered_folders == NULL))
    return skerry_fail (error, SKERRY_ERROR_CONFLICT,
                        _ ("The profile has changed, so the sandbox must be replaced. That would end the jobs or "
                           "commands that run there. Wait for them, or cancel them."));
  if (self->current_plan->covered_folders != NULL)
    return skerry_fail (error, SKERRY_ERROR_CONFLICT,
                        _ ("An earlier Skerry made this sandbox, which has no undo, so it must be made again. That "
                           "would end the jobs that run there. Wait for them, or cancel them."));
  return skerry_fail (error, SKERRY_ERROR_CONFLICT,
                      _ ("The shared folders have changed, so the sandbox must be made again. That would end the jobs "
                         "or commands that run there. Wait for them, or cancel them."));
}

static SkerryGroupSpec *
describe_hook (gpointer owner, GError **error)
{
  Opening *self = owner;

  self->outcome->ended_old = TRUE;

  SkerryGroupSpec *spec = skerry_command_plan_describe (self->plan, self->lifecycle.runtime, self->lifecycle.key,
                                                        self->needs->profile, self->generation, error);

  if (spec != NULL)
    skerry_take_string (&self->user, g_strdup (spec->main->user));
  return spec;
}

static char *
dup_user (SkerryRuntime *runtime, const SkerryContainer *container)
{
  return skerry_user_to_string (skerry_container_get_user (container, skerry_runtime_get_info (runtime)));
}

/* Keeps the dependencies that were installed in a container which mounted the project. */
static gboolean
put_first_files_hook (gpointer owner, const char *container, GError **error)
{
  Opening *self = owner;
  const SkerryLifecycle *lifecycle = &self->lifecycle;

  if (!self->keeps_home || !skerry_command_plan_has_copy (self->plan, lifecycle->key))
    return TRUE;

  g_autoptr (GPtrArray) covers =
      skerry_command_plan_list_covers (self->current_plan, lifecycle->runtime, lifecycle->key, error);
  g_autofree char *image = skerry_profile_image_dup_name (self->needs->profile);
  SkerryPrivateCopy copy = { lifecycle->runtime, .volume = lifecycle->kept_volume, .image = image, .user = self->user,
                             .cancellable = lifecycle->cancellable };

  return covers != NULL && skerry_private_copy_take_dependencies (&copy, covers, error);
}

static gboolean
put_profile_files (Opening *self, const SkerryContainer *container, GError **error)
{
  SkerryUser user = skerry_container_get_user (container, skerry_runtime_get_info (self->lifecycle.runtime));
  char *seconds = g_strdup_printf ("%u\n", self->needs->profile->lifetime);
  g_autoptr (GBytes) lifetime = g_bytes_new_take (seconds, strlen (seconds));
  g_autoptr (GArray) files = g_array_new (FALSE, FALSE, sizeof (SkerryTarEntry));
  const SkerryTarEntry always[] = {
    { SKERRY_LIFETIME_PATH, S_IFREG | 0644, lifetime },
    { SKERRY_SPOOL_PATH, S_IFDIR | 0700, .uid = user.uid, .gid = user.gid },
  };
  const SkerryTarEntry without_project[] = {
    { SKERRY_SANDBOX_HOME, S_IFDIR | 0755, .uid = user.uid, .gid = user.gid },
    { SKERRY_WORKSPACE, S_IFDIR | 0755, .uid = user.uid, .gid = user.gid },
  };

  g_array_append_vals (files, always, G_N_ELEMENTS (always));
  if (!g_path_is_absolute (self->lifecycle.key->project))
    g_array_append_vals (files, without_project, G_N_ELEMENTS (without_project));
  if (!skerry_container_is_up (container))
    skerry_resolved_env_append_entries (self->needs->resolved_env, files, user.uid, user.gid);
  return skerry_relay_install_in_sandbox (self->lifecycle.runtime, container->id, self->lifecycle.key->id,
                                          (SkerryTarEntry *) files->data, files->len, error);
}

/* The lifecycle calls this for the container that ends up running, so the outcome is noted here too. */
static gboolean
put_start_files_hook (gpointer owner, const SkerryContainer *container, GError **error)
{
  Opening *self = owner;

  self->outcome->container = g_strdup (container->id);
  self->outcome->image = g_strdup (container->image);
  self->outcome->user = dup_user (self->lifecycle.runtime, container);
  self->outcome->plan = skerry_command_plan_read (container);
  self->outcome->started = !skerry_container_is_up (container);
  if (self->needs->profile == NULL)
    return skerry_relay_install_in_sandbox (self->lifecycle.runtime, container->id, self->lifecycle.key->id, NULL, 0,
                                            error);
  return put_profile_files (self, container, error);
}

static const SkerryLifecycleHooks hooks = {
  .check = check_hook,
  .prepare = prepare_hook,
  .describe = describe_hook,
  .put_first_files = put_first_files_hook,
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
      !skerry_runtime_remove_volumes (self->lifecycle.runtime, self->lifecycle.key, self->lifecycle.kept_volume,
                                      &cleanup_error))
    g_message ("Could not remove the unused volumes of %s: %s", self->lifecycle.key->id, cleanup_error->message);
  return opened;
}

static gboolean
is_local (const SkerryCommandContainer *self)
{
  return skerry_runtime_get_info (self->runtime)->ssh == NULL;
}

gboolean
skerry_command_container_open (SkerryCommandContainer *self, const SkerryExecutorNeeds *needs, GError **error)
{
  g_autoptr (SkerryGroup) group = skerry_runtime_fetch_group (self->runtime, self->key, error);

  if (group == NULL)
    return FALSE;

  const SkerryContainer *current = find_current (group);
  g_autoptr (SkerryCommandPlan) current_plan = skerry_command_plan_read (current);
  g_autofree char *generation = g_strdup_printf ("%" G_GUINT64_FORMAT, get_number (current) + 1);
  g_autofree char *volume = skerry_sandbox_mounts_dup_copy_name (self->key->id);
  Opening opening = {
    .lifecycle = { self->runtime, self->key, &hooks, &opening, .cancellable = self->cancellable,
                   .kept_volume = volume },
    .needs = needs,
    .outcome = &self->outcome,
    .current = current,
    .current_plan = current_plan,
    .generation = generation,
  };

  if (self->disk_pause != NULL && current != NULL && current->status == SKERRY_STATUS_PAUSED)
    return skerry_fail (error, SKERRY_ERROR_FAILED, "%s", self->disk_pause);
  if (needs->profile == NULL)
    return open_existing (&opening, group, error);
  if (self->copy.workspace != NULL && is_local (self))
    self->outcome.file_system = skerry_folder_dup_file_system (self->key->project);

  gboolean opened = open_suitable (&opening, group, error);

  g_free (opening.user);
  g_clear_pointer (&opening.plan, skerry_command_plan_unref);
  return opened;
}

void
skerry_command_container_clear (SkerryCommandContainer *self)
{
  g_clear_object (&self->runtime);
  g_clear_pointer (&self->key, skerry_group_key_unref);
  skerry_copy_state_clear (&self->copy);
  g_clear_object (&self->cancellable);
  g_free (self->disk_pause);
  g_free (self->outcome.container);
  g_free (self->outcome.image);
  g_free (self->outcome.user);
  g_clear_pointer (&self->outcome.plan, skerry_command_plan_unref);
  g_free (self->outcome.file_system);
  *self = (SkerryCommandContainer){ 0 };
}

/* Blocks. Any image will do for a helper, and the sandbox's own may have been pruned. */
static const char *
find_helper_image (SkerryCommandContainer *self, const SkerryContainer *current, GError **error)
{
  const char *fallback = skerry_profile_field_get_default (SKERRY_PROFILE_IMAGE);
  const char *image = current != NULL ? current->image : self->copy.image;

  if (image != NULL && skerry_runtime_has_image (self->runtime, image, self->cancellable))
    return image;
  return skerry_runtime_pull_image (self->runtime, fallback, NULL, self->cancellable, error) ? fallback : NULL;
}

/* Blocks. Brings the changes out of the volume, if there is one. It does not need @current, which may be NULL. */
static gboolean
rescue (SkerryCommandContainer *self, const SkerryContainer *current, GError **error)
{
  g_autofree char *volume = skerry_sandbox_mounts_dup_copy_name (self->key->id);
  gboolean exists = FALSE;

  if (self->copy.workspace == NULL)
    return TRUE;
  if (!skerry_runtime_has_volume (self->runtime, volume, &exists, error))
    return FALSE;
  if (!exists)
    return TRUE;

  const char *image = find_helper_image (self, current, error);

  if (image == NULL)
    return FALSE;

  g_autoptr (SkerryProject) project = skerry_project_new_on (self->runtime, self->key->project, image);
  g_autoptr (SkerryCommandPlan) plan = skerry_command_plan_read (current);
  gboolean has_copy = plan != NULL && skerry_command_plan_has_copy (plan, self->key);
  g_autofree char *user = has_copy ? dup_user (self->runtime, current) : g_strdup (self->copy.user);
  SkerryPrivateCopy copy = { self->runtime, self->copy.workspace,
                             project,       self->copy.rules,
                             volume,        image,
                             user,          .cancellable = self->cancellable };

  g_debug ("Bringing the changes out of %s", self->key->id);
  return skerry_private_copy_rescue (&copy, error);
}

/* Blocks. Without the rules that it had, a sync could let in a file that the user has hidden. */
static gboolean
bring_out (SkerryCommandContainer *self, const SkerryContainer *current, GError **error)
{
  gboolean is_up = skerry_container_is_up (current);

  if (!self->copy.may_have_unsent || self->copy.image == NULL)
    return TRUE;
  if (is_up && self->copy.is_attached)
    return skerry_workspace_barrier (self->copy.workspace, SKERRY_BARRIER_AFTER, NULL, self->cancellable, error);
  if (!rescue (self, current, error))
    return FALSE;
  self->outcome.sent = !is_up;
  return TRUE;
}

gboolean
skerry_command_container_bring_out (SkerryCommandContainer *self, GError **error)
{
  g_autoptr (SkerryGroup) group = skerry_runtime_fetch_group (self->runtime, self->key, error);

  return group != NULL && bring_out (self, find_current (group), error);
}

gboolean
skerry_command_container_remove (SkerryCommandContainer *self, GError **error)
{
  SkerryLifecycle lifecycle = { self->runtime, self->key };
  g_autoptr (SkerryGroup) group = skerry_runtime_fetch_group (self->runtime, self->key, error);
  g_autofree char *volume = skerry_sandbox_mounts_dup_copy_name (self->key->id);
  g_autoptr (GError) cause = NULL;

  /* The containers go first, so that nothing writes to the copy after it has been looked at. */
  if (group == NULL || !skerry_lifecycle_remove_leftovers (&lifecycle, NULL, error))
    return FALSE;
  self->outcome.ended_old = TRUE;

  const SkerryContainer *current = find_current (group);

  if ((self->copy.may_have_unsent || skerry_container_is_up (current)) && !rescue (self, current, &cause))
    lifecycle.kept_volume = volume;
  if (!skerry_lifecycle_remove (&lifecycle, error))
    return FALSE;
  if (cause != NULL)
    return skerry_fail (error, SKERRY_ERROR_CONFLICT,
                        /* Translators: a folder, sentences that give the cause, and the name of a volume. */
                        _ ("Changes that commands made to %s could not come out. %s They wait in the volume %s."),
                        self->key->project, cause->message, volume);

  if (self->copy.workspace != NULL)
    skerry_journals_retire (self->key->id, FALSE);
  self->outcome.removed = TRUE;
  return TRUE;
}

/* Blocks. */
static gboolean
has_expired (SkerryCommandContainer *self, const SkerryContainer *current)
{
  if (self->copy.workspace == NULL)
    return FALSE;
  if (is_local (self) && skerry_folder_is_deleted (self->key->project, self->copy.file_system))
    return TRUE;
  return !skerry_container_is_up (current) && g_get_real_time () / G_USEC_PER_SEC - self->copy.used > UNUSED_SECONDS;
}

gboolean
skerry_command_container_clean_up (SkerryCommandContainer *self, gboolean is_idle, GError **error)
{
  g_autofree char *volume = skerry_sandbox_mounts_dup_copy_name (self->key->id);
  SkerryLifecycle lifecycle = { self->runtime, self->key, .kept_volume = volume };
  g_autoptr (SkerryGroup) group = skerry_runtime_fetch_group (self->runtime, self->key, error);
  gboolean has_copy = FALSE;

  if (group == NULL || !skerry_runtime_has_volume (self->runtime, volume, &has_copy, error))
    return FALSE;

  const SkerryContainer *current = find_current (group);

  if ((current == NULL && !has_copy) || (is_idle && has_expired (self, current)))
    return skerry_command_container_remove (self, error);
  if (current == NULL ? !skerry_lifecycle_remove (&lifecycle, error) : !remove_leftovers (&lifecycle, current, error))
    return FALSE;
  if (current != NULL && !skerry_container_is_up (current) &&
      !skerry_runtime_release_network (self->runtime, self->key, error))
    return FALSE;
  return !is_idle || (self->copy.is_attached && skerry_container_is_up (current)) || bring_out (self, current, error);
}

gboolean
skerry_command_container_stop (SkerryCommandContainer *self, GError **error)
{
  g_autoptr (GError) cause = NULL;

  if (self->copy.is_attached &&
      !skerry_workspace_barrier (self->copy.workspace, SKERRY_BARRIER_AFTER, NULL, self->cancellable, &cause))
    g_debug ("Changes wait in %s as it stops: %s", self->key->id, cause->message);

  /* A background process may write until the very end, so the clean-up looks at the copy once more. */
  return skerry_lifecycle_stop (&(SkerryLifecycle){ self->runtime, self->key }, error) &&
         skerry_command_container_clean_up (self, TRUE, error);
}
