#include "config.h"

#include "cli/io/skerry-output.h"
#include "cli/io/skerry-waiting-notes.h"
#include "cli/subcommands/skerry-budget-output.h"
#include "cli/subcommands/skerry-environment-output.h"
#include "cli/subcommands/skerry-subcommands.h"

static JsonObject *
ask_for_details (void)
{
  return skerry_json_new ("details", skerry_json_boolean (TRUE), NULL);
}

static void
add_status (SkerryTable *table, JsonObject *sandbox)
{
  const char *status = skerry_json_get_string (sandbox, "status");
  gboolean stopped = g_strcmp0 (status, "exited") == 0;
  SkerryStyle style = SKERRY_STYLE_YELLOW;

  if (skerry_json_get_string (sandbox, "problem") != NULL)
    style = SKERRY_STYLE_RED;
  else if (g_strcmp0 (status, "running") == 0)
    style = SKERRY_STYLE_GREEN;
  else if (stopped)
    style = SKERRY_STYLE_DIM;
  skerry_table_add (table, style, stopped ? "stopped" : status);
}

static const char *
describe_agent (JsonObject *sandbox)
{
  JsonObject *agent = skerry_json_get_object (sandbox, "agent");
  const char *activity = skerry_json_get_string (agent, "activity");
  const char *waiting = skerry_describe_wait (skerry_json_get_string (sandbox, "waitingFor"));

  if (agent == NULL || g_strcmp0 (skerry_json_get_string (sandbox, "status"), "running") != 0)
    return "-";
  if (!skerry_json_get_boolean (agent, "ready", FALSE))
    return _ ("starting");
  if (waiting != NULL)
    return waiting;
  if (g_strcmp0 (activity, "working") != 0 &&
      g_strcmp0 (skerry_json_get_string (sandbox, "setupState"), "running") == 0)
    return _ ("setting up");
  return g_strcmp0 (activity, "working") == 0 ? _ ("working") : _ ("idle");
}

/* What the window would show in a banner. */
static void
warn_about_service (SkerryCli *cli)
{
  g_autoptr (JsonNode) reply = skerry_cli_call (cli, "GET", "/service", NULL);
  JsonObject *engine = skerry_json_get_object (skerry_json_as_object (reply), "engine");
  JsonObject *proxy = skerry_json_get_object (skerry_json_as_object (reply), "proxy");
  const char *cause = skerry_json_get_string (engine, "problem");

  if (engine != NULL && g_strcmp0 (skerry_json_get_string (engine, "state"), "ready") != 0)
    skerry_print_styled (stderr, SKERRY_STYLE_YELLOW, _ ("Docker or Podman cannot be reached: %s\n"),
                         cause != NULL ? cause : _ ("neither was found"));
  if (skerry_json_get_string (proxy, "problem") != NULL)
    skerry_print_styled (stderr, SKERRY_STYLE_YELLOW, _ ("%s To use another port, serve with SKERRY_PROXY_PORT=%u.\n"),
                         skerry_json_get_string (proxy, "problem"), (guint) skerry_json_get_int (proxy, "freePort", 0));
}

static void
print_list (JsonArray *sandboxes)
{
  SkerryTable *table = skerry_table_new (5);

  skerry_table_add_headings (table, _ ("NAME"), _ ("STATUS"), _ ("AGENT"), _ ("ID"), _ ("PROJECT"), NULL);
  for (guint i = 0; i < skerry_json_length (sandboxes); i++)
    {
      JsonObject *sandbox = skerry_json_object_at (sandboxes, i);

      skerry_table_add (table, SKERRY_STYLE_PLAIN, skerry_json_get_string (sandbox, "name"));
      add_status (table, sandbox);
      skerry_table_add (table, SKERRY_STYLE_PLAIN, describe_agent (sandbox));
      skerry_table_add (table, SKERRY_STYLE_DIM, skerry_json_get_string (sandbox, "sandboxId"));
      skerry_table_add (table, SKERRY_STYLE_PLAIN, skerry_json_get_string (sandbox, "projectMount"));
    }
  skerry_table_print (table);
}

void
skerry_subcommand_list (SkerryCli *cli)
{
  gboolean quiet = FALSE;
  const GOptionEntry options[] = {
    { "quiet", 'q', 0, G_OPTION_ARG_NONE, &quiet, N_ ("Print only the names") },
    G_OPTION_ENTRY_NULL,
  };

  if (!skerry_cli_parse (cli, options, NULL, 0, 0))
    return;

  g_autoptr (JsonNode) reply = skerry_cli_call (cli, "GET", "/sandboxes", cli->json ? NULL : ask_for_details ());
  JsonArray *sandboxes = skerry_json_as_array (reply);

  if (reply == NULL || skerry_cli_print_json (cli, reply))
    return;

  if (quiet)
    {
      for (guint i = 0; i < skerry_json_length (sandboxes); i++)
        skerry_print (stdout, "%s\n", skerry_json_get_string (skerry_json_object_at (sandboxes, i), "name"));
      return;
    }

  if (skerry_json_length (sandboxes) == 0)
    skerry_print (stderr, "%s\n", _ ("No sandboxes yet. “skerry create” makes one for this folder."));
  else
    print_list (sandboxes);
  warn_about_service (cli);
}

/* Leaves out what is empty. */
static void
add_fact (SkerryTable *table, const char *label, const char *value)
{
  if (value == NULL || *value == '\0')
    return;

  skerry_table_add (table, SKERRY_STYLE_BOLD, label);
  skerry_table_add (table, SKERRY_STYLE_PLAIN, value);
}

static void
take_fact (SkerryTable *table, const char *label, char *value)
{
  add_fact (table, label, value);
  g_free (value);
}

static void
append_item (GString *list, const char *item)
{
  g_string_append_printf (list, "%s%s", list->len > 0 ? ", " : "", item);
}

/* The strings of an array, the IDs of its objects, or an object's members whose value is @wanted or any. */
static char *
join (JsonObject *parent, const char *member, const char *wanted)
{
  JsonArray *array = skerry_json_get_array (parent, member);
  JsonObject *object = skerry_json_get_object (parent, member);
  g_autoptr (GList) names = object != NULL ? json_object_get_members (object) : NULL;
  GString *list = g_string_new (NULL);

  for (guint i = 0; i < skerry_json_length (array); i++)
    {
      const char *text = skerry_json_as_string (json_array_get_element (array, i));
      JsonObject *item = skerry_json_object_at (array, i);

      append_item (list, text ?: skerry_json_get_string (item, "id") ?: skerry_json_get_string (item, "path"));
    }
  for (GList *name = names; name != NULL; name = name->next)
    if (wanted == NULL || g_strcmp0 (skerry_json_get_string (object, name->data), wanted) == 0)
      append_item (list, name->data);
  return g_string_free (list, FALSE);
}

static void
add_settings (SkerryTable *table, JsonObject *spec)
{
  JsonObject *git = skerry_json_get_object (spec, "gitConfig");
  g_auto (GStrv) environment = skerry_describe_environment (spec, NULL);
  double cpus = skerry_json_get_double (spec, "cpus", 0);

  for (char **line = environment; *line != NULL; line += 2)
    add_fact (table, line[0], line[1]);
  take_fact (table, _ ("Providers"), join (spec, "providers", NULL));
  take_fact (table, _ ("Budget"), skerry_describe_budget (skerry_json_get_object (spec, "budget")));
  take_fact (table, _ ("Asks before"), join (spec, "permissions", "ask"));
  take_fact (table, _ ("Denied"), join (spec, "permissions", "deny"));
  take_fact (table, _ ("Hidden files"), join (spec, "hiddenFiles", NULL));
  take_fact (table, _ ("Let in"), join (spec, "letIn", NULL));
  take_fact (table, _ ("Copied"), join (spec, "copy", NULL));
  take_fact (table, _ ("Left out"), join (spec, "leaveOut", NULL));
  take_fact (table, _ ("Shared folders"), join (spec, "sharedFolders", NULL));
  add_fact (table, _ ("Network"), skerry_json_get_string (spec, "network"));
  add_fact (table, _ ("Git"),
            skerry_json_get_boolean (spec, "gitWritable", FALSE) ? _ ("commits come out") : _ ("commits stay inside"));
  add_fact (table, _ ("Git name"), skerry_json_get_string (git, "userName"));
  add_fact (table, _ ("Git email"), skerry_json_get_string (git, "userEmail"));
  take_fact (table, _ ("Memory"),
             g_format_size_full (skerry_json_get_int (spec, "memory", 0), G_FORMAT_SIZE_IEC_UNITS));
  take_fact (table, _ ("CPUs"), cpus > 0 ? g_strdup_printf ("%g", cpus) : NULL);
}

static void
print_info (JsonObject *sandbox)
{
  JsonObject *spec = skerry_json_get_object (sandbox, "spec");
  SkerryTable *table = skerry_table_new (2);

  add_fact (table, _ ("Name"), skerry_json_get_string (sandbox, "name"));
  skerry_table_add (table, SKERRY_STYLE_BOLD, _ ("Status"));
  add_status (table, sandbox);
  add_fact (table, _ ("Problem"), skerry_json_get_string (sandbox, "problem"));
  add_fact (table, _ ("Project"), skerry_json_get_string (sandbox, "projectMount"));
  add_fact (table, _ ("Agent"), describe_agent (sandbox));
  add_fact (table, _ ("Problem"), skerry_json_get_string (skerry_json_get_object (sandbox, "agent"), "problem"));
  for (guint i = 0; i < skerry_json_length (skerry_json_get_array (sandbox, "forwardProblems")); i++)
    add_fact (table, _ ("Problem"),
              json_array_get_string_element (skerry_json_get_array (sandbox, "forwardProblems"), i));
  add_fact (table, _ ("SDK URL"), skerry_json_get_string (sandbox, "proxyUrl"));
  add_fact (table, _ ("Web URL"), skerry_json_get_string (sandbox, "webUrl"));
  add_fact (table, _ ("ID"), skerry_json_get_string (sandbox, "sandboxId"));
  add_fact (table, _ ("Container"), skerry_json_get_string (sandbox, "id"));
  add_fact (table, _ ("Image"), skerry_json_get_string (sandbox, "image"));
  take_fact (table, _ ("Created"), skerry_format_time (skerry_json_get_string (sandbox, "createdAt")));
  take_fact (table, _ ("Updated"), skerry_format_time (skerry_json_get_string (sandbox, "updatedAt")));
  if (!skerry_json_get_boolean (sandbox, "foreign", FALSE))
    add_settings (table, spec);
  skerry_table_print (table);
}

void
skerry_subcommand_info (SkerryCli *cli)
{
  gboolean dockerfile = FALSE;
  gboolean compose = FALSE;
  const GOptionEntry options[] = {
    { "dockerfile", 0, 0, G_OPTION_ARG_NONE, &dockerfile, N_ ("Print its Dockerfile") },
    { "compose", 0, 0, G_OPTION_ARG_NONE, &compose, N_ ("Print a compose file for its containers") },
    G_OPTION_ENTRY_NULL,
  };

  if (!skerry_cli_parse (cli, options, NULL, 0, 1))
    return;
  if (dockerfile + compose + cli->json > 1)
    {
      skerry_cli_fail (cli, SKERRY_EXIT_USAGE, _ ("Give only one of --dockerfile, --compose and --json"));
      return;
    }

  g_autofree char *route = skerry_cli_dup_route (cli, cli->arguments[0], "");
  g_autoptr (JsonNode) reply = route != NULL ? skerry_cli_call (cli, "GET", route, ask_for_details ()) : NULL;
  JsonObject *sandbox = skerry_json_as_object (reply);
  const char *file = skerry_json_get_string (sandbox, dockerfile ? "dockerfile" : "compose");

  if (reply == NULL || skerry_cli_print_json (cli, reply))
    return;

  if (!dockerfile && !compose)
    {
      print_info (sandbox);
      skerry_mention_devcontainer_change (cli, cli->arguments[0]);
      warn_about_service (cli);
    }
  else if (file == NULL)
    skerry_cli_fail (cli, SKERRY_EXIT_NOT_FOUND, _ ("Another program made this sandbox, so Skerry has no such file"));
  else
    skerry_print (stdout, "%s", file);
}
