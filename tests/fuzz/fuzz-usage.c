/* The meter's readers: of usage in a provider's reply, and of what bears on the cost in a request. */
#include "base/skerry-json.h"
#include "fuzz.h"
#include "gateway/budget/skerry-request-reader.h"
#include "gateway/budget/skerry-usage-chunk.h"
#include "gateway/budget/skerry-usage-reader.h"
#include "gateway/skerry-model-failure.h"

#include <math.h>

static void
read_reply (GPtrArray *pieces, GString *account, gconstpointer api)
{
  g_autoptr (SkerryUsageReader) reader = skerry_usage_reader_new (GPOINTER_TO_INT (api));

  for (guint i = 0; i < pieces->len; i++)
    skerry_usage_reader_feed (reader, g_bytes_get_data (pieces->pdata[i], NULL), g_bytes_get_size (pieces->pdata[i]));
  skerry_usage_reader_end (reader);

  SkerryReplyFacts facts = skerry_usage_reader_get_facts (reader);
  gint64 counts[] = { facts.tokens.input,     facts.tokens.cache_read, facts.tokens.cache_write, facts.tokens.output,
                      facts.tokens.reasoning, facts.long_cache_write,  facts.text_size };

  g_assert_true (isfinite (facts.cost) && isfinite (facts.fees) && facts.fees >= 0);
  g_assert_cmpint (facts.long_cache_write, <=, facts.tokens.cache_write);
  g_string_append_printf (account, "%d %d %d %g %g %s %s", facts.has_input_count, facts.has_last_count, facts.state,
                          facts.cost, facts.fees, facts.model, facts.mode);
  g_string_append (account, facts.error ?: "");
  for (guint i = 0; i < G_N_ELEMENTS (counts); i++)
    {
      g_assert_cmpint (counts[i], >=, 0);
      g_string_append_printf (account, " %" G_GINT64_FORMAT, counts[i]);
    }
}

static void
filter_reply (GPtrArray *pieces, GString *account, gconstpointer user_data)
{
  g_autoptr (SkerryUsageChunkFilter) filter = skerry_usage_chunk_filter_new ();

  for (guint i = 0; i < pieces->len; i++)
    {
      gsize length;
      const guint8 *data = g_bytes_get_data (pieces->pdata[i], &length);

      skerry_usage_chunk_filter_run (filter, &data, &length, i + 1 == pieces->len);
      g_string_append_len (account, (const char *) data, (gssize) length);
    }
}

static void
check_as_failure (const char *text)
{
  g_autoptr (SkerryHttpHead) response = skerry_http_head_new_response (429);
  SkerryModelResult result = { .status = 429 };

  skerry_http_head_add (response, "Retry-After", text);
  result.retry_time = skerry_model_failure_get_retry_time (response, G_TIME_SPAN_DAY);
  skerry_model_failure_classify (&result, text, G_TIME_SPAN_DAY);
  skerry_model_failure_classify_in_stream (&result, text, G_TIME_SPAN_DAY);
  g_assert_true (result.retry_time == 0 || result.retry_time >= G_TIME_SPAN_DAY);
}

static gboolean
check_reply (const guint8 *data, gsize size)
{
  g_autoptr (GString) anthropic =
      fuzz_read_every_way (data, size, read_reply, GINT_TO_POINTER (SKERRY_MODEL_API_ANTHROPIC));
  g_autoptr (GString) gemini = fuzz_read_every_way (data, size, read_reply, GINT_TO_POINTER (SKERRY_MODEL_API_GEMINI));
  g_autoptr (GString) chat = fuzz_read_every_way (data, size, read_reply, GINT_TO_POINTER (SKERRY_MODEL_API_CHAT));
  g_autoptr (GString) filtered = fuzz_read_every_way (data, size, filter_reply, NULL);
  g_autofree char *text = g_strndup (size > 0 ? (const char *) data : "", size);

  if (strlen (text) == size && strstr (text, "prompt_tokens") == NULL)
    g_assert_cmpstr (filtered->str, ==, text);
  check_as_failure (text);
  return chat->str[0] == '1';
}

#define TEXT_64 "Sixty-four bytes \\\"of text\\\\\\\\\\\", with \\u00e9scapes in them.\\n\\\\"
#define LONG_TEXT "\"" TEXT_64 TEXT_64 TEXT_64 TEXT_64 TEXT_64 TEXT_64 TEXT_64 "\""

const FuzzTarget fuzz_usage = {
  "usage",
  check_reply,
  {
      "event: a^0d^0adata: {\"type\":\"message_start\",\"message\":{\"model\":\"m\",\"usage\":{\"input_tokens\":10,"
      "\"cache_creation_input_tokens\":3,\"cache_creation\":{\"ephemeral_1h_input_tokens\":2}}}}^0d^0a^0d^0a"
      "data: {\"usage\":{\"output_tokens\":4,\"iterations\":[{\"input_tokens\":1e3}]}}\n\ndata: "
      "{\"type\":\"message_stop\"}",
      "data: {\"choices\":[{\"delta\":{\"content\":" LONG_TEXT "},\"finish_reason\":\"stop\"}]}\n\n: note\n"
      "data: {\"choices\":[],\"usage\":{\"prompt_tokens\":9,\"completion_tokens\":2,\"cost\":0.5}}\n\ndata: [DONE]\n\n",
      "data: {\"type\":\"response.completed\",\"response\":{\"output\":[{\"type\":\"web_search_call\"}],\ndata: "
      "\"usage\":{\"input_tokens\":9,\"input_tokens_details\":{\"cached_tokens\":3},\"output_tokens\":2}}}\n\n",
      "[{\"usageMetadata\":{\"promptTokenCount\":9,\"thoughtsTokenCount\":5,\"totalTokenCount\":20}},\n"
      "{\"a\":[[[[[[[[[{\"b\":null}]]]]]]]]]}]",
      "{\"usage\":{\"prompt_tokens\":9},\"error\":{\"details\":[{\"retryDelay\":\"6m1.5s\"}]}}",
      "6m1.5s",
  },
};

/* Writes the body as it would be sent, or nothing if it is refused. */
static void
read_request (GPtrArray *pieces, GString *account, gconstpointer user_data)
{
  g_autoptr (SkerryRequestReader) reader = skerry_request_reader_new (SKERRY_MODEL_API_CHAT, NULL, FALSE);
  const SkerryRequestFacts *facts = skerry_request_reader_get_facts (reader);
  g_autoptr (GByteArray) body = g_byte_array_new ();

  for (guint i = 0; i < pieces->len; i++)
    {
      gsize length;
      const guint8 *data = g_bytes_get_data (pieces->pdata[i], &length);

      skerry_request_reader_feed (reader, data, length);
      g_byte_array_append (body, data, length);
    }

  gboolean is_taken = skerry_request_reader_end (reader, NULL);

  skerry_request_reader_ask_for_usage (reader, body);
  g_assert_true (g_utf8_validate (facts->model, -1, NULL));
  g_assert_true (facts->n_replies >= 1 && facts->max_output >= 0 && facts->media_size <= facts->size);
  if (is_taken)
    {
      g_string_append_printf (account, "%s\n%" G_GINT64_FORMAT "\n", facts->model, facts->max_output);
      g_string_append_len (account, (const char *) body->data, body->len);
    }
}

/* What another parser finds in a request that was taken is what the meter found. */
static gboolean
check_request (const guint8 *data, gsize size)
{
  g_autoptr (GString) account = fuzz_read_every_way (data, size, read_request, NULL);
  g_autoptr (JsonObject) before = skerry_json_parse_object (size > 0 ? (const char *) data : "", (gssize) size, NULL);

  if (account->len == 0 || before == NULL || strstr (account->str, "\\u0000") != NULL)
    return FALSE;

  g_auto (GStrv) found = g_strsplit (account->str, "\n", 3);
  g_autoptr (JsonObject) sent = skerry_json_parse_object (found[2], -1, NULL);
  JsonNode *usage = skerry_json_get (skerry_json_get_object (sent, "stream_options"), "include_usage");
  gint64 most = g_ascii_strtoll (found[1], NULL, 10);

  g_assert_nonnull (sent);
  if (g_str_is_ascii (found[0]))
    g_assert_cmpstr (skerry_json_get_string (sent, "model"), ==, found[0]);
  g_assert_true (most == 0 || most >= MIN (skerry_json_get_int (sent, "max_tokens", 0), 100000000));
  if (skerry_json_get_boolean (sent, "stream", FALSE) && skerry_json_get_array (sent, "stream_options") == NULL)
    g_assert_true (!JSON_NODE_HOLDS_VALUE (usage) || json_node_get_boolean (usage));
  return TRUE;
}

const FuzzTarget fuzz_request_costs = {
  "request-costs",
  check_request,
  {
      "{\"model\":\"m\",\"stream\":true,\"max_tokens\":10,\"messages\":[{\"content\":" LONG_TEXT "}]}",
      "{\"stream_options\":{\"include_usage\":false},\"stream\":true,\"mod\\u0065l\":\"a/b\",\"n\":3}",
      "{\"model\":\"m\",\"stream\":true,\"stream_options\":{\"x\":[1]},\"tools\":[{\"type\":\"function\"}]}",
      " {\"model\":\"m\",\"stream\":true,\"stream_options\":null,\"input\":[{\"data\":\"AAAA\",\"ttl\":\"1h\"}]} ",
  },
};
