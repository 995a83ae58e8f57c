#include "config.h"

#include "workspace/devcontainer/skerry-devcontainer-settings.h"

#include <glib/gi18n.h>

#include "base/skerry-json.h"
#include "base/skerry-paths.h"
#include "base/skerry-values.h"
#include "gateway/skerry-gateway.h"
#include "workspace/detect/skerry-compose-service.h"

static const char *const setup_commands[] = { "onCreateCommand", "updateContentCommand", "postCreateCommand", NULL };
static const char *const start_commands[] = { "postStartCommand", "postAttachCommand", NULL };

static gboolean
is_set_by_skerry (const char *name)
{
  return g_regex_match_simple ("^(HOME|SHELL|LANG|NPM_CONFIG_PREFIX|SANDBOX_PATH|(https?|all|no)_proxy|"
                               "(OPENCODE|SKERRY|GIT_CONFIG)_.*)$",
                               name, G_REGEX_CASELESS, 0);
}

/* Compose has replaced its own variables, so its values are taken as they are. */
static void
read_variables (SkerryDevcontainerConfig *config, const char *prefix, JsonObject *given, gboolean is_literal,
                const char *member)
{
  g_autoptr (GList) names = skerry_compose_list_names (given);

  for (GList *name = names; name != NULL; name = name->next)
    {
      g_autofree char *property = g_strconcat (prefix, ".", name->data, NULL);
      JsonNode *node = json_object_get_member (given, name->data);
      g_autofree char *value = is_literal ? g_strdup (skerry_json_as_string (node))
                                          : skerry_devcontainer_config_dup_text (config, node, property);

      if (JSON_NODE_HOLDS_NULL (node))
        skerry_devcontainer_ignore (config->description, property, _ ("It has no value."));
      else if (value == NULL)
        continue;
      else if (!g_regex_match_simple ("^[A-Za-z_][A-Za-z0-9_.]*$", name->data, G_REGEX_DOLLAR_ENDONLY, 0) ||
               strpbrk (value, "\r\n") != NULL)
        skerry_devcontainer_ignore (config->description, property,
                                    _ ("An image cannot hold a variable with such a name, or with several lines."));
      else if (is_set_by_skerry (name->data))
        skerry_devcontainer_ignore (config->description, property, _ ("Skerry sets this variable itself."));
      else
        {
          g_autofree char *quoted = skerry_devcontainer_format_value (value);

          if (!json_object_has_member (config->snapshot->recipe, member))
            json_object_set_object_member (config->snapshot->recipe, member, json_object_new ());
          json_object_set_string_member (json_object_get_object_member (config->snapshot->recipe, member), name->data,
                                         quoted);
          skerry_devcontainer_use (config->description, property, value);
        }
    }
}

static char *
read_commands (SkerryDevcontainerConfig *config, const char *const *members)
{
  g_autoptr (GString) lines = g_string_new (NULL);

  for (const char *const *member = members; *member != NULL; member++)
    {
      JsonNode *node = skerry_json_get (config->object, *member);
      gboolean lacks_value = FALSE;
      g_autofree char *command =
          node != NULL ? skerry_devcontainer_format_command (node, &config->scope, &lacks_value) : g_strdup ("");
      g_autofree char *variable = g_strconcat (*member, ": ${localEnv:…}", NULL);
      g_autofree char *sudo = g_strconcat (*member, ": sudo", NULL);

      if (command == NULL)
        skerry_devcontainer_config_ignore_for_type (config, *member);
      if (command == NULL || *command == '\0')
        continue;
      if (lacks_value)
        skerry_devcontainer_config_ignore_for_variable (config, variable);
      if (g_regex_match_simple ("\\bsudo ", command, 0, 0))
        skerry_devcontainer_ignore (
            config->description, sudo,
            _ ("Nothing in a sandbox can become root, so that part fails. It belongs in the Dockerfile."));
      skerry_devcontainer_use (config->description, *member, command);
      g_string_append_printf (lines, "%s%s", lines->len > 0 ? "\n" : "", command);
    }
  if (lines->len == 0 || g_str_equal (config->scope.working_folder, SKERRY_WORKSPACE))
    return g_strdup (lines->str);

  g_autofree char *folder = g_shell_quote (config->scope.working_folder);

  return g_strdup_printf ("cd %s\n%s", folder, lines->str);
}

static int
compare_ports (gconstpointer a, gconstpointer b)
{
  return (int) *(const guint *) a - (int) *(const guint *) b;
}

/* Each is PORT, HOST:PORT, or [ADDRESS:]PUBLISHED:PORT. Services share the sandbox's loopback, so the host is of no
 * matter. */
static void
read_ports (SkerryDevcontainerConfig *config, const char *property, JsonNode *node)
{
  g_autoptr (GList) items = skerry_compose_list_items (node);
  GArray *ports = config->description->ports;

  for (GList *item = items; item != NULL; item = item->next)
    {
      g_autofree char *text = skerry_devcontainer_config_dup_text (
          config, skerry_json_get (skerry_json_as_object (item->data), "target") ?: item->data, property);

      if (text == NULL)
        continue;

      g_autofree char *name = g_strconcat (property, ": ", text, NULL);
      const char *last = strrchr (text, ':') != NULL ? strrchr (text, ':') + 1 : text;
      g_autofree char *digits =
          g_strndup (last, strlen (last) - (g_str_has_suffix (last, "/tcp") ? strlen ("/tcp") : 0));
      guint64 number = 0;
      guint port = g_ascii_string_to_unsigned (digits, 10, 1, G_MAXUINT16, &number, NULL) ? (guint) number : 0;

      if (port == 0 || g_strcmp0 (skerry_json_get_string (skerry_json_as_object (item->data), "protocol"), "udp") == 0)
        skerry_devcontainer_ignore (config->description, name, _ ("Only single TCP ports can be forwarded."));
      else if (port == SKERRY_GATEWAY_PORT || port == SKERRY_GATEWAY_AGENT_PORT)
        skerry_devcontainer_ignore (config->description, name, _ ("Skerry uses that port inside the sandbox."));
      else if (!g_array_binary_search (ports, &port, compare_ports, NULL))
        {
          g_array_sort (g_array_append_val (ports, port), compare_ports);
          skerry_devcontainer_use (config->description, property, digits);
        }
    }
}

void
skerry_devcontainer_settings_read (SkerryDevcontainerConfig *config)
{
  read_variables (config, "environment", skerry_json_get_object (config->service, "environment"), TRUE, "variables");
  read_variables (config, "containerEnv",
                  skerry_devcontainer_config_get_object (config, config->object, "containerEnv"), FALSE, "variables");
  read_variables (config, "remoteEnv", skerry_devcontainer_config_get_object (config, config->object, "remoteEnv"),
                  FALSE, "remoteVariables");
  skerry_take_string (&config->description->setup, read_commands (config, setup_commands));
  skerry_take_string (&config->description->start, read_commands (config, start_commands));
  read_ports (config, "forwardPorts", skerry_json_get (config->object, "forwardPorts"));
  read_ports (config, "appPort", skerry_json_get (config->object, "appPort"));
  read_ports (config, "ports", skerry_json_get (config->service, "ports"));
}
