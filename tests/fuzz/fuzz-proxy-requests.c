/* HTTP as the proxy reads it from a browser, and the gateway from a sandbox. */
#include "fuzz.h"
#include "gateway/guard/skerry-host-pattern.h"
#include "net/http/skerry-http-body.h"
#include "service/proxy/skerry-virtual-host.h"

/* A host has one spelling, or a rule could be dodged with another. */
static void
check_host (const char *authority)
{
  guint16 port = 0, port_again = 0;
  g_autofree char *host = skerry_host_parse (authority, &port);
  g_autofree char *pattern = skerry_host_pattern_parse (authority, NULL);

  if (host != NULL)
    {
      g_autofree char *formatted = skerry_host_format (host, port);
      g_autofree char *again = skerry_host_parse (formatted, &port_again);

      g_assert_cmpstr (again, ==, host);
      g_assert_cmpuint (port_again, ==, port);
      g_assert_cmpuint (skerry_host_pattern_match (formatted, host, port ?: SKERRY_HTTPS_PORT), >, 0);
    }
  if (pattern != NULL)
    {
      g_autofree char *again = skerry_host_pattern_parse (pattern, NULL);

      g_assert_cmpstr (again, ==, pattern);
    }
}

static void
check_virtual_host (const SkerryHttpHead *request)
{
  g_auto (SkerryVirtualHost) parsed = { 0 };
  const char *host = skerry_http_head_get (request, "Host");
  const char *origin = skerry_http_head_get (request, "Origin");

  check_host (request->target);
  check_host (host ?: "");
  if (skerry_virtual_host_parse (&parsed, request, NULL) && origin != NULL)
    g_assert_cmpint (g_ascii_strcasecmp (origin + strlen ("http://"), host), ==, 0);
}

static SkerryHttpHead *
parse_head (const guint8 *data, gsize length)
{
  return skerry_http_head_parse_request (data, length) ?: skerry_http_head_parse_response (data, length);
}

/* What is passed on must read as the same message, and end where it did. */
static void
pass_on (const SkerryHttpHead *head, GString *account)
{
  g_autoptr (GString) printed = skerry_http_head_print (head);
  g_autoptr (SkerryHttpHead) read = parse_head ((guint8 *) printed->str, printed->len);

  g_assert_nonnull (read);

  g_autoptr (GString) again = skerry_http_head_print (read);

  g_assert_cmpuint (skerry_http_head_measure ((guint8 *) printed->str, printed->len, &(gsize){ 0 }), ==, printed->len);
  g_assert_cmpstr (again->str, ==, printed->str);
  g_assert_cmpuint (read->fields->len, ==, head->fields->len);
  g_string_append (account, printed->str);
}

/* Consumes a head or some of a body. FALSE if more has to come first. */
static gboolean
advance (GByteArray *waiting, gsize *searched, SkerryHttpBody *body, GString *account, gboolean thorough)
{
  const guint8 *input = waiting->data;
  gsize length = waiting->len;

  if (body->state == SKERRY_HTTP_BODY_DONE)
    {
      gsize size = skerry_http_head_measure (input, length, searched);

      if (size == 0)
        return FALSE;

      g_autoptr (SkerryHttpHead) head = parse_head (input, size);

      *body = head != NULL ? skerry_http_body_for (head) : (SkerryHttpBody){ SKERRY_HTTP_BODY_INVALID };
      if (head != NULL)
        pass_on (head, account);
      if (head != NULL && head->method != NULL && thorough)
        check_virtual_host (head);
      length -= size;
    }
  else
    {
      gsize count = skerry_http_body_next (body, &input, &length);

      g_string_append_len (account, (const char *) input - count, (gssize) count);
    }
  g_byte_array_remove_range (waiting, 0, waiting->len - length);
  return TRUE;
}

static void
read_messages (GPtrArray *pieces, GString *account, gconstpointer unused)
{
  g_autoptr (GByteArray) waiting = g_byte_array_new ();
  SkerryHttpBody body = { 0 };
  gsize searched = 0;

  for (guint i = 0; i < pieces->len; i++)
    {
      g_byte_array_append (waiting, g_bytes_get_data (pieces->pdata[i], NULL), g_bytes_get_size (pieces->pdata[i]));
      while (waiting->len > 0 && body.state != SKERRY_HTTP_BODY_INVALID &&
             advance (waiting, &searched, &body, account, pieces->len == 1))
        continue;
    }
  g_string_append_printf (account, "(%d)", body.state);
}

static gboolean
check (const guint8 *data, gsize size)
{
  g_autoptr (GString) account = fuzz_read_every_way (data, size, read_messages, NULL);

  return account->str[0] != '(';
}

const FuzzTarget fuzz_proxy_requests = {
  "proxy-requests",
  check,
  {
      "GET /a?b HTTP/1.1\r\nHost: 3000.shop.localhost:4096\r\nOrigin: http://3000.shop.localhost:4096\r\n\r\n",
      "POST http://example.org/ HTTP/1.0\nHost: [::1]:80\nContent-Length: 2\n\nhiGET / HTTP/1.1\nHost: 127.0.0.1\n\n",
      "PUT / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n2;a=b\r\nhi\r\nA\r\n0123456789\r\n0\r\nX: y\r\n\r\n",
      "CONNECT Bücher.Example.:443 HTTP/1.1\r\nHost: *.xn--bcher-kva.example\r\n\r\n",
      "HTTP/1.1 200 OK\r\nConnection: close\r\n\r\nuntil the end",
  },
};
