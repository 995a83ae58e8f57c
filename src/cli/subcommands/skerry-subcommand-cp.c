#include "config.h"

#include "cli/io/skerry-output.h"
#include "cli/subcommands/skerry-subcommands.h"

/* Adds the project that `skerry run` would use here, and returns the route. */
static char *
aim_at_commands (SkerryCli *cli, JsonObject *body, const char *profile)
{
  g_autofree char *here = skerry_cli_dup_folder (NULL);
  JsonObject *question =
      skerry_json_new ("project", skerry_json_string (here), "findProject", skerry_json_boolean (TRUE), NULL);
  g_autoptr (JsonNode) found = skerry_cli_call (cli, "GET", "/project", question);

  if (found == NULL)
    return NULL;
  json_object_set_string_member (body, "project", skerry_json_get_string (skerry_json_as_object (found), "project"));
  json_object_set_string_member (body, "profile", profile);
  return g_strdup ("/fetch");
}

void
skerry_subcommand_cp (SkerryCli *cli)
{
  gboolean force = FALSE;
  g_autofree char *profile = NULL;
  const GOptionEntry options[] = {
    { "force", 'f', 0, G_OPTION_ARG_NONE, &force, N_ ("Replace files that exist") },
    { "profile", 'p', 0, G_OPTION_ARG_FILENAME, &profile, N_ ("The profile, instead of general"), N_ ("ID") },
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

  if (*source[0] != '\0' && profile != NULL)
    {
      skerry_cli_fail (cli, SKERRY_EXIT_USAGE, _ ("Give a sandbox’s name or --profile, not both"));
      return;
    }

  g_autofree char *destination = g_canonicalize_filename (cli->arguments[1], NULL);
  g_autoptr (JsonObject) body =
      skerry_json_new ("path", skerry_json_string (source[1]), "destination", skerry_json_string (destination), "force",
                       skerry_json_boolean (force), NULL);
  g_autofree char *route =
      *source[0] != '\0' ? skerry_cli_dup_route (cli, source[0], "/fetch") : aim_at_commands (cli, body, profile);
  g_autoptr (JsonNode) reply = route != NULL ? skerry_cli_call (cli, "POST", route, g_steal_pointer (&body)) : NULL;

  if (reply == NULL || skerry_cli_print_json (cli, reply))
    return;

  g_auto (GStrv) left_out = skerry_json_dup_strv (skerry_json_as_object (reply), "leftOut");

  if (*left_out != NULL)
    skerry_print (stderr, _ ("Repositories, special files and links that lead outside were left out:\n"));
  for (char **path = left_out; *path != NULL; path++)
    skerry_print (stderr, "  %s\n", *path);
}
