#include "config.h"

#include "workspace/devcontainer/skerry-devcontainer-features.h"

#include <glib/gi18n.h>

#include "base/formats/skerry-formats.h"
#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "base/skerry-paths.h"
#include "workspace/detect/skerry-compose-service.h"
#include "workspace/devcontainer/skerry-devcontainer-reasons.h"

#define MAX_OWN_FEATURES 256

/* Blocks. Adds its folder to @folders, with those of the project's features that it depends on. */
static gboolean
read_own_feature (SkerryDevcontainerConfig *config, const char *id, GPtrArray *folders, gboolean *needs_network,
                  GError **error)
{
  static const char *const for_container[] = {
    "mounts",
    "privileged",
    "capAdd",
    "securityOpt",
    "entrypoint",
    "init",
    "customizations",
    "onCreateCommand",
    "updateContentCommand",
    "postCreateCommand",
    "postStartCommand",
    "postAttachCommand",
    NULL,
  };
  g_autofree char *folder = skerry_build_files_join (config->folder, id);

  if (folder == NULL || !skerry_path_is_below (folder, ".devcontainer") || folders->len >= MAX_OWN_FEATURES)
    return skerry_fail (error, SKERRY_ERROR_INVALID,
                        _ ("A feature of the project’s own must be in its .devcontainer folder."));
  if (g_ptr_array_find_with_equal_func (folders, folder, g_str_equal, NULL))
    return TRUE;

  g_autofree char *path = g_build_filename (folder, "devcontainer-feature.json", NULL);
  g_autofree char *text = skerry_build_files_read_text (config->files, path, error);
  g_autoptr (JsonNode) metadata = text != NULL ? skerry_jsonc_parse (text, error) : NULL;
  g_autoptr (GList) needs =
      skerry_compose_list_names (skerry_json_get_object (skerry_json_as_object (metadata), "dependsOn"));

  if (metadata == NULL)
    return FALSE;
  g_ptr_array_add (folders, g_steal_pointer (&folder));
  for (const char *const *member = for_container; *member != NULL; member++)
    if (skerry_json_get (skerry_json_as_object (metadata), *member) != NULL)
      {
        g_autofree char *name = g_strconcat (id, " ", *member, NULL);

        skerry_devcontainer_ignore (config->description, name, skerry_devcontainer_explain_property (*member));
      }
  for (GList *need = needs; need != NULL; need = need->next)
    if (*(char *) need->data != '.')
      *needs_network = TRUE;
    else if (!read_own_feature (config, need->data, folders, needs_network, error))
      return FALSE;
  return TRUE;
}

/* Blocks. Gathers @paths, and the file that pins the features' versions. */
static gboolean
gather_features (SkerryDevcontainerConfig *config, GPtrArray *paths, GError **error)
{
  g_autofree char *file_name = g_path_get_basename (config->description->path);
  g_autoptr (GPtrArray) sources = g_ptr_array_new_with_free_func (g_free);

  g_ptr_array_add (paths,
                   g_build_filename (config->folder,
                                     *file_name == '.' ? ".devcontainer-lock.json" : "devcontainer-lock.json", NULL));
  for (guint i = 0; i < paths->len; i++)
    g_ptr_array_add (sources, g_memdup2 (&(SkerryBuildSource){ paths->pdata[i], -1 }, sizeof (SkerryBuildSource)));
  return skerry_build_files_gather (config->files, "", sources, "", config->snapshot->features, error);
}

static JsonNode *
read_options (SkerryDevcontainerConfig *config, const char *id, JsonNode *given)
{
  JsonObject *options = skerry_json_as_object (given);
  g_autoptr (GList) names = skerry_compose_list_names (options);
  g_autoptr (GString) summary = g_string_new (id);
  JsonObject *result = json_object_new ();

  /* A string alone is the version. */
  if (skerry_json_as_string (given) != NULL)
    {
      g_autofree char *version = skerry_devcontainer_config_dup_text (config, given, id);

      if (version != NULL)
        json_object_set_string_member (result, "version", version);
      if (version != NULL)
        g_string_append_printf (summary, " version=%s", version);
    }
  for (GList *name = names; name != NULL; name = name->next)
    {
      g_autofree char *property = g_strconcat (id, " ", name->data, NULL);
      JsonNode *node = json_object_get_member (options, name->data);
      g_autofree char *value = skerry_devcontainer_config_dup_text (config, node, property);

      if (value == NULL)
        continue;
      json_object_set_member (result, name->data,
                              skerry_json_as_string (node) != NULL ? skerry_json_string (value)
                                                                   : json_node_copy (node));
      g_string_append_printf (summary, " %s=%s", (char *) name->data, value);
    }
  skerry_devcontainer_use (config->description, "features", summary->str);
  return skerry_json_object (result);
}

static gboolean
is_turned_off (JsonNode *node)
{
  return JSON_NODE_HOLDS_NULL (node) ||
         (JSON_NODE_HOLDS_VALUE (node) && json_node_get_value_type (node) == G_TYPE_BOOLEAN &&
          !json_node_get_boolean (node));
}

/* The reference tool gets a file with nothing in it but this. A feature sets itself up for the users. */
static JsonObject *
describe_features (SkerryDevcontainerConfig *config, JsonObject *features)
{
  g_auto (GStrv) order = skerry_json_dup_strv (config->object, "overrideFeatureInstallOrder");
  g_autofree char *list = g_strjoinv (", ", order);
  JsonObject *result = skerry_json_new ("features", skerry_json_object (json_object_ref (features)), NULL);

  if (*order != NULL)
    {
      json_object_set_member (result, "overrideFeatureInstallOrder", skerry_json_strv ((const char *const *) order));
      skerry_devcontainer_use (config->description, "overrideFeatureInstallOrder", list);
    }
  for (const char *const *member = (const char *[]){ "remoteUser", "containerUser", NULL }; *member != NULL; member++)
    {
      g_autofree char *user =
          skerry_devcontainer_substitute (skerry_json_get_string (config->object, *member) ?: "", &config->scope, NULL);

      if (*user != '\0')
        json_object_set_string_member (result, *member, user);
    }
  return result;
}

void
skerry_devcontainer_features_read (SkerryDevcontainerConfig *config)
{
  JsonObject *given = skerry_devcontainer_config_get_object (config, config->object, "features");
  g_autoptr (GList) ids = skerry_compose_list_names (given);
  g_autoptr (JsonObject) features = json_object_new ();
  g_autoptr (GPtrArray) folders = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GError) error = NULL;
  gboolean needs_network = FALSE;

  for (GList *item = ids; item != NULL; item = item->next, g_clear_error (&error))
    {
      const char *id = item->data;
      gboolean is_own = *id == '.' || *id == '/';

      if (is_turned_off (json_object_get_member (given, id)))
        skerry_devcontainer_ignore (config->description, id, _ ("It is turned off."));
      else if (g_regex_match_simple ("(^|/)docker-(in|outside-of|from)-docker($|[:@])", id, 0, 0))
        skerry_devcontainer_ignore (config->description, id,
                                    _ ("No container can run inside a sandbox, and none gets the engine’s socket."));
      else if (is_own && !read_own_feature (config, id, folders, &needs_network, &error))
        skerry_devcontainer_config_ignore_for_error (config, id, error);
      else
        {
          needs_network |= !is_own;
          json_object_set_member (features, id, read_options (config, id, json_object_get_member (given, id)));
        }
    }
  if (json_object_get_size (features) == 0)
    return;
  if (!gather_features (config, folders, &error))
    {
      skerry_devcontainer_config_ignore_for_error (config, "features", error);
      return;
    }

  json_object_set_object_member (config->snapshot->recipe, "features", describe_features (config, features));
  json_object_set_boolean_member (config->snapshot->recipe, "featuresNeedNetwork", needs_network);
  if (needs_network)
    skerry_devcontainer_ignore (
        config->description, "devcontainer-feature.json",
        _ ("Features are installed, but the mounts, privileges and commands that they ask for are not given."));
}
