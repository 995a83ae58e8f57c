/* The link against a peer that misbehaves as the real relay never would. */

#include "link/skerry-link.h"
#include "relay/skerry-mux.h"

#include <sys/socket.h>
#include <unistd.h>

#define PORT 5000

typedef struct
{
  SkerryLink *link;
  GPtrArray *incoming;
  int fd;
} Fixture;

static void
incoming_cb (Fixture *fixture, GIOStream *stream)
{
  g_ptr_array_add (fixture->incoming, g_object_ref (stream));
}

static void
set_up (Fixture *fixture, gconstpointer data)
{
  int ends[2];

  g_assert_no_errno (socketpair (AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends));
  g_autoptr (GSocket) socket = g_socket_new_from_fd (ends[0], NULL);
  g_autoptr (GSocketConnection) exec = g_socket_connection_factory_create_connection (socket);

  *fixture = (Fixture){ skerry_link_new (), g_ptr_array_new_with_free_func (g_object_unref), ends[1] };
  g_signal_connect_swapped (fixture->link, "incoming", G_CALLBACK (incoming_cb), fixture);
  skerry_link_listen (fixture->link, PORT);
  skerry_link_adopt (fixture->link, G_IO_STREAM (exec));
}

static void
tear_down (Fixture *fixture, gconstpointer data)
{
  g_ptr_array_unref (fixture->incoming);
  g_assert_finalize_object (fixture->link);
  close (fixture->fd);
}

/* Sends @data, and lets the link read it. FALSE once the link has hung up. */
static gboolean
say (Fixture *fixture, const void *data, guint32 length)
{
  gboolean sent = write (fixture->fd, data, length) == length;

  while (g_main_context_iteration (NULL, FALSE))
    continue;
  return sent;
}

static void
greet (Fixture *fixture)
{
  for (const char *letter = SKERRY_RELAY_GREETING; *letter != '\0'; letter++)
    {
      g_assert_false (skerry_link_get_connected (fixture->link));
      say (fixture, letter, 1);
    }
  g_assert_true (skerry_link_get_connected (fixture->link));
}

static void
say_frame (Fixture *fixture, SkerryFrame frame)
{
  guint8 header[SKERRY_FRAME_HEADER_SIZE];

  skerry_frame_encode (&frame, header);
  say (fixture, header, sizeof header);
}

static void
test_wrong_greeting (Fixture *fixture, gconstpointer data)
{
  static const char text[] = "OCI runtime exec failed: no such file or directory";

  g_assert_true (say (fixture, text, sizeof text));
  g_assert_false (skerry_link_get_connected (fixture->link));
  g_assert_false (say (fixture, SKERRY_RELAY_GREETING, strlen (SKERRY_RELAY_GREETING)));
}

static void
test_only_listened_ports (Fixture *fixture, gconstpointer data)
{
  greet (fixture);
  say_frame (fixture, (SkerryFrame){ SKERRY_FRAME_ACCEPTED, 0, 2, PORT + 1 });
  say_frame (fixture, (SkerryFrame){ SKERRY_FRAME_ACCEPTED, 0, 4, PORT + 65536 });
  g_assert_cmpuint (fixture->incoming->len, ==, 0);
  say_frame (fixture, (SkerryFrame){ SKERRY_FRAME_ACCEPTED, 0, 6, PORT });
  say_frame (fixture, (SkerryFrame){ SKERRY_FRAME_ACCEPTED, 0, 6, PORT });
  g_assert_cmpuint (fixture->incoming->len, ==, 1);
}

static void
test_takes_no_orders (Fixture *fixture, gconstpointer data)
{
  greet (fixture);
  say_frame (fixture, (SkerryFrame){ GPOINTER_TO_UINT (data), 0, 1, PORT });
  g_assert_false (skerry_link_get_connected (fixture->link));
}

static void
test_flood (Fixture *fixture, gconstpointer data)
{
  guint8 batch[1000][SKERRY_FRAME_HEADER_SIZE];
  guint32 id = 0;

  greet (fixture);
  /* Each is refused, and nobody reads the refusals. */
  while (skerry_link_get_connected (fixture->link))
    {
      for (guint i = 0; i < G_N_ELEMENTS (batch); i++)
        skerry_frame_encode (&(SkerryFrame){ SKERRY_FRAME_ACCEPTED, 0, id += 2, PORT }, batch[i]);
      say (fixture, batch, sizeof batch);
      g_assert_cmpuint (id, <, 2000000);
    }
  g_assert_cmpuint (fixture->incoming->len, >=, SKERRY_MUX_BUSY_STREAMS);
  g_assert_cmpuint (fixture->incoming->len, <, SKERRY_MUX_MAX_STREAMS);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add ("/peer/wrong-greeting", Fixture, NULL, set_up, test_wrong_greeting, tear_down);
  g_test_add ("/peer/only-listened-ports", Fixture, NULL, set_up, test_only_listened_ports, tear_down);
  g_test_add ("/peer/no-connect", Fixture, GUINT_TO_POINTER (SKERRY_FRAME_CONNECT), set_up, test_takes_no_orders,
              tear_down);
  g_test_add ("/peer/no-run", Fixture, GUINT_TO_POINTER (SKERRY_FRAME_RUN), set_up, test_takes_no_orders, tear_down);
  g_test_add ("/peer/no-foreign-id", Fixture, GUINT_TO_POINTER (SKERRY_FRAME_ACCEPTED), set_up, test_takes_no_orders,
              tear_down);
  g_test_add ("/peer/flood", Fixture, NULL, set_up, test_flood, tear_down);
  return g_test_run ();
}
