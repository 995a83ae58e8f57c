#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/skerry-program.h"
#include "cli/io/skerry-output.h"
#include "cli/mcp/skerry-mcp.h"
#include "cli/subcommands/skerry-subcommands.h"
#include "service/socket/skerry-session.h"

static const SkerrySubcommand commands[] = {
  { "status", NULL, N_ ("Show what needs you, what finished or failed, and its cost"),
    N_ ("It covers all sandboxes and jobs, as Home does in the window. What has finished or\n"
        "failed stays until you open or dismiss it there, or give --clear."),
    skerry_subcommand_status },
  { "list", NULL, N_ ("List the sandboxes"), NULL, skerry_subcommand_list },
  { "info", N_ ("[NAME]"), N_ ("Show a sandbox’s state, addresses and settings"), NULL, skerry_subcommand_info },
  { "create", N_ ("[FOLDER]"), N_ ("Make a sandbox for a project folder and start it"),
    N_ ("The name, runtimes with their versions, services, set-up, check and dev container\n"
        "come from the folder, as in the wizard. Options add to those, or take their place.\n"
        "Options for a provider follow its --provider. Without a key, the saved one is used;\n"
        "without a provider, those of the newest sandbox.\n\n"
        "  skerry create --provider anthropic --key-env ANTHROPIC_API_KEY\n"
        "  skerry create --runtime python@3.12 --check 'make test' --forward 8000\n"
        "  skerry create --service queue=rabbitmq:4 --service-env RABBITMQ_DEFAULT_USER=dev\n"
        "  skerry create ~/shop --service postgres --provider ollama \\\n"
        "      --base-url http://localhost:11434/v1 --model qwen3-coder"),
    skerry_subcommand_create },
  { "edit", N_ ("[NAME]"), N_ ("Change a sandbox, keeping its chats and data"),
    N_ ("Lists such as --package and --provider add to what is there; --remove takes away.\n"
        "Running programs end, and files outside the project and the home folder are lost."),
    skerry_subcommand_edit },
  { "start", N_ ("[NAME…]"), N_ ("Start sandboxes"), NULL, skerry_subcommand_start },
  { "stop", N_ ("[NAME…]"), N_ ("Stop sandboxes, keeping their data"), NULL, skerry_subcommand_stop },
  { "restart", N_ ("[NAME…]"), N_ ("Stop sandboxes and start them again"), NULL, skerry_subcommand_restart },
  { "paused", NULL, N_ ("List, resume or stop sandboxes that were filling a disk"), NULL, skerry_subcommand_paused },
  { "delete", N_ ("NAME…"), N_ ("Delete sandboxes, but never their projects"), NULL, skerry_subcommand_delete },
  { "logs", N_ ("[NAME]"), N_ ("Show a sandbox’s log"), NULL, skerry_subcommand_logs },
  { "setup", N_ ("[NAME]"), N_ ("Install the project’s dependencies in a sandbox again"),
    N_ ("Skerry runs the set-up command by itself in a new sandbox, and when a lockfile changes.\n"
        "The exit status is 1 unless it succeeds. Ctrl+C stops it."),
    skerry_subcommand_script },
  { "check", N_ ("[NAME]"), N_ ("Run the project’s tests in a sandbox"),
    N_ ("It runs the check command, after any set-up that is due.\n"
        "The exit status is 1 unless it passes. Ctrl+C stops it."),
    skerry_subcommand_script },
  { "devcontainer", N_ ("[NAME]"), N_ ("Show a sandbox’s dev container, or apply a change to it"),
    N_ ("A sandbox keeps the dev container that you accepted, until you give --apply."),
    skerry_subcommand_devcontainer },
  { "chat", N_ ("NAME [MESSAGE…]"), N_ ("Send the agent a message and show its reply"),
    N_ ("Without a message it reads standard input, or holds a conversation on a terminal.\n"
        "Ctrl+C stops the agent."),
    skerry_subcommand_chat },
  { "sessions", N_ ("[NAME]"), N_ ("List the agent’s sessions"), NULL, skerry_subcommand_sessions },
  { "usage", N_ ("[NAME]"), N_ ("Show what models have cost"),
    N_ ("Without a NAME it covers all sandboxes; “.” is this folder’s."), skerry_subcommand_usage },
  { "budget", N_ ("[NAME]"), N_ ("Show or change a daily budget, or add to it for today"),
    N_ ("A change holds at once, and restarts nothing.\n\n"
        "  skerry budget shop --dollars 40 --tokens none\n"
        "  skerry budget shop --add --dollars 5\n"
        "  skerry budget --all --dollars 100"),
    skerry_subcommand_budget },
  { "price", N_ ("[PROVIDER/MODEL]"), N_ ("List or set your own prices for models"),
    N_ ("Amounts are in US dollars. Those for the cache are that of input unless given.\n\n"
        "  skerry price ollama/qwen3-coder --input 0 --output 0"),
    skerry_subcommand_price },
  { "attach", N_ ("[NAME]"), N_ ("Open the agent’s own terminal interface"), NULL, skerry_subcommand_attach, TRUE },
  { "shell", N_ ("[NAME [COMMAND…]]"), N_ ("Open a shell in a sandbox, or run a command there"), NULL,
    skerry_subcommand_shell, TRUE },
  { "ports", N_ ("[NAME]"), N_ ("List a sandbox’s previews, or forward its ports"),
    N_ ("A forwarded port is the same port of localhost on this computer, for you alone.\n"
        "Nothing is restarted.\n\n"
        "  skerry ports shop --forward 3000,5173"),
    skerry_subcommand_ports },
  { "cp", N_ ("[NAME]:PATH DESTINATION"), N_ ("Fetch a file or folder that stays inside a sandbox"),
    N_ ("PATH is relative to /workspace. Without a NAME it is in this folder’s command sandbox.\n\n"
        "  skerry cp shop:target/release/shop .\n"
        "  skerry cp :/tmp/report.html report.html"),
    skerry_subcommand_cp },
  { "diff", N_ ("[NAME]"), N_ ("Show what the last prompt or command changed"), NULL, skerry_subcommand_diff },
  { "undo", N_ ("[NAME]"), N_ ("Take back what the last prompt or command changed"),
    N_ ("Run it again to go further back. It takes a checkpoint first, so that it can be undone too."),
    skerry_subcommand_undo },
  { "checkpoints", N_ ("[NAME]"), N_ ("List the checkpoints of a sandbox or of this folder"), NULL,
    skerry_subcommand_checkpoints },
  { "review", N_ ("[NAME]"), N_ ("Accept or reject the changes that wait for you"),
    N_ ("A change waits if this computer would run the file unasked, or if you changed the file too."),
    skerry_subcommand_review },
  { "run", N_ ("[--] COMMAND…"), N_ ("Run a command in this folder’s command sandbox"),
    N_ ("Input, output and exit status pass through. The time limit gives 124, and 125 says\n"
        "that Skerry could not run the command. “skerry undo” takes its changes back.\n\n"
        "  skerry run -- npm test\n"
        "  skerry run --profile python --background -- sh -c 'make && make check'"),
    skerry_subcommand_run },
  { "jobs", N_ ("[list | show ID | cancel ID… | purge]"), N_ ("List, show and cancel background jobs"),
    N_ ("“skerry run --background” starts one. “purge” deletes those that have ended."), skerry_subcommand_jobs },
  { "allow", N_ ("HOST"), N_ ("Let a profile’s commands reach a host"),
    N_ ("HOST is a name such as example.org or *.example.org, with a port if need be.\n"
        "It holds for every project. Commands can then send their project there."),
    skerry_subcommand_allow },
  { "tokens", N_ ("[list | add ADDRESS | remove ADDRESS | import [ADDRESS]]"),
    N_ ("Give tokens for private repositories and registries"),
    N_ ("A token stays outside, and Skerry adds it to requests to ADDRESS, a host with an\n"
        "optional path. “add” asks for it, or reads it from standard input. “import” offers\n"
        "those in the project’s .npmrc, remotes and the like.\n\n"
        "  gh auth token | skerry tokens add github.com/acme\n"
        "  skerry tokens import --profile general"),
    skerry_subcommand_tokens },
  { "instructions", N_ ("[NAME]"), N_ ("List the instructions, skills and commands that the agent gets"), NULL,
    skerry_subcommand_instructions },
  { "mcp-servers", N_ ("[list | import [NAME] | add NAME TARGET… | on NAME | off NAME | remove NAME]"),
    N_ ("Give the agent MCP servers, and see how they are doing"),
    N_ ("“import” offers those in your own and the project’s configuration. TARGET is an\n"
        "address, or a command after “--”. Secrets are asked for, or read from standard input.\n\n"
        "  skerry mcp-servers add docs --token https://mcp.example.org/mcp\n"
        "  skerry mcp-servers add db --secret DB_URL -- npx -y some-server"),
    skerry_subcommand_mcp_servers },
  { "profiles", NULL, N_ ("List the profiles"), NULL, skerry_subcommand_profiles },
  { "mcp", NULL, N_ ("Offer the profiles to an assistant, as an MCP server"),
    N_ ("It speaks the Model Context Protocol on standard input and output. The project is\n"
        "the working folder’s repository, or the assistant’s roots."),
    skerry_subcommand_mcp, TRUE },
  { "serve", NULL, N_ ("Run Skerry without a window"),
    N_ ("It steps aside when the window opens, and serves again when the window quits."), skerry_subcommand_serve,
    TRUE },
  { "doctor", NULL, N_ ("Check this computer, and print what a bug report needs"),
    N_ ("It checks the engine, keyring, port, disk and database, and says what to do about\n"
        "each problem. It does not start Skerry. The exit status is 1 if there is a problem."),
    skerry_subcommand_doctor, TRUE },
};

static void
print_help (void)
{
  SkerryTable *table = skerry_table_new (3);

  puts (_ ("Usage:\n"
           "  skerry                    Open the window\n"
           "  skerry FOLDER             Open that folder’s sandbox, or the wizard for it\n"
           "  skerry COMMAND [OPTION…]\n\n"
           "Commands:"));
  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    {
      skerry_table_add (table, SKERRY_STYLE_PLAIN, NULL);
      skerry_table_add (table, SKERRY_STYLE_BOLD, commands[i].name);
      skerry_table_add (table, SKERRY_STYLE_PLAIN, _ (commands[i].summary));
    }
  skerry_table_print (table);
  puts (_ ("\nA NAME is a sandbox’s name or ID. Left out, or “.”, it is this folder’s sandbox.\n"
           "“skerry COMMAND --help” lists a command’s options; “skerry --version” prints the version.\n\n"
           "Exit status: 0 done, 1 failed, 2 bad input, 3 not found, 4 conflict, 5 unavailable,\n"
           "6 over budget."));
}

static const SkerrySubcommand *
find_command (const char *name)
{
  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    if (g_strcmp0 (name, commands[i].name) == 0)
      return &commands[i];
  return NULL;
}

static void
run_command (SkerryCli *cli, const SkerrySubcommand *command, char **arguments)
{
  for (char **argument = arguments; *argument != NULL; argument++)
    if (!g_utf8_validate (*argument, -1, NULL))
      {
        skerry_cli_fail (cli, SKERRY_EXIT_USAGE, _ ("“%s” is not UTF-8"), *argument);
        return;
      }

  cli->command = command;
  cli->arguments = g_strdupv (arguments);
  command->run (cli);
}

static void
open_folder (SkerryCli *cli, char **arguments)
{
  g_autoptr (GFile) folder = g_file_new_for_commandline_arg (arguments[0]);
  const char *path = g_file_peek_path (folder);

  if (arguments[0][0] == '-')
    skerry_cli_fail (cli, SKERRY_EXIT_USAGE, _ ("Unknown option “%s”; see “skerry --help”"), arguments[0]);
  else if (path == NULL || !g_file_test (path, G_FILE_TEST_IS_DIR))
    skerry_cli_fail (cli, SKERRY_EXIT_USAGE, _ ("“%s” is neither a command nor a folder; see “skerry --help”"),
                     arguments[0]);
  else if (arguments[1] != NULL)
    skerry_cli_fail (cli, SKERRY_EXIT_USAGE, _ ("Unexpected argument “%s”"), arguments[1]);
  else
    skerry_cli_execute (cli, "ui", "skerry-window", (const char *[]){ path, NULL });
}

static void
run (SkerryCli *cli, char **arguments)
{
  /* Accept --json before the subcommand too. */
  if (g_strcmp0 (arguments[0], "--json") == 0 && find_command (arguments[1]) != NULL)
    {
      cli->json = TRUE;
      arguments++;
    }

  const char *first = arguments[0];

  if (first == NULL || g_str_has_prefix (first, "--gapplication-"))
    skerry_cli_execute (cli, "ui", "skerry-window", (const char *const *) arguments);
  else if (find_command (first) != NULL)
    run_command (cli, find_command (first), arguments);
  else if (g_str_equal (first, "help") && find_command (arguments[1]) != NULL)
    run_command (cli, find_command (arguments[1]), (char *[]){ arguments[1], "--help", NULL });
  else if (g_str_equal (first, "--help") || g_str_equal (first, "-h") || g_str_equal (first, "help"))
    print_help ();
  else if (g_str_equal (first, "--version"))
    puts ("skerry " SKERRY_VERSION);
  else
    open_folder (cli, arguments);
}

/* GLib's own would turn every quotation mark into "?" in the C locale. */
static void
print_unconverted (const char *text)
{
  fputs (text, stdout);
}

/* Otherwise a socket could get the number of a closed standard stream, and receive its output. /dev/null is opened
 * read-only, so writing still fails. */
static void
occupy_standard_streams (void)
{
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
    if (fcntl (fd, F_GETFD) < 0)
      open ("/dev/null", O_RDONLY);
}

int
main (int argc, char **argv)
{
  SkerryCli cli = { 0 };

  occupy_standard_streams ();
  skerry_session_restore ();
  skerry_program_init ();
  /* GLib prints debug messages on standard output, which is the protocol of `skerry mcp`. */
  g_log_writer_default_set_use_stderr (TRUE);
  g_set_print_handler (print_unconverted);
  /* GSocket starts by ignoring SIGPIPE, which would keep `skerry logs --follow | head` running. */
  g_type_class_unref (g_type_class_ref (G_TYPE_SOCKET));
  signal (SIGPIPE, SIG_DFL);

  run (&cli, argc > 0 ? argv + 1 : argv);
  if (fflush (stdout) != 0 || ferror (stdout))
    skerry_cli_fail (&cli, SKERRY_EXIT_FAILED, _ ("Could not write the output: %s"), g_strerror (errno));

  g_strfreev (cli.arguments);
  g_clear_pointer (&cli.client, skerry_api_client_free);
  g_clear_object (&cli.cancellable);
  return cli.status;
}
