#include "config.h"

#include "sandboxes/operations/skerry-sandbox-operation.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "container/skerry-lifecycle.h"
#include "container/skerry-sandbox-mounts.h"
#include "environment/services/skerry-sidecars.h"
#include "gateway/tls/skerry-authority.h"
#include "sandboxes/devcontainer/skerry-sandbox-devcontainer.h"
#include "sandboxes/mcp/skerry-mcp-offers.h"
#include "sandboxes/operations/skerry-plan.h"
#include "sandboxes/operations/skerry-sandbox-copy.h"
#include "sandboxes/operations/skerry-sandbox-files.h"
#include "sandboxes/operations/skerry-sandbox-images.h"
#include "sandboxes/operations/skerry-sandbox-models.h"
#include "sandboxes/operations/skerry-service-files.h"
#include "sandboxes/spec/skerry-inheritance.h"
#include "sandboxes/spec/skerry-label-update.h"
#include "sandboxes/spec/skerry-spec-json.h"
#include "store/skerry-stale-keys.h"
#include "workspace/history/skerry-history.h"
#include "workspace/skerry-folder-rules.h"

typedef struct
{
  const SkerryOperationInput *in;
  SkerryLifecycle lifecycle;
  SkerrySandboxKeys keys;
  SkerrySandboxImages images;
  SkerrySandboxCopy copy;
  SkerryDisk *disk;
  gboolean has_changes;

  SkerryRecord *record; /* Of the containers in use. */
  GPtrArray *services;  /* Its SkerrySidecar. */

  /* While containers are being made. */
  SkerryRecord *draft;
  SkerryResolvedEnv *env;
  SkerryOwnSetup *own_setup;
  GPtrArray *served_models; /* If a start has asked already. */
  gboolean has_put_files;
} Operation;

/* It points into @self. */
static SkerryGeneration
get_generation (const Operation *self)
{
  return (SkerryGeneration){
    .name = self->record->generation,
    .has_network = self->record->spec->network == SKERRY_NETWORK_OPEN,
    .services = self->services,
    .foreign = skerry_record_is_foreign (self->record),
  };
}

/* Starts the record of the next generation. */
static gboolean
draft_record (Operation *self, GError **error)
{
  const SkerrySpec *spec = self->in->spec ?: self->record->spec;
  g_autofree char *project = skerry_folder_resolve (spec->project, self->disk, error);

  if (project == NULL)
    {
      skerry_spec_blame_project (error);
      return FALSE;
    }
  self->draft = skerry_record_new_generation (self->record, spec, skerry_runtime_get_info (self->in->runtime), project);
  /* A new image may have other versions in it, which would break what was installed with the old ones. */
  if (skerry_record_has_same_recipe (self->draft, self->record) &&
      skerry_runtime_has_image (self->in->runtime, self->record->image, self->in->cancellable))
    skerry_record_keep_image (self->draft, self->record);
  skerry_inheritance_note (self->in->profiles, self->draft, self->record);
  /* Only the user's own request may lead a path elsewhere. */
  return self->in->spec == NULL || skerry_spec_resolve_shared_folders (self->draft->spec, self->disk, error);
}

static GPtrArray *
list_mounts (Operation *self, const SkerryRecord *record, GError **error)
{
  SkerrySandboxMounts mounts = {
    .id = record->id,
    .project = record->spec->project,
    .shared_folders = record->spec->shared_folders,
    .persistent_volume = record->persistent_volume,
    .persistent_path = *record->persistent_path != '\0' ? record->persistent_path : NULL,
  };

  return skerry_sandbox_mounts_list (&mounts, self->in->runtime, error);
}

static gboolean
check_project (Operation *self, GError **error)
{
  const char *project = self->record->spec->project;
  g_autofree char *folder = skerry_folder_resolve (project, self->disk, error);

  /* An agent of a sandbox above this one could have put a link in the project's place. */
  if (folder != NULL && !g_str_equal (folder, project))
    return skerry_fail (error, SKERRY_ERROR_CONFLICT,
                        _ ("%s is now a link to %s. Edit the sandbox to use that folder."), project, folder);
  return folder != NULL;
}

/* For a sandbox that had its copy before. The workspace tries again, and shows the problem. */
static void
try_to_fill (Operation *self, const SkerryRecord *record)
{
  g_autoptr (GError) error = NULL;

  if (!skerry_sandbox_copy_fill (&self->copy, record, &error))
    g_debug ("Could not fill the copy of %s: %s", record->id, error->message);
}

/* Blocks. The sandbox is stopped. */
static gboolean
rescue (Operation *self, GError **error)
{
  if (!skerry_record_has_copy (self->record))
    return TRUE;
  return skerry_sandbox_images_build (&self->images, self->record, error) &&
         skerry_sandbox_copy_rescue (&self->copy, self->record, error);
}

/* The allowed hosts have a record of their own, which is written in the same step. */
static gboolean
save_edited_record (Operation *self, const SkerryRecord *record, GError **error)
{
  const SkerryOperationInput *in = self->in;
  g_autoptr (JsonObject) object = skerry_record_to_json (record);
  g_autoptr (JsonObject) rules =
      skerry_host_rules_dup_edited (in->store, record->id, (const char *const *) in->hosts_before,
                                    (const char *const *) in->spec->allowed_hosts);

  return skerry_store_put_pair (in->store, record->id, SKERRY_RECORD_KIND, object, SKERRY_HOST_RULES_KIND, rules,
                                error);
}

/* Blocks. Once for each operation. */
static const SkerryOwnSetup *
read_own_setup (Operation *self, const SkerrySpec *spec)
{
  if (self->own_setup == NULL)
    self->own_setup = skerry_own_setup_read (spec, self->disk);
  return self->own_setup;
}

/* A stopped sandbox's folders, its profile, its models or the user's own files may have changed, or it may be from
 * before private copies. */
static gboolean
check_hook (gpointer owner, const SkerryContainer *main_container, gboolean *suitable, GError **error)
{
  Operation *self = owner;

  *suitable = skerry_container_is_up (main_container);
  if (*suitable)
    return TRUE;
  if (!check_project (self, error))
    return FALSE;

  g_autoptr (GPtrArray) mounts = list_mounts (self, self->record, error);

  if (mounts == NULL)
    return FALSE;
  g_clear_pointer (&self->served_models, g_ptr_array_unref);
  self->served_models = skerry_sandbox_models_ask_again (&self->keys, self->record);
  *suitable = skerry_mounts_equal (mounts, self->record->mounts) && self->record->has_trust_variables &&
              skerry_served_models_equal (self->served_models, self->record->served_models) &&
              !skerry_inheritance_is_outdated (self->in->profiles, self->record) &&
              g_str_equal (read_own_setup (self, self->record->spec)->fingerprint, self->record->own_setup);
  return TRUE;
}

static void
ask_about_models (Operation *self)
{
  const SkerryOperationInput *in = self->in;
  GPtrArray *served = g_steal_pointer (&self->served_models);

  if (served == NULL)
    served = in->spec != NULL ? skerry_sandbox_models_ask (&self->keys, in->spec, self->record, in->progress)
                              : skerry_sandbox_models_ask_again (&self->keys, self->record);
  skerry_record_take_served_models (self->draft, served);
}

static gboolean
prepare_hook (gpointer owner, GError **error)
{
  Operation *self = owner;
  const SkerryOperationInput *in = self->in;

  if (self->draft == NULL && !draft_record (self, error))
    return FALSE;
  /* A build would keep the user waiting for something that they did not ask for. */
  if (in->kind == SKERRY_RUN_MOVE_TO_COPY)
    skerry_record_keep_image (self->draft, self->record);
  else if (!skerry_sandbox_images_fetch (&self->images, self->draft, error))
    return FALSE;
  ask_about_models (self);
  if (in->kind == SKERRY_RUN_CREATE)
    return skerry_sandbox_keys_assign (&self->keys, in->spec, error);
  if (in->kind != SKERRY_RUN_EDIT)
    return TRUE;
  if (!skerry_inheritance_save_own (in->profiles, self->draft->id, in->spec, error))
    return FALSE;
  skerry_sandbox_copy_drain (&self->copy);
  return TRUE;
}

static SkerryGroupSpec *
describe_hook (gpointer owner, GError **error)
{
  Operation *self = owner;

  g_clear_pointer (&self->env, skerry_resolved_env_unref);
  self->env = skerry_inheritance_resolve (self->in->profiles, self->draft, self->in->cancellable, error);
  if (self->env == NULL)
    return NULL;

  GPtrArray *mounts = list_mounts (self, self->draft, error);

  if (mounts == NULL)
    return NULL;
  skerry_record_set_own_setup (self->draft, read_own_setup (self, self->draft->spec)->fingerprint);
  skerry_record_take_mounts (self->draft, mounts);

  /* A prune, or the deletion of a sandbox with the same recipe, can have taken the image meanwhile. */
  if (!skerry_sandbox_images_build (&self->images, self->draft, error))
    return NULL;
  if (!skerry_record_has_copy (self->draft) && !rescue (self, error))
    return NULL;
  if (!skerry_record_has_copy (self->record) && !skerry_sandbox_copy_clear (&self->copy, self->draft, error))
    return NULL;
  return skerry_plan_new (self->draft, skerry_runtime_get_info (self->in->runtime));
}

static gboolean
put_first_files_hook (gpointer owner, const char *container, GError **error)
{
  Operation *self = owner;

  if (!skerry_service_files_put (self->in->runtime, self->draft, error))
    return FALSE;
  self->has_put_files =
      skerry_sandbox_files_put (self->in->runtime, container, self->draft, self->env, self->own_setup, error);
  return self->has_put_files && skerry_sandbox_copy_inherit (&self->copy, self->draft, self->record, error);
}

static gboolean
put_start_files_hook (gpointer owner, const SkerryContainer *main_container, GError **error)
{
  Operation *self = owner;
  gboolean is_new = self->draft != NULL && g_str_equal (main_container->generation, self->draft->generation);

  return skerry_sandbox_files_refresh (self->in->runtime, main_container->id, is_new ? self->draft : self->record,
                                       self->in->profiles, error);
}

static gboolean
commit_hook (gpointer owner, GError **error)
{
  Operation *self = owner;

  /* The agent reads the project when it is first asked something, which is only after this. */
  if (skerry_record_has_copy (self->record) && g_str_equal (self->record->spec->project, self->draft->spec->project))
    try_to_fill (self, self->draft);
  else if (!skerry_sandbox_copy_fill (&self->copy, self->draft, error))
    return FALSE;

  if (self->in->kind != SKERRY_RUN_EDIT)
    return skerry_record_save (self->draft, self->in->store, error);
  if (!skerry_sandbox_keys_assign (&self->keys, self->in->spec, error))
    return FALSE;
  return save_edited_record (self, self->draft, error);
}

static GPtrArray *
dup_services_hook (gpointer owner)
{
  Operation *self = owner;

  return skerry_sidecars_resolve (self->draft->spec->environment);
}

static const SkerryLifecycleHooks hooks = {
  check_hook, prepare_hook, describe_hook, put_first_files_hook, put_start_files_hook, commit_hook, dup_services_hook,
};

/* Follows every call of the lifecycle that may have replaced the containers, and passes on whether it succeeded. */
static gboolean
finish_replacement (Operation *self, gboolean succeeded)
{
  SkerryRuntime *runtime = self->in->runtime;
  g_autoptr (SkerryRecord) draft = g_steal_pointer (&self->draft);

  if (!succeeded || draft == NULL)
    {
      /* Only files that were written are taken out again. Otherwise a file with such a name is the user's. */
      if (self->has_put_files)
        skerry_sandbox_files_retire (runtime, self->lifecycle.key, self->record, draft);
      return succeeded;
    }

  g_autoptr (SkerryRecord) old = self->record;

  self->record = g_steal_pointer (&draft);
  skerry_sandbox_files_retire (runtime, self->lifecycle.key, self->record, old);
  skerry_sandbox_copy_retire (&self->copy, self->record, old);
  if (!g_str_equal (old->image, self->record->image))
    skerry_sandbox_images_release (&self->images, old);
  if (self->in->kind == SKERRY_RUN_EDIT)
    skerry_sandbox_keys_drop_unused (&self->keys, self->in->spec, old->spec);
  return TRUE;
}

static gboolean
remove_from_runtime (Operation *self, GError **error)
{
  g_autoptr (SkerryDisk) here = skerry_disk_new (NULL);

  skerry_disk_remove_own_folder (here, self->record->id);
  /* Without its server, or if it is foreign, the sandbox does not pass through skerry_lifecycle_remove(). */
  if (self->in->runtime == NULL || skerry_record_is_foreign (self->record))
    skerry_authority_delete (self->record->id);
  if (self->in->runtime == NULL)
    return TRUE;
  /* Another program's named volumes are not Skerry's to remove. */
  if (skerry_record_is_foreign (self->record))
    return skerry_lifecycle_remove_leftovers (&self->lifecycle, NULL, error);
  return skerry_lifecycle_remove (&self->lifecycle, error);
}

/* The record goes last, since nothing would lead to the rest without it. */
static gboolean
remove_everything (Operation *self, GError **error)
{
  const SkerryOperationInput *in = self->in;
  const char *id = self->record->id;
  gboolean has_secrets =
      self->record->spec->accounts->len > 0 || skerry_store_contains (in->store, SKERRY_TOKENS_KIND, id);

  if (!remove_from_runtime (self, error))
    return FALSE;
  if (has_secrets && !skerry_stale_keys_add (in->keyring, in->store, id, error))
    return FALSE;
  if (!skerry_profiles_forget_owner (in->profiles, id, error))
    return FALSE;
  skerry_journals_retire (id, in->kind == SKERRY_RUN_CREATE);
  return skerry_store_delete (in->store, SKERRY_SANDBOX_KINDS, id, error);
}

/* Blocks. So that a user who has more than the sandbox got hears of it without asking. */
static void
tell_of_own_setup (Operation *self)
{
  const SkerrySpec *spec = self->record->spec;
  g_autoptr (SkerryMcpOffers) offers = self->in->progress != NULL ? skerry_mcp_offers_find (spec, self->disk) : NULL;
  guint n_unused = 0;

  for (guint i = 0; i < self->own_setup->items->len && spec->bring_own_setup; i++)
    n_unused += !((SkerryOwnItem *) self->own_setup->items->pdata[i])->is_used;
  if (n_unused > 0)
    skerry_progress_add_notice (
        self->in->progress,
        _ ("Some of your own files for agents were not copied. Info and “skerry instructions” say which."));
  if (offers != NULL && offers->drafts->len > 0)
    skerry_progress_add_notice (
        self->in->progress,
        _ ("MCP servers were found, and none runs until you import it, in Info or with “skerry mcp-servers import”."));
}

static gboolean
create (Operation *self, GError **error)
{
  const SkerryOperationInput *in = self->in;
  g_autoptr (GError) cleanup_error = NULL;

  if (!skerry_sandbox_models_complete (&self->keys, in->spec, NULL, error))
    return FALSE;
  if (!skerry_sandbox_devcontainer_accept (self->record, in->spec, self->disk, error) || !draft_record (self, error))
    return FALSE;
  if (!skerry_sandbox_keys_gather (&self->keys, in->spec, NULL, error))
    return FALSE;

  /* It is stored first as half made, so that the next Skerry removes whatever a crash leaves behind. */
  skerry_record_free (self->record);
  self->record = skerry_record_copy (self->draft);
  if (!skerry_record_mark_pending_delete (self->record, in->store, error))
    return FALSE;

  if (skerry_tokens_give_sandbox (in->store, in->keyring, self->record->id, in->spec->tokens,
                                  in->key_storage == SKERRY_KEYS_UNTIL_QUIT, error) &&
      skerry_inheritance_save_own (in->profiles, self->record->id, in->spec, error) &&
      skerry_lifecycle_replace (&self->lifecycle, NULL, SKERRY_REPLACE_AND_START, error))
    {
      skerry_record_free (self->record);
      self->record = g_steal_pointer (&self->draft);
      tell_of_own_setup (self);
      return TRUE;
    }

  if (!remove_everything (self, &cleanup_error))
    g_message ("Could not yet remove the half-made sandbox %s: %s", self->record->id, cleanup_error->message);
  return FALSE;
}

/* Keys and allowed hosts are the gateway's business, and take effect on a running container. */
static char *
print_container_fields (const SkerrySpec *spec)
{
  g_autoptr (JsonObject) fields = skerry_spec_to_json (spec);

  json_object_remove_member (fields, "allowedHosts");
  return skerry_json_print (fields);
}

/* A stopped sandbox gets them when it starts. */
static gboolean
refresh_files (Operation *self, const SkerryRecord *edited, GError **error)
{
  g_autoptr (SkerryGroup) group = skerry_runtime_fetch_group (self->in->runtime, self->lifecycle.key, error);
  const SkerryContainer *container = skerry_group_find (group, edited->generation, NULL);

  if (!skerry_container_is_up (container))
    return group != NULL;
  return skerry_sandbox_files_refresh (self->in->runtime, container->id, edited, self->in->profiles, error);
}

/* The agent's instructions name the commands. */
static gboolean
tell_of_commands (Operation *self, const SkerryRecord *edited, GError **error)
{
  const SkerryEnvironment *old = self->record->spec->environment;
  const SkerryEnvironment *new = edited->spec->environment;

  if (g_str_equal (old->setup, new->setup) && g_str_equal (old->check, new->check) &&
      g_str_equal (old->start, new->start))
    return TRUE;
  return refresh_files (self, edited, error);
}

/* @edited is stored, and has the same containers. */
static void
keep_edited_record (Operation *self, const SkerryRecord *edited)
{
  skerry_record_free (self->record);
  self->record = skerry_record_copy (edited);

  g_autoptr (GError) cause = NULL;

  if (!skerry_label_update_save (edited, &cause))
    g_message ("Could not keep a spare record of %s: %s", edited->id, cause->message);
}

static gboolean
edit_in_place (Operation *self, const SkerryRecord *edited, GError **error)
{
  if (!tell_of_commands (self, edited, error))
    return FALSE;
  if (!skerry_sandbox_keys_assign (&self->keys, self->in->spec, error) || !save_edited_record (self, edited, error))
    return FALSE;
  keep_edited_record (self, edited);
  return TRUE;
}

static gboolean
apply_edit (Operation *self, GError **error)
{
  const SkerryOperationInput *in = self->in;
  g_autoptr (SkerryRecord) edited = skerry_record_copy (self->record);

  skerry_record_adopt_rules (edited, in->spec);

  g_autofree char *before = print_container_fields (edited->spec);
  g_autofree char *after = print_container_fields (in->spec);
  SkerryGeneration current = get_generation (self);

  if (!skerry_sandbox_keys_gather (&self->keys, in->spec, self->record->spec, error))
    return FALSE;
  if (!current.foreign && !skerry_record_needs_remaking (self->record) && g_str_equal (before, after))
    {
      if (!skerry_inheritance_save_own (in->profiles, self->record->id, in->spec, error))
        return FALSE;
      g_clear_object (&in->spec->env_set);
      if (!skerry_inheritance_is_outdated (in->profiles, self->record))
        return edit_in_place (self, edited, error);
    }
  return finish_replacement (self,
                             skerry_lifecycle_replace (&self->lifecycle, &current, SKERRY_REPLACE_IN_PLACE, error));
}

static gboolean
edit (Operation *self, GError **error)
{
  SkerryProfiles *profiles = self->in->profiles;

  /* A form that was opened earlier must not bring back a server that has been removed since. */
  skerry_mcp_list_assign (self->in->spec->mcp_servers, self->record->spec->mcp_servers);
  if (!skerry_sandbox_models_complete (&self->keys, self->in->spec, self->record->spec, error))
    return FALSE;
  if (!skerry_sandbox_devcontainer_accept (self->record, self->in->spec, self->disk, error))
    return FALSE;
  if (self->in->spec->env_set == NULL)
    return apply_edit (self, error);

  g_autoptr (JsonObject) mark = skerry_profiles_mark_env_set (profiles, self->record->id, error);

  if (mark == NULL)
    return FALSE;
  if (apply_edit (self, error))
    return TRUE;
  skerry_profiles_revert_env_set (profiles, self->record->id, mark);
  return FALSE;
}

static gboolean
change_forwards (Operation *self, GError **error)
{
  g_autoptr (SkerrySpec) spec = skerry_spec_copy (self->record->spec);
  g_autoptr (SkerryRecord) edited = skerry_record_copy (self->record);

  if (skerry_record_is_foreign (self->record))
    return skerry_fail (error, SKERRY_ERROR_CONFLICT,
                        _ ("Another program made this sandbox. Edit it first, to forward its ports."));
  if (self->in->kind == SKERRY_RUN_FORWARD)
    skerry_port_list_add (spec->forwards, self->in->port);
  else
    skerry_port_list_remove (spec->forwards, self->in->port);
  if (!skerry_spec_check_field (spec, SKERRY_SPEC_FORWARDS, error))
    return FALSE;
  skerry_record_adopt_rules (edited, spec);
  if (!skerry_record_save (edited, self->in->store, error))
    return FALSE;
  keep_edited_record (self, edited);
  return TRUE;
}

static gboolean
store_mcp_change (Operation *self, GError **error)
{
  const SkerryOperationInput *in = self->in;
  g_autoptr (SkerrySpec) spec = skerry_spec_copy (self->record->spec);
  g_autoptr (SkerryRecord) edited = skerry_record_copy (self->record);

  if (!skerry_mcp_change_apply (in->mcp_change, spec, in->profiles, edited->id, error))
    return FALSE;
  skerry_record_adopt_rules (edited, spec);
  if (!refresh_files (self, edited, error))
    return FALSE;
  if (!skerry_record_save (edited, in->store, error))
    {
      refresh_files (self, self->record, NULL);
      return FALSE;
    }
  keep_edited_record (self, edited);
  return TRUE;
}

static gboolean
change_mcp (Operation *self, GError **error)
{
  g_autoptr (JsonObject) mark = skerry_profiles_mark_env_set (self->in->profiles, self->record->id, error);

  if (mark == NULL)
    return FALSE;
  if (store_mcp_change (self, error))
    return TRUE;
  skerry_profiles_revert_env_set (self->in->profiles, self->record->id, mark);
  return FALSE;
}

static gboolean
start (Operation *self, GError **error)
{
  g_autoptr (SkerryGroup) group = skerry_runtime_fetch_group (self->in->runtime, self->lifecycle.key, error);
  SkerryGeneration current = get_generation (self);

  if (group == NULL)
    return FALSE;

  gboolean was_up = skerry_container_is_up (skerry_group_find (group, current.name, NULL));
  gboolean started = skerry_lifecycle_ensure (&self->lifecycle, group, &current, error);

  if (started && !was_up && self->draft == NULL)
    try_to_fill (self, self->record);
  return finish_replacement (self, started);
}

static gboolean
stop (Operation *self, GError **error)
{
  skerry_sandbox_copy_drain (&self->copy);
  return skerry_lifecycle_stop (&self->lifecycle, error);
}

static gboolean
restart (Operation *self, GError **error)
{
  return stop (self, error) && start (self, error);
}

static gboolean
bring_out_last_changes (Operation *self, GError **error)
{
  g_autoptr (GError) cause = NULL;

  if (skerry_sandbox_copy_drain (&self->copy) || self->in->runtime == NULL || self->record->pending_delete ||
      !skerry_record_has_copy (self->record))
    return TRUE;
  if (!skerry_lifecycle_stop (&self->lifecycle, error))
    return FALSE;
  if (rescue (self, &cause) || self->in->drops_changes)
    return TRUE;
  self->has_changes = TRUE;
  return skerry_fail (error, SKERRY_ERROR_CONFLICT,
                      _ ("The sandbox has changes that could not come out. Delete it again to discard them. %s"),
                      cause->message);
}

/* The user expects them in their repository, but they wait while that is in a merge, and some are refused. */
static gboolean
check_commits_came_out (Operation *self, GError **error)
{
  if (!self->record->spec->git_writable || self->in->drops_changes || self->in->runtime == NULL ||
      self->record->pending_delete || !skerry_record_has_copy (self->record) ||
      !skerry_sandbox_copy_has_commits (&self->copy))
    return TRUE;
  self->has_changes = TRUE;
  return skerry_fail (error, SKERRY_ERROR_CONFLICT,
                      _ ("The sandbox has commits that could not come out, which Changes lists. Delete it again to "
                         "discard them."));
}

static gboolean
delete_sandbox (Operation *self, GError **error)
{
  if (!bring_out_last_changes (self, error) || !check_commits_came_out (self, error))
    return FALSE;
  /* From here on there is no way back, since half a sandbox is of no use. */
  if (!skerry_record_mark_pending_delete (self->record, self->in->store, error))
    return FALSE;
  if (!remove_everything (self, error))
    {
      g_prefix_error_literal (error, _ ("The sandbox is deleted, and Skerry will remove what is left when it can: "));
      return FALSE;
    }
  if (self->in->runtime != NULL)
    skerry_sandbox_images_release (&self->images, self->record);
  return TRUE;
}

static gboolean
reconcile (Operation *self, GError **error)
{
  SkerryRuntime *runtime = self->in->runtime;
  g_autoptr (SkerryGroup) group = skerry_runtime_fetch_group (runtime, self->lifecycle.key, error);
  SkerryGeneration current = get_generation (self);
  const SkerryContainer *container = skerry_group_find (group, current.name, NULL);

  if (container == NULL)
    return group != NULL;
  if (skerry_group_has_leftovers (group, current.name) &&
      !skerry_lifecycle_remove_leftovers (&self->lifecycle, &current, error))
    return FALSE;
  return container->status != SKERRY_STATUS_RUNNING ||
         skerry_lifecycle_rejoin (&self->lifecycle, group, &current, error);
}

static gboolean
move_to_copy (Operation *self, GError **error)
{
  SkerryGeneration current = get_generation (self);

  if (check_project (self, error) &&
      finish_replacement (self, skerry_lifecycle_replace (&self->lifecycle, &current, SKERRY_REPLACE_IN_PLACE, error)))
    return TRUE;
  if (skerry_record_needs_copy (self->record))
    g_prefix_error_literal (error,
                            _ ("This sandbox still writes to the project directly, and that cannot be undone. It "
                               "could not get a private copy: "));
  else
    g_prefix_error_literal (error, _ ("Downloads may fail in this sandbox, since it could not be updated: "));
  return FALSE;
}

static gboolean
drop_network (Operation *self, GError **error)
{
  return skerry_record_may_have_network (self->record) ||
         skerry_runtime_remove_network (self->in->runtime, self->lifecycle.key, error);
}

gboolean
skerry_sandbox_operation_run (const SkerryOperationInput *input, SkerryOperationOutcome *outcome, GError **error)
{
  static gboolean (*const operations[]) (Operation * self, GError * *error) = {
    [SKERRY_RUN_CREATE] = create,
    [SKERRY_RUN_EDIT] = edit,
    [SKERRY_RUN_START] = start,
    [SKERRY_RUN_STOP] = stop,
    [SKERRY_RUN_RESTART] = restart,
    [SKERRY_RUN_DELETE] = delete_sandbox,
    [SKERRY_RUN_FORWARD] = change_forwards,
    [SKERRY_RUN_UNFORWARD] = change_forwards,
    [SKERRY_RUN_CHANGE_MCP] = change_mcp,
    [SKERRY_RUN_RECONCILE] = reconcile,
    [SKERRY_RUN_DROP_NETWORK] = drop_network,
    [SKERRY_RUN_MOVE_TO_COPY] = move_to_copy,
  };
  g_autoptr (SkerryGroupKey) key = skerry_group_key_new (SKERRY_GROUP_AGENT, input->record->id);
  g_autoptr (SkerryDisk) disk = skerry_disk_new (input->runtime);
  g_autoptr (GPtrArray) services = skerry_sidecars_resolve (input->record->spec->environment);
  Operation self = {
    .in = input,
    .lifecycle = { input->runtime, key, &hooks, &self, input->progress, input->cancellable },
    .keys = { input->keyring, key->id, input->key_storage, input->cancellable },
    .images = { input->runtime, input->store, input->progress, input->cancellable },
    .copy = { input->runtime, input->workspace, input->progress, input->cancellable },
    .disk = disk,
    .record = skerry_record_copy (input->record),
    .services = services,
  };
  gboolean succeeded = operations[input->kind](&self, error);

  if (input->spec != NULL)
    skerry_sandbox_devcontainer_prune (self.record);
  g_clear_pointer (&self.draft, skerry_record_free);
  g_clear_pointer (&self.served_models, g_ptr_array_unref);
  g_clear_pointer (&self.env, skerry_resolved_env_unref);
  g_clear_pointer (&self.own_setup, skerry_own_setup_free);
  *outcome = (SkerryOperationOutcome){
    .record = self.record,
    .group = input->runtime != NULL ? skerry_runtime_fetch_group (input->runtime, key, NULL) : NULL,
    .has_changes = self.has_changes,
  };
  return succeeded;
}

void
skerry_operation_outcome_clear (SkerryOperationOutcome *self)
{
  g_clear_pointer (&self->record, skerry_record_free);
  g_clear_pointer (&self->group, skerry_group_unref);
}
