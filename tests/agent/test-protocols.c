/* What the real servers will not produce on demand: gaps at an exact point, and events that are broken or unknown. */

#include "agent/opencode/skerry-opencode-protocol.h"
#include "base/skerry-json.h"

typedef struct
{
  const SkerryOpencodeProtocol *protocol;
  /* With ' for ". A reply streams in, from its session's creation to the turn's end. */
  const char *turn[10];
  const char *others[6];
} Line;

enum
{
  SECOND_DELTA = 5,
  THIRD_DELTA,
  WHOLE_TEXT,
  TURN_END
};

#define ONE(type, members) "{'type':'" type "','properties':{'sessionID':'s'," members "}}"
#define ONE_DELTA(text) ONE ("message.part.delta", "'messageID':'m','partID':'p','field':'text','delta':'" text "'")
#define ONE_PART(members) ONE ("message.part.updated", "'part':{'messageID':'m'," members "}")
#define TWO(type, members) "{'type':'" type "','created':1,'data':{'sessionID':'s'," members "}}"
#define TWO_STEP(type, members) TWO ("session." type, "'assistantMessageID':'m'," members)

static const Line lines[] = {
  { &skerry_opencode_1,
    { ONE ("session.created", "'info':{'id':'s','title':'t','cost':1,'tokens':{'input':1},'time':{'created':1}}"),
      ONE ("session.status", "'status':{'type':'busy'}"),
      ONE ("message.updated", "'info':{'id':'m','role':'assistant','time':{'created':1}}"),
      ONE_PART ("'id':'p','type':'text','text':''"), ONE_DELTA ("a"), ONE_DELTA ("b"), ONE_DELTA ("c"),
      ONE_PART ("'id':'p','type':'text','text':'abc','time':{'end':2}"),
      ONE ("session.status", "'status':{'type':'idle'}") },
    { ONE ("permission.asked", "'id':'r','permission':'edit','patterns':['a'],'always':['*'],'metadata':{'diff':'d'}"),
      ONE ("question.asked", "'id':'q','questions':[{'question':'?','header':'h','options':[{'label':'a'}]}]"),
      ONE_PART ("'id':'t','type':'tool','tool':'write','state':{'status':'error','input':{'path':'a','content':'b'}}"),
      ONE ("session.error", "'error':{'name':'APIError','data':{'message':'no','statusCode':401}}"),
      ONE ("todo.updated", "'todos':[{'content':'a','status':'pending'}]") } },
  { &skerry_opencode_2,
    { TWO ("session.created", "'title':'t'"), TWO ("session.execution.started", "'a':1"),
      TWO_STEP ("step.started", "'agent':'build','model':{'id':'m','providerID':'p'}"),
      TWO_STEP ("text.started", "'ordinal':0"), TWO_STEP ("text.delta", "'ordinal':0,'delta':'a'"),
      TWO_STEP ("text.delta", "'ordinal':0,'delta':'b'"), TWO_STEP ("text.delta", "'ordinal':0,'delta':'c'"),
      TWO_STEP ("text.ended", "'ordinal':0,'text':'abc'"), TWO ("session.execution.succeeded", "'a':1") },
    { TWO ("permission.asked", "'id':'r','action':'edit','resources':['a'],'metadata':{'files':[{'patch':'d'}]}"),
      TWO ("form.created", "'form':{'id':'q','sessionID':'s','fields':[{'key':'k','options':[{'label':'a'}]}]}"),
      TWO_STEP ("tool.success", "'id':'t','input':{'command':'a'},'content':[{'type':'text','text':'b'}]"),
      TWO_STEP ("retry.scheduled", "'attempt':1,'error':{'message':'no','status':500}"),
      TWO ("session.inbox.enqueued", "'inboxID':'u','item':{'type':'user','payload':{'text':'a','files':[{}]}}") } },
};

static JsonObject *
parse (const char *text)
{
  g_autofree char *json = g_strdelimit (g_strdup (text), "'", '"');
  JsonObject *event = skerry_json_parse_object (json, -1, NULL);

  g_assert_nonnull (event);
  return event;
}

static void
feed (const Line *line, SkerryChatState *state, const char *text)
{
  g_autoptr (JsonObject) event = parse (text);

  line->protocol->read_event (state, event);
}

static SkerryChatSession *
begin_reply (const Line *line, SkerryChatState *state)
{
  for (int i = 0; i < SECOND_DELTA; i++)
    feed (line, state, line->turn[i]);
  return skerry_chat_state_find_session (state, "s");
}

static void
assert_reply (SkerryChatSession *session, const char *expected)
{
  g_autoptr (GString) text = g_string_new (NULL);

  skerry_chat_message_append_text (skerry_chat_history_find (skerry_chat_session_get_history (session), "m"), text);
  g_assert_cmpstr (text->str, ==, expected);
}

static void
test_gap (gconstpointer data)
{
  const Line *line = data;
  g_autoptr (SkerryChatState) state = skerry_chat_state_new ();
  SkerryChatSession *session = begin_reply (line, state);

  skerry_chat_history_interrupt (skerry_chat_session_get_history (session));
  feed (line, state, line->turn[THIRD_DELTA]);
  assert_reply (session, "a");
  feed (line, state, line->turn[WHOLE_TEXT]);
  assert_reply (session, "abc");

  /* Events that waited during a reload are older than what it brought. */
  for (int i = 0; i < WHOLE_TEXT; i++)
    feed (line, state, line->turn[i]);
  assert_reply (session, "abc");
  g_assert_cmpuint (g_list_model_get_n_items (skerry_chat_session_get_messages (session)), ==, 1);
}

static SkerrySecrets *
look_up_holder (GObject *keeper, const char *holder, GError **error)
{
  SkerrySecrets *secrets = skerry_secrets_new ();
  g_autoptr (GBytes) value = g_bytes_new (holder, strlen (holder));

  skerry_secrets_add (secrets, "S", value);
  return secrets;
}

static SkerryChatState *
new_state_with_secret (const char *secret)
{
  SkerryChatState *state = skerry_chat_state_new ();
  g_autoptr (GObject) keeper = g_object_new (G_TYPE_OBJECT, NULL);
  g_autoptr (SkerrySecretSource) source = skerry_secret_source_new (look_up_holder, keeper, secret);

  skerry_chat_state_set_secret_source (state, source);
  skerry_secret_source_lookup_async (source, NULL, NULL, NULL);
  while (skerry_secret_source_peek (source) == NULL)
    g_main_context_iteration (NULL, TRUE);
  return state;
}

static void
test_secret_across_deltas (gconstpointer data)
{
  const Line *line = data;
  g_autoptr (SkerryChatState) state = new_state_with_secret ("bcbc");
  SkerryChatSession *session = begin_reply (line, state);
  const char *shown[] = { "a", "a", "a", "a[secret:S]" };

  for (gsize i = 0; i < G_N_ELEMENTS (shown); i++)
    {
      feed (line, state, line->turn[SECOND_DELTA + i % 2]);
      assert_reply (session, shown[i]);
    }
}

static void
test_end_that_was_no_secret (void)
{
  g_autoptr (SkerrySecrets) secrets = look_up_holder (NULL, "hunter2", NULL);
  g_autoptr (SkerryChatPart) part = skerry_chat_part_new ("p", SKERRY_CHAT_PART_TEXT);

  skerry_chat_part_set_followed (part, TRUE);
  skerry_chat_part_append (part, "a hunt", secrets);
  g_assert_cmpstr (skerry_chat_part_get_text (part), ==, "a ");
  skerry_chat_part_update (part, SKERRY_CHAT_PART_DONE, NULL);
  g_assert_cmpstr (skerry_chat_part_get_text (part), ==, "a hunt");
}

static void
test_output_that_ends_inside_a_secret (void)
{
  g_autoptr (SkerryChatState) state = new_state_with_secret ("hunter2");
  SkerryChatSession *session = begin_reply (&lines[0], state);
  SkerryChatMessage *message = skerry_chat_history_find (skerry_chat_session_get_history (session), "m");

  feed (&lines[0], state,
        ONE_PART ("'id':'t','type':'tool','state':{'status':'running','metadata':{'output':'is hunte'}}"));
  g_assert_cmpstr (skerry_chat_part_get_text (skerry_chat_message_find_part (message, "t")), ==, "is ");
}

static void
test_requests_end_with_turn (gconstpointer data)
{
  const Line *line = data;
  g_autoptr (SkerryChatState) state = skerry_chat_state_new ();
  SkerryChatSession *session = begin_reply (line, state);

  feed (line, state, line->others[0]);
  feed (line, state, line->others[1]);
  g_assert_cmpuint (g_list_model_get_n_items (skerry_chat_state_get_requests (state)), ==, 2);
  feed (line, state, line->turn[TURN_END]);
  g_assert_false (skerry_chat_state_is_waiting (state, session));
  g_assert_true (skerry_chat_session_get_unread (session));
}

static void
damage (JsonNode *node, GRand *random)
{
  static const char *const values[] = {
    "null", "-1", "1e400", "true", "\"\"", "\"../x\"", "\"s\"", "[]", "[null]", "{}"
  };
  JsonObject *object = skerry_json_as_object (node);
  JsonArray *array = skerry_json_as_array (node);
  g_autoptr (GList) children = object  ? json_object_get_values (object)
                               : array ? json_array_get_elements (array)
                                       : NULL;
  g_autoptr (GList) names = object ? json_object_get_members (object) : NULL;

  for (GList *child = children; child != NULL; child = child->next)
    damage (child->data, random);
  if (names != NULL && g_rand_boolean (random))
    {
      g_autofree char *name = g_strdup (g_list_nth_data (names, g_rand_int_range (random, 0, g_list_length (names))));

      json_object_set_member (object, name,
                              json_from_string (values[g_rand_int_range (random, 0, G_N_ELEMENTS (values))], NULL));
    }
}

static void
feed_damaged (const Line *line, SkerryChatState *state, const char *const *events, GRand *random)
{
  for (; *events != NULL; events++)
    {
      g_autoptr (JsonNode) event = skerry_json_object (parse (*events));

      damage (event, random);
      line->protocol->read_event (state, json_node_get_object (event));
    }
}

static void
test_damaged_events (gconstpointer data)
{
  const Line *line = data;

  for (guint32 seed = 0; seed < 500; seed++)
    {
      g_autoptr (GRand) random = g_rand_new_with_seed (seed);
      g_autoptr (SkerryChatState) state = skerry_chat_state_new ();
      SkerryChatSession *session = begin_reply (line, state);

      feed (line, state, ONE ("session.from.the.future", "'a':1"));
      feed (line, state, TWO ("session.execution.paused", "'a':1"));
      assert_reply (session, "a");
      g_assert_true (skerry_chat_session_get_busy (session));

      feed_damaged (line, state, line->others, random);
      feed_damaged (line, state, line->turn, random);
      g_assert_null (skerry_chat_state_find_session (state, "../x"));
      g_assert_null (skerry_chat_state_find_request (state, "../x"));
    }
}

static void
read_page (SkerryChatHistory *history, const char *ids, gboolean newest, const char *cursor)
{
  skerry_chat_history_begin_page (history);
  for (; *ids != '\0'; ids++)
    skerry_chat_history_ensure (history, (char[]){ *ids, '\0' }, FALSE, *ids);
  skerry_chat_history_end_page (history, newest, cursor);
}

static void
assert_history (SkerryChatHistory *history, const char *ids, const char *cursor)
{
  GListModel *messages = skerry_chat_history_get_messages (history);
  g_autoptr (GString) found = g_string_new (NULL);

  for (guint i = 0; i < g_list_model_get_n_items (messages); i++)
    {
      g_autoptr (SkerryChatMessage) message = g_list_model_get_item (messages, i);

      g_string_append (found, skerry_chat_message_get_id (message));
    }
  g_assert_cmpstr (found->str, ==, ids);
  g_assert_cmpstr (skerry_chat_history_get_cursor (history), ==, cursor);
}

static void
test_pages (void)
{
  SkerryChatHistory *history = skerry_chat_history_new ();

  read_page (history, "efg", TRUE, "e");
  read_page (history, "bcd", FALSE, "b");
  g_assert_null (skerry_chat_history_ensure (history, "a", TRUE, 'a'));
  assert_history (history, "bcdefg", "b");

  /* During a gap g was taken back, and h and i came. */
  read_page (history, "fhi", TRUE, "f");
  assert_history (history, "bcdefhi", "b");

  /* More than a page was missed. */
  read_page (history, "xyz", TRUE, "x");
  assert_history (history, "xyz", "x");
  skerry_chat_history_free (history);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/opencode-1/gap", &lines[0], test_gap);
  g_test_add_data_func ("/opencode-2/gap", &lines[1], test_gap);
  g_test_add_data_func ("/opencode-1/requests-end-with-turn", &lines[0], test_requests_end_with_turn);
  g_test_add_data_func ("/opencode-2/requests-end-with-turn", &lines[1], test_requests_end_with_turn);
  g_test_add_data_func ("/opencode-1/damaged-events", &lines[0], test_damaged_events);
  g_test_add_data_func ("/opencode-2/damaged-events", &lines[1], test_damaged_events);
  g_test_add_func ("/history/pages", test_pages);
  g_test_add_data_func ("/protocols/1/secret-across-deltas", &lines[0], test_secret_across_deltas);
  g_test_add_data_func ("/protocols/2/secret-across-deltas", &lines[1], test_secret_across_deltas);
  g_test_add_func ("/protocols/end-that-was-no-secret", test_end_that_was_no_secret);
  g_test_add_func ("/protocols/output-that-ends-inside-a-secret", test_output_that_ends_inside_a_secret);
  return g_test_run ();
}
