#include "config.h"

#include "workspace/devcontainer/skerry-devcontainer-folders.h"

#include <glib/gi18n.h>

#include "base/skerry-json.h"
#include "base/skerry-paths.h"
#include "base/skerry-values.h"
#include "workspace/detect/skerry-compose-service.h"

/* Where a volume of the compose service would put the project, or NULL. It is often the folder above. */
static char *
find_project_in_volume (SkerryDevcontainerConfig *config, JsonObject *volume)
{
  const char *source = skerry_json_get_string (volume, "source");
  const char *target = skerry_json_get_string (volume, "target");
  const char *project = skerry_project_files_get_path (config->project);

  if (g_strcmp0 (skerry_json_get_string (volume, "type"), "bind") != 0 || source == NULL || *source == '/' ||
      target == NULL)
    return NULL;

  g_autofree char *folder = g_canonicalize_filename (source, project);

  return skerry_path_is_within (project, folder) ? g_build_filename (target, project + strlen (folder), NULL) : NULL;
}

/* Where the file would have the project mounted, or NULL if it does not say. */
static char *
find_mount_point (SkerryDevcontainerConfig *config)
{
  g_autoptr (GList) volumes = skerry_compose_list_items (skerry_json_get (config->service, "volumes"));
  g_autofree char *mount =
      skerry_devcontainer_substitute (skerry_json_get_string (config->object, "workspaceMount") ?: "", &config->scope,
                                      NULL);
  g_auto (GStrv) options = g_strsplit (mount, ",", -1);
  const char *source = g_environ_getenv (options, "source") ?: g_environ_getenv (options, "src");
  const char *target = g_environ_getenv (options, "target") ?: g_environ_getenv (options, "dst") ?: g_environ_getenv (options, "destination");
  char *found = NULL;

  for (GList *volume = volumes; volume != NULL && found == NULL; volume = volume->next)
    found = find_project_in_volume (config, skerry_json_as_object (volume->data));
  if (config->service != NULL)
    return found;
  if (*mount == '\0')
    return g_build_filename ("/workspaces", config->scope.project_name, NULL);
  return g_strcmp0 (source, SKERRY_WORKSPACE) == 0 ? g_strdup (target) : NULL;
}

/* Whether a link to the project may take the place of @folder in the image. */
static gboolean
may_link (const char *folder)
{
  return !skerry_path_is_within (folder, SKERRY_WORKSPACE) && !skerry_path_is_within (folder, SKERRY_SANDBOX_HOME) &&
         !g_regex_match_simple (
             "^/(home(/[^/]+)?|opt|root|tmp|usr(/local)?|var|(bin|dev|etc|lib|proc|sbin|sys)(/.*)?)?$|"
             "[[:cntrl:]$]",
             folder, 0, 0);
}

char *
skerry_devcontainer_folders_read (SkerryDevcontainerConfig *config, char **name)
{
  g_autofree char *written = skerry_devcontainer_config_dup_member (config, config->object, "workspaceFolder");
  g_autofree char *mounted = find_mount_point (config);
  g_autofree char *working = g_canonicalize_filename (written ?: mounted ?: SKERRY_WORKSPACE, "/");
  g_autofree char *top = g_canonicalize_filename (mounted ?: working, "/");

  if (!skerry_path_is_within (working, top) || g_str_equal (top, "/"))
    skerry_take_string (&top, g_strdup (working));
  if (may_link (top))
    json_object_set_string_member (config->snapshot->recipe, "folder", top);
  if (written != NULL && (may_link (top) || g_str_equal (top, SKERRY_WORKSPACE)))
    skerry_devcontainer_use (config->description, "workspaceFolder", working);
  else if (written != NULL)
    skerry_devcontainer_ignore (config->description, "workspaceFolder",
                                _ ("The project is in /workspace, and no link to it can be made at this path."));
  *name = g_path_get_basename (working);
  return g_strconcat (SKERRY_WORKSPACE, working + strlen (top), NULL);
}
