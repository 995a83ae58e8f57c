#include "config.h"

#include <math.h>

#include "cli/io/skerry-output.h"
#include "cli/subcommands/skerry-budget-output.h"
#include "cli/subcommands/skerry-subcommands.h"

static void
take_cell (SkerryTable *table, SkerryStyle style, char *cell)
{
  skerry_table_add (table, style, cell);
  g_free (cell);
}

static void
add_figures (SkerryTable *table, SkerryStyle style, double requests, double tokens, double dollars, double unpriced)
{
  take_cell (table, style, skerry_format_count (requests));
  take_cell (table, style, skerry_format_count (tokens));
  take_cell (table, style, skerry_format_cost (dollars, unpriced));
}

static char *
dup_model (JsonObject *object)
{
  return g_strdup_printf ("%s/%s", skerry_json_get_string (object, "provider"),
                          skerry_json_get_string (object, "model"));
}

static void
print_history (JsonArray *history)
{
  const char *members[] = { "requests", "tokens", "dollars", "unpricedTokens" };
  double sums[G_N_ELEMENTS (members)] = { 0 };
  SkerryTable *table = skerry_table_new (6);

  skerry_table_add_headings (table, _ ("DAY"), _ ("SANDBOX"), _ ("MODEL"), _ ("REQUESTS"), _ ("TOKENS"), _ ("COST"),
                             NULL);
  for (guint i = 0; i < skerry_json_length (history); i++)
    {
      JsonObject *row = skerry_json_object_at (history, i);
      double values[G_N_ELEMENTS (members)];

      for (gsize j = 0; j < G_N_ELEMENTS (members); j++)
        {
          values[j] = skerry_json_get_double (row, members[j], 0);
          sums[j] += values[j];
        }
      skerry_table_add (table, SKERRY_STYLE_DIM, skerry_json_get_string (row, "day"));
      skerry_table_add (table, SKERRY_STYLE_PLAIN, skerry_json_get_string (row, "name"));
      take_cell (table, SKERRY_STYLE_PLAIN, dup_model (row));
      add_figures (table, SKERRY_STYLE_PLAIN, values[0], values[1], values[2], values[3]);
    }
  if (skerry_json_length (history) > 1)
    {
      skerry_table_add (table, SKERRY_STYLE_BOLD, _ ("Total"));
      skerry_table_add (table, SKERRY_STYLE_PLAIN, NULL);
      skerry_table_add (table, SKERRY_STYLE_PLAIN, NULL);
      add_figures (table, SKERRY_STYLE_BOLD, sums[0], sums[1], sums[2], sums[3]);
    }
  skerry_table_print (table);
  putchar ('\n');
}

static void
print_standing (SkerryCli *cli, JsonObject *usage)
{
  JsonObject *allowed = skerry_json_get_object (usage, "allowed");
  JsonObject *limit = skerry_json_get_object (usage, "limit");
  double limited = skerry_json_get_double (usage, "limitedTokens", 0);
  double unpriced = skerry_json_get_double (usage, "unpricedTokens", 0);
  SkerryTable *table = skerry_table_new (2);

  skerry_table_add (table, SKERRY_STYLE_BOLD, _ ("Budget"));
  take_cell (table, SKERRY_STYLE_PLAIN, skerry_describe_budget (skerry_json_get_object (usage, "budget")));
  skerry_table_add (table, SKERRY_STYLE_BOLD, _ ("Cost today"));
  take_cell (table, SKERRY_STYLE_PLAIN,
             skerry_format_cost_share (skerry_json_get_double (usage, "dollars", 0),
                                       skerry_json_get_double (allowed, "dollars", INFINITY), unpriced));
  if (limited > 0)
    {
      skerry_table_add (table, SKERRY_STYLE_BOLD, _ ("Tokens with no price"));
      take_cell (table, SKERRY_STYLE_PLAIN,
                 skerry_format_share (limited, skerry_json_get_double (allowed, "tokens", INFINITY),
                                      SKERRY_UNIT_TOKENS));
    }
  skerry_table_print (table);

  skerry_print_limit (limit);
  if (g_strcmp0 (skerry_json_get_string (usage, "state"), "reached") == 0)
    {
      g_autofree char *offer = skerry_describe_offer (limit);
      const char *owner = skerry_json_get_boolean (limit, "all", FALSE) ? "--all" : cli->arguments[0] ?: ".";

      skerry_print (stderr, _ ("“skerry budget %s --add” adds %s for today.\n"), owner, offer);
    }
  else if (skerry_json_get_boolean (usage, "waiting", FALSE))
    skerry_print (stderr, "%s\n", _ ("A sandbox has paused at its own budget; “skerry list” shows which."));
}

static void
suggest_price (JsonArray *history)
{
  for (guint i = skerry_json_length (history); i-- > 0;)
    if (skerry_json_get_double (skerry_json_object_at (history, i), "unpricedTokens", 0) > 0)
      {
        skerry_print (stderr, "%s\n", _ ("Where a price is unknown, “skerry price” sets one for later requests."));
        return;
      }
}

void
skerry_subcommand_usage (SkerryCli *cli)
{
  int days = 1;
  const GOptionEntry options[] = {
    { "days", 'd', 0, G_OPTION_ARG_INT, &days, N_ ("Show this many days, not only today"), N_ ("COUNT") },
    G_OPTION_ENTRY_NULL,
  };

  if (!skerry_cli_parse (cli, options, NULL, 0, 1))
    return;

  g_autofree char *route =
      cli->arguments[0] != NULL ? skerry_cli_dup_route (cli, cli->arguments[0], "/usage") : g_strdup ("/usage");
  g_autoptr (JsonNode) reply =
      route != NULL ? skerry_cli_call (cli, "GET", route, skerry_json_new ("days", skerry_json_int (days), NULL))
                    : NULL;
  JsonArray *history = skerry_json_get_array (skerry_json_as_object (reply), "history");

  if (reply == NULL || skerry_cli_print_json (cli, reply))
    return;

  if (skerry_json_length (history) > 0)
    print_history (history);
  print_standing (cli, skerry_json_as_object (reply));
  suggest_price (history);
}

typedef struct
{
  gboolean all;
  gboolean add;
  gboolean stop;
  char *dollars;
  char *tokens;
} BudgetOptions;

static JsonNode *
call (SkerryCli *cli, const char *method, const char *owner, const char *suffix, JsonObject *body)
{
  g_autofree char *route = g_strconcat (owner, suffix, NULL);

  return skerry_cli_call (cli, method, route, body);
}

static void
stop_turns (SkerryCli *cli, const char *owner)
{
  g_autoptr (JsonNode) reply = call (cli, "POST", owner, "/budget/stop", NULL);

  if (reply != NULL && !skerry_cli_print_json (cli, reply) &&
      !skerry_json_get_boolean (skerry_json_as_object (reply), "stopped", FALSE))
    skerry_print (stderr, "%s\n", _ ("Nothing has paused at a budget."));
}

static void
print_added (JsonObject *added)
{
  const char *members[] = { "dollars", "tokens" };

  if (added != NULL && json_object_get_size (added) == 0)
    skerry_print (stdout, "%s\n", _ ("Nothing was added, since there is no such limit."));
  for (SkerryUnit unit = 0; unit < G_N_ELEMENTS (members); unit++)
    if (skerry_json_get (added, members[unit]) != NULL)
      {
        g_autofree char *amount = skerry_format_amount (skerry_json_get_double (added, members[unit], 0), unit);

        skerry_print (stdout, _ ("Added %s for today.\n"), amount);
      }
}

static gboolean
change_limits (SkerryCli *cli, const char *owner, const BudgetOptions *options)
{
  JsonObject *limits = skerry_json_new ("dollarsPerDay", skerry_json_string (options->dollars), "tokensPerDay",
                                        skerry_json_string (options->tokens), NULL);
  g_autoptr (JsonNode) reply =
      options->all
          ? skerry_cli_call (cli, "PATCH", "/budget", limits)
          : skerry_cli_call (cli, "PATCH", owner, skerry_json_new ("budget", skerry_json_object (limits), NULL));

  return reply != NULL;
}

static void
run_budget (SkerryCli *cli, const BudgetOptions *options)
{
  gboolean has_amount = options->dollars != NULL || options->tokens != NULL;

  if (options->all && cli->arguments[0] != NULL)
    skerry_cli_fail (cli, SKERRY_EXIT_USAGE, _ ("Give a sandbox or --all, not both"));
  else if (options->stop && (options->add || has_amount))
    skerry_cli_fail (cli, SKERRY_EXIT_USAGE, _ ("--stop takes neither --add nor an amount"));
  if (cli->status != SKERRY_EXIT_OK)
    return;

  g_autofree char *owner = options->all ? g_strdup ("") : skerry_cli_dup_route (cli, cli->arguments[0], "");
  g_autoptr (JsonNode) reply = NULL;

  if (owner == NULL)
    return;
  if (options->stop)
    stop_turns (cli, owner);
  else if (options->add)
    reply = call (cli, "POST", owner, "/budget/add",
                  skerry_json_new ("dollars", skerry_json_string (options->dollars), "tokens",
                                   skerry_json_string (options->tokens), NULL));
  else if (!has_amount || change_limits (cli, owner, options))
    reply = call (cli, "GET", owner, "/usage", NULL);

  if (reply == NULL || skerry_cli_print_json (cli, reply))
    return;
  print_added (skerry_json_get_object (skerry_json_as_object (reply), "added"));
  print_standing (cli, skerry_json_as_object (reply));
}

void
skerry_subcommand_budget (SkerryCli *cli)
{
  BudgetOptions given = { 0 };
  const GOptionEntry options[] = {
    { "all", 'a', 0, G_OPTION_ARG_NONE, &given.all, N_ ("The budget for all sandboxes together") },
    { "dollars", 0, 0, G_OPTION_ARG_FILENAME, &given.dollars, N_ ("US dollars a day, or “none”"), N_ ("AMOUNT") },
    { "tokens", 0, 0, G_OPTION_ARG_FILENAME, &given.tokens, N_ ("Tokens a day for models with no known price"),
      N_ ("COUNT") },
    { "add", 0, 0, G_OPTION_ARG_NONE, &given.add, N_ ("Add the amount for today only; by default, half a day’s") },
    { "stop", 0, 0, G_OPTION_ARG_NONE, &given.stop, N_ ("End the turns that have paused at the budget") },
    G_OPTION_ENTRY_NULL,
  };

  if (skerry_cli_parse (cli, options, NULL, 0, 1))
    run_budget (cli, &given);
  g_free (given.dollars);
  g_free (given.tokens);
}

static const char *const price_members[] = { "input", "output", "cacheRead", "cacheWrite" };

static void
print_prices (JsonArray *prices)
{
  if (skerry_json_length (prices) == 0)
    {
      skerry_print (stderr, "%s\n", _ ("You have set no prices, so those of the catalogue apply."));
      return;
    }

  SkerryTable *table = skerry_table_new (1 + G_N_ELEMENTS (price_members));

  skerry_table_add_headings (table, _ ("MODEL"), _ ("INPUT"), _ ("OUTPUT"), _ ("CACHE READ"), _ ("CACHE WRITE"), NULL);
  for (guint i = 0; i < skerry_json_length (prices); i++)
    {
      JsonObject *price = skerry_json_object_at (prices, i);

      take_cell (table, SKERRY_STYLE_PLAIN, dup_model (price));
      for (gsize j = 0; j < G_N_ELEMENTS (price_members); j++)
        {
          double own = skerry_json_get_double (price, price_members[j], -1);

          take_cell (table, own < 0 ? SKERRY_STYLE_DIM : SKERRY_STYLE_PLAIN,
                     skerry_format_price (own < 0 ? skerry_json_get_double (price, "input", 0) : own));
        }
    }
  skerry_table_print (table);
}

static void
run_price (SkerryCli *cli, char **amounts, gboolean removes)
{
  g_auto (GStrv) ids = g_strsplit (cli->arguments[0] ?: "", "/", 2);
  g_autoptr (JsonObject) body = json_object_new ();

  for (gsize i = 0; i < G_N_ELEMENTS (price_members); i++)
    if (amounts[i] != NULL)
      json_object_set_string_member (body, price_members[i], amounts[i]);

  gboolean sets = json_object_get_size (body) > 0;

  if ((sets || removes || cli->arguments[0] != NULL) && (g_strv_length (ids) != 2 || sets == removes))
    {
      skerry_cli_fail (cli, SKERRY_EXIT_USAGE,
                       _ ("Give PROVIDER/MODEL with its --input and --output, or with --remove"));
      return;
    }
  if (sets || removes)
    {
      json_object_set_string_member (body, "provider", ids[0]);
      json_object_set_string_member (body, "model", ids[1]);
    }

  g_autoptr (JsonNode) reply = skerry_cli_call (cli,
                                                removes ? "DELETE"
                                                : sets  ? "PUT"
                                                        : "GET",
                                                "/prices", json_object_ref (body));

  if (reply != NULL && !skerry_cli_print_json (cli, reply) && !removes)
    print_prices (skerry_json_as_array (reply));
}

void
skerry_subcommand_price (SkerryCli *cli)
{
  char *amounts[G_N_ELEMENTS (price_members)] = { NULL };
  gboolean removes = FALSE;
  const GOptionEntry options[] = {
    { "input", 0, 0, G_OPTION_ARG_FILENAME, &amounts[0], N_ ("For a million tokens of input"), N_ ("AMOUNT") },
    { "output", 0, 0, G_OPTION_ARG_FILENAME, &amounts[1], N_ ("For a million of output or reasoning"), N_ ("AMOUNT") },
    { "cache-read", 0, 0, G_OPTION_ARG_FILENAME, &amounts[2], N_ ("For a million read from the cache"), N_ ("AMOUNT") },
    { "cache-write", 0, 0, G_OPTION_ARG_FILENAME, &amounts[3], N_ ("For a million written to it"), N_ ("AMOUNT") },
    { "remove", 0, 0, G_OPTION_ARG_NONE, &removes, N_ ("Go back to the catalogue’s price") },
    G_OPTION_ENTRY_NULL,
  };

  if (skerry_cli_parse (cli, options, NULL, 0, 1))
    run_price (cli, amounts, removes);
  for (gsize i = 0; i < G_N_ELEMENTS (amounts); i++)
    g_free (amounts[i]);
}
