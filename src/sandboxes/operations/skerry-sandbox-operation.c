#include "config.h"

#include "sandboxes/operations/skerry-sandbox-operation.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "container/skerry-lifecycle.h"
#include "sandboxes/operations/skerry-plan.h"
#include "sandboxes/operations/skerry-sandbox-files.h"
#include "sandboxes/operations/skerry-sandbox-images.h"
#include "sandboxes/spec/skerry-inheritance.h"
#include "sandboxes/spec/skerry-spec-json.h"
#include "store/skerry-stale-keys.h"
#include "workspace/history/skerry-history.h"
#include "workspace/skerry-folder-rules.h"
#include "workspace/skerry-project-scan.h"

typedef struct
{
  const SkerryOperationInput *in;
  SkerryLifecycle lifecycle;
  SkerrySandboxKeys keys;
  SkerrySandboxImages images;
  SkerryDisk *disk;
  char *notice;

  SkerryRecord *record; /* Of the containers in use. */
  GStrv services;       /* Its sidecars. */

  /* While containers are being made. */
  SkerryRecord *draft;
  SkerryResolvedEnv *env;
  gboolean has_put_files;
} Operation;

/* It points into @self. */
static SkerryGeneration
get_generation (const Operation *self)
{
  return (SkerryGeneration){
    .name = self->record->generation,
    .has_network = self->record->spec->network == SKERRY_NETWORK_OPEN,
    .services = (const char *const *) self->services,
    .foreign = skerry_record_is_foreign (self->record),
  };
}

/* Starts the record of the next generation, with the project looked at afresh. */
static gboolean
draft_record (Operation *self, GError **error)
{
  const SkerrySpec *spec = self->in->spec ?: self->record->spec;
  g_autoptr (SkerryProjectScan) scan = skerry_project_scan_new (spec->project, NULL, self->disk, error);

  if (scan == NULL)
    {
      skerry_spec_blame_project (error);
      return FALSE;
    }

  /* The list of dependency folders is kept, or a new empty volume would cover one that the agent has made since. */
  gboolean same_project =
      !skerry_record_is_foreign (self->record) && g_str_equal (scan->path, self->record->spec->project);

  self->draft =
      skerry_record_new_generation (self->record, spec, skerry_runtime_get_info (self->in->runtime), scan->path,
                                    same_project ? self->record->own_folders : scan->dependency_folders);
  skerry_inheritance_note (self->in->profiles, self->draft, self->record);
  return TRUE;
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

/* A stopped sandbox's project may have gained a repository or lost a hidden file, or its profile may have changed. */
static gboolean
check_hook (gpointer owner, const SkerryContainer *main_container, gboolean *suitable, GError **error)
{
  Operation *self = owner;
  const char *project = self->record->spec->project;

  *suitable = skerry_container_is_up (main_container);
  if (*suitable)
    return TRUE;

  g_autofree char *folder = skerry_folder_resolve (project, self->disk, error);

  if (folder == NULL)
    return FALSE;
  /* An agent of a sandbox above this one could have put a link in the project's place. */
  if (!g_str_equal (folder, project))
    return skerry_fail (error, SKERRY_ERROR_CONFLICT,
                        _ ("%s is now a link to %s. Edit the sandbox to use that folder."), project, folder);

  SkerryProtection protection = skerry_record_get_protection (self->record);
  g_autoptr (GPtrArray) mounts = skerry_protection_list_mounts (&protection, self->disk, error);

  if (mounts == NULL)
    return FALSE;
  *suitable = skerry_mounts_equal (mounts, self->record->mounts) &&
              !skerry_inheritance_is_outdated (self->in->profiles, self->record);
  return TRUE;
}

static gboolean
prepare_hook (gpointer owner, GError **error)
{
  Operation *self = owner;
  const SkerryOperationInput *in = self->in;

  if (self->draft == NULL && !draft_record (self, error))
    return FALSE;
  if (!skerry_sandbox_images_fetch (&self->images, self->draft, error))
    return FALSE;
  if (in->kind == SKERRY_RUN_EDIT)
    return skerry_inheritance_save_own (in->profiles, self->draft->id, in->spec, error);
  if (in->kind == SKERRY_RUN_CREATE)
    return skerry_sandbox_keys_assign (&self->keys, in->spec, error);
  return TRUE;
}

static SkerryGroupSpec *
describe_hook (gpointer owner, GError **error)
{
  Operation *self = owner;
  SkerryProtection protection = skerry_record_get_protection (self->draft);

  self->env = skerry_inheritance_resolve (self->in->profiles, self->draft, self->in->cancellable, error);
  if (self->env == NULL)
    return NULL;

  GPtrArray *mounts = skerry_protection_list_mounts (&protection, self->disk, error);

  if (mounts == NULL)
    return NULL;
  skerry_record_take_mounts (self->draft, mounts);

  /* A prune, or the deletion of a sandbox with the same recipe, can have taken the image meanwhile. */
  if (!skerry_sandbox_images_build (&self->images, self->draft, error))
    return NULL;
  return skerry_plan_new (self->draft, skerry_runtime_get_info (self->in->runtime));
}

static gboolean
put_first_files_hook (gpointer owner, const char *container, GError **error)
{
  Operation *self = owner;

  self->has_put_files = skerry_sandbox_files_put (self->in->runtime, container, self->draft, self->env, error);
  return self->has_put_files;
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

  if (self->in->kind != SKERRY_RUN_EDIT)
    return skerry_record_save (self->draft, self->in->store, error);
  if (!skerry_sandbox_keys_assign (&self->keys, self->in->spec, error))
    return FALSE;
  return save_edited_record (self, self->draft, error);
}

static const SkerryLifecycleHooks hooks = {
  check_hook, prepare_hook, describe_hook, put_first_files_hook, put_start_files_hook, commit_hook,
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
  if (!g_str_equal (old->image, self->record->image))
    skerry_sandbox_images_release (&self->images, old);
  if (self->in->kind == SKERRY_RUN_EDIT)
    skerry_sandbox_keys_drop_unused (&self->keys, self->in->spec, old->spec);
  return TRUE;
}

static gboolean
remove_from_runtime (Operation *self, GError **error)
{
  if (self->in->runtime == NULL)
    {
      skerry_disk_remove_own_folder (self->disk, self->record->id);
      return TRUE;
    }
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

  if (!remove_from_runtime (self, error))
    return FALSE;
  if (self->record->spec->accounts->len > 0 && !skerry_stale_keys_add (in->keyring, in->store, id, error))
    return FALSE;
  if (!skerry_profiles_forget_owner (in->profiles, id, error))
    return FALSE;
  skerry_journals_retire (id, FALSE);
  return skerry_store_delete (in->store, SKERRY_SANDBOX_KINDS, id, error);
}

static gboolean
create (Operation *self, GError **error)
{
  const SkerryOperationInput *in = self->in;
  g_autoptr (GError) cleanup_error = NULL;

  if (!draft_record (self, error))
    return FALSE;
  if (!skerry_sandbox_keys_gather (&self->keys, in->spec, NULL, error))
    return FALSE;

  /* It is stored first as half made, so that the next Skerry removes whatever a crash leaves behind. */
  skerry_record_free (self->record);
  self->record = skerry_record_copy (self->draft);
  if (!skerry_record_mark_pending_delete (self->record, in->store, error))
    return FALSE;

  if (skerry_inheritance_save_own (in->profiles, self->record->id, in->spec, error) &&
      skerry_lifecycle_replace (&self->lifecycle, NULL, SKERRY_REPLACE_AND_START, error))
    {
      skerry_record_free (self->record);
      self->record = g_steal_pointer (&self->draft);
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

static gboolean
apply_edit (Operation *self, GError **error)
{
  const SkerryOperationInput *in = self->in;
  g_autofree char *before = print_container_fields (self->record->spec);
  g_autofree char *after = print_container_fields (in->spec);
  SkerryGeneration current = get_generation (self);

  if (!skerry_sandbox_keys_gather (&self->keys, in->spec, self->record->spec, error))
    return FALSE;
  if (!current.foreign && g_str_equal (before, after))
    {
      if (!skerry_inheritance_save_own (in->profiles, self->record->id, in->spec, error))
        return FALSE;
      g_clear_object (&in->spec->env_set);
      if (!skerry_inheritance_is_outdated (in->profiles, self->record))
        return skerry_sandbox_keys_assign (&self->keys, in->spec, error) &&
               save_edited_record (self, self->record, error);
    }
  return finish_replacement (self,
                             skerry_lifecycle_replace (&self->lifecycle, &current, SKERRY_REPLACE_IN_PLACE, error));
}

static gboolean
edit (Operation *self, GError **error)
{
  SkerryProfiles *profiles = self->in->profiles;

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
start (Operation *self, GError **error)
{
  g_autoptr (SkerryGroup) group = skerry_runtime_fetch_group (self->in->runtime, self->lifecycle.key, error);
  SkerryGeneration current = get_generation (self);

  if (group == NULL)
    return FALSE;
  return finish_replacement (self, skerry_lifecycle_ensure (&self->lifecycle, group, &current, error));
}

static gboolean
stop (Operation *self, GError **error)
{
  return skerry_lifecycle_stop (&self->lifecycle, SKERRY_STOP_GRACEFULLY, error);
}

static gboolean
restart (Operation *self, GError **error)
{
  return stop (self, error) && start (self, error);
}

static gboolean
delete_sandbox (Operation *self, GError **error)
{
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
  if (container->status != SKERRY_STATUS_RUNNING)
    return TRUE;

  SkerryProtection protection = skerry_record_get_protection (self->record);
  g_autofree char *unmasked =
      skerry_protection_find_unmasked (&protection, runtime, container->id, self->in->cancellable);

  if (unmasked == NULL && g_cancellable_set_error_if_cancelled (self->in->cancellable, error))
    return FALSE;
  if (unmasked == NULL)
    return skerry_lifecycle_rejoin (&self->lifecycle, group, &current, error);

  self->notice =
      g_strdup_printf (_ ("“%s” was replaced on this computer, so the sandbox was restarted to hide it again."),
                       unmasked);
  /* At once, since the file can be read until then. */
  return skerry_lifecycle_stop (&self->lifecycle, SKERRY_STOP_AT_ONCE, error) && start (self, error);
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
    [SKERRY_RUN_CREATE] = create,       [SKERRY_RUN_EDIT] = edit,
    [SKERRY_RUN_START] = start,         [SKERRY_RUN_STOP] = stop,
    [SKERRY_RUN_RESTART] = restart,     [SKERRY_RUN_DELETE] = delete_sandbox,
    [SKERRY_RUN_RECONCILE] = reconcile, [SKERRY_RUN_DROP_NETWORK] = drop_network,
  };
  g_autoptr (SkerryGroupKey) key = skerry_group_key_new (SKERRY_GROUP_AGENT, input->record->id);
  g_autoptr (SkerryDisk) disk = skerry_disk_new (input->runtime);
  g_auto (GStrv) services = skerry_spec_dup_services (input->record->spec);
  Operation self = {
    .in = input,
    .lifecycle = { input->runtime, key, &hooks, &self, input->progress, input->cancellable },
    .keys = { input->keyring, key->id, input->key_storage, input->cancellable },
    .images = { input->runtime, input->store, input->progress, input->cancellable },
    .disk = disk,
    .record = skerry_record_copy (input->record),
    .services = services,
  };
  gboolean succeeded = operations[input->kind](&self, error);

  g_clear_pointer (&self.draft, skerry_record_free);
  g_clear_pointer (&self.env, skerry_resolved_env_unref);
  *outcome = (SkerryOperationOutcome){
    .record = self.record,
    .group = input->runtime != NULL ? skerry_runtime_fetch_group (input->runtime, key, NULL) : NULL,
    .notice = self.notice,
  };
  return succeeded;
}

void
skerry_operation_outcome_clear (SkerryOperationOutcome *self)
{
  g_clear_pointer (&self->record, skerry_record_free);
  g_clear_pointer (&self->group, skerry_group_unref);
  g_clear_pointer (&self->notice, g_free);
}
