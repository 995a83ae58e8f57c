/* A container's log, with the engine's frames and without. */
#include "fuzz.h"
#include "runtime/docker/skerry-log-parser.h"

static void
read_lines (GPtrArray *pieces, GString *account, gconstpointer framed)
{
  g_autoptr (SkerryLogParser) parser = skerry_log_parser_new (framed != NULL);
  g_autoptr (GPtrArray) lines = g_ptr_array_new_with_free_func (skerry_log_line_unref);

  for (guint i = 0; i < pieces->len; i++)
    skerry_log_parser_feed (parser, g_bytes_get_data (pieces->pdata[i], NULL), g_bytes_get_size (pieces->pdata[i]),
                            lines);
  skerry_log_parser_finish (parser, lines);

  for (guint i = 0; i < lines->len; i++)
    {
      const SkerryLogLine *line = lines->pdata[i];
      g_autofree char *time = skerry_log_line_dup_time (line);

      g_assert_cmpuint (strlen (time), ==, strlen ("2025-01-31T12:00:00.123456789Z"));
      g_assert_cmpuint (strlen (line->message), ==, line->length);
      g_assert_true (g_utf8_validate (line->message, -1, NULL));
      for (const char *c = line->message; *c != '\0'; c = g_utf8_next_char (c))
        g_assert_true (*c == '\t' || !g_unichar_iscntrl (g_utf8_get_char (c)));
      g_string_append_printf (account, "%s %d %s\n", time, line->is_stderr, line->message);
    }
}

static gboolean
check (const guint8 *data, gsize size)
{
  g_autoptr (GString) framed = fuzz_read_every_way (data, size, read_lines, "framed");
  g_autoptr (GString) bare = fuzz_read_every_way (data, size, read_lines, NULL);

  return framed->len > 0 && bare->len > 0;
}

const FuzzTarget fuzz_log_frames = {
  "log-frames",
  check,
  {
      "^01^00^00^00^00^00^00^222025-01-31T12:00:00.123456789Z hi\n^02^00^00^00^00^00^00^03no\n",
      "^02^00^00^00^00^00^00^1c2025-01-31T12:00:00+01:00 ^e6^97^02^00^00^00^00^00^00^172025-01-31T12:00:01Z ^a5\n",
      "2025-01-31T12:00:00Z ^1b[1;31mred^1b[0m 10%\r100%\r\n^1b]0;title^07\tcafé ^c2^9b2J\n",
  },
};
