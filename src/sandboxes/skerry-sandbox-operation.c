#include "config.h"

#include "sandboxes/skerry-sandbox-operation.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "environment/skerry-catalog.h"
#include "gateway/skerry-package-sources.h"
#include "sandboxes/skerry-containers.h"
#include "sandboxes/skerry-dockerfile.h"
#include "sandboxes/skerry-folder-rules.h"
#include "sandboxes/skerry-image.h"
#include "sandboxes/skerry-inheritance.h"
#include "sandboxes/skerry-keys.h"
#include "sandboxes/skerry-parts.h"
#include "sandboxes/skerry-sandbox-files.h"
#include "sandboxes/skerry-spec-json.h"
#include "store/skerry-stale-keys.h"

void
skerry_sandbox_operation_free (SkerrySandboxOperation *job)
{
  g_clear_object (&job->sandbox);
  g_clear_object (&job->docker);
  g_clear_pointer (&job->disk, skerry_disk_free);
  g_clear_object (&job->store);
  g_clear_object (&job->keyring);
  g_clear_object (&job->profiles);
  g_clear_object (&job->server);
  g_clear_object (&job->progress);
  g_clear_object (&job->cancellable);
  g_clear_pointer (&job->spec, skerry_spec_free);
  g_clear_pointer (&job->record, skerry_record_free);
  g_clear_pointer (&job->group, g_ptr_array_unref);
  g_strfreev (job->hosts_before);
  g_free (job->notice);
  g_free (job);
}

/* The record of another sandbox with the same image, one that is being made included. */
static SkerryRecord *
find_sibling (SkerrySandboxOperation *job, const SkerryRecord *record)
{
  g_auto (GStrv) ids = skerry_store_dup_ids (job->store, SKERRY_RECORD_KIND);

  for (char **id = ids; *id != NULL; id++)
    {
      g_autoptr (JsonObject) other = skerry_store_dup (job->store, SKERRY_RECORD_KIND, *id);

      if (!g_str_equal (*id, record->id) && g_strcmp0 (skerry_json_get_string (other, "image"), record->image) == 0 &&
          g_strcmp0 (skerry_json_get_string (other, "engineId"), record->engine_id) == 0)
        return skerry_record_from_json (other, NULL);
    }
  return NULL;
}

static void
remove_image_if_unused (SkerrySandboxOperation *job, const SkerryRecord *record)
{
  g_autoptr (SkerryRecord) sibling = find_sibling (job, record);

  if (sibling == NULL && !skerry_record_is_foreign (record) && g_str_has_prefix (record->image, "skerry:"))
    skerry_image_remove (job->docker, record->image);
}

/* A record for the next generation of containers, with the project looked at afresh. */
static SkerryRecord *
draft_record (SkerrySandboxOperation *job, const SkerrySpec *spec, GError **error)
{
  const SkerryDockerInfo *engine = skerry_docker_get_info (job->docker);
  g_autoptr (SkerryProjectScan) scan = skerry_project_scan_new (spec->project, job->disk, error);

  if (scan == NULL)
    return NULL;

  g_autoptr (SkerryRecord) record = skerry_record_new (job->record->id, spec, engine);
  g_autofree char *dockerfile = skerry_dockerfile_render (spec);
  /* Dependencies that the agent installs later are its own already, and must not vanish under an empty volume. */
  gboolean same_project =
      !skerry_record_is_foreign (job->record) && g_str_equal (scan->path, job->record->spec->project);

  g_free (record->spec->project);
  g_free (record->server);
  g_free (record->image);
  g_free (record->generation);
  g_strfreev (record->own_folders);
  record->spec->project = g_strdup (scan->path);
  record->server = g_strdup (job->record->server);
  record->image = skerry_dockerfile_dup_image_name (dockerfile);
  record->generation = g_strdup_printf ("%06x", g_random_int_range (0, 1 << 24));
  record->own_folders = g_strdupv (same_project ? job->record->own_folders : scan->dependency_folders);
  record->created = job->record->created;
  skerry_inheritance_note (job->profiles, record, job->record);
  return g_steal_pointer (&record);
}

static gboolean
learn_package_sources (SkerrySandboxOperation *job, SkerryRecord *record, GError **error)
{
  if (record->spec->network != SKERRY_NETWORK_GUARDED)
    return TRUE;

  g_autoptr (SkerryRecord) sibling = find_sibling (job, record);
  GStrv sources = sibling != NULL && sibling->package_sources[0] != NULL
                      ? g_strdupv (sibling->package_sources)
                      : skerry_package_sources_ask (job->docker, record->image, job->cancellable, error);

  if (sources == NULL)
    return FALSE;
  g_strfreev (record->package_sources);
  record->package_sources = sources;
  return TRUE;
}

static gboolean
build_image (SkerrySandboxOperation *job, const SkerryRecord *record, GError **error)
{
  g_autofree char *dockerfile = skerry_dockerfile_render (record->spec);

  return skerry_image_build (job->docker, record->image, record->spec->base_image, dockerfile, job->progress,
                             job->cancellable, error);
}

/* The slow part, which changes nothing that a sandbox has. */
static gboolean
fetch_images (SkerrySandboxOperation *job, SkerryRecord *record, GError **error)
{
  if (!build_image (job, record, error))
    return FALSE;
  for (char **id = record->spec->technologies; *id != NULL; id++)
    {
      const SkerrySidecar *sidecar = skerry_catalog_find (*id)->sidecar;

      if (sidecar != NULL && !skerry_image_pull (job->docker, sidecar->image, job->progress, job->cancellable, error))
        return FALSE;
    }
  skerry_progress_report (job->progress, _ ("Making the sandbox"), -1);
  return learn_package_sources (job, record, error) && !g_cancellable_set_error_if_cancelled (job->cancellable, error);
}

static gboolean
make_containers (SkerrySandboxOperation *job, SkerryRecord *record, GError **error)
{
  SkerryProtection protection = skerry_record_get_protection (record);
  g_autoptr (SkerryResolvedEnv) resolved_env =
      skerry_inheritance_resolve (job->profiles, record, job->cancellable, error);
  JsonArray *mounts = resolved_env != NULL ? skerry_mounts_new (&protection, job->disk, error) : NULL;

  if (mounts == NULL)
    return FALSE;
  json_array_unref (record->mounts);
  record->mounts = mounts;
  record->updated = g_get_real_time ();

  /* A prune, or the deletion of a sandbox with the same recipe, can have taken the image meanwhile. */
  return build_image (job, record, error) && skerry_containers_create (job->docker, record, resolved_env, error);
}

static gboolean
start_containers (SkerrySandboxOperation *job, const SkerryRecord *record, GError **error)
{
  return skerry_containers_start (job->docker, record, job->profiles, job->progress, job->cancellable, error);
}

static gboolean
is_running (SkerrySandboxOperation *job)
{
  g_autoptr (GPtrArray) group = skerry_group_fetch (job->docker, job->record->id, NULL);

  return skerry_container_is_up (skerry_group_find (group, job->record->generation, NULL));
}

/* The allowed hosts have a record of their own, which an edit writes in the same step. */
static gboolean
save_record (SkerrySandboxOperation *job, const SkerryRecord *record, GError **error)
{
  if (job->spec == NULL)
    return skerry_record_save (record, job->store, error);

  g_autoptr (JsonObject) object = skerry_record_to_json (record);
  g_autoptr (JsonObject) rules =
      skerry_host_rules_dup_edited (job->store, record->id, (const char *const *) job->hosts_before,
                                    (const char *const *) job->spec->allowed_hosts);

  return skerry_store_put_pair (job->store, record->id, SKERRY_RECORD_KIND, object, SKERRY_HOST_RULES_KIND, rules,
                                error);
}

/* The old containers stay until the new ones work. Saving the record is the one step that switches between them, so a
 * crash leaves one whole generation, and skerry_sandbox_operation_reconcile() removes the other. */
static gboolean
replace_containers (SkerrySandboxOperation *job, const SkerrySpec *spec, gboolean start, GError **error)
{
  g_autoptr (SkerryRecord) record = draft_record (job, spec, error);

  if (record == NULL || !fetch_images (job, record, error) ||
      !skerry_inheritance_save_own (job->profiles, record->id, spec, error))
    return FALSE;

  gboolean was_running = is_running (job);
  gboolean made = skerry_containers_stop (job->docker, record->id, error) && make_containers (job, record, error);

  if (!made || ((start || was_running) && !start_containers (job, record, error)) ||
      g_cancellable_set_error_if_cancelled (job->cancellable, error) ||
      (job->spec != NULL && !skerry_keys_assign (job, error)) || !save_record (job, record, error))
    {
      skerry_containers_remove (job->docker, record->id, job->record, NULL);
      if (was_running && job->spec != NULL)
        skerry_containers_start (job->docker, job->record, job->profiles, NULL, NULL, NULL);
      /* Otherwise a file of the same name is the user's own. */
      if (made)
        skerry_sandbox_files_retire (job->docker, job->record, record);
      return FALSE;
    }

  g_autoptr (SkerryRecord) old = job->record;

  job->record = skerry_record_copy (record);
  skerry_containers_remove (job->docker, record->id, record, NULL);
  skerry_sandbox_files_retire (job->docker, record, old);
  if (!g_str_equal (old->image, record->image))
    remove_image_if_unused (job, old);
  if (job->spec != NULL)
    skerry_keys_drop_unused (job, old->spec);
  return TRUE;
}

static gboolean
remove_everything (SkerrySandboxOperation *job, GError **error)
{
  const SkerryRecord *record = job->record;

  if (job->docker != NULL &&
      (!skerry_containers_remove (job->docker, record->id, NULL, error) ||
       (!skerry_record_is_foreign (record) && !skerry_part_remove_volumes (job->docker, record->id, error))))
    return FALSE;
  if (record->spec->accounts->len > 0 && !skerry_stale_keys_add (job->keyring, job->store, record->id, error))
    return FALSE;

  skerry_disk_remove_own_folder (job->disk, record->id);
  return skerry_profiles_forget_owner (job->profiles, record->id, error) &&
         skerry_store_delete (job->store, SKERRY_SANDBOX_KINDS, record->id, error);
}

gboolean
skerry_sandbox_operation_create (SkerrySandboxOperation *job, GError **error)
{
  SkerryRecord *record = draft_record (job, job->spec, error);

  if (record == NULL)
    return FALSE;
  skerry_record_free (job->record);
  job->record = record;

  /* Written first, so that whatever a crash leaves behind has an owner. */
  record->pending_delete = TRUE;
  if (!skerry_keys_gather (job, error) || !skerry_record_save (record, job->store, error))
    return FALSE;

  record->pending_delete = FALSE;
  if (skerry_inheritance_save_own (job->profiles, record->id, job->spec, error) && fetch_images (job, record, error) &&
      skerry_keys_assign (job, error) && make_containers (job, record, error) &&
      start_containers (job, record, error) && !g_cancellable_set_error_if_cancelled (job->cancellable, error) &&
      skerry_record_save (record, job->store, error))
    return TRUE;

  remove_everything (job, NULL);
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
apply_edit (SkerrySandboxOperation *job, GError **error)
{
  g_autofree char *before = print_container_fields (job->record->spec);
  g_autofree char *after = print_container_fields (job->spec);

  if (!skerry_keys_gather (job, error))
    return FALSE;
  if (!skerry_record_is_foreign (job->record) && g_str_equal (before, after))
    {
      if (!skerry_inheritance_save_own (job->profiles, job->record->id, job->spec, error))
        return FALSE;
      g_clear_object (&job->spec->env_set);
      if (!skerry_inheritance_is_outdated (job->profiles, job->record))
        return skerry_keys_assign (job, error) && save_record (job, job->record, error);
    }
  return replace_containers (job, job->spec, FALSE, error);
}

gboolean
skerry_sandbox_operation_edit (SkerrySandboxOperation *job, GError **error)
{
  if (job->spec->env_set == NULL)
    return apply_edit (job, error);

  g_autoptr (JsonObject) mark = skerry_profiles_mark_env_set (job->profiles, job->record->id, error);

  if (mark == NULL)
    return FALSE;
  if (apply_edit (job, error))
    return TRUE;
  skerry_profiles_revert_env_set (job->profiles, job->record->id, mark);
  return FALSE;
}

/* The project may have gained a repository or lost a hidden file since the container was made, or the profile changed.
 */
static gboolean
check_current (SkerrySandboxOperation *job, gboolean *current, GError **error)
{
  const char *project = job->record->spec->project;
  g_autofree char *folder = skerry_folder_resolve (project, job->disk, error);

  if (folder == NULL)
    return FALSE;
  /* An agent of a sandbox above this one could have put a link in the project's place. */
  if (!g_str_equal (folder, project))
    return skerry_fail (error, SKERRY_ERROR_CONFLICT,
                        _ ("%s is now a link to %s. Edit the sandbox to use that folder."), project, folder);

  SkerryProtection protection = skerry_record_get_protection (job->record);
  g_autoptr (JsonNode) wanted = skerry_json_array (skerry_mounts_new (&protection, job->disk, error));
  g_autoptr (JsonNode) present = skerry_json_array (json_array_ref (job->record->mounts));

  if (wanted == NULL)
    return FALSE;

  g_autofree char *wanted_text = json_to_string (wanted, FALSE);
  g_autofree char *present_text = json_to_string (present, FALSE);

  *current = g_str_equal (wanted_text, present_text) && !skerry_inheritance_is_outdated (job->profiles, job->record);
  return TRUE;
}

gboolean
skerry_sandbox_operation_start (SkerrySandboxOperation *job, GError **error)
{
  g_autoptr (GPtrArray) group = skerry_group_fetch (job->docker, job->record->id, error);
  gboolean current = TRUE;

  if (group == NULL)
    return FALSE;
  if (!skerry_record_is_foreign (job->record))
    {
      if (!skerry_container_is_up (skerry_group_find (group, job->record->generation, NULL)) &&
          !check_current (job, &current, error))
        return FALSE;
      if (!current || !skerry_containers_are_whole (job->docker, job->record, group))
        return replace_containers (job, job->record->spec, TRUE, error);
    }
  return skerry_containers_start (job->docker, job->record, job->profiles, job->progress, NULL, error);
}

gboolean
skerry_sandbox_operation_stop (SkerrySandboxOperation *job, GError **error)
{
  return skerry_containers_stop (job->docker, job->record->id, error);
}

gboolean
skerry_sandbox_operation_restart (SkerrySandboxOperation *job, GError **error)
{
  return skerry_sandbox_operation_stop (job, error) && skerry_sandbox_operation_start (job, error);
}

gboolean
skerry_sandbox_operation_delete (SkerrySandboxOperation *job, GError **error)
{
  /* From here on there is no way back, since half a sandbox is of no use. */
  job->record->pending_delete = TRUE;
  if (!skerry_record_save (job->record, job->store, error))
    {
      job->record->pending_delete = FALSE;
      return FALSE;
    }
  if (!remove_everything (job, error))
    {
      g_prefix_error_literal (error, _ ("The sandbox is deleted, and Skerry will remove what is left when it can: "));
      return FALSE;
    }
  if (job->docker != NULL)
    remove_image_if_unused (job, job->record);
  return TRUE;
}
