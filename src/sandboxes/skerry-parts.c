#include "sandboxes/skerry-parts.h"

#include "base/skerry-error.h"
#include "base/skerry-json.h"

static char *
post (SkerryDocker *docker, const char *path, JsonObject *body, GError **error)
{
  g_autoptr (JsonNode) answer = skerry_docker_call (docker, "POST", path, body, NULL, error);

  return answer != NULL ? g_strdup (skerry_json_get_string (skerry_json_as_object (answer), "Id") ?: "") : NULL;
}

gboolean
skerry_part_ensure (SkerryDocker *docker, const char *collection, const char *name, JsonObject *labels, GError **error)
{
  if (skerry_docker_do (docker, "GET", NULL, NULL, "/%s/%s", collection, name))
    return TRUE;

  g_autoptr (JsonObject) body = skerry_json_new ("Name", skerry_json_string (name), "Labels",
                                                 skerry_json_object (json_object_ref (labels)), NULL);
  g_autofree char *path = g_strdup_printf ("/%s/create", collection);
  g_autofree char *id = post (docker, path, body, error);

  return id != NULL;
}

char *
skerry_part_create_container (SkerryDocker *docker, const char *name, JsonObject *body, GError **error)
{
  g_autofree char *path = g_strconcat ("/containers/create?name=", name, NULL);

  return post (docker, path, body, error);
}

gboolean
skerry_part_remove (SkerryDocker *docker, const char *collection, const char *name, const char *query, GError **error)
{
  g_autoptr (GError) cause = NULL;

  if (skerry_docker_do (docker, "DELETE", NULL, &cause, "/%s/%s%s", collection, name, query) ||
      g_error_matches (cause, SKERRY_ERROR, SKERRY_ERROR_NOT_FOUND))
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&cause));
  return FALSE;
}

JsonNode *
skerry_part_list (SkerryDocker *docker, const char *collection, const char *condition, const char *value,
                  GError **error)
{
  g_autofree char *filter = skerry_docker_filter (condition, value);
  g_autofree char *path = g_strdup_printf ("/%s?filters=%s", collection, filter);

  return skerry_docker_call (docker, "GET", path, NULL, NULL, error);
}

char *
skerry_part_dup_name (const char *id, const char *part)
{
  return g_strconcat ("skerry-", id, part != NULL ? "-" : NULL, part, NULL);
}

/* One sandbox's ID can be the start of another's, if another program chose them. */
static gboolean
is_volume_part (const char *part)
{
  return strchr (part, '-') == NULL || g_str_has_prefix (part, "dependencies-");
}

gboolean
skerry_part_remove_volumes (SkerryDocker *docker, const char *id, GError **error)
{
  /* By name, since a volume that the engine made by itself for a mount has no labels. */
  g_autofree char *prefix = skerry_part_dup_name (id, "");
  g_autoptr (JsonNode) answer = skerry_part_list (docker, "volumes", "name", prefix, error);
  JsonArray *volumes = skerry_json_get_array (skerry_json_as_object (answer), "Volumes");

  for (guint i = 0; i < skerry_json_length (volumes); i++)
    {
      const char *name = skerry_json_get_string (skerry_json_object_at (volumes, i), "Name") ?: "";
      g_autoptr (GError) cause = NULL;

      /* The engine refuses one that another container shares, and that one stays. */
      if (g_str_has_prefix (name, prefix) && is_volume_part (name + strlen (prefix)) &&
          !skerry_part_remove (docker, "volumes", name, "", &cause) &&
          !g_error_matches (cause, SKERRY_ERROR, SKERRY_ERROR_CONFLICT))
        {
          g_propagate_error (error, g_steal_pointer (&cause));
          return FALSE;
        }
    }
  return answer != NULL;
}
