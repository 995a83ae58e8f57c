#include "config.h"

#include "service/socket/skerry-instance.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/skerry-error.h"
#include "base/skerry-thread.h"
#include "service/socket/skerry-api-client.h"

/* The core holds CORE_LOCK. A window takes WINDOW_LOCK before it asks for CORE_LOCK, so that no headless core starts in
 * the moment when CORE_LOCK is free. Each lock is a file in every SkerryCoreFolder. To test one, a program takes it in
 * shared mode for a moment. */
#define CORE_LOCK "core.lock"
#define WINDOW_LOCK "window.lock"

#define RETRY_MICROSECONDS (20 * G_TIME_SPAN_MILLISECOND)
#define SILENCE_LIMIT (60 * G_TIME_SPAN_SECOND)

struct _SkerryInstance
{
  GObject parent_instance;

  GArray *locks; /* The descriptors of the files that it has locked. */
};

G_DEFINE_FINAL_TYPE (SkerryInstance, skerry_instance, G_TYPE_OBJECT)

static void
skerry_instance_finalize (GObject *object)
{
  SkerryInstance *self = SKERRY_INSTANCE (object);

  for (guint i = self->locks->len; i > 0; i--)
    close (g_array_index (self->locks, int, i - 1));
  g_array_unref (self->locks);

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
  self->locks = g_array_new (FALSE, FALSE, sizeof (int));
}

static int
open_lock (SkerryCoreFolder folder, const char *lock, GError **error)
{
  g_autofree char *parent = skerry_core_path (folder, NULL);
  g_autofree char *path = skerry_core_path (folder, lock);
  int fd = g_mkdir_with_parents (parent, 0700) == 0 ? open (path, O_RDWR | O_CREAT | O_CLOEXEC, 0600) : -1;

  if (fd < 0)
    {
      const char *cause = g_strerror (errno);

      skerry_fail (error, SKERRY_ERROR_FAILED, _ ("Could not open “%s”: %s"), path, cause);
    }
  return fd;
}

/* Takes @fd, which may be -1. */
static gboolean
is_locked (int fd, int flags)
{
  if (fd < 0)
    return FALSE;

  gboolean held = TEMP_FAILURE_RETRY (flock (fd, LOCK_SH | flags)) != 0 && errno == EWOULDBLOCK;

  close (fd);
  return held;
}

static gboolean
is_held_in (SkerryCoreFolder folder, const char *lock, int flags)
{
  g_autofree char *path = skerry_core_path (folder, lock);
  /* Asking must not make the data folder. */
  int fd = folder == SKERRY_CORE_FOLDER_DATA ? open (path, O_RDONLY | O_CLOEXEC) : open_lock (folder, lock, NULL);

  return is_locked (fd, flags);
}

static gboolean
is_held (const char *lock, int flags)
{
  for (SkerryCoreFolder folder = 0; folder < SKERRY_N_CORE_FOLDERS; folder++)
    if (is_held_in (folder, lock, flags))
      return TRUE;
  return FALSE;
}

gboolean
skerry_instance_core_runs (void)
{
  return is_held (CORE_LOCK, LOCK_NB);
}

gboolean
skerry_instance_core_runs_in (const char *data_home)
{
  g_autofree char *path = g_build_filename (data_home, "skerry", "run", CORE_LOCK, NULL);

  return is_locked (open (path, O_RDONLY | O_CLOEXEC), LOCK_NB);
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
lock_file (int fd, SkerryCoreFolder folder, const char *lock, GError **error)
{
  while (flock (fd, LOCK_EX | LOCK_NB) != 0)
    {
      if (errno != EWOULDBLOCK)
        return skerry_fail (error, SKERRY_ERROR_FAILED, _ ("Could not lock “%s”: %s"), lock, g_strerror (errno));
      if (is_held_in (folder, lock, LOCK_NB))
        return fail_as_second (error);
      /* Another program is only testing the lock. */
      g_usleep (RETRY_MICROSECONDS);
    }
  return TRUE;
}

static gboolean
take_lock_in (SkerryInstance *self, SkerryCoreFolder folder, const char *lock, GError **error)
{
  int fd = open_lock (folder, lock, error);

  if (fd < 0)
    return FALSE;
  if (!lock_file (fd, folder, lock, error))
    {
      close (fd);
      return FALSE;
    }
  g_array_append_val (self->locks, fd);
  return TRUE;
}

/* Takes @lock in both folders, or in neither. */
static gboolean
take_lock (SkerryInstance *self, const char *lock, GError **error)
{
  g_autoptr (GError) cause = NULL;

  if (!take_lock_in (self, SKERRY_CORE_FOLDER_RUNTIME, lock, error))
    return FALSE;
  if (take_lock_in (self, SKERRY_CORE_FOLDER_DATA, lock, &cause))
    return TRUE;

  /* A full disk must not keep Skerry from starting, and the store's own lock still keeps a second core out. */
  if (!g_error_matches (cause, SKERRY_ERROR, SKERRY_ERROR_CONFLICT))
    {
      g_message ("%s", cause->message);
      return TRUE;
    }

  close (g_array_index (self->locks, int, self->locks->len - 1));
  g_array_set_size (self->locks, self->locks->len - 1);
  return fail_as_second (error);
}

/* Blocks. Returns once the other core leaves. FALSE if it is not listening, as when it has only just started. */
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

  if (!take_lock (self, WINDOW_LOCK, error))
    return FALSE;

  while (TRUE)
    {
      g_autoptr (GError) cause = NULL;

      if (take_lock (self, CORE_LOCK, &cause))
        return TRUE;
      if (!g_error_matches (cause, SKERRY_ERROR, SKERRY_ERROR_CONFLICT))
        {
          g_propagate_error (error, g_steal_pointer (&cause));
          return FALSE;
        }
      if (g_get_monotonic_time () > deadline)
        return skerry_fail (error, SKERRY_ERROR_CONFLICT,
                            _ ("“skerry serve” is running but does not answer. End it, then try again."));
      if (ask_for_handover ())
        deadline = g_get_monotonic_time () + SILENCE_LIMIT;
      g_usleep (RETRY_MICROSECONDS);
    }
}

static gboolean
claim_headless (SkerryInstance *self, GError **error)
{
  return skerry_instance_window_runs () ? fail_as_second (error) : take_lock (self, CORE_LOCK, error);
}

static void
claim_in_thread (GTask *task, gpointer source, gpointer take_over, GCancellable *cancellable)
{
  g_autoptr (SkerryInstance) self = g_object_new (SKERRY_TYPE_INSTANCE, NULL);
  GError *error = NULL;

  if (take_over ? claim_for_window (self, &error) : claim_headless (self, &error))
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
