/* SkerryAgent, implemented for an agent that speaks JSON-RPC in lines on a pair of streams and calls back. The subclass
 * uses only the public API; each test plays the agent's process at the other end. */

#include <gio/gunixinputstream.h>
#include <gio/gunixoutputstream.h>
#include <glib-unix.h>

#include "agent/skerry-agent-turn.h"
#include "base/skerry-error.h"
#include "base/skerry-json.h"

#define WAIT_FOR(condition) \
  while (!(condition))      \
  g_main_context_iteration (NULL, TRUE)

/* One end of the pair. */
typedef struct
{
  GDataInputStream *input;
  GOutputStream *output;
} Channel;

static void
channel_open (Channel *reader, Channel *writer)
{
  int ends[2];

  g_assert_true (g_unix_open_pipe (ends, FD_CLOEXEC, NULL));
  g_autoptr (GInputStream) input = g_unix_input_stream_new (ends[0], TRUE);

  reader->input = g_data_input_stream_new (input);
  writer->output = g_unix_output_stream_new (ends[1], TRUE);
}

/* With ' for ". */
G_GNUC_PRINTF (2, 3)
static void
channel_write (Channel *channel, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_autofree char *members = g_strdelimit (g_strdup_vprintf (format, arguments), "'", '"');
  va_end (arguments);

  g_assert_true (g_output_stream_printf (channel->output, NULL, NULL, NULL, "{\"jsonrpc\":\"2.0\",%s}\n", members));
}

#define TYPE_STDIO_AGENT (stdio_agent_get_type ())
G_DECLARE_FINAL_TYPE (StdioAgent, stdio_agent, STDIO, AGENT, SkerryAgent)

struct _StdioAgent
{
  SkerryAgent parent_instance;

  Channel channel;
  int last_id;
  GTask *creating;
  int creating_id;
  SkerryChatSession *session; /* Whose turn it is. */
  int prompt_id;
  SkerryChatPart *reply;
};

G_DEFINE_FINAL_TYPE (StdioAgent, stdio_agent, SKERRY_TYPE_AGENT)

static const SkerryAgentKind stdio_kind = { .id = "stdio", .title = "Stdio 1", .name = "Stdio" };

static SkerryChatState *
get_state (StdioAgent *self)
{
  return skerry_agent_get_state (SKERRY_AGENT (self));
}

static SkerryChatPart *
add_message (StdioAgent *self, gboolean from_user)
{
  g_autofree char *id = g_strdup_printf ("%d-%s", self->prompt_id, from_user ? "prompt" : "reply");
  SkerryChatMessage *message =
      skerry_chat_history_ensure (skerry_chat_session_get_history (self->session), id, from_user, self->prompt_id);

  return skerry_chat_message_ensure_part (message, "text", SKERRY_CHAT_PART_TEXT);
}

static void
read_chunk (StdioAgent *self, JsonObject *params)
{
  if (self->reply == NULL)
    {
      self->reply = add_message (self, FALSE);
      skerry_chat_part_set_followed (self->reply, TRUE);
    }
  skerry_chat_part_append (self->reply, skerry_json_get_string (params, "text"), NULL);
}

/* The call's ID becomes the request's, and the reply is written when the user decides. */
static void
read_permission_call (StdioAgent *self, int id, JsonObject *params)
{
  g_autofree char *request_id = g_strdup_printf ("%d", id);
  const char *patterns[] = { skerry_json_get_string (params, "command"), NULL };
  SkerryChatPermission permission = { .name = "bash", .title = "Run Commands", .patterns = patterns };

  skerry_chat_state_add_request (get_state (self),
                                 skerry_chat_request_new_permission (request_id,
                                                                     skerry_json_get_string (params, "sessionId"),
                                                                     &permission));
}

static void
read_created (StdioAgent *self, JsonObject *result)
{
  g_autoptr (GTask) task = g_steal_pointer (&self->creating);
  SkerryChatSession *session =
      skerry_chat_state_ensure_session (get_state (self), skerry_json_get_string (result, "sessionId"), NULL, 1);

  g_task_return_pointer (task, g_object_ref (session), g_object_unref);
}

static void
read_turn_end (StdioAgent *self, JsonObject *result)
{
  if (self->reply != NULL)
    skerry_chat_part_update (g_steal_pointer (&self->reply), SKERRY_CHAT_PART_DONE, NULL);
  if (g_strcmp0 (skerry_json_get_string (result, "stopReason"), "cancelled") == 0)
    skerry_chat_session_set_notice (self->session, skerry_chat_notice_new_aborted ());
  skerry_chat_session_set_running (self->session, FALSE);
}

static void
line_read_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (StdioAgent) self = user_data;
  g_autofree char *line = g_data_input_stream_read_line_finish (self->channel.input, result, NULL, NULL);

  if (line == NULL)
    {
      skerry_agent_set_status (SKERRY_AGENT (self), FALSE, "The agent has ended");
      skerry_agent_set_connected (SKERRY_AGENT (self), FALSE);
      return;
    }

  g_autoptr (JsonObject) message = skerry_json_parse_object (line, -1, NULL);
  const char *method = skerry_json_get_string (message, "method");
  int id = skerry_json_get_int (message, "id", 0);

  if (g_strcmp0 (method, "session/update") == 0)
    read_chunk (self, skerry_json_get_object (message, "params"));
  else if (g_strcmp0 (method, "session/request_permission") == 0)
    read_permission_call (self, id, skerry_json_get_object (message, "params"));
  else if (id == self->creating_id)
    read_created (self, skerry_json_get_object (message, "result"));
  else if (id == self->prompt_id)
    read_turn_end (self, skerry_json_get_object (message, "result"));
  g_data_input_stream_read_line_async (self->channel.input, G_PRIORITY_DEFAULT, NULL, line_read_cb,
                                       g_object_ref (self));
}

/* Its sessions are all new, so they have no earlier messages. */
static void
stdio_agent_reload (SkerryAgent *agent, SkerryChatSession *session)
{
  skerry_chat_session_set_stale (session, FALSE);
  skerry_chat_session_begin_page (session);
  skerry_chat_session_end_page (session, FALSE, NULL);
}

static void
stdio_agent_create_session (SkerryAgent *agent, const char *title, const SkerryChatModel *model, GTask *task)
{
  StdioAgent *self = STDIO_AGENT (agent);

  self->creating = g_object_ref (task);
  self->creating_id = ++self->last_id;
  channel_write (&self->channel, "'id':%d,'method':'session/new','params':{}", self->creating_id);
}

static void
stdio_agent_send (SkerryAgent *agent, SkerryChatSession *session, const SkerryChatPrompt *prompt,
                  const SkerryChatModel *model, const char *mode, GTask *task)
{
  StdioAgent *self = STDIO_AGENT (agent);

  self->session = session;
  self->prompt_id = ++self->last_id;
  channel_write (&self->channel,
                 "'id':%d,'method':'session/prompt','params':{'sessionId':'%s','model':'%s','text':'%s'}",
                 self->prompt_id, skerry_chat_session_get_id (session), model->id, prompt->text);
  skerry_chat_part_update (add_message (self, TRUE), SKERRY_CHAT_PART_DONE, prompt->text);
  skerry_chat_state_prompted (get_state (self), session, prompt->text);
  skerry_chat_session_set_running (session, TRUE);
  g_task_return_boolean (task, TRUE);
}

static void
reply_to_call (StdioAgent *self, SkerryChatRequest *request, const char *outcome)
{
  channel_write (&self->channel, "'id':%s,'result':{'outcome':'%s'}", request->id, outcome);
  skerry_chat_state_remove_request (get_state (self), request->id);
}

static void
stdio_agent_decide (SkerryAgent *agent, SkerryChatRequest *request, SkerryChatDecision decision, GTask *task)
{
  reply_to_call (STDIO_AGENT (agent), request, decision == SKERRY_CHAT_REJECT ? "rejected" : "allowed");
  g_task_return_boolean (task, TRUE);
}

static void
stdio_agent_abort (SkerryAgent *agent, SkerryChatSession *session, GTask *task)
{
  StdioAgent *self = STDIO_AGENT (agent);
  g_autoptr (SkerryChatRequest) request = g_list_model_get_item (skerry_chat_state_get_requests (get_state (self)), 0);

  channel_write (&self->channel, "'method':'session/cancel','params':{'sessionId':'%s'}",
                 skerry_chat_session_get_id (session));
  if (request != NULL)
    reply_to_call (self, request, "cancelled");
  g_task_return_boolean (task, TRUE);
}

static void
stdio_agent_finalize (GObject *object)
{
  g_object_unref (STDIO_AGENT (object)->channel.input);
  g_object_unref (STDIO_AGENT (object)->channel.output);
  G_OBJECT_CLASS (stdio_agent_parent_class)->finalize (object);
}

static void
stdio_agent_class_init (StdioAgentClass *klass)
{
  SkerryAgentClass *agent_class = SKERRY_AGENT_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = stdio_agent_finalize;
  agent_class->reload = stdio_agent_reload;
  agent_class->create_session = stdio_agent_create_session;
  agent_class->send = stdio_agent_send;
  agent_class->decide = stdio_agent_decide;
  agent_class->abort = stdio_agent_abort;
}

static void
stdio_agent_init (StdioAgent *self)
{
}

static SkerryAgent *
stdio_agent_new (Channel channel)
{
  StdioAgent *self = g_object_new (TYPE_STDIO_AGENT, "kind", &stdio_kind, NULL);
  SkerryChatCatalog *catalog = skerry_chat_catalog_new ();

  self->channel = channel;
  skerry_chat_catalog_add_model (catalog, "acme", NULL, "small", NULL, FALSE);
  skerry_chat_catalog_add_model (catalog, "acme", NULL, "large", NULL, FALSE);
  skerry_chat_state_set_catalog (get_state (self), catalog);
  skerry_agent_set_connected (SKERRY_AGENT (self), TRUE);
  skerry_agent_set_status (SKERRY_AGENT (self), TRUE, NULL);
  g_data_input_stream_read_line_async (channel.input, G_PRIORITY_DEFAULT, NULL, line_read_cb, g_object_ref (self));
  return SKERRY_AGENT (self);
}

typedef struct
{
  SkerryAgent *agent;
  Channel process;
  SkerryChatSession *session;
  GString *streamed;
  GAsyncResult *turn;
  int prompt_id;
} Fixture;

static void
store_result (GObject *source, GAsyncResult *result, gpointer place)
{
  *(GAsyncResult **) place = g_object_ref (result);
}

/* Asserts that the next line to reach the process has @value in @member of its parameters or result. Returns its ID. */
static int
expect (Fixture *fixture, const char *method, const char *member, const char *value)
{
  g_autoptr (GAsyncResult) result = NULL;

  g_data_input_stream_read_line_async (fixture->process.input, G_PRIORITY_DEFAULT, NULL, store_result, &result);
  WAIT_FOR (result != NULL);

  g_autofree char *line = g_data_input_stream_read_line_finish (fixture->process.input, result, NULL, NULL);
  g_autoptr (JsonObject) message = skerry_json_parse_object (line, -1, NULL);
  JsonObject *body = skerry_json_get_object (message, method ? "params" : "result");

  g_assert_cmpstr (skerry_json_get_string (message, "method"), ==, method);
  if (member != NULL)
    g_assert_cmpstr (skerry_json_get_string (body, member), ==, value);
  return skerry_json_get_int (message, "id", 0);
}

static void
set_up (Fixture *fixture, gconstpointer data)
{
  g_autoptr (GAsyncResult) result = NULL;
  Channel client;

  channel_open (&client, &fixture->process);
  channel_open (&fixture->process, &client);
  fixture->agent = stdio_agent_new (client);
  fixture->streamed = g_string_new (NULL);

  skerry_agent_create_session_async (fixture->agent, NULL, NULL, NULL, NULL, store_result, &result);
  channel_write (&fixture->process, "'id':%d,'result':{'sessionId':'s'}", expect (fixture, "session/new", NULL, NULL));
  WAIT_FOR (result != NULL);
  fixture->session = skerry_agent_create_session_finish (fixture->agent, result, NULL);
  g_assert_cmpstr (skerry_chat_session_get_id (fixture->session), ==, "s");
}

static void
tear_down (Fixture *fixture, gconstpointer data)
{
  g_clear_object (&fixture->turn);
  g_object_unref (fixture->process.output);
  g_object_add_weak_pointer (G_OBJECT (fixture->agent), (gpointer *) &fixture->agent);
  g_object_unref (fixture->agent);
  WAIT_FOR (fixture->agent == NULL);
  g_assert_finalize_object (fixture->session);
  g_object_unref (fixture->process.input);
  g_string_free (fixture->streamed, TRUE);
}

static void
delta_cb (const char *delta, gpointer user_data)
{
  Fixture *fixture = user_data;

  g_string_append (fixture->streamed, delta);
}

static void
turn_ended_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Fixture *fixture = user_data;

  fixture->turn = g_object_ref (result);
}

static void
say (Fixture *fixture, const char *text)
{
  channel_write (&fixture->process, "'method':'session/update','params':{'sessionId':'s','text':'%s'}", text);
  WAIT_FOR (g_str_has_suffix (fixture->streamed->str, text));
}

/* Takes a turn to where the process has called back, with the ID 70, and waits. */
static SkerryChatRequest *
begin_turn_and_ask (Fixture *fixture)
{
  skerry_agent_chat_async (fixture->agent, fixture->session, "Clean up", delta_cb, NULL, turn_ended_cb, fixture);
  fixture->prompt_id = expect (fixture, "session/prompt", "text", "Clean up");
  say (fixture, "One ");
  say (fixture, "moment. ");
  g_assert_cmpint (skerry_agent_get_activity (fixture->agent), ==, SKERRY_AGENT_WORKING);
  g_assert_cmpstr (skerry_agent_get_last_prompt (fixture->agent), ==, "Clean up");

  channel_write (&fixture->process,
                 "'id':70,'method':'session/request_permission','params':{'sessionId':'s','command':'make clean'}");
  WAIT_FOR (skerry_agent_get_activity (fixture->agent) == SKERRY_AGENT_WAITING);
  while (g_main_context_iteration (NULL, FALSE))
    continue;
  g_assert_null (fixture->turn);
  return skerry_chat_state_find_request (skerry_agent_get_state (fixture->agent), "70");
}

static char *
end_turn (Fixture *fixture, const char *reason, GError **error)
{
  channel_write (&fixture->process, "'id':%d,'result':{'stopReason':'%s'}", fixture->prompt_id, reason);
  WAIT_FOR (fixture->turn != NULL);
  g_assert_false (skerry_agent_get_busy (fixture->agent));
  g_assert_false (skerry_chat_state_is_waiting (skerry_agent_get_state (fixture->agent), fixture->session));
  return skerry_agent_chat_finish (fixture->agent, fixture->turn, error);
}

static void
test_turn (Fixture *fixture, gconstpointer data)
{
  SkerryChatRequest *request = begin_turn_and_ask (fixture);

  g_assert_cmpstr (skerry_chat_request_get_title (request), ==, "Run Commands");
  g_assert_cmpstr (request->patterns[0], ==, "make clean");
  skerry_agent_decide_async (fixture->agent, request, SKERRY_CHAT_ALLOW_ONCE, NULL, NULL, NULL);
  g_assert_cmpint (expect (fixture, NULL, "outcome", "allowed"), ==, 70);
  g_assert_cmpint (skerry_agent_get_activity (fixture->agent), ==, SKERRY_AGENT_WORKING);
  say (fixture, "Done.");

  g_autofree char *reply = end_turn (fixture, "end_turn", NULL);

  g_assert_cmpstr (reply, ==, "One moment. Done.");
  g_assert_cmpstr (fixture->streamed->str, ==, reply);
  g_assert_cmpint (skerry_agent_get_activity (fixture->agent), ==, SKERRY_AGENT_UNREAD);
}

static void
test_abort (Fixture *fixture, gconstpointer data)
{
  g_autoptr (GError) error = NULL;

  begin_turn_and_ask (fixture);
  skerry_agent_abort_async (fixture->agent, fixture->session, NULL, NULL, NULL);
  expect (fixture, "session/cancel", "sessionId", "s");
  g_assert_cmpint (expect (fixture, NULL, "outcome", "cancelled"), ==, 70);
  g_assert_null (end_turn (fixture, "cancelled", &error));
  g_assert_error (error, SKERRY_ERROR, SKERRY_ERROR_FAILED);
  g_assert_true (skerry_chat_session_get_notice (fixture->session)->aborted);
}

static void
hold_back (SkerryAgent *agent, const char *prompt, GTask *task, gpointer place)
{
  *(GTask **) place = task;
}

static void
test_prompt_outlasts_hook (Fixture *fixture, gconstpointer data)
{
  g_autoptr (GTask) hook_task = NULL;
  char *text = g_strdup ("Hello");

  skerry_agent_set_prompt_hook (fixture->agent, hold_back, &hook_task);
  skerry_chat_session_choose (fixture->session, "acme/large", NULL);
  skerry_agent_send_async (fixture->agent, fixture->session, &(SkerryChatPrompt){ .text = text }, NULL, NULL, NULL);
  g_free (text);
  skerry_chat_session_choose (fixture->session, "acme/small", NULL);
  g_assert_false (skerry_agent_get_busy (fixture->agent));

  g_task_return_boolean (hook_task, TRUE);
  expect (fixture, "session/prompt", "model", "acme/large");
  g_assert_cmpstr (skerry_agent_get_last_prompt (fixture->agent), ==, "Hello");
}

/* The process answers only after the caller has been told, which must then be harmless. */
static void
assert_gives_up (Fixture *fixture, GCancellable *cancellable, GQuark domain, int code)
{
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) error = NULL;

  skerry_agent_create_session_async (fixture->agent, NULL, NULL, NULL, cancellable, store_result, &result);
  int id = expect (fixture, "session/new", NULL, NULL);

  g_cancellable_cancel (cancellable);
  WAIT_FOR (result != NULL);
  g_assert_null (skerry_agent_create_session_finish (fixture->agent, result, &error));
  g_assert_error (error, domain, code);
  g_assert_true (g_cancellable_is_cancelled (g_task_get_cancellable (STDIO_AGENT (fixture->agent)->creating)));

  channel_write (&fixture->process, "'id':%d,'result':{'sessionId':'late'}", id);
  WAIT_FOR (STDIO_AGENT (fixture->agent)->creating == NULL);
}

static void
test_time_limit (Fixture *fixture, gconstpointer data)
{
  g_object_set (fixture->agent, "time-limit", 1, NULL);
  assert_gives_up (fixture, NULL, SKERRY_ERROR, SKERRY_ERROR_UNAVAILABLE);
}

static void
test_cancel (Fixture *fixture, gconstpointer data)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();

  assert_gives_up (fixture, cancellable, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static void
test_missing_capabilities (Fixture *fixture, gconstpointer data)
{
  g_autoptr (GAsyncResult) renamed = NULL;
  g_autoptr (GAsyncResult) deleted = NULL;
  g_autoptr (GAsyncResult) found = NULL;
  g_autoptr (GError) error = NULL;

  skerry_agent_rename_session_async (fixture->agent, fixture->session, "Title", NULL, store_result, &renamed);
  skerry_agent_delete_session_async (fixture->agent, fixture->session, NULL, store_result, &deleted);
  skerry_agent_find_files_async (fixture->agent, "main", NULL, store_result, &found);
  WAIT_FOR (renamed != NULL && deleted != NULL && found != NULL);

  g_assert_false (skerry_agent_finish (fixture->agent, renamed, NULL));
  g_assert_false (skerry_agent_finish (fixture->agent, deleted, NULL));
  g_assert_null (skerry_agent_find_files_finish (fixture->agent, found, &error));
  g_assert_error (error, SKERRY_ERROR, SKERRY_ERROR_INVALID);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add ("/stdio-agent/turn", Fixture, NULL, set_up, test_turn, tear_down);
  g_test_add ("/stdio-agent/abort", Fixture, NULL, set_up, test_abort, tear_down);
  g_test_add ("/stdio-agent/prompt-outlasts-hook", Fixture, NULL, set_up, test_prompt_outlasts_hook, tear_down);
  g_test_add ("/stdio-agent/time-limit", Fixture, NULL, set_up, test_time_limit, tear_down);
  g_test_add ("/stdio-agent/cancel", Fixture, NULL, set_up, test_cancel, tear_down);
  g_test_add ("/stdio-agent/missing-capabilities", Fixture, NULL, set_up, test_missing_capabilities, tear_down);
  return g_test_run ();
}
