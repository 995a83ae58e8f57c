#include "config.h"

#include "workspace/devcontainer/skerry-devcontainer-compose.h"

#include <glib/gi18n.h>

#include "base/skerry-json.h"
#include "workspace/detect/skerry-compose-service.h"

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

  skerry_devcontainer_use (config->description, "dockerComposeFile", list);
  skerry_devcontainer_use (config->description, "service", name);
  skerry_devcontainer_config_ignore_others (config, prefix, config->service, known);
  for (const char *const *note = skerry_compose_file_get_notes (compose, name); *note != NULL; note++)
    skerry_devcontainer_ignore (config->description, name, *note);
  *service_name = g_steal_pointer (&name);
  return g_steal_pointer (&compose);
}
