/* When set-up is due, and what its runs leave in the history. */
#include "fixture.h"

#include "workspace/sync/skerry-dependencies.h"

/* Whether @script, run as the user, changes the fingerprint. */
static gboolean
changes_fingerprint (const char *script)
{
  SkerryDependencies found[2];

  for (guint i = 0; i < G_N_ELEMENTS (found); i++)
    {
      sh (i == 0 ? "true" : script);
      inside ("true");
      found[i] = skerry_dependencies_read (skerry_workspace_lock_journal (workspace, NULL));
      skerry_workspace_unlock_journal (workspace);
    }
  return !g_str_equal (found[0].fingerprint, found[1].fingerprint);
}

static void
test_fingerprint (void)
{
  sh ("mkdir -p apps/web api; echo {} >apps/web/package.json; echo a >api/requirements-dev.txt");
  g_assert_true (changes_fingerprint ("echo b >>api/requirements-dev.txt"));
  g_assert_true (changes_fingerprint ("mkdir requirements; echo a >requirements/dev.txt"));
  g_assert_true (changes_fingerprint ("mkdir api/requirements; echo a >api/requirements/base.txt"));
  g_assert_true (changes_fingerprint ("echo a >api/constraints.txt"));
  g_assert_false (changes_fingerprint ("touch requirements/README.md api/notes.txt"));
  g_assert_true (changes_fingerprint ("echo >>apps/web/package.json"));
  g_assert_true (changes_fingerprint ("seq 400000 >pnpm-lock.yaml"));
  g_assert_true (changes_fingerprint ("sed -i s/399999/399990/ pnpm-lock.yaml"));
  g_assert_false (changes_fingerprint ("echo >>apps/web/package.json"));
  g_assert_false (changes_fingerprint ("touch pnpm-lock.yaml main.c"));
  g_assert_false (changes_fingerprint ("mkdir -p node_modules/a; echo a >node_modules/a/yarn.lock"));
  g_assert_true (changes_fingerprint ("rm pnpm-lock.yaml"));
}

static void
begin_command (void)
{
  inside ("true");
  g_assert_true (skerry_timeline_begin_turn (timeline (), "make", SKERRY_TURN_COMMAND, TRUE, NULL, NULL));
}

static void
test_idle_command_does_not_hide_the_turn (void)
{
  turn ("touch a");
  begin_command ();
  end_turn ();
  assert_changes ("a");
}

static void
test_prompt_during_command (void)
{
  begin_command ();
  g_assert_true (skerry_timeline_begin_turn (timeline (), "Fix it", SKERRY_TURN_COMING, FALSE, NULL, NULL));
  end_turn ();
  g_assert_cmpint (sql ("SELECT turns FROM checkpoints WHERE kind = 'prompt' AND prompt = 'Fix it'"), ==, 2);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_test ("/dependencies/fingerprint", test_fingerprint);
  add_test ("/dependencies/idle-command-does-not-hide-the-turn", test_idle_command_does_not_hide_the_turn);
  add_test ("/dependencies/prompt-during-command", test_prompt_during_command);
  return run_tests ();
}
