/* The order in which queued prompts go, and what holds them back. */

#include "base/skerry-error.h"
#include "memory-agent.h"
#include "sandboxes/chats/skerry-prompt-queue.h"
#include "store/skerry-sandbox-kinds.h"

typedef struct
{
  SkerryStore *store;
  MemoryAgent *agent;
  SkerryPromptQueue *queue;
} Fixture;

static void
start_skerry (Fixture *fixture)
{
  fixture->queue = skerry_prompt_queue_new (fixture->store, "box");
  skerry_prompt_queue_set_agent (fixture->queue, SKERRY_AGENT (fixture->agent));
  settle ();
}

static void
set_up (Fixture *fixture, gconstpointer data)
{
  g_autofree char *folder = g_mkdtemp (g_build_filename (g_get_user_runtime_dir (), "XXXXXX", NULL));
  g_autofree char *path = g_build_filename (folder, "skerry.db", NULL);
  g_autoptr (JsonObject) record = json_object_new ();

  fixture->store = skerry_store_open (path, NULL);
  g_assert_true (skerry_store_put (fixture->store, SKERRY_RECORD_KIND, "box", record, NULL));
  fixture->agent = memory_agent_new (NULL);
  start_skerry (fixture);
}

static void
tear_down (Fixture *fixture, gconstpointer data)
{
  settle ();
  g_assert_finalize_object (fixture->queue);
  g_assert_finalize_object (fixture->agent);
  skerry_store_close (fixture->store);
  settle ();
  g_object_unref (fixture->store);
}

static void
restart_skerry (Fixture *fixture)
{
  g_assert_finalize_object (fixture->queue);
  skerry_store_flush (fixture->store);
  start_skerry (fixture);
}

/* Borrowed, so it is good only while it is queued. */
static SkerryQueuedPrompt *
add (Fixture *fixture, const char *session_id, const char *text, const char *mode)
{
  g_autoptr (SkerryQueuedPrompt) queued =
      skerry_prompt_queue_add (fixture->queue, session_id, &(SkerryChatPrompt){ .text = text },
                               &(SkerryPromptChoice){ .mode = mode }, NULL);

  settle ();
  return queued;
}

static SkerryQueuedPrompt *
get_queued (Fixture *fixture, guint index)
{
  GPtrArray *prompts = skerry_prompt_queue_get_prompts (fixture->queue);

  g_assert_cmpuint (index, <, prompts->len);
  return prompts->pdata[index];
}

static void
assert_sent (Fixture *fixture, const char *expected)
{
  settle ();

  g_autofree char *lines = memory_agent_dup_lines (fixture->agent);

  g_assert_cmpstr (lines, ==, expected);
}

static void
test_one_turn_after_the_other (Fixture *fixture, gconstpointer data)
{
  skerry_prompt_queue_set_agent (fixture->queue, NULL);
  add (fixture, NULL, "a", NULL);
  add (fixture, NULL, "/ship  it", NULL);
  add (fixture, NULL, "/shipping", NULL);
  skerry_prompt_queue_set_agent (fixture->queue, SKERRY_AGENT (fixture->agent));
  assert_sent (fixture, "> a");
  memory_agent_end_turn (fixture->agent);
  assert_sent (fixture, "> a|> ship: it");
  memory_agent_end_turn (fixture->agent);
  assert_sent (fixture, "> a|> ship: it|> /shipping");
  g_assert_cmpuint (skerry_prompt_queue_get_prompts (fixture->queue)->len, ==, 0);
}

static void
test_edit_remove_and_steer (Fixture *fixture, gconstpointer data)
{
  add (fixture, "s", "a", NULL);

  g_autoptr (SkerryQueuedPrompt) edited = g_object_ref (add (fixture, "s", "b", NULL));
  g_autoptr (GError) error = NULL;

  g_assert_true (skerry_prompt_queue_remove (fixture->queue, add (fixture, "s", "c", NULL), NULL));
  add (fixture, "s", "d", NULL);
  g_assert_true (skerry_prompt_queue_send_now (fixture->queue, add (fixture, "s", "e", NULL), NULL));
  assert_sent (fixture, "> a|> e");

  skerry_prompt_queue_set_editing (fixture->queue, edited, TRUE);
  memory_agent_end_turn (fixture->agent);
  assert_sent (fixture, "> a|> e");
  g_assert_false (skerry_prompt_queue_edit (fixture->queue, edited, " \n", NULL));
  g_assert_true (skerry_prompt_queue_edit (fixture->queue, edited, "B", NULL));
  skerry_prompt_queue_set_editing (fixture->queue, edited, FALSE);
  assert_sent (fixture, "> a|> e|> B");
  g_assert_false (skerry_prompt_queue_edit (fixture->queue, edited, "late", &error));
  g_assert_error (error, SKERRY_ERROR, SKERRY_ERROR_CONFLICT);
}

static void
test_a_bad_turn_pauses_what_follows (Fixture *fixture, gconstpointer data)
{
  add (fixture, "s", "a", NULL);
  add (fixture, "s", "b", NULL);
  add (fixture, "s", "c", NULL);
  skerry_chat_session_set_notice (fixture->agent->session, skerry_chat_notice_new_aborted ());
  memory_agent_end_turn (fixture->agent);
  restart_skerry (fixture);
  add (fixture, "s", "other", NULL);
  memory_agent_end_turn (fixture->agent);
  assert_sent (fixture, "> a|> other");

  g_assert_true (skerry_prompt_queue_send_now (fixture->queue, get_queued (fixture, 0), NULL));
  assert_sent (fixture, "> a|> other|> b");
  memory_agent_end_turn (fixture->agent);
  assert_sent (fixture, "> a|> other|> b|> c");
}

static void
test_a_refused_prompt_stays (Fixture *fixture, gconstpointer data)
{
  add (fixture, "s", "a", NULL);
  add (fixture, "s", "b", NULL);
  add (fixture, "s", "c", NULL);
  fixture->agent->refuses = TRUE;
  memory_agent_end_turn (fixture->agent);
  g_assert_cmpstr (get_queued (fixture, 0)->problem, ==, "Refused");
  g_assert_cmpint (get_queued (fixture, 1)->state, ==, SKERRY_QUEUED_PAUSED);
}

static void
test_a_wait_is_part_of_the_turn (Fixture *fixture, gconstpointer data)
{
  add (fixture, "s", "a", NULL);
  add (fixture, "s", "b", NULL);
  skerry_chat_session_set_wait (fixture->agent->session, (SkerryChatWait){ SKERRY_WAIT_RATE_LIMIT });
  memory_agent_end_turn (fixture->agent);
  assert_sent (fixture, "> a");
  skerry_chat_session_set_wait (fixture->agent->session, (SkerryChatWait){ SKERRY_WAIT_NONE });
  assert_sent (fixture, "> a|> b");
}

static void
test_it_outlasts_skerry (Fixture *fixture, gconstpointer data)
{
  g_autoptr (GPtrArray) files = g_ptr_array_new_with_free_func ((GDestroyNotify) skerry_chat_attachment_free);

  g_ptr_array_add (files, skerry_chat_attachment_decode ("tide.txt", "bm9vbg=="));
  add (fixture, "s", "a", NULL);
  g_object_unref (skerry_prompt_queue_add (fixture->queue, "s", &(SkerryChatPrompt){ "b", files },
                                           &(SkerryPromptChoice){ .mode = "plan" }, NULL));
  restart_skerry (fixture);

  SkerryChatAttachment *file = get_queued (fixture, 0)->prompt->attachments->pdata[0];

  g_assert_cmpmem (g_bytes_get_data (file->content, NULL), g_bytes_get_size (file->content), "noon", 4);
  memory_agent_end_turn (fixture->agent);
  assert_sent (fixture, "> a|> b in plan");
}

static void
test_nothing_goes_twice (Fixture *fixture, gconstpointer data)
{
  fixture->agent->hangs = TRUE;
  add (fixture, "s", "a", NULL);
  add (fixture, "s", "b", NULL);
  skerry_store_flush (fixture->store);

  /* As the next Skerry would find it after a crash. */
  g_autoptr (SkerryPromptQueue) next = skerry_prompt_queue_new (fixture->store, "box");
  GPtrArray *prompts = skerry_prompt_queue_get_prompts (next);

  g_assert_cmpuint (prompts->len, ==, 2);
  for (guint i = 0; i < prompts->len; i++)
    g_assert_cmpint (((SkerryQueuedPrompt *) prompts->pdata[i])->state, ==, SKERRY_QUEUED_PAUSED);
  g_task_return_boolean (fixture->agent->unanswered, TRUE);
  g_clear_object (&fixture->agent->unanswered);
}

static void
test_a_removed_prompt_stays_away (Fixture *fixture, gconstpointer data)
{
  skerry_prompt_queue_set_agent (fixture->queue, NULL);
  g_assert_true (skerry_prompt_queue_remove (fixture->queue, add (fixture, "s", "a", NULL), NULL));
  restart_skerry (fixture);
  assert_sent (fixture, "");
}

static void
test_a_steered_turn_may_end_without_a_step (Fixture *fixture, gconstpointer data)
{
  add (fixture, "s", "a", NULL);
  fixture->agent->hangs = TRUE;
  g_assert_true (skerry_prompt_queue_send_now (fixture->queue, add (fixture, "s", "b", NULL), NULL));
  settle ();
  g_task_return_boolean (fixture->agent->unanswered, TRUE);
  g_clear_object (&fixture->agent->unanswered);
  settle ();
  g_assert_true (skerry_chat_session_get_busy (fixture->agent->session));
  memory_agent_end_turn (fixture->agent);
  g_assert_false (skerry_chat_session_get_busy (fixture->agent->session));
}

static void
test_a_lost_session (Fixture *fixture, gconstpointer data)
{
  SkerryQueuedPrompt *queued = add (fixture, "gone", "a", NULL);

  g_assert_cmpint (queued->state, ==, SKERRY_QUEUED_PAUSED);
  g_assert_true (skerry_prompt_queue_send_now (fixture->queue, queued, NULL));
  assert_sent (fixture, "> a");
}

static void
test_a_full_queue_refuses (Fixture *fixture, gconstpointer data)
{
  for (int i = 0; i <= SKERRY_QUEUE_MAX_PROMPTS; i++)
    g_assert_nonnull (add (fixture, "s", "a", NULL));
  g_assert_null (add (fixture, "s", "a", NULL));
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
  add_test ("/prompt-queue/one-turn-after-the-other", test_one_turn_after_the_other);
  add_test ("/prompt-queue/edit-remove-and-steer", test_edit_remove_and_steer);
  add_test ("/prompt-queue/a-bad-turn-pauses-what-follows", test_a_bad_turn_pauses_what_follows);
  add_test ("/prompt-queue/a-refused-prompt-stays", test_a_refused_prompt_stays);
  add_test ("/prompt-queue/a-wait-is-part-of-the-turn", test_a_wait_is_part_of_the_turn);
  add_test ("/prompt-queue/it-outlasts-skerry", test_it_outlasts_skerry);
  add_test ("/prompt-queue/nothing-goes-twice", test_nothing_goes_twice);
  add_test ("/prompt-queue/a-removed-prompt-stays-away", test_a_removed_prompt_stays_away);
  add_test ("/prompt-queue/a-steered-turn-may-end-without-a-step", test_a_steered_turn_may_end_without_a_step);
  add_test ("/prompt-queue/a-lost-session", test_a_lost_session);
  add_test ("/prompt-queue/a-full-queue-refuses", test_a_full_queue_refuses);
  return g_test_run ();
}
