#include "fixture.h"

static void
test_patches (void)
{
  sh ("printf 'a\\nb\\nc\\n' >text; printf '\\0\\1' >binary; echo x >run; echo gone >gone");
  turn ("printf 'a\\nB\\nc\\n\\377' >text; printf '\\0\\2' >binary; chmod 755 run; rm gone; echo new "
        ">'z\n\377\342\200\256'");
  assert_changes ("binary gone run text z\\x0a\\xff\\u202e");

  g_autoptr (SkerryDiff) diff = diff_last_turn ();
  SkerryChange **changes = (SkerryChange **) diff->changes->pdata;
  g_autofree char *patch = skerry_checkpoint_store_patch (store, diff, changes[3], NULL);

  g_assert_cmpstr (changes[0]->note, ==, "Binary file");
  g_assert_cmpstr (changes[1]->patch, ==, "--- a/gone\n+++ /dev/null\n@@ -1 +0,0 @@\n-gone\n");
  g_assert_cmpstr (changes[2]->note, ==, "Mode 644 → 755");
  g_assert_cmpstr (
      patch, ==,
      "--- a/text\n+++ b/text\n@@ -1,3 +1,4 @@\n a\n-b\n+B\n c\n+\357\277\275\n\\ No newline at end of file\n");
  g_assert_cmpstr (changes[3]->patch, ==, patch);
  g_assert_cmpuint (diff->added, ==, 3);
  g_assert_cmpuint (diff->removed, ==, 2);
}

static void
test_same_size_and_time (void)
{
  sh ("echo 1 >a; touch -d 2020-01-01 a; sleep 0.1");
  turn ("echo 2 >a; touch -d 2020-01-01 a");
  assert_changes ("a");
}

static void
test_written_within_one_tick (void)
{
  g_autofree char *path = g_build_filename (scope->project, "a", NULL);

  for (guint i = 0; i < 20; i++)
    {
      g_assert_true (g_file_set_contents_full (path, "1", 1, G_FILE_SET_CONTENTS_NONE, 0644, NULL));
      take (SKERRY_CHECKPOINT_PROMPT);
      g_assert_true (g_file_set_contents_full (path, "2", 1, G_FILE_SET_CONTENTS_NONE, 0644, NULL));
      assert_changes ("a");
    }
}

static void
test_ignores_as_git_does (void)
{
  sh ("git init -q 2>&1; printf '%s\\n' '# c' '*.o' '!keep.o' /top 'out/' 'a/**/z' 'doc/*.txt' '**/tmp' 'x/**' '\\#h' "
      "\\\n"
      "  'space\\ ' 'pad  ' '[a-c]?.x' '!out/in' >.gitignore\n"
      "for path in m.o keep.o s/m.o s/n.o top s/top out/in s/out a/z a/b/c/z s/a/z doc/a.txt doc/b/a.txt s/t/tmp x/y "
      "\\\n"
      "  '#h' 'space ' space pad b1.x d1.x s/local local; do mkdir -p \"$(dirname \"$path\")\"; : >\"$path\"; done\n"
      "printf '!n.o\\r\\n/local\\r\\n' >s/.gitignore; git ls-files -o --exclude-standard >../expected");
  turn ("find . -mindepth 1 -maxdepth 1 ! -name .git -exec rm -r {} +");
  undo_cleanly ();
  sh ("git ls-files -o | diff ../expected -");
}

static void
test_edited_ignore_rules (void)
{
  sh ("echo '*.log' >.gitignore; mkdir src; echo 1 >src/a");
  turn ("echo '*' >>.gitignore; echo 2 >src/a; echo 2 | tee new a.log; mkdir sub; echo '*' | tee sub/.gitignore sub/b");
  assert_changes (".gitignore new src/a sub/.gitignore sub/b");
  assert_uncovered ("a.log");

  reopen ();
  turn ("echo 3 >later; echo 3 >sub/c");
  assert_changes ("later sub/c");

  g_autoptr (SkerryDiff) waiting = diff_last_turn ();

  g_assert_true (waiting->ignore_rules_wait);
  g_assert_true (skerry_checkpoint_store_accept_ignore_rules (store, NULL));
  turn ("echo 4 >later");

  g_autoptr (SkerryDiff) accepted = diff_last_turn ();

  g_assert_false (accepted->ignore_rules_wait);
  assert_changes ("");
  assert_uncovered ("later a.log new src/ sub/");
}

static void
test_once_covered (void)
{
  sh ("echo notes >.gitignore; echo 1 >notes");
  take (SKERRY_CHECKPOINT_FIRST);
  sh (": >.gitignore");
  turn ("echo notes >.gitignore; echo 2 >notes");
  assert_changes (".gitignore notes");
}

static void
test_exclusions (void)
{
  scope->limits.file_size = 1000;
  g_hash_table_add (scope->hidden, g_strdup (".env"));
  sh ("echo build/ >.gitignore; mkdir build node_modules shut; echo 1 >.env; seq 999 >big; mkfifo pipe; echo 1 "
      ">shut/a");
  turn ("chmod 0 shut; seq 1000 >big");
  assert_changes ("big shut/");
  assert_uncovered ("big .env build/ node_modules/ pipe shut/");
}

static void
test_full_project (void)
{
  scope->limits.project_size = 1000;
  scope->limits.files = 20;
  sh ("seq 200 >z");
  turn ("seq 200 >a; mkdir many; cd many; touch $(seq 21); echo more >>../z");
  assert_uncovered ("a many/");
  assert_changes ("a many/ z");
}

static void
test_deep_folders (void)
{
  turn ("mkdir -p $(printf 'd/%.0s' $(seq 1000))");

  g_autoptr (SkerryDiff) diff = diff_last_turn ();

  g_assert_cmpuint (diff->uncovered->len, ==, 1);
  g_assert_cmpstr (((SkerryOmission *) diff->uncovered->pdata[0])->reason, ==, "Nested too deeply");
}

static void
test_flags (void)
{
  sh ("git init -q 2>&1; printf '.envrc\\n.vscode/\\n' >.gitignore; mkdir -p web .github/workflows\n"
      "echo '{\"scripts\": {\"test\": \"x\"}}' | tee package.json web/package.json");
  turn (
      "echo x | tee .envrc .git/hooks/pre-push .git/commondir .git/config .git/index .github/workflows/ci.yml main.c\n"
      "mkdir -p .vscode .git/modules/m; echo x | tee .vscode/tasks.json .vscode/notes .git/modules/m/config\n"
      "echo '{\"version\": \"2\", \"scripts\": {\"test\": \"x\"}}' >package.json\n"
      "echo '{\"scripts\": {\"postinstall\": \"x\"}}' >web/package.json");
  assert_changes (".envrc! .git/commondir! .git/config! .git/hooks/pre-push! .git/modules/m/config! "
                  ".github/workflows/ci.yml! .vscode/tasks.json! web/package.json! main.c package.json");
}

static void
test_flagged_links (void)
{
  turn ("mkdir d; ln -s /etc/passwd absolute; ln -s ../../outside d/up; ln -s ../file d/inside; ln -s \"$PWD/d\" home\n"
        "ln -s . self; ln -s self/.. chain; ln -s loop loop; ln -s d .vscode");
  assert_changes (".vscode! absolute! chain! d/up! d/inside home loop self");
}

static void
test_linked_repository (void)
{
  scope->repository = g_canonicalize_filename ("../outside", scope->project);
  sh ("git init -q --bare ../outside 2>&1");
  turn ("echo x | tee ../outside/hooks/pre-commit ../outside/refs/heads/config");

  g_autofree char *hook = g_strconcat (scope->repository, "/hooks/pre-commit", NULL);
  g_autofree char *flagged = g_strconcat (hook, "!", NULL);
  g_autoptr (SkerryOutcome) outcome = undo (SKERRY_CONFLICTS_OVERWRITE);

  assert_changes (flagged);
  assert_omissions (outcome->left, hook);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_test ("/coverage/patches", test_patches);
  add_test ("/coverage/same-size-and-time", test_same_size_and_time);
  add_test ("/coverage/written-within-one-tick", test_written_within_one_tick);
  add_test ("/coverage/ignores-as-git-does", test_ignores_as_git_does);
  add_test ("/coverage/edited-ignore-rules", test_edited_ignore_rules);
  add_test ("/coverage/once-covered", test_once_covered);
  add_test ("/coverage/gaps", test_exclusions);
  add_test ("/coverage/full-project", test_full_project);
  add_test ("/coverage/deep-folders", test_deep_folders);
  add_test ("/coverage/flags", test_flags);
  add_test ("/coverage/flagged-links", test_flagged_links);
  add_test ("/coverage/linked-repository", test_linked_repository);
  return run_tests ();
}
