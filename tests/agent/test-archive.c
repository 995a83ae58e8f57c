/* Skerry's copy of the chats: how it follows an agent, what it gives back, and its search. */

#include <sqlite3.h>

#include "agent/archive/skerry-archiver.h"
#include "agent/archive/skerry-message-json.h"
#include "agent/archive/skerry-stored-agent.h"
#include "agent/skerry-agent-markdown.h"
#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "memory-agent.h"

#define ROOM (100 * 1000)

typedef struct
{
  char *path;
  SkerryChatArchive *archive;
  MemoryAgent *agent;
  SkerryArchiver *archiver;
} Fixture;

static void
keep_result (GObject *source, GAsyncResult *result, gpointer kept)
{
  *(GAsyncResult **) kept = g_object_ref (result);
}

static JsonArray *
search (Fixture *fixture, SkerryChatSearch wanted, GError **error)
{
  g_autoptr (GAsyncResult) result = NULL;

  wanted.limit = wanted.limit ?: 1000;
  skerry_chat_archive_search_async (fixture->archive, &wanted, NULL, keep_result, &result);
  WAIT_FOR (result != NULL);
  return skerry_chat_archive_finish (fixture->archive, result, error);
}

static guint
count_matches (Fixture *fixture, const char *words)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonArray) matches = search (fixture, (SkerryChatSearch){ words }, &error);

  g_assert_no_error (error);
  return json_array_get_length (matches);
}

/* The archive works in order, so the archiver is done once several rounds go by without its asking for a page. */
static void
await_archiver (Fixture *fixture)
{
  for (guint quiet = 0, pages = 0; quiet < 4; pages = fixture->agent->n_pages)
    {
      g_autoptr (JsonArray) nothing = search (fixture, (SkerryChatSearch){ "" }, NULL);

      settle ();
      quiet = pages == fixture->agent->n_pages ? quiet + 1 : 0;
    }
}

static void
restart (Fixture *fixture, const char *stamp)
{
  g_autoptr (MemoryAgent) earlier = fixture->agent;

  g_clear_object (&fixture->archiver);
  fixture->agent = memory_agent_new (earlier != NULL ? earlier->lines : NULL);
  fixture->agent->endless = earlier != NULL && earlier->endless;
  fixture->archiver = skerry_archiver_new (fixture->archive, "box", SKERRY_AGENT (fixture->agent), stamp);
  await_archiver (fixture);
}

static void
set_up (Fixture *fixture, gconstpointer data)
{
  g_autofree char *folder = g_mkdtemp (g_build_filename (g_get_user_runtime_dir (), "XXXXXX", NULL));

  fixture->path = g_build_filename (folder, "chats.db", NULL);
  fixture->archive = skerry_chat_archive_new (fixture->path, ROOM);
  restart (fixture, "one");
}

static void
tear_down (Fixture *fixture, gconstpointer data)
{
  g_assert_finalize_object (fixture->archiver);
  await_archiver (fixture);
  g_assert_finalize_object (fixture->agent);
  g_object_unref (fixture->archive);
  g_free (fixture->path);
}

static void
play_turn (Fixture *fixture, const char *prompt, guint steps)
{
  memory_agent_say (fixture->agent, prompt);
  for (guint i = 0; i < steps; i++)
    {
      g_autofree char *line = g_strdup_printf ("step %u", i);

      memory_agent_say (fixture->agent, line);
    }
  memory_agent_end_turn (fixture->agent);
  await_archiver (fixture);
}

static char *
export_markdown (SkerryAgent *agent)
{
  SkerryChatSession *session = skerry_chat_state_find_session (skerry_agent_get_state (agent), "s");
  g_autoptr (GAsyncResult) result = NULL;

  skerry_agent_export_markdown_async (agent, session, NULL, keep_result, &result);
  WAIT_FOR (result != NULL);
  return skerry_agent_export_markdown_finish (agent, result, NULL);
}

static SkerryAgent *
open_stored (Fixture *fixture)
{
  SkerryAgent *stored = skerry_stored_agent_new (fixture->archive, "box");
  g_autoptr (GAsyncResult) result = NULL;

  skerry_agent_refresh_async (stored, NULL, keep_result, &result);
  WAIT_FOR (result != NULL);
  g_assert_true (skerry_agent_finish (stored, result, NULL));
  return stored;
}

static gboolean
says_incomplete (SkerryAgent *stored)
{
  return skerry_chat_session_get_notice (skerry_chat_state_find_session (skerry_agent_get_state (stored), "s")) != NULL;
}

static void
assert_whole_copy (Fixture *fixture)
{
  g_autoptr (SkerryAgent) stored = open_stored (fixture);
  g_autofree char *copy = export_markdown (stored);
  g_autofree char *original = export_markdown (SKERRY_AGENT (fixture->agent));

  g_assert_cmpstr (copy, ==, original);
  g_assert_false (says_incomplete (stored));
}

static gboolean
is_on_disk (Fixture *fixture, const char *word)
{
  gboolean found = FALSE;

  for (int i = 0; i < 2; i++)
    {
      g_autofree char *path = g_strconcat (fixture->path, i == 0 ? "" : "-wal", NULL);
      g_autofree char *bytes = NULL;
      gsize size = 0;

      g_assert_true (g_file_get_contents (path, &bytes, &size, NULL));
      found |= memmem (bytes, size, word, strlen (word)) != NULL;
    }
  return found;
}

static void
test_follows_turns (Fixture *fixture, gconstpointer data)
{
  play_turn (fixture, "> long", 95);
  assert_whole_copy (fixture);

  fixture->agent->n_pages = 0;
  play_turn (fixture, "> short", 2);
  g_assert_cmpuint (fixture->agent->n_pages, ==, 1);
  assert_whole_copy (fixture);

  g_ptr_array_set_size (fixture->agent->lines, 30);
  play_turn (fixture, "> instead", 1);
  assert_whole_copy (fixture);
  g_assert_cmpuint (count_matches (fixture, "short"), ==, 0);

  g_assert_true (is_on_disk (fixture, "instead"));
  skerry_chat_state_remove_session (skerry_agent_get_state (SKERRY_AGENT (fixture->agent)), "s");
  await_archiver (fixture);
  g_assert_cmpuint (count_matches (fixture, "step"), ==, 0);
  g_assert_false (is_on_disk (fixture, "stead"));
}

static void
test_catches_up (Fixture *fixture, gconstpointer data)
{
  play_turn (fixture, "> secret", 30);
  restart (fixture, "one");
  g_assert_cmpuint (fixture->agent->n_pages, ==, 0);

  g_ptr_array_add (fixture->agent->lines, g_strdup ("> while away"));
  restart (fixture, "one");
  assert_whole_copy (fixture);

  g_free (fixture->agent->lines->pdata[0]);
  fixture->agent->lines->pdata[0] = g_strdup ("> masked");
  restart (fixture, "two");
  assert_whole_copy (fixture);
  g_assert_cmpuint (count_matches (fixture, "secret"), ==, 0);
  g_assert_false (is_on_disk (fixture, "cret"));
}

static void
test_a_stop_keeps_the_last_words (Fixture *fixture, gconstpointer data)
{
  memory_agent_say (fixture->agent, "> go");
  memory_agent_say (fixture->agent, "halfway");
  skerry_agent_set_status (SKERRY_AGENT (fixture->agent), FALSE, NULL);

  g_autoptr (SkerryAgent) stored = open_stored (fixture);
  g_autofree char *text = export_markdown (stored);

  g_assert_cmpstr (text, ==, "# Untitled Session\n\n## You\n\ngo\n\n## Agent\n\nhalfway\n");
  g_assert_true (says_incomplete (stored));
}

static void
test_an_agent_cannot_fill_the_disk (Fixture *fixture, gconstpointer data)
{
  fixture->agent->endless = TRUE;
  play_turn (fixture, "> go", 15);
  g_assert_cmpuint (count_matches (fixture, "step"), ==, 15);
  g_assert_null (skerry_archiver_get_problem (fixture->archiver));

  play_turn (fixture, "> go on", ROOM / 256);

  g_autoptr (SkerryAgent) stored = open_stored (fixture);

  g_assert_nonnull (strstr (skerry_archiver_get_problem (fixture->archiver), "100.0"));
  g_assert_true (says_incomplete (stored));
  g_assert_cmpuint (count_matches (fixture, "step"), <, ROOM / 256);
}

static void
test_search (Fixture *fixture, gconstpointer data)
{
  static const struct
  {
    const char *words;
    guint count;
  } cases[] = {
    { "resume", 1 },      { "RÉSU", 1 },        { "tide high", 2 }, { "\"high tide\"", 1 },
    { "“tide high”", 0 }, { "src/main.c", 1 },  { "ide", 0 },       { "high OR nothing", 0 },
    { "NOT", 1 },         { "session : 1", 0 }, { "- * (", 0 },     { " tide\t- ", 2 },
  };

  play_turn (fixture, "> A résumé of src/main.c at high tide", 0);
  play_turn (fixture,
             "The tide is not \x02"
             "high",
             0);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    g_assert_cmpuint (count_matches (fixture, cases[i].words), ==, cases[i].count);

  g_autoptr (JsonArray) newest = search (fixture, (SkerryChatSearch){ "tide", "box", "s", .limit = 1 }, NULL);
  JsonObject *match = skerry_json_object_at (newest, 0);
  g_autoptr (JsonArray) next =
      search (fixture, (SkerryChatSearch){ "tide", .before = skerry_json_get_int (match, "key", 0) }, NULL);
  g_autoptr (JsonArray) elsewhere = search (fixture, (SkerryChatSearch){ "tide", "box", "other" }, NULL);

  g_assert_cmpstr (skerry_json_get_string (match, "excerpt"), ==, "The \x02tide\x03 is not  high");
  g_assert_cmpuint (json_array_get_length (next), ==, 1);
  g_assert_true (skerry_json_get_boolean (skerry_json_object_at (next, 0), "fromUser", FALSE));
  g_assert_cmpuint (json_array_get_length (elsewhere), ==, 0);
}

static void
test_the_excerpt_of_a_long_message (Fixture *fixture, gconstpointer data)
{
  g_autofree char *padding = g_strnfill (3000, ' ');
  g_autofree char *text = g_strconcat ("Riptide", padding, "é High TIDES é", padding, NULL);
  g_autofree char *expected = g_strdup_printf ("…%23sé High \x02TIDES\x03 é%78s…", "", "");

  play_turn (fixture, text, 0);

  g_autoptr (JsonArray) matches = search (fixture, (SkerryChatSearch){ "(tide) high" }, NULL);

  g_assert_cmpstr (skerry_json_get_string (skerry_json_object_at (matches, 0), "excerpt"), ==, expected);
}

static void
test_damage_while_the_agent_runs (Fixture *fixture, gconstpointer data)
{
  sqlite3 *database;

  play_turn (fixture, "> long", 30);
  g_assert_cmpint (sqlite3_open (fixture->path, &database), ==, SQLITE_OK);
  g_assert_cmpint (sqlite3_exec (database, "DELETE FROM search_data WHERE id > 10", NULL, NULL, NULL), ==, SQLITE_OK);
  sqlite3_close (database);
  g_assert_null (search (fixture, (SkerryChatSearch){ "long" }, NULL));
  play_turn (fixture, "> short", 1);
  assert_whole_copy (fixture);
}

static void
test_no_words_are_an_error (Fixture *fixture, gconstpointer data)
{
  static const char *const pieces[] = { "\"",   "*", "(", ")",  ":", "^", "-", "+",  "{",    "}", " ",   "AND",
                                        "NEAR", "a", "é", "日", "'", ",", "“", "\\", "\xff", "%", "\x02" };
  g_autoptr (GRand) random = g_rand_new_with_seed (18);

  play_turn (fixture, "> a AND é", 0);
  for (int i = 0; i < 500; i++)
    {
      g_autoptr (GString) words = g_string_new (NULL);

      for (int length = g_rand_int_range (random, 1, 9); length > 0; length--)
        g_string_append (words, pieces[g_rand_int_range (random, 0, G_N_ELEMENTS (pieces))]);
      g_assert_cmpuint (count_matches (fixture, words->str), <=, 1);
    }
}

static void
reopen (Fixture *fixture, const char *name)
{
  g_autofree char *path = g_strconcat (fixture->path, name, NULL);

  g_object_unref (fixture->archive);
  fixture->archive = skerry_chat_archive_new (path, ROOM);
}

static void
test_damaged_and_newer_files (Fixture *fixture, gconstpointer data)
{
  g_autofree char *damaged = g_strconcat (fixture->path, "-damaged", NULL);
  g_autofree char *newer = g_strconcat (fixture->path, "-newer", NULL);
  g_autofree char *noise = g_strnfill (5000, 'x');
  g_autoptr (GError) error = NULL;
  sqlite3 *database;

  play_turn (fixture, "> again", 0);
  g_assert_true (g_file_set_contents (damaged, noise, -1, NULL));
  reopen (fixture, "-damaged");
  restart (fixture, "one");
  assert_whole_copy (fixture);

  g_assert_cmpint (sqlite3_open (newer, &database), ==, SQLITE_OK);
  g_assert_cmpint (sqlite3_exec (database, "PRAGMA user_version = 99", NULL, NULL, NULL), ==, SQLITE_OK);
  sqlite3_close (database);
  reopen (fixture, "-newer");
  g_assert_null (search (fixture, (SkerryChatSearch){ "again" }, &error));
  g_assert_nonnull (strstr (error->message, "newer Skerry"));
}

static void
test_a_message_comes_back_whole (void)
{
  static const char stored[] =
      "{\"info\":{\"id\":\"m\",\"role\":\"assistant\",\"time\":{\"created\":5},\"summary\":true,\"complete\":true,"
      "\"context\":110,\"error\":\"No\"},\"parts\":[{\"id\":\"t\",\"type\":\"tool\",\"text\":\"out\",\"tool\":\"bash\","
      "\"call\":{\"status\":\"error\",\"kind\":\"command\",\"subject\":\"make\",\"input\":\"{}\",\"diff\":\"+a\","
      "\"exit\":2,\"isFile\":true,\"line\":3}},{\"id\":\"f\",\"type\":\"file\",\"text\":\"a.png\","
      "\"mime\":\"image/png\",\"data\":\"AAAA\"},{\"id\":\"r\",\"type\":\"reasoning\",\"text\":\"Hm\"}]}";
  g_autoptr (JsonObject) object = skerry_json_parse_object (stored, -1, NULL);
  g_autoptr (SkerryChatMessage) message = skerry_message_from_json (object);
  g_autoptr (JsonObject) again = skerry_message_to_json (message);
  g_autofree char *printed = skerry_json_print (again);

  g_assert_cmpstr (printed, ==, stored);
}

static void
test_only_images_keep_their_content (void)
{
  g_autoptr (JsonObject) object = skerry_json_parse_object (
      "{\"info\":{\"id\":\"m\",\"role\":\"user\",\"time\":{\"created\":5}},\"parts\":[{\"id\":\"f\",\"type\":\"file\","
      "\"text\":\"keys.txt\",\"mime\":\"text/plain\",\"data\":\"c2VjcmV0\"}]}",
      -1, NULL);
  g_autoptr (SkerryChatMessage) message = skerry_message_from_json (object);
  g_autoptr (JsonObject) stored = skerry_message_to_json (message);
  g_autofree char *printed = skerry_json_print (stored);

  g_assert_nonnull (strstr (printed, "keys.txt"));
  g_assert_null (strstr (printed, "c2VjcmV0"));
}

static void
add_test (const char *path, void (*test) (Fixture *, gconstpointer))
{
  g_test_add (path, Fixture, NULL, set_up, test, tear_down);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_test ("/archive/follows-turns", test_follows_turns);
  add_test ("/archive/catches-up", test_catches_up);
  add_test ("/archive/a-stop-keeps-the-last-words", test_a_stop_keeps_the_last_words);
  add_test ("/archive/an-agent-cannot-fill-the-disk", test_an_agent_cannot_fill_the_disk);
  add_test ("/archive/search", test_search);
  add_test ("/archive/the-excerpt-of-a-long-message", test_the_excerpt_of_a_long_message);
  add_test ("/archive/damage-while-the-agent-runs", test_damage_while_the_agent_runs);
  add_test ("/archive/no-words-are-an-error", test_no_words_are_an_error);
  add_test ("/archive/damaged-and-newer-files", test_damaged_and_newer_files);
  g_test_add_func ("/archive/a-message-comes-back-whole", test_a_message_comes_back_whole);
  g_test_add_func ("/archive/only-images-keep-their-content", test_only_images_keep_their_content);
  return g_test_run ();
}
