#include "config.h"

#include "cli/io/skerry-input.h"
#include "cli/io/skerry-output.h"
#include "cli/subcommands/skerry-script-view.h"
#include "cli/subcommands/skerry-subcommands.h"

static JsonNode *
call (SkerryCli *cli, const char *method, const char *name, const char *script, const char *action)
{
  g_autofree char *suffix = g_strconcat ("/", script, action, NULL);
  g_autofree char *route = skerry_cli_dup_route (cli, name, suffix);

  return route != NULL ? skerry_cli_call (cli, method, route, NULL) : NULL;
}

static void
stop (SkerryCli *cli, const char *name, const char *script)
{
  g_autoptr (JsonNode) outcome = call (cli, "POST", name, script, "/stop");

  if (outcome != NULL && !skerry_cli_print_json (cli, outcome))
    skerry_print (stderr, "%s.\n", skerry_json_get_string (skerry_json_as_object (outcome), "message"));
}

static void
follow (SkerryCli *cli, const char *name, const char *script, gboolean runs)
{
  if (cli->cancellable == NULL)
    cli->cancellable = skerry_input_catch_interrupt ();

  g_autoptr (JsonNode) outcome = skerry_script_view_follow (cli, name, script, runs, cli->json ? NULL : stdout);

  if (outcome == NULL && g_cancellable_is_cancelled (cli->cancellable))
    {
      g_clear_object (&cli->cancellable);
      g_clear_pointer (&cli->client, skerry_api_client_free);
      if (runs)
        stop (cli, name, script);
      cli->status = SKERRY_EXIT_INTERRUPTED;
    }
  if (outcome == NULL)
    return;

  if (!skerry_cli_print_json (cli, outcome))
    skerry_script_view_print_outcome (skerry_json_as_object (outcome), name, script);
  if (g_strcmp0 (skerry_json_get_string (skerry_json_as_object (outcome), "state"), "passed") != 0)
    cli->status = SKERRY_EXIT_FAILED;
}

/* One that is due may wait for the whole of the agent's turn, and prints nothing until then. */
static void
show_log (SkerryCli *cli, const char *name, const char *script)
{
  g_autoptr (JsonNode) now = call (cli, "GET", name, script, NULL);

  if (now == NULL)
    return;
  if (!cli->json && g_strcmp0 (skerry_json_get_string (skerry_json_as_object (now), "state"), "waiting") == 0)
    skerry_print (stderr, "%s…\n", skerry_json_get_string (skerry_json_as_object (now), "message"));
  follow (cli, name, script, FALSE);
}

static void
hand_to_agent (SkerryCli *cli, const char *name, const char *script)
{
  g_autoptr (JsonNode) outcome = call (cli, "GET", name, script, NULL);
  const char *prompt = skerry_json_get_string (skerry_json_as_object (outcome), "prompt");
  g_auto (GStrv) arguments = cli->arguments;

  cli->arguments = g_strdupv ((char *[]){ (char *) cli->command->name, (char *) (name ?: "."), (char *) prompt, NULL });
  if (prompt != NULL)
    skerry_subcommand_chat (cli);
  else if (outcome != NULL)
    skerry_cli_fail (cli, SKERRY_EXIT_CONFLICT, _ ("%s, so there is no failure to hand to the agent"),
                     skerry_json_get_string (skerry_json_as_object (outcome), "message"));
  if (cli->status == SKERRY_EXIT_OK)
    follow (cli, name, script, TRUE);
}

/* It serves “setup” and “check”, whose routes have the subcommands' names. */
void
skerry_subcommand_script (SkerryCli *cli)
{
  const char *script = cli->command->name;
  gboolean shows_log = FALSE;
  gboolean stops = FALSE;
  gboolean fixes = FALSE;
  const GOptionEntry options[] = {
    { "log", 0, 0, G_OPTION_ARG_NONE, &shows_log, N_ ("Show the last run, or follow the one under way") },
    { "stop", 0, 0, G_OPTION_ARG_NONE, &stops, N_ ("End the run that is under way") },
    { "fix", 0, 0, G_OPTION_ARG_NONE, &fixes, N_ ("Hand the log of a failed run to the agent, then run it again") },
    G_OPTION_ENTRY_NULL,
  };

  if (!skerry_cli_parse (cli, options, NULL, 0, 1))
    return;
  if (shows_log + stops + fixes > 1)
    skerry_cli_fail (cli, SKERRY_EXIT_USAGE, _ ("Give only one of --log, --stop and --fix"));
  else if (stops)
    stop (cli, cli->arguments[0], script);
  else if (fixes)
    hand_to_agent (cli, cli->arguments[0], script);
  else if (shows_log)
    show_log (cli, cli->arguments[0], script);
  else
    follow (cli, cli->arguments[0], script, TRUE);
}
