/* sync-driver PROJECT COPY JOURNAL-FOLDER: runs a rig for the tests in Python. It takes a command a line, and answers
 * each with a line of JSON. */
#include "base/skerry-json.h"
#include "base/skerry-values.h"
#include "rig.h"
#include "workspace/journal/skerry-waiting.h"

#include <signal.h>
#include <stdio.h>

static void
append (GStrv *list, const char *item)
{
  guint length = g_strv_length (*list);

  *list = g_renew (char *, *list, length + 2);
  (*list)[length] = g_strdup (item);
  (*list)[length + 1] = NULL;
}

static SkerryEndpoint *
open_as_on_server (const SkerryProject *project, const char *folder, GCancellable *cancellable, GError **error)
{
  return skerry_endpoint_new_local (folder, cancellable, error);
}

static void
change_rules (Rig *rig, const char *verb, const char *argument)
{
  SkerryRules *rules = rig->rules;

  rig_disconnect (rig);
  if (g_str_equal (verb, "hide"))
    g_hash_table_insert (rules->hidden, g_strdup (argument), g_strdup (""));
  else if (g_str_equal (verb, "let-in"))
    append (&rules->let_in, argument);
  else if (g_str_equal (verb, "copy"))
    append (&rules->carried, argument);
  else if (g_str_equal (verb, "leave-out"))
    append (&rules->left_out, argument);
  else if (g_str_equal (verb, "repository"))
    skerry_take_string (&rules->repository, g_strdup (argument));
  else if (g_str_equal (verb, "for-commands"))
    rules->for_commands = TRUE;
  else if (g_str_equal (verb, "as-on-server"))
    rig->project->open = open_as_on_server;
  else if (g_str_equal (verb, "let-commit"))
    rules->commits_come_out = TRUE;
  else
    g_assert_cmpstr (verb, ==, "disconnect");
}

static void
obey (Rig *rig, SkerryJournal *journal, const char *verb, const char *argument, GError **error)
{
  if (g_str_equal (verb, "run"))
    rig_run (rig, journal, SKERRY_BARRIER_NONE, error);
  else if (g_str_equal (verb, "before"))
    rig_run (rig, journal, SKERRY_BARRIER_BEFORE, error);
  else if (g_str_equal (verb, "after"))
    rig_run (rig, journal, SKERRY_BARRIER_AFTER, error);
  else if (g_str_equal (verb, "settle"))
    {
      skerry_waiting_settle (journal, g_ascii_strtoll (argument, NULL, 10));
      skerry_journal_commit (journal, FALSE, error);
    }
  else
    change_rules (rig, verb, argument);
}

static gboolean
is_awake (Rig *rig)
{
  return rig->sync != NULL && (skerry_endpoint_is_awake (rig->ends[SKERRY_SIDE_PROJECT]) ||
                               skerry_endpoint_is_awake (rig->ends[SKERRY_SIDE_COPY]));
}

int
main (int argc, char **argv)
{
  g_assert_cmpint (argc, ==, 4);
  signal (SIGPIPE, SIG_IGN);

  g_autoptr (SkerryJournal) journal = NULL;
  g_autoptr (Rig) rig = rig_new (argv[1], argv[2]);
  char line[2 * SKERRY_SYNC_MAX_PATH];

  while (fgets (line, sizeof line, stdin) != NULL)
    {
      g_auto (GStrv) words = g_strsplit (g_strchomp (line), " ", 2);
      g_autoptr (GError) error = NULL;

      if (journal == NULL)
        journal = skerry_journal_open (argv[3], &error);
      if (journal != NULL && !g_str_equal (words[0], "look"))
        obey (rig, journal, words[0], words[1], &error);

      g_autoptr (JsonObject) answer =
          skerry_json_new ("error", skerry_json_string (error != NULL ? error->message : NULL), "problem",
                           skerry_json_string (rig->sync != NULL ? skerry_sync_get_problem (rig->sync) : NULL),
                           "pending", skerry_json_boolean (rig->sync == NULL || skerry_sync_has_pending (rig->sync)),
                           "awake", skerry_json_boolean (is_awake (rig)), NULL);
      g_autofree char *text = skerry_json_print (answer);

      puts (text);
      fflush (stdout);
    }
  return 0;
}
