/* Hiding a secret in the body of a request to a model. The input is the secret, a bar and the body. */
#include "base/skerry-json.h"
#include "fuzz.h"
#include "gateway/skerry-model-request.h"

typedef struct
{
  SkerrySecrets *secrets;
  SkerryJsonRule rule;
} Setup;

static void
mask (GPtrArray *pieces, GString *account, gconstpointer user_data)
{
  const Setup *setup = user_data;
  g_autoptr (SkerryJsonMasker) masker = skerry_json_masker_new (setup->secrets, setup->rule);

  for (guint i = 0; i < pieces->len; i++)
    {
      gsize length;
      const guint8 *data = g_bytes_get_data (pieces->pdata[i], &length);

      skerry_json_masker_filter (masker, &data, &length, i + 1 == pieces->len);
      g_string_append_len (account, (const char *) data, (gssize) length);
    }
}

/* Both have the same members, lengths and numbers. With @secrets, each string is also its original, masked. */
static void
assert_same_shape (JsonNode *before, JsonNode *after, SkerrySecrets *secrets)
{
  JsonObject *object = skerry_json_as_object (before);
  JsonArray *array = skerry_json_as_array (before);
  const char *text = skerry_json_as_string (before);
  g_autoptr (GList) members = object != NULL ? json_object_get_members (object) : NULL;

  g_assert_nonnull (after);
  g_assert_cmpint (json_node_get_value_type (before), ==, json_node_get_value_type (after));
  g_assert_cmpuint (skerry_json_length (array), ==, skerry_json_length (skerry_json_as_array (after)));
  for (GList *member = members; member != NULL; member = member->next)
    assert_same_shape (json_object_get_member (object, member->data),
                       json_object_get_member (json_node_get_object (after), member->data), secrets);
  for (guint i = 0; i < skerry_json_length (array); i++)
    assert_same_shape (json_array_get_element (array, i), json_array_get_element (json_node_get_array (after), i),
                       secrets);

  if (text == NULL && JSON_NODE_HOLDS_VALUE (before))
    g_assert_true (json_node_equal (before, after));
  if (text != NULL && secrets != NULL)
    {
      g_autofree char *expected = skerry_secrets_mask_text (secrets, text);

      g_assert_cmpstr (skerry_json_as_string (after), ==, expected);
    }
}

/* JsonParser takes more than JSON, so only what it prints itself is known to be JSON. */
static void
check_document (JsonNode *document, const Setup *setup)
{
  g_autofree char *text = json_to_string (document, FALSE);
  g_autoptr (JsonNode) before = skerry_json_parse (text, -1, NULL);
  g_autoptr (GString) masked = fuzz_read_every_way ((guint8 *) text, strlen (text), mask, setup);
  g_autoptr (JsonNode) after = skerry_json_parse (masked->str, (gssize) masked->len, NULL);

  if (before != NULL)
    assert_same_shape (before, after, setup->rule == NULL ? setup->secrets : NULL);
}

static gboolean
check (const guint8 *data, gsize size)
{
  const guint8 *bar = size > 0 ? memchr (data, '|', size) : NULL;

  if (bar == NULL)
    return FALSE;

  g_autoptr (GBytes) value = g_bytes_new (data, bar - data);
  g_autoptr (SkerrySecrets) all = skerry_secrets_new ();
  const guint8 *body = bar + 1;
  gsize length = data + size - body;

  skerry_secrets_add (all, "S", value);

  g_autoptr (SkerrySecrets) secrets = skerry_secrets_new_for_conversation (all);
  Setup for_model = { secrets, skerry_model_request_get_role };
  g_autoptr (GString) masked = fuzz_read_every_way (body, length, mask, &for_model);
  g_autoptr (JsonNode) document = skerry_json_parse ((const char *) body, (gssize) length, NULL);

  if (skerry_json_as_object (document) == NULL && skerry_json_as_array (document) == NULL)
    return FALSE;
  check_document (document, &for_model);
  check_document (document, &(Setup){ secrets, NULL });
  return TRUE;
}

const FuzzTarget fuzz_model_requests = {
  "model-requests",
  check,
  {
      "hunter2|{\"model\":\"hunter2\",\"messages\":[{\"role\":\"tool\",\"content\":\"is hun\\u0074er2\\n\"}]}",
      "a\"b\\c^c3^a9|{\"input\":[\"a\\\"b\\\\c\\u00e9 \\ud83d\\ude42 \\ud83d\",true,null,-1.5e3]}",
      "3000|{\"max_tokens\":3000,\"arguments\":\"{\\\"timeout\\\":3000,\\\"command\\\":\\\"serve 3000\\\"}\"}",
      "abcd|{\"url\":\"data:;base64^c2,abcd\"}",
      "\":\"a|{\"a\":\"a\",\"url\":\"data:image/png;base64,AAAA\",\"b\":{\"type\":\"text\",\"data\":\"\\\":\\\"a\"}}",
  },
};
