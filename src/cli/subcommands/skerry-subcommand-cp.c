#include "config.h"

#include "cli/io/skerry-output.h"
#include "cli/subcommands/skerry-subcommands.h"

void
skerry_subcommand_cp (SkerryCli *cli)
{
  gboolean force = FALSE;
  const GOptionEntry options[] = {
    { "force", 'f', 0, G_OPTION_ARG_NONE, &force, N_ ("Replace files that exist") },
    G_OPTION_ENTRY_NULL,
  };

  if (!skerry_cli_parse (cli, options, NULL, 2, 2))
    return;

  g_auto (GStrv) source = g_strsplit (cli->arguments[0], ":", 2);

  if (g_strv_length (source) != 2 || *source[1] == '\0')
    {
      skerry_cli_fail (cli, SKERRY_EXIT_USAGE,
                       _ ("Name what to fetch as NAME:PATH. To give a sandbox a file, put it in the project."));
      return;
    }

  g_autofree char *route = skerry_cli_dup_route (cli, source[0], "/fetch");
  g_autofree char *destination = g_canonicalize_filename (cli->arguments[1], NULL);

  if (route == NULL)
    return;

  JsonObject *body = skerry_json_new ("path", skerry_json_string (source[1]), "destination",
                                      skerry_json_string (destination), "force", skerry_json_boolean (force), NULL);
  g_autoptr (JsonNode) reply = skerry_cli_call (cli, "POST", route, body);

  if (reply == NULL || skerry_cli_print_json (cli, reply))
    return;

  g_auto (GStrv) left_out = skerry_json_dup_strv (skerry_json_as_object (reply), "leftOut");

  if (*left_out != NULL)
    skerry_print (stderr, _ ("Repositories, special files and links that lead outside were left out:\n"));
  for (char **path = left_out; *path != NULL; path++)
    skerry_print (stderr, "  %s\n", *path);
}
