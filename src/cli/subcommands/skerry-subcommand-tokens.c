#include "config.h"

#include "cli/io/skerry-input.h"
#include "cli/io/skerry-output.h"
#include "cli/subcommands/skerry-subcommands.h"

#define MAX_VALUE 16384

typedef struct
{
  char *sandbox;
  char *profile;
  char *user;
  char *kind;
  gboolean writable;
  char *route; /* Of the tokens. */
} Options;

static void
add_rows (SkerryTable *table, JsonArray *tokens, gboolean inherited)
{
  for (guint i = 0; i < skerry_json_length (tokens); i++)
    {
      JsonObject *token = skerry_json_object_at (tokens, i);
      gboolean read_only = skerry_json_get_boolean (token, "readOnly", TRUE);

      skerry_table_add (table, SKERRY_STYLE_PLAIN, skerry_json_get_string (token, "address"));
      skerry_table_add (table, SKERRY_STYLE_PLAIN, skerry_json_get_string (token, "user"));
      skerry_table_add (table, read_only ? SKERRY_STYLE_PLAIN : SKERRY_STYLE_YELLOW,
                        read_only ? _ ("Read-only") : _ ("Can push and publish"));
      skerry_table_add (table, SKERRY_STYLE_DIM, inherited ? _ ("From the profile") : NULL);
    }
}

/* Takes @reply, which may be NULL. */
static void
print_tokens (SkerryCli *cli, JsonNode *reply)
{
  g_autoptr (JsonNode) owned = reply;
  JsonObject *object = skerry_json_as_object (owned);
  JsonArray *own = skerry_json_get_array (object, "tokens");
  JsonArray *inherited = skerry_json_get_array (object, "inherited");

  if (reply == NULL || skerry_cli_print_json (cli, reply))
    return;
  if (skerry_json_length (own) + skerry_json_length (inherited) == 0)
    {
      skerry_print (stderr, "%s\n", _ ("No tokens"));
      return;
    }

  SkerryTable *table = skerry_table_new (4);

  skerry_table_add_headings (table, _ ("ADDRESS"), _ ("USER"), _ ("ACCESS"), "", NULL);
  add_rows (table, own, FALSE);
  add_rows (table, inherited, TRUE);
  skerry_table_print (table);
  if (!skerry_json_get_boolean (object, "inUse", TRUE))
    skerry_print (stderr, "%s\n", _ ("Tokens are added only when the network is guarded."));
}

static JsonObject *
request_new (const Options *options, const char *address)
{
  return skerry_json_new ("address", skerry_json_string (address), "user", skerry_json_string (options->user), "kind",
                          skerry_json_string (options->kind), "readOnly", skerry_json_boolean (!options->writable),
                          NULL);
}

static void
list (SkerryCli *cli, const Options *options, const char *address)
{
  print_tokens (cli, skerry_cli_call (cli, "GET", options->route, NULL));
}

static void
add (SkerryCli *cli, const Options *options, const char *address)
{
  g_autoptr (JsonNode) owner = skerry_cli_call (cli, "GET", options->route, NULL);
  g_autoptr (GError) error = NULL;

  /* So that nobody types a token only to hear that there is no such sandbox. */
  if (owner == NULL)
    return;

  g_autofree char *value =
      skerry_input_is_person () ? skerry_input_ask_secret (_ ("Token:")) : skerry_input_read ("-", MAX_VALUE, &error);

  if (error != NULL)
    {
      skerry_cli_report (cli, error);
      return;
    }

  JsonObject *request = request_new (options, address);

  json_object_set_string_member (request, "value", value ?: "");
  print_tokens (cli, skerry_cli_call (cli, "PUT", options->route, request));
}

static void
remove_token (SkerryCli *cli, const Options *options, const char *address)
{
  print_tokens (cli, skerry_cli_call (cli, "DELETE", options->route, request_new (options, address)));
}

/* Each offer is taken only if it is the one that the user named, or they say yes to it. */
static gboolean
is_wanted (JsonObject *offer, const char *address)
{
  const char *offered = skerry_json_get_string (offer, "address");
  g_autofree char *file = skerry_make_printable (skerry_json_get_string (offer, "foundIn"), TRUE);

  if (address != NULL)
    return g_strcmp0 (address, offered) == 0;
  if (!skerry_input_is_person ())
    {
      /* Translators: a file, and twice an address. */
      skerry_print (stdout, _ ("%s has a token for %s. To use it, add “%s” to this command.\n"), file, offered,
                    offered);
      return FALSE;
    }

  g_autofree char *question = g_strdup_printf (_ ("Allow %s, and send it the token in %s?"), offered, file);

  return skerry_input_confirm (question);
}

static void
import (SkerryCli *cli, const Options *options, const char *address)
{
  g_autofree char *route = g_strconcat (options->route, "/offers", NULL);
  g_autofree char *project = skerry_cli_dup_folder (NULL);
  g_autoptr (JsonNode) reply =
      skerry_cli_call (cli, "GET", route, skerry_json_new ("project", skerry_json_string (project), NULL));
  JsonArray *offers = skerry_json_get_array (skerry_json_as_object (reply), "offers");
  JsonNode *latest = NULL;

  if (reply == NULL || (address == NULL && skerry_cli_print_json (cli, reply)))
    return;

  for (guint i = 0; i < skerry_json_length (offers) && cli->status == SKERRY_EXIT_OK; i++)
    {
      JsonObject *offer = skerry_json_object_at (offers, i);

      if (!is_wanted (offer, address))
        continue;
      json_object_set_string_member (offer, "project", project);
      json_object_set_boolean_member (offer, "readOnly", !options->writable);
      g_clear_pointer (&latest, json_node_unref);
      latest = skerry_cli_call (cli, "PUT", options->route, json_object_ref (offer));
    }

  if (latest == NULL && cli->status == SKERRY_EXIT_OK && address != NULL)
    skerry_cli_fail (cli, SKERRY_EXIT_NOT_FOUND,
                     _ ("The project has no token for that address; see “skerry tokens import”"));
  else if (skerry_json_length (offers) == 0)
    skerry_print (stderr, "%s\n", _ ("The project’s files and remotes have no tokens"));
  print_tokens (cli, latest);
}

static char *
dup_route (SkerryCli *cli, const Options *options)
{
  if (options->profile == NULL)
    return skerry_cli_dup_route (cli, options->sandbox, "/tokens");

  g_autofree char *escaped = g_uri_escape_string (options->profile, NULL, FALSE);

  return g_strdup_printf ("/profiles/%s/tokens", escaped);
}

static void
run (SkerryCli *cli, Options *options)
{
  static const struct
  {
    const char *name;
    guint min_arguments;
    guint max_arguments;
    void (*run) (SkerryCli *cli, const Options *options, const char *address);
  } actions[] = {
    { "list", 0, 0, list }, { "add", 1, 1, add }, { "remove", 1, 1, remove_token }, { "import", 0, 1, import }
  };
  guint n_arguments = MAX (g_strv_length (cli->arguments), 1) - 1;
  gsize i = 0;

  while (i < G_N_ELEMENTS (actions) && !g_str_equal (cli->arguments[0] ?: "list", actions[i].name))
    i++;

  /* No message repeats an argument, since it may be a token. */
  if (i == G_N_ELEMENTS (actions))
    skerry_cli_fail (cli, SKERRY_EXIT_USAGE, _ ("Expected list, add, remove or import; see “skerry tokens --help”"));
  else if (n_arguments < actions[i].min_arguments)
    skerry_cli_fail (cli, SKERRY_EXIT_USAGE, "%s", _ ("A token needs a host, such as github.com."));
  else if (n_arguments > actions[i].max_arguments)
    skerry_cli_fail (cli, SKERRY_EXIT_USAGE,
                     _ ("Too many arguments. A token is read from standard input, since others can see arguments."));
  else if (options->sandbox != NULL && options->profile != NULL)
    skerry_cli_fail (cli, SKERRY_EXIT_USAGE, _ ("Give either --sandbox or --profile"));
  else if ((options->route = dup_route (cli, options)) != NULL)
    actions[i].run (cli, options, n_arguments > 0 ? cli->arguments[1] : NULL);
}

void
skerry_subcommand_tokens (SkerryCli *cli)
{
  Options options = { 0 };
  const GOptionEntry entries[] = {
    { "sandbox", 0, 0, G_OPTION_ARG_FILENAME, &options.sandbox, N_ ("This sandbox’s, instead of this folder’s"),
      N_ ("NAME") },
    { "profile", 'p', 0, G_OPTION_ARG_FILENAME, &options.profile,
      N_ ("This profile’s, for its commands and sandboxes in every project"), N_ ("ID") },
    { "user", 'u', 0, G_OPTION_ARG_FILENAME, &options.user, N_ ("Send the token as this user’s password"),
      N_ ("NAME") },
    { "kind", 0, 0, G_OPTION_ARG_FILENAME, &options.kind, N_ ("How to send it: bearer, basic or plain"), N_ ("KIND") },
    { "writable", 0, 0, G_OPTION_ARG_NONE, &options.writable, N_ ("Also let it push and publish") },
    G_OPTION_ENTRY_NULL,
  };

  if (skerry_cli_parse (cli, entries, NULL, 0, G_MAXUINT))
    run (cli, &options);
  g_free (options.sandbox);
  g_free (options.profile);
  g_free (options.user);
  g_free (options.kind);
  g_free (options.route);
}
