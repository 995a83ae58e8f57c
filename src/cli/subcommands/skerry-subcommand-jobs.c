#include "config.h"

#include "cli/io/skerry-output.h"
#include "cli/io/skerry-waiting-notes.h"
#include "cli/subcommands/skerry-subcommands.h"

#define TITLE_COLUMNS 60

typedef struct
{
  char *profile;
  char *page;
  gboolean running;
  gboolean finished;
  gboolean quiet;
  gboolean follow;
} Options;

static const struct
{
  const char *word;
  const char *label;
  SkerryStyle style;
} statuses[] = {
  { "running", N_ ("running"), SKERRY_STYLE_CYAN },      { "succeeded", N_ ("succeeded"), SKERRY_STYLE_GREEN },
  { "failed", N_ ("failed"), SKERRY_STYLE_RED },         { "timed_out", N_ ("timed out"), SKERRY_STYLE_YELLOW },
  { "cancelled", N_ ("cancelled"), SKERRY_STYLE_PLAIN }, { "lost", N_ ("lost"), SKERRY_STYLE_YELLOW },
};

static void
add_status (SkerryTable *table, JsonObject *job)
{
  gsize i = 0;

  while (i + 1 < G_N_ELEMENTS (statuses) && g_strcmp0 (statuses[i].word, skerry_json_get_string (job, "status")) != 0)
    i++;
  skerry_table_add (table, statuses[i].style, _ (statuses[i].label));
}

static void
list (SkerryCli *cli, const Options *options)
{
  const char *status = options->running == options->finished ? NULL : options->running ? "running" : "finished";
  g_autoptr (JsonNode) reply = skerry_cli_call (cli, "GET", "/jobs",
                                                skerry_json_new ("status", skerry_json_string (status), "profile",
                                                                 skerry_json_string (options->profile), "page",
                                                                 skerry_json_string (options->page), NULL));
  JsonArray *jobs = skerry_json_get_array (skerry_json_as_object (reply), "jobs");

  if (reply == NULL || skerry_cli_print_json (cli, reply))
    return;

  SkerryTable *table = skerry_table_new (options->quiet ? 1 : 5);

  if (!options->quiet)
    skerry_table_add_headings (table, _ ("ID"), _ ("STATUS"), _ ("PROFILE"), _ ("STARTED"), _ ("COMMAND"), NULL);
  for (guint i = 0; i < skerry_json_length (jobs); i++)
    {
      JsonObject *job = skerry_json_object_at (jobs, i);
      g_autofree char *started = skerry_format_time (skerry_json_get_string (job, "startedAt"));
      g_autofree char *title = g_strdup (skerry_json_get_string (job, "title"));

      skerry_table_add (table, SKERRY_STYLE_PLAIN, skerry_json_get_string (job, "id"));
      if (options->quiet)
        continue;
      skerry_fit_to_width (title, TITLE_COLUMNS);
      add_status (table, job);
      skerry_table_add (table, SKERRY_STYLE_PLAIN, skerry_json_get_string (job, "profile"));
      skerry_table_add (table, SKERRY_STYLE_DIM, started);
      skerry_table_add (table, SKERRY_STYLE_PLAIN, title);
    }
  skerry_table_print (table);
}

static void
add_fact (SkerryTable *table, const char *label, const char *value)
{
  if (value == NULL)
    return;
  skerry_table_add (table, SKERRY_STYLE_DIM, label);
  skerry_table_add (table, SKERRY_STYLE_PLAIN, value);
}

static void
add_time (SkerryTable *table, const char *label, const char *time)
{
  g_autofree char *text = time != NULL ? skerry_format_time (time) : NULL;

  add_fact (table, label, text);
}

static void
print_facts (JsonObject *job, JsonArray *ports)
{
  SkerryTable *table = skerry_table_new (2);
  gint64 code = skerry_json_get_int (job, "exitCode", -1);
  g_autofree char *exit_status = code >= 0 ? g_strdup_printf ("%d", (int) code) : NULL;

  add_fact (table, _ ("Command"), skerry_json_get_string (job, "title"));
  skerry_table_add (table, SKERRY_STYLE_DIM, _ ("Status"));
  add_status (table, job);
  add_fact (table, _ ("Exit status"), exit_status);
  add_fact (table, _ ("Profile"), skerry_json_get_string (job, "profile"));
  add_fact (table, _ ("Project"), skerry_json_get_string (job, "project"));
  add_time (table, _ ("Started"), skerry_json_get_string (job, "startedAt"));
  add_time (table, _ ("Ended"), skerry_json_get_string (job, "endedAt"));
  for (guint i = 0; i < skerry_json_length (ports); i++)
    add_fact (table, _ ("Preview"), skerry_json_get_string (skerry_json_object_at (ports, i), "previewUrl"));
  skerry_table_print (table);
}

static void
print_output (JsonObject *piece, gpointer user_data)
{
  gint64 *offset = user_data;

  if (skerry_json_get_int (piece, "outputStart", 0) > *offset)
    skerry_print_styled (stderr, SKERRY_STYLE_DIM, "%s\n", _ ("[Earlier output was dropped]"));
  skerry_print (stdout, "%s", skerry_json_get_string (piece, "output") ?: skerry_json_get_string (piece, "text") ?: "");
  fflush (stdout);
  *offset = skerry_json_get_int (piece, "outputEnd", 0);
}

static char *
dup_route (const char *id, const char *suffix)
{
  g_autofree char *escaped = g_uri_escape_string (id, NULL, FALSE);

  return g_strconcat ("/jobs/", escaped, suffix, NULL);
}

static void
show (SkerryCli *cli, const char *id, const Options *options)
{
  g_autofree char *route = dup_route (id, "");
  g_autoptr (JsonNode) reply = skerry_cli_call (cli, "GET", route, NULL);
  JsonObject *job = skerry_json_as_object (reply);
  gint64 offset = 0;

  if (reply == NULL || skerry_cli_print_json (cli, reply))
    return;

  g_autofree char *ports_route = dup_route (id, "/ports");
  g_autoptr (JsonNode) ports = !options->quiet ? skerry_cli_call (cli, "GET", ports_route, NULL) : NULL;

  if (!options->quiet)
    print_facts (job, skerry_json_as_array (ports));
  if (!options->quiet && skerry_json_get_int (job, "outputEnd", 0) > 0)
    putchar ('\n');
  print_output (job, &offset);
  skerry_print_waiting_notes (job, skerry_json_get_string (job, "profile"));
}

static void
skip_output (JsonObject *piece, gpointer user_data)
{
}

static void
follow (SkerryCli *cli, const char *id)
{
  g_autofree char *route = dup_route (id, "");
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonNode) reply = NULL;
  gint64 offset = 0;

  do
    reply = skerry_cli_stream (cli, "GET", route, skerry_json_new ("offset", skerry_json_int (offset), NULL),
                               cli->json ? skip_output : print_output, &offset, &error);
  while (reply == NULL && skerry_cli_reconnect (cli, &error));

  JsonObject *job = skerry_json_as_object (reply);

  if (reply == NULL)
    {
      skerry_cli_report (cli, error);
      return;
    }

  if (cli->json)
    show (cli, id, &(Options){ 0 });
  else
    {
      print_output (job, &offset);
      skerry_print_waiting_notes (job, skerry_json_get_string (job, "profile"));
    }
  cli->status = skerry_json_get_int (job, "exitCode", SKERRY_EXIT_FAILED);
  if (cli->status == 0 && skerry_json_get_boolean (job, "unsent", FALSE))
    cli->status = SKERRY_EXIT_FAILED;
}

static void
cancel (SkerryCli *cli, const char *id)
{
  g_autofree char *route = dup_route (id, "/cancel");
  g_autoptr (JsonNode) reply = skerry_cli_call (cli, "POST", route, NULL);
  const char *status = skerry_json_get_string (skerry_json_as_object (reply), "status");

  if (reply == NULL || skerry_cli_print_json (cli, reply) || g_strcmp0 (status, "cancelled") == 0)
    return;
  if (g_strcmp0 (status, "running") == 0)
    skerry_cli_fail (cli, SKERRY_EXIT_UNAVAILABLE, _ ("The job %s is cancelled as soon as its sandbox answers"), id);
  else
    skerry_print (stderr, _ ("The job %s had ended already.\n"), id);
}

static void
purge (SkerryCli *cli)
{
  g_autoptr (JsonNode) reply = skerry_cli_call (cli, "DELETE", "/jobs", NULL);
  guint count = skerry_json_get_int (skerry_json_as_object (reply), "purged", 0);

  if (reply != NULL && !skerry_cli_print_json (cli, reply))
    skerry_print (stdout, ngettext ("Deleted %u finished job\n", "Deleted %u finished jobs\n", count), count);
}

static void
dispatch (SkerryCli *cli, const Options *options)
{
  const char *action = cli->arguments[0] ?: "list";
  char **ids = cli->arguments + (cli->arguments[0] != NULL);
  guint count = g_strv_length (ids);
  gboolean has_ids = count > 0 && !g_strv_contains ((const char *const *) ids, "");

  if (g_str_equal (action, "list") && count == 0)
    list (cli, options);
  else if (g_str_equal (action, "purge") && count == 0)
    purge (cli);
  else if (g_str_equal (action, "show") && has_ids && count == 1 && options->follow)
    follow (cli, ids[0]);
  else if (g_str_equal (action, "show") && has_ids && count == 1)
    show (cli, ids[0], options);
  else if (g_str_equal (action, "cancel") && has_ids)
    for (; *ids != NULL; ids++)
      cancel (cli, *ids);
  else
    skerry_cli_fail (cli, SKERRY_EXIT_USAGE,
                     _ ("Expected “list”, “show ID”, “cancel ID…” or “purge”; see “skerry jobs --help”"));
}

void
skerry_subcommand_jobs (SkerryCli *cli)
{
  Options chosen = { 0 };
  const GOptionEntry options[] = {
    { "running", 0, 0, G_OPTION_ARG_NONE, &chosen.running, N_ ("List the jobs that run") },
    { "finished", 0, 0, G_OPTION_ARG_NONE, &chosen.finished, N_ ("List the jobs that have ended") },
    { "profile", 'p', 0, G_OPTION_ARG_FILENAME, &chosen.profile, N_ ("List this profile’s jobs"), N_ ("ID") },
    { "page", 0, 0, G_OPTION_ARG_FILENAME, &chosen.page, N_ ("List one page of 20"), N_ ("NUMBER") },
    { "quiet", 'q', 0, G_OPTION_ARG_NONE, &chosen.quiet, N_ ("List only the IDs, or show only the output") },
    { "follow", 'f', 0, G_OPTION_ARG_NONE, &chosen.follow,
      N_ ("Show the output as it comes, and exit as the job does") },
    G_OPTION_ENTRY_NULL,
  };

  if (skerry_cli_parse (cli, options, NULL, 0, G_MAXUINT))
    dispatch (cli, &chosen);
  g_free (chosen.profile);
  g_free (chosen.page);
}
