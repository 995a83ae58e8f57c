#include "fixture.h"

#include <sys/stat.h>

#include "base/skerry-paths.h"
#include "rig.h"

char *project;
SkerryWorkspace *workspace;
SkerryCall call;

static char *root;
static Rig *rig;
static SkerryTimeline *current;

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
  g_free (run (project, script));
}

void
assert_output (const char *script, const char *expected)
{
  g_autofree char *output = run (project, script);

  g_assert_cmpstr (g_strchomp (output), ==, expected);
}

char *
scan (void)
{
  return g_strchomp (run (project, "find . -printf '%p %y %m %l\\n' -type f -exec sha1sum {} + | LC_ALL=C sort"));
}

void
assert_scan (const char *expected)
{
  g_autofree char *found = scan ();

  g_assert_cmpstr (found, ==, expected);
}

static SkerryJournal *
lock_journal (void)
{
  g_autoptr (GError) error = NULL;
  SkerryJournal *journal = skerry_workspace_lock_journal (workspace, &error);

  g_assert_no_error (error);
  return journal;
}

static void
run_sync (void)
{
  g_autoptr (GError) error = NULL;

  rig_run (rig, lock_journal (), SKERRY_BARRIER_AFTER, &error);
  skerry_workspace_unlock_journal (workspace);
  g_assert_no_error (error);
}

void
inside (const char *script)
{
  run_sync ();
  g_free (run (rig->copy, script));
  run_sync ();
}

gint64
sql (const char *statement)
{
  g_autoptr (GError) error = NULL;
  SkerryJournal *journal = lock_journal ();
  gint64 result = skerry_journal_run (journal, statement, "");

  skerry_journal_commit (journal, FALSE, &error);
  skerry_workspace_unlock_journal (workspace);
  g_assert_no_error (error);
  return result;
}

SkerryTimeline *
timeline (void)
{
  skerry_timeline_prepare (current, &call);
  return current;
}

static void
close_all (void)
{
  g_clear_pointer (&rig, rig_free);
  g_clear_pointer (&current, skerry_timeline_free);
  g_clear_pointer (&project, g_free);
  g_clear_object (&workspace);
  while (g_main_context_iteration (NULL, FALSE))
    continue;
}

void
reopen (const char *folder)
{
  g_autofree char *copy = g_build_filename (root, "copy", NULL);

  close_all ();
  project = g_build_filename (root, folder, NULL);
  rig = rig_new (project, copy);
  workspace = skerry_workspace_obtain ("test");
  skerry_workspace_configure (workspace, rig->project, rig->rules);
  current = skerry_timeline_new (workspace);
}

void
let_commits_out (void)
{
  rig->rules->commits_come_out = TRUE;
}

static void
run_test (gconstpointer data)
{
  g_autoptr (SkerryScope) scope = skerry_scope_new ();

  g_free (run (root, "mkdir project copy outside"));
  call = (SkerryCall){ scope, .name = "test" };
  reopen ("project");
  ((void (*) (void)) data) ();
  close_all ();
  g_free (run (root, "chmod -R u+rwx . && rm -r ./*"));
}

void
add_test (const char *name, void (*test) (void))
{
  g_test_add_data_func (name, (gconstpointer) test, run_test);
}

int
run_tests (void)
{
  g_autofree char *made = g_dir_make_tmp (NULL, NULL);

  root = realpath (made, NULL);
  g_setenv ("HOME", "/nonexistent", TRUE);
  g_setenv ("XDG_DATA_HOME", root, TRUE);
  umask (022);

  int status = g_test_run ();

  skerry_remove_tree (root);
  return status;
}

void
begin_turn (void)
{
  g_autoptr (GError) error = NULL;

  run_sync ();
  skerry_timeline_begin_turn (timeline (), NULL, SKERRY_TURN_COMING, TRUE, NULL, &error);
  g_assert_no_error (error);
}

void
end_turn (void)
{
  g_autoptr (GError) error = NULL;

  skerry_timeline_end_turn (timeline (), TRUE, &error);
  g_assert_no_error (error);
}

void
turn (const char *script)
{
  begin_turn ();
  inside (script);
  end_turn ();
}

SkerryDiff *
diff_last_turn (void)
{
  g_autoptr (GError) error = NULL;
  SkerryDiff *diff =
      skerry_timeline_diff (timeline (), SKERRY_LAST_PROMPT, SKERRY_SPAN_TURN, SKERRY_DIFF_PATCHES, &error);

  g_assert_no_error (error);
  return diff;
}

SkerryOutcome *
restore (guint checkpoint, SkerrySpan span, const char *path, SkerryConflictPolicy policy)
{
  g_autoptr (GError) error = NULL;
  SkerryOutcome *outcome = skerry_timeline_restore (timeline (), checkpoint, span, path, policy, &error);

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

  assert_labels (outcome->warnings, "");
  assert_labels (outcome->conflicts, "");
  assert_omissions (outcome->left, "");
}

void
assert_diff (SkerryDiff *diff, const char *expected)
{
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
assert_changes (const char *expected)
{
  g_autoptr (SkerryDiff) diff = diff_last_turn ();

  assert_diff (diff, expected);
}
