/* The agent's text/event-stream. */
#include "agent/opencode/skerry-event-parser.h"
#include "fuzz.h"

#define SMALL_LIMIT 48

/* Writes the events as a stream again, in the plainest way. */
static void
read_events (GPtrArray *pieces, GString *account, gconstpointer limit)
{
  g_autoptr (SkerryEventParser) parser = skerry_event_parser_new (GPOINTER_TO_SIZE (limit));

  for (guint i = 0; i < pieces->len; i++)
    {
      gsize length;
      const char *input = g_bytes_get_data (pieces->pdata[i], &length);
      GString *event;

      while ((event = skerry_event_parser_read (parser, &input, &length)) != NULL)
        {
          g_assert_cmpuint (event->len, <=, GPOINTER_TO_SIZE (limit));
          g_string_append (account, "data: ");
          for (gsize j = 0; j < event->len; j++)
            if (event->str[j] == '\n')
              g_string_append (account, "\ndata: ");
            else
              g_string_append_c (account, event->str[j]);
          g_string_append (account, "\n\n");
          g_string_free (event, TRUE);
        }
      g_assert_cmpuint (length, ==, 0);
    }
}

static gboolean
check (const guint8 *data, gsize size)
{
  g_autoptr (GString) events = fuzz_read_every_way (data, size, read_events, GSIZE_TO_POINTER (SMALL_LIMIT));
  g_autoptr (GString) again =
      fuzz_read_every_way ((guint8 *) events->str, events->len, read_events, GSIZE_TO_POINTER (G_MAXINT));

  g_assert_true (g_string_equal (events, again));
  return events->len > 0;
}

const FuzzTarget fuzz_event_stream = {
  "event-stream",
  check,
  {
      "data: {\"type\":\"session.idle\"}\n\n: heartbeat\n\ndata:second\n\n",
      "event: message\r\nid: 7\r\ndata: one\r\ndata\r\ndata:  two\r\n\r\ndata: x\r\r",
      "data: a line that is longer than the limit, and so is skipped\ndata: with its event\n\ndata: next\n\n",
  },
};
