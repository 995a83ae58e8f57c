#include "config.h"

#include "servers/skerry-server-private.h"

#include <glib/gi18n.h>

#include "base/skerry-error.h"
#include "base/skerry-thread.h"
#include "net/ssh/skerry-ssh-failure.h"
#include "servers/skerry-engine-private.h"

#define MAX_RETRY_SECONDS 60
/* Servers ban those who keep failing to log in. */
#define REFUSED_RETRY_SECONDS 900

static const char enter_folder[] = "case $1 in '~'*) set -- \"$HOME${1#?}\" ;; esac\n"
                                   "mkdir -p -- \"$1\" && cd -- \"$1\" && printf %s \"$(pwd -P)\"";

typedef struct
{
  SkerrySsh *ssh;
  char *folder;
  gboolean has_engine;

  SkerryDocker *docker; /* The one in use, and afterwards the one that answers. */
  char *path;
} Check;

static void start_check (SkerryServer *self);

static void
check_free (Check *check)
{
  g_object_unref (check->ssh);
  g_clear_object (&check->docker);
  g_free (check->folder);
  g_free (check->path);
  g_free (check);
}

static gboolean
check_folder (Check *check, GCancellable *cancellable, GError **error)
{
  g_autoptr (GError) cause = NULL;
  g_autoptr (GBytes) path =
      skerry_ssh_run (check->ssh, enter_folder, (const char *[]){ check->folder, NULL }, NULL, cancellable, &cause);

  if (path != NULL)
    check->path = g_utf8_make_valid (g_bytes_get_data (path, NULL), -1);
  else if (g_error_matches (cause, SKERRY_ERROR, SKERRY_ERROR_FAILED))
    skerry_fail (error, SKERRY_ERROR_FAILED, _ ("The folder “%s” cannot be used there (%s). Choose another."),
                 check->folder, cause->message);
  else
    g_propagate_error (error, g_steal_pointer (&cause));
  return path != NULL;
}

/* A connection that works is kept, since whatever runs over it would have to start again. */
static gboolean
check_engine (Check *check, GCancellable *cancellable, GError **error)
{
  if (check->docker != NULL && skerry_docker_do (check->docker, "GET", cancellable, NULL, "/_ping"))
    return TRUE;

  g_clear_object (&check->docker);
  check->docker = skerry_docker_connect_over (check->ssh, cancellable, error);
  return check->docker != NULL;
}

static void
check_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Check *check = data;
  GError *error = NULL;

  if (skerry_ssh_log_in (check->ssh, cancellable, &error) && check_folder (check, cancellable, &error) &&
      (!check->has_engine || check_engine (check, cancellable, &error)))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static void
answer (gpointer task, gpointer data)
{
  SkerryServer *self = data;

  if (self->state == SKERRY_SERVER_ONLINE)
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_new_error (task, SKERRY_ERROR, SKERRY_ERROR_UNAVAILABLE, "%s",
                             self->detail ?: skerry_server_get_state_label (self));
}

static void
answer_waiting (SkerryServer *self)
{
  g_autoptr (GPtrArray) waiting = g_steal_pointer (&self->waiting);

  self->waiting = g_ptr_array_new_with_free_func (g_object_unref);
  g_ptr_array_foreach (waiting, answer, self);
}

static void
stop_checking (SkerryServer *self)
{
  g_cancellable_cancel (self->cancellable);
  g_clear_object (&self->cancellable);
  g_clear_handle_id (&self->retry_source, g_source_remove);
}

static gboolean
retry_cb (gpointer user_data)
{
  SkerryServer *self = user_data;

  self->retry_source = 0;
  start_check (self);
  return G_SOURCE_REMOVE;
}

static void
break_down (SkerryServer *self, const GError *error)
{
  gboolean refused = error->domain == SKERRY_SSH_ERROR && error->code != SKERRY_SSH_ERROR_UNREACHABLE;
  SkerryServerState state = refused && error->code == SKERRY_SSH_ERROR_KEY_MISSING    ? SKERRY_SERVER_KEY_MISSING
                            : refused && error->code == SKERRY_SSH_ERROR_KEY_REJECTED ? SKERRY_SERVER_KEY_REJECTED
                                                                                      : SKERRY_SERVER_UNREACHABLE;

  stop_checking (self);
  self->retry_seconds = refused ? REFUSED_RETRY_SECONDS : CLAMP (self->retry_seconds * 2, 1, MAX_RETRY_SECONDS);
  if (self->n_holds > 0)
    self->retry_source = g_timeout_add_seconds (self->retry_seconds, retry_cb, self);

  g_object_freeze_notify (G_OBJECT (self));
  skerry_server_set_checking (self, FALSE);
  skerry_server_set_state (self, state, error->message, skerry_ssh_error_get_command (error));
  if (self->engine != NULL)
    skerry_engine_set_remote (self->engine, self->settings->address, NULL, error->message);
  g_object_thaw_notify (G_OBJECT (self));
  answer_waiting (self);
}

static void
lose_connection (SkerryServer *self)
{
  g_autoptr (GError) error = NULL;

  skerry_ssh_fail_lost (self->ssh, &error);
  break_down (self, error);
}

static void
login_ended_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  if (g_subprocess_wait_finish (G_SUBPROCESS (source), result, NULL))
    lose_connection (user_data);
}

static void
come_online (SkerryServer *self, Check *check, GSubprocess *login)
{
  self->retry_seconds = 0;
  g_free (self->path);
  self->path = g_steal_pointer (&check->path);
  g_subprocess_wait_async (login, self->cancellable, login_ended_cb, self);

  g_object_freeze_notify (G_OBJECT (self));
  skerry_server_set_checking (self, FALSE);
  skerry_server_set_state (self, SKERRY_SERVER_ONLINE, NULL, NULL);
  if (self->engine != NULL)
    skerry_engine_set_remote (self->engine, self->settings->address, check->docker, NULL);
  g_object_thaw_notify (G_OBJECT (self));
  answer_waiting (self);
}

static void
checked_cb (GObject *source, GAsyncResult *result, gpointer user_data)
{
  g_autoptr (GError) error = NULL;

  if (!g_task_propagate_boolean (G_TASK (result), &error) && skerry_is_cancelled (error))
    return;

  g_autoptr (SkerryServer) self = g_object_ref (user_data);
  g_autoptr (GSubprocess) login = skerry_ssh_dup_login (self->ssh);
  Check *check = g_task_get_task_data (G_TASK (result));

  if (error != NULL)
    {
      /* Groups are read at login, so the cure for a denied engine works only on a new one. */
      if (check->path != NULL)
        skerry_ssh_log_out (self->ssh);
      break_down (self, error);
    }
  else if (login == NULL)
    lose_connection (self);
  else
    come_online (self, check, login);
}

static void
start_check (SkerryServer *self)
{
  if (self->checking || self->disconnected)
    return;

  stop_checking (self);
  self->cancellable = g_cancellable_new ();

  g_autoptr (GTask) task = g_task_new (NULL, self->cancellable, checked_cb, self);
  Check *check = g_new (Check, 1);

  *check = (Check){ g_object_ref (self->ssh), g_strdup (self->settings->folder), self->engine != NULL };
  if (check->has_engine)
    g_set_object (&check->docker, skerry_engine_get_docker (self->engine));
  g_task_set_task_data (task, check, (GDestroyNotify) check_free);
  skerry_task_run_in_thread (task, check_in_thread);
  skerry_server_set_checking (self, TRUE);
}

static void
remote_engine_looked_cb (SkerryServer *self)
{
  if (self->state == SKERRY_SERVER_ONLINE && skerry_engine_get_docker (self->engine) == NULL)
    lose_connection (self);
}

static char *
explain_local_engine (SkerryEngine *engine)
{
  switch (skerry_engine_get_state (engine))
    {
    case SKERRY_ENGINE_NOT_INSTALLED:
      return g_strdup (_ ("This computer has no container engine. Install Docker or Podman."));
    case SKERRY_ENGINE_NOT_RUNNING:
      return g_strdup_printf (_ ("The container engine at %s does not answer. Start Docker or Podman."),
                              skerry_engine_get_address (engine));
    case SKERRY_ENGINE_PERMISSION_DENIED:
      return g_strdup_printf (
          _ ("You may not use the container engine at %s. Join the group “docker”, and log in again."),
          skerry_engine_get_address (engine));
    default:
      return g_strdup (skerry_engine_get_detail (engine));
    }
}

static void
local_engine_looked_cb (SkerryServer *self)
{
  g_autofree char *problem = explain_local_engine (self->engine);

  skerry_server_set_state (self, problem != NULL ? SKERRY_SERVER_UNREACHABLE : SKERRY_SERVER_ONLINE, problem, NULL);
  skerry_server_set_checking (self, FALSE);
  answer_waiting (self);
}

void
skerry_server_follow_engine (SkerryServer *self)
{
  gboolean local = self->settings->kind == SKERRY_SERVER_LOCAL;

  g_signal_connect_object (self->engine, "looked",
                           G_CALLBACK (local ? local_engine_looked_cb : remote_engine_looked_cb), self,
                           G_CONNECT_SWAPPED);
  if (!local)
    g_signal_connect_object (self->engine, "wanted", G_CALLBACK (start_check), self, G_CONNECT_SWAPPED);
  else if (skerry_engine_get_state (self->engine) == SKERRY_ENGINE_CONNECTING)
    skerry_server_set_checking (self, TRUE);
  else
    local_engine_looked_cb (self);
}

void
skerry_server_start_over (SkerryServer *self)
{
  SkerryDocker *docker = self->engine != NULL ? skerry_engine_get_docker (self->engine) : NULL;

  stop_checking (self);
  self->retry_seconds = 0;
  g_clear_pointer (&self->path, g_free);
  skerry_server_set_checking (self, FALSE);
  skerry_server_set_state (self, SKERRY_SERVER_UNKNOWN, NULL, NULL);
  if (self->engine != NULL && (docker == NULL || skerry_docker_get_info (docker)->ssh != self->ssh))
    skerry_engine_set_remote (self->engine, self->settings->address, NULL, NULL);
  if (self->n_holds > 0 || self->waiting->len > 0)
    start_check (self);
}

void
skerry_server_disconnect (SkerryServer *self)
{
  stop_checking (self);
  self->disconnected = TRUE;
  if (self->ssh != NULL)
    skerry_ssh_close (self->ssh);
  if (self->engine != NULL)
    g_signal_handlers_disconnect_by_data (self->engine, self);
}

void
skerry_server_retire (SkerryServer *self)
{
  g_autoptr (GError) error = NULL;

  skerry_fail (&error, SKERRY_ERROR_UNAVAILABLE, _ ("The server “%s” has been removed."), self->settings->name);
  break_down (self, error);
  skerry_server_disconnect (self);
}

void
skerry_server_hold (SkerryServer *self)
{
  if (self->n_holds++ == 0 && self->ssh != NULL && self->state != SKERRY_SERVER_ONLINE)
    start_check (self);
}

void
skerry_server_release (SkerryServer *self)
{
  g_return_if_fail (self->n_holds > 0);

  if (--self->n_holds == 0)
    g_clear_handle_id (&self->retry_source, g_source_remove);
}

static void
ask (SkerryServer *self, gboolean trust_state, GCancellable *cancellable, GAsyncReadyCallback callback,
     gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (self, cancellable, callback, user_data);

  if (self->disconnected || (trust_state && self->state == SKERRY_SERVER_ONLINE))
    {
      answer (task, self);
      return;
    }

  g_ptr_array_add (self->waiting, g_steal_pointer (&task));
  if (self->ssh != NULL)
    start_check (self);
  else if (!self->checking)
    {
      skerry_server_set_checking (self, TRUE);
      skerry_engine_retry (self->engine);
    }
}

/* This computer's engine is followed all the time, so its state is never stale. */
void
skerry_server_check_async (SkerryServer *self, GCancellable *cancellable, GAsyncReadyCallback callback,
                           gpointer user_data)
{
  ask (self, self->ssh == NULL, cancellable, callback, user_data);
}

void
skerry_server_ensure_async (SkerryServer *self, GCancellable *cancellable, GAsyncReadyCallback callback,
                            gpointer user_data)
{
  ask (self, TRUE, cancellable, callback, user_data);
}

gboolean
skerry_server_check_finish (SkerryServer *self, GAsyncResult *result, GError **error)
{
  return g_task_propagate_boolean (G_TASK (result), error);
}
