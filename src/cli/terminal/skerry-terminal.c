/* skerry-terminal ENGINE CONTAINER COMMAND…
 *
 * Runs a command in a container on this terminal, for `skerry attach` and `skerry shell`. It talks to the engine
 * itself, so it goes on when the core quits or moves to the window. */

#include "config.h"

#include <errno.h>
#include <glib-unix.h>
#include <glib/gi18n.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <termios.h>

#include "base/skerry-program.h"
#include "runtime/skerry-runtime-connect.h"
#include "service/socket/skerry-api-client.h"

#define EXIT_UNAVAILABLE 5
#define EXIT_BY_SIGNAL 128
#define HANG_UP_SECONDS 10

/* Sets the size before the command can ask for it, and tells the process ID: the engine leaves a command running when
 * its client goes, so it has to be ended from here. */
#define PROLOGUE "[ -t 0 ] && stty rows \"$1\" cols \"$2\"; shift 2; echo $$; exec \"$@\""

typedef struct
{
  SkerryRuntime *runtime;
  const char *container;
  SkerryExec *exec;
  GOutputStream *errors; /* What the last read brought for standard error. */
  gboolean tty;
  gboolean output_ended;

  char pid[16];
  gboolean started; /* The line with the process ID has come. */

  guint8 input[16 * 1024];
  int fatal_signal;
} Terminal;

static struct winsize
get_size (void)
{
  struct winsize size = { 0 };

  if (ioctl (STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_row == 0 || size.ws_col == 0)
    size = (struct winsize){ .ws_row = 24, .ws_col = 80 };
  return size;
}

static void
send_size (Terminal *self)
{
  struct winsize size = get_size ();

  if (self->tty)
    skerry_exec_resize (self->exec, size.ws_row, size.ws_col, NULL);
}

static SkerryExec *
start (Terminal *self, char **command, GError **error)
{
  struct winsize size = get_size ();
  g_autofree char *rows = g_strdup_printf ("%u", size.ws_row);
  g_autofree char *columns = g_strdup_printf ("%u", size.ws_col);
  g_autofree char *colors = g_strconcat ("COLORTERM=", g_getenv ("COLORTERM"), NULL);
  /* The image is unlikely to know the user's own terminal, and they all understand this one's codes. */
  const char *environment[] = { g_strcmp0 (g_getenv ("TERM"), "dumb") == 0 ? "TERM=dumb" : "TERM=xterm-256color",
                                colors, NULL };
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();

  g_strv_builder_add_many (builder, "/bin/sh", "-c", PROLOGUE, "skerry", rows, columns, NULL);
  g_strv_builder_addv (builder, (const char **) command);

  g_auto (GStrv) argv = g_strv_builder_end (builder);
  SkerryExecOptions options = { (const char *const *) argv, self->tty ? environment : NULL, self->tty, self->errors };

  return skerry_runtime_exec (self->runtime, self->container, &options, NULL, error);
}

static void await_input (Terminal *self);

static void
write_all (Terminal *self, int fd, const guint8 *data, gsize length)
{
  while (length > 0 && self->fatal_signal == 0)
    {
      gssize written = write (fd, data, length);

      if (written >= 0)
        {
          data += written;
          length -= written;
        }
      else if (errno == EAGAIN)
        poll (&(struct pollfd){ .fd = fd, .events = POLLOUT }, 1, -1);
      else if (errno != EINTR)
        self->fatal_signal = SIGPIPE;
    }
}

static void
write_errors (Terminal *self)
{
  GMemoryOutputStream *errors = G_MEMORY_OUTPUT_STREAM (self->errors);

  write_all (self, STDERR_FILENO, g_memory_output_stream_get_data (errors), g_seekable_tell (G_SEEKABLE (errors)));
  g_seekable_seek (G_SEEKABLE (errors), 0, G_SEEK_SET, NULL, NULL);
}

static void
write_out (Terminal *self, const guint8 *data, gsize length)
{
  for (; !self->started && length > 0; data++, length--)
    {
      gsize digits = strlen (self->pid);

      if (g_ascii_isdigit (*data) && digits + 1 < sizeof self->pid)
        self->pid[digits] = *data;
      else if (*data == '\n')
        self->started = TRUE;
      else if (*data != '\r')
        {
          /* The engine's word on why the command did not start. */
          self->pid[0] = '\0';
          self->started = TRUE;
          break;
        }
    }

  write_all (self, STDOUT_FILENO, data, length);
}

static gboolean
output_ready_cb (GPollableInputStream *output, gpointer user_data)
{
  Terminal *self = user_data;
  guint8 buffer[64 * 1024];
  g_autoptr (GError) error = NULL;
  gssize length = g_pollable_input_stream_read_nonblocking (output, buffer, sizeof buffer, NULL, &error);
  gboolean had_started = self->started;

  write_errors (self);
  write_out (self, buffer, MAX (length, 0));
  if (self->started && !had_started)
    await_input (self);
  self->output_ended = length <= 0 && !g_error_matches (error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK);
  return G_SOURCE_CONTINUE;
}

static void
sent_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  /* A command that has stopped reading gets nothing more, and its output still comes. */
  if (g_output_stream_write_all_finish (G_OUTPUT_STREAM (source), result, NULL, NULL))
    await_input (user_data);
}

static gboolean
input_ready_cb (int fd, GIOCondition condition, gpointer user_data)
{
  Terminal *self = user_data;
  gssize length = read (fd, self->input, sizeof self->input);

  if (length < 0 && errno == EAGAIN)
    return G_SOURCE_CONTINUE;

  if (length > 0)
    g_output_stream_write_all_async (g_io_stream_get_output_stream (G_IO_STREAM (self->exec)), self->input, length,
                                     G_PRIORITY_DEFAULT, NULL, sent_cb, self);
  else if (self->tty)
    self->fatal_signal = SIGHUP;
  else
    skerry_exec_close_input (self->exec);
  return G_SOURCE_REMOVE;
}

static void
await_input (Terminal *self)
{
  g_unix_fd_add (STDIN_FILENO, G_IO_IN | G_IO_HUP | G_IO_ERR | G_IO_NVAL, input_ready_cb, self);
}

static gboolean
signal_cb (int signals, GIOCondition condition, gpointer user_data)
{
  Terminal *self = user_data;
  struct signalfd_siginfo info;

  if (read (signals, &info, sizeof info) != sizeof info)
    return G_SOURCE_CONTINUE;

  if (info.ssi_signo == SIGWINCH)
    send_size (self);
  else
    self->fatal_signal = info.ssi_signo;
  return G_SOURCE_CONTINUE;
}

/* The program ends soon afterwards without running the main context again, so the sources are not removed. */
static void
pump (Terminal *self, int signals)
{
  GInputStream *output = g_io_stream_get_input_stream (G_IO_STREAM (self->exec));
  g_autoptr (GSource) source = g_pollable_input_stream_create_source (G_POLLABLE_INPUT_STREAM (output), NULL);

  g_source_set_callback (source, G_SOURCE_FUNC (output_ready_cb), self, NULL);
  g_source_attach (source, NULL);
  g_unix_fd_add (signals, G_IO_IN, signal_cb, self);
  while (self->fatal_signal == 0 && !self->output_ended)
    g_main_context_iteration (NULL, TRUE);
}

static void
pump_in_raw_mode (Terminal *self, int signals)
{
  struct termios cooked;
  gboolean is_raw = self->tty && tcgetattr (STDIN_FILENO, &cooked) == 0;

  if (is_raw)
    {
      struct termios raw = cooked;

      cfmakeraw (&raw);
      tcsetattr (STDIN_FILENO, TCSANOW, &raw);
    }
  pump (self, signals);
  if (is_raw)
    tcsetattr (STDIN_FILENO, TCSANOW, &cooked);
}

static void
hang_up (Terminal *self)
{
  const char *argv[] = { "/bin/sh", "-c", "kill -HUP -\"$0\" || kill -HUP \"$0\"", self->pid, NULL };

  if (self->pid[0] != '\0')
    skerry_runtime_run (self->runtime, self->container, argv, NULL, NULL, HANG_UP_SECONDS, NULL, NULL);
}

static int
get_exit_status (Terminal *self, GError **error)
{
  int status;

  if (skerry_exec_wait (self->exec, &status, NULL, error))
    return status;
  hang_up (self);
  return EXIT_UNAVAILABLE;
}

/* Before the first thread starts, so that none of them gets these. */
static int
catch_signals (void)
{
  static const int numbers[] = { SIGWINCH, SIGHUP, SIGINT, SIGQUIT, SIGTERM };
  sigset_t caught;

  sigemptyset (&caught);
  for (gsize i = 0; i < G_N_ELEMENTS (numbers); i++)
    sigaddset (&caught, numbers[i]);
  sigprocmask (SIG_BLOCK, &caught, NULL);
  signal (SIGPIPE, SIG_IGN);
  return signalfd (-1, &caught, SFD_CLOEXEC);
}

/* So that a script finds what the command wrote. Without a core the changes wait inside. */
static void
bring_changes_out (const char *container)
{
  g_autoptr (SkerryApiClient) client = skerry_api_client_connect (NULL);
  g_autofree char *route = g_strconcat ("/sandboxes/", container, "/sync", NULL);
  g_autoptr (GError) error = NULL;
  g_autoptr (JsonNode) reply =
      client != NULL ? skerry_api_client_call (client, "POST", route, NULL, NULL, NULL, NULL, &error) : NULL;

  if (client != NULL && reply == NULL)
    g_debug ("Changes may wait inside: %s", error->message);
}

static int
run (const char *engine, const char *container, char **command, GError **error)
{
  int signals = catch_signals ();
  g_autoptr (SkerryRuntime) runtime = skerry_runtime_connect (engine, NULL, error);
  g_autoptr (GOutputStream) errors = g_memory_output_stream_new_resizable ();
  Terminal self = {
    .runtime = runtime, .errors = errors, .container = container, .tty = isatty (STDIN_FILENO) && isatty (STDOUT_FILENO)
  };
  g_autoptr (SkerryExec) exec = runtime != NULL ? start (&self, command, error) : NULL;

  if (exec == NULL)
    return EXIT_UNAVAILABLE;

  self.exec = exec;
  pump_in_raw_mode (&self, signals);
  if (self.fatal_signal == 0)
    return get_exit_status (&self, error);
  hang_up (&self);
  return EXIT_BY_SIGNAL + self.fatal_signal;
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  skerry_program_init ();
  if (argc < 4)
    {
      g_printerr ("%s\n", _ ("This program is run by “skerry attach” and “skerry shell”."));
      return EXIT_FAILURE;
    }

  int status = run (argv[1], argv[2], argv + 3, &error);

  /* Ctrl+C may end the wait. */
  sigset_t none;

  sigemptyset (&none);
  sigprocmask (SIG_SETMASK, &none, NULL);
  if (error == NULL && status < EXIT_BY_SIGNAL)
    bring_changes_out (argv[2]);
  if (error != NULL)
    g_printerr ("skerry: %s\n", error->message);
  return status;
}
