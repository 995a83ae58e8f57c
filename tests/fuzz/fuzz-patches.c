/* A patch from an agent, as numbered lines and changed words. */
#include "base/skerry-patch-lines.h"
#include "base/skerry-word-diff.h"
#include "fuzz.h"

#include <string.h>

/* @text without what @ranges mark, and without spaces, which a mark may take in. */
static char *
dup_unmarked (const char *text, GArray *ranges)
{
  g_autofree char *copy = g_strdup (text);
  GString *rest = g_string_new (NULL);
  guint previous = 0;

  for (guint i = 0; i < ranges->len; i++)
    {
      SkerryTextRange range = g_array_index (ranges, SkerryTextRange, i);

      g_assert_true (previous <= range.start && range.start < range.end && range.end <= strlen (text));
      g_assert_true (g_utf8_validate_len (text + range.start, range.end - range.start, NULL));
      memset (copy + range.start, ' ', range.end - range.start);
      previous = range.end;
    }
  for (const char *at = copy; *at != '\0'; at++)
    if (*at != ' ')
      g_string_append_c (rest, *at);
  return g_string_free (rest, FALSE);
}

static void
check_words (const SkerryPatchLine *old, const SkerryPatchLine *new)
{
  g_autofree char *before = g_strndup (old->text, old->length);
  g_autofree char *after = g_strndup (new->text, new->length);
  g_autoptr (GArray) removed = g_array_new (FALSE, FALSE, sizeof (SkerryTextRange));
  g_autoptr (GArray) added = g_array_new (FALSE, FALSE, sizeof (SkerryTextRange));

  g_assert_true (old->kind == SKERRY_PATCH_REMOVED && new->kind == SKERRY_PATCH_ADDED);
  skerry_word_diff (before, after, removed, added);
  if (removed->len + added->len == 0)
    return;

  g_autofree char *old_rest = dup_unmarked (before, removed);
  g_autofree char *new_rest = dup_unmarked (after, added);

  g_assert_cmpstr (old_rest, ==, new_rest);
}

static guint
count_signed_lines (const char *text)
{
  guint count = 0;

  for (const char *at = text; *at != '\0'; at++)
    count += (at == text || at[-1] == '\n') && (*at == '+' || *at == '-');
  return count;
}

static gboolean
check (const guint8 *data, gsize size)
{
  g_autofree char *text = g_utf8_make_valid (size > 0 ? (const char *) data : "", (gssize) size);
  guint omitted = 0;
  g_autoptr (GArray) lines = skerry_patch_lines_parse (text, G_MAXUINT, &omitted);
  guint changed = 0;
  guint files = 0;

  for (guint i = 0; i < lines->len; i++)
    {
      const SkerryPatchLine *line = &g_array_index (lines, SkerryPatchLine, i);

      g_assert_true (g_utf8_validate_len (line->text, line->length, NULL));
      g_assert_null (memchr (line->text, '\n', line->length));
      g_assert_cmpuint (line->partner, <, lines->len);
      g_assert_cmpuint (g_array_index (lines, SkerryPatchLine, line->partner).partner, ==, i);
      if (line->partner > i)
        check_words (line, &g_array_index (lines, SkerryPatchLine, line->partner));
      changed += line->kind == SKERRY_PATCH_ADDED || line->kind == SKERRY_PATCH_REMOVED;
      files += line->kind == SKERRY_PATCH_FILE;
    }
  /* Every line with a sign is shown, as a change or in a file's header. */
  g_assert_cmpuint (changed + 2 * files, >=, count_signed_lines (text));
  g_assert_cmpuint (omitted, ==, 0);
  return changed > 0;
}

const FuzzTarget fuzz_patches = {
  "patches",
  check,
  {
      "--- a/file\n+++ b/file\n@@ -4,4 +5,4 @@ main ()\n one\n-let naïve = f (a, b);\n+let naïf = f (b, a);\n\n five\n",
      "Index: /w/a\n===========\n--- /w/a\t\n+++ /w/a\n@@ -1 +1,2 @@\n-a b\r\n\\ No newline at end of file\n+a c\n+d\n",
      "+++ notes.txt\n+calm sea\n+++ more\n",
      "- old words here\n+ new words here\nplain\n@@ ... @@\n--- x\n",
  },
};
