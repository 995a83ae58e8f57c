#include "config.h"

#include "workspace/devcontainer/skerry-devcontainer-compose.h"

#include <glib/gi18n.h>

#include "base/formats/skerry-formats.h"
#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "workspace/detect/skerry-compose-service.h"

/* Blocks. Compose's files are read by the default rules, which do not know what the user has hidden. */
static char *
read_unless_hidden (SkerryDevcontainerConfig *config, const char *path)
{
  g_autoptr (GError) error = NULL;
  char *text = skerry_build_files_read_text (config->files, path, &error);

  if (g_error_matches (error, SKERRY_ERROR, SKERRY_ERROR_CONFLICT))
    skerry_devcontainer_config_ignore_for_error (config, path, error);
  return text;
}

/* Blocks. The merged service has the variables of its `env_file`, but no longer says where they came from. */
static void
check_compose_file (SkerryDevcontainerConfig *config, const char *path, const char *folder, const char *name)
{
  g_autofree char *text = read_unless_hidden (config, path);
  g_autoptr (JsonNode) node = text != NULL ? skerry_yaml_parse (text, NULL) : NULL;
  JsonObject *document = skerry_json_as_object (node);
  JsonObject *service = skerry_json_get_object (skerry_json_get_object (document, "services") ?: document, name);
  g_autoptr (GList) items = skerry_compose_list_items (skerry_json_get (service, "env_file"));

  for (GList *item = items; item != NULL; item = item->next)
    {
      const char *written =
          skerry_json_as_string (item->data) ?: skerry_json_get_string (skerry_json_as_object (item->data), "path");
      g_autofree char *variables = written != NULL ? skerry_build_files_join (folder, written) : NULL;

      if (variables != NULL)
        g_free (read_unless_hidden (config, variables));
    }
}

/* Blocks. The paths in all of them start at the first one's folder. */
static void
check_compose_files (SkerryDevcontainerConfig *config, GStrv paths, const char *name)
{
  g_autofree char *folder = skerry_compose_resolve_path (*paths, "..");
  g_autofree char *beside = skerry_compose_resolve_path (folder, ".env");

  g_free (read_unless_hidden (config, beside));
  for (char **path = paths; *path != NULL; path++)
    check_compose_file (config, *path, folder, name);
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

  check_compose_files (config, paths, name);
  skerry_devcontainer_use (config->description, "dockerComposeFile", list);
  skerry_devcontainer_use (config->description, "service", name);
  skerry_devcontainer_config_ignore_others (config, prefix, config->service, known);
  for (const char *const *note = skerry_compose_file_get_notes (compose, name); *note != NULL; note++)
    skerry_devcontainer_ignore (config->description, name, *note);
  *service_name = g_steal_pointer (&name);
  return g_steal_pointer (&compose);
}
