/* The HTTP parsers and the mask, on seeded random input. */

#include "base/skerry-masker.h"
#include "net/http/skerry-http-body.h"

#include <string.h>

static SkerryHttpHead *
parse (const char *text, gsize length)
{
  return skerry_http_head_parse_request ((const guint8 *) text, length);
}

static GString *
random_text (GRand *random, const char *letters, int longest)
{
  GString *text = g_string_new (NULL);

  for (int i = g_rand_int_range (random, 1, longest + 1); i > 0; i--)
    g_string_append_c (text, letters[g_rand_int_range (random, 0, (int) strlen (letters))]);
  return text;
}

static void
damage (GString *text, GRand *random)
{
  static const char bytes[] = " \t\r\n:;,\"\0\177\377a0-";

  for (int i = g_rand_int_range (random, 1, 4); i > 0; i--)
    text->str[g_rand_int_range (random, 0, (int) text->len)] = bytes[g_rand_int_range (random, 0, sizeof bytes - 1)];
}

static void
test_ambiguous_heads (void)
{
  static const char *const fields[] = {
    "A : b",
    "A: b\r\n c",
    "A: b\rC: d",
    ": b",
    "Content-Length: +1",
    "Content-Length: 1, 1",
    "Content-Length: 1\r\ncontent-length: 1",
    "Content-Length: 99999999999999999999",
    "Content-Length: 1\r\nTransfer-Encoding: chunked",
    "Transfer-Encoding: gzip, chunked",
  };

  for (guint i = 0; i < G_N_ELEMENTS (fields); i++)
    {
      g_autofree char *text = g_strconcat ("POST / HTTP/1.1\r\n", fields[i], "\r\n\r\n", NULL);
      g_autoptr (SkerryHttpHead) head = parse (text, strlen (text));

      if (head != NULL && skerry_http_body_for (head).state != SKERRY_HTTP_BODY_INVALID)
        g_error ("Accepted %s", fields[i]);
    }
}

/* Whatever is accepted prints as a head that means the same and ends where it should. */
static void
test_damaged_heads (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (6);
  guint accepted = 0;

  for (guint round = 0; round < 20000; round++)
    {
      gboolean is_request = round % 2 == 0;
      SkerryHttpHead *(*reader) (const guint8 *, gsize) =
          is_request ? skerry_http_head_parse_request : skerry_http_head_parse_response;
      g_autoptr (GString) text = g_string_new (is_request ? "POST /a?b HTTP/1.1" : "HTTP/1.1 200 OK");

      g_string_append (text, "\r\nHost: a.test\r\nConnection: keep-alive, close\r\nContent-Length: 12\r\n\r\n");
      damage (text, random);

      gsize length = skerry_http_head_measure ((guint8 *) text->str, text->len, &(gsize){ 0 });
      g_autoptr (SkerryHttpHead) head = reader ((guint8 *) text->str, length);
      if (head == NULL)
        continue;

      g_autoptr (GString) printed = skerry_http_head_print (head);
      g_autoptr (SkerryHttpHead) again = reader ((guint8 *) printed->str, printed->len);
      g_autoptr (GString) reprinted = skerry_http_head_print (again);
      gsize searched = 0;

      for (gsize i = 0; i < printed->len; i++)
        g_assert_cmpuint (skerry_http_head_measure ((guint8 *) printed->str, i, &searched), ==, 0);
      g_assert_cmpuint (skerry_http_head_measure ((guint8 *) printed->str, printed->len, &searched), ==, printed->len);
      g_assert_cmpstr (reprinted->str, ==, printed->str);
      g_assert_cmpint (skerry_http_head_lists (again, "connection", "close"), ==,
                       skerry_http_head_lists (head, "Connection", "CLOSE"));
      accepted++;
    }
  g_assert_cmpuint (accepted, >, 1000);
}

/* The content, then the state and how much input was left. */
static GString *
decode (const GString *text, GRand *cutter)
{
  SkerryHttpBody body = { SKERRY_HTTP_BODY_CHUNK_SIZE, .chunked = TRUE };
  GString *content = g_string_new (NULL);
  const guint8 *input = (guint8 *) text->str;
  const guint8 *end = input + text->len;

  while (input < end && body.state > SKERRY_HTTP_BODY_INVALID)
    {
      gsize length = cutter != NULL ? g_rand_int_range (cutter, 0, 9) : G_MAXINT;
      gsize count;

      length = MIN (length, (gsize) (end - input));
      while ((count = skerry_http_body_next (&body, &input, &length)) > 0)
        g_string_append_len (content, (const char *) input - count, (gssize) count);
    }
  g_string_append_printf (content, " %d %td", body.state, end - input);
  return content;
}

static void
test_chunks (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (7);

  for (guint round = 0; round < 5000; round++)
    {
      g_autoptr (GString) text = g_string_new (NULL);
      g_autoptr (GString) expected = g_string_new (NULL);

      for (guint i = 0; i < round % 4; i++)
        {
          g_autoptr (GString) chunk = random_text (random, "0a\r\n", 40);

          g_string_append_printf (text, "%zX%s\r\n%s\r\n", chunk->len, i == 1 ? ";a=b" : "", chunk->str);
          g_string_append (expected, chunk->str);
        }
      g_string_append_printf (text, "0\r\n%s\r\nNEXT", round % 3 == 0 ? "Sum: 1\r\n" : "");
      g_string_append_printf (expected, " %d 4", SKERRY_HTTP_BODY_DONE);

      g_autoptr (GString) intact = decode (text, random);
      g_assert_cmpstr (intact->str, ==, expected->str);

      damage (text, random);
      g_autoptr (GString) whole = decode (text, NULL);
      g_autoptr (GString) in_pieces = decode (text, random);
      g_assert_true (g_string_equal (whole, in_pieces));
    }
}

static void
test_mask (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (8);

  for (guint round = 0; round < 10000; round++)
    {
      g_autoptr (GString) secret = random_text (random, "ab", 5);
      g_autoptr (GString) text = random_text (random, "aabbc", 60);
      g_autoptr (GString) masked = g_string_new (NULL);
      g_autoptr (SkerryMasker) mask = skerry_masker_new_same_length (secret->str);
      g_autofree char *stars = g_strnfill (secret->len, '*');

      for (gsize offset = 0; offset < text->len;)
        {
          const guint8 *data = (guint8 *) text->str + offset;
          gsize length = g_rand_int_range (random, 1, 8);

          length = MIN (length, text->len - offset);
          offset += length;
          skerry_masker_filter (mask, &data, &length, offset == text->len);
          g_string_append_len (masked, (const char *) data, (gssize) length);
          if (text->str[offset - 1] == 'c')
            g_assert_cmpuint (masked->len, ==, offset);
        }
      g_string_replace (text, secret->str, stars, 0);
      g_assert_cmpstr (masked->str, ==, text->str);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/http/ambiguous-heads", test_ambiguous_heads);
  g_test_add_func ("/http/damaged-heads", test_damaged_heads);
  g_test_add_func ("/http/chunks", test_chunks);
  g_test_add_func ("/http/mask", test_mask);
  return g_test_run ();
}
