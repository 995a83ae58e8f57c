#include "config.h"

#include "commands/container/skerry-site.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "link/skerry-link.h"
#include "runtime/skerry-labels.h"
#include "sandboxes/skerry-furnish.h"
#include "sandboxes/skerry-hardening.h"
#include "sandboxes/skerry-mounts.h"
#include "sandboxes/skerry-parts.h"

#define EMPTIED_PATH "/skerry-emptied"
#define EMPTIER_MEMORY ((guint64) 256 * 1024 * 1024)

static gboolean
has_id (gconstpointer site, gconstpointer id)
{
  return g_str_equal (((const SkerrySite *) site)->id, id);
}

static void
add_sites (GPtrArray *sites, JsonArray *parts, SkerryDocker *docker, const char *server)
{
  for (guint i = 0; i < skerry_json_length (parts); i++)
    {
      JsonObject *labels = skerry_json_get_object (skerry_json_object_at (parts, i), "Labels");
      const char *profile = skerry_json_get_string (labels, SKERRY_LABEL_COMMAND_PROFILE);
      const char *project = skerry_json_get_string (labels, SKERRY_LABEL_COMMAND_PROJECT);

      if (profile == NULL || project == NULL ||
          g_strcmp0 (skerry_json_get_string (labels, SKERRY_LABEL_COMMAND_SERVER), server) != 0)
        continue;

      SkerrySite *site = skerry_site_new (docker, server, profile, project);

      if (g_ptr_array_find_with_equal_func (sites, site->id, has_id, NULL))
        skerry_site_free (site);
      else
        g_ptr_array_add (sites, site);
    }
}

static JsonNode *
list_containers (SkerryDocker *docker, const char *condition, const char *value, GError **error)
{
  g_autofree char *filter = skerry_docker_filter (condition, value);
  g_autofree char *path = g_strconcat ("/containers/json?all=1&filters=", filter, NULL);

  return skerry_docker_call (docker, "GET", path, NULL, NULL, error);
}

GPtrArray *
skerry_site_list (SkerryDocker *docker, const char *server, GError **error)
{
  g_autofree char *state = skerry_hardening_dup_state (skerry_docker_get_info (docker));
  g_autofree char *label = g_strconcat (SKERRY_LABEL_STATE "=", state, NULL);
  g_autoptr (JsonNode) containers = list_containers (docker, "label", label, error);
  g_autoptr (JsonNode) volumes = containers ? skerry_part_list (docker, "volumes", "label", label, error) : NULL;
  g_autoptr (JsonNode) networks = volumes ? skerry_part_list (docker, "networks", "label", label, error) : NULL;

  if (networks == NULL)
    return NULL;

  GPtrArray *sites = g_ptr_array_new_with_free_func ((GDestroyNotify) skerry_site_free);

  add_sites (sites, skerry_json_as_array (containers), docker, server);
  add_sites (sites, skerry_json_get_array (skerry_json_as_object (volumes), "Volumes"), docker, server);
  add_sites (sites, skerry_json_as_array (networks), docker, server);
  return sites;
}

/* As root, since the sandbox may have taken its own rights to a folder away. */
static JsonObject *
emptier_new (const SkerrySite *self, const char *image, const char *volume)
{
  SkerryLimits limits = { EMPTIER_MEMORY, 0, SKERRY_DEFAULT_PROCESSES };
  JsonObject *host = skerry_hardening_new_host_config (skerry_docker_get_info (self->docker), limits);
  JsonObject *body = skerry_json_new ("Image", skerry_json_string (image), "User", skerry_json_string ("0:0"),
                                      "WorkingDir", skerry_json_string ("/"), NULL);
  JsonArray *mounts = json_array_new ();

  json_array_add_object_element (mounts, skerry_mount_new ("volume", volume, EMPTIED_PATH, FALSE));
  json_object_set_array_member (host, "Mounts", mounts);
  json_object_set_string_member (host, "NetworkMode", "none");
  json_object_set_member (host, "CapAdd", skerry_json_strv ((const char *[]){ "DAC_OVERRIDE", "FOWNER", NULL }));
  json_object_set_object_member (body, "HostConfig", host);
  json_object_set_object_member (body, "Labels", skerry_site_new_labels (self));
  json_object_set_member (body, "Entrypoint", skerry_json_strv ((const char *[]){ SKERRY_RELAY_PATH, NULL }));
  json_object_set_member (body, "Cmd", skerry_json_strv ((const char *[]){ "empty", EMPTIED_PATH, NULL }));
  return body;
}

static gboolean
run_emptier (const SkerrySite *self, const char *image, const char *volume, GError **error)
{
  g_autoptr (JsonObject) body = emptier_new (self, image, volume);
  g_autofree char *id = skerry_part_create_container (self->docker, self->name, body, error);

  if (id == NULL || !skerry_furnish_relay (self->docker, id, error) ||
      !skerry_docker_do (self->docker, "POST", NULL, error, "/containers/%s/start", id))
    return FALSE;

  /* As a stream, which has no time limit. */
  g_autofree char *path = g_strdup_printf ("/containers/%s/wait", id);
  g_autoptr (GInputStream) answer = skerry_docker_open (self->docker, "POST", path, NULL, NULL, error);
  char text[1024];
  gsize length = 0;

  if (answer == NULL || !g_input_stream_read_all (answer, text, sizeof text, &length, NULL, error))
    return FALSE;

  g_autoptr (JsonObject) outcome = skerry_json_parse_object (text, (gssize) length, NULL);

  return skerry_json_get_int (outcome, "StatusCode", -1) == 0 ||
         skerry_fail (error, SKERRY_ERROR_FAILED,
                      _ ("Some files of the persistent folder could not be deleted. A sandbox may be writing there."));
}

gboolean
skerry_site_empty_volume (const SkerrySite *self, const char *volume, GError **error)
{
  if (!skerry_site_remove (self, error))
    return FALSE;

  g_autoptr (JsonNode) users = list_containers (self->docker, "volume", volume, error);
  const char *image = skerry_json_get_string (skerry_json_object_at (skerry_json_as_array (users), 0), "ImageID");

  if (image == NULL)
    return users != NULL && skerry_part_remove (self->docker, "volumes", volume, "", error);

  gboolean emptied = run_emptier (self, image, volume, error);

  skerry_site_remove (self, NULL);
  return emptied;
}
