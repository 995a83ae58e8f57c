/* The link and the real relay, in a real container. */

#include "base/skerry-error.h"
#include "link/skerry-link.h"
#include "runtime/skerry-runtime-connect.h"

#define WAIT_FOR(condition) \
  while (!(condition))      \
  g_main_context_iteration (NULL, TRUE)
#define SHELL(script) ((const char *[]){ "bash", "-c", script, NULL })
#define FIND_RELAY "relay=$(cut -d ' ' -f 4 /proc/$PPID/stat)\n"
#define LIMIT ((gsize) 16 * 1024 * 1024)

typedef struct
{
  SkerryRuntime *runtime;
  char *container;
  SkerryLink *link;
} Fixture;

static void
store_result (GObject *source, GAsyncResult *result, gpointer place)
{
  *(GAsyncResult **) place = g_object_ref (result);
}

static char *
run_on_host (const char *command)
{
  char *output = NULL;
  int status;

  g_assert_true (g_spawn_command_line_sync (command, &output, NULL, &status, NULL));
  g_assert_cmpint (status, ==, 0);
  return g_strstrip (output);
}

static void
set_up (Fixture *fixture, gconstpointer data)
{
  g_autofree char *built = skerry_program_path ("relay", "skerry-relay");
  g_autofree char *state = skerry_data_path (NULL);
  g_autofree char *command = g_strdup_printf (
      "sh -c 'mkdir -p %s project && cp %s relay && docker run -d --init --network none --cap-drop ALL "
      "--user 4321 --label io.github.skerry.state=%s -v $PWD/relay:" SKERRY_RELAY_PATH
      " -v $PWD/project:" SKERRY_WORKSPACE " node:24-trixie-slim sleep 600'",
      state, built, state);

  fixture->container = run_on_host (command);
  fixture->runtime = skerry_runtime_connect (g_getenv ("DOCKER_HOST"), NULL, NULL);
  fixture->link = skerry_link_new ();
  skerry_link_attach (fixture->link, fixture->runtime, fixture->container);
  WAIT_FOR (skerry_link_get_connected (fixture->link));
}

static void
tear_down (Fixture *fixture, gconstpointer data)
{
  g_object_add_weak_pointer (G_OBJECT (fixture->link), (gpointer *) &fixture->link);
  g_object_unref (fixture->link);
  WAIT_FOR (fixture->link == NULL);
  g_object_unref (fixture->runtime);
  g_free (fixture->container);
}

static char *
capture (Fixture *fixture, const char *const *argv, int *status, GError **error)
{
  g_autoptr (GAsyncResult) result = NULL;
  gsize length;

  skerry_link_capture_async (fixture->link, argv, LIMIT, 0, NULL, store_result, &result);
  WAIT_FOR (result != NULL);

  g_autoptr (GBytes) output = skerry_link_capture_finish (fixture->link, result, status, error);
  const char *text = output != NULL ? g_bytes_get_data (output, &length) : NULL;
  return output != NULL ? g_strndup (length > 0 ? text : "", length) : NULL;
}

static void
assert_prints (Fixture *fixture, const char *const *argv, const char *expected, int expected_status)
{
  g_autoptr (GError) error = NULL;
  int status;
  g_autofree char *output = capture (fixture, argv, &status, &error);

  g_assert_no_error (error);
  g_assert_cmpstr (output, ==, expected);
  g_assert_cmpint (status, ==, expected_status);
}

static void
assert_reads (GInputStream *input, const char *expected)
{
  g_autoptr (GAsyncResult) result = NULL;
  char text[100] = "";

  g_input_stream_read_all_async (input, text, MAX (strlen (expected), 1), G_PRIORITY_DEFAULT, NULL, store_result,
                                 &result);
  WAIT_FOR (result != NULL);
  g_assert_cmpstr (text, ==, expected);
}

static void
write_text (GOutputStream *output, const char *text)
{
  g_assert_true (g_output_stream_write_all (output, text, strlen (text), NULL, NULL, NULL));
}

static int
wait_for_exit (SkerryProcess *command, GError **error)
{
  g_autoptr (GAsyncResult) result = NULL;

  skerry_process_wait_async (command, store_result, &result);
  WAIT_FOR (result != NULL);
  return skerry_process_wait_finish (command, result, error);
}

static void
test_capture (Fixture *fixture, gconstpointer data)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *huge = g_strnfill (300000, 'x');
  g_autofree char *numbers = capture (fixture, SHELL ("seq 1000000"), NULL, NULL);

  g_assert_cmpuint (strlen (numbers), ==, 6888896);
  assert_prints (fixture, SHELL ("pwd; id -u >&2; cat; exit 3"), "/workspace\n4321\n", 3);
  assert_prints (fixture, (const char *[]){ "printf", "<%s>", "a b", "", "é\n", NULL }, "<a b><><é\n>", 0);
  assert_prints (fixture, (const char *[]){ "no-such", NULL }, "no-such: No such file or directory\n", 127);
  assert_prints (fixture, SHELL ("echo a > /dev/stderr; kill -TERM $$"), "a\n", 143);
  assert_prints (fixture, SHELL ("yes | head -1"), "y\n", 0);
  assert_prints (fixture, SHELL ("sleep 600 & echo started"), "started\n", 0);
  assert_prints (fixture, SHELL ("ls /proc/self/fd | wc -l"), "4\n", 0);

  g_assert_null (capture (fixture, SHELL ("yes"), NULL, &error));
  g_assert_error (error, SKERRY_ERROR, SKERRY_ERROR_TOO_LARGE);
  g_clear_error (&error);
  g_assert_null (capture (fixture, SHELL (huge), NULL, &error));
  g_assert_error (error, SKERRY_ERROR, SKERRY_ERROR_TOO_LARGE);
}

static void
test_command (Fixture *fixture, gconstpointer data)
{
  g_autoptr (SkerryProcess) echo =
      skerry_link_run (fixture->link, SHELL ("cat; echo done >&2; exit 7"), SKERRY_PROCESS_NONE, NULL);
  g_autoptr (SkerryProcess) unread = skerry_link_run (fixture->link, SHELL ("yes"), SKERRY_PROCESS_NONE, NULL);
  g_autoptr (SkerryProcess) family =
      skerry_link_run (fixture->link, SHELL ("trap '' TERM; (setsid sleep 987 &); sleep 987 & echo up; wait"),
                       SKERRY_PROCESS_NONE, NULL);

  write_text (skerry_process_get_stdin (echo), "one");
  assert_reads (skerry_process_get_stdout (echo), "one");
  skerry_process_close_stdin (echo);
  assert_reads (skerry_process_get_stderr (echo), "done\n");
  assert_reads (skerry_process_get_stdout (echo), "");
  g_assert_cmpint (wait_for_exit (echo, NULL), ==, 7);

  assert_reads (skerry_process_get_stdout (family), "up\n");
  skerry_process_kill (family);
  g_assert_cmpint (wait_for_exit (family, NULL), ==, 137);
  g_clear_object (&unread);
  assert_prints (fixture, SHELL ("while grep -qsaE '^(sleep.987|yes)' /proc/*/cmdline; do sleep 0.1; done"), "", 0);
}

static void
answer_cb (SkerryLink *link, GIOStream *stream, guint port, gpointer user_data)
{
  g_autofree char *text = g_strdup_printf ("port %u", port);

  write_text (g_io_stream_get_output_stream (stream), text);
}

static void
test_ports (Fixture *fixture, gconstpointer data)
{
  const char *const server[] = { "node", "-e",
                                 "net.createServer({ allowHalfOpen: true }, s => s.on('end', () => s.end('bye'))"
                                 ".on('data', d => s.write(d))).listen(7000, '127.0.0.1', () => console.log('up'))",
                                 NULL };
  g_autoptr (SkerryProcess) command = skerry_link_run (fixture->link, server, SKERRY_PROCESS_NONE, NULL);
  g_autoptr (GError) error = NULL;

  assert_reads (skerry_process_get_stdout (command), "up\n");
  g_autoptr (GIOStream) direct = skerry_link_open (fixture->link, 7000, NULL);
  g_autoptr (GSocketAddress) address = skerry_link_forward (fixture->link, 7000, NULL);
  g_autoptr (GSocketClient) client = g_socket_client_new ();
  g_autoptr (GSocketConnection) forwarded =
      g_socket_client_connect (client, G_SOCKET_CONNECTABLE (address), NULL, NULL);
  GIOStream *streams[] = { direct, G_IO_STREAM (forwarded) };

  for (guint i = 0; i < G_N_ELEMENTS (streams); i++)
    {
      write_text (g_io_stream_get_output_stream (streams[i]), "hello");
      g_socket_shutdown (g_socket_connection_get_socket (G_SOCKET_CONNECTION (streams[i])), FALSE, TRUE, NULL);
      assert_reads (g_io_stream_get_input_stream (streams[i]), "hellobye");
      assert_reads (g_io_stream_get_input_stream (streams[i]), "");
    }

  g_autoptr (GIOStream) unanswered = skerry_link_open (fixture->link, 7001, &error);
  g_assert_no_error (error);
  assert_reads (g_io_stream_get_input_stream (unanswered), "");

  /* The server has the port at first, and the link gets it afterwards. */
  g_signal_connect (fixture->link, "incoming", G_CALLBACK (answer_cb), NULL);
  skerry_link_listen (fixture->link, 7000);
  skerry_process_kill (command);
  wait_for_exit (command, NULL);
  assert_prints (fixture, SHELL ("exec 2>/dev/null; until cat </dev/tcp/127.0.0.1/7000; do sleep 0.1; done"),
                 "port 7000", 0);
  skerry_link_unlisten (fixture->link, 7000);
  assert_prints (fixture, SHELL ("exec 2>/dev/null; cat </dev/tcp/127.0.0.1/7000"), "", 1);
}

static void
test_relay_dies (Fixture *fixture, gconstpointer data)
{
  g_autoptr (GError) error = NULL;

  g_signal_connect (fixture->link, "incoming", G_CALLBACK (answer_cb), NULL);
  skerry_link_listen (fixture->link, 7002);
  g_assert_null (capture (fixture, SHELL (FIND_RELAY "kill -KILL $relay; sleep 600"), NULL, &error));
  g_assert_error (error, SKERRY_ERROR, SKERRY_ERROR_UNAVAILABLE);
  WAIT_FOR (skerry_link_get_connected (fixture->link));
  assert_prints (fixture, SHELL ("cat </dev/tcp/127.0.0.1/7002"), "port 7002", 0);

  g_autoptr (SkerryProcess) left =
      skerry_link_run (fixture->link, SHELL ("sleep 987 & echo up; wait"), SKERRY_PROCESS_NONE, NULL);
  g_autofree char *wait_until_gone = g_strdup_printf (
      "docker exec %s sh -c \"while grep -qsaE '^(sleep.987|/opt/skerry)' /proc/*/cmdline; do sleep 0.1; done\"",
      fixture->container);
  assert_reads (skerry_process_get_stdout (left), "up\n");
  skerry_link_detach (fixture->link);
  g_assert_cmpint (wait_for_exit (left, NULL), ==, -1);
  g_free (run_on_host (wait_until_gone));
}

static void
test_relay_is_small_and_sleeps (Fixture *fixture, gconstpointer data)
{
  g_autofree char *resident =
      capture (fixture, SHELL (FIND_RELAY "grep VmHWM /proc/$relay/status | tr -cd 0-9"), NULL, NULL);

  g_test_message ("The relay is resident with %s KiB", resident);
  g_assert_cmpuint (g_ascii_strtoull (resident, NULL, 10), >, 0);
  g_assert_cmpuint (g_ascii_strtoull (resident, NULL, 10), <, 2048);
  assert_prints (fixture,
                 SHELL (
                     FIND_RELAY
                     "woken () { grep ^voluntary /proc/$relay/status; }\n"
                     "for try in $(seq 20); do a=$(woken); sleep 1.5; [ \"$a\" = \"$(woken)\" ] && exit; done; false"),
                 "", 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add ("/link/capture", Fixture, NULL, set_up, test_capture, tear_down);
  g_test_add ("/link/command", Fixture, NULL, set_up, test_command, tear_down);
  g_test_add ("/link/ports", Fixture, NULL, set_up, test_ports, tear_down);
  g_test_add ("/link/relay-dies", Fixture, NULL, set_up, test_relay_dies, tear_down);
  g_test_add ("/link/relay-is-small-and-sleeps", Fixture, NULL, set_up, test_relay_is_small_and_sleeps, tear_down);
  return g_test_run ();
}
