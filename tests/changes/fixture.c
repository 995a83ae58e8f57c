#include "fixture.h"

#include <sys/prctl.h>

#define NOBODY 65534

SkerryScope *scope;
SkerryCheckpointStore *store;
static char *root;

static char *
run (const char *folder, const char *script)
{
  const char *argv[] = { "sh", "-ec", script, NULL };
  g_autoptr (GError) error = NULL;
  char *output;
  int status;

  g_spawn_sync (folder, (char **) argv, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output, NULL, &status, &error);
  g_assert_no_error (error);
  g_assert_cmpint (status, ==, 0);
  return output;
}

void
sh (const char *script)
{
  g_free (run (scope->project, script));
}

void
assert_output (const char *script, const char *expected)
{
  g_autofree char *output = run (scope->project, script);

  g_assert_cmpstr (g_strchomp (output), ==, expected);
}

char *
scan (void)
{
  return g_strchomp (
      run (scope->project, "find . -printf '%p %y %m %l\\n' -type f -exec sha1sum {} + | LC_ALL=C sort"));
}

void
assert_scan (const char *expected)
{
  g_autofree char *found = scan ();

  g_assert_cmpstr (found, ==, expected);
}

void
reopen (void)
{
  g_autofree char *path = g_build_filename (root, "store", NULL);
  g_autoptr (GError) error = NULL;

  g_clear_pointer (&store, skerry_checkpoint_store_free);
  store = skerry_checkpoint_store_new (path);
  skerry_checkpoint_store_prepare (store, scope, &error);
  g_assert_no_error (error);
}

static void
run_test (gconstpointer data)
{
  g_autofree char *made = g_dir_make_tmp (NULL, NULL);

  root = realpath (made, NULL);
  g_free (run (root, "mkdir project outside"));

  g_autofree char *project = g_build_filename (root, "project", NULL);

  scope = skerry_scope_new (project);
  reopen ();
  ((void (*) (void)) data) ();
  g_free (run (root, "chmod -R u+rwx . && rm -r \"$PWD\""));
  g_clear_pointer (&store, skerry_checkpoint_store_free);
  g_clear_pointer (&scope, skerry_scope_free);
  free (root);
}

void
add_test (const char *name, void (*test) (void))
{
  g_test_add_data_func (name, (gconstpointer) test, run_test);
}

int
run_tests (void)
{
  /* Root would not notice what modes forbid. */
  if (geteuid () == 0)
    {
      g_assert_cmpint (setresgid (NOBODY, NOBODY, NOBODY) | setresuid (NOBODY, NOBODY, NOBODY), ==, 0);
      prctl (PR_SET_DUMPABLE, 1);
    }
  g_setenv ("HOME", "/nonexistent", TRUE);
  umask (022);
  return g_test_run ();
}

void
take (SkerryCheckpointKind kind)
{
  g_autoptr (GError) error = NULL;

  skerry_checkpoint_store_take (store, kind, NULL, &error);
  g_assert_no_error (error);
}

void
turn (const char *script)
{
  take (SKERRY_CHECKPOINT_PROMPT);
  sh (script);
  take (SKERRY_CHECKPOINT_IDLE);
}

SkerryDiff *
diff_last_turn (void)
{
  g_autoptr (GError) error = NULL;
  SkerryDiff *diff = skerry_checkpoint_store_diff (store, SKERRY_LAST_PROMPT, SKERRY_SPAN_TURN, TRUE, NULL, &error);

  g_assert_no_error (error);
  return diff;
}

SkerryOutcome *
restore (guint checkpoint, SkerrySpan span, const char *path, SkerryConflictPolicy policy)
{
  g_autoptr (GError) error = NULL;
  SkerryOutcome *outcome = skerry_checkpoint_store_restore (store, checkpoint, span, path, policy, &error);

  g_assert_no_error (error);
  return outcome;
}

SkerryOutcome *
undo (SkerryConflictPolicy policy)
{
  return restore (SKERRY_LAST_PROMPT, SKERRY_SPAN_TURN, NULL, policy);
}

void
undo_cleanly (void)
{
  g_autoptr (SkerryOutcome) outcome = undo (SKERRY_CONFLICTS_ASK);

  assert_labels (outcome->conflicts, "");
  assert_omissions (outcome->left, "");
}

void
assert_changes (const char *expected)
{
  g_autoptr (SkerryDiff) diff = diff_last_turn ();
  g_autoptr (GPtrArray) labels = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < diff->changes->len; i++)
    {
      SkerryChange *change = diff->changes->pdata[i];

      g_ptr_array_add (labels, g_strconcat (change->label, change->risk != NULL ? "!" : "", NULL));
    }
  assert_labels (labels, expected);
}

void
assert_labels (GPtrArray *labels, const char *expected)
{
  g_autoptr (GString) joined = g_string_new (NULL);

  for (guint i = 0; i < labels->len; i++)
    g_string_append_printf (joined, "%s%s", i > 0 ? " " : "", (char *) labels->pdata[i]);
  g_assert_cmpstr (joined->str, ==, expected);
}

void
assert_omissions (GPtrArray *omissions, const char *expected)
{
  g_autoptr (GPtrArray) labels = g_ptr_array_new ();

  for (guint i = 0; i < omissions->len; i++)
    g_ptr_array_add (labels, ((SkerryOmission *) omissions->pdata[i])->label);
  assert_labels (labels, expected);
}

void
assert_uncovered (const char *expected)
{
  g_autoptr (SkerryDiff) diff = diff_last_turn ();

  assert_omissions (diff->uncovered, expected);
}
