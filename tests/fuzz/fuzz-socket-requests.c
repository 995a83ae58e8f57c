/* Lines on the socket, and the description of a sandbox in one. */
#include "base/skerry-json.h"
#include "fuzz.h"
#include "sandboxes/spec/skerry-spec-json.h"
#include "service/socket/skerry-api-protocol.h"
#include "service/socket/skerry-line-framer.h"

#include <sqlite3.h>

/* Another reader's verdict. It also decides at each start whether the database is damaged. */
static void
assert_json (const char *text)
{
  static sqlite3_stmt *statement;
  static sqlite3 *database;

  if (database == NULL && sqlite3_open (":memory:", &database) == SQLITE_OK)
    sqlite3_prepare_v2 (database, "SELECT json_valid (?)", -1, &statement, NULL);
  sqlite3_bind_text (statement, 1, text, -1, SQLITE_STATIC);
  if (sqlite3_step (statement) != SQLITE_ROW || sqlite3_column_int (statement, 0) != 1)
    g_error ("Not JSON: %s", text);
  sqlite3_reset (statement);
}

static char *
print_spec (const SkerrySpec *spec)
{
  g_autoptr (JsonObject) object = skerry_spec_to_json (spec);

  return skerry_json_print (object);
}

/* What is accepted must come back from the database the same, and still be accepted. */
static void
check_spec (JsonObject *body)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (SkerrySpec) spec = skerry_spec_from_request (body, &error);

  if (spec == NULL || !skerry_spec_check (spec, &error))
    {
      g_assert_true (g_utf8_validate (error->message, -1, NULL));
      return;
    }

  g_autofree char *stored = print_spec (spec);
  g_autoptr (JsonObject) object = skerry_json_parse_object (stored, -1, NULL);
  g_autoptr (SkerrySpec) read = skerry_spec_from_json (object, &error);

  assert_json (stored);
  g_assert_no_error (error);
  skerry_spec_check (read, &error);
  g_assert_no_error (error);

  g_autofree char *again = print_spec (read);

  g_assert_cmpstr (again, ==, stored);
}

/* A reply echoes the request's id, which can be any value. */
static void
echo (JsonObject *request, GString *account)
{
  g_autoptr (JsonNode) node = skerry_json_object (json_object_ref (request));
  g_autoptr (GString) line = skerry_api_encode (node, FALSE);

  g_assert_true (g_utf8_validate (line->str, -1, NULL));
  g_assert_true (strchr (line->str, '\n') == line->str + line->len - 1);
  assert_json (line->str);
  g_string_append (account, line->str);
}

static void
read_requests (GPtrArray *pieces, GString *account, gconstpointer unused)
{
  SkerryLineFramer framer = { 0 };

  for (guint i = 0; i < pieces->len; i++)
    {
      gsize length;
      const char *input = g_bytes_get_data (pieces->pdata[i], &length);

      while (length > 0)
        {
          g_autoptr (GError) error = NULL;
          g_autoptr (JsonObject) request = skerry_line_framer_next (&framer, &input, &length, &error);

          g_assert_true (request == NULL || error == NULL);
          if (error != NULL)
            g_string_append_printf (account, "refused: %s\n", error->message);
          if (request != NULL)
            echo (request, account);
          if (pieces->len == 1 && skerry_json_get_object (request, "body") != NULL)
            check_spec (skerry_json_get_object (request, "body"));
        }
    }
  skerry_line_framer_clear (&framer);
}

static gboolean
check (const guint8 *data, gsize size)
{
  g_autoptr (GString) account = fuzz_read_every_way (data, size, read_requests, NULL);

  return account->str[0] == '{';
}

#define CREATE(fields) "{\"body\":{\"name\":\"shop\",\"projectMount\":\"/srv/café\"," fields "}}\n"

const FuzzTarget fuzz_socket_requests = {
  "socket-requests",
  check,
  {
      "{\"id\":1,\"method\":\"GET\",\"path\":\"/sandboxes?details=true\"}\r\n\n{\"id\":[1.5e3,null,\"\\u001f\"]}\n",
      "{\"id\":\"\\ud83d\\ude00\\n\",\"stream\":true,\"body\":{\"a\":[[{}]],\"b\":-0.25}}\nnot "
      "JSON\n0{\"a\":[1]}\n\"a\"[]\n",
      "{\"id\":\"\\ud83d\\u0041\"}\n\"\\ud8\"\\ud8d\\ls\"\n{\"id\":\"\\ud8d\\ls\"}\n",
      "{\"id\":[1.5e7777]}\n{\"id\":1.5e300}\n",
      CREATE ("\"runtimes\":[\"go\"],\"packages\":[\"bc\"],\"memory\":\"1.5g\",\"cpus\":2,\"processes\":500"),
      CREATE ("\"providers\":[{\"id\":\"own\",\"baseUrl\":\"http://localhost:1/v1/\",\"models\":[\"m\"]}]"),
      CREATE ("\"hiddenFiles\":{\"./a/.env\":\"A=\"},\"allowedHosts\":[\"*.Example.org:8443\"],\"network\":\"open\""),
      CREATE ("\"permissions\":{\"shell\":\"ask\"},\"gitConfig\":{\"userName\":\" Zoë \",\"autocrlf\":true}"),
  },
};
