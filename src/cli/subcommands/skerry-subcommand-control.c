#include "config.h"

#include "cli/io/skerry-build-view.h"
#include "cli/io/skerry-input.h"
#include "cli/io/skerry-output.h"
#include "cli/subcommands/skerry-subcommands.h"

/* One that fails does not keep the rest from being tried. */
static void
act_on_each (SkerryCli *cli, const char *action)
{
  if (!skerry_cli_parse (cli, NULL, NULL, 0, G_MAXUINT))
    return;

  for (guint i = 0; i < MAX (g_strv_length (cli->arguments), 1); i++)
    {
      g_autofree char *route = skerry_cli_dup_route (cli, cli->arguments[i], action);
      g_autoptr (JsonNode) reply = route != NULL ? skerry_call_with_progress (cli, "POST", route, NULL, FALSE) : NULL;

      if (reply != NULL && !skerry_cli_print_json (cli, reply) && !g_str_equal (action, "/stop"))
        skerry_mention_devcontainer_change (cli, cli->arguments[i]);
    }
}

void
skerry_subcommand_start (SkerryCli *cli)
{
  act_on_each (cli, "/start");
}

void
skerry_subcommand_stop (SkerryCli *cli)
{
  act_on_each (cli, "/stop");
}

void
skerry_subcommand_restart (SkerryCli *cli)
{
  act_on_each (cli, "/restart");
}

static gboolean
confirm_deletion (SkerryCli *cli, const char *route)
{
  g_autoptr (JsonNode) reply =
      skerry_cli_call (cli, "GET", route, skerry_json_new ("details", skerry_json_boolean (TRUE), NULL));
  JsonObject *sandbox = skerry_json_as_object (reply);
  const char *name = skerry_json_get_string (sandbox, "name");
  g_auto (GStrv) parts = skerry_json_dup_strv (sandbox, "parts");

  if (reply == NULL)
    return FALSE;

  skerry_print (stderr, _ ("Deleting “%s” removes:\n"), name);
  for (char **part = parts; *part != NULL; part++)
    skerry_print (stderr, "  • %s\n", *part);
  skerry_print (stderr, _ ("The project folder %s stays.\n"), skerry_json_get_string (sandbox, "projectMount"));

  return skerry_input_confirm (_ ("Delete it?")) || skerry_cli_fail (cli, SKERRY_EXIT_FAILED, _ ("Kept “%s”"), name);
}

void
skerry_subcommand_delete (SkerryCli *cli)
{
  gboolean yes = FALSE;
  gboolean erase = FALSE;
  const GOptionEntry options[] = {
    { "yes", 'y', 0, G_OPTION_ARG_NONE, &yes, N_ ("Do not ask, even on a terminal") },
    { "erase-history", 0, 0, G_OPTION_ARG_NONE, &erase,
      N_ ("Erase its checkpoints too, instead of keeping them for 30 days") },
    G_OPTION_ENTRY_NULL,
  };

  if (!skerry_cli_parse (cli, options, NULL, 1, G_MAXUINT))
    return;

  for (char **name = cli->arguments; *name != NULL; name++)
    {
      g_autofree char *route = skerry_cli_dup_route (cli, *name, "");

      if (route == NULL || (!yes && skerry_input_is_person () && !confirm_deletion (cli, route)))
        continue;

      g_autoptr (JsonNode) reply =
          skerry_cli_call (cli, "DELETE", route, skerry_json_new ("eraseHistory", skerry_json_boolean (erase), NULL));

      if (reply != NULL)
        skerry_cli_print_json (cli, reply);
    }
}
