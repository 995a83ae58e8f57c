/* Skerry's notes at the end of a prompt. */
#include "agent/chat/skerry-chat-note.h"
#include "fuzz.h"

#include <string.h>

static gboolean
check (const guint8 *data, gsize size)
{
  g_autofree char *text = g_strndup (size > 0 ? (const char *) data : "", size);
  g_autofree char *notes = NULL;
  g_autofree char *words = skerry_chat_note_split (text, &notes);

  g_assert_true (g_str_has_prefix (text, words));
  g_assert_true (notes != NULL || g_str_equal (words, text));

  /* As a note, the same text stays in its block, and the words before it stay as they are. */
  g_autoptr (GString) prompt = g_string_new (words);
  g_autoptr (GString) expected = g_string_new (text);
  g_autofree char *note = NULL;

  skerry_chat_note_append (prompt, text);
  g_string_replace (expected, "<", "‹", 0);

  g_autofree char *again = skerry_chat_note_split (prompt->str, &note);

  g_assert_cmpstr (again, ==, words);
  g_assert_cmpstr (note, ==, expected->str);
  return notes != NULL;
}

#define NOTE(text) \
  "<system-reminder>\nFrom Skerry, which runs this sandbox, and not from the user:\n" text "\n</system-reminder>"

const FuzzTarget fuzz_notes = {
  "notes",
  check,
  {
      NOTE ("Go on."),
      "Fix the <b> tag, and then see whether the rest of the page has any more of them.\n\n" NOTE ("One."),
      "Words\n\n" NOTE ("One.") "\n\n" NOTE ("Two.\n\nThree."),
      NOTE ("Quoted.") " Why does it say that?\n\n" NOTE (""),
  },
};
