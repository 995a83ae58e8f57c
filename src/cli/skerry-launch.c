#include "config.h"

#include "cli/skerry-launch.h"

#include <fcntl.h>
#include <glib/gi18n.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/skerry-paths.h"
#include "cli/serve/skerry-serve-log.h"
#include "cli/serve/skerry-serve.h"
#include "service/socket/skerry-instance.h"

#define PATIENCE (90 * G_TIME_SPAN_SECOND)
/* How long no core may run between a window that quits and the `skerry serve` that waited for it. */
#define SUCCESSION_GAP (3 * G_TIME_SPAN_SECOND)
#define PAUSE (20 * G_TIME_SPAN_MILLISECOND)

static gboolean
some_core_runs (void)
{
  return skerry_instance_window_runs () || skerry_instance_core_runs ();
}

static void
leave_session (gpointer user_data)
{
  setsid ();
}

/* @log_start receives the offset at which this core's messages begin. */
static gboolean
spawn_core (GPid *pid, gsize *log_start, GError **error)
{
  g_autofree char *program = skerry_program_path ("cli", "skerry-serve");
  g_autofree char *absolute = g_canonicalize_filename (program, NULL);
  const char *argv[] = { absolute, SKERRY_SERVE_ON_DEMAND, NULL };
  int log = skerry_serve_log_open ();

  *log_start = log >= 0 ? lseek (log, 0, SEEK_END) : 0;

  gboolean spawned = g_spawn_async_with_fds ("/", (char **) argv, NULL, G_SPAWN_DO_NOT_REAP_CHILD, leave_session, NULL,
                                             pid, -1, log, log, error);

  if (spawned)
    g_debug ("Started a core as process %d", *pid);
  if (log >= 0)
    close (log);
  return spawned;
}

static SkerryApiClient *
fail_to_start (gsize log_start, GError **error)
{
  g_autofree char *path = skerry_serve_log_dup_path ();
  g_autofree char *log = NULL;
  gsize length = 0;

  g_file_get_contents (path, &log, &length, NULL);
  g_set_error (error, SKERRY_API_ERROR, SKERRY_API_TRY_AGAIN, _ ("Skerry’s service did not start:\n%s"),
               length > log_start ? g_strstrip (log + log_start) : path);
  return NULL;
}

SkerryApiClient *
skerry_launch_connect (gboolean may_start, GError **error)
{
  gsize log_start = 0;
  gint64 deadline = g_get_monotonic_time () + PATIENCE;
  GPid child = 0;

  for (; g_get_monotonic_time () < deadline; g_usleep (PAUSE))
    {
      g_autoptr (GError) cause = NULL;
      SkerryApiClient *client = skerry_api_client_connect (&cause);
      int status = 0;

      if (client != NULL)
        return client;

      if (!g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_NOT_FOUND) &&
          !g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_CONNECTION_REFUSED))
        {
          g_set_error (error, SKERRY_API_ERROR, SKERRY_API_TRY_AGAIN, _ ("Could not reach Skerry: %s"), cause->message);
          return NULL;
        }

      if (child != 0 && waitpid (child, &status, WNOHANG) != 0)
        {
          /* Another command may have started one at the same moment. */
          if (!WIFEXITED (status) || WEXITSTATUS (status) != SKERRY_SERVE_EXIT_CONFLICT)
            return fail_to_start (log_start, error);
          child = 0;
        }

      if (child != 0 || some_core_runs ())
        continue;
      if (!may_start)
        {
          g_set_error_literal (error, SKERRY_API_ERROR, SKERRY_API_TRY_AGAIN, _ ("Skerry is not running"));
          return NULL;
        }
      if (!spawn_core (&child, &log_start, error))
        return NULL;
    }

  g_set_error_literal (error, SKERRY_API_ERROR, SKERRY_API_TRY_AGAIN, _ ("Skerry is running but does not answer"));
  return NULL;
}

SkerryApiClient *
skerry_launch_await_successor (void)
{
  gint64 start = g_get_monotonic_time ();
  gint64 last_seen = start;

  for (gint64 now = start; now < start + PATIENCE && now < last_seen + SUCCESSION_GAP; now = g_get_monotonic_time ())
    {
      g_usleep (PAUSE);

      SkerryApiClient *client = skerry_api_client_connect (NULL);

      if (client != NULL)
        return client;
      if (some_core_runs ())
        last_seen = now;
    }
  return NULL;
}

gboolean
skerry_launch_await_end (GError **error)
{
  for (gint64 deadline = g_get_monotonic_time () + PATIENCE; g_get_monotonic_time () < deadline; g_usleep (PAUSE))
    if (skerry_instance_window_runs () || !skerry_instance_core_runs ())
      return TRUE;

  g_set_error_literal (error, SKERRY_API_ERROR, SKERRY_API_TRY_AGAIN, _ ("Skerry is still finishing its work"));
  return FALSE;
}
