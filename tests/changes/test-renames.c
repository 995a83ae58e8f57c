/* Renames in a diff and in an undo, and what a diff says of changes that were taken back. */
#include "fixture.h"

static SkerryDiff *
diff_of (guint checkpoint, SkerryDiffFlags flags)
{
  g_autoptr (GError) error = NULL;
  SkerryDiff *diff = skerry_timeline_diff (timeline (), checkpoint, SKERRY_SPAN_TURN, flags, &error);

  g_assert_no_error (error);
  return diff;
}

/* Each change as the first letter of its kind, its path, < and its other end, and * if it is undone. */
static void
assert_kinds (guint checkpoint, SkerryDiffFlags flags, const char *expected)
{
  g_autoptr (SkerryDiff) diff = diff_of (checkpoint, flags);
  g_autoptr (GPtrArray) labels = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < diff->changes->len; i++)
    {
      const SkerryChange *change = diff->changes->pdata[i];

      g_ptr_array_add (labels, g_strdup_printf ("%c:%s%s%s%s", skerry_change_kind_to_string (change->kind)[0],
                                                change->label, change->other_label != NULL ? "<" : "",
                                                change->other_label ?: "", change->is_undone ? "*" : ""));
    }
  assert_labels (labels, expected);
}

static guint
restore_path (guint checkpoint, const char *path)
{
  g_autoptr (SkerryOutcome) outcome = restore (checkpoint, SKERRY_SPAN_TURN, path, SKERRY_CONFLICTS_ASK);

  g_assert_false (outcome->asks);
  return outcome->safety;
}

static void
test_what_is_a_rename (void)
{
  sh ("mkdir old; seq 100 >edited; seq 200 300 >rewritten; head -c 5000000 /dev/urandom >large; : >empty\n"
      "echo same >old/a; echo same >old/b; : >old/init; printf target >text");
  turn ("sed s/^50$/x/ edited >edited2; seq 290 390 >rewritten2; rm edited rewritten text; mv large large2\n"
        "mv empty empty2; mv old new; echo same >copy; ln -s target link");
  assert_kinds (1, SKERRY_DIFF_PLAIN,
                "a:copy r:edited2<edited d:empty a:empty2 r:large2<large a:link r:new/a<old/a r:new/b<old/b "
                "r:new/init<old/init d:rewritten a:rewritten2 d:text");
}

static void
test_patches_apply (void)
{
  g_autoptr (GString) patches = g_string_new (NULL);
  g_autofree char *file = g_build_filename (project, "../outside/patch", NULL);

  sh ("seq 100 >a; echo pure >c; echo 1 >e");

  g_autofree char *before = scan ();

  turn ("sed s/^50$/x/ a >b; rm a; mv c d; echo 2 >e");
  assert_kinds (1, SKERRY_DIFF_SPLIT_RENAMES, "d:a<b a:b<a d:c<d a:d<c m:e");

  g_autoptr (SkerryDiff) diff = diff_of (1, SKERRY_DIFF_PATCHES);

  g_assert_cmpuint (diff->added, ==, 2);
  g_assert_cmpuint (diff->removed, ==, 2);
  for (guint i = 0; i < diff->changes->len; i++)
    g_string_append_printf (patches, "\n%s", ((SkerryChange *) diff->changes->pdata[i])->patch);
  g_assert_true (g_file_set_contents (file, patches->str, -1, NULL));
  sh ("git apply -R ../outside/patch");
  assert_scan (before);
}

static void
test_many_edited_files_keep_their_names (void)
{
  sh ("mkdir old; for n in $(seq 101); do printf 'the text of file %s\\n' $n >old/$n; done");
  turn ("mv old new; for file in new/*; do echo + >>$file; done");

  g_autoptr (SkerryDiff) diff = diff_of (1, SKERRY_DIFF_PLAIN);

  g_assert_cmpuint (diff->changes->len, ==, 101);
  g_assert_cmpuint (diff->added, ==, 101);
}

static void
test_a_move_into_place_is_flagged (void)
{
  sh ("echo '{\"scripts\": {\"postinstall\": \"make\"}}' >sample.txt");
  turn ("mv sample.txt package.json");
  assert_changes ("package.json!");
}

static void
test_both_ends_go_back (void)
{
  sh ("mkdir -p lib/deep; chmod 750 lib; seq 9 >lib/deep/a; echo 1 >other");
  turn ("mv lib/deep/a b; rm -r lib; echo 2 >other");

  const char *ends[] = { "b", "lib/deep/a", "lib" };

  for (guint i = 0; i < G_N_ELEMENTS (ends); i++)
    {
      g_autoptr (SkerryOutcome) outcome = restore (1, SKERRY_SPAN_TURN, ends[i], SKERRY_CONFLICTS_ASK);

      assert_labels (outcome->restored, "b lib/deep/a");
      g_assert_cmpuint (outcome->renames, ==, 1);
      assert_output ("find . -type f | sort; cat other; stat -c %a lib", "./lib/deep/a\n./other\n2\n750");
      assert_kinds (1, SKERRY_DIFF_PLAIN, "r:b<lib/deep/a* m:other");
      restore_path (outcome->safety, NULL);
      assert_kinds (1, SKERRY_DIFF_PLAIN, "r:b<lib/deep/a m:other");
    }
}

static void
test_the_new_name_stays_if_the_old_is_taken (void)
{
  sh ("echo first >a");
  turn ("mv a b");
  sh ("echo mine >a");

  g_autoptr (SkerryOutcome) outcome = undo (SKERRY_CONFLICTS_SKIP);

  assert_labels (outcome->conflicts, "a");
  assert_output ("cat a b", "mine\nfirst");
}

static void
test_the_new_name_stays_if_the_old_cannot_be_written (void)
{
  sh ("echo first >a; echo second >c");
  turn ("mv a b; mv c d");
  sh ("mkdir a; echo mine >a/note");

  g_autoptr (SkerryOutcome) outcome = undo (SKERRY_CONFLICTS_OVERWRITE);

  assert_omissions (outcome->left, "b a");
  assert_output ("ls; cat a/note b c", "a\nb\nc\nmine\nfirst\nsecond");
}

static void
test_one_file_with_both_names_stays (void)
{
  sh ("echo first >a");
  turn ("mv a A");
  /* As a file system that ignores case shows it. */
  sh ("ln A a");

  g_autoptr (SkerryOutcome) outcome = undo (SKERRY_CONFLICTS_SKIP);

  assert_omissions (outcome->left, "A");
  assert_output ("cat A", "first");
}

static void
test_a_move_goes_back_through_changed_types (void)
{
  sh ("mkdir old; seq 9 >old/a; echo file >new");

  g_autofree char *before = scan ();

  turn ("rm new; mv old new; echo other >old");
  undo_cleanly ();
  assert_scan (before);
}

static void
test_a_secret_is_not_paired (void)
{
  sh ("printf 'HOST=a-long-name.example.org\\nPIN=1\\n' >notes");
  turn ("rm notes; echo HOST=a-long-name.example.org >sample");
  assert_kinds (1, SKERRY_DIFF_PLAIN, "r:sample<notes");
  /* As a restore does with a hidden file that it replaces. */
  sql ("INSERT INTO secrets SELECT old_oid FROM writes WHERE CAST (path AS TEXT) = 'notes'");
  assert_kinds (1, SKERRY_DIFF_PLAIN, "d:notes a:sample");
}

static void
test_what_is_undone (void)
{
  sh ("seq 30 >a");
  turn ("sed -i s/^1$/first/ a; echo 1 >b");
  turn ("sed -i s/^15$/second/ a");
  restore_path (3, "a");
  assert_kinds (1, SKERRY_DIFF_PLAIN, "m:a a:b");
  assert_kinds (3, SKERRY_DIFF_PLAIN, "m:a*");

  sh ("sed -i s/^30$/mine/ a");
  restore_path (1, "a");
  restore_path (1, "b");
  assert_kinds (1, SKERRY_DIFF_PLAIN, "m:a* a:b*");

  turn ("echo 1 >b");
  assert_kinds (1, SKERRY_DIFF_PLAIN, "m:a* a:b");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_test ("/renames/found", test_what_is_a_rename);
  add_test ("/renames/patches", test_patches_apply);
  add_test ("/renames/many", test_many_edited_files_keep_their_names);
  add_test ("/renames/flagged", test_a_move_into_place_is_flagged);
  add_test ("/renames/both-ends", test_both_ends_go_back);
  add_test ("/renames/old-name-taken", test_the_new_name_stays_if_the_old_is_taken);
  add_test ("/renames/old-name-unwritable", test_the_new_name_stays_if_the_old_cannot_be_written);
  add_test ("/renames/one-file", test_one_file_with_both_names_stays);
  add_test ("/renames/changed-types", test_a_move_goes_back_through_changed_types);
  add_test ("/renames/secret", test_a_secret_is_not_paired);
  add_test ("/renames/undone", test_what_is_undone);
  return run_tests ();
}
