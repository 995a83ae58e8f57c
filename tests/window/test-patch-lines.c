/* Reading a patch for the diff view, and finding the words that changed. */
#include "base/skerry-patch-lines.h"
#include "base/skerry-word-diff.h"

/* Each line as its kind, its two numbers and its text, and > with the index of a later partner. */
static void
assert_lines (const char *patch, const char *expected)
{
  static const char marks[] = "F@=+-N?";
  guint omitted = 0;
  g_autoptr (GArray) lines = skerry_patch_lines_parse (patch, G_MAXUINT, &omitted);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < lines->len; i++)
    {
      const SkerryPatchLine *line = &g_array_index (lines, SkerryPatchLine, i);

      g_string_append_printf (text, "%s%c%u,%u %.*s", i > 0 ? "|" : "", marks[line->kind], line->old_number,
                              line->new_number, (int) line->length, line->text);
      if (line->partner > i)
        g_string_append_printf (text, ">%u", line->partner);
    }
  g_assert_cmpstr (text->str, ==, expected);
}

static void
test_numbers (void)
{
  assert_lines ("--- a/f\n+++ b/f\n@@ -4,3 +5,3 @@ main\n a\n-b\n+c\n\n@@ -20 +21,0 @@\n-z\r\n",
                "F0,0 f|@4,5 main|=4,5 a|-5,0 b>4|+0,6 c|=6,7 |@20,21 |-20,0 z");
  assert_lines ("@@ -1 +1 @@\n-a\n\\ No newline at end of file\n+a\n", "@1,1 |-1,0 a>3|N0,0 |+0,1 a");
}

static void
test_headers (void)
{
  assert_lines ("Index: /w/a\n===========\n--- /w/a\told\n+++ /w/a\tnew\n@@ -0,0 +1 @@\n+x\n"
                "diff --git a/b b/b\nindex 1..2\n--- a/b\n+++ /dev/null\n@@ -1 +0,0 @@\n-y\n",
                "F0,0 /w/a|@0,1 |+0,1 x|F0,0 b|@1,0 |-1,0 y");
  assert_lines ("+++ notes\n+a\n+++ b", "F0,0 notes|+0,1 a|+0,2 ++ b");
  assert_lines ("@@ -1 +1 @@\n--- a comment\n+++ i;\n", "@1,1 |-1,0 -- a comment>2|+0,1 ++ i;");
}

static void
test_what_a_model_writes (void)
{
  assert_lines ("f () {\n- a\n+ b\n@@ ... @@\n+c", "?0,0 f () {|-0,0  a>2|+0,0  b|@0,0 ... @@|+0,0 c");
  assert_lines ("@@ -7 +7 @@\n a\n+b\n c", "@7,7 |=7,7 a|+0,8 b|=8,9 c");
  assert_lines ("", "");
}

static void
test_partners (void)
{
  assert_lines ("-gone\n-total = 1;\n+/* New. */\n+other ();\n+  total = 2;",
                "-0,0 gone|-0,0 total = 1;>4|+0,0 /* New. */|+0,0 other ();|+0,0   total = 2;");
  assert_lines ("-for item in c.items:\n+pass\n+for line in c.items or []:",
                "-0,0 for item in c.items:>2|+0,0 pass|+0,0 for line in c.items or []:");
}

static void
test_limit (void)
{
  guint omitted = 0;
  g_autoptr (GArray) lines = skerry_patch_lines_parse ("+a\n+b\n+c\n+d\n+e", 2, &omitted);

  g_assert_cmpuint (lines->len, ==, 2);
  g_assert_cmpuint (omitted, ==, 3);
}

/* Both have their changed words in brackets. */
static void
assert_words (const char *before, const char *after)
{
  const char *marked[] = { before, after };
  GString *texts[2];
  GArray *ranges[2];

  for (guint side = 0; side < 2; side++)
    {
      texts[side] = g_string_new (marked[side]);
      g_string_replace (texts[side], "[", "", 0);
      g_string_replace (texts[side], "]", "", 0);
      ranges[side] = g_array_new (FALSE, FALSE, sizeof (SkerryTextRange));
    }
  skerry_word_diff (texts[0]->str, texts[1]->str, ranges[0], ranges[1]);
  for (guint side = 0; side < 2; side++)
    {
      for (guint i = ranges[side]->len; i-- > 0;)
        {
          g_string_insert_c (texts[side], g_array_index (ranges[side], SkerryTextRange, i).end, ']');
          g_string_insert_c (texts[side], g_array_index (ranges[side], SkerryTextRange, i).start, '[');
        }
      g_assert_cmpstr (texts[side]->str, ==, marked[side]);
      g_string_free (texts[side], TRUE);
      g_array_unref (ranges[side]);
    }
}

static void
test_words (void)
{
  assert_words ("const limit = [5];", "const limit = [500];");
  assert_words ("[let] total = sum ([a], b);", "[const] total = sum ([naïve], b);");
  assert_words ("call (first);", "call (first[, second]);");
  assert_words ("This sentence has [two old] words", "This sentence has [some new] words");
  assert_words ("[  ]indented", "[\t]indented");
  assert_words ("return total;", "free (something_else);");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/patch-lines/numbers", test_numbers);
  g_test_add_func ("/patch-lines/headers", test_headers);
  g_test_add_func ("/patch-lines/loose", test_what_a_model_writes);
  g_test_add_func ("/patch-lines/partners", test_partners);
  g_test_add_func ("/patch-lines/limit", test_limit);
  g_test_add_func ("/patch-lines/words", test_words);
  return g_test_run ();
}
