#include "config.h"

#include "cli/subcommands/skerry-script-view.h"

#include "base/skerry-error.h"
#include "cli/io/skerry-input.h"
#include "cli/io/skerry-output.h"

typedef struct
{
  const char *script;
  FILE *stream;
  gboolean has_run; /* Its output has come as events. */
  gboolean line_open;
} View;

static void
print_output (View *view, FILE *stream, const char *text)
{
  if (text == NULL || *text == '\0')
    return;
  skerry_print (stream, "%s", text);
  fflush (stream);
  view->line_open = !g_str_has_suffix (text, "\n");
}

static void
close_line (View *view, FILE *stream)
{
  if (view->line_open)
    print_output (view, stream, "\n");
}

/* Only the output that was asked for goes to the view's stream, and not that of a set-up before a check. */
static void
event_cb (JsonObject *event, gpointer user_data)
{
  View *view = user_data;
  gboolean is_own = g_strcmp0 (skerry_json_get_string (event, "of"), view->script) == 0;
  const char *state = skerry_json_get_string (event, "state");
  FILE *stream = is_own ? view->stream : stderr;

  if (view->stream == NULL)
    return;
  print_output (view, stream, skerry_json_get_string (event, "text"));
  if (state == NULL)
    return;

  close_line (view, stream);
  view->has_run |= is_own && g_str_equal (state, "running");
  if (g_str_equal (state, "running"))
    skerry_print_styled (stderr, SKERRY_STYLE_BOLD, "%s…\n", skerry_json_get_string (event, "message"));
  else if (!is_own)
    skerry_print (stderr, "%s\n", skerry_json_get_string (event, "message"));
}

JsonNode *
skerry_script_view_follow (SkerryCli *cli, const char *name, const char *script, gboolean runs, FILE *stream)
{
  g_autofree char *suffix = g_strconcat ("/", script, NULL);
  g_autofree char *route = skerry_cli_dup_route (cli, name, suffix);
  g_autoptr (GError) error = NULL;
  View view = { script, stream };
  JsonNode *outcome = NULL;

  if (route == NULL)
    return NULL;
  do
    outcome = skerry_cli_stream (cli, runs ? "POST" : "GET", route,
                                 skerry_json_new ("wait", skerry_json_boolean (TRUE), NULL), event_cb, &view, &error);
  while (outcome == NULL && skerry_cli_reconnect (cli, &error));

  if (stream != NULL && !view.has_run)
    print_output (&view, stream, skerry_json_get_string (skerry_json_as_object (outcome), "log"));
  close_line (&view, stream);
  if (outcome == NULL && !skerry_is_cancelled (error))
    skerry_cli_report (cli, error);
  return outcome;
}

void
skerry_script_view_print_outcome (JsonObject *outcome, const char *name, const char *script)
{
  gboolean has_passed = g_strcmp0 (skerry_json_get_string (outcome, "state"), "passed") == 0;
  const char *message = skerry_json_get_string (outcome, "message");
  const char *problem = skerry_json_get_string (outcome, "problem");
  int status = (int) skerry_json_get_int (outcome, "exitCode", 0);
  g_auto (GStrv) hosts = skerry_json_dup_strv (outcome, "refusedHosts");

  if (status != 0)
    /* Translators: %s is “Set-up failed” or “Check failed”. */
    skerry_print_styled (stderr, SKERRY_STYLE_RED, _ ("%s with exit status %d.\n"), message, status);
  else
    skerry_print_styled (stderr, has_passed ? SKERRY_STYLE_GREEN : SKERRY_STYLE_YELLOW, "%s.\n", message);
  if (problem != NULL)
    skerry_print_styled (stderr, SKERRY_STYLE_YELLOW, "%s\n", problem);
  for (char **host = hosts; !has_passed && *host != NULL; host++)
    skerry_print (stderr, _ ("Meanwhile the guard refused %s; “skerry edit %s --allow-host %s” allows it.\n"), *host,
                  name ?: ".", *host);
  if (skerry_json_get_string (outcome, "prompt") != NULL)
    skerry_print (stderr, _ ("“skerry %s %s --fix” hands the log to the agent.\n"), script, name ?: ".");
}

void
skerry_script_view_await_setup (SkerryCli *cli, const char *name)
{
  cli->cancellable = skerry_input_catch_interrupt ();

  g_autoptr (JsonNode) outcome = skerry_script_view_follow (cli, name, "setup", FALSE, cli->json ? NULL : stderr);

  if (outcome != NULL && !cli->json)
    skerry_script_view_print_outcome (skerry_json_as_object (outcome), name, "setup");
  if (outcome != NULL || !g_cancellable_is_cancelled (cli->cancellable))
    return;
  skerry_print (stderr, _ ("Set-up goes on; “skerry setup %s --stop” ends it.\n"), name);
  cli->status = SKERRY_EXIT_INTERRUPTED;
}
