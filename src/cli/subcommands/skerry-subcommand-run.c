#include "config.h"

#include <signal.h>

#include "cli/io/skerry-attachment.h"
#include "cli/io/skerry-input.h"
#include "cli/io/skerry-output.h"
#include "cli/io/skerry-waiting-notes.h"
#include "cli/skerry-launch.h"
#include "cli/subcommands/skerry-subcommands.h"

/* The status that env and timeout use for their own failures, since commands rarely use it. */
#define STATUS_NOT_RUN 125
#define STATUS_SIGNAL_BASE 128

typedef struct
{
  SkerryCli *cli;
  JsonObject *body;
  gboolean background;
  SkerryAttachment *attachment;
  gboolean started;
  int stop_signal;
  char *stage;         /* The one whose line on the terminal has not been ended, or NULL. */
  GHashTable *answers; /* By host, what the user said for this command; "" if the window asks. */
} Run;

/* What the options choose for the project. */
typedef struct
{
  GStrv hidden;
  GStrv let_in;
  GStrv copied;
  GStrv left_out;
  GStrv shared;
  GStrv shared_writable;
  gboolean reset;
} Choices;

static void
choices_clear (Choices *choices)
{
  g_strfreev (choices->hidden);
  g_strfreev (choices->let_in);
  g_strfreev (choices->copied);
  g_strfreev (choices->left_out);
  g_strfreev (choices->shared);
  g_strfreev (choices->shared_writable);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Choices, choices_clear)

static void
add_shared_folders (JsonArray *folders, GStrv paths, gboolean writable)
{
  for (; paths != NULL && *paths != NULL; paths++)
    {
      /* Other relative paths start at the project, as those of the other options do. */
      g_autofree char *path = g_str_has_prefix (*paths, "../") ? skerry_cli_dup_folder (*paths) : g_strdup (*paths);

      json_array_add_object_element (folders, skerry_json_new ("path", skerry_json_string (path), "writable",
                                                               skerry_json_boolean (writable), NULL));
    }
}

static void
set_list (JsonObject *body, const char *member, GStrv list)
{
  if (list != NULL)
    json_object_set_member (body, member, skerry_json_strv ((const char *const *) list));
}

static void
write_choices (const Choices *choices, JsonObject *body)
{
  JsonObject *hidden = json_object_new ();
  JsonArray *folders = json_array_new ();

  for (char **path = choices->hidden; path != NULL && *path != NULL; path++)
    json_object_set_string_member (hidden, *path, "");
  add_shared_folders (folders, choices->shared, FALSE);
  add_shared_folders (folders, choices->shared_writable, TRUE);

  json_object_set_object_member (body, "hiddenFiles", hidden);
  set_list (body, "letIn", choices->let_in);
  set_list (body, "copy", choices->copied);
  set_list (body, "leaveOut", choices->left_out);
  json_object_set_array_member (body, "sharedFolders", folders);
  json_object_set_boolean_member (body, "resetChoices", choices->reset);
}

static void
end_stage (Run *run)
{
  if (run->stage != NULL)
    fputs ("\n", stderr);
  g_clear_pointer (&run->stage, g_free);
}

static void
show_progress (Run *run, JsonObject *event)
{
  const char *stage = skerry_json_get_string (event, "stage") ?: "";
  double fraction = skerry_json_get_double (event, "fraction", -1);

  if (g_strcmp0 (stage, run->stage) != 0)
    {
      end_stage (run);
      run->stage = g_strdup (stage);
      skerry_print_styled (stderr, SKERRY_STYLE_DIM, "%s…     ", stage);
    }
  if (fraction < 0)
    return;
  fputs ("\b\b\b\b", stderr);
  skerry_print_styled (stderr, SKERRY_STYLE_DIM, "%3.0f%%", MIN (fraction, 1) * 100);
}

static const char *
get_profile (Run *run)
{
  return skerry_json_get_string (run->body, "profile") ?: "general";
}

static JsonNode *
send_answer (SkerryCli *cli, const char *profile, const char *host, const char *answer)
{
  g_autofree char *id = g_uri_escape_string (profile, NULL, FALSE);
  g_autofree char *route = g_strconcat ("/profiles/", id, "/hosts", NULL);

  return skerry_cli_call (cli, "POST", route,
                          skerry_json_new ("host", skerry_json_string (host), "answer", skerry_json_string (answer),
                                           NULL));
}

/* Blocks. */
static const char *
ask_on_terminal (Run *run, const char *host)
{
  /* Translators: keep the letters y, a and n. Your language's own “yes” is taken too. */
  g_autofree char *prompt =
      g_strdup_printf (_ ("skerry: The command wants to reach %s. Allow it? [y]es, [a]lways, [N]o:"), host);
  g_autofree char *line = skerry_attachment_ask (run->attachment, prompt);

  if (line != NULL && (g_ascii_strcasecmp (line, "a") == 0 || g_ascii_strcasecmp (line, "always") == 0))
    return "always";
  return line != NULL && rpmatch (line) == 1 ? "once" : "no";
}

/* Blocks. Every connection that waits is an event, and the user is asked once for each host. */
static void
ask_about_host (Run *run, JsonObject *event)
{
  const char *host = skerry_json_get_string (event, "host") ?: "";
  const char *answer = g_hash_table_lookup (run->answers, host);

  if (skerry_json_get_boolean (event, "window", TRUE))
    {
      if (g_hash_table_insert (run->answers, g_strdup (host), ""))
        skerry_print_styled (stderr, SKERRY_STYLE_YELLOW,
                             _ ("skerry: The sandbox asks for %s. Answer in the window, or add it to the profile’s "
                                "allowed hosts.\n"),
                             host);
      return;
    }
  if (answer == NULL)
    answer = ask_on_terminal (run, host);
  g_hash_table_insert (run->answers, g_strdup (host), (gpointer) answer);

  /* The command's own connection is busy with its stream. */
  SkerryCli other = { run->cli->command, .no_start = TRUE };
  G_GNUC_UNUSED g_autoptr (JsonNode) reply = send_answer (&other, get_profile (run), host, answer);

  g_clear_pointer (&other.client, skerry_api_client_free);
}

static void
event_cb (JsonObject *event, gpointer user_data)
{
  Run *run = user_data;
  const char *type = skerry_json_get_string (event, "type") ?: "";

  if (!g_str_equal (type, "progress"))
    end_stage (run);
  if (g_str_equal (type, "started"))
    {
      run->started = TRUE;
      if (run->attachment != NULL)
        skerry_attachment_start (run->attachment);
    }
  else if (g_str_equal (type, "progress") && !run->started && skerry_is_terminal (stderr))
    show_progress (run, event);
  else if (g_str_equal (type, "asking") && run->attachment != NULL)
    ask_about_host (run, event);
  else if (g_str_equal (type, "paused"))
    skerry_print_styled (stderr, SKERRY_STYLE_YELLOW, "skerry: %s\n", skerry_json_get_string (event, "message") ?: "");
}

static gboolean
attach (Run *run, GError **error)
{
  SkerryCli *cli = run->cli;
  g_autoptr (GUnixFDList) far_ends = NULL;

  if (cli->client == NULL && (cli->client = skerry_launch_connect (!cli->no_start, error)) == NULL)
    return FALSE;
  run->attachment = skerry_attachment_new (&far_ends, error);
  json_object_set_boolean_member (run->body, "attach", TRUE);
  return run->attachment != NULL && skerry_api_client_pass (cli->client, far_ends, error);
}

static JsonNode *
attempt (Run *run, GError **error)
{
  g_autoptr (JsonNode) reply = NULL;

  if (run->background || run->cli->json || attach (run, error))
    reply = skerry_cli_stream (run->cli, "POST", run->background ? "/jobs" : "/run", json_object_ref (run->body),
                               event_cb, run, error);
  end_stage (run);
  if (run->attachment != NULL &&
      !skerry_attachment_finish (g_steal_pointer (&run->attachment), &run->stop_signal, reply != NULL ? error : NULL))
    return NULL;
  return g_steal_pointer (&reply);
}

static gboolean
is_turned_on (Run *run)
{
  g_autofree char *id = g_uri_escape_string (get_profile (run), NULL, FALSE);
  g_autofree char *route = g_strconcat ("/profiles/", id, NULL);
  g_autoptr (JsonNode) profile = skerry_cli_stream (run->cli, "GET", route, NULL, NULL, NULL, NULL);

  return skerry_json_get_boolean (skerry_json_as_object (profile), "enabled", FALSE);
}

/* Whether *@error warns that running work would be lost, and the user accepts that. */
static gboolean
agrees_to_replace (Run *run, GError **error)
{
  if (!g_error_matches (*error, SKERRY_API_ERROR, SKERRY_API_CONFLICT) || run->cli->json ||
      skerry_json_get_boolean (run->body, "replace", FALSE) || !is_turned_on (run))
    return FALSE;

  if (!skerry_input_is_person ())
    {
      g_autofree char *warning = g_steal_pointer (&(*error)->message);

      (*error)->message = g_strdup_printf (_ ("%s\n“skerry run --replace” goes ahead all the same."), warning);
      return FALSE;
    }

  skerry_print (stderr, "%s\n", (*error)->message);
  if (!skerry_input_confirm (_ ("Replace it now?")))
    return FALSE;
  json_object_set_boolean_member (run->body, "replace", TRUE);
  g_clear_error (error);
  return TRUE;
}

static void
carry_out (Run *run)
{
  SkerryCli *cli = run->cli;
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonNode) reply = NULL;

  do
    reply = attempt (run, &error);
  while (reply == NULL && !run->started && (skerry_cli_reconnect (cli, &error) || agrees_to_replace (run, &error)));

  JsonObject *outcome = skerry_json_as_object (reply);

  if (reply == NULL)
    {
      skerry_cli_report (cli, error);
      if (!run->background && cli->status != SKERRY_EXIT_USAGE)
        cli->status = STATUS_NOT_RUN;
      return;
    }

  if (!skerry_cli_print_json (cli, reply) && run->background)
    skerry_print (stdout, "%s\n", skerry_json_get_string (outcome, "id"));
  if (!cli->json && skerry_json_get_boolean (outcome, "timedOut", FALSE))
    skerry_print (stderr, "skerry: %s\n", _ ("The command reached its time limit"));
  if (run->background)
    return;

  if (!cli->json)
    skerry_print_waiting_notes (outcome, get_profile (run));
  cli->status =
      run->stop_signal != 0 ? STATUS_SIGNAL_BASE + run->stop_signal : skerry_json_get_int (outcome, "exitCode", 0);
  /* A script must not go on as if the command's files were there. */
  if (cli->status == 0 && skerry_json_get_boolean (outcome, "unsent", FALSE))
    cli->status = STATUS_NOT_RUN;
}

void
skerry_subcommand_run (SkerryCli *cli)
{
  g_autofree char *profile = NULL;
  g_autofree char *project = NULL;
  g_autofree char *timeout = NULL;
  gboolean replace = FALSE;
  g_auto (Choices) choices = { 0 };
  g_autoptr (GHashTable) answers = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Run run = { cli, .answers = answers };
  const GOptionEntry options[] = {
    { "profile", 'p', 0, G_OPTION_ARG_FILENAME, &profile, N_ ("The profile, instead of general"), N_ ("ID") },
    { "project", 'C', 0, G_OPTION_ARG_FILENAME, &project, N_ ("The project, instead of this folder’s repository"),
      N_ ("FOLDER") },
    { "timeout", 't', 0, G_OPTION_ARG_FILENAME, &timeout, N_ ("The time limit, instead of the profile’s; 0 for none"),
      N_ ("SECONDS") },
    { "background", 'b', 0, G_OPTION_ARG_NONE, &run.background, N_ ("Start it as a job, and print the job’s ID") },
    { "replace", 0, 0, G_OPTION_ARG_NONE, &replace, N_ ("Replace an outdated sandbox even if jobs run there") },
    { "hide", 0, 0, G_OPTION_ARG_STRING_ARRAY, &choices.hidden,
      N_ ("From now on, make this file, folder or pattern read as empty"), N_ ("PATH") },
    { "let-in", 0, 0, G_OPTION_ARG_STRING_ARRAY, &choices.let_in,
      N_ ("From now on, let it in although it looks like a secret"), N_ ("PATH") },
    { "copy", 0, 0, G_OPTION_ARG_STRING_ARRAY, &choices.copied,
      N_ ("From now on, copy it both ways, however large it is"), N_ ("PATH") },
    { "leave-out", 0, 0, G_OPTION_ARG_STRING_ARRAY, &choices.left_out, N_ ("From now on, copy it neither way"),
      N_ ("PATH") },
    { "share", 0, 0, G_OPTION_ARG_STRING_ARRAY, &choices.shared,
      N_ ("From now on, mount it read-only, with nothing hidden"), N_ ("FOLDER") },
    { "share-writable", 0, 0, G_OPTION_ARG_STRING_ARRAY, &choices.shared_writable,
      N_ ("From now on, mount it writable, with nothing hidden and no undo"), N_ ("FOLDER") },
    { "reset-choices", 0, 0, G_OPTION_ARG_NONE, &choices.reset,
      N_ ("Forget what those options chose for this project") },
    G_OPTION_ENTRY_NULL,
  };

  cli->options_end_early = TRUE;
  if (!skerry_cli_parse (cli, options, NULL, 0, G_MAXUINT))
    return;
  if (cli->arguments[0] == NULL)
    {
      skerry_cli_fail (cli, SKERRY_EXIT_USAGE, _ ("The command is missing; see “skerry run --help”"));
      return;
    }

  g_autofree char *folder = skerry_cli_dup_folder (project);
  g_autoptr (JsonObject) body =
      skerry_json_new ("argv", skerry_json_strv ((const char *const *) cli->arguments), "project",
                       skerry_json_string (folder), "profile", skerry_json_string (profile), "timeout",
                       skerry_json_string (timeout), "replace", skerry_json_boolean (replace), NULL);

  json_object_set_boolean_member (body, "findProject", project == NULL);
  json_object_set_boolean_member (body, "unattended", cli->json || run.background || !skerry_attachment_can_ask ());
  write_choices (&choices, body);
  run.body = body;
  carry_out (&run);
}

void
skerry_subcommand_allow (SkerryCli *cli)
{
  g_autofree char *profile = NULL;
  gboolean forget = FALSE;
  const GOptionEntry options[] = {
    { "profile", 'p', 0, G_OPTION_ARG_FILENAME, &profile, N_ ("The profile, instead of general"), N_ ("ID") },
    { "forget", 0, 0, G_OPTION_ARG_NONE, &forget, N_ ("Remove the profile’s rule for the host instead") },
    G_OPTION_ENTRY_NULL,
  };

  if (!skerry_cli_parse (cli, options, NULL, 1, 1))
    return;

  g_autoptr (JsonNode) reply = send_answer (cli, profile ?: "general", cli->arguments[0], forget ? "forget" : "always");

  if (reply != NULL)
    skerry_cli_print_json (cli, reply);
}

void
skerry_subcommand_profiles (SkerryCli *cli)
{
  gboolean quiet = FALSE;
  const GOptionEntry options[] = {
    { "quiet", 'q', 0, G_OPTION_ARG_NONE, &quiet, N_ ("Print only the IDs") },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (JsonNode) reply =
      skerry_cli_parse (cli, options, NULL, 0, 0) ? skerry_cli_call (cli, "GET", "/profiles", NULL) : NULL;
  JsonArray *profiles = skerry_json_get_array (skerry_json_as_object (reply), "profiles");

  if (reply == NULL || skerry_cli_print_json (cli, reply))
    return;

  SkerryTable *table = skerry_table_new (quiet ? 1 : 4);

  if (!quiet)
    skerry_table_add_headings (table, _ ("ID"), _ ("NAME"), _ ("STATUS"), _ ("SETTINGS"), NULL);
  for (guint i = 0; i < skerry_json_length (profiles); i++)
    {
      JsonObject *profile = skerry_json_object_at (profiles, i);
      gboolean enabled = skerry_json_get_boolean (profile, "enabled", FALSE);

      skerry_table_add (table, SKERRY_STYLE_PLAIN, skerry_json_get_string (profile, "id"));
      if (quiet)
        continue;
      skerry_table_add (table, SKERRY_STYLE_PLAIN, skerry_json_get_string (profile, "name"));
      skerry_table_add (table, enabled ? SKERRY_STYLE_GREEN : SKERRY_STYLE_DIM,
                        enabled ? C_ ("profile", "on") : C_ ("profile", "off"));
      skerry_table_add (table, SKERRY_STYLE_DIM, skerry_json_get_string (profile, "summary"));
    }
  skerry_table_print (table);
}
