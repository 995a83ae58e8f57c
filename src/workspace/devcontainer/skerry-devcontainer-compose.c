#include "config.h"

#include "workspace/devcontainer/skerry-devcontainer-compose.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "workspace/detect/skerry-compose-service.h"

/* Blocks. Compose's files are read by the default rules, which do not know what the user has hidden. */
static void
check_not_hidden (SkerryDevcontainerConfig *config, const char *path)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *text = skerry_build_files_read_text (config->files, path, &error);

  if (g_error_matches (error, SKERRY_ERROR, SKERRY_ERROR_CONFLICT))
    skerry_devcontainer_config_ignore_for_error (config, path, error);
}

/* Blocks. */
static void
check_compose_files (SkerryDevcontainerConfig *config, GStrv paths)
{
  JsonArray *variable_files = skerry_json_get_array (config->service, "env_file");
  g_autofree char *beside = skerry_build_files_join (*paths, "../.env");

  check_not_hidden (config, beside ?: ".env");
  for (char **path = paths; *path != NULL; path++)
    check_not_hidden (config, *path);
  for (guint i = 0; i < skerry_json_length (variable_files); i++)
    check_not_hidden (config, skerry_json_get_string (skerry_json_object_at (variable_files, i), "path") ?: ".env");
}

static GStrv
list_compose_files (SkerryDevcontainerConfig *config)
{
  g_autoptr (GList) items = skerry_compose_list_items (skerry_json_get (config->object, "dockerComposeFile"));
  g_autoptr (GStrvBuilder) paths = g_strv_builder_new ();

  for (GList *item = items; item != NULL; item = item->next)
    {
      g_autofree char *written = skerry_devcontainer_config_dup_text (config, item->data, "dockerComposeFile");
      g_autofree char *path = written != NULL ? skerry_devcontainer_config_resolve_path (config, written) : NULL;

      if (written != NULL && path == NULL)
        skerry_devcontainer_ignore (config->description, written, _ ("It lies outside the project."));
      else if (path != NULL)
        g_strv_builder_add (paths, path);
    }
  return items != NULL ? g_strv_builder_end (paths) : skerry_compose_file_find (config->project);
}

SkerryComposeFile *
skerry_devcontainer_compose_read (SkerryDevcontainerConfig *config, char **service_name)
{
  static const char *const known[] = { "image",      "build", "environment", "env_file",
                                       "depends_on", "ports", "extends",     NULL };

  if (skerry_json_get (config->object, "dockerComposeFile") == NULL)
    return NULL;

  g_auto (GStrv) paths = list_compose_files (config);
  g_autofree char *name = skerry_devcontainer_config_dup_member (config, config->object, "service");
  g_autoptr (SkerryComposeFile) compose =
      *paths != NULL ? skerry_compose_file_read (config->project, (const char *const *) paths) : NULL;

  if (compose != NULL && name != NULL)
    config->service = skerry_json_get_object (skerry_compose_file_get_services (compose), name);
  if (config->service == NULL)
    {
      skerry_devcontainer_ignore (config->description, "dockerComposeFile",
                                  compose == NULL ? _ ("It cannot be read.")
                                                  : _ ("It does not have the service that “service” names."));
      return NULL;
    }

  g_autofree char *list = g_strjoinv (", ", paths);
  g_autofree char *prefix = g_strconcat (name, ".", NULL);

  check_compose_files (config, paths);
  skerry_devcontainer_use (config->description, "dockerComposeFile", list);
  skerry_devcontainer_use (config->description, "service", name);
  skerry_devcontainer_config_ignore_others (config, prefix, config->service, known);
  for (const char *const *note = skerry_compose_file_get_notes (compose, name); *note != NULL; note++)
    skerry_devcontainer_ignore (config->description, name, *note);
  *service_name = g_steal_pointer (&name);
  return g_steal_pointer (&compose);
}
