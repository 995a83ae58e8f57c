#include "config.h"

#include "net/ssh/skerry-ssh.h"

#include <gio/gfiledescriptorbased.h>
#include <glib-unix.h>
#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "net/ssh/skerry-ssh-process.h"

/* All that the account's own shell has to understand, which may be fish or csh. The script is the first line of the
 * input, and `read` takes nothing after it. */
#define READER "exec sh -c 'IFS= read -r line && eval \"$line\"'"
/* Start-up files print what they like before this. */
#define MARK "skerry-script-begins"
#define PREAMBLE "nl=$(printf '\\nx'); nl=${nl%x}; echo " MARK "; echo " MARK " >&2; set --"

#define START_TIMEOUT (60 * G_TIME_SPAN_SECOND)
#define MAX_GREETING (64 * 1024)
#define MAX_COMPLAINT 2048
#define SSH_FAILED 255

enum
{
  INPUT,
  OUTPUT,
  ERRORS,
  N_STREAMS
};

/* The three pipes of a process, served together so that none can block another. */
typedef struct
{
  int fds[N_STREAMS]; /* -1 for one that is done with. */
  const char *input;
  gsize input_length;
  GString *output;
  GString *errors;
} Exchange;

static void
exchange_clear (Exchange *self)
{
  if (self->output != NULL)
    g_string_free (self->output, TRUE);
  g_string_free (self->errors, TRUE);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Exchange, exchange_clear)

static Exchange
exchange_with (GSubprocess *process, const char *input, gsize input_length)
{
  gpointer streams[] = { g_subprocess_get_stdin_pipe (process), g_subprocess_get_stdout_pipe (process),
                         g_subprocess_get_stderr_pipe (process) };
  Exchange self = { { 0 }, input, input_length, g_string_new (NULL), g_string_new (NULL) };

  for (int i = 0; i < N_STREAMS; i++)
    {
      self.fds[i] = g_file_descriptor_based_get_fd (streams[i]);
      g_unix_set_fd_nonblocking (self.fds[i], TRUE, NULL);
    }
  if (input_length == 0)
    self.fds[INPUT] = -1;
  return self;
}

static void
read_some (int *fd, GString *text, gsize at_most)
{
  char buffer[32768];
  gssize length = read (*fd, buffer, MIN (at_most, sizeof buffer));

  if (length > 0)
    g_string_append_len (text, buffer, length);
  else if (length == 0 || (errno != EAGAIN && errno != EINTR))
    *fd = -1;
}

static void
write_some (Exchange *self)
{
  gssize length = write (self->fds[INPUT], self->input, self->input_length);

  if (length > 0)
    {
      self->input += length;
      self->input_length -= length;
    }
  if (self->input_length == 0 || (length < 0 && errno != EAGAIN && errno != EINTR))
    self->fds[INPUT] = -1;
}

static gboolean
exchange_step (Exchange *self, gsize at_most, int timeout, GCancellable *cancellable, GError **error)
{
  GPollFD polled[N_STREAMS + 1] = { { self->fds[INPUT], G_IO_OUT },
                                    { self->fds[OUTPUT], G_IO_IN },
                                    { self->fds[ERRORS], G_IO_IN } };
  gboolean can_cancel = g_cancellable_make_pollfd (cancellable, &polled[N_STREAMS]);

  g_poll (polled, N_STREAMS + can_cancel, timeout);
  if (can_cancel)
    g_cancellable_release_fd (cancellable);

  if (polled[INPUT].revents != 0)
    write_some (self);
  if (polled[OUTPUT].revents != 0)
    read_some (&self->fds[OUTPUT], self->output, at_most);
  if (polled[ERRORS].revents != 0)
    read_some (&self->fds[ERRORS], self->errors, at_most);
  return !g_cancellable_set_error_if_cancelled (cancellable, error);
}

static char *
dup_complaint (GString *text)
{
  return g_strstrip (g_utf8_make_valid (text->str, MIN (text->len, MAX_COMPLAINT)));
}

static void
append_word (GString *line, const char *word)
{
  g_string_append (line, " '");
  for (; *word != '\0'; word++)
    if (*word == '\'')
      g_string_append (line, "'\\''");
    else if (*word == '\n')
      g_string_append (line, "'\"$nl\"'");
    else
      g_string_append_c (line, *word);
  g_string_append_c (line, '\'');
}

static GString *
encode_script (const char *script, const char *const *arguments)
{
  GString *line = g_string_new (PREAMBLE);

  for (; arguments != NULL && *arguments != NULL; arguments++)
    append_word (line, *arguments);
  g_string_append (line, "; eval 'unset line nl;'");
  append_word (line, script);
  return g_string_append_c (line, '\n');
}

static gboolean
is_marked (const GString *text)
{
  return text->len > strlen (MARK) && strcmp (text->str + text->len - strlen (MARK "\n"), MARK "\n") == 0;
}

/* A byte at a time, since what follows the marks is the caller's to read. */
static gboolean
hand_over (SkerrySsh *self, GSubprocess *process, const GString *line, GCancellable *cancellable, GError **error)
{
  g_auto (Exchange) exchange = exchange_with (process, line->str, line->len);
  gint64 deadline = g_get_monotonic_time () + START_TIMEOUT;

  while ((exchange.fds[OUTPUT] >= 0 || exchange.fds[ERRORS] >= 0) && g_get_monotonic_time () < deadline &&
         exchange.output->len + exchange.errors->len < MAX_GREETING)
    {
      if (!exchange_step (&exchange, 1, 1000, cancellable, error))
        return FALSE;
      if (is_marked (exchange.output))
        exchange.fds[OUTPUT] = -1;
      if (is_marked (exchange.errors))
        exchange.fds[ERRORS] = -1;
    }
  if (is_marked (exchange.output) && is_marked (exchange.errors))
    return TRUE;

  g_autofree char *complaint = dup_complaint (exchange.errors->len > 0 ? exchange.errors : exchange.output);
  g_autoptr (GSubprocess) login = skerry_ssh_dup_login (self);

  if (login == NULL)
    return skerry_ssh_fail_lost (self, error);
  return skerry_fail (error, SKERRY_ERROR_UNAVAILABLE,
                      _ ("%s lets you log in, but runs no command (%s). Skerry needs an account with a shell."),
                      skerry_ssh_get_address (self)->host, *complaint != '\0' ? complaint : _ ("no answer"));
}

GSubprocess *
skerry_ssh_start (SkerrySsh *self, const char *script, const char *const *arguments, GCancellable *cancellable,
                  GError **error)
{
  g_autofree char *control = skerry_ssh_dup_control (self, cancellable, error);

  if (control == NULL)
    return NULL;

  /* Past the server's limit of sessions to a connection, ssh logs in by itself. */
  const char *options[] = { "-S", control,          "-o", "ControlMaster=no", "-o", "SessionType=default",
                            "-o", "LogLevel=QUIET", NULL };
  GSubprocessFlags pipes =
      G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE;
  g_autoptr (GSubprocess) process =
      skerry_ssh_process_start (skerry_ssh_get_address (self), options, READER, pipes, error);
  g_autoptr (GString) line = encode_script (script, arguments);

  if (process == NULL || hand_over (self, process, line, cancellable, error))
    return g_steal_pointer (&process);

  g_subprocess_force_exit (process);
  return NULL;
}

static gboolean
exchange_all (Exchange *self, GSubprocess *process, GCancellable *cancellable, GError **error)
{
  while (self->fds[OUTPUT] >= 0 || self->fds[ERRORS] >= 0)
    {
      if (self->fds[INPUT] < 0)
        g_output_stream_close (g_subprocess_get_stdin_pipe (process), NULL, NULL);
      if (!exchange_step (self, G_MAXSIZE, -1, cancellable, error))
        return FALSE;
      if (self->output->len > SKERRY_SSH_MAX_OUTPUT)
        return skerry_fail (error, SKERRY_ERROR_TOO_LARGE, _ ("The server sent more than 16 MiB."));
      g_string_truncate (self->errors, MAX_COMPLAINT);
    }
  return g_subprocess_wait (process, cancellable, error);
}

GBytes *
skerry_ssh_run (SkerrySsh *self, const char *script, const char *const *arguments, GBytes *input,
                GCancellable *cancellable, GError **error)
{
  g_autoptr (GSubprocess) process = skerry_ssh_start (self, script, arguments, cancellable, error);

  if (process == NULL)
    return NULL;

  gsize length = 0;
  const char *data = input != NULL ? g_bytes_get_data (input, &length) : NULL;
  g_auto (Exchange) exchange = exchange_with (process, data, length);

  if (!exchange_all (&exchange, process, cancellable, error))
    {
      g_subprocess_force_exit (process);
      return NULL;
    }

  int status = g_subprocess_get_if_exited (process) ? g_subprocess_get_exit_status (process) : SSH_FAILED;
  g_autofree char *complaint = dup_complaint (exchange.errors);

  if (status == 0)
    return g_string_free_to_bytes (g_steal_pointer (&exchange.output));

  if (status == SSH_FAILED)
    skerry_ssh_fail_lost (self, error);
  else if (*complaint != '\0')
    skerry_fail (error, SKERRY_ERROR_FAILED, "%s", complaint);
  else
    skerry_fail (error, SKERRY_ERROR_FAILED, _ ("%s ended with status %d"), "sh", status);
  return NULL;
}
