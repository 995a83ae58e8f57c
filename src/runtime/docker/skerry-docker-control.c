#include "runtime/docker/skerry-docker-control.h"

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "runtime/docker/skerry-docker-body.h"
#include "runtime/docker/skerry-docker-groups.h"
#include "runtime/docker/skerry-docker-resources.h"

/* How long the engine waits before it kills. Both normally end at once; a database may have much to write. */
#define MAIN_STOP_SECONDS 5
#define SIDECAR_STOP_SECONDS 90

#define REMOVAL_PATIENCE (30 * G_TIME_SPAN_SECOND)
#define REMOVAL_PAUSE (100 * G_TIME_SPAN_MILLISECOND)

static gboolean
stop_container (SkerryDocker *docker, const SkerryContainer *container, GError **error)
{
  int seconds = container->service != NULL ? SIDECAR_STOP_SECONDS : MAIN_STOP_SECONDS;
  g_autoptr (GError) cause = NULL;

  if (!skerry_container_is_up (container))
    return TRUE;
  /* A paused container cannot take the signal. If this fails, the stop says why. */
  if (container->status == SKERRY_STATUS_PAUSED)
    skerry_docker_do (docker, "POST", NULL, NULL, "/containers/%s/unpause", container->id);
  /* It may have been paused for filling the disk, and would go on with that while it is given time. */
  if (container->status == SKERRY_STATUS_PAUSED && container->service == NULL)
    seconds = 0;
  if (skerry_docker_do (docker, "POST", NULL, &cause, "/containers/%s/stop?t=%d", container->id, seconds) ||
      g_error_matches (cause, SKERRY_ERROR, SKERRY_ERROR_NOT_FOUND))
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&cause));
  return FALSE;
}

static gboolean
start_container (SkerryDocker *docker, const char *id, gboolean paused, GError **error)
{
  return skerry_docker_do (docker, "POST", NULL, error, "/containers/%s/%s", id, paused ? "unpause" : "start");
}

/* If a step fails, the start that follows says why. */
static void
reconnect (SkerryDocker *docker, const char *network, const char *container)
{
  const char *steps[] = { "disconnect", "connect" };
  g_autoptr (JsonObject) body =
      skerry_json_new ("Container", skerry_json_string (container), "Force", skerry_json_boolean (TRUE), NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (steps); i++)
    {
      g_autofree char *path = g_strdup_printf ("/networks/%s/%s", network, steps[i]);
      G_GNUC_UNUSED g_autoptr (JsonNode) answer = skerry_docker_call (docker, "POST", path, body, NULL, NULL);
    }
}

/* The network of a stopped container may have been released or pruned. */
static gboolean
start_with_network (SkerryDocker *docker, const SkerryGroupKey *key, const char *container, GError **error)
{
  g_autofree char *network = skerry_docker_dup_network_name (key);
  g_autoptr (JsonObject) labels = skerry_docker_labels_new (key, skerry_docker_get_info (docker), FALSE);

  if (!skerry_docker_ensure (docker, "networks", network, labels, error))
    return FALSE;
  if (start_container (docker, container, FALSE, NULL))
    return TRUE;

  /* The container may remember the ID of an earlier network with that name. */
  reconnect (docker, network, container);
  return start_container (docker, container, FALSE, error);
}

static gboolean
start_sidecar (SkerryDocker *docker, const SkerryContainer *sidecar, const SkerryContainer *main_container,
               SkerryStartFlags flags, GError **error)
{
  /* One that started before the main container did is in a network namespace that is gone. Another program's sidecars
   * have namespaces of their own. */
  gboolean stale = *sidecar->generation != '\0' && skerry_docker_inspect (docker, sidecar->id, NULL) <
                                                       skerry_docker_inspect (docker, main_container->id, NULL);

  if (stale)
    return stop_container (docker, sidecar, error) && start_container (docker, sidecar->id, FALSE, error);
  if (flags & SKERRY_START_REJOIN)
    return TRUE;
  return start_container (docker, sidecar->id, sidecar->status == SKERRY_STATUS_PAUSED, error);
}

static gboolean
start_main (SkerryDocker *docker, const SkerryGroupKey *key, const SkerryContainer *container, SkerryStartFlags flags,
            GError **error)
{
  if (flags & SKERRY_START_REJOIN)
    return TRUE;
  if ((flags & SKERRY_START_WITH_NETWORK) && !skerry_container_is_up (container))
    return start_with_network (docker, key, container->id, error);
  return start_container (docker, container->id, container->status == SKERRY_STATUS_PAUSED, error);
}

gboolean
skerry_docker_start_group (SkerryDocker *docker, const SkerryGroup *group, const char *generation,
                           SkerryStartFlags flags, GError **error)
{
  const SkerryContainer *main_container = skerry_group_find (group, generation, NULL);

  if (!start_main (docker, group->key, main_container, flags, error))
    return FALSE;
  for (guint i = 0; i < group->containers->len; i++)
    {
      const SkerryContainer *sidecar = group->containers->pdata[i];

      if (sidecar->service != NULL && g_str_equal (sidecar->generation, generation) &&
          !start_sidecar (docker, sidecar, main_container, flags, error))
        return FALSE;
    }
  return TRUE;
}

/* Sidecars come first, since they live in the main container's namespace. The group owns the containers. */
static GPtrArray *
order_for_teardown (const SkerryGroup *group)
{
  GPtrArray *ordered = g_ptr_array_new ();

  for (guint i = 0; i < group->containers->len; i++)
    {
      SkerryContainer *container = group->containers->pdata[i];

      g_ptr_array_insert (ordered, container->service != NULL ? 0 : -1, container);
    }
  return ordered;
}

gboolean
skerry_docker_stop_group (SkerryDocker *docker, const SkerryGroup *group, GError **error)
{
  g_autoptr (GPtrArray) containers = order_for_teardown (group);

  for (guint i = 0; i < containers->len; i++)
    if (!stop_container (docker, containers->pdata[i], error))
      return FALSE;
  return TRUE;
}

/* The engines refuse in different ways what is so already, so the outcome is asked for instead. */
static gboolean
pause_container (SkerryDocker *docker, const char *id, gboolean paused, GError **error)
{
  g_autoptr (GError) cause = NULL;
  SkerryStatus status;

  if (skerry_docker_do (docker, "POST", NULL, &cause, "/containers/%s/%s", id, paused ? "pause" : "unpause") ||
      g_error_matches (cause, SKERRY_ERROR, SKERRY_ERROR_NOT_FOUND))
    return TRUE;
  skerry_docker_inspect (docker, id, &status);
  if (status != SKERRY_STATUS_UNKNOWN && status != (paused ? SKERRY_STATUS_RUNNING : SKERRY_STATUS_PAUSED))
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&cause));
  return FALSE;
}

gboolean
skerry_docker_pause_group (SkerryDocker *docker, const SkerryGroup *group, gboolean paused, GError **error)
{
  g_autoptr (GPtrArray) containers = order_for_teardown (group);
  gboolean succeeded = TRUE;

  /* The main container never runs without its services. One failure does not keep the rest from being tried. */
  for (guint i = 0; i < containers->len; i++)
    {
      const SkerryContainer *container = containers->pdata[paused ? containers->len - 1 - i : i];

      if (skerry_container_is_up (container))
        succeeded &= pause_container (docker, container->id, paused, succeeded ? error : NULL);
    }
  return succeeded;
}

/* The engine refuses while somebody else is removing the container, so this waits for that. */
static gboolean
remove_container (SkerryDocker *docker, const char *id, gboolean with_anonymous_volumes, GError **error)
{
  gint64 deadline = g_get_monotonic_time () + REMOVAL_PATIENCE;
  g_autoptr (GError) cause = NULL;

  while (!skerry_docker_remove (docker, "containers", id, with_anonymous_volumes ? "?force=1&v=1" : "?force=1", &cause))
    {
      if (!g_error_matches (cause, SKERRY_ERROR, SKERRY_ERROR_CONFLICT) || g_get_monotonic_time () > deadline)
        {
          g_propagate_error (error, g_steal_pointer (&cause));
          return FALSE;
        }
      g_clear_error (&cause);
      g_usleep (REMOVAL_PAUSE);
    }
  return TRUE;
}

gboolean
skerry_docker_remove_containers (SkerryDocker *docker, const SkerryGroup *group, const char *kept, GError **error)
{
  g_autoptr (GPtrArray) containers = order_for_teardown (group);

  for (guint i = 0; i < containers->len; i++)
    {
      const SkerryContainer *container = containers->pdata[i];
      g_autoptr (GError) cause = NULL;

      if (g_strcmp0 (container->generation, kept) == 0)
        continue;
      /* A database's volume may live on, so it gets to finish writing. Removal kills whatever is left. */
      if (!stop_container (docker, container, &cause))
        g_debug ("Could not stop %s before removing it: %s", container->name, cause->message);

      /* Another program keeps its databases in anonymous volumes, which only Delete may take. */
      gboolean is_foreign = group->key->kind == SKERRY_GROUP_AGENT && *container->generation == '\0';

      if (!remove_container (docker, container->id, kept == NULL || !is_foreign, error))
        return FALSE;
    }
  return TRUE;
}
