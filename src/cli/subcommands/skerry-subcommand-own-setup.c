#include "config.h"

#include "cli/io/skerry-input.h"
#include "cli/io/skerry-output.h"
#include "cli/subcommands/skerry-subcommands.h"

#define MAX_VALUE 16384

typedef struct
{
  char *sandbox;
  GStrv variables;
  GStrv secrets;
  GStrv headers;
  gboolean token;
  char *token_header;
  gboolean yes;
  char *route; /* Of the sandbox. */
} Options;

void
skerry_subcommand_instructions (SkerryCli *cli)
{
  g_autofree char *route =
      skerry_cli_parse (cli, NULL, NULL, 0, 1) ? skerry_cli_dup_route (cli, cli->arguments[0], "/instructions") : NULL;
  g_autoptr (JsonNode) reply = route != NULL ? skerry_cli_call (cli, "GET", route, NULL) : NULL;
  JsonArray *items = skerry_json_get_array (skerry_json_as_object (reply), "items");

  if (reply == NULL || skerry_cli_print_json (cli, reply))
    return;
  if (skerry_json_length (items) == 0)
    skerry_print (stderr, "%s\n", _ ("No instructions, skills or commands were found"));

  SkerryTable *table = skerry_table_new (3);

  for (guint i = 0; i < skerry_json_length (items); i++)
    {
      JsonObject *item = skerry_json_object_at (items, i);
      gboolean is_used = skerry_json_get_boolean (item, "used", FALSE);

      skerry_table_add (table, SKERRY_STYLE_PLAIN, skerry_json_get_string (item, "path"));
      skerry_table_add (table, is_used ? SKERRY_STYLE_PLAIN : SKERRY_STYLE_YELLOW,
                        is_used ? _ ("Used") : _ ("Not used"));
      skerry_table_add (table, SKERRY_STYLE_DIM, skerry_json_get_string (item, "note"));
    }
  skerry_table_print (table);
  if (skerry_json_get_boolean (skerry_json_as_object (reply), "outdated", FALSE))
    skerry_print (stderr, "%s\n", _ ("Your files have changed. The sandbox gets them when it next starts."));
}

/* Takes @body, which may be NULL. */
static void
call (SkerryCli *cli, const Options *options, const char *method, const char *list, const char *name, JsonObject *body)
{
  g_autofree char *escaped = g_uri_escape_string (name ?: "", NULL, FALSE);
  g_autofree char *route = g_strdup_printf ("%s/%s/%s", options->route, list, escaped);
  g_autoptr (JsonNode) reply = skerry_cli_call (cli, method, route, body);
  JsonArray *servers = skerry_json_as_array (reply);

  if (reply == NULL || skerry_cli_print_json (cli, reply))
    return;
  if (skerry_json_length (servers) == 0)
    {
      skerry_print (stderr, "%s\n", _ ("No MCP servers"));
      return;
    }

  SkerryTable *table = skerry_table_new (3);

  skerry_table_add_headings (table, _ ("NAME"), _ ("STATE"), _ ("COMMAND OR ADDRESS"), NULL);
  for (guint i = 0; i < skerry_json_length (servers); i++)
    {
      JsonObject *server = skerry_json_object_at (servers, i);

      skerry_table_add (table, SKERRY_STYLE_PLAIN, skerry_json_get_string (server, "name"));
      skerry_table_add (table, skerry_json_get_string (server, "error") != NULL ? SKERRY_STYLE_RED : SKERRY_STYLE_PLAIN,
                        skerry_json_get_string (server, "stateLabel"));
      skerry_table_add (table, SKERRY_STYLE_DIM,
                        skerry_json_get_string (server, "target") ?: _ ("From the agent’s own configuration"));
    }
  skerry_table_print (table);
  for (guint i = 0; i < skerry_json_length (servers); i++)
    {
      JsonObject *server = skerry_json_object_at (servers, i);

      if (skerry_json_get_string (server, "error") != NULL)
        skerry_print (stdout, "\n%s: %s\n", skerry_json_get_string (server, "name"),
                      skerry_json_get_string (server, "error"));
    }
}

/* From a prompt, or else the next line of standard input. */
static gboolean
read_secret (SkerryCli *cli, JsonObject *object, const char *member, const char *title)
{
  g_autofree char *prompt = g_strconcat (title, ":", NULL);
  g_autofree char *value = skerry_input_is_person () ? skerry_input_ask_secret (prompt) : g_malloc0 (MAX_VALUE + 2);

  if (!skerry_input_is_person () && fgets (value, MAX_VALUE + 2, stdin) == NULL)
    *value = '\0';
  if (value == NULL || *g_strstrip (value) == '\0' || strlen (value) > MAX_VALUE || !g_utf8_validate (value, -1, NULL))
    return skerry_cli_fail (cli, SKERRY_EXIT_USAGE, _ ("%s needs a value: one line of text, on standard input"), title);
  json_object_set_string_member (object, member, value);
  return TRUE;
}

static gboolean
read_secrets (SkerryCli *cli, JsonObject *body, gboolean token, GStrv names)
{
  JsonObject *secrets = json_object_new ();

  json_object_set_object_member (body, "secrets", secrets);
  if (token && !read_secret (cli, body, "token", _ ("Token")))
    return FALSE;
  for (guint i = 0; names != NULL && names[i] != NULL; i++)
    if (strchr (names[i], '=') != NULL)
      return skerry_cli_fail (cli, SKERRY_EXIT_USAGE, _ ("--secret takes only a name, since others can see arguments"));
    else if (!read_secret (cli, secrets, names[i], names[i]))
      return FALSE;
  return TRUE;
}

static gboolean
read_pairs (SkerryCli *cli, JsonObject *body, const char *member, GStrv pairs, const char *separator)
{
  JsonObject *object = json_object_new ();

  json_object_set_object_member (body, member, object);
  for (guint i = 0; pairs != NULL && pairs[i] != NULL; i++)
    {
      g_auto (GStrv) parts = g_strsplit (pairs[i], separator, 2);

      if (g_strv_length (parts) != 2)
        return skerry_cli_fail (cli, SKERRY_EXIT_USAGE, _ ("Expected a name, “%s” and a value"), separator);
      json_object_set_string_member (object, parts[0], parts[1]);
    }
  return TRUE;
}

static void
add (SkerryCli *cli, const Options *options, GStrv arguments)
{
  g_autoptr (JsonObject) body = json_object_new ();
  GStrv target = arguments + 1 + (g_str_equal (arguments[1], "--") && arguments[2] != NULL);

  if (target[1] == NULL && g_regex_match_simple ("^[a-z]+://", target[0], G_REGEX_RAW, 0))
    json_object_set_string_member (body, "url", target[0]);
  else
    json_object_set_member (body, "command", skerry_json_strv ((const char *const *) target));
  if (options->token_header != NULL)
    json_object_set_string_member (body, "tokenHeader", options->token_header);
  if (read_pairs (cli, body, "env", options->variables, "=") &&
      read_pairs (cli, body, "headers", options->headers, ":") &&
      read_secrets (cli, body, options->token || options->token_header != NULL, options->secrets))
    call (cli, options, "PUT", "mcp-servers", arguments[0], g_steal_pointer (&body));
}

static JsonNode *
fetch_offers (SkerryCli *cli, const Options *options)
{
  g_autofree char *route = g_strconcat (options->route, "/mcp-offers", NULL);

  return skerry_cli_call (cli, "GET", route, NULL);
}

static gboolean
is_imported (JsonObject *offer)
{
  return g_strcmp0 (skerry_json_get_string (offer, "state"), "imported") == 0;
}

static void
list (SkerryCli *cli, const Options *options, GStrv arguments)
{
  call (cli, options, "GET", "mcp-servers", NULL, NULL);

  g_autoptr (JsonNode) reply = cli->status == SKERRY_EXIT_OK && !cli->json ? fetch_offers (cli, options) : NULL;
  JsonArray *offers = skerry_json_get_array (skerry_json_as_object (reply), "offers");
  guint count = 0;

  for (guint i = 0; i < skerry_json_length (offers); i++)
    count += !is_imported (skerry_json_object_at (offers, i));
  if (count > 0)
    skerry_print (stderr,
                  ngettext ("%u server is new or has changed; see “skerry mcp-servers import”\n",
                            "%u servers are new or have changed; see “skerry mcp-servers import”\n", count),
                  count);
}

static void
print_offer (FILE *stream, JsonObject *offer)
{
  g_auto (GStrv) terms = skerry_json_dup_strv (offer, "terms");
  g_auto (GStrv) details = g_strsplit (skerry_json_get_string (offer, "details"), "\n", -1);

  /* Translators: an MCP server's name, and a file. */
  skerry_print_styled (stream, SKERRY_STYLE_BOLD, _ ("“%s” in %s"), skerry_json_get_string (offer, "name"),
                       skerry_json_get_string (offer, "source"));
  skerry_print (stream, " (%s)\n", skerry_json_get_string (offer, "offer"));
  for (char **line = details; *line != NULL; line++)
    skerry_print (stream, "    %s\n", *line);
  for (char **term = terms; *term != NULL; term++)
    skerry_print (stream, "  %s\n", *term);
}

static void
take_offer (SkerryCli *cli, const Options *options, JsonObject *offer)
{
  g_autoptr (JsonObject) body = json_object_new ();

  if (read_secrets (cli, body, options->token || skerry_json_get_boolean (offer, "wantsToken", FALSE),
                    options->secrets))
    call (cli, options, "POST", "mcp-offers", skerry_json_get_string (offer, "offer"), g_steal_pointer (&body));
}

static void
import_named (SkerryCli *cli, const Options *options, JsonArray *offers, const char *name)
{
  JsonObject *found = NULL;
  guint count = 0;

  for (guint i = 0; i < skerry_json_length (offers); i++)
    {
      JsonObject *offer = skerry_json_object_at (offers, i);

      if (!g_str_equal (skerry_json_get_string (offer, "name"), name) &&
          !g_str_equal (skerry_json_get_string (offer, "offer"), name))
        continue;
      print_offer (stderr, offer);
      found = offer;
      count++;
    }

  if (count == 0)
    skerry_cli_fail (cli, SKERRY_EXIT_NOT_FOUND, _ ("No such server can be imported; see “skerry mcp-servers import”"));
  else if (count > 1)
    skerry_cli_fail (cli, SKERRY_EXIT_USAGE, _ ("Several servers have that name. Give the ID in brackets."));
  else if (!options->yes && !skerry_input_is_person ())
    skerry_cli_fail (cli, SKERRY_EXIT_USAGE, _ ("To agree to that, add --yes"));
  else if (options->yes || skerry_input_confirm (_ ("Import it?")))
    take_offer (cli, options, found);
}

static void
import (SkerryCli *cli, const Options *options, GStrv arguments)
{
  g_autoptr (JsonNode) reply = fetch_offers (cli, options);
  JsonArray *offers = skerry_json_get_array (skerry_json_as_object (reply), "offers");
  g_auto (GStrv) problems = skerry_json_dup_strv (skerry_json_as_object (reply), "problems");
  guint count = 0;

  if (reply != NULL && arguments[0] != NULL)
    import_named (cli, options, offers, arguments[0]);
  if (reply == NULL || arguments[0] != NULL || skerry_cli_print_json (cli, reply))
    return;

  for (char **problem = problems; *problem != NULL; problem++)
    skerry_print (stderr, "%s\n", *problem);
  for (guint i = 0; i < skerry_json_length (offers) && cli->status == SKERRY_EXIT_OK; i++)
    {
      JsonObject *offer = skerry_json_object_at (offers, i);

      if (is_imported (offer))
        continue;
      count++;
      print_offer (stdout, offer);
      fflush (stdout);
      if (skerry_input_is_person () && skerry_input_confirm (_ ("Import it?")))
        take_offer (cli, options, offer);
    }
  if (count == 0)
    skerry_print (stderr, "%s\n", _ ("No new MCP servers were found"));
  else if (!skerry_input_is_person ())
    skerry_print (stderr, "%s\n", _ ("To import one, add its name and --yes to this command"));
}

static void
turn (SkerryCli *cli, const Options *options, GStrv arguments)
{
  call (cli, options, "PATCH", "mcp-servers", arguments[0],
        skerry_json_new ("enabled", skerry_json_boolean (g_str_equal (cli->arguments[0], "on")), NULL));
}

static void
remove_server (SkerryCli *cli, const Options *options, GStrv arguments)
{
  call (cli, options, "DELETE", "mcp-servers", arguments[0], NULL);
}

static void
run (SkerryCli *cli, Options *options)
{
  static const struct
  {
    const char *name;
    guint min_arguments;
    guint max_arguments;
    void (*run) (SkerryCli *cli, const Options *options, GStrv arguments);
  } actions[] = {
    { "list", 0, 0, list }, { "add", 2, G_MAXUINT, add }, { "import", 0, 1, import },
    { "on", 1, 1, turn },   { "off", 1, 1, turn },        { "remove", 1, 1, remove_server },
  };
  GStrv arguments = cli->arguments + (cli->arguments[0] != NULL);
  gsize i = 0;

  while (i < G_N_ELEMENTS (actions) && !g_str_equal (cli->arguments[0] ?: "list", actions[i].name))
    i++;

  if (i == G_N_ELEMENTS (actions) || g_strv_length (arguments) < actions[i].min_arguments ||
      g_strv_length (arguments) > actions[i].max_arguments)
    skerry_cli_fail (
        cli, SKERRY_EXIT_USAGE,
        _ ("Expected list, import, or add, on, off or remove with a name; see “skerry mcp-servers --help”"));
  else if ((options->route = skerry_cli_dup_route (cli, options->sandbox, "")) != NULL)
    actions[i].run (cli, options, arguments);
}

void
skerry_subcommand_mcp_servers (SkerryCli *cli)
{
  Options options = { 0 };
  const GOptionEntry entries[] = {
    { "sandbox", 0, 0, G_OPTION_ARG_FILENAME, &options.sandbox, N_ ("This sandbox’s, instead of this folder’s"),
      N_ ("NAME") },
    { "env", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.variables, N_ ("A variable for its command"),
      N_ ("NAME=VALUE") },
    { "secret", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.secrets,
      N_ ("Ask for a sensitive variable, which the agent can read"), N_ ("NAME") },
    { "header", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.headers, N_ ("A header for its address"),
      N_ ("NAME:VALUE") },
    { "token", 0, 0, G_OPTION_ARG_NONE, &options.token, N_ ("Ask for a token, which stays outside") },
    { "token-header", 0, 0, G_OPTION_ARG_FILENAME, &options.token_header,
      N_ ("The same, for another header than Authorization"), N_ ("NAME") },
    { "yes", 'y', 0, G_OPTION_ARG_NONE, &options.yes, N_ ("Import the named server without asking") },
    G_OPTION_ENTRY_NULL,
  };

  if (skerry_cli_parse (cli, entries, NULL, 0, G_MAXUINT))
    run (cli, &options);
  g_free (options.sandbox);
  g_strfreev (options.variables);
  g_strfreev (options.secrets);
  g_strfreev (options.headers);
  g_free (options.token_header);
  g_free (options.route);
}
