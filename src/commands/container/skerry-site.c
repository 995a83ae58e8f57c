#include "config.h"

#include "commands/container/skerry-site-plan.h"

#include <glib/gi18n.h>
#include <sys/stat.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "runtime/skerry-labels.h"
#include "sandboxes/skerry-disk.h"
#include "sandboxes/skerry-furnish.h"
#include "sandboxes/skerry-hardening.h"
#include "sandboxes/skerry-parts.h"

#define STOP_SECONDS 2
#define REMOVAL_PATIENCE (30 * G_TIME_SPAN_SECOND)
#define REMOVAL_PAUSE (100 * G_TIME_SPAN_MILLISECOND)

/* What the engine says of the container. */
typedef struct
{
  JsonNode *answer;
  const char *id; /* NULL if there is none. */
  JsonObject *plan;
  JsonArray *mounts;
  gboolean running;
  gboolean paused;
  gboolean pending_delete;
} Found;

static void
found_clear (Found *found)
{
  g_clear_pointer (&found->answer, json_node_unref);
  g_clear_pointer (&found->plan, json_object_unref);
  *found = (Found){ 0 };
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Found, found_clear)

SkerrySite *
skerry_site_new (SkerryDocker *docker, const char *server, const char *profile, const char *project)
{
  g_autofree char *state = skerry_hardening_dup_state (skerry_docker_get_info (docker));
  g_autofree char *key = g_strjoin ("\n", state, server, profile, project, NULL);
  g_autofree char *digest = g_compute_checksum_for_string (G_CHECKSUM_SHA256, key, -1);
  SkerrySite *self = g_new (SkerrySite, 1);

  *self = (SkerrySite){
    .docker = g_object_ref (docker),
    .server = g_strdup (server),
    .profile = g_strdup (profile),
    .project = g_strdup (project),
    .id = g_strdup_printf ("run-%.16s", digest),
    .name = g_strdup_printf ("skerry-run-%s-%.16s", profile, digest),
  };
  return self;
}

void
skerry_site_free (SkerrySite *self)
{
  g_object_unref (self->docker);
  g_free (self->server);
  g_free (self->profile);
  g_free (self->project);
  g_free (self->id);
  g_free (self->name);
  g_free (self);
}

JsonObject *
skerry_site_new_labels (const SkerrySite *self)
{
  g_autofree char *state = skerry_hardening_dup_state (skerry_docker_get_info (self->docker));

  return skerry_json_new (SKERRY_LABEL_STATE, skerry_json_string (state), SKERRY_LABEL_COMMAND_SERVER,
                          skerry_json_string (self->server), SKERRY_LABEL_COMMAND_PROFILE,
                          skerry_json_string (self->profile), SKERRY_LABEL_COMMAND_PROJECT,
                          skerry_json_string (self->project), NULL);
}

static gboolean
find (const SkerrySite *self, Found *found, GError **error)
{
  g_autofree char *path = g_strdup_printf ("/containers/%s/json", self->name);
  g_autoptr (GError) cause = NULL;

  found->answer = skerry_docker_call (self->docker, "GET", path, NULL, NULL, &cause);
  if (cause != NULL && !g_error_matches (cause, SKERRY_ERROR, SKERRY_ERROR_NOT_FOUND))
    {
      g_propagate_error (error, g_steal_pointer (&cause));
      return FALSE;
    }

  JsonObject *container = skerry_json_as_object (found->answer);
  JsonObject *labels = skerry_json_get_object (skerry_json_get_object (container, "Config"), "Labels");
  const char *status = skerry_json_get_string (skerry_json_get_object (container, "State"), "Status") ?: "";

  found->id = skerry_json_get_string (container, "Id");
  found->plan = skerry_json_parse_object (skerry_json_get_string (labels, SKERRY_LABEL_COMMAND_PLAN) ?: "", -1, NULL);
  found->mounts = skerry_json_get_array (container, "Mounts");
  found->paused = g_str_equal (status, "paused");
  found->running = found->paused || g_str_equal (status, "running");
  found->pending_delete = g_str_equal (status, "removing") || g_str_equal (status, "dead");
  return TRUE;
}

/* The engine refuses while somebody else is removing it. */
static gboolean
remove_container (const SkerrySite *self, GError **error)
{
  for (gint64 deadline = g_get_monotonic_time () + REMOVAL_PATIENCE;; g_usleep (REMOVAL_PAUSE))
    {
      g_autoptr (GError) cause = NULL;

      if (skerry_part_remove (self->docker, "containers", self->name, "?force=1&v=1", &cause))
        return TRUE;
      if (!g_error_matches (cause, SKERRY_ERROR, SKERRY_ERROR_CONFLICT) || g_get_monotonic_time () > deadline)
        {
          g_propagate_error (error, g_steal_pointer (&cause));
          return FALSE;
        }
    }
}

static gboolean
remove_network (const SkerrySite *self, GError **error)
{
  g_autofree char *network = skerry_part_dup_name (self->id, NULL);

  return skerry_part_remove (self->docker, "networks", network, "", error);
}

gboolean
skerry_site_remove (const SkerrySite *self, GError **error)
{
  g_autoptr (SkerryDisk) disk = skerry_disk_new (self->docker);

  if (!remove_container (self, error))
    return FALSE;
  skerry_disk_remove_own_folder (disk, self->id);
  return remove_network (self, error) && skerry_part_remove_volumes (self->docker, self->id, error);
}

gboolean
skerry_site_tidy (const SkerrySite *self, GError **error)
{
  g_auto (Found) found = { 0 };

  if (!find (self, &found, error))
    return FALSE;
  if (found.id == NULL)
    return skerry_site_remove (self, error);
  /* Docker has addresses for only about 30 networks. Podman has hundreds, and would refuse. */
  return found.running || skerry_docker_get_info (self->docker)->podman || remove_network (self, error);
}

gboolean
skerry_site_stop (const SkerrySite *self, GError **error)
{
  skerry_docker_do (self->docker, "POST", NULL, NULL, "/containers/%s/stop?t=%d", self->name, STOP_SECONDS);
  return skerry_site_tidy (self, error);
}

static gboolean
start (const SkerrySite *self, JsonObject *plan, GError **error)
{
  g_autofree char *network = skerry_part_dup_name (self->id, NULL);
  g_autoptr (JsonObject) labels = skerry_site_new_labels (self);

  if (skerry_json_get_int (plan, "network", -1) == SKERRY_NETWORK_OPEN)
    {
      if (!skerry_part_ensure (self->docker, "networks", network, labels, error))
        return FALSE;
      if (skerry_docker_do (self->docker, "POST", NULL, NULL, "/containers/%s/start", self->name))
        return TRUE;

      /* The container may remember the ID of an earlier network with that name. */
      for (const char *const *step = (const char *[]){ "disconnect", "connect", NULL }; *step != NULL; step++)
        {
          g_autofree char *path = g_strdup_printf ("/networks/%s/%s", network, *step);
          g_autoptr (JsonObject) body =
              skerry_json_new ("Container", skerry_json_string (self->name), "Force", skerry_json_boolean (TRUE), NULL);
          G_GNUC_UNUSED g_autoptr (JsonNode) answer = skerry_docker_call (self->docker, "POST", path, body, NULL, NULL);
        }
    }
  return skerry_docker_do (self->docker, "POST", NULL, error, "/containers/%s/start", self->name);
}

/* The volumes that the container has, as they were asked for. */
static JsonArray *
list_volumes (const Found *found)
{
  JsonArray *volumes = json_array_new ();

  for (guint i = 0; i < skerry_json_length (found->mounts); i++)
    {
      JsonObject *mount = skerry_json_object_at (found->mounts, i);

      if (g_str_has_prefix (skerry_json_get_string (mount, "Name") ?: "", "skerry-"))
        json_array_add_object_element (
            volumes, skerry_json_new ("Type", skerry_json_string ("volume"), "Target",
                                      skerry_json_string (skerry_json_get_string (mount, "Destination") ?: "/"), NULL));
    }
  return volumes;
}

/* Done before each start, since a crash may have come between making the container and this. */
static gboolean
furnish (const SkerrySite *self, const Found *found, const SkerryExecutorNeeds *needs, GError **error)
{
  const SkerryDockerInfo *engine = skerry_docker_get_info (self->docker);
  guint uid = skerry_hardening_get_uid (engine);
  guint gid = skerry_hardening_get_gid (engine);
  char *seconds = g_strdup_printf ("%u\n", needs->profile->lifetime);
  g_autoptr (GBytes) lifetime = g_bytes_new_take (seconds, strlen (seconds));
  g_autoptr (JsonArray) volumes = found->running ? json_array_new () : list_volumes (found);
  g_autoptr (GArray) entries = g_array_new (FALSE, FALSE, sizeof (SkerryTarEntry));
  const SkerryTarEntry always[] = {
    { SKERRY_LIFETIME_PATH, S_IFREG | 0644, lifetime },
    { SKERRY_SPOOL_PATH, S_IFDIR | 0700, .uid = uid, .gid = gid },
  };
  const SkerryTarEntry without_project[] = {
    { SKERRY_SANDBOX_HOME, S_IFDIR | 0755, .uid = uid, .gid = gid },
    { SKERRY_WORKSPACE, S_IFDIR | 0755, .uid = uid, .gid = gid },
  };

  g_array_append_vals (entries, always, G_N_ELEMENTS (always));
  if (!g_path_is_absolute (self->project))
    g_array_append_vals (entries, without_project, G_N_ELEMENTS (without_project));
  if (!found->running)
    skerry_resolved_env_append_entries (needs->resolved_env, entries, uid, gid);
  return skerry_furnish_container (self->docker, found->id, volumes, "/bin/sh", (SkerryTarEntry *) entries->data,
                                   entries->len, error);
}

static gboolean
has_same (JsonObject *plan, JsonObject *other, const char *member)
{
  return g_strcmp0 (skerry_json_get_string (plan, member), skerry_json_get_string (other, member)) == 0;
}

static gboolean
refuse_replacing (gboolean same_settings, GError **error)
{
  return skerry_fail (error, SKERRY_ERROR_CONFLICT, "%s",
                      same_settings
                          ? _ ("The project’s .git or a hidden file was replaced, so the sandbox must be made again. "
                               "That would end the jobs or commands that run there. Wait for them, or cancel them.")
                          : _ ("The profile has changed, so the sandbox must be replaced. That would end the jobs or "
                               "commands that run there. Wait for them, or cancel them."));
}

/* Afterwards @found is a container that suits @needs. */
static gboolean
make_suitable (const SkerrySite *self, const SkerryExecutorNeeds *needs, Found *found, gboolean *removed,
               GCancellable *cancellable, GError **error)
{
  g_autofree char *settings = skerry_site_digest_settings (needs);
  gboolean exists = found->id != NULL && !found->pending_delete;
  gboolean same_settings = exists && g_strcmp0 (settings, skerry_json_get_string (found->plan, "settings")) == 0;

  if (same_settings && found->running && skerry_site_is_protected (self, found->plan))
    return TRUE;

  g_autoptr (JsonObject) plan = skerry_site_plan (self, needs, same_settings ? found->plan : NULL, cancellable, error);

  if (plan == NULL)
    return FALSE;
  if (same_settings && has_same (plan, found->plan, "stamp"))
    return TRUE;
  if (exists && !needs->replace)
    return refuse_replacing (same_settings, error);

  /* What was installed stays if only the mounts change. Otherwise the home folder may hold files of the old profile. */
  *removed = TRUE;
  if (same_settings ? !remove_container (self, error) : !skerry_site_remove (self, error))
    return FALSE;

  g_autofree char *id = skerry_site_create (self, needs->profile, plan, error);

  found_clear (found);
  return id != NULL && find (self, found, error);
}

gboolean
skerry_site_open (const SkerrySite *self, const SkerryExecutorNeeds *needs, SkerrySiteOutcome *outcome,
                  GCancellable *cancellable, GError **error)
{
  g_auto (Found) found = { 0 };

  if (!find (self, &found, error) ||
      (needs->profile != NULL && !make_suitable (self, needs, &found, &outcome->removed, cancellable, error)))
    return FALSE;
  if (found.id == NULL || found.plan == NULL || found.pending_delete || (needs->only_running && !found.running))
    return skerry_fail (error, SKERRY_ERROR_NOT_FOUND, _ ("The sandbox’s container is gone."));

  outcome->container = g_strdup (found.id);
  outcome->plan = json_object_ref (found.plan);
  outcome->started = !found.running;
  if (found.paused && !skerry_docker_do (self->docker, "POST", NULL, error, "/containers/%s/unpause", found.id))
    return FALSE;
  return (needs->profile == NULL || furnish (self, &found, needs, error)) &&
         skerry_furnish_relay (self->docker, found.id, error) && (found.running || start (self, found.plan, error));
}
