#include "runtime/docker/skerry-docker-resources.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "runtime/docker/skerry-labels.h"

#define LIST_ATTEMPTS 4
#define LIST_PAUSE (50 * G_TIME_SPAN_MILLISECOND)

gboolean
skerry_docker_ensure (SkerryDocker *docker, const char *collection, const char *name, JsonObject *labels,
                      GError **error)
{
  if (skerry_docker_do (docker, "GET", NULL, NULL, "/%s/%s", collection, name))
    return TRUE;

  g_autoptr (JsonObject) body = skerry_json_new ("Name", skerry_json_string (name), "Labels",
                                                 skerry_json_object (json_object_ref (labels)), NULL);
  g_autofree char *path = g_strdup_printf ("/%s/create", collection);
  g_autoptr (JsonNode) answer = skerry_docker_call (docker, "POST", path, body, NULL, error);

  return answer != NULL;
}

gboolean
skerry_docker_remove (SkerryDocker *docker, const char *collection, const char *name, const char *query, GError **error)
{
  g_autoptr (GError) cause = NULL;

  if (skerry_docker_do (docker, "DELETE", NULL, &cause, "/%s/%s%s", collection, name, query) ||
      g_error_matches (cause, SKERRY_ERROR, SKERRY_ERROR_NOT_FOUND))
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&cause));
  return FALSE;
}

/* Podman fails a list if one of its entries is removed while it makes the list. */
static JsonNode *
fetch_list (SkerryDocker *docker, const char *path, GCancellable *cancellable, GError **error)
{
  for (guint attempt = 1;; attempt++)
    {
      g_autoptr (GError) cause = NULL;
      JsonNode *answer = skerry_docker_call (docker, "GET", path, NULL, cancellable, &cause);

      if (answer != NULL)
        return answer;
      if (attempt == LIST_ATTEMPTS || !g_error_matches (cause, SKERRY_ERROR, SKERRY_ERROR_FAILED))
        {
          g_propagate_error (error, g_steal_pointer (&cause));
          return NULL;
        }
      g_usleep (LIST_PAUSE);
    }
}

JsonArray *
skerry_docker_list (SkerryDocker *docker, const char *collection, const char *condition, const char *value,
                    GCancellable *cancellable, GError **error)
{
  g_autofree char *filter = skerry_docker_filter (condition, value);
  const char *options = g_str_equal (collection, "containers") ? "/json?all=1&" : "?";
  g_autofree char *path = g_strdup_printf ("/%s%sfilters=%s", collection, options, filter);
  g_autoptr (JsonNode) answer = fetch_list (docker, path, cancellable, error);

  if (answer == NULL)
    return NULL;

  JsonArray *entries =
      skerry_json_as_array (answer) ?: skerry_json_get_array (skerry_json_as_object (answer), "Volumes");

  if (entries != NULL)
    return json_array_ref (entries);
  /* Docker has null for no volumes. Anything else must not pass for an empty list, on which things are removed. */
  if (skerry_json_as_object (answer) != NULL && json_object_has_member (json_node_get_object (answer), "Volumes"))
    return json_array_new ();
  skerry_fail (error, SKERRY_ERROR_FAILED, _ ("The container engine’s answer is not a list"));
  return NULL;
}

char *
skerry_docker_dup_network_name (const SkerryGroupKey *key)
{
  return g_strconcat ("skerry-", key->id, NULL);
}

gboolean
skerry_docker_remove_network (SkerryDocker *docker, const SkerryGroupKey *key, GError **error)
{
  if (key->kind != SKERRY_GROUP_AGENT)
    {
      g_autofree char *name = skerry_docker_dup_network_name (key);

      return skerry_docker_remove (docker, "networks", name, "", error);
    }

  /* By label, since another program's sandbox has a network of any name. */
  g_autofree char *label = g_strconcat (SKERRY_LABEL_GROUP "=", key->id, NULL);
  g_autoptr (JsonArray) networks = skerry_docker_list (docker, "networks", "label", label, NULL, error);

  for (guint i = 0; i < skerry_json_length (networks); i++)
    {
      const char *id = skerry_json_get_string (skerry_json_object_at (networks, i), "Id");

      if (id != NULL && !skerry_docker_remove (docker, "networks", id, "", error))
        return FALSE;
    }
  return networks != NULL;
}

/* Docker has addresses for only about 30 networks. Podman has hundreds, and keeps one that a stopped container has. */
gboolean
skerry_docker_release_network (SkerryDocker *docker, const SkerryGroupKey *key, GError **error)
{
  return skerry_docker_is_podman (docker) || skerry_docker_remove_network (docker, key, error);
}

gboolean
skerry_docker_has_volume (SkerryDocker *docker, const char *name, gboolean *exists, GError **error)
{
  g_autoptr (GError) cause = NULL;

  *exists = skerry_docker_do (docker, "GET", NULL, &cause, "/volumes/%s", name);
  if (*exists || g_error_matches (cause, SKERRY_ERROR, SKERRY_ERROR_NOT_FOUND))
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&cause));
  return FALSE;
}

/* A sandbox has one operation at a time, so a helper that has its volume now was left by a Skerry that ended. */
static void
remove_helpers_of (SkerryDocker *docker, const char *volume)
{
  g_autoptr (JsonArray) users = skerry_docker_list (docker, "containers", "volume", volume, NULL, NULL);

  for (guint i = 0; i < skerry_json_length (users); i++)
    {
      JsonObject *user = skerry_json_object_at (users, i);
      const char *owner = skerry_json_get_string (skerry_json_get_object (user, "Labels"), SKERRY_LABEL_HELPER);
      const char *id = skerry_json_get_string (user, "Id");

      if (id != NULL && g_strcmp0 (owner, skerry_docker_get_info (docker)->owner) == 0)
        skerry_docker_remove (docker, "containers", id, "?force=1&v=1", NULL);
    }
}

gboolean
skerry_docker_remove_volumes (SkerryDocker *docker, const SkerryGroupKey *key, const char *kept, GError **error)
{
  /* By name, since a volume that the engine made by itself for a mount has no labels. */
  g_autofree char *prefix = skerry_group_dup_volume_name (key->id, "");
  g_autoptr (JsonArray) volumes = skerry_docker_list (docker, "volumes", "name", prefix, NULL, error);

  for (guint i = 0; i < skerry_json_length (volumes); i++)
    {
      const char *name = skerry_json_get_string (skerry_json_object_at (volumes, i), "Name") ?: "";
      g_autoptr (GError) cause = NULL;

      if (!skerry_group_owns_volume (key->id, name) || g_strcmp0 (name, kept) == 0)
        continue;
      remove_helpers_of (docker, name);
      if (skerry_docker_remove (docker, "volumes", name, "", &cause))
        continue;
      /* The engine refuses one that a container mounts. */
      if (g_error_matches (cause, SKERRY_ERROR, SKERRY_ERROR_CONFLICT))
        continue;
      g_propagate_error (error, g_steal_pointer (&cause));
      return FALSE;
    }
  return volumes != NULL;
}

gboolean
skerry_docker_remove_volume (SkerryDocker *docker, const char *name, char **user_image, GError **error)
{
  g_autoptr (JsonArray) users = skerry_docker_list (docker, "containers", "volume", name, NULL, error);

  if (users == NULL)
    return FALSE;
  *user_image = g_strdup (skerry_json_get_string (skerry_json_object_at (users, 0), "ImageID"));
  return *user_image != NULL || skerry_docker_remove (docker, "volumes", name, "", error);
}

gboolean
skerry_docker_measure_volumes (SkerryDocker *docker, SkerryVolumeSizeFunc func, gpointer user_data,
                               GCancellable *cancellable, GError **error)
{
  /* An engine that does not know the parameter measures its images and containers too. */
  g_autoptr (JsonNode) answer = fetch_list (docker, "/system/df?type=volume", cancellable, error);
  JsonArray *volumes = skerry_json_get_array (skerry_json_as_object (answer), "Volumes");

  for (guint i = 0; i < skerry_json_length (volumes); i++)
    {
      JsonObject *volume = skerry_json_object_at (volumes, i);
      gint64 size = skerry_json_get_int (skerry_json_get_object (volume, "UsageData"), "Size", 0);

      func (skerry_json_get_string (volume, "Name") ?: "", MAX (size, 0), user_data);
    }
  return answer != NULL;
}
