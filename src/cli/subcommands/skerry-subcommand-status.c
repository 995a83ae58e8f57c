#include "config.h"

#include "cli/io/skerry-output.h"
#include "cli/subcommands/skerry-subcommands.h"

/* How much of an entry's text is printed. */
#define MAX_LINES 20

static const struct
{
  const char *name;
  const char *title;
  SkerryStyle style;
} sections[] = {
  { "needs-you", NC_ ("inbox", "Needs You"), SKERRY_STYLE_YELLOW },
  { "failed", NC_ ("inbox", "Failed"), SKERRY_STYLE_RED },
  { "finished", NC_ ("inbox", "Finished"), SKERRY_STYLE_GREEN },
  { "working", NC_ ("inbox", "Working"), SKERRY_STYLE_CYAN },
};

/* Every line is indented, so that what an agent wrote cannot pass for an entry of its own. */
static void
print_lines (SkerryStyle style, const char *text)
{
  g_auto (GStrv) lines = g_strsplit (text ?: "", "\n", -1);
  guint count = g_strv_length (lines);

  for (guint i = 0; i < MIN (count, MAX_LINES); i++)
    {
      g_autofree char *line = skerry_make_printable (lines[i], TRUE);

      skerry_print_styled (stdout, style, "    %s\n", line);
    }
  if (count > MAX_LINES)
    {
      g_autofree char *rest = g_strdup_printf (ngettext ("%u more line, which --json has",
                                                         "%u more lines, which --json has", count - MAX_LINES),
                                               count - MAX_LINES);

      skerry_print_styled (stdout, SKERRY_STYLE_DIM, "    … %s\n", rest);
    }
}

static void
print_entry (JsonObject *entry)
{
  g_autofree char *name =
      g_strjoin (" · ", skerry_json_get_string (entry, "place"), skerry_json_get_string (entry, "topic"), NULL);
  g_autofree char *heading = skerry_make_printable (name, TRUE);
  g_autofree char *title = skerry_make_printable (skerry_json_get_string (entry, "title") ?: "", TRUE);
  const char *words = skerry_json_get_string (entry, "lastWords");
  const char *job = skerry_json_get_string (entry, "jobId");
  g_autofree char *quote = words != NULL ? g_strdup_printf (_ ("“%s”"), words) : NULL;
  g_autofree char *facts = g_strjoin (" · ", skerry_json_get_string (entry, "summary"),
                                      job ?: skerry_json_get_string (entry, "sessionId"), NULL);

  skerry_print_styled (stdout, SKERRY_STYLE_BOLD, "  %s", heading);
  skerry_print (stdout, ": %s\n", title);
  print_lines (SKERRY_STYLE_PLAIN, skerry_json_get_string (entry, "text"));
  print_lines (SKERRY_STYLE_PLAIN, quote);
  print_lines (SKERRY_STYLE_DIM, facts);
}

static void
print_inbox (JsonObject *inbox)
{
  JsonArray *entries = skerry_json_get_array (inbox, "entries");
  const char *cost = skerry_json_get_string (skerry_json_get_object (inbox, "usage"), "summary");

  for (gsize i = 0; i < G_N_ELEMENTS (sections); i++)
    {
      guint count = 0;

      for (guint j = 0; j < skerry_json_length (entries); j++)
        {
          JsonObject *entry = skerry_json_object_at (entries, j);

          if (g_strcmp0 (skerry_json_get_string (entry, "section"), sections[i].name) != 0)
            continue;
          if (count++ == 0)
            skerry_print_styled (stdout, sections[i].style, "%s\n", g_dpgettext2 (NULL, "inbox", sections[i].title));
          print_entry (entry);
        }
      if (count > 0)
        skerry_print (stdout, "\n");
    }
  if (skerry_json_length (entries) == 0)
    skerry_print (stdout, "%s\n", _ ("Nothing needs you."));
  if (cost != NULL)
    skerry_print (stdout, "%s\n", cost);
}

void
skerry_subcommand_status (SkerryCli *cli)
{
  gboolean clears = FALSE;
  const GOptionEntry options[] = {
    { "clear", 0, 0, G_OPTION_ARG_NONE, &clears, N_ ("Then dismiss what has finished or failed"), NULL },
    G_OPTION_ENTRY_NULL,
  };

  if (!skerry_cli_parse (cli, options, NULL, 0, 0))
    return;

  g_autoptr (JsonNode) reply = skerry_cli_call (cli, clears ? "DELETE" : "GET", "/inbox", NULL);
  JsonObject *inbox = skerry_json_as_object (reply);

  if (reply == NULL || skerry_cli_print_json (cli, reply))
    return;
  print_inbox (inbox);
  if (skerry_json_get_string (inbox, "problem") != NULL)
    skerry_print (stderr, _ ("%s. “skerry doctor” says what to do.\n"), skerry_json_get_string (inbox, "problem"));
  if (!skerry_json_get_boolean (inbox, "complete", TRUE))
    skerry_print (stderr, "%s\n", _ ("A sandbox is still starting, so something may be missing."));
}
