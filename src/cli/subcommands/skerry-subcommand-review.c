#include "config.h"

#include "base/skerry-paths.h"
#include "cli/io/skerry-output.h"
#include "cli/subcommands/skerry-change-output.h"
#include "cli/subcommands/skerry-journal-choice.h"
#include "cli/subcommands/skerry-subcommands.h"

typedef struct
{
  const char *verb; /* "accept" or "reject". */
  gboolean is_for_all;
  GStrv paths;
} Answer;

typedef struct
{
  SkerryCli *cli;
  char *journal;
  GPtrArray *choices;
  GPtrArray *lists; /* For each choice, the JsonNode of what waits there. */
} Review;

static gboolean
load_lists (Review *self, gboolean with_patches)
{
  for (guint i = 0; i < self->choices->len; i++)
    {
      g_autofree char *route = g_strconcat (((SkerryJournalChoice *) self->choices->pdata[i])->route, "/waiting", NULL);
      JsonNode *reply = skerry_cli_call (self->cli, "GET", route,
                                         skerry_json_new ("patches", skerry_json_boolean (with_patches), NULL));

      if (reply == NULL)
        return FALSE;
      g_ptr_array_add (self->lists, reply);
    }
  return TRUE;
}

static void
print_reasons (JsonArray *changes)
{
  for (guint i = 0; i < skerry_json_length (changes); i++)
    {
      JsonObject *change = skerry_json_object_at (changes, i);
      const char *path = skerry_json_get_string (change, "path");
      const char *risk = skerry_json_get_string (change, "risk");

      if (g_strcmp0 (skerry_json_get_string (change, "kind"), "conflict") == 0)
        skerry_print_styled (stdout, SKERRY_STYLE_YELLOW, "%s: %s\n", path,
                             _ ("You changed this too, and yours was kept"));
      if (risk != NULL)
        skerry_print_styled (stdout, SKERRY_STYLE_YELLOW, "%s: %s\n", path, risk);
    }
}

static void
print_lists (Review *self)
{
  g_autoptr (JsonNode) all = skerry_json_array (json_array_new ());

  for (guint i = 0; i < self->lists->len; i++)
    {
      JsonArray *changes = skerry_json_as_array (self->lists->pdata[i]);

      for (guint j = 0; j < skerry_json_length (changes); j++)
        json_array_add_element (json_node_get_array (all), json_array_dup_element (changes, j));
      if (self->cli->json || skerry_json_length (changes) == 0)
        continue;
      if (self->choices->len > 1)
        skerry_print_styled (stdout, SKERRY_STYLE_BOLD, "%s\n",
                             ((SkerryJournalChoice *) self->choices->pdata[i])->title);
      skerry_print_changes (changes);
      putchar ('\n');
      print_reasons (changes);
    }
  if (skerry_cli_print_json (self->cli, all))
    return;
  fflush (stdout);
  skerry_print (stderr, "%s\n",
                skerry_json_length (json_node_get_array (all)) == 0
                    ? _ ("Nothing waits")
                    : _ ("--accept PATH takes the sandbox’s version, and --reject PATH keeps yours."));
}

/* Whether @typed names @change, or a folder that it is in. */
static gboolean
is_named (Review *self, const SkerryJournalChoice *choice, JsonObject *change, const char *typed)
{
  const char *project = choice->project ?: "/";
  g_autofree char *path =
      choice->project != NULL ? skerry_dup_typed_path (self->cli, self->journal, typed) : g_strdup (typed);
  g_autofree char *wanted = g_canonicalize_filename (path, project);
  g_autofree char *found = g_build_filename (project, skerry_json_get_string (change, "path"), NULL);

  return typed[0] != '\0' && skerry_path_is_within (found, wanted);
}

static gboolean
is_meant (Review *self, const Answer *answer, const SkerryJournalChoice *choice, JsonObject *change)
{
  for (char **path = answer->paths; path != NULL && *path != NULL; path++)
    if (is_named (self, choice, change, *path))
      return TRUE;
  return answer->is_for_all;
}

static JsonArray *
list_ids (Review *self, const Answer *answer, guint position)
{
  JsonArray *changes = skerry_json_as_array (self->lists->pdata[position]);
  JsonArray *ids = json_array_new ();

  for (guint i = 0; i < skerry_json_length (changes); i++)
    if (is_meant (self, answer, self->choices->pdata[position], skerry_json_object_at (changes, i)))
      json_array_add_int_element (ids, skerry_json_get_int (skerry_json_object_at (changes, i), "id", 0));
  return ids;
}

static gboolean
check_paths (Review *self, const Answer *answer)
{
  for (char **path = answer->paths; path != NULL && *path != NULL; path++)
    {
      Answer single = { .paths = (char *[]){ *path, NULL } };
      guint journals = 0;

      for (guint i = 0; i < self->lists->len; i++)
        {
          g_autoptr (JsonArray) ids = list_ids (self, &single, i);

          journals += json_array_get_length (ids) > 0;
        }
      if (journals == 0)
        return skerry_cli_fail (self->cli, SKERRY_EXIT_NOT_FOUND, _ ("Nothing waits at “%s”"), *path);
    }
  return TRUE;
}

static void
send_answer (Review *self, const Answer *answer)
{
  gboolean accepts = g_str_equal (answer->verb, "accept");
  gboolean has_any = FALSE;

  /* The oldest comes first, so that of two versions of one file the latest stays. */
  for (guint i = self->lists->len; i-- > 0;)
    {
      g_autofree char *route =
          g_strconcat (((SkerryJournalChoice *) self->choices->pdata[i])->route, "/waiting/", answer->verb, NULL);
      g_autoptr (JsonArray) ids = list_ids (self, answer, i);

      if (json_array_get_length (ids) == 0)
        continue;

      g_autoptr (JsonNode) reply =
          skerry_cli_call (self->cli, "POST", route,
                           skerry_json_new ("ids", skerry_json_array (json_array_ref (ids)), NULL));
      JsonObject *outcome = skerry_json_as_object (reply);

      if (reply == NULL)
        return;
      has_any = TRUE;
      if (!skerry_json_get_boolean (outcome, "success", FALSE))
        self->cli->status = SKERRY_EXIT_FAILED;
      if (skerry_cli_print_json (self->cli, reply))
        continue;
      skerry_print_paths (stdout, outcome, "settled", accepts ? _ ("Accepted:") : _ ("Rejected:"));
      skerry_print_omissions (skerry_json_get_array (outcome, "left"), _ ("Left as they are:"));
    }
  if (!has_any)
    skerry_print (stderr, "%s\n", _ ("Nothing waits"));
}

static void
review (Review *self, const Answer *answer, gboolean with_patches)
{
  g_autoptr (GPtrArray) choices = self->choices = skerry_choose_journals (self->cli, self->journal);
  g_autoptr (GPtrArray) lists = self->lists = g_ptr_array_new_with_free_func ((GDestroyNotify) json_node_unref);

  if (choices == NULL || !load_lists (self, with_patches && answer == NULL))
    return;
  if (answer == NULL)
    print_lists (self);
  else if (check_paths (self, answer))
    send_answer (self, answer);
}

void
skerry_subcommand_review (SkerryCli *cli)
{
  Review self = { cli };
  Answer yes = { "accept" };
  Answer no = { "reject" };
  gboolean summary = FALSE;
  const GOptionEntry options[] = {
    { "stat", 0, 0, G_OPTION_ARG_NONE, &summary, N_ ("Only list the files") },
    { "accept", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &yes.paths, N_ ("Take the sandbox’s version of a file or folder"),
      N_ ("PATH") },
    { "reject", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &no.paths, N_ ("Keep your version of a file or folder"),
      N_ ("PATH") },
    { "accept-all", 0, 0, G_OPTION_ARG_NONE, &yes.is_for_all, N_ ("Take the sandbox’s version of everything") },
    { "reject-all", 0, 0, G_OPTION_ARG_NONE, &no.is_for_all, N_ ("Keep your version of everything") },
    SKERRY_JOURNAL_OPTION (&self.journal),
    G_OPTION_ENTRY_NULL,
  };

  if (skerry_cli_parse (cli, options, NULL, 0, 1))
    {
      const Answer *accepted = yes.is_for_all || yes.paths != NULL ? &yes : NULL;
      const Answer *rejected = no.is_for_all || no.paths != NULL ? &no : NULL;

      if (accepted != NULL && rejected != NULL)
        skerry_cli_fail (cli, SKERRY_EXIT_USAGE, _ ("Either accept or reject, one after the other"));
      else
        review (&self, accepted ?: rejected, !summary);
    }

  g_strfreev (yes.paths);
  g_strfreev (no.paths);
  g_free (self.journal);
}
