#include "config.h"

#include "net/ssh/skerry-ssh.h"

#include <glib/gi18n.h>
#include <signal.h>

#include "base/skerry-error.h"
#include "net/ssh/skerry-ssh-failure.h"
#include "net/ssh/skerry-ssh-process.h"

/* Beyond ssh's own limit for connecting, this leaves time to touch a security key. */
#define LOGIN_TIMEOUT (45 * G_TIME_SPAN_SECOND)
#define CANCEL_INTERVAL (100 * G_TIME_SPAN_MILLISECOND)
#define MAX_LOG_LINE 1024

typedef enum
{
  LOGIN_STARTING,
  LOGIN_READY,
  LOGIN_ENDED,
} LoginState;

/* One ssh that is the master of a shared connection. The thread that reads its log has a reference too. */
typedef struct
{
  GSubprocess *process;
  char *control;
  gint64 deadline;

  GMutex lock;
  GCond changed;
  LoginState state;
  SkerrySshLog log;
} Login;

struct _SkerrySsh
{
  GObject parent_instance;

  SkerrySshAddress *address;
  GMutex lock;
  Login *login;
  gboolean closed;
};

G_DEFINE_FINAL_TYPE (SkerrySsh, skerry_ssh, G_TYPE_OBJECT)

static void
login_clear (gpointer data)
{
  Login *login = data;

  g_clear_object (&login->process);
  g_free (login->control);
  g_cond_clear (&login->changed);
  g_mutex_clear (&login->lock);
}

static void
login_unref (Login *login)
{
  g_atomic_rc_box_release_full (login, login_clear);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Login, login_unref)

static void
login_end (Login *login)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&login->lock);

  g_subprocess_send_signal (login->process, SIGTERM);
  login->state = LOGIN_ENDED;
  g_cond_broadcast (&login->changed);
}

static LoginState
login_get_state (Login *login)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&login->lock);

  return g_subprocess_get_identifier (login->process) != NULL ? login->state : LOGIN_ENDED;
}

/* ssh makes its socket once it has logged in, and logs something more after that. */
static void
login_read_line (Login *login, const char *line)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&login->lock);

  if (login->state != LOGIN_STARTING)
    return;

  g_autofree char *path = skerry_ssh_socket_path (login->control);

  skerry_ssh_log_read (&login->log, line);
  if (g_file_test (path, G_FILE_TEST_EXISTS))
    {
      login->state = LOGIN_READY;
      g_cond_broadcast (&login->changed);
    }
}

static gpointer
follow_log (gpointer data)
{
  g_autoptr (Login) login = data;
  g_autoptr (GString) line = g_string_new (NULL);
  char buffer[4096];
  gssize length;

  while ((length = g_input_stream_read (g_subprocess_get_stderr_pipe (login->process), buffer, sizeof buffer, NULL,
                                        NULL)) > 0)
    for (const char *c = buffer; c < buffer + length; c++)
      if (*c == '\n')
        {
          login_read_line (login, line->str);
          g_string_truncate (line, 0);
        }
      else if (!g_ascii_iscntrl (*c) && line->len < MAX_LOG_LINE)
        g_string_append_c (line, *c);

  login_end (login);
  skerry_ssh_socket_remove (login->control);
  return NULL;
}

static Login *
login_start (const SkerrySshAddress *address, GError **error)
{
  g_autoptr (Login) login = g_atomic_rc_box_new0 (Login);

  g_mutex_init (&login->lock);
  g_cond_init (&login->changed);
  login->control = skerry_ssh_socket_new_name ();
  login->deadline = g_get_monotonic_time () + LOGIN_TIMEOUT;

  const char *options[] = { "-N", "-S", login->control, "-o", "ControlMaster=yes", "-o", "LogLevel=DEBUG1", NULL };

  login->process = skerry_ssh_process_start (address, options, NULL,
                                             G_SUBPROCESS_FLAGS_STDOUT_SILENCE | G_SUBPROCESS_FLAGS_STDERR_PIPE, error);
  if (login->process == NULL)
    return NULL;

  g_debug ("Logging in to %s", address->host);
  g_thread_unref (g_thread_new ("skerry-ssh-log", follow_log, g_atomic_rc_box_acquire (login)));
  return g_steal_pointer (&login);
}

static gboolean
login_wait (Login *login, const SkerrySshAddress *address, GCancellable *cancellable, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&login->lock);

  while (login->state == LOGIN_STARTING && g_get_monotonic_time () < login->deadline)
    {
      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        return FALSE;
      g_cond_wait_until (&login->changed, &login->lock, g_get_monotonic_time () + CANCEL_INTERVAL);
    }
  if (login->state == LOGIN_READY)
    return TRUE;

  GError *cause = skerry_ssh_log_explain (&login->log, address);

  g_debug ("Could not log in to %s: %s", address->host, cause->message);
  g_propagate_error (error, cause);
  g_clear_pointer (&locker, g_mutex_locker_free);
  login_end (login);
  return FALSE;
}

static Login *
log_in (SkerrySsh *self, GCancellable *cancellable, GError **error)
{
  g_mutex_lock (&self->lock);
  if (self->login != NULL && login_get_state (self->login) == LOGIN_ENDED)
    g_clear_pointer (&self->login, login_unref);
  if (self->closed)
    skerry_ssh_fail_lost (self, error);
  else if (self->login == NULL)
    self->login = login_start (self->address, error);

  g_autoptr (Login) login = self->login != NULL && !self->closed ? g_atomic_rc_box_acquire (self->login) : NULL;

  g_mutex_unlock (&self->lock);
  return login != NULL && login_wait (login, self->address, cancellable, error) ? g_steal_pointer (&login) : NULL;
}

gboolean
skerry_ssh_log_in (SkerrySsh *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (Login) login = log_in (self, cancellable, error);

  return login != NULL;
}

char *
skerry_ssh_dup_control (SkerrySsh *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (GError) cause = NULL;
  g_autoptr (Login) login = log_in (self, cancellable, &cause);

  if (cause != NULL && cause->domain == SKERRY_SSH_ERROR)
    skerry_fail (error, SKERRY_ERROR_UNAVAILABLE, "%s", cause->message);
  else if (cause != NULL)
    g_propagate_error (error, g_steal_pointer (&cause));
  return login != NULL ? g_strdup (login->control) : NULL;
}

void
skerry_ssh_log_out (SkerrySsh *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  g_autoptr (Login) login = g_steal_pointer (&self->login);

  if (login != NULL)
    login_end (login);
}

void
skerry_ssh_close (SkerrySsh *self)
{
  g_mutex_lock (&self->lock);
  self->closed = TRUE;
  g_mutex_unlock (&self->lock);
  skerry_ssh_log_out (self);
}

GSubprocess *
skerry_ssh_dup_login (SkerrySsh *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return self->login && login_get_state (self->login) == LOGIN_READY ? g_object_ref (self->login->process) : NULL;
}

gboolean
skerry_ssh_fail_lost (SkerrySsh *self, GError **error)
{
  return skerry_fail (error, SKERRY_ERROR_UNAVAILABLE, _ ("The connection to %s was lost."), self->address->host);
}

static void
skerry_ssh_finalize (GObject *object)
{
  SkerrySsh *self = SKERRY_SSH (object);

  skerry_ssh_log_out (self);
  skerry_ssh_address_free (self->address);
  g_mutex_clear (&self->lock);

  G_OBJECT_CLASS (skerry_ssh_parent_class)->finalize (object);
}

static void
skerry_ssh_class_init (SkerrySshClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_ssh_finalize;

  /* As GSocket does: writing to an ssh that has ended must be an error and no more. */
  signal (SIGPIPE, SIG_IGN);
}

static void
skerry_ssh_init (SkerrySsh *self)
{
  g_mutex_init (&self->lock);
}

SkerrySsh *
skerry_ssh_new (const SkerrySshAddress *address)
{
  SkerrySsh *self = g_object_new (SKERRY_TYPE_SSH, NULL);

  self->address = skerry_ssh_address_copy (address);
  return self;
}

const SkerrySshAddress *
skerry_ssh_get_address (SkerrySsh *self)
{
  return self->address;
}
