#include "config.h"

#include "cli/io/skerry-input.h"
#include "cli/io/skerry-output.h"
#include "cli/subcommands/skerry-subcommands.h"

static gboolean
is_changed (JsonObject *item)
{
  return g_strcmp0 (skerry_json_get_string (item, "change"), "unchanged") != 0;
}

static void
print_omissions (JsonArray *omissions, const char *heading, gboolean only_changed)
{
  for (guint i = 0; i < skerry_json_length (omissions); i++)
    {
      JsonObject *omission = skerry_json_object_at (omissions, i);

      if (only_changed && !is_changed (omission))
        continue;
      if (heading != NULL)
        skerry_print_styled (stderr, SKERRY_STYLE_YELLOW, "%s\n", g_steal_pointer (&heading));
      skerry_print (stderr, "  %s: %s\n", skerry_json_get_string (omission, "path"),
                    skerry_json_get_string (omission, "reason"));
    }
}

static void
print_patch (const char *patch)
{
  g_auto (GStrv) lines = g_strsplit (patch, "\n", -1);
  gboolean in_header = TRUE;

  for (char **line = lines; *line != NULL && (line[1] != NULL || **line != '\0'); line++)
    {
      SkerryStyle style = SKERRY_STYLE_PLAIN;

      in_header = in_header && !g_str_has_prefix (*line, "@@");
      if (in_header)
        style = SKERRY_STYLE_BOLD;
      else if (**line == '@')
        style = SKERRY_STYLE_CYAN;
      else if (**line == '+' || **line == '-')
        style = **line == '+' ? SKERRY_STYLE_GREEN : SKERRY_STYLE_RED;
      skerry_print_styled (stdout, style, "%s\n", *line);
    }
}

static void
print_summary (JsonArray *changes)
{
  SkerryTable *table = skerry_table_new (4);

  for (guint i = 0; i < skerry_json_length (changes); i++)
    {
      JsonObject *change = skerry_json_object_at (changes, i);
      const char *path = skerry_json_get_string (change, "path");
      const char *note = skerry_json_get_string (change, "note");
      g_autofree char *added = g_strdup_printf ("+%d", (int) skerry_json_get_int (change, "added", 0));
      g_autofree char *removed = g_strdup_printf ("-%d", (int) skerry_json_get_int (change, "removed", 0));
      g_autofree char *label = note != NULL ? g_strdup_printf ("%s (%s)", path, note) : g_strdup (path);

      skerry_table_add (table, SKERRY_STYLE_PLAIN, skerry_json_get_string (change, "change"));
      skerry_table_add (table, SKERRY_STYLE_GREEN, added);
      skerry_table_add (table, SKERRY_STYLE_RED, removed);
      skerry_table_add (table, SKERRY_STYLE_PLAIN, label);
    }
  skerry_table_print (table);
}

static void
print_diff (JsonObject *diff)
{
  JsonArray *changes = skerry_json_get_array (diff, "changes");

  if (skerry_json_length (changes) == 0)
    skerry_print (stderr, "%s\n", _ ("No changes"));

  print_summary (changes);
  for (guint i = 0; i < skerry_json_length (changes); i++)
    {
      const char *patch = skerry_json_get_string (skerry_json_object_at (changes, i), "patch");

      if (patch != NULL)
        {
          putchar ('\n');
          print_patch (patch);
        }
    }

  /* Last, where they do not scroll away. */
  for (guint i = 0; i < skerry_json_length (changes); i++)
    {
      JsonObject *change = skerry_json_object_at (changes, i);

      if (skerry_json_get_string (change, "risk") != NULL)
        skerry_print_styled (stderr, SKERRY_STYLE_YELLOW, _ ("Review %s: %s\n"),
                             skerry_json_get_string (change, "path"), skerry_json_get_string (change, "risk"));
    }
  print_omissions (skerry_json_get_array (diff, "uncovered"), _ ("Not covered by checkpoints:"), FALSE);
}

static JsonObject *
new_span_body (SkerryCli *cli, const char *checkpoint, const char *since)
{
  if (checkpoint != NULL && since != NULL)
    {
      skerry_cli_fail (cli, SKERRY_EXIT_USAGE, _ ("Give only one of --checkpoint and --since"));
      return NULL;
    }
  return skerry_json_new ("checkpoint", skerry_json_string (since != NULL ? since : checkpoint), "untilNow",
                          skerry_json_boolean (since != NULL), NULL);
}

void
skerry_subcommand_diff (SkerryCli *cli)
{
  g_autofree char *checkpoint = NULL;
  g_autofree char *since = NULL;
  gboolean summary = FALSE;
  const GOptionEntry options[] = {
    { "stat", 0, 0, G_OPTION_ARG_NONE, &summary, N_ ("Only list the files") },
    { "checkpoint", 0, 0, G_OPTION_ARG_FILENAME, &checkpoint, N_ ("Show the turn that starts at this checkpoint"),
      N_ ("ID") },
    { "since", 0, 0, G_OPTION_ARG_FILENAME, &since, N_ ("Show everything since this checkpoint"), N_ ("ID") },
    G_OPTION_ENTRY_NULL,
  };

  if (!skerry_cli_parse (cli, options, NULL, 0, 1))
    return;

  g_autoptr (JsonObject) body = new_span_body (cli, checkpoint, since);
  g_autofree char *route = body != NULL ? skerry_cli_dup_route (cli, cli->arguments[0], "/diff") : NULL;

  if (route == NULL)
    return;

  json_object_set_boolean_member (body, "patches", !summary);

  g_autoptr (JsonNode) reply = skerry_cli_call (cli, "GET", route, g_steal_pointer (&body));

  if (reply != NULL && !skerry_cli_print_json (cli, reply))
    print_diff (skerry_json_as_object (reply));
}

static void
print_paths (FILE *stream, JsonObject *outcome, const char *member, const char *heading)
{
  g_auto (GStrv) paths = skerry_json_dup_strv (outcome, member);

  if (paths[0] != NULL)
    skerry_print_styled (stream, SKERRY_STYLE_BOLD, "%s\n", heading);
  for (char **path = paths; *path != NULL; path++)
    skerry_print (stream, "  %s\n", *path);
}

static const char *
ask_about_conflicts (void)
{
  /* Translators: keep the three letters. */
  g_autofree char *answer = skerry_input_ask (_ ("[k]eep them as they are, [o]verwrite them, or [C]ancel?"), NULL);
  char letter = answer != NULL ? g_ascii_tolower (answer[0]) : 'c';

  if (letter == 'k')
    return "skip";
  return letter == 'o' ? "overwrite" : NULL;
}

static void
print_outcome (SkerryCli *cli, JsonObject *outcome)
{
  gint64 safety = skerry_json_get_int (outcome, "checkpoint", 0);

  print_paths (stdout, outcome, "restored", _ ("Restored:"));
  print_omissions (skerry_json_get_array (outcome, "left"), _ ("Left as they are:"), FALSE);
  print_omissions (skerry_json_get_array (outcome, "uncovered"), _ ("Changed too, but not covered by checkpoints:"),
                   TRUE);
  if (safety != 0)
    skerry_print (stdout, _ ("To take this back: skerry undo %s --checkpoint %d\n"),
                  cli->arguments[0] != NULL ? cli->arguments[0] : ".", (int) safety);
  else
    skerry_print (stdout, "%s\n", _ ("Nothing to undo"));
}

static void
undo (SkerryCli *cli, const char *route, JsonObject *body, const char *policy)
{
  while (policy != NULL)
    {
      json_object_set_string_member (body, "conflicts", policy);

      g_autoptr (JsonNode) reply = skerry_cli_call (cli, "POST", route, json_object_ref (body));
      JsonObject *outcome = skerry_json_as_object (reply);
      gboolean asks = skerry_json_get_boolean (outcome, "asks", FALSE);

      if (reply == NULL)
        return;

      cli->status = skerry_json_get_boolean (outcome, "success", FALSE) ? SKERRY_EXIT_OK : SKERRY_EXIT_FAILED;
      if (asks)
        cli->status = SKERRY_EXIT_CONFLICT;
      if (skerry_cli_print_json (cli, reply))
        return;
      if (!asks)
        {
          print_outcome (cli, outcome);
          return;
        }

      print_paths (stderr, outcome, "conflicts", _ ("These changed again after that turn:"));
      policy = skerry_input_is_person () ? ask_about_conflicts () : NULL;
    }
  skerry_cli_fail (cli, SKERRY_EXIT_CONFLICT,
                   _ ("Nothing was undone. --skip keeps these files; --force overwrites them."));
}

/* As in git, a path starts at the working folder if that is what picked the sandbox; else at the top of the project. */
static void
set_path (SkerryCli *cli, JsonObject *body, const char *typed)
{
  gboolean from_here = *typed != '\0' && (cli->arguments[0] == NULL || g_str_equal (cli->arguments[0], "."));
  g_autofree char *here = from_here ? realpath (".", NULL) : NULL;
  g_autofree char *path = here != NULL ? g_canonicalize_filename (typed, here) : g_strdup (typed);

  json_object_set_string_member (body, "path", path);
}

void
skerry_subcommand_undo (SkerryCli *cli)
{
  g_autofree char *checkpoint = NULL;
  g_autofree char *since = NULL;
  g_autofree char *file = NULL;
  gboolean skip = FALSE;
  gboolean force = FALSE;
  const GOptionEntry options[] = {
    { "checkpoint", 0, 0, G_OPTION_ARG_FILENAME, &checkpoint, N_ ("Undo the turn that starts at this checkpoint"),
      N_ ("ID") },
    { "since", 0, 0, G_OPTION_ARG_FILENAME, &since, N_ ("Undo everything since this checkpoint"), N_ ("ID") },
    { "file", 0, 0, G_OPTION_ARG_FILENAME, &file, N_ ("Restore only this file or folder"), N_ ("PATH") },
    { "skip", 0, 0, G_OPTION_ARG_NONE, &skip, N_ ("Keep files that changed again later") },
    { "force", 0, 0, G_OPTION_ARG_NONE, &force, N_ ("Restore files that changed again later") },
    G_OPTION_ENTRY_NULL,
  };

  if (!skerry_cli_parse (cli, options, NULL, 0, 1))
    return;
  if (skip && force)
    {
      skerry_cli_fail (cli, SKERRY_EXIT_USAGE, _ ("Give only one of --skip and --force"));
      return;
    }

  g_autoptr (JsonObject) body = new_span_body (cli, checkpoint, since);
  g_autofree char *route = body != NULL ? skerry_cli_dup_route (cli, cli->arguments[0], "/undo") : NULL;
  const char *chosen = skip ? "skip" : "overwrite";

  if (route == NULL)
    return;
  if (file != NULL)
    set_path (cli, body, file);
  undo (cli, route, body, skip || force ? chosen : "ask");
}

void
skerry_subcommand_checkpoints (SkerryCli *cli)
{
  if (!skerry_cli_parse (cli, NULL, NULL, 0, 1))
    return;

  g_autofree char *route = skerry_cli_dup_route (cli, cli->arguments[0], "/checkpoints");
  g_autoptr (JsonNode) reply = route != NULL ? skerry_cli_call (cli, "GET", route, NULL) : NULL;
  JsonArray *checkpoints = skerry_json_as_array (reply);

  if (reply == NULL || skerry_cli_print_json (cli, reply))
    return;

  SkerryTable *table = skerry_table_new (3);

  skerry_table_add_headings (table, _ ("ID"), _ ("TIME"), _ ("CHECKPOINT"), NULL);
  for (guint i = 0; i < skerry_json_length (checkpoints); i++)
    {
      JsonObject *checkpoint = skerry_json_object_at (checkpoints, i);
      g_autofree char *id = g_strdup_printf ("%d", (int) skerry_json_get_int (checkpoint, "id", 0));
      g_autofree char *time = skerry_format_time (skerry_json_get_string (checkpoint, "time"));

      skerry_table_add (table, SKERRY_STYLE_PLAIN, id);
      skerry_table_add (table, SKERRY_STYLE_DIM, time);
      skerry_table_add (table, SKERRY_STYLE_PLAIN, skerry_json_get_string (checkpoint, "description"));
    }
  skerry_table_print (table);
}
