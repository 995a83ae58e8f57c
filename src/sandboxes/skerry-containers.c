#include "config.h"

#include "sandboxes/skerry-containers.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "environment/skerry-catalog.h"
#include "runtime/docker/skerry-exec.h"
#include "runtime/skerry-labels.h"
#include "sandboxes/skerry-parts.h"
#include "sandboxes/skerry-plan.h"
#include "sandboxes/skerry-sandbox-files.h"

/* How long the engine waits before it kills. Both normally end at once; a database may have much to write. */
#define MAIN_STOP_SECONDS 5
#define SIDECAR_STOP_SECONDS 90
#define READY_SECONDS 180

static char *
create_container (SkerryDocker *docker, const SkerryRecord *record, const char *service, JsonObject *body,
                  GError **error)
{
  g_autofree char *name =
      g_strconcat ("skerry-", record->spec->name, "-", record->generation, service != NULL ? "-" : NULL, service, NULL);

  return skerry_part_create_container (docker, name, body, error);
}

/* The persistent folder is the profile's, so it does not carry the sandbox's labels. */
static gboolean
ensure_volume (SkerryDocker *docker, const SkerryRecord *record, const char *name, JsonObject *labels, GError **error)
{
  g_autoptr (JsonObject) shared =
      skerry_json_new (SKERRY_LABEL_STATE, skerry_json_string (skerry_json_get_string (labels, SKERRY_LABEL_STATE)),
                       NULL);

  return skerry_part_ensure (docker, "volumes", name, g_str_equal (name, record->persistent_volume) ? shared : labels,
                             error);
}

gboolean
skerry_containers_create (SkerryDocker *docker, const SkerryRecord *original, SkerryResolvedEnv *resolved_env,
                          GError **error)
{
  g_autoptr (SkerryRecord) record = skerry_record_copy (original);
  g_autoptr (SkerryPlan) plan = skerry_plan_new (record, skerry_docker_get_info (docker));
  g_autoptr (GList) services = json_object_get_members (plan->sidecars);

  if (!skerry_mounts_suit_engine (record->mounts, docker, record->id, error))
    return FALSE;
  for (char **volume = plan->volumes; *volume != NULL; volume++)
    if (!ensure_volume (docker, record, *volume, plan->labels, error))
      return FALSE;
  if (plan->network != NULL && !skerry_part_ensure (docker, "networks", plan->network, plan->labels, error))
    return FALSE;

  g_autofree char *main_id = create_container (docker, record, NULL, plan->main, error);

  if (main_id == NULL || !skerry_sandbox_files_put (docker, main_id, record, resolved_env, error))
    return FALSE;

  g_autofree char *shared_network = g_strconcat ("container:", main_id, NULL);

  for (GList *service = services; service != NULL; service = service->next)
    {
      JsonObject *body = skerry_json_get_object (plan->sidecars, service->data);

      json_object_set_string_member (skerry_json_get_object (body, "HostConfig"), "NetworkMode", shared_network);

      g_autofree char *id = create_container (docker, record, service->data, body, error);

      if (id == NULL)
        return FALSE;
    }
  return TRUE;
}

static gboolean
is_startable (const SkerryContainer *container)
{
  return container != NULL && container->status != SKERRY_STATUS_DEAD && container->status != SKERRY_STATUS_REMOVING;
}

gboolean
skerry_containers_are_whole (SkerryDocker *docker, const SkerryRecord *record, GPtrArray *group)
{
  g_autofree char *network = skerry_part_dup_name (record->id, NULL);

  for (char **id = record->spec->technologies; *id != NULL; id++)
    if (skerry_catalog_find (*id)->sidecar != NULL &&
        !is_startable (skerry_group_find (group, record->generation, *id)))
      return FALSE;
  /* Pruning takes the networks of stopped containers. */
  return is_startable (skerry_group_find (group, record->generation, NULL)) &&
         (record->spec->network != SKERRY_NETWORK_OPEN ||
          skerry_docker_do (docker, "GET", NULL, NULL, "/networks/%s", network));
}

static gboolean
stop_container (SkerryDocker *docker, const SkerryContainer *container, GError **error)
{
  if (container->status == SKERRY_STATUS_PAUSED)
    skerry_docker_do (docker, "POST", NULL, NULL, "/containers/%s/unpause", container->id);
  return !skerry_container_is_up (container) ||
         skerry_docker_do (docker, "POST", NULL, error, "/containers/%s/stop?t=%d", container->id,
                           container->service != NULL ? SIDECAR_STOP_SECONDS : MAIN_STOP_SECONDS);
}

static gboolean
start_container (SkerryDocker *docker, const SkerryContainer *container, GError **error)
{
  return skerry_docker_do (docker, "POST", NULL, error, "/containers/%s/%s", container->id,
                           container->status == SKERRY_STATUS_PAUSED ? "unpause" : "start");
}

static gboolean
wait_until_ready (SkerryDocker *docker, const SkerryContainer *container, const SkerryTechnology *service,
                  GCancellable *cancellable, GError **error)
{
  gint64 deadline = g_get_monotonic_time () + READY_SECONDS * G_TIME_SPAN_SECOND;
  gboolean running;

  while (!skerry_exec_run (docker, container->id, service->sidecar->ready_command, NULL, NULL, cancellable, NULL))
    {
      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        return FALSE;
      skerry_container_get_start_time (container->id, docker, &running);
      if (!running || g_get_monotonic_time () > deadline)
        return skerry_fail (error, SKERRY_ERROR_FAILED, _ ("%s did not start. Its log says why."), service->title);
      g_usleep (150 * G_TIME_SPAN_MILLISECOND);
    }
  return TRUE;
}

/* A sidecar that started before the main container did is in a network namespace that is gone. */
static gboolean
bring_up_sidecars (SkerryDocker *docker, const SkerryRecord *record, GPtrArray *group, gboolean also_stopped,
                   SkerryProgress *progress, GCancellable *cancellable, GError **error)
{
  const SkerryContainer *main_container = skerry_group_find (group, record->generation, NULL);
  g_autoptr (GPtrArray) awaited = g_ptr_array_new ();

  for (guint i = 0; i < group->len; i++)
    {
      SkerryContainer *sidecar = group->pdata[i];

      if (sidecar->service == NULL || !g_str_equal (sidecar->generation, record->generation))
        continue;

      gboolean stale =
          !skerry_record_is_foreign (record) && skerry_container_get_start_time (sidecar->id, docker, NULL) <
                                                    skerry_container_get_start_time (main_container->id, docker, NULL);

      if (stale && !stop_container (docker, sidecar, error))
        return FALSE;
      if (stale)
        sidecar->status = SKERRY_STATUS_EXITED;
      if ((stale || also_stopped) && !start_container (docker, sidecar, error))
        return FALSE;
      if (stale || also_stopped || sidecar->status == SKERRY_STATUS_RUNNING)
        g_ptr_array_add (awaited, sidecar);
    }

  for (guint i = 0; i < awaited->len && !skerry_record_is_foreign (record); i++)
    {
      const SkerryContainer *sidecar = awaited->pdata[i];
      const SkerryTechnology *service = skerry_catalog_find (sidecar->service);

      if (service == NULL || service->sidecar == NULL)
        continue;

      g_autofree char *stage = g_strdup_printf (_ ("Waiting for %s"), service->title);

      skerry_progress_report (progress, stage, -1);
      if (!wait_until_ready (docker, sidecar, service, cancellable, error))
        return FALSE;
    }
  return TRUE;
}

gboolean
skerry_containers_start (SkerryDocker *docker, const SkerryRecord *record, SkerryProfiles *profiles,
                         SkerryProgress *progress, GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) group = skerry_group_fetch (docker, record->id, error);
  const SkerryContainer *main_container = skerry_group_find (group, record->generation, NULL);

  if (main_container == NULL)
    return group != NULL && skerry_fail (error, SKERRY_ERROR_CONFLICT, _ ("The sandbox’s container is gone."));

  skerry_progress_report (progress, _ ("Starting the sandbox"), -1);
  if (!skerry_container_is_up (main_container) && !skerry_record_is_foreign (record) &&
      !skerry_sandbox_files_refresh (docker, main_container->id, record, profiles, error))
    return FALSE;
  return start_container (docker, main_container, error) &&
         bring_up_sidecars (docker, record, group, TRUE, progress, cancellable, error);
}

gboolean
skerry_containers_join (SkerryDocker *docker, const SkerryRecord *record, SkerryProfiles *profiles, GPtrArray *group,
                        GError **error)
{
  return skerry_sandbox_files_refresh (docker, skerry_group_find (group, record->generation, NULL)->id, record,
                                       profiles, error) &&
         bring_up_sidecars (docker, record, group, FALSE, NULL, NULL, error);
}

/* Sidecars go first, since they live in the main container's namespace. */
static int
compare_for_teardown (gconstpointer a, gconstpointer b)
{
  return ((*(SkerryContainer *const *) a)->service == NULL) - ((*(SkerryContainer *const *) b)->service == NULL);
}

static GPtrArray *
fetch_for_teardown (SkerryDocker *docker, const char *sandbox_id, GError **error)
{
  GPtrArray *group = skerry_group_fetch (docker, sandbox_id, error);

  if (group != NULL)
    g_ptr_array_sort (group, compare_for_teardown);
  return group;
}

gboolean
skerry_containers_stop (SkerryDocker *docker, const char *sandbox_id, GError **error)
{
  g_autoptr (GPtrArray) group = fetch_for_teardown (docker, sandbox_id, error);

  for (guint i = 0; group != NULL && i < group->len; i++)
    if (!stop_container (docker, group->pdata[i], error))
      return FALSE;
  return group != NULL;
}

gboolean
skerry_containers_remove (SkerryDocker *docker, const char *sandbox_id, const SkerryRecord *kept, GError **error)
{
  g_autoptr (GPtrArray) group = fetch_for_teardown (docker, sandbox_id, error);

  if (group == NULL)
    return FALSE;
  for (guint i = 0; i < group->len; i++)
    {
      const SkerryContainer *container = group->pdata[i];

      if (kept != NULL && g_str_equal (container->generation, kept->generation))
        continue;
      /* A database's volume may live on, so it gets to finish writing. */
      stop_container (docker, container, NULL);

      /* Another program keeps its databases in anonymous volumes, which only Delete may take. */
      const char *query = kept != NULL && *container->generation == '\0' ? "?force=1" : "?force=1&v=1";

      if (!skerry_part_remove (docker, "containers", container->id, query, error))
        return FALSE;
    }
  return (kept != NULL && skerry_containers_have_network (kept)) ||
         skerry_containers_remove_network (docker, sandbox_id, error);
}

gboolean
skerry_containers_have_network (const SkerryRecord *record)
{
  return record->spec->network == SKERRY_NETWORK_OPEN || skerry_record_is_foreign (record);
}

gboolean
skerry_containers_remove_network (SkerryDocker *docker, const char *sandbox_id, GError **error)
{
  g_autofree char *label = g_strconcat (SKERRY_LABEL_GROUP "=", sandbox_id, NULL);
  g_autoptr (JsonNode) answer = skerry_part_list (docker, "networks", "label", label, error);
  JsonArray *networks = skerry_json_as_array (answer);

  for (guint i = 0; i < skerry_json_length (networks); i++)
    if (!skerry_part_remove (docker, "networks", skerry_json_get_string (skerry_json_object_at (networks, i), "Id"), "",
                             error))
      return FALSE;
  return answer != NULL;
}
