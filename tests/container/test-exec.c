/* A command's streams, with the test as the engine at the other end of a socket. */

#include <sys/socket.h>
#include <unistd.h>

#include "runtime/docker/skerry-demux-stream.h"
#include "runtime/skerry-exec.h"

#define N_ROUNDS 200

G_DECLARE_FINAL_TYPE (SocketExec, socket_exec, SOCKET, EXEC, SkerryExec)

struct _SocketExec
{
  SkerryExec parent_instance;

  GIOStream *connection;
  GInputStream *output;
  int engine_fd;
};

G_DEFINE_FINAL_TYPE (SocketExec, socket_exec, SKERRY_TYPE_EXEC)

static GInputStream *
get_input_stream (GIOStream *stream)
{
  return SOCKET_EXEC (stream)->output;
}

static GOutputStream *
get_output_stream (GIOStream *stream)
{
  return g_io_stream_get_output_stream (SOCKET_EXEC (stream)->connection);
}

static void
close_input (SkerryExec *exec)
{
}

static void
socket_exec_finalize (GObject *object)
{
  SocketExec *self = SOCKET_EXEC (object);

  g_object_unref (self->output);
  g_object_unref (self->connection);
  close (self->engine_fd);
  G_OBJECT_CLASS (socket_exec_parent_class)->finalize (object);
}

static void
socket_exec_class_init (SocketExecClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = socket_exec_finalize;
  G_IO_STREAM_CLASS (klass)->get_input_stream = get_input_stream;
  G_IO_STREAM_CLASS (klass)->get_output_stream = get_output_stream;
  SKERRY_EXEC_CLASS (klass)->close_input = close_input;
}

static void
socket_exec_init (SocketExec *self)
{
}

static SocketExec *
socket_exec_new (GOutputStream *errors)
{
  SocketExec *self = g_object_new (socket_exec_get_type (), NULL);
  int ends[2];

  g_assert_no_errno (socketpair (AF_UNIX, SOCK_STREAM, 0, ends));

  g_autoptr (GSocket) socket = g_socket_new_from_fd (ends[0], NULL);

  self->connection = G_IO_STREAM (g_socket_connection_factory_create_connection (socket));
  self->output = skerry_demux_stream_new (g_io_stream_get_input_stream (self->connection), errors);
  self->engine_fd = ends[1];
  return self;
}

static void
send_frame (SocketExec *self, int fd, const void *data, guint32 length)
{
  guint32 header[] = { g_htonl ((guint32) fd << 24), g_htonl (length) };

  g_assert_cmpint (write (self->engine_fd, header, sizeof header), ==, sizeof header);
  g_assert_cmpint (write (self->engine_fd, data, length), ==, length);
}

static void
test_frames_cut_anywhere (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (14);

  for (guint round = 0; round < N_ROUNDS; round++)
    {
      g_autoptr (GOutputStream) errors = g_memory_output_stream_new_resizable ();
      g_autoptr (SocketExec) exec = socket_exec_new (errors);
      g_autoptr (GByteArray) sent_output = g_byte_array_new ();
      g_autoptr (GByteArray) sent_errors = g_byte_array_new ();
      g_autoptr (GByteArray) received = g_byte_array_new ();
      guint8 bytes[40];
      gssize length;

      for (int frames = g_rand_int_range (random, 0, 20); frames > 0; frames--)
        {
          gboolean is_error = g_rand_boolean (random);

          length = g_rand_int_range (random, 0, sizeof bytes);
          for (gssize i = 0; i < length; i++)
            bytes[i] = g_rand_int (random);
          send_frame (exec, is_error ? STDERR_FILENO : STDOUT_FILENO, bytes, length);
          g_byte_array_append (is_error ? sent_errors : sent_output, bytes, length);
        }
      shutdown (exec->engine_fd, SHUT_WR);

      /* Blocking and not, by turns. */
      while ((length = g_pollable_stream_read (exec->output, bytes, g_rand_int_range (random, 1, sizeof bytes),
                                               g_rand_boolean (random), NULL, NULL)) != 0)
        g_byte_array_append (received, bytes, MAX (length, 0));

      g_assert_cmpmem (received->data, received->len, sent_output->data, sent_output->len);
      g_assert_cmpmem (g_memory_output_stream_get_data (G_MEMORY_OUTPUT_STREAM (errors)),
                       g_memory_output_stream_get_data_size (G_MEMORY_OUTPUT_STREAM (errors)), sent_errors->data,
                       sent_errors->len);
    }
}

static void
test_a_silent_command_is_given_up (void)
{
  g_autoptr (SocketExec) exec = socket_exec_new (NULL);
  /* More than the socket holds, so that the feeding is stuck too. */
  g_autoptr (GInputStream) input = g_memory_input_stream_new_from_data (g_malloc0 (1 << 24), 1 << 24, g_free);
  g_autoptr (GError) input_error = NULL;
  g_autoptr (GError) error = NULL;

  g_assert_false (skerry_exec_communicate (SKERRY_EXEC (exec), input, NULL, 1, NULL, &input_error, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT);
  g_assert_nonnull (input_error);
}

static void
test_it_can_be_cancelled (void)
{
  g_autoptr (SocketExec) exec = socket_exec_new (NULL);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;

  g_cancellable_cancel (cancellable);
  g_assert_false (skerry_exec_communicate (SKERRY_EXEC (exec), NULL, NULL, 3600, cancellable, NULL, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static void
test_too_much_output_ends_it (void)
{
  char room[4];
  g_autoptr (GOutputStream) output = g_memory_output_stream_new (room, sizeof room, NULL, NULL);
  g_autoptr (SocketExec) exec = socket_exec_new (NULL);
  g_autoptr (GError) error = NULL;

  send_frame (exec, STDOUT_FILENO, "12345", 5);
  g_assert_false (skerry_exec_communicate (SKERRY_EXEC (exec), NULL, output, 3600, NULL, NULL, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_NO_SPACE);
}

static gpointer
realloc_slowly (gpointer data, gsize size)
{
  if (data == NULL)
    g_usleep (G_USEC_PER_SEC * 11 / 10);
  return g_realloc (data, size);
}

static void
test_progress_renews_a_stream_s_time (void)
{
  static const char bytes[8192];
  g_autoptr (GOutputStream) output = g_memory_output_stream_new (NULL, 0, realloc_slowly, g_free);
  g_autoptr (SocketExec) exec = socket_exec_new (NULL);
  g_autoptr (GError) error = NULL;

  for (guint i = 0; i < 8; i++)
    send_frame (exec, STDOUT_FILENO, bytes, sizeof bytes);
  shutdown (exec->engine_fd, SHUT_WR);
  skerry_exec_stream (SKERRY_EXEC (exec), NULL, output, 1, NULL, NULL, &error);
  g_assert_no_error (error);
  g_assert_cmpuint (g_memory_output_stream_get_data_size (G_MEMORY_OUTPUT_STREAM (output)), ==, 8 * sizeof bytes);
}

static void
test_a_stream_that_stands_still_is_given_up (void)
{
  g_autoptr (SocketExec) exec = socket_exec_new (NULL);
  g_autoptr (GInputStream) input = g_memory_input_stream_new_from_data (g_malloc0 (1 << 24), 1 << 24, g_free);
  g_autoptr (GError) error = NULL;

  g_assert_false (skerry_exec_stream (SKERRY_EXEC (exec), input, NULL, 1, NULL, NULL, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/exec/frames-cut-anywhere", test_frames_cut_anywhere);
  g_test_add_func ("/exec/silent", test_a_silent_command_is_given_up);
  g_test_add_func ("/exec/cancelled", test_it_can_be_cancelled);
  g_test_add_func ("/exec/too-much-output", test_too_much_output_ends_it);
  g_test_add_func ("/exec/progress", test_progress_renews_a_stream_s_time);
  g_test_add_func ("/exec/standstill", test_a_stream_that_stands_still_is_given_up);
  return g_test_run ();
}
