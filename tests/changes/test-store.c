#include "fixture.h"

#include "base/skerry-error.h"

static void
test_bounded_by_size (void)
{
  scope->limits.store_size = 2000 * 1000;
  sh ("echo constant >b");
  for (guint i = 0; i < 30; i++)
    turn ("head -c 200000 /dev/urandom >a");
  sh ("test $(find ../store -type f -exec cat {} + | wc -c) -lt 2000000");

  g_autoptr (GPtrArray) list = skerry_checkpoint_store_list (store);
  g_autoptr (SkerryOutcome) outcome = NULL;

  g_assert_cmpuint (list->len, >, 8);
  sh ("rm a b");
  outcome = restore (((SkerryCheckpoint *) list->pdata[0])->id, SKERRY_SPAN_SINCE, NULL, SKERRY_CONFLICTS_ASK);
  assert_labels (outcome->restored, "a b");
}

static void
test_bounded_by_count (void)
{
  g_autoptr (GError) error = NULL;

  scope->limits.checkpoints = 12;
  sh ("echo '*.log' >.gitignore");
  for (guint i = 0; i < 20; i++)
    turn ("echo x >>.gitignore");
  reopen ();
  turn ("echo 1 >a.log");
  assert_uncovered ("a.log");

  g_autoptr (GPtrArray) list = skerry_checkpoint_store_list (store);

  g_assert_cmpuint (list->len, <=, 12);
  g_assert_null (skerry_checkpoint_store_diff (store, 1, SKERRY_SPAN_TURN, FALSE, NULL, &error));
  g_assert_error (error, SKERRY_ERROR, SKERRY_ERROR_NOT_FOUND);
}

static void
test_after_a_crash (void)
{
  /* Objects that no checkpoint names yet may be cut short. */
  sh ("echo 1 >a; echo 2 >b");
  take (SKERRY_CHECKPOINT_FIRST);
  sh ("cd ../store; rm checkpoints.json; truncate -s 9 objects/*/*; : "
      ">objects/d0/0491fd7e5bb6fa28c517a0bb32b8b506539d4d");
  reopen ();
  turn ("rm a b");
  undo_cleanly ();
  assert_output ("cat a b", "1\n2");
}

static void
test_damaged_object (void)
{
  sh ("echo 1 >a");
  turn ("echo 2 >a");
  sh ("cd ../store/objects; cp 0c/fbf08886fca9a91cb753ec8734c84fcbe52c9f d0/0491fd7e5bb6fa28c517a0bb32b8b506539d4d");

  g_autoptr (SkerryOutcome) outcome = undo (SKERRY_CONFLICTS_ASK);

  assert_omissions (outcome->left, "a");
  assert_output ("ls -A; cat a", "a\n2");
}

static void
test_damaged_list (void)
{
  g_autofree char *path = g_canonicalize_filename ("../store", scope->project);
  g_autoptr (SkerryCheckpointStore) other = skerry_checkpoint_store_new (path);
  g_autoptr (GError) error = NULL;

  sh ("echo '{' >../store/checkpoints.json");
  g_assert_false (skerry_checkpoint_store_prepare (other, scope, &error));
  g_assert_nonnull (strstr (error->message, "checkpoints.json"));
}

static void
test_stamps_outlast_a_restart (void)
{
  sh ("touch -d 2020-01-01 $(seq 1100); echo 1 >a; touch -r 1 a; sleep 0.1");
  take (SKERRY_CHECKPOINT_PROMPT);
  sh ("test -s ../store/stamps; echo 2 >a; touch -r 1 a");
  reopen ();
  assert_changes ("a");
}

static void
test_other_project (void)
{
  turn ("echo 1 >a");
  g_strlcpy (strrchr (scope->project, '/'), "/outside", sizeof "/outside");
  g_assert_true (skerry_checkpoint_store_prepare (store, scope, NULL));
  g_assert_null (skerry_checkpoint_store_restore (store, 1, SKERRY_SPAN_SINCE, NULL, SKERRY_CONFLICTS_OVERWRITE, NULL));
  reopen ();
  g_assert_null (skerry_checkpoint_store_restore (store, 2, SKERRY_SPAN_SINCE, NULL, SKERRY_CONFLICTS_OVERWRITE, NULL));
  assert_output ("ls -A", "");

  g_autoptr (GPtrArray) list = skerry_checkpoint_store_list (store);

  g_assert_cmpuint (list->len, ==, 0);
}

static void
test_delete (void)
{
  turn ("echo 1 >a");
  assert_output ("stat -c %a ../store", "700");
  skerry_checkpoint_store_delete (store);
  assert_output ("ls .. .", ".:\na\n\n..:\noutside\nproject");
  g_assert_false (skerry_checkpoint_store_prepare (store, scope, NULL));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_test ("/store/bounded-by-size", test_bounded_by_size);
  add_test ("/store/bounded-by-count", test_bounded_by_count);
  add_test ("/store/after-a-crash", test_after_a_crash);
  add_test ("/store/damaged-object", test_damaged_object);
  add_test ("/store/damaged-list", test_damaged_list);
  add_test ("/store/stamps-outlast-a-restart", test_stamps_outlast_a_restart);
  add_test ("/store/other-project", test_other_project);
  add_test ("/store/delete", test_delete);
  return run_tests ();
}
