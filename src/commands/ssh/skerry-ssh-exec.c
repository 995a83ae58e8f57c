#include "commands/ssh/skerry-ssh-exec.h"

#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <gio/gunixoutputstream.h>
#include <glib-unix.h>

#include "base/skerry-thread.h"

#define TRAILER_LEAD '\376'
#define STATUS_DIGITS 3
#define READ_SIZE 65536
/* After this, a host that has not confirmed a kill is taken to be gone. */
#define KILL_SECONDS 10
#define STATUS_KILLED (128 + SIGKILL)

typedef struct Session Session;

/* Passes one output stream on, up to the trailer. */
typedef struct
{
  Session *session;
  GInputStream *source;
  GOutputStream *target;
  GByteArray *held; /* What is being written, and after it what may be the start of the trailer. */
  gsize n_writing;
} Pump;

/* The command and each operation under way have a reference. */
struct Session
{
  SkerryProcess *command; /* NULL once it has ended or been dropped. */
  SkerrySsh *ssh;
  GStrv arguments;
  char *trailer;
  gboolean needs_watchdog;
  GCancellable *cancellable;

  GSubprocess *process;
  GSubprocess *watchdog;
  GInputStream *input;
  Pump pumps[2];

  guint n_unfinished; /* The pumps, and after a kill the watchdog. */
  int status;
  gboolean started;
  gboolean killed;
  guint kill_source;
};

static void pump_read (Pump *pump);

static void
session_clear (gpointer data)
{
  Session *self = data;

  for (gsize i = 0; i < G_N_ELEMENTS (self->pumps); i++)
    {
      g_clear_object (&self->pumps[i].target);
      g_clear_pointer (&self->pumps[i].held, g_byte_array_unref);
    }
  g_clear_handle_id (&self->kill_source, g_source_remove);
  g_clear_object (&self->input);
  g_clear_object (&self->process);
  g_clear_object (&self->watchdog);
  g_object_unref (self->cancellable);
  g_object_unref (self->ssh);
  g_strfreev (self->arguments);
  g_free (self->trailer);
}

static void
session_unref (Session *self)
{
  g_rc_box_release_full (self, session_clear);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Session, session_unref)

static void
finish (Session *self)
{
  g_autoptr (SkerryProcess) command = self->command != NULL ? g_object_ref (g_steal_pointer (&self->command)) : NULL;

  g_cancellable_cancel (self->cancellable);
  g_clear_handle_id (&self->kill_source, g_source_remove);
  g_clear_object (&self->input);
  for (gsize i = 0; i < G_N_ELEMENTS (self->pumps); i++)
    g_clear_object (&self->pumps[i].target);
  if (self->process != NULL)
    g_subprocess_force_exit (self->process);

  /* After a line the watchdog just exits. If its input is closed without one, it ends the process tree. */
  if (self->watchdog != NULL && self->status != SKERRY_PROCESS_LOST)
    g_output_stream_write (g_subprocess_get_stdin_pipe (self->watchdog), "\n", 1, NULL, NULL);
  if (self->watchdog != NULL)
    g_output_stream_close (g_subprocess_get_stdin_pipe (self->watchdog), NULL, NULL);
  if (command != NULL)
    skerry_process_ended (command, self->status);
}

static void
finish_part (Session *self)
{
  if (--self->n_unfinished == 0)
    finish (self);
}

static void
watchdog_ended_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (Session) self = user_data;

  if (g_subprocess_get_successful (self->watchdog) && self->status == SKERRY_PROCESS_LOST)
    self->status = STATUS_KILLED;
  finish_part (self);
}

static gboolean
give_up_cb (gpointer user_data)
{
  Session *self = user_data;

  self->kill_source = 0;
  g_subprocess_force_exit (self->watchdog);
  g_cancellable_cancel (self->cancellable);
  return G_SOURCE_REMOVE;
}

static void
kill_session (gpointer user_data)
{
  Session *self = user_data;

  if (self->killed)
    return;

  self->killed = TRUE;
  if (!self->started || self->watchdog == NULL)
    {
      self->status = STATUS_KILLED;
      g_cancellable_cancel (self->cancellable);
      return;
    }

  self->n_unfinished++;
  self->kill_source = g_timeout_add_seconds (KILL_SECONDS, give_up_cb, self);
  g_output_stream_close (g_subprocess_get_stdin_pipe (self->watchdog), NULL, NULL);
  g_subprocess_wait_async (self->watchdog, NULL, watchdog_ended_cb, g_rc_box_acquire (self));
}

static void
command_dropped (gpointer user_data)
{
  g_autoptr (Session) self = user_data;

  self->command = NULL;
}

/* How much of what is held is surely output. */
static gsize
count_output (const Pump *pump)
{
  const char *trailer = pump->session->trailer;
  const guint8 *end = pump->held->data + pump->held->len;
  const guint8 *lead = pump->held->data;

  for (; (lead = memchr (lead, TRAILER_LEAD, end - lead)) != NULL; lead++)
    if (memcmp (lead + 1, trailer, MIN (strlen (trailer), (gsize) (end - lead - 1))) == 0)
      return lead - pump->held->data;
  return pump->held->len;
}

static void
pump_end (Pump *pump)
{
  g_clear_object (&pump->target);
  finish_part (pump->session);
}

static void
pump_written_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Pump *pump = user_data;
  g_autoptr (Session) self = pump->session;
  gsize digits = 1 + strlen (self->trailer);

  if (!g_output_stream_write_all_finish (G_OUTPUT_STREAM (source), result, NULL, NULL))
    kill_session (self);

  g_byte_array_remove_range (pump->held, 0, pump->n_writing);
  if (pump->held->len < digits + STATUS_DIGITS)
    {
      pump_read (pump);
      return;
    }

  g_autofree char *status = g_strndup ((const char *) pump->held->data + digits, STATUS_DIGITS);

  self->status = (guint8) g_ascii_strtoull (status, NULL, 10);
  pump_end (pump);
}

static void
pump_read_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  Pump *pump = user_data;
  g_autoptr (Session) self = pump->session;
  g_autoptr (GBytes) bytes = g_input_stream_read_bytes_finish (pump->source, result, NULL);

  if (bytes == NULL || g_bytes_get_size (bytes) == 0)
    {
      pump_end (pump);
      return;
    }

  g_byte_array_append (pump->held, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes));
  pump->n_writing = count_output (pump);
  g_output_stream_write_all_async (pump->target, pump->held->data, pump->n_writing, G_PRIORITY_DEFAULT,
                                   self->cancellable, pump_written_cb, pump);
  g_steal_pointer (&self);
}

static void
pump_read (Pump *pump)
{
  Session *self = g_rc_box_acquire (pump->session);

  g_input_stream_read_bytes_async (pump->source, READ_SIZE, G_PRIORITY_DEFAULT, self->cancellable, pump_read_cb, pump);
}

/* Blocks. */
static gboolean
start_watchdog (Session *self, GError **error)
{
  char line[64] = "";

  /* A byte at a time, as everything after the line is the command's. */
  for (gsize i = 0; i < sizeof line - 1 && strchr (line, '\n') == NULL; i++)
    if (g_input_stream_read (g_subprocess_get_stdout_pipe (self->process), &line[i], 1, self->cancellable, NULL) <= 0)
      return skerry_ssh_fail_lost (self->ssh, error);

  g_auto (GStrv) tree = g_strsplit (g_strstrip (line), " ", 2);
  g_auto (GStrv) arguments =
      skerry_ssh_exec_op_dup_arguments (&(SkerrySshExecOp){ "watchdog", (const char *const *) tree });

  self->watchdog = skerry_ssh_start (self->ssh, skerry_ssh_exec_op_get_script (), (const char *const *) arguments,
                                     self->cancellable, error);
  return self->watchdog != NULL;
}

static void
start_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Session *self = data;
  g_autoptr (GError) error = NULL;

  self->process = skerry_ssh_start (self->ssh, skerry_ssh_exec_op_get_script (), (const char *const *) self->arguments,
                                    cancellable, &error);
  if (self->process != NULL && self->needs_watchdog)
    start_watchdog (self, &error);
  if (error != NULL && !g_cancellable_is_cancelled (cancellable))
    g_message ("Could not start a process on %s: %s", skerry_ssh_get_address (self->ssh)->host, error->message);
  g_task_return_boolean (task, error == NULL);
}

static void
started_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (Session) self = user_data;

  if (!g_task_propagate_boolean (G_TASK (result), NULL))
    {
      finish (self);
      return;
    }

  GOutputStream *input = g_subprocess_get_stdin_pipe (self->process);

  self->started = TRUE;
  if (self->needs_watchdog)
    g_output_stream_write (input, "\n", 1, NULL, NULL);
  g_output_stream_splice_async (input, self->input,
                                G_OUTPUT_STREAM_SPLICE_CLOSE_SOURCE | G_OUTPUT_STREAM_SPLICE_CLOSE_TARGET,
                                G_PRIORITY_DEFAULT, self->cancellable, NULL, NULL);

  self->pumps[0].source = g_subprocess_get_stdout_pipe (self->process);
  self->pumps[1].source = g_subprocess_get_stderr_pipe (self->process);
  self->n_unfinished = G_N_ELEMENTS (self->pumps);
  for (gsize i = 0; i < G_N_ELEMENTS (self->pumps); i++)
    {
      self->pumps[i].session = self;
      self->pumps[i].held = g_byte_array_new ();
      pump_read (&self->pumps[i]);
    }
}

static gboolean
open_pipe (GInputStream **reader, GOutputStream **writer, GError **error)
{
  int ends[2];

  if (!g_unix_open_pipe (ends, FD_CLOEXEC, error))
    return FALSE;

  *reader = g_unix_input_stream_new (ends[0], TRUE);
  *writer = g_unix_output_stream_new (ends[1], TRUE);
  return g_unix_set_fd_nonblocking (ends[0], TRUE, error) && g_unix_set_fd_nonblocking (ends[1], TRUE, error);
}

SkerryProcess *
skerry_ssh_exec_start (SkerrySsh *ssh, const SkerrySshExecOp *exec_op, GError **error)
{
  g_autoptr (Session) self = g_rc_box_new0 (Session);
  g_autoptr (GOutputStream) input = NULL;
  g_autoptr (GInputStream) output = NULL;
  g_autoptr (GInputStream) errors = NULL;
  SkerrySshExecOp trailed = *exec_op;

  trailed.trailer = self->trailer = g_uuid_string_random ();
  self->arguments = skerry_ssh_exec_op_dup_arguments (&trailed);
  self->ssh = g_object_ref (ssh);
  self->needs_watchdog = g_str_equal (exec_op->name, "run");
  self->cancellable = g_cancellable_new ();
  self->status = SKERRY_PROCESS_LOST;
  if (!open_pipe (&self->input, &input, error) || !open_pipe (&output, &self->pumps[0].target, error) ||
      !open_pipe (&errors, &self->pumps[1].target, error))
    return NULL;

  g_autoptr (GTask) task = g_task_new (NULL, self->cancellable, started_cb, g_rc_box_acquire (self));

  self->command = skerry_process_new (input, output, errors, kill_session, g_rc_box_acquire (self), command_dropped);
  g_task_set_task_data (task, self, NULL);
  skerry_task_run_in_thread (task, start_in_thread);
  return self->command;
}
