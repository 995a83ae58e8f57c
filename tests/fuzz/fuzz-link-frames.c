/* What a sandbox sends over its link. */
#include "fuzz.h"
#include "relay/skerry-mux.h"

#include <sys/socket.h>
#include <unistd.h>

#define N_STREAMS 3

static void
append_header (GString *account, const SkerryFrame *frame)
{
  guint8 header[SKERRY_FRAME_HEADER_SIZE];

  skerry_frame_encode (frame, header);
  g_string_append_len (account, (char *) header, sizeof header);
}

static void
rewrite_frames (GPtrArray *pieces, GString *account, gconstpointer unused)
{
  SkerryFrameReader reader = { 0 };
  SkerryFramePiece piece;

  for (guint i = 0; i < pieces->len; i++)
    {
      gsize length;
      const guint8 *input = g_bytes_get_data (pieces->pdata[i], &length);

      while (skerry_frame_next (&reader, &input, &length, &piece))
        {
          g_assert_cmpuint (piece.offset + piece.length, <=, piece.frame.length);
          if (piece.offset == 0)
            append_header (account, &piece.frame);
          g_string_append_len (account, (const char *) piece.data, (gssize) piece.length);
        }
    }
}

static bool
note_frame (const SkerryFrame *frame, const uint8_t *payload, void *account)
{
  g_assert_cmpuint (frame->length, <=, SKERRY_FRAME_MAX_PAYLOAD);
  append_header (account, frame);
  g_string_append_len (account, (const char *) payload, frame->length);
  return frame->type <= SKERRY_FRAME_EXITED;
}

static void
append_received (GString *account, int fd)
{
  char buffer[4096];
  gssize count;

  while ((count = read (fd, buffer, sizeof buffer)) > 0)
    g_string_append_len (account, buffer, count);
  g_string_append (account, count == 0 ? "(ended)" : "(open)");
}

static void
run_mux (GPtrArray *pieces, GString *account, gconstpointer unused)
{
  int peer[2], streams[N_STREAMS][2];

  g_assert_no_errno (socketpair (AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, peer));

  SkerryMux *mux = skerry_mux_new (peer[0], note_frame, account);

  for (guint i = 0; i < N_STREAMS; i++)
    {
      g_assert_no_errno (socketpair (AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, streams[i]));
      g_assert_true (skerry_mux_add (mux, i + 1, streams[i][0], i + 1));
    }
  for (guint i = 0; i < pieces->len; i++)
    skerry_mux_feed (mux, g_bytes_get_data (pieces->pdata[i], NULL), g_bytes_get_size (pieces->pdata[i]));

  gboolean sound = skerry_mux_run (mux);

  for (guint i = 0; i < N_STREAMS && sound; i++)
    append_received (account, streams[i][1]);
  skerry_mux_free (mux);
  for (guint i = 0; i < N_STREAMS; i++)
    close (streams[i][1]);
  close (peer[0]);
  close (peer[1]);
}

static gboolean
check (const guint8 *data, gsize size)
{
  g_autoptr (GString) rewritten = fuzz_read_every_way (data, size, rewrite_frames, NULL);
  g_autoptr (GString) delivered = fuzz_read_every_way (data, size, run_mux, NULL);

  /* All comes back but a last header without any of its payload. */
  g_assert_cmpuint (size - rewritten->len, <=, SKERRY_FRAME_HEADER_SIZE);
  g_assert_true (rewritten->len == 0 || memcmp (rewritten->str, data, rewritten->len) == 0);
  return rewritten->len > 0 && delivered->len > 0;
}

const FuzzTarget fuzz_link_frames = {
  "link-frames",
  check,
  {
      "^01^00^00^05^00^00^00^03^00^00^00^00hello^03^00^00^00^00^00^00^03^00^00^00^00",
      "^01^00^00^02^00^00^00^02^00^00^00^00hi^04^00^00^00^00^00^00^01^00^00^00^00",
      "^02^00^00^00^00^00^00^01^00^00^00^00^0b^00^00^00^00^00^00^04^00^00^10^00",
      "^08^00^00^06^00^00^00^05^00^00^00^01/^00pwd^00^0d^00^00^00^00^00^00^05^00^00^00^89",
  },
};
