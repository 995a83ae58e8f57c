#include "fixture.h"

#include "base/skerry-error.h"

#include <fcntl.h>
#include <stdio.h>

#define GIT "git -c user.name=T -c user.email=t@example.org -c init.defaultBranch=main "
#define NESTED "mkdir lib; cd lib; " GIT "init -q; echo a >a.log; git add .; " GIT "commit -qm one; cd ..; "

static void
test_everything_removed (void)
{
  sh ("mkdir -p src/deep empty private locked; echo 1 >src/deep/a; echo 2 >private/key; echo 3 >locked/file; : >zero\n"
      "chmod 600 private/key; chmod 700 private; chmod 444 locked/file; chmod 555 locked; chmod 2775 empty\n"
      "head -c 300000 /dev/urandom >binary; printf 'a\\r\\nb' >crlf; echo '* text eol=lf' >.gitattributes\n"
      "echo '*.log' >.gitignore; echo x >run; chmod 751 run; ln -s src/deep link; ln -s /nowhere dangling\n"
      "for name in ' a b ' -rf '\303\251' 'e\314\201' '\377\376' 'new\nline' 'back\\slash' '*' .GIT 'git~1' ':'; do\n"
      "  echo odd >\"./$name\"; done\n" NESTED);

  g_autofree char *before = scan ();

  turn ("chmod -R u+w .; find . -mindepth 1 -delete");
  reopen ();
  undo_cleanly ();
  assert_scan (before);
  assert_output ("cd lib; git fsck; git status --short; git log --format=%s", "one");
}

static void
test_types_change (void)
{
  sh ("mkdir -p a/x b c; echo 1 >a/x/1; echo 2 >b/2; echo d >d; echo e >e; ln -s d f; ln -s d g; echo h >h");

  g_autofree char *before = scan ();

  turn ("rm -r a b d e f g; echo a >a; ln -s c b; chmod 500 c; mkdir -p d/y; echo 1 >d/y/1; ln -s a e; echo f >f\n"
        "ln -s e g; chmod +x h; mkdir -p new/er; echo 1 >new/er/1; chmod 555 new/er");

  g_autofree char *after = scan ();
  g_autoptr (SkerryOutcome) outcome = undo (SKERRY_CONFLICTS_ASK);

  assert_omissions (outcome->left, "");
  assert_scan (before);

  g_autoptr (SkerryOutcome) redone = restore (outcome->safety, SKERRY_SPAN_TURN, NULL, SKERRY_CONFLICTS_ASK);

  assert_omissions (redone->left, "");
  assert_scan (after);
}

static void
test_only_the_turn (void)
{
  sh ("echo 1 >theirs; echo 1 >mine");
  turn ("echo 2 >theirs; mkdir made; echo 2 >made/file");
  sh ("echo 3 >mine; echo 3 >made/notes");
  undo_cleanly ();
  assert_output ("grep -r . . | sort", "./made/notes:3\n./mine:3\n./theirs:1");

  g_autoptr (SkerryOutcome) again = undo (SKERRY_CONFLICTS_ASK);

  assert_labels (again->restored, "");
  assert_labels (again->conflicts, "");
}

static void
test_earlier_turn (void)
{
  turn ("echo 1 >first");
  turn ("echo 2 >second");
  skerry_outcome_free (restore (1, SKERRY_SPAN_TURN, NULL, SKERRY_CONFLICTS_ASK));
  assert_output ("ls", "second");
  skerry_outcome_free (restore (3, SKERRY_SPAN_SINCE, NULL, SKERRY_CONFLICTS_ASK));
  assert_output ("ls", "first");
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

  g_autoptr (SkerryOutcome) forced = undo (SKERRY_CONFLICTS_OVERWRITE);

  assert_output ("grep . *", "a:old\nb:old\nc:old\nd:old");
  skerry_outcome_free (restore (forced->safety, SKERRY_SPAN_TURN, NULL, SKERRY_CONFLICTS_ASK));
  assert_output ("grep . *", "a:old\nb:user\nd:user\ne:user");
}

static void
test_unseen_end (void)
{
  take (SKERRY_CHECKPOINT_PROMPT);
  sh ("echo 'the agent, or the user since' >a");
  reopen ();

  g_autoptr (SkerryOutcome) outcome = undo (SKERRY_CONFLICTS_ASK);

  g_assert_true (outcome->asks);
  assert_labels (outcome->conflicts, "a");
}

static void
test_one_file (void)
{
  g_autoptr (GError) error = NULL;

  sh ("mkdir -p src/lib; chmod 750 src; echo 1 >src/lib/a; echo 1 >src/lib/ab; echo 1 >b");
  turn ("rm -r src; ln -s ../outside src; echo 2 >b");
  skerry_outcome_free (restore (SKERRY_LAST_PROMPT, SKERRY_SPAN_TURN, "src/lib/a", SKERRY_CONFLICTS_ASK));
  assert_output ("grep -r . . ../outside | sort; stat -c %a src", "./b:2\n./src/lib/a:1\n750");

  g_assert_null (
      skerry_checkpoint_store_restore (store, 1, SKERRY_SPAN_TURN, "src/../../outside", SKERRY_CONFLICTS_ASK, &error));
  g_assert_error (error, SKERRY_ERROR, SKERRY_ERROR_NOT_FOUND);
}

static void
test_paths_as_typed (void)
{
  g_autofree char *absolute = g_build_filename (scope->project, "c", NULL);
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
  turn ("echo agent >dir/a; echo agent >dir/b; ln -sf ../outside/b soft; ln -f ../outside/c hard");
  sh ("rm -r dir; ln -s ../outside dir");

  g_autoptr (SkerryOutcome) outcome = undo (SKERRY_CONFLICTS_OVERWRITE);

  assert_omissions (outcome->left, "dir/a");
  assert_output ("cat soft hard ../outside/*; ls -A ../outside", "old\nold\nsafe\nsafe\nsafe\na\nb\nc");
}

static gpointer
swap_for_link (gpointer stop)
{
  int project = open (scope->project, O_RDONLY | O_CLOEXEC);

  while (!g_atomic_int_get ((int *) stop))
    {
      renameat2 (project, "dir", project, "link", RENAME_EXCHANGE);
      g_usleep (50);
    }
  close (project);
  return NULL;
}

static void
test_links_swapped_meanwhile (void)
{
  int stop = FALSE;

  sh ("mkdir dir; for n in $(seq 20); do echo old >dir/$n; echo secret >../outside/$n; done; ln -s ../outside link");
  turn ("for n in $(seq 20); do echo agent >dir/$n; done");

  GThread *swapper = g_thread_new (NULL, swap_for_link, &stop);

  for (guint i = 0; i < 20; i++)
    {
      skerry_outcome_free (restore (1 + i % 2, SKERRY_SPAN_SINCE, NULL, SKERRY_CONFLICTS_OVERWRITE));

      g_autoptr (SkerryDiff) diff = skerry_checkpoint_store_diff (store, 1, SKERRY_SPAN_SINCE, TRUE, NULL, NULL);

      for (guint j = 0; j < diff->changes->len; j++)
        g_assert_null (strstr (((SkerryChange *) diff->changes->pdata[j])->patch ?: "", "secret"));
    }
  g_atomic_int_set (&stop, TRUE);
  g_thread_join (swapper);
  assert_output ("cd ../outside; ls -A | wc -l; cat * | uniq", "20\nsecret");
}

static void
test_unheld_files_stay (void)
{
  scope->limits.file_size = 1000;
  sh ("printf '*.log\\n' >.gitignore; echo 1 >grows; seq 999 >shrinks; echo 1 >gone.log; echo 1 >file; echo 1 >piped");
  turn ("seq 999 >grows; echo 2 >shrinks; rm gone.log file piped; mkdir new file; echo 2 | tee new/a new/a.log "
        "file/a.log\n"
        "mkfifo piped");

  g_autoptr (SkerryOutcome) outcome = undo (SKERRY_CONFLICTS_OVERWRITE);

  assert_omissions (outcome->left, "grows piped shrinks file");
  assert_omissions (outcome->uncovered, "file/a.log gone.log new/a.log");
  assert_output ("wc -l <grows; cat shrinks new/* file/*", "999\n2\n2\n2");
}

static void
test_moved_out_of_exclusion (void)
{
  g_hash_table_add (scope->hidden, g_strdup ("config/.env"));
  sh ("printf 'notes\\nbuild/\\n' >.gitignore; echo 1 >notes; mkdir build config; echo 2 >build/out; echo 3 "
      ">config/.env");
  turn ("mv notes notes.txt; mv build dist; mv config settings");

  g_autoptr (SkerryOutcome) outcome = undo (SKERRY_CONFLICTS_ASK);

  assert_output ("cat notes.txt dist/out settings/.env", "1\n2\n3");
  g_assert_cmpuint (outcome->left->len, ==, 3);
}

static void
test_hidden_files (void)
{
  sh ("echo 1 >.env");
  turn ("echo 2 >.env");
  g_hash_table_add (scope->hidden, g_strdup (".env"));

  g_autoptr (SkerryOutcome) outcome = undo (SKERRY_CONFLICTS_OVERWRITE);

  assert_omissions (outcome->left, ".env");
  assert_output ("cat .env", "2");
}

static void
test_own_git_is_never_written (void)
{
  sh (GIT "init -q");
  turn ("echo evil >.git/hooks/pre-commit; git config core.fsmonitor false; echo a >a; git add a");
  sh ("find .git -printf '%p %C@\\n' >../before");

  g_autoptr (SkerryOutcome) outcome = undo (SKERRY_CONFLICTS_OVERWRITE);

  assert_omissions (outcome->left, ".git/config .git/hooks/pre-commit");
  assert_labels (outcome->restored, "a");
  sh ("find .git -printf '%p %C@\\n' | cmp - ../before");
}

static void
test_nested_repository (void)
{
  sh (NESTED);
  turn ("cd lib; echo b >a.log; " GIT "commit -qam two; echo evil >.git/hooks/post-merge");
  assert_changes ("lib/.git/hooks/post-merge! lib/a.log");
  undo_cleanly ();
  assert_output ("cd lib; git fsck; git log --format=%s; cat a.log; test ! -e .git/hooks/post-merge", "two\none\na");

  turn ("git clone -q lib copy; git clone -q lib used");
  sh ("cd used; " GIT "commit -qm mine --allow-empty");

  g_autoptr (SkerryOutcome) outcome = undo (SKERRY_CONFLICTS_OVERWRITE);

  assert_omissions (outcome->left, "used/.git/");
  assert_output ("ls; cd used; git fsck; git log -1 --format=%s", "lib\nused\nmine");
}

static void
test_no_checkpoint_no_restore (void)
{
  g_autoptr (GError) error = NULL;

  turn ("echo 1 >a");
  sh ("chmod 500 ../store");
  g_assert_null (
      skerry_checkpoint_store_restore (store, 1, SKERRY_SPAN_TURN, NULL, SKERRY_CONFLICTS_OVERWRITE, &error));
  g_assert_nonnull (error);
  assert_output ("cat a", "1");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_test ("/restore/everything-removed", test_everything_removed);
  add_test ("/restore/types-change", test_types_change);
  add_test ("/restore/only-the-turn", test_only_the_turn);
  add_test ("/restore/earlier-turn", test_earlier_turn);
  add_test ("/restore/conflicts", test_conflicts);
  add_test ("/restore/unseen-end", test_unseen_end);
  add_test ("/restore/one-file", test_one_file);
  add_test ("/restore/paths-as-typed", test_paths_as_typed);
  add_test ("/restore/links-are-not-followed", test_links_are_not_followed);
  add_test ("/restore/links-swapped-meanwhile", test_links_swapped_meanwhile);
  add_test ("/restore/unheld-files-stay", test_unheld_files_stay);
  add_test ("/restore/moved-out-of-gap", test_moved_out_of_exclusion);
  add_test ("/restore/hidden-files", test_hidden_files);
  add_test ("/restore/own-git-is-never-written", test_own_git_is_never_written);
  add_test ("/restore/nested-repository", test_nested_repository);
  add_test ("/restore/no-checkpoint-no-restore", test_no_checkpoint_no_restore);
  return run_tests ();
}
