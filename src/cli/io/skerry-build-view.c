#include "config.h"

#include "cli/io/skerry-build-view.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/io/skerry-output.h"

#define BAR_WIDTH 20
#define LOG_KEPT 2048

typedef struct
{
  gboolean verbose;
  gboolean live;
  char *stage;
  double fraction;
  GString *log_end;
} View;

static guint
get_columns (void)
{
  struct winsize size = { 0 };

  return ioctl (STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

static void
draw (View *view)
{
  g_autoptr (GString) line = g_string_new (NULL);
  g_autofree char *log = g_strchomp (g_strdup (view->log_end->str));
  char *last_break = strrchr (log, '\n');

  if (view->fraction >= 0)
    {
      for (int i = 0; i < BAR_WIDTH; i++)
        g_string_append (line, i < view->fraction * BAR_WIDTH ? "█" : "░");
      g_string_append_printf (line, " %3.0f%% ", view->fraction * 100);
    }
  g_string_append_printf (line, "%s  %s", view->stage != NULL ? view->stage : "",
                          g_strchug (last_break != NULL ? last_break + 1 : log));

  g_autofree char *printable = skerry_make_printable (g_strdelimit (line->str, "\t\r", ' '), TRUE);

  skerry_fit_to_width (printable, get_columns () - 1);
  fprintf (stderr, "\r%s\033[K", printable);
}

static void
event_cb (JsonObject *event, gpointer user_data)
{
  View *view = user_data;
  const char *text = skerry_json_get_string (event, "text");
  const char *stage = skerry_json_get_string (event, "stage");

  /* A verbose view has it in the log. */
  if (g_strcmp0 (skerry_json_get_string (event, "type"), "notice") == 0 && !view->verbose)
    {
      if (view->live)
        fputs ("\r\033[K", stderr);
      skerry_print (stderr, "%s\n", skerry_json_get_string (event, "message") ?: "");
    }
  else if (text != NULL)
    {
      g_string_append (view->log_end, text);
      if (view->log_end->len > LOG_KEPT)
        g_string_erase (view->log_end, 0, view->log_end->len - LOG_KEPT);
      if (view->verbose)
        skerry_print (stderr, "%s", text);
    }
  else if (stage != NULL)
    {
      if (view->verbose && g_strcmp0 (stage, view->stage) != 0)
        skerry_print_styled (stderr, SKERRY_STYLE_BOLD, "%s\n", stage);
      g_free (view->stage);
      view->stage = g_strdup (stage);
      view->fraction = skerry_json_get_double (event, "fraction", -1);
    }

  if (view->live)
    draw (view);
}

static void
print_log_end (GString *log_end)
{
  const char *first_break = strchr (log_end->str, '\n');
  const char *start = log_end->len == LOG_KEPT && first_break != NULL ? first_break + 1 : log_end->str;

  if (*start != '\0')
    skerry_print_styled (stderr, SKERRY_STYLE_DIM, "%s%s", start, g_str_has_suffix (start, "\n") ? "" : "\n");
}

JsonNode *
skerry_call_with_progress (SkerryCli *cli, const char *method, const char *path, JsonObject *body, gboolean verbose)
{
  g_autoptr (GString) log_end = g_string_new (NULL);
  g_autoptr (GError) error = NULL;
  View view = { verbose, !verbose && skerry_is_terminal (stderr), NULL, -1, log_end };
  JsonNode *reply = skerry_cli_stream (cli, method, path, body, event_cb, &view, &error);

  g_free (view.stage);
  if (view.live)
    fputs ("\r\033[K", stderr);
  if (reply != NULL)
    return reply;

  if (!verbose && !cli->json)
    print_log_end (log_end);
  skerry_cli_report (cli, error);
  if (!cli->json && g_error_matches (error, SKERRY_API_ERROR, SKERRY_API_NO_KEYRING))
    skerry_print (stderr, "%s\n", _ ("With --hold-keys, Skerry keeps keys in memory until it quits."));
  return NULL;
}
