#include "runtime/docker/skerry-log-parser.h"

#include <string.h>

#define STAMP "2025-01-31T12:00:00.123456789Z"
#define STAMP_NANOSECONDS G_GINT64_CONSTANT (1738324800123456789)
#define OUT 1
#define ERR 2

static void
add_frame (GString *stream, char channel, const char *stamp, const char *text, gsize length)
{
  guint32 size = GUINT32_TO_BE (strlen (stamp) + length);

  g_string_append_len (stream, (const char[]){ channel, 0, 0, 0 }, 4);
  g_string_append_len (stream, (const char *) &size, sizeof size);
  g_string_append (stream, stamp);
  g_string_append_len (stream, text, length);
}

/* Without @random the stream arrives a byte at a time. */
static GPtrArray *
parse (const GString *stream, gboolean framed, GRand *random)
{
  g_autoptr (SkerryLogParser) parser = skerry_log_parser_new (framed);
  GPtrArray *lines = g_ptr_array_new_with_free_func (skerry_log_line_unref);

  for (gsize offset = 0, length; offset < stream->len; offset += length)
    {
      length = random != NULL ? g_rand_int_range (random, 1, 300) : 1;
      length = MIN (length, stream->len - offset);
      skerry_log_parser_feed (parser, (const guint8 *) stream->str + offset, length, lines);
    }
  skerry_log_parser_finish (parser, lines);
  return lines;
}

static const SkerryLogLine *
line_at (GPtrArray *lines, guint index)
{
  g_assert_cmpuint (index, <, lines->len);
  return lines->pdata[index];
}

static void
test_plain_text (void)
{
  static const char *const cases[][2] = {
    { "\033[1;31mred\033[0m", "red" },
    { "\033[38;5;208morange\033[m\033[?25l\033[2K", "orange" },
    { "\033]0;title\atext", "text" },
    { "\033]8;;http://example.org\033\\link\033]8;;\033\\", "link" },
    { "\033(Bcharset", "charset" },
    { "cut short \033[3", "cut short " },
    { "\033é", "é" },
    { "10%\r50%\r100%\r", "100%" },
    { "a\tb\a\b", "a\tb" },
    { "caf\xe9 <b>&", "caf\uFFFD <b>&" },
    { "", "" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (SkerryLogLine) line = skerry_log_line_new (0, FALSE, cases[i][0], strlen (cases[i][0]));

      g_assert_cmpstr (line->message, ==, cases[i][1]);
      g_assert_cmpuint (line->length, ==, strlen (cases[i][1]));
    }
}

static void
test_stamps (void)
{
  g_autoptr (GString) stream = g_string_new (NULL);
  g_autoptr (GPtrArray) lines = NULL;
  g_autofree char *time = NULL;

  add_frame (stream, OUT, STAMP " ", "docker\n", 7);
  add_frame (stream, OUT, "2025-01-31T13:00:00+01:00 ", "podman\n", 7);
  add_frame (stream, OUT, "2025-01-31T12:00:00.5Z ", STAMP " own\n", sizeof STAMP + 4);
  add_frame (stream, ERR, "", "Error grabbing logs", 19);
  lines = parse (stream, TRUE, NULL);

  g_assert_cmpuint (lines->len, ==, 4);
  time = skerry_log_line_dup_time (line_at (lines, 0));
  g_assert_cmpstr (time, ==, STAMP);
  g_assert_cmpint (line_at (lines, 1)->time, ==, STAMP_NANOSECONDS - 123456789);
  g_assert_cmpint (line_at (lines, 2)->time, ==, STAMP_NANOSECONDS - 123456789 + 500000000);
  g_assert_cmpstr (line_at (lines, 2)->message, ==, STAMP " own");
  g_assert_cmpstr (line_at (lines, 3)->message, ==, "Error grabbing logs");
}

static void
test_pieces_alternate (void)
{
  g_autoptr (GString) stream = g_string_new (NULL);
  g_autoptr (GPtrArray) lines = NULL;

  add_frame (stream, OUT, STAMP " ", "caf\xc3", 4);
  add_frame (stream, ERR, STAMP " ", "oops\n", 5);
  add_frame (stream, OUT, "2030-01-01T00:00:00Z ", "\xa9\n", 2);
  lines = parse (stream, TRUE, NULL);

  g_assert_cmpuint (lines->len, ==, 2);
  g_assert_true (line_at (lines, 0)->is_stderr);
  g_assert_cmpstr (line_at (lines, 1)->message, ==, "café");
  g_assert_cmpint (line_at (lines, 1)->time, ==, STAMP_NANOSECONDS);
}

static void
test_terminal (void)
{
  g_autoptr (GString) stream = g_string_new (STAMP " one\r\n" STAMP " \r\n" STAMP " unfinished");
  g_autoptr (GPtrArray) lines = parse (stream, FALSE, NULL);

  g_assert_cmpuint (lines->len, ==, 3);
  g_assert_cmpstr (line_at (lines, 0)->message, ==, "one");
  g_assert_cmpstr (line_at (lines, 1)->message, ==, "");
  g_assert_cmpstr (line_at (lines, 2)->message, ==, "unfinished");
}

static void
test_endless_line (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GString) stream = g_string_new (NULL);
  g_autoptr (GString) joined = g_string_new (NULL);
  g_autoptr (GPtrArray) lines = NULL;

  while (text->len < 2 * SKERRY_LOG_MAX_LINE_BYTES + 100)
    g_string_append (text, "語");
  add_frame (stream, OUT, STAMP " ", text->str, text->len);
  lines = parse (stream, TRUE, random);

  g_assert_cmpuint (lines->len, ==, 3);
  for (guint i = 0; i < lines->len; i++)
    {
      g_assert_cmpuint (line_at (lines, i)->length, <=, SKERRY_LOG_MAX_LINE_BYTES);
      g_string_append (joined, line_at (lines, i)->message);
    }
  g_assert_true (g_string_equal (joined, text));
}

static void
add_random_line (GRand *random, GString *stream, GPtrArray *expected)
{
  static const char *const words[][2] = {
    { "word", "word" }, { " ", " " },         { "日本語", "日本語" },
    { "🙂", "🙂" }, { "\033[1;32m", "" }, { STAMP " ", STAMP " " },
  };
  g_autoptr (GString) raw = g_string_new (NULL);
  GString *plain = g_string_new (NULL);
  char channel = g_rand_boolean (random) ? OUT : ERR;

  for (int count = g_rand_int_range (random, 0, 20); count > 0; count--)
    {
      int word = g_rand_int_range (random, 0, G_N_ELEMENTS (words));

      g_string_append (raw, words[word][0]);
      g_string_append (plain, words[word][1]);
    }
  g_string_append_c (raw, '\n');
  for (gsize offset = 0, length; offset < raw->len; offset += length)
    {
      length = g_rand_int_range (random, 1, raw->len - offset + 1);
      add_frame (stream, channel, STAMP " ", raw->str + offset, length);
    }
  g_ptr_array_add (expected, g_string_free (plain, FALSE));
}

static void
test_any_cuts_give_the_same_lines (void)
{
  for (guint seed = 0; seed < 200; seed++)
    {
      g_autoptr (GRand) random = g_rand_new_with_seed (seed);
      g_autoptr (GString) stream = g_string_new (NULL);
      g_autoptr (GPtrArray) expected = g_ptr_array_new_with_free_func (g_free);
      g_autoptr (GPtrArray) lines = NULL;

      while (expected->len < 20)
        add_random_line (random, stream, expected);
      lines = parse (stream, TRUE, random);

      g_assert_cmpuint (lines->len, ==, expected->len);
      for (guint i = 0; i < lines->len; i++)
        g_assert_cmpstr (line_at (lines, i)->message, ==, expected->pdata[i]);
    }
}

static void
test_any_bytes_give_plain_text (void)
{
  static const char likely[] = "\n\r\033[]; .:-TZ019\xc3\xe2\x80";

  for (guint seed = 0; seed < 300; seed++)
    {
      g_autoptr (GRand) random = g_rand_new_with_seed (seed);
      g_autoptr (GString) stream = g_string_new (NULL);
      g_autoptr (GPtrArray) lines = NULL;

      add_frame (stream, OUT, STAMP " ", "first\n", 6);
      while (stream->len < 2000)
        g_string_append_c (stream, g_rand_boolean (random) ? likely[g_rand_int_range (random, 0, sizeof likely)]
                                                           : (char) g_rand_int (random));
      lines = parse (stream, seed % 2, random);

      g_assert_cmpuint (lines->len, >, 0);
      for (guint i = 0; i < lines->len; i++)
        {
          g_assert_true (g_utf8_validate_len (line_at (lines, i)->message, line_at (lines, i)->length, NULL));
          g_assert_null (strpbrk (line_at (lines, i)->message, "\n\r\033\a"));
        }
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/log-parser/plain-text", test_plain_text);
  g_test_add_func ("/log-parser/stamps", test_stamps);
  g_test_add_func ("/log-parser/pieces-alternate", test_pieces_alternate);
  g_test_add_func ("/log-parser/terminal", test_terminal);
  g_test_add_func ("/log-parser/endless-line", test_endless_line);
  g_test_add_func ("/log-parser/any-cuts-give-the-same-lines", test_any_cuts_give_the_same_lines);
  g_test_add_func ("/log-parser/any-bytes-give-plain-text", test_any_bytes_give_plain_text);
  return g_test_run ();
}
