/* skerry-terminal ENGINE CONTAINER COMMAND…
 *
 * Runs a command in a container on this terminal, for `skerry attach` and `skerry shell`. It talks to the engine
 * itself, so it goes on when the core quits or moves to the window. */

#include "config.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <termios.h>

#include "base/skerry-error.h"
#include "base/skerry-json.h"
#include "base/skerry-program.h"
#include "runtime/docker/skerry-demux.h"
#include "runtime/docker/skerry-exec.h"

#define EXIT_UNAVAILABLE 5
#define EXIT_BY_SIGNAL 128

/* Sets the size before the command can ask for it, and tells the process ID: the engine leaves a command running when
 * its client goes, so it has to be ended from here. */
#define PROLOGUE "[ -t 0 ] && stty rows \"$1\" cols \"$2\"; shift 2; echo $$; exec \"$@\""

typedef struct
{
  SkerryDocker *docker;
  const char *container;
  char *exec_id;
  int socket;
  gboolean tty;
  SkerryDemux demux;

  char pid[16];
  gboolean started; /* The line with the process ID has come. */

  guint8 input[16 * 1024];
  gsize input_length;
  gboolean input_ended;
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
    skerry_docker_do (self->docker, "POST", NULL, NULL, "/exec/%s/resize?h=%u&w=%u", self->exec_id, size.ws_row,
                      size.ws_col);
}

static GSocketConnection *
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
  SkerryExecOptions options = { (const char *const *) argv, self->tty ? environment : NULL, self->tty };

  return skerry_exec_start (self->docker, self->container, &options, &self->exec_id, NULL, error);
}

static void
write_out (Terminal *self, int fd, const guint8 *data, gsize length)
{
  for (; fd == STDOUT_FILENO && !self->started && length > 0; data++, length--)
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

/* FALSE at the end of the command's output. */
static gboolean
pass_output (Terminal *self)
{
  guint8 buffer[64 * 1024];
  gssize received = recv (self->socket, buffer, sizeof buffer, MSG_DONTWAIT);
  const guint8 *data = buffer;
  gsize length = MAX (received, 0);
  SkerryDemuxPiece piece;

  if (self->tty)
    write_out (self, STDOUT_FILENO, data, length);
  else
    while (skerry_demux_next (&self->demux, &data, &length, &piece))
      write_out (self, piece.is_stderr ? STDERR_FILENO : STDOUT_FILENO, piece.data, piece.length);
  return received > 0 || (received < 0 && errno == EAGAIN);
}

static void
read_input (Terminal *self)
{
  gssize length = read (STDIN_FILENO, self->input, sizeof self->input);

  if (length > 0)
    self->input_length = length;
  else if (length < 0 && errno == EAGAIN)
    return;
  else if (self->tty)
    self->fatal_signal = SIGHUP;
  else
    {
      self->input_ended = TRUE;
      shutdown (self->socket, SHUT_WR);
    }
}

static void
send_input (Terminal *self)
{
  gssize sent = send (self->socket, self->input, self->input_length, MSG_DONTWAIT | MSG_NOSIGNAL);

  if (sent > 0)
    {
      self->input_length -= sent;
      memmove (self->input, self->input + sent, self->input_length);
    }
  else if (errno != EAGAIN)
    {
      self->input_length = 0;
      self->input_ended = TRUE;
    }
}

static void
take_signal (Terminal *self, int signals)
{
  struct signalfd_siginfo info;

  if (read (signals, &info, sizeof info) != sizeof info)
    return;

  if (info.ssi_signo == SIGWINCH)
    send_size (self);
  else
    self->fatal_signal = info.ssi_signo;
}

static void
pump (Terminal *self, int signals)
{
  while (self->fatal_signal == 0)
    {
      gboolean wants_input = self->started && !self->input_ended && self->input_length == 0;
      struct pollfd fds[] = {
        { .fd = self->socket, .events = POLLIN | (self->input_length > 0 ? POLLOUT : 0) },
        { .fd = wants_input ? STDIN_FILENO : -1, .events = POLLIN },
        { .fd = signals, .events = POLLIN },
      };

      if (poll (fds, G_N_ELEMENTS (fds), -1) < 0)
        continue;
      if (fds[2].revents != 0)
        take_signal (self, signals);
      if ((fds[0].revents & ~POLLOUT) != 0 && !pass_output (self))
        return;
      if ((fds[0].revents & POLLOUT) != 0)
        send_input (self);
      if (fds[1].revents != 0)
        read_input (self);
    }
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
    skerry_exec_run (self->docker, self->container, argv, NULL, NULL, NULL, NULL);
}

/* Podman ends the stream a moment before it knows the status. */
static int
get_exit_status (Terminal *self, GError **error)
{
  g_autofree char *path = g_strdup_printf ("/exec/%s/json", self->exec_id);

  for (int attempt = 0; attempt < 250; attempt++, g_usleep (20 * G_TIME_SPAN_MILLISECOND))
    {
      g_autoptr (JsonNode) reply = skerry_docker_call (self->docker, "GET", path, NULL, NULL, error);

      if (reply == NULL)
        return EXIT_UNAVAILABLE;
      if (!skerry_json_get_boolean (skerry_json_as_object (reply), "Running", FALSE))
        return skerry_json_get_int (skerry_json_as_object (reply), "ExitCode", EXIT_FAILURE);
    }

  hang_up (self);
  skerry_fail (error, SKERRY_ERROR_UNAVAILABLE, _ ("The engine closed the connection to the sandbox"));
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

static int
run (const char *engine, const char *container, char **command, GError **error)
{
  int signals = catch_signals ();
  g_autoptr (SkerryDocker) docker = skerry_docker_connect (engine, NULL, error);
  Terminal self = { .docker = docker, .container = container, .tty = isatty (STDIN_FILENO) && isatty (STDOUT_FILENO) };
  g_autoptr (GSocketConnection) connection = docker != NULL ? start (&self, command, error) : NULL;

  if (connection == NULL)
    return EXIT_UNAVAILABLE;

  self.socket = g_socket_get_fd (g_socket_connection_get_socket (connection));
  pump_in_raw_mode (&self, signals);
  if (self.fatal_signal != 0)
    hang_up (&self);

  int status = self.fatal_signal != 0 ? EXIT_BY_SIGNAL + self.fatal_signal : get_exit_status (&self, error);

  g_free (self.exec_id);
  return status;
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

  if (error != NULL)
    g_printerr ("skerry: %s\n", error->message);
  return status;
}
