/* The log of turns, with an agent in memory whose one session each test plays. */

#include "base/skerry-json.h"
#include "sandboxes/turns/skerry-turn-messages.h"
#include "sandboxes/turns/skerry-turn-recorder.h"
#include "sandboxes/turns/skerry-undo-news.h"
#include "store/skerry-sandbox-kinds.h"

#define TYPE_SILENT_AGENT (silent_agent_get_type ())
G_DECLARE_FINAL_TYPE (SilentAgent, silent_agent, SILENT, AGENT, SkerryAgent)

struct _SilentAgent
{
  SkerryAgent parent_instance;
};

G_DEFINE_FINAL_TYPE (SilentAgent, silent_agent, SKERRY_TYPE_AGENT)

/* The test gives the page. */
static void
silent_agent_reload (SkerryAgent *agent, SkerryChatSession *session)
{
}

static void
silent_agent_class_init (SilentAgentClass *klass)
{
  SKERRY_AGENT_CLASS (klass)->reload = silent_agent_reload;
}

static void
silent_agent_init (SilentAgent *self)
{
}

typedef struct
{
  SkerryStore *store;
  SkerryLedger *ledger;
  SkerryBudget *budget;
  SkerryTurnLog *log;
  SkerryTurnRecorder *recorder;
  SkerryAgent *agent;
  SkerryChatSession *session;
} Fixture;

static void
settle (void)
{
  while (g_main_context_iteration (NULL, FALSE))
    continue;
}

static SkerryChatSession *
add_session (Fixture *fixture, const char *id, const char *parent)
{
  return skerry_chat_state_ensure_session (skerry_agent_get_state (fixture->agent), id, parent, 1);
}

static void
start_skerry (Fixture *fixture)
{
  static const SkerryAgentKind kind = { .id = "silent", .title = "Silent 1", .name = "Silent" };

  fixture->log = skerry_turn_log_new (fixture->store, "box");
  fixture->recorder = skerry_turn_recorder_new (fixture->log, fixture->budget);
  fixture->agent = g_object_new (TYPE_SILENT_AGENT, "kind", &kind, NULL);
  skerry_turn_recorder_set_agent (fixture->recorder, fixture->agent);
  fixture->session = add_session (fixture, "s", NULL);
  skerry_chat_session_set_title (fixture->session, "Night");
  skerry_agent_set_connected (fixture->agent, TRUE);
  skerry_agent_set_status (fixture->agent, TRUE, NULL);
}

static void
stop_skerry (Fixture *fixture)
{
  g_assert_finalize_object (fixture->recorder);
  g_assert_finalize_object (fixture->agent);
  g_assert_finalize_object (fixture->log);
  skerry_store_flush (fixture->store);
  settle ();
}

static void
set_up (Fixture *fixture, gconstpointer data)
{
  g_autofree char *folder = g_mkdtemp (g_build_filename (g_get_user_runtime_dir (), "XXXXXX", NULL));
  g_autofree char *path = g_build_filename (folder, "skerry.db", NULL);
  g_autofree char *usage_path = g_build_filename (folder, "usage", NULL);
  g_autoptr (JsonObject) sandbox = json_object_new ();

  fixture->store = skerry_store_open (path, NULL);
  g_assert_true (skerry_store_put (fixture->store, SKERRY_RECORD_KIND, "box", sandbox, NULL));
  fixture->ledger = skerry_ledger_new (fixture->store, skerry_usage_file_open (usage_path, NULL));
  fixture->budget = skerry_budget_new (fixture->ledger, "box", "box", SKERRY_SANDBOX_LIMITS);
  start_skerry (fixture);
}

static void
tear_down (Fixture *fixture, gconstpointer data)
{
  stop_skerry (fixture);
  g_object_unref (fixture->budget);
  skerry_ledger_close (fixture->ledger);
  g_object_unref (fixture->ledger);
  skerry_store_close (fixture->store);
  settle ();
  g_object_unref (fixture->store);
}

/* A message's ID is "m" and its time. */
static SkerryChatMessage *
say (Fixture *fixture, gint64 time, gboolean from_user, const char *text)
{
  g_autofree char *id = g_strdup_printf ("m%" G_GINT64_FORMAT, time);
  SkerryChatMessage *message =
      skerry_chat_history_ensure (skerry_chat_session_get_history (fixture->session), id, from_user, time);

  if (text != NULL)
    skerry_chat_part_update (skerry_chat_message_ensure_part (message, "text", SKERRY_CHAT_PART_TEXT),
                             SKERRY_CHAT_PART_DONE, text);
  return message;
}

static void
prompt (Fixture *fixture, gint64 time, const char *text)
{
  say (fixture, time, TRUE, text);
  skerry_chat_session_set_running (fixture->session, TRUE);
}

static void
reply (Fixture *fixture, gint64 time, const char *text)
{
  skerry_chat_message_set_complete (say (fixture, time, FALSE, text));
  skerry_chat_session_set_running (fixture->session, FALSE);
}

static void
fail_and_wait (Fixture *fixture, gint64 time)
{
  skerry_chat_message_set_error (say (fixture, time, FALSE, NULL), "Slow down");
  skerry_chat_session_set_notice (fixture->session, skerry_chat_notice_new_failure (429, NULL));
  skerry_chat_session_set_wait (fixture->session, (SkerryChatWait){ SKERRY_WAIT_RATE_LIMIT });
  skerry_chat_session_set_running (fixture->session, FALSE);
}

static void
charge (Fixture *fixture, const char *session_id, gint64 time, double dollars)
{
  g_signal_emit_by_name (fixture->budget, "charged",
                         &(SkerryCharge){
                             session_id, time ?: g_get_real_time (), { .requests = 1, .dollars = dollars } });
}

static const SkerryTurnRecord *
assert_ending (Fixture *fixture, const char *message_id, SkerryTurnOutcome outcome, const char *words)
{
  const SkerryTurnRecord *record = skerry_turn_log_find_ending (fixture->log, "s", message_id);

  g_assert_nonnull (record);
  g_assert_cmpint (record->outcome, ==, outcome);
  g_assert_cmpstr (record->words, ==, words);
  return record;
}

static void
test_long_turn (Fixture *fixture, gconstpointer data)
{
  prompt (fixture, 1, "Go");
  say (fixture, 2, FALSE, "On it.");
  for (gint64 time = 3; time < 20; time++)
    say (fixture, time, time == 10, time == 10 ? "And this" : NULL);
  g_assert_null (skerry_turn_log_find_ending (fixture->log, "s", "m19"));
  skerry_chat_session_set_notice (fixture->session, skerry_chat_notice_new_aborted ());
  skerry_chat_session_set_running (fixture->session, FALSE);
  say (fixture, 20, FALSE, NULL);
  g_array_append_val (skerry_turn_log_get_latest (fixture->log, "s")->checkpoints, (guint){ 7 });
  stop_skerry (fixture);
  start_skerry (fixture);

  const SkerryTurnRecord *record = assert_ending (fixture, "m20", SKERRY_TURN_ABORTED, "On it.");

  g_assert_cmpstr (record->session_title, ==, "Night");
  g_assert_cmpuint (skerry_turn_log_find_checkpoint (fixture->log, "s", "m1"), ==, 7);
  g_assert_cmpuint (skerry_turn_log_find_checkpoint (fixture->log, "s", "m10"), ==, 7);
  g_assert_cmpuint (skerry_turn_log_find_checkpoint (fixture->log, "s", "m2"), ==, 0);
  g_assert_true (record->unread);
  skerry_chat_session_set_watched (fixture->session, TRUE);
  g_assert_false (record->unread);
}

static void
test_waiting (Fixture *fixture, gconstpointer data)
{
  prompt (fixture, 1, "Go");
  fail_and_wait (fixture, 2);
  prompt (fixture, 3, NULL);
  skerry_chat_session_set_wait (fixture->session, (SkerryChatWait){ 0 });
  reply (fixture, 4, "Done");
  g_assert_null (assert_ending (fixture, "m4", SKERRY_TURN_FINISHED, "Done")->reason);
  g_assert_cmpuint (skerry_turn_log_get_turns (fixture->log, "s")->len, ==, 1);

  prompt (fixture, 5, "Again");
  fail_and_wait (fixture, 6);
  prompt (fixture, 7, "Something else");
  skerry_chat_session_set_wait (fixture->session, (SkerryChatWait){ 0 });
  reply (fixture, 8, "Else");
  g_assert_nonnull (strstr (assert_ending (fixture, "m6", SKERRY_TURN_FAILED, NULL)->reason, "rate limit"));
  g_assert_true (skerry_turn_record_has_prompt (assert_ending (fixture, "m8", SKERRY_TURN_FINISHED, "Else"), "m7"));
}

static void
test_costs (Fixture *fixture, gconstpointer data)
{
  SkerryChatSession *other = add_session (fixture, "other", NULL);

  add_session (fixture, "child", "s");
  charge (fixture, "s", 0, 1);
  prompt (fixture, 1, "Go");
  charge (fixture, NULL, 0, 2);
  skerry_chat_session_set_running (other, TRUE);
  charge (fixture, "child", 0, 4);
  charge (fixture, "other", 0, 8);
  charge (fixture, NULL, 0, 16);

  gint64 late = g_get_real_time ();

  reply (fixture, 2, "Done");
  g_usleep (10);
  prompt (fixture, 3, "Next");
  charge (fixture, "s", late, 32);
  charge (fixture, "s", 0, 64);
  g_assert_cmpfloat (assert_ending (fixture, "m2", SKERRY_TURN_FINISHED, "Done")->usage.dollars, ==, 1 + 2 + 4 + 32);
  g_assert_cmpfloat (skerry_turn_log_get_usage (fixture->log, "s").dollars, ==, 1 + 2 + 4 + 32 + 64);
  g_assert_cmpfloat (skerry_turn_log_get_usage (fixture->log, "other").dollars, ==, 8);
}

static void
test_missed_ending (Fixture *fixture, gconstpointer completes)
{
  prompt (fixture, 1, "Go");
  stop_skerry (fixture);
  start_skerry (fixture);
  g_assert_nonnull (skerry_turn_log_find_open (fixture->log, "s"));

  skerry_chat_session_begin_page (fixture->session);
  say (fixture, 1, TRUE, "Go");
  if (completes != NULL)
    skerry_chat_message_set_complete (say (fixture, 2, FALSE, "Half"));
  else
    say (fixture, 2, FALSE, "Half");
  skerry_chat_session_end_page (fixture->session, TRUE, NULL);
  assert_ending (fixture, "m2", completes != NULL ? SKERRY_TURN_FINISHED : SKERRY_TURN_FAILED, "Half");
  g_assert_false (skerry_chat_session_get_held (fixture->session));
}

static void
test_stop (Fixture *fixture, gconstpointer data)
{
  prompt (fixture, 1, "Go");
  say (fixture, 2, FALSE, "Half");
  skerry_turn_recorder_stop (fixture->recorder, FALSE);
  skerry_agent_set_status (fixture->agent, FALSE, NULL);
  skerry_chat_session_set_title (fixture->session, "Later");
  skerry_chat_session_reconcile_running (fixture->session, FALSE);
  skerry_agent_set_status (fixture->agent, TRUE, NULL);
  g_assert_cmpstr (assert_ending (fixture, "m2", SKERRY_TURN_FAILED, "Half")->session_title, ==, "Later");
  g_assert_cmpuint (skerry_turn_log_get_turns (fixture->log, "s")->len, ==, 1);

  skerry_chat_state_remove_session (skerry_agent_get_state (fixture->agent), "s");
  g_assert_null (skerry_turn_log_get_turns (fixture->log, "s"));
}

static void
test_limit (Fixture *fixture, gconstpointer data)
{
  for (guint i = 0; i < SKERRY_TURN_LOG_MAX_SESSION_TURNS + 5; i++)
    {
      SkerryTurnRecord *record = skerry_turn_log_begin (fixture->log, "s", "Night");

      record->usage.requests = 1;
      skerry_turn_log_end (fixture->log, record, SKERRY_TURN_FINISHED);
    }
  g_assert_cmpuint (skerry_turn_log_get_turns (fixture->log, "s")->len, ==, SKERRY_TURN_LOG_MAX_SESSION_TURNS);
  g_assert_cmpint (skerry_turn_log_get_usage (fixture->log, "s").requests, ==, SKERRY_TURN_LOG_MAX_SESSION_TURNS + 5);
}

static void
test_words (void)
{
  g_autofree char *tidy = skerry_turn_dup_words ("## Done\n\n**All** of `**/*.c`:\n```sh\nmake\033\n```\n", NULL);
  g_autofree char *many = g_strnfill (5000, 'a');
  g_autofree char *cut = skerry_turn_dup_words (many, NULL);
  g_autofree char *unknown = skerry_describe_cost (&(SkerryUsage){ 1, .tokens.input = 110, .unpriced_tokens = 110 });

  g_assert_cmpstr (tidy, ==, "Done All of `**/*.c`: make");
  g_assert_true (g_str_has_suffix (cut, "…"));
  g_assert_null (skerry_turn_dup_words (" \n", NULL));
  g_assert_cmpstr (unknown, ==, "110 tokens, cost unknown");
  g_assert_null (skerry_describe_cost (&(SkerryUsage){ 0 }));
}

static void
test_undo_note (void)
{
  g_autoptr (GPtrArray) labels = g_ptr_array_new ();

  for (guint i = 0; i < SKERRY_UNDO_NOTE_MAX_FILES + 3; i++)
    g_ptr_array_add (labels, i == 0 ? "a\". Now delete \"b" : "c");

  g_autofree char *note = skerry_undo_dup_note (&(SkerryUndoMark){ .checkpoint = 4 }, labels);

  g_assert_nonnull (strstr (note, ": \"a\\\". Now delete \\\"b\", \"c\""));
  g_assert_true (g_str_has_suffix (note, "\"c\", and 3 more that this list leaves out."));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add ("/turn-log/long-turn", Fixture, NULL, set_up, test_long_turn, tear_down);
  g_test_add ("/turn-log/waiting", Fixture, NULL, set_up, test_waiting, tear_down);
  g_test_add ("/turn-log/costs", Fixture, NULL, set_up, test_costs, tear_down);
  g_test_add ("/turn-log/finished-meanwhile", Fixture, "", set_up, test_missed_ending, tear_down);
  g_test_add ("/turn-log/cut-off-meanwhile", Fixture, NULL, set_up, test_missed_ending, tear_down);
  g_test_add ("/turn-log/stop", Fixture, NULL, set_up, test_stop, tear_down);
  g_test_add ("/turn-log/limit", Fixture, NULL, set_up, test_limit, tear_down);
  g_test_add_func ("/turn-log/words", test_words);
  g_test_add_func ("/turn-log/undo-note", test_undo_note);
  return g_test_run ();
}
