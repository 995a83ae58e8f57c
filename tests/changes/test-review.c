/* Held files and conflicts, with a real sync and no engine. */
#include "fixture.h"

#include "base/skerry-error.h"

static SkerryDiff *
list_waiting (const char *expected)
{
  g_autoptr (GError) error = NULL;
  SkerryDiff *diff = skerry_timeline_list_waiting (timeline (), TRUE, &error);

  g_assert_no_error (error);
  assert_diff (diff, expected);
  return diff;
}

static SkerryOutcome *
answer (SkerryDiff *diff, guint position, gboolean accept, GError **error)
{
  g_autoptr (GArray) ids = g_array_new (FALSE, FALSE, sizeof (gint64));

  g_array_append_val (ids, ((SkerryChange *) diff->changes->pdata[position])->waiting);
  return skerry_timeline_answer (timeline (), ids, accept, error);
}

static void
settle (SkerryDiff *diff, guint position, gboolean accept, const char *expected)
{
  g_autoptr (SkerryOutcome) outcome = answer (diff, position, accept, NULL);

  assert_labels (outcome->restored, expected);
}

static void
test_held_files (void)
{
  sh ("echo mine >.envrc; mkdir sub");
  turn ("echo theirs | tee .envrc sub/.envrc");

  g_autoptr (SkerryDiff) diff = list_waiting (".envrc! sub/.envrc!");

  g_assert_nonnull (strstr (((SkerryChange *) diff->changes->pdata[0])->patch, "-mine\n+theirs\n"));
  settle (diff, 0, TRUE, ".envrc");
  settle (diff, 1, FALSE, "sub/.envrc");
  inside ("grep -q theirs .envrc; test ! -e sub/.envrc");
  assert_output ("cat .envrc; ls -A sub", "theirs");
  skerry_diff_unref (list_waiting (""));

  undo_cleanly ();
  inside ("grep -q mine .envrc");
}

static void
test_only_what_was_shown_is_accepted (void)
{
  g_autoptr (GError) error = NULL;

  turn ("echo harmless >.envrc");

  g_autoptr (SkerryDiff) diff = list_waiting (".envrc!");

  inside ("echo other >.envrc");
  g_assert_null (answer (diff, 0, TRUE, &error));
  g_assert_error (error, SKERRY_ERROR, SKERRY_ERROR_NOT_FOUND);
  assert_output ("ls -A", "");
}

static void
test_an_undo_merges_no_file_that_would_be_held (void)
{
  sh ("seq 9 >.envrc");
  turn ("sed -i s/1/agent/ .envrc");

  g_autoptr (SkerryDiff) diff = list_waiting (".envrc!");

  settle (diff, 0, TRUE, ".envrc");
  sh ("sed -i s/9/user/ .envrc");

  g_autoptr (SkerryOutcome) asked = undo (SKERRY_CONFLICTS_ASK);

  assert_labels (asked->conflicts, ".envrc");
}

static void
test_conflicts (void)
{
  sh ("echo old | tee a b c");
  turn ("echo agent | tee a b; rm c; cd ../project; echo user | tee a b c");

  g_autoptr (SkerryDiff) diff = list_waiting ("a b c");

  g_assert_true (((SkerryChange *) diff->changes->pdata[0])->is_conflict);
  settle (diff, 0, TRUE, "a");
  settle (diff, 1, FALSE, "b");
  settle (diff, 2, TRUE, "c");
  inside ("diff -r . ../project");
  assert_output ("grep . *", "a:agent\nb:user");
  undo_cleanly ();
  assert_output ("grep . *", "a:user\nb:user\nc:user");
}

static void
test_a_hidden_file_is_neither_shown_nor_replaced (void)
{
  turn ("echo PORT=1 >.env; echo PASSWORD=hunter2hunter2 >../project/.env");

  g_autoptr (SkerryDiff) diff = list_waiting (".env");
  g_autoptr (SkerryOutcome) outcome = answer (diff, 0, TRUE, NULL);

  g_assert_null (strstr (((SkerryChange *) diff->changes->pdata[0])->patch, "hunter2"));
  assert_omissions (outcome->left, ".env");
  assert_output ("cat .env", "PASSWORD=hunter2hunter2");
}

static void
test_a_database_is_accepted_as_one (void)
{
  sh ("head -c 512 /dev/zero >app.db");
  turn ("head -c 1024 /dev/zero >app.db; cd ../project; printf 'log\\0' >app.db-wal");

  g_autoptr (SkerryDiff) diff = list_waiting ("app.db app.db-wal");

  settle (diff, 0, TRUE, "app.db app.db-wal");
  assert_output ("wc -c *", "1024 app.db");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_test ("/review/held", test_held_files);
  add_test ("/review/only-what-was-shown", test_only_what_was_shown_is_accepted);
  add_test ("/review/no-merged-held-file", test_an_undo_merges_no_file_that_would_be_held);
  add_test ("/review/conflicts", test_conflicts);
  add_test ("/review/hidden", test_a_hidden_file_is_neither_shown_nor_replaced);
  add_test ("/review/database", test_a_database_is_accepted_as_one);
  return run_tests ();
}
