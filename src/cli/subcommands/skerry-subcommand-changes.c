#include "config.h"

#include "cli/io/skerry-input.h"
#include "cli/io/skerry-output.h"
#include "cli/subcommands/skerry-change-output.h"
#include "cli/subcommands/skerry-journal-choice.h"
#include "cli/subcommands/skerry-subcommands.h"

static void
print_diff (JsonObject *diff, const SkerryJournalChoice *choice)
{
  JsonArray *changes = skerry_json_get_array (diff, "changes");
  guint turns = skerry_json_get_int (diff, "turns", 1);
  int earlier = skerry_json_get_int (diff, "earlier", 0);

  if (skerry_json_length (changes) == 0)
    skerry_print (stderr, "%s\n", _ ("No changes"));
  skerry_print_changes (changes);
  fflush (stdout);

  /* Last, where they do not scroll away. */
  for (guint i = 0; i < skerry_json_length (changes); i++)
    {
      JsonObject *change = skerry_json_object_at (changes, i);

      if (skerry_json_get_string (change, "risk") != NULL)
        skerry_print_styled (stderr, SKERRY_STYLE_YELLOW, _ ("Review %s: %s\n"),
                             skerry_json_get_string (change, "path"), skerry_json_get_string (change, "risk"));
    }
  skerry_print_omissions (skerry_json_get_array (diff, "uncovered"), _ ("Not covered by undo:"));
  if (turns > 1)
    skerry_print (stderr,
                  ngettext ("This shows %u turn.\n", "This shows %u turns together, since they ran at the same time.\n",
                            turns),
                  turns);
  if (earlier != 0)
    skerry_print (stderr, _ ("An earlier turn has changes: skerry diff %s --checkpoint %d\n"), choice->arguments,
                  earlier);
  skerry_print_waiting (diff, choice->arguments);
}

/* As skerry_choose_journals(), of which the first is the one to use. */
static GPtrArray *
choose_journal (SkerryCli *cli, const char *journal, JsonObject *span)
{
  g_autoptr (GPtrArray) choices = span != NULL ? skerry_choose_journals (cli, journal) : NULL;

  if (choices == NULL || choices->len == 1)
    return g_steal_pointer (&choices);
  if (skerry_json_get_string (span, "checkpoint") == NULL)
    {
      if (!cli->json)
        skerry_print_styled (stderr, SKERRY_STYLE_DIM, "%s\n", ((SkerryJournalChoice *) choices->pdata[0])->title);
      return g_steal_pointer (&choices);
    }

  /* Each counts its checkpoints from 1. */
  skerry_cli_fail (cli, SKERRY_EXIT_USAGE, _ ("This folder has several lists of checkpoints; name one:"));
  for (guint i = 0; i < choices->len; i++)
    {
      const SkerryJournalChoice *choice = choices->pdata[i];

      skerry_print (stderr, "  %s: %s\n", choice->title, choice->arguments);
    }
  return NULL;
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
  g_autofree char *journal = NULL;
  gboolean summary = FALSE;
  const GOptionEntry options[] = {
    { "stat", 0, 0, G_OPTION_ARG_NONE, &summary, N_ ("Only list the files") },
    { "checkpoint", 0, 0, G_OPTION_ARG_FILENAME, &checkpoint, N_ ("Show the turn that starts at this checkpoint"),
      N_ ("ID") },
    { "since", 0, 0, G_OPTION_ARG_FILENAME, &since, N_ ("Show everything since this checkpoint"), N_ ("ID") },
    SKERRY_JOURNAL_OPTION (&journal),
    G_OPTION_ENTRY_NULL,
  };

  if (!skerry_cli_parse (cli, options, NULL, 0, 1))
    return;

  g_autoptr (JsonObject) body = new_span_body (cli, checkpoint, since);
  g_autoptr (GPtrArray) choices = choose_journal (cli, journal, body);

  if (choices == NULL)
    return;

  json_object_set_boolean_member (body, "patches", !summary);
  /* A script that reads the JSON finds every path that is gone among the deleted ones. */
  json_object_set_boolean_member (body, "joinRenames", !cli->json);

  const SkerryJournalChoice *choice = choices->pdata[0];
  g_autofree char *route = g_strconcat (choice->route, "/diff", NULL);
  g_autoptr (JsonNode) reply = skerry_cli_call (cli, "GET", route, g_steal_pointer (&body));

  if (reply != NULL && !skerry_cli_print_json (cli, reply))
    print_diff (skerry_json_as_object (reply), choice);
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

static const char *
ask_to_go_on (void)
{
  g_autofree char *answer = skerry_input_ask (_ ("Undo anyway? [y/N]"), NULL);

  return answer != NULL && rpmatch (answer) == 1 ? "skip" : NULL;
}

/* Returns the policy to go on with, or NULL after saying that nothing was done. */
static const char *
ask (SkerryCli *cli, JsonObject *outcome)
{
  g_auto (GStrv) warnings = skerry_json_dup_strv (outcome, "warnings");
  gboolean has_conflicts = skerry_json_length (skerry_json_get_array (outcome, "conflicts")) > 0;
  const char *policy = NULL;

  for (char **warning = warnings; *warning != NULL; warning++)
    skerry_print_styled (stderr, SKERRY_STYLE_YELLOW, "%s\n", *warning);
  skerry_print_paths (stderr, outcome, "conflicts", _ ("These changed again after that turn:"));
  if (skerry_input_is_person ())
    policy = has_conflicts ? ask_about_conflicts () : ask_to_go_on ();
  if (policy == NULL)
    skerry_cli_fail (cli, SKERRY_EXIT_CONFLICT, "%s",
                     has_conflicts
                         ? _ ("Nothing was undone. --skip keeps these files; --force overwrites them.")
                         : _ ("Nothing was undone. --skip undoes it anyway, and keeps files that changed later."));
  return policy;
}

static void
print_outcome (JsonObject *outcome, const SkerryJournalChoice *choice, const char *policy)
{
  gint64 safety = skerry_json_get_int (outcome, "checkpoint", 0);

  if (safety != 0)
    /* Translators: %s is a checkpoint, such as: Before “Fix the tests”. */
    skerry_print_styled (stderr, SKERRY_STYLE_DIM, _ ("Back to: %s\n"),
                         skerry_json_get_string (outcome, "description"));
  skerry_print_paths (stdout, outcome, "restored", _ ("Restored:"));
  if (g_str_equal (policy, "skip"))
    skerry_print_paths (stdout, outcome, "conflicts", _ ("Kept, since they changed again:"));
  fflush (stdout);
  skerry_print_omissions (skerry_json_get_array (outcome, "left"), _ ("Left as they are:"));
  skerry_print_omissions (skerry_json_get_array (outcome, "uncovered"), _ ("Not covered by undo:"));
  if (safety != 0)
    skerry_print (stdout, _ ("To take this back: skerry undo %s --checkpoint %d\n"), choice->arguments, (int) safety);
  else
    skerry_print (stdout, "%s\n", _ ("Nothing to undo"));
  skerry_print_waiting (outcome, choice->arguments);
}

static void
undo (SkerryCli *cli, const SkerryJournalChoice *choice, JsonObject *body, const char *policy)
{
  g_autofree char *route = g_strconcat (choice->route, "/undo", NULL);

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
          print_outcome (outcome, choice, policy);
          return;
        }
      policy = ask (cli, outcome);
    }
}

void
skerry_subcommand_undo (SkerryCli *cli)
{
  g_autofree char *checkpoint = NULL;
  g_autofree char *since = NULL;
  g_autofree char *journal = NULL;
  g_autofree char *file = NULL;
  gboolean skip = FALSE;
  gboolean force = FALSE;
  const GOptionEntry options[] = {
    { "checkpoint", 0, 0, G_OPTION_ARG_FILENAME, &checkpoint, N_ ("Undo the turn that starts at this checkpoint"),
      N_ ("ID") },
    { "since", 0, 0, G_OPTION_ARG_FILENAME, &since, N_ ("Undo everything since this checkpoint"), N_ ("ID") },
    { "file", 0, 0, G_OPTION_ARG_FILENAME, &file, N_ ("Restore only this file or folder"), N_ ("PATH") },
    { "skip", 0, 0, G_OPTION_ARG_NONE, &skip, N_ ("Do not ask, and keep files that changed again later") },
    { "force", 0, 0, G_OPTION_ARG_NONE, &force, N_ ("Do not ask, and restore files that changed again later") },
    SKERRY_JOURNAL_OPTION (&journal),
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
  g_autoptr (GPtrArray) choices = choose_journal (cli, journal, body);
  g_autofree char *path = file != NULL ? skerry_dup_typed_path (cli, journal, file) : NULL;
  const char *chosen = skip ? "skip" : "overwrite";

  if (choices == NULL)
    return;
  if (path != NULL)
    json_object_set_string_member (body, "path", path);
  undo (cli, choices->pdata[0], body, skip || force ? chosen : "ask");
}

static char *
describe_changes (JsonObject *checkpoint)
{
  int count = skerry_json_get_int (checkpoint, "changes", 0);

  if (count == 0)
    return g_strdup ("");
  /* Translators: %d is the number of changes that came after a checkpoint. */
  return g_strdup_printf (skerry_json_get_boolean (checkpoint, "undone", FALSE) ? _ ("%d, undone") : "%d", count);
}

static void
print_checkpoints (JsonArray *checkpoints)
{
  SkerryTable *table = skerry_table_new (4);

  skerry_table_add_headings (table, _ ("ID"), _ ("TIME"), _ ("CHANGES"), _ ("CHECKPOINT"), NULL);
  for (guint i = 0; i < skerry_json_length (checkpoints); i++)
    {
      JsonObject *checkpoint = skerry_json_object_at (checkpoints, i);
      g_autofree char *id = g_strdup_printf ("%d", (int) skerry_json_get_int (checkpoint, "id", 0));
      g_autofree char *time = skerry_format_exact_time (skerry_json_get_string (checkpoint, "time"));
      g_autofree char *changes = describe_changes (checkpoint);

      skerry_table_add (table, SKERRY_STYLE_PLAIN, id);
      skerry_table_add (table, SKERRY_STYLE_DIM, time);
      skerry_table_add (table, SKERRY_STYLE_PLAIN, changes);
      skerry_table_add (table, SKERRY_STYLE_PLAIN, skerry_json_get_string (checkpoint, "description"));
    }
  skerry_table_print (table);
}

void
skerry_subcommand_checkpoints (SkerryCli *cli)
{
  g_autofree char *journal = NULL;
  const GOptionEntry options[] = { SKERRY_JOURNAL_OPTION (&journal), G_OPTION_ENTRY_NULL };

  if (!skerry_cli_parse (cli, options, NULL, 0, 1))
    return;

  g_autoptr (GPtrArray) choices = skerry_choose_journals (cli, journal);

  for (guint i = 0; choices != NULL && i < choices->len; i++)
    {
      const SkerryJournalChoice *choice = choices->pdata[i];
      g_autofree char *route = g_strconcat (choice->route, "/checkpoints", NULL);
      g_autoptr (JsonNode) reply = skerry_cli_call (cli, "GET", route, NULL);

      /* JSON is one list, of the journal that `undo` would use. */
      if (reply == NULL || skerry_cli_print_json (cli, reply))
        return;
      if (choices->len > 1)
        skerry_print_styled (stdout, SKERRY_STYLE_BOLD, "%s%s (%s)\n", i > 0 ? "\n" : "", choice->title,
                             choice->arguments);
      print_checkpoints (skerry_json_as_array (reply));
    }
}
