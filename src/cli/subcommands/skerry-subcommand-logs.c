#include "config.h"

#include "cli/io/skerry-output.h"
#include "cli/subcommands/skerry-subcommands.h"

/* When another core takes over, this many lines are read again to find those written in between. */
#define OVERLAP "10000"

typedef struct
{
  gboolean json;
  gboolean timestamps;
  gboolean resumed;
  char *last_time; /* They sort as text. */
  guint n_printed; /* How many lines had that time. Podman's times are whole seconds, so a time alone does not identify
                      a line. */
  guint n_to_skip;
} Printer;

static gboolean
is_new (Printer *printer, const char *time)
{
  int order = g_strcmp0 (time, printer->last_time);

  if (printer->resumed && order < 0)
    return FALSE;
  if (printer->resumed && order == 0 && printer->n_to_skip > 0)
    {
      printer->n_to_skip--;
      return FALSE;
    }

  printer->resumed = FALSE;
  printer->n_printed = order == 0 ? printer->n_printed + 1 : 1;
  g_free (printer->last_time);
  printer->last_time = g_strdup (time);
  return TRUE;
}

static void
print_lines (Printer *printer, JsonArray *lines)
{
  for (guint i = 0; i < skerry_json_length (lines); i++)
    {
      JsonObject *line = skerry_json_object_at (lines, i);
      const char *time = skerry_json_get_string (line, "time");

      if (!is_new (printer, time))
        continue;

      if (printer->json)
        {
          skerry_print_json (stdout, json_array_get_element (lines, i), FALSE);
          continue;
        }

      if (printer->timestamps)
        {
          g_autofree char *local = skerry_format_timestamp (time);

          skerry_print_styled (stdout, SKERRY_STYLE_DIM, "%s ", local);
        }
      skerry_print (stdout, "%s\n", skerry_json_get_string (line, "message"));
    }
  fflush (stdout);
}

static void
event_cb (JsonObject *event, gpointer printer)
{
  print_lines (printer, skerry_json_get_array (event, "lines"));
}

static JsonObject *
new_body (const char *tail, const char *service)
{
  return skerry_json_new ("tail", skerry_json_string (tail), "service", skerry_json_string (service), NULL);
}

static void
follow_log (SkerryCli *cli, Printer *printer, const char *route, const char *tail, const char *service)
{
  g_autoptr (JsonNode) reply = NULL;
  g_autoptr (GError) error = NULL;

  do
    {
      printer->resumed = printer->last_time != NULL;
      printer->n_to_skip = printer->n_printed;
      reply = skerry_cli_stream (cli, "GET", route, new_body (printer->resumed ? OVERLAP : tail, service), event_cb,
                                 printer, &error);
    }
  while (reply == NULL && skerry_cli_reconnect (cli, &error));

  if (reply == NULL)
    skerry_cli_report (cli, error);
}

/* People write -n20 as they do for tail, and GOption only takes -n 20. */
static void
detach_count (SkerryCli *cli)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  for (char **argument = cli->arguments; *argument != NULL; argument++)
    {
      gboolean attached = g_regex_match_simple ("^-[ft]*n[0-9]+$", *argument, 0, 0);
      gsize length = attached ? strcspn (*argument, "0123456789") : strlen (*argument);
      g_autofree char *head = g_strndup (*argument, length);

      g_strv_builder_add_many (builder, head, attached ? *argument + length : NULL, NULL);
    }
  g_strfreev (cli->arguments);
  cli->arguments = g_strv_builder_end (builder);
}

void
skerry_subcommand_logs (SkerryCli *cli)
{
  Printer printer = { 0 };
  gboolean follow = FALSE;
  g_autofree char *tail = NULL;
  g_autofree char *service = NULL;
  const GOptionEntry options[] = {
    { "follow", 'f', 0, G_OPTION_ARG_NONE, &follow, N_ ("Go on until the container stops") },
    { "tail", 'n', 0, G_OPTION_ARG_FILENAME, &tail, N_ ("Start this many lines from the end, or “all” (100)"),
      N_ ("COUNT") },
    { "timestamps", 't', 0, G_OPTION_ARG_NONE, &printer.timestamps, N_ ("Show each line’s time") },
    { "service", 0, 0, G_OPTION_ARG_FILENAME, &service, N_ ("Show the log of this service, such as postgres"),
      N_ ("SERVICE") },
    G_OPTION_ENTRY_NULL,
  };

  detach_count (cli);
  if (!skerry_cli_parse (cli, options, NULL, 0, 1))
    return;

  g_autofree char *route = skerry_cli_dup_route (cli, cli->arguments[0], "/logs");

  printer.json = cli->json;
  if (route != NULL && follow)
    follow_log (cli, &printer, route, tail, service);
  else if (route != NULL)
    {
      g_autoptr (JsonNode) reply = skerry_cli_call (cli, "GET", route, new_body (tail, service));

      if (reply != NULL && !skerry_cli_print_json (cli, reply))
        print_lines (&printer, skerry_json_as_array (reply));
    }
  g_free (printer.last_time);
}
