#include "config.h"

#include "cli/subcommands/skerry-journal-choice.h"

static void
choice_free (gpointer data)
{
  SkerryJournalChoice *choice = data;

  g_free (choice->route);
  g_free (choice->arguments);
  g_free (choice->title);
  g_free (choice->project);
  g_free (choice);
}

/* Takes @route and @arguments. */
static SkerryJournalChoice *
add_choice (GPtrArray *choices, char *route, char *arguments)
{
  SkerryJournalChoice *choice = g_new (SkerryJournalChoice, 1);

  *choice = (SkerryJournalChoice){ route, arguments };
  g_ptr_array_add (choices, choice);
  return choice;
}

static SkerryJournalChoice *
add_journal (GPtrArray *choices, const char *id)
{
  g_autofree char *escaped = g_uri_escape_string (id, NULL, FALSE);

  return add_choice (choices, g_strconcat ("/journals/", escaped, NULL), g_strconcat ("--journal ", id, NULL));
}

static void
add_listed (GPtrArray *choices, JsonObject *journal)
{
  SkerryJournalChoice *choice = add_journal (choices, skerry_json_get_string (journal, "id") ?: "");
  const char *name = skerry_json_get_string (journal, "name") ?: "";

  choice->project = g_strdup (skerry_json_get_string (journal, "project"));
  if (g_strcmp0 (skerry_json_get_string (journal, "kind"), "commands") == 0)
    /* Translators: %s is the name of a profile. */
    choice->title = g_strdup_printf (_ ("Commands with the profile “%s”"), name);
  else if (skerry_json_get_string (journal, "deletedAt") != NULL)
    choice->title = g_strdup_printf (_ ("The deleted sandbox “%s”"), name);
  else
    {
      choice->title = g_strdup_printf (_ ("The sandbox “%s”"), name);
      g_free (choice->arguments);
      choice->arguments = g_strdup (name);
    }
}

static gboolean
add_journals_here (SkerryCli *cli, GPtrArray *choices)
{
  g_autofree char *here = realpath (".", NULL);
  gsize nearest = 0;

  if (here == NULL)
    return TRUE;

  g_autoptr (JsonNode) reply =
      skerry_cli_call (cli, "GET", "/journals", skerry_json_new ("folder", skerry_json_string (here), NULL));
  JsonArray *journals = skerry_json_as_array (reply);

  for (guint i = 0; i < skerry_json_length (journals); i++)
    {
      JsonObject *journal = skerry_json_object_at (journals, i);
      gsize length = strlen (skerry_json_get_string (journal, "project") ?: "");

      if (length > nearest)
        g_ptr_array_set_size (choices, 0);
      nearest = MAX (nearest, length);
      if (length == nearest)
        add_listed (choices, journal);
    }
  return reply != NULL;
}

static gboolean
is_from_here (SkerryCli *cli, const char *journal)
{
  return journal == NULL && (cli->arguments[0] == NULL || g_str_equal (cli->arguments[0], "."));
}

GPtrArray *
skerry_choose_journals (SkerryCli *cli, const char *journal)
{
  g_autoptr (GPtrArray) choices = g_ptr_array_new_with_free_func (choice_free);

  if (journal != NULL && (cli->arguments[0] != NULL || journal[0] == '\0'))
    {
      skerry_cli_fail (cli, SKERRY_EXIT_USAGE, _ ("Give either the name of a sandbox or the ID of a journal"));
      return NULL;
    }
  if (journal != NULL)
    add_journal (choices, journal);
  if (is_from_here (cli, journal) && !add_journals_here (cli, choices))
    return NULL;
  if (choices->len > 0)
    return g_steal_pointer (&choices);

  /* A sandbox that has never run has no journal yet. */
  char *route = skerry_cli_dup_route (cli, cli->arguments[0], "");

  if (route == NULL)
    return NULL;
  add_choice (choices, route, g_strdup (cli->arguments[0] ?: "."));
  return g_steal_pointer (&choices);
}

char *
skerry_dup_typed_path (SkerryCli *cli, const char *journal, const char *typed)
{
  g_autofree char *here = *typed != '\0' && is_from_here (cli, journal) ? realpath (".", NULL) : NULL;

  return here != NULL ? g_canonicalize_filename (typed, here) : g_strdup (typed);
}
