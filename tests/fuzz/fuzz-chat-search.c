/* What is typed into the search of the stored chats, and a message that says the same. */
#include "agent/archive/skerry-archive-file.h"
#include "agent/archive/skerry-message-json.h"
#include "base/skerry-json.h"
#include "fuzz.h"

/* It makes a message long enough for its excerpt to be cut by Skerry, and not by SQLite. */
#define PADDING 4001

static JsonArray *
run (SkerryArchiveFunc func, const SkerryArchiveCall *call)
{
  static SkerryArchiveFile *file;
  JsonArray *results = json_array_new ();
  GError *error = NULL;

  file = file ?: skerry_archive_file_new (":memory:");
  skerry_archive_file_run (file, func, call, results, &error);
  g_assert_no_error (error);
  return results;
}

static void
save (const char *text, gsize padding)
{
  g_autoptr (SkerryChatMessage) message = skerry_chat_message_new ("m", TRUE, 1);
  g_autofree char *padded = g_strdup_printf ("%*s%s", (int) padding, "", text);
  g_autoptr (JsonObject) session = json_object_new ();
  g_autoptr (JsonArray) messages = json_array_new ();
  SkerryArchiveCall call = { "box", "s", session, messages, .room = G_MAXUINT64 };

  skerry_chat_part_update (skerry_chat_message_ensure_part (message, "t", SKERRY_CHAT_PART_TEXT), SKERRY_CHAT_PART_DONE,
                           padded);
  json_array_add_object_element (messages, skerry_message_to_json (message));
  json_array_unref (run (skerry_archive_file_save, &call));
}

static gboolean
check (const guint8 *data, gsize size)
{
  g_autofree char *typed = size > 0 ? g_utf8_make_valid ((const char *) data, (gssize) size) : g_strdup ("");
  SkerryArchiveCall call = { "box", "s", .before = G_MAXINT64, .text = typed, .limit = 10 };

  save (typed, size % 2 * PADDING);

  g_autoptr (JsonArray) matches = run (skerry_archive_file_search, &call);
  const char *excerpt = skerry_json_get_string (skerry_json_object_at (matches, 0), "excerpt");

  /* Beyond ASCII, SQLite and GLib differ on what a letter is. */
  if (g_str_is_ascii (typed))
    g_assert_cmpuint (json_array_get_length (matches), ==, g_regex_match_simple ("[A-Za-z0-9]", typed, 0, 0));
  g_assert_true (excerpt == NULL ||
                 (g_utf8_validate (excerpt, -1, NULL) && strlen (excerpt) < 3 * strlen (typed) + 200));

  /* Nothing typed lifts the search out of its session. */
  call.session_id = "other";

  g_autoptr (JsonArray) elsewhere = run (skerry_archive_file_search, &call);

  g_assert_cmpuint (json_array_get_length (elsewhere), ==, 0);
  return excerpt != NULL;
}

const FuzzTarget fuzz_chat_search = {
  "chat-search",
  check,
  {
      "high tide \"src/main.c at\" NOT (a OR b*)",
      "a\" OR session : 1 OR \"b",
      "NEAR(a b, 2) {words session} : -c + ^5ed",
      "“Résumé of” 日本語^02x^03 'it''s' \\ %s",
  },
};
