#include "config.h"

#include "cli/io/skerry-attachment.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gunixfdlist.h>
#include <glib/gi18n.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

#include "base/skerry-error.h"
#include "cli/io/skerry-output.h"

#define N_STREAMS 3
#define CHUNK_SIZE (64 * 1024)
/* The longest line that a terminal takes. */
#define MAX_LINE 4096

struct _SkerryAttachment
{
  int n_streams;
  int sockets[N_STREAMS];
  GThread *writers[N_STREAMS];
  gboolean started;
};

static volatile sig_atomic_t stop_socket = -1;
static volatile sig_atomic_t caught_signal;
/* Held while the terminal is read, so that an answer does not go to the command. */
static GMutex terminal_lock;

/* Another program may have made a shared descriptor non-blocking. */
static gboolean
may_try_again (int fd, short event)
{
  return errno == EINTR || (errno == EAGAIN && (poll (&(struct pollfd){ fd, event }, 1, -1) > 0 || errno == EINTR));
}

/* Like read(), but it holds the lock only while there is something to read. */
static ssize_t
read_terminal (int fd, char *chunk, size_t size)
{
  struct pollfd typed = { fd, POLLIN };

  while (poll (&typed, 1, -1) > 0)
    {
      g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&terminal_lock);

      if (poll (&typed, 1, 0) > 0)
        return read (fd, chunk, size);
    }
  return -1;
}

/* Gives the errno of a write that failed, or 0. */
static int
copy (int from, int to, gboolean to_core)
{
  char chunk[CHUNK_SIZE];
  /* In the background nobody is asked, and a read must fail at once. */
  gboolean shares_terminal = to_core && tcgetpgrp (from) == getpgrp ();

  while (TRUE)
    {
      ssize_t count = shares_terminal ? read_terminal (from, chunk, sizeof chunk) : read (from, chunk, sizeof chunk);

      if (count == 0 || (count < 0 && !may_try_again (from, POLLIN)))
        return 0;
      for (ssize_t done = 0; done < count;)
        {
          ssize_t written =
              to_core ? send (to, chunk + done, count - done, MSG_NOSIGNAL) : write (to, chunk + done, count - done);

          if (written < 0 && !may_try_again (to, POLLOUT))
            return errno;
          done += MAX (written, 0);
        }
    }
}

static gpointer
copy_input (gpointer data)
{
  int socket = GPOINTER_TO_INT (data);

  copy (STDIN_FILENO, socket, TRUE);
  shutdown (socket, SHUT_WR);
  return NULL;
}

static gpointer
copy_to (SkerryAttachment *self, int fd)
{
  int failure = copy (self->sockets[fd], fd, FALSE);

  if (failure != 0)
    shutdown (self->sockets[fd], SHUT_RDWR);
  return GINT_TO_POINTER (failure);
}

static gpointer
copy_output (gpointer self)
{
  return copy_to (self, STDOUT_FILENO);
}

static gpointer
copy_errors (gpointer self)
{
  return copy_to (self, STDERR_FILENO);
}

/* If standard output and error are the same file, one socket carries both, which keeps their order. */
static gboolean
errors_go_with_output (void)
{
  struct stat output, errors;

  return fstat (STDOUT_FILENO, &output) == 0 && fstat (STDERR_FILENO, &errors) == 0 && output.st_dev == errors.st_dev &&
         output.st_ino == errors.st_ino;
}

SkerryAttachment *
skerry_attachment_new (GUnixFDList **far_ends, GError **error)
{
  g_autofree SkerryAttachment *self = g_new0 (SkerryAttachment, 1);
  int far[N_STREAMS];

  self->n_streams = errors_go_with_output () ? N_STREAMS - 1 : N_STREAMS;
  for (int i = 0; i < self->n_streams; i++)
    {
      int ends[2];

      if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        {
          skerry_fail (error, SKERRY_ERROR_FAILED, "%s", g_strerror (errno));
          return NULL;
        }
      self->sockets[i] = ends[0];
      far[i] = ends[1];
    }
  *far_ends = g_unix_fd_list_new_from_array (far, self->n_streams);
  return g_steal_pointer (&self);
}

static void
stop_command (int signal_number)
{
  caught_signal = signal_number;
  shutdown (stop_socket, SHUT_WR); // NOLINT(bugprone-signal-handler,cert-sig30-c): POSIX allows it.
}

static void
catch_once (int signal_number)
{
  struct sigaction action;

  /* A shell starts a background command with Ctrl+C ignored. */
  if (sigaction (signal_number, NULL, &action) == 0 && action.sa_handler != SIG_IGN)
    sigaction (signal_number, &(struct sigaction){ .sa_handler = stop_command, .sa_flags = SA_RESTART | SA_RESETHAND },
               NULL);
}

void
skerry_attachment_start (SkerryAttachment *self)
{
  self->started = TRUE;
  stop_socket = self->sockets[STDOUT_FILENO];
  catch_once (SIGINT);
  catch_once (SIGTERM);
  /* In the background of a terminal, the input then ends instead of stopping this program. */
  signal (SIGTTIN, SIG_IGN);

  g_thread_unref (g_thread_new ("input", copy_input, GINT_TO_POINTER (self->sockets[STDIN_FILENO])));
  for (int fd = STDOUT_FILENO; fd < self->n_streams; fd++)
    self->writers[fd] = g_thread_new ("output", fd == STDOUT_FILENO ? copy_output : copy_errors, self);
}

gboolean
skerry_attachment_can_ask (void)
{
  struct termios modes;

  /* A pager further down the pipeline reads the terminal key by key, and would take the answer. */
  return tcgetpgrp (STDERR_FILENO) == getpgrp () && tcgetattr (STDERR_FILENO, &modes) == 0 &&
         (modes.c_lflag & ICANON) != 0;
}

/* Blocks. The core shuts @socket down when the command ends. */
static char *
read_answer (int terminal, int socket)
{
  struct pollfd watched[] = { { terminal, POLLIN }, { socket, 0 } };
  char line[MAX_LINE];
  int n_ready;

  do
    n_ready = poll (watched, G_N_ELEMENTS (watched), -1);
  while (n_ready < 0 && errno == EINTR);

  ssize_t count = n_ready > 0 && watched[1].revents == 0 ? read (terminal, line, sizeof line) : 0;

  if (count > 0)
    return g_strstrip (g_strndup (line, count));
  fputc ('\n', stderr);
  return NULL;
}

char *
skerry_attachment_ask (SkerryAttachment *self, const char *prompt)
{
  int socket = self->sockets[STDOUT_FILENO];
  gboolean has_ended = poll (&(struct pollfd){ socket, 0 }, 1, 0) > 0;
  int terminal = !has_ended && skerry_attachment_can_ask () ? open ("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;

  if (terminal < 0)
    return NULL;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&terminal_lock);

  /* What was typed before the question is no answer to it. */
  tcflush (terminal, TCIFLUSH);
  skerry_print_styled (stderr, SKERRY_STYLE_BOLD, "%s ", prompt);

  char *answer = read_answer (terminal, socket);

  close (terminal);
  return answer;
}

gboolean
skerry_attachment_finish (SkerryAttachment *self, int *stop_signal, GError **error)
{
  int failure = 0;

  for (int fd = STDIN_FILENO; fd < self->n_streams; fd++)
    {
      if (self->writers[fd] != NULL)
        failure = GPOINTER_TO_INT (g_thread_join (self->writers[fd])) ?: failure;
      /* Once started, the input's thread and the signal handler may still use theirs. */
      if (!self->started)
        close (self->sockets[fd]);
    }
  g_free (self);
  *stop_signal = caught_signal;
  return failure == 0 ||
         skerry_fail (error, SKERRY_ERROR_FAILED, _ ("Could not write the output: %s"), g_strerror (failure));
}
