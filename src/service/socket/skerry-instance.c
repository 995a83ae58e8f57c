#include "config.h"

#include "service/socket/skerry-instance.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/skerry-error.h"
#include "base/skerry-paths.h"
#include "base/skerry-thread.h"
#include "service/socket/skerry-api-client.h"

/* The core holds the first. A window takes the second before it asks for the first, so that no headless core slips in
 * while the first is free. Whoever only wants to know whether a lock is held shares it for a moment. */
#define CORE_LOCK "core.lock"
#define WINDOW_LOCK "window.lock"

#define RETRY_MICROSECONDS (20 * G_TIME_SPAN_MILLISECOND)
#define SILENCE_LIMIT (60 * G_TIME_SPAN_SECOND)

struct _SkerryInstance
{
  GObject parent_instance;

  int core_fd;
  int window_fd;
};

G_DEFINE_FINAL_TYPE (SkerryInstance, skerry_instance, G_TYPE_OBJECT)

static void
skerry_instance_finalize (GObject *object)
{
  SkerryInstance *self = SKERRY_INSTANCE (object);

  if (self->core_fd >= 0)
    close (self->core_fd);
  if (self->window_fd >= 0)
    close (self->window_fd);

  G_OBJECT_CLASS (skerry_instance_parent_class)->finalize (object);
}

static void
skerry_instance_class_init (SkerryInstanceClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = skerry_instance_finalize;
}

static void
skerry_instance_init (SkerryInstance *self)
{
  self->core_fd = -1;
  self->window_fd = -1;
}

static int
open_lock (const char *name, GError **error)
{
  g_autofree char *folder = skerry_runtime_path (NULL);
  g_autofree char *path = skerry_runtime_path (name, NULL);
  int fd = g_mkdir_with_parents (folder, 0700) == 0 ? open (path, O_RDWR | O_CREAT | O_CLOEXEC, 0600) : -1;

  if (fd < 0)
    {
      const char *cause = g_strerror (errno);

      skerry_fail (error, SKERRY_ERROR_FAILED, _ ("Could not open “%s”: %s"), path, cause);
    }
  return fd;
}

static gboolean
is_held (const char *lock, int flags)
{
  int fd = open_lock (lock, NULL);

  if (fd < 0)
    return FALSE;

  gboolean held = TEMP_FAILURE_RETRY (flock (fd, LOCK_SH | flags)) != 0 && errno == EWOULDBLOCK;

  close (fd);
  return held;
}

gboolean
skerry_instance_core_runs (void)
{
  return is_held (CORE_LOCK, LOCK_NB);
}

gboolean
skerry_instance_window_runs (void)
{
  return is_held (WINDOW_LOCK, LOCK_NB);
}

void
skerry_instance_outlast_window (void)
{
  is_held (WINDOW_LOCK, 0);
}

static gboolean
fail_as_second (GError **error)
{
  return skerry_fail (error, SKERRY_ERROR_CONFLICT, _ ("Skerry is already running"));
}

static gboolean
take_lock (int fd, const char *name, GError **error)
{
  while (flock (fd, LOCK_EX | LOCK_NB) != 0)
    {
      if (errno != EWOULDBLOCK)
        return skerry_fail (error, SKERRY_ERROR_FAILED, _ ("Could not lock “%s”: %s"), name, g_strerror (errno));
      if (is_held (name, LOCK_NB))
        return fail_as_second (error);
      g_usleep (RETRY_MICROSECONDS);
    }
  return TRUE;
}

/* Returns once the other core leaves. FALSE if it is not listening, as when it has only just started. */
static gboolean
ask_for_handover (void)
{
  g_autoptr (SkerryApiClient) client = skerry_api_client_connect (NULL);
  g_autoptr (JsonNode) reply =
      client != NULL ? skerry_api_client_call (client, "POST", "/service/hand-over", NULL, NULL, NULL, NULL, NULL)
                     : NULL;

  return reply != NULL;
}

static gboolean
claim_for_window (SkerryInstance *self, GError **error)
{
  gint64 deadline = g_get_monotonic_time () + SILENCE_LIMIT;

  self->window_fd = open_lock (WINDOW_LOCK, error);
  if (self->window_fd < 0 || !take_lock (self->window_fd, WINDOW_LOCK, error))
    return FALSE;

  while (flock (self->core_fd, LOCK_EX | LOCK_NB) != 0)
    {
      if (g_get_monotonic_time () > deadline)
        return skerry_fail (error, SKERRY_ERROR_CONFLICT,
                            _ ("“skerry serve” is running but does not answer. End it, then try again."));
      if (ask_for_handover ())
        deadline = g_get_monotonic_time () + SILENCE_LIMIT;
      g_usleep (RETRY_MICROSECONDS);
    }
  return TRUE;
}

static gboolean
claim_headless (SkerryInstance *self, GError **error)
{
  return skerry_instance_window_runs () ? fail_as_second (error) : take_lock (self->core_fd, CORE_LOCK, error);
}

static void
claim_in_thread (GTask *task, gpointer source, gpointer take_over, GCancellable *cancellable)
{
  g_autoptr (SkerryInstance) self = g_object_new (SKERRY_TYPE_INSTANCE, NULL);
  GError *error = NULL;

  self->core_fd = open_lock (CORE_LOCK, &error);
  if (self->core_fd >= 0 && (take_over ? claim_for_window (self, &error) : claim_headless (self, &error)))
    g_task_return_pointer (task, g_steal_pointer (&self), g_object_unref);
  else
    g_task_return_error (task, error);
}

void
skerry_instance_claim_async (gboolean take_over, GAsyncReadyCallback callback, gpointer user_data)
{
  g_autoptr (GTask) task = g_task_new (NULL, NULL, callback, user_data);

  g_task_set_source_tag (task, skerry_instance_claim_async);
  g_task_set_task_data (task, GINT_TO_POINTER (take_over), NULL);
  skerry_task_run_in_thread (task, claim_in_thread);
}

SkerryInstance *
skerry_instance_claim_finish (GAsyncResult *result, GError **error)
{
  return g_task_propagate_pointer (G_TASK (result), error);
}
