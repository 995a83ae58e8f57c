#include "config.h"

#include "cli/io/skerry-output.h"
#include "cli/subcommands/skerry-subcommands.h"

static void
add_port (SkerryTable *table, JsonObject *port)
{
  g_autofree char *number = g_strdup_printf ("%d", (int) skerry_json_get_int (port, "port", 0));
  const char *problem = skerry_json_get_string (port, "problem");
  const char *url = skerry_json_get_string (port, "url");
  gboolean forwarded = skerry_json_get_boolean (port, "forwarded", FALSE);

  skerry_table_add (table, SKERRY_STYLE_PLAIN, number);
  skerry_table_add (table, SKERRY_STYLE_PLAIN,
                    skerry_json_get_boolean (port, "listening", FALSE) ? _ ("yes") : _ ("no"));
  skerry_table_add (table, SKERRY_STYLE_PLAIN, skerry_json_get_string (port, "previewUrl"));
  if (problem != NULL)
    skerry_table_add (table, SKERRY_STYLE_YELLOW, problem);
  else
    skerry_table_add (table, SKERRY_STYLE_PLAIN, url ?: forwarded ? _ ("Once the sandbox runs") : NULL);
}

static void
list_ports (SkerryCli *cli, const char *sandbox_route)
{
  g_autofree char *route = g_strconcat (sandbox_route, "/ports", NULL);
  g_autoptr (JsonNode) reply = skerry_cli_call (cli, "GET", route, NULL);
  JsonArray *ports = skerry_json_as_array (reply);

  if (reply == NULL || skerry_cli_print_json (cli, reply))
    return;
  if (skerry_json_length (ports) == 0)
    {
      skerry_print (stderr, "%s\n", _ ("Nothing listens in the sandbox, and no port is forwarded."));
      return;
    }

  SkerryTable *table = skerry_table_new (4);

  skerry_table_add_headings (table, _ ("PORT"), _ ("LISTENING"), _ ("PREVIEW"), _ ("FORWARDED"), NULL);
  for (guint i = 0; i < skerry_json_length (ports); i++)
    add_port (table, skerry_json_object_at (ports, i));
  skerry_table_print (table);
}

/* Each of @lists has ports with commas between them. One that fails does not keep the rest from being tried. */
static void
change_forwards (SkerryCli *cli, const char *sandbox_route, const char *method, GStrv lists)
{
  g_autofree char *all = lists != NULL ? g_strjoinv (",", lists) : g_strdup ("");
  g_auto (GStrv) ports = g_strsplit_set (all, ", ", -1);

  for (char **port = ports; *port != NULL; port++)
    {
      g_autofree char *escaped = g_uri_escape_string (*port, NULL, FALSE);
      g_autofree char *route = g_strconcat (sandbox_route, "/forwards/", escaped, NULL);
      g_autoptr (JsonNode) reply = **port != '\0' ? skerry_cli_call (cli, method, route, NULL) : NULL;
      const char *problem = skerry_json_get_string (skerry_json_as_object (reply), "problem");

      if (problem != NULL)
        skerry_cli_fail (cli, SKERRY_EXIT_CONFLICT, "%s", problem);
    }
}

void
skerry_subcommand_ports (SkerryCli *cli)
{
  g_auto (GStrv) added = NULL;
  g_auto (GStrv) removed = NULL;
  const GOptionEntry options[] = {
    { "forward", 0, 0, G_OPTION_ARG_STRING_ARRAY, &added, N_ ("Forward these ports, or try them again"),
      N_ ("PORT,…") },
    { "remove", 0, 0, G_OPTION_ARG_STRING_ARRAY, &removed, N_ ("Stop forwarding these ports"), N_ ("PORT,…") },
    G_OPTION_ENTRY_NULL,
  };

  if (!skerry_cli_parse (cli, options, NULL, 0, 1))
    return;

  g_autofree char *route = skerry_cli_dup_route (cli, cli->arguments[0], "");

  if (route == NULL)
    return;
  change_forwards (cli, route, "DELETE", removed);
  change_forwards (cli, route, "PUT", added);
  if (cli->status == SKERRY_EXIT_OK)
    list_ports (cli, route);
}
