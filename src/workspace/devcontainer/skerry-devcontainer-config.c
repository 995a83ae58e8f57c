#include "config.h"

#include "workspace/devcontainer/skerry-devcontainer-config.h"

#include <glib/gi18n.h>

#include "base/skerry-json.h"
#include "base/skerry-paths.h"
#include "workspace/detect/skerry-compose-service.h"
#include "workspace/devcontainer/skerry-devcontainer-reasons.h"

void
skerry_devcontainer_config_ignore_for_type (SkerryDevcontainerConfig *self, const char *name)
{
  skerry_devcontainer_ignore (self->description, name, _ ("Its value is not of a kind that the specification allows."));
}

void
skerry_devcontainer_config_ignore_for_variable (SkerryDevcontainerConfig *self, const char *name)
{
  skerry_devcontainer_ignore (self->description, name, _ ("It would read a variable of this computer."));
}

void
skerry_devcontainer_config_ignore_for_error (SkerryDevcontainerConfig *self, const char *name, const GError *error)
{
  skerry_devcontainer_ignore (self->description, name, error->message);
  g_ptr_array_add (self->failures, g_strdup (error->message));
}

void
skerry_devcontainer_config_ignore_others (SkerryDevcontainerConfig *self, const char *prefix, JsonObject *object,
                                          const char *const *known)
{
  g_autoptr (GList) members = skerry_compose_list_names (object);

  for (GList *member = members; member != NULL; member = member->next)
    if (!g_strv_contains (known, member->data))
      {
        g_autofree char *name = g_strconcat (prefix, member->data, NULL);

        skerry_devcontainer_ignore (self->description, name, skerry_devcontainer_explain_property (member->data));
      }
}

JsonObject *
skerry_devcontainer_config_get_object (SkerryDevcontainerConfig *self, JsonObject *parent, const char *member)
{
  JsonNode *node = skerry_json_get (parent, member);

  if (node != NULL && !JSON_NODE_HOLDS_NULL (node) && !JSON_NODE_HOLDS_OBJECT (node))
    skerry_devcontainer_config_ignore_for_type (self, member);
  return skerry_json_as_object (node);
}

char *
skerry_devcontainer_config_dup_text (SkerryDevcontainerConfig *self, JsonNode *node, const char *name)
{
  gboolean lacks_value = FALSE;

  if (node == NULL || JSON_NODE_HOLDS_NULL (node))
    return NULL;
  if (!JSON_NODE_HOLDS_VALUE (node))
    {
      skerry_devcontainer_config_ignore_for_type (self, name);
      return NULL;
    }
  if (skerry_json_as_string (node) == NULL)
    return json_to_string (node, FALSE);

  g_autofree char *text = skerry_devcontainer_substitute (skerry_json_as_string (node), &self->scope, &lacks_value);

  if (lacks_value)
    skerry_devcontainer_config_ignore_for_variable (self, name);
  return lacks_value ? NULL : g_steal_pointer (&text);
}

char *
skerry_devcontainer_config_dup_member (SkerryDevcontainerConfig *self, JsonObject *object, const char *member)
{
  return skerry_devcontainer_config_dup_text (self, skerry_json_get (object, member), member);
}

char *
skerry_devcontainer_config_resolve_path (SkerryDevcontainerConfig *self, const char *path)
{
  if (skerry_path_is_within (path, SKERRY_WORKSPACE))
    return skerry_build_files_join (path + strlen (SKERRY_WORKSPACE), ".");
  return skerry_build_files_join (self->folder, path);
}
