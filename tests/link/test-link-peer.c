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

static void
store_result (GObject *source, GAsyncResult *result, gpointer stored)
{
  *(GAsyncResult **) stored = g_object_ref (result);
}

static void
test_silence_is_given_up (Fixture *fixture, gconstpointer data)
{
  g_autoptr (GAsyncResult) result = NULL;
  g_autoptr (GError) error = NULL;

  greet (fixture);
  skerry_link_capture_async (fixture->link, (const char *[]){ "true", NULL }, 100, 1, NULL, store_result, &result);
  while (result == NULL)
    g_main_context_iteration (NULL, TRUE);
  g_assert_null (skerry_link_capture_finish (fixture->link, result, NULL, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT);
  while (g_main_context_iteration (NULL, FALSE))
    continue;
}

/* Neither half is a socket, can be polled or has a descriptor, as with a stream over a WebSocket. */
static void
test_any_byte_stream (void)
{
  g_autofree char *path = skerry_program_path ("relay", "skerry-relay");
  g_autoptr (GSubprocess) relay =
      g_subprocess_new (G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE, NULL, path, NULL);
  g_autoptr (GInputStream) input = g_buffered_input_stream_new (g_subprocess_get_stdout_pipe (relay));
  g_autoptr (GOutputStream) output = G_OUTPUT_STREAM (g_data_output_stream_new (g_subprocess_get_stdin_pipe (relay)));
  g_autoptr (GIOStream) stream = g_simple_io_stream_new (input, output);
  g_autoptr (GSocketListener) listener = g_socket_listener_new ();
  guint16 port = g_socket_listener_add_any_inet_port (listener, NULL, NULL);
  g_autoptr (SkerryLink) link = skerry_link_new ();
  g_autoptr (GAsyncResult) accepted = NULL;
  g_autoptr (GAsyncResult) read = NULL;
  g_autoptr (GAsyncResult) ended = NULL;
  char text[6] = "";

  skerry_link_adopt (link, stream);
  while (!skerry_link_get_connected (link))
    g_main_context_iteration (NULL, TRUE);

  g_autoptr (GIOStream) client = skerry_link_open (link, port, NULL);

  g_socket_listener_accept_async (listener, NULL, store_result, &accepted);
  while (accepted == NULL)
    g_main_context_iteration (NULL, TRUE);

  g_autoptr (GSocketConnection) server = g_socket_listener_accept_finish (listener, accepted, NULL, NULL);

  g_output_stream_write_all (g_io_stream_get_output_stream (G_IO_STREAM (server)), "hello", 5, NULL, NULL, NULL);
  g_input_stream_read_all_async (g_io_stream_get_input_stream (client), text, 5, G_PRIORITY_DEFAULT, NULL, store_result,
                                 &read);
  while (read == NULL)
    g_main_context_iteration (NULL, TRUE);
  g_assert_cmpstr (text, ==, "hello");

  /* Detaching closes the stream, and so ends the relay. */
  skerry_link_detach (link);
  g_subprocess_wait_async (relay, NULL, store_result, &ended);
  while (ended == NULL)
    g_main_context_iteration (NULL, TRUE);
  g_assert_true (g_subprocess_get_successful (relay));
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
  g_test_add ("/peer/silence", Fixture, NULL, set_up, test_silence_is_given_up, tear_down);
  g_test_add_func ("/peer/any-byte-stream", test_any_byte_stream);
  return g_test_run ();
}
