/* How a journal is found, imported, pruned and removed. */
#include "fixture.h"

#include "workspace/checkpoints/skerry-node.h"
#include "workspace/history/skerry-retention.h"

#define FOLDER "../skerry/checkpoints/test"
#define AGE_BY_31_DAYS(table) "UPDATE " table " SET time = time - 31 * 24 * 60 * 60"

static void
prune (void)
{
  g_assert_true (skerry_timeline_prune (timeline (), NULL));
}

static void
test_commands_that_change_nothing_leave_nothing (void)
{
  call.origin = SKERRY_ORIGIN_COMMANDS;
  turn ("true");
  turn ("touch a");
  turn ("true");
  g_assert_cmpint (sql ("SELECT count (*) FROM checkpoints"), ==, 2);
  assert_changes ("a");
}

static void
test_nothing_is_pruned_by_count (void)
{
  sh ("echo mine >a");
  turn ("rm a");
  for (guint i = 0; i < 250; i++)
    {
      begin_turn ();
      end_turn ();
    }
  prune ();
  undo_cleanly ();
  assert_output ("cat a", "mine");
}

static void
test_old_turns_expire (void)
{
  sh ("echo first >a; echo second >b; echo third >c; seq 9 >kept");
  turn ("rm a");
  turn ("rm b; echo held >.envrc");
  sql (AGE_BY_31_DAYS ("checkpoints"));
  sql (AGE_BY_31_DAYS ("writes"));
  sql (AGE_BY_31_DAYS ("waiting"));
  turn ("rm c");
  prune ();
  g_assert_cmpint (sql ("SELECT min (id) FROM checkpoints"), ==, 3);
  g_assert_cmpint (sql ("SELECT count (*) FROM blobs WHERE CAST (data AS TEXT) LIKE 'first%'"), ==, 0);
  g_assert_cmpint (sql ("SELECT count (*) FROM blobs WHERE CAST (data AS TEXT) LIKE 'held%'"), ==, 1);
  skerry_outcome_free (restore (3, SKERRY_SPAN_SINCE, NULL, SKERRY_CONFLICTS_ASK));
  assert_output ("cat b c", "second\nthird");

  /* Merging needs the baseline's content. */
  inside ("sed -i s/1/agent/ kept; sed -i s/9/user/ ../project/kept");
  assert_output ("grep -c '[a-z]' kept", "2");
}

static void
test_build_output_goes_first (void)
{
  sh ("head -c 5000000 /dev/urandom >mine; cp mine ../outside");
  turn ("mv mine moved; head -c 5000000 /dev/urandom >out");
  turn ("rm moved; head -c 5000000 /dev/urandom >out; cp out ../outside");
  turn ("head -c 5000000 /dev/urandom >out");
  g_assert_cmpint (sql ("SELECT sum (length (data)) FROM blobs"), ==, 20000000);
  skerry_retention_make_room (skerry_workspace_lock_journal (workspace, NULL), G_MAXUINT64);
  skerry_workspace_unlock_journal (workspace);
  g_assert_cmpint (sql ("SELECT sum (length (data)) FROM blobs"), ==, 15000000);

  undo_cleanly ();
  sh ("cmp out ../outside/out");

  g_autoptr (SkerryOutcome) outcome = undo (SKERRY_CONFLICTS_ASK);

  assert_omissions (outcome->left, "out");
  skerry_outcome_free (restore (1, SKERRY_SPAN_SINCE, NULL, SKERRY_CONFLICTS_ASK));
  assert_output ("cmp mine ../outside/mine; ls", "mine");
}

static guint
count_journals (const char *below)
{
  g_autofree char *folder = g_strconcat (project, below, NULL);
  g_autoptr (GPtrArray) journals = skerry_journals_list (folder);

  return journals->len;
}

static void
test_a_journal_outlives_its_sandbox (void)
{
  turn ("touch a");
  skerry_timeline_retire (timeline (), FALSE);
  g_assert_cmpuint (count_journals ("/sub"), ==, 1);
  g_assert_cmpuint (count_journals ("-other"), ==, 0);
  sh ("touch -d '29 days ago' " FOLDER "/retired");
  skerry_journals_remove_expired ();
  g_assert_cmpuint (count_journals (""), ==, 1);
  sh ("touch -d '31 days ago' " FOLDER "/retired");
  skerry_journals_remove_expired ();
  sh ("test ! -e " FOLDER);
}

static void
test_a_journal_with_nothing_in_it_goes_at_once (void)
{
  turn ("true");
  skerry_timeline_retire (timeline (), FALSE);
  g_assert_null (skerry_timeline_list (timeline (), NULL));
  sh ("test ! -e " FOLDER);
}

/* Adds to @list a checkpoint as released versions stored it. @files is pairs of a name and a content, in order. */
static void
add_old_checkpoint (GString *list, SkerryObjects *objects, guint id, const char *kind, const char *files)
{
  g_auto (GStrv) words = g_strsplit (files, " ", -1);
  g_autoptr (GPtrArray) children = skerry_node_list_new ();
  g_autoptr (GPtrArray) parts = skerry_node_list_new ();

  for (char **word = words; *word != NULL; word += 2)
    {
      SkerryNode *file = skerry_node_new (word[0], S_IFREG | 0644, SKERRY_EXCLUSION_NONE);

      skerry_oid_compute (word[1], strlen (word[1]), &file->oid);
      g_assert_true (skerry_objects_write (objects, &file->oid, word[1], strlen (word[1]), NULL));
      g_ptr_array_add (children, file);
    }
  g_ptr_array_add (parts, skerry_node_new_folder (objects, "project", S_IFDIR | 0755, children, NULL, NULL));

  g_autoptr (SkerryNode) tree = skerry_node_new_folder (objects, "", S_IFDIR, parts, NULL, NULL);

  g_string_append_printf (list,
                          "%s{\"id\": %u, \"kind\": \"%s\", \"time\": 1000, \"prompt\": \"p%u\", \"tree\": \"%s\"}",
                          list->len > 0 ? "," : "", id, kind, id, git_oid_tostr_s (&tree->oid));
}

static void
make_old_store (void)
{
  g_autofree char *folder = g_build_filename (project, FOLDER, "objects", NULL);
  g_autofree char *file = g_build_filename (project, FOLDER, "checkpoints.json", NULL);
  g_autoptr (SkerryObjects) objects = skerry_objects_open (folder, NULL);
  g_autoptr (GString) list = g_string_new (NULL);

  add_old_checkpoint (list, objects, 7, "prompt", "a 1 gone 1 late 1 mine 1");
  add_old_checkpoint (list, objects, 8, "idle", "a 2 late 1 mine 1");
  add_old_checkpoint (list, objects, 9, "prompt", "a 2 late 1 mine 2");
  add_old_checkpoint (list, objects, 10, "idle", "a 3 late 1 mine 2 new 1");

  g_autofree char *text =
      g_strdup_printf ("{\"format\": 1, \"project\": \"%s\", \"checkpoints\": [%s]}", project, list->str);

  g_assert_true (g_file_set_contents (file, text, -1, NULL));
  sh ("printf 3 >a; printf 2 >mine; printf 1 >new");
}

static void
test_released_checkpoints_are_imported (void)
{
  make_old_store ();
  /* The sync may get to the journal first, and an import may have been cut short. */
  inside ("touch synced");
  sql ("INSERT INTO writes (id, checkpoint, path, new_mode) VALUES (-5, 9, 'junk', 33188)");
  prune ();
  assert_output ("find " FOLDER "/objects -type f; test ! -e " FOLDER "/checkpoints.json", "");
  g_assert_cmpint (sql ("SELECT count (*) FROM checkpoints WHERE prompt = 'p' || id"), ==, 4);

  assert_changes ("a new synced");
  undo_cleanly ();
  undo_cleanly ();
  assert_output ("grep . *", "a:1\ngone:1\nmine:2");

  g_autoptr (SkerryOutcome) asked = restore (7, SKERRY_SPAN_SINCE, NULL, SKERRY_CONFLICTS_ASK);

  g_assert_cmpuint (asked->warnings->len, ==, 1);
  skerry_outcome_free (restore (7, SKERRY_SPAN_SINCE, NULL, SKERRY_CONFLICTS_SKIP));
  assert_output ("grep . *", "a:1\ngone:1\nlate:1\nmine:1");
}

static void
test_a_damaged_list_is_an_error_and_stays (void)
{
  g_autoptr (GError) error = NULL;

  make_old_store ();
  sh ("truncate -s 99 " FOLDER "/checkpoints.json");
  g_assert_false (skerry_timeline_prune (timeline (), &error));
  g_assert_nonnull (strstr (error->message, "checkpoints.json is damaged"));
  sh ("test -n \"$(find " FOLDER "/objects -type f)\"");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_test ("/journal/idle-commands", test_commands_that_change_nothing_leave_nothing);
  add_test ("/journal/no-count", test_nothing_is_pruned_by_count);
  add_test ("/journal/expiry", test_old_turns_expire);
  add_test ("/journal/build-output", test_build_output_goes_first);
  add_test ("/journal/outlives", test_a_journal_outlives_its_sandbox);
  add_test ("/journal/empty", test_a_journal_with_nothing_in_it_goes_at_once);
  add_test ("/journal/import", test_released_checkpoints_are_imported);
  add_test ("/journal/damaged-list", test_a_damaged_list_is_an_error_and_stays);
  return run_tests ();
}
