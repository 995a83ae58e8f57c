/* Requests and replies as the vendors document them, and what is made of them. */
#include "base/skerry-paths.h"
#include "gateway/budget/skerry-pricing.h"
#include "gateway/skerry-model-failure.h"

#define EVENT(json) "data: " json "\n\n"

/* The examples have ' for ". */
static char *
requote (const char *text)
{
  return g_strdelimit (g_strdup (text), "'", '"');
}

static SkerryUsageReader *
read_reply (SkerryModelApi api, const char *example)
{
  SkerryUsageReader *reader = skerry_usage_reader_new (api);
  g_autofree char *text = requote (example);

  skerry_usage_reader_feed (reader, (guint8 *) text, strlen (text));
  skerry_usage_reader_end (reader);
  return reader;
}

static void
test_usage (void)
{
  static const struct
  {
    SkerryModelApi api;
    SkerryTokenCounts tokens;
    const char *reply;
  } cases[] = {
    { SKERRY_MODEL_API_ANTHROPIC,
      { 10, 20, 30, 40, 0 },
      "event: message_start\r\ndata: {'type':'message_start','message':{'usage':{'input_tokens':10,"
      "'cache_read_input_tokens':20,'cache_creation_input_tokens':30,'output_tokens':1}}}\r\n\r\n: ping\r\n\r\n"
      "data:{'type':'message_delta',\r\ndata: 'usage':{'input_tokens':null,'output_tokens':40}}\r\n\r\n" EVENT (
          "{'type':'message_stop'}") },
    /* Compaction is only among the iterations. */
    { SKERRY_MODEL_API_ANTHROPIC,
      { 1010, 0, 0, 55, 0 },
      "{'usage':{'input_tokens':10,'output_tokens':5,'iterations':[{'type':'compaction','input_tokens':1000,"
      "'output_tokens':50},{'type':'message','input_tokens':10,'output_tokens':5}]}}" },
    /* What the model writes is no figure. */
    { SKERRY_MODEL_API_ANTHROPIC,
      { 10, 0, 0, 5, 0 },
      "{'usage':{'input_tokens':10,'output_tokens':5},'content':[{'input':{'usage':{'input_tokens':1}}}]}" },
    { SKERRY_MODEL_API_CHAT,
      { 60, 30, 10, 5, 15 },
      EVENT ("{'choices':[{'finish_reason':'stop'}],'usage':null}")
          EVENT ("{'choices':[],'usage':{'prompt_tokens':100,'completion_tokens':20,'total_tokens':120,"
                 "'prompt_tokens_details':{'cached_tokens':30,'cache_write_tokens':10},"
                 "'completion_tokens_details':{'reasoning_tokens':15}}}") EVENT ("[DONE]") },
    /* xAI leaves reasoning out of the completion. */
    { SKERRY_MODEL_API_CHAT,
      { 100, 0, 0, 20, 15 },
      "\n\n{'usage':{'prompt_tokens':100,'completion_tokens':20,'total_tokens':135,"
      "'completion_tokens_details':{'reasoning_tokens':15}}}" },
    /* DeepSeek gives the cache twice. */
    { SKERRY_MODEL_API_CHAT,
      { 70, 30, 0, 20, 0 },
      "{'usage':{'prompt_tokens':100,'completion_tokens':20,'prompt_cache_hit_tokens':30,"
      "'prompt_cache_miss_tokens':70,'prompt_tokens_details':{'cached_tokens':30}}}" },
    { SKERRY_MODEL_API_CHAT,
      { 100, 0, 0, 20, 0 },
      EVENT (
          "{'choices':[{'finish_reason':'stop'}],'x_groq':{'usage':{'prompt_tokens':100,'completion_tokens':20}}}") },
    { SKERRY_MODEL_API_RESPONSES,
      { 70, 30, 0, 5, 15 },
      EVENT ("{'type':'response.incomplete','response':{'error':null,'usage':{'input_tokens':100,'output_tokens':20,"
             "'input_tokens_details':{'cached_tokens':30},'output_tokens_details':{'reasoning_tokens':15}}}}") },
    { SKERRY_MODEL_API_GEMINI,
      { 77, 30, 0, 20, 15 },
      "[{'usageMetadata':{'promptTokenCount':100,'candidatesTokenCount':3}},\r\n{'usageMetadata':{"
      "'promptTokenCount':100,'cachedContentTokenCount':30,'candidatesTokenCount':20,'thoughtsTokenCount':15,"
      "'toolUsePromptTokenCount':7,'totalTokenCount':142}}]" },
    { SKERRY_MODEL_API_EMBEDDINGS, { 8 }, "{'data':[{'embedding':[0.1,-2e-3]}],'usage':{'prompt_tokens':8}}" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (SkerryUsageReader) reader = read_reply (cases[i].api, cases[i].reply);
      SkerryReplyFacts facts = skerry_usage_reader_get_facts (reader);

      g_test_message ("%s", cases[i].reply);
      g_assert_true (facts.has_last_count && !facts.has_error);
      g_assert_cmpmem (&facts.tokens, sizeof facts.tokens, &cases[i].tokens, sizeof facts.tokens);
    }
}

static void
test_figures_that_are_not_the_last (void)
{
  static const char *const replies[] = {
    EVENT ("{'choices':[{'delta':{'content':'a'}}],'usage':{'prompt_tokens':9,'completion_tokens':1}}"),
    "{'choices':[{'message':{'content':'a'}}],'usage':{'prompt_tokens':0,'completion_tokens':0}}",
    "{'choices':[{'message':{'content':'a'}}],'usage':{'prompt_tokens':9,'completion_tokens':-5}}",
    "{'usage':{'prompt_tokens':9,'completion_tokens':1",
  };

  for (guint i = 0; i < G_N_ELEMENTS (replies); i++)
    {
      g_autoptr (SkerryUsageReader) reader = read_reply (SKERRY_MODEL_API_CHAT, replies[i]);

      g_assert_false (skerry_usage_reader_get_facts (reader).has_last_count);
    }
}

typedef struct
{
  char *folder;
  SkerryStore *store;
  SkerryAccount *account;
  SkerryRequestReader *reader;
  SkerryOrder order;
} Fixture;

static void
set_up (Fixture *fixture, gconstpointer data)
{
  fixture->folder = g_dir_make_tmp (NULL, NULL);

  g_autofree char *database = g_build_filename (fixture->folder, "db", NULL);
  g_autofree char *usage = g_build_filename (fixture->folder, "usage", NULL);

  fixture->store = skerry_store_open (database, NULL);
  fixture->order.ledger = skerry_ledger_new (fixture->store, skerry_usage_file_open (usage, NULL));
  fixture->order.account = fixture->account = skerry_account_new ("anthropic");
  skerry_ledger_set_price (fixture->order.ledger, &(SkerryUserPrice){ "anthropic", "m", 2e6, 10e6, 0.5e6, 3e6 });
}

static void
tear_down (Fixture *fixture, gconstpointer data)
{
  g_clear_pointer (&fixture->reader, skerry_request_reader_free);
  g_object_unref (fixture->order.ledger);
  skerry_store_close (fixture->store);
  while (g_main_context_iteration (NULL, FALSE))
    continue;
  g_object_unref (fixture->store);
  skerry_account_free (fixture->account);
  skerry_remove_tree (fixture->folder);
  g_free (fixture->folder);
}

static void
place_order (Fixture *fixture, SkerryModelApi api, const char *model, const char *members)
{
  g_autofree char *example = g_strdup_printf ("{'model':'%s',%s}", model, members);
  g_autofree char *text = requote (example);
  g_autoptr (GError) error = NULL;

  g_test_message ("%s", text);
  g_clear_pointer (&fixture->reader, skerry_request_reader_free);
  fixture->reader = skerry_request_reader_new (api, NULL, FALSE);
  skerry_request_reader_feed (fixture->reader, (guint8 *) text, strlen (text));
  skerry_request_reader_end (fixture->reader, &error);
  g_assert_no_error (error);
  fixture->order.request = skerry_request_reader_get_facts (fixture->reader);
}

static void
test_most_output (Fixture *fixture, gconstpointer data)
{
  static const gint64 unlimited = 262144;
  const struct
  {
    SkerryModelApi api;
    gint64 most;
    const char *members;
  } cases[] = {
    { SKERRY_MODEL_API_CHAT, 10, "'max_tokens':10" },
    { SKERRY_MODEL_API_CHAT, 500, "'max_tokens':10,'N':'50'" },
    { SKERRY_MODEL_API_CHAT, 60, "'max_tokens':10,'best_of':3,'prompt':['a','b']" },
    { SKERRY_MODEL_API_CHAT, 9000, "'max_tokens':10,'max_\\u0074okens':9e3,'max_tokens':10" },
    { SKERRY_MODEL_API_CHAT, unlimited, "'max_tokens':10,'max_tokens':null" },
    { SKERRY_MODEL_API_CHAT, unlimited, "'max_tokens':-1" },
    { SKERRY_MODEL_API_CHAT, unlimited, "'maxTokens':10,'max_output_tokens':10,'metadata':{'max_tokens':10}" },
    { SKERRY_MODEL_API_RESPONSES, unlimited, "'max_tokens':10" },
    { SKERRY_MODEL_API_RESPONSES, 10, "'max_output_tokens':10" },
    { SKERRY_MODEL_API_GEMINI, 80, "'generation_config':{'maxOutputTokens':10,'candidate_count':8}" },
    { SKERRY_MODEL_API_GEMINI, unlimited, "'generationConfig/maxOutputTokens':10" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      SkerryUsage most;

      place_order (fixture, cases[i].api, "m", cases[i].members);
      skerry_order_get_stake (&fixture->order, &most);
      g_assert_cmpint (most.tokens.output, ==, cases[i].most);
    }
}

static void
test_most_input (Fixture *fixture, gconstpointer data)
{
  static const struct
  {
    SkerryModelApi api;
    gint64 least;
    gboolean is_open_ended;
    const char *members;
  } cases[] = {
    { SKERRY_MODEL_API_CHAT, 1000, FALSE,
      "'tools':[{'type':'function','function':{'parameters':{'type':'file','file_id':'x'}}}],'models':null" },
    { SKERRY_MODEL_API_GEMINI, 1000, FALSE, "'tools':[{'functionDeclarations':[{'name':'a'}]}]" },
    { SKERRY_MODEL_API_CHAT, 50000, FALSE, "'messages':[{'content':[{'type':'image_url'}]}]" },
    { SKERRY_MODEL_API_ANTHROPIC, 1000000, FALSE, "'messages':[{'content':[{'type':'document'}]}]" },
    { SKERRY_MODEL_API_RESPONSES, 1000000, FALSE, "'previous_response_id':'r'" },
    { SKERRY_MODEL_API_RESPONSES, 1000, FALSE, "'input':[{'id':'whole','content':[]}]" },
    { SKERRY_MODEL_API_RESPONSES, 1000000, FALSE, "'input':[{'id':'stored'}]" },
    { SKERRY_MODEL_API_GEMINI, 1000000, FALSE, "'cached_content':'c'" },
    { SKERRY_MODEL_API_GEMINI, 1000000, FALSE, "'contents':[{'parts':[{'fileData':{'fileUri':'u'}}]}]" },
    { SKERRY_MODEL_API_GEMINI, 1000000, TRUE, "'tools':{'googleSearch':{}}" },
    { SKERRY_MODEL_API_ANTHROPIC, 1000000, TRUE, "'tools':[{'type':'web_search_20250305'}]" },
    { SKERRY_MODEL_API_ANTHROPIC, 1000000, TRUE, "'context_management':{'edits':[{'type':'compact_20260112'}]}" },
    { SKERRY_MODEL_API_RESPONSES, 1000000, TRUE, "'prompt':{'id':'p'}" },
    { SKERRY_MODEL_API_CHAT, 1000000, TRUE, "'models':['dear']" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      SkerryUsage most;

      place_order (fixture, cases[i].api, "m", cases[i].members);

      SkerryStake stake = skerry_order_get_stake (&fixture->order, &most);

      g_assert_cmpint (most.tokens.input, >=, cases[i].least);
      g_assert_cmpint (most.tokens.input, <, cases[i].least * 10);
      g_assert_cmpint (!isfinite (stake.amounts[SKERRY_UNIT_DOLLARS]), ==, cases[i].is_open_ended);
      g_assert_true (isfinite (most.dollars));
    }
}

static void
test_fetching (Fixture *fixture, gconstpointer data)
{
  static const struct
  {
    gboolean fetches;
    const char *members;
  } cases[] = {
    { TRUE, "'messages':[{'content':[{'image_url':{'url':' HTTP://a.test'}}]}]" },
    { TRUE, "'messages':[{'content':[{'file':{'file_data':'https://a.test/b.pdf'}}]}]" },
    { TRUE, "'messages':[{'content':[{'content':[{'source':{'content':[{'source':{'url':'https://a.test'}}]}}]}]}]" },
    { TRUE, "'prompt':{'variables':{'input':{'file_url':'https://a.test'}}}" },
    { TRUE, "'generateContentRequest':{'contents':[{'parts':[{'file_data':{'file_uri':'https://a.test'}}]}]}" },
    { TRUE, "'mcp_servers':[{}]" },
    { TRUE, "'tools':[{'type':'mcp'}]" },
    { TRUE, "'tools':[{'type':'web_fetch_20250910'}]" },
    { TRUE, "'tools':[{'urlContext':{}}]" },
    { TRUE, "'tools':[{'type':'shell','environment':{'network_policy':{}}}]" },
    { FALSE, "'mcp_servers':[],'tools':[{'type':'web_search'},{'type':'function','name':'web_fetch'}]" },
    { FALSE, "'tools':[{'input_schema':{'properties':{'server_url':{'type':'string'}}}}]" },
    { FALSE, "'messages':[{'content':[{'text':'https://a.test','citations':[{'url':'https://a.test'}]}]}]" },
    { FALSE, "'messages':[{'content':[{'input':{'image_url':'https://a.test'}}]}]" },
    { FALSE, "'contents':[{'parts':[{'functionCall':{'args':{'source':{'url':'https://a.test'}}}}]}]" },
    { FALSE, "'input':[{'content':[{'image_url':'data:image/png;base64,AA'},{'file_data':'/9j/AA=='}]}]" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      place_order (fixture, SKERRY_MODEL_API_CHAT, "m", cases[i].members);
      g_assert_cmpint (fixture->order.request->would_fetch, ==, cases[i].fetches);
    }
}

static SkerryUsage
charge (Fixture *fixture, const char *reply)
{
  g_autoptr (SkerryUsageReader) reader = read_reply (fixture->order.request->api, reply);
  SkerryReplyFacts facts = skerry_usage_reader_get_facts (reader);

  return skerry_order_get_usage (&fixture->order, &facts, &(SkerryCut){ 0 });
}

static void
test_cost (Fixture *fixture, gconstpointer data)
{
  const char *own_model = skerry_account_get_default_model (fixture->account);
  g_autofree char *from_alias =
      g_strdup_printf ("{'model':'%s','usage':{'input_tokens':9,'output_tokens':9}}", own_model);
  SkerryUsage usage;

  place_order (fixture, SKERRY_MODEL_API_ANTHROPIC, "m", "'max_tokens':9");
  usage = charge (fixture, "{'usage':{'input_tokens':1,'output_tokens':10,'cache_read_input_tokens':100,"
                           "'cache_creation_input_tokens':3000,'cache_creation':{'ephemeral_1h_input_tokens':1000},"
                           "'server_tool_use':{'web_search_requests':3}}}");
  g_assert_cmpfloat_with_epsilon (usage.dollars, 2 + 100 + 50 + 2000 * 3 + 1000 * 4 + 0.03, 1e-9);

  /* A name that the catalogue lacks may be another for a model that it has. */
  place_order (fixture, SKERRY_MODEL_API_ANTHROPIC, "alias", "'max_tokens':9");
  g_assert_cmpfloat (skerry_order_get_stake (&fixture->order, &usage).amounts[SKERRY_UNIT_DOLLARS], >, 0);
  usage = charge (fixture, from_alias);
  g_assert_true (usage.dollars > 0 && usage.unpriced_tokens == 0 && usage.limited_tokens == 0);

  g_autoptr (SkerryAccount) router = skerry_account_new ("openrouter");

  fixture->order.account = router;
  place_order (fixture, SKERRY_MODEL_API_CHAT, "m", "'max_tokens':9");
  usage = charge (fixture, "{'usage':{'prompt_tokens':1,'completion_tokens':1,'cost':0.5,'is_byok':true,"
                           "'cost_details':{'upstream_inference_cost':10}}}");
  g_assert_cmpfloat_with_epsilon (usage.dollars, 10.5, 1e-9);
}

static void
test_apis (void)
{
  static const struct
  {
    const char *method;
    const char *target;
    SkerryModelApi api;
  } cases[] = {
    { "POST", "/v1/messages?beta=true", SKERRY_MODEL_API_ANTHROPIC },
    { "POST", "/openai/chat/%63ompletions", SKERRY_MODEL_API_CHAT },
    { "POST", "/models/m%3AgenerateContent", SKERRY_MODEL_API_GEMINI },
    { "POST", "/models/m:countTokens", SKERRY_MODEL_API_FREE },
    { "GET", "/models/llama3:8b", SKERRY_MODEL_API_FREE },
    { "GET", "/models/m:generateContent", SKERRY_MODEL_API_OTHER },
    { "GET", "/models?pageSize=9", SKERRY_MODEL_API_FREE },
    { "GET", "/models/m:predict?%24httpMethod=POST", SKERRY_MODEL_API_OTHER },
    { "POST", "/messages/batches", SKERRY_MODEL_API_OTHER },
    { "POST", "/threads/t/messages", SKERRY_MODEL_API_OTHER },
    { "POST", "/models/m:batchGenerateContent", SKERRY_MODEL_API_OTHER },
    { "POST", "/models/m:predictLongRunning", SKERRY_MODEL_API_OTHER },
    { "POST", "/models/m:generateContent?alt=proto", SKERRY_MODEL_API_OTHER },
    { "POST", "/cachedContents", SKERRY_MODEL_API_OTHER },
    { "GET", "/responses/r", SKERRY_MODEL_API_OTHER },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *model = NULL;
      gboolean streams;

      g_test_message ("%s", cases[i].target);
      g_assert_cmpint (skerry_model_api_find (cases[i].method, cases[i].target, &model, &streams), ==, cases[i].api);
    }
}

static void
test_retry_times (void)
{
  static const gint64 now = (gint64) 1800000000 * G_USEC_PER_SEC; /* 2027-01-15 08:00:00 UTC */
  static const struct
  {
    double seconds;
    const char *fields;
    const char *body;
  } cases[] = {
    { 20, "Retry-After: 20\n" },
    { 0.25, "Retry-After: 1\nretry-after-ms: 250\n" },
    { 60, "Retry-After: Fri, 15 Jan 2027 08:01:00 GMT\n" },
    { 361.5, "x-ratelimit-reset-requests: 1s\nx-ratelimit-reset-tokens: 6m1.5s\nx-ratelimit-remaining-tokens: 0\n" },
    { 30, "anthropic-ratelimit-tokens-reset: 2027-01-15T08:00:30Z\n" },
    { 5, "X-RateLimit-Reset: 1800000005000\n" },
    { 37, "", "[{'error':{'details':[{},{'retryDelay':'37s'}]}}]" },
    { -1, "Retry-After: soon\n", "{'error':{'details':7}}" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *text = g_strconcat ("HTTP/1.1 429 No\n", cases[i].fields, "\n", NULL);
      g_autofree char *body = requote (cases[i].body ?: "");
      g_autoptr (SkerryHttpHead) head = skerry_http_head_parse_response ((guint8 *) text, strlen (text));
      SkerryModelResult result = { .status = 429, .retry_time = skerry_model_failure_get_retry_time (head, now) };

      skerry_model_failure_classify (&result, body, now);
      g_assert_cmpint (result.outcome, ==, SKERRY_MODEL_RATE_LIMITED);
      g_assert_cmpint (result.retry_time, ==, cases[i].seconds < 0 ? 0 : now + (gint64) (cases[i].seconds * 1e6));
    }
}

static void
test_errors_in_streams (void)
{
  static const struct
  {
    SkerryModelOutcome outcome;
    guint status;
    double seconds;
    const char *reply;
  } cases[] = {
    { SKERRY_MODEL_RATE_LIMITED, 429, 61.5,
      EVENT ("{'type':'response.failed','response':{'error':{'code':'rate_limit_exceeded',"
             "'message':'Limit 30000. Please try again in 1m1.5s. Visit'}}}") },
    { SKERRY_MODEL_RATE_LIMITED, 429, 9,
      EVENT ("{'code':'too_many_requests','message':'Please retry after 9 seconds.','type':'error'}") },
    { SKERRY_MODEL_RATE_LIMITED, 429, 37, "[{},{'error':{'code':429,'details':[{'retryDelay':'37s'}]}}]" },
    { SKERRY_MODEL_RATE_LIMITED, 429, 0, EVENT ("{'type':'error','error':{'type':'rate_limit_error'}}") },
    { SKERRY_MODEL_REFUSED, 529, 0, EVENT ("{'type':'error','error':{'type':'overloaded_error'}}") },
    { SKERRY_MODEL_OUT_OF_CREDIT, 200, 0, EVENT ("{'error':{'code':'insufficient_quota'}}") },
    { SKERRY_MODEL_REFUSED, 200, 0, EVENT ("{'code':429}") EVENT ("{'error':'The prompt has 429 images'}") },
  };
  g_autoptr (SkerryUsageReader) unfinished = skerry_usage_reader_new (SKERRY_MODEL_API_CHAT);
  const char *beginning = "data: {\"error\":{\"code\":429,";
  const gint64 now = G_TIME_SPAN_DAY;

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (SkerryUsageReader) reader = skerry_usage_reader_new (SKERRY_MODEL_API_CHAT);
      g_autofree char *text = requote (cases[i].reply);
      SkerryModelResult result = { .status = 200 };

      g_test_message ("%s", text);
      skerry_usage_reader_feed (reader, (guint8 *) text, strlen (text));
      skerry_model_failure_classify_in_stream (&result, skerry_usage_reader_get_facts (reader).error, now);
      g_assert_cmpint (result.outcome, ==, cases[i].outcome);
      g_assert_cmpuint (result.status, ==, cases[i].status);
      g_assert_cmpint (result.retry_time, ==, cases[i].seconds > 0 ? now + (gint64) (cases[i].seconds * 1e6) : 0);
    }
  skerry_usage_reader_feed (unfinished, (const guint8 *) beginning, strlen (beginning));
  g_assert_null (skerry_usage_reader_get_facts (unfinished).error);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/budget/usage", test_usage);
  g_test_add_func ("/budget/figures-that-are-not-the-last", test_figures_that_are_not_the_last);
  g_test_add_func ("/budget/apis", test_apis);
  g_test_add_func ("/budget/retry-times", test_retry_times);
  g_test_add_func ("/budget/errors-in-streams", test_errors_in_streams);
  g_test_add ("/budget/most-output", Fixture, NULL, set_up, test_most_output, tear_down);
  g_test_add ("/budget/most-input", Fixture, NULL, set_up, test_most_input, tear_down);
  g_test_add ("/budget/fetching", Fixture, NULL, set_up, test_fetching, tear_down);
  g_test_add ("/budget/cost", Fixture, NULL, set_up, test_cost, tear_down);
  return g_test_run ();
}
