/* What a diff shows and an undo takes back, with a real sync and no engine. */
#include "fixture.h"

#include <fcntl.h>
#include <stdio.h>

#include "base/skerry-error.h"

#define GIT "git -c user.name=T -c user.email=t@example.org -c init.defaultBranch=main "
/* Runs SQL and exits without closing, which leaves the log beside the database. */
#define SQLITE(statement)                                                                   \
  "python3 -c 'import os, sqlite3; c = sqlite3.connect (\"app.db\", isolation_level=None);" \
  " c.execute (\"PRAGMA journal_mode = WAL\"); print (*c.execute (\"" statement "\"), flush=True); os._exit (0)'"
#define CHECKPOINT_SQLITE SQLITE ("PRAGMA wal_checkpoint (TRUNCATE)")

static void
test_everything_removed (void)
{
  sh ("mkdir -p src/deep empty private; echo 1 >src/deep/a; echo 2 >private/notes; echo 3 >locked; : >zero\n"
      "chmod 600 private/notes; chmod 700 private; chmod 444 locked; chmod 775 empty\n"
      "head -c 9000000 /dev/urandom >large; printf 'a\\r\\nb' >crlf; echo '* text eol=lf' >.gitattributes\n"
      "echo '*.log' >.gitignore; echo 1 >a.log; echo x >run; chmod 751 run; ln -s src/deep link; ln -s /none dangling\n"
      "for name in ' a b ' -rf '\303\251' 'e\314\201' '\377\376' 'new\nline' 'back\\slash' '*' ':'; do\n"
      "  echo odd >\"./$name\"; done; mkdir many; cd many; seq 600 | xargs touch");

  g_autofree char *before = scan ();

  turn ("find . -mindepth 1 -delete");
  assert_output ("ls -A", "");
  reopen ("project");
  undo_cleanly ();
  assert_scan (before);
  inside ("cmp large ../project/large");
}

static void
test_types_change (void)
{
  sh ("mkdir -p a/x b c; echo 0 >a/x/1; echo 2 >b/2; echo d >d; echo e >e; ln -s d f; ln -s d g; echo h >h");

  g_autofree char *before = scan ();

  turn ("rm -r a b d e f g; echo a >a; ln -s c b; chmod 700 c; mkdir -p d/y; echo 1 >d/y/1; ln -s a e; echo f >f\n"
        "ln -s e g; chmod +x h; mkdir -p new/er; echo 1 >new/er/1; echo 1 >new-er");
  assert_changes ("a a/x/1 b b/2 c/ d d/y/1 e f g h new/er/1 new-er");

  g_autofree char *after = scan ();
  g_autoptr (SkerryOutcome) outcome = undo (SKERRY_CONFLICTS_ASK);

  assert_omissions (outcome->left, "");
  assert_scan (before);

  g_autoptr (SkerryOutcome) redone = restore (outcome->safety, SKERRY_SPAN_TURN, NULL, SKERRY_CONFLICTS_ASK);

  assert_omissions (redone->left, "");
  assert_scan (after);
  undo_cleanly ();
  assert_scan (before);
}

static void
append_random_change (GString *script, GRand *random)
{
  static const char *const paths[] = { "a", "b", "a/a", "a/b", "b/a", "a/a/a", "a-b", "a-wal" };
  static const char *const changes[] = {
    "echo $n >$p",
    "echo $n >>$p",
    "rm -rf $p",
    "mkdir -p $p",
    "mv -T $p $q",
    "ln -sT b $p",
    "chmod 7$n$n $p",
    "cp -aT $p $q",
    "rm -rf $p; echo $n >$p",
    "rm -rf $p; mkdir -p $p/a",
  };

  g_string_append_printf (script, "p=%s q=%s n=%d; ", paths[g_rand_int_range (random, 0, G_N_ELEMENTS (paths))],
                          paths[g_rand_int_range (random, 0, G_N_ELEMENTS (paths))], g_rand_int_range (random, 0, 8));
  g_string_append_printf (script, "(%s) 2>/dev/null || :\n",
                          changes[g_rand_int_range (random, 0, G_N_ELEMENTS (changes))]);
}

static void
test_random_turns_go_back_one_by_one (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (15);
  g_autoptr (GPtrArray) states = g_ptr_array_new_with_free_func (g_free);

  for (guint round = 0; round < 40; round++)
    {
      g_ptr_array_add (states, scan ());
      begin_turn ();
      for (guint step = 0; step < 2; step++)
        {
          g_autoptr (GString) script = g_string_new (NULL);

          for (guint i = 0; i < 3; i++)
            append_random_change (script, random);
          inside (script->str);
        }
      inside ("echo more >>turns");
      end_turn ();
    }

  g_autofree char *last = scan ();
  g_autoptr (SkerryOutcome) all = restore (1, SKERRY_SPAN_SINCE, NULL, SKERRY_CONFLICTS_ASK);

  assert_scan (states->pdata[0]);
  skerry_outcome_free (restore (all->safety, SKERRY_SPAN_TURN, NULL, SKERRY_CONFLICTS_ASK));
  assert_scan (last);
  for (guint i = states->len; i-- > 0;)
    {
      undo_cleanly ();
      assert_scan (states->pdata[i]);
    }
}

static void
test_the_users_edits_stay (void)
{
  sh ("echo 1 >theirs; echo 1 >mine; seq 20 >both");
  begin_turn ();
  inside ("echo 2 >theirs; mkdir made; echo 2 >made/file; sed -i 's/^1$/agent/' both");
  sh ("echo 3 >mine; echo 3 >made/notes; sed -i 's/^10$/user/' both");
  inside ("sed -i 's/^20$/agent/' both");
  end_turn ();
  sh ("sed -i 's/^15$/later/' both");

  g_autoptr (SkerryDiff) diff = diff_last_turn ();

  assert_diff (diff, "both made/file theirs");
  g_assert_null (strstr (((SkerryChange *) diff->changes->pdata[0])->patch, "+user"));
  undo_cleanly ();
  assert_output ("grep -r . made mine theirs; echo $(cat both)",
                 "made/notes:3\nmine:3\ntheirs:1\n1 2 3 4 5 6 7 8 9 user 11 12 13 14 later 16 17 18 19 20");
}

static void
test_each_undo_goes_further_back (void)
{
  turn ("echo 1 >first");
  turn ("echo 2 >second");
  turn ("true");

  g_autoptr (SkerryDiff) diff = diff_last_turn ();

  assert_diff (diff, "");
  g_assert_cmpuint (diff->earlier, ==, 3);
  undo_cleanly ();
  assert_output ("ls", "first");
  assert_changes ("first");
  undo_cleanly ();
  assert_output ("ls", "");

  g_autoptr (SkerryOutcome) nothing = undo (SKERRY_CONFLICTS_ASK);

  g_assert_cmpuint (nothing->safety, ==, 0);
  /* That takes back both restores, so both turns count again. */
  skerry_outcome_free (restore (6, SKERRY_SPAN_SINCE, NULL, SKERRY_CONFLICTS_ASK));
  assert_output ("ls", "first\nsecond");
  undo_cleanly ();
  assert_output ("ls", "first");
}

static void
test_a_turn_that_the_user_took_back (void)
{
  turn ("echo 1 >first");
  turn ("echo 2 >second");
  sh ("rm second");
  undo_cleanly ();
  assert_output ("ls", "first");
  undo_cleanly ();
  assert_output ("ls", "");
}

static void
test_writes_between_turns (void)
{
  sh ("echo 1 >draft");
  inside ("echo 1 >early");
  assert_changes ("early");
  turn ("echo 1 >first");
  turn ("true");
  inside ("rm draft");

  g_autoptr (GPtrArray) list = skerry_timeline_list (timeline (), NULL);

  for (guint i = 0; i < list->len; i++)
    g_assert_cmpuint (((SkerryCheckpoint *) list->pdata[i])->changes, ==, "11001"[i] - '0');
  assert_changes ("draft");
  undo_cleanly ();
  assert_output ("ls", "draft\nearly\nfirst");

  /* A log that is written all the time must not keep the undo from reaching the turn. */
  inside ("echo 1 >>log");
  undo_cleanly ();
  assert_output ("ls", "draft\nearly");
}

static void
test_conflicts (void)
{
  sh ("for name in a b c d; do echo old >$name; done");
  turn ("for name in a b c e; do echo agent >$name; done; rm d");
  sh ("echo user >b; rm c; echo user >d; echo user >e");

  g_autofree char *edited = scan ();
  g_autoptr (SkerryOutcome) asked = undo (SKERRY_CONFLICTS_ASK);

  g_assert_true (asked->asks);
  assert_labels (asked->conflicts, "b c d e");
  assert_scan (edited);

  skerry_outcome_free (undo (SKERRY_CONFLICTS_SKIP));
  assert_output ("grep . *", "a:old\nb:user\nd:user\ne:user");

  g_autoptr (SkerryOutcome) forced = restore (1, SKERRY_SPAN_TURN, NULL, SKERRY_CONFLICTS_OVERWRITE);

  assert_output ("grep . *", "a:old\nb:old\nc:old\nd:old");
  skerry_outcome_free (restore (forced->safety, SKERRY_SPAN_TURN, NULL, SKERRY_CONFLICTS_ASK));
  assert_output ("grep . *", "a:old\nb:user\nd:user\ne:user");
}

static void
assert_asks_first (const char *warning)
{
  g_autoptr (SkerryOutcome) asked = undo (SKERRY_CONFLICTS_ASK);

  g_assert_true (asked->asks);
  g_assert_cmpuint (asked->warnings->len, ==, 1);
  g_assert_nonnull (strstr (asked->warnings->pdata[0], warning));
  assert_output ("ls", "a");
  skerry_outcome_free (undo (SKERRY_CONFLICTS_SKIP));
  assert_output ("ls", "");
}

static void
test_overlapping_turns (void)
{
  begin_turn ();
  g_assert_true (skerry_timeline_begin_turn (timeline (), NULL, SKERRY_TURN_COMING, FALSE, NULL, NULL));
  g_assert_true (skerry_timeline_end_turn (timeline (), FALSE, NULL));
  inside ("touch a");
  end_turn ();
  assert_asks_first ("2 turns");
}

static void
test_another_branch (void)
{
  sh (GIT "init -q; " GIT "commit -qm one --allow-empty");
  turn ("touch a");
  sh ("git switch -qc other");
  assert_asks_first ("made on “main”, but the project is now on “other”");
}

static void
test_renamed_and_replaced_project (void)
{
  turn ("touch a");
  turn ("touch b");
  sh ("mv ../project ../renamed");
  reopen ("renamed");
  undo_cleanly ();
  sh ("cp -a . ../other");
  reopen ("other");
  assert_asks_first ("another folder");
}

static void
test_one_file (void)
{
  g_autoptr (GError) error = NULL;

  sh ("mkdir -p src/lib; chmod 750 src; echo 1 >src/lib/a; echo 1 >src/lib/ab; echo 1 >b");
  turn ("rm -r src; ln -s b src; echo 2 >b");
  skerry_outcome_free (restore (SKERRY_LAST_PROMPT, SKERRY_SPAN_TURN, "src/lib/a", SKERRY_CONFLICTS_ASK));
  assert_output ("grep -r . . | sort; stat -c %a src", "./b:2\n./src/lib/a:1\n750");

  g_assert_null (skerry_timeline_restore (timeline (), 1, SKERRY_SPAN_TURN, "src/../../outside", 0, &error));
  g_assert_error (error, SKERRY_ERROR, SKERRY_ERROR_NOT_FOUND);
  undo_cleanly ();
  assert_output ("cat b src/lib/ab", "1\n1");
}

static void
test_paths_as_typed (void)
{
  g_autofree char *absolute = g_build_filename (project, "c", NULL);
  const char *paths[] = { "./a", "dir/", absolute, "\\xff" };

  turn ("mkdir dir; touch a b c dir/d '\377'");
  for (guint i = 0; i < G_N_ELEMENTS (paths); i++)
    skerry_outcome_free (restore (1, SKERRY_SPAN_TURN, paths[i], SKERRY_CONFLICTS_ASK));
  assert_output ("ls", "b");
}

static void
test_links_are_not_followed (void)
{
  sh ("mkdir dir; for name in dir/a soft hard; do echo old >$name; done; cd ../outside; echo safe | tee a b c");
  turn ("for name in dir/a dir/b soft hard; do echo agent >$name; done");
  sh ("rm -r dir; ln -s ../outside dir; ln -sf ../outside/b soft; ln -f ../outside/c hard");

  g_autoptr (SkerryOutcome) outcome = undo (SKERRY_CONFLICTS_OVERWRITE);

  assert_omissions (outcome->left, "dir/a");
  assert_output ("cat soft hard ../outside/*; ls -A ../outside", "old\nold\nsafe\nsafe\nsafe\na\nb\nc");
}

static void
test_an_open_file_is_left_until_it_is_closed (void)
{
  g_autofree char *path = g_build_filename (project, "b", NULL);

  turn ("touch first");
  turn ("echo 1 | tee a b");

  int fd = open (path, O_WRONLY | O_CLOEXEC);
  g_autoptr (SkerryOutcome) outcome = undo (SKERRY_CONFLICTS_ASK);

  assert_omissions (outcome->left, "b");
  close (fd);
  undo_cleanly ();
  assert_output ("ls", "first");
}

static void
test_a_write_that_a_crash_prevented (void)
{
  sh ("echo 1 >a");
  turn ("echo 2 >a; touch b");
  sh ("echo 1 >a");
  turn ("echo 3 >a");

  g_autoptr (SkerryOutcome) outcome = restore (1, SKERRY_SPAN_SINCE, NULL, SKERRY_CONFLICTS_ASK);

  assert_labels (outcome->restored, "a b");
  assert_output ("grep . * /dev/null", "a:1");
}

static void
test_a_secret_is_neither_replaced_unasked_nor_shown (void)
{
  turn ("echo PORT=1 >.env");
  sh ("echo PASSWORD=hunter2hunter2 >>.env");

  g_autoptr (SkerryOutcome) asked = undo (SKERRY_CONFLICTS_ASK);
  g_autoptr (SkerryOutcome) forced = undo (SKERRY_CONFLICTS_OVERWRITE);
  g_autoptr (SkerryDiff) diff =
      skerry_timeline_diff (timeline (), forced->safety, SKERRY_SPAN_TURN, SKERRY_DIFF_PATCHES, NULL);
  g_autofree char *patch = skerry_timeline_patch (timeline (), diff, diff->changes->pdata[0], NULL);

  assert_labels (asked->conflicts, ".env");
  assert_diff (diff, ".env");
  g_assert_null (((SkerryChange *) diff->changes->pdata[0])->patch);
  g_assert_cmpstr (patch, ==, "");
  skerry_outcome_free (restore (forced->safety, SKERRY_SPAN_TURN, NULL, SKERRY_CONFLICTS_ASK));
  assert_output ("cat .env", "PORT=1\nPASSWORD=hunter2hunter2");
}

static void
test_a_database_goes_back_as_one (void)
{
  sh (SQLITE ("CREATE TABLE t AS SELECT 1") "; " CHECKPOINT_SQLITE "; rm app.db-*");
  turn (SQLITE ("UPDATE t SET [1] = 2") "; " CHECKPOINT_SQLITE "; rm app.db-*");
  sh (SQLITE ("UPDATE t SET [1] = 3"));

  g_autoptr (SkerryOutcome) asked = undo (SKERRY_CONFLICTS_ASK);

  assert_labels (asked->conflicts, "app.db app.db-wal");
  skerry_outcome_free (undo (SKERRY_CONFLICTS_OVERWRITE));
  assert_output (SQLITE ("SELECT * FROM t"), "(1,)");
}

static void
test_a_log_is_not_put_beside_a_newer_database (void)
{
  sh (SQLITE ("CREATE TABLE t AS SELECT 1"));
  turn (SQLITE ("UPDATE t SET [1] = 2"));
  sh (SQLITE ("UPDATE t SET [1] = 3") "; " CHECKPOINT_SQLITE);

  g_autoptr (SkerryOutcome) outcome = undo (SKERRY_CONFLICTS_OVERWRITE);

  assert_labels (outcome->restored, "");
  g_assert_cmpuint (outcome->left->len, >, 0);
  assert_output (SQLITE ("SELECT * FROM t"), "(3,)");
}

static void
test_a_log_is_not_put_beside_a_database_that_took_it_in_during_the_turn (void)
{
  sh (SQLITE ("CREATE TABLE t AS SELECT 1"));
  begin_turn ();
  inside (SQLITE ("CREATE TABLE u AS SELECT 2"));
  sh (CHECKPOINT_SQLITE);
  inside (SQLITE ("CREATE TABLE v AS SELECT 3") "; " CHECKPOINT_SQLITE "; " SQLITE ("DROP TABLE t"));
  end_turn ();

  g_autoptr (SkerryOutcome) outcome = undo (SKERRY_CONFLICTS_OVERWRITE);

  assert_labels (outcome->restored, "");
  assert_output (SQLITE ("SELECT * FROM u, v"), "(2, 3)");
}

static void
test_a_change_that_waits_inside_is_not_called_undone (void)
{
  g_autofree char *path = g_build_filename (project, "open", NULL);

  sh ("echo 1 | tee open closed");

  FILE *file = fopen (path, "ae");

  turn ("echo 2 | tee open closed");

  g_autoptr (SkerryOutcome) outcome = undo (SKERRY_CONFLICTS_ASK);

  fclose (file);
  assert_labels (outcome->restored, "closed");
  assert_omissions (outcome->left, "What may still wait in the sandbox");
  inside (":");
  undo_cleanly ();
  assert_output ("cat open closed", "1\n1");
}

static void
test_flags_and_notes (void)
{
  sh ("echo '{\"scripts\": {}, \"version\": 1}' | tee package.json composer.json; printf '\\0' >binary; touch run");
  turn ("echo '{\"scripts\": {}}' >package.json; echo '{\"scripts\": {\"a\": 1}}' >composer.json; echo 1 >>binary\n"
        "chmod +x run; mkdir -p .github/workflows; echo 1 >.github/workflows/ci.yml; seq 500000 >long");

  g_autoptr (SkerryDiff) diff = diff_last_turn ();
  const char *notes[] = { NULL, NULL, "Binary file", "Too large to compare by lines", NULL, "Mode 644 → 755" };

  assert_diff (diff, ".github/workflows/ci.yml! composer.json! binary long package.json run");
  for (guint i = 0; i < G_N_ELEMENTS (notes); i++)
    g_assert_cmpstr (((SkerryChange *) diff->changes->pdata[i])->note, ==, notes[i]);
}

static void
test_a_journal_that_cannot_be_written_stops_the_restore (void)
{
  g_autoptr (GError) error = NULL;

  turn ("echo 1 >a");
  sql ("PRAGMA query_only = 1");
  g_assert_null (skerry_timeline_restore (timeline (), 1, SKERRY_SPAN_TURN, NULL, SKERRY_CONFLICTS_OVERWRITE, &error));
  g_assert_nonnull (error);
  assert_output ("cat a", "1");
}

static void
test_a_mounted_project_is_not_called_unchanged (void)
{
  turn ("touch a");
  ((SkerryScope *) call.scope)->is_mounted = TRUE;
  turn ("true");

  g_autoptr (SkerryOutcome) outcome = undo (SKERRY_CONFLICTS_ASK);

  g_assert_cmpuint (outcome->left->len, ==, 1);
  assert_output ("ls", "a");
}

static void
test_a_commit_of_the_agent_goes_back (void)
{
  sh ("echo 1 >a; " GIT "init -q; git add a; " GIT "commit -qm one");
  let_commits_out ();
  turn ("echo 2 >a; " GIT "commit -qam two");
  /* This changes the bytes of the index, but not what it stages. */
  assert_output ("touch -d yesterday a; git status --short; git log --format=%s", "two\none");
  assert_changes ("Branch main a");
  undo_cleanly ();
  assert_output ("git status --short; git log --format=%s; cat a", "one\n1");
  inside ("test \"$(git status --short; git log --format=%s)\" = one");

  turn ("echo 3 >a; " GIT "commit -qam three");
  sh (GIT "commit -qm mine --allow-empty");

  g_autoptr (SkerryOutcome) outcome = undo (SKERRY_CONFLICTS_SKIP);

  assert_labels (outcome->restored, "a");
  assert_output ("git status --short; git log --format=%s", " M a\nmine\nthree\none");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_test ("/restore/everything-removed", test_everything_removed);
  add_test ("/restore/types-change", test_types_change);
  add_test ("/restore/random-turns", test_random_turns_go_back_one_by_one);
  add_test ("/restore/users-edits-stay", test_the_users_edits_stay);
  add_test ("/restore/further-back", test_each_undo_goes_further_back);
  add_test ("/restore/taken-back-by-hand", test_a_turn_that_the_user_took_back);
  add_test ("/restore/between-turns", test_writes_between_turns);
  add_test ("/restore/conflicts", test_conflicts);
  add_test ("/restore/overlapping-turns", test_overlapping_turns);
  add_test ("/restore/another-branch", test_another_branch);
  add_test ("/restore/renamed-project", test_renamed_and_replaced_project);
  add_test ("/restore/one-file", test_one_file);
  add_test ("/restore/paths-as-typed", test_paths_as_typed);
  add_test ("/restore/links-are-not-followed", test_links_are_not_followed);
  add_test ("/restore/open-file", test_an_open_file_is_left_until_it_is_closed);
  add_test ("/restore/prevented-write", test_a_write_that_a_crash_prevented);
  add_test ("/restore/secret", test_a_secret_is_neither_replaced_unasked_nor_shown);
  add_test ("/restore/database", test_a_database_goes_back_as_one);
  add_test ("/restore/newer-database", test_a_log_is_not_put_beside_a_newer_database);
  add_test ("/restore/log-taken-in", test_a_log_is_not_put_beside_a_database_that_took_it_in_during_the_turn);
  add_test ("/restore/change-waits-inside", test_a_change_that_waits_inside_is_not_called_undone);
  add_test ("/restore/flags-and-notes", test_flags_and_notes);
  add_test ("/restore/unwritable-journal", test_a_journal_that_cannot_be_written_stops_the_restore);
  add_test ("/restore/mounted-project", test_a_mounted_project_is_not_called_unchanged);
  add_test ("/restore/commit", test_a_commit_of_the_agent_goes_back);
  return run_tests ();
}
