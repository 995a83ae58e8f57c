#include "config.h"

#include "cli/io/skerry-output.h"
#include "cli/subcommands/skerry-subcommands.h"

static void
list_pauses (SkerryCli *cli)
{
  g_autoptr (JsonNode) reply = skerry_cli_call (cli, "GET", "/paused", NULL);
  JsonArray *pauses = skerry_json_as_array (reply);

  if (reply == NULL || skerry_cli_print_json (cli, reply))
    return;
  if (skerry_json_length (pauses) == 0)
    skerry_print (stderr, "%s\n", _ ("No sandbox is paused for filling a disk."));
  for (guint i = 0; i < skerry_json_length (pauses); i++)
    {
      JsonObject *pause = skerry_json_object_at (pauses, i);

      skerry_print_styled (stdout, SKERRY_STYLE_BOLD, "%s\n", skerry_json_get_string (pause, "title"));
      skerry_print (stdout, "%s\n", skerry_json_get_string (pause, "text"));
    }
}

void
skerry_subcommand_paused (SkerryCli *cli)
{
  g_autofree char *resumed = NULL;
  g_autofree char *stopped = NULL;
  const GOptionEntry options[] = {
    { "resume", 0, 0, G_OPTION_ARG_STRING, &resumed, N_ ("Let this one go on"), N_ ("NAME") },
    { "stop", 0, 0, G_OPTION_ARG_STRING, &stopped, N_ ("End what runs in this one, keeping its files"), N_ ("NAME") },
    G_OPTION_ENTRY_NULL,
  };

  if (!skerry_cli_parse (cli, options, NULL, 0, 0))
    return;
  if (resumed != NULL && stopped != NULL)
    skerry_cli_fail (cli, SKERRY_EXIT_USAGE, _ ("Give either --resume or --stop"));
  else if (resumed == NULL && stopped == NULL)
    list_pauses (cli);
  else
    {
      g_autofree char *name = g_uri_escape_string (resumed ?: stopped, NULL, FALSE);
      g_autofree char *route = g_strconcat ("/paused/", name, resumed != NULL ? "/resume" : "/stop", NULL);
      g_autoptr (JsonNode) reply = skerry_cli_call (cli, "POST", route, NULL);

      if (reply != NULL)
        skerry_cli_print_json (cli, reply);
    }
}
