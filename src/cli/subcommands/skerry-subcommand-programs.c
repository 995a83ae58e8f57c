#include "config.h"

#include "cli/skerry-launch.h"
#include "cli/subcommands/skerry-subcommands.h"
#include "service/socket/skerry-instance.h"

/* Takes @body. A @command that is not empty replaces the one that the core names. */
static void
open_terminal (SkerryCli *cli, const char *suffix, JsonObject *body, char **command)
{
  g_autoptr (JsonObject) taken = body;
  g_autofree char *route = skerry_cli_dup_route (cli, cli->arguments[0], suffix);
  g_autoptr (JsonNode) reply = route != NULL ? skerry_cli_call (cli, "GET", route, g_steal_pointer (&taken)) : NULL;
  JsonObject *terminal = skerry_json_as_object (reply);

  if (terminal == NULL)
    return;

  g_auto (GStrv) named = skerry_json_dup_strv (terminal, "command");
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  g_strv_builder_add (builder, skerry_json_get_string (terminal, "engine"));
  g_strv_builder_add (builder, skerry_json_get_string (terminal, "containerId"));
  g_strv_builder_addv (builder, (const char **) (command != NULL && command[0] != NULL ? command : named));

  g_auto (GStrv) arguments = g_strv_builder_end (builder);

  skerry_cli_execute (cli, "cli", "skerry-terminal", (const char *const *) arguments);
}

void
skerry_subcommand_attach (SkerryCli *cli)
{
  g_autofree char *session = NULL;
  const GOptionEntry options[] = {
    { "session", 's', 0, G_OPTION_ARG_FILENAME, &session, N_ ("Open this session"), N_ ("ID") },
    G_OPTION_ENTRY_NULL,
  };

  if (!skerry_cli_parse (cli, options, NULL, 0, 1))
    return;

  if (isatty (STDIN_FILENO) && isatty (STDOUT_FILENO))
    open_terminal (cli, "/attach", skerry_json_new ("sessionId", skerry_json_string (session), NULL), NULL);
  else
    skerry_cli_fail (cli, SKERRY_EXIT_USAGE, _ ("“skerry attach” needs a terminal; scripts can use “skerry chat”"));
}

void
skerry_subcommand_shell (SkerryCli *cli)
{
  cli->options_end_early = TRUE;
  if (skerry_cli_parse (cli, NULL, NULL, 0, G_MAXUINT))
    open_terminal (cli, "/shell", NULL, cli->arguments[0] != NULL ? cli->arguments + 1 : NULL);
}

static void
stop_service (SkerryCli *cli)
{
  g_autoptr (GError) error = NULL;

  if (!skerry_instance_core_runs ())
    return;

  cli->no_start = TRUE;

  g_autoptr (JsonNode) reply = skerry_cli_call (cli, "POST", "/service/quit", NULL);

  if (reply != NULL && !skerry_launch_await_end (&error))
    skerry_cli_report (cli, error);
}

void
skerry_subcommand_serve (SkerryCli *cli)
{
  gboolean stop = FALSE;
  const GOptionEntry options[] = {
    { "stop", 0, 0, G_OPTION_ARG_NONE, &stop, N_ ("End the one that runs, also if another command started it") },
    G_OPTION_ENTRY_NULL,
  };

  if (!skerry_cli_parse (cli, options, NULL, 0, 0))
    return;

  if (stop)
    stop_service (cli);
  else
    skerry_cli_execute (cli, "cli", "skerry-serve", NULL);
}

void
skerry_subcommand_doctor (SkerryCli *cli)
{
  const GOptionEntry options[] = {
    { "json", 0, 0, G_OPTION_ARG_NONE, &cli->json, N_ ("Print JSON instead of text") },
    G_OPTION_ENTRY_NULL,
  };

  if (skerry_cli_parse (cli, options, NULL, 0, 0))
    skerry_cli_execute (cli, "cli", "skerry-doctor", (const char *[]){ cli->json ? "--json" : NULL, NULL });
}
